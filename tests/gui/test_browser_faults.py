"""The page in a real browser when things go wrong: long work, another tab, a kill and a full disk."""

import subprocess
import sys
import threading

import pandas as pd
import pytest

import chaid
from chaid.gui.opening import session_for
from chaid.gui.server import Server
from tests.gui.conftest import names
from tests.gui.pages import card, choose, enter, expect, press, saved, segments, settle

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror='window.ran=1'></script>&amp;"


def test_long_work_shows_progress_and_can_be_cancelled(visit, tab, folder, monkeypatch):
    server, ended = Server(session_for(folder / "wave1.chaid", folder)), threading.Event()
    before = (folder / "wave1.chaid").read_bytes()

    def endless(study, edits, progress):
        try:
            while not server.uvicorn.should_exit:
                progress(ended.wait(0.01))
        finally:
            ended.set()

    threading.Thread(target=server.run, daemon=True).start()
    try:
        page = visit(server.address)
        with monkeypatch.context() as patch:
            patch.setattr(chaid.Study, "replay", endless)
            page.get_by_role("button", name="Prune").click()
            expect(page.get_by_role("status")).to_contain_text("Changing the tree")
            press(page, "Cancel")
            assert ended.wait(120)
        expect(page.get_by_role("status")).to_be_hidden()
        expect(segments(page)).to_have_count(tab.state["study"]["leaves"])
        assert (folder / "wave1.chaid").read_bytes() == before
        press(page, "Prune")
        expect(segments(page)).to_have_count(1)
    finally:
        server.uvicorn.should_exit = True


def test_two_tabs_bad_input_and_hostile_text(start, visit, folder):
    rows = pd.DataFrame({HOSTILE: [HOSTILE, "plain"] * 200, "size": [1, 2, 3, 4, 5] * 80})
    rows["y"] = ["Yes", "No"] * 150 + ["No", "Yes"] * 50
    rows.to_csv(folder / "rows.csv", index=False)
    chaid.Study(folder / "rows.csv", "y", folds=2).save(folder / "rows.chaid")
    address = start("rows.chaid")[1]
    page = visit(address)
    expect(page.locator(".chip").first).to_contain_text(HOSTILE)
    expect(card(page, 1)).to_contain_text(HOSTILE)

    held = []  # this tab's edit arrives after the other's, however soon the page would have caught up
    page.route("**/api/edit*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/edit*"):
        page.get_by_role("button", name="Prune", exact=True).click()
    other = visit(address)
    card(other, 0).focus()
    other.keyboard.press("ArrowRight")
    enter(other, "Segment name", HOSTILE + "!")
    expect(segments(other).first).to_contain_text(HOSTILE + "!")
    held[0].continue_()
    expect(page.get_by_role("alert")).to_contain_text("another tab")
    expect(segments(page).first).to_contain_text(HOSTILE + "!")

    enter(page, "Number of segments", "0")
    expect(page.get_by_role("alert")).to_contain_text("not 0")
    press(page, "File")
    page.locator("input[type=file]").set_input_files({"name": "bad.sav", "mimeType": "text/plain", "buffer": b"no"})
    expect(page.get_by_role("alert")).to_contain_text("bad.sav")
    for screen, part in {"Data": ".dictionary", "Deliver": "pre", "Tree": ".segments"}.items():
        press(page, screen)
        expect(page.locator(part)).to_contain_text("onerror")
    assert page.evaluate("window.ran") is other.evaluate("window.ran") is None


def test_corrections_outlast_a_kill_and_the_page_says_where_they_are(start, visit, folder):
    process, address = start("wave1.sav")
    page, held = visit(address), []
    page.route("**/api/edit*", lambda route: held.append(route), times=1)
    page.get_by_role("textbox", name="label of S1").fill("Area")
    page.get_by_role("textbox", name="label of S2").fill("Ye")  # typed while the first correction is on its way
    with page.expect_response("**/api/columns*"):
        while not held:
            page.wait_for_timeout(10)
        held[0].continue_()
    settle(page)
    page.keyboard.type("ars\n")
    settle(page)
    page.get_by_role("searchbox").fill("S")
    choose(page, "Role of the columns found", "Left out")
    expect(page.locator(".role-predictor")).to_have_count(0)
    press(page, "Undo")
    process.kill()
    process.wait()
    press(page, "File")
    expect(page.get_by_role("alert")).to_contain_text("stopped. Your work is saved in wave1.corrections")

    page = visit(start()[1])
    press(page, "wave1.corrections")
    expect(page.get_by_role("textbox", name="label of S1")).to_have_value("Area")
    expect(page.get_by_role("textbox", name="label of S2")).to_have_value("Years")
    expect(page.get_by_role("combobox", name="role of S1")).to_have_value("Predictor")
    press(page, "Undo")
    expect(page.get_by_role("textbox", name="label of S2")).to_have_value("Age")


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of another process's files")
def test_a_full_disk(start, visit, tab, folder):
    import resource

    process, address = start("wave1.chaid", stderr=subprocess.PIPE)
    page, before = visit(address), names(folder)
    settle(page)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
    press(page, "Prune")
    expect(page.locator(".unsaved")).to_contain_text("not saved. Cannot write wave1.chaid")
    press(page, "Deliver")
    for name in ("Excel workbook", "PowerPoint deck", "SPSS file"):
        press(page, name)
        expect(page.locator(".message")).to_contain_text("Cannot write wave1-")
    press(page, "File")
    dropped = {"name": "new.csv", "mimeType": "text/csv", "buffer": b"a,b\n" * 1000}
    page.get_by_role("region", name="File").locator("input[type=file]").set_input_files(dropped)
    expect(page.locator(".message")).to_contain_text("Cannot copy new.csv")
    press(page, "churn 7,043 telecom customers, and who left")
    expect(page.locator("dialog")).to_contain_text("not saved")
    press(page, "Close")
    assert (names(folder), len(saved(folder).tree.leaves)) == (before, tab.state["study"]["leaves"])

    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    page.get_by_role("button", name="Try again").dispatch_event("click")
    expect(page.locator(".unsaved")).to_be_hidden()
    assert len(saved(folder).tree.nodes) == 1
    process.terminate()
    assert "Traceback" not in process.stderr.read()
