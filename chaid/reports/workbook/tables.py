"""Lay tables out on a sheet. Widths are in characters."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, zip_longest
from typing import Any

from rich.cells import cell_len

from chaid.presentation.diagram import palette
from chaid.presentation.formats import TEXT, Format
from chaid.reports.blocks import Figure, Group, Table
from chaid.reports.workbook.cells import BODY, HEADER, LEFT, NOTE, RIGHT, TITLE, Sheet, height_for

PAGE, NARROWEST_SHEET = 132, 110  # what prints across a page, and what a heading needs
WIDEST, NARROWEST_TEXT = 100, 26
MOST_UNFROZEN = 22  # rows
SHADES = {1: palette.tint(palette.ACCENT, 0.18), -1: palette.tint(palette.CLASS_COLOURS[1], 0.22)}
GROUP = {"bg_color": palette.PANEL, **LEFT}


def write_table(sheet: Sheet, title: str, lines: Sequence[str], table: Table) -> tuple[int, int]:
    """A sheet with one table. Gives its first and last row."""
    widths = set_widths(sheet, [table])
    # A wide table repeats its first columns on further pages, where a piece of the heading would come with them.
    is_wide = sum(widths) > PAGE
    top = write_heading(sheet, title, [*lines, caption(table)], widths, table.keys * is_wide)
    first, last = write_rows(sheet, table, top, widths)
    sheet.raw.repeat_rows(top)
    if is_wide:
        sheet.raw.repeat_columns(0, table.keys - 1)
    if len(table.rows) > MOST_UNFROZEN or is_wide:
        sheet.raw.freeze_panes(first, table.keys * is_wide)
    if table.columns[0].key in ("rank", "node") and len(table.rows) > MOST_UNFROZEN:
        sheet.raw.autofilter(first - 1, 0, last, len(table.columns) - 1)
    return first, last


def caption(table: Table) -> str:
    return " ".join(filter(None, [table.basis and f"{table.basis}.", table.note]))


def set_widths(sheet: Sheet, tables: Sequence[Table], least: int = NARROWEST_SHEET) -> list[float]:
    """Text wraps so that a table fits across a page where it can. An empty last column gives the heading room."""
    widths = [float(max(column)) for column in zip_longest(*map(_widths, tables), fillvalue=0)]
    spare = [max(width - NARROWEST_TEXT, 0.0) for width in widths]
    if (excess := sum(widths) - PAGE) > 0 and any(spare):
        part = excess / sum(spare) if excess <= sum(spare) else 0.6
        widths = [width - part * room - 0.01 for width, room in zip(widths, spare, strict=True)]
    if (rest := least - sum(widths)) > 4:
        widths.append(rest)
    for at, width in enumerate(widths):
        sheet.raw.set_column(at, at, width)
    if sum(widths) <= PAGE:
        sheet.fit_across()
    return widths


def write_heading(sheet: Sheet, title: str, lines: Sequence[str], widths: Sequence[float], left: int = 0) -> int:
    """Gives the first row after it."""
    columns, room = _first_page(widths, left)
    sheet.paragraph(0, columns, title, room, **TITLE)
    sheet.paragraph(1, columns, "\n".join(filter(None, lines)), room, **NOTE)
    return 2


def write_rows(sheet: Sheet, table: Table, top: int, widths: Sequence[float]) -> tuple[int, int]:
    """The header at the row `top`, and the rows under it. Gives the first and last of those."""

    @cache
    def style(form: Format, differs: int = 0, is_name: bool = False) -> Any:
        look = {**LEFT, "text_wrap": True, "bold": is_name} if form == TEXT else {**RIGHT, "num_format": form.excel}
        return sheet.format(**BODY, **look, **({"bg_color": SHADES[differs]} if differs else {}))

    for at, column in enumerate(table.columns):
        sheet.put(top, at, column.heading, **HEADER, **(LEFT if column.format == TEXT else RIGHT))
    headings = zip(table.columns, widths, strict=False)
    sheet.raw.set_row(top, max(height_for(column.heading, width - 1) for column, width in headings) + 6)
    styles = [style(column.format, 0, column.key == "name") for column in table.columns]
    row = top
    for cells in table.rows:
        row += 1
        if isinstance(cells, Group):
            columns, room = _first_page(widths[: len(table.columns)])
            sheet.paragraph(row, columns, cells.title, room, **GROUP, bold=True)
            if cells.wording:
                sheet.paragraph(row := row + 1, columns, cells.wording, room, **GROUP, **NOTE)
            continue
        for at, cell in enumerate(cells):
            if isinstance(cell, Figure):  # a crosstab can have a million of these
                sheet.raw.write_number(row, at, cell.value, style(cell.format, cell.differs))
            else:
                sheet.write(row, at, None if cell == "" else cell, styles[at])
        needs = (height_for(cell, widths[at] - 2) for at, cell in enumerate(cells) if isinstance(cell, str))
        sheet.raw.set_row(row, max(needs, default=height_for("", 1)))
    return top + 1, row


def _first_page(widths: Sequence[float], left: int = 0) -> tuple[range, float]:
    """The columns from `left` on that print on the first page across, and their width."""
    end = max(sum(total <= PAGE for total in accumulate(widths)), left + 1)
    return range(left, end), sum(widths[left:end])


def _widths(table: Table) -> list[int]:
    """Enough for each column's cells, and for its heading on a few lines."""
    widths, rows = [], [row for row in table.rows if not isinstance(row, Group)]
    for at, column in enumerate(table.columns):
        cells = [row[at] for row in rows]
        texts = [cell for cell in cells if isinstance(cell, str)]
        if numbers := sorted((cell for cell in cells if not isinstance(cell, str | None)), key=_value):
            texts += [column.text(numbers[0]), column.text(numbers[-1])]
        longest = max((cell_len(line) for text in texts for line in text.split("\n")), default=0)
        heading = max(*map(cell_len, f"{column.heading} x".split()), cell_len(column.heading) // 3)
        widths.append(min(round(max(longest, min(heading, 11)) * 1.05) + 4, WIDEST))
    return widths


def _value(cell: Figure | float) -> float:
    return cell.value if isinstance(cell, Figure) else cell
