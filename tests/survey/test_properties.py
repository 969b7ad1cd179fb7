"""Whatever the text, the rules give a sound answer and raise nothing but a named error."""

import contextlib
import random

import numpy as np

from chaid.dictionary import survey
from chaid.dictionary.inference import exclusions
from chaid.errors import DataError
from chaid.io.header import find_header

PIECES = """
    0 1 2 3 10 1,000 1.5 -9 ² ٣ - + < > ( ) [ ] , ; | : . ? / $ k not very agree disagree never neutral once a week
    every year under or more to between and other refused Response Q1 Selected ImportId between inf e no yes
""".split()  # noqa: SIM905


def texts(rng, count):
    return [rng.choice(["", " "]).join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 1, 2, 3, 5]))) for _ in range(count)]


def test_an_order_has_every_label_once_however_they_arrive():
    rng, found = random.Random(0), 0
    for _ in range(1500):
        labels = list(dict.fromkeys(texts(rng, rng.randint(1, 5))))
        survey.non_answer_codes(dict(zip([-9, -1, 1, 2, 99], labels, strict=False)))
        for declared in (False, True):
            order = survey.find_order(labels, declared=declared)
            again = survey.find_order(labels[::-1], declared=declared)
            assert (order and order.levels) == (again and again.levels), labels
            if order:
                found += 1
                assert sorted(order.levels + order.non_answers) == sorted(labels)
    assert found > 50


def test_short_labels_are_distinct_and_never_empty():
    rng = random.Random(1)
    for _ in range(500):
        names = [name for name in texts(rng, 6) if name.strip()]
        stem = texts(rng, 1)[0]
        wordings = {name: rng.choice([None, stem, f"{stem} - {texts(rng, 1)[0]}"]) for name in names}
        labels = list(survey.short_labels(wordings).values())
        assert len(set(labels)) == len(wordings) and all(map(str.strip, labels)), wordings


def test_each_answer_that_is_found_is_in_a_cell():
    rng, found = random.Random(2), 0
    for _ in range(500):
        answers, separator = texts(rng, 4), rng.choice([",", ", ", ";"])
        cells = list({separator.join(rng.sample(answers, rng.randint(1, 3))): 1 for _ in range(8)})
        survey.find_tick_box(answers[0], cells[:2])
        exclusions.role_by_wording("Q1", answers[0], cells, np.ones(len(cells), int))
        if boxes := survey.find_answer_list("Q1", None, cells, np.full(len(cells), 5)):
            found += 1
            squeezed = "\n".join(cells).replace(" ", "")
            assert all(answer.replace(" ", "") in squeezed for answer in boxes.answers), cells
    assert found > 50


def test_a_header_has_a_distinct_name_for_each_cell():
    rng = random.Random(3)
    for _ in range(1000):
        kinds = [texts(rng, rng.randint(1, 4)) for _ in range(4)]
        rows = [rng.choice(kinds) for _ in range(rng.choice([1, 2, 3, 30]))]
        with contextlib.suppress(DataError):
            header = find_header(rows, "file", rng.choice([None, None, 0, 1]))
            assert len(set(header.names)) == len(header.cells)
            assert header.row < header.first_data_row <= len(rows)
