"""Count groups of leaves by the categories of any columns, as profiles and crosstabs show them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import cast

import numpy as np

from chaid.counting.counter import table_starts
from chaid.counting.memory import MemorySample
from chaid.counting.sample import Sample
from chaid.dictionary.variable import Variable
from chaid.growing.leaves import leaf_tables
from chaid.tree.conditions import Condition
from chaid.tree.tree import BaseTree
from chaid.tree.wording import EMPTY, MISSING, plain_branch

MOST_BANDS = 5
MOST_CATEGORIES = 20
LEAST_CASES = 5  # a rarer value could point to a person, so it is not named
LEAST_SHARE = 0.01  # likewise among many categories, since in a panel one person has several rows
OTHERS = "(all others)"


@dataclass(frozen=True)
class Breakdown:
    """One column by groups of leaves. The arrays are by category and group."""

    variable: Variable
    labels: list[str]
    category_of_code: np.ndarray  # -1 for a code that is not shown
    cases: np.ndarray
    weight: np.ndarray
    squared_weight: np.ndarray

    def row_categories(self, sample: Sample) -> np.ndarray:
        """For a sample with a design, which is always in memory."""
        return self.category_of_code[cast(MemorySample, sample).codes(self.variable)]


def is_identifying(variable: Variable, tree: BaseTree) -> bool:
    """Whether the column has so many values, for its rows, that they may be names or ids."""
    return len(variable.categories) > max(MOST_CATEGORIES, tree.schema.rows // LEAST_CASES)


def breakdowns(
    sample: Sample, tree: BaseTree, variables: Sequence[Variable], groups: Sequence[Sequence[int]], missing: bool
) -> Iterator[Breakdown]:
    """One pass counts all the columns. Without `missing`, the cases that have no value are left out."""
    family, variables = tree.family, [variable for variable in variables if not is_identifying(variable, tree)]
    if not variables:
        return
    batches = leaf_tables(sample, tree, variables, [leaf for leaves in groups for leaf in leaves])
    by_leaf = [np.stack([family.cases(t), family.weight(t), family.squared_weight(t)]) for t in batches]
    counted = np.add.reduceat(np.concatenate(by_leaf, axis=1), np.cumsum([0, *map(len, groups[:-1])]), axis=1)
    for variable, (start, end) in zip(variables, pairwise(table_starts(variables)), strict=True):
        own = counted[:, :, start:end]
        cases = own[0].sum(axis=0)
        rows = [*_rows(variable, cases), *([(MISSING, [variable.missing])] if missing else [])]
        if shown := [(label, codes) for label, codes in rows if cases[codes].any()]:
            sums = np.stack([own[:, :, codes].sum(axis=-1) for _, codes in shown], axis=1)
            category_of_code = np.full(variable.slots, -1)
            for category, (_, codes) in enumerate(shown):
                category_of_code[codes] = category
            yield Breakdown(variable, [label for label, _ in shown], category_of_code, *sums)


def band_labels(variable: Variable) -> list[str]:
    return [plain_branch(Condition(variable, *band)) for band in pairwise((-math.inf, *variable.bin_edges, math.inf))]


def _rows(variable: Variable, cases: np.ndarray) -> list[tuple[str, list[int]]]:
    """The label and the codes of each category to show, given the cases of each code."""
    if variable.scale == "continuous":
        ends = _band_ends(cases[: variable.size])
        labels = band_labels(replace(variable, bin_edges=tuple(variable.bin_edges[end - 1] for end in ends)))
        return [
            (label, [*range(*codes)]) for label, codes in zip(labels, pairwise([0, *ends, variable.size]), strict=True)
        ]
    largest = np.argsort(-cases[: variable.size], kind="stable")[:MOST_CATEGORIES].tolist()
    least = max(LEAST_CASES, LEAST_SHARE * cases.sum() if variable.size > MOST_CATEGORIES else 0)
    named = sorted(
        code for code in largest if cases[code] >= least and not (variable.pooled and code == variable.size - 1)
    )
    rows = [(variable.category_names[code] or EMPTY, [code]) for code in named]
    return [*rows, (OTHERS, sorted(set(range(variable.size)).difference(named)))]


def _band_ends(cases: np.ndarray) -> list[int]:
    """After how many bins each band but the last ends, so that the bands are about equally large."""
    if len(cases) <= MOST_BANDS:
        return [*range(1, len(cases))]
    goals = np.arange(1, MOST_BANDS) * cases.sum() / MOST_BANDS
    return sorted({int(np.abs(cases.cumsum()[:-1] - goal).argmin()) + 1 for goal in goals})
