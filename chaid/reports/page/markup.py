"""The rows of the page's tables, and the geometry of its charts."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from chaid.presentation.formats import TEXT
from chaid.reports.blocks import Bars, Cell, Chart, Column, Figure, Group, Table

WIDTH, HEIGHT, TOP, RIGHT, BOTTOM = 380, 270, 10, 358, 224
CHARACTER_WIDTH = 8
SHADES = {1: " high", -1: " low", 0: ""}


class Plot(NamedTuple):
    left: float
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: Sequence[tuple[str, list[tuple[float, float]]]]  # each series' role and points, in the order of drawing
    width: int = WIDTH
    height: int = HEIGHT
    right: int = RIGHT
    bottom: int = BOTTOM


def plot(chart: Chart) -> Plot:
    across, up = chart.axes
    left = 10 + CHARACTER_WIDTH * max(4, *(len(up.format.text(value)) for value in up.ticks))

    def x(value: float) -> float:
        return round(left + across.place(value) * (RIGHT - left), 1)

    def y(value: float) -> float:
        return round(BOTTOM - up.place(value) * (BOTTOM - TOP), 1)

    drawn = sorted(chart.series, key=lambda series: ("reference", "second", "lead", "point").index(series.role))
    lines = [(s.role, [(x(at), y(v)) for at, v in zip(chart.x, s.values, strict=True) if v is not None]) for s in drawn]
    x_ticks = [(x(value), across.format.text(value)) for value in across.ticks]
    return Plot(left, x_ticks, [(y(value), up.format.text(value)) for value in up.ticks], lines)


def is_short(table: Table) -> bool:
    """Whether it can stay on one printed page, without leaving most of the page before it empty."""
    return len(table.rows) <= 14 and sum(len(c) for row in table.rows for c in row if isinstance(c, str)) < 800


def table_rows(table: Table, bars: Sequence[str] = (), nodes: Sequence[int] = ()) -> Markup:
    """With `bars`, each row has its bar after its name, which links to its node."""
    rows = []
    for at, row in enumerate(table.rows):
        if isinstance(row, Group):
            wording = row.wording and f"<small>{escape(row.wording)}</small>"
            heading = f"<span>{escape(row.title)}{wording}</span>"
            rows += ["</tbody><tbody>"] if at else []  # so that a question stays on one printed page
            rows.append(f'<tr class="group"><th colspan="{len(table.columns)}">{heading}</th></tr>')
            continue
        cells = [_cell(column, value) for column, value in zip(table.columns, row, strict=True)]
        if bars:
            link = f'<td class="name"><a href="#node-{nodes[at]}">{escape(str(row[1]))}</a></td>'
            cells[1:2] = [link, f'<td class="bars" aria-hidden="true">{bars[at]}</td>']
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return Markup("\n".join(rows))


def _cell(column: Column, value: Cell) -> str:
    text = escape(column.text(value))
    if column.key == "rank":
        return f'<td data-value="{text}">' + (f'<span class="disc">{text}</span>' if value else "") + "</td>"
    if column.format == TEXT:
        return f'<td class="text">{text}</td>'
    number, shade = (value.value, SHADES[value.differs]) if isinstance(value, Figure) else (value, "")
    order = f' data-value="{number:.10g}"' if isinstance(number, int | float) else ""
    return f'<td class="number{shade}"{order}>{text}</td>'


def bar_cells(bars: Bars) -> list[str]:
    return ["".join(_bar(bars, at)) for at in range(len(bars.nodes))]


def _bar(bars: Bars, at: int) -> Iterator[str]:
    low, high = bars.scale

    def span(start: float, end: float) -> str:
        return f'style="left:{(min(start, end) - low) / (high - low):.1%};width:{abs(end - start) / (high - low):.1%}"'

    for series in reversed(bars.series):
        value, is_stressed = series.values[at], series.role == "lead" and bars.stressed[at]
        yield f'<span class="track"><i class="{"stressed" * is_stressed}" {span(0, value or 0)}></i>'
        if bars.intervals and (interval := bars.intervals[at]):
            yield f"<b {span(*interval)}></b>"
        if bars.overall is not None:
            yield f"<u {span(bars.overall, bars.overall)}></u>"
        yield "</span>"
