from dataclasses import replace
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import chaid
from chaid.presentation.nodes import TreeDescription
from chaid.reports.workbook.cells import Sheet
from chaid.reports.workbook.typing_tool import BLANK, NEEDED, NOT_NEEDED, RULES, TOOL, UNSEEN, TypingTool
from tests.export.surveys import tick_box_rows
from tests.reports.office import converted

pytestmark = pytest.mark.slow

ODD = ["=SUM(A1)", "*", "?", "~", "a*", "ab", "Yes", "yes", "01234", "1234", "<r>x</r>", 'a "b", c', ">5", "x" * 300]
LINES = ["A friend's tip", '"Radio"', "TV", "Web"]
DAYS = [datetime(2024, 1, 1), datetime(2024, 2, 29, 12, 30), datetime(2025, 6, 1)]
TIMES = [time(9, 30), time(17)]
HOURS = [timedelta(hours=1), timedelta(hours=30)]


def branch_for_each(values):
    rows = [(value, "ab"[row < 12 * at]) for at, value in enumerate(values) for row in range(200 - at)]
    return chaid.grow(
        pd.DataFrame(rows, columns=["x", "y"]), target="y", alpha_merge=1, max_bins=20, preset="spss", infer=False
    )


def cases(folder):
    """Trees, each with the respondents to type in."""
    churn = chaid.load_example("churn")
    tree = chaid.grow(churn, target="churn", preset="spss")
    rows = churn.groupby(tree.apply(churn)).head(1).iloc[::2].astype(object).to_dict("records")
    yield "churn", tree, [*rows, rows[0] | {"contract": "Weekly"}, rows[1] | {"tenure": None}, dict.fromkeys(rows[0])]
    study = chaid.Study(churn, "churn", predictors=["tenure"], max_depth=1, folds=0)
    yield "by hand", study.split(2, "tenure", cuts=[3.5]).tree, [{"tenure": months} for months in (0, 3.5, 4, 70)]
    long = pd.DataFrame({"x": [f"area {at % 400}" for at in range(8000)], "y": [at % 400 % 3 for at in range(8000)]})
    labels = {"x": {1: "North", 2: "South", 9: "Refused"}}
    coded = pd.DataFrame({"x": [1.0] * 90 + [2.0] * 70 + [9.0] * 60, "y": ["a"] * 90 + ["b"] * 70 + ["c"] * 60})
    pyreadstat.write_sav(coded, folder / "coded.sav", variable_value_labels=labels, missing_ranges={"x": [9]})
    amounts = coded.assign(x=[*np.linspace(0, 50, 160), *[98.0, 99.0] * 30])
    ranges = {"x": [{"lo": 97, "hi": 99}]}
    pyreadstat.write_sav(amounts, folder / "amounts.sav", missing_ranges=ranges, variable_measure={"x": "scale"})
    spiked = pd.DataFrame({"x": [0.0] * 600 + [*np.linspace(-99, 100, 600)], "y": ["a"] * 600 + ["b"] * 600})
    for name, tree, answers in [
        ("odd", branch_for_each([*ODD, None]), [*ODD, None, "YES", "a?", " AB\xa0"]),
        ("edges", branch_for_each([-1.5, 0.1, 0.3, 1e9]), [-9, -1.5, 0, 0.1, 0.1000001, 0.3, 0.31, None]),
        ("dates", branch_for_each(DAYS), [*DAYS, DAYS[1] + timedelta(seconds=1)]),
        ("durations", branch_for_each(HOURS), [*HOURS, timedelta(minutes=61)]),
        ("flags", branch_for_each([False, True]), [True, False]),
        ("long", chaid.grow(long, target="y", preset="spss"), ["area 0", "area 398", "area 397"]),
        ("coded", chaid.grow(folder / "coded.sav", target="y"), ["South", 2, 9]),
        ("amounts", chaid.grow(folder / "amounts.sav", target="y"), [3, 50, 98, 100]),
        ("spike", chaid.grow(spiked, "y"), [-1e-9, 0, 1e-9, 50]),
        ("clock", branch_for_each(TIMES), [*TIMES, time(9, 31)]),
        ("numerals", branch_for_each(["1", "2", "x"]), ["1", 2, "2.0", "X"]),
        ("boxes", chaid.grow(tick_box_rows(), "y"), ["Radio", "TV ; radio", "web;TV", "Web", None]),
        ("lines", chaid.grow(tick_box_rows(LINES, "\n"), "y"), ["web\r\nA friend’s tip", "“Radio”\nweb", "TV"]),
        ("root", branch_for_each(["a"]), ["a"]),
    ]:
        yield name, tree, [{"x": answer} for answer in answers]


def write_tool(tree, path):
    tree = replace(tree, nodes=tuple(replace(node, name=f"=Segment {node.number}") for node in tree.nodes))
    with xlsxwriter.Workbook(path) as book:
        TypingTool(Sheet(book, TOOL), Sheet(book, RULES), TreeDescription(tree)).write()


def column_of(tree, heading):
    asked = (v for v in tree.routes.variables if heading == v.title or (v.tick and "all that apply" in str(heading)))
    return next((variable.column for variable in asked), None)


def shown(path):
    sheet = openpyxl.load_workbook(path, data_only=True)[TOOL]
    return {row[0]: row[1:] for row in sheet.iter_rows(values_only=True)}


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """By case: its tree, its saved workbook, and each respondent with what LibreOffice shows for them."""
    folder, filled, results = tmp_path_factory.mktemp("typing"), [], {}
    for name, tree, respondents in cases(folder):
        write_tool(tree, folder / f"{name}.xlsx")
        results[name] = tree, folder / f"{name}.xlsx", []
        book = openpyxl.load_workbook(folder / f"{name}.xlsx")  # this drops the saved results of the formulas
        for respondent in [*respondents, *([{"x": "many"}] if name == "edges" else [])]:
            for question, answer, _ in book[TOOL].iter_rows():
                if column := column_of(tree, question.value):
                    answer.value = None if pd.isna(value := respondent[column]) else value
                    answer.data_type = "s" if isinstance(value, str) else answer.data_type
            book.save(path := folder / f"{len(filled)}.xlsx")
            filled.append((name, respondent, path))
    for (name, respondent, _), path in zip(filled, converted([f[2] for f in filled], "xlsx", folder), strict=True):
        results[name][2].append((respondent, shown(path)))
    return results


@pytest.mark.parametrize(
    "name",
    [
        *("churn", "by hand", "odd", "edges", "dates", "durations", "flags", "long", "coded", "amounts", "spike"),
        *("clock", "numerals", "boxes", "lines", "root"),
    ],
)
def test_the_formulas_reach_the_leaf_that_the_tree_does(typed, name):
    tree, _, results = typed[name]
    results = [(respondent, cells) for respondent, cells in results if respondent != {"x": "many"}]
    leaves = [tree.apply(pd.DataFrame([respondent]))[0] for respondent, _ in results]
    assert [cells["Node"][0] for _, cells in results] == leaves
    assert [cells["Segment"][0] for _, cells in results] == [f"=Segment {leaf}" for leaf in leaves]
    assert len(set(leaves)) >= {"root": 1, "odd": len(ODD) + 1, "churn": 10, "edges": 4, "dates": 3}.get(name, 2)


def test_each_question_says_whether_it_counts(typed):
    tree, _, results = typed["churn"]
    respondent, cells = results[0]
    asked = {condition.variable.name for condition in tree.rule(cells["Node"][0])}
    for variable in tree.routes.variables:
        assert cells[variable.title][1] == (NEEDED if variable.name in asked else NOT_NEEDED)
    assert cells["Share: Yes"][0] == pytest.approx(tree.predict_proba(pd.DataFrame([respondent]))[0, 1])
    assert [results[-3][1]["contract"][1], results[-1][1]["contract"][1]] == [UNSEEN, BLANK]


def test_text_in_place_of_a_number_gives_no_segment(typed):
    _, cells = typed["edges"][2][-1]
    assert cells["Segment"][0].startswith("Correct the answer") and not cells["Node"][0]
    assert cells["x"][1] == "Type a number"


def test_the_saved_results_are_those_of_a_recalculation(typed):
    _, path, results = typed["churn"]
    saved = shown(path)
    assert saved.keys() == results[-1][1].keys()
    assert all(saved[label] == pytest.approx(cells) for label, cells in results[-1][1].items())


@pytest.mark.parametrize("name", ["odd", "long"])
def test_the_drop_down_lists_every_category_as_text(typed, name):
    tree, path, _ = typed[name]
    book = openpyxl.load_workbook(path)
    (validation,) = book[TOOL].data_validations.dataValidation
    listed = [cell for (cell,) in book[RULES][validation.formula1.partition("!")[2]]]
    assert [cell.value for cell in listed] == list(tree.routes.variables[0].categories)
    assert {cell.data_type for cell in listed} == {"s"}
    assert book[TOOL][str(validation.sqref)].number_format == "@"
