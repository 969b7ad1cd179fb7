"""The start of every Python export. It is copied as text, so it may import only the standard library."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

TRUTH = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}


class Column(NamedTuple):
    name: str
    kind: str  # text, number, boolean, date or duration
    by_size: bool  # its values are compared with edges, and not looked up
    forms: Mapping[Any, Any]  # what each other spelling or stored code stands for; None is missing
    missing_ranges: Sequence[tuple[float, float]]

    def read(self, row: Mapping[str, Any]) -> Any:
        """The row's value as the tree knows it, or None if it is missing."""
        value = _plain(row[self.name])
        if isinstance(value, str) and value not in self.forms and self.kind != "text":
            try:
                value = _plain(_parsed(value.strip(), self.kind))
            except (ValueError, KeyError):
                if self.by_size:
                    raise ValueError(f"Column {self.name!r} should hold a {self.kind}, not {value!r}.") from None
        if value in self.forms:
            return self.forms[value]
        if isinstance(value, (int, float)):
            if any(low <= value <= high for low, high in self.missing_ranges):
                return None
            return float(value) if self.by_size else value
        return value


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own, with times in UTC and to the microsecond."""
    type_name = type(value).__name__
    if value is None or type_name == "NAType" or value != value:
        return None
    if type_name in ("datetime64", "timedelta64"):
        value = value.astype(type_name + "[us]")
    if hasattr(value, "item"):
        return value.item()
    if isinstance(value, dt.datetime):
        return dt.datetime.combine(value.date(), value.time()) - (value.utcoffset() or dt.timedelta())
    if isinstance(value, dt.date):
        return dt.datetime.combine(value, dt.time())
    if isinstance(value, dt.timedelta):
        return dt.timedelta(value.days, value.seconds, value.microseconds)
    return float(value) if isinstance(value, Decimal) else value


def _parsed(text: str, kind: str) -> Any:
    if not text:
        return None
    if kind == "boolean":
        return TRUTH[text.lower()]
    if kind == "date":
        return dt.datetime.fromisoformat(text)
    if kind == "number":
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    clock = re.fullmatch(r"(?:(-?\d+) days?,? \+?)?(\d+):(\d\d):(\d\d(?:\.\d+)?)", text)
    if clock is None:
        raise ValueError(text)
    days, hours, minutes, seconds = map(float, clock.groups("0"))
    return dt.timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
