"""ChiSquareSelector: keep the columns that are associated with the target."""

import warnings
from collections.abc import Mapping
from importlib import import_module
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted

from chaid.association.adjusting import check_adjustment
from chaid.association.ranking import rank_sample
from chaid.association.redundancy import find_echoes
from chaid.association.strength import checked_v
from chaid.dictionary.frames import as_frame
from chaid.errors import SettingError
from chaid.estimators.inputs import accepting_raw_columns, new_rows, settings_of, training_sample
from chaid.evaluation.options import checked_alpha


class ChiSquareSelector(SelectorMixin, BaseEstimator):
    """Select raw columns by the tests of `chaid.rank_predictors`. A column must meet every criterion that is given.

    scikit-learn's own `chi2` takes a column's values as counts, so its answer depends on how categories are numbered.

    Parameters
    ----------
    alpha : keep columns whose p is at most this. "auto" is 0.05, unless `k` or `min_v` is given.
    k : keep at most this many, best first.
    min_v : keep columns whose Cramér's V is at least this.
    drop_redundant : drop columns that only echo a stronger one, before `k` is counted.
    adjust : "holm" or "benjamini-hochberg" holds alpha against a p adjusted for the number of columns.
    preset, test, max_bins, scales, bins, missing : as in `CHAIDClassifier`.

    Attributes
    ----------
    ranking_ : the ranking, with a column `selected`, and with `drop_redundant` a column `echoes`.
    scores_, pvalues_ : each column's statistic and raw p, in the order of X; NaN for ids and constants.
    """

    def __init__(
        self,
        *,
        alpha: float | str = "auto",
        k: int | None = None,
        min_v: float | None = None,
        drop_redundant: bool = False,
        adjust: str | None = None,
        preset: str | None = None,
        test: str = "pearson",
        max_bins: int | str = "auto",
        scales: Mapping[Any, Any] | None = None,
        bins: Mapping[Any, Any] | None = None,
        missing: Any = None,
    ) -> None:
        self.alpha, self.k, self.min_v, self.drop_redundant, self.adjust = alpha, k, min_v, drop_redundant, adjust
        self.preset, self.test, self.max_bins = preset, test, max_bins
        self.scales, self.bins, self.missing = scales, bins, missing

    def fit(self, X: Any, y: Any, sample_weight: Any = None, frequency: Any = None) -> Self:
        """Rank the columns. A numeric y is taken as classes if it has at most ten whole values, else as continuous."""
        settings = settings_of(self)
        alpha, min_v = self._thresholds()
        sample = training_sample(self, X, y, sample_weight, frequency, settings, "auto")
        ranking = rank_sample(sample, test=self.test, adjust=self.adjust)
        chosen = list(ranking.index[(ranking["p_adjusted"] <= alpha) & (ranking["cramers_v"] >= min_v)])
        if self.drop_redundant:
            echoes = find_echoes(sample, chosen, self.test, enough=self.k)["echoes"]
            ranking["echoes"] = echoes
            chosen = [name for name in chosen if name not in echoes.index]
        ranking["selected"] = ranking.index.isin(chosen[: self.k])
        in_order = ranking.loc[list(sample.schema.columns)]
        self.ranking_, self._columns, self._support = ranking, sample.schema.columns, in_order["selected"].to_numpy()
        self.scores_, self.pvalues_ = (in_order[name].to_numpy(copy=True) for name in ("statistic", "p_value"))
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns, in their own order and with their own types, in the same kind of frame as X."""
        new_rows(self, X, getattr(self, "_columns", None))
        positions = np.flatnonzero(self._support)
        if not len(positions):
            warnings.warn(
                "No features were selected. See ranking_, or loosen alpha or min_v.", UserWarning, stacklevel=3
            )
        if hasattr(X, "column_names"):  # an Arrow table, which scikit-learn 1.6 cannot index
            selected = X.select(positions.tolist())
        else:
            selected = _safe_indexing(X if hasattr(X, "shape") else _as_table(X), positions, axis=1)
        # scikit-learn would take one library's frame to another through an array, and lose the types.
        output = _get_output_config("transform", self)["dense"]
        if output == "pandas" and hasattr(selected, "to_pandas"):
            return selected.to_pandas()
        if output == "polars" and hasattr(selected, "columns"):
            return import_module("polars").DataFrame(selected)
        return selected

    def _thresholds(self) -> tuple[float, float]:
        check_adjustment(self.adjust)
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise SettingError(f"k must be a whole number of columns, 1 or more, not {self.k!r}.")
        automatic = 0.05 if self.k is None and self.min_v is None else 1.0
        alpha = automatic if self.alpha == "auto" else checked_alpha(self.alpha)
        return alpha, 0.0 if self.min_v is None else checked_v("min_v", self.min_v)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self._support.copy()

    def __sklearn_tags__(self) -> Tags:
        tags = accepting_raw_columns(super().__sklearn_tags__())
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _as_table(X: Any) -> Any:
    """A lazy frame, a dict of columns or a list of rows as something whose columns can be taken."""
    if hasattr(X, "collect"):
        return X.collect()
    if as_frame(X).named:
        return pd.DataFrame(X)
    array = np.asarray(X)
    return np.asarray(X, dtype=object) if array.dtype.kind in "US" else array  # numbers beside text stay numbers
