"""How the predictors relate to each other, and which of them only echo a stronger one."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from chaid.association.conditional import summed
from chaid.association.ranking import rank_sample
from chaid.association.results import checked_alpha, chi_square_log_p
from chaid.association.samples import checked_options, loaded, no_target, tables_of
from chaid.association.strength import MODERATE, Strength, checked_v, strength_of
from chaid.counting import sums
from chaid.counting.sample import Sample, layout_of
from chaid.counting.sums import Layout
from chaid.sources import open_sample
from chaid.statistics.significance import Method, test_table

# On large data even a near copy adds something significant. It is an echo still if it keeps less of its χ² than this.
LEAST_SHARE_KEPT = 0.1


def association_matrix(
    X: Any,
    *,
    predictors: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
    sample_weight: Any = None,
    frequency: Any = None,
    corrected: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Cramér's V between all columns of a frame or file, or with `corrected` its bias-corrected form.

    Columns are coded as a tree's predictors. One that a tree leaves out has NaN, and its reason in `attrs["left_out"]`.
    """
    settings, reading = checked_options(options)
    frame = loaded(X, **reading)
    sample = open_sample(frame, no_target(frame.rows), settings, predictors, sample_weight, frequency, exclude)
    variables, layout = sample.schema.predictors, layout_of(sample.schema)
    matrix = np.eye(len(variables))
    for row, variable in enumerate(variables):
        for column, table in enumerate(tables_of(sample, variables[row + 1 :], variable), row + 1):
            strength = _between(table, layout)
            matrix[row, column] = matrix[column, row] = strength.corrected if corrected else strength.v
    names, offered = [variable.name for variable in variables], list(sample.schema.columns)
    result = pd.DataFrame(matrix, names, names).reindex(index=offered, columns=offered)
    result.attrs = {"left_out": dict(sample.schema.columns_left_out)}
    return result


def redundant_predictors(
    X: Any,
    y: Any,
    *,
    predictors: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
    sample_weight: Any = None,
    frequency: Any = None,
    min_v: float = MODERATE,
    alpha: float = 0.05,
    **options: Any,
) -> pd.DataFrame:
    """A row for each predictor that only echoes a stronger one. The input is that of `rank_predictors`.

    It does so if the corrected V between the two is at least `min_v`, and if given the stronger one it is no longer
    significant at `alpha`, or keeps under a tenth of its χ². The figures are those of that conditional test.
    """
    settings, reading = checked_options(options)
    min_v, alpha = checked_v("min_v", min_v), checked_alpha(alpha)
    sample = open_sample(X, y, settings, predictors, sample_weight, frequency, exclude, **reading)
    ranked = rank_sample(sample, test=settings.test).dropna(subset="p_value").index
    return find_echoes(sample, list(ranked), settings.test, min_v, alpha)


def find_echoes(
    sample: Sample,
    ranked: Sequence[str],
    test: str = "pearson",
    min_v: float = MODERATE,
    alpha: float = 0.05,
    enough: int | None = None,
) -> pd.DataFrame:
    """Go down the ranking, with a pass for each predictor that is no echo itself, until there are `enough` of those."""
    layout, method = layout_of(sample.schema), Method.for_target(sample.schema.target, test)
    by_name = {variable.name: variable for variable in sample.schema.predictors}
    waiting = [by_name[name] for name in ranked]
    alone = {
        variable: summed([test_table(table, method, layout)])
        for variable, (table,) in zip(waiting, tables_of(sample, waiting), strict=True)
    }
    echoes, found = {}, 1
    while waiting and found != enough:
        stronger, *weaker = waiting
        for variable, table in zip(weaker, tables_of(sample, weaker, stronger), strict=True):
            related = _between(table, layout)
            if related.corrected < min_v:
                continue
            statistic, df = summed(test_table(stratum, method, layout) for stratum in table)
            p = math.exp(chi_square_log_p(statistic, df))
            own, own_df = alone[variable]
            if p > alpha or statistic - df < LEAST_SHARE_KEPT * (own - own_df):
                echoes[variable.name] = stronger.name, related.v, statistic, df, p
        waiting, found = [variable for variable in weaker if variable.name not in echoes], found + 1
    names = pd.Index([name for name in ranked if name in echoes], name="predictor")
    return pd.DataFrame([echoes[name] for name in names], names, ["echoes", "cramers_v", "statistic", "df", "p_value"])


def _between(table: np.ndarray, layout: Layout) -> Strength:
    """The strength between strata and codes: the target is summed away, and the codes take the place of its classes."""
    strata, codes, _ = table.shape
    if layout.classes:
        parts = table.reshape(strata, codes, -1, layout.classes).sum(axis=-1)
    else:
        parts = table[..., [sums.WEIGHT, sums.SQUARED_WEIGHT, sums.CASES] if layout.weighted else [sums.WEIGHT]]
    return strength_of(parts.transpose(0, 2, 1).reshape(strata, -1), Layout(codes, layout.weighted))
