import numpy as np
import pandas as pd
import pytest
from scipy import stats

import chaid


def test_frequency_is_not_significant_given_class(airline):
    result = chaid.conditional_test("Frequency", "Satisfaction", "Class", data=airline)
    assert (round(result.statistic, 2), result.df, result.significant) == (4.89, 12, False)
    assert result.p_value == pytest.approx(stats.chi2.sf(result.statistic, 12))
    assert result.exact_p_value == pytest.approx(result.p_value, abs=0.02)
    assert result.stratum("First").n == result.strata.loc["First", "n"] == 100
    assert "Economy" in str(result)
    by_values = chaid.conditional_test(airline["Frequency"], airline["Satisfaction"], airline["Class"].tolist())
    assert by_values.statistic == result.statistic


def test_each_stratum_agrees_with_scipy(survey):
    result = chaid.conditional_test("f", "answer", ["region", "pet"], data=survey)
    groups = survey.fillna({"region": "(missing)"}).groupby(["region", "pet"])
    assert len(result.strata) == groups.ngroups == 8
    for key, rows in groups:
        expected = stats.chi2_contingency(pd.crosstab(rows["f"], rows["answer"]), correction=False)
        assert tuple(result.strata.loc[key, ["statistic", "p_value", "df"]]) == pytest.approx(expected[:3])
    assert result.statistic == pytest.approx(result.strata["statistic"].sum())
    assert chaid.conditional_test(survey["f"], survey["answer"], survey[["region", "pet"]]).df == result.df


def test_frequencies_are_repeated_rows(survey):
    counted = chaid.conditional_test("age", "answer", "pet", data=survey, frequency="f")
    repeated = chaid.conditional_test("age", "answer", "pet", data=survey.loc[survey.index.repeat(survey["f"])])
    pd.testing.assert_frame_equal(counted.strata, repeated.strata)


def test_a_weighted_stratum_is_the_test_of_its_rows(survey):
    result = chaid.conditional_test("region", "answer", "pet", data=survey, sample_weight="w")
    cats = chaid.independence_test("region", "answer", data=survey[survey["pet"] == "cat"], sample_weight="w")
    assert result.strata.loc["cat", "p_value"] == pytest.approx(cats.p_value)
    assert result.stratum("cat").cramers_v_corrected == pytest.approx(cats.cramers_v_corrected)


def test_tiny_strata_do_not_make_noise_significant():
    random = np.random.default_rng(0)
    first, second = random.integers(2, size=(2, 600))
    result = chaid.conditional_test(first, second, (np.arange(600) // 2).astype(str))
    assert result.p_value < 0.001  # each pair that differs on both gives χ² = 2 on 1 df
    assert result.exact_p_value == 1
    assert not result.significant


def test_errors(airline):
    with pytest.raises(chaid.DataError, match="Nothing is left to test"):
        chaid.conditional_test("Seat", "Satisfaction", "copy", data=airline.assign(copy=airline["Seat"]))
    with pytest.raises(chaid.SettingError, match="one place"):
        chaid.conditional_test("Seat", "Satisfaction", "Seat", data=airline)
    with pytest.raises(chaid.SettingError, match="Did you mean 'Class'"):
        chaid.conditional_test("Seat", "Satisfaction", "Clas", data=airline)
