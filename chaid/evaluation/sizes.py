"""Held-out fit against the number of segments."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chaid.counting.estimates import Domains
from chaid.errors import DataError
from chaid.evaluation.resampling import Part, Resampling
from chaid.evaluation.risk import explained
from chaid.evaluation.tallies import joined_domains, leaf_domains, leaf_numbers, leaf_sums, predictions_of
from chaid.evaluation.validation import Validation
from chaid.growing.fitting import best_trees
from chaid.growing.grower import Progress
from chaid.targets import Family

NEGLIGIBLE = 0.02  # of the best fit. With many rows the standard error is so small that more segments would always help

# A fold's cases by leaf, the leaves' predictions, and their rows
Fitted = tuple[np.ndarray, np.ndarray, Domains | None]


def fit_by_size(resampling: Resampling, most: int, progress: Progress | None) -> pd.DataFrame:
    """`enough` marks the fewest segments that fit within one standard error of the best."""
    settings = resampling.settings

    def held_out(part: Part) -> list[Fitted] | None:
        training, tested = resampling.for_growing(part.rest()), resampling.whole.subset(part)
        trees = best_trees(training, settings, most, focus=resampling.focus)
        if not (trees[0].nodes[0].n and leaf_sums(tested, trees[0]).any()):  # the fold holds all the cases, or none
            return None
        fitted = {t: (leaf_sums(tested, t), predictions_of(t), leaf_domains(tested, t)) for t in set(trees)}
        return [fitted[tree] for tree in trees]  # past the largest tree, every size has that one

    folds = [fold for fold in resampling.each(held_out, resampling.parts, progress) if fold]
    if not folds:
        raise DataError("There are too few cases or clusters to test trees on some that they did not see.")
    trees = best_trees(resampling.training, settings, most, focus=resampling.focus)
    by_size = [list(each) for each in zip(*folds, strict=True)]
    # A search for one size may find another tree than a search for all. The study's own size shows the study's figures.
    if (size := settings.max_leaf_nodes) and size <= most:
        trees[size - 1] = own = resampling.automatic_tree()
        unseen = Validation(resampling, own, edited=False).unseen
        by_size[size - 1] = [(t.sums, t.predictions, t.domains) for t in unseen] if unseen else by_size[size - 1]
    rows = [
        {
            "leaves": len(tree.leaves),
            **_fit(tree.family, fitted),
            "training_explained": explained(tree.family, tree.sums[leaf_numbers(tree)], predictions_of(tree)),
        }
        for tree, fitted in zip(trees, by_size, strict=True)
    ]
    table = pd.DataFrame(rows, pd.RangeIndex(1, most + 1, name="segments"))
    fit, error = table[["explained", "std_error"]].fillna(0).to_numpy().T
    best = fit.argmax()
    fewest = np.argmax(fit >= fit[best] - max(error[best], NEGLIGIBLE * fit[best]))
    return table.assign(enough=table.index == table["leaves"].iloc[fewest])


def _fit(family: Family, folds: Sequence[Fitted]) -> dict[str, float]:
    sums, predictions = (np.concatenate([fold[part] for fold in folds]) for part in (0, 1))
    whole, fit = family.grouped(sums), explained(family, sums, predictions)
    error = 2 * np.sqrt(max(fit, 0) / family.effective_size(whole[0])) * (1 - fit)  # Olkin and Finn's
    if leaves := joined_domains(domains for _, _, domains in folds):
        everyone = leaves.grouped()
        left = family.case_squared_errors(leaves.outcomes, family.means(predictions), leaves.places)
        at_first = family.case_squared_errors(leaves.outcomes, family.means(whole), everyone.places)
        error = everyone.ratios(left, at_first).standard_error[0]
    return {
        "explained": fit,
        "std_error": error,
        "risk": family.loss(sums, predictions).sum() / family.weight(whole[0]),
    }
