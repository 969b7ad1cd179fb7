"""An analyst's whole job in a real browser, from the file to the deck and back after a restart."""

import pandas as pd
import pptx
import pyreadstat
import pytest

import chaid
from tests.gui.conftest import write_wave
from tests.gui.pages import card, choose, enter, expect, press, saved, segments, settle

pytestmark = pytest.mark.slow


def test_from_the_file_to_the_deck_and_back_after_a_restart(start, visit, folder, tmp_path):
    (folder / "wave1.sav").rename(tmp_path / "wave1.sav")
    write_wave(tmp_path / "wave2.sav", 2)
    process, address = start()
    page = visit(address)

    # Data
    page.locator("input[type=file]").set_input_files(tmp_path / "wave1.sav")
    page.get_by_role("combobox", name="Question", exact=True).select_option(index=2)
    choose(page, "Measure", "Top 2 box")
    choose(page, "Weight", "wt")
    choose(page, "Base", "S3 · Sex")
    page.get_by_role("checkbox", name="Female", exact=True).check()
    press(page, "Use these answers")
    press(page, "Grow the tree")
    rows = pyreadstat.read_sav(tmp_path / "wave1.sav")[0].query("S3 == 1 and Q1 < 99")
    expect(card(page, 0)).to_contain_text(f"{rows['wt'][rows['Q1'] >= 4].sum() / rows['wt'].sum():.1%}")
    expect(card(page, 0)).to_contain_text(f"{len(rows):,}")
    press(page, "Data")
    enter(page, "label of S1", "Area")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    press(page, "Tree")
    expect(card(page, 1)).to_contain_text("Area")

    # Grow
    enter(page, "Number of segments", "4")
    expect(segments(page)).to_have_count(4)
    expect(page.locator(".fit")).to_contain_text("Automatic tree")

    # Steer: regroup the regions by dragging, and merge two branches
    press(page, "Prune")
    expect(segments(page)).to_have_count(1)
    press(page, "Split on Area")
    expect(segments(page)).to_have_count(3)
    page.locator(".chip", has_text="South").drag_to(page.locator(".branch.new"))
    expect(segments(page)).to_have_count(4)
    page.get_by_role("button", name="Merge node 3").click()
    page.locator("dialog").get_by_role("button", name="West").click()
    expect(segments(page)).to_have_count(3)

    # Split on age, type a cut, move it with the keys, and put the missing with the young
    card(page, 1).click()
    expect(page.locator(".about")).to_contain_text("North")
    press(page, "Split on Age")
    enter(page, "Cut after", "41")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "41")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.get_by_role("textbox", name="Cut after")).not_to_have_value("41")
    press(page, "Undo")
    expect(page.get_by_role("textbox", name="Cut after")).to_have_value("41")
    page.get_by_role("slider").hover()
    page.mouse.down()
    page.locator(".cuts > rect").last.hover(force=True)
    page.mouse.up()
    expect(page.get_by_role("textbox", name="Cut after")).not_to_have_value("41")
    cut = float(page.get_by_role("textbox", name="Cut after").input_value())
    assert cut > 60
    assert saved(folder).tree.conditions[4].at_most == cut
    press(page, "Undo")
    expect(page.get_by_role("textbox", name="Cut after")).to_have_value("41")
    page.locator(".chip", has_text="missing").click()
    page.locator("dialog").get_by_role("button", name="of its own").click()
    expect(segments(page)).to_have_count(5)
    page.locator(".chip", has_text="missing").drag_to(page.locator(".branch").first)
    expect(segments(page)).to_have_count(4)
    young = rows.query("S1 == 1 and not S2 > 41")
    expect(card(page, 4)).to_contain_text(f"n = {len(young):,}")
    press(page, "Lock")
    expect(page.get_by_role("button", name="Prune")).to_be_disabled()
    press(page, "Profile")
    choose(page, "Profile by", "Area")
    expect(page.locator(".profile .above")).to_contain_text("North")

    # Name and combine
    page.get_by_role("checkbox", name="Combine segment 3").check()
    page.get_by_role("checkbox", name="Combine segment 4").check()
    enter(page, "Name of the combined segment", "At risk")
    expect(segments(page)).to_have_count(3)
    segments(page).first.get_by_role("button").click()
    enter(page, "Segment name", "Fans")
    expect(segments(page).first).to_contain_text("Fans")

    # Another wave, and the deliverables
    press(page, "Next wave")
    page.get_by_role("region", name="Next wave").locator("input[type=file]").set_input_files(tmp_path / "wave2.sav")
    expect(page.get_by_role("region", name="Next wave").locator("tbody").first.locator("tr")).to_have_count(3)
    press(page, "Deliver")
    press(page, "PowerPoint deck")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.path().read_bytes() == (folder / "wave1-report.pptx").read_bytes()
    slides = pptx.Presentation(folder / "wave1-report.pptx").slides
    assert any("At risk" in shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame)
    press(page, "CSV")
    expect(page.locator(".results li")).to_have_count(2)
    assert {"Fans", "At risk"} < set(pd.read_csv(folder / "wave1-scored.csv")["chaid_segment"])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        exec(page.locator("pre").inner_text(), variables := {})
    pd.testing.assert_frame_equal(variables["study"].segments(), saved(folder).segments())

    # Killed, and started again
    press(page, "Tree")
    before = segments(page).all_inner_texts()
    process.kill()
    page = visit(start()[1])
    press(page, "wave1.chaid")
    expect(segments(page)).to_have_text(before, use_inner_text=True)
    page.keyboard.press("Control+z")
    expect(segments(page).first).not_to_contain_text("Fans")
    page.reload()
    press(page, "Redo")
    expect(segments(page).first).to_contain_text("Fans")


def test_the_whole_job_by_keyboard(start, visit, folder):
    page = visit(start()[1])
    keys = page.keyboard

    def use(control, key="Enter"):
        control.wait_for()
        settle(page)
        for _ in range(100):
            if control.evaluate("element => element.matches(':focus')"):
                return keys.press(key)
            keys.press("Tab")
        pytest.fail(f"Tab does not reach {control}")

    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    use(button("wave1.sav"))
    use(page.get_by_role("combobox", name="Question"), "Q")
    use(measure := page.get_by_role("combobox", name="Measure"), "T")
    assert measure.evaluate("list => (list.dispatchEvent(new Event('change')), list.isConnected)")  # typing can go on
    keys.press("ArrowDown")
    use(button("Grow the tree"))
    expect(page.locator(".heading")).to_contain_text("Top 2 box")
    use(button("Prune"))
    expect(segments(page)).to_have_count(1)
    use(button("Split on Region"))
    expect(segments(page)).to_have_count(3)
    expect(page.locator(".steer:focus-within")).to_be_visible()  # although the button has gone
    use(page.locator(".chip", has_text="South"))
    use(button("A branch of its own"))
    expect(segments(page)).to_have_count(4)
    keys.press("Control+z")
    expect(segments(page)).to_have_count(3)
    use(card(page, 0), "ArrowRight")
    expect(page.locator(".about")).to_contain_text("North")
    use(button("Deliver"))
    use(button("Rules"))
    expect(page.locator(".results li")).to_have_count(1)
    assert "North" in (folder / "wave1-rules.txt").read_text("utf-8")


def test_a_file_with_no_header_and_a_large_first_tree(start, visit, folder):
    lines = [f"{'abcd'[at % 4]},{at % 5},{10 * (at % 4) + 3 * (at % 5) + at % 7 / 7:.2f}\n" for at in range(4000)]
    (folder / "bare.csv").write_text("".join(lines))
    page = visit(start()[1])
    press(page, "bare.csv")
    expect(page.locator("dialog")).to_contain_text("“Row of column names” = 0")
    page.get_by_role("textbox", name="Row of column names").fill("0")
    press(page, "Open")
    choose(page, "scale of column_2", "Ordered")
    press(page, "Answers of column_2")
    page.get_by_role("checkbox", name="4 is missing").check()
    press(page, "Apply")
    choose(page, "Question", "column_3")
    press(page, "Grow the tree")
    expect(segments(page)).to_have_count(20)
    expect(page.locator(".node:visible")).to_have_count(5)
    card(page, 1).click()
    expect(page.locator(".node:visible")).to_have_count(10)
    expect(page.locator(".chip", has_text="missing")).to_be_visible()
    press(page, "Deliver")
    press(page, "CSV")
    expect(page.locator(".results li")).to_contain_text("4,000 rows")
    press(page, "File")
    press(page, "wave1.sav")  # the layout was for the other file alone
    expect(page.locator(".dictionary")).to_contain_text("Q1")


def test_a_setting_that_is_emptied_is_automatic_again(start, visit, tab, folder):
    page = visit(start("wave1.chaid")[1])
    for name, text in [("Most levels", "1"), ("Most levels", ""), ("Smallest segment", "5%")]:
        press(page, "Settings")
        enter(page, name, text)
    assert saved(folder).tree.settings.changed() == {"min_samples_leaf": 0.05}


def test_answers_are_renamed_and_found_among_many(start, visit, folder):
    rows = [(f"Shop {at % 150}", 1 + at % 2, "Yes" if at % 150 < 70 else "No") for at in range(15_000)]
    pd.DataFrame(rows, columns=["shop", "sex", "y"]).to_csv(folder / "shops.csv", index=False)
    page = visit(start("shops.csv")[1])
    press(page, "Answers of shop")
    expect(page.locator("dialog")).to_contain_text("And 50 more")
    page.get_by_role("searchbox", name="Find an answer").fill("shop 99")
    enter(page, "Label of Shop 99", "Flagship")
    choose(page, "scale of sex", "Categories")
    press(page, "Answers of sex")
    enter(page, "Label of 2", "Female")
    choose(page, "scale of sex", "Number or date")  # which has no labels
    expect(page.get_by_role("alert")).to_have_count(0)
    press(page, "Undo")
    choose(page, "Question", "y")
    choose(page, "Base", "sex")
    page.get_by_role("checkbox", name="Female").check()
    press(page, "Use these answers")
    press(page, "Grow the tree")
    expect(page.locator(".heading")).to_contain_text("Female")
    page.get_by_role("searchbox", name="Find an answer").fill("flag")
    page.locator(".chip").click()
    press(page, "A branch of its own")
    expect(segments(page).filter(has_text="Flagship")).to_contain_text("100")
    assert "Flagship" in str(chaid.load_study(folder / "shops.chaid").tree)
