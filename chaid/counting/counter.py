"""The one pass over coded rows that fills the tables of many nodes.

Each pass counts two predictors at once in their joint table, and then adds up its margins. That halves the scattered
writes, which are what a pass costs. A thread takes whole predictors, so sums do not depend on the number of threads.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from chaid.compiled import in_threads, kernel, step
from chaid.counting import sums
from chaid.counting.routes import Routes
from chaid.counting.sums import Layout, add_row
from chaid.encoding.columns import read_only
from chaid.encoding.variable import Variable
from chaid.encoding.weights import Weights

JOINT_NUMBERS = 1 << 16  # a larger joint table falls out of the cache, and costs more than it saves


@dataclass(frozen=True)
class Rows:
    """Coded rows in memory: all of a frame, or one batch of a larger source."""

    codes: Mapping[Variable, np.ndarray]
    target: np.ndarray  # class codes, or floats
    weights: Weights
    layout: Layout


def table_starts(variables: Sequence[Variable]) -> list[int]:
    """Where each variable's rows start in a node's table, and last where the table ends."""
    return [0, *accumulate(variable.slots for variable in variables)]


def count(rows: Rows, routes: Routes, nodes: Sequence[int], variables: Sequence[Variable]) -> np.ndarray:
    """Sums by node, code and column of the layout, for some leaves of `routes`.

    The variables' codes follow each other along the second axis. With no variables, its one row is the node's total.
    """
    layout, size = rows.layout, len(rows.target)
    classes = max(layout.classes, 1)
    # A key is a row's node and class in one. Rows in other nodes share a last key, whose sums are dropped.
    labels = np.full(routes.node_count, len(nodes) * classes, np.uint32)
    labels[list(nodes)] = np.arange(len(nodes)) * classes
    keys = routes.follow(rows.codes, size, labels)
    if layout.classes:
        keys += rows.target

    starts = table_starts(variables)
    columns = [(rows.codes[v], v.slots, start) for v, start in zip(variables, starts, strict=False)]
    columns = columns or [(read_only(np.zeros(size, np.uint8)), 1, 0)]
    tables = np.zeros((len(nodes), max(starts[-1], 1), layout.width))
    frequency, sampling = rows.weights.frequency, rows.weights.sampling
    room = min(JOINT_NUMBERS // layout.width, size // (2 * classes)) // (len(nodes) + 1)

    def count_pair(pair: tuple[tuple[np.ndarray, int, int], ...]) -> None:
        # One predictor alone is a pair whose first member has one code and no place in the table.
        (first, first_slots, first_start) = pair[0] if len(pair) == 2 else (pair[0][0], 1, -1)
        second, slots, start = pair[-1]
        place = (first_slots, first_start, slots, start)
        if layout.classes:
            _count_classes(first, second, place, keys, classes, frequency, sampling, tables)
        else:
            _sum_values(first, second, place, keys, rows.target, frequency, sampling, tables)

    in_threads(count_pair, _pairs(columns, room), size * len(columns))
    return tables


def _pairs(columns: list[tuple[np.ndarray, int, int]], room: int) -> list[tuple[tuple[np.ndarray, int, int], ...]]:
    """Pair the narrowest column with the widest that leaves their joint table within `room` cells."""
    waiting = sorted(columns, key=lambda column: column[1])
    pairs: list[tuple[tuple[np.ndarray, int, int], ...]] = []
    narrow = 0
    while narrow < len(waiting):
        wide = waiting.pop()
        if narrow < len(waiting) and waiting[narrow][1] * wide[1] <= room and wide[0].itemsize == 1:
            pairs.append((waiting[narrow], wide))
            narrow += 1
        else:
            pairs.append((wide,))
    return pairs


@step
def _strides(place: tuple[int, int, int, int]) -> tuple[np.uint64, np.uint64]:
    """What a key and a first code are multiplied by to find a joint cell. Unsigned, so no index is tested for sign."""
    first_slots, first_start, slots, _ = place
    return np.uint64(first_slots * slots), np.uint64(slots if first_start >= 0 else 0)


@kernel
def _count_classes(
    first: np.ndarray,
    second: np.ndarray,
    place: tuple[int, int, int, int],
    keys: np.ndarray,
    classes: int,
    frequency: np.ndarray | None,
    sampling: np.ndarray | None,
    tables: np.ndarray,
) -> None:
    first_slots, first_start, slots, start = place
    cells, stride = _strides(place)
    parts = 1 if sampling is None else 3
    joint = np.zeros((len(tables) + 1) * classes * first_slots * slots * parts)
    for row in range(len(keys)):
        cell = (keys[row] * cells + first[row] * stride + second[row]) * np.uint64(parts)
        cases = 1.0 if frequency is None else frequency[row]
        if sampling is None:
            joint[cell] += cases
        else:
            weight = sampling[row]
            joint[cell] += cases * weight
            joint[cell + np.uint64(1)] += cases * weight * weight
            joint[cell + np.uint64(2)] += cases

    at = 0
    for node in range(len(tables)):
        for column in range(classes):
            for first_code in range(first_slots):
                for code in range(slots):
                    for part in range(parts):
                        tables[node, start + code, part * classes + column] += joint[at]
                        if first_start >= 0:
                            tables[node, first_start + first_code, part * classes + column] += joint[at]
                        at += 1


@kernel
def _sum_values(
    first: np.ndarray,
    second: np.ndarray,
    place: tuple[int, int, int, int],
    keys: np.ndarray,
    values: np.ndarray,
    frequency: np.ndarray | None,
    sampling: np.ndarray | None,
    tables: np.ndarray,
) -> None:
    first_slots, first_start, slots, start = place
    cells, stride = _strides(place)
    joint = np.zeros(((len(tables) + 1) * first_slots * slots, 4 if sampling is None else 8))
    for row in range(len(keys)):
        cell = keys[row] * cells + first[row] * stride + second[row]
        if joint[cell, sums.WEIGHT] == 0:
            joint[cell, sums.PIVOT] = values[row]
        gap = values[row] - joint[cell, sums.PIVOT]
        cases = 1.0 if frequency is None else frequency[row]
        weight = cases if sampling is None else cases * sampling[row]
        joint[cell, sums.WEIGHT] += weight
        joint[cell, sums.FIRST] += weight * gap
        joint[cell, sums.SECOND] += weight * gap * gap
        if sampling is not None:
            squared = weight * sampling[row]
            joint[cell, sums.SQUARED_WEIGHT] += squared
            joint[cell, sums.SQUARED_FIRST] += squared * gap
            joint[cell, sums.SQUARED_SECOND] += squared * gap * gap
            joint[cell, sums.CASES] += cases

    at = 0
    for node in range(len(tables)):
        table = tables[node]
        for first_code in range(first_slots):
            for code in range(slots):
                if joint[at, sums.WEIGHT] > 0:
                    add_row(table, start + code, joint, at, True)
                    if first_start >= 0:
                        add_row(table, first_start + first_code, joint, at, True)
                at += 1
