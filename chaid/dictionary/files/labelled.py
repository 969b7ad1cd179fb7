"""A column of stored codes, read by its SPSS or Stata dictionary entry."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from chaid.dictionary.columns import Categories
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.parsing import Parsed, as_number
from chaid.io.metadata import ColumnMetadata
from chaid.io.names import folded
from chaid.io.options import Code
from chaid.io.text import number_text


def read_codes(stored: np.ndarray, variable: ColumnMetadata, missing: Sequence[Code], as_text: bool) -> Parsed:
    """`stored` holds floats, or strings as objects."""
    is_numeric = stored.dtype != object
    absent, notes = _missing(variable, missing, () if is_numeric else pd.unique(stored), is_numeric)
    labels = {code: label.strip() for code, label in variable.labels.items() if code not in absent and label.strip()}
    has_level, is_text = variable.measure in ("nominal", "ordinal"), as_text or not is_numeric
    if is_text or (labels and variable.measure != "scale"):
        positions, distinct = pd.factorize(stored)
        present = distinct[~_is_among(distinct, absent, variable)]
        if is_text or has_level or (len(present) <= len(labels) and labels.keys() >= set(present.tolist())):
            listed = sorted({*labels, *present.tolist()})
            names = _distinct_names({code: labels.get(code) or _code_text(code) for code in listed})
            notes["codes"] = list(names.items())
            places = {code: at for at, code in enumerate(names)}
            lookup = [*(places.get(code, -1) for code in distinct.tolist()), -1]
            codes = np.array(lookup, np.int8 if len(places) < 127 else np.int32).take(positions)
            return Parsed(Categories(list(names.values()), codes, "text", True, variable.measure == "ordinal"), notes)
    if variable.measure != "unknown":
        notes["scale"] = variable.measure if has_level else "continuous"
    if labels:
        notes["codes"] = sorted(_distinct_names(labels).items())
    return Parsed(np.where(_is_among(stored, absent, variable), np.nan, stored), notes)


def _missing(
    variable: ColumnMetadata, declared: Sequence[Code], texts: Iterable[str], is_numeric: bool
) -> tuple[set[Code], ColumnNotes]:
    """The codes that are missing, by the file or by the user, who may name a code or its label."""
    if is_numeric and not (declared or variable.missing_codes or variable.missing_ranges):
        return set(), {}
    words = {folded(_code_text(code)) for code in declared}
    if is_numeric:
        absent: set[Code] = {number for code in declared if (number := as_number(code)) is not None}
    else:
        absent = {code for code in [*texts, *variable.labels] if folded(str(code)) in words | {""}}
    absent |= {code for code in variable.missing_codes if isinstance(code, str) != is_numeric}
    for code, label in variable.labels.items():
        if folded(label) in words or any(low <= code <= high for low, high in variable.missing_ranges):  # type: ignore[operator]
            absent.add(code)
    valid = {folded(label) for code, label in variable.labels.items() if code not in absent}
    labels = [label for code, label in variable.labels.items() if code in absent and folded(label) not in valid]
    notes: ColumnNotes = {}
    if codes := [code for code in dict.fromkeys([*sorted(absent), *variable.missing_codes, *labels]) if code != ""]:
        notes["missing_codes"] = codes
    if variable.missing_ranges:
        notes["missing_ranges"] = list(variable.missing_ranges)
    return absent, notes


def _is_among(stored: np.ndarray, absent: set[Code], variable: ColumnMetadata) -> np.ndarray:
    if stored.dtype == object:
        return np.array([text in absent for text in stored], bool)
    found = np.zeros(len(stored), bool)
    for code in absent:
        found |= stored == code
    for low, high in variable.missing_ranges:
        found |= (low <= stored) & (stored <= high)
    return found


def _distinct_names(names: dict[Code, str]) -> dict[Code, str]:
    """Codes that share a label stay apart, as they do in SPSS."""
    if len(set(keys := list(map(folded, names.values())))) == len(keys):
        return names
    uses = Counter(keys)
    return {code: name if uses[folded(name)] == 1 else f"{name} ({_code_text(code)})" for code, name in names.items()}


def _code_text(code: Code) -> str:
    return code if isinstance(code, str) else number_text(code)
