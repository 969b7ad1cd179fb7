"""Every figure against the same figure worked out on rows, with trees grown anew on each fold's frame."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import chaid
from chaid.counting.subset import Fold


def refitted(frame, target, folds, **settings):
    """Each fold's rows, with the tree of the other rows."""
    for fold in range(folds):
        inside = Fold(True, 0, fold, folds).cases(np.arange(len(frame)), None, None) > 0
        yield frame[inside], chaid.grow(frame[~inside], target, **settings)


def mean_and_error(loss, weights):
    mean = np.average(loss, weights=weights)
    return pytest.approx([mean, np.sqrt((weights**2 * (loss - mean) ** 2).sum()) / weights.sum()], rel=1e-4)


@pytest.mark.parametrize("roles", [{"weight": "w"}, {"exclude": "w"}])
def test_cross_validation_equals_refitting_by_hand(customers, roles):
    study = chaid.Study(customers, "churn", folds=4, **roles)
    customers["w"] = customers.w / customers.w.mean() if "weight" in roles else 1.0
    parts, aucs, pairs, caught = [], [], [], 0
    for rows, tree in refitted(customers, "churn", 4, **roles):
        rows = rows.assign(guess=tree.predict(rows), score=tree.predict_proba(rows)[:, 1], yes=rows.churn == "Yes")
        parts.append(rows)
        aucs.append(metrics.roc_auc_score(rows.yes, rows.score, sample_weight=rows.w))
        pairs.append(rows.w[rows.yes].sum() * rows.w[~rows.yes].sum())
        ranks = rows.assign(hit=rows.w * rows.yes).groupby("score")[["w", "hit"]].sum()[::-1].cumsum()
        caught += np.interp(0.3 * rows.w.sum(), [0, *ranks.w], [0, *ranks.hit])
    rows, risk = pd.concat(parts), study.risk().loc["cross-validation"]
    assert risk.n == len(customers)
    assert [risk.risk, risk.std_error] == mean_and_error(rows.guess != rows.churn, rows.w)
    assert risk.auc == study.auc() == pytest.approx(np.average(aucs, weights=pairs))
    assert study.gains("percentile").gain[30] == pytest.approx(caught / rows.w[rows.yes].sum())
    table = metrics.confusion_matrix(rows.churn, rows.guess, sample_weight=rows.w)
    assert study.classification().to_numpy() == pytest.approx(table)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("roles", [{"weight": "w"}, {"exclude": "w"}])
def test_squared_error_and_its_standard_error(customers, roles, offset):
    customers["spend"] = customers.pop("monthly_charges") * np.random.default_rng(1).lognormal(size=3000) + offset
    risk = chaid.Study(customers, "spend", folds=3, **roles).risk()
    weights = customers.w if "weight" in roles else customers.w * 0 + 1
    loss = pd.concat((rows.spend - tree.predict(rows)) ** 2 for rows, tree in refitted(customers, "spend", 3, **roles))
    assert risk.loc["cross-validation", ["risk", "std_error"]].tolist() == mean_and_error(loss.sort_index(), weights)
    guess = chaid.grow(customers, "spend", **roles).predict(customers)
    assert risk.loc["training", ["risk", "std_error"]].tolist() == mean_and_error(
        (customers.spend - guess) ** 2, weights
    )
    assert risk.r_squared["training"] == pytest.approx(metrics.r2_score(customers.spend, guess, sample_weight=weights))


def test_a_tree_that_knows_nothing_gains_nothing(customers):
    study = chaid.Study(customers.iloc[:200], "churn", max_depth=0)
    assert study.auc() == pytest.approx(0.5)
    assert study.gains("percentile")["index"].tolist() == pytest.approx([100] * 10)


def test_a_row_with_a_frequency_is_many_cases():
    """Noise fitted cell by cell must not look good, as it would if each fold got an even part of each row."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"x": random.integers(300, size=6000).astype(str), "y": random.integers(2, size=6000)})
    counted = rows.value_counts().reset_index()
    loose = {"alpha_merge": 1, "alpha_split": 1, "min_samples_leaf": 1}
    risk = chaid.Study(counted, "y", frequency="count", **loose).risk()
    assert risk.n.tolist() == [6000, 6000]
    assert risk.auc["training"] > 0.6
    assert risk.auc["cross-validation"] == pytest.approx(0.5, abs=0.03)


def test_a_holdout_column_with_costs_and_an_unseen_category(customers):
    customers["sample"] = np.where(np.arange(3000) % 3 == 0, "Test", "Train")
    customers["contract"] = customers.contract.astype(str).mask(np.arange(3000) % 30 == 0, "Weekly")
    settings = {"weight": "w", "costs": {"Yes": {"No": 4}}}
    study = chaid.Study(customers, "churn", holdout="sample", predictors=customers.columns[1:].drop("w"), **settings)
    train, test = (customers[customers["sample"] == side].drop(columns="sample") for side in ("Train", "Test"))
    tree = chaid.grow(train, "churn", **settings)
    assert "sample" not in study.tree.schema.columns
    assert "2,000 used" in study.tree.summary()
    pd.testing.assert_frame_equal(study.tree.to_frame(), tree.to_frame())
    loss = (tree.predict(test) != test.churn) * np.where(test.churn == "Yes", 4, 1)
    assert study.risk().loc["hold-out", ["risk", "std_error"]].tolist() == mean_and_error(loss, test.w)
    leaves, segments = tree.apply(test), study.segments()
    rates = (test.w * (test.churn == "Yes")).groupby(leaves).sum() / test.w.groupby(leaves).sum()
    assert segments.holdout_response[rates.index].tolist() == pytest.approx(rates.tolist())
    assert study.gains().index.equals(segments.index)  # ranked by training rows, not by the hold-out's own rates


def test_a_seeded_holdout(customers):
    first, again, other = (chaid.Study(customers, "churn", holdout=0.3, seed=seed).risk() for seed in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)
    assert first.n.sum() == 3000 and first.n["hold-out"] == pytest.approx(900, abs=80)


def test_a_holdout_column_is_never_guessed_at(customers):
    customers["wave"] = np.arange(3000) % 3 + 1
    with pytest.raises(chaid.DataError, match="'1', '2', '3'. Say which"):
        chaid.Study(customers, "churn", holdout="wave")
    assert chaid.Study(customers, "churn", holdout={"wave": [1, 3]}).risk().n["hold-out"] == 2000
    with pytest.raises(chaid.DataError, match="leaves 0 cases to grow"):
        chaid.Study(customers, "churn", holdout={"wave": [1, 2, 3]})


def test_edits_are_never_passed_off_as_validated(customers):
    study = chaid.Study(customers, "churn")
    edited = study.split(0, "partner")
    assert edited.risk().index.tolist() == ["cross-validation, without the edits", "training"]
    assert edited.gains("percentile").columns.name == "training"
    assert edited.auc() == edited.risk().auc["training"] < study.auc()
    with pytest.raises(chaid.SettingError, match="cannot be cross-validated"):
        edited.auc("validation")
    assert study.rename(study.tree.leaves[0].number, "Mine").risk().equals(study.risk())
    held = chaid.Study(customers, "churn", holdout=0.5).prune(1)
    assert held.risk().index[0] == held.gains().columns.name == "hold-out, after edits by hand"
