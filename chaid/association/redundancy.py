"""How the predictors relate to each other, and which of them only echo a stronger one."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Unpack

import numpy as np
import pandas as pd

from chaid.association.conditional import summed
from chaid.association.ranking import columns_by_name, rank_sample
from chaid.association.results import log_p_of
from chaid.association.samples import TableKeywords, batches_of, checked_options, loaded, no_target, tables_of
from chaid.association.strength import MODERATE, checked_v
from chaid.counting.counter import table_starts
from chaid.counting.sample import Sample
from chaid.dictionary.variable import Variable
from chaid.evaluation.options import checked_alpha
from chaid.sources import open_sample
from chaid.statistics.strength import cramers_v
from chaid.targets import Family, family_of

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
    **options: Unpack[TableKeywords],
) -> pd.DataFrame:
    """Cramér's V between all columns of a frame or file, or with `corrected` its bias-corrected form.

    Columns are coded as a tree's predictors. One that a tree leaves out has NaN, and its reason in `attrs["left_out"]`.
    """
    settings, keywords = checked_options(options, sample_weight, frequency)
    data = loaded(X, keywords)
    sample = open_sample(data, no_target(data.outline.rows), settings, predictors, exclude=exclude, **keywords)
    variables, family = sample.schema.predictors, family_of(sample.schema)
    matrix = np.eye(len(variables))
    for row, variable in enumerate(variables):
        related = _related(sample, variables[row + 1 :], variable, 0.0)
        strengths = [_corrected(table, family) if corrected else v for _, v, table in related]
        matrix[row, row + 1 :] = matrix[row + 1 :, row] = strengths
    names, offered = [variable.name for variable in variables], list(columns_by_name(sample.schema))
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
    **options: Unpack[TableKeywords],
) -> pd.DataFrame:
    """A row for each predictor that only echoes a stronger one. The input is that of `rank_predictors`.

    It does so if the corrected V between the two is at least `min_v`, and if given the stronger one it is no longer
    significant at `alpha`, or keeps under a tenth of its χ². The figures are those of that conditional test.
    """
    settings, keywords = checked_options(options, sample_weight, frequency)
    min_v, alpha = checked_v("min_v", min_v), checked_alpha(alpha)
    sample = open_sample(X, y, settings, predictors, exclude=exclude, **keywords)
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
    family = family_of(sample.schema, test)
    by_name = {variable.name: variable for variable in sample.schema.predictors}
    waiting = [by_name[name] for name in ranked]
    alone = {
        variable: summed([family.test(table)])
        for variable, (table,) in zip(waiting, tables_of(sample, waiting), strict=True)
    }
    echoes, found = {}, 1
    while waiting and found != enough:
        stronger, *weaker = waiting
        for variable, v, table in _related(sample, weaker, stronger, min_v):
            if _corrected(table, family) < min_v:
                continue
            statistic, df = summed(family.test(stratum) for stratum in table)
            p = math.exp(log_p_of(statistic, df, 0.0))
            own, own_df = alone[variable]
            if p > alpha or statistic - df < LEAST_SHARE_KEPT * (own - own_df):
                echoes[variable.name] = stronger.name, v, statistic, df, p
        waiting, found = [variable for variable in weaker if variable.name not in echoes], found + 1
    names = pd.Index([name for name in ranked if name in echoes], name="predictor")
    return pd.DataFrame([echoes[name] for name in names], names, ["echoes", "cramers_v", "statistic", "df", "p_value"])


def _related(
    sample: Sample, variables: Sequence[Variable], given: Variable, min_v: float
) -> Iterator[tuple[Variable, float, np.ndarray]]:
    """Each variable whose V with `given` is at least `min_v`, with that V and its table by the codes of `given`."""
    for batch, tables in batches_of(sample, variables, given):
        starts, weights = table_starts(batch), family_of(sample.schema).weight(tables)
        by_given, by_code = weights[:, : starts[1]].sum(axis=1), weights.sum(axis=0)
        expected = np.outer(by_given, by_code) / by_given.sum()
        terms = ((weights - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=0)
        sides = np.minimum(np.add.reduceat(by_code > 0, starts[:-1], dtype=int), np.count_nonzero(by_given)) - 1
        strengths = np.sqrt(np.add.reduceat(terms, starts[:-1]) / by_given.sum() / np.maximum(sides, 1))
        for at in np.flatnonzero(strengths >= min_v).tolist():
            yield batch[at], min(strengths.item(at), 1.0), tables[:, starts[at] : starts[at + 1]]


def _corrected(table: np.ndarray, family: Family) -> float:
    """The target is summed away, and the codes take the place of its classes."""
    return cramers_v(family.totals(table).transpose(0, 2, 1).reshape(len(table), -1), table.shape[1]).corrected
