"""CHAIDBinner."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from chaid.counting.counter import count
from chaid.counting.memory import MemorySample
from chaid.counting.routes import Fork, Routes
from chaid.dictionary.columns import read_only
from chaid.dictionary.matching import encode
from chaid.dictionary.variable import Variable
from chaid.errors import SettingError, listed, unknown
from chaid.estimators.binned_column import BinnedColumn
from chaid.estimators.inputs import accepting_raw_columns, new_rows, positive_class, settings_of, training_sample
from chaid.evaluation.options import MOST_FOLDS, check_whole
from chaid.growing.grower import Grower
from chaid.settings import DIRECTIONS
from chaid.tree.nodes import Node

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OUTPUTS = ("woe", "bin", "mean")


class CHAIDBinner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Group each predictor's values by CHAID's merging, and code each row by its group.

    Parameters
    ----------
    output : "woe" for the weight of evidence, ln(share of the events / share of the others), where the event is
        `classes_[1]`; "mean" for the rate or the target's mean; or "bin" for the group's number.
    monotone : "increasing", "decreasing" or "auto" for all ordered columns, or {column: one of these}.
    alpha_merge : two groups merge if their p is above this.
    alpha_split : a predictor whose groups differ with an adjusted p above this becomes one bin.
    min_samples_leaf : the fewest rows in a bin, or a share of all rows.
    max_branches : the most bins of a predictor in the end.
    folds : the folds of `fit_transform`.
    random_state : draws those folds.
    preset, max_bins, bonferroni, exhaustive, scales, bins, missing : as in `CHAIDClassifier`. `max_bins` and `bins` set
        the fine bins that merging starts from.

    Attributes
    ----------
    classes_ : the target's classes, sorted; empty for a continuous target.
    information_values_ : each column's information value, where there are two classes.
    """

    def __init__(
        self,
        output: Literal["woe", "bin", "mean"] = "woe",
        *,
        monotone: str | Mapping[Any, str] | None = None,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        min_samples_leaf: int | float | str = 20,
        max_branches: int | None = None,
        folds: int = 5,
        random_state: Any = 0,
        preset: str | None = None,
        max_bins: int | str = "auto",
        bonferroni: bool = True,
        exhaustive: bool = False,
        scales: Mapping[Any, Any] | None = None,
        bins: Mapping[Any, Any] | None = None,
        missing: Any = None,
    ) -> None:
        self.__dict__.update((name, value) for name, value in locals().items() if name != "self")

    output: str
    monotone: str | Mapping[Any, str] | None
    folds: int
    random_state: Any

    def fit(self, X: Any, y: Any, sample_weight: Any = None, frequency: Any = None) -> Self:
        """Find the bins. A numeric y is taken as classes if it has at most ten whole values, else as continuous."""
        self._fit(X, y, sample_weight, frequency)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A column for each of X. A category or missing value that training lacked gets 0, the overall mean or -1."""
        return self._coded(X)

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None, frequency: Any = None) -> np.ndarray:
        """Fit, and code each row by groups and figures from the other folds, so that its own target does not leak.

        So the result differs a little from `transform`'s. Bin numbers mean nothing across folds, and do not differ.
        """
        sample, grower, root = self._fit(X, y, sample_weight, frequency)
        coded = self._coded(X)
        if self.output == "bin" or not grower.predictors:
            return coded
        folds = self._row_folds(sample)
        rows = np.arange(len(coded)) if sample.kept is None else np.flatnonzero(sample.kept)
        for fold, columns in enumerate(_groups(grower, _tables_without_folds(sample, folds), root)):
            inside = np.flatnonzero(folds == fold)
            for at, (name, whole) in enumerate(self._binned.items()):
                if whole.split is not None:  # one bin stays one value, which the folds' means would only blur
                    results = columns[name].results(self.output)
                    coded[rows[inside], at] = results.take(sample.codes(whole.split.variable)[inside])
        return coded

    def binning_table(self, column: Any = None) -> pd.DataFrame:
        """A row for each bin of a column, or of all: its label, size and rate, weight of evidence and part of the IV.

        A continuous target has its mean and standard deviation instead, and one of more classes their shares.
        """
        check_is_fitted(self)
        if column is not None:
            return self._binned[self._name(column)].table()
        return pd.concat({name: binned.table() for name, binned in self._binned.items()}, names=["predictor"])

    def plot(self, column: Any, *, ax: "Axes | None" = None) -> "Figure":
        """A matplotlib figure of the rate or mean in each bin of a column."""
        from chaid.estimators.binner_plot import plot_bins

        check_is_fitted(self)
        if len(self.classes_) > 2:
            raise SettingError("plot needs a continuous target or one with two classes. Use binning_table.")
        return plot_bins(self._binned[self._name(column)], self._name(column), ax)

    def to_sql(self, table: str = "customers", dialect: str = "duckdb") -> str:
        """A SELECT that adds what `transform` gives, as columns such as `age_woe`. The dialects are `export_sql`'s."""
        from chaid.export.sql import code_case, select_sql

        check_is_fitted(self)
        expressions = {}
        for name, binned in self._binned.items():
            results = binned.results(self.output).tolist()
            expression = (
                repr(results[0]) if binned.split is None else code_case(binned.split.variable, results, dialect)
            )
            expressions[f"{name}_{self.output}"] = expression
        return select_sql(expressions, table, dialect)

    def _fit(self, X: Any, y: Any, sample_weight: Any, frequency: Any) -> tuple[MemorySample, Grower, Node]:
        self._check()
        for_all = self.monotone if isinstance(self.monotone, str) else None
        settings = settings_of(self, monotone=None if for_all else self.monotone, adjust_for_predictors=False)
        sample = training_sample(self, X, y, sample_weight, frequency, settings, "auto")
        target = sample.schema.target.variable
        if self.output == "mean" and target.kind == "number" and len(target.categories) > 2:
            sample = training_sample(self, X, y, sample_weight, frequency, settings, "continuous")
        self._check_target(sample.schema.target.variable)
        if for_all:
            settings = replace(settings, monotone={v.name: for_all for v in sample.schema.predictors if v.ordered})
        grower = Grower(sample, settings, focus=positive_class(sample.schema))
        root, tables = grower.start()
        (self._binned,) = _groups(grower, tables, root)
        self.classes_ = np.sort(grower.family.class_values)
        self.__dict__.pop("information_values_", None)
        if len(self.classes_) == 2:
            values = {name: binned.evidence[1].sum() for name, binned in self._binned.items()}
            self.information_values_ = pd.Series(values, name="information_value").rename_axis("predictor")
        return sample, grower, root

    def _coded(self, X: Any) -> np.ndarray:
        frame = new_rows(self, X, tuple(self._binned) if hasattr(self, "_binned") else None)
        coded = np.empty((frame.rows, len(self._binned)), np.int64 if self.output == "bin" else np.float64, "F")
        for column, binned in zip(coded.T, self._binned.values(), strict=True):
            results = binned.results(self.output)
            column[:] = results[0] if binned.split is None else results.take(encode(binned.split.variable, frame))
        return coded

    def _check(self) -> None:
        if not (isinstance(self.output, str) and self.output in OUTPUTS):
            raise SettingError(f"output must be one of {listed(OUTPUTS)}, not {self.output!r}.")
        if isinstance(self.monotone, str) and self.monotone not in DIRECTIONS:
            raise SettingError(f"monotone must be one of {listed(DIRECTIONS)}, or a dict, not {self.monotone!r}.")
        check_whole("folds", self.folds, 2, MOST_FOLDS)

    def _check_target(self, target: Variable) -> None:
        classes = len(target.categories)
        has = "is continuous" if not classes else "has one class" if classes == 1 else f"has {classes} classes"
        if self.output == "woe" and classes != 2:
            other = '"mean" or "bin"' if target.kind == "number" and classes != 1 else '"bin"'
            raise SettingError(
                f'output="woe" needs a target with two classes, but {target.name!r} {has}. Use output={other}.'
            )
        if self.output == "mean" and classes not in (0, 2):
            raise SettingError(
                f'output="mean" needs amounts or two classes, but {target.name!r} {has}. Use output="bin".'
            )

    def _row_folds(self, sample: MemorySample) -> np.ndarray:
        """Each row's fold. Rows are dealt out in the order of their outcomes, so that all folds have like ones."""
        outcomes = sample.rows.target
        shuffled = check_random_state(self.random_state).permutation(len(outcomes))
        folds = np.empty(len(outcomes), np.uint8)
        folds[shuffled[np.argsort(outcomes[shuffled], kind="stable")]] = np.arange(len(outcomes)) % self.folds
        return read_only(folds)

    def _name(self, column: Any) -> str:
        names = list(self._binned)
        if isinstance(column, int) and str(column) not in names and 0 <= column < len(names):
            return names[column]
        if str(column) not in names:
            raise SettingError(unknown("column", column, names))
        return str(column)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_binned")

    def __sklearn_tags__(self) -> Tags:
        tags = accepting_raw_columns(super().__sklearn_tags__())
        tags.transformer_tags.preserves_dtype = [] if self.output == "bin" else ["float64"]
        if self.output == "woe":  # the tag by which scikit-learn knows that y must have two classes
            tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


def _groups(grower: Grower, tables: np.ndarray, root: Node) -> list[dict[str, BinnedColumn]]:
    """Every column's bins, for each of some tables."""
    family, log_alpha = grower.family, math.log(grower.settings.alpha_split)
    positive, found = positive_class(grower.schema), []
    one_bin = BinnedColumn(None, None, root.sums[None], family, positive)
    searched = grower.group(tables, root.n, Routes(1), [root] * len(tables)).candidates() if grower.predictors else []
    for position, table in enumerate(tables):
        columns = dict.fromkeys(grower.schema.columns, one_bin)
        for at, variable in enumerate(grower.predictors):
            split, rows = searched[position].split(at), grower.rows_of(table, at)
            if split is not None and split.log_p <= log_alpha:
                sums = family.grouped(rows, np.array(split.branches))
                columns[variable.name] = BinnedColumn(variable, split, sums, family, positive)
            else:
                columns[variable.name] = replace(one_bin, variable=variable)
        found.append(columns)
    return found


def _tables_without_folds(sample: MemorySample, folds: np.ndarray) -> np.ndarray:
    """For each fold, the table of all the others, from one pass that treats the folds as a split's branches."""
    leaves = list(range(1, int(folds.max()) + 2))
    fold = Variable("fold", "nominal", "number", tuple(leaves))
    rows = replace(sample.rows, codes={**sample.rows.codes, fold: folds})
    own = count(rows, Routes(len(leaves) + 1, [Fork(0, fold, leaves)]), leaves, sample.schema.predictors)
    others = np.zeros_like(own)
    for shift in range(1, len(own)):
        rows.family.add(others, np.roll(own, shift, axis=0))
    return others
