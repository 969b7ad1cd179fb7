"""SPSS, Stata and SAS files, as the reader hands them over."""

import shutil
import subprocess
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from chaid.errors import DataError
from chaid.io.metadata import ResponseSet
from chaid.io.options import ReadOptions
from chaid.io.reader import Reader

SYNTAX = """
DATA LIST LIST /note (A600) a b (F1) code (A9) design_weight (F4.2).
BEGIN DATA
x 1 0 y 0.5
END DATA.
VARIABLE LABELS a "Aldi" /code "Three".
MISSING VALUES b (7 THRU 8, 9).
MRSETS /MDGROUP NAME=$shops LABEL="Shops" VARIABLES=a b VALUE=1.
ADD DOCUMENT "Fieldwork in May".
WEIGHT BY design_weight.
SAVE OUTFILE="survey.sav".
EXPORT OUTFILE="survey.por" /DROP=note.
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pspp"), reason="needs GNU PSPP")
def test_what_pspp_saves_beside_the_cases(saved, tmp_path):
    subprocess.run(["pspp", saved(SYNTAX, "make.sps")], cwd=tmp_path, check=True, capture_output=True)
    metadata = Reader(tmp_path / "survey.sav").metadata
    assert metadata.weight == "design_weight"
    assert metadata.response_sets == [ResponseSet("shops", "Shops", ["a", "b"])]
    assert metadata.columns["code"].label == "Three"
    portable = Reader(tmp_path / "survey.por")
    assert list(portable.table().to_pylist()[0].values()) == [1, 0, "y", 0.5]
    assert portable.metadata.columns["A"].label == "Aldi"


@pytest.mark.parametrize("suffix", ["por", "xpt"])
def test_transport_formats(tmp_path, suffix):
    columns = {"N": [1.5, None], "WORD": ["a", "b"], "DAY": [date(2024, 3, 1)] * 2}
    columns["AT"] = [datetime(1950, 3, 1, 10, 30)] * 2
    write = pyreadstat.write_por if suffix == "por" else pyreadstat.write_xport
    write(pd.DataFrame(columns), path := tmp_path / f"data.{suffix}", column_labels={"N": "Number"})
    reader = Reader(path)
    assert reader.table().to_pydict() == columns | {"DAY": [datetime(2024, 3, 1)] * 2}
    assert (reader.metadata.columns["N"].label, reader.metadata.weight) == ("Number", None)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("readstat"), reason="needs ReadStat's command")
def test_a_sas_data_set(tmp_path):
    frame = pd.DataFrame({"N": [1.5, None], "WORD": ["a", "b"]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", column_labels={"N": "Number"})
    subprocess.run(["readstat", "a.dta", "b.sas7bdat"], cwd=tmp_path, check=True, capture_output=True)
    reader = Reader((tmp_path / "b.sas7bdat").rename(tmp_path / "known by its signature"))
    assert reader.table().to_pydict() == {"N": [1.5, None], "WORD": ["a", "b"]}
    assert (reader.metadata.format, reader.metadata.columns["N"].label) == ("sas7bdat", "Number")


@pytest.mark.parametrize(("shown", "expected"), [("TIME8.", timedelta(seconds=366)), ("YEAR4.", datetime(1961, 1, 1))])
def test_sas_formats_tell_times_from_dates(tmp_path, shown, expected):
    pyreadstat.write_xport(pd.DataFrame({"T": [366.0]}), tmp_path / "t.xpt", variable_format={"T": shown})
    assert Reader(tmp_path / "t.xpt").table()["T"].to_pylist() == [expected]


@pytest.mark.parametrize("period", ["tw", "tm", "tq", "th"])
def test_statas_periods_are_the_dates_that_pandas_reads(tmp_path, period):
    days = pd.DataFrame({"when": pd.to_datetime(["2021-11-17", "1955-08-02", None])})
    days.to_stata(path := tmp_path / "periods.dta", convert_dates={"when": period}, write_index=False)
    assert Reader(path).table()["when"].to_pylist() == [*pd.read_stata(path)["when"][:2], None]


def test_a_byte_of_another_encoding_is_not_called_damage(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"word": ["caf@ ok"]}), path := tmp_path / "one.sav")
    path.write_bytes(path.read_bytes().replace(b"caf@", b"caf\xe9"))
    with pytest.raises(DataError, match="--encoding") as caught:
        Reader(path)
    assert "damaged" not in str(caught.value)
    assert Reader(path, ReadOptions(encoding="cp1252")).table()["word"].to_pylist() == ["café ok"]


@pytest.mark.parametrize("packing", [{}, {"row_compress": True}, {"compress": True}])
def test_a_file_cut_short_anywhere_never_gives_fewer_rows(saved, tmp_path, packing):
    pyreadstat.write_sav(pd.DataFrame({"x": [at / 7 for at in range(40)]}), path := tmp_path / "whole.sav", **packing)
    whole = path.read_bytes()
    for size in range(400, len(whole), 4):
        with pytest.raises(DataError, match="cut short"):
            Reader(saved(whole[:size], "cut.sav"))


@pytest.mark.parametrize("packing", [{}, {"row_compress": True}, {"compress": True}])
def test_the_numbers_of_a_large_file_are_those_that_pyreadstat_reads(saved, tmp_path, monkeypatch, packing):
    random = np.random.default_rng(0)
    pool = [np.nan, -100, -99, 0, 3, 151, 152, 0.5, -1e300, 99]
    frame = pd.DataFrame({name: random.choice(pool, 300) for name in "abc"})
    frame.insert(1, "text", random.choice(["", "é", "x" * 300], 300))
    frame["day"] = date(2024, 3, 1)
    for columns in (frame, frame.drop(columns="text")):
        pyreadstat.write_sav(columns, path := tmp_path / "data.sav", missing_ranges={"a": [99]}, **packing)
        expected = Reader(path)
        with monkeypatch.context() as patch:
            patch.setattr("chaid.io.readers.labelled.LARGE_BYTES", 0)
            patch.setattr("chaid.io.sav.cases.BLOCK_ELEMENTS", 0)
            assert Reader(path).table() == expected.table()
            assert Reader(path).metadata == expected.metadata
            with pytest.raises(DataError, match="cut short"):
                Reader(saved(path.read_bytes()[:-200], "cut.sav"))
