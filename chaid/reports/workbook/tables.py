"""Lay tables out on a sheet."""

from collections.abc import Sequence
from itertools import zip_longest

from chaid.reports.parts import TEXT, Column, Table
from chaid.reports.workbook.cells import BODY, HEADER, NOTE, TEXT_BODY, TITLE, Sheet, height_for

TALLEST_ROW = 93  # points; a longer text is still whole in its cell
NOTE_WIDTH = 120  # characters


def write_tables(
    sheet: Sheet, tables: Sequence[Table], frozen: int = 0, filtered: bool = False, limits: tuple[int, int] = (0, 56)
) -> tuple[int, int]:
    """One under the other, with the first `frozen` columns kept in view, and columns as wide as `limits` allow.

    Gives the first and last row of the last table.
    """
    own_widths = ([_width(table, at, *limits) + 2 * filtered for at in range(len(table.columns))] for table in tables)
    widths = [max(column) for column in zip_longest(*own_widths, fillvalue=0)]
    for at, width in enumerate(widths):
        sheet.raw.set_column(at, at, width)
    span = next((count for count in range(1, len(widths)) if sum(widths[:count]) >= NOTE_WIDTH), len(widths))
    top = 0
    for table in tables:
        sheet.put(top, 0, table.title, **TITLE)
        caption = " ".join(filter(None, [table.basis and f"{table.basis}.", table.note]))
        sheet.paragraph(top + 1, range(span), caption, sum(widths[:span]), **NOTE)
        first, last = top + 3, top + 2 + len(table.rows)
        _write_header(sheet, first - 1, table.columns, widths, filtered)
        looks = [_look(column) for column in table.columns]
        for row, cells in enumerate(table.rows, first):
            for at, cell in enumerate(cells):
                sheet.put(row, at, cell, **looks[at])
            needs = (height_for(cell, widths[at] - 2) for at, cell in enumerate(cells) if isinstance(cell, str))
            height = max(needs, default=height_for("", 1))
            sheet.raw.set_row(row, min(height, TALLEST_ROW) if frozen else height)
        top = last + 3
    if frozen:
        sheet.raw.freeze_panes(first, frozen)
        sheet.raw.repeat_rows(first - 1)
        sheet.raw.repeat_columns(0, frozen - 1)
    if filtered:
        sheet.raw.autofilter(first - 1, 0, last, len(widths) - 1)
    if sum(widths) > 2.5 * NOTE_WIDTH:  # on one page's width it would print too small to read
        sheet.raw.fit_to_pages(round(sum(widths) / (1.5 * NOTE_WIDTH)), 0)
    return first, last


def _write_header(sheet: Sheet, row: int, columns: Sequence[Column], widths: list[int], filtered: bool) -> None:
    for at, column in enumerate(columns):
        side = {"align": "left", "indent": 1} if column.format == TEXT else {"align": "right", "indent": 2 * filtered}
        sheet.put(row, at, column.heading, **HEADER, **side)
    heights = (
        height_for(column.heading, width - 2 - 2 * filtered) for column, width in zip(columns, widths, strict=False)
    )
    sheet.raw.set_row(row, min(max(heights) + 6, TALLEST_ROW))


def _look(column: Column) -> dict[str, object]:
    if column.format == TEXT:
        return TEXT_BODY
    return {**BODY, "num_format": column.format.excel}


def _width(table: Table, at: int, narrowest: int, widest: int) -> int:
    """In characters: enough for the cells, and for the heading on a few lines."""
    column = table.columns[at]
    cells = max((len(column.format.text(row[at])) for row in table.rows), default=0)
    heading = max(*map(len, f"{column.heading} x".split()), len(column.heading) // 3)
    return min(max(round(max(cells, min(heading, 20)) * 1.1) + 4, narrowest), widest)
