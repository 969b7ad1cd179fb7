"""Native charts in the theme's colours, whose figures the user can open and edit."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_MARKER_STYLE, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.enum.dml import MSO_LINE, MSO_THEME_COLOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from chaid.presentation.diagram.lettering import printable
from chaid.reports.blocks import Bars, Chart, Table
from chaid.reports.slides import shapes
from chaid.reports.slides.deck import Deck
from chaid.reports.slides.shapes import SMALLEST, Box, Paragraph, Run, Slide, height_of
from chaid.reports.slides.tables import SIZES, Layout, Piece, caption_height, draw

BAR_PART, TALLEST_ROW = 0.22, 60  # the bars' part of the width, and a row's height in points
# For each role of a series: its colour, its width in points, and its dashes.
LINES = {
    "lead": (shapes.ACCENT, 2.75, MSO_LINE.SOLID),
    "second": (shapes.MUTED, 1.25, MSO_LINE.DASH),
    "reference": (shapes.MUTED, 1.5, MSO_LINE.ROUND_DOT),
    "point": (shapes.NONE, 0, MSO_LINE.SOLID),
}
# The plot fills the frame, so that each bar lies beside its row of the table.
WHOLE_FRAME = (
    f'<c:layout {nsdecls("c")}><c:manualLayout><c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    '<c:x val="0.02"/><c:y val="0"/><c:w val="0.96"/><c:h val="1"/></c:manualLayout></c:layout>'
)


def add_bars(deck: Deck, title: str, bars: Bars, intro: str) -> None:
    """A table with a chart in a gap after the names, on one scale over as many slides as they take."""
    table = replace(bars.table, note=f"{intro} {bars.table.note}".strip())
    bars = replace(bars, intervals=())  # the table has them, and the chart need leave them no room
    for size in SIZES:
        layout = Layout(table, size, deck.body.width * (1 - BAR_PART), padding=2)
        header, rows, caption = layout.header(), list(layout.rows()), layout.caption(has_title=False)
        room = deck.body.height - caption_height(caption, deck.body.width) - header.height
        if (tallest := max(row.height for row in rows)) * len(rows) <= room and not layout.is_too_wide:
            break
    each = math.ceil(len(rows) / math.ceil(len(rows) / max(room // tallest, 1)))
    height, gap = max(min(room / each, TALLEST_ROW), tallest), deck.body.width * BAR_PART
    layout.widths.insert(2, gap)
    layout.width = deck.body.width
    header.cells.insert(2, (_key(bars, size), shapes.NONE))
    for row in rows:
        row.cells.insert(2, (shapes.line("", size), shapes.NONE))
    for start in range(0, len(rows), each):
        slide, shown = deck.add_slide(f"{title} (continued)" if start else title), rows[start : start + each]
        piece = Piece(layout, caption, deck.body.top, [header, *(row._replace(height=height) for row in shown)])
        draw(slide, piece, deck.body.left)
        box = Box(deck.body.left + sum(layout.widths[:2]), deck.body.bottom - room, gap, height * len(shown))
        _add_bar_chart(slide, box, bars, slice(start, start + each))


def _key(bars: Bars, size: int) -> Paragraph:
    runs = [Run("", size)]
    for series in reversed(bars.series) if len(bars.series) > 1 else ():
        colour = shapes.ACCENT if series.role == "lead" else shapes.GREY
        runs += [Run("■ ", size, colour=colour), Run(f"{series.name}   ", size, True, shapes.MUTED)]
    return Paragraph(runs)


def _add_bar_chart(slide: Slide, box: Box, bars: Bars, rows: slice) -> None:
    data = CategoryChartData(number_format=bars.format.excel)
    # The number in front also keeps a name such as =SUM(A1) from being a formula in the chart's workbook.
    data.categories = [printable(f"{row[0]}. {' '.join(str(row[1]).split())}") for row in bars.table.rows[rows]]
    for series in reversed(bars.series):
        data.add_series(series.name, series.values[rows])
    chart = _add_chart(slide, XL_CHART_TYPE.BAR_CLUSTERED, box, data, bars.table.title)
    chart._chartSpace.xpath(".//c:plotArea")[0].insert(0, parse_xml(WHOLE_FRAME))
    chart.has_legend = False
    names, axis = chart.category_axis, chart.value_axis
    names.reverse_order, names.tick_label_position = True, XL_TICK_LABEL_POSITION.NONE
    _style_axis(names)
    axis.visible = axis.has_major_gridlines = False
    axis.minimum_scale, axis.maximum_scale = bars.scale
    (plot,) = chart.plots
    plot.gap_width, plot.vary_by_categories = 70, False
    for drawn, series in zip(plot.series, reversed(bars.series), strict=True):
        drawn.invert_if_negative = False
        _paint(drawn.format.fill, shapes.ACCENT if series.role == "lead" else shapes.GREY)
        for at in (at for at, is_stressed in enumerate(bars.stressed[rows]) if not is_stressed):
            _paint(drawn.points[at].format.fill, shapes.GREY)
    # A point with a format of its own does not inherit this, and PowerPoint would draw a negative bar white.
    for index in chart._chartSpace.xpath(".//c:dPt/c:idx"):
        index.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))


def add_charts(deck: Deck, title: str, blocks: Sequence[Chart | Table], intro: str) -> None:
    """Charts, or a chart and its table, side by side."""
    slide, area = deck.add_slide(title), deck.body
    if intro:
        opening = [shapes.line(intro, 12, colour=shapes.MUTED)]
        slide.add(area._replace(height=(height := height_of(opening, area.width))), opening)
        area = area.cut(top=height + 8)
    for block, box in zip(blocks, area.columns(len(blocks), 24), strict=True):
        heading = [shapes.line(block.title, 14, bold=True)]
        slide.add(box._replace(height=(height := height_of(heading, box.width) + 4)), heading, "Heading")
        if isinstance(block, Chart):
            _add_lines(slide, block, box.cut(top=height))
        else:
            _add_small_table(slide, block, box.cut(top=height))


def _add_small_table(slide: Slide, table: Table, box: Box) -> None:
    for size in SIZES:
        layout = Layout(table, size, box.width)
        caption, rows = layout.caption(has_title=False), [layout.header(), *layout.rows()]
        height = caption_height(caption, box.width) + sum(row.height for row in rows)
        if height <= box.height and not layout.is_too_wide:
            break
    draw(slide, Piece(layout, caption, box.top, rows), box.left)


def _add_lines(slide: Slide, chart: Chart, box: Box) -> None:
    data = XyChartData()
    # LibreOffice draws no line that is shorter than a later one, so all start where the lead does.
    known = [at for at, value in enumerate(chart.series[0].values) if value is not None]
    for series in chart.series:
        points = data.add_series(series.name)
        for at in (at for at in known if series.values[at] is not None):
            points.add_data_point(chart.x[at], series.values[at])
    drawn = _add_chart(slide, XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS, box, data, chart.title)
    drawn.has_legend = True
    drawn.legend.font.size = Pt(SMALLEST)
    drawn.legend.position, drawn.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    for own, series in zip(drawn.plots[0].series, chart.series, strict=True):
        colour, weight, dashes = LINES[series.role]
        _paint(own.format.line.fill, colour)
        own.format.line.width, own.format.line.dash_style = Pt(weight), dashes
        if series.role == "point" or (series.role == "lead" and chart.has_markers):
            own.marker.style, own.marker.size = XL_MARKER_STYLE.CIRCLE, 12 if series.role == "point" else 6
            _paint(own.marker.format.fill, shapes.CAUTION if series.role == "point" else colour)
    drawn.category_axis.has_major_gridlines = False
    _paint(drawn.value_axis.major_gridlines.format.line.fill, shapes.TRACK)
    titles = chart.x_title, chart.y_title
    for axis, scale, title in zip((drawn.category_axis, drawn.value_axis), chart.axes, titles, strict=True):
        _style_axis(axis)
        axis.minimum_scale, axis.maximum_scale, axis.major_unit = scale.ticks[0], scale.ticks[-1], scale.step
        axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
        axis.tick_labels.number_format, axis.tick_labels.number_format_is_linked = scale.format.excel, False
        run = axis.axis_title.text_frame.paragraphs[0].add_run()
        run.text, run.font.size, run.font.bold = title, Pt(SMALLEST + 2), False
        run.font.color.theme_color = MSO_THEME_COLOR.TEXT_1


def _add_chart(slide: Slide, kind: XL_CHART_TYPE, box: Box, data: Any, name: str) -> Any:
    frame = slide.raw.shapes.add_chart(kind, *box.emu, data)
    frame.name, chart = printable(name), frame.chart
    chart.font.size, chart.has_title = Pt(SMALLEST + 2), False
    chart.font.color.theme_color = MSO_THEME_COLOR.TEXT_1
    return chart


def _style_axis(axis: Any) -> None:
    _paint(axis.format.line.fill, shapes.GREY)
    axis.major_tick_mark = XL_TICK_MARK.NONE


def _paint(fill: Any, colour: str) -> None:
    """python-pptx puts a fill in its proper place, but cannot make it see-through."""
    fill.solid()
    (solid,) = fill._xPr.xpath("a:solidFill")
    fill._xPr.replace(solid, parse_xml(f"<a:any {nsdecls('a')}>{colour}</a:any>")[0])
