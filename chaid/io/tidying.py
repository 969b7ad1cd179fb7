"""Rows and columns that are part of a file, but not of its data."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chaid.errors import counted
from chaid.io.header_rows import UNIT
from chaid.io.metadata import FileMetadata, RowKind
from chaid.io.platforms import marking_columns, words
from chaid.io.text import looks_like_data

EDGE_ROWS = 30  # units, totals and notes are looked for among so many rows at each end
_MARKS = (r"\D:", "=", r"(?m) \w+\.$")  # of a key, a count and a sentence
_NOTE_SIGNS = ("*", "©", "†", "#", "```", "~~~")  # the last two end a block of Markdown
Read = Callable[[], Iterable[pa.Table]]
Batch = tuple[pa.Table, np.ndarray]  # with the kind of each row
IsAlone = Callable[[int, str], bool]  # whether no other cell of a column has this text


@dataclass
class _Row:
    """A row near one end of the table."""

    kinds: np.ndarray  # of its batch
    at: int
    table: pa.Table

    def cells(self) -> Iterator[tuple[int, str]]:
        """Those that are filled, each with its column."""
        for column, cells in enumerate(self.table.columns):
            if (cell := cells[self.at].as_py()) is not None and (text := str(cell).strip()):
                yield column, text

    def text(self, column: int) -> str:
        return str(self.table.column(column)[self.at].as_py() or "")

    def follows_gap(self) -> bool:
        return self.at > 0 and self.kinds[self.at - 1] == RowKind.EMPTY

    def mark(self, kind: RowKind) -> None:
        self.kinds[self.at] = kind


def classify_rows(read: Read, metadata: FileMetadata) -> Iterator[tuple[pa.Table, np.ndarray | None]]:
    """Each batch and the kinds of its rows, or None if all are data. The file's remarks then say what was skipped.

    The file is read again only where a row may hold units, totals or notes.
    """
    counts, batches = np.zeros(len(RowKind), int), _by_cells(read(), metadata)
    for table, kinds in _by_place(batches, read) if _has_layout(metadata) else batches:
        counts += np.bincount(kinds[kinds > 0], minlength=len(counts))
        yield table, kinds if kinds.any() else None
    _, _, previews, headers, units, totals, notes, _ = counts.tolist()
    remarks = {
        f"{counted(previews, 'row')} that Qualtrics marks as preview, test or spam skipped.": previews,
        f"{counted(headers, 'repeat')} of the header skipped.": headers,
        "The row of units under the header was skipped.": units,
        f"The last {'row, of totals, was' if totals == 1 else 'rows, of totals, were'} skipped.": totals,
        f"{counted(notes, 'row')} of notes below the table skipped.": notes,
    }
    metadata.remarks += [text for text, count in remarks.items() if count and text not in metadata.remarks]


def _has_layout(metadata: FileMetadata) -> bool:
    """In a file of one column, any row may be a value."""
    return metadata.is_sheet and len(metadata.names) > 1


def _by_cells(tables: Iterable[pa.Table], metadata: FileMetadata) -> Iterator[Batch]:
    """The kinds that a row's own cells show."""
    columns, layout = metadata.columns, metadata.layout
    labels = {name: columns[name].label if name in columns else None for name in metadata.names}
    # Parquet is read a few columns at a time, and all passes must see the same rows.
    marks = {} if metadata.format == "parquet" else marking_columns(labels, layout.platform if layout else None)
    for table in tables:
        kinds = np.zeros(len(table), np.uint8)
        for name, values in marks.items():
            text = pc.utf8_lower(pc.utf8_trim_whitespace(table[name].cast(pa.string())))
            kinds[pc.is_in(text, pa.array(sorted(values))).to_numpy()] = RowKind.PREVIEW
        if layout and _has_layout(metadata):
            for cells in layout.others:  # where exports were joined, each brings all its header
                kinds[_rows_that_spell(table, cells)] = RowKind.LAYOUT
            if len(repeats := _rows_that_spell(table, metadata.header)) and not _are_tick_boxes(metadata):
                kinds[repeats] = RowKind.HEADER
            kinds[_rows_that_spell(table, [""] * table.num_columns)] = RowKind.EMPTY
        yield table, kinds


def _are_tick_boxes(metadata: FileMetadata) -> bool:
    """Whether every column has its own name as an answer. A row that spells the header then has all of them."""
    others = [row for row in metadata.sample if row != metadata.header]
    return all(any(row[at : at + 1] == [name] for row in others) for at, name in enumerate(metadata.header))


def _by_place(batches: Iterable[Batch], read: Read) -> Iterator[Batch]:
    """Units come first, and totals and notes last. A batch is held back until enough data follows it."""

    def is_alone(column: int, text: str) -> bool:
        return sum(int(_spells(table.column(column), text).sum()) for table in read()) == 1

    def data_rows(part: slice) -> list[_Row]:
        places = ((table, kinds, np.flatnonzero(kinds == RowKind.DATA)[part].tolist()) for table, kinds in held)
        return [_Row(kinds, at, table) for table, kinds, chosen in places for at in chosen][part]

    def mark_units() -> None:
        if is_start and len(first := data_rows(slice(3))) == 3 and _are_units(first[0], first[1], is_alone):
            first[0].mark(RowKind.UNITS)

    held: deque[Batch] = deque()
    is_start, following = True, 0
    for table, kinds in batches:
        following += int((kinds == RowKind.DATA).sum()) if held else 0
        held.append((table, kinds))
        while following > EDGE_ROWS:
            mark_units()
            is_start = False
            yield held.popleft()
            following -= int((held[0][1] == RowKind.DATA).sum())
    mark_units()
    _mark_end(data_rows(slice(-EDGE_ROWS, None)), is_alone)
    yield from held


def _mark_end(last: list[_Row], is_alone: IsAlone) -> None:
    end = len(last) - len(_block_of_notes(last, is_alone))
    end -= len(_notes(last[:end], is_alone))
    for row in last[end:]:
        row.mark(RowKind.NOTES)
    while end > 2 and _are_totals(last[end - 1], is_alone):
        last[end := end - 1].mark(RowKind.TOTALS)
    for row in last[end:]:
        while row.follows_gap():
            (row := replace(row, at=row.at - 1)).mark(RowKind.LAYOUT)


def _are_units(first: _Row, second: _Row, is_alone: IsAlone) -> bool:
    """Whether the first row has nothing but units, and those only above numbers."""
    if not all(UNIT.fullmatch(cell) for _, cell in first.cells()):
        return False
    units, below = dict(first.cells()), dict(second.cells())
    return all(looks_like_data(below.get(at, "")) for at in units) and any(is_alone(*unit) for unit in units.items())


def _are_totals(row: _Row, is_alone: IsAlone) -> bool:
    cells = row.cells()
    at, label = next(cells, (0, ""))
    if label.lower().rstrip(": ") not in words("total"):
        return False
    return all(looks_like_data(re.sub(r"[$€£% ]", "", cell)) for _, cell in cells) and is_alone(at, label)


def _block_of_notes(last: list[_Row], is_alone: IsAlone) -> list[_Row]:
    """The rows, however wide, from one that follows a gap and opens as a note does."""
    for start, row in enumerate(last[2:], 2):
        if row.follows_gap():
            at, text = next(row.cells(), (0, ""))
            is_note = _starts_note(text) or text.lower().rstrip(": ") in words("legend")
            is_like_above = any(_starts_note(other.text(at)) or _are_alike(row, other) for other in last[:start])
            return last[start:] if is_note and not is_like_above and is_alone(at, text) else []
    return []


def _are_alike(row: _Row, other: _Row) -> bool:
    """Whether both have numbers and words in the same three or more columns, as a firm called "#1 Cabs" has."""
    own, others = ([(at, looks_like_data(text)) for at, text in each.cells()] for each in (row, other))
    return len(own) > 2 and own == others


def _notes(last: list[_Row], is_alone: IsAlone) -> list[_Row]:
    """The lines of text under the table. A respondent who left after one answer is told apart by the column's cells."""
    lines: list[tuple[_Row, int, str]] = []
    for row in reversed(last[2:]):
        cells = row.cells()
        at, text = next(cells, (0, ""))
        more = len(list(islice(cells, 2)))
        is_key = more == 1 and (text.endswith(":") or (_starts_note(text) and row.table.num_columns > 2))
        if looks_like_data(text) or (more and not is_key):
            break
        lines.insert(0, (row, at, text))
    if lines and _are_totals(last[-len(lines) - 1], is_alone):
        return [row for row, _, _ in lines]
    for start, (row, at, text) in enumerate(lines):
        above = [other.text(at) for other in last[: len(last) - len(lines)]]
        is_longer = len(text.split()) >= 3 + max(len(cell.split()) for cell in above)
        is_among_numbers = " " in text and any(above) and all(looks_like_data(cell) for cell in above if cell)
        is_set_off = " " in text and row.follows_gap()
        is_punctuated = any(re.search(mark, text) and not re.search(mark, "\n".join(above)) for mark in _MARKS)
        is_unlike = is_longer or is_among_numbers or is_punctuated
        if (_starts_note(text) or is_unlike or is_set_off) and is_alone(at, text):
            return [row for row, _, _ in lines[start:]]
    return []


def _starts_note(text: str) -> bool:
    first_word = re.split(r"[\s:]", text.lower(), maxsplit=1)[0].rstrip(".")
    return text.startswith(_NOTE_SIGNS) or first_word in words("note")


def is_data_column(name: str, table: pa.Table, metadata: FileMetadata) -> bool:
    """A column with no heading is left out if it is empty, or holds the row labels that pandas and R write."""
    if not re.fullmatch(r"column_\d+(_\d+)?", name):
        return True
    if metadata.format == "parquet" or _spells(table[name], "").all():
        return False
    if name == metadata.names[0] and any(metadata.header[1:]):
        text = table[name].cast(pa.string())
        if pc.all(pc.utf8_is_digit(text)).as_py() and len(text.unique()) == len(text):
            metadata.remarks.append("The first column, of row numbers with no heading, was left out.")
            return False
    return True


def _rows_that_spell(table: pa.Table, cells: Sequence[str]) -> np.ndarray:
    rows = np.arange(len(table))
    for at, cell in enumerate(cells):
        column = table.column(at)
        rows = rows[_spells(column if len(rows) == len(table) else column.take(rows), cell.strip())]
        if not len(rows):
            break
    return rows


def _spells(column: pa.ChunkedArray, text: str) -> np.ndarray:
    def equal(chunk: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(chunk.type):
            return equal(chunk.dictionary).take(chunk.indices).fill_null(not text)
        if pa.types.is_string(chunk.type) or pa.types.is_large_string(chunk.type):
            return pc.equal(pc.utf8_trim_whitespace(chunk.fill_null("")), text)
        return pa.repeat(False, len(chunk)) if text else chunk.is_null()

    return pa.chunked_array([equal(chunk) for chunk in column.chunks], pa.bool_()).to_numpy()
