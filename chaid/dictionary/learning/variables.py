"""Make a variable from a column and its notes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from chaid.dictionary.columns import Categories, Column
from chaid.dictionary.entry import FROM_SCALES
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.values import KIND_NAMES, Kind, Value, converted, plain, written
from chaid.dictionary.variable import NO, YES, Scale, Variable
from chaid.errors import SettingError, listed


def described(name: str, scale: Scale, kind: Kind, notes: ColumnNotes, levels: Sequence[Value] = ()) -> Variable:
    """A variable with what is noted about it."""
    if not notes:
        return Variable(name, scale, kind, tuple(levels))
    known = set(levels)
    return Variable(
        name,
        scale,
        kind,
        tuple(levels),
        label=notes.get("label"),
        spellings={other: category for other, category in notes.get("spellings", {}).items() if category in known},
        codes=tuple([(_simple(code), category) for code, category in notes.get("codes", ()) if category in known]),
        missing_codes=tuple(map(_simple, notes.get("missing_codes", ()))),
        missing_ranges=tuple((low, high) for low, high in notes.get("missing_ranges", ())),
        decimal=notes.get("decimal"),
        day_first=notes.get("day_first"),
        short_label=notes.get("short_label"),
        value_labels=notes.get("value_labels", {}),
        question=notes.get("question"),
        non_answers=tuple(filter(known.__contains__, notes.get("non_answers", ()))),
        is_single="is_single" in notes,
        ticked=YES if notes.get("is_box") else None,
        blank=NO if notes.get("blank_is_no") else None,
    )


@lru_cache(1 << 12, typed=True)
def _simple(code: Value) -> Value:
    """A code that a file stores as 1.0 is 1."""
    return plain(code)[1]


def continuous_variable(name: str, column: Column, notes: ColumnNotes) -> Variable:
    """A variable without bins yet. Labelled codes count as the numbers that they stand for."""
    kind = column.kind if column.kind in ("date", "duration") else "number"
    numbers = {str(label): plain(code)[1] for code, label in notes.get("codes", ()) if not isinstance(code, str)}
    variable = described(name, "continuous", kind, notes)
    return replace(variable, spellings=numbers) if numbers else variable


def levels_of(name: str, column: Categories, notes: ColumnNotes, scale: Scale) -> list[Value]:
    """The categories in the noted order, else the column's own, else sorted. Only an order keeps unused ones."""
    order = notes.get("order")
    if notes.get("is_box"):
        return [NO, YES]
    if scale == "ordinal" and column.declared and order is None:
        return list(dict.fromkeys(column.levels))
    used = dict.fromkeys(column.used_levels())
    levels = list(used) if column.declared else sorted(used)
    if order is None:
        return levels
    listed_levels = set(order)
    unlisted = [level for level in levels if level not in listed_levels]
    if scale != "ordinal":
        return [*(level for level in order if level in used), *unlisted]
    if unlisted:
        where = "scales" if notes.get("reason") == FROM_SCALES else "the dictionary"
        raise SettingError(
            f"Column {name!r} holds {listed(sorted(written(level, column.kind) for level in unlisted))}, which its "
            f"order in {where} does not list. List every level, or make those values missing."
        )
    return order


def own_edges(variable: Variable, given: Sequence[Value]) -> tuple[float, ...]:
    edges = [converted(value, kind, variable.kind) for kind, value in map(plain, given)]
    numbers = sorted({float(edge) for edge in edges if edge is not None})
    if None in edges:
        raise SettingError(
            f"The edges for column {variable.name!r} must be {KIND_NAMES[variable.kind]}, not {listed(given)}."
        )
    return tuple(number for number in numbers if np.isfinite(number))
