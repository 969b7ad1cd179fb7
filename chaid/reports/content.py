"""All that a deliverable says, in no particular format. It holds sums and sentences, and no rows of the data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from chaid.reports import recipe, tables
from chaid.reports.charts import charts
from chaid.reports.findings import Finding, findings
from chaid.reports.parts import Chart, Format, Table
from chaid.reports.terms import Terms
from chaid.study.editing import searched
from chaid.study.stability import MOST_SEGMENTS
from chaid.study.study import Study
from chaid.tree.tree import Tree
from chaid.tree.wording import counted

MOST_TRAITS = 4
LEAST_Z, LEAST_GAP = 3.0, 0.05  # a trait must be beyond chance, among many looks, and large enough to matter
MOST_CLASSES_TABULATED = 30


class Trait(NamedTuple):
    """A category that is more common in a segment than among all cases, on a column that its rule does not use."""

    column: str
    category: str
    share: float
    overall: float


@dataclass(frozen=True)
class Content:
    title: str
    subtitle: str
    tree: Tree  # its leaves have their candidates too
    focus: int | None  # the position of the class that segments are ranked by; None for a continuous target
    outcome: str  # "churn = Yes", or "spend"
    measure: str  # "rate" or "mean"
    format: Format  # of a rate or a mean
    overall: float  # the rate or mean of all training cases
    findings: Sequence[Finding]
    names: Mapping[int, str]  # of the segments, by node, best first
    segments: Table
    traits: Mapping[int, Sequence[Trait]]  # by node, the most telling first; from training rows
    profiles: Table
    charts: Sequence[Chart]  # gains and lift, and profit where there is any
    gains_by_percentile: Table
    gains_by_node: Table
    profits: Table | None
    risk: Table
    classification: Table | None
    stability: Sequence[Table]  # of predictors, then of segments; empty where it was not measured
    nodes: Table
    settings: Table
    code: str  # Python that makes the study again


def content_of(study: Study, title: str | None = None) -> Content:
    terms, tree = Terms(study), study.tree
    segments, risk, profile = study.segments(), study.risk(), study.profile()
    names = dict(zip(segments.index.tolist(), segments["name"], strict=True))
    # On an engine, each bootstrap tree costs several scans, so they are grown only if the user gave their number.
    wanted = study.resampling.in_memory if study.options.bootstrap is None else study.options.bootstrap > 0
    stability = study.stability() if wanted and 1 < len(names) <= MOST_SEGMENTS else None
    cases = counted(int(risk["n"].sum()) if study.evidence.held_out else tree.nodes[0].n, "case")
    weighted = f", weighted by {tree.schema.weight}" if tree.schema.weight else ""
    return Content(
        title=title or f"Segments by {terms.target}",
        subtitle=f"{counted(len(names), 'segment')} from {cases}{weighted}, ranked by the {terms.measure} of "
        f"{terms.outcome}",
        tree=Tree(tree.schema, tree.settings, tuple(searched(study.resampling.training, tree, tree.nodes))),
        focus=study.response.focus,
        outcome=terms.outcome,
        measure=terms.measure,
        format=terms.format,
        overall=float(study.response.value(tree.nodes[0].sums)),
        findings=findings(terms, segments, risk, stability),
        names=names,
        segments=tables.segments(terms, segments),
        traits=_traits(terms, profile, list(names)),
        profiles=tables.profiles(terms, profile, names),
        charts=charts(terms),
        gains_by_percentile=tables.gains(terms, study.gains("percentile"), names),
        gains_by_node=tables.gains(terms, study.gains(), names),
        profits=tables.profits(terms, study.profits(), names) if study.money else None,
        risk=tables.risk(terms, risk),
        classification=tables.classification(terms) if 0 < len(tree.classes) <= MOST_CLASSES_TABULATED else None,
        stability=tables.stability(terms, stability, names) if stability else [],
        nodes=tables.nodes(terms),
        settings=recipe.settings_table(terms),
        code=recipe.code(study),
    )


def _traits(terms: Terms, profile: pd.DataFrame, nodes: list[int]) -> dict[int, list[Trait]]:
    tree = terms.study.tree
    gap = profile["share"] - profile["overall"]
    telling = profile[(profile["z"] >= LEAST_Z) & (gap >= LEAST_GAP)]
    telling = telling.iloc[np.argsort((telling["overall"] - telling["share"]).to_numpy(), kind="stable")]
    traits: dict[int, list[Trait]] = {node: [] for node in nodes}
    spoken = {node: {condition.variable.name for condition in tree.rule(node)} for node in nodes}
    for (node, column, category), share, overall in zip(
        telling.index, telling["share"], telling["overall"], strict=True
    ):
        # Several columns often repeat one answer, such as "no internet service", for the very same cases.
        is_echo = any(t.category == category and math.isclose(t.overall, overall) for t in traits[node])
        if column not in spoken[node] and len(traits[node]) < MOST_TRAITS and not is_echo:
            spoken[node].add(column)
            traits[node].append(Trait(terms.title(column), category, share, overall))
    return traits
