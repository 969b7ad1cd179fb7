import numpy as np
import pandas as pd
import pytest
from scipy import stats

import chaid


def test_rule_from_four_counts():
    rule = chaid.rule_test(n=32, antecedent=8, consequent=12, both=6)
    assert (rule.statistic, rule.df, rule.support, rule.confidence, rule.lift) == pytest.approx(
        (6.4, 1, 6 / 32, 0.75, 2)
    )
    assert rule.significant
    assert "lift 2.00" in str(rule)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ((32, 8, 12, 9), r"both \(9\) is more than antecedent"),
        ((32, 8, 40, 6), r"consequent \(40\) is more than n"),
        ((32, 30, 12, 6), "both must be at least 10"),
        ((32, 0, 12, 0), "antecedent holds in no record"),
        ((32, 8, 32, 8), "consequent holds in every record"),
        ((32, 0.25, 12, 6), "antecedent must be a whole number"),
        ((32, 8, 12, -1), "both must be a whole number"),
    ],
)
def test_impossible_supports(counts, message):
    with pytest.raises(chaid.DataError, match=message):
        chaid.rule_test(*counts)


def test_rule_on_a_frame(survey):
    survey.loc[:29, "answer"] = None
    known = survey[30:]
    holds = (known["region"].isna() | (known["region"] == "north")) & (known["f"] == 2)
    yes = known["answer"] == "yes"
    expected = chaid.rule_test(len(known), holds.sum(), yes.sum(), (holds & yes).sum())
    by_values = chaid.rule_test_on(survey, {"region": ["north", None], "f": 2.0}, {"answer": "yes"})
    for rule in (by_values, chaid.rule_test_on(known, holds, yes)):
        assert (rule.statistic, rule.lift, rule.n) == pytest.approx((expected.statistic, expected.lift, 570))
    with pytest.raises(chaid.SettingError, match="Did you mean 'north'"):
        chaid.rule_test_on(survey, {"region": "nort"}, {"answer": "yes"})
    with pytest.raises(chaid.SettingError, match="True or False"):
        chaid.rule_test_on(survey, "age > 30", {"answer": "yes"})


def test_a_side_is_read_as_a_base_is(survey):
    by_values = chaid.rule_test_on(survey, {"age": ">= 40"}, {"answer": "yes"})
    assert by_values.statistic == chaid.rule_test_on(survey, survey["age"] >= 40, {"answer": "yes"}).statistic
    assert by_values.title == "If age ≥ 40 then answer: yes"


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("focus", [None, "maybe"])
def test_each_leaf_is_a_rule_on_the_rows(survey, weight, focus):
    tree = chaid.grow(survey, "answer", ["region", "age"], weight, "f")
    tests, leaves = chaid.leaf_tests(tree, focus), tree.apply(survey)
    assert len(tests) == len(tree.leaves) > 2
    for node, row in tests.iterrows():
        consequent = {"answer": focus or tree.predictions[node]}
        rule = chaid.rule_test_on(survey, leaves == node, consequent, sample_weight=weight, frequency="f")
        for figure in ("statistic", "p_value", "support", "confidence", "lift", "cramers_v"):
            assert row[figure] == pytest.approx(getattr(rule, figure))
    pd.testing.assert_frame_equal(chaid.leaf_tests(tree, focus, data=survey), tests)


def test_leaves_of_a_continuous_target_on_new_rows(survey):
    model, held_out = chaid.CHAIDRegressor().fit(survey[["region", "age"]][:400], survey["score"][:400]), survey[400:]
    tests, leaves = chaid.leaf_tests(model, data=held_out), model.tree_.apply(held_out)
    assert tests["n"].sum() == 200
    for node, row in tests.iterrows():
        inside, outside = held_out["score"][leaves == node], held_out["score"][leaves != node]
        assert (row["mean"], row["p_value"]) == pytest.approx((inside.mean(), stats.ttest_ind(inside, outside).pvalue))


def test_a_root_alone_has_nothing_to_test(survey):
    tests = chaid.leaf_tests(chaid.grow(survey, "answer", max_depth=0))
    assert np.isnan(tests.loc[0, "p_value"])
    assert tests.loc[0, "lift"] == pytest.approx(1)
