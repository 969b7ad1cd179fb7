"""Every figure against the same figure worked out on rows, with trees grown anew on each fold's frame."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import chaid
from chaid.counting.subset import Fold
from chaid.growing.fitting import best_trees
from chaid.settings import Settings
from chaid.sources import open_sample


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


@pytest.mark.slow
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


def test_the_baseline_does_not_flatter_the_tree():
    frame = pd.DataFrame({"y": np.arange(400) % 2, "x": np.random.default_rng(0).integers(3, size=400)})
    assert chaid.Study(frame, "y").risk().baseline.tolist() == [0.5, 0.5]
    assert chaid.Study(frame, "y", holdout=0.3).risk().baseline.max() <= 0.5


def test_measures_of_probabilities(customers):
    frame = customers.assign(test=np.arange(3000) % 3 == 0)
    study, rows = chaid.Study(frame, "churn", weight="w", holdout="test"), frame[frame.test]
    risk, chances, yes = study.risk().loc["hold-out"], study.tree.predict_proba(rows)[:, 1], rows.churn == "Yes"
    flat = np.full(len(rows), np.average(yes, weights=rows.w))
    for name, guess in (("log_loss", chances), ("baseline_log_loss", flat)):
        assert risk[name] == pytest.approx(metrics.log_loss(yes, guess, sample_weight=rows.w))
    false, true, _ = metrics.roc_curve(yes, chances, sample_weight=rows.w)
    assert (risk.ks, risk.gini) == pytest.approx(((true - false).max(), 2 * metrics.auc(false, true) - 1))
    assert risk.explained == pytest.approx(metrics.r2_score(yes, chances, sample_weight=rows.w))
    assert risk.lift == pytest.approx(study.gains("percentile")["index"][10] / 100)

    table, ranked = study.calibration(bins=4), rows.assign(chance=chances, yes=yes).sort_values("chance")
    assert len(table) == 4 and table.columns.name == "hold-out"
    for found, end in zip(table.itertuples(), table.n.cumsum(), strict=True):
        own = ranked.iloc[end - found.n : end]
        assert [found.predicted, found.observed] == pytest.approx(
            np.average(own[["chance", "yes"]].astype(float), 0, own.w)
        )


def test_a_rare_outcome_is_judged_by_lift(customers):
    rare = customers[(customers.churn == "No") | (np.arange(3000) % 8 == 0)]
    study = chaid.Study(rare, "churn", folds=3)
    assert study.is_rare and not chaid.Study(customers, "churn").is_rare
    assert study.risk().lift.min() > 2 and (study.risk().risk >= study.risk().baseline - 1e-12).all()


@pytest.mark.slow
def test_fit_by_size_equals_refitting_by_hand(customers):
    columns = ["contract", "tenure", "internet_service"]
    table = chaid.Study(customers, "churn", predictors=columns, folds=3).fit_by_size(4)
    predicted = []
    for rows, _ in refitted(customers, "churn", 3, max_depth=0):
        trees = best_trees(open_sample(customers.drop(rows.index), "churn", Settings(), columns), Settings(), 4)
        predicted.append(pd.DataFrame(np.transpose([tree.predict_proba(rows)[:, 1] for tree in trees]), rows.index))
    chances = pd.concat(predicted).sort_index()
    expected = [metrics.r2_score(customers.churn == "Yes", chances[size]) for size in chances]
    assert table.explained.tolist() == pytest.approx(expected) and table.leaves.tolist() == [1, 2, 3, 4]


@pytest.mark.slow
def test_more_segments_stop_helping_at_the_true_number():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(2, size=(3000, 5)), columns=list("abcde"))
    study = chaid.Study(frame.assign(y=random.normal(2 * frame.a + frame.a * frame.b)), "y", holdout=0.4)
    table = study.fit_by_size(6)
    assert table.index[table.enough].tolist() == [3] and table.columns.name == "hold-out"


@pytest.mark.slow
@pytest.mark.parametrize("validation", [{"folds": 3}, {"holdout": 0.3}])
def test_the_studys_own_size_has_the_figures_of_its_risk_table(customers, validation):
    study = chaid.Study(customers, "total_charges", exclude="tenure", max_leaf_nodes=9, **validation)
    row = study.fit_by_size(16).loc[9]
    assert [row.explained, row.training_explained] == pytest.approx(study.risk().explained.tolist())


def test_an_edited_tree_beside_the_automatic_one(customers):
    study = chaid.Study(customers, "churn", folds=3, exclude="w")
    table = study.split(0, "partner").held_out_fit()
    errors = 0
    for fold in range(3):
        inside, yes = Fold(True, 0, fold, 3).cases(np.arange(3000), None, None) > 0, customers.churn == "Yes"
        rates = yes[~inside].groupby(customers.partner.astype(str)).mean()
        errors += ((yes[inside] - customers.partner.astype(str)[inside].map(rates)) ** 2).sum()
    assert table.explained["this tree"] == pytest.approx(1 - errors / 3000 / yes.var(ddof=0))
    assert table.optimistic.tolist() == [True, True, False]
    assert table.explained.iloc[2] == study.risk().explained["cross-validation"] < table.explained.iloc[1]
    held = study.change(holdout=0.3)
    table = held.split(0, "partner").held_out_fit()
    assert table.basis.tolist() == ["hold-out, after edits by hand", "hold-out"]
    assert table.risk["automatic tree"] == held.risk().risk["hold-out"]
