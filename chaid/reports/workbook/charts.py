"""Excel's own charts, each on a table of its figures."""

from collections.abc import Sequence

from chaid.presentation.diagram import palette
from chaid.reports.blocks import Chart, Table
from chaid.reports.workbook.cells import NOTE, Sheet
from chaid.reports.workbook.tables import PAGE, caption, set_widths, write_heading, write_rows

WIDTH, HEIGHT, ROWS = 455, 380, 20  # a chart's pixels, and the rows that it covers
LINES = {
    "lead": {"color": palette.ACCENT, "width": 2.75},
    "second": {"color": palette.INK, "width": 1.25, "dash_type": "dash"},
    "reference": {"color": palette.LINE, "width": 1.25, "dash_type": "round_dot"},
    "point": {"none": True},
}


def write_charts(
    sheet: Sheet, title: str, lines: Sequence[str], charts: Sequence[Chart], tables: Sequence[Table]
) -> None:
    """The charts side by side, then any tables, then the charts' figures."""
    below = [*tables, *(chart.table for chart in charts)]
    widths = set_widths(sheet, below, PAGE - 1)
    top = write_heading(sheet, title, lines, widths)
    row, firsts = top + ROWS, []
    for table in below:
        sheet.put(row, 0, table.title, bold=True)
        sheet.paragraph(row + 1, range(len(widths)), caption(table), sum(widths), **NOTE)
        first, last = write_rows(sheet, table, row + 2, widths)
        row = last + 2
        firsts.append(first)
    sheet.raw.print_area(0, 0, firsts[len(tables)] - 4, len(widths) - 1)
    sheet.raw.fit_to_pages(1, 1)
    for number, (chart, first) in enumerate(zip(charts, firsts[len(tables) :], strict=True)):
        options = {"description": f"{chart.title}: {chart.y_title}", "x_offset": number * (WIDTH + 10)}
        sheet.raw.insert_chart(top, 0, _drawn(sheet, chart, first), options)


def _drawn(sheet: Sheet, chart: Chart, first: int) -> object:
    """Users' text is given as cells, since XlsxWriter takes some texts for formulas."""
    name, last = sheet.raw.name, first + len(chart.x) - 1
    drawn = sheet.book.add_chart({"type": "scatter", "subtype": "straight"})
    for at, series in enumerate(chart.series, 1):
        cells = {"categories": [name, first, 0, last, 0], "values": [name, first, at, last, at]}
        look: dict[str, object] = {"name": [name, first - 1, at], "line": LINES[series.role]}
        if series.role == "point" or (series.role == "lead" and chart.has_markers):
            colour, size = (palette.CAUTION, 11) if series.role == "point" else (palette.ACCENT, 6)
            look["marker"] = {"type": "circle", "size": size, "fill": {"color": colour}, "border": {"none": True}}
        drawn.add_series(cells | look)
    font = {"bold": False, "size": 11}
    grids = {"visible": False}, {"visible": True, "line": {"color": palette.TRACK}}
    setters, titles = (drawn.set_x_axis, drawn.set_y_axis), (chart.x_title, chart.y_title)
    for set_axis, axis, title, grid in zip(setters, chart.axes, titles, grids, strict=True):
        scale = {"min": axis.ticks[0], "max": axis.ticks[-1], "major_unit": axis.step, "num_format": axis.format.excel}
        look = {"line": {"color": palette.LINE}, "name_font": font, "num_font": font, "label_position": "low"}
        set_axis({"name": title, "major_gridlines": grid, **scale, **look})
    drawn.set_title({"name": [name, first - 3, 0], "name_font": {"size": 13}})
    drawn.set_legend({"position": "bottom", "font": font})
    drawn.set_size({"width": WIDTH, "height": HEIGHT})
    return drawn
