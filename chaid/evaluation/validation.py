"""Choose the cases that a tree is judged on: the hold-out, the folds or its training rows, each with its label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chaid.errors import SettingError, unknown
from chaid.evaluation.cache import Cache
from chaid.evaluation.resampling import Resampling
from chaid.evaluation.risk import risk_figures
from chaid.evaluation.tallies import Tally, leaf_sums, tally, tally_of, tally_of_sums
from chaid.tree.tree import BaseTree

TRAINING = "training"
FIXED_SPLITS = "cross-validation with the splits fixed"


class Validation:
    def __init__(self, resampling: Resampling, tree: BaseTree, edited: bool) -> None:
        self.resampling, self.tree, self.edited = resampling, tree, edited
        self.has_holdout = resampling.options.holdout is not None
        self._cache = Cache()

    @property
    def training(self) -> Tally:
        cases = self.resampling
        counted = self._cache.once(TRAINING, lambda: tally_of_sums(self.tree, cases.training))
        return replace(counted, weight_scale=cases.training_scale)

    @property
    def held_out(self) -> Tally | None:
        sample = self.resampling.held_out if self.has_holdout else None
        return None if sample is None else self._cache.once("held_out", lambda: tally(sample, self.tree))

    @property
    def unseen(self) -> list[Tally] | None:
        """The hold-out in this tree, or each fold in a tree grown without it and with no edits."""
        return [self.held_out] if self.held_out else self.resampling.folds() or None

    @property
    def is_validated(self) -> bool:
        """Whether `unseen` speaks for this very tree. A fold cannot repeat what the analyst chose on all cases."""
        return self.has_holdout or (not self.edited and self.unseen is not None)

    @property
    def qualifier(self) -> str:
        if not self.edited:
            return ""
        return ", after edits by hand" if self.has_holdout else ", without the edits"

    @property
    def label(self) -> str:
        """What to call `unseen`."""
        return ("hold-out" if self.has_holdout else "cross-validation") + self.qualifier

    def all(self) -> dict[str, Sequence[Tally]]:
        return {**({self.label: self.unseen} if self.unseen else {}), TRAINING: [self.training]}

    def choose(self, on: str | None, by_node: bool = False) -> tuple[str, list[Tally]]:
        """The cases that were asked for, or by default the best there are, with their label."""
        if on not in (None, TRAINING, "validation"):
            raise SettingError(unknown("sample", on, (TRAINING, "validation")))
        lacks_nodes = by_node and not self.has_holdout
        if on != TRAINING and not lacks_nodes and self.is_validated and self.unseen:
            return self.label, self.unseen
        if on != "validation":
            return TRAINING, [self.training]
        why = "This study has no validation"
        if self.resampling.options.fold_count and (self.edited or by_node):
            why = "Edits by hand cannot be cross-validated" if self.edited else "Each fold's tree has other nodes"
        raise SettingError(f"{why}. To test this very tree on unseen cases, make the study with holdout=0.3.")

    def beside_automatic(self, quick: bool) -> pd.DataFrame:
        """This tree's fit and that of the tree with no edits, measured alike."""
        cases = self.resampling
        # Only the figures are cached. A Validation refers to the cases, and that cycle would keep their rows in memory.
        automatic = cases.cache.once("automatic fit", lambda: Validation(cases, cases.automatic_tree(), False).fit())
        own = self.fit() if self.edited else automatic
        rows = {"this tree": own | {"segments": len(self.tree.members)}, "automatic tree": automatic}
        if not quick and (folds := cases.folds()):
            rows["automatic tree, regrown in each fold"] = _fit(folds, "cross-validation", False)
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("tree")

    def fit(self) -> dict[str, Any]:
        if self.held_out:
            return _fit([self.held_out], self.label, False)
        folds = self._cache.once(FIXED_SPLITS, self._with_fixed_splits) if self.resampling.options.fold_count else []
        return _fit(folds, FIXED_SPLITS, True) if folds else _fit([self.training], TRAINING, True)

    def _with_fixed_splits(self) -> list[Tally]:
        """Each fold, predicted by the other folds' cases in the same leaves. The splits saw it, so this flatters."""
        tree, family, whole = self.tree, self.tree.family, self.resampling.whole
        sums = [leaf_sums(whole.subset(part), tree) for part in self.resampling.parts]
        tallies = []
        for at, own in enumerate(sums):
            others = np.concatenate(sums[:at] + sums[at + 1 :])
            trained = family.grouped(others, np.arange(len(others)) % len(own))
            trained[family.cases(trained) == 0] = family.grouped(trained)
            if family.cases(trained).any() and family.cases(own).any():
                tallies.append(tally_of(tree, None, own[:, None], trained))
        return tallies


def _fit(tallies: Sequence[Tally], basis: str, optimistic: bool) -> dict[str, Any]:
    figures = risk_figures(tallies)
    return {
        "segments": round(float(np.mean([len(counted.tree.members) for counted in tallies]))),
        **{name: figures[name] for name in ("explained", "risk", "auc") if name in figures},
        "basis": basis,
        "optimistic": optimistic,
    }
