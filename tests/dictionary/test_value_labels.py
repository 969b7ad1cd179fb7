"""The user's own labels change what is shown, and nothing else."""

import numpy as np
import pandas as pd
import pytest

import chaid
from chaid.tree.scored import scored_columns

LABELS = {
    "cooks": {"value_labels": {"Never": "Not ever", "always": 'A = "B" | C'}},
    "reasons": {"value_labels": {"Price": "Low prices"}},
    "satisfaction": {"value_labels": {"Very satisfied": "Delighted"}},
}


def test_labels_are_shown_and_the_rows_go_as_before(answers_csv, tmp_path):
    plain = chaid.grow(answers_csv, "satisfaction", exclude=["recommend"])
    chaid.save(
        chaid.grow(answers_csv, "satisfaction", exclude=["recommend"], dictionary=LABELS), tmp_path / "tree.json"
    )
    tree = chaid.load(tmp_path / "tree.json")
    assert np.array_equal(tree.predict(answers_csv), plain.predict(answers_csv))
    assert (
        "Low prices" in str(tree) and "Delighted" in str(tree) and "Not ever" in str(tree) and "Never" not in str(tree)
    )
    assert tree.dictionary["cooks"].levels == plain.dictionary["cooks"].levels


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_labels_come_back_from_a_file(answers, tmp_path, suffix):
    rows = answers.assign(region=answers["region"].replace({"North": "N=1", "South": '"S"'}))
    given = LABELS | {"region": {"value_labels": {"N=1": "North", '"S"': "South, or; so"}}}
    dictionary = chaid.describe(rows, "satisfaction", dictionary=given)
    dictionary.save(path := tmp_path / f"dictionary.{suffix}")
    again = chaid.describe(rows, "satisfaction", dictionary=path)
    assert [entry.value_labels for entry in again] == [entry.value_labels for entry in dictionary]
    assert again["region"].value_labels == {"N=1": "North", '"S"': "South, or; so"}


def test_labelled_numbers_are_categories_and_a_base_or_a_net_takes_either_name(coded):
    given = {"kids": {"value_labels": "1 = None | 2 = One"}, "sat": {"value_labels": {1: "Great", 2: "Good"}}}
    by_label = chaid.grow(coded, "sat", dictionary=given, where={"kids": ["None", "One"]}, net=["Great", "Good"])
    by_code = chaid.grow(coded, "sat", dictionary=given, where={"kids": [1, 2]}, net=[1, 2])
    assert by_label.nodes[0].n == (coded["kids"] < 3).sum()
    assert by_label.shares[0][1] == pytest.approx((coded["sat"][coded["kids"] < 3] < 3).mean())
    assert str(by_label) == str(by_code)
    assert (by_code.schema.base.text, by_code.target.net.text) == ("kids: None or One", "Net: Great or Good")
    assert by_code.dictionary["kids"].scale == "nominal"


@pytest.mark.parametrize(
    ("column", "fields", "message"),
    [
        ("cooks", {"value_labels": {"Nevr": "No"}}, "'Nevr'. Did you mean 'Never'"),
        ("cooks", {"value_labels": {"Never": "Rarely"}}, "two of its levels 'Rarely'"),
        ("cooks", {"value_labels": "Never"}, "a label for each value"),
        ("age", {"value_labels": {18: "Young"}, "scale": "continuous"}, "nominal or ordinal"),
    ],
)
def test_bad_labels_are_refused(answers, column, fields, message):
    with pytest.raises(chaid.SettingError, match=message):
        chaid.describe(answers, dictionary={column: fields})


def test_labelling_the_target_changes_neither_the_focus_nor_the_names_of_scored_columns():
    rows = pd.DataFrame({"x": np.arange(300) % 3, "y": (np.arange(300) % 3 > 0).astype(int)})
    tree = chaid.grow(rows, "y", dictionary={"y": {"value_labels": {0: "Stayed", 1: "Left"}}})
    assert tree.focus == chaid.grow(rows, "y").focus == 1
    assert (scored_columns(tree)[-1].name, scored_columns(tree)[-1].label) == (
        "chaid_probability_1",
        "Probability of Left",
    )
    assert chaid.grow(rows, "y", dictionary={"y": {"value_labels": {0: "Yes", 1: "No"}}}).focus == 0
