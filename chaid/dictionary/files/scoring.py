"""Bring a file's columns to the values that a model's variables know."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from chaid.dictionary import survey
from chaid.dictionary.columns import Categories, Column, Numbers
from chaid.dictionary.files.cells import Cells
from chaid.dictionary.files.opening import file_frame, open_for_model
from chaid.dictionary.frames import Frame, as_column
from chaid.dictionary.matching import is_renumbered, mismatch
from chaid.dictionary.missing import without_codes
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.origin import Origin
from chaid.dictionary.parsing import NO_VALUE, Ambiguous, Locale, Parser, decide, interpret
from chaid.dictionary.parsing.patterns import matches
from chaid.dictionary.schema import Schema
from chaid.dictionary.value_map import match_key
from chaid.dictionary.values import Value, parsed
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, counted, listed, unknown
from chaid.io.metadata import ColumnMetadata, FileMetadata, RawBatch
from chaid.io.names import Names, folded
from chaid.io.options import Missing, ReadOptions
from chaid.io.reader import opener
from chaid.io.text import is_text

MOST_WORDS = 5


def model_frame(frame: Frame, variables: Sequence[Variable], missing: Missing = None) -> Frame:
    """A whole frame or file with the variables' columns as `ModelFrames` gives them."""
    names = dict.fromkeys(variable.column for variable in variables)
    if frame.origin is None:
        options = ReadOptions(missing=missing)
        options.check_names(frame.positions)
        codes = {name: codes for name in names if (codes := options.missing_in(name))}
        return frame.with_columns({name: without_codes(frame.column(name), {}, codes[name]) for name in codes})
    stored = dict.fromkeys(map(frame.name_of, names))
    cells = pa.table({name: frame.raw(frame.positions[name]) for name in stored or frame.names[:1]})
    raw = RawBatch(cells, frame.origin.metadata)
    frames = ModelFrames(variables, frame.origin.options, lambda: [raw])
    read = frames.frame(raw)
    frames.finish()
    return replace(frame, origin=None).with_columns({name: read.column(name) for name in names})


def read_for_model(source: Any, schema: Schema, variables: Sequence[Variable]) -> Frame:
    """The rows of data in a file, with its stored codes."""
    reader, options = open_for_model(opener(source), schema, {}, [variable.column for variable in variables])
    with reader:
        frame = file_frame(RawBatch(reader.table(), reader.metadata), options)
    return model_frame(frame, variables)


class ModelFrames:
    """Brings a file's batches to the values that some variables know, the same however the file is cut into batches.

    The variables' value maps do the matching. This settles only what belongs to the file: its decimal mark and order
    of dates, its own labels and missing values, and whether its numerals are codes or labels.
    """

    def __init__(
        self, variables: Sequence[Variable], options: ReadOptions, batches: Callable[[], Iterable[RawBatch]]
    ) -> None:
        self._variables = {variable.column: variable for variable in reversed(variables)}
        self._options, self._batches = options, batches
        self._columns: dict[str, _FileColumn] = {}
        self._origin: Origin | None = None

    @property
    def decimal(self) -> str:
        """The mark that the file most likely has."""
        origin = self._origin or Origin(next(iter(self._batches())).metadata, self._options)
        return origin.locale.likely_decimal

    def frame(self, raw: RawBatch) -> Frame:
        """The variables' columns under their names, and the file's other columns as they are."""
        cells = raw.table if set(self._variables) <= set(raw.table.column_names) else raw.cells
        if self._origin is None:
            self._open(raw.metadata, cells.column_names)
        frame = Frame(cells.column_names, cells.num_rows, cells.column)
        return frame.with_columns({name: column.read(cells[column.stored]) for name, column in self._columns.items()})

    def _open(self, metadata: FileMetadata, names: list[str]) -> None:
        known, origin = Names(names), Origin(metadata, self._options)
        self._options.check_names(dict.fromkeys([*names, *metadata.names, *self._variables]))
        columns = {}
        for name, variable in reversed(self._variables.items()):
            if (stored := known.find(name)) is None:
                raise DataError(unknown("column", name, metadata.names))
            columns[name] = _FileColumn(variable, stored, origin, self._batches)
        self._columns, self._origin = columns, origin

    def finish(self) -> list[str]:
        """Remarks on the file. What only all its rows can show, that a column is of another kind, is refused here."""
        for column in self._columns.values():
            if column.misfit is not None and not column.has_fitted:
                raise mismatch(column.variable, column.misfit, "text")
        return list(dict.fromkeys(self._origin.metadata.remarks if self._origin else ())) + [
            f"Column {name!r} has words such as {listed(sorted(column.words)[:MOST_WORDS])} in "
            f"{counted(column.words.total(), 'row')}, which were read as missing."
            for name, column in self._columns.items()
            if column.words
        ]


class _FileColumn:
    """One column on its way from the reader to the tree, and what has been seen of it so far."""

    def __init__(
        self, variable: Variable, stored: str, origin: Origin, batches: Callable[[], Iterable[RawBatch]]
    ) -> None:
        self.variable, self.stored, self.origin, self.batches = variable, stored, origin, batches
        self.described = origin.metadata.columns.get(stored, ColumnMetadata())
        self.missing = [code for name in {stored, variable.column} for code in origin.options.missing_in(name)]
        self.parser: Parser | None = None
        self.holds_codes: bool | None = None
        self.has_fitted = False
        self.misfit: str | None = None
        self.words: Counter[str] = Counter()

    def read(self, cells: pa.ChunkedArray) -> Column:
        variable, described = self.variable, self.described
        missing: list[Value] = [*self.missing, *described.missing_codes]
        if is_text(cells.type) and variable.kind in ("number", "date", "duration") and not self._has_long_codes:
            return without_codes(self._parsed(Cells.of(cells)), self._labels(variable), missing)
        missing += [f"{low!r} to {high!r}" for low, high in described.missing_ranges]
        labelled: ColumnNotes = (
            {"codes": list(described.labels.items())} if described.labels else self._labels(variable)
        )
        column = without_codes(as_column(cells, variable.column), labelled, missing)
        if variable.kind == "boolean" and isinstance(column, Categories):
            for level in column.used_levels():
                if variable.map.look_up(level, column.kind) is None and match_key(str(level)) not in NO_VALUE:
                    raise mismatch(variable, level, column.kind)
        if variable.tick:
            return column
        if described.labels and (variable.kind == "text" or self._is_renumbered):
            return self._by_labels(column.categories())
        if variable.kind != "text":
            return column
        return self._texts(column) if isinstance(column, Categories) and column.kind == "text" else column

    @property
    def _has_long_codes(self) -> bool:
        """Whether a category is a number that a float cannot hold, which the value map reads exactly."""
        return self.variable.kind == "number" and any(
            isinstance(value, int) and abs(value) >= 2**53 for value in self.variable.categories
        )

    @cached_property
    def _is_renumbered(self) -> bool:
        return is_renumbered(self.variable, ((label, code) for code, label in self.described.labels.items()))

    @staticmethod
    def _labels(variable: Variable) -> ColumnNotes:
        numbers: list[tuple[Value, Value]] = [
            (number, label) for label, number in variable.spellings.items() if variable.kind == "number"
        ]
        return {"codes": numbers or list(variable.codes)}

    def _by_labels(self, column: Categories) -> Categories:
        """A code that the model knows goes where it went in training. Any other goes by the file's label for it."""
        known = {**self.described.labels, **({} if self._is_renumbered else self.variable.by_stored_code)}
        return Categories.of([known.get(level, str(level)) for level in column.levels], column.codes)

    def _texts(self, column: Categories) -> Column:
        variable, levels = self.variable, column.used_levels()
        # Numbers cannot be among categories that are all words.
        if levels and variable.categories and not self.has_fitted:
            self.misfit = self.misfit or str(levels[0])
            has_words = any(parsed(str(level), "number") is None for level in levels)
            self.has_fitted = has_words or variable.pooled or bool(variable.codes) or _has_numerals(variable)
        if self.holds_codes is None:
            self.holds_codes = self.origin.metadata.is_sheet and self._numerals_are_codes()
        if not self.holds_codes:
            return column
        stored = variable.by_stored_code
        return Categories.of([stored.get(parsed(str(text), "number"), text) for text in column.levels], column.codes)  # type: ignore[arg-type]

    def _numerals_are_codes(self) -> bool:
        """Where "1" is both a code and another code's label, the file holds codes unless it has some other label."""
        value_map = self.variable.map
        codes = {text: value_map.values.get(parsed(text, "number")) for text in value_map.texts}  # type: ignore[arg-type]
        if all(code in (None, value_map.texts[text]) for text, code in codes.items()):
            return False
        labels = {match_key(text) for text, code in codes.items() if code is None}
        return not any(match_key(text) in labels for cells in self._all_cells() for text in cells.values.to_pylist())

    def _all_cells(self) -> Iterable[Cells]:
        for raw in self.batches():
            cells = raw.cells[self.stored]
            yield Cells.of(cells if raw.is_data is None else cells.filter(raw.is_data))

    def _parsed(self, cells: Cells) -> Column:
        """Labels become their numbers, and other words are missing."""
        variable = self.variable
        labels = {
            folded(label): number for label, number in variable.spellings.items() if parsed(label, "number") is None
        }
        expected = [*self.missing, *labels, *(code for code in variable.missing_codes if isinstance(code, str))]
        if not (self.parser and self.parser.is_settled):
            self.parser = self._settled(cells, expected)
        read = interpret(variable.column, cells.values, cells.counts, self.parser, expected)
        column = as_column(read.values, variable.column)
        assert isinstance(column, Numbers)
        unread = np.flatnonzero(np.isnan(column.values) if column.missing is None else column.missing)
        self.has_fitted = self.has_fitted or len(unread) < len(column)
        known = {"", *NO_VALUE, *(folded(code) for code in expected if isinstance(code, str))}
        for at, text in zip(unread.tolist(), cells.values.take(unread).to_pylist(), strict=True):
            if folded(text) in labels and folded(text) not in map(folded, map(str, self.missing)):
                column.values[at], self.has_fitted = self._number_of(labels[folded(text)]), True
            elif folded(text) not in known and parsed(text, "number") is None:
                self.words[text.strip()] += int(cells.counts[at])
                self.misfit = self.misfit or (None if survey.is_non_answer(text) else text)
        return column if cells.positions is None else column.take(cells.positions)

    def _number_of(self, counted_as: Value) -> Value:
        """A raw number that the variable counts as this one. Only a Net Promoter Score's differ."""
        return next((code for code, number in self.variable.codes if number == counted_as), counted_as)

    def _settled(self, cells: Cells, missing: Sequence[Any]) -> Parser:
        """The column's own values decide, in any batch. Then come the options, the other columns, and training."""
        variable, locale = self.variable, self.origin.locale

        def parser_of(some: Cells, locale: Locale) -> Parser:
            return decide(variable.column, some.values, some.counts, locale, missing, variable.kind)

        values_alone = Locale(may_guess=False)
        with suppress(Ambiguous):
            return parser_of(cells, values_alone)
        for others in self._all_cells():
            with suppress(Ambiguous):
                if (parser := parser_of(others, values_alone)).is_settled:
                    return parser
        if locale.day_first is None:
            locale = replace(locale, day_first=variable.day_first)
        if not variable.decimal or locale.decimal:
            return parser_of(cells, locale)
        try:
            guessed = parser_of(cells, locale)
        except Ambiguous:
            return Parser("number", variable.decimal)
        # 1.234 is ambiguous if the separator implies another decimal mark than training had, so the user must say.
        is_disputed = guessed.decimal != variable.decimal and matches(cells.values, f"[{variable.decimal}]").any()
        return parser_of(cells, values_alone) if is_disputed else guessed


def _has_numerals(variable: Variable) -> bool:
    return any(parsed(name, "number") is not None for name in variable.category_texts)
