"""Columns that describe the response and not the respondent: ids, open text, weights and a platform's own."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from chaid.dictionary.columns import Categories, Column, Numbers
from chaid.dictionary.entry import Role
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.survey.words import CACHED, name_words, pattern, phrases
from chaid.dictionary.weights import Weights
from chaid.io.platforms import find_platform, is_question, own_name

LEAST_IDS = 12  # fewer values may all differ by chance
LEAST_UNNAMED_IDS = 30
LEAST_SHUFFLED_IDS = 200  # a short table may well hold ranks
YEARS = (1500, 2100)
MANY_IDS = 100  # so many make an id of a column that is called one, even if they repeat
DISTINCT_SHARE = 0.9
LEAST_ID_ROWS = 100  # with frequencies; a short table of counts may well have one row for each category
MOST_SORTED = 10_000
FIRST_ROWS = 2_000
COMMON_CASES = 5  # text with more of every value is judged by its wording alone
LONG_ID = 10**15
OPEN_TEXT = "it is open text"
_RUN = 1000  # the first values of a sample, which are neighbours
_NAMED_ID = "it is an id, by its name and its many different values"
_SAMPLING_UNIT = "it is the sampling unit; give it as cluster to use the design (--cluster)"
_STRATUM = "it is the stratum; give it as strata to use the design (--strata)"
_SAMPLE = 200
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+|\d{1,3}(\.(\d{1,3}|\*+)){3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FORMULA_NAME = re.compile(r"[abtxyz]\d?")  # x or t; R calls its row numbers X


class LeftOut(NamedTuple):
    reason: str
    role: Role = "excluded"


def platform_columns(labels: Mapping[str, str | None], platform: str | None = None) -> dict[str, str]:
    """The columns that a survey platform or the sampling added, each with the reason.

    `platform` is the one that the file's layout showed.
    """
    return dict(_platform_columns(tuple(labels.items()), platform))


@lru_cache(4)
def _platform_columns(labels: tuple[tuple[str, str | None], ...], platform: str | None) -> dict[str, str]:
    def matching(expression: re.Pattern[str]) -> list[str]:
        return [name for name, label in labels if expression.search(name) or (label and expression.search(label))]

    reasons: dict[str, str] = {}
    if units := matching(pattern("sampling_unit")):
        reasons |= dict.fromkeys(units, _SAMPLING_UNIT) | dict.fromkeys(matching(pattern("stratum")), _STRATUM)
    if (fieldwork := matching(pattern("fieldwork"))) and any(is_question(name, label) for name, label in labels):
        reasons |= dict.fromkeys(fieldwork, "it is about the interview and not the respondent")
    if found := find_platform(dict(labels), platform):
        own = [name for name, label in labels if own_name(name, label) in found.columns]
        own += matching(found.pattern) if found.pattern else []
        reasons |= dict.fromkeys(own, f"{found.name} records it about the response")
    return {name: reasons[name] for name, _ in labels if name in reasons}


def sampling_weight(name: str, label: str | None, values: np.ndarray) -> str | None:
    """Whether numbers are a survey weight that the file does not declare. A body's weight is not."""
    if not _mentions("weight").search(f"{name} {label}".lower()):
        return None
    texts = [" ".join(name_words(name)), label or ""]
    naming = next((key for key in ("sampling_weight", "weight") if any(map(pattern(key).search, texts))), "")
    if not naming or not len(values := values[:5000][np.isfinite(values[:5000])]) or values.min() < 0:
        return None
    is_normalised = len(values) >= MANY_IDS and abs(values.mean() - 1) < 0.1 and (values % 1).any()
    if naming == "sampling_weight" or is_normalised:
        return "it looks like a survey weight; give it as weight to use it (--weight)"
    return None


@cache
def _mentions(key: str) -> re.Pattern[str]:
    """A quick look for a list's words anywhere in lower-case text."""
    return re.compile("|".join(sorted(phrases("names", key))))


@lru_cache(CACHED)
def _naming(name: str, label: str | None) -> str:
    """What a column is called: an "id", a "serial" number, a "measure", or ""."""
    texts = [[word for word in name_words(text) if not word.isdigit()] for text in (name, label) if text]
    namings = [words for words in texts if 0 < len(words) <= 5]
    ids, owners = phrases("names", "id"), phrases("names", "id_owners")
    if any(words[-1] in ids or (words[-1].endswith("id") and words[-1][:-2] in owners) for words in namings):
        return "id"
    if any(words[-1] in phrases("names", "number") and len(words) > 1 for words in namings):
        return "serial"
    if _FORMULA_NAME.fullmatch(name) or any(not phrases("names", "measures").isdisjoint(words) for words in texts):
        return "measure"
    if any(words[0] in ids for words in namings):
        return "id"
    return "serial" if any(words[-1] in phrases("names", "serial") for words in namings) else ""


def numeric_id(name: str, label: str | None, values: np.ndarray, rows: int) -> str | None:
    """Whether whole numbers only name their rows. An amount that differs in every row does not.

    `values` are the column's numbers in row order, or a sample of its `rows` that starts with the first thousand.
    """
    first = [value for value in values[:24].tolist() if value == value]
    has_repeats = len(set(first)) < len(first) - 2
    if (has_repeats and not _mentions("id").search(f"{name} {label}".lower())) or any(value % 1 for value in first):
        return None
    naming = _naming(name, label)
    if naming == "measure" or (has_repeats and naming != "id"):
        return None
    values = values[np.isfinite(values)]
    if len(values) < LEAST_IDS or values.min() < 0 or (values % 1).any():
        return None
    distinct = len(np.unique(values))
    if naming == "id" and distinct >= min(MANY_IDS, DISTINCT_SHARE * len(values)):
        return _NAMED_ID
    if naming == "serial" and distinct >= 0.98 * len(values):
        return "it is an id, by its name and a different number in each row"
    if distinct == len(values) >= LEAST_UNNAMED_IDS and _are_issued(values, rows):
        return "it numbers the rows, as an id does"
    return None


def _are_issued(values: np.ndarray, rows: int) -> bool:
    """Whether distinct numbers look handed out and not measured. Amounts that lay so close together would repeat."""
    low, high, run = values.min(), values.max(), values[:_RUN]
    if YEARS[0] <= low < high <= YEARS[1]:
        return False
    if low >= 1e9 and len(f"{low:.0f}") == len(f"{high:.0f}"):  # such as telephone numbers
        return True
    counts_rows = high - low < 1.2 * rows
    if (values[1:] > values[:-1]).all():
        return counts_rows or (low >= 1e5 and high < 1.1 * low) or len(run) ** 2 > 50 * (run[-1] - run[0])
    return counts_rows and len(values) >= LEAST_SHUFFLED_IDS and len(values) ** 2 > 20 * (high - low)


def role_by_wording(name: str, label: str | None, texts: Sequence[str], counts: np.ndarray) -> LeftOut | None:
    """Whether a column is an id or open text, from its distinct values and their counts.

    These are the kinds that may repeat. Text that nearly always differs is left out of any table.
    """
    if len(texts) < 2 or (len(texts) < LEAST_IDS and counts.min() > 1):
        return None
    rows, sample = int(counts.sum()), texts[:: max(1, len(texts) // _SAMPLE)]
    singles = int(np.count_nonzero(counts == 1))
    words = sum(text.count(" ") + 1 for text in sample) / len(sample)
    is_asked_openly = any(text and pattern("open_text").search(text) for text in (name, label))
    if is_asked_openly and 2 * singles >= len(texts) and (len(texts) >= LEAST_IDS or 3 * singles >= rows):
        return LeftOut(OPEN_TEXT)
    if len(texts) < LEAST_IDS:
        return None
    if (words >= 3 and singles >= 0.5 * rows) or (words >= 5 and singles >= max(0.15 * rows, 0.6 * len(texts))):
        return LeftOut(OPEN_TEXT)
    if 2 * sum(bool(_ADDRESS.fullmatch(text.strip().lower())) for text in sample) > len(sample):
        return LeftOut("it holds addresses or keys of single people", "id")
    if _naming(name, label) == "id" and len(texts) >= MANY_IDS and 5 * len(texts) >= rows:
        return LeftOut(_NAMED_ID, "id")
    return None


def number_role(name: str, column: Column, notes: ColumnNotes, rows: int) -> LeftOut | None:
    """Why numbers are about the survey and not the respondent: an id, or a weight that nobody has declared."""
    if not isinstance(column, Numbers) or column.kind != "number":
        return None
    label, values = notes.get("label"), column.floats()
    if column.values.dtype.kind != "f" and column.values.max(initial=0) > 2**53:  # floats would merge neighbours
        values = np.where(np.isnan(values), np.nan, column.values % LONG_ID + LONG_ID)
    if reason := numeric_id(name, label, values, rows):
        return LeftOut(reason, "id")
    reason = sampling_weight(name, label, values)
    return LeftOut(reason) if reason else None


def text_role(name: str, column: Categories, notes: ColumnNotes, weights: Weights, infer: bool) -> LeftOut | None:
    """Why text is of no use, if it is an id or open text."""
    if column.ordered or "order" in notes:
        return None
    if infer and "codes" not in notes:
        counts = _level_counts(column, weights.frequency)
        used = counts.nonzero()[0].tolist()
        if len(used) <= MOST_SORTED:  # so that the order of the rows does not matter
            used.sort(key=column.levels.__getitem__)
        texts = [column.levels[at] for at in used]
        if found := role_by_wording(name, notes.get("label"), texts, counts.take(used)):  # type: ignore[arg-type]
            return found
    is_id = _nearly_all_differ(column, weights)
    return LeftOut("nearly all its values differ, as ids and names do", "id") if is_id else None


def _level_counts(column: Categories, frequency: np.ndarray | None) -> np.ndarray:
    """The cases at each level. The first rows will do if every level is common there, as in no id or open text."""
    first = slice(FIRST_ROWS)
    counts = column.take(first).counts(None if frequency is None else frequency[first])
    is_enough = len(column) <= FIRST_ROWS or min(counts.tolist(), default=0) > COMMON_CASES
    return counts if is_enough else column.counts(frequency)


def _nearly_all_differ(column: Categories, weights: Weights) -> bool:
    if len(column.levels) < LEAST_IDS:
        return False
    if np.count_nonzero(column.codes[: 4 * len(column.levels)] >= 0) > 2 * len(column.levels):
        return False  # the first rows repeat too often already
    distinct, present = sum(column.used()), column.codes >= 0
    rows = np.count_nonzero(present) if weights.rows is None else weights.rows
    cases = rows if weights.frequency is None else weights.frequency[present].sum()
    return any(
        distinct >= max(least, DISTINCT_SHARE * count) for least, count in [(LEAST_IDS, cases), (LEAST_ID_ROWS, rows)]
    )
