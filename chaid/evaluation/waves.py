"""A tree's training rows and other rows as two independent samples, and tests of how they differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from chaid.counting.estimates import Domains
from chaid.counting.sample import Sample
from chaid.evaluation.precision import Figures, figures, has_design
from chaid.evaluation.proportions import ALPHA, Proportions, indicator_squares, two_sided_p
from chaid.evaluation.tallies import in_groups
from chaid.targets import Family, Response
from chaid.targets.response import ratio, t_quantile
from chaid.tree.tree import BaseTree

Groups = Sequence[Sequence[int]]  # of leaves


@dataclass(frozen=True)
class Wave:
    """Some rows in a tree's leaves."""

    tree: BaseTree
    family: Family
    leaf_sums: np.ndarray
    sample: Sample | None  # None for the training rows of a model, which does not hold them

    @property
    def response(self) -> Response:
        return self.family.response(self.tree.focus)

    @property
    def cases(self) -> int:
        return round(float(self.family.cases(self.leaf_sums).sum()))

    def sums(self, groups: Groups) -> np.ndarray:
        return in_groups(self.tree, self.leaf_sums, groups, self.family)

    def counts(self, groups: Groups) -> np.ndarray:
        return self.family.cases(self.sums(groups)).round().astype(np.int64)

    def shares(self, groups: Groups) -> np.ndarray:
        weight = self.family.weight(self.sums(groups))
        return weight / weight.sum()

    def figures(self, groups: Groups) -> Figures:
        return figures(self.sums(groups), self.response, Domains.of(self.sample, self.tree.routes, groups))

    def size_effects(self, groups: Groups) -> tuple[np.ndarray, np.ndarray]:
        """The design effect of each group's share beyond Kish's, and its degrees of freedom."""
        sums, shares = self.sums(groups), self.shares(groups)
        squared = self.family.squared_weight(sums)
        variance, df = indicator_squares(squared, squared.sum(), shares), np.full(len(groups), np.inf)
        if domains := Domains.of(self.sample, self.tree.routes, groups):
            found = domains.shares()
            variance, df = (found.standard_error * self.family.weight(sums).sum()) ** 2, found.df
        return np.nan_to_num(ratio(variance, shares * (1 - shares) * squared.sum()), nan=1.0), df


def _borrows_design(then: Wave, now: Wave) -> bool:
    """A model's sums do not show its design effects, so those of the new rows stand in for them."""
    is_lacking = then.sample is None and has_design(then.tree.schema)
    return is_lacking and now.sample is not None and has_design(now.sample.schema)


def size_change_p(then: Wave, now: Wave, groups: Groups) -> np.ndarray:
    later, df = now.size_effects(groups)
    earlier = later if _borrows_design(then, now) else then.size_effects(groups)[0]
    weight = np.transpose([wave.family.weight(wave.sums(groups)) for wave in (then, now)])
    bases = [wave.family.effective_size(wave.family.grouped(wave.leaf_sums)[0]) for wave in (then, now)]
    spread = np.sqrt(np.transpose([earlier, later]) / bases)
    return two_sided_p(Proportions(weight, spread, None, df).in_pairs()[:, 1, 0], df)


def both_figures(then: Wave, now: Wave, groups: Groups) -> tuple[Figures, Figures]:
    before, after = then.figures(groups), now.figures(groups)
    if not _borrows_design(then, now):
        return before, after
    factor = np.nan_to_num(ratio(after.standard_error, now.response.standard_error(now.sums(groups))), nan=1.0)
    error = before.standard_error * factor
    return Figures(before.value, error, *then.response.interval(then.sums(groups), error, after.df), after.df), after


def rise_z(first: Figures, second: Figures) -> np.ndarray:
    """How far the second lies above the first, by Newcombe's method: the facing halves of their intervals combined."""
    gap = second.value - first.value
    rising = np.hypot(first.high - first.value, second.value - second.low)
    falling = np.hypot(first.value - first.low, second.high - second.value)
    return gap / np.maximum(np.where(gap > 0, rising, falling), 1e-100) * t_quantile(np.inf)


class RankOrder(NamedTuple):
    held: bool  # the segments still differ the way they did, and no two have significantly changed places
    correlation: float  # Spearman's, of the segments' figures then and now
    reversals: list[tuple[int, int]]  # the nodes of a segment, and of one that was below it and is now above


def order_of(nodes: Sequence[int], before: np.ndarray, now: Figures) -> RankOrder:
    """The segments come best first. Those with too few new rows for an interval are passed over."""
    seen = np.flatnonzero(np.isfinite(now.high - now.low))
    if len(seen) < 2:
        return RankOrder(len(nodes) < 2, np.nan, [])
    pairs, reversals = len(seen) * (len(seen) - 1) // 2, []
    for at, above in enumerate(seen.tolist(), 1):
        # Only a segment that lies beyond this one's interval can be significantly above it.
        risen = seen[at:][(now.value[seen[at:]] > now.high[above]) & (before[seen[at:]] < before[above])]
        p = two_sided_p(rise_z(now.take(above), now.take(risen)), np.inf) * pairs  # with Bonferroni's adjustment
        reversals += [(nodes[above], nodes[below]) for below in risen[p < ALPHA]]
    ranks = [pd.Series(values[seen]).rank() - (len(seen) + 1) / 2 for values in (before, now.value)]
    correlation = float(ratio(ranks[0] @ ranks[1], np.linalg.norm(ranks[0]) * np.linalg.norm(ranks[1])))
    return RankOrder(not reversals and _follows(before[seen], now.take(seen)), correlation, reversals)


def _follows(before: np.ndarray, now: Figures) -> bool:
    """A one-sided test of trend, new figures on old. Checking only for reversals would pass equal segments."""
    # From the interval, which unlike the standard error is not 0 for a rate of 0.
    errors = (now.high - now.low) / 2 / t_quantile(np.inf)
    precision = np.maximum(errors, 1e-6 * errors.max() or 1e-100) ** -2
    gaps = before - np.average(before, weights=precision)
    z = ratio(precision * gaps @ now.value, np.sqrt(precision @ gaps**2))
    return bool(z > 0 and two_sided_p(z, np.inf) / 2 < ALPHA)
