"""Nodes, their splits, and the candidates that lost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from chaid.counting.routes import Fork, Routes
from chaid.dictionary.variable import Variable
from chaid.targets import Family

# A candidate's figures. BRANCHES is 0 where the node has one of its categories or bins, and 1 where no split is left.
BRANCHES, STATISTIC, DF, RESIDUAL_DF, RAW_LOG_P, LOG_P = range(FIGURES := 6)


class Stop(StrEnum):
    PURE = "pure"
    MAX_DEPTH = "max_depth"
    TOO_SMALL = "min_samples_split"
    NO_VARIATION = "no_variation"
    ONE_BIN = "one_bin"  # no predictor has two categories or bins in the node, though a number may vary within its bin
    NO_SPLIT = "min_samples_leaf"
    FIRST_SPLIT = "first_split"
    NOT_SIGNIFICANT = "not_significant"
    TOO_FEW_UNITS = "too_few_units"  # sampling units, for a test under the design
    MAX_LEAF_NODES = "max_leaf_nodes"
    PRUNED = "pruned"
    NOT_GROWN = "not_grown"  # a child of a split made by hand


@dataclass(frozen=True)
class Split:
    """A grouping of one variable's codes, with its test."""

    variable: Variable
    branches: tuple[int, ...]  # for each category or bin and then missing: its branch, or -1 if the node had none
    statistic: float
    df: float
    residual_df: float  # 0 unless the statistic is F
    raw_log_p: float
    log_p: float  # adjusted
    edited: bool = False  # chosen by the analyst
    sizes: tuple[int, ...] = ()  # the node's cases for each entry of `branches`; none where it is only a candidate

    @property
    def p_value(self) -> float:
        return math.exp(self.log_p)

    @property
    def branch_count(self) -> int:
        return max(self.branches) + 1

    def with_sizes(self, sizes: tuple[int, ...]) -> "Split":
        """As `dataclasses.replace` would give it, which is too slow for every split of a deep tree."""
        split = object.__new__(Split)
        vars(split).update(vars(self), sizes=sizes)
        return split

    def routing(self, sizes: Sequence[int]) -> list[int]:
        """The branch for every code, unseen included, given the branches' sizes. All scoring follows this one rule."""
        largest = sizes.index(max(sizes))
        *values, missing = self.branches
        if self.variable.ordered:
            upper = next((branch for branch in reversed(values) if branch >= 0), largest)
            for code in reversed(range(len(values))):
                upper = values[code] = values[code] if values[code] >= 0 else upper
        return [largest if branch < 0 else branch for branch in (*values, missing, -1)]


def keeps_order(branches: Sequence[int]) -> bool:
    """Whether each branch is a run of neighbouring codes, missing aside."""
    in_order = [branch for branch in branches[:-1] if branch >= 0]
    return in_order == sorted(in_order)


@dataclass(eq=False, slots=True)
class Candidates:
    """Every predictor's best grouping at one node, kept in arrays because few are ever looked at."""

    variables: Sequence[Variable]
    starts: Sequence[int]  # where each variable's codes start in `branches`
    branches: np.ndarray
    figures: np.ndarray  # by variable

    def split(self, position: int) -> Split | None:
        count, *figures = self.figures[position].tolist()
        if count < 2:
            return None
        branches = self.branches[self.starts[position] : self.starts[position + 1] - 1].tolist()
        return Split(self.variables[position], tuple(branches), *figures)

    @property
    def offers(self) -> int:
        """How many variables offer a split."""
        return int(np.count_nonzero(self.figures[:, BRANCHES] > 1))

    def best(self, select_by: str) -> Split | None:
        return self.split(int(best_predictors(self.figures, select_by)))

    def ranking(self, select_by: str) -> list[int]:
        """The variables' positions, best first. Those that offer no split come last."""
        best = int(best_predictors(self.figures, select_by))
        # Ties keep the order of the columns, however the sums were rounded.
        merit = [float(f"{value:.10g}") for value in _merit(self.figures, select_by).tolist()]
        return [best, *(at for at in np.argsort(merit, kind="stable").tolist() if at != best)]


def _merit(figures: np.ndarray, select_by: str) -> np.ndarray:
    """Lower is better."""
    # Adjusted p-values that are capped at 1 would all tie. They come last, in the order of their raw p.
    log_p = np.where(figures[..., LOG_P] < 0, figures[..., LOG_P], 1 / (1 - figures[..., RAW_LOG_P]))
    merit = log_p if select_by == "p-value" else -figures[..., STATISTIC]
    return np.where(figures[..., BRANCHES] > 1, merit, np.inf)


def best_predictors(figures: np.ndarray, select_by: str) -> np.ndarray:
    """The best predictor of each node. Of those that only rounding tells apart, the first."""
    merit = _merit(figures, select_by)
    least = merit.min(axis=-1, keepdims=True)
    return np.argmax(merit <= np.maximum(least * (1 - 1e-9), least * (1 + 1e-9)) + 1e-12, axis=-1)


@dataclass(eq=False, slots=True)
class Node:
    number: int
    parent: int | None
    depth: int
    n: int  # cases: rows, with frequencies counted and sampling weights not
    sums: np.ndarray
    family: Family
    split: Split | None = None
    children: tuple[int, ...] = ()  # one for each branch
    stop: Stop | None = None
    candidates: Candidates | None = None  # None where the node stopped before any search
    id: str | None = None  # set once an edit has touched the tree; read `BaseTree.ids`
    name: str | None = None  # the analyst's. It counts only while the node is a leaf
    locked: bool = False

    @property
    def weight(self) -> float:
        """Its sum of sampling weights, which average 1 over the whole tree; n where there are none."""
        return float(self.family.weight(self.sums))

    @property
    def counts(self) -> np.ndarray:
        """Its cases of each class, unweighted."""
        return self.family.counts(self.sums).astype(np.int64)

    @property
    def shares(self) -> np.ndarray:
        """Its weighted share of each class."""
        return self.family.shares(self.sums)

    @property
    def mean(self) -> float:
        return float(self.family.mean(self.sums))

    @property
    def std(self) -> float:
        return float(self.family.std(self.sums))


def routes_of(nodes: Sequence[Node]) -> Routes:
    return Routes(len(nodes), forks_of(nodes, nodes))


def forks_of(parents: Sequence[Node], nodes: Sequence[Node]) -> list[Fork]:
    """The splits of `parents`, which are some of a tree's `nodes`."""
    forks = []
    for node in parents:
        if node.split is not None:
            routing = node.split.routing([nodes[child].n for child in node.children])
            forks.append(Fork(node.number, node.split.variable, [node.children[branch] for branch in routing]))
    return forks
