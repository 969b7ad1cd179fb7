"""The tree view by itself, as the workbench uses it."""

import pytest

import chaid
from chaid.presentation.nodes import TreeDescription
from chaid.presentation.tree_view import SCRIPT, STYLE, tree_markup
from tests.presentation.browser import is_inside, node, shown

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def study():
    return chaid.Study(chaid.load_example("churn"), "churn", folds=0, preset="spss")


@pytest.fixture
def page(visit, study, tmp_path):
    (tmp_path / "view.html").write_text(
        f"<!DOCTYPE html><meta charset=utf-8><style>{STYLE.read_text('utf-8')}</style>"
        f"<div id=view style='height: 500px; width: 700px'></div><script type=module>{SCRIPT.read_text('utf-8')}\n"
        "window.heard = []; window.tree = mountTree(view, {onSelect: (node) => heard.push(node)});</script>",
        encoding="utf-8",
    )
    page = visit(tmp_path / "view.html")
    page.evaluate("markup => tree.update(markup)", tree_markup(TreeDescription(study.tree)))
    return page


def test_the_boxes_nest_as_the_tree_does(page, study):
    parents = page.evaluate(
        "[...document.querySelectorAll('[role=group] .node')].map("
        "node => [+node.dataset.node, +node.closest('[role=group]').previousElementSibling.dataset.node])"
    )
    assert dict(parents) == {own.number: own.parent for own in study.tree.nodes[1:]}


def test_it_pans_and_folds(page, study):
    box = page.locator(node(1)).bounding_box
    page.hover(node(1))
    before = box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2, before["y"] + before["height"] / 2 - 30, steps=2)
    page.mouse.up()
    assert box()["y"] == pytest.approx(before["y"] - 30, abs=2)
    assert page.evaluate("tree.selected") == 0  # a drag is not a click
    page.click("[data-action=fit]")
    assert is_inside(page.locator(".canvas").bounding_box(), page.locator(".viewport").bounding_box())
    page.click(f"{node(1)} .fold")
    assert shown(page) == sum(1 not in study.tree.path(own.number)[:-1] for own in study.tree.nodes)
    page.evaluate("tree.select(16)")
    assert shown(page) == len(study.tree.nodes)


def test_zoom_keeps_the_selected_node_in_view(page, study):
    last = len(study.tree.nodes) - 1
    page.evaluate(f"tree.select({last})")
    width = page.locator(node(last)).bounding_box()["width"]
    for action in ["zoom-in"] * 5 + ["zoom-out"] * 4:
        page.click(f"[data-action={action}]")
        assert is_inside(page.locator(node(last)).bounding_box(), page.locator(".viewport").bounding_box())
    assert page.locator(node(last)).bounding_box()["width"] == pytest.approx(1.25 * width, rel=0.01)


def test_it_works_by_keyboard(page):
    page.focus(node(0))
    for key in ("ArrowRight", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    assert page.evaluate("[document.activeElement.dataset.node, heard.at(-1)]") == ["2", 2]
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Space")
    assert shown(page) == 1


def test_an_update_keeps_the_zoom_and_follows_the_selected_node(page, study):
    chosen, edited = study.tree.nodes[3].children[0], study.prune(1)
    page.evaluate(f"tree.select({chosen}); tree.zoom(1.5)")
    width = page.locator(node(0)).bounding_box()["width"]
    page.evaluate("markup => tree.update(markup)", tree_markup(TreeDescription(edited.tree)))
    renumbered = edited.tree.find(study.tree.ids[chosen]).number
    assert page.evaluate("[tree.selected, heard.at(-1)]") == [renumbered] * 2 and renumbered != chosen
    assert page.locator(node(0)).bounding_box()["width"] == pytest.approx(width)
    page.evaluate("markup => tree.update(markup)", tree_markup(TreeDescription(edited.prune(3).tree)))
    assert page.evaluate("tree.selected") == 3


def test_it_marks_low_bases_weak_splits_edits_and_locks(page, study):
    edited = study.split(0, "female").split(1, "monthly_charges", cuts=[116]).lock(2)
    page.evaluate("markup => tree.update(markup)", tree_markup(TreeDescription(edited.tree)))
    assert "Split by hand · Not significant" in page.inner_text(node(0))
    assert "Locked" in page.inner_text(node(2)) and "Low base" not in page.inner_text(node(3))
    assert edited.tree.nodes[4].n < 50 and "Low base" in page.inner_text(node(4))
    assert "." not in page.inner_text(f"{node(4)} strong")
