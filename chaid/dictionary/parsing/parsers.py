"""What kind of column some text is, and what each of its values then means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.parsing import dates
from chaid.dictionary.parsing.categories import categories, folded_values
from chaid.dictionary.parsing.locale import Locale
from chaid.dictionary.parsing.numbers import (
    Numerals,
    as_number,
    decimal_mark,
    numerals,
    parse_numbers,
    plain_decimals,
)
from chaid.dictionary.parsing.patterns import among, matches
from chaid.dictionary.values import TRUTH
from chaid.errors import DataError, listed
from chaid.io.names import folded
from chaid.io.text import number_text

# Missing among numbers, dates and truth values, but real answers in text: NA is also a region.
NO_VALUE = ["na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "none", "nil", "missing", "<na>", "\\n", "k.a."]
NO_VALUE += [".", "..", "...", "-", "--", "–", "—", "?", "#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!"]
NO_VALUE += ["#ref!", "#num!", "#name?"]
# With more distinct numbers than a rating scale has, a few words such as "Refused" are missing values.
SCALE_POINTS = 11
FEW_STRAYS = 5
CODE_LIST = 100

Kind = Literal["text", "number", "date", "duration", "boolean", "empty"]
_NOUNS = {"number": "numbers", "date": "dates", "duration": "durations", "boolean": "TRUE and FALSE"}


@dataclass(frozen=True)
class Parser:
    """How to read a column. None means that no value seen depends on the choice."""

    kind: Kind
    decimal: str | None = None
    day_first: bool | None = None
    remark: str | None = None

    @property
    def is_settled(self) -> bool:
        """Whether further values could leave nothing more to choose."""
        return self.kind not in ("empty", "number", "date") or self.decimal is not None or self.day_first is not None


TEXT = Parser("text")


@dataclass
class Parsed:
    values: Any  # one for each value given: an array of NumPy or pandas, or a Column
    notes: ColumnNotes


def decide(
    name: str,
    values: pa.Array,
    counts: np.ndarray,
    locale: Locale,
    missing: Sequence[float | str] = (),
    kind: Kind | None = None,
) -> Parser:
    """Choose the parser for a column from its distinct values, none null. `kind` is given where it is known already."""
    if kind in (None, "number") and plain_decimals(values) is not None:
        return Parser("number", ".")
    values = pc.utf8_trim_whitespace(values)
    used = ~_absent(values, missing)
    if not used.any():
        # "None" beside "N/A" are answers, while NA alone is how R writes an empty column.
        words = set(pc.utf8_lower(values.filter(~_declared(folded_values(values), missing))).unique().to_pylist())
        return Parser(kind or ("text" if words & {"none", "nil", "missing"} or len(words) > 1 else "empty"))
    if kind in (None, "boolean") and among(values, TRUTH)[used].all():
        return Parser("boolean")
    if kind is None and not matches(values, r"[\d０-９]").any():
        return TEXT

    found = numerals(values)
    if kind is None and found.has_identifiers:
        return TEXT
    fits = (found.fits["."] | found.fits[","]) & used
    if kind == "number" or (kind is None and _is_mostly(fits, used, values, counts)):
        if kind is None and (remark := _why_not_numbers(values, found, fits)):
            return Parser("text", remark=remark)
        decimal = decimal_mark(name, found, used, locale)
        parser, fits = Parser("number", decimal), found.fits[decimal or "."]
    elif kind == "date" or (kind is None and _is_mostly(fits := dates.is_date(values) & used, used, values, counts)):
        parser = Parser("date", day_first=dates.day_comes_first(name, values.filter(used), locale))
        fits = ~np.isnat(dates.parse_dates(values, bool(parser.day_first)))
    elif kind is None and _is_mostly(fits := dates.is_duration(values) & used, used, values, counts):
        parser = Parser("duration")
    else:
        return Parser(kind or "text")
    if kind or fits[used].all():
        return parser
    return _despite_strays(name, parser, values.filter(used & fits), values.filter(used & ~fits))


def _is_mostly(fits: np.ndarray, used: np.ndarray, values: pa.Array, counts: np.ndarray) -> bool:
    others = used & ~fits
    if not fits.any() or not others.any():
        return bool(fits.any())
    return counts[fits].sum() >= counts[others].sum() or fits.sum() > SCALE_POINTS * len(
        pc.unique(values.filter(others))
    )


def _why_not_numbers(values: pa.Array, found: Numerals, fits: np.ndarray) -> str | None:
    if len(found.currencies) > 1:
        return f"Read as text, since it mixes the currencies {listed(sorted(found.currencies))}."
    if found.percent[fits].any() and matches(found.bare.filter(fits & ~found.percent), "[1-9]").any():
        return "Read as text, since only some of its numbers are percentages."
    if not fits.all() and among(values, ["none"]).any():
        numbers = pc.unique(values.filter(fits))
        if len(numbers) <= SCALE_POINTS and matches(numbers, r"^[1-9]\d?$").all():
            return "Read as text, since 'None' is an answer among its counts."
    return None


def _despite_strays(name: str, parser: Parser, fitting: pa.Array, strays: pa.Array) -> Parser:
    """Decide on a column that is mostly of one kind, but not all."""
    strays = pc.unique(strays).sort()
    has_letter_codes = matches(strays, "^[A-Za-z]$").any()  # wards 1 to 14, A and B
    is_measure = len(pc.unique(fitting)) > (CODE_LIST if has_letter_codes else SCALE_POINTS)
    few = len(pc.unique(pc.utf8_lower(strays))) <= FEW_STRAYS
    if is_measure and few:
        _refuse_near_misses(name, parser, strays, ", or read the column as text (--text)")
        return parser
    shown = listed(strays[:3].to_pylist())
    return Parser("text", remark=f"Read as text, since it has values such as {shown} among its {_NOUNS[parser.kind]}.")


def _refuse_near_misses(name: str, parser: Parser, strays: pa.Array, or_else: str = "") -> None:
    """A word is a reason for having no value, but "85+" or "12 kg" is a value that would be lost."""
    near = strays if parser.kind == "boolean" else strays.filter(matches(strays, r"[\d０-９¼-¾]"))
    if len(near):
        raise DataError(
            f"Column {name!r} holds {_NOUNS[parser.kind]}, but also {listed(pc.unique(near)[:5].to_pylist())}. "
            f"Correct the file, or declare such values as missing (--missing){or_else}."
        )


def interpret(
    name: str, values: pa.Array, counts: np.ndarray, parser: Parser, missing: Sequence[float | str] = ()
) -> Parsed:
    """What each of a column's distinct values means under the parser."""
    notes: ColumnNotes = {"remarks": [parser.remark]} if parser.remark else {}
    if parser.kind == "text":
        keys = folded_values(values)
        absent = _declared(keys, missing)
        declared = [code if isinstance(code, str) else number_text(code) for code in missing]
        _note_missing(notes, [*declared, *values.filter(pc.equal(values, ""))[:1].to_pylist()], values, absent)
        return Parsed(categories(values, keys, counts, absent, notes), notes)

    if parser.decimal:
        notes["decimal"] = parser.decimal
    if parser.day_first is not None:
        notes["day_first"] = parser.day_first
    trimmed = pc.utf8_trim_whitespace(values)
    parsed = _parse(trimmed, parser, notes)
    unread = np.asarray(pd.isna(parsed))
    absent = np.zeros(len(values), bool)
    if (doubtful := np.ones(len(values), bool) if missing else unread).any():
        absent[doubtful] = _absent(trimmed.filter(doubtful), missing)
    if (strays := unread & ~absent).any():
        _refuse_near_misses(name, parser, trimmed.filter(strays))
    codes = list(missing)
    if parser.kind == "number":
        codes = [code if (number := as_number(code)) is None else number for code in missing]
        absent = absent | np.isin(parsed, [code for code in codes if not isinstance(code, str)])
    if (absent & ~unread).any():
        parsed[absent] = None
    _note_missing(notes, codes, values, unread)
    if unread.any() and (words := sorted(set(pc.unique(trimmed.filter(unread)).to_pylist()) - {""})):
        notes.setdefault("remarks", []).append(f"{listed(words, 6)} read as missing.")
    return Parsed(parsed, notes)


def _parse(values: pa.Array, parser: Parser, notes: ColumnNotes) -> np.ndarray | pd.api.extensions.ExtensionArray:
    if parser.kind == "boolean":
        return pd.array([TRUTH.get(value.lower()) for value in values.to_pylist()], dtype="boolean")
    if parser.kind == "duration":
        return dates.parse_durations(values)
    if parser.kind == "date":
        if parser.day_first is not None:
            notes.setdefault("remarks", []).append(f"Dates read {'day' if parser.day_first else 'month'}-first.")
        return dates.parse_dates(values, bool(parser.day_first))
    if parser.decimal != "," and (numbers := plain_decimals(values)) is not None:
        return numbers
    found = numerals(values)
    fits = found.fits[parser.decimal or "."]
    remarks = ["Read with decimal commas."] if parser.decimal == "," else []
    if parser.decimal == "." and matches(found.bare.filter(fits & ~found.plain), ",").any():
        remarks.append("Commas read as thousands separators.")
    if found.percent[fits].any():
        remarks.append("Percentages read as fractions: 50% is 0.5.")
    if remarks:
        notes.setdefault("remarks", []).extend(remarks)
    return parse_numbers(found, parser.decimal or ".")


def _absent(trimmed: pa.Array, missing: Sequence[float | str]) -> np.ndarray:
    """Which values are missing, if the column is not text."""
    absent = among(trimmed, ["", *NO_VALUE])
    return absent | _declared(folded_values(trimmed), missing) if missing else absent


def _declared(keys: pa.Array, missing: Sequence[float | str]) -> np.ndarray:
    """Which folded values are blank or one of the user's codes."""
    words = {""} | {folded(code) if isinstance(code, str) else number_text(code) for code in missing}
    return among(keys, words)


def _note_missing(notes: ColumnNotes, declared: Sequence[float | str], values: pa.Array, absent: np.ndarray) -> None:
    """Keep the declared codes and each spelling seen, so that a model can tell them in raw data."""
    seen = sorted(set(pc.unique(values.filter(absent)).to_pylist()) - {""}) if absent.any() else []
    if codes := list(dict.fromkeys([*declared, *seen])):
        notes["missing_codes"] = codes
