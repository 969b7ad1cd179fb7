"""Every new row reaches a leaf, by one rule."""

import numpy as np
import pandas as pd
import pytest

import chaid


def grown(levels, **settings):
    """A tree with a pure leaf for each level. The second is the largest."""
    sizes = [20, 50, 30]
    frame = pd.DataFrame(
        {"x": pd.Series(levels).repeat(sizes).array, "y": np.repeat(["first", "largest", "last"], sizes)}
    )
    return chaid.grow(frame, "y", **settings)


def predicted(tree, values):
    return list(tree.predict(pd.DataFrame({"x": values})))


def test_an_unseen_or_missing_category_takes_the_largest_branch_and_is_reported():
    tree, new = grown(["a", "b", "c"]), ["a", "new", None, "c"]
    assert predicted(tree, new) == ["first", "largest", "largest", "last"]
    assert list(tree.route({"x": new})[1]["x"]) == [False, True, True, False]


def test_missing_takes_the_branch_that_holds_it():
    assert predicted(grown(["a", "b", None]), [None, pd.NA, np.nan, "new"]) == ["last", "last", "last", "largest"]
    assert predicted(grown([1, 2, None]), [np.nan, 9]) == ["last", "largest"]


@pytest.mark.parametrize("scale", ["continuous", "ordinal"])
def test_numbers_between_branches_go_up_and_those_beyond_go_to_the_ends(scale):
    tree = grown([10, 20, 30], scales={"x": scale})
    new = [-np.inf, 0, 10, np.nextafter(10, 11), 20, 25, 99, np.inf, np.nan]
    assert predicted(tree, new) == ["first"] * 3 + ["largest"] * 2 + ["last"] * 3 + ["largest"]


def test_levels_that_training_never_had_keep_their_place_in_the_order():
    tree = grown(list("bdf"), scales={"x": list("abcdefg")})
    assert predicted(tree, list("acegz")) == ["first", "largest", "last", "last", "largest"]


def test_a_float32_on_an_edge_stays_below_it():
    values = np.array([0.1, 0.2, 0.3], np.float32)
    tree = grown(values)
    assert predicted(tree, values) == predicted(tree, [0.1, 0.2, 0.3]) == ["first", "largest", "last"]
    assert tree.to_frame().loc[2, "branch"] == "0.1 < x ≤ 0.2"


@pytest.mark.parametrize("trained", [[1, 2, 3], [1.0, 2.0, 3.0], ["1", "2", "3"], ["01", "02", "03"]])
@pytest.mark.parametrize("new", [[3, 1], [3.0, 1.0], pd.Categorical([3, 1], [3, 9, 1]), pd.array([3, 1], "Int8")])
def test_categories_are_matched_by_value(trained, new):
    assert predicted(grown(trained, scales={"x": "nominal"}), new) == ["last", "first"]


@pytest.mark.parametrize("scale", ["nominal", "continuous"])
def test_numbers_and_dates_may_arrive_as_text(scale):
    assert predicted(grown([1, 2, 3], scales={"x": scale}), ["3", " 1.0"]) == ["last", "first"]
    days = pd.to_datetime(["2020-01-01", "2020-02-01", "2020-03-01"])
    assert predicted(grown(days, scales={"x": scale}), ["2020-03-01", "2020-01-01T00:00"]) == ["last", "first"]


def test_booleans_match_their_text_and_numbers():
    tree = grown(pd.array([False, None, True], "boolean"))
    assert predicted(tree, ["TRUE", "false"]) == predicted(tree, [1, 0]) == ["last", "first"]


@pytest.mark.parametrize(
    ("trained", "new", "message"),
    [
        (["a", "b", "c"], [0, 1], "'x' should hold text, such as 'a', 'b', 'c', but it holds 0"),
        ([1, 2, 3], ["1", "many"], "'x' should hold numbers, but it holds 'many'"),
        ([1, 2, 3], pd.to_datetime(["2020-01-01"]), "'x' should hold numbers, but it holds 2020-01-01"),
        (["1", "01", "2"], [1], "'x' holds 1, which could be any of the categories '01', '1'"),
    ],
)
def test_values_that_cannot_be_matched_name_the_column(trained, new, message):
    with pytest.raises(chaid.DataError, match=message):
        predicted(grown(trained), new)


def test_columns_are_matched_by_name_and_only_those_in_use_are_needed():
    frame = chaid.load_example("churn")
    tree = chaid.grow(frame, "churn")
    used = [variable.name for variable in tree.routes.variables]
    assert np.array_equal(tree.apply(frame[used[::-1]]), tree.apply(frame))
    assert tree.apply(frame.iloc[5].to_dict()) == tree.apply(frame)[5]
    assert tree.predict_proba(frame.head(0)).shape == (0, 2)
    with pytest.raises(chaid.DataError, match="no column 'contract'. Did you mean 'contracts'"):
        tree.apply(frame.rename(columns={"contract": "contracts"}))
    assert np.array_equal(tree.apply(frame.rename(columns={"contract": "Contract"})), tree.apply(frame))
