"""A row gets one code, however its value is typed and however its file is cut into batches."""

import datetime as dt
from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import chaid
from chaid.dictionary.files import ModelFrames
from chaid.dictionary.frames import as_frame
from chaid.dictionary.matching import as_floats, encode
from chaid.dictionary.single_precision import as_decimals
from chaid.dictionary.value_map import Tick
from chaid.dictionary.variable import Variable
from chaid.io.options import ReadOptions
from chaid.io.reader import Reader
from tests.dictionary.conftest import LABELS

DAYS = [dt.datetime(2024, 1, 2), dt.datetime(2024, 3, 25, 10, 30), dt.datetime(2024, 12, 1)]
# Three values, and ways to retype them.
KINDS = {
    "words": (["Yes", "Straße", "Café"], [str.upper, lambda t: f" {t.lower()}\t", lambda t: normalize("NFD", t)]),
    "numerals": (["1", "2", "30"], [int, float, lambda text: text + ".0", Decimal]),
    "whole": ([1, 2, 30], [float, str, np.int8, np.float32, lambda number: f" {number}.00"]),
    "fractions": ([0.1, 0.7, 1234.3], [np.float32, str, lambda n: Decimal(str(n)), lambda n: str(n).replace(".", ",")]),
    "long": ([2**60, 2**60 + 1, 2**60 + 2], [str, Decimal, np.uint64]),
    "dates": (DAYS, [str, np.datetime64, lambda day: day.replace(tzinfo=dt.UTC), lambda day: f"{day:%d/%m/%Y %H:%M}"]),
    "times": ([dt.time(0, 30), dt.time(9), dt.time(23, 59, 1)], [str, lambda time: pd.Timedelta(str(time))]),
    "truths": ([False, True, True], [int, str, lambda truth: str(truth).upper()]),
}  # fmt: skip
CASES = [(kind, "nominal") for kind in KINDS] + [(k, "continuous") for k in ("whole", "fractions", "dates", "times")]


def variable_of(values, scale="nominal"):
    rows = pd.DataFrame({"x": values * 40, "y": np.arange(120) % 2})
    return chaid.grow(rows, "y", scales={"x": scale}).schema.predictors[0]


def from_file(variable, path, read=encode, **options):
    with Reader(path, ReadOptions(**options)) as reader:
        frames = ModelFrames([variable], reader.options, lambda: reader.batches(1024))
        codes = np.concatenate([read(variable, frames.frame(raw)) for raw in reader.batches(1024)]).tolist()
        frames.finish()
    return codes


@pytest.mark.parametrize(("kind", "scale"), CASES)
def test_a_value_has_one_code_however_it_is_typed(kind, scale, tmp_path):
    values, retypings = KINDS[kind]
    variable = variable_of(values, scale)
    expected = [*map(variable.map.code, values), variable.missing]
    assert len(set(expected)) == len(set(values)) + 1
    for retyped in [values, *(list(map(change, values)) for change in retypings)]:
        column = [*retyped, " " if isinstance(retyped[0], str) else None]
        table = pa.table({"k": range(4), "x": pa.array(column)})
        pq.write_table(table, tmp_path / "rows.parquet")
        (tmp_path / "rows.csv").write_text("k\tx\n" + "".join(f'0\t"{cell!s}"\n' for cell in [*retyped, ""]), "utf-8")
        routes = {
            "objects": encode(variable, as_frame(pd.DataFrame({"x": pd.Series(column, dtype=object)}))).tolist(),
            "arrow": encode(variable, as_frame(table)).tolist(),
            "parquet": from_file(variable, tmp_path / "rows.parquet"),
            "csv": from_file(variable, tmp_path / "rows.csv", header_row=1),
        }
        assert routes == dict.fromkeys(routes, expected), retyped


def test_an_exact_match_comes_before_another_spelling():
    variable = variable_of(["a", "A", "b"])
    assert [variable.category_names[variable.map.code(text)] for text in ("a", "A", "B")] == ["a", "A", "b"]


def test_four_byte_floats_are_their_shortest_decimals():
    values = np.random.default_rng(0).normal(size=3000) * 10.0 ** np.arange(-15, 15).repeat(100)
    narrow = np.concatenate([values, values.round(2), [0, np.inf]]).astype(np.float32)
    assert as_decimals(narrow).tolist() == [float(str(value)) for value in narrow]


def test_attrs_change_no_answer(labelled):
    tree, rows = chaid.grow(labelled, "sat"), chaid.read_table(labelled)
    bare = rows.copy()
    bare.attrs = {}
    assert np.array_equal(tree.apply(rows), tree.apply(bare))


def test_a_stored_code_beats_a_label(labelled, coded, tmp_path):
    """The codes 1, 2 and 3 of kids are labelled 0, 1 and 2. In the next wave a label of cooks is retyped."""
    variables = {variable.name: variable for variable in chaid.grow(labelled, "sat").schema.predictors}
    pyreadstat.write_sav(
        coded, tmp_path / "next.sav", variable_value_labels=LABELS | {"cooks": {1: "Often", 4: "Lots"}}
    )
    coded.astype(int).to_csv(tmp_path / "codes.csv", index=False)
    chaid.read_table(labelled).to_csv(tmp_path / "labels.csv", index=False)
    for variable in variables.values():
        expected = encode(variable, as_frame(coded)).tolist()
        for path in (labelled, tmp_path / "next.sav", tmp_path / "codes.csv", tmp_path / "labels.csv"):
            assert from_file(variable, path) == expected, (variable.name, path.name)


def test_a_tree_and_its_dictionary_take_a_wave_with_a_retyped_label(labelled, coded, tmp_path):
    labels = LABELS | {"cooks": LABELS["cooks"] | {4: "Frequently"}}
    pyreadstat.write_sav(coded, tmp_path / "next.sav", variable_value_labels=labels)
    tree = chaid.grow(labelled, "sat")
    assert np.array_equal(tree.apply(tmp_path / "next.sav"), tree.apply(coded))
    assert np.array_equal(chaid.grow(tmp_path / "next.sav", "sat", dictionary=tree.dictionary).sums, tree.sums)


def floats_of(variable, frame):
    return as_floats(variable, frame.column("x"))


def micros(*parts):
    return pd.Timestamp(*parts).value // 1000


@pytest.mark.parametrize(
    ("early", "telling", "late", "expected"),
    [
        ("01/02/2024", "25/12/2024", "03/04/2024", [micros(2024, 2, 1), micros(2024, 4, 3)]),
        ("01/02/2024", "12/25/2024", "03/04/2024", [micros(2024, 1, 2), micros(2024, 3, 4)]),
        ("1,234", "1,5", "2,345", [1.234, 2.345]),
        ("1,234", "1.5", "2,345", [1234, 2345]),
        ("7", "1,5", "1.234", [7, 1234]),
        ("1.234", "1.234,5", "2.345", [1234, 2345]),
        ("1", "2", "Gone away", [1, np.nan]),
    ],
)
def test_a_value_in_any_batch_settles_how_all_are_read(saved, early, telling, late, expected):
    path = saved("k\tx\n" + f"k\t{early}\n" * 2000 + f"k\t{telling}\n" + f"k\t{late}\n" * 2000)
    values = from_file(Variable("x", "continuous", "date" if "/" in early else "number"), path, floats_of)
    assert np.array_equal(values[:2000] + values[2001:], np.repeat(expected, 2000), equal_nan=True)


@pytest.mark.parametrize(
    ("separator", "cell", "trained", "expected"),
    [
        (",", "01/02/2024", {"day_first": True}, micros(2024, 2, 1)),
        (",", "12/25/2024", {"day_first": True}, micros(2024, 12, 25)),
        (";", "1.234", {"decimal": ","}, 1234),
        (";", "1,234", {"decimal": "."}, 1.234),
        (",", "1.234", {"decimal": ","}, 1.234),
        (",", "007", {}, 7),
    ],
)
def test_training_settles_what_the_file_does_not_show(saved, separator, cell, trained, expected):
    variable = Variable("x", "continuous", "date" if "/" in cell else "number", **trained)
    assert from_file(variable, saved(f"k{separator}X\nk{separator}{cell}\n"), floats_of) == [expected]


@pytest.mark.parametrize(
    ("kind", "cells", "message"),
    [
        ("date", ["25/12/2024"] * 2000 + ["12/25/2024"], r"'x'.*'12/25/2024'"),
        ("date", ["01/02/2024"] * 2000, "--day-first"),
        ("number", ["12", "12 kg"], "'x' holds numbers, but also '12 kg'"),
        ("number", ["North", "South"], "'x' should hold numbers"),
    ],
)
def test_a_column_that_cannot_be_read_is_refused(saved, kind, cells, message):
    path = saved("k,x\n" + "".join(f"k,{cell}\n" for cell in cells))
    with pytest.raises(chaid.DataError, match=message):
        from_file(Variable("x", "continuous", kind), path)


def test_parquet_gives_the_tree_of_its_frame(tmp_path):
    steps = np.arange(400) % 4
    rows = pd.DataFrame({"x": 2**60 + steps * 2**20, "w": (1 + steps) * 1e-300, "y": np.arange(400) % 7 < steps * 2})
    rows.to_parquet(tmp_path / "rows.parquet")
    expected = chaid.grow(rows, "y", weight="w").to_frame()
    assert len(expected) > 1
    for engine in ("memory", "stream"):
        pd.testing.assert_frame_equal(
            chaid.grow(tmp_path / "rows.parquet", "y", weight="w", engine=engine).to_frame(), expected
        )


@pytest.mark.parametrize(
    "retyped",
    [{4: "Frequently"}, {1: "Often", 4: "Never"}, {8: "DK"}, {2: "Seldom", 6: "More than always"}],
    ids=["reworded", "swapped", "missing", "added"],
)
def test_a_frame_of_a_file_scores_as_its_path(labelled, coded, tmp_path, retyped):
    labels = LABELS | {"cooks": LABELS["cooks"] | retyped, "price": {0: "No tick", 1: "Tick"}}
    pyreadstat.write_sav(coded, tmp_path / "next.sav", variable_value_labels=labels)
    rows = chaid.read_table(tmp_path / "next.sav")
    rows.attrs = {}
    for source in (labelled, chaid.read_table(labelled)):
        tree = chaid.grow(source, "sat")
        for variable in (*tree.schema.predictors, tree.target.variable):
            expected = encode(variable, as_frame(coded))
            assert from_file(variable, tmp_path / "next.sav") == expected.tolist(), variable.name
            assert np.array_equal(encode(variable, as_frame(rows[::2])), expected[::2]), variable.name


@pytest.mark.parametrize("codes", [[4, 3, 2, 1], [1, 3, 4, 5], [0, 1, 2, 3]], ids=["reversed", "inserted", "shifted"])
@pytest.mark.parametrize("measure", ["nominal", "scale"])
def test_a_wave_that_numbers_its_answers_anew_is_scored_by_its_labels(tmp_path, codes, measure):
    def wave(path, codes):
        labels = {2: "New"} | dict(zip(codes, ["North", "East", "South", "West"], strict=True))
        rows = pd.DataFrame({"x": codes * 100, "y": [*"abcd"] * 100})
        pyreadstat.write_sav(rows, path, variable_value_labels={"x": labels}, variable_measure={"x": measure})
        return path

    tree, later = chaid.grow(wave(tmp_path / "first.sav", [1, 2, 3, 4]), "y"), wave(tmp_path / "later.sav", codes)
    assert tree.predict(later).tolist() == [*"abcd"] * 100
    if measure == "nominal":  # a frame shows a scale's codes, and no labels
        assert tree.predict(chaid.read_table(later)).tolist() == [*"abcd"] * 100


def test_numbers_that_a_frame_shows_as_labels_are_not_taken_by_their_codes(tmp_path):
    rows = pd.DataFrame({"x": np.arange(440) % 11, "y": np.arange(440) % 11 > 6})
    labels = {"x": {point + 1: str(point) for point in range(11)}}
    pyreadstat.write_sav(rows.assign(x=rows.x + 1), tmp_path / "a.sav", variable_value_labels=labels)
    assert np.array_equal(chaid.grow(rows, "y").predict(chaid.read_table(tmp_path / "a.sav")), rows.y)


@pytest.mark.parametrize("scale", ["continuous", "ordinal", "nominal"])
@pytest.mark.parametrize("first", [0, 1], ids=["labels", "codes"])
def test_a_file_is_read_by_whichever_of_its_codes_and_numeral_labels_training_had(tmp_path, first, scale):
    points = np.arange(1100) % 11
    labels = {"x": {point + 1: str(point) for point in range(11)} | {99: "Refused"}}
    pyreadstat.write_sav(pd.DataFrame({"x": points + 1}), tmp_path / "a.sav", variable_value_labels=labels)
    tree = chaid.grow(pd.DataFrame({"x": points + first, "y": points > 6}), "y", scales={"x": scale})
    assert np.array_equal(tree.predict(tmp_path / "a.sav"), points > 6)


def test_a_column_that_the_user_has_recoded_is_scored_as_it_was_learned(labelled):
    rows = chaid.read_table(labelled)
    rows["cooks"] = rows["cooks"].cat.rename_categories({"Never": "Always", "Always": "Never"})
    rows["kids"] = rows["kids"].map({"0": "2", "1": "1", "2": "0"})
    tree = chaid.grow(rows, "sat")
    for variable in tree.schema.predictors:
        assert np.array_equal(encode(variable, as_frame(rows)), encode(variable, as_frame(rows.astype(object))))


@pytest.mark.parametrize(
    ("typed", "typeset"), [("I'd stay", "I’d stay"), ('A "maybe"', "A “maybe”"), ("18-24 o'clock", "18–24 o’clock")]
)
def test_typeset_signs_match_typed_ones(typed, typeset):
    for trained, later in [(typed, typeset), (typeset, typed)]:
        variable = variable_of([trained, "b", "c"])
        assert variable.category_names[variable.map.code(later)] == trained
        assert Tick(";", trained).is_in([f"b; {later}", "b"]) == [True, False]


@pytest.mark.parametrize("scale", ["nominal", "continuous"])
def test_a_widened_float_keeps_its_code(scale):
    narrow = pd.DataFrame({"x": np.array([0.1, 0.7, 1.3] * 40, np.float32), "y": np.arange(120) % 2})
    variable = chaid.grow(narrow, "y", scales={"x": scale}).schema.predictors[0]
    assert encode(variable, as_frame(narrow.to_dict("records")[:3])).tolist() == [0, 1, 2]


def test_a_frame_and_its_file_may_have_names_in_another_letter_case(answers, tmp_path):
    tree, rows = chaid.grow(answers, "satisfaction"), answers.rename(columns=str.upper)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    for source in (rows, tmp_path / "rows.csv"):
        assert np.array_equal(tree.apply(source), tree.apply(answers))
        assert chaid.evaluate(tree, source).psi == pytest.approx(0)
