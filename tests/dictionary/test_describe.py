"""A dictionary is shown, saved, edited and handed back."""

import csv
import json
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import chaid
from chaid.dictionary.dictionary import dictionary_json
from chaid.sources import reopen_sample
from tests.dictionary.conftest import HOW_OFTEN, LABELS
from tests.frames import assert_same_tree


def edited(dictionary, path, column, **cells):
    """Change a row of the saved file as a user would."""
    dictionary.save(path)
    table = pd.read_csv(path, dtype=str, keep_default_na=False).set_index("column")
    for heading, text in cells.items():
        table.loc[column, heading] = text
    table.fillna("").to_csv(path, sep=";")
    return path


def test_every_column_has_a_role_and_a_reason(answers_csv):
    dictionary = chaid.describe(answers_csv, target="satisfaction")
    table = dictionary.to_frame()
    assert table["role"].tolist() == ["id", "id", *["predictor"] * 5, "target"]
    assert table.loc["cooks", ["scale", "levels", "missing"]].tolist() == ["ordinal", HOW_OFTEN, ["Don't know"]]
    assert table["reason"].all()
    assert "Never | Rarely" in str(dictionary)
    assert sum(share for _, share in dictionary.distribution("age")) == pytest.approx(1)
    assert dictionary.distribution("email") == []
    assert pickle.loads(pickle.dumps(dictionary)) == dictionary


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("knows_target", [True, False])
@pytest.mark.parametrize(("target", "options"), [("satisfaction", {}), ("satisfaction", {"net": "top2"}), ("age", {})])
def test_an_unedited_dictionary_changes_nothing(answers_csv, tmp_path, suffix, knows_target, target, options):
    path = tmp_path / f"dictionary{suffix}"
    chaid.describe(answers_csv, target if knows_target else None).save(path)
    expected = chaid.grow(answers_csv, target, **options)
    assert_same_tree(chaid.grow(answers_csv, target, dictionary=path, **options), expected)


def test_an_unedited_dictionary_of_codes_changes_nothing(labelled, tmp_path):
    expected = chaid.grow(labelled, "sat")
    chaid.describe(labelled).save(tmp_path / "dictionary.csv")
    plain = json.loads(json.dumps(dictionary_json(expected.dictionary)))
    for dictionary in (tmp_path / "dictionary.csv", expected.dictionary, expected.dictionary.to_frame(), plain):
        tree = chaid.grow(labelled, "sat", dictionary=dictionary)
        assert_same_tree(tree, expected)
        assert [(v.title, v.categories) for v in tree.schema.predictors] == [
            (v.title, v.categories) for v in expected.schema.predictors
        ]


def test_a_dictionary_made_for_no_target_does_not_let_a_recode_in(answers):
    rows = answers.assign(copy=answers["satisfaction"].str.upper())
    assert "copy" in chaid.grow(rows, "satisfaction", dictionary=chaid.describe(rows)).schema.columns_left_out


def test_edits_in_the_file_take_effect(answers, tmp_path):
    dictionary, path = chaid.describe(answers, "satisfaction"), tmp_path / "dictionary.csv"

    def variable(column, **cells):
        tree = chaid.grow(answers, "satisfaction", dictionary=edited(dictionary, path, column, **cells))
        return next((v for v in (tree.target.variable, *tree.schema.predictors) if v.column == column), None)

    assert variable("age", role="Excluded") is None
    assert variable("age", label="Years", bins="30 | 60").bin_edges == (30, 60)
    assert variable("age", label="Years").title == "Years"
    assert variable("age", bins="45 |").bin_edges == (45,)
    assert variable("satisfaction", scale="ordinal").scale == "ordinal"
    assert variable("region", missing="Refused").size == 3
    order = ("South", "West, inland", "North")
    assert variable("region", scale="ordinal", levels='south; "West, inland"; North').categories == order
    assert variable("cooks", levels=" | ".join([*HOW_OFTEN, "Don't know"]), missing="").size == 6
    with pytest.raises(chaid.SettingError, match="'region' is to be ordinal, but its wording gives no order"):
        variable("region", scale="ordinal")


@pytest.mark.parametrize(
    ("column", "cells", "message"),
    [
        ("agee", {"role": "predictor"}, "no column.*'agee'. Did you mean 'age'"),
        ("age", {"role": "predicter"}, "no role.*'age'.*'predicter'. Did you mean 'predictor'"),
        ("age", {"scale": "ratio"}, "no scale.*'ratio'"),
        ("age", {"bins": "1"}, "bins for 'age' must be a whole number from 2"),
        ("region", {"levels": "North | Sooth"}, "no level.*'region'.*'Sooth'. Did you mean 'South'"),
        ("reasons", {"levels": "Price | Parking"}, "no level.*'reasons'.*'Parking'"),
        ("cooks", {"levels": "Never | Rarely | Often"}, "'cooks' holds 'Always', 'Sometimes', which its order"),
        ("cooks", {"levels": "Never | Never"}, "'Never' more than once"),
    ],
)
def test_a_wrong_edit_is_named(answers, tmp_path, column, cells, message):
    path = edited(chaid.describe(answers), tmp_path / "dictionary.csv", column, **cells)
    with pytest.raises(chaid.SettingError, match=message):
        chaid.grow(answers, "satisfaction", dictionary=path)


def test_other_things_are_refused_as_dictionaries(answers, answers_csv):
    for given, message in [(answers_csv, "is not a data dictionary"), ({"age": {"lable": "x"}}, "'label'"), (5, "int")]:
        with pytest.raises(chaid.ChaidError, match=message):
            chaid.grow(answers, "satisfaction", dictionary=given)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_any_text_survives_the_file_and_stays_text(tmp_path, suffix):
    levels = ["=1+1", "a | b", 'say "no"', "1,5", " padded", "-x", "(none)", "'=quoted", "two\nlines", "01"]
    rows = pd.DataFrame({"=name": levels * 30, "one": ["a, b", None, None] * 100, "y": [0, 1, 1, 0, 1] * 60})
    dictionary, path = chaid.describe(rows, "y"), tmp_path / f"dictionary{suffix}"
    dictionary.changed({"one": {"label": "@label"}}).save(path)
    again = chaid.describe(rows, "y", dictionary=path)
    assert [entry.levels for entry in again] == [entry.levels for entry in dictionary]
    assert again["one"].label == "@label"
    if suffix == ".csv":
        cells = [cell for row in csv.reader(path.read_text("utf-8-sig").splitlines(True)) for cell in row]
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    else:
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(path).active for cell in row)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_saved_dictionary_carries_over_to_a_wave_with_retyped_labels(coded, tmp_path, suffix):
    first, second, path = tmp_path / "first.sav", tmp_path / "second.sav", tmp_path / f"dictionary{suffix}"
    rows, shops = coded.assign(shop=coded.index % 3 + 1.0), {1: "Corner", 2: "Market", 3: "Online"}
    pyreadstat.write_sav(rows, first, variable_value_labels=LABELS | {"shop": shops})
    retyped = {"cooks": LABELS["cooks"] | {2: "Seldom"}, "shop": shops | {3: "On the web"}}
    pyreadstat.write_sav(rows, second, variable_value_labels=LABELS | retyped)
    dictionary = chaid.describe(first, "sat")
    dictionary.save(path)
    again = chaid.describe(second, "sat", dictionary=path)
    assert again == chaid.describe(second, "sat", dictionary=dictionary)
    assert again["cooks"].levels == ("Never", "Seldom", "Sometimes", "Often", "Always")
    assert again["shop"].levels == ("Corner", "Market", "On the web")
    mistyped = edited(dictionary, tmp_path / "edited.csv", "shop", levels="Corner | Markte | Online")
    with pytest.raises(chaid.SettingError, match="'Markte'"):
        chaid.describe(first, "sat", dictionary=mistyped)


def test_a_column_keeps_its_own_reason_for_being_left_out(answers, tmp_path):
    path = edited(chaid.describe(answers, "satisfaction"), tmp_path / "dictionary.csv", "age", role="excluded")
    reasons = chaid.grow(answers, "satisfaction").schema.columns_left_out
    assert reasons.keys() == {"RespondentID", "email"}
    again = chaid.grow(answers, "satisfaction", dictionary=path).schema.columns_left_out
    assert again == {**reasons, "age": "the dictionary gives it the role 'excluded'"}


@pytest.mark.parametrize("role", ["weight", "frequency"])
@pytest.mark.parametrize("is_file", [False, True])
def test_a_model_remembers_the_missing_codes_of_its_weight(answers, tmp_path, role, is_file):
    rows = answers.assign(w=[1, 2, 3, -9, 98, 2] * 100)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    source = tmp_path / "rows.csv" if is_file else rows
    tree = chaid.grow(source, "recommend", ["cooks"], missing={"w": [-9, "97 to 99"]}, **{role: "w"})
    chaid.save(tree, tmp_path / "model.json")
    sample = reopen_sample(chaid.load(tmp_path / "model.json").schema, source)
    assert sample.schema.rows_left_out == {f"a zero or missing {role}": 200}


def test_a_column_may_be_named_by_its_label(labelled):
    tree = chaid.grow(labelled, "Q5. How satisfied are you?", ["low prices", "cooks"])
    assert_same_tree(tree, chaid.grow(labelled, "sat", ["price", "cooks"]))


@pytest.mark.parametrize(
    ("values", "first", "shares"),
    [
        (np.arange(200) % 100 + 1, ["≤ 10", "≤ 20"], [0.1] * 10),
        (np.arange(200) % 4 + 1, ["≤ 1", "≤ 2"], [0.25] * 4),
        (np.repeat([0.1, 0.3, 1.1], [150, 40, 10]), ["≤ 0.1", "≤ 0.2"], [0.75, 0, 0.2, *[0] * 7, 0.05]),
        (pd.date_range("2024-01-01", periods=10).repeat(20), ["≤ 2024-01-01", "≤ 2024-01-02"], [0.1] * 10),
    ],
)
def test_the_distribution_of_a_number_is_a_histogram(values, first, shares):
    names, found = zip(*chaid.describe(pd.DataFrame({"x": values})).distribution("x"), strict=True)
    assert (list(names[:2]), list(found)) == (first, shares)


@pytest.mark.parametrize("above", ["", "\n", "Our dictionary\n\n", "sep=,\n", "Made by:,Sam\nWave:,2\n\n"])
def test_a_dictionary_file_may_have_a_title(answers, saved, above):
    path = saved(above + "Column,Role,Label\nregion,excluded,\nage,,Age\n")
    dictionary = chaid.describe(answers, dictionary=path)
    assert (dictionary["region"].role, dictionary["age"].label) == ("excluded", "Age")
