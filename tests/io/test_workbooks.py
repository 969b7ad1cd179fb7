"""Workbooks, as the reader hands them over."""

import struct

import pandas as pd
import pytest
import xlsxwriter

import chaid
from chaid.io.metadata import ErrorText
from chaid.io.reader import Reader


def written(path, rows, change=lambda sheet: None):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        change(sheet)
        for at, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell is not None:
                    sheet.write(at, column, cell)
    return path


def test_a_cell_merged_down_belongs_to_all_its_rows(tmp_path):
    rows = [["region", "visits"], ["North", 1], [None, 2], [None, 3], [None, 4], ["South", 5]]
    path = written(tmp_path / "merged.xlsx", rows, lambda sheet: sheet.merge_range("A2:A4", ""))
    assert Reader(path).table()["region"].to_pylist() == ["North", "North", "North", "", "South"]


def test_an_error_cell_is_missing_and_is_kept_for_the_scored_copy(tmp_path):
    rows = [["k", "x"], ["a", 1], ["b", None]]
    path = written(tmp_path / "errors.xlsx", rows, lambda sheet: sheet.write_formula("B3", "=1/0", None, "#DIV/0!"))
    (batch,) = Reader(path).batches()
    assert batch.table["x"].to_pylist() == [1, None]
    assert batch.mixed["x"] == [1, "#DIV/0!"]
    assert isinstance(batch.mixed["x"][1], ErrorText)


def test_an_archive_whose_two_lists_differ_in_their_times_is_read(tmp_path):
    path = written(tmp_path / "times.xlsx", [["k", "x"], ["a", 1]])
    content = bytearray(path.read_bytes())
    for start in (at for at in range(len(content)) if content.startswith(b"PK\x03\x04", at)):
        struct.pack_into("<H", content, start + 10, 1234)
    path.write_bytes(content)
    assert Reader(path).table().to_pydict() == {"k": ["a"], "x": [1]}


@pytest.mark.parametrize(
    "own",
    [
        ["ID", "Hora de inicio", "Hora de finalización", "Correo electrónico", "Nombre", "Puntos: ¿Zona?"],
        ["ID", "Ora di inizio", "Ora di completamento", "Posta elettronica", "Nome"],
    ],
)
def test_microsoft_forms_own_columns_in_other_languages(tmp_path, own):
    columns = {name: ["a", "b", "c"] * 20 for name in own} | {"¿Zona?": ["Norte", "Sur"] * 30}
    pd.DataFrame(columns).to_excel(tmp_path / "form.xlsx", index=False)
    reasons = chaid.describe(tmp_path / "form.xlsx").to_frame()["reason"]
    assert list(reasons.index[reasons.str.contains("Microsoft Forms")]) == own
