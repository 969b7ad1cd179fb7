import random
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from chaid import read_table
from chaid.errors import DataError


@pytest.fixture(params=[0, 10**6], ids=["arrow", "python"])
def column(saved, request, monkeypatch):
    """Read cells as one column of a file, and give its values and notes."""
    monkeypatch.setattr("chaid.dictionary.parsing.patterns.FEW", request.param)

    def read(cells, separator=",", **options):
        text = f"k{separator}x\n" + "".join(f'row{separator}"{cell}"\n' for cell in cells)
        frame = read_table(saved(text), **options)
        return [None if pd.isna(value) else value for value in frame["x"]], frame.attrs["chaid"].get("x", {})

    return read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "N/A", ".", " ", "", "#DIV/0!", "2.5"], [1, None, None, None, None, None, None, 2.5]),
        (["1,5", "1.234,25", "-3"], [1.5, 1234.25, -3]),
        (["1,234.5", "1,234,567", "12,34,567"], [1234.5, 1234567, 1234567]),
        (["1.234.567", "1.200"], [1234567, 1200]),
        (["1 234,5", "2\u00a0000", "3'000"], [1234.5, 2000, 3000]),
        (["12.3%", "50 %", "0"], [0.123, 0.5, 0]),
        (["$1,200.50", "-$3", "($4.00)", "$-5"], [1200.5, -3, -4, -5]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["EUR 12.5", "7 EUR"], [12.5, 7]),
        (["−2", "+3", "1e3", ".5", "2.", "4.5-", " 7 "], [-2, 3, 1000, 0.5, 2, -4.5, 7]),
        (["４０１．６", "-.5"], [401.6, -0.5]),
        (["1", "Inf", "-inf"], [1, np.inf, -np.inf]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234", "950"], [1234, 950]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["0:05:30", "26:00:00"], [timedelta(seconds=330), timedelta(hours=26)]),
    ],
)
def test_values_as_people_write_them(column, cells, expected):
    assert column(cells)[0] == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "NA", "null", "N/A", "Some"],
        ["None", "None"],
        ["01234", "98765"],
        ["12345678901234567890", "12345678901234567891"],
        ["1", "2", "3", "4+"],
        ["1", "2", "3", "Don't know"],
        ["None", "1", "2", "3"],
        ["18-24", "25-34"],
        ["1,2", "1,2,3", "2"],
        ["$5", "€5"],
        ["5%", "7"],
        ["1.2.3", "1.2.10"],
        ["Q1", "Q2"],
        [*map(str, range(1, 15)), "A", "B"],
        ["--1", "1-1", "1.1."],
        ["Jan 2024", "Feb 2024"],
        ["=SUM(A1)", "<script>"],
    ],
)
def test_text_stays_text(column, cells):
    assert column(cells)[0] == cells


def test_a_word_among_many_numbers_is_missing(column):
    values, notes = column([*range(20, 50), "Refused", "N/A "])
    assert values == [*range(20, 50), None, None]
    assert notes["missing_codes"] == ["N/A ", "Refused"]
    assert "'Refused' read as missing" in notes["remarks"][0]


def test_a_near_number_among_many_numbers_is_refused_until_declared(column):
    cells = [*range(20, 50), "85+"]
    with pytest.raises(DataError, match=r"'x'.*'85\+'.*--missing"):
        column(cells)
    assert column(cells, missing=["85+"])[0][-2:] == [49, None]
    assert column(cells, text=["x"])[0][-2:] == ["49", "85+"]


@pytest.mark.parametrize(("cells", "separator"), [(["1.234", "5"], ";"), (["1,234"], "\t"), (["1.200", "950"], ",")])
def test_an_unclear_decimal_mark_is_asked_for(column, cells, separator):
    with pytest.raises(DataError, match=r"'x'.*--decimal"):
        column(cells, separator)
    point, comma = (column(cells, separator, decimal=mark)[0][0] for mark in ".,")
    assert max(point, comma) == pytest.approx(1000 * min(point, comma))


def test_another_column_can_tell_the_decimal_mark_and_the_day_order(saved):
    path = saved("a;b;c;d\n1.234;0,5;01/02/2024;25/12/2024\n")
    assert read_table(path, columns=["a", "c"]).iloc[0].tolist() == [1234, datetime(2024, 2, 1)]


def test_unclear_dates_are_asked_about(column):
    with pytest.raises(DataError, match=r"'x'.*'01/02/2024'.*--day-first"):
        column(["01/02/2024", "03/04/2024"])
    assert column(["01/02/2024"], day_first=True)[0] == [datetime(2024, 2, 1)]
    assert column(["01/02/2024"], day_first=False)[0] == [datetime(2024, 1, 2)]
    assert column(["01.02.2024"])[0] == [datetime(2024, 2, 1)]


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%d%b%Y"),
        *("%A, %B %d, %Y", "%Y-%m-%dT%H:%M:%S.%f", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M", "%Y-%m-%d %H:%M:%SZ"),
    ],
)
def test_dates_agree_with_strptime(column, pattern):
    rng = random.Random(1)
    cells = [(datetime(1990, 1, 1) + timedelta(days=rng.uniform(0, 12000))).strftime(pattern) for _ in range(100)]
    assert column(cells)[0] == [datetime.strptime(cell, pattern) for cell in cells]


def test_offsets_become_utc(column):
    cells = ["2024-03-01T12:00:00+05:30", "2024-03-01 01:30:00 -0500", "1st March 2024 6:30 UTC"]
    assert column(cells)[0] == [datetime(2024, 3, 1, 6, 30)] * 3


@pytest.mark.parametrize(("thousands", "decimal"), [("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")])
def test_numbers_agree_with_float(column, thousands, decimal):
    rng = random.Random(2)
    numbers = [round(rng.gauss(0, 1) * 10 ** rng.randrange(8), 2) for _ in range(1500)]
    cells = [f"{number:,.2f}".translate({ord(","): thousands, ord("."): decimal}) for number in numbers]
    assert column(cells, "\t")[0] == numbers


def test_spellings_are_one_category_in_any_row_order(column):
    cells = ["Yes", "Yes", "yes", "yes ", "YES", "No", "no", "no", "Caf\u00e9", "Cafe\u0301", "Straße", "STRASSE"]
    expected = {"yes": "Yes", "yes ": "Yes", "YES": "Yes", "No": "no", "Cafe\u0301": "Café", "Straße": "STRASSE"}
    for seed in range(5):
        random.Random(seed).shuffle(cells)
        values, notes = column(cells)
        assert notes["spellings"] == expected
        assert values == [expected.get(cell, cell) for cell in cells]
    assert "'Straße' read as 'STRASSE'" in notes["remarks"][0]


def test_missing_codes_match_by_value(column, saved):
    assert column(["1", "99", "99.0", "dk"], missing=["99", "DK"])[0] == [1, None, None, None]
    values, notes = column(["a", "99", "Dk "], missing=[99, "DK"])
    assert values == ["a", None, None]
    assert notes["missing_codes"] == ["99", "DK", "Dk "]
    frame = read_table(saved("a,b\n9,9\n1,1\n"), missing={"a": 9})
    assert frame.isna().sum().tolist() == [1, 0]


@pytest.mark.parametrize(
    ("last", "expected"), [("NA", None), ("n/a", None), ("", None), ("1e3", 1000), ("$7", 7), ("042", "042")]
)
def test_the_last_of_many_plain_numbers_still_counts(column, last, expected):
    assert column([*(number / 4 for number in range(300)), last])[0][-1] == expected
