import csv
import io

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from chaid.errors import DataError
from chaid.io.options import ReadOptions
from chaid.io.reader import Reader

ROWS = 40
AREAS = ["East", "West"] * (ROWS // 2)
AGAIN = ["Yes", "Yes", "No", "No"] * (ROWS // 4)
AGES = [str(20 + at * 7 % 50) for at in range(ROWS)]
BODY = [list(row) for row in zip(AREAS, AGES, AGAIN, strict=True)]
NAMES = ["area", "age", "again"]


@pytest.fixture(params=["csv", "double-spaced", "xlsx"])
def read(request, tmp_path):
    """The cells as text and the metadata, of rows that are saved in each form."""

    def saved_and_read(rows, **options):
        path = tmp_path / ("survey.xlsx" if request.param == "xlsx" else "survey.csv")
        if request.param == "xlsx":
            with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
                sheet = book.add_worksheet()
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        else:
            text = io.StringIO()
            csv.writer(text, lineterminator="\r\n" if request.param == "csv" else "\r\r\n").writerows(rows)
            path.write_bytes(text.getvalue().encode())
        with Reader(path, ReadOptions(**options)) as reader:
            columns = reader.table().to_pydict().items()
            return {name: [str(c or "").removesuffix(".0") for c in cells] for name, cells in columns}, reader.metadata

    return saved_and_read


def qualtrics(*headings, statuses=("IP Address",)):
    rows = [["2024-01-01 10:00:00", statuses[at % len(statuses)], f"R_{at}x", *row] for at, row in enumerate(BODY)]
    return [["StartDate", "Status", "ResponseId", "Q1", "Q2", "Q3"], *headings, *rows]


WORDING = ["Start Date", "Response Type", "Response ID", "Where?", "How old?", "Again?"]
GERMAN = ["Anfangsdatum", "Antworttyp", "Antwort-ID", *WORDING[3:]]
IMPORT_IDS = ['{"ImportId":"QID1"}'] * 6


@pytest.mark.parametrize(
    "headings",
    [[WORDING], [GERMAN], [WORDING, IMPORT_IDS], [WORDING, ["{'ImportId': 'QID1'}"] * 6]],
    ids=["two rows", "translated", "three rows", "single quotes"],
)
def test_qualtrics(read, headings):
    cells, metadata = read(qualtrics(*headings))
    assert (cells["Q2"], metadata.columns["Q2"].label, metadata.layout.platform) == (AGES, "How old?", "Qualtrics")


def test_qualtrics_with_its_row_of_names_deleted(read):
    cells, _ = read(qualtrics(WORDING, IMPORT_IDS)[1:])
    assert cells["How old?"] == AGES


def test_qualtrics_legacy(read):
    rows = [["V1", "V7", "Q1"], ["ResponseID", "Status", "Where?"], ["R_1", "0", "East"], ["R_2", "1", "West"]]
    assert read(rows)[0]["Q1"] == ["East"]


def test_joined_exports_lose_every_header_row(read):
    assert read(qualtrics(WORDING, IMPORT_IDS) * 2)[0]["Q2"] == AGES * 2


@pytest.mark.parametrize(
    "statuses", [("IP Address", "Survey Preview", "Imported", "Spam"), ("0", "1", "4", "8")], ids=str
)
def test_previews_and_spam_are_not_respondents(read, statuses):
    cells, metadata = read(qualtrics(WORDING, statuses=statuses))
    assert cells["Q2"] == AGES[::2]
    assert "20 rows that Qualtrics marks" in " ".join(metadata.remarks)


def test_previews_in_a_sav_file(tmp_path):
    frame = pd.DataFrame({"Status": [0, 1, 0], "ResponseId": list("abc"), "IPAddress": list("abc"), "Q1": [1, 2, 3]})
    pyreadstat.write_sav(frame, tmp_path / "survey.sav")
    with Reader(tmp_path / "survey.sav") as reader:
        assert reader.table()["Q1"].to_pylist() == [1, 3]


def test_another_files_status_is_data(read):
    assert len(read([["Status", "size"], *[["Spam", age] for age in AGES]])[0]["size"]) == ROWS


def test_surveymonkey_grids(read):
    top = ["Respondent ID", "Rate these", "", "Come again?"]
    cells, _ = read([top, ["", "Area", "Age", "Response"], *[[str(900 + at), *row] for at, row in enumerate(BODY)]])
    assert list(cells) == ["Respondent ID", "Rate these - Area", "Rate these - Age", "Come again?"]
    assert cells["Come again?"] == AGAIN


@pytest.mark.parametrize("is_numerical", [False, True])
def test_surveymonkey_with_a_column_for_each_answer(read, is_numerical):
    answers = ["East", "West", "Other (please specify)", "Bread", "Milk"]

    def row(at):
        ticks = [AREAS[at] == "East", AREAS[at] == "West", False, at % 2 == 0, at % 3 == 0]
        marks = ["1", "2", "", "1", "2"] if is_numerical else answers
        cells = [mark * tick for mark, tick in zip(marks, ticks, strict=True)]
        return [str(900 + at), *cells[:2], "Abroad" * (at == 3), *cells[3:]]

    cells, _ = read([["Respondent ID", "Area", "", "", "Bought", ""], ["", *answers], *map(row, range(ROWS))])
    assert set(cells) == {"Respondent ID", "Area", "Area - Other (please specify)", "Bought - Bread", "Bought - Milk"}
    assert cells["Area"] == AREAS


def test_response_as_an_answer_is_no_heading(read):
    assert len(read([["arm", "result"], *[[area, "Response"] for area in AREAS]])[0]["arm"]) == ROWS


@pytest.mark.parametrize("headings", [["Customer", "", "Outcome"], ["Customer", "Customer", "Outcome"]], ids=str)
def test_group_headings(read, headings):
    cells, metadata = read([["Wave 2"], [], headings, NAMES, *BODY])
    assert (list(cells), cells["age"], metadata.columns["age"].label) == (NAMES, AGES, "Customer - age")


def test_names_that_repeat_or_are_merged_down_take_the_heading(read):
    rows = [["Area", "Before", "", "After", ""], ["", "age", "again", "age", "again"], *[r + r[1:] for r in BODY]]
    assert list(read(rows)[0]) == ["Area", "Before - age", "Before - again", "After - age", "After - again"]


@pytest.mark.parametrize("is_wording_first", [False, True])
def test_a_row_of_wording_from_any_source(read, is_wording_first):
    wording = ["Where do you live?", "How old are you?", "Would you return?"]
    cells, metadata = read([*([wording, NAMES] if is_wording_first else [NAMES, wording]), *BODY])
    assert (cells["age"], metadata.columns["age"].label) == (AGES, "How old are you?")


@pytest.mark.parametrize(
    "first", [["Far North", "not given", "Yes"], ["East", "", "No"], ["Isle of Man", "51", "Not sure"]], ids=str
)
def test_an_unusual_first_respondent_stays(read, first):
    assert read([NAMES, first, *BODY])[0]["area"] == [first[0], *AREAS]


@pytest.mark.parametrize(
    "below",
    [
        [[], ["Source: till survey"]],
        [["* Adults only"], ["Collected by hand"]],
        [["Total", "1780"], [], ["Base:", "all adults"]],
        [[], ["All figures are provisional until May"]],
        [["Total", "1780"], ["Mean", "44.5"], ["n = 40"]],
        [["Fieldwork:", "May"], ["Source", "tills"]],
    ],
    ids=["source", "footnotes", "totals", "sentence", "count", "keys"],
)
def test_notes_above_and_below(read, below):
    cells, metadata = read([["Till survey"], ["Run in May"], [], NAMES, *BODY, *below])
    assert cells["area"] == AREAS
    assert "notes below" in " ".join(metadata.remarks)


@pytest.mark.parametrize("last", ["East", "North East"])
def test_a_respondent_who_left_early_is_no_note(read, last):
    assert read([NAMES, *BODY, [last, "", ""]])[0]["area"] == [*AREAS, last]


@pytest.mark.parametrize("first", ["#1 Cabs", "Source Ltd", "Key"])
def test_respondents_below_a_gap_are_no_block_of_notes(read, first):
    below = [[], [first, "44", "Yes"], ["East", "51", "No"]]
    assert read([NAMES, *BODY, *below])[0]["area"] == [*AREAS, first, "East"]


def test_a_wide_note_above_the_names(read):
    rows = [["Prepared by", "the shop", "in May"], [], ["visit", *NAMES], *[["1", *row] for row in BODY]]
    assert read(rows)[0]["age"] == AGES


def test_previews_where_qualtrics_other_columns_were_removed(read):
    assert read([["Status", "Q1"], ["Survey Preview", "3"], ["IP Address", "4"], ["1", "5"]])[0]["Q1"] == ["4", "5"]


def test_notes_are_found_across_batches(tmp_path):
    lines = [",".join(row) for row in [NAMES, *BODY, ["Source: till survey", "", ""], ["Note: adults", "", ""]]]
    pd.read_csv(io.StringIO("\n".join(lines)), dtype=str).to_excel(tmp_path / "survey.xlsx", index=False)
    with Reader(tmp_path / "survey.xlsx") as reader:
        assert [cell for table in reader.tables(rows=1) for cell in table["area"].to_pylist()] == AREAS


@pytest.mark.parametrize(
    "rows",
    [BODY, [row[::2] for row in BODY], [[age, f"0.{age}", age[0]] for age in AGES]],
    ids=["mixed", "text", "numbers"],
)
def test_a_file_with_no_header_is_refused_until_told(read, rows):
    with pytest.raises(DataError, match="no header.*header_row=0"):
        read(rows)
    assert read(rows, header_row=0)[0]["column_1"] == [row[0] for row in rows]
    assert next(iter(read(rows, header_row=1)[0])) == rows[0][0]


@pytest.mark.parametrize("names", [["1", "2", "3"], ["2021", "2022", "2023"], ["400.5", "401.0", "401.5"]], ids=str)
def test_numbers_can_be_names(read, names):
    assert len(next(iter(read([names, *[[age] * 3 for age in AGES]])[0].values()))) == ROWS


def test_tick_boxes_that_hold_their_own_names_have_a_header(read):
    rows = [["Bread" * (at % 2 == 0), "Milk" * (at % 3 == 0), AGAIN[at]] for at in range(ROWS)]
    assert read([["Bread", "Milk", "again"], *rows])[0]["again"] == AGAIN


@pytest.mark.parametrize(
    "below",
    [
        [["```"]],
        [["Total", "1800"], ["End of report"]],
        [["", "", ""], ["Prepared by", "Research team", "2024-05-01"]],
        [["", "", ""], ["Key"], ["Yes", "would return"], ["No", "would not"]],
    ],
)
def test_blocks_below_the_table_are_no_cases(read, below):
    assert read([NAMES, *BODY, *below])[0]["area"] == AREAS


def test_cases_after_a_gap_stay(read):
    rows = [[f"#{at}", *row] for at, row in enumerate(BODY)]
    assert read([["ticket", *NAMES], *rows[:-3], [""] * 4, *rows[-3:]])[0]["area"] == AREAS


def test_a_short_file_with_a_row_of_questions(read):
    columns, _ = read([["Q1", "Q2"], ["Where do you live?", "Would you return?"], *[row[::2] for row in BODY[:8]]])
    assert columns["Q1"] == AREAS[:8]
