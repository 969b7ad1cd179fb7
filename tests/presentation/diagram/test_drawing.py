import multiprocessing
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import graphviz
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import chaid
from chaid.presentation.diagram import drawing, palette
from chaid.presentation.diagram.cards import PALE

SVG = "{http://www.w3.org/2000/svg}"
ODD = ["a & b <c>", 'say "hi" it\'s', "back\\N \\n \\", "two\nlines", "😀 smile", "日本語", "]", "&amp; &#65;"]


@pytest.fixture(autouse=True)
def _no_system_graphviz_and_no_complaints(monkeypatch, capfd):
    monkeypatch.setenv("PATH", "")
    yield
    assert "Warning" not in (complaints := capfd.readouterr().err) and "CRITICAL" not in complaints


@pytest.fixture(scope="module")
def churn():
    return chaid.load_example("churn")


@pytest.fixture(scope="module")
def tree(churn):
    return chaid.grow(churn, target="churn")


class Picture:
    def __init__(self, model, **options):
        self.svg = ElementTree.fromstring(chaid.export_graphviz(model, **options).pipe("svg"))
        self.width, self.height = map(float, self.svg.get("viewBox").split()[2:])
        groups = [group for group in self.svg.iter(f"{SVG}g") if group.get("class") == "node"]
        self.nodes = {group.findtext(f"{SVG}title"): group for group in groups}

    def text(self, name=None):
        group = self.svg if name is None else self.nodes[str(name)]
        return " ".join(" ".join(text.text or "" for text in group.iter(f"{SVG}text")).split())

    def tooltip(self, name):
        return self.nodes[str(name)].find(f".//{SVG}a").get("{http://www.w3.org/1999/xlink}title")

    def box(self, name):
        outline = self.nodes[str(name)].find(f".//{SVG}path").get("d")
        points = np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", outline), float)
        return points.min(axis=0), points.max(axis=0)

    def bar(self, name, colour):
        shapes = (own for own in self.nodes[str(name)].iter(f"{SVG}polygon") if own.get("fill") == colour.lower())
        return sum(np.ptp([float(point.split(",")[0]) for point in own.get("points").split()]) for own in shapes)


def one_branch_each(categories, name="x"):
    rows = [(category, "ab"[row < 5 * at]) for at, category in enumerate(categories) for row in range(50)]
    return chaid.grow(
        pd.DataFrame(rows, columns=[name, "y"]), target="y", alpha_merge=1, min_samples_leaf=1, preset="spss"
    )


def test_a_node_shows_the_figures_of_its_rows(tree, churn):
    picture, rows = Picture(tree), churn[churn.contract == "Month-to-month"]
    rate = (rows.churn == "Yes").mean()
    for part in ("Month-to-month", f"n = {len(rows):,}", f"{len(rows) / len(churn):.1%}", f"Churn {rate:.1%}"):
        assert part in picture.text(1)
    assert "Split on Contract χ² = 1,184.6, df = 2 adjusted p < 0.001" in picture.text(0)
    yes, mark, no = (picture.bar(1, colour) for colour in (palette.ACCENT, palette.INK, palette.TRACK))
    assert (yes + mark) / (yes + mark + no) == pytest.approx(rate, abs=0.01)
    assert picture.bar(2, palette.ACCENT) == 0 and picture.text().startswith("Rate of churn Target: Churn Base: 7,043")
    assert "maximum depth" in picture.tooltip(len(tree.nodes) - 1)


def test_thirty_nodes_read_at_the_width_of_a_page(tree):
    picture = Picture(tree)
    assert len(tree.nodes) >= 25
    sizes = [float(text.get("font-size")) for text in picture.svg.iter(f"{SVG}text") if (text.text or "").strip()]
    assert min(sizes) * 540 / picture.width >= 7  # points, across 7.5 inches
    assert Picture(tree, direction="top-down").width > 3 * picture.width


@pytest.mark.parametrize(("direction", "axis"), [("top-down", 1), ("left-right", 0)])
def test_nodes_follow_their_parents_and_never_overlap(tree, direction, axis):
    picture = Picture(tree, direction=direction)
    boxes = [picture.box(node.number) for node in tree.nodes]
    assert all(boxes[node.parent][1][axis] < boxes[node.number][0][axis] for node in tree.nodes[1:])
    assert all((a[1] < b[0]).any() or (b[1] < a[0]).any() for a, b in combinations(boxes, 2))


def test_a_part_of_the_tree(tree):
    picture = Picture(tree, root=1, max_depth=1)
    assert set(picture.nodes) == {"1", *map(str, tree.nodes[1].children)}
    assert "Node 1: contract is Month-to-month" in picture.text()
    assert f"+ {len(tree.nodes[5].children)} nodes not shown" in picture.text(5)


def test_text_stays_as_typed():
    tree = one_branch_each(ODD, name='<b>&"\\G')
    picture = Picture(tree)
    for node in tree.leaves:
        (category,) = tree.branch(node.number).trained_values
        assert category.replace("\n", " ") in picture.text(node.number)
        assert picture.tooltip(node.number).startswith(f'<b>&"\\G is {category}\n')
    assert len(tree.leaves) == len(ODD)


def test_control_characters_do_not_break_the_picture():
    assert "a\ufffdb\ufffd" in Picture(one_branch_each(["plain", "a\x00b\x1b", "c\n\nd", "e\tf"])).text()


@pytest.mark.slow
def test_png_and_pdf_hold_the_picture(tmp_path):
    tree = one_branch_each(ODD)
    chaid.draw(tree, tmp_path / "tree.PNG")
    colours = {colour for _, colour in Image.open(tmp_path / "tree.PNG").convert("RGB").getcolors(1 << 20)}
    assert {(0, 114, 178), (154, 165, 177)} <= colours
    chaid.draw(tree, tmp_path / "tree.pdf")
    pdftotext = shutil.which("pdftotext", path=os.defpath) or pytest.skip("pdftotext is not installed")
    text = subprocess.run([pdftotext, tmp_path / "tree.pdf", "-"], capture_output=True, check=True).stdout.decode()
    assert "χ²" in text and "a & b <c>" in text


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have fonts")
@pytest.mark.slow
def test_a_machine_without_fonts_still_gets_letters(tree, tmp_path):
    chaid.save(tree, tmp_path / "model.json")
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    script = "import chaid; chaid.draw(chaid.load('model.json'), 'tree.pdf', max_depth=1)"
    bare = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=bare, capture_output=True, check=True)
    assert b"DejaVuSans" in (tmp_path / "tree.pdf").read_bytes()
    assert not done.stderr


@pytest.mark.parametrize("count", [80, 3000])
@pytest.mark.slow
def test_a_long_list_is_shortened_and_within_reach(count):
    codes = np.arange(20 * count) % count
    frame = pd.DataFrame({"area": [f"Postcode area {code}" for code in codes], "y": codes % 2})
    picture = Picture(chaid.grow(frame, target="y", preset="spss"))
    assert "others*" in picture.text(1)
    whole = " or ".join(", ".join(sorted(set(frame.area[frame.y == 0]))).rsplit(", ", 1))
    assert whole in picture.tooltip(1)
    assert (whole if count == 80 else "or 1,201 others") in picture.text("notes")


def test_a_weighted_continuous_target(churn):
    frame = churn.assign(w=np.where(churn.partner == "Yes", 3.0, 1.0))
    picture = Picture(chaid.grow(frame, target="tenure", predictors=["partner"], weight="w"))
    rows = frame[frame.partner == "Yes"]
    assert f"n = {len(rows):,} {rows.w.sum() / frame.w.sum():.1%} wtd" in picture.text(2)
    assert f"Average {rows.tenure.mean():.1f} SD {rows.tenure.std():.1f}" in picture.text(2)
    assert "unweighted base" in picture.text() and "F = " in picture.text(0)


@pytest.mark.parametrize("values", [["a"], [2.5, 2.5], [2.5]])
def test_a_lone_root_says_why(values):
    scales = {} if values == ["a"] else {"y": "continuous"}
    picture = Picture(chaid.grow(pd.DataFrame({"x": 1, "y": values}), target="y", scales=scales))
    assert "Not split: all its cases have the same" in picture.text()
    assert "nan" not in picture.text()


def test_many_classes_share_a_colour_and_ordered_ones_follow_the_ramp():
    frame = pd.DataFrame({"x": 1, "y": [f"c{code}" for code in range(500)] * 4 + ["c499"] * 2000})
    picture = Picture(chaid.grow(frame, target="y"))
    assert "492 other classes" in picture.text() and "c499 50.1%" in picture.text(0)
    levels = pd.Categorical(["low", "mid", "high"] * 9, ["low", "mid", "high"], ordered=True)
    picture = Picture(chaid.grow(pd.DataFrame({"x": 1, "y": levels}), target="y"))
    pale = [palette.tint(colour, PALE) for colour in palette.class_colours(3, ordered=True)[:2]]
    assert all(picture.bar(0, colour) for colour in (*pale, palette.ACCENT))


def test_hand_made_and_doubtful_splits_are_marked(churn):
    tree = chaid.grow(churn, target="churn", preset="spss")
    doubtful = [node.number for node in tree.nodes if tree.cautions(node.number)]
    root = replace(tree.nodes[0], split=replace(tree.nodes[0].split, edited=True))
    picture = Picture(replace(tree, nodes=(root, *tree.nodes[1:])))
    assert doubtful and [node.number for node in tree.nodes if "†" in picture.text(node.number)] == doubtful
    assert [node.number for node in tree.nodes if "by hand" in picture.text(node.number)] == [0]
    assert "small expected counts" in picture.text("notes")


def test_the_graph_is_an_ordinary_one_that_can_be_changed(churn, tmp_path):
    model = chaid.CHAIDClassifier(max_depth=1).fit(churn.drop(columns="churn"), churn.churn)
    graph = chaid.export_graphviz(model)
    assert isinstance(graph, graphviz.Digraph)
    assert "contract" in graph._repr_mimebundle_()["image/svg+xml"]
    chaid.draw(model, tmp_path / "tree.dot")
    assert (tmp_path / "tree.dot").read_text(encoding="utf-8") == graph.source
    graph.edge("1", "3", label="my remark")
    assert graph.render(tmp_path / "mine", format="svg") == str(tmp_path / "mine.svg")
    assert "my remark" in (tmp_path / "mine.svg").read_text(encoding="utf-8")


def test_a_chain_of_twelve_splits_is_no_wider_than_a_page():
    frame = pd.DataFrame(np.random.default_rng(0).random((9000, 12)) < 0.08).add_prefix("symptom_")
    tree = chaid.grow(frame.assign(ill=frame.any(axis=1)), target="ill", max_depth=None)
    picture = ElementTree.fromstring(chaid.export_graphviz(tree).pipe("svg"))
    assert len(tree.nodes) == 25 and float(picture.get("width").removesuffix("pt")) <= drawing.PAGE


@pytest.mark.slow
def test_a_png_holds_256_leaves_abreast(tmp_path):
    codes = np.repeat(np.arange(256), 4)
    frame = pd.DataFrame({f"x{at}": codes // 4**at % 4 for at in range(4)}).astype(str).assign(y=codes + 0.5)
    everything = {
        "preset": "spss",
        "infer": False,
        "alpha_split": 1,
        "alpha_merge": 1,
        "min_samples_leaf": 1,
        "min_samples_split": 2,
    }
    tree = chaid.grow(frame, target="y", max_depth=4, **everything)
    chaid.draw(tree, tmp_path / "tree.png", direction="top-down")
    assert len(tree.nodes) == 341 and Image.open(tmp_path / "tree.png").width > 256 * 100


def test_large_trees_are_cut_in_a_notebook_and_refused_past_the_limits(tree, tmp_path, monkeypatch):
    monkeypatch.setattr(drawing, "NOTEBOOK_NODES", 10)
    assert tree._repr_svg_().count('class="node"') == 4
    monkeypatch.setattr("chaid.presentation.diagram.rendering.MAX_PNG_SIDE", 1000)
    (tmp_path / "tree.png").write_text("earlier")
    with pytest.raises(chaid.SettingError, match=r"too large for a PNG.*max_depth"):
        chaid.draw(tree, tmp_path / "tree.png")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    monkeypatch.setattr(drawing, "MAX_NODES", 12)
    with pytest.raises(chaid.SettingError, match="max_depth=2"):
        chaid.export_graphviz(tree)
    assert chaid.export_graphviz(tree, max_depth=2).source.count("->") == 11


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tree.jpg", {}, r"\.svg, \.png"),
        ("tree.svg", {"direction": "left-to-right"}, "Did you mean 'left-right'"),
        ("tree.svg", {"root": 99}, "no node 99"),
        ("tree.svg", {"max_depth": -1}, "max_depth"),
        ("absent/tree.svg", {}, "Cannot write"),
    ],
)
def test_bad_input_is_named(tree, tmp_path, name, options, message):
    with pytest.raises(chaid.ChaidError, match=message):
        chaid.draw(tree, tmp_path / name, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.slow
def test_threads_and_a_fork_among_them_draw_the_same(tree, tmp_path):
    graph = chaid.export_graphviz(tree, max_depth=1)
    expected = graph.pipe("png")
    with ThreadPoolExecutor(4) as pool:
        pictures = pool.map(graph.pipe, ["png"] * 8)
        child = multiprocessing.get_context("fork").Process(
            target=lambda: chaid.draw(tree, tmp_path / "child.png", max_depth=1), daemon=True
        )
        child.start()
        assert set(pictures) == {expected}
    child.join(60)
    assert (tmp_path / "child.png").read_bytes() == expected


def test_a_leaf_has_its_segment_s_number_and_given_name(churn):
    picture = Picture(chaid.Study(churn, "churn", max_depth=1, folds=0).combine([2, 3], "On contract"))
    assert picture.text(1).endswith("Segment 1")
    assert picture.text(2).endswith("Segment 2: On contract") and picture.text(3).endswith("Segment 2: On contract")


def test_every_line_of_a_wrapped_arabic_label_runs_left_to_right():
    answers = [f"ما مدى رضاك عن الخدمة التي يقدمها البنك {end}" for end in ("الأول", "الثاني")]
    tree = chaid.grow(pd.DataFrame({"x": answers * 100, "y": [True, False] * 100}), "y")
    lines = re.findall(r"<(?:B|BR/)>([^<]*[\u0600-\u06ff][^<]*)", chaid.export_graphviz(tree).source)
    assert len(lines) > 2 and all(line.startswith("\u200e") for line in lines)
