"""Read each column as the dictionary has it: parsed, without missing values, and with its scale, order and labels."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from chaid.dictionary import survey
from chaid.dictionary.columns import Categories, Column, Numbers
from chaid.dictionary.entry import FROM_SCALES, MULTIPLE, Entry
from chaid.dictionary.files.cells import read_column
from chaid.dictionary.frames import Frame, as_column
from chaid.dictionary.inference.multiple_response import as_box, is_answer_list
from chaid.dictionary.inference.request import ColumnRequest
from chaid.dictionary.inference.roles import Roles
from chaid.dictionary.inference.scales import as_labels, named_levels, scaled
from chaid.dictionary.missing import range_of, without_codes
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.values import Value, as_text, written
from chaid.dictionary.variable import NO, YES, scale_of
from chaid.errors import SettingError, unknown
from chaid.io.metadata import ColumnMetadata
from chaid.io.names import folded
from chaid.io.options import ReadOptions

UNSAID = Entry("")  # for a column that the user has said nothing of


class ColumnReader:
    """What it decides rests on a column's distinct values alone, so an engine may give those in place of the rows."""

    def __init__(self, frame: Frame, request: ColumnRequest, roles: Roles) -> None:
        self.frame, self.request, self.roles = frame, request, roles
        self.notes: dict[str, ColumnNotes] = {}  # of each column that has been read
        self.declared: dict[str, str | None] = {}  # the scale that the user gave it
        self._options = frame.origin.options if frame.origin else None
        if request.missing is not None:
            self._options = ReadOptions(missing=request.missing)
            self._options.check_names(frame.positions)
        self._as_predictors = {*roles.columns}
        self._is_as_typed = not (request.infer or self._options)

    def read(self, name: str, raw: Any, weights: np.ndarray | None = None) -> Column:
        """`weights` are how many rows each value stands for."""
        if self._is_as_typed and name not in self.roles.entries:
            self.notes[name], self.declared[name] = (notes := self.frame.notes.get(name, {}).copy()), None
            return _noting_type(as_column(raw, name), notes)
        entry = self.roles.entries.get(name, UNSAID)
        column, notes = self._parsed(name, raw, entry, weights)
        is_target = name == self.roles.jobs.get("target")
        if is_target or name in self._as_predictors or name not in self.roles.jobs.values():
            if is_target and self.roles.is_for_other_target:
                entry = self._as_target(name, column, notes, entry)
            if entry.value_labels and isinstance(column, Numbers) and not is_target:
                entry = _with_categories(name, entry)
            column = self._classified(name, column, notes, entry, is_target, weights)
            if entry.value_labels:
                notes["value_labels"] = _value_labels(name, column, notes, entry)
        self.notes[name], self.declared[name] = notes, entry.scale
        return column

    def labels(self, name: str) -> ColumnNotes:
        """Its wording, short label and question, which need none of its values."""
        notes = self.frame.notes.get(name, {}).copy()
        if not (self.request.infer or self.roles.entries):
            return notes
        entry, (short_labels, questions) = self.roles.entries.get(name, UNSAID), self._inferred_labels
        if entry.wording:
            notes["label"] = entry.wording
        if (short := entry.label or short_labels.get(name)) and short != notes.get("label", name):
            notes["short_label"] = short
        if question := entry.question or notes.get("question") or questions.get(name):
            notes["question"] = question
        return notes

    @cached_property
    def _inferred_labels(self) -> tuple[dict[str, str], dict[str, str]]:
        if not self.request.infer:
            return {}, {}
        wordings = {name: self.frame.notes.get(name, {}).get("label") for name in self.frame.names}
        wordings |= {name: entry.wording for name, entry in self.roles.entries.items() if entry.wording}
        return survey.short_labels(wordings), survey.questions(wordings)

    @cached_property
    def _has_set_measures(self) -> bool:
        """SPSS gives every variable a level. Only an ordinal one shows that somebody has gone through them."""
        is_ordinal = (notes.get("measure") == "ordinal" for notes in self.frame.notes.values())
        return self.request.settings.spss or any(is_ordinal)

    def _parsed(self, name: str, raw: Any, entry: Entry, weights: np.ndarray | None) -> tuple[Column, ColumnNotes]:
        notes, origin = self.labels(name), self.frame.origin
        missing: list[Value] = [*(self._options.missing_in(name) if self._options else ()), *(entry.missing or ())]
        if origin and isinstance(raw, (pa.Array, pa.ChunkedArray)):
            codes = [code for code in missing if not range_of(code)]
            read = read_column(
                name,
                raw if isinstance(raw, pa.ChunkedArray) else pa.chunked_array([raw]),
                origin,
                codes,
                keeps_text=entry.scale == MULTIPLE,
                described=_described(origin.metadata.columns.get(name), entry),
                weights=weights,
            )
            raw, missing = read.values, list(filter(range_of, missing))
            notes |= read.notes
        return without_codes(_noting_type(as_column(raw, name), notes), notes, missing), notes

    def _classified(
        self, name: str, column: Column, notes: ColumnNotes, entry: Entry, is_target: bool, weights: np.ndarray | None
    ) -> Column:
        infer = self.request.infer
        if not infer and entry.scale is None and not entry.levels and not entry.bins:
            return column
        if infer and "measure" in notes and not self._has_set_measures and entry.scale is None:
            column = _by_values(column, notes, is_target)
        if entry.scale == MULTIPLE or (infer and column.kind == "text"):
            column = column.categories()
            may_list = entry.scale is None and not (entry.levels or column.ordered or "codes" in notes)
            if (may_list or entry.scale == MULTIPLE) and is_answer_list(name, column, notes, entry, weights):
                return column
            # A target keeps its own labels, unless it has only the one for a tick.
            may_be_box = entry.scale in (None, "nominal") and not (is_target and len(column.levels) > 1)
            if may_be_box and set(entry.levels or ()) <= {NO, YES}:
                column = as_box(name, column, notes)
        is_scored = is_target and isinstance(self.request.settings.scores, dict)
        if is_scored and entry.scale == "ordinal" and not entry.levels:
            notes["scale"] = "ordinal"  # the scores give the order
            return column
        return column if notes.get("is_box") else scaled(name, column, notes, entry, infer, is_target, weights)

    def _as_target(self, name: str, column: Column, notes: ColumnNotes, entry: Entry) -> Entry:
        """A scale that was only inferred for the column as a predictor does not choose its test as the target."""
        if entry.reason == FROM_SCALES or entry.scale == MULTIPLE:
            return entry
        inferred = notes.copy()
        column = self._classified(name, column, inferred, UNSAID, False, None)
        if scale_of(column, inferred) != entry.scale:
            return entry
        return entry._replace(
            scale=None,
            bins=None,
            levels=entry.levels if "order" in inferred and not inferred.get("is_box") else None,
        )


def _noting_type(column: Column, notes: ColumnNotes) -> Column:
    """The codes that a frame's column shows are those that it will be scored by, so they win over its `attrs`."""
    if isinstance(column, Numbers):
        if column.values.dtype == np.float32:
            notes["is_single"] = True
    elif column.stored:
        notes["codes"] = [(code, label) for label, code in column.stored.items()]
        return Categories(column.levels, column.codes, column.kind, column.declared, column.ordered)
    return column


def _with_categories(name: str, entry: Entry) -> Entry:
    """Numbers that the user labels are codes."""
    if entry.scale == "continuous" and not entry.is_inferred:
        raise SettingError(f"Column {name!r} has value_labels, so make it nominal or ordinal, and not continuous.")
    if entry.scale in (None, "continuous"):
        return entry._replace(scale="ordinal" if entry.levels else "nominal", bins=None, reason="as given")
    return entry


def _value_labels(name: str, column: Column, notes: ColumnNotes, entry: Entry) -> dict[str, str]:
    """The user's labels, by the text of the levels that they name."""
    given = entry.value_labels or {}
    if notes.get("scale") == MULTIPLE:
        column = Categories([*notes["answers"]], np.empty(0, np.int8), "text", declared=True)
    held, named = named_levels(name, column, notes, [*given])
    known = {*held, *notes.get("order", ()), *notes.get("missing_codes", ())}
    listed_too = set(map(as_text, entry.levels or ()))  # as a level that a later wave lacks is
    for text, level in zip(given, named, strict=True):
        if level not in known and text not in listed_too:
            raise SettingError(unknown(f"level (in the value_labels of column {name!r})", text, held))
    labels = {written(level, column.kind): label for level, label in zip(named, given.values(), strict=True)}
    shown = Counter(labels.get(text := written(level, column.kind), text) for level in held)
    if shared := [label for label in labels.values() if shown[label] > 1]:
        raise SettingError(f"The value_labels of column {name!r} would call two of its levels {shared[0]!r}.")
    return labels


def _described(column: ColumnMetadata | None, entry: Entry) -> ColumnMetadata | None:
    """A code that the file calls missing is not, if the user lists it as a level."""
    if column is None or not (entry.levels and column.missing_codes):
        return column
    levels = {folded(as_text(level)) for level in entry.levels}
    kept = [code for code in column.missing_codes if folded(as_text(column.labels.get(code, code))) not in levels]
    return replace(column, missing_codes=kept)


def _by_values(column: Column, notes: ColumnNotes, is_target: bool) -> Column:
    """Pass over a level that is just SPSS's default: labels may have an order, and labelled codes are no amounts."""
    if isinstance(column, Categories):
        if notes["measure"] == "nominal" and survey.find_order(list(map(str, column.levels)), "codes" in notes):
            del notes["measure"]
        return column
    labels = dict(notes.get("codes", ()))
    if is_target or not (isinstance(column, Numbers) and labels and column.kind == "number"):
        return column
    if len(np.unique(column.values[:1000])) > len(labels) + 1 or not labels.keys() >= {
        *column.categories().used_levels()
    }:
        return column
    del notes["measure"]
    notes.pop("scale", None)
    return as_labels(column, notes)
