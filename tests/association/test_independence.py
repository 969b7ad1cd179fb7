import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import Table

import chaid


def test_make_up_table():
    result = chaid.independence_test([[15, 95], [85, 5]])
    assert result.expected.to_numpy().tolist() == [[55, 55], [45, 45]]
    assert (round(result.statistic, 1), result.df, result.strength) == (129.3, 1, "strong")
    assert result.significant
    assert result.cautions == []
    assert result.exact_p_value is None


def test_income_cells():
    result = chaid.independence_test([[2, 2], [4, 2], [3, 1]])
    added = [[0.126984, 0.228571], [0.005291, 0.009524], [0.071429, 0.128571]]
    np.testing.assert_allclose(result.contributions, added, atol=1e-6)
    assert result.to_frame().loc[(1, 0), "expected"] == pytest.approx(3.857143)
    assert result.cautions == ["fewer than 20 cases", "6 of 6 expected counts are under 5"]


def test_critical_values():
    printed = {0.5: 0.455, 0.25: 1.323, 0.1: 2.706, 0.05: 3.841, 0.025: 5.024, 0.01: 6.635, 0.001: 10.828}
    result = chaid.independence_test([[30, 20], [30, 20]])
    assert {alpha: round(result.critical_value(alpha), 3) for alpha in printed} == printed
    assert (result.statistic, result.p_value, result.cramers_v) == (0, 1, 0)


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_scipy_and_statsmodels(seed):
    random = np.random.default_rng(seed)
    table = random.integers(1, 60, random.integers(2, 7, 2))
    result, pearson = chaid.independence_test(table), stats.chi2_contingency(table, correction=False)
    ratio = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")
    assert (result.statistic, result.p_value, result.df) == pytest.approx(pearson[:3], rel=1e-9, abs=0)
    assert result.likelihood_ratio == pytest.approx(ratio.statistic)
    assert chaid.independence_test(table, test="likelihood-ratio").p_value == pytest.approx(
        ratio.pvalue, rel=1e-9, abs=0
    )
    assert result.cramers_v == pytest.approx(stats.contingency.association(table))
    np.testing.assert_allclose(result.residuals, Table(table).resid_pearson, atol=1e-9)
    np.testing.assert_allclose(result.adjusted_residuals, Table(table).standardized_resids, atol=1e-9)
    n, (rows, columns) = table.sum(), table.shape
    excess = max(0, pearson.statistic / n - pearson.dof / (n - 1))
    sides = min(rows - (rows - 1) ** 2 / (n - 1), columns - (columns - 1) ** 2 / (n - 1)) - 1
    assert result.cramers_v_corrected == pytest.approx(np.sqrt(excess / sides))


@pytest.mark.parametrize(
    ("gap", "word"), [(4, "negligible"), (5, "weak"), (10, "weak"), (20, "moderate"), (21, "strong")]
)
def test_strength_in_words(gap, word):
    assert chaid.independence_test([[50 + gap, 50 - gap], [50 - gap, 50 + gap]]).strength == word


def test_empty_rows_and_columns_are_dropped_and_named():
    table = pd.DataFrame([[20, 0, 30], [0, 0, 0], [40, 0, 10]], list("abc"), list("xyz"))
    result = chaid.independence_test(table)
    assert (result.df, result.statistic) == (1, chaid.independence_test([[20, 30], [40, 10]]).statistic)
    assert [caution[-3:] for caution in result.cautions] == ["'b'", "'y'"]
    assert result.exact_p_value is None


def test_every_form_of_a_table_gives_the_same(airline):
    delay, satisfaction = airline["Delay"], airline["Satisfaction"]
    crosstab = pd.crosstab(delay.astype(str), satisfaction.astype(str))
    results = [
        chaid.independence_test(crosstab),
        chaid.independence_test(crosstab.astype("Int64")),
        chaid.independence_test(pd.crosstab(delay, satisfaction, margins=True)),
        chaid.independence_test(pl.from_pandas(crosstab.reset_index())),
        chaid.independence_test(tuple(map(tuple, crosstab.to_numpy()))),
        chaid.independence_test(delay, satisfaction),
        chaid.independence_test(delay.tolist(), satisfaction.to_numpy()),
        chaid.independence_test("Delay", "Satisfaction", data=pl.from_pandas(airline)),
    ]
    assert {(round(result.statistic, 2), result.df, result.n) for result in results} == {(108.79, 4, 1000)}


@pytest.mark.parametrize(
    "weights", [{}, {"sample_weight": "w"}, {"frequency": "f"}, {"sample_weight": "w", "frequency": "f"}]
)
@pytest.mark.parametrize("column", ["region", "age"])
def test_two_columns_agree_with_the_tree(survey, column, weights):
    survey.loc[:19, "answer"] = None
    result = chaid.independence_test(column, "answer", data=survey, **weights)
    ranked = chaid.rank_predictors(survey, "answer", **weights).loc[column]
    assert (result.statistic, result.df, result.cramers_v) == pytest.approx(
        tuple(ranked[["statistic", "df", "cramers_v"]])
    )
    assert result.contributions.to_numpy().sum() == pytest.approx(result.statistic)
    assert result.observed.index[-1] == "(missing)"
    assert "20 rows left out for a missing answer" in result.notes


def test_whole_numbers_keep_their_labels():
    result = chaid.independence_test([1, 2, 5] * 20, [0, 0, 1, 1] * 15)
    assert (result.observed.index.tolist(), result.observed.columns.tolist(), result.notes) == ([1, 2, 5], [0, 1], [])


@pytest.mark.slow
def test_weighted_residuals_are_standard_normal_under_independence():
    random, residuals, rejected = np.random.default_rng(1), [], 0
    for _ in range(300):
        group = random.choice(3, 800, p=[0.6, 0.2, 0.2])
        weights = np.array([0.2, 1, 4])[group] * random.lognormal(sigma=0.4, size=800)
        result = chaid.independence_test(group, random.integers(3, size=800), sample_weight=weights)
        residuals.append(result.adjusted_residuals.to_numpy())
        rejected += result.significant
    np.testing.assert_allclose(np.std(residuals, axis=0), 1, atol=0.13)
    assert 5 <= rejected <= 27


def test_small_two_by_two_gets_fishers_p():
    result = chaid.independence_test([[4, 1], [1, 5]])
    assert result.exact_p_value == pytest.approx(stats.fisher_exact([[4, 1], [1, 5]]).pvalue)
    assert result.p_value < 0.05 < result.exact_p_value
    assert not result.significant
    assert "Fisher" in str(result)


def test_monte_carlo_p_is_seeded_and_near_the_enumerated_p():
    table = np.array([[4, 0], [2, 3], [1, 4]])
    sizes, observed, exact = table.sum(axis=1), stats.chi2_contingency(table).statistic, 0.0
    for first in itertools.product(*(range(size + 1) for size in sizes)):
        if sum(first) == 7 and stats.chi2_contingency([first, sizes - first]).statistic >= observed - 1e-9:
            exact += stats.multivariate_hypergeom.pmf(first, sizes, 7)
    found = [chaid.independence_test(table, seed=seed).exact_p_value for seed in (0, 0, 1)]
    assert found[0] == found[1] != found[2]
    assert found[0] == pytest.approx(exact, abs=0.01)


def test_p_that_underflows_keeps_its_logarithm():
    result = chaid.independence_test([[90_000, 10_000], [10_000, 90_000]])
    assert result.log10_p == pytest.approx((stats.norm.logsf(result.statistic**0.5) + np.log(2)) / np.log(10))
    assert "p < 0.001" in str(result)


def test_users_text_stays_text_in_html():
    table = pd.DataFrame(
        [[9, 3], [0, 0], [2, 8]], pd.Index(["<script>", "<u>", "b"], name="<em>"), pd.Index([0, 1], name="y")
    )
    page = chaid.independence_test(table)._repr_html_()
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script>", "<u>", "<em>"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, -2], [3, 4]],), r"row 0, column 1 \(-2\) is negative"),
        (([[1, 2], [3]],), "ragged"),
        (([[1, 2], [3, [4, 5]]],), "not a number"),
        (([[1, 2, 3]],), "only one row"),
        (([[1, 0], [3, 0]],), "only one column"),
        (([[0, 0], [0, 0]],), "no rows"),
        (([[], []],), "no rows"),
        (([1, 2, 3],), "1 dimension"),
        (([[1, None], [3, 4]],), "missing"),
        (([[1, np.inf], [3, 4]],), "infinite"),
        (([[0.2, 0.3], [0.4, 0.1]],), "not a whole number"),
        (([["a", "b"], ["c", "d"]],), "not a number"),
        ((["a", "b"], ["c"]), "same number of values"),
        ((["a", "a"], ["c", "d"]), "it has one value"),
        ((["a", "b"], [None, None]), "always missing"),
        (("a", "b"), "data="),
    ],
)
def test_bad_input_names_the_cause(arguments, message):
    with pytest.raises(chaid.ChaidError, match=message):
        chaid.independence_test(*arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 5}, "alpha must"),
        ({"test": "g"}, "test must"),
        ({"weights": [1]}, "mean 'weight'"),
        ({"cluster": "a"}, "cluster needs two columns"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(chaid.SettingError, match=message):
        chaid.independence_test([[1, 2], [3, 4]], **options)


def test_a_table_shows_the_dictionarys_labels(survey):
    dictionary = {"region": {"value_labels": {"north": "The North"}}}
    observed = chaid.independence_test("region", "answer", data=survey, dictionary=dictionary).observed
    assert observed.loc["The North"].sum() == (survey["region"] == "north").sum()
