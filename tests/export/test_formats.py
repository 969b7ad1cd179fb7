"""What holds for all exports, and what is particular to PMML and Python."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import chaid
from tests.export.cases import COLUMNS, bush, chain, plain_cells, random_case

CODE = [chaid.export_sql, chaid.export_pmml, chaid.export_spss, chaid.export_sas, chaid.export_python]
EXPORTS = [*CODE, chaid.export_rules]


@pytest.mark.parametrize("export", EXPORTS)
def test_estimators_and_saved_models(export, tmp_path):
    frame = chaid.load_example("churn")
    model = chaid.CHAIDClassifier().fit(frame.drop(columns="churn"), frame.churn)
    chaid.save(model, tmp_path / "model.json")
    assert export(model) == export(model.tree_) == export(chaid.load(tmp_path / "model.json"))
    with pytest.raises(chaid.SettingError, match="Call its fit method"):
        export(chaid.CHAIDClassifier())


@pytest.mark.slow
@pytest.mark.parametrize("export", CODE)
def test_size_follows_the_nodes(export):
    small, large = (len(export(bush(depth)[0])) for depth in (6, 9))
    assert large < 8 * 1.25 * small  # eight times the nodes, with longer numbers and more indentation


@pytest.mark.slow
def test_pmml_of_a_tree_deeper_than_the_recursion_limit():
    tree, _ = chain(1100, "ordinal")
    document = ElementTree.fromstring(chaid.export_pmml(tree))
    assert sum(element.tag.endswith("}Node") for element in document.iter()) == len(tree.nodes)


@pytest.mark.parametrize("export", CODE)
def test_a_predictor_may_not_have_an_added_name(export):
    tree = chaid.grow(pd.DataFrame({"CHAID_node": [1, 2] * 20, "y": [0, 1] * 20}), "y")
    with pytest.raises(chaid.DataError, match="splits on 'CHAID_node'"):
        export(tree)


def test_pmml_refuses_what_xml_cannot_hold():
    tree = chaid.grow(pd.DataFrame({"x": ["a", "b\x07"] * 20, "y": [0, 1] * 20}), "y")
    with pytest.raises(chaid.DataError, match=r"control character in 'b\\x07'"):
        chaid.export_pmml(tree)


@pytest.mark.slow
def test_python_needs_only_the_standard_library(tmp_path):
    frame = chaid.load_example("churn")
    tree = chaid.grow(frame, "churn")
    (tmp_path / "model.py").write_text(chaid.export_python(tree), "utf-8")
    script = "import json, sys, model; print([model.predict(row) for row in json.load(sys.stdin)])"
    rows = frame[:200].to_json(orient="records")
    done = subprocess.run([sys.executable, "-ESc", script], input=rows, cwd=tmp_path, text=True, capture_output=True)
    assert json.loads(done.stdout.replace("'", '"')) == tree.predict(frame[:200]).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(COLUMNS)))
def test_python_takes_pandas_and_numpy_values_and_their_text(seed):
    tree, _, rows = random_case(seed)
    exec(chaid.export_python(tree), module := {})
    types = dict.fromkeys([pa.float32()], pd.Float32Dtype())  # Arrow's would be widened on the way out
    frame, expected = (
        rows.to_pandas(types_mapper=lambda kind: types.get(kind, pd.ArrowDtype(kind))),
        tree.apply(rows).tolist(),
    )
    assert [
        module["node"](dict(zip(frame, row, strict=True))) for row in zip(*map(frame.get, frame), strict=True)
    ] == expected
    as_written = [dict(zip(frame, row, strict=True)) for row in zip(*map(plain_cells, rows.columns), strict=True)]
    texts = [{name: value if value is None else str(value) for name, value in row.items()} for row in as_written]
    assert list(map(module["node"], texts)) == expected
    arrays = {name: rows[name].to_numpy() for name in rows.column_names}
    nodes = [module["node"]({name: array[at] for name, array in arrays.items()}) for at in range(len(rows))]
    assert nodes == tree.apply(pd.DataFrame(arrays)).tolist()


def test_python_takes_four_byte_floats_that_to_dict_has_widened():
    frame = pd.DataFrame({"x": np.float32(np.arange(1000) % 10 / 10), "y": np.arange(1000) % 10})
    exec(chaid.export_python(chaid.grow(frame, "y", scales={"y": "nominal"})), module := {})
    assert [module["predict"](row) for row in frame[:10].to_dict("records")] == list(range(10))


def test_python_matches_numbers_to_text_and_refuses_other_text():
    frame = pd.DataFrame({"code": ["1", "2"] * 40, "x": [1, 1, 2, 2] * 20, "y": [0, 0, 0, 1] * 20})
    exec(chaid.export_python(chaid.grow(frame, "y")), module := {})
    assert module["predict"]({"code": np.float32(2), "x": "2"}) == 1
    with pytest.raises(ValueError, match="'x' should hold a number, not '2 kg'"):
        module["predict"]({"code": "2", "x": "2 kg"})
