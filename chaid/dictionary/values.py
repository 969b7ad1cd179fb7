"""Single values in plain form: text, numbers and booleans as they are, dates and durations as microseconds.

A time of day is the duration since midnight.
"""

import math
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Literal

import numpy as np
import pandas as pd

Kind = Literal["text", "number", "boolean", "date", "duration"]
Value = str | int | float | bool

KIND_NAMES = {"text": "text", "number": "numbers", "boolean": "booleans", "date": "dates", "duration": "durations"}
EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
TRUTH = {"true": True, "false": False, "wahr": True, "falsch": False, "vrai": True, "faux": False}
TRUTH |= {"verdadero": True, "falso": False}
BOOLEANS = TRUTH | {"1": True, "0": False, "1.0": True, "0.0": False}


def plain(value: object) -> tuple[Kind, Value]:
    """The kind and plain form of a value that is not missing. Anything unusual, such as an interval, is text."""
    if isinstance(value, str):
        return "text", str(value)
    if isinstance(value, bytes):
        return "text", value.decode(errors="backslashreplace")
    if isinstance(value, bool | np.bool_):
        return "boolean", bool(value)
    if isinstance(value, timedelta | np.timedelta64):
        return "duration", pd.Timedelta(value) // MICROSECOND
    if isinstance(value, time):
        return "duration", (datetime.combine(EPOCH, value, None) - EPOCH) // MICROSECOND
    if isinstance(value, int | np.integer) or (
        isinstance(value, Decimal) and value.is_finite() and value == int(value)
    ):
        return "number", int(value)
    if isinstance(value, float | np.floating | Decimal):
        number = float(str(value) if isinstance(value, np.float32 | np.float16) else value)  # its shortest decimal
        return "number", int(number) if number.is_integer() and abs(number) <= 2**53 else number
    if isinstance(value, date | np.datetime64):
        moment = pd.Timestamp(value).to_pydatetime(warn=False)
        if moment.tzinfo is not None:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
        return "date", (moment - EPOCH) // MICROSECOND
    return "text", str(value)


def native(value: Value, kind: Kind) -> Value | datetime | timedelta:
    """A plain value as Python would hold it."""
    if isinstance(value, str):
        return value
    if kind == "date":
        return EPOCH + int(value) * MICROSECOND
    if kind == "duration":
        return int(value) * MICROSECOND
    return value


def written(value: Value, kind: Kind) -> str:
    """A plain value as text, exactly: `parsed` reads it back."""
    if isinstance(value, str):
        return value
    if kind == "date":
        return str(native(value, kind)).removesuffix(" 00:00:00")
    if kind == "duration":
        return str(pd.Timedelta(native(value, kind))).removeprefix("0 days ").removesuffix(" 00:00:00")
    return str(plain(value)[1])


def as_text(value: object) -> str:
    kind, plain_value = plain(value)
    return written(plain_value, kind)


def parsed(text: str, kind: Kind) -> Value | None:
    """Read text as a value of another kind, or give None where it is not clearly one."""
    if kind == "text":
        return text
    text = text.strip()
    try:
        if kind == "boolean":
            return BOOLEANS.get(text.lower())
        if kind == "date":
            return plain(datetime.fromisoformat(text))[1]
        if kind == "duration":
            # pandas would take a bare number for nanoseconds.
            return None if parsed(text, "number") is not None else plain(pd.Timedelta(text).to_pytimedelta())[1]
        if text[:1].isalpha() and text[0] not in "iI":  # a word, and not "inf"; failing to read it would be slow
            return None
        number = int(text) if text.lstrip("+-").isdecimal() else float(text)
        return None if "_" in text or math.isnan(number) else plain(number)[1]
    except (ValueError, AttributeError, OverflowError):
        return None


def converted(value: Value, kind: Kind, wanted: Kind) -> Value | None:
    """The same value in another kind, or None where there is none."""
    if kind == wanted:
        return value
    if kind == "text":
        return parsed(str(value), wanted)
    if kind == "boolean" and wanted == "number":
        return int(value)
    if wanted == "text" or (kind, wanted) == ("number", "boolean"):
        return parsed(written(value, kind), wanted)
    return None


def joined(items: Sequence[str], word: str = "and") -> str:
    """Such as "Good, Very good or Excellent"."""
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
