"""The HTML report in a real browser."""

import shutil

import pandas as pd
import pytest

import chaid

HOSTILE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>&amp;\"{{ 7 }}"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def study():
    return chaid.Study(chaid.load_example("churn"), "churn", folds=3, bootstrap=3, revenue=40, expense=10)


@pytest.fixture(scope="module")
def report(study, tmp_path_factory):
    study.save(path := tmp_path_factory.mktemp("page") / "report.html")
    return path


@pytest.fixture
def visit(browser):
    """Opens a file, and afterwards checks that it raised no error and asked for nothing else."""
    page, requests, errors, opened = browser.new_page(), [], [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)

    def visit(path, width=1300):
        page.set_viewport_size({"width": width, "height": 800})
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert (requests, errors) == (opened, [])


def shown(page):
    return page.locator(".node:visible").count()


def test_a_click_shows_the_node(visit, report, study):
    page, leaf = visit(report), study.tree.to_frame().loc[16]
    page.click("#node-16")
    text = page.inner_text("#details")
    assert all(part in text for part in (leaf.rule, str(leaf.n), str(leaf.n_Yes), leaf.stop_reason))
    assert page.inner_text("#details .candidates tbody td").startswith(study.candidates(16).index[0].replace("_", " "))


def test_the_boxes_nest_as_the_tree_does(visit, report, study):
    parents = visit(report).evaluate("Object.fromEntries(nodes.slice(1).map(node => [node.id, parentOf(node).id]))")
    assert parents == {f"node-{node.number}": f"node-{node.parent}" for node in study.tree.nodes[1:]}


def test_it_pans_zooms_and_folds(visit, report, study):
    page = visit(report)
    box = page.locator("#node-1").bounding_box
    width = box()["width"]
    page.click("#zoom-in")
    assert box()["width"] == pytest.approx(1.25 * width, rel=0.02)
    page.hover("#node-1")
    before = box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 - 60, before["y"] + before["height"] / 2 - 30, steps=2)
    page.mouse.up()
    assert (box()["x"], box()["y"]) == pytest.approx((before["x"] - 60, before["y"] - 30), abs=2)
    assert page.get_attribute("[aria-selected]", "id") == "node-0"  # a drag is not a click
    page.click("#zoom-fit")
    assert page.evaluate("viewport.scrollHeight <= viewport.clientHeight + 1")
    page.click("#node-1 .fold")
    assert shown(page) == sum(1 not in study.tree.path(node.number)[:-1] for node in study.tree.nodes)
    page.click("#segments a[href='#node-16']")
    assert shown(page) == len(study.tree.nodes)


def test_a_large_tree_opens_on_its_top_levels(visit, study, tmp_path):
    large = study.grow(levels=5)
    large.save(tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert shown(page) == sum(node.depth <= 2 for node in large.tree.nodes)
    page.click("#unfold-all")
    assert shown(page) == len(large.tree.nodes) > 40


def test_it_works_by_keyboard(visit, report):
    page = visit(report)
    page.focus("#unfold-all")
    for key in ("Tab", "ArrowRight", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "node-2"
    assert "contract is One year" in page.inner_text("#details")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Space")
    assert shown(page) == 1


def test_segments_sort_by_number(visit, report, study):
    page, sizes = visit(report), sorted(study.segments().n)
    for expected in (sizes, sizes[::-1]):
        page.locator("#segments").get_by_role("button", name="Cases").press("Enter")
        assert page.locator("#segments td:nth-child(5)").all_inner_texts() == [f"{size:,}" for size in expected]


def test_it_fits_a_phone_and_prints_whole(visit, report, study):
    page = visit(report, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("#fold-all")
    page.set_viewport_size({"width": 695, "height": 1000})  # A4 less the margins
    page.emulate_media(media="print")
    assert shown(page) == len(study.tree.nodes)
    assert page.evaluate("document.documentElement.scrollWidth") == 695


def test_users_text_stays_text(visit, tmp_path):
    values = [HOSTILE] * 90 + ["plain"] * 110
    frame = pd.DataFrame({HOSTILE: values, "x" + HOSTILE: values, "z" + HOSTILE: values})
    chaid.Study(frame, HOSTILE, bootstrap=2).rename(1, HOSTILE).save(tmp_path / "report.html", title=HOSTILE)
    page = visit(tmp_path / "report.html", width=360)
    page.click("#node-1")
    assert page.title() == page.inner_text("h1") == page.inner_text("#details h3") == HOSTILE
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 1, 0]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
