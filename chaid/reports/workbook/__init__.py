"""A report as an Excel workbook, with a sheet for each section."""

import os
from typing import Any

from chaid.io.workbooks import whole_workbook
from chaid.presentation.diagram import palette
from chaid.presentation.formats import WHOLE_PERCENT
from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import (
    Answer,
    Bars,
    Block,
    Chart,
    Code,
    Column,
    Figure,
    Group,
    Profile,
    Profiles,
    Report,
    Row,
    Section,
    Table,
)
from chaid.reports.profiles import MOST_IN_DEFINITION
from chaid.reports.segments import CASES, NUMBERED, SHARE, low_base_note, marked
from chaid.reports.workbook.cells import Sheet
from chaid.reports.workbook.charts import write_charts
from chaid.reports.workbook.tables import write_table
from chaid.reports.workbook.typing_tool import RULES, TOOL, TypingTool
from chaid.tree.wording import plain_phrase

INDENT = "     "


def write_workbook(report: Report, path: str | os.PathLike[str]) -> None:
    with whole_workbook(path) as book:
        book.set_properties({"title": report.title})
        for section in report.sections:
            _write_section(book, section, report)
        tool = Sheet(book, TOOL)
        tool.fit_across()
        for section in report.appendix:
            for sheet in _write_section(book, section, report):
                sheet.raw.set_tab_color(palette.LINE)
        TypingTool(tool, Sheet(book, RULES), report.about).write()


def _write_section(book: Any, section: Section, report: Report) -> list[Sheet]:
    """Its charts with their figures, or its first table. Further tables get their own sheets, for their own widths."""
    charts = [block for block in section.blocks if isinstance(block, Chart)]
    tables = [_table(block, report.about) for block in section.blocks if not isinstance(block, Chart)]
    lines = [report.title] if section is report.sections[0] else []
    lines += [f"{name}: {text}" for name, text in report.definitions]
    sheets = [Sheet(book, section.label)]
    if charts:
        write_charts(sheets[0], section.title, [*lines, section.intro], charts, tables)
        return sheets
    first, last = write_table(sheets[0], section.title, [*lines, section.intro], tables[0])
    if isinstance(bars := section.blocks[0], Bars) and len(bars.series) == 1:
        look = {"type": "data_bar", "bar_solid": True, "bar_color": palette.tint(palette.ACCENT, 0.4)}
        look |= {"bar_negative_color": palette.OTHER, "bar_negative_border_color": palette.OTHER}
        look |= {"min_type": "num", "min_value": bars.scale[0]}  # or the lowest would look like none
        sheets[0].raw.conditional_format(first, 2, last, 2, look)
    for table in tables[1:]:
        sheets.append(Sheet(book, table.title))
        write_table(sheets[-1], table.title, lines, table)
    return sheets


def _table(block: Block, about: TreeDescription) -> Table:
    if isinstance(block, Answer):
        rows = [finding[:2] for finding in block.findings]
        rows += [(f"Segment {own.number}: {own.name}", _in_brief(own, about)) for own in block.leaders]
        return Table("Findings", [Column("name", "Finding"), Column("detail", "In detail")], rows)
    if isinstance(block, Profiles):
        return _profiles(block, about)
    if isinstance(block, TreeDescription):
        return _outline(block)
    if isinstance(block, Code):
        return Table("Python", [Column("code", block.title)], [(line,) for line in block.text.split("\n")])
    if isinstance(block, Bars):
        return block.table
    return block.table if isinstance(block, Chart) else block


def _in_brief(own: Profile, about: TreeDescription) -> str:
    lines = [f"{own.figure} {about.outcome.caption}", f"Who: {own.who}"]
    return "\n".join([*lines, *(f"{name}: {text}" for name, text in own.facts.items()), *own.notes])


def _profiles(block: Profiles, about: TreeDescription) -> Table:
    units = f"{about.outcome.unit}s"
    columns = [Column("answer", "What else stands out")]
    columns += [
        Column("share", "In the segment", WHOLE_PERCENT),
        Column("overall", f"Among all {units}", WHOLE_PERCENT),
    ]
    rows: list[Row] = []
    for own in block.profiles:
        rows.append(Group(f"{own.number}. {own.name}", _in_brief(own, about).replace("\n", ".  ") + "."))
        rows += [trait[:3] for trait in own.traits]
        rows += [] if own.traits else [("Nothing else sets it clearly apart.", None, None)]
    return Table("Profiles", columns, rows)


def _outline(about: TreeDescription) -> Table:
    """The tree as an indented list."""
    outcome, rows, waiting = about.outcome, [], [0]
    while waiting:
        node = about.nodes[waiting.pop()]
        waiting += reversed(node.node.children)
        branch = plain_phrase(about.tree.branch(node.number), MOST_IN_DEFINITION) if node.number else node.branch()
        figure, segment = Figure(node.value, marked(outcome.format, node.is_low_base)), node.segment
        size = about.shares[node.number], node.node.n
        rows.append(
            (INDENT * node.node.depth + branch, figure, *size, segment and segment.number, "; ".join(node.marks))
        )
    columns = [Column("branch", "Group"), Column("figure", outcome.heading, outcome.format), SHARE, CASES, NUMBERED[0]]
    note = "Each group is divided into those that are indented under it."
    note += low_base_note(about, (node.is_low_base for node in about.nodes))
    if any(node.marks for node in about.nodes):
        return Table("Tree", [*columns, Column("marks", "Notes")], rows, note=note)
    return Table("Tree", columns, [row[:-1] for row in rows], note=note)
