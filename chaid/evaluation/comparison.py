"""What the simple tree costs in accuracy: other models, trained and tested on the same cases."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from chaid.counting.estimates import Domains
from chaid.counting.memory import MemorySample
from chaid.counting.routes import Routes
from chaid.evaluation.resampling import Resampling
from chaid.evaluation.risk import area_under_roc, risk_figures
from chaid.evaluation.tallies import Tally, joined_domains
from chaid.targets import Family

# A branch for each category and the largest information gain, which is G² / 2n, with no test.
ID3: dict[str, Any] = {"alpha_merge": 1, "alpha_split": 1, "test": "likelihood-ratio", "select_by": "statistic"}
ID3 |= {"bonferroni": False, "exhaustive": False, "resplit": False, "first_split": None}
ID3 |= {"adjust_for_predictors": False, "max_branches": None, "max_leaf_nodes": None, "monotone": None}
COLUMNS = ("n", "risk", "std_error", "accuracy", "auc")
MOST_INDICATORS = 50  # for one predictor: its largest categories
RESAMPLED_ROWS = 50_000


class Predictions(NamedTuple):
    """A model's predictions for the rows of one fold."""

    predicted: np.ndarray  # as `Family.means` gives them
    actual: np.ndarray
    cases: np.ndarray
    sampling: np.ndarray


def compare(resampling: Resampling, sample: MemorySample, label: str, own: Sequence[Tally]) -> pd.DataFrame:
    family, settings = own[0].tree.family, resampling.settings
    rows = {label: _tree_figures(own)}
    if family.task == "classification":
        target = replace(family.target, variable=replace(family.target.variable, scale="nominal"), scores=None)
        unordered = replace(sample, schema=replace(sample.schema, target=target))
        id3 = replace(settings, max_depth=settings.depth_limit, **ID3)
        rows["ID3"] = _tree_figures(resampling.validate(unordered, id3))

    features, outcome = _features(sample), sample.rows.target
    sampling = np.ones(len(outcome)) if sample.rows.weights.sampling is None else sample.rows.weights.sampling
    predicted: dict[str, list[Predictions]] = {}
    sizes, domains = [], []
    for part in resampling.parts:
        fold = sample.subset(part)
        trained, tested = (np.asarray(side.rows.weights.frequency) for side in (sample.subset(part.rest()), fold))
        if not (trained.any() and tested.any()):
            continue
        train, test = np.flatnonzero(trained), np.flatnonzero(tested)
        X = _filled(features, train)
        least = min(settings.least_sizes(round(trained.sum()))[1] / trained.sum(), 0.5)
        models = _models(family, resampling.options.seed % 2**32, round(rows[label]["leaves"]), least)
        for name, model in models.items():
            if isinstance(model, LinearDiscriminantAnalysis) and not 1 < len(set(outcome[train])) < len(train):
                model = DummyClassifier()  # there is nothing to discriminate
            _fit(model, X[train], outcome[train], (trained * sampling)[train])
            found = Predictions(_predict(family, model, X[test]), outcome[test], tested[test], sampling[test])
            predicted.setdefault(name, []).append(found)
        sizes.append(models["CART"].get_n_leaves())
        domains.append(Domains.of(fold, Routes(1), [[0]]))
    rows |= {name: _model_figures(family, folds, joined_domains(domains)) for name, folds in predicted.items()}
    rows["CART"]["leaves"] = float(np.mean(sizes))
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")


def _tree_figures(tallies: Sequence[Tally]) -> dict[str, float]:
    figures = {name: value for name, value in risk_figures(tallies).items() if name in COLUMNS}
    return figures | {"leaves": float(np.mean([len(counted.sums) for counted in tallies]))}


def _models(family: Family, seed: int, leaves: int, least_share: float) -> dict[str, Any]:
    """CART gets as many leaves as the CHAID tree has, and none smaller, so that it is as simple to read."""
    cart = {"max_leaf_nodes": max(leaves, 2), "min_weight_fraction_leaf": least_share, "random_state": seed}
    forest = {"min_samples_leaf": 5, "max_features": "sqrt", "n_jobs": -1, "random_state": seed}
    if family.task == "regression":
        return {
            "CART": DecisionTreeRegressor(**cart),
            "random forest": RandomForestRegressor(**forest | {"max_features": 1 / 3}),
            "linear regression": LinearRegression(),
        }
    return {
        "CART": DecisionTreeClassifier(**cart),
        "random forest": RandomForestClassifier(**forest),
        "linear discriminant": LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
    }


def _features(sample: MemorySample) -> np.ndarray:
    """Numbers before binning, ordered levels as ranks, and an indicator for each other category and for missing."""
    columns = []
    for variable in sample.schema.predictors:
        codes = sample.codes(variable)
        missing = codes == variable.missing
        if variable.ordered:
            values = sample.floats(variable) if variable.scale == "continuous" else np.where(missing, np.nan, codes)
            finite = values[np.isfinite(values)]
            # The models work in float32, so the values are brought to a range in which that loses little.
            low, high = (finite.min(), finite.max()) if finite.size else (0.0, 0.0)
            columns.append(((values.clip(low, high) - low) / (high - low or 1.0)).astype(np.float32))
            columns += [missing] if missing.any() else []
        else:
            counts = np.bincount(codes)
            columns += [codes == code for code in np.argsort(-counts, kind="stable")[:MOST_INDICATORS] if counts[code]]
    return np.array(columns, np.float32).T


def _filled(features: np.ndarray, train: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(features), pd.DataFrame(features[train]).median().fillna(0).to_numpy(), features)


def _fit(model: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
    if not isinstance(model, LinearDiscriminantAnalysis):
        model.fit(X, y, sample_weight=weights)
        return
    if weights.min() < weights.max():  # it takes no weights, so rows are repeated in proportion to them
        count = max(2 * len(y), RESAMPLED_ROWS)
        rows = np.searchsorted(weights.cumsum(), (np.arange(count) + 0.5) * (weights.sum() / count))
        X, y = X[rows], y[rows]
    model.fit(X, y)


def _predict(family: Family, model: Any, X: np.ndarray) -> np.ndarray:
    if family.task == "regression":
        return model.predict(X)[:, None]
    shares = np.zeros((len(X), family.classes))
    shares[:, model.classes_] = model.predict_proba(X)
    return shares


def _model_figures(family: Family, folds: Sequence[Predictions], domains: Domains | None) -> dict[str, float]:
    predicted, actual, cases, sampling = map(np.concatenate, zip(*folds, strict=True))
    weights, loss = cases * sampling, family.case_losses(actual, predicted, np.arange(len(actual)))
    risk = np.average(loss, weights=weights)
    figures = {"n": round(cases.sum()), "risk": risk}
    if domains is None:
        figures["std_error"] = np.sqrt(weights * sampling @ (loss - risk) ** 2) / weights.sum()
    else:
        figures["std_error"] = domains.grouped().means(loss).standard_error[0]
    if family.task == "classification":
        figures["accuracy"] = np.average(family.predicted_codes(predicted) == actual, weights=weights)
    if family.classes == 2:
        scored = [(f.predicted[:, 1], np.eye(2)[f.actual] * (f.cases * f.sampling)[:, None]) for f in folds]
        figures["auc"] = area_under_roc(scored)
    return figures
