"""How segments differ on any columns: profiles against the whole, and crosstabs with significance letters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import cast

import numpy as np
import pandas as pd

from chaid.counting.estimates import Domains
from chaid.counting.memory import MemorySample
from chaid.counting.replicates import replicated
from chaid.counting.sample import Sample
from chaid.dictionary.variable import Variable
from chaid.evaluation.categories import LEAST_CASES, Breakdown, breakdowns
from chaid.evaluation.proportions import ALPHA, Proportions, two_sided_p
from chaid.limits import LOW_BASE
from chaid.targets.nominal import Nominal
from chaid.targets.response import ratio
from chaid.tree.tree import BaseTree

Members = Mapping[int, Sequence[int]]  # the leaves of each group, by the node that stands for it
Columns = dict[str, np.ndarray]

MOST_COMPARED = len(ascii_uppercase)  # segments that get letters, and under a design a test, whose time is their cube

PROFILE = {"n": np.int64, "share": float, "overall": float, "index": float, "z": float, "differs": np.int64}
CELLS = PROFILE | {"p": float, "letters": object}
BASES = {"n": np.int64, "effective_n": float, "low_base": bool}


def profile(sample: Sample, tree: BaseTree, variables: Sequence[Variable], members: Members) -> pd.DataFrame:
    """A row for each group, column and category. `z` is the adjusted residual: the group against all other cases."""
    groups = list(members.values())
    counted = list(breakdowns(sample, tree, variables, groups, missing=True))
    domains = Domains.of(sample, tree.routes, groups)
    columns = _joined([_cells(each, Proportions.of(each, sample, domains), ALPHA) for each in counted], PROFILE)
    index = _cell_index(counted, list(members)).reorder_levels(["node", "column", "category"])
    by_group = np.arange(len(index)).reshape(-1, len(groups)).T.ravel()
    return pd.DataFrame(columns, index).iloc[by_group]


@dataclass(frozen=True)
class Crosstab:
    """Segments against questions. The base of each question is those who answered it, and shares are weighted."""

    # By column, category and node. `differs` is +1 or -1 where the segment is above or below all the others, and
    # `letters` are those of the segments that it is above.
    cells: pd.DataFrame
    bases: pd.DataFrame  # by column and node
    tests: pd.DataFrame  # by column: the p that the segments do not differ on it at all
    letters: dict[int, str]  # by node; none where there are more segments than letters
    names: dict[int, str]

    def to_frame(self) -> pd.DataFrame:
        """The table as it is printed: a column for each segment, and a row for each base and answer."""
        headings = [f"{name} ({self.letters[node]})" if self.letters else name for node, name in self.names.items()]
        rows = {}
        for (column, category), cells in self.cells.groupby(level=["column", "category"], sort=False):
            bases = self.bases.xs(column, level="column")
            marked = (f"{n:,}{'*' * low}" for n, low in zip(bases["n"], bases["low_base"], strict=True))
            rows[column, "Unweighted base"] = [f"{bases['n'].sum():,}", *marked]
            pairs = zip(cells["share"], cells["letters"], strict=True)
            shown = ("" if math.isnan(share) else f"{share:.0%} {letters}".rstrip() for share, letters in pairs)
            rows[column, category] = [f"{cells['overall'].iloc[0]:.0%}", *shown]
        index = pd.MultiIndex.from_tuples(list(rows), names=["column", "category"])
        return pd.DataFrame(list(rows.values()), index, ["Total", *headings])

    def __repr__(self) -> str:
        return self.to_frame().to_string()


def crosstab(
    sample: Sample, tree: BaseTree, variables: Sequence[Variable], members: Members, names: dict[int, str], alpha: float
) -> Crosstab:
    groups, nodes = list(members.values()), list(members)
    letters = dict(zip(nodes, ascii_uppercase, strict=False)) if len(nodes) <= MOST_COMPARED else {}
    counted = list(breakdowns(sample, tree, variables, groups, missing=False))
    domains, cells, bases = Domains.of(sample, tree.routes, groups), [], []
    for each in counted:
        shares, cases = Proportions.of(each, sample, domains), each.cases.sum(axis=0)
        own = _cells(each, shares, alpha)
        own["letters"] = _letters(shares, cases >= LEAST_CASES, alpha) if letters else np.full(each.cases.shape, "")
        cells.append(own)
        effective = ratio(shares.bases**2, each.squared_weight.sum(axis=0))
        bases.append({"n": cases, "effective_n": effective, "low_base": cases < LOW_BASE})
    columns = pd.Index([each.variable.name for each in counted], name="column")
    return Crosstab(
        pd.DataFrame(_joined(cells, CELLS), _cell_index(counted, nodes)),
        pd.DataFrame(_joined(bases, BASES), pd.MultiIndex.from_product([columns, nodes], names=["column", "node"])),
        pd.DataFrame({"p": [_overall_p(each, sample, domains) for each in counted]}, columns),
        letters,
        names,
    )


def _cells(counted: Breakdown, shares: Proportions, alpha: float) -> Columns:
    z = shares.against_others()
    p = np.where(counted.cases.sum(axis=0) >= LEAST_CASES, two_sided_p(z, shares.df), np.nan)
    columns = {"n": counted.cases, "share": shares.shares, "overall": shares.overall}
    columns |= {"index": 100 * shares.shares / shares.overall, "z": z, "p": p}
    return columns | {"differs": np.where(p < alpha, np.sign(z), 0)}


def _letters(shares: Proportions, is_tested: np.ndarray, alpha: float) -> np.ndarray:
    """As in SPSS, p has Bonferroni's adjustment for the pairs in a row."""
    z, pairs = shares.in_pairs(), math.comb(int(is_tested.sum()), 2)
    is_above = (z > 0) & (two_sided_p(z, np.maximum.outer(shares.df, shares.df)) * pairs < alpha)
    marks = np.array(list(ascii_uppercase[: len(is_tested)]), object)
    return np.where(is_above & np.outer(is_tested, is_tested), marks, np.array("", object)).sum(axis=-1)


def _overall_p(counted: Breakdown, sample: Sample, domains: Domains | None) -> float:
    if len(counted.labels) < 2 or np.count_nonzero(counted.cases.sum(axis=0)) < 2:
        return math.nan
    family = Nominal.of_size(len(counted.labels), sample.schema.weight is not None)
    sums = [counted.weight, counted.squared_weight, counted.cases] if family.weighted else [counted.cases]
    table = np.ascontiguousarray(np.concatenate(sums).T)
    if domains is None:
        return math.exp(family.test(table).log_p)
    if domains.count > MOST_COMPARED:
        return math.nan
    categories = counted.row_categories(sample)
    places = np.zeros_like(categories)
    places[domains.rows] = domains.places
    wide, df = replicated(
        cast(MemorySample, sample), family, table, "segment", places, categories.clip(0), categories < 0
    )
    return math.exp(max(family.test(wide, df).log_p, family.score_log_p(wide)))


def _joined(parts: Sequence[Columns], types: Mapping[str, type]) -> Columns:
    return {
        name: np.concatenate([[], *(part[name].ravel() for part in parts)]).astype(kind) for name, kind in types.items()
    }


def _cell_index(counted: Sequence[Breakdown], nodes: Sequence[int]) -> pd.MultiIndex:
    columns = np.array([each.variable.name for each in counted for _ in each.labels], object)
    labels = np.array([label for each in counted for label in each.labels], object)
    keys = [columns.repeat(len(nodes)), labels.repeat(len(nodes)), np.tile(nodes, len(labels))]
    return pd.MultiIndex.from_arrays(keys, names=["column", "category", "node"])
