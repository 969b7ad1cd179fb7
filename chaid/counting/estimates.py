"""Means, shares and ratios under a design with strata or clusters, with their covariance by linearisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from chaid.counting.design import Design
from chaid.counting.memory import MemorySample
from chaid.counting.routes import Routes
from chaid.counting.sample import Sample
from chaid.targets.response import ratio


@dataclass(frozen=True)
class Estimates:
    """A figure for each domain."""

    value: np.ndarray
    covariance: np.ndarray
    df: np.ndarray  # NaN for a domain in one sampling unit, and then so is its standard error

    @property
    def standard_error(self) -> np.ndarray:
        return np.where(np.isnan(self.value + self.df), np.nan, np.sqrt(self.covariance.diagonal().clip(0)))


@dataclass(frozen=True, eq=False)
class Domains:
    """Rows of a sample with a design, each in one of `count` domains, such as segments. The arrays are by row."""

    design: Design
    count: int
    places: np.ndarray  # the domain
    rows: np.ndarray  # the position in the sample
    weights: np.ndarray
    outcomes: np.ndarray

    @classmethod
    def of(cls, sample: Sample | None, routes: Routes, groups: Sequence[Sequence[int]]) -> Self | None:
        """A domain for each group of leaves. None where the sample has no design, so that its sums say all."""
        if not (isinstance(sample, MemorySample) and sample.design):
            return None
        group_of_leaf = np.repeat(np.arange(len(groups) + 1), [*map(len, groups), 1])
        return cls.by_row(sample, group_of_leaf[sample.places(routes, np.concatenate(groups).tolist())], len(groups))

    @classmethod
    def by_row(cls, sample: MemorySample, places: np.ndarray, count: int) -> Self:
        """`places` has each row's domain, or `count` where it is in none."""
        assert sample.design is not None
        design, weights = sample.design, sample.rows.weights.combined
        weights = np.ones(len(places)) if weights is None else weights
        rows, is_drawn = np.flatnonzero((places < count) & (weights > 0)), design.copies > 0
        drawn = Design(
            (is_drawn.cumsum() - 1)[design.units[rows]], design.strata[is_drawn], design.copies[is_drawn], None
        )
        return cls(drawn, count, places[rows], rows, weights[rows], sample.rows.target[rows])

    @classmethod
    def joined(cls, parts: Sequence["Domains"]) -> Self:
        """The domains of several folds, one after another. The folds' units together make up the whole design."""
        first_units = np.cumsum([0, *(len(part.design.copies) for part in parts)])
        first_places = np.cumsum([0, *(part.count for part in parts)])
        columns = [
            (p.design.units + unit, p.design.strata, p.design.copies, p.places + place, p.rows, p.weights, p.outcomes)
            for p, unit, place in zip(parts, first_units, first_places, strict=False)
        ]
        units, strata, copies, *by_row = map(np.concatenate, zip(*columns, strict=True))
        return cls(Design(units, strata, copies, None), int(first_places[-1]), *by_row)

    def grouped(self, groups: np.ndarray | None = None) -> Self:
        """With the domains put together by group number. By default all are one."""
        groups = np.zeros(self.count, np.int64) if groups is None else groups
        return replace(self, count=int(groups.max()) + 1, places=groups[self.places])

    def means(self, values: np.ndarray, base: np.ndarray | bool = True) -> Estimates:
        """Each domain's weighted mean, over the rows that `base` marks."""
        return self.ratios(values * base, base)

    def ratios(self, top: np.ndarray, bottom: np.ndarray | bool) -> Estimates:
        """Each domain's weighted total of one value over that of another, which is never negative."""
        cell_of_row, places, _ = self._cells
        tops, bottoms = (np.bincount(cell_of_row, self.weights * values) for values in (top, bottom))
        whole = np.bincount(places, bottoms, self.count)
        value = ratio(np.bincount(places, tops, self.count), whole)
        errors = np.nan_to_num(ratio(tops - value[places] * bottoms, whole[places]))
        return Estimates(value, self._covariance(errors), self._df(bottoms > 0))

    def shares(self) -> Estimates:
        """Each domain's share of them all."""
        cell_of_row, places, _ = self._cells
        totals = np.bincount(cell_of_row, self.weights)
        value = np.bincount(places, totals, self.count) / totals.sum()
        slopes = (np.eye(self.count) - value[:, None]) / totals.sum()
        df = self.grouped().means(self.weights).df
        return Estimates(value, slopes @ self._covariance(totals) @ slopes.T, df.repeat(self.count))

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A cell is one domain's rows in one unit. Each row's cell, and each cell's domain and unit."""
        units = len(self.design.copies)
        keys, cell_of_row = np.unique(self.places * units + self.design.units, return_inverse=True)
        return cell_of_row, keys // units, keys % units

    def _covariance(self, totals: np.ndarray) -> np.ndarray:
        """Of the domains' totals, given those of the cells."""
        from scipy import sparse  # slow to import, and only a design needs it

        (_, places, units), design = self._cells, self.design
        products = []
        for owners, factors in zip((units, design.strata[units]), design.factors, strict=True):
            table = sparse.csr_array((totals * np.sqrt(factors[owners]), (places, owners)), (self.count, len(factors)))
            products.append((table @ table.T).toarray())
        return products[0] - products[1]

    def _df(self, is_filled: np.ndarray) -> np.ndarray:
        """The units of a domain's filled cells, less their strata; at least 1 where there are two units."""
        places, units, design = self._cells[1][is_filled], self._cells[2][is_filled], self.design
        present = np.bincount(places, design.copies[units], self.count)
        strata = np.unique(places * len(design.sizes) + design.strata[units]) // len(design.sizes)
        return np.where(present > 1, np.maximum(present - np.bincount(strata, minlength=self.count), 1), np.nan)
