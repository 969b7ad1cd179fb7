"""Every export, run in its own system, gives the model's node, prediction and probabilities on every row."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import chaid
from tests.export.cases import COLUMNS, EAGER, SYSTEMS, assert_scores, bush, chain, random_case, systems

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(len(COLUMNS) + 3))
@systems(*SYSTEMS)
def test_awkward_names_and_values(run, seed, request):
    tree, _, rows = random_case(seed, request.node.callspec.params["run"])
    assert_scores(tree, rows, run(tree, rows))


@pytest.mark.parametrize("seed", range(len(COLUMNS)))
@systems("duckdb", "sqlite")
def test_deep_trees_on_awkward_values(run, seed, monkeypatch):
    monkeypatch.setattr("chaid.export.sql.query.MOST_LEVELS", 2)
    tree, _, rows = random_case(seed)
    assert_scores(tree, rows, run(tree, rows))


@pytest.mark.parametrize("y", [["a", "b"], [0.1, 0.7]])
@systems(*SYSTEMS)
def test_root_only(run, y):
    rows = pa.table({"x": [1.0, 2.0], "y": y})
    tree = chaid.grow(rows, "y")
    assert len(tree.nodes) == 1
    assert_scores(tree, rows, run(tree, rows))


@pytest.mark.parametrize(("build", "depth"), [(chain, 120), (bush, 9)])
@systems(*SYSTEMS)
def test_deeper_than_code_may_nest(run, build, depth):
    tree, rows = build(depth)
    assert tree.depth == depth
    assert_scores(tree, rows, run(tree, rows))


@systems(*SYSTEMS)
def test_thousands_of_categories(run):
    codes = np.arange(9000) % 3000
    frame = pd.DataFrame({"shop": [f"Shöp {code}" for code in codes], "y": codes % 3})
    tree = chaid.grow(frame, "y", preset="spss")
    rows = pa.table({"shop": [*frame.shop[:3000:3], *frame.shop[:3000:7], "SHÖP 1", "new", None]})
    assert len(tree.leaves) == 3
    assert_scores(tree, rows, run(tree, rows))


@systems(*SYSTEMS)
def test_splits_made_by_hand(run):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(180, 900, 600) / 10, "size": random.choice(["S", "M", "L"], 600)})
    frame["y"] = frame.age + random.normal(size=600) * 9 > 50
    study = chaid.Study(frame, "y", scales={"size": ["S", "M", "L"]}, **EAGER)
    study = study.split(0, "age", cuts=[30.05, 61]).split(2, "age").split(1, "size", groups=[["S", "L"], ["M"]])
    assert len(set(study.tree.routes.variables) - set(study.tree.schema.predictors)) == 2
    rows = pa.table({"age": [*frame.age, 30.05, 61.0, None, 20.0], "size": [*frame["size"], "M", None, "S", "XL"]})
    assert_scores(study.tree, rows, run(study.tree, rows))


@pytest.mark.parametrize("form", ["rules", "sql", "pmml", "spss", "sas", "python"])
def test_splits_made_by_hand_are_marked(form):
    study, export = chaid.Study(chaid.load_example(), "churn", max_depth=1), getattr(chaid, f"export_{form}")
    assert "split by hand" not in export(study)
    assert "split by hand" in export(study.split(1, "tenure", cuts=[12]))
