"""The appendix's account of how a tree was made: its settings, its columns' wording, its rules and its tests."""

from collections.abc import Iterable

import pandas as pd

from chaid.counting.subset import Marked
from chaid.dictionary.values import joined
from chaid.errors import counted
from chaid.evaluation.analysis import Analysis
from chaid.limits import LOW_BASE
from chaid.presentation.formats import COUNT, HUNDREDTHS, NUMBER, P_VALUE, PERCENT, TENTHS
from chaid.presentation.nodes import TreeDescription
from chaid.presentation.summary import design_text, method, rows_text
from chaid.presentation.tables import node_table
from chaid.reports.blocks import Column, Section, Table
from chaid.reports.segments import (
    CASES,
    LEAVES,
    NUMBERED,
    SHARE,
    low_base_note,
    ranges,
    with_low_bases_marked,
    with_names,
)
from chaid.tree.names import SEPARATOR
from chaid.tree.wording import abridged, capitalised, isolated, plain_title, some_names
from chaid.version import __version__

MOST_NAMED = 30  # columns in one row of the settings


def settings(about: TreeDescription, further: Iterable[tuple[str, str]], rows_heading: str = "Rows") -> Table:
    tree, schema = about.tree, about.tree.schema
    left_out: dict[str, list[str]] = {}
    for name, reason in schema.columns_left_out.items():
        left_out.setdefault(reason.partition(";")[0], []).append(isolated(name))  # the rest is advice to the analyst
    design, depth = design_text(tree), tree.settings.depth_limit
    predictors = [plain_title(variable) for variable in schema.predictors]
    reasons = (f"{some_names(names, MOST_NAMED, SEPARATOR)} ({reason})" for reason, names in left_out.items())
    rows = [
        *about.outcome.definitions()[:-1],
        *([("Filter", isolated(schema.base.text))] if schema.base.text else []),
        (rows_heading, rows_text(tree)),
        ("Design", design and f"{capitalised(design)}. Tests and intervals allow for them."),
        ("Method", method(tree) + ("" if depth is None else f", at most {counted(depth, 'level')}")),
        *further,
        ("Predictors", some_names(predictors, MOST_NAMED, SEPARATOR) or "None"),
        ("Left out", "; ".join(reasons)),
        ("Made with", f"chaid {__version__}"),
    ]
    return Table("Method", [Column("setting", "Setting"), Column("value", "Value")], [row for row in rows if row[1]])


def study_settings(analysis: Analysis, about: TreeDescription) -> Table:
    likely = "95% intervals, widened because the segments were chosen for differing"
    steps = [("By hand", sentence) for sentence in analysis.history]
    return settings(about, [("Validation", _validation(analysis)), ("Likely ranges", likely), *steps])


def _validation(analysis: Analysis) -> str:
    holdout, options = analysis.resampling.holdout, analysis.options
    if isinstance(holdout, Marked):
        values = joined([holdout.variable.category_names[code] for code in holdout.marks], "or")
        return f"A hold-out of the rows where {holdout.variable.name} is {values}"
    if holdout is not None:
        return f"A random hold-out of about {holdout.share:.0%} of the cases, seed {options.seed}"
    if not options.fold_count:
        return "None"
    return f"{options.fold_count}-fold cross-validation, with bins and groups redone in each fold, seed {options.seed}"


def wording(about: TreeDescription) -> list[Section]:
    """The full wording behind the short labels in the tree, if any differs."""
    variables = {variable.name: variable for variable in about.tree.routes.variables}.values()
    if all(abridged(variable.title) == (variable.label or variable.title) for variable in variables):
        return []
    rows = [(plain_title(own), isolated(own.column), isolated(own.label or own.title)) for own in variables]
    columns = [Column("title", "Short label"), Column("column", "Column"), Column("label", "Full wording")]
    title = f"The segments rest on {counted(len(rows), about.outcome.column_noun)}"
    return [Section("Wording", title, [Table("Full wording", columns, rows)])]


def rules(about: TreeDescription, segments: pd.DataFrame, *more: Table) -> Section:
    """Each segment's exact rule."""
    table = Table.of("Rules", with_names(segments, about), [*NUMBERED, Column("rule", "Rule")])
    title = f"{len(segments):,} rules put each {about.outcome.unit} in exactly one segment"
    return Section("Rules", title, [table, *more])


def segment_figures(about: TreeDescription, segments: pd.DataFrame) -> Table:
    """What a reader of the workbook needs to calculate with, or to find the segments in scored data."""
    outcome, key = about.outcome, about.outcome.response.name
    frame = with_low_bases_marked(with_names(segments, about), key, outcome.format, segments["low_base"])
    figures = {key: outcome.heading, "standard_error": "Standard error", "low": "95% from", "high": "95% to"}
    columns = [*NUMBERED, LEAVES, CASES, Column("population", "Weighted total", COUNT), SHARE]
    columns += [Column(name, heading, outcome.format) for name, heading in figures.items()]
    note = "The node is the value of chaid_node in scored data." + low_base_note(about, frame["low_base"])
    return Table.of("Segment figures", frame, columns, "Training rows", note)


def held_out(about: TreeDescription, segments: pd.DataFrame) -> Table:
    """Each segment on the training rows and in the hold-out."""
    outcome, key = about.outcome, about.outcome.response.name
    frame, is_few = with_names(segments, about), segments["holdout_n"] < LOW_BASE
    for name, low_bases in ((key, segments["low_base"]), (f"holdout_{key}", is_few)):
        frame = with_low_bases_marked(frame, name, outcome.format, low_bases)
    frame["range"] = ranges(about, segments.assign(low_base=is_few), "holdout_")
    columns = [*NUMBERED, Column(key, f"Training {outcome.measure}", outcome.format)]
    columns += [Column(f"holdout_{key}", f"Hold-out {outcome.measure}", outcome.format)]
    columns += [Column("range", "Hold-out 95% interval", PERCENT), Column("share", "Training size", PERCENT)]
    columns += [Column("holdout_share", "Hold-out size", PERCENT), Column("holdout_n", "Hold-out base (n)", COUNT)]
    return Table.of("Segments in the hold-out", frame, columns, note=low_base_note(about, is_few).strip())


def tests(about: TreeDescription) -> Table:
    columns = [Column("among", "Among"), CASES, Column("predictor", "Split on"), Column("test", "Test")]
    columns += [Column("p", "Adjusted p", P_VALUE), Column("notes", "Notes")]
    rows = [
        {
            "among": SEPARATOR.join(node.definition(3)),
            "n": node.node.n,
            "predictor": node.split_on,
            "test": node.statistic,
            "p": node.node.split.p_value,
            "notes": "; ".join(filter(None, [node.caution, *map(str.lower, node.marks)])) or None,
        }
        for node in about.nodes
        if node.node.split
    ]
    return Table.of("The tests behind the splits", pd.DataFrame(rows), columns, "Training rows")


def nodes(about: TreeDescription) -> Table:
    outcome, family, frame = about.outcome, about.family, node_table(about.tree)
    frame["predictor"] = [node.split_on for node in about.nodes]
    frame["edited"] = frame["edited"].map({True: "yes"})
    frame["prediction"] = [node.prediction for node in about.nodes]
    frame["rank"] = pd.array([node.segment and node.segment.number for node in about.nodes], "Int64")
    counts, shares = ("Unweighted count", "Weighted share") if family.weighted else ("Count", "Share")
    classes = list(zip(family.class_names, outcome.class_names, strict=True))
    is_whole = bool((frame["df"].fillna(0) % 1 == 0).all())
    columns = [
        *(Column("node", "Node", NUMBER), Column("parent", "Parent", NUMBER), NUMBERED[0], Column("branch", "Branch")),
        *(CASES, Column("share", f"{shares} of all", PERCENT)),
        *(Column("mean", outcome.heading, outcome.format), Column("std", "SD", outcome.format)),
        *([Column("prediction", "Prediction")] if classes else []),
        *(Column(f"n_{key}", f"{counts}: {name}", COUNT) for key, name in classes),
        *(Column(f"share_{key}", f"{shares}: {name}", outcome.format) for key, name in classes),
        *(Column("predictor", "Split on"), Column("statistic", "Test statistic", HUNDREDTHS)),
        *(Column("df", "df", COUNT if is_whole else TENTHS), Column("residual_df", "Residual df", TENTHS)),
        *(Column("p_value", "Adjusted p", P_VALUE), Column("edited", "Split by hand"), Column("caution", "Caution")),
        *(Column("stop_reason", "Why it stops"), Column("rule", "Rule")),
    ]
    return Table.of("Nodes", frame, columns, "Training rows")
