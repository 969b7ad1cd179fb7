"""What an analyst looks at before an edit: the nodes, each candidate's groups, and one predictor's categories."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chaid.counting.counter import table_starts
from chaid.counting.sample import Sample
from chaid.dictionary.values import as_text, native
from chaid.dictionary.variable import Variable
from chaid.errors import SettingError, unknown
from chaid.evaluation.categories import band_labels
from chaid.evaluation.gains import has_index
from chaid.evaluation.tallies import node_table
from chaid.limits import LOW_BASE
from chaid.targets.response import ratio
from chaid.tree.conditions import branch_conditions
from chaid.tree.names import segments_of
from chaid.tree.nodes import Node, Split
from chaid.tree.tree import BaseTree
from chaid.tree.wording import EMPTY, MISSING, plain_branch


def node_figures(tree: BaseTree) -> pd.DataFrame:
    nodes, response, log_alpha = tree.nodes, tree.response, math.log(tree.settings.alpha_split)
    segments = {leaf: segment for segment in segments_of(tree) for leaf in segment.nodes}
    sizes = _sizes(tree, tree.sums, nodes[0])
    table = {
        "parent": pd.array([node.parent for node in nodes], "Int64"),
        "id": tree.ids,
        **sizes,
        "index": 100 * ratio(sizes[response.name], sizes[response.name][0] if has_index(tree, response) else np.nan),
        "low_base": sizes["n"] < LOW_BASE,
        "significant": pd.array([node.split and node.split.log_p <= log_alpha for node in nodes], "boolean"),
        "locked": [tree.is_locked(node.number) for node in nodes],
        "edited": [node.split is not None and node.split.edited for node in nodes],
        "segment": pd.array([segments[n].number if n in segments else None for n in range(len(nodes))], "Int64"),
        "name": [segments[n].name if n in segments else None for n in range(len(nodes))],
    }
    return pd.DataFrame(table, pd.RangeIndex(len(nodes), name="node"))


def previews(sample: Sample, tree: BaseTree, node: Node, most: int | None) -> pd.DataFrame:
    """`node` has its candidates."""
    found, family = node.candidates, tree.family
    offers = [] if found is None else [found.split(at) for at in found.ranking(tree.settings.select_by)]
    splits = [split for split in offers if split is not None][:most]
    variables = [split.variable for split in splits]
    table, keys, sums = node_table(sample, tree, node.number, variables), [], [np.zeros((0, family.width))]
    labels: list[str] = []
    for split, start in zip(splits, table_starts(variables), strict=False):
        sums.append(family.grouped(table[start:], np.array(split.branches)))
        labels += map(plain_branch, branch_conditions(split, family.cases(sums[-1]).tolist()))
        keys += [(split.variable.name, branch) for branch in range(split.branch_count)]
    index = pd.MultiIndex.from_tuples(keys, names=["predictor", "branch"])
    return pd.DataFrame({"label": labels, **_sizes(tree, np.concatenate(sums), node)}, index)


def categories(sample: Sample, tree: BaseTree, node: Node, predictor: str, bins: int | None) -> pd.DataFrame:
    known = {variable.name: variable for variable in tree.schema.predictors}
    if predictor not in known:
        raise SettingError(unknown("predictor", predictor, known))
    variable = known[predictor]
    split = node.split if node.split is not None and node.split.variable.name == predictor else None
    values: list[Any]
    if variable.scale == "continuous":
        finer = sample.learn([predictor], replace(tree.settings, bins={predictor: bins})).predictors if bins else ()
        edges = {*(finer[0] if finer else variable).bin_edges, *(split.variable.bin_edges if split else ())}
        variable = replace(variable, bin_edges=tuple(sorted(edges)))
        labels, values = band_labels(variable), [*variable.bin_edges, None]
    else:
        labels, values = [name or EMPTY for name in variable.category_names], list(variable.categories)
    if variable.kind in ("date", "duration"):
        values = [None if value is None else as_text(native(value, variable.kind)) for value in values]
    sums = node_table(sample, tree, node.number, [variable])[: variable.missing + 1]
    table = {
        "label": [*labels, MISSING],
        "value": pd.Series([*values, None], dtype=object),
        **_sizes(tree, sums, node),
        "branch": pd.array(_children(tree, node, split, variable) if split else [None] * len(sums), "Int64"),
    }
    return pd.DataFrame(table, pd.RangeIndex(len(sums), name="code"))[tree.family.cases(sums) > 0]


def _children(tree: BaseTree, node: Node, split: Split, variable: Variable) -> list[int]:
    """The child that each code of the variable goes to. The split may have the column in other bins."""
    *routing, missing, _ = split.routing([tree.nodes[child].n for child in node.children])
    if split.variable.scale == "continuous":
        upper = variable.categories or (*variable.bin_edges, math.inf)
        routing = [routing[code] for code in np.searchsorted(split.variable.bin_edges, upper)]
    return [node.children[branch] for branch in (*routing, missing)]


def _sizes(tree: BaseTree, sums: np.ndarray, whole: Node) -> dict[str, Any]:
    family, response = tree.family, tree.response
    cases, share = family.cases(sums).round().astype(np.int64), family.weight(sums) / whole.weight
    return {"n": cases, "share": share, response.name: response.value(sums)}
