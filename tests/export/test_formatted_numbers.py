import io
import sqlite3

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import chaid
from tests.export.cases import SQL, assert_scores, systems


@pytest.mark.parametrize(
    "cells",
    [
        ["-$4", "$12", "$30.50", "$1,200"],
        ["5", "12", "1,200", "1,000,000"],
        ["1%", "5%", "10 %", "50.5%"],
        ["3,00 €", "7,25 €", "900 €", "1.200,00 €"],
        ["(12)", "5", "£7", "1 200"],
    ],
)
def test_exports_read_numbers_as_the_model_does(cells, tmp_path):
    customers = pd.DataFrame({"x": [*cells, None] * 100, "y": [*"abcde"] * 100})
    customers.to_csv(tmp_path / "rows.csv", index=False)
    tree, module, lite = chaid.grow(tmp_path / "rows.csv", "y"), {}, sqlite3.connect(":memory:")
    nodes = tree.apply(customers).tolist()
    assert tree.dictionary["x"].scale == "continuous" and len(set(nodes)) == 5

    exec(chaid.export_python(tree), module)
    customers.to_sql("customers", lite)
    assert [module["node"](row) for row in customers.to_dict("records")] == nodes
    assert pd.read_sql(chaid.export_sql(tree, dialect="sqlite"), lite)["chaid_node"].tolist() == nodes
    assert duckdb.sql(chaid.export_sql(tree)).df()["chaid_node"].tolist() == nodes
    lite.close()


@pytest.mark.slow
@systems(*SQL, "python", "jpmml")
def test_a_number_with_a_unit_fails_as_in_the_model_and_a_missing_code_does_not(run):
    frame = pd.DataFrame(
        {"x": [str(at / 2) for at in range(200)] + ["85+"] * 60, "y": [0] * 100 + [1] * 100 + [2] * 60}
    )
    tree = chaid.grow(io.StringIO(frame.to_csv(index=False)), "y", missing={"x": ["85+"]})
    sound, faulty = pa.table({"x": ["3", "70.5", "85+", "NA", "", None]}), pa.table({"x": ["3", "12 kg"]})
    scored = run(tree, sound)
    assert [row[1] for row in scored] == [0, 1, 2, 2, 2, 2]
    assert_scores(tree, sound, scored)
    with pytest.raises(chaid.DataError, match="12 kg"):
        tree.apply(faulty)
    with pytest.raises(Exception, match="12 kg|Not a number"):
        run(tree, faulty)


@pytest.mark.slow
@systems(*SQL, "python", "jpmml")
def test_a_number_with_a_unit_fails_also_among_decimal_commas(run):
    rows = "".join(f"{at},5;{int(at >= 50)}\n" for at in range(100)) * 3
    tree = chaid.grow(io.StringIO("x;y\n" + rows), "y")
    assert [row[1] for row in run(tree, pa.table({"x": ["3,5", "90,25"]}))] == [0, 1]
    with pytest.raises(Exception, match="5 kg|Not a number"):
        run(tree, pa.table({"x": ["12,5 kg"]}))


@pytest.mark.slow
@pytest.mark.parametrize("decimal", ".,")
@systems(*SQL, "python", "spark")
def test_blanks_in_a_number_and_a_spreadsheets_error_are_no_fault(run, decimal):
    rows = "".join(f"{at}{decimal}5;{int(at >= 50)}\n" for at in range(100)) * 3 + ";2\n" * 100
    tree = chaid.grow(io.StringIO("x;y\n" + rows), "y")
    cells = pa.table({"x": ["12\r", "\xa012 ", "1\xa0200", f"1\u202f200{decimal}5", "#DIV/0!"]})
    scored = run(tree, cells)
    assert [row[1] for row in scored] == [0, 0, 1, 1, 2]
    assert_scores(tree, cells, scored)


@pytest.mark.slow
@pytest.mark.parametrize(("decimal", "cell"), [(",", "$1,200.50"), (",", "1,200.500"), (".", "1.200,500")])
@systems(*SQL, "python", "jpmml")
def test_a_number_with_the_marks_the_other_way_round_fails_and_is_not_misread(run, decimal, cell):
    rows = "".join(f"{at}{decimal}5;{int(at >= 50)}\n" for at in range(100)) * 3
    tree = chaid.grow(io.StringIO("x;y\n" + rows), "y")
    assert [row[1] for row in run(tree, pa.table({"x": [f"3{decimal}5", f"90{decimal}25"]}))] == [0, 1]
    with pytest.raises(Exception, match=r"1[.,]200|Not a number"):
        run(tree, pa.table({"x": [cell]}))
