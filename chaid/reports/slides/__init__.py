"""A report as a PowerPoint deck, all in native text, shapes, tables and charts."""

import os

from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import Answer, Bars, Chart, Profiles, Report, Section, Table
from chaid.reports.slides.charts import add_bars, add_charts
from chaid.reports.slides.deck import Deck
from chaid.reports.slides.profiles import add_answer, add_profiles
from chaid.reports.slides.tables import add_tables
from chaid.reports.slides.tree_slides import add_tree_slides
from chaid.tree.wording import abridged

LONGEST_DEFINITION = 400  # characters. The appendix has the whole


def write_slides(report: Report, path: str | os.PathLike[str], template: str | os.PathLike[str] | None = None) -> None:
    """`template` is a .pptx or .potx file whose size, fonts, colours and backgrounds the slides take."""
    lines = [f"{name}: {abridged(text, LONGEST_DEFINITION)}" for name, text in report.definitions]
    briefly = [f"{report.definitions[0][0]}: {report.about.outcome.title}", *map(abridged, lines[1:])]
    deck = Deck(template, ["  ·  ".join(own) for own in (lines, briefly)])
    deck.add_cover(report.title, lines)
    for section in report.sections:
        _add_section(deck, section, report.about)
    deck.add_cover("Appendix", ["Method and validation"])
    for section in report.appendix:
        _add_section(deck, section, report.about)
    deck.save(path, report.title)


def _add_section(deck: Deck, section: Section, about: TreeDescription) -> None:
    """The first block decides the kind of slide."""
    first, title = section.blocks[0], section.title
    if isinstance(first, Answer):
        add_answer(deck, title, first, about)
    elif isinstance(first, Bars):
        add_bars(deck, title, first, section.intro)
    elif isinstance(first, TreeDescription):
        add_tree_slides(deck, title, first, section.intro)
    elif isinstance(first, Profiles):
        add_profiles(deck, title, first, about)
    elif isinstance(first, Chart):
        add_charts(deck, title, [block for block in section.blocks if isinstance(block, Chart | Table)], section.intro)
    else:
        add_tables(deck, title, [block for block in section.blocks if isinstance(block, Table)], section.intro)
