import random
from collections import Counter

import numpy as np
import pytest

from chaid.dictionary import survey


def found(cells, label=None, decimal=None):
    counts = Counter(cells)
    return survey.find_answer_list("Q2", label, list(counts), np.array(list(counts.values())), decimal)


def ticked(answers, separator, rows=300, end=""):
    rng = random.Random(3)
    return [separator.join(a for a in answers if rng.random() < 0.4) + end for _ in range(rows)]


PLAIN = ["Price", "Staff", "Range", "Opening hours"]
WITH_COMMAS = ["Price", "Friendly, helpful staff", "Food (bread, milk, etc.)", "Paris, France", "Over $1,000 off"]


@pytest.mark.parametrize("separator", [";", "; ", ",", ", ", "|"])
@pytest.mark.parametrize("answers", [PLAIN, WITH_COMMAS, ["1", "2", "3", "11"], ["a", "b"]], ids=lambda a: a[1])
def test_the_answers_are_found(answers, separator):
    boxes = found(ticked(answers, separator))
    assert (boxes.separator, sorted(boxes.answers)) == (separator.strip(), sorted(answers))


def test_microsoft_forms_ends_each_answer_with_the_separator():
    assert sorted(found(ticked(PLAIN, ";", end=";")).answers) == sorted(PLAIN)


def test_answers_that_start_alike_stay_whole():
    answers = ["Yes, online", "Yes, in a shop", "By post"]
    assert sorted(found(ticked(answers, ", ")).answers) == sorted(answers)


def test_what_one_person_wrote_in_is_no_box():
    assert sorted(found([*ticked(PLAIN, ", "), "Price, My aunt works there"]).answers) == sorted(PLAIN)


def test_pairs_of_codes_are_not_decimals():
    assert found(["1", "2", "3", "1,2", "1,3", "2,3"] * 9, decimal=",").answers == ("1", "2", "3")
    assert found(["1", "2,1", "3,1", "1,2", "1,3", "2,3", "3,2"] * 9).answers == ("1", "2", "3")


def test_the_wording_settles_what_the_values_do_not():
    cells = ["1", "2", "1,5", "2,5"] * 9
    assert found(cells) is None
    assert found(cells, "Which do you own? Select all that apply").answers == ("1", "2", "5")


@pytest.mark.parametrize(
    "cells",
    [
        "1,3|1,7|2|2,3|3,3|1",
        "1|1,5|2|2,5|3|4,5|5",
        "1,2|1,6|2",
        "0,1|0,2|1|2|1,2",
        "1,200|15,300|980|1,234,567",
        "12,75|3,10|8,05",
        "Leeds, UK|York, UK|Lyon, France|Paris, France",
        "New York, New York|Albany, New York|Seattle, Washington|Washington, DC",
        "Yes|Yes, often|No|No, never",
        "Yes, Often|Yes, Rarely|No",
        "Under $5,000|$5,000 to $9,999|$10,000 or more",
        "White, non-Hispanic|Black, non-Hispanic|Hispanic",
        "A;B;C;|B;A;C;|C;B;A;",
    ],
)
def test_other_commas_are_left_alone(cells):
    assert found(cells.split("|") * 9) is None


def test_a_files_decimal_comma_decides_a_close_case():
    assert found(["1", "2", "1,2"] * 9, decimal=",") is None


def test_sentences_are_no_lists():
    rng = random.Random(1)
    words = ["good", "slow", "staff", "price", "late", "nice", "far", "cheap", "shop", "queue"]
    assert found([", ".join(" ".join(rng.sample(words, 3)) for _ in range(2)) for _ in range(200)]) is None


@pytest.mark.parametrize(
    ("texts", "box"),
    [
        (["Not selected", "Selected"], survey.TickBox("Parking", ("Selected",), ("Not selected",))),
        (["Checked", "Unchecked", "Refused"], survey.TickBox("Parking", ("Checked",), ("Unchecked",))),
        (["Parking"], survey.TickBox("Parking", ("Parking",), ())),
        (["1"], survey.TickBox("Parking", ("1",), ())),
        (["Free parking", "Not selected"], survey.TickBox("Free parking", ("Free parking",), ("Not selected",))),
        (["NO TO: Parking", "Parking"], survey.TickBox("Parking", ("Parking",), ("NO TO: Parking",))),
        (["No", "Yes"], None),
        (["Leeds"], None),
        (["Selected", "Rejected", "Waiting"], None),
    ],
    ids=str,
)
def test_a_box_in_a_column_of_its_own(texts, box):
    assert survey.find_tick_box("Parking", texts) == box


@pytest.mark.parametrize(
    ("cells", "answers"),
    [
        (["1", "2", "3", "1 2", "2 3 12"], ("1", "2", "3", "12")),
        (["1", "200", "1 200", "2"], None),
        (["01 23 45", "01 67 89", "02 23 11"], None),
    ],
)
def test_codes_with_spaces_between_them(cells, answers):
    found = survey.find_answer_list("q", None, cells, np.full(len(cells), 20))
    assert (found and found.answers) == answers
