"""How well a tree predicts: risk, explained variance, log loss, AUC, KS, calibration and the classification table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chaid.evaluation.gains import at_shares, gains_by_percentile, running_totals
from chaid.evaluation.precision import figures
from chaid.evaluation.tallies import Tally, joined_domains
from chaid.targets import Family, Response
from chaid.targets.response import ratio

LIFT_PERCENTILE = 10


def risk_table(samples: dict[str, Sequence[Tally]], response: Response) -> pd.DataFrame:
    rows = {label: risk_figures(tallies) | {"lift": _lift(tallies, response)} for label, tallies in samples.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("sample")


def risk_figures(tallies: Sequence[Tally]) -> dict[str, float]:
    """The baseline gives all these cases the one prediction that suits them best.

    Each fold's own root would flatter the tree: a fold that holds more of one class leaves fewer of it to train on.
    """
    family = tallies[0].family
    sums, predictions = _stacked(tallies)
    whole = family.grouped(sums)[0]
    weight, baseline = float(family.weight(whole)), float(family.loss(whole, whole))
    risk = float(family.loss(sums, predictions).sum()) / weight
    found = {"n": round(float(family.cases(whole))), "risk": risk, "std_error": _risk_error(tallies, risk)}
    found |= {"baseline": baseline / weight, **family.fit_figures(sums, predictions, baseline)}
    found["explained"] = explained(family, sums, predictions)
    if family.classes == 2:
        folds = [(family.shares(each.predictions)[:, 1], family.class_weights(each.sums)) for each in tallies]
        found |= {"auc": (auc := area_under_roc(folds)), "gini": 2 * auc - 1, "ks": _kolmogorov_smirnov(folds)}
    return found


def _risk_error(tallies: Sequence[Tally], risk: float) -> float:
    family, (sums, predictions) = tallies[0].family, _stacked(tallies)
    if leaves := joined_domains(counted.domains for counted in tallies):
        losses = family.case_losses(leaves.outcomes, family.means(predictions), leaves.places)
        return float(leaves.grouped().means(losses).standard_error[0])
    first, second = np.sum([counted.loss_moments for counted in tallies], axis=0)
    spread = second - risk * (2 * first - risk * family.squared_weight(sums).sum())
    return float(np.sqrt(spread.clip(0)) / family.weight(sums).sum())


def explained(family: Family, sums: np.ndarray, predictions: np.ndarray) -> float:
    """R², which for classes is the Brier skill score."""
    return 1 - float(ratio(family.squared_error(sums, predictions).sum(), family.impurity(family.grouped(sums)[0])))


def area_under_roc(folds: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """Each fold has the scores of its leaves or rows, and their weights in the two classes.

    Pairs stay within a fold. A tree that saw fewer cases of a class meets more of them, so a pooled AUC is too low.
    """
    pairs = in_order = 0.0
    for scores, weights in folds:
        low, high = running_totals(scores.round(12), list(weights.T))
        pairs += low[-1] * high[-1]
        in_order += np.diff(low) @ (high[1:] + high[:-1]) / 2
    return float(ratio(in_order, pairs))


def _kolmogorov_smirnov(folds: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """The folds' curves are added up first, since the mean of each small fold's widest gap would be too large."""
    curves = [running_totals(scores.round(12), [weights.sum(axis=1), *weights.T]) for scores, weights in folds]
    shares = np.unique(np.concatenate([curve[0] / curve[0, -1] for curve in curves]))
    _, low, high = np.sum([at_shares(curve, shares) for curve in curves], axis=0)
    return float(np.abs(ratio(high, high[-1]) - ratio(low, low[-1])).max())


def _lift(tallies: Sequence[Tally], response: Response) -> float:
    return gains_by_percentile(tallies, response, None, LIFT_PERCENTILE)["index"].iloc[0] / 100


def _stacked(tallies: Sequence[Tally]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([each.sums for each in tallies]), np.concatenate([each.predictions for each in tallies])


def calibration_table(tallies: Sequence[Tally], response: Response, bins: int) -> pd.DataFrame:
    """Cases in bins of about equal weight, from the lowest prediction up. Equal predictions share a bin."""
    family = tallies[0].family
    sums, predictions = _stacked(tallies)
    present = family.weight(sums) > 0
    sums, predicted = sums[present], response.value(predictions[present])
    weight, rank = family.weight(sums), np.unique(predicted, return_inverse=True)[1]
    steps = np.bincount(rank, weight)
    places = np.arange(len(steps)) if len(steps) <= bins else (steps.cumsum() - steps / 2) * bins // steps.sum()
    groups = np.unique(places, return_inverse=True)[1][rank]
    binned, bin_of_leaf = family.grouped(sums, groups), np.zeros(len(present), np.int64)
    bin_of_leaf[present] = groups
    leaves = joined_domains(counted.domains for counted in tallies)
    observed = figures(binned, response, leaves and leaves.grouped(bin_of_leaf))
    table = {
        "n": family.cases(binned).round().astype(np.int64),
        "share": family.weight(binned) / weight.sum(),
        "predicted": np.bincount(groups, weight * predicted) / family.weight(binned),
        "observed": observed.value,
        "low": observed.low,
        "high": observed.high,
    }
    return pd.DataFrame(table, pd.RangeIndex(1, len(binned) + 1, name="bin"))


def classification_table(tallies: Sequence[Tally]) -> pd.DataFrame:
    """Cases by actual class (rows) and predicted class (columns), weighted where there are weights."""
    family = tallies[0].family
    sums, predictions = _stacked(tallies)
    table = np.zeros((family.classes, family.classes))
    np.add.at(table.T, family.predicted_codes(predictions), family.class_weights(sums))
    actual, predicted = (pd.Index(family.class_values, name=name) for name in ("actual", "predicted"))
    return pd.DataFrame(table if family.weighted else table.astype(np.int64), actual, predicted)
