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

RECODE = "it is the target recoded"
SOURCE = "the target is this column recoded"
FOLLOW_UP = "it was asked only after certain answers to the target, so it would restate them"
LEAST_ROWS = 30
LEAST_CUT_ROWS = 100  # among fewer, one of many measures may well divide the classes exactly
LEAST_GROUP = 5  # rows outside the largest category; fewer could agree with the target by chance
FEW_VALUES = 30  # a number with no more is compared with the target as categories are
MOST_LEVELS = 200
SCREENED = 32  # rows that are tried first, and rule out most columns
NEIGHBOURS = 10  # rows on either side of a cut
WIDEST_GAP = 0.35  # at a cut, as a share of the range of those rows
STRAY_SHARE = 0.01  # who went back and changed their answer
ANSWERED_SHARE = 0.7


class Recodes:
    """Compares columns with the target as it is before any net. No row lacks the target."""

    def __init__(self, name: str, target: Column, notes: ColumnNotes) -> None:
        self.name = name
        self.is_ordered = _is_ordered(target, notes)
        self.amounts = target.floats() if isinstance(target, Numbers) else None
        self.codes = _ranks(target, notes)
        self.sizes = np.bincount(self.codes)
        self.fewest_unasked = max(1, self.sizes[self.sizes > 0].min(initial=len(self.codes)) / 2)
        self.has_few_values = self.codes.max(initial=0) < (MOST_LEVELS if self.amounts is None else FEW_VALUES)

    def among(self, columns: Mapping[str, Column], notes: Mapping[str, ColumnNotes]) -> dict[str, LeftOut]:
        reasons = {}
        if self.has_few_values:
            reasons = {name: self._follows_up(name, column, notes[name]) for name, column in columns.items()}
        elif self.amounts is None:
            return {}
        comparable = {
            name: column
            for name, column in columns.items()
            if (isinstance(column, Numbers) or len(column.levels) <= MOST_LEVELS)
            and notes[name].get("scale") != MULTIPLE
        }
        for name in self._screened(comparable):
            reasons[name] = self._reason(name, columns[name], notes[name]) or reasons.get(name)
        return {name: LeftOut(reason) for name, reason in reasons.items() if reason}

    def _screened(self, columns: Mapping[str, Column]) -> list[str]:
        """Those that, in the first rows, fix the target or are fixed by it. All are compared at once."""
        target = self.codes[:SCREENED]
        first = np.empty((len(columns), len(target)))
        is_coded = np.array([isinstance(column, Categories) for column in columns.values()], bool)
        for row, column in zip(first, columns.values(), strict=True):
            is_categories = isinstance(column, Categories)
            row[:] = column.codes[:SCREENED] if is_categories else column.take(slice(SCREENED)).floats()  # type: ignore[union-attr]
        first[is_coded[:, None] & (first < 0)] = np.nan

        by_target = target.argsort()
        values, is_tied = first[:, by_target], target[by_target[1:]] == target[by_target[:-1]]
        is_fixed = ~(((values[:, 1:] < values[:, :-1]) | (values[:, 1:] > values[:, :-1])) & is_tied).any(axis=1)

        classes = target[first.argsort(axis=1)]
        first.sort(axis=1)
        changes = (classes[:, 1:] != classes[:, :-1]) & (first[:, 1:] >= first[:, :-1])
        fixes = ~(changes & (first[:, 1:] == first[:, :-1])).any(axis=1)
        # A number whose values all differ fixes anything, but it seldom has the classes in runs.
        has_many = (first[:, 1:] > first[:, :-1]).sum(axis=1) >= FEW_VALUES
        fixes &= is_coded | ~has_many | (changes.sum(axis=1) < len(self.sizes))
        return list(compress(columns, is_fixed | fixes))

    def _follows_up(self, name: str, column: Column, notes: ColumnNotes) -> str | None:
        no_answers = [NO] if notes.get("blank_is_no") else notes.get("non_answers")
        unasked: np.ndarray | None
        if no_answers and isinstance(column, Categories):
            unasked = np.array([*map(no_answers.__contains__, column.levels), True]).take(column.codes)
        else:
            unasked = missing_rows(column)
        if unasked is None or np.count_nonzero(unasked) < self.fewest_unasked:
            return None
        answered = np.bincount(self.codes[~unasked], minlength=len(self.sizes))
        return follows_up(name, notes.get("label"), answered, self.sizes)

    def _reason(self, name: str, column: Column, notes: ColumnNotes) -> str | None:
        codes = _ranks(column, notes)
        values = column.floats() if isinstance(column, Numbers) else np.where(codes < 0, np.nan, codes)
        reason = None
        if self.amounts is not None and not self.has_few_values:
            reason = RECODE if is_recode_of(values, self.amounts) else None
        elif isinstance(column, Categories) or codes.max(initial=0) < FEW_VALUES:
            rows, classes = codes.max(initial=0) + 2, len(self.sizes)
            cells = (codes + 1) * classes + self.codes  # the first row is for missing
            table = np.bincount(cells, minlength=rows * classes).reshape(rows, classes)[1:]
            reason = recodes_target(table, self.is_ordered, name, self.name)
        if reason or not _is_ordered(column, notes):
            return reason
        # An exact cut may be a real rule, such as approval above a credit score. No survey answer is that exact.
        is_related = _are_related(name, self.name)
        if not (is_related or is_question(name, notes.get("label"))):
            return None
        return SOURCE if is_recode_of(self.codes, values, LEAST_ROWS if is_related else LEAST_CUT_ROWS) else None


def _is_ordered(column: Column, notes: ColumnNotes) -> bool:
    return isinstance(column, Numbers) or column.ordered or "order" in notes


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
            return RECODE
    return SOURCE if fixes_target and _are_related(name, target) else None


def follows_up(name: str, label: str | None, answered: np.ndarray, rows: np.ndarray) -> str | None:
    """Whether a question was put only to those who gave certain answers to the target, so that its blanks restate it.

    `rows` counts each of the target's classes, and `answered` those of them that answered this question.
    """
    is_asked = answered > STRAY_SHARE * rows
    if min(rows[~is_asked].sum(), answered.sum()) < LEAST_ROWS / 2 or not is_question(name, label):
        return None
    return None if answered[is_asked].sum() < ANSWERED_SHARE * rows[is_asked].sum() else FOLLOW_UP


def _are_related(name: str, target: str) -> bool:
    """Whether one name is the other with more words, as Q1_top2 is Q1."""
    short, long = sorted((name_words(name), name_words(target)), key=len)
    return bool(short) and short in (long[: len(short)], long[-len(short) :])


def is_recode_of(values: np.ndarray, source: np.ndarray, least_rows: int = LEAST_ROWS) -> bool:
    """Whether numbers or category codes are the source in other units, or in bands."""
    present = np.isfinite(values) & np.isfinite(source)
    if np.count_nonzero(present) < least_rows:
        return False
    order = np.argsort(source[present], kind="stable")
    values, source = values[present][order].astype(float), source[present][order].astype(float)
    steps, gaps = np.diff(values), np.diff(source)
    cuts = np.flatnonzero(steps)
    if not len(cuts) or not gaps[cuts].all():
        return False
    is_monotone = bool((steps >= 0).all() or (steps <= 0).all())
    if len(cuts) == np.count_nonzero(gaps):
        return is_monotone
    if len(cuts) + 1 != len(np.unique(values)) or not (is_monotone or 10 * len(cuts) < len(values)):
        return False
    if len(values) - np.diff([0, *(cuts + 1), len(values)]).max() < LEAST_GROUP:
        return False
    # Bands are cut at one step of a scale, or where values are as dense as nearby. Groups far apart are a finding.
    around = source[np.minimum(cuts + 1 + NEIGHBOURS, len(source) - 1)] - source[np.maximum(cuts - NEIGHBOURS, 0)]
    widest = np.maximum(WIDEST_GAP * around, 1.5 * np.median(gaps[gaps > 0]))
    return bool(np.median(gaps[cuts] / widest) <= 1)
