"""The HTML report in a real browser."""

import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import chaid
from tests.presentation.browser import is_inside, node, shown

pytestmark = pytest.mark.slow

HOSTILE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>&amp;\"{{ 7 }}"
SCREEN = {"x": 0, "y": 0, "width": 390, "height": 800}


@pytest.fixture(scope="module")
def study():
    return chaid.Study(chaid.load_example("churn"), "churn", folds=3, bootstrap=3, revenue=40, expense=10)


@pytest.fixture(scope="module")
def report(study, tmp_path_factory):
    study.save(path := tmp_path_factory.mktemp("page") / "report.html")
    return path


def selected(page):
    return int(page.get_attribute("[aria-selected]", "data-node"))


def test_a_click_shows_the_node_under_its_one_number(visit, report, study):
    page, segment = visit(report), study.segments().iloc[2]
    page.click(node(segment.name))
    text = page.inner_text("#details")
    assert all(part in text for part in ("SEGMENT 3", segment["name"], f"{segment.response:.1%}", str(segment.n)))
    assert page.inner_text(f"{node(segment.name)} .segment") == "3"
    assert page.inner_text(f"#profiles h3:has(a[href='#node-{segment.name}']) .disc") == "3"
    page.click("#details summary")
    best = study.candidates(segment.name).index[0].replace("_", " ")
    assert page.inner_text("#details .candidates td").lower().startswith(best)


def test_links_to_a_node_and_back_work(visit, report, study):
    first, second = study.segments().index[:2]
    page = visit(report, fragment=f"#node-{first}")
    assert selected(page) == first and page.locator(node(first)).bounding_box()["y"] < 800
    page.click(f"#profiles a[href='#node-{second}']")
    page.wait_for_selector(f"{node(second)}[aria-selected]")
    page.click(node(1))
    for expected in (second, first):
        page.go_back()
        page.wait_for_selector(f"{node(expected)}[aria-selected]")


def test_a_tap_on_a_phone_shows_the_details(visit, report):
    page = visit(report, width=390, has_touch=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 390 and page.is_hidden("#panel")
    page.tap(node(1))
    assert is_inside(page.locator("#details h3").bounding_box(), SCREEN)
    assert "Month-to-month" in page.inner_text("#details h3")
    box = page.locator(node(1)).bounding_box()
    assert 0 < box["y"] < box["y"] + box["height"] <= page.locator("#panel").bounding_box()["y"]
    page.tap("#close")
    assert page.is_hidden("#panel")


def test_segments_sort_by_number(visit, report, study):
    page, sizes = visit(report), sorted(study.segments().n)
    for expected in (sizes, sizes[::-1]):
        page.locator("#segments").get_by_role("button", name="Base (n)").press("Enter")
        assert page.locator("#segments td:nth-child(7)").all_inner_texts() == [f"{size:,}" for size in expected]


def test_a_large_tree_opens_on_its_top_levels_and_prints_whole_in_8_points(visit, tmp_path):
    deep = {"preset": "spss", "max_depth": 7, "alpha_split": 0.2, "min_samples_leaf": 120}
    study = chaid.Study(chaid.load_example("churn"), "churn", folds=2, bootstrap=2, **deep)
    study.save(tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert shown(page) == sum(own.depth <= 2 for own in study.tree.nodes) and study.tree.depth >= 5
    page.set_viewport_size({"width": 695, "height": 1000})  # A4 less the margins
    page.emulate_media(media="print")
    printed = page.locator(".node:visible").evaluate_all("nodes => nodes.map(node => +node.dataset.node)")
    assert set(printed) == set(range(len(study.tree.nodes)))
    right = "Math.max(...[...document.querySelectorAll('body *')].map(own => own.getBoundingClientRect().right))"
    assert page.evaluate(right) <= 696
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    pdftohtml = shutil.which("pdftohtml") or pytest.skip("pdftohtml is not installed")
    command = [pdftohtml, "-xml", "-stdout", "-i", "-zoom", "3", tmp_path / "report.pdf"]
    fonts = ElementTree.fromstring(subprocess.run(command, capture_output=True, check=True).stdout).iter("fontspec")
    assert min(int(font.get("size")) for font in fonts) >= 8 * 3


@pytest.mark.parametrize("label", ["{}", "How much do you agree that {} is a reason to stay with us"])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_on_paper_no_part_of_the_tree_is_cut_and_no_heading_is_stranded(visit, tmp_path, label, paper):
    churn = chaid.load_example("churn").rename(columns=label.format)
    study = chaid.Study(churn, label.format("churn"), folds=0, bootstrap=0, max_depth=4)
    study.save(tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    # Each group that must stay on one page gets a code at its start, and the same at its end.
    count = page.evaluate(
        """() => {
            const groups = [...document.querySelectorAll(".part")].map((part) => [...part.querySelectorAll(".node")]);
            for (const body of document.querySelectorAll(".answer tbody")) {
                groups.push([...body.querySelectorAll("th, td")]);
            }
            for (const section of document.querySelectorAll("section:not(#tree)")) {
                groups.push([section.querySelector("h2"), section.querySelector("tbody td, .profile, .chart")]);
            }
            groups.push([document.querySelector("#tree h2"), document.querySelector(".part .node")]);
            groups.forEach((group, at) => [group[0], group.at(-1)].forEach((end) => {
                end.insertAdjacentHTML("afterbegin", `<tt style="position: absolute; font-size: 4px">@${at}@</tt>`);
            }));
            return groups.length;
        }"""
    )
    page.pdf(path=tmp_path / "report.pdf", format=paper)
    pdftotext = shutil.which("pdftotext") or pytest.skip("pdftotext is not installed")
    done = subprocess.run([pdftotext, "-raw", tmp_path / "report.pdf", "-"], capture_output=True, check=True)
    pages = done.stdout.decode().split("\f")
    assert page.locator(".part").count() > 1
    assert [at for at in range(count) if sum(f"@{at}@" in text for text in pages) != 1] == []


def test_right_to_left_names_do_not_scramble_a_rule(visit, tmp_path):
    age = np.arange(900) % 90
    chaid.Study(pd.DataFrame({"גיל": age, "y": age // 30 == 1}), "y", folds=0, bootstrap=0).save(tmp_path / "r.html")
    cell = visit(tmp_path / "r.html").locator("#rules td:last-child", has_text="<").first
    lefts = cell.evaluate(
        """cell => [...cell.textContent.matchAll(/[0-9]+|[<≤]|גיל/g)].map(part => {
            const range = document.createRange();
            range.setStart(cell.firstChild, part.index);
            range.setEnd(cell.firstChild, part.index + part[0].length);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert len(lefts) == 5 and lefts == sorted(lefts)


def test_users_text_stays_text(visit, tmp_path):
    values = [HOSTILE] * 90 + ["plain"] * 110
    frame = pd.DataFrame({HOSTILE: values, "x" + HOSTILE: values, "z" + HOSTILE: values})
    study = chaid.Study(frame, HOSTILE, predictors=list(frame)[1:], bootstrap=2)
    study.rename(1, HOSTILE).save(tmp_path / "report.html", title=HOSTILE)
    page = visit(tmp_path / "report.html", width=360)
    page.click(node(1))
    assert page.title() == page.inner_text("h1") == page.inner_text("#details h3") == HOSTILE
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 1, 0]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
