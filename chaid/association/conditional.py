"""Are two variables independent once others are held fixed?"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from chaid.association.columns import from_columns
from chaid.association.contingency import ContingencyTable
from chaid.association.independence import IndependenceTest
from chaid.association.results import Block, ChiSquareOptions, Result
from chaid.association.samples import TableKeywords, checked_options
from chaid.errors import DataError, SettingError, counted, unknown
from chaid.presentation.formats import P_VALUE
from chaid.statistics.significance import Significance
from chaid.statistics.validity import TOO_FEW_UNITS
from chaid.targets.nominal import Nominal


def conditional_test(
    first: Any,
    second: Any,
    given: Any,
    *,
    data: Any = None,
    sample_weight: Any = None,
    frequency: Any = None,
    alpha: float = 0.05,
    seed: int = 0,
    **options: Unpack[TableKeywords],
) -> "ConditionalTest":
    """Test two columns for independence in each stratum of `given`, and overall by the sum of their χ² and df.

    `given` is a column or a list of columns. All else is as in `independence_test`.
    """
    settings, keywords = checked_options(options, sample_weight, frequency)
    if isinstance(given, pd.DataFrame):
        given = [column for _, column in given.items()]
    is_list = isinstance(given, list | tuple) and (data is not None or all(map(np.ndim, given)))
    others = list(given) if is_list else [given]
    if not others:
        raise SettingError("given must name at least one column. For two columns alone, use independence_test.")
    strata, names = from_columns(data, [first, second, *others], settings, keywords)
    return ConditionalTest(strata, names, ChiSquareOptions(settings.test, alpha, seed))


def summed(outcomes: Iterable[Significance]) -> tuple[float, float]:
    """The χ² and df of independent tests together. An F enters as Bartlett's χ² for the same hypothesis."""
    total = total_df = 0.0
    for statistic, df, residual_df, _ in outcomes:
        if 0 < residual_df < 1:
            continue
        total += (residual_df + df / 2 - 1) * math.log1p(df * statistic / residual_df) if residual_df else statistic
        total_df += df
    return total, total_df


def _joint_f(tables: Sequence[ContingencyTable], test: str) -> tuple[float, float]:
    """Rao and Scott's F and df for the sum of the tables' χ². Units span tables, so those are not independent."""
    statistic, errors = 0.0, []
    for table in tables:
        statistic += Nominal.of_size(len(table.columns), test=test).test(table.weights).statistic
        errors.append(
            (table.residual_replicates() / np.sqrt(table.expected)[..., None]).reshape(table.expected.size, -1)
        )
    stacked = np.concatenate(errors)
    effects = stacked.T @ stacked
    return statistic / np.trace(effects), np.trace(effects) ** 2 / (effects**2).sum()


class ConditionalTest(Result):
    """The overall test. `strata` has a row for each stratum, and `stratum(...)` explains one of them in full."""

    def __init__(
        self, strata: dict[tuple[Any, ...], ContingencyTable], given: Sequence[str], options: ChiSquareOptions
    ) -> None:
        self._strata, self.options = strata, options
        tables = list(strata.values())
        self.notes, self.weighted = list(tables[0].notes), tables[0].weighted
        self.has_design = tables[0].blocks is not None
        self.title = f"{tables[0].rows.name} by {tables[0].columns.name}, given {', '.join(given)}"
        outcomes = [table.test(options.test) for table in tables]
        self.statistic, df = summed(outcomes)
        self.df = df if self.weighted else round(df)
        if (design_df := tables[0].design_df) is not None and design_df < 1:
            raise DataError(f"{self.title} cannot be tested: {TOO_FEW_UNITS}.")
        if design_df and df:
            self.statistic, self.df = _joint_f(tables, options.test)
            self.residual_df = self.df * design_df
        if not df:
            raise DataError(f"Nothing is left to test in {self.title}: in every stratum, one of the two has one value.")

        counts = [table.counts for table in tables]
        doubts = [t.family.cautions(t.sums) if test.df else [] for t, test in zip(tables, outcomes, strict=True)]
        self._tested = [table for table, test in zip(counts, outcomes, strict=True) if test.df]
        self.n = round(sum(table.sum() for table in counts))
        self.cautions = []
        if doubtful := sum(map(bool, doubts)):
            self.cautions.append(
                f"the counts are too small for the approximation in {doubtful:,} of {len(tables):,} strata"
            )
        if untested := len(tables) - len(self._tested):
            self.notes.append(
                f"in {counted(untested, 'stratum', 'strata')} one variable has one value, which adds no df"
            )
        index = pd.MultiIndex.from_tuples(list(strata), names=given)
        self.strata = pd.DataFrame(
            {
                "n": [round(table.sum()) for table in counts],
                "statistic": [test.statistic for test in outcomes],
                "df": [test.df if self.weighted or self.has_design else round(test.df) for test in outcomes],
                "p_value": [math.exp(test.log_p) for test in outcomes],
                "cramers_v": [table.family.strength(table.sums).v for table in tables],
                "caution": ["; ".join(found) or None for found in doubts],
            },
            index=index.get_level_values(0) if len(given) == 1 else index,
        )

    def stratum(self, *values: Any) -> IndependenceTest:
        """The full test of the stratum with these values of the given columns."""
        if values not in self._strata:
            raise SettingError(unknown("stratum", values[0] if len(values) == 1 else values, self.strata.index))
        return IndependenceTest(self._strata[values], self.options)

    def _doubtful_tables(self) -> list[np.ndarray]:
        return self._tested if self.cautions else []

    def _blocks(self) -> list[Block]:
        strata = self.strata.round({"statistic": 2, "df": 2, "cramers_v": 3})
        strata = strata.assign(p_value=strata["p_value"].map(P_VALUE.text)).dropna(axis=1, how="all")
        return [f"{self.title}, n = {self.n:,}", *self._verdict(), *self._remarks(), ("Each stratum", strata)]
