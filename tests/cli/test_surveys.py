"""From a survey's file to a named, saved and tracked study, with no Python."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import chaid
from chaid.examples import example_path

FIT = "fit survey.sav --target Q25 --net top2 --segments 4 --folds 2 --bootstrap 0"


@pytest.fixture(autouse=True)
def survey(in_empty_folder):
    shutil.copy(example_path("survey"), "survey.sav")


@pytest.mark.parametrize(
    ("given", "keywords"),
    [
        ("--where gender=Female --where 'ppage>=30'", {"where": {"gender": "Female", "ppage": {">=": 30}}}),
        ("--no-weight --preset spss", {"weight": False, "preset": "spss"}),
        ("--monotone ppage=increasing --max-branches 2", {"monotone": {"ppage": "increasing"}, "max_branches": 2}),
        ("--strata race --cluster ppage", {"strata": "race", "cluster": "ppage"}),
    ],
    ids=str,
)
def test_options_grow_the_librarys_tree(command, given, keywords):
    command(f"fit survey.sav -t Q25 --net top2 --max-depth 2 {given} -o model.json")
    expected = chaid.grow("survey.sav", "Q25", net="top2", max_depth=2, **keywords)
    pd.testing.assert_frame_equal(chaid.load("model.json").to_frame(), expected.to_frame())


def test_a_corrected_dictionary_is_handed_back(command):
    assert "ppage" in command("describe survey.sav --target Q25 --out dictionary.csv").out
    table = pd.read_csv("dictionary.csv", index_col="column")
    table.loc["ppage", "label"] = "Years lived"
    table.to_csv("dictionary.csv")
    assert "Years lived" in command("fit survey.sav -t Q25 --predictors ppage --dictionary dictionary.csv").out
    assert "replace the input" in command("fit survey.sav -t Q25 --dictionary dictionary.csv -o dictionary.csv", 2).err


def test_a_study_is_named_and_then_taken_for_a_model(command):
    command(f"{FIT} --out work.chaid")
    first, second, third, _ = chaid.load_study("work.chaid").segments().index
    said = command(f"export work.chaid --name {first}=Keen --combine {second},{third}=Middling --out work.chaid")
    assert said.err.splitlines() == [*chaid.load_study("work.chaid").history, "Wrote work.chaid"]
    assert "MODEL comes first" in command("predict survey.sav work.chaid --out scored.sav", 2).err
    command("predict work.chaid survey.sav --out scored.sav")
    names = set(pyreadstat.read_sav("scored.sav", apply_value_formats=True)[0]["chaid_segment"])
    assert (len(names), {"Keen", "Middling"} < names) == (3, True)
    assert "Middling" in command("evaluate work.chaid survey.sav --out change.csv").out
    assert pd.read_csv("change.csv")["change"].abs().max() < 1e-9

    Path("survey.sav").rename("moved.sav")
    command("export work.chaid --out score.sql")
    assert "survey.sav" in command("export work.chaid --out report.html", 1).err
    command("export work.chaid --source moved.sav --out report.html")
    assert all("Keen" in Path(name).read_text("utf-8") for name in ("score.sql", "report.html"))


def test_edits_are_replayed(command):
    edits = [{"edit": "split", "node": 0, "predictor": "ppage", "cuts": [40]}]
    Path("edits.json").write_text(json.dumps(edits))
    command(f"{FIT} --edits edits.json --name 1=Young --out work.chaid")
    command(f"{FIT} --where gender=Male --edits work.chaid --out men.json")
    rows = pyreadstat.read_sav("survey.sav", apply_value_formats=True)[0]
    young = rows.query("gender == 'Male' and ppage <= 40 and Q25 != 'Refused'")
    assert (chaid.load("men.json").nodes[1].n, chaid.load("men.json").names) == (len(young), {1: "Young"})


def test_an_export_does_not_replace_the_studys_data(command):
    chaid.load_example("airline").to_csv("rows.csv", index=False)
    command("fit rows.csv -t Satisfaction --folds 0 --out work.chaid")
    assert "replace the input" in command("export work.chaid --out rows.csv", 2).err
    assert "replace the input" in command("evaluate work.chaid example:airline --out rows.csv", 2).err


@pytest.mark.filterwarnings("default")
def test_data_that_has_changed_is_told_in_plain_words(command):
    rows = chaid.load_example("airline")
    rows.to_csv("rows.csv", index=False)
    command("fit rows.csv -t Satisfaction --folds 0 --out work.chaid")
    rows[:900].to_csv("rows.csv", index=False)
    warning, *others = command("export work.chaid --out new.chaid").err.splitlines()
    assert warning.startswith("Warning: The data has changed since work.chaid")
    assert others == ["Wrote new.chaid"]


def test_a_ranking_gives_the_questions_labels(command):
    lines = command("rank survey.sav -t Q25 --net top2 --predictors ppage").out.splitlines()
    assert (lines[2].split()[0], lines[2].endswith(chaid.describe("survey.sav")["ppage"].label)) == ("ppage", True)


def test_a_net_of_chosen_answers_is_headed_once(command):
    lines = command("fit example:airline -t Satisfaction --net Low,Medium").out.splitlines()
    assert [line for line in lines if line.startswith("Net")] == ["Net: Low or Medium"] * 2
