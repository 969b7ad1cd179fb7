"""Columns that only restate the target, and would be the whole tree. They are judged on a sample of the rows."""

from collections.abc import Mapping
from itertools import compress

import numpy as np

from chaid.dictionary.columns import Categories, Column, Numbers
from chaid.dictionary.entry import MULTIPLE
from chaid.dictionary.inference.exclusions import LeftOut
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.selection import missing_rows
from chaid.dictionary.survey.words import name_words, phrases
from chaid.dictionary.variable import NO
from chaid.io.platforms import is_question

REASON = "it is the target recoded"
LEAST_ROWS = 30
LEAST_GROUP = 5  # rows outside the largest category; fewer could agree with the target by chance
_NEIGHBOURS = 10
_STRAY_SHARE = 0.01  # who went back and changed their answer
_ANSWERED_SHARE = 0.7
FEW_VALUES = 30  # a number with no more is compared with the target as categories are
MOST_LEVELS = 200
SCREENED = 32  # rows that are tried first, and rule out most columns


class Recodes:
    """Tells the columns that only restate the target, as it is before any net. No row lacks the target."""

    def __init__(self, name: str, target: Column, notes: ColumnNotes) -> None:
        self.name = name
        self.is_ordered = isinstance(target, Numbers) or target.ordered or "order" in notes
        self.amounts = target.floats() if isinstance(target, Numbers) else None
        self.codes = _ranks(target, notes)
        self.sizes = np.bincount(self.codes)
        self.fewest_unasked = max(1, self.sizes[self.sizes > 0].min(initial=len(self.codes)) / 2)
        self.has_few_values = self.codes.max(initial=0) < (MOST_LEVELS if self.amounts is None else FEW_VALUES)

    def among(self, columns: Mapping[str, Column], notes: Mapping[str, ColumnNotes]) -> dict[str, LeftOut]:
        comparable = {
            name: column
            for name, column in columns.items()
            if notes[name].get("scale") != MULTIPLE
            and (isinstance(column, Numbers) or len(column.levels) <= MOST_LEVELS)
        }
        if not self.has_few_values:
            reasons = {name: self._by_amounts(column, notes[name]) for name, column in comparable.items()}
        else:
            reasons = {name: self._follows_up(name, column, notes[name]) for name, column in columns.items()}
            for name in self._screened(comparable):
                reasons[name] = self._by_table(name, columns[name], notes[name]) or reasons[name]
        return {name: LeftOut(reason) for name, reason in reasons.items() if reason}

    def _screened(self, columns: Mapping[str, Column]) -> list[str]:
        """Those that, in the first rows, fix the target or are fixed by it. All are compared at once, pair by pair."""
        first = np.empty((len(columns), min(SCREENED, len(self.codes))))
        for row, column in zip(first, columns.values(), strict=True):
            row[:] = (
                column.codes[:SCREENED] if isinstance(column, Categories) else column.take(slice(SCREENED)).floats()
            )
        is_coded = np.array([isinstance(column, Categories) for column in columns.values()], bool)
        first[is_coded[:, None] & (first < 0)] = np.nan
        left, right, target = first[:, :, None], first[:, None, :], self.codes[:SCREENED]
        is_same = target[:, None] == target
        is_free = ((left == right) & ~is_same).any(axis=(1, 2)) & ((left < right) & is_same).any(axis=(1, 2))
        return list(compress(columns, ~is_free))

    def _follows_up(self, name: str, column: Column, notes: ColumnNotes) -> str | None:
        """A question that only those with some of the target's answers were asked."""
        if isinstance(column, Categories) and (notes.get("non_answers") or notes.get("blank_is_no")):
            no_answers = [NO] if notes.get("blank_is_no") else notes["non_answers"]
            unasked: np.ndarray | None = np.array([*(level in no_answers for level in column.levels), True])[
                column.codes
            ]
        else:
            unasked = missing_rows(column)
        if unasked is None or np.count_nonzero(unasked) < self.fewest_unasked:
            return None
        answered = np.bincount(self.codes[~unasked], minlength=len(self.sizes))
        return follows_up(name, notes.get("label"), answered, self.sizes)

    def _by_table(self, name: str, column: Column, notes: ColumnNotes) -> str | None:
        if isinstance(column, Numbers) and np.count_nonzero(~np.isnan(np.unique(column.floats()))) > FEW_VALUES:
            return None
        codes = _ranks(column, notes)
        rows, classes = codes.max(initial=0) + 2, len(self.sizes)
        cells = (codes + 1) * classes + self.codes  # the first row is for missing
        table = np.bincount(cells, minlength=rows * classes).reshape(rows, classes)[1:]
        return recodes_target(table, self.is_ordered, name, self.name)

    def _by_amounts(self, column: Column, notes: ColumnNotes) -> str | None:
        if self.amounts is None:
            return None
        if isinstance(column, Numbers):
            return recodes_amount(column.floats(), self.amounts)
        codes = _ranks(column, notes)
        return recodes_amount(np.where(codes < 0, np.nan, codes), self.amounts)


def _ranks(column: Column, notes: ColumnNotes) -> np.ndarray:
    """Each row's place among the column's values in their order, or -1."""
    if isinstance(column, Categories):
        if "order" not in notes:
            return column.codes.astype(np.intp)
        places = {level: at for at, level in enumerate(dict.fromkeys([*notes["order"], *column.levels]))}
        return column.renumbered([places[level] for level in column.levels]).astype(np.intp)
    values = column.floats()
    return np.where(np.isnan(values), -1, np.unique(values).searchsorted(values))


def recodes_target(table: np.ndarray, ordered: bool, name: str, target: str) -> str | None:
    """Judge a table of counts, of the column's categories by the target's classes.

    A copy under other labels is a recode, and so are runs of an ordered target, such as a top-two box. Any other
    exact link may be a real finding, as milk is for mammals, and counts only if the names show it to be derived.
    """
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    rows = table.sum()
    if min(table.shape) < 2 or rows < max(LEAST_ROWS, 3 * max(table.shape)):
        return None
    if rows - table.sum(axis=1).max() < LEAST_GROUP:
        return None
    filled = table > 0
    follows_target, fixes_target = (filled.sum(axis=0) == 1).all(), (filled.sum(axis=1) == 1).all()
    if follows_target:
        is_in_runs = np.count_nonzero(np.diff(filled.argmax(axis=0))) == len(table) - 1
        is_named = not phrases("names", "recoded").isdisjoint(name_words(name))
        if fixes_target or (ordered and is_in_runs) or is_named or _are_related(name, target):
            return REASON
    return "the target is this column recoded" if fixes_target and _are_related(name, target) else None


def follows_up(name: str, label: str | None, answered: np.ndarray, rows: np.ndarray) -> str | None:
    """Whether a question was put only to those who gave certain answers to the target, so that its blanks restate it.

    `rows` counts each of the target's classes, and `answered` those of them that answered this question.
    """
    is_asked = answered > _STRAY_SHARE * rows
    if min(rows[~is_asked].sum(), answered.sum()) < LEAST_ROWS / 2 or not is_question(name, label):
        return None
    if answered[is_asked].sum() < _ANSWERED_SHARE * rows[is_asked].sum():
        return None
    return "it was asked only after certain answers to the target, so it would restate them"


def _are_related(name: str, target: str) -> bool:
    """Whether one name is the other with more words, as Q1_top2 is Q1."""
    short, long = sorted((name_words(name), name_words(target)), key=len)
    return bool(short) and short in (long[: len(short)], long[-len(short) :])


def recodes_amount(values: np.ndarray, target: np.ndarray) -> str | None:
    """Whether numbers or category codes are a continuous target in other units, or in bands."""
    present = np.isfinite(values) & np.isfinite(target)
    if np.count_nonzero(present) < LEAST_ROWS:
        return None
    order = np.argsort(target[present], kind="stable")
    values, target = values[present][order].astype(float), target[present][order].astype(float)
    steps, gaps = np.diff(values), np.diff(target)
    cuts = np.flatnonzero(steps)
    if not len(cuts) or not gaps[cuts].all():
        return None
    is_monotone = (steps >= 0).all() or (steps <= 0).all()
    if len(cuts) == np.count_nonzero(gaps):
        return REASON if is_monotone else None
    if len(cuts) + 1 != len(np.unique(values)) or not (is_monotone or 10 * len(cuts) < len(values)):
        return None
    if len(values) - np.diff([0, *(cuts + 1), len(values)]).max() < LEAST_GROUP:
        return None
    # Bands are cut where values are as dense as nearby. Groups that lie far apart are a finding.
    levels = np.unique(target)
    at = np.searchsorted(levels, target[cuts])
    around = levels[np.minimum(at + 1 + _NEIGHBOURS, len(levels) - 1)] - levels[np.maximum(at - _NEIGHBOURS, 0)]
    return REASON if np.median(gaps[cuts] / around) < 0.25 else None
