"""Divide a study's cases, and grow trees on parts of them with bins and merges redone."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, TypeVar

import numpy as np

from chaid.compiled import in_threads
from chaid.counting.memory import MemorySample
from chaid.counting.routes import Routes
from chaid.counting.sample import Sample
from chaid.counting.subset import Fold, Marked, Share, Subset
from chaid.dictionary.bins import BinRule
from chaid.dictionary.target import category_position
from chaid.errors import DataError, SettingError, listed
from chaid.evaluation.cache import Cache
from chaid.evaluation.options import FOLDS, Options
from chaid.evaluation.tallies import Tally, tally
from chaid.growing.fitting import grow_tree
from chaid.growing.grower import Progress
from chaid.settings import Settings
from chaid.targets import family_of
from chaid.tree.tree import BaseTree

Item = TypeVar("Item")
Result = TypeVar("Result")
Part = Share | Marked | Fold

HELD_OUT_WORDS = ("1", "true", "yes", "y", "test", "testing", "holdout", "hold-out", "validation")


class Resampling:
    """The part of a study that no edit changes, so edited studies share it and what it has worked out."""

    def __init__(
        self,
        sample: Sample | Callable[[], Sample],
        settings: Settings,
        options: Options,
        focus: Any,
        rebins: bool = True,
    ) -> None:
        """`sample` may be a function that makes it when it is first needed.

        `rebins` is False where its bins are those of the training cases already.
        """
        self._sample, self.settings, self.options, self.rebins = sample, settings, options, rebins
        self._focus, self.cache = focus, Cache()

    def with_options(self, options: Options) -> "Resampling":
        """The same cases and results, under options that divide them alike."""
        other = copy(self)
        other.options = options
        return other

    @property
    def whole(self) -> Sample:
        return self.cache.once("whole", self._sample) if callable(self._sample) else self._sample

    @property
    def holdout(self) -> Share | Marked | None:
        return self.cache.once("holdout", lambda: _holdout(self.whole, self.settings, self.options))

    @property
    def training(self) -> Sample:
        if (holdout := self.holdout) is None:
            return self.whole
        rules = self._bin_rules if self.rebins else {}
        return self.cache.once("training", lambda: self.whole.subset(holdout.rest(), rules))

    @property
    def held_out(self) -> Sample | None:
        holdout = self.holdout
        return None if holdout is None else self.cache.once("held_out", lambda: self.whole.subset(holdout))

    @property
    def training_scale(self) -> float:
        """The mean weight of the training cases in the data. In `training` their weights average 1."""
        schema, holdout = self.whole.schema, self.holdout
        if holdout is None or schema.weight is None:
            return schema.weight_scale
        family, sums = family_of(schema), self.cache.once("rest", lambda: _total(self.whole.subset(holdout.rest())))
        return schema.weight_scale * float(family.weight(sums) / family.cases(sums))

    @property
    def focus(self) -> int | None:
        """The class whose rate `monotone` speaks of. It is settled here, or each fold might choose another."""
        if self._focus is None and not self.settings.monotone:
            return None
        family = family_of(self.whole.schema)
        return self.cache.once("focus", lambda: family.focus_of(self._focus, _total(self.training)))

    @property
    def in_memory(self) -> bool:
        return isinstance(self.whole, MemorySample)

    @property
    def parts(self) -> Sequence[Part]:
        """The sets of cases that are kept out in turn."""
        folds = self.options.fold_count or FOLDS
        return [self.holdout] if self.holdout else [Fold(True, self.options.seed, at, folds) for at in range(folds)]

    def automatic_tree(self, progress: Progress | None = None) -> BaseTree:
        """The tree of the training cases, with no edits."""
        grow = partial(grow_tree, self.training, self.settings, progress, self.focus)
        return self.cache.once("tree", lambda: self.with_holdout(grow()))

    def with_holdout(self, tree: BaseTree) -> BaseTree:
        """A tree of the training cases, whose schema accounts for the other rows."""
        if self.held_out is None:
            return tree
        held = round(float(tree.family.cases(_total(self.held_out))))
        if not held or not tree.nodes[0].n:
            raise DataError(
                f"holdout={self.options.holdout!r} leaves {tree.nodes[0].n:,} cases to grow the tree and {held:,} to "
                "test it. Both must have some: change holdout, or leave it out to cross-validate."
            )
        if tree.schema.frequency:  # a row's cases may be on both sides
            return tree
        left_out = {**tree.schema.rows_left_out, "the hold-out": held}
        return replace(tree, schema=replace(tree.schema, rows_left_out=left_out))

    def for_growing(self, subset: Subset, sample: Sample | None = None) -> Sample:
        return (sample or self.whole).subset(subset, self._bin_rules)

    def folds(self, progress: Progress | None = None) -> list[Tally]:
        """Each fold's cases in the tree of the other folds."""
        if not self.options.fold_count:
            return []
        return self.cache.once("folds", lambda: self.validate(self.whole, self.settings, progress))

    def validate(self, sample: Sample, settings: Settings, progress: Progress | None = None) -> list[Tally]:
        def one(part: Part) -> Tally | None:
            others = self.for_growing(part.rest(), sample)  # while it lasts, the fold shares its codes
            tree = grow_tree(others, settings, focus=self.focus)
            return tally(sample.subset(part), tree) if tree.nodes[0].n else None

        # Among a handful of cases, a fold may hold none or all.
        return [t for t in self.each(one, self.parts, progress) if t and t.tree.family.cases(t.sums).any()]

    def each(
        self, work: Callable[[Item], Result], items: Sequence[Item], progress: Progress | None = None
    ) -> list[Result]:
        """Grow trees side by side in memory. An engine spreads each scan over the cores by itself."""
        schema, begun = self.whole.schema, count()

        def reported(item: Item) -> Result:
            if progress:
                progress(next(begun), len(items))
            return work(item)

        return in_threads(reported, items, schema.rows * len(schema.predictors) * 2 if self.in_memory else 0)

    @property
    def _bin_rules(self) -> dict[str, BinRule]:
        return self.cache.once("bins", lambda: _bin_rules(self.whole, self.settings))


def _total(sample: Sample) -> np.ndarray:
    return sample.tables(Routes(1), [0], [])[0, 0]


def _bin_rules(sample: Sample, settings: Settings) -> dict[str, BinRule]:
    """For each predictor whose bins come from the data, and not from the user, how they are made."""
    given: Mapping[Any, Any] = settings.bins or {}
    columns = {key: sample.learn([key], settings).columns[0] for key in given if type(key) is not str}
    bins = {columns.get(key, key): value for key, value in given.items()}
    binned = (variable.name for variable in sample.schema.predictors if variable.scale == "continuous")
    return {name: settings.bin_rule(bins.get(name)) for name in binned if not isinstance(bins.get(name), list)}


def _holdout(sample: Sample, settings: Settings, options: Options) -> Share | Marked | None:
    given, column = options.holdout, options.holdout_column
    if column is None:
        return None if given is None else Share(True, options.seed, float(given))  # type: ignore[arg-type]
    if column == sample.schema.target.variable.name:
        raise SettingError(f"{column!r} is the target, so it cannot mark the hold-out too.")
    schema = sample.learn([column], replace(settings, scales={column: "nominal"}, bins=None))
    if not schema.predictors:
        raise DataError(f"The hold-out column {column!r} does not divide the rows: {schema.columns_left_out[column]}.")
    variable = schema.predictors[0]
    if isinstance(given, Mapping):
        (values,) = given.values()
        values = values if np.ndim(values) else [values]
        marks = [category_position(value, variable, f"value (in {column!r})") for value in values]
    else:
        marks = [code for code, name in enumerate(variable.category_names) if name.strip().lower() in HELD_OUT_WORDS]
        # With values such as 1 and 2, or test and validation, it is anybody's guess.
        if len(marks) != 1 or (variable.kind == "number" and not set(variable.categories) <= {0, 1}):
            raise DataError(
                f"The hold-out column {column!r} holds {listed(variable.category_names)}. Say which of them marks the "
                f"rows to hold out, as in holdout={{{column!r}: {variable.category_names[-1]!r}}}."
            )
    return Marked(True, variable, tuple(marks))
