"""The start of every Python export, which follows `ValueMap.code`. It is copied, so it imports nothing of ours."""

import datetime as dt
import re
from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from decimal import Decimal
from numbers import Number
from typing import Any, NamedTuple

BLANKS = " \t\r\n\xa0"
TRUTH = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}
MICROSECOND = dt.timedelta(microseconds=1)


class Column(NamedTuple):
    """From a raw value to its code, which is the number of its category or bin."""

    name: str
    kind: str  # of what is not text: number, boolean, date or duration. The last two are in microseconds.
    blank: int
    texts: Mapping[str, int]  # matched exactly
    keys: Mapping[str, int]  # matched in lower case, without outer spaces
    values: Mapping[Any, int]
    missing_ranges: Sequence[Sequence[float]]
    missing: int
    edges: Sequence[float] | None  # the largest value of each bin but the last
    other: int
    word: int  # text that is not of the kind
    decimal: str | None
    # For one answer in a list: the separator, replacements to make first, and the answer between two separators.
    tick: tuple[str, Sequence[tuple[str, str]], str] | None
    answers: Mapping[str, str]  # by column, where the question had one for each
    is_single: bool  # training had 4-byte floats

    def code(self, row: Mapping[str, Any]) -> int:
        raw = self._cell(row)
        value = _plain(raw)
        is_number = not isinstance(value, bool) and isinstance(raw, Number)
        text = str(value).removesuffix(".0") if is_number else str(raw)
        if value is None or not text.strip():
            return self.blank
        key = text.strip(BLANKS).lower()
        if self.tick:
            mark, replacements, answer = self.tick
            for old, new in replacements:
                key = key.replace(old, new)
            return int(answer in mark + key + mark)
        if isinstance(raw, dt.datetime):
            key = key.removesuffix(" 00:00:00")
        if not is_number and (code := self.texts.get(text, self.keys.get(key))) is not None:
            return code
        if isinstance(value, str):
            try:
                value = _plain(self._parsed(value.strip(BLANKS)))
            except (ValueError, KeyError):
                if self.edges is not None and re.search("[0-9]", key):
                    raise ValueError(f"Column {self.name!r} should hold a {self.kind}, not {value!r}.") from None
                return self.word
        if value is None or value in self.values:
            return self.values.get(value, self.blank)
        if any(low <= value <= high for low, high in self.missing_ranges):
            return self.missing
        return self.other if self.edges is None else bisect_left(self.edges, float(value))

    def _cell(self, row: Mapping[str, Any]) -> Any:
        if self.answers and all(name in row for name in self.answers):
            cells = {answer: _plain(row[name]) for name, answer in self.answers.items()}
            return ";".join(answer for answer, cell in cells.items() if cell is not None and str(cell).strip())
        cell = row[self.name]
        if self.is_single and isinstance(cell, float) and array("f", [cell])[0] == cell:
            # It was widened, as by pandas' to_dict: 0.10000000149 stands for 0.1.
            decimals = (float(f"{cell:.{digits}g}") for digits in range(6, 10))
            return next(decimal for decimal in decimals if array("f", [decimal])[0] == cell)
        return cell

    def _parsed(self, text: str) -> Any:
        if self.kind == "boolean":
            return TRUTH[text.lower()]
        if self.kind == "date":
            return dt.datetime.fromisoformat(text)
        if self.kind == "number" and "_" not in text:
            text = re.sub(r"^\((.*)\)$", r"-\1", re.sub(r"[$£€]|\s(?=\d{3}|[$£€%])|(?<=[$£€])\s", "", text))
            if self.decimal != ",":
                whole, point, fraction = text.partition(".")
                text = re.sub(r"(?<=\d),(?=(\d\d,)*\d{3}(?!\d))", "", whole) + point + fraction
            elif re.fullmatch(r"[^,]*(,[^.]*|\.\d{3})", text):
                text = text.replace(".", "").replace(",", ".")
            text = re.sub("%$", "e-2", text)
            return int(text) if text.lstrip("+-").isdecimal() else float(text)
        clock = re.fullmatch(r"(?:(-?\d+) days?,? \+?)?(-?)(\d+):(\d\d):(\d\d(?:\.\d+)?)", text)
        if clock is None or self.kind != "duration":
            raise ValueError(text)
        time = dt.timedelta(hours=int(clock[3]), minutes=int(clock[4]), seconds=float(clock[5]))
        return dt.timedelta(int(clock[1] or 0)) + (-time if clock[2] else time)


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own, and times as microseconds in UTC."""
    type_name = type(value).__name__
    if value is None or type_name == "NAType" or value != value:
        return None
    if type_name in ("datetime64", "timedelta64"):
        value = value.astype(type_name + "[us]")
    if type_name in ("float16", "float32") or isinstance(value, Decimal):
        return float(str(value))  # a 4-byte 0.1 is 0.1
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, dt.time):
        value = dt.datetime.combine(dt.date(1970, 1, 1), value)
    if isinstance(value, dt.datetime):
        moment = dt.datetime.combine(value.date(), value.time()) - (value.utcoffset() or dt.timedelta())
        value = moment - dt.datetime(1970, 1, 1)
    elif isinstance(value, dt.date):
        value = value - dt.date(1970, 1, 1)
    if isinstance(value, dt.timedelta):
        return dt.timedelta(value.days, value.seconds, value.microseconds) // MICROSECOND
    return value if isinstance(value, (int, float)) else str(value)
