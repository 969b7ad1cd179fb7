"""One table, explained: the test, the strength, and the cells that drive them."""

from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from chaid.association.columns import from_columns
from chaid.association.contingency import ContingencyTable, from_counts
from chaid.association.results import Block, ChiSquareOptions, Result
from chaid.association.samples import TableKeywords, checked_options
from chaid.association.strength import band
from chaid.errors import DataError, SettingError, listed
from chaid.statistics.validity import TOO_FEW_UNITS


def independence_test(
    table: Any,
    other: Any = None,
    *,
    data: Any = None,
    sample_weight: Any = None,
    frequency: Any = None,
    alpha: float = 0.05,
    seed: int = 0,
    **options: Unpack[TableKeywords],
) -> "IndependenceTest":
    """Test a table of counts (lists, an array or a crosstab), or two columns, for independence.

    The columns and weights are values, or names in `data`. The first column is read as a tree's predictor and the
    second as its target. The options are those of `rank_predictors`, among them `where`, `net`, `strata` and `cluster`.
    """
    settings, keywords = checked_options(options, sample_weight, frequency)
    if other is not None:
        crosstab = from_columns(data, [table, other], settings, keywords)[0][()]
    elif given := [name for name, value in {"data": data, **keywords}.items() if value is not None]:
        name = "sample_weight" if given[0] == "weight" and sample_weight is not None else given[0]
        raise SettingError(
            f"{name} needs two columns, such as ('sex', 'answer', data=frame), and not a table of counts."
        )
    else:
        crosstab = from_counts(table)
    return IndependenceTest(crosstab, ChiSquareOptions(settings.test, alpha, seed))


class IndependenceTest(Result):
    """The test of one table, with no continuity correction. Its tables of cells are pandas frames.

    With sampling weights the counts are weighted (to a mean of 1), and the test and residuals allow for the weights.
    With strata or clusters the statistic is F, on `df` and `residual_df`, and `score_p_value` is a second test.
    """

    def __init__(self, crosstab: ContingencyTable, options: ChiSquareOptions) -> None:
        counts = crosstab.counts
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
        if table.design_df is not None and table.design_df < 1:
            raise DataError(f"The table cannot be tested: {TOO_FEW_UNITS}.")
        self._doubts = table.family.cautions(table.sums)
        self.cautions += self._doubts
        self.options, self.notes, self.n = options, table.notes, round(table.counts.sum())
        self.weighted, self.has_design = table.weighted, table.blocks is not None

        outcomes = {test: table.test(test) for test in ("pearson", "likelihood-ratio")}
        self.pearson, self.likelihood_ratio = (o.statistic * (o.df if o.residual_df else 1) for o in outcomes.values())
        self.statistic, df, self.residual_df, _ = outcomes[options.test]
        self.df = df if self.weighted or self.has_design else round(df)
        self.score_p_value = table.score_p(options.test)
        self.cramers_v, self.cramers_v_corrected = table.family.strength(table.sums)
        self.strength = band(self.cramers_v)

    @cached_property
    def observed(self) -> pd.DataFrame:
        return self._cells(self._table.weights if self.weighted else self._table.counts.astype(np.int64))

    @cached_property
    def expected(self) -> pd.DataFrame:
        """The counts that the margins would give if rows and columns were independent."""
        return self._cells(self._table.expected)

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """Standardised (Pearson) residuals, (observed - expected) / √expected. Their squares add up to `pearson`."""
        residuals = (self._table.weights - self._table.expected) / np.sqrt(self._table.expected)
        if (self.weighted or self.has_design) and self.pearson:
            residuals *= np.sqrt(self.pearson / np.square(residuals).sum())
        return self._cells(residuals)

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """What each cell adds to Pearson's χ²."""
        return self.residuals**2

    @cached_property
    def adjusted_residuals(self) -> pd.DataFrame:
        """Residuals over their standard errors. Under independence, one in twenty lies beyond ±1.96."""
        return self._cells(self._table.adjusted_residuals())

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

    def _cells(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, self._table.rows, self._table.columns, copy=True)

    def _doubtful_tables(self) -> list[np.ndarray]:
        return [self._table.counts] if self._doubts else []

    def _blocks(self) -> list[Block]:
        return [
            f"{self.title}, n = {self.n:,}",
            *self._verdict(),
            f"Cramér's V = {self.cramers_v:.3f} ({self.strength}); corrected for bias, {self.cramers_v_corrected:.3f}.",
            *self._remarks(),
            ("Observed, weighted" if self.weighted else "Observed", self.observed.round(1)),
            ("Expected", self.expected.round(1 if self._table.expected.min() >= 1 else 2)),
            ("Adjusted residuals", self.adjusted_residuals.round(2) + 0.0),
        ]
