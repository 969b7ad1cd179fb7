"""Rank predictors by the test of each one's whole, unmerged table against the target."""

import math
from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd

from chaid.association.adjusting import adjusted_p, check_adjustment
from chaid.association.samples import TableKeywords, checked_options, tables_of
from chaid.association.strength import band
from chaid.counting.replicates import Replicator, replicator_for
from chaid.counting.routes import Routes
from chaid.counting.sample import Sample
from chaid.dictionary.schema import Schema
from chaid.dictionary.variable import Variable
from chaid.errors import SettingError, unknown
from chaid.settings import Settings
from chaid.sources import open_sample
from chaid.statistics.validity import TOO_FEW_UNITS
from chaid.targets import Family, family_of

ORDERS = ("p-value", "cramers_v")
FIGURES = ["categories", "statistic", "df", "residual_df", "log10_p", "safe_p", "cramers_v", "cramers_v_corrected"]


def rank_predictors(
    X: Any,
    y: Any,
    *,
    predictors: Iterable[str] | None = None,
    exclude: Iterable[str] = (),
    sample_weight: Any = None,
    frequency: Any = None,
    adjust: str | None = "holm",
    sort_by: str = "p-value",
    **options: Unpack[TableKeywords],
) -> pd.DataFrame:
    """Test each column of X against y, and list them best first.

    X is any source that `chaid.grow` takes. `y`, `sample_weight` and `frequency` are values, or names of its columns.
    Numbers are binned and missing values kept, as in a tree. `rank_sample` describes the result.
    The options are those of `grow` that bear on a table: `dictionary`, `where`, `net`, `weight`, `strata`, `cluster`,
    `test`, `preset`, `max_bins`, `scales`, `bins`, `scores`, and how to read a file.
    """
    settings, keywords = checked_options(options, sample_weight, frequency)
    _check(adjust, sort_by)
    sample = open_sample(X, y, settings, predictors, exclude=exclude, **keywords)
    return rank_sample(sample, test=settings.test, adjust=adjust, sort_by=sort_by)


def rank_sample(
    sample: Sample, *, test: str = "pearson", adjust: str | None = "holm", sort_by: str = "p-value"
) -> pd.DataFrame:
    """A row for each column that was offered, best first, from one pass over the rows.

    `p_value` is raw, and `p_adjusted` allows for the number of predictors, by "holm" or "benjamini-hochberg".
    The order follows `log10_p`, which does not underflow, or with `sort_by="cramers_v"` the strength.
    A column that was left out comes last, with no figures and the reason in `note`.

    The test is the tree's: χ² or G² for a nominal target, the row-effects G² for an ordinal one, and F for a continuous
    one, which adds `residual_df` and has the correlation ratio η in `cramers_v`. Under a design it is always F,
    and `p_adjusted` starts from the larger of its p and the score test's, which holds with few clusters.
    `attrs` holds the `target`, the predictors' `labels`, the statistic's `symbol`, the `measure` of strength, and
    `notes` on the rows and target.
    """
    _check(adjust, sort_by)
    schema, family = sample.schema, family_of(sample.schema, Settings(test=test).test)
    replicator, names = replicator_for(sample, Routes(1), [0]), columns_by_name(schema)
    symbol = "F" if replicator else family.symbol
    figures = np.full((len(names), len(FIGURES)), np.nan)
    positions = {name: position for position, name in enumerate(names)}
    doubts, is_pure = {}, None
    for variable, (table,) in zip(schema.predictors, tables_of(sample, schema.predictors), strict=True):
        figures[positions[variable.name]] = _figures(variable, table, family, replicator)
        is_pure = family.pure(family.grouped(table))[0] if is_pure is None else is_pure  # each table has all the cases
        cautions = ["the target has one value"] if is_pure else _cautions(table, family, replicator)
        doubts[variable.name] = "; ".join(cautions) or None

    columns = dict(zip(FIGURES, figures.T, strict=True))
    ranking = pd.DataFrame(
        {
            **{name: columns[name] for name in ("statistic", "df", "residual_df")[: 3 if symbol == "F" else 2]},
            "p_value": 10 ** columns["log10_p"],
            "p_adjusted": adjusted_p(columns["safe_p"], adjust),
            **{name: columns[name] for name in ("log10_p", "cramers_v", "cramers_v_corrected")},
            "strength": [None if math.isnan(v) else band(v) for v in columns["cramers_v"].tolist()],
            "categories": pd.array(columns["categories"], dtype="Int64"),
            "caution": [doubts.get(name) for name in names],
            "note": [_note(schema, column) for column in names.values()],
        },
        index=pd.Index(list(names), name="predictor"),
    )
    keys = [_rounded(-columns["cramers_v"]), _rounded(columns["log10_p"])]
    ranking = ranking.iloc[np.lexsort(keys if sort_by == "p-value" else keys[::-1])]
    ranking.attrs = _description(schema, family, symbol)
    return ranking


def _check(adjust: str | None, sort_by: str) -> None:
    check_adjustment(adjust)
    if sort_by not in ORDERS:
        raise SettingError(unknown("order (in sort_by)", sort_by, ORDERS))


def columns_by_name(schema: Schema) -> dict[str, str]:
    """What gets a row, and the column that it comes from. A column of tick boxes gives a predictor for each answer."""
    names: dict[str, list[str]] = {column: [] for column in schema.columns}
    for variable in schema.predictors:
        names.setdefault(variable.column, []).append(variable.name)
    return {name: column for column, own in names.items() for name in own or [column]}


def _figures(variable: Variable, table: np.ndarray, family: Family, replicator: Replicator | None) -> tuple[float, ...]:
    groups = int(np.count_nonzero(family.cases(table)))
    if replicator is None:
        statistic, df, residual_df, log_p = family.test(table)
        if residual_df and family.cases(table).sum() == groups:
            statistic, residual_df, log_p = 0.0, 0.0, 0.0  # one case a group leaves nothing to test the means against
        safe_log_p = log_p
    else:
        wide = replicator.extend(table[None], [variable])[0]
        statistic, df, residual_df, log_p = family.test(wide, replicator.df[0])
        safe_log_p = max(log_p, family.score_log_p(wide))
    return groups, statistic, df, residual_df, log_p / math.log(10), math.exp(safe_log_p), *family.strength(table)


def _cautions(table: np.ndarray, family: Family, replicator: Replicator | None) -> list[str]:
    return [TOO_FEW_UNITS] if replicator and replicator.df[0] < 1 else family.cautions(table)


def _note(schema: Schema, name: str) -> str | None:
    if name in schema.columns_left_out:
        return f"left out: {schema.columns_left_out[name]}"
    return "; ".join(schema.remarks.get(name, ())) or None


def _rounded(values: np.ndarray) -> list[float]:
    """Of predictors that only rounding tells apart, the first listed comes first, as in the tree."""
    return [float(f"{value:.10g}") for value in values.tolist()]


def _description(schema: Schema, family: Family, symbol: str) -> dict[str, Any]:
    target = schema.target.variable
    return {
        "target": target.title,
        "labels": {variable.name: variable.title for variable in schema.predictors},
        "symbol": symbol,
        "measure": family.strength_name,
        "notes": [
            *([f"net: {schema.target.net.text}"] if schema.target.net else []),
            *([f"base: {schema.base.text}"] if schema.base.filters else []),
            *([f"weighted by {schema.weight}"] if schema.weight else []),
            *(f"{target.name}: {remark}" for remark in schema.remarks.get(target.name, ())),
            *(f"rows left out for {reason}: {rows:,}" for reason, rows in schema.rows_left_out.items()),
        ],
    }
