import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest

import chaid


def test_a_study_does_not_change_with_the_frame(customers):
    expected = chaid.Study(customers.copy(), "churn", weight="w", folds=3)
    tenure = customers.tenure.to_numpy(float, copy=True)
    frame = pd.DataFrame({**customers, "tenure": tenure}, copy=False)
    study = chaid.Study(frame, "churn", weight="w", folds=3)
    tenure[:] = 1
    frame.loc[:, "churn"] = "No"
    assert study.risk().equals(expected.risk())
    assert study.split(0, "tenure", cuts=9).segments().equals(expected.split(0, "tenure", cuts=9).segments())


@pytest.mark.parametrize("target", ["churn", "monthly_charges"])
@pytest.mark.parametrize("validation", [{"folds": 2}, {"holdout": 0.3}, {"holdout": {"partner": "Yes"}}])
@pytest.mark.slow
def test_a_streamed_file_gives_the_same_study(customers, tmp_path, validation, target):
    customers = customers[["churn", "monthly_charges", "tenure", "contract", "partner", "female", "w"]]
    customers.to_parquet(tmp_path / "rows.parquet")
    settings = {"weight": "w", "exclude": "female", "profile": "female", "max_depth": 2, **validation}
    memory = chaid.Study(customers, target, **settings)
    streamed = chaid.Study(tmp_path / "rows.parquet", target, engine="stream", **settings)
    for view in (
        chaid.Study.risk,
        chaid.Study.profile,
        lambda study: study.stability(2).segments,
        lambda study: study.split(0, "tenure", cuts=20).segments(),
    ):
        pd.testing.assert_frame_equal(view(streamed), view(memory))
    with pytest.raises(chaid.SettingError, match="needs the rows in memory"):
        streamed.compare()


def test_polars_gives_the_same_study(customers):
    assert chaid.Study(pl.from_pandas(customers), "churn").risk().equals(chaid.Study(customers, "churn").risk())


def test_the_default_focus():
    def focus(values):
        return chaid.Study(pd.DataFrame({"y": values, "x": np.arange(len(values))}), "y").focus

    assert focus(["Yes", "Yes", "No"]) == "Yes"
    assert focus(["Left", "Stayed", "Stayed"]) == "Left"
    assert focus(pd.Categorical(["low", "top", "top"], ["low", "top"], ordered=True)) == "top"
    assert focus([0.5, 1.5, 2]) is None
    assert focus(["Red"] * 9 + ["Blue"] * 5 + ["Don't know"]) == "Blue"
    assert focus(["Agree", "Disagree", "Strongly agree", "Strongly disagree", "Refused"] * 4) == "Strongly agree"


def test_a_net_is_the_focus_and_nps_is_a_score():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"group": random.choice(["a", "b"], 600), "w": random.lognormal(size=600)})
    frame["rating"] = random.binomial(10, np.where(frame.group == "a", 0.85, 0.65))
    score = 100 * ((frame.rating >= 9) * 1.0 - (frame.rating <= 6))
    for net, name, values in (("nps", "mean", score), (list(range(6, 11)), "response", frame.rating >= 6)):
        segments = chaid.Study(frame, "rating", weight="w", net=net).segments()
        expected = (values * frame.w).groupby(frame.group).sum() / frame.w.groupby(frame.group).sum()
        assert segments[name].tolist() == pytest.approx(expected.tolist())
        assert segments["index"].isna().all() == (net == "nps")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"focus": "Maybe"}, "The choices are 'No', 'Yes'"),
        ({"target": "tenure", "focus": 1}, "is continuous"),
        ({"fold": 5}, "Did you mean 'folds'"),
        ({"folds": 1}, "2 or more"),
        ({"holdout": 30}, "share between 0 and 1"),
        ({"holdout": 0.3, "folds": 5}, "not both"),
        ({"holdout": "churn"}, "is the target"),
        ({"holdout": "partnr"}, "Did you mean 'partner'"),
        ({"profile": ["partnr"]}, "Did you mean 'partner'"),
        ({"revenue": {"Maybe": 1}}, "The choices are 'No', 'Yes'"),
        ({"revenue": "ten"}, "must be a number"),
        ({"expense": 1}, "needs revenue"),
        ({"seed": -1}, "whole number"),
    ],
)
def test_bad_options(customers, given, message):
    with pytest.raises(chaid.ChaidError, match=message):
        chaid.Study(customers, **{"target": "churn", **given})


@pytest.mark.slow
def test_threads_read_and_edit_one_study(customers, tmp_path):
    def work(study, turn):
        study.save(tmp_path / "work.chaid")
        study = study.split(0, "tenure", cuts=[10 + turn]).grow(1) if turn % 2 else study
        return [table.to_csv() for table in (study.segments(), study.risk(), study.stability(2).segments)]

    alone, shared = (chaid.Study(customers, "churn", weight="w", folds=2, max_depth=2) for _ in range(2))
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(partial(work, shared), range(12))) == [work(alone, turn) for turn in range(12)]
    assert chaid.load_study(tmp_path / "work.chaid", customers).segments().equals(alone.segments())


def test_a_long_list_is_cut_short_in_the_history(customers):
    study = chaid.Study(customers, "churn", max_depth=0).split(0, "tenure", cuts=range(2, 60, 2))
    assert study.history == ["Split all cases by tenure at 2, 4, 6, 8, 10, 12, 14, 16 and 21 more"]
    assert len(study.steps[0]["cuts"]) == 29


def test_one_case_cannot_be_cross_validated(customers):
    with pytest.raises(chaid.DataError, match="too few cases"):
        chaid.Study(customers[:1], "churn").fit_by_size()


def test_a_study_can_be_sent_to_another_process(customers):
    study = chaid.Study(customers, "churn", weight="w", folds=2).prune(1)
    assert pickle.loads(pickle.dumps(study)).grow().segments().equals(study.grow().segments())
