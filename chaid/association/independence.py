"""One table, explained: the test, the strength, and the cells that drive them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from chaid.association.columns import from_columns
from chaid.association.crosstabs import Crosstab, from_counts
from chaid.association.results import Block, Options, Result
from chaid.association.samples import checked_options, loaded
from chaid.association.strength import band, strength_of
from chaid.errors import DataError, SettingError, listed
from chaid.statistics import validity
from chaid.statistics.significance import Method, test_table


def independence_test(
    table: Any,
    other: Any = None,
    *,
    data: Any = None,
    sample_weight: Any = None,
    frequency: Any = None,
    alpha: float = 0.05,
    seed: int = 0,
    **options: Any,
) -> "IndependenceTest":
    """Test a table of counts (lists, an array or a crosstab), or two columns, for independence.

    The columns and weights are values, or names in `data`. The first column is read as a tree's predictor and the
    second as its target. The options are the tree's `test`, `max_bins`, `scales` and `bins`.
    """
    settings, reading = checked_options(options)
    if other is not None:
        strata, _ = from_columns(
            data if data is None else loaded(data, **reading), [table, other], sample_weight, frequency, settings
        )
        crosstab = strata[()]
    elif data is None and sample_weight is None and frequency is None:
        crosstab = from_counts(table)
    else:
        raise SettingError("data, sample_weight and frequency need two columns, such as ('sex', 'answer', data=frame).")
    return IndependenceTest(crosstab, Options(settings.test, alpha, seed))


class IndependenceTest(Result):
    """The test of one table, with no continuity correction. Its tables of cells are pandas frames.

    With sampling weights the counts are weighted (to a mean of 1), and the test and residuals allow for the weights.
    """

    def __init__(self, crosstab: Crosstab, options: Options) -> None:
        counts = crosstab.layout.counts(crosstab.sums)
        self.cautions = []
        for side, labels, filled in [
            ("row", crosstab.rows, counts.any(1)),
            ("column", crosstab.columns, counts.any(0)),
        ]:
            if filled.sum() < 2:
                found = f"only one {side}" if filled.any() else f"no {side}s"
                raise DataError(f"The table has {found} with cases. A test needs at least two rows and two columns.")
            if not filled.all():
                self.cautions.append(
                    f"empty {side}s are dropped, and not counted in df: {listed(labels[~filled].tolist())}"
                )
        self._table = table = crosstab.filled()
        self._counts = table.layout.counts(table.sums)
        self._doubts = validity.cautions(table.sums, table.layout)
        self.cautions += self._doubts
        self.options, self.notes, self.weighted = options, table.notes, table.layout.weighted
        self.n = round(self._counts.sum())

        pearson, ratio = (
            test_table(table.sums, Method.for_classes(table.layout.classes, test), table.layout)
            for test in ("pearson", "likelihood-ratio")
        )
        self.pearson, self.likelihood_ratio = pearson.statistic, ratio.statistic
        self.statistic = self.pearson if options.test == "pearson" else self.likelihood_ratio
        self.df = pearson.df if self.weighted else round(pearson.df)
        self.cramers_v, self.cramers_v_corrected = strength_of(table.sums, table.layout)
        self.strength = band(self.cramers_v)

    @cached_property
    def observed(self) -> pd.DataFrame:
        return self._cells(self._weights if self.weighted else self._counts.astype(np.int64))

    @cached_property
    def expected(self) -> pd.DataFrame:
        """The counts that the margins would give if rows and columns were independent."""
        return self._cells(self._expected)

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """Standardised (Pearson) residuals, (observed - expected) / √expected. Their squares add up to `pearson`."""
        residuals = (self._weights - self._expected) / np.sqrt(self._expected)
        if self.weighted and self.pearson:
            residuals *= np.sqrt(self.pearson / np.square(residuals).sum())
        return self._cells(residuals)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """What each cell adds to Pearson's χ²."""
        return self.residuals**2

    @cached_property
    def adjusted_residuals(self) -> pd.DataFrame:
        """Residuals over their standard errors. Under independence, one in twenty lies beyond ±1.96."""
        weights, total = self._weights, self._weights.sum()
        a, b = weights.sum(axis=1, keepdims=True) / total, weights.sum(axis=0, keepdims=True) / total
        variance = self._expected * (1 - a) * (1 - b)
        if self.weighted:
            # Each cell varies by its own Σw²/Σw, as in the Rao-Scott test, and reaches the others through the margins.
            squared = self._table.sums[:, b.size : 2 * b.size]
            ratio = np.divide(squared, weights, out=np.full(weights.shape, squared.sum() / total), where=weights > 0)
            variance = self._expected * ratio
            variance = (1 - 2 * a) * variance + a**2 * variance.sum(axis=0, keepdims=True)
            variance = (1 - 2 * b) * variance + b**2 * variance.sum(axis=1, keepdims=True)
        return self._cells((weights - self._expected) / np.sqrt(variance))

    def to_frame(self) -> pd.DataFrame:
        """A row for each cell, with all its figures."""
        parts = {
            "observed": self.observed,
            "expected": self.expected,
            "contribution": self.contributions,
            "residual": self.residuals,
            "adjusted_residual": self.adjusted_residuals,
        }
        sides = [labels.to_flat_index() for labels in (self._table.rows, self._table.columns)]
        cells = pd.MultiIndex.from_product(sides, names=[sides[0].name or "row", sides[1].name or "column"])
        return pd.DataFrame({name: part.to_numpy().ravel() for name, part in parts.items()}, index=cells)

    @property
    def title(self) -> str:
        rows, columns = self._table.rows, self._table.columns
        return (
            f"{rows.name} by {columns.name}" if rows.name and columns.name else f"{len(rows)} by {len(columns)} table"
        )

    @property
    def _weights(self) -> np.ndarray:
        return self._table.layout.class_weights(self._table.sums)

    @cached_property
    def _expected(self) -> np.ndarray:
        return np.outer(self._weights.sum(axis=1), self._weights.sum(axis=0)) / self._weights.sum()

    def _cells(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, self._table.rows, self._table.columns, copy=True)

    def _doubtful_tables(self) -> list[np.ndarray]:
        return [self._counts] if self._doubts else []

    def _blocks(self) -> list[Block]:
        return [
            f"{self.title}, n = {self.n:,}",
            *self._verdict(),
            f"Cramér's V = {self.cramers_v:.3f} ({self.strength}); corrected for bias, {self.cramers_v_corrected:.3f}.",
            *self._remarks(),
            ("Observed, weighted" if self.weighted else "Observed", self.observed.round(1)),
            ("Expected", self.expected.round(1 if self._expected.min() >= 1 else 2)),
            ("Adjusted residuals", self.adjusted_residuals.round(2) + 0.0),
        ]
