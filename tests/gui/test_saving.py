"""Saving, undo and redo, before the first tree and after it."""

import gc
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import chaid
from chaid.gui.opening import session_for
from tests.gui.conftest import Tab, names


def opened(path):
    return Tab(session_for(path, path.parent))


def test_corrections_before_the_first_tree_are_saved_and_can_be_undone_after_a_restart(folder):
    tab = opened(folder / "wave1.sav")
    assert names(folder) == ["wave1.sav"]
    tab.correct("S1", role="excluded")
    tab.correct("S1", label="Area")
    assert "S9" in tab.reply("edit", edit={"edit": "change", "dictionary": {"S9": {"label": "None such"}}})["error"]
    assert "no tree" in tab.reply("edit", edit={"edit": "prune", "node": 0})["error"]
    assert tab.saving == {"file": "wave1.corrections", "error": None}

    moved = folder.rename(folder.with_name("moved"))
    later = opened(moved / "wave1.corrections")
    assert (later.state["history"], later.call("columns")[2]["title"]) == (tab.state["history"], "Area")
    later.call("move", by=-1)
    assert (later.column("S1")["title"], later.column("S1")["role"]) == ("Region", "excluded")
    later.call("move", by=-1)
    assert later.column("S1")["role"] == "predictor"
    later.call("move", by=2)
    later.call("start", choices={"target": "Q1", "folds": 0})
    assert names(moved) == ["wave1.chaid", "wave1.sav"]
    entry = chaid.load_study(moved / "wave1.chaid").dictionary["S1"]
    assert (entry.label, entry.role) == ("Area", "excluded")


def test_the_layout_of_the_file_is_saved_with_the_corrections(folder):
    (folder / "bare.csv").write_text("1,2\n3,4\n" * 20)
    tab = Tab(session_for(folder / "bare.csv", folder, {"header_row": 0}))
    tab.correct("column_1", label="First")
    assert opened(folder / "bare.corrections").column("column_1")["title"] == "First"


@pytest.mark.parametrize("text", ["", "[]", '{"data": 1}', '{"data": "wave1.sav", "reading": {}, "steps": [1]}'])
def test_damaged_corrections_are_named(tab, folder, text):
    (folder / "bad.corrections").write_text(text)
    assert tab.reply("open", name="bad.corrections", reading={})["error"].startswith("bad.corrections is damaged")


def test_data_that_is_opened_again_points_to_the_work_on_it(tab, folder):
    shutil.copy(folder / "wave1.sav", folder / "wave.sav")
    assert "wave1.chaid" in opened(folder / "wave1.sav").state["notes"][0]
    assert opened(folder / "wave.sav").state["notes"] == []


def test_each_step_is_saved_and_can_be_undone_after_a_restart(tab, folder):
    first = tab.state["study"]["tree"]
    tab.edit("prune", node=0)
    tab.edit("split", node=0, predictor="S3")
    assert str(chaid.load_study(folder / "wave1.chaid").tree) == str(tab.session.work.study.tree)
    later = opened(folder / "wave1.chaid")
    assert later.state["study"]["tree"] == tab.state["study"]["tree"] != first
    later.call("move", by=-2)
    assert later.state["study"]["tree"] == first
    later.call("move", by=1)
    assert len(chaid.load_study(folder / "wave1.chaid").tree.nodes) == later.state["study"]["leaves"] == 1


def test_a_change_after_undo_ends_the_redo(tab):
    tab.edit("prune", node=0)
    tab.edit("grow", node=0, levels=1)
    tab.call("move", by=-2)
    tab.edit("change", max_leaf_nodes=2)
    assert (tab.state["step"], len(tab.state["history"])) == (1, 2)


@pytest.mark.slow
def test_any_step_of_a_long_history_comes_back_though_few_are_kept(tab):
    random, trees = np.random.default_rng(0), [tab.state["study"]["tree"]]
    while len(trees) < 40:
        node = int(random.integers(len(tab.session.work.study.tree.nodes)))
        edits = [
            {"edit": "split", "node": node, "predictor": str(random.choice(["S1", "S2", "S3"]))},
            {"edit": "rename", "node": node, "name": f"Name {len(trees)}"},
            {"edit": "change", "max_depth": int(random.integers(1, 4))},
        ]
        tab.reply("edit", edit=edits[random.integers(3)])
        trees[tab.state["step"] :] = [tab.state["study"]["tree"]]
    for step in [38, 37, 36, *random.integers(40, size=12).tolist(), 39]:
        tab.call("move", by=step - tab.state["step"])
        assert tab.state["study"]["tree"] == trees[step]
        assert len(tab.session.work.versions) <= 14


def test_rows_that_leave_the_history_are_freed_at_once(tab):
    gc.disable()
    try:
        tab.correct("S1", label="Area")
        cases = weakref.ref(tab.session.work.study.resampling)
        tab.call("fit", quick=False)
        tab.call("predictors", node=0, most=8)
        tab.call("move", by=-1)
        tab.edit("prune", node=0)
        assert cases() is None
    finally:
        gc.enable()


def test_a_tree_that_is_too_large_to_show_is_refused(tab, monkeypatch):
    tab.edit("prune", node=0)
    monkeypatch.setattr("chaid.gui.work.MOST_NODES", 2)
    before = tab.state
    assert "at most 2" in tab.reply("edit", edit={"edit": "grow", "node": 0})["error"]
    assert Tab(tab.session).state == before


def test_two_workbenches_on_one_study_keep_both_versions(tab, folder):
    other = opened(folder / "wave1.chaid")
    tab.edit("change", max_leaf_nodes=3)
    other.edit("prune", node=0)
    saved = [chaid.load_study(folder / each.saving["file"]) for each in (tab, other)]
    assert [len(study.tree.leaves) for study in saved] == [3, 1]


def test_of_many_edits_at_once_each_is_made_or_refused(tab, folder):
    leaf = tab.state["study"]["segments"][0]["node"]

    def rename(number):
        return Tab(tab.session).reply("edit", edit={"edit": "rename", "node": leaf, "name": f"<{number}>"}).get("error")

    with ThreadPoolExecutor(8) as pool:
        errors = list(pool.map(rename, range(16)))
    assert all("another tab" in error for error in errors if error)
    made = {step["name"] for step in chaid.load_study(folder / "wave1.chaid").steps}
    assert made == {f"<{number}>" for number, error in enumerate(errors) if not error} != set()


@pytest.mark.parametrize("again", [lambda tab: tab.call("refresh"), lambda tab: tab.session.end()])
def test_a_failed_save_is_shown_and_tried_again(tab, folder, again):
    away = folder.rename(folder.with_name("away"))
    tab.edit("prune", node=0)
    assert tab.saving["error"].startswith("Cannot write wave1.chaid")
    assert "That could not be done: No such file" in tab.reply("files")["error"]
    away.rename(folder)
    again(tab)
    assert (tab.session.save_error, names(folder)) == (None, ["wave1.chaid", "wave1.sav"])
    assert len(chaid.load_study(folder / "wave1.chaid").tree.nodes) == 1
