"""z tests of a category's share between groups, which respect weights, strata and clusters."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from chaid.counting.estimates import Domains
from chaid.counting.sample import Sample
from chaid.evaluation.categories import LEAST_CASES, Breakdown
from chaid.targets.response import ratio

ALPHA = 0.05


def two_sided_p(z: np.ndarray, df: np.ndarray | float) -> np.ndarray:
    from scipy.special import stdtr  # slow to import, and scoring with a study file does not need it

    return 2 * stdtr(df, -np.abs(z))


@dataclass(frozen=True)
class Proportions:
    """Arrays by category and group. With no weights, the tests are the usual ones, which pool the shares."""

    weight: np.ndarray
    spread: np.ndarray  # a share's standard error over √(p(1 - p)): one over the root of its effective base
    correlation: np.ndarray | None  # between groups, which may share clusters
    df: np.ndarray  # by group

    @classmethod
    def of(cls, counted: Breakdown, sample: Sample, domains: Domains | None) -> Self:
        weight, squared = counted.weight, counted.squared_weight
        overall = weight.sum(axis=1, keepdims=True) / weight.sum()
        # A category whose cases weigh more than most varies more than its share alone would say.
        inflation = ratio(indicator_squares(squared.sum(axis=1, keepdims=True), squared.sum(), overall), squared.sum())
        variance = ratio(inflation, overall * (1 - overall)) * ratio(squared.sum(axis=0), weight.sum(axis=0) ** 2)
        if domains is None:
            return cls(weight, np.sqrt(variance), None, np.full(weight.shape[1], np.inf))

        categories, bases = counted.row_categories(sample)[domains.rows], weight.sum(axis=0)
        found = [domains.means(categories == category, categories >= 0) for category in range(len(weight))]
        covariance = np.array([each.covariance for each in found])
        designed = np.diagonal(covariance, axis1=1, axis2=2)
        effect = ratio(designed * bases**2, indicator_squares(squared, squared.sum(axis=0), ratio(weight, bases)))
        # A design effect that rests on a few cases may raise a variance, but not lower it.
        is_known = np.minimum(counted.cases, counted.cases.sum(axis=0) - counted.cases) >= LEAST_CASES
        is_known &= (designed > 0) & np.isfinite(found[0].df)
        errors = np.sqrt(np.where(is_known, designed, np.inf))
        correlation = covariance / errors[:, :, None] / errors[:, None, :]
        correlation[:, *np.diag_indices(domains.count)] = 1
        return cls(weight, np.sqrt(variance * np.where(is_known, effect, np.fmax(effect, 1))), correlation, found[0].df)

    @property
    def bases(self) -> np.ndarray:
        return self.weight.sum(axis=0)

    @property
    def shares(self) -> np.ndarray:
        return ratio(self.weight, self.bases)

    @property
    def overall(self) -> np.ndarray:
        return np.broadcast_to(self.weight.sum(axis=1, keepdims=True) / self.weight.sum(), self.weight.shape)

    def against_others(self) -> np.ndarray:
        """Each group against all the others, which is the adjusted residual."""
        spread = np.nan_to_num(self.spread)
        parts = spread * self.bases / self.bases.sum()
        with_all = parts if self.correlation is None else np.einsum("cst,ct->cs", self.correlation, parts)
        variance = spread**2 - 2 * spread * with_all + (parts * with_all).sum(axis=1, keepdims=True)
        variance = np.where(self.bases < self.bases.sum(), variance.clip(0), np.nan)
        return ratio(self.shares - self.overall, np.sqrt(variance * self.overall * (1 - self.overall)))

    def in_pairs(self) -> np.ndarray:
        """By category, then a group, then the group that it is compared with."""
        one, other = np.s_[..., :, None], np.s_[..., None, :]
        pooled = ratio(self.weight[one] + self.weight[other], self.bases[one] + self.bases[other])
        shared = 0 if self.correlation is None else self.correlation * self.spread[one] * self.spread[other]
        variance = pooled * (1 - pooled) * (self.spread[one] ** 2 + self.spread[other] ** 2 - 2 * shared)
        return ratio(self.shares[one] - self.shares[other], np.sqrt(variance.clip(0)))


def indicator_squares(inside: np.ndarray, whole: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Σw²(x - p)² for an indicator x, given Σw² of the cases that have it and of all."""
    return np.maximum(inside * (1 - share) ** 2 + (whole - inside) * share**2, 0)
