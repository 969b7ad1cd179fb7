"""Rows and columns that are part of a file, but not of its data."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chaid.errors import counted
from chaid.io.header_rows import UNIT
from chaid.io.metadata import FileMetadata
from chaid.io.platforms import marking_columns, words
from chaid.io.text import looks_like_data

EDGE_ROWS = 30  # units, totals and notes are looked for among so many rows at each end
_MARKS = (r"\D:", "=", r"(?m) \w+\.$")  # of a key, a count and a sentence
_NOTE_SIGNS = ("*", "©", "†", "#", "```", "~~~")  # the last two end a block of Markdown
Read = Callable[[], Iterable[pa.Table]]


@dataclass
class _Row:
    """A row near one end of the table."""

    is_data: np.ndarray  # of its batch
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
        is_after_skipped = self.at > 0 and not self.is_data[self.at - 1]
        return is_after_skipped and len(_rows_that_spell(self.table[self.at - 1 : self.at])) > 0

    def skip(self) -> None:
        self.is_data[self.at] = False


def mark_data_rows(read: Read, metadata: FileMetadata) -> Iterator[tuple[pa.Table, np.ndarray | None]]:
    """Each batch, and which of its rows are cases, or None if all are.

    Previews and spam are not. Nor, in a sheet, are empty rows, repeats of the header, units, totals and notes. The
    file is read again only where a row may hold one of the last three.
    """
    skipped: Counter[str] = Counter()
    batches = _without_strays(read(), metadata, skipped)
    if metadata.is_sheet and len(metadata.names) > 1:
        batches = _without_ends(batches, read, skipped)
    for table, is_data in batches:
        yield table, None if is_data.all() else is_data
    remarks = {
        "preview": f"{counted(skipped['preview'], 'row')} that Qualtrics marks as preview, test or spam skipped.",
        "header": f"{counted(skipped['header'], 'repeat')} of the header skipped.",
        "units": "The row of units under the header was skipped.",
        "totals": f"The last {'row, of totals, was' if skipped['totals'] == 1 else 'rows, of totals, were'} skipped.",
        "notes": f"{counted(skipped['notes'], 'row')} of notes below the table skipped.",
    }
    metadata.remarks += [text for kind, text in remarks.items() if skipped[kind] and text not in metadata.remarks]


def _without_strays(
    tables: Iterable[pa.Table], metadata: FileMetadata, skipped: Counter[str]
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """The rows that can be told one by one."""
    columns, layout = metadata.columns, metadata.layout
    labels = {name: columns[name].label if name in columns else None for name in metadata.names}
    marks = marking_columns(labels, layout.platform if layout else None)
    for table in tables:
        is_data = np.ones(len(table), bool)
        for name in marks.keys() & table.column_names:
            text = pc.utf8_lower(pc.utf8_trim_whitespace(table[name].cast(pa.string())))
            is_data &= ~pc.is_in(text, pa.array(sorted(marks[name]))).to_numpy()
        skipped["preview"] += len(table) - int(is_data.sum())
        if metadata.is_sheet and len(metadata.names) > 1:
            is_data[_rows_that_spell(table)] = False
            if any(metadata.header):
                repeats = _rows_that_spell(table, metadata.header)
                skipped["header"] += len(repeats)
                is_data[repeats] = False
            for cells in layout.others if layout else ():  # where exports were joined, each brings all its header
                is_data[_rows_that_spell(table, cells)] = False
        yield table, is_data


def _without_ends(
    batches: Iterable[tuple[pa.Table, np.ndarray]], read: Read, skipped: Counter[str]
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """A batch is held back until enough rows follow to show that it is not at the end."""

    def is_alone(column: int, text: str) -> bool:
        return sum(int(_spells(table.column(column), text).sum()) for table in read()) == 1

    def rows(part: slice) -> list[_Row]:
        return [_Row(mask, at, table) for table, mask in held for at in np.flatnonzero(mask)[part].tolist()][part]

    def skip_units() -> None:
        if len(first := rows(slice(3))) == 3 and _are_units(first[0], first[1], is_alone):
            first[0].skip()
            skipped["units"] += 1

    held: deque[tuple[pa.Table, np.ndarray]] = deque()
    is_start, following = True, 0
    for table, is_data in batches:
        following += int(is_data.sum()) if held else 0
        held.append((table, is_data))
        while following > EDGE_ROWS:
            if is_start:
                skip_units()
                is_start = False
            yield held.popleft()
            following -= int(held[0][1].sum())
    if is_start:
        skip_units()
    last = rows(slice(-EDGE_ROWS, None))
    block = _block_of_notes(last, is_alone)
    notes = _notes(last[: len(last) - len(block)], is_alone) + block
    for row in notes:
        row.skip()
    skipped["notes"] += len(notes)
    for row in reversed(last[2 : len(last) - len(notes)]):
        if not _are_totals(row, is_alone):
            break
        row.skip()
        skipped["totals"] += 1
    yield from held


def _are_units(first: _Row, second: _Row, is_alone: Callable[[int, str], bool]) -> bool:
    """Whether the first row has nothing but units, and those only above numbers."""
    if not all(UNIT.fullmatch(cell) for _, cell in first.cells()):
        return False
    units, below = dict(first.cells()), dict(second.cells())
    return all(looks_like_data(below.get(at, "")) for at in units) and any(is_alone(*unit) for unit in units.items())


def _are_totals(row: _Row, is_alone: Callable[[int, str], bool]) -> bool:
    cells = row.cells()
    at, label = next(cells, (0, ""))
    if label.lower().rstrip(": ") not in words("total"):
        return False
    return all(looks_like_data(re.sub(r"[$€£% ]", "", cell)) for _, cell in cells) and is_alone(at, label)


def _block_of_notes(last: list[_Row], is_alone: Callable[[int, str], bool]) -> list[_Row]:
    """The rows, however wide, from one that follows a gap and opens as a note does."""
    for start, row in enumerate(last[2:], 2):
        if row.follows_gap():
            at, text = next(row.cells(), (0, ""))
            is_note = _starts_note(text) or text.lower().rstrip(": ") in words("legend")
            is_like_above = any(_starts_note(other.text(at)) for other in last[:start])
            return last[start:] if is_note and not is_like_above and is_alone(at, text) else []
    return []


def _notes(last: list[_Row], is_alone: Callable[[int, str], bool]) -> list[_Row]:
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


def is_data_column(name: str, heading: str, table: pa.Table, metadata: FileMetadata) -> bool:
    """A column with no heading is left out if it is empty, or holds the row labels that pandas and R write."""
    if heading.strip() or not re.fullmatch(r"column_\d+(_\d+)?", name):
        return True
    if metadata.format == "parquet" or _spells(table[name], "").all():
        return False
    if name == metadata.names[0] and any(metadata.header[1:]):
        text = table[name].cast(pa.string())
        if pc.all(pc.utf8_is_digit(text)).as_py() and len(text.unique()) == len(text):
            metadata.remarks.append("The first column, of row numbers with no heading, was left out.")
            return False
    return True


def _rows_that_spell(table: pa.Table, cells: Sequence[str] = ()) -> np.ndarray:
    """With no cells given, the empty rows."""
    rows = np.arange(len(table))
    for at, cell in enumerate(cells or [""] * table.num_columns):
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
