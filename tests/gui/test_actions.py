"""What the page may ask for, with no browser."""

import re
import shutil
from base64 import b64decode
from pathlib import Path

import pandas as pd
import pytest

import chaid
from chaid.gui import delivering
from chaid.gui.folder import stem_of
from chaid.gui.messages import PHRASES, in_page_terms
from chaid.gui.opening import session_for
from chaid.gui.session import Request
from tests.gui.conftest import Tab, names


def test_the_figures_are_the_studys(tab, folder):
    segments = chaid.Study(folder / "wave1.sav", "Q1", net="top2", weight="wt", folds=2).segments()
    shown = [(row["node"], row["n"], row["value"]) for row in tab.state["study"]["segments"] if not row["low_base"]]
    assert shown == [
        (row.Index, f"{row.n:,}", f"{row.response:.1%}") for row in segments.itertuples() if not row.low_base
    ]
    assert len(shown) > 3


def test_a_tab_that_is_behind_changes_nothing(tab):
    other = Tab(tab.session)
    tab.edit("change", max_leaf_nodes=3)
    assert "another tab" in other.reply("edit", edit={"edit": "prune", "node": 0})["error"]
    assert other.state == tab.state
    assert len(tab.session.work.study.tree.leaves) == 3


def test_cancelled_work_changes_nothing(tab, monkeypatch):
    before, other = tab.state, Tab(tab.session)
    monkeypatch.setattr(Request, "say", lambda *_: other.call("cancel", ticket="long"))
    assert tab.reply("edit", "long", edit={"edit": "change", "max_depth": 5}) == {}
    assert Tab(tab.session).state == before


def test_a_file_that_is_cancelled_while_it_is_written_is_not_kept(tab, folder, monkeypatch):
    before, other = names(folder), Tab(tab.session)
    monkeypatch.setattr(Request, "say", lambda *_: other.call("cancel", ticket="long"))
    assert (
        tab.reply("deliver", "long", suffix="rules.txt", title=None, template=None, table=None, dialect="duckdb") == {}
    )
    assert names(folder) == before


def test_slow_figures_rest_while_the_page_waits_for_anything_else(tab, monkeypatch):
    requests, rests = tab.session.requests, []
    requests["edit"] = Request(tab.session)
    monkeypatch.setattr("chaid.gui.session.time.sleep", lambda _: rests.append(requests.pop("edit")))
    assert tab.call("fit", quick=False)["is_final"]
    assert len(rests) == 1


def test_rival_predictors_can_be_compared_where_every_p_is_tiny(tab):
    rivals = tab.call("predictors", node=0, most=8)["predictors"]
    logs = tab.session.work.study.candidates(0)["log10_p"]
    assert [rival["strength"] for rival in rivals] == pytest.approx((logs / logs.min()).tolist())
    assert all(rival["test"].endswith("p < 0.001") for rival in rivals[:2])


def test_messages_name_the_pages_controls(tab, folder):
    pd.DataFrame({"day": ["01/02/2024", "03/04/2024"] * 9, "y": [0, 1] * 9}).to_csv(folder / "days.csv", index=False)
    reply = tab.reply("open", name="days.csv", reading={})
    assert reply["needs_layout"]
    assert reply["error"].endswith("Say which: “1 February” or “2 January”.")
    assert tab.reply("edit", edit={"edit": "change", "max_depth": -1})["error"].startswith("“Most levels” must")
    own = "There is no column 'max_depth' in max_depth.csv."
    assert in_page_terms(own.replace(" in ", f" in {folder}/"), folder) == own


def test_the_library_still_says_each_phrase_that_the_page_replaces():
    files = [path for path in Path(chaid.__file__).parent.rglob("*.py") if path.parent.name != "gui"]
    source = "".join(path.read_text("utf-8") for path in files)
    assert [phrase for phrase in PHRASES if phrase not in source] == []


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"edit": "split", "node": 0, "predictor": "S9"}, "S9"),
        ({"edit": "prune", "node": 999}, "999"),
        ({"edit": "change", "where": {"S2": ">= 200"}}, "S2|Age"),
        ({"edit": "change", "dictionary": "../dictionary.csv"}, "object"),
        ({"edit": "change", "engine": "stream"}, "engine"),
        ({"edit": "save", "path": "other.chaid"}, "save"),
        ({"edit": "__class__"}, "__class__"),
        ("../edits.json", "object"),
    ],
    ids=str,
)
def test_an_impossible_edit_leaves_the_work_as_it_was(tab, folder, edit, message):
    before = tab.state, (folder / "wave1.chaid").read_bytes()
    with pytest.raises(AssertionError, match=message):
        tab.call("edit", edit=edit)
    assert (tab.state, (folder / "wave1.chaid").read_bytes()) == before


def test_a_bad_file_leaves_the_work_as_it_was(tab, folder):
    before = tab.state
    (folder / "broken.sav").write_bytes((folder / "wave1.sav").read_bytes()[:300])
    assert "broken.sav" in tab.reply("open", name="broken.sav", reading={})["error"]
    assert Tab(tab.session).state == before


def test_nothing_outside_the_folder_is_read_or_written(tab, folder):
    outside = shutil.copy(folder / "wave1.sav", folder.parent / "outside.sav")
    (folder / "link.sav").symlink_to(outside)
    chaid.Study(outside, "Q1", folds=0).save(folder / "elsewhere.chaid")
    (folder / "elsewhere.corrections").write_text('{"data": "../outside.sav", "reading": {}, "steps": []}')
    before = names(folder), names(folder.parent)
    for name in ("../outside.sav", str(outside), "link.sav", "../*.sav"):
        assert "no file" in tab.reply("open", name=name, reading={})["error"]
        assert "no file" in tab.reply("wave", name=name)["error"]
        assert "no file" in tab.reply("score", name=name, suffix="scored.csv")["error"]
        assert "no file" in tab.reply("download", name=name, offset=0, size=10)["error"]
    for name in ("elsewhere.chaid", "elsewhere.corrections"):
        assert "outside this folder" in tab.reply("open", name=name, reading={})["error"]
    assert "error" in tab.reply("score", name=None, suffix="/../../scored.csv")
    for name in ("../new.csv", "..\\new.csv", ".hidden.csv", "script.py"):
        assert re.search("not the name|not a kind", tab.drop(name, b"a"))
    assert (names(folder), names(folder.parent)) == before


def test_a_dropped_file_replaces_none(tab, folder):
    dropped = [tab.drop("new.csv", b"a,b\n", b"1,2\n"), tab.drop("new.csv", b"a,b\n1,2\n"), tab.drop("new.csv", b"c\n")]
    assert dropped == ["new.csv", "new.csv", "new-2.csv"]
    assert (folder / "new.csv").read_bytes() == b"a,b\n1,2\n"
    assert names(folder) == ["new-2.csv", "new.csv", "wave1.chaid", "wave1.sav"]


def test_a_dropped_file_that_is_too_large_or_unreadable_is_refused_at_once(tab, folder):
    part = {"upload": "one", "name": "new.csv", "offset": 0}
    assert "over 2 GB" in tab.reply("upload", size=3 << 30, data="YQ==", **part)["error"]
    assert "could not be read" in tab.reply("upload", size=9, data="", **part)["error"]
    assert names(folder) == ["wave1.chaid", "wave1.sav"]


def test_two_files_of_one_name_can_be_on_their_way_at_once(tab, folder):
    for offset in (0, 1):
        for upload, letter in {"one": "YQ==", "other": "Yg=="}.items():
            tab.call("upload", upload=upload, name="new.csv", size=2, offset=offset, data=letter)
    assert [(folder / name).read_bytes() for name in ("new.csv", "new-2.csv")] == [b"aa", b"bb"]


def test_files_that_are_written_at_once_get_their_own_names(tab, folder):
    with tab.session.folder.new_file("wave1-rules.txt"):
        written = tab.call("deliver", suffix="rules.txt", title=None, template=None, table=None, dialect="duckdb")
    assert written["name"] == "wave1-rules-2.txt"


@pytest.mark.parametrize(
    ("name", "stem"), [("2024.03 tracker.sav", "2024.03 tracker"), ("rows.CSV.gz", "rows"), ("*.parquet", "data")]
)
def test_files_are_named_after_the_data(name, stem):
    assert stem_of(name) == stem


@pytest.mark.slow
def test_every_deliverable_is_written(tab, folder):
    look = {"title": "Our customers", "template": None, "table": "people", "dialect": "sqlite"}
    written = [tab.call("deliver", suffix=suffix, **look) for files in delivering.KINDS.values() for suffix in files]
    written += [tab.call("score", name=None, suffix=suffix) for suffix in delivering.SCORED]
    written += [
        tab.call("wave_report", name="wave1.sav", suffix=suffix, template=None) for suffix in delivering.REPORTS
    ]
    assert len({result["name"] for result in written}) == len(written)
    for result in written:
        data = b64decode(tab.call("download", name=result["name"], offset=0, size=1 << 22)["data"])
        assert data == (folder / result["name"]).read_bytes() != b""
    assert "FROM `people`" in (folder / "wave1-score.sql").read_text("utf-8")


@pytest.mark.parametrize("choices", [{"target": "S2"}, {"target": "S1"}, {"target": "Q1", "max_depth": 0}], ids=str)
def test_every_panel_for_other_targets(folder, choices):
    tab = Tab(session_for(folder / "wave1.sav", folder))
    tab.call("start", choices=choices | {"folds": 2})
    for node in tab.session.work.study.tree.nodes[:4]:
        assert f"{node.n:,}" in tab.call("node", node=node.number)["figures"]
        assert tab.call("predictors", node=node.number, most=8)["count"] >= 3
        assert len(tab.call("profile", node=node.number, column="S3")["answers"]) == 2
        if node.children:
            assert len(tab.call("split", node=node.number)["branches"]) == len(node.children)
    assert len(tab.call("fit", quick=False)["trees"]) == 2
