"""A column's variables and their codes, or why it has none."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chaid.dictionary.bins import BinRule, Bins, bin_codes, learn_bins
from chaid.dictionary.columns import Categories, Column
from chaid.dictionary.inference.exclusions import LeftOut
from chaid.dictionary.learning.answers import answer_variables
from chaid.dictionary.learning.variables import continuous_variable, described, levels_of, own_edges
from chaid.dictionary.matching import as_floats, encode_column
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.values import Value, written
from chaid.dictionary.variable import POOLED, Scale, Variable
from chaid.dictionary.weights import Weights
from chaid.errors import DataError
from chaid.limits import MAX_CATEGORIES

Learned = dict[Variable, np.ndarray] | LeftOut

MANY_CATEGORIES = 20  # with more than these, the rare ones are pooled
RARE_CASES = 5  # a category with fewer is rare
MOST_KEPT = 2_000  # and so is any beyond this many commoner ones, since merging is quadratic in them
NO_CODES = np.empty(0, np.uint8)  # of a column that is only described


def learn_numbers(
    name: str, column: Column, notes: ColumnNotes, bins: BinRule | Sequence[Value] | None, weights: Weights
) -> Learned:
    """Without `bins`, the variable gets none, and no codes."""
    if bins is not None:
        variable, codes = binned_variable(name, column, notes, bins, weights)
        if _varies(codes):
            return {variable: codes}
    variable = continuous_variable(name, column, notes)
    values = as_floats(variable, column.take(slice(64)))
    if not values.min() < values.max():
        values = as_floats(variable, column)
        if not _varies(np.nan_to_num(values, nan=np.inf)):
            return _constant(bool(np.isnan(values[0])))
    return {variable: NO_CODES} if bins is None else LeftOut("all its values fall in one bin")


def learn_categories(
    name: str, column: Categories, notes: ColumnNotes, scale: Scale, weights: Weights, pools: bool, encodes: bool
) -> Learned:
    variable = categorical_variable(name, column, notes, scale, weights, pools)
    if variable.pooled:  # in place of the other remarks, which may quote rare values
        notes["remarks"] = [f"Its rare values are pooled as {POOLED!r}."]
    elif not encodes and len({column.levels[code] for code in set(column.codes[:64].tolist()) - {-1}}) > 1:
        return {variable: NO_CODES}  # its first rows show that it varies
    if variable.blank is None and variable.categories == tuple(column.levels):
        codes = column.recoded(list(range(variable.size)), variable.missing, variable.missing)
    else:
        codes = encode_column(variable, column)
    return {variable: codes} if _varies(codes) else _constant(codes[0] == variable.missing)


def learn_answers(name: str, column: Categories, notes: ColumnNotes) -> Learned:
    """For a column whose cells list several answers. Its distinct cells may be nearly as many as its rows."""
    texts = [written(level, column.kind) for level in column.levels]
    padded: dict[tuple[tuple[str, str], ...], list[str]] = {}  # most answers make the same replacements
    learned = {}
    for box in answer_variables(name, notes):
        assert box.tick
        if (key := tuple(box.tick.replacements)) not in padded:
            padded[key] = box.tick.padded(texts)
        learned[box] = column.recoded(box.tick.is_in_padded(padded[key]), box.missing, box.map.blank)
    return {box: codes for box, codes in learned.items() if _varies(codes)} or _constant(False)


def _varies(codes: np.ndarray) -> bool:
    return codes[0] != codes[-1] or len(set(codes[:32].tolist())) > 1 or bool((codes != codes[0]).any())


def _constant(is_missing: bool) -> LeftOut:
    return LeftOut("it is always missing" if is_missing else "it has one value")


def binned_variable(
    name: str, column: Column, notes: ColumnNotes, bins: BinRule | Sequence[Value], weights: Weights
) -> tuple[Variable, np.ndarray]:
    variable = continuous_variable(name, column, notes)
    values = as_floats(variable, column)
    if isinstance(bins, BinRule):
        edges, spikes = learn_bins(values, weights.combined, bins, variable.kind)
    else:
        edges, spikes = Bins(own_edges(variable, bins))
    is_whole = variable.kind == "number" and _is_whole(values[:100]) and _is_whole(values)
    variable = replace(variable, bin_edges=edges, spikes=spikes, extent=_extent(values), is_whole=is_whole)
    return variable, bin_codes(values, edges)


def _is_whole(values: np.ndarray) -> bool:
    return not (values > np.floor(values)).any()


def _extent(values: np.ndarray) -> tuple[float, float] | None:
    """The range, widened to the leading digit of its width so that it shows no single case."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if not 1e-300 < high - low < math.inf:
        return None
    digits = -math.floor(math.log10(high - low))
    step = 10.0**-digits
    return round(math.floor(low / step) * step, digits), round(math.ceil(high / step) * step, digits)


def categorical_variable(
    name: str, column: Categories, notes: ColumnNotes, scale: Scale, weights: Weights, pools: bool
) -> Variable:
    levels = levels_of(name, column, notes, scale)
    common = _common(column, levels, weights) if pools and scale == "nominal" else levels
    if len(common) > MAX_CATEGORIES:
        raise DataError(
            f"Column {name!r} has {len(common):,} categories, and the limit is {MAX_CATEGORIES:,}. "
            "Leave the column out, or group its values first."
        )
    variable = described(name, scale, column.kind, notes, common)
    return replace(variable, categories=(*common, POOLED), pooled=True) if len(common) < len(levels) else variable


def _common(column: Categories, levels: list[Value], weights: Weights) -> list[Value]:
    """The levels that are not pooled. Where all are rare, the commonest stay."""
    if len(levels) <= MANY_CATEGORIES:
        return levels
    cases = dict.fromkeys(levels, 0.0)
    for level, count in zip(column.levels, column.counts(weights.frequency).tolist(), strict=True):
        if count:
            cases[level] += count
    ranked = sorted(levels, key=lambda level: -cases[level])
    size = min(MOST_KEPT, sum(count >= RARE_CASES for count in cases.values()) or MOST_KEPT)
    kept = set(ranked[:size]) - {POOLED}
    return [level for level in levels if level in kept] if len(levels) - size > 1 else levels
