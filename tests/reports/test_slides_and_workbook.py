import io
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

import chaid
from chaid.presentation.diagram.lettering import text_width
from chaid.presentation.formats import COUNT
from chaid.reports.blocks import Column, Table
from chaid.reports.slides.deck import Deck
from chaid.reports.slides.tables import add_tables
from tests.reports.office import converted

# The warning is openpyxl's, on the data bars.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*extension is not supported")]

ODD = ["=SUM(A1)", "<r>x</r>", "a & b <c>", "http://localhost/", "bell\x07 😀"]


@pytest.fixture(scope="module")
def churn():
    frame = chaid.load_example("churn")
    return frame.assign(customer=[f"secret-{at}" for at in range(len(frame))])


@pytest.fixture(scope="module")
def study(churn):
    return chaid.Study(churn, "churn", max_depth=2, revenue=40, expense=8, folds=3, bootstrap=3)


@pytest.fixture(scope="module")
def saved(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    study.save(folder / "study.pptx", title="Who leaves")
    study.save(folder / "study.xlsx")
    return folder


@pytest.fixture(scope="module")
def truth(study, churn):
    """Each segment's cases and rate, counted from the rows, best first."""
    figures = (churn.churn == "Yes").groupby(study.tree.apply(churn)).agg(["size", "mean"])
    return figures.sort_values("mean", ascending=False)


def shapes_named(file, name):
    return [shape for slide in file.slides for shape in slide.shapes if shape.name == name]


def sheet_records(sheet):
    header, *rows = sheet.iter_rows(min_row=3)
    return [{heading.value: cell for heading, cell in zip(header, row, strict=True)} for row in rows]


def parts(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_slides_have_a_native_table_and_charts_with_the_figures_of_the_rows(saved, truth):
    file = Presentation(saved / "study.pptx")
    titles = [slide.shapes.title.text for slide in file.slides]
    assert titles[0] == "Who leaves" and "stand out" in titles[1]
    assert all(len(title.split()) > 3 for title in titles[1:] if title != "Appendix")
    bars, table = shapes_named(file, "Rate of churn")[:2]
    assert bars.chart.series[0].values == pytest.approx(truth["mean"].tolist())
    header, *rows = ([cell.text.strip(" ▲▼") for cell in row.cells] for row in table.table.rows)
    shown = pd.DataFrame(rows, columns=header)[["Segment", "Base (n)", "Churn"]].values.tolist()
    assert shown == [[str(at), f"{size:,}", f"{rate:.1%}"] for at, (_, size, rate) in enumerate(truth.itertuples(), 1)]
    assert shapes_named(file, "Gains")[0].chart.series[0].values[-1] == pytest.approx(1)
    footers = [shape.text_frame.text for shape in shapes_named(file, "Question and base")]
    assert footers == ["Target: Churn  ·  Base: 7,043 cases"] * (len(titles) - 2)


def test_slides_and_charts_have_only_the_colours_of_the_theme(saved):
    drawn = [part for name, part in parts(saved / "study.pptx").items() if re.search(r"/(slide|chart)\d+\.xml$", name)]
    assert all(b"srgbClr" not in part for part in drawn) and sum(b'"accent1"' in part for part in drawn) > 10


def test_a_negative_bar_keeps_its_colour(tmp_path):
    x = np.arange(600) % 3
    frame = pd.DataFrame({"x": x, "y": np.random.default_rng(0).normal(x - 1.5)})
    chaid.Study(frame, "y", folds=0, bootstrap=0).save(tmp_path / "study.pptx")
    chart = shapes_named(Presentation(tmp_path / "study.pptx"), "Average y")[0].chart
    points = chart._chartSpace.xpath(".//c:dPt")
    assert min(chart.series[0].values) < 0 and len(points) == 2
    for point in points:  # in the order that the schema asks for
        assert [child.tag.split("}")[1] for child in point] == ["idx", "invertIfNegative", "spPr"]
        assert point[1].get("val") == "0"


def test_the_workbook_has_real_numbers_with_formats(saved, truth, study):
    book = openpyxl.load_workbook(saved / "study.xlsx")
    assert {"Segments", "Gains", "Nodes", "Profiles", "Crosstabs", "Typing tool", "Profit"} <= set(book.sheetnames)
    records = sheet_records(book["Segment figures"])
    figures = [[float(record[heading].value) for heading in ("Node", "Base (n)", "Churn")] for record in records]
    np.testing.assert_allclose(figures, truth.reset_index().to_numpy())
    assert records[0]["Churn"].number_format == "0.0%"
    assert [sheet.title for sheet in book if sheet.sheet_state != "visible"] == ["Typing rules"]
    assert len(sheet_records(book["Nodes"])) == len(study.tree.nodes)
    assert sum("charts/chart" in name for name in parts(saved / "study.xlsx")) == 4


def test_the_workbook_prints_in_8_points_or_more(saved):
    (pdf,) = converted([saved / "study.xlsx"], "pdf", saved)
    pdftohtml = shutil.which("pdftohtml") or pytest.skip("pdftohtml is not installed")
    done = subprocess.run([pdftohtml, "-xml", "-stdout", "-i", "-zoom", "3", pdf], capture_output=True, check=True)
    sizes = [int(font.get("size")) for font in ElementTree.fromstring(done.stdout).iter("fontspec")]
    assert min(sizes) >= 8 * 3


def test_libreoffice_shows_every_slide_and_finds_no_error_in_the_workbook(saved):
    (pdf,) = converted([saved / "study.pptx"], "pdf", saved)
    pdftotext = shutil.which("pdftotext") or pytest.skip("pdftotext is not installed")
    text = subprocess.run([pdftotext, pdf, "-"], capture_output=True, check=True).stdout.decode()
    assert text.count("\f") == len(Presentation(saved / "study.pptx").slides) and "Month-to-month" in text
    openpyxl.load_workbook(saved / "study.xlsx").save(saved / "uncalculated.xlsx")
    book = openpyxl.load_workbook(*converted([saved / "uncalculated.xlsx"], "xlsx", saved), data_only=True)
    assert not [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "e"]


def test_users_text_stays_text(tmp_path):
    rows = [(category, ODD[row < 20 * at]) for at, category in enumerate(ODD) for row in range(100)]
    study = chaid.Study(pd.DataFrame(rows, columns=["=x", "=y!A1"]), "=y!A1", folds=0, bootstrap=0, alpha_merge=1)
    study = study.rename(dict(zip(study.names, ODD, strict=True)))
    study.save(tmp_path / "odd.xlsx", title="=1+1")
    book = openpyxl.load_workbook(tmp_path / "odd.xlsx")
    assert {record["Name"].value for record in sheet_records(book["Segments"])} >= set(ODD[:4])
    plain = (sheet for sheet in book if not sheet.title.startswith("Typing"))
    assert not [c for sheet in plain for row in sheet.iter_rows() for c in row if c.data_type == "f" or c.hyperlink]
    study.save(tmp_path / "odd.pptx")
    bars, table = (
        shape for shape in Presentation(tmp_path / "odd.pptx").slides[2].shapes if shape.name.startswith("Share")
    )
    assert {row.cells[1].text for row in table.table.rows} >= set(ODD[:4])
    inside = openpyxl.load_workbook(io.BytesIO(bars.chart.part.chart_workbook.xlsx_part.blob)).active
    assert {cell.data_type for cell in (*inside["A"][1:], inside["B1"])} == {"s"}


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("monthly_charges", {"max_depth": 2, "weight": "w", "holdout": 0.3}),
        ("payment_method", {"max_depth": 1, "folds": 0}),
        ("churn", {"max_depth": 0, "folds": 0}),
        ("churn", {"predictors": [], "folds": 0}),
    ],
)
def test_every_kind_of_study_stays_on_its_slides_in_legible_type(churn, tmp_path, target, options):
    study = chaid.Study(churn.assign(w=1 + churn.tenure % 3), target, bootstrap=0, **options)
    study.save(tmp_path / "study.pptx")
    file = Presentation(tmp_path / "study.pptx")
    for slide in file.slides:
        assert min(map(int, slide.element.xpath(".//a:r/a:rPr/@sz"))) >= 1000
        for shape in slide.shapes:
            assert shape.left + shape.width <= file.slide_width and shape.top + shape.height <= file.slide_height
    study.save(tmp_path / "study.xlsx")
    book = openpyxl.load_workbook(tmp_path / "study.xlsx")
    if len(study.names) > 1:
        assert len(sheet_records(book["Segments"])) == len(study.names)
    else:
        assert book["Findings"]["A1"].value.startswith("No segments were found")


def with_long_labels(words, length):
    def label(number):
        return f"{number} {(words * length)[:length]} {number}"

    random = np.random.default_rng(0)
    codes = random.integers(3, size=(4, 1500))
    codes[2, :900], codes[3] = codes[0, :900], random.random(1500) < 0.1 + 0.2 * codes[0] + 0.3 * (codes[1] == 1)
    frame = pd.DataFrame({label(at): [label(f"{'abc'[code]}{at}") for code in own] for at, own in enumerate(codes)})
    return chaid.Study(frame, label(3), predictors=list(frame)[:3], folds=2, bootstrap=2)


@pytest.mark.parametrize("length", [90, 2000])
@pytest.mark.parametrize("words", ["how well the bank serves you ", "您对本银行的服务是否满意", "ความพึงพอใจต่อธนาคาร"])
def test_long_labels_stay_in_their_boxes_and_the_rules_have_them_whole(tmp_path, words, length):
    study = with_long_labels(words, length)
    study.save(tmp_path / "study.pptx")
    file = Presentation(tmp_path / "study.pptx")
    for shape in (shape for slide in file.slides for shape in slide.shapes):
        assert shape.top >= 0 and shape.top + shape.height <= file.slide_height
        if shape.has_text_frame and (runs := [run for own in shape.text_frame.paragraphs for run in own.runs]):
            # Even set solid, with no ragged edge, text needs this area.
            area = sum(text_width(run.text, run.font.size.pt) * run.font.size.pt * 1.2 for run in runs)
            assert area <= shape.width.pt * shape.height.pt, shape.name
    said = "".join(slide.notes_slide.notes_text_frame.text for slide in file.slides if slide.has_notes_slide)
    said += "".join(text for slide in file.slides for text in slide.element.xpath(".//a:t/text()"))
    assert all(rule in said for rule in study.segments().rule)
    assert len(set(study.names.values())) == len(study.names) > 3


def test_a_row_of_the_workbook_has_room_for_wide_characters(tmp_path):
    with_long_labels("您对本银行的服务是否满意", 40).save(tmp_path / "study.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "study.xlsx")["Segments"]
    for cell in sheet["B"][3:]:
        # At 11 points such a character takes 11 points, and a column's unit is 5.25.
        lines = sum(letter > "\u4e00" for letter in cell.value) * 11 / (sheet.column_dimensions["B"].width * 5.25)
        assert sheet.row_dimensions[cell.row].height >= 15 * np.ceil(lines) > 15


def test_threads_write_the_reports_that_one_alone_does(churn, tmp_path):
    study = chaid.Study(churn[:1000], "churn", folds=2, bootstrap=2)
    paths = [tmp_path / f"{at}.{suffix}" for at in range(3) for suffix in ("html", "pptx", "xlsx")]
    with ThreadPoolExecutor(len(paths)) as pool:
        list(pool.map(study.save, paths))
    for path in paths[-3:]:
        study.save(path)

    def undated(path):
        own = parts(path) if path.suffix != ".html" else {"page": path.read_bytes()}
        return {name: part for name, part in own.items() if not name.endswith(("core.xml", ".xlsx"))}

    assert all(undated(path) == undated(path.with_stem("2")) for path in paths[:-3])


@pytest.mark.parametrize("kind", ["presentation", "template", "blank layouts only"])
def test_a_template_gives_its_size_and_not_its_slides(churn, tmp_path, kind):
    own = Presentation()
    own.slides.add_slide(own.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text = "Last year's client"
    for layout in list(own.slide_layouts) if kind == "blank layouts only" else ():
        if layout.name != "Blank":
            own.slide_layouts.remove(layout)
    own.save(tmp_path / "draft.pptx")
    main = b"presentationml.template.main" if kind == "template" else b"presentationml.presentation.main"
    with ZipFile(tmp_path / "own.potx", "w") as archive:
        for name, part in parts(tmp_path / "draft.pptx").items():
            archive.writestr(name, part.replace(b"presentationml.presentation.main", main))
    study = chaid.Study(churn, "churn", max_depth=1, folds=0, bootstrap=0)
    study.save(tmp_path / "study.pptx", template=tmp_path / "own.potx")
    file = Presentation(tmp_path / "study.pptx")
    assert file.slide_width == own.slide_width
    assert all(shape.left + shape.width <= own.slide_width for slide in file.slides for shape in slide.shapes)
    assert not any(b"Last year" in part for part in parts(tmp_path / "study.pptx").values())
    assert any("stands out" in shape.text_frame.text for shape in file.slides[1].shapes)


def test_refusals_name_the_cause_and_leave_no_file(study, tmp_path, monkeypatch):
    (tmp_path / "notes.pptx").write_text("not slides")
    with pytest.raises(chaid.DataError, match=r"notes\.pptx: it is not a PowerPoint"):
        study.save(tmp_path / "study.pptx", template=tmp_path / "notes.pptx")
    with pytest.raises(chaid.DataError, match=r"absent\.pptx"):
        study.save(tmp_path / "study.pptx", template=tmp_path / "absent.pptx")
    monkeypatch.setattr("chaid.reports.MAX_NODES_IN_DECK", 5)
    monkeypatch.setattr("chaid.reports.MAX_SEGMENTS", 5)
    monkeypatch.setattr("chaid.reports.report_of_study", None)  # the refusal comes before that work
    for name in ("study.pptx", "study.xlsx", "study.html"):
        with pytest.raises(chaid.DataError, match="Lower max_depth"):
            study.save(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.pptx"]


def test_a_long_table_leaves_no_row_alone_on_a_slide(tmp_path):
    for count in range(22, 32):
        deck = Deck(None)
        add_tables(deck, "Rows", [Table("Rows", [Column("row", "Row")], [(str(row),) for row in range(count)])])
        deck.save(tmp_path / "rows.pptx", "Rows")
        tables = [shape.table for slide in deck.file.slides for shape in slide.shapes if shape.has_table]
        pages = [[row.cells[0].text for row in table.rows][1:] for table in tables]
        assert [text for page in pages for text in page] == list(map(str, range(count)))
        assert min(map(len, pages)) >= 10
    assert len(pages) == 2


def test_a_wide_table_goes_on_over_slides_whole(tmp_path):
    columns = [Column("key", "Key"), *(Column(str(at), f"Column {at}", COUNT) for at in range(40))]
    deck = Deck(None)
    add_tables(deck, "Wide", [Table("Wide", columns, [("row", *range(10**6, 10**6 + 40))])])
    deck.save(tmp_path / "wide.pptx", "Wide")
    frames = [shape for slide in deck.file.slides for shape in slide.shapes if shape.has_table]
    rows = [[cell.text for cell in frame.table.rows[1].cells] for frame in frames]
    assert [text for row in rows for text in row[1:]] == [f"{10**6 + at:,}" for at in range(40)]
    assert len(rows) > 1 and {row[0] for row in rows} == {"row"}
