"""Deliverables. A study or an evaluation becomes a `Report` of blocks, and a writer for each format lays those out."""

import os
from pathlib import Path

from chaid.errors import DataError, SettingError, listed
from chaid.evaluation.analysis import Analysis
from chaid.evaluation.change import Change
from chaid.io.atomic import check_output
from chaid.reports.blocks import Medium
from chaid.reports.change_report import report_of_change
from chaid.reports.study_report import report_of_study
from chaid.tree.tree import BaseTree

MEDIA: dict[str, Medium] = {".html": "page", ".htm": "page", ".pptx": "slides", ".xlsx": "workbook"}
MAX_NODES_IN_DECK = 1_000  # which is well over a hundred slides
MAX_SEGMENTS = 16_000  # the workbook's crosstabs have a column for each, and a sheet has 16,384
FEWEST_IDS = 100

FilePath = str | os.PathLike[str]


def write_report(
    subject: Analysis | Change, path: FilePath, title: str | None = None, template: FilePath | None = None
) -> None:
    """Write the format that the path's extension names. Each writer, and its library, loads only when it is used."""
    if (medium := MEDIA.get(Path(path).suffix.lower())) is None:
        raise SettingError(
            f"Cannot tell which report {os.fspath(path)} should be. End its name with one of {listed(MEDIA)}. "
            "A study itself is saved as .chaid. For the model or a diagram, use chaid.save or chaid.draw."
        )
    if template is not None and medium != "slides":
        raise SettingError("template is a PowerPoint file, so it goes with a .pptx report only.")
    check_output(path, [*subject.sources, *filter(None, [template])])
    _check_size(subject.tree, medium)
    _check_no_ids(subject.tree)
    if isinstance(subject, Change):
        report = report_of_change(subject, medium, title)
    else:
        report = report_of_study(subject, medium, title)
    if medium == "slides":
        from chaid.reports.slides import write_slides

        write_slides(report, path, template)
    elif medium == "workbook":
        from chaid.reports.workbook import write_workbook

        write_workbook(report, path)
    else:
        from chaid.reports.page import write_page

        write_page(report, path)


def _check_size(tree: BaseTree, medium: Medium) -> None:
    if medium == "slides" and len(tree.nodes) > MAX_NODES_IN_DECK:
        raise DataError(
            f"The tree has {len(tree.nodes):,} nodes, and a deck holds {MAX_NODES_IN_DECK:,}. "
            "Lower max_depth, raise min_samples_leaf, or save the report as .xlsx."
        )
    if len(tree.members) > MAX_SEGMENTS:
        raise DataError(
            f"The tree has {len(tree.members):,} segments, and a report holds {MAX_SEGMENTS:,}. "
            "Lower max_depth or raise min_samples_leaf."
        )


def _check_no_ids(tree: BaseTree) -> None:
    """Rules name their categories. An id that stands on several rows is not left out, so a tree can split on it."""
    for variable in tree.routes.variables:
        name, count = variable.name, len(variable.categories)
        is_declared = variable.ordered or name in (tree.settings.scales or {})
        if count > max(FEWEST_IDS, tree.schema.rows // 2) and not is_declared:
            raise DataError(
                f"The tree splits on {name!r}, whose {count:,} values in {tree.schema.rows:,} rows may be ids, and a "
                "report would list them. Exclude the column or, if they are not ids, declare its scale nominal."
            )
