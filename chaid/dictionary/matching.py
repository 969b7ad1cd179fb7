"""Give a column the codes of a variable that is known already, by its value map."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from chaid.dictionary import survey
from chaid.dictionary.bins import bin_codes
from chaid.dictionary.columns import Categories, Column, Numbers, read_only
from chaid.dictionary.frames import Frame
from chaid.dictionary.parsing import NO_VALUE, read_as
from chaid.dictionary.single_precision import as_decimals, narrowed
from chaid.dictionary.value_map import match_key
from chaid.dictionary.values import KIND_NAMES, Kind, Value, converted, parsed, written
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, listed


def encode(variable: Variable, frame: Frame) -> np.ndarray:
    """The code of each of the frame's rows."""
    return encode_column(variable, frame.column(variable.column))


def encode_column(variable: Variable, column: Column) -> np.ndarray:
    if variable.edges is None:
        column = _unwidened(variable, column).categories()
        blank = variable.missing if variable.blank is None else variable.map.blank
        return column.recoded(level_codes(variable, column), variable.missing, blank)
    if isinstance(column, Numbers) and column.values.dtype == np.float32 and _is_plain_number(variable):
        return bin_codes(read_only(column.values.astype(np.float64)), narrowed(variable.edges))
    return bin_codes(as_floats(variable, column), variable.edges)


def _unwidened(variable: Variable, column: Column) -> Column:
    """Where training had 4-byte floats, a double that is exactly one stands for its shortest decimal too."""
    if not (variable.is_single and isinstance(column, Numbers) and column.values.dtype == np.float64):
        return column
    with np.errstate(over="ignore"):
        narrow = column.values.astype(np.float32)
    return replace(column, values=np.where(narrow == column.values, as_decimals(narrow), column.values))


def _is_plain_number(variable: Variable) -> bool:
    return variable.kind == "number" and not (variable.codes or variable.missing_codes or variable.missing_ranges)


def as_floats(variable: Variable, column: Column) -> np.ndarray:
    """The column as floats of the variable's kind, with NaN for every form of missing."""
    column = _unwidened(variable, column)
    if isinstance(column, Numbers) and column.kind == variable.kind and not _is_recoded(variable):
        return read_only(_without_missing(variable, column.floats()))
    column = _by_stored_codes(variable, column.categories())
    numbers = np.full(len(column.levels) + 1, np.nan)
    if used := np.flatnonzero(column.used()).tolist():
        numbers[used] = _numbers(variable, [column.levels[at] for at in used], column.kind)
    return read_only(numbers[column.codes])


def _is_recoded(variable: Variable) -> bool:
    return variable.scale == "continuous" and bool(variable.codes)


def _without_missing(variable: Variable, numbers: np.ndarray) -> np.ndarray:
    ranges = [*variable.missing_ranges, *((code, code) for code in variable.missing_codes if not isinstance(code, str))]
    for low, high in ranges:
        if (is_missing := (numbers >= low) & (numbers <= high)).any():
            numbers = np.where(is_missing, np.nan, numbers)
    return numbers


def _numbers(variable: Variable, levels: list[Value], kind: Kind) -> np.ndarray:
    """The number that each level stands for."""
    labels = {code: np.nan for code in variable.missing_codes if isinstance(code, str)} | dict(variable.spellings)
    keys = {match_key(label): number for label, number in labels.items()}
    named = [labels.get(level, keys.get(match_key(level))) if isinstance(level, str) else None for level in levels]
    rest = [at for at, number in enumerate(named) if number is None]
    read = _read(variable, [levels[at] for at in rest], kind)
    for at, number in zip(rest, read, strict=True):
        if number is None and not (kind == "text" and _says_missing(str(levels[at]))):
            raise mismatch(variable, levels[at], kind)
    numbers = np.array(named, np.float64)
    numbers[rest] = _without_missing(variable, np.array(read, np.float64))
    if _is_recoded(variable):
        counted = dict(variable.codes)
        for at in rest:
            if not np.isnan(numbers[at]) and numbers[at] not in counted:
                raise DataError(f"Column {variable.column!r} holds {levels[at]!r}, which is not on its scale.")
            numbers[at] = counted.get(numbers[at], np.nan)
    return numbers


def _says_missing(text: str) -> bool:
    return match_key(text) in NO_VALUE or survey.is_non_answer(text)


def _read(variable: Variable, levels: list[Value], kind: Kind) -> list[Value | None]:
    wanted = variable.map.kind
    if kind == "text" and variable.decimal == "," and wanted == "number":
        values: list[Value | None] = [None] * len(levels)
    else:
        values = [converted(level, kind, wanted) for level in levels]
    if kind != "text" or None not in values:
        return values
    # One parser reads them all, since a value such as 1,5 shows how to read 1.234.
    read = read_as(list(map(str, levels)), wanted, variable.decimal, variable.day_first, variable.column)
    return [new if old is None or (new is not None and isinstance(old, float)) else old
            for old, new in zip(values, read, strict=True)]  # fmt: skip


def level_codes(variable: Variable, column: Categories) -> list[int]:
    """The variable's code for each of the column's levels."""
    column = _by_stored_codes(variable, column)
    known, kind = variable.category_codes, column.kind
    if kind == variable.kind and not variable.tick and None not in (codes := list(map(known.get, column.levels))):
        return codes  # type: ignore[return-value]
    if variable.tick and kind == "text":  # `Categories` has no blank levels
        return list(map(int, variable.tick.is_in(map(str, column.levels))))
    value_map, used = variable.map, np.flatnonzero(column.used()).tolist()
    found = {at: value_map.look_up(column.levels[at], kind) for at in used}
    if kind == "text" and (value_map.values or not value_map.is_text):
        rest = [at for at, code in found.items() if code is None]
        for at, value in zip(rest, _read(variable, [column.levels[at] for at in rest], kind), strict=True):
            found[at] = None if value is None else value_map.value_code(value)
    if used and kind != variable.kind and not variable.tick:
        _check_kind(variable, {column.levels[at]: code for at, code in found.items()}, kind)
    return [value_map.word if (code := found.get(at)) is None else code for at in range(len(column.levels))]


def _by_stored_codes(variable: Variable, column: Categories) -> Categories:
    """A label whose code is known goes where that code went in training, however it is worded now."""
    if column.stored is None or variable.tick or is_renumbered(variable, column.stored.items()):
        return column
    codes: list[Any] = list(map(column.stored.get, column.levels))
    if variable.kind == "text":
        return Categories(list(map(variable.by_stored_code.get, codes, column.levels)), column.codes, "text")
    is_numeric = variable.kind == "number" and all(isinstance(code, int | float) for code in codes)
    # A model that learned plain numbers takes the label "0" as the number that the frame shows, whatever its code.
    shows_numbers = not variable.spellings and any(parsed(str(level), "number") is not None for level in column.levels)
    return Categories(codes, column.codes, "number") if is_numeric and not shows_numbers else column


def is_renumbered(variable: Variable, labelled: Iterable[tuple[Value, Value]]) -> bool:
    """Whether labels of training now have other answers' codes, as when a scale is reversed or an answer is put in.

    `labelled` has each label with its code. One label that has moved, or two among many, is taken as retyped.
    """
    if variable.kind == "number" and not variable.spellings:
        return _learned_labels(variable, labelled)
    meanings = [*((code, "") for code in variable.missing_codes), *((each, each) for each in variable.categories)]
    meanings += variable.spellings.items()
    by_label = {match_key(label): meaning for label, meaning in meanings if isinstance(label, str)}
    has_moved = []
    for label, code in labelled:
        by_code = variable.by_stored_code.get(code, code if variable.kind == "number" else None)
        if (meaning := by_label.get(match_key(str(label)))) is not None:
            has_moved.append(by_code != meaning)
    return sum(has_moved) >= (2 if len(has_moved) <= 4 else 3)


def _learned_labels(variable: Variable, labelled: Iterable[tuple[Value, Value]]) -> bool:
    """Whether plain numbers in training were the labels and not the codes, as for 0 to 10 stored as 1 to 11."""
    low, high = variable.extent or (-np.inf, np.inf)

    def is_known(number: Any) -> bool:
        return number in variable.categories if variable.categories else low <= number <= high

    numerals = [(parsed(str(label), "number"), code) for label, code in labelled if not isinstance(code, str)]
    pairs = [(is_known(number), is_known(code)) for number, code in numerals if number is not None]
    return sum(label for label, _ in pairs) > sum(code for _, code in pairs) and len(pairs) > len(numerals) / 2


def _check_kind(variable: Variable, codes: dict[Value, int | None], kind: Kind) -> None:
    """Refuse a column whose rows would all take one branch, which nobody would notice."""
    value_map = variable.map
    if not value_map.is_text:
        strays = [level for level, code in codes.items() if code is None and not _says_missing(str(level))]
        if strays and all(code is None for code in codes.values()):
            raise mismatch(variable, strays[0], kind)
        return
    spelling: dict[Value | None, list[str]] = {}
    for text in value_map.texts:
        spelling.setdefault(parsed(text, kind), []).append(text)
    spelling.pop(None, None)
    if not spelling:
        raise mismatch(variable, next(iter(codes)), kind)
    for level in codes.keys() & spelling.keys():
        if len({value_map.texts[text] for text in spelling[level]}) > 1:
            raise DataError(
                f"Column {variable.column!r} holds {written(level, kind)}, which could be any of the categories "
                f"{listed(sorted(spelling[level]))}. Read the column as text."
            )


def mismatch(variable: Variable, level: Value, kind: Kind) -> DataError:
    example = f", such as {listed(variable.category_names, 3)}" if variable.categories else ""
    shown = repr(level) if kind == "text" else written(level, kind)
    return DataError(
        f"Column {variable.column!r} should hold {KIND_NAMES[variable.kind]}{example}, but it holds {shown}. "
        "Convert the column, or make such values missing."
    )
