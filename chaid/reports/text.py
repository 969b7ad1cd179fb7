"""A study's or an evaluation's main figures as plain text, for a terminal."""

from collections.abc import Iterable, Iterator
from textwrap import fill

from rich.cells import cell_len

from chaid.evaluation.analysis import Analysis
from chaid.evaluation.change import Change
from chaid.presentation.formats import TEXT
from chaid.presentation.nodes import TreeDescription
from chaid.reports import method, validation
from chaid.reports.answer import answer
from chaid.reports.blocks import Answer, Bars, Section, Table
from chaid.reports.change_report import change_answer, change_definitions, predictor_drift, segment_changes
from chaid.reports.segments import LEAVES, ranking

WIDTH = 110


def analysis_text(analysis: Analysis) -> str:
    """The answer, the segments and the measures of fit. It is to follow the tree, which has the question and base."""
    about, segments = TreeDescription(analysis.tree), analysis.segments()
    parts = list(_paragraphs([answer(analysis, about)]))
    if len(segments) > 1:
        parts.append(table_text(ranking(about, segments, LEAVES).table))
        parts += [table_text(method.held_out(about, segments))] if "holdout_n" in segments else []
        parts += [table_text(validation.profits(analysis, about))] if analysis.money else []
        fit = validation.fit_table(about, analysis.risk(), analysis.is_rare, analysis.options.fold_count)
        parts.append(table_text(fit, without="meaning"))
    return "\n\n".join(parts)


def evaluation_text(change: Change) -> str:
    about = TreeDescription(change.tree)
    parts = ["\n".join(f"{name}: {text}" for name, text in change_definitions(change, about))]
    parts += _paragraphs([change_answer(change, about), *segment_changes(change, about)])
    if len(about.segments) > 1:
        drift = table_text(predictor_drift(change, about))
        parts.append(f"{drift}\nThe population stability index of the segments is {change.psi:.3f}.")
    if change.has_target:
        parts.append(table_text(validation.fit_table(about, change.risk(), change.is_rare), without="meaning"))
    return "\n\n".join([*parts, *filter(None, ["\n".join(change.notes)])])


def _paragraphs(sections: Iterable[Section]) -> Iterator[str]:
    for section in sections:
        for block in section.blocks:
            if isinstance(block, Answer):
                lines = [f"- {finding.headline}. {finding.detail}" for finding in block.findings]
                yield "\n".join(fill(line, WIDTH, subsequent_indent="  ") for line in [f"{section.title}.", *lines])
            elif isinstance(block, Bars):
                yield table_text(block.table)


def table_text(table: Table, without: str = "") -> str:
    """In aligned columns, with the long names last."""
    order = sorted(range(len(table.columns)), key=lambda at: table.columns[at].key == "name")
    padded = []
    for at in (at for at in order if table.columns[at].key != without):
        column = table.columns[at]
        cells = [column.heading, *(" ".join(column.text(row[at]).split()) for row in table.rows)]
        width = max(map(cell_len, cells))
        gaps = [" " * (width - cell_len(text)) for text in cells]
        padded.append(
            [text + gap if column.format == TEXT else gap + text for text, gap in zip(cells, gaps, strict=True)]
        )
    lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    note = fill(table.note, WIDTH)
    return "\n".join(filter(None, [table.title + (f" ({table.basis.lower()})" if table.basis else ""), *lines, note]))
