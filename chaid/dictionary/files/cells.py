"""From a file's raw cells to values: numbers and dates from text, one spelling a category, and labels for codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from chaid.dictionary import survey
from chaid.dictionary.columns import Categories
from chaid.dictionary.files.labelled import read_codes
from chaid.dictionary.frames import as_column
from chaid.dictionary.missing import without_codes
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.origin import Origin
from chaid.dictionary.parsing import TEXT, Parsed, Parser, decide, interpret
from chaid.errors import DataError
from chaid.io.metadata import ColumnMetadata
from chaid.io.options import Code
from chaid.io.text import as_text, is_text, may_hold

MOST_LISTS = 5_000  # distinct cells; a column with more holds numbers, and not lists of codes


@dataclass
class Cells:
    """A text column as values, the rows that have each, and each row's value."""

    values: pa.Array
    counts: np.ndarray
    positions: np.ndarray | None  # None where every row has its own entry, repeated or not

    @classmethod
    def of(cls, column: pa.ChunkedArray, weights: np.ndarray | None = None) -> "Cells":
        """`weights` are how many rows each cell stands for."""
        if not pa.types.is_dictionary(column.type):
            column = column.cast(pa.large_string()).fill_null("")
            start = column[:1000]
            if len(start) == 1000 and len(start.unique()) > 500:  # finding repeats would cost more than it saves
                return cls(column.combine_chunks(), np.ones(len(column)) if weights is None else weights, None)
            column = column.dictionary_encode()
        encoded = column.combine_chunks()
        values = encoded.dictionary.cast(pa.large_string()).fill_null("")
        indices = encoded.indices
        if indices.null_count:
            indices = indices.cast(pa.int32()).fill_null(len(values))
            values = pa.concat_arrays([values, pa.array([""], values.type)])
        positions = indices.to_numpy()
        counts = np.bincount(positions, minlength=len(values))
        if not counts.all():
            values, positions = values.filter(counts > 0), (np.cumsum(counts > 0) - 1)[positions]
        return cls(values, counts[counts > 0] if weights is None else np.bincount(positions, weights), positions)


def read_column(
    name: str,
    column: pa.ChunkedArray,
    origin: Origin,
    missing: Sequence[Code] = (),
    *,
    keeps_text: bool = False,
    described: ColumnMetadata | None = None,
    weights: np.ndarray | None = None,
) -> Parsed:
    """The column's values, one for each cell. `described` takes the place of what the file says about it."""
    metadata, keeps_text = origin.metadata, keeps_text or name in origin.options.text
    described = described or metadata.columns.get(name) or ColumnMetadata()
    if metadata.is_labelled and (column.type == pa.float64() or (is_text(column.type) and described.labels)):
        stored = column.cast(pa.large_string()).fill_null("") if is_text(column.type) else column
        return read_codes(stored.to_numpy(), described, missing, keeps_text)
    is_ordered = pa.types.is_dictionary(column.type) and column.type.ordered
    if is_ordered or not (is_text(column.type) or keeps_text):
        notes: ColumnNotes = {}
        return Parsed(without_codes(as_column(column, name), notes, missing), notes)

    cells = Cells.of(column if is_text(column.type) else as_text(column), weights)
    missing = [*missing, *described.missing_codes]
    parser, boxes = _parser(name, cells, origin, missing) if metadata.is_sheet and not keeps_text else (TEXT, None)
    read = interpret(name, cells.values, cells.counts, parser, missing)
    if cells.positions is not None:
        read.values = read.values.take(cells.positions)
    if boxes:
        read.notes.update({"separator": boxes.separator, "answers": list(boxes.answers)})
    if described.measure == "ordinal" and isinstance(read.values, Categories):
        read.values.ordered = True
    return read


def _parser(
    name: str, cells: Cells, origin: Origin, missing: Sequence[Code]
) -> tuple[Parser, survey.AnswerList | None]:
    """Cells such as "1,2" may be lists of codes, which must not be taken for numbers."""
    fault = None
    try:
        if (parser := decide(name, cells.values, cells.counts, origin.locale, missing)).kind != "number":
            return parser, None
    except DataError as error:
        fault = error
    if len(cells.values) <= MOST_LISTS and may_hold(cells.values, ",;|/\n"):
        texts = pd.Series(cells.counts).groupby(cells.values.to_pylist()).sum().drop("", errors="ignore")
        label = origin.metadata.columns.get(name, ColumnMetadata()).label
        decimal = origin.options.decimal or origin.locale.decimal
        if boxes := survey.find_answer_list(name, label, texts.index.tolist(), texts.to_numpy(), decimal):
            return TEXT, boxes
    if fault:
        raise fault
    return parser, None
