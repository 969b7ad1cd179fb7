import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chaid
from chaid.study.file import load_tree, saved_sources

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def source(customers, tmp_path):
    rows = customers.iloc[:800].assign(email=[f"person{at}@example.org" for at in range(800)])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


@pytest.fixture
def saved(source):
    study = chaid.Study(source, "churn", weight="w", max_depth=1).split(0, "tenure", cuts=[10]).rename(1, "New")
    study.save(source.with_name("work.chaid"))
    return source.with_name("work.chaid")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "given",
    [
        {"target": "churn", "weight": "w", "focus": "No", "revenue": {"No": 5}, "folds": 2, "where": {"partner": "No"}},
        {"target": "monthly_charges", "weight": "w", "holdout": 0.3, "exclude": "female", "profile": "female"},
        {"target": "contract", "net": ["One year", "Two year"], "holdout": {"partner": "Yes"}, "max_leaf_nodes": 4},
    ],
    ids=lambda given: given["target"],
)
@pytest.mark.slow
def test_a_study_comes_back_whole(source, tmp_path, given):
    (tmp_path / "labels.csv").write_text("column,label\ntenure,Months\n")
    study = chaid.Study(source, dictionary=tmp_path / "labels.csv", **given).split(0, "tenure", cuts=[10, 30]).grow(2)
    study = study.combine([1, 3], "Ends").lock(2)
    study.save(tmp_path / "work.chaid")
    (tmp_path / "labels.csv").unlink()
    again = chaid.load_study(tmp_path / "work.chaid")
    assert (again.history, again.steps, again.arguments) == (study.history, study.steps, study.arguments)
    assert again.edits == study.edits and not again.notes
    for view in (
        chaid.Study.segments,
        chaid.Study.risk,
        chaid.Study.profile,
        chaid.Study.held_out_fit,
        lambda each: each.candidates(1),
        lambda each: each.unlock(2).prune(2).grow().segments(),
        lambda each: each.change(max_bins=5).segments(),
        lambda each: each.earlier(1).segments(),
    ):
        pd.testing.assert_frame_equal(view(again), view(study))
    assert "example.org" not in (tmp_path / "work.chaid").read_text()


def test_its_edits_can_be_made_on_another_study(source, tmp_path):
    first = chaid.Study(source, "churn", max_depth=1, first_split="contract")
    first.split(1, "partner").rename(first.tree.nodes[0].children[-1], "Tied").save(path := tmp_path / "work.chaid")
    other = chaid.Study(source, "churn", max_depth=2, first_split="contract").prune(first.tree.nodes[0].children[-1])
    replayed = other.replay(path)
    assert replayed.tree.nodes[1].split.variable.name == "partner" and "Tied" in replayed.names.values()
    with pytest.raises(chaid.SettingError, match="Edit 1 of 2 failed"):
        first.split(0, "tenure").replay(path)


def test_changed_data_is_counted_again_and_said_so(saved, source):
    rows = pd.read_csv(source).iloc[:500]
    rows.to_csv(source, index=False)
    with pytest.warns(UserWarning, match="data has changed.*500 cases, against 800"):
        study = chaid.load_study(saved)
    assert study.segments().set_index("name").n["New"] == (rows.tenure <= 10).sum() and study.notes
    assert "earlier version of the data" in study.code()


def test_a_change_that_leaves_the_tree_alone_is_said_too(saved, source):
    source.write_text(source.read_text().replace("person7@", "person8@"))
    with pytest.warns(UserWarning, match="data has changed"):
        chaid.load_study(saved)


def test_data_that_changes_before_the_study_is_saved(source, tmp_path):
    study = chaid.Study(source, "churn", max_depth=1)
    pd.read_csv(source).iloc[:500].to_csv(source, index=False)
    study.save(tmp_path / "work.chaid")
    with pytest.warns(UserWarning, match="data has changed"):
        assert chaid.load_study(tmp_path / "work.chaid").tree.nodes[0].n == 500


@pytest.mark.filterwarnings("error")
def test_a_moved_source(saved, source, tmp_path):
    copied = shutil.copytree(tmp_path, tmp_path / "copy", ignore=shutil.ignore_patterns("copy"))
    assert saved_sources(copied / saved.name) == [copied / source.name]
    moved = source.rename(source.with_name("moved.csv"))
    with pytest.raises(chaid.DataError, match=r"no longer at .*rows.csv.*source="):
        chaid.load_study(saved)
    assert load_tree(saved).names == {1: "New"}
    expected = chaid.load_study(saved, source=moved).segments()
    assert expected.name[1] == "New"
    pd.testing.assert_frame_equal(chaid.load_study(saved, source=pd.read_csv(moved)).segments(), expected)
    with pytest.raises(chaid.DataError, match="no longer fits.*'churn'"):
        chaid.load_study(saved, source=pd.read_csv(moved).drop(columns="churn"))


def test_a_study_of_a_frame_asks_for_it(customers, tmp_path):
    customers["tags"] = [["a"], {"b": 1}] * 1500
    study = chaid.Study(customers, "churn", max_depth=1, exclude="tags")
    study.save(path := tmp_path / "work.chaid")
    with pytest.raises(chaid.SettingError, match="source=table"):
        chaid.load_study(path)
    assert not chaid.load_study(path, customers).notes
    with pytest.warns(UserWarning, match="data has changed"):
        chaid.load_study(path, customers.assign(churn=customers.churn[::-1].to_numpy()))
    with pytest.raises(chaid.SettingError, match="holds no rows, so the weight"):
        chaid.Study(customers, "churn", weight=customers.w, max_depth=1, exclude="tags").save(path)
    assert chaid.load_study(path, customers).segments().equals(study.segments())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged.*earlier copy"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: json.dumps(json.loads(text)["model"]), "not a study file"),
        (lambda text: text.replace('"version": 1,', '"version": 2,', 1), "newer chaid.*Upgrade"),
        (lambda text: text.replace('"edit": "split"', '"edit": "split(print(1))"'), "damaged"),
        (lambda text: text.replace('"max_depth": 1', '"print(1),x": 1', 1), "damaged"),
    ],
)
def test_a_file_that_cannot_be_opened_says_why(saved, damage, message):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(chaid.DataError, match=message):
        chaid.load_study(saved)


@pytest.mark.parametrize(("role", "column"), [("weight", "tenure"), ("weight", "none such"), ("cluster", "contract")])
def test_a_tree_that_names_other_weights_than_it_was_grown_with_is_damage(customers, tmp_path, role, column):
    chaid.Study(customers, "churn", weight="w", max_depth=1).save(path := tmp_path / "work.chaid")
    document = json.loads(path.read_text())
    document["model"]["data"][role] = column
    path.write_text(json.dumps(document))
    with pytest.raises(chaid.DataError, match="damaged.*different columns for the weights"):
        chaid.load_study(path, customers)


def test_no_field_may_be_lost_or_of_another_kind(saved):
    document = json.loads(saved.read_text())
    for name in set(document) - {"made_with", "fingerprint"}:
        for damaged in ({key: document[key] for key in document if key != name}, document | {name: 7.5}):
            saved.write_text(json.dumps(damaged))
            with pytest.raises(chaid.DataError):
                chaid.load_study(saved)


def test_saving_never_replaces_the_source(customers, tmp_path):
    customers.iloc[:100].to_excel(path := tmp_path / "rows.xlsx", index=False, engine="xlsxwriter")
    (tmp_path / "link.chaid").symlink_to(path)
    before, study = path.read_bytes(), chaid.Study(path, "churn").prune(0)
    for target in (path, tmp_path / "link.chaid"):
        with pytest.raises(chaid.SettingError, match="would replace the input"):
            study.save(target)
    assert path.read_bytes() == before


def test_a_failed_save_keeps_the_old_file(saved, monkeypatch):
    before, study = saved.read_bytes(), chaid.load_study(saved).prune(0)

    def full(path, text, **options):
        path.write_bytes(text[:100].encode())
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    with pytest.raises(chaid.DataError, match="No space left"):
        study.save(saved)
    assert saved.read_bytes() == before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["v1-net", "v1-amount"])
def test_released_files_open_whole(name):
    """The files are frozen. Never write them again: a later format gets files of its own."""
    study, rows = chaid.load_study(RELEASED / f"{name}.chaid"), pd.read_csv(RELEASED / "rows.csv.gz")
    segments = study.segments().set_index("name")
    if name == "v1-net":
        own = rows[(rows.wave == 1) & (rows.age <= 35) & (rows.region == "north")]
        expected = len(own), np.average(own.rating.isin(["Good", "Excellent"]), weights=own.w)
        assert segments.loc["Young northerners", ["n", "response"]].tolist() == pytest.approx(expected)
        assert study.tree.is_locked(1) and study.dictionary["age"].label == "Age in years" and len(study.history) == 6
    else:
        own = rows[(rows.wave == 1) & (rows.region != "south")]
        assert segments.loc["Not south", ["n", "mean"]].tolist() == pytest.approx([len(own), own.spend.mean()])
        assert study.risk().n["hold-out, after edits by hand"] == (rows.wave == 2).sum()
