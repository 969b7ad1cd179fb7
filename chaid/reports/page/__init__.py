"""The report as one HTML file, with its style and script inside it, that asks nothing of any network."""

import os
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from chaid.io.atomic import write_text
from chaid.presentation import tree_view
from chaid.presentation.diagram import palette
from chaid.presentation.formats import TEXT, WHOLE_PERCENT
from chaid.reports.blocks import Report
from chaid.reports.page.markup import bar_cells, is_short, plot, table_rows
from chaid.reports.page.printing import card_width, printed_parts

COLOURS = ("INK", "MUTED", "LINE", "TRACK", "PANEL", "PAPER", "ACCENT", "CAUTION")
COLUMNS_ON_PAPER = 9  # what fits across a page in 8 points
FOLDER = Path(__file__).with_name("templates")

_templates = Environment(
    loader=FileSystemLoader(FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_page(report: Report, path: str | os.PathLike[str]) -> None:
    about = report.about
    colours = {name.lower(): getattr(palette, name) for name in COLOURS}
    colours |= {"tint": palette.tint(palette.ACCENT, 0.09), "warm": palette.tint(palette.CAUTION, 0.08)}
    styles = (tree_view.STYLE, FOLDER / "report.css", FOLDER / "print.css")
    page = _templates.get_template("report.html").render(
        report=report,
        about=about,
        colours=colours,
        style=Markup("\n".join(file.read_text("utf-8") for file in styles)),
        script=Markup("\n".join(file.read_text("utf-8") for file in (tree_view.SCRIPT, FOLDER / "report.js"))),
        tree=lambda: Markup(tree_view.tree_markup(about)),
        details=lambda node: Markup(tree_view.details_markup(node)),
        printed_parts=lambda: printed_parts(about),
        card_width=round(card_width(about), 1),
        most_columns=COLUMNS_ON_PAPER,
        kind=lambda block: type(block).__name__,
        percent=WHOLE_PERCENT.text,
        bar_cells=bar_cells,
        table_rows=table_rows,
        is_short=is_short,
        plot=plot,
        TEXT=TEXT,
    )
    write_text(path, page)
