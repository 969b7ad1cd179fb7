"""The table of segments."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from chaid.counting.estimates import Domains
from chaid.evaluation.gains import gain_columns, node_index, profits
from chaid.evaluation.money import Money
from chaid.evaluation.precision import figures, has_design
from chaid.evaluation.selection import allowing_for_selection
from chaid.evaluation.tallies import in_groups, leaf_numbers, ranked_members
from chaid.evaluation.validation import Validation
from chaid.limits import LOW_BASE
from chaid.targets import Response
from chaid.tree.names import segments_of
from chaid.tree.tree import BaseTree
from chaid.tree.wording import rule_text

RARE = 0.1


class Segmented(ABC):
    """What a tree says about its segments, whichever rows it is held against."""

    @property
    @abstractmethod
    def tree(self) -> BaseTree: ...

    @property
    def response(self) -> Response:
        return self.tree.response

    @property
    def focus(self) -> Any:
        """The class that segments are ranked by; None for a continuous target."""
        return None if self.tree.focus is None else self.tree.classes.tolist()[self.tree.focus]

    @property
    def members(self) -> dict[int, tuple[int, ...]]:
        """Each segment's leaves, best segment first."""
        return ranked_members(self.tree)

    @property
    def names(self) -> dict[int, str]:
        """Each segment's name, by node."""
        return {min(segment.nodes): segment.name for segment in segments_of(self.tree)}

    @property
    def is_rare(self) -> bool:
        """Whether the focus is so rare that accuracy says nothing, and the tree is to be judged by its lift."""
        tree = self.tree
        if tree.focus is None:
            return False
        return bool(tree.shares[0, tree.focus] < RARE or tree.focus not in tree.predicted_codes[leaf_numbers(tree)])


def describing_columns(tree: BaseTree) -> dict[str, Any]:
    segments = segments_of(tree)
    rules = [[rule_text(tree.rule(leaf)) for leaf in segment.nodes] for segment in segments]
    return {
        "rank": np.array([segment.number for segment in segments]),
        "name": [segment.name for segment in segments],
        "rule": [each[0] if len(each) == 1 else " or ".join(f"({rule})" for rule in each) for each in rules],
    }


def segment_table(validation: Validation, money: Money | None) -> pd.DataFrame:
    tree, members = validation.tree, ranked_members(validation.tree)
    family, response, groups = tree.family, tree.response, list(members.values())
    sums = in_groups(tree, tree.sums[leaf_numbers(tree)], groups)
    gains = gain_columns(tree, family, sums, response)
    found = figures(sums, response, _training_domains(validation, groups))
    low, high = allowing_for_selection(tree, groups, sums, found)
    overall = response.value(tree.nodes[0].sums)
    table = {
        **describing_columns(tree),
        **{name: gains[name] for name in ("n", "weighted_n", "share", response.name) if name in gains},
        "standard_error": found.standard_error,
        "low": low,
        "high": high,
        **{name: gains[name] for name in ("index", "cumulative_share", "cumulative_gain")},
        "low_base": gains["n"] < LOW_BASE,
        "differs": ((low > overall).astype(np.int64) - (high < overall)) * (len(groups) > 1),
        "leaves": groups,
    }
    if family.weighted:
        table["population"] = gains["share"] * _population(validation)
    if validation.held_out is not None:
        sums = in_groups(tree, validation.held_out.sums, groups)
        held = figures(sums, response, Domains.of(validation.resampling.held_out, tree.routes, groups))
        table["holdout_n"] = family.cases(sums).round().astype(np.int64)
        table["holdout_share"] = family.weight(sums) / family.weight(sums).sum()
        table |= {f"holdout_{response.name}": held.value, "holdout_low": held.low, "holdout_high": held.high}
    if money is not None:
        table |= profits(validation.training, money)[["profit", "roi", "contact"]]
    return pd.DataFrame(table, node_index(members))


def overall_figures(validation: Validation) -> pd.Series:
    tree, response = validation.tree, validation.tree.response
    found = figures(tree.sums[:1], response, _training_domains(validation, [leaf_numbers(tree)]))
    row = {"n": tree.nodes[0].n, "share": 1.0, response.name: found.value[0], "standard_error": found.standard_error[0]}
    return pd.Series(row | {"low": found.low[0], "high": found.high[0]})


def _training_domains(validation: Validation, groups: Sequence[Sequence[int]]) -> Domains | None:
    """Without a design the tree's sums will do, so the rows of a study that was opened need not be coded."""
    tree = validation.tree
    return Domains.of(validation.resampling.training, tree.routes, groups) if has_design(tree.schema) else None


def _population(validation: Validation) -> float:
    """The sum of the weights as they stand in the data, the hold-out's too. Scaled, they average 1."""
    tree, held_out = validation.tree, validation.held_out
    return tree.schema.weight_scale * (tree.nodes[0].n + (tree.family.cases(held_out.sums).sum() if held_out else 0))
