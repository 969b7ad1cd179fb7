import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import chaid

NOT_REPEATS = {
    "check_sample_weight_equivalence_on_dense_data": "sampling weights are not repeats; frequency is",
    "check_sample_weight_equivalence_on_sparse_data": "scikit-learn 1.6 runs it though sparse input is refused",
}


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks(
    [chaid.ChiSquareSelector(), chaid.ChiSquareSelector(k=2)], expected_failed_checks=lambda _: NOT_REPEATS
)
def test_scikit_learn_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips
    check(estimator)


@pytest.fixture
def passengers(airline):
    return airline.drop(columns="Satisfaction"), airline["Satisfaction"]


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({}, "Class Travel_Type Frequency Delay"),
        ({"alpha": 0.005}, "Class Frequency Delay"),
        ({"alpha": 0.005, "adjust": "holm"}, "Class Delay"),
        ({"k": 2}, "Class Delay"),
        ({"k": 5}, "Class Travel_Type Frequency Delay Seat"),
        ({"k": 5, "alpha": 0.05}, "Class Travel_Type Frequency Delay"),
        ({"min_v": 0.095}, "Class Travel_Type Delay"),
        ({"drop_redundant": True}, "Class Travel_Type Delay"),
        ({"drop_redundant": True, "k": 3}, "Class Travel_Type Delay"),
    ],
)
def test_criteria(passengers, settings, kept):
    selector = chaid.ChiSquareSelector(**settings).fit(*passengers)
    assert selector.get_feature_names_out().tolist() == kept.split()
    assert passengers[0].columns[selector.get_support()].tolist() == kept.split()


def test_missing_codes_and_the_preset_shape_the_tables(survey):
    X, y, options = survey[["age"]].mask(survey["f"] == 2, -999), survey["answer"], {"preset": "spss", "missing": -999}
    expected = chaid.rank_predictors(X.replace(-999, np.nan), y, preset="spss", infer=False)
    assert chaid.ChiSquareSelector(**options).fit(X, y).scores_ == pytest.approx(expected["statistic"].to_numpy())


def test_transform_keeps_the_frame_and_its_types(survey):
    X, y = (
        survey[["region", "pet", "age"]].astype({"region": "category"}).set_axis(survey.index[::-1]),
        survey["answer"],
    )
    expected, polars = X[["region", "age"]], pl.from_pandas(X)

    def selected(data, output=None):
        return chaid.ChiSquareSelector(k=2).set_output(transform=output).fit_transform(data, y)

    for output in (None, "pandas"):
        pd.testing.assert_frame_equal(selected(X, output), expected)
    for data, output in ((polars, None), (polars, "polars"), (polars.lazy(), None)):
        assert selected(data, output).equals(polars.select("region", "age"))
    assert selected(X, "polars").schema == polars.select("region", "age").schema
    assert selected(polars, "pandas").dtypes.astype(str).tolist() == ["category", "float64"]
    assert selected(pa.table(polars)).column_names == ["region", "age"]
    assert selected(X.to_dict("list")).columns.tolist() == ["region", "age"]
    for rows in (X.to_numpy(), X.to_numpy().tolist()):
        np.testing.assert_array_equal(selected(rows)[:, 1].astype(float), X["age"])


@pytest.mark.slow
def test_in_a_pipeline_that_is_tuned(passengers):
    pipeline = make_pipeline(chaid.ChiSquareSelector(), chaid.CHAIDClassifier())
    search = GridSearchCV(pipeline, {"chisquareselector__k": [1, 2]}, cv=3, error_score="raise").fit(*passengers)
    assert search.best_estimator_[-1].feature_names_in_.tolist() == ["Class", "Delay"]


def test_frequencies_are_repeats_and_sampling_weights_have_no_unit(survey):
    def scores(rows, **weights):
        return chaid.ChiSquareSelector().fit(rows[["region", "age", "pet"]], rows["answer"], **weights).scores_

    np.testing.assert_allclose(
        scores(survey, frequency=survey["f"]), scores(survey.loc[survey.index.repeat(survey["f"])])
    )
    np.testing.assert_allclose(
        scores(survey, sample_weight=survey["w"]), scores(survey, sample_weight=survey["w"] * 1e4)
    )


def test_ids_are_never_selected_and_an_empty_choice_warns(survey):
    X = survey[["pet"]].assign(id=[f"c{row}" for row in survey.index])
    assert chaid.ChiSquareSelector(k=2).fit(X, survey["answer"]).get_support().tolist() == [True, False]
    with pytest.warns(UserWarning, match="No features were selected"):
        assert chaid.ChiSquareSelector(min_v=0.9).fit_transform(X, survey["answer"]).shape == (600, 0)


def test_misuse(passengers):
    X, y = passengers
    for settings in ({"k": 0}, {"k": 1.5}, {"min_v": 2}, {"alpha": 0}, {"adjust": "x"}):
        with pytest.raises(chaid.SettingError, match=next(iter(settings))):
            chaid.ChiSquareSelector(**settings).fit(X, y)
    with pytest.raises(NotFittedError):
        chaid.ChiSquareSelector().transform(X)
    with pytest.raises(ValueError, match="same order"):
        chaid.ChiSquareSelector().fit(X, y).transform(X[X.columns[::-1]])
