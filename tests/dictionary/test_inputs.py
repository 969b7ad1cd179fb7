"""Every way to hold the same table gives the same tree."""

import datetime
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats

import chaid
from chaid.dictionary import few_texts
from chaid.dictionary.bins import BinRule, bin_codes, learn_bins
from tests.frames import assert_same_tree

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def plain():
    random = np.random.default_rng(0)
    word, count, day, flag = (random.integers(size, size=3000) for size in (4, 6, 40, 2))
    frame = pd.DataFrame(
        {
            "word": np.array(["north", "a rather long name of a region", "", "süd"], object)[word],
            "count": count.astype(float),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "flag": (flag == 1).astype(object),
        }
    ).astype({"word": object})
    frame = frame.mask(random.random(frame.shape) < 0.05)
    frame["flag"] = frame["flag"].where(frame["flag"].notna(), None)
    frame["y"] = np.where(
        random.logistic(size=3000) < word % 2 * 2 + (count > 2) * 2 + (day > 20) - flag * 2 - 2, "a", "b"
    )
    return frame


def bin_edges(values, weights, bins):
    return learn_bins(values, weights, BinRule(bins, spss=True)).edges


def arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


FORMS = {
    "nullable": lambda frame: frame.convert_dtypes(),
    "python strings": lambda frame: frame.astype({"word": "string[python]"}),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects with pd.NA": lambda frame: frame.astype(object).where(frame.notna(), pd.NA),
    "objects with None": lambda frame: frame.astype(object).where(frame.notna(), None),
    "decimals": lambda frame: frame.assign(count=frame["count"].map(Decimal, na_action="ignore")),
    "float32": lambda frame: frame.astype({"count": "float32"}),
    "sparse": lambda frame: frame.astype({"count": pd.SparseDtype(float)}),
    "dates": lambda frame: frame.assign(day=frame["day"].dt.date),
    "time zone": lambda frame: frame.assign(day=frame["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "unused categories": lambda frame: frame.assign(
        word=pd.Categorical(frame["word"], sorted({"never", *frame["word"].dropna()})),
        y=pd.Categorical(frame["y"], ["a", "aa", "b"]),
    ),
    "repeated index": lambda frame: frame.set_axis(np.arange(len(frame))[::-1] // 7),
    "arrow": arrow,
    "arrow chunks": lambda frame: pa.concat_tables([arrow(frame).slice(0, 7), arrow(frame).slice(7)]),
    "arrow dictionaries": lambda frame: arrow(frame).set_column(
        0,
        "word",
        pa.chunked_array(
            [
                part.dictionary_encode("encode")
                for part in (
                    pa.array(frame["word"][:5], pa.string(), from_pandas=True),
                    pa.array(frame["word"][5:], pa.string(), from_pandas=True),
                )
            ]
        ),
    ),
    "polars": lambda frame: pl.from_arrow(arrow(frame)),
    "polars categorical": lambda frame: pl.from_arrow(arrow(frame)).cast({"word": pl.Categorical, "day": pl.Date}),
    "polars lazy": lambda frame: pl.from_arrow(arrow(frame)).lazy(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_tree_and_the_same_leaves(plain, form):
    expected, data = chaid.grow(plain, "y", max_depth=4), FORMS[form](plain)
    assert {variable.name for variable in expected.routes.variables} == {"word", "count", "day", "flag"}
    assert_same_tree(chaid.grow(data, "y", max_depth=4), expected)
    assert np.array_equal(expected.apply(data), expected.apply(plain))


def test_an_array_of_objects_is_read_column_by_column(plain):
    X = plain.drop(columns="y")
    model = chaid.CHAIDClassifier().fit(X.to_numpy(), plain["y"].to_numpy(str))
    assert np.array_equal(model.apply(X.to_numpy()), chaid.grow(plain, "y").apply(X))


def test_mixed_types_in_a_column_are_text():
    mixed = pd.DataFrame({"x": [1, "1", 1.0, "two", 2.5, datetime.date(2020, 1, 2)], "y": list("aaabbb")})
    assert chaid.grow(mixed, "y").schema.predictors[0].categories == ("1", "2.5", "2020-01-02", "two")


def test_long_whole_numbers_stay_apart_as_categories():
    frame = pd.DataFrame({"x": pd.array([2**60, 2**60 + 1, None] * 20, "Int64"), "y": ["a", "b", "a"] * 20})
    assert list(chaid.grow(frame, "y", scales={"x": "nominal"}).predict(frame)) == list(frame["y"])


def test_ordered_types_are_ordinal():
    sizes = ["S", "M", "L"] * 20
    enum = pl.DataFrame({"x": pl.Series(sizes, dtype=pl.Enum(["S", "M", "L"])), "y": sizes})
    cut = pd.DataFrame({"x": pd.cut(np.arange(60), [-1, 9, 100]), "y": sizes})
    for frame, levels in [(enum, ("S", "M", "L")), (cut, ("(-1, 9]", "(9, 100]"))]:
        variable = chaid.grow(frame, "y").schema.predictors[0]
        assert (variable.scale, variable.categories) == ("ordinal", levels)


@pytest.mark.parametrize("seed", range(60))
def test_bins_follow_the_mid_ranks(seed):
    random = np.random.default_rng(seed)
    bins = int(random.choice([2, 3, 10, 100]))
    distinct = random.normal(size=random.choice([1, 2, 5, 30, 300]))
    repeats = random.choice([1, 1, 1, 2, 40], len(distinct))
    values = np.repeat(distinct, repeats)
    groups = np.floor(stats.rankdata(values) * bins / (len(values) + 1))
    expected = tuple(pd.Series(values).groupby(groups).max())[:-1]
    assert bin_edges(np.append(values, np.nan), None, bins) == expected
    assert bin_edges(distinct, repeats.astype(float), bins) == expected
    codes = bin_codes(np.append(values, np.nan), expected)
    assert list(codes) == [*stats.rankdata(groups, "dense") - 1, len(expected) + 1]


def test_long_columns_of_repeated_objects_and_of_fixed_width_text_are_read_alike():
    words = np.random.default_rng(0).choice(np.array(["a", "süd", "long word", None, np.nan], object), 30_000)
    y = words == "süd"
    expected = chaid.grow(pa.table({"x": pa.array(words, from_pandas=True), "y": y}), "y")
    assert_same_tree(chaid.grow(pd.DataFrame({"x": pd.Series(words, dtype=object), "y": y}), "y"), expected)
    for text in (words.astype(str), np.char.encode(words.astype(str), "utf-8")):
        assert np.array_equal(expected.predict(text[:, None]), y)


STEPS = np.arange(400) % 4
ODD_COLUMNS = {
    "masked": (np.ma.masked_array(STEPS[:, None] % 2, STEPS > 1), ["x0 ≤ 0", "x0 > 0", "x0 is missing"]),
    "big-endian": (STEPS.astype(">f8")[:, None], ["x0 ≤ 1", "x0 > 1"]),
    "128 bits": (pl.DataFrame({"x": STEPS}).cast(pl.Int128), ["x ≤ 1", "x > 1"]),
    "huge integers": (pd.DataFrame({"x": STEPS.astype(object) * 10**30}), ["x ≤ 1e+30", "x > 1e+30"]),
    "bytes": (pd.DataFrame({"x": [b"a", b"b", b"c", b"d"] * 100}), ["x is a or b", "x is c or d"]),
    "periods": (
        pd.DataFrame({"x": pd.period_range("2020-01", periods=4, freq="Q")[STEPS]}),
        ["x ≤ 2020-04-01", "x > 2020-04-01"],
    ),
    "intervals": (
        pd.DataFrame({"x": pd.IntervalIndex.from_breaks([2, 5, 10, 20, 100])[STEPS]}),
        ['x is "(2, 5]" or "(5, 10]"', 'x is "(10, 20]" or "(20, 100]"'],
    ),
    "enum": (
        pl.DataFrame({"x": list("dcba") * 100}).cast(pl.Enum(list("dcba"))),
        ["x is d or c", "x is b or a"],
    ),
}


@pytest.mark.parametrize(("X", "branches"), ODD_COLUMNS.values(), ids=ODD_COLUMNS)
def test_rare_types_are_read_as_what_they_hold(X, branches):
    model = chaid.CHAIDClassifier().fit(X, STEPS > 1)
    assert list(model.tree_.to_frame()["branch"][1:]) == branches
    assert model.score(X, STEPS > 1) == 1
    assert len(model.predict(X[:0])) == 0
    assert chaid.CHAIDClassifier(scales={0: "nominal"}).fit(X, STEPS > 1).score(X, STEPS > 1) == 1


def test_a_masked_target_is_missing():
    tree = chaid.CHAIDClassifier().fit(STEPS[:, None], np.ma.masked_equal(STEPS, 3)).tree_
    assert (list(tree.classes), tree.schema.rows_left_out) == ([0, 1, 2], {"a missing target": 100})


def test_ordered_integers_stay_apart_where_floats_would_not():
    X = STEPS[:, None] + 2**60
    assert chaid.CHAIDClassifier(scales={0: "ordinal"}).fit(X, STEPS > 1).score(X, STEPS > 1) == 1


def test_settings_can_name_a_column_of_a_multiindex():
    X = pd.DataFrame({("q1", "a"): STEPS})
    tree = chaid.CHAIDClassifier(scales={("q1", "a"): "nominal"}, first_split=("q1", "a")).fit(X, STEPS).tree_
    assert tree.nodes[0].split.variable.scale == "nominal"


def test_weighted_bins_hold_two_arrays_at_most():
    values, weights = np.random.default_rng(0).random((2, 100_000))
    tracemalloc.start()
    bin_edges(values, weights, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.1 * values.nbytes


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
@pytest.mark.parametrize(
    ("texts", "is_few"),
    [
        (["left", "stayed", "", None, " ", "a", "a\0", "é" * 5], True),
        (["x" * size for size in range(1, 60)], True),
        (["x" * at + "y" + "x" * (40 - at) for at in (0, 9, 20, 30, 40)], True),
        (["x" * at + "y" + "x" * (60 - at) for at in range(61)], False),
        ([str(number) for number in range(200)], False),
    ],
)
def test_a_long_column_of_few_texts_is_coded_exactly(monkeypatch, kind, texts, is_few):
    monkeypatch.setattr(few_texts, "LEAST_ROWS", 0)
    cells = [*np.random.default_rng(0).choice(np.array(texts, object), 600), *texts[::-1]]
    column = few_texts.few_texts(pa.array(cells, kind)[3:])
    assert (column is not None) == is_few
    if is_few:
        assert [[*column.levels, None][code] for code in column.codes] == [
            cell if cell and cell.strip() else None for cell in cells[3:]
        ]
