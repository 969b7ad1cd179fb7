"""Rows on a new sheet, in which text stays text.

XlsxWriter makes the workbook and its headings. The rows' XML is joined in Arrow from that of each distinct value, which
is many times as fast as a call for each cell.
"""

import io
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import repeat
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chaid.errors import DataError
from chaid.io.workbooks import write_cell_text
from chaid.io.writers.columns import OutputRows, plain
from chaid.io.writers.excel_cells import LARGEST_WHOLE, cell_xml
from chaid.io.writers.excel_copy import copy_with_columns, is_xlsx

MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_384  # and the header
MAX_CHARACTERS = 32_767
CHUNK_CELLS = 1 << 18
SHEET = "xl/worksheets/sheet1.xml"
_INSTEAD = "Write to .csv or .parquet instead."
# Number formats, by decimal places or by type
_FORMATS: dict[object, str] = {places: f"{0:.{places}f}" for places in range(23)}
_FORMATS |= {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def write_excel(path: Path, rows: OutputRows) -> None:
    """An .xlsx source is copied, so that all of it stays. The rows of any other go on a new sheet."""
    batches, count = [], 0
    for batch in rows.batches:  # counted before writing, so that a refusal is quick
        batches.append(batch)
        count += len(batch[1])
        if count > MAX_ROWS or len(rows.header) > MAX_COLUMNS:
            raise DataError(f"An Excel sheet holds at most {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. {_INSTEAD}")
    if len({batch.path for batch, _ in batches}) == 1 and is_xlsx(rows.metadata):
        copy_with_columns(path, rows.metadata, rows.added, np.concatenate([positions for _, positions in batches]))
        return
    table = pa.concat_tables([rows.table(*batch) for batch in batches], promote_options="permissive")
    mixed = batches[0][0].mixed if len(batches) == 1 else {}
    with ZipFile(_template(table, rows.header)) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        head, samples, tail = re.split(rb'(<row r="2".*</row>)', source.read(SHEET))
        styles = dict(zip(_FORMATS, re.findall(rb' s="\d+"', samples), strict=True))
        columns = [_cells(name, table[name], mixed.get(name), rows, styles) for name in table.column_names]
        for name in source.namelist():
            if name != SHEET:
                book.writestr(name, source.read(name))
        size = sum(len(table) * 20 + cells.nbytes * len(table) // max(len(cells), 1) for cells, _ in columns)
        with book.open(SHEET, "w", force_zip64=size > 1 << 29) as sheet:
            extent = re.findall(rb'<autoFilter( ref="[^"]*")', tail)[0]
            sheet.write(re.sub(rb'(?<=<dimension) ref="[^"]*"', extent, head))
            sheet.writelines(_rows(columns, len(table)))
            sheet.write(tail)


def _template(table: pa.Table, header: list[str]) -> io.BytesIO:
    """The workbook without its rows. Its second row has an empty cell in each of the number formats."""
    from xlsxwriter import Workbook

    with Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Scored"), book.add_format({"bold": True, "bottom": 1, "align": "center"})
        for at, heading in enumerate(header):
            write_cell_text(sheet, 0, at, _checked(heading, table.field(at).name), bold)
            start = table.column(at)[:100].to_pylist()
            sheet.set_column(at, at, min(40, max(len(str(cell)) for cell in [heading + "   ", *start]) + 2))
        for at, pattern in enumerate(_FORMATS.values()):
            sheet.write_blank(1, at, None, book.add_format({"num_format": pattern}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table), len(header) - 1)
    return stream


def _cells(
    name: str, column: pa.ChunkedArray, mixed: list[Any] | None, rows: OutputRows, styles: dict[object, bytes]
) -> tuple[pa.Array, pa.Array]:
    """The XML of the distinct values, and each row's position among them."""
    places: Any = repeat(None)
    if mixed is not None:
        values, positions = mixed, pa.array(np.arange(len(mixed)))
    else:
        encoded = plain(column, LARGEST_WHOLE).combine_chunks().dictionary_encode()
        values, positions = encoded.dictionary.to_pylist(), encoded.indices
        if found := rows.numbers(name, pa.chunked_array([encoded.dictionary])):
            numbers, places = (each.to_pylist() for each in found)
            values = [text if number is None else number for text, number in zip(values, numbers, strict=True)]
    cells = (_styled(_checked(value, name), own, styles) for value, own in zip(values, places, strict=False))
    return pa.array(cells, pa.large_binary()), positions


def _checked(value: Any, column: str) -> Any:
    if isinstance(value, str) and len(value) > MAX_CHARACTERS:
        raise DataError(f"Column {column!r} has text over Excel's limit of {MAX_CHARACTERS:,} characters. {_INSTEAD}")
    return value


def _styled(value: Any, places: int | None, styles: dict[object, bytes]) -> bytes | None:
    """`places` are the decimal places that a number was written with."""
    if isinstance(value, int | float):
        is_long = 1e11 <= abs(value) <= LARGEST_WHOLE and not value % 1  # General would show it as 1.23E+11
        return cell_xml(value, styles[places or 0] if places or is_long else b"")
    if type(value) not in styles or getattr(value, "year", 1900) < 1900:
        return cell_xml(value)
    is_day = isinstance(value, datetime) and value.time() == time()
    return cell_xml(_serial(value), styles[date if is_day else type(value)])


def _serial(value: date | time | timedelta) -> float:
    """Excel's count of days, which takes 1900 for a leap year."""
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        value = moment - datetime(1899, 12, 31 if moment < datetime(1900, 3, 1) else 30)
    return value / timedelta(days=1)


def _rows(columns: list[tuple[pa.Array, pa.Array]], count: int) -> Iterator[bytes]:
    from xlsxwriter.utility import xl_col_to_name

    def joined(*parts: Any, **options: str) -> pa.Array:
        typed = (pa.scalar(part, pa.large_binary()) if isinstance(part, bytes) else part for part in (*parts, b""))
        return pc.binary_join_element_wise(*typed, **options)

    step = max(256, CHUNK_CELLS // len(columns))
    for start in range(0, count, step):
        numbers = pa.array(np.arange(start, min(start + step, count)) + 2).cast(pa.string()).cast(pa.large_binary())
        cells = (
            joined(b'<c r="' + xl_col_to_name(at).encode(), numbers, b'"', xml.take(positions[start : start + step]))
            for at, (xml, positions) in enumerate(columns)
        )
        yield b"".join(joined(b'<row r="', numbers, b'">', *cells, b"</row>", null_handling="skip").to_pylist())
