"""One node, as the steering panel shows it: its split, the predictors that compete there, and its profile."""

import math
from typing import Any

import pandas as pd

from chaid.dictionary.values import written
from chaid.dictionary.variable import Variable
from chaid.errors import ChaidError, SettingError
from chaid.gui.figures import bars
from chaid.gui.session import Request
from chaid.presentation.formats import COUNT, NUMBER, share_text
from chaid.presentation.nodes import NOT_SIGNIFICANT, TreeDescription
from chaid.tree.conditions import Condition
from chaid.tree.tree import BaseTree
from chaid.tree.wording import MISSING, branch_label, p_text, plain_title

MOST_PREVIEWED = 8  # groups of one predictor


def about(request: Request, node: int) -> dict[str, Any]:
    tree = request.work.study.tree
    shown = request.work.description.nodes[tree.node(node).number]
    segment = shown.segment
    return {
        "number": node,
        "title": f"Segment {segment.number} · node {node}" if segment else f"Node {node}",
        "rule": " · ".join(shown.definition(8)),
        "figures": f"{shown.figure} · {shown.cases}",
        "low_base": shown.is_low_base,
        "is_leaf": segment is not None,
        "name": segment.name if segment and segment.is_named else "",
        "is_combined": segment is not None and len(segment.nodes) > 1,
        "locked": tree.is_locked(node),
        "holds_lock": shown.node.locked,
        "stop": f"{shown.outcome}." if segment else None,
    }


def split(request: Request, node: int) -> dict[str, Any]:
    study = request.work.study
    whole, parent = request.work.description, study.tree.node(node)
    if parent.split is None:
        raise SettingError(f"Node {node} is not split.")
    variable, shown, children = parent.split.variable, whole.nodes[node], parent.children
    table = study.categories(node, variable.name)
    values = [None if pd.isna(value) else value for value in table["value"]]
    categories = [
        {**part, "value": value, "branch": children.index(child), "missing": value is None and part["label"] == MISSING}
        for part, value, child in zip(_parts(table, whole), values, table["branch"], strict=True)
    ]
    cuts = None
    if variable.scale == "continuous":
        last_bins = {part["branch"]: at for at, part in enumerate(categories) if not part["missing"]}
        ends = [study.tree.conditions[children[branch]].at_most for branch in last_bins]
        cuts = [{"at": at, **_cut(end, variable)} for at, end in zip(last_bins.values(), ends[:-1], strict=False)]
    branches = [whole.nodes[child] for child in children]
    return {
        "title": shown.split_on,
        "label": variable.label,
        "measure": whole.outcome.measure.capitalize(),
        "test": shown.test,
        "significant": NOT_SIGNIFICANT not in shown.marks,
        "branches": [
            {
                "node": own.number,
                "segment": own.segment and own.segment.number,
                "label": own.branch(4),
                "n": COUNT.text(own.node.n),
                "low_base": own.is_low_base,
                "figure": own.figure,
            }
            for own in branches
        ],
        "categories": categories,
        "cuts": cuts,
    }


def _cut(edge: float, variable: Variable) -> dict[str, str]:
    """Its exact value, and how it is shown: `41`, or `< 250` for the cut just below a spike."""
    text = branch_label(Condition(variable, at_most=edge)).removeprefix("≤ ")
    return {"value": written(edge, variable.kind), "text": text}


def predictors(request: Request, node: int, most: int) -> dict[str, Any]:
    study = request.work.study
    tree, candidates, previews = study.tree, study.candidates(node), study.previews(node, most)
    variables = {variable.name: variable for variable in tree.schema.predictors}
    groups: dict[str, list[dict[str, Any]]] = {}
    for (name, _), part in zip(previews.index, _parts(previews, request.work.description), strict=True):
        groups.setdefault(name, []).append(part)
    # The best p-values all round to zero, so their logarithms are what can be compared.
    strengths = bars((-candidates["log10_p"]).clip(upper=1e9).tolist())
    listed = [
        {
            "name": name,
            "title": plain_title(variables[name]),
            "label": variables[name].label,
            "chosen": bool(row["chosen"]),
            "test": _test(row, tree) if name in groups else row["note"],
            "strength": strength,
            "weak": bool(row["p_value"] > tree.settings.alpha_split),
            "groups": groups.get(name, [])[:MOST_PREVIEWED],
            "more_groups": len(groups.get(name, [])[MOST_PREVIEWED:]),
        }
        for (name, row), strength in zip(candidates.head(most).iterrows(), strengths, strict=False)
    ]
    hint, own = "What this node could be split on, strongest first.", tree.node(node).split
    if own and not own.edited and tree.settings.max_leaf_nodes and not candidates["chosen"].iloc[:1].all():
        hint += " The one in use gives the best tree of this many segments."
    return {"predictors": listed, "count": len(candidates), "hint": hint}


def _test(row: pd.Series, tree: BaseTree) -> str:
    symbol = tree.family.symbol_for(row.get("residual_df", 0))
    return f"{symbol} = {row['statistic']:,.1f}, adjusted {p_text(row['log10_p'] * math.log(10))}"


def _parts(table: pd.DataFrame, whole: TreeDescription) -> list[dict[str, Any]]:
    """Groups of cases, each with its base, and its rate as a figure and a bar."""
    values = table[whole.outcome.response.name].tolist()
    return [
        {"label": label, "n": COUNT.text(n), "figure": whole.figure(value), "bar": bar}
        for label, n, value, bar in zip(table["label"], table["n"], values, bars(values), strict=True)
    ]


def profile(request: Request, node: int, column: str | None = None) -> dict[str, Any]:
    study = request.work.study
    choices = {entry.column: entry.label or entry.column for entry in study.dictionary if entry.role != "id"}
    column = (
        column if column in choices else next((variable.column for variable in study.profiled), next(iter(choices)))
    )
    result = {"columns": list(choices.items()), "column": column}
    try:
        table = study.node_profile(node, column)
    except ChaidError as error:  # another column can still be chosen
        return {**result, "problem": str(error)}
    answers = [
        {
            "label": str(label),
            "share": share_text(row["share"]),
            "overall": share_text(row["overall"]),
            "index": NUMBER.text(row["index"]),
            "bar": bar,
            "differs": {1: "above", -1: "below"}.get(row["differs"]),
        }
        for (label, row), bar in zip(table.iterrows(), bars(table["share"].tolist()), strict=True)
    ]
    return {**result, "answers": answers}
