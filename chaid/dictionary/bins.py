"""Divide a number into bins, which are (above, at most].

SPSS's rule: of N cases and k bins, a value with mid-rank r goes to bin floor(r·k / (N + 1)).

The default: a bin for each value where there are few. Otherwise a bin for each spike and each very common value, and
for the other cases deciles and finer tails, with each edge moved to the roundest value near it.

Both read only a few order statistics. So a histogram gives the bins of the whole column once the buckets that they
read hold one value each, which is how a source in batches gets the same bins as a frame.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from chaid.compiled import kernel, step
from chaid.dictionary.columns import code_type, read_only
from chaid.dictionary.round_numbers import is_round, roundest
from chaid.dictionary.values import Kind
from chaid.dictionary.variable import Variable

QUANTILES = 10
FEW_VALUES = 20
TAIL_SHARES = (0.01, 0.025, 0.05)
TAIL_CASES = 20  # the fewest beyond an edge in a tail
LEEWAY = 0.3  # how far an edge may move to a round value, as a share of the cases up to the next edge

SPIKE_CASES = 5  # the fewest of a spike
TALL_SHARE, SPIKE_HEIGHT = 0.01, 5  # a spike has this share of all cases, and this many times its neighbours' cases,
OUTLYING_SHARE, SPIKE_GAP = 0.001, 5  # or it has this share, and lies this many steps beyond the other values
MOST_SPIKES = 5
# Shares of the cases that are close enough together to hit every spike.
PROBES = np.union1d(np.linspace(0, 1, 104), np.linspace(-0.03, 0.03, 64) % 1)

# A rank that is exactly on a boundary must stay there when weights are scaled and their sums round.
ROUNDING = 1e-11


class BinRule(NamedTuple):
    bins: int | None  # the most; None for as many as the rule needs
    spss: bool


class Bins(NamedTuple):
    edges: tuple[float, ...] = ()  # the upper edge of each bin but the last
    spikes: tuple[float, ...] = ()  # values such as 0 or -999 that stand out, each alone in its bin

    def on(self, variable: Variable) -> Variable:
        """The variable with these bins. If it has them already it is kept, and with it any codes that are stored."""
        is_same = self == (variable.bin_edges, variable.spikes)
        return variable if is_same else replace(variable, bin_edges=self.edges, spikes=self.spikes)


class Ranks:
    """Sorted floats, and the weight before each. `read` gathers the positions that a rule depended on."""

    def __init__(self, values: np.ndarray, running: np.ndarray | None) -> None:
        size = int(values.searchsorted(np.nan))
        self.values, self.size = values[:size], size
        self.running = None if running is None else running[: size + 1]
        self.weights = np.zeros(0) if self.running is None else self.running  # as kernels take it
        self.total = float(size if running is None else running[size])
        self.read: list[np.ndarray] = []

    def before(self, positions: np.ndarray) -> np.ndarray:
        return positions if self.running is None else self.running[positions]

    def at(self, weights: np.ndarray) -> np.ndarray:
        """The position of the case that has this much weight before it."""
        found = weights.astype(np.int64) if self.running is None else self.running.searchsorted(weights, "right") - 1
        return self.inside(found)

    def inside(self, positions: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(positions, 0), self.size - 1)

    def runs(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the run of equal values at each position starts and ends."""
        values = self.values[positions]
        return self.values.searchsorted(values, "left"), self.values.searchsorted(values, "right")

    def value(self, positions: np.ndarray) -> np.ndarray:
        self.read.append(positions)
        return self.values[positions]


def learn_bins(values: np.ndarray, weights: np.ndarray | None, rule: BinRule, kind: Kind = "number") -> Bins:
    """NaN is missing. Weights are positive, and count cases."""
    running = None
    if weights is not None:
        # In place, and before the sort, so that two arrays are held at most. Only "clip" writes with no buffer.
        running = np.zeros(len(values) + 1)
        weights.take(np.argsort(values), out=running[1:], mode="clip")
        np.cumsum(running, out=running)
    return sorted_bins(np.sort(values), running, rule, kind)


def sorted_bins(values: np.ndarray, running: np.ndarray | None, rule: BinRule, kind: Kind = "number") -> Bins:
    """The same for sorted values. `running` is the weight before each of them, and last that of all."""
    return ranked_bins(Ranks(values.astype(np.float64, copy=False), running), rule, kind)


def ranked_bins(ranks: Ranks, rule: BinRule, kind: Kind) -> Bins:
    if ranks.size == 0:
        return Bins()
    return _spss_bins(ranks, rule.bins or QUANTILES) if rule.spss else _default_bins(ranks, rule.bins, kind)


def _spss_bins(ranks: Ranks, bins: int) -> Bins:
    # Only the value that straddles a boundary needs its mid-rank: it ends the bin below, or starts the one above.
    slack = 1e-15 if ranks.running is None else ROUNDING
    boundaries = np.arange(1, bins) * ((ranks.total + 1) / bins * (1 - slack)) - 0.5
    first, end = ranks.runs(ranks.at(boundaries))
    ranks.read.append(first)
    ends = np.where((ranks.before(first) + ranks.before(end)) / 2 < boundaries, end, first)
    edges = ranks.value(ends[(ends > 0) & (ends < ranks.size)] - 1)
    return Bins(tuple(sorted(set(edges.tolist()) - {-np.inf})))


def _default_bins(ranks: Ranks, most: int | None, kind: Kind) -> Bins:
    first, end, weights, probed = _frequent_runs(ranks.values, ranks.weights, ranks.total)
    values = ranks.value(first)
    is_outlying, is_tall = _spike_signs(ranks, first, end)
    if probed <= (most or FEW_VALUES) and (starts := _few_values(ranks, most or FEW_VALUES)) is not None:
        spikes = values[is_outlying].tolist()
        return Bins(tuple(_edges_before(ranks, starts, spikes, kind)), tuple(spikes))

    quantiles = most or QUANTILES
    is_spike = is_outlying | is_tall
    is_common = weights >= max(ranks.total / quantiles, 2) * (1 - ROUNDING)
    own, spikes, fixed = (is_common | is_spike).nonzero()[0], [], []
    if len(own):
        # Those that get a bin of their own, the most deserving first.
        order = np.lexsort((-(weights / ranks.total).round(9), ~is_outlying, ~is_spike))
        own = order[(is_common | is_spike & (order.argsort() < MOST_SPIKES))[order]]
        own = own if most is None else own[: (most - 1) // 2]
        spikes = sorted(values[own[is_spike[own]]].tolist())
        own.sort()
        ends = sorted({*first[own].tolist(), *end[own].tolist()} - {0, ranks.size})
        fixed = _edges_before(ranks, np.array(ends, np.int64), spikes, kind) if ends else []

    rest = ranks.total - float(weights[own].sum())
    count = min(quantiles if most is None else most - len(fixed), max(2, int(10 * quantiles * rest / ranks.total)))
    least = max(TAIL_CASES, TAIL_SHARES[0] * ranks.total / 2)
    tails = [share for share in TAIL_SHARES if most is None and share * rest * (1 + ROUNDING) >= least]
    shares = [0, *tails, *(at / count for at in range(1, count)), *(1 - share for share in reversed(tails)), 1]
    edges = _round_edges(ranks, np.array(shares) * rest, first[own], weights[own], kind)
    # An edge between the same two values as a fixed one would make an empty bin.
    places = ranks.values.searchsorted(np.array([*edges, *fixed]), "right")
    by_place = dict(zip(places.tolist(), [*edges, *fixed], strict=True))
    return Bins(tuple(by_place[place] for place in sorted(by_place) if 0 < place < ranks.size), tuple(spikes))


@step
def _position(running: np.ndarray, size: int, weight: float) -> int:
    """As `Ranks.at`. Here and in the kernels, `running` is empty where there are no weights."""
    found = np.searchsorted(running, weight, side="right") - 1 if len(running) else int(weight)
    return min(max(int(found), 0), size - 1)


@step
def _run(values: np.ndarray, running: np.ndarray, position: int) -> tuple[int, int, float]:
    """Where the run of equal values at a position starts and ends, and its weight."""
    start, end = np.searchsorted(values, values[position]), np.searchsorted(values, values[position], side="right")
    return int(start), int(end), running[end] - running[start] if len(running) else float(end - start)


@kernel
def _frequent_runs(
    values: np.ndarray, running: np.ndarray, total: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The runs of the values that may be spikes, and how many different values the probes met."""
    first, ends, weights = np.empty(len(PROBES), np.int64), np.empty(len(PROBES), np.int64), np.empty(len(PROBES))
    least, count, probed, end = max(OUTLYING_SHARE * total, SPIKE_CASES) * (1 - ROUNDING), 0, 0, 0
    for share in PROBES:
        position = _position(running, len(values), share * (total * (1 - ROUNDING)))
        if position >= end:
            start, end, weight = _run(values, running, position)
            first[count], ends[count], weights[count] = start, end, weight
            count, probed = count + int(weight >= least), probed + 1
    return first[:count], ends[:count], weights[:count], probed


def _spike_signs(ranks: Ranks, first: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which frequent values lie far out at an end, and which tower over the two values on either side."""
    if not len(first):
        return np.zeros(0, bool), np.zeros(0, bool)
    least, read = max(TALL_SHARE * ranks.total, 2.0 * SPIKE_CASES), first.repeat(4)
    ranks.read.append(read)
    return _judge_spikes(ranks.values, ranks.weights, first, end, least, read)


@kernel
def _judge_spikes(
    values: np.ndarray, running: np.ndarray, first: np.ndarray, end: np.ndarray, least: float, read: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`read` gets the positions of each value's four neighbours."""
    count = len(first)
    is_outlying, is_tall = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    for at in range(count):
        value, tallest, second_tallest = values[first[at]], 0.0, 0.0
        for side in range(2):
            start, stop, nearest = first[at], end[at], value
            for turn in range(2):
                position = stop if side else start - 1
                if not 0 <= position < len(values):
                    break
                read[4 * at + 2 * side + turn], neighbour = position, values[position]
                start, stop, weight = _run(values, running, position)
                tallest, second_tallest = max(tallest, weight), max(second_tallest, min(tallest, weight))
                if turn and abs(nearest - value) >= SPIKE_GAP * abs(neighbour - nearest):
                    # Codes come in small families, such as -9, -8 and -7, so up to three may lie beyond the gap.
                    low, high = (0, at + 1) if side else (at, count)
                    beyond = end[at] if side else len(values) - first[at]
                    for member in range(low, high):
                        beyond -= end[member] - first[member]
                    for member in range(low, high if high - low <= 3 and beyond == 0 else low):
                        is_outlying[member] = math.isfinite(values[first[member]])
                nearest = neighbour
        weight = running[end[at]] - running[first[at]] if len(running) else float(end[at] - first[at])
        is_tall[at] = math.isfinite(value) and weight >= max(SPIKE_HEIGHT * second_tallest, least) * (1 - ROUNDING)
    return is_outlying, is_tall


def _few_values(ranks: Ranks, most: int) -> np.ndarray | None:
    """Where each value but the first starts, if there are at most so many."""
    ends = [0]
    while ends[-1] < ranks.size and len(ends) <= most:
        ends.append(int(ranks.values.searchsorted(ranks.values[ends[-1]], "right")))
    return np.array(ends[1:-1], np.int64) if ends[-1] == ranks.size else None


def _edges_before(ranks: Ranks, positions: np.ndarray, spikes: Sequence[float], kind: Kind) -> list[float]:
    """An edge between the value at each position and the one before, which is that edge itself if it is round."""
    pairs = zip(ranks.value(positions - 1).tolist(), ranks.value(positions).tolist(), strict=True)
    return [
        low + 0.0 if is_round(low) or (low in spikes and low.is_integer()) else roundest(low, high, low, kind)
        for low, high in pairs
    ]


def _round_edges(ranks: Ranks, targets: np.ndarray, own: np.ndarray, weights: np.ndarray, kind: Kind) -> list[float]:
    """A round edge near each inner target, which is a weight of the cases that have no bin of their own yet."""
    positions = _edge_ranges(ranks.values, ranks.weights, targets, own, weights)
    lows, middles, tops, highs = ranks.value(positions).reshape(4, -1).tolist()
    edges = []
    for low, middle, top, high in zip(lows, middles, tops, highs, strict=True):
        if low == high:  # the largest value fills the range, so the edge goes below it
            start = ranks.values.searchsorted([high])
            edges += _edges_before(ranks, start[start > 0], (), kind)
        else:
            edges.append(low + 0.0 if low == top and is_round(low) else roundest(low, high, min(middle, high), kind))
    return edges


@kernel
def _edge_ranges(
    values: np.ndarray, running: np.ndarray, targets: np.ndarray, own: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The positions of each edge's lowest, ideal and highest value, and of the next value, as four rows.

    `own` and `weights` are the starts and the weights of the runs that are passed over.
    """
    count = len(targets) - 2
    positions = np.empty(4 * count, np.int64)
    for edge in range(count):
        leeway = LEEWAY * min(targets[edge + 1] - targets[edge], targets[edge + 2] - targets[edge + 1])
        for side in range(3):
            reach, passed = (targets[edge + 1] + (side - 1) * leeway) * (1 - ROUNDING), 0.0
            for run in range(len(own)):
                if (running[own[run]] if len(running) else float(own[run])) - passed > reach:
                    break
                passed += weights[run]
            positions[side * count + edge] = _position(running, len(values), reach + passed)
        positions[3 * count + edge] = min(_run(values, running, positions[2 * count + edge])[1], len(values) - 1)
    return positions


def bin_codes(values: np.ndarray, edges: Sequence[float]) -> np.ndarray:
    """Each float's bin, where bins are (above, at most], and one code more for NaN."""
    codes = np.empty(len(values), code_type(len(edges) + 1))
    if len(edges) > 64:
        codes[:] = np.searchsorted(edges, values) + np.isnan(values)
    else:
        _count_edges_below(values, np.array(edges, np.float64), codes)
    return read_only(codes)


@kernel
def _count_edges_below(values: np.ndarray, edges: np.ndarray, codes: np.ndarray) -> None:
    # With few edges, comparing a cached block with each in turn has no branches and beats a binary search.
    for start in range(0, len(values), 2048):
        block, out = values[start : start + 2048], codes[start : start + 2048]
        for row in range(len(block)):
            out[row] = block[row] != block[row]
        for edge in edges:
            for row in range(len(block)):
                out[row] += not block[row] <= edge
