"""A tree together with its data, and every figure that a report takes from them."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from chaid.counting.memory import MemorySample
from chaid.counting.sample import Sample
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, SettingError
from chaid.evaluation import previews, profiles
from chaid.evaluation.cache import Cache
from chaid.evaluation.categories import is_identifying
from chaid.evaluation.gains import check_gains, gains_by_node, gains_by_percentile, profits
from chaid.evaluation.means import has_mean, means
from chaid.evaluation.money import Money
from chaid.evaluation.options import (
    DRAWS,
    MOST_BINS,
    MOST_DRAWS,
    MOST_PREVIEWS,
    MOST_SIZES,
    SIZES,
    Options,
    check_whole,
    checked_alpha,
)
from chaid.evaluation.recipe import CHANGE, NAMING, Recipe
from chaid.evaluation.resampling import Resampling
from chaid.evaluation.risk import calibration_table, classification_table, risk_figures, risk_table
from chaid.evaluation.segments import Segmented, overall_figures, segment_table
from chaid.evaluation.sizes import fit_by_size
from chaid.evaluation.stability import Stability, stability
from chaid.evaluation.tallies import leaf_numbers
from chaid.evaluation.validation import Validation
from chaid.growing.editing import searched
from chaid.growing.grower import Progress
from chaid.io.options import as_list
from chaid.tree.nodes import Node
from chaid.tree.tree import BaseTree


class Analysis(Segmented):
    """It never changes, so threads may share it. Tables know a segment by its node, or its first if it has several."""

    def __init__(self, validation: Validation, recipe: Recipe, sources: list[Path]) -> None:
        self.validation, self.recipe, self.sources = validation, recipe, sources
        self.money = Money.of(validation.tree, self.options.revenue, self.options.expense)
        self._cache = Cache()

    @property
    def tree(self) -> BaseTree:
        return self.validation.tree

    @property
    def resampling(self) -> Resampling:
        return self.validation.resampling

    @property
    def options(self) -> Options:
        return self.resampling.options

    @property
    def profiled(self) -> list[Variable]:
        """The predictors, and the columns that `profile=` named."""
        return list(dict.fromkeys([*self.tree.schema.predictors, *self._variables(self.options.profile)]))

    @property
    def searched_tree(self) -> BaseTree:
        """The tree, with candidates at every node."""
        return replace(self.tree, nodes=tuple(searched(self.resampling.training, self.tree, self.tree.nodes)))

    @property
    def edits(self) -> tuple[str, ...]:
        """The calls by which the tree's splits differ from the automatic ones."""
        if not self.validation.edited:
            return ()
        calls = tuple(step.call for step in self.recipe.steps if step.action not in (CHANGE, *NAMING))
        # With no edit of a split, it is a lock or a saved tree that has outlasted a change of settings or data.
        return calls or ("the splits that were kept from an earlier tree",)

    @property
    def history(self) -> list[str]:
        """A sentence for each step since the study was made."""
        return [step.description for step in self.recipe.steps]

    def code(self) -> str:
        """The Python that makes this study again."""
        return self.recipe.code()

    # Segments

    def segments(self) -> pd.DataFrame:
        """A row for each segment, best first. Its figures are from training rows, but for the `holdout_` columns.

        The interval from `low` to `high` allows for the segments having been chosen, and `standard_error` does not.
        """
        return self._cache.once("segments", lambda: segment_table(self.validation, self.money)).copy()

    def overall(self) -> pd.Series:
        """The rate or mean of all training cases, with its standard error and interval."""
        return overall_figures(self.validation)

    def profile(self, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """Each category's share of each segment, against its share of all training cases.

        The columns may be any of the source. By default they are the predictors and those that `profile=` named.
        """
        return profiles.profile(self.resampling.training, self.tree, self._chosen(columns), self.members)

    def crosstab(self, columns: Iterable[str] | None = None, alpha: float = 0.05) -> profiles.Crosstab:
        """The segments against any questions, with bases, weighted shares, and letters from tests at level `alpha`."""
        variables, alpha = self._chosen(columns), checked_alpha(alpha)
        count = partial(profiles.crosstab, self.resampling.training, self.tree, variables, self.members, self.names)
        return deepcopy(self._cache.once(("crosstab", alpha, *variables), partial(count, alpha)))

    def means(self, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """Each segment's mean on columns of numbers, against that of all training cases. By default, as `profile`."""
        sample, variables = _in_memory(self.resampling.training, "means()"), self._chosen(columns)
        if columns is not None and (others := [variable.name for variable in variables if not has_mean(variable)]):
            raise DataError(f"Column {others[0]!r} has no mean, as it holds no amounts. Use profile() for it.")
        return means(sample, self.tree, list(filter(has_mean, variables)))

    def gains(self, by: str = "node", step: float = 10, on: str | None = None) -> pd.DataFrame:
        """Gain, response and index by "node", or cumulative by "percentile" in steps of `step` percent.

        `on` is "training" or "validation", here and below; by default, cases that the tree did not see, where there
        are any. The table's `columns.name` says which it is.
        """
        check_gains(by, step)
        label, tallies = self.validation.choose(on, by_node=by == "node")
        if by == "node":
            return gains_by_node(tallies[0], self.response).rename_axis(columns=label)
        return gains_by_percentile(tallies, self.response, self.money, step).rename_axis(columns=label)

    def profits(self, on: str | None = None) -> pd.DataFrame:
        """The segments from the most profitable down. Stop mailing where `contact` turns False."""
        if self.money is None:
            raise SettingError("Profit needs revenue and expense, as in Study(..., revenue=40, expense=5).")
        label, tallies = self.validation.choose(on, by_node=True)
        return profits(tallies[0], self.money).rename_axis(columns=label)

    # Does it hold?

    def validate(self, progress: Progress | None = None) -> None:
        """Grow the folds' trees now, and not when a figure first needs them. `progress` may raise to cancel."""
        self.resampling.folds(progress)

    def risk(self) -> pd.DataFrame:
        """The mean cost of errors or squared error, and other measures of fit: on unseen cases and in training."""
        return self._cache.once("risk", lambda: risk_table(self.validation.all(), self.response)).copy()

    def classification(self, on: str | None = None) -> pd.DataFrame:
        """Cases by actual and predicted class. `columns.name` says which cases they are."""
        self.tree.family.require_classes("classification table")
        label, tallies = self.validation.choose(on)
        return classification_table(tallies).rename_axis(columns=f"predicted ({label})")

    def calibration(self, on: str | None = None, bins: int = 10) -> pd.DataFrame:
        """The predicted rate or mean beside the observed one, for up to `bins` groups of cases."""
        check_whole("bins", bins, 1, MOST_BINS)
        label, tallies = self.validation.choose(on)
        return calibration_table(tallies, self.response, bins).rename_axis(columns=label)

    def auc(self, on: str | None = None) -> float:
        """The area under the ROC curve, for a target with two classes."""
        if self.tree.family.classes != 2:
            name = self.tree.target.variable.name
            raise SettingError(f"AUC is for a target with two classes, which {name!r} is not.")
        return risk_figures(self.validation.choose(on)[1])["auc"]

    def fit_by_size(self, most: int | None = None, progress: Progress | None = None) -> pd.DataFrame:
        """The fit on unseen cases of the best tree of 1 to `most` segments. `enough` marks where more stop helping."""
        size = SIZES if most is None else most
        check_whole("most", size, 1, MOST_SIZES)
        table = self.resampling.cache.once(("sizes", size), lambda: fit_by_size(self.resampling, size, progress))
        return table.rename_axis(columns="hold-out" if self.validation.has_holdout else "cross-validation")

    def held_out_fit(self, quick: bool = False) -> pd.DataFrame:
        """This tree's fit beside the automatic tree's, measured alike. `quick` leaves out what needs more trees.

        `basis` says on which cases, and `optimistic` whether those had a part in choosing the splits.
        """
        return self.validation.beside_automatic(quick)

    def stability(self, draws: int | None = None, progress: Progress | None = None) -> Stability:
        """How often bootstrap trees, grown with no edits, choose each predictor and find each segment again."""
        count = (self.options.bootstrap or DRAWS) if draws is None else draws
        check_whole("draws", count, 1, MOST_DRAWS)
        return deepcopy(
            self._cache.once(("stability", count), partial(stability, self.resampling, self.tree, count, progress))
        )

    def compare(self) -> pd.DataFrame:
        """The risk of ID3, CART, a random forest and a linear model, on the same folds or hold-out as this tree's."""
        sample, unseen = _in_memory(self.resampling.whole, "compare()"), self.validation.unseen
        if unseen is None or not sample.schema.predictors:
            raise SettingError("compare() needs a predictor, and folds or a hold-out with cases to test the models on.")
        from chaid.evaluation.comparison import compare  # scikit-learn is slow to import

        return compare(self.resampling, sample, "CHAID" + self.validation.qualifier, unseen)

    # Any node

    def nodes(self) -> pd.DataFrame:
        """A row for each node: its size and rate, whether its base is low, and whether its split is significant."""
        return previews.node_figures(self.tree)

    def previews(self, node: int = 0, most: int | None = None) -> pd.DataFrame:
        """The size and rate of the groups that each predictor would split the node into, for the `most` best."""
        if most is not None:
            check_whole("most", most, 1, MOST_PREVIEWS)
        return previews.previews(self.resampling.training, self.tree, self._searched(node), most)

    def categories(self, node: int, predictor: str, bins: int | None = None) -> pd.DataFrame:
        """The size and rate of each of a predictor's categories or bins in a node. `bins` asks for finer ones."""
        return previews.categories(self.resampling.training, self.tree, self.tree.find(node), predictor, bins)

    def node_profile(self, node: int, column: str) -> pd.DataFrame:
        """Each category's share of any node, against its share of all training cases."""
        number, leaves = self.tree.find(node).number, leaf_numbers(self.tree)
        inside = [leaf for leaf in leaves if number in self.tree.path(leaf)]
        groups = {number: inside} | ({-1: sorted({*leaves} - {*inside})} if number else {})
        table = profiles.profile(self.resampling.training, self.tree, self._variables([column]), groups)
        return table.loc[number].droplevel("column")

    def _searched(self, node: int) -> Node:
        found = self.tree.find(node)
        key = ("searched", found.number)
        return self._cache.once(key, lambda: searched(self.resampling.training, self.tree, [found])[0])

    def _chosen(self, columns: Iterable[str] | None) -> list[Variable]:
        return self.profiled if columns is None else self._variables(as_list(columns))

    def _variables(self, columns: Iterable[str]) -> list[Variable]:
        """The variables of columns that the user asked for. A column of tick boxes has several."""
        found: dict[str, list[Variable]] = {name: [] for name in columns}
        for variable in self.tree.schema.predictors:
            for name in found.keys() & {variable.name, variable.column}:
                found[name].append(variable)
        if further := tuple(name for name, known in found.items() if not known):
            learn = partial(self.resampling.whole.learn, further, self.tree.settings)
            schema = self.resampling.cache.once(("columns", further), learn)
            for name, reason in schema.columns_left_out.items():
                raise DataError(f"Column {name!r} cannot be profiled: {reason}.")
            for name, column in zip(further, schema.columns, strict=False):
                found[name] = [variable for variable in schema.predictors if variable.column == column]
        variables = list({variable.name: variable for known in found.values() for variable in known}.values())
        for variable in variables:
            if is_identifying(variable, self.tree):
                raise DataError(
                    f"Column {variable.name!r} cannot be profiled: it has so many values that they may be ids."
                )
        return variables


def _in_memory(sample: Sample, method: str) -> MemorySample:
    if not isinstance(sample, MemorySample):
        raise SettingError(f"{method} needs the rows in memory. Give the study a frame of them.")
    return sample
