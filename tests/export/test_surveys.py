"""Tick boxes, nets, names and smoothed probabilities in every export."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import chaid
from chaid.export.sql import code_case, select_sql
from tests.export.cases import SQL, SYSTEMS, assert_scores, systems
from tests.export.surveys import ANSWERS, tick_box_rows

HOSTILE = "Would you\nDROP it? --> */ ]]> ${x} $(y) &z coding: nope \\"
AGREEMENT = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]


def as_rows(frame):
    return pa.table(frame.to_dict("list"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answers", "separator"),
    [(ANSWERS, ";"), (["1", "2", "3", "12", "21"], ","), (["1", "2", "3", "12", "21"], " ")],
    ids=["words", "codes", "spaced"],
)
@systems(*SYSTEMS, "spark")
def test_tick_boxes_are_scored_from_the_raw_cell(run, answers, separator):
    frame = tick_box_rows(answers, separator)
    tree, frame = chaid.grow(frame, "y"), frame.dropna()[:60]
    assert len(tree.routes.variables) == 3
    retyped = [separator.join(f" {answer.upper()}" for answer in cell.split(separator)[::-1]) for cell in frame["x"]]
    rows = pa.table({"x": [*frame["x"], *retyped, "", None, "other"]})
    scored = run(tree, rows)
    assert [row[1] for row in scored[:120]] == 2 * frame["y"].tolist()
    assert_scores(tree, rows, scored)


@pytest.mark.slow
@systems(*SYSTEMS)
def test_tick_boxes_on_lines_and_with_typeset_signs(run):
    tree = chaid.grow(tick_box_rows(["Children's TV", "Radio", "Web", "Friends, family", "Ages 3-5"], "\n"), "y")
    rows = pa.table({"x": ["Children’s TV \r\nAges 3–5", "Web\nradio\n", "Radio Web", "Web\r\nChildren's TV"]})
    scored = run(tree, rows)
    assert [row[1] for row in scored] == ["class 101", "class 010", "class 000", "class 100"]
    assert_scores(tree, rows, scored)


@pytest.mark.slow
@pytest.mark.parametrize("answers", [["North", "It's East", "Süd"], ["1", "2", "3"]], ids=["words", "numbers"])
@systems(*SQL, "python", "spark")
def test_a_question_with_a_column_for_each_answer_is_scored_from_those(run, answers, tmp_path):
    picks = [[answer * (at == pick) for at, answer in enumerate(answers)] for pick in range(4)]
    lines = [["Respondent ID", "Area", "", "", "y"], ["", *answers, "Response"]]
    lines += [[str(900 + at), *picks[at % 4], "abcd"[at % 4]] for at in range(200)]
    (tmp_path / "export.csv").write_text("\n".join(map(",".join, lines)), "utf-8")
    tree = chaid.grow(tmp_path / "export.csv", "y")
    rows = pa.table({f"Area - {a}": [*(pick[at] for pick in picks), None] for at, a in enumerate(answers)})
    assert [row[1] for row in run(tree, rows)] == [*"abcdd"]


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    """A model with pooled categories, spikes, refusals and decimal commas, and its file's own cells."""
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("messy") / "rows.csv"
    pools = {
        "zip": [f"Z{at}" for at in [*range(900), *[0, 1, 2] * 300]],
        "spend": ["0"] * 300
        + ["-999"] * 150
        + ["Refused"] * 80
        + [f"{n / 8}".replace(".", ",") for n in range(-99, 500)],
        "agree": [*AGREEMENT, "Don't know", ""],
    }
    frame = pd.DataFrame({name: random.choice(pool, 3000) for name, pool in pools.items()})
    signal = frame["zip"].isin(["Z0", "Z2"]) * 1 + frame["spend"].isin(["0", "Refused"]) - (frame["spend"] == "-999")
    frame.assign(y=signal + frame["agree"].str.contains("isagree|know") + random.normal(0, 0.2, 3000)).round(2).to_csv(
        path, index=False, sep=";", decimal=","
    )
    tree = chaid.grow(path, "y")
    chaid.score_file(tree, path, path.with_suffix(".parquet"))
    return tree, as_rows(frame[:400]), pd.read_parquet(path.with_suffix(".parquet"))["chaid_node"].tolist()[:400]


@pytest.mark.slow
@systems(*SQL, "python", "pypmml", "jpmml")
def test_a_files_own_cells_under_default_settings(run, messy):
    tree, rows, nodes = messy
    variables = {variable.name: variable for variable in tree.routes.variables}
    assert variables["zip"].pooled and variables["spend"].spikes and variables["agree"].ordered
    assert [row[0] for row in run(tree, rows)] == nodes == tree.apply(rows).tolist()


@pytest.mark.slow
@systems(*SQL, "python", "spark")
def test_a_point_groups_thousands_only_in_text(run, tmp_path):
    (tmp_path / "rows.csv").write_text("x;y\n" + "1,5;small\n1.200;large\n" * 40)
    tree = chaid.grow(tmp_path / "rows.csv", "y")
    for cells in (["1,234", "1.234", "1.234,5"], [1.234, 1234.0, 1234.5]):
        assert [row[1] for row in run(tree, pa.table({"x": cells}))] == ["small", "large", "large"]


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"region": random.choice(["N", "S", "E"], 900), "wave": random.choice([1, 2], 900)})
    frame["q"] = [random.choice({"N": AGREEMENT[:2], "S": AGREEMENT, "E": AGREEMENT[2:]}[r]) for r in frame["region"]]
    wording = {"q": {"wording": HOSTILE}}
    study = chaid.Study(frame, "q", net="top2", where={"wave": 1}, dictionary=wording, folds=0, bootstrap=0)
    return study.combine([1, 2], "Sure 'either' <way> & ≥ \"so\"")


@pytest.mark.slow
@systems(*SYSTEMS, "spark")
def test_names_and_smoothed_probabilities(run, study):
    rows = pa.table({"region": ["N", "S", "E", None]})
    scored = run(study.tree, rows)
    assert_scores(study.tree, rows, scored)
    assert len({row[-1] for row in scored}) == 2
    assert 0 in study.tree.shares and 0 not in [share for row in scored for share in row[2:4]]


@pytest.mark.parametrize("form", ["rules", "sql", "pmml", "spss", "sas", "python"])
def test_the_head_states_the_question_net_and_base(form, study):
    head = getattr(chaid, f"export_{form}")(study).splitlines()[:8]
    for start, part in [("Question:", "Would you DROP it?"), ("Net:", "Strongly agree"), ("Base:", "wave")]:
        assert any(start in line and part in line for line in head)


def test_an_expression_for_a_columns_code():
    tree = chaid.grow(pd.DataFrame({"x": [1.5, 2.5, 4, None] * 30, "y": list("abcd") * 30}), "y")
    (variable,) = tree.routes.variables
    query = select_sql({"x bin": code_case(variable, [0.5, -1.0, 0.5, 7.0, 0.0])})
    with duckdb.connect() as database:
        database.register("customers", pa.table({"x": [1, 2.5, 9, None]}))
        assert [row[1] for row in database.execute(query).fetchall()] == [0.5, -1, 0.5, 7]
