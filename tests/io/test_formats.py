import json
import random
import shutil
import subprocess
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from pandas.testing import assert_frame_equal

from chaid import read_table
from chaid.dictionary.notes import FILE
from chaid.errors import DataError, SettingError


def listed(column):
    return [None if pd.isna(value) else value for value in column]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active.append(["Customer survey"])
    sheet = book.create_sheet("Data")
    for row in (
        ["Wave 2"],
        [],
        [None, "zip", "age", "rating", "joined", "member", "call", 2024],
        [None, "01234", 30, 1, date(2024, 3, 1), True, time(0, 5), 1.234],
        [],
        [None, 98765, "41", "Never", datetime(2024, 3, 2, 10), False, timedelta(hours=26), "n/a"],
        [None, 98765, "N/A", 2, None, None, None, 2],
    ):
        sheet.append(row)
    other = book.create_sheet("Other")
    for row in (["a"], [1]):
        other.append(row)
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_excel_cells_of_mixed_types(workbook):
    frame = read_table(workbook)
    assert {name: listed(column) for name, column in frame.items()} == {
        "zip": ["01234", "98765", "98765"],
        "age": [30, 41, None],
        "rating": ["1", "Never", "2"],
        "joined": [datetime(2024, 3, 1), datetime(2024, 3, 2, 10), None],
        "member": [True, False, None],
        "call": [timedelta(minutes=5), timedelta(hours=26), None],
        "2024": [1.234, None, 2],
    }
    assert "Sheet 'Data' was read" in frame.attrs["chaid"][FILE]["remarks"][0]


def test_choice_of_sheet(workbook):
    for sheet in ("other", 3, "3"):
        assert read_table(workbook, sheet=sheet).to_dict("list") == {"a": [1]}
    with pytest.raises(SettingError, match="Did you mean 'Data'"):
        read_table(workbook, sheet="Date")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_workbooks_saved_by_libreoffice(workbook, tmp_path, suffix):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", suffix, workbook], cwd=tmp_path, check=True)
    converted, original = read_table(workbook.with_suffix(f".{suffix}")), read_table(workbook)
    # LibreOffice saves these TRUE and FALSE in .ods as 1 and 0, which compare equal to them.
    assert {name: listed(converted[name]) for name in converted} == {name: listed(original[name]) for name in original}


def test_text_saved_under_the_name_of_a_workbook(saved):
    assert read_table(saved("a\tb\n1\t2\n", "export.xls")).to_dict("list") == {"a": [1], "b": [2]}


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "code": ["1", "2", None],
        "answer": ["Yes", "yes ", "Yes"],
        "size": pa.array(pd.Categorical(["L", "S", None], ["S", "M", "L"], ordered=True)),
        "price": [Decimal("0.10"), Decimal("99"), None],
        "id": [2**60, 2**60 + 1, None],
        "day": [date(2024, 3, 1), None, None],
        "moment": pa.array(pd.to_datetime(["2024-03-01 01:00", None, None]).tz_localize("Europe/Berlin")),
        "flag": [True, None, False],
        "tags": [[1], [1], None],
        "__index_level_0__": [5, 6, 7],
    }
    pq.write_table(pa.table(columns), tmp_path / "data.parquet", row_group_size=2)
    frame = read_table(tmp_path / "data.parquet", missing=[99])
    assert {name: listed(column) for name, column in frame.items()} == {
        "code": ["1", "2", None],
        "answer": ["Yes"] * 3,
        "size": ["L", "S", None],
        "price": [0.1, None, None],
        "id": [2**60, 2**60 + 1, None],
        "day": [datetime(2024, 3, 1), None, None],
        "moment": [datetime(2024, 3, 1), None, None],
        "flag": [True, None, False],
        "tags": ["[1]", "[1]", None],
    }
    assert frame["size"].dtype == pd.CategoricalDtype(["S", "M", "L"], ordered=True)


SURVEY = """
DATA LIST LIST /sat (F1) region (F1) age (F3) zip (F5) sex (A1) note (A12) born (ADATE10) wait (TIME10).
BEGIN DATA
3 1 30 1234 f Yes 03/01/1990 26:00:00
1 2 999 1234 m yes 12/25/1985 0:05:00
9 3 -1 5678 x skip . .
2 4 18 5678 "" Yes 01/02/2000 1:00:00
END DATA.
VARIABLE LABELS sat "Zufriedenheit (größte)".
VALUE LABELS sat 1 "Low" 2 "Mid" 3 "High" 4 "Top" 9 "Refused" /region 1 "West" 2 "Other" 3 "Other"
  /age 18 "18 or under" 999 "Unknown" /sex "m" "Male" "f" "Female" "x" "Withheld".
MISSING VALUES sat (9) /age (LO THRU -1, 999) /sex ("x") /note ("skip").
VARIABLE LEVEL sat (ORDINAL) /region zip (NOMINAL) /age born wait (SCALE).
SAVE OUTFILE="survey.sav" /{}.
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pspp"), reason="needs GNU PSPP")
@pytest.mark.parametrize("compression", ["COMPRESSED", "ZCOMPRESSED"])
def test_an_spss_dictionary_is_honoured(saved, tmp_path, compression):
    syntax = saved("SET LOCALE='UTF-8'.\n" + SURVEY.format(compression), "make.sps", "utf-8-sig")
    subprocess.run(["pspp", syntax], cwd=tmp_path, check=True)
    frame = read_table(tmp_path / "survey.sav")
    assert {name: listed(column) for name, column in frame.items()} == {
        "sat": ["High", "Low", None, "Mid"],
        "region": ["West", "Other (2)", "Other (3)", "4"],
        "age": [30, None, None, 18],
        "zip": [1234, 1234, 5678, 5678],
        "sex": ["Female", "Male", None, None],
        "note": ["Yes", "Yes", None, "Yes"],
        "born": [datetime(1990, 3, 1), datetime(1985, 12, 25), None, datetime(2000, 1, 2)],
        "wait": [timedelta(hours=26), timedelta(minutes=5), None, timedelta(hours=1)],
    }
    assert frame["sat"].dtype == pd.CategoricalDtype(["Low", "Mid", "High", "Top"], ordered=True)
    assert not frame["region"].cat.ordered
    notes = json.loads(json.dumps(frame.attrs["chaid"], allow_nan=False))
    assert notes["sat"] == {
        "label": "Zufriedenheit (größte)",
        "codes": [[1, "Low"], [2, "Mid"], [3, "High"], [4, "Top"]],
        "missing_codes": [9, "Refused"],
        "measure": "ordinal",
    }
    assert notes["age"]["missing_codes"] == [999, "Unknown"]
    assert notes["age"]["missing_ranges"] == [[-np.finfo(float).max, -1]]
    assert (notes["age"]["scale"], notes["zip"]["scale"]) == ("continuous", "nominal")


def test_a_missing_code_may_be_named_by_its_label(tmp_path):
    labels = {"q": {1: "Yes", 2: "No", 8: "Don't know"}}
    pyreadstat.write_sav(pd.DataFrame({"q": [1, 2, 8]}), tmp_path / "q.sav", variable_value_labels=labels)
    for code in ("don't know", 8, "8"):
        assert listed(read_table(tmp_path / "q.sav", missing=[code])["q"]) == ["Yes", "No", None]


@pytest.mark.parametrize("version", [114, 118])
def test_stata(tmp_path, version):
    data = pd.DataFrame(
        {
            "size": pd.Categorical(["L", "S", None], ["S", "L"]),
            "score": [0, 5, 10],
            "share": np.array([0.1, np.nan, 0.7], np.float32),
            "day": pd.to_datetime(["2024-03-01", None, "1950-01-01"]),
            "city": ["Köln", "", "Bonn"],
        }
    )
    options = {"variable_labels": {"size": "Shirt"}, "value_labels": {"score": {0: "Never", 10: "Always"}}}
    data.to_stata(tmp_path / "d.dta", write_index=False, version=version, convert_dates={"day": "td"}, **options)
    frame = read_table(tmp_path / "d.dta")
    assert {name: listed(column) for name, column in frame.items()} == {
        "size": ["L", "S", None],
        "score": [0, 5, 10],
        "share": [0.1, None, 0.7],
        "day": [datetime(2024, 3, 1), None, datetime(1950, 1, 1)],
        "city": ["Köln", None, "Bonn"],
    }
    assert list(frame["size"].cat.categories) == ["S", "L"]
    assert frame.attrs["chaid"]["size"]["label"] == "Shirt"


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "dta": pyreadstat.write_dta,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_table_of_the_csv_unless_damaged(saved, tmp_path, suffix):
    rng = random.Random(4)
    data = pd.DataFrame({"x": [round(rng.random(), 6) for _ in range(200)], "y": rng.choices(["é", "b"], k=200)})
    path = tmp_path / f"whole.{suffix}"
    WRITERS[suffix](data, path)
    assert_frame_equal(read_table(path), read_table(saved(data.to_csv(index=False))))
    whole = path.read_bytes()
    for content in (whole[:10], whole[: len(whole) // 2], whole[: len(whole) * 9 // 10], rng.randbytes(3000)):
        with pytest.raises(DataError, match="damaged"):
            read_table(saved(content, f"broken.{suffix}"))


@pytest.mark.slow
def test_a_stray_cell_far_to_the_right_adds_no_column(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["x", "y"], [1, "a"], [2, "b"], [3, "a"]]):
            sheet.write_row(row, 0, cells)
        sheet.write("XFD3", " ")
    assert read_table(tmp_path / "stray.xlsx").to_dict("list") == {"x": [1, 2, 3], "y": ["a", "b", "a"]}
