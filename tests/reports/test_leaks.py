"""What a client must not find in a deliverable, whether on its pages or in its file's properties."""

import io
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

import chaid
from chaid.deliverables import REPORTS, Deliverables
from chaid.evaluation.recipe import Recipe
from chaid.reports.code import client_code

QUICK = {"folds": 0, "bootstrap": 0, "max_depth": 1}


def contents(data):
    """With those of any archive in it, such as a chart's workbook."""
    if not is_zipfile(io.BytesIO(data)):
        return data
    with ZipFile(io.BytesIO(data)) as archive:
        return b"".join(contents(archive.read(name)) for name in archive.namelist())


@pytest.mark.slow
@pytest.mark.parametrize("dictionary", ["as a file", "as an object"])
def test_no_deliverable_has_a_folder_an_id_or_a_value_of_an_excluded_column(tmp_path, dictionary):
    (folder := tmp_path / "secret-user").mkdir()
    rows = range(2500)
    people = {"id": [f"secret{at}" for at in rows], "home": [f"secret{at // 2}" for at in rows]}
    frame = chaid.load_example("churn")[:2500].assign(**people, agent=[f"secret{at % 5}" for at in rows])
    frame.to_csv(data := folder / "customers.csv", index=False)
    described = chaid.describe(data, target="churn")
    described.save(file := folder / "columns.csv")
    study = chaid.Study(
        data, "churn", exclude=["agent"], dictionary=file if "file" in dictionary else described, **QUICK
    )
    study = study.change(dictionary=described)
    for suffix in (*REPORTS, ".svg", ".dot", ".txt", ".csv"):
        Deliverables().write(study, folder / f"out{suffix}")
    for suffix in REPORTS:
        chaid.evaluate(study, data).save(folder / f"out-change{suffix}")
    assert [path.name for path in folder.glob("out*") if b"secret" in contents(path.read_bytes())] == []
    assert b"customers.csv" in contents((folder / "out.xlsx").read_bytes())


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("C:\\Users\\ann\\Acme\\wave 1.sav", "wave 1.sav"),
        ("/home/ann/acme/parts/", "parts"),
        ("/home/ann/acme/wave*/data.csv", "wave*/data.csv"),
        (["/home/ann/a.csv", "/data/acme/b.csv"], ["a.csv", "b.csv"]),
        (["/home/ann/may/data.csv", "/home/ann/june/data.csv"], ["may/data.csv", "june/data.csv"]),
    ],
)
def test_the_code_names_files_without_their_folders(source, shown):
    assert f"Study(\n    {shown!r},\n" in client_code(Recipe(source, {"target": "y"}))


def test_a_folder_with_brackets_in_its_name_is_no_pattern(tmp_path):
    (folder := tmp_path / "Acme [2024]").mkdir()
    (folder / "wave.csv").touch()
    assert "Study(\n    'wave.csv',\n" in client_code(Recipe(str(folder / "wave.csv"), {"target": "y"}))


@pytest.mark.slow
def test_a_deck_takes_no_property_author_or_slide_from_its_template(tmp_path):
    own = Presentation()
    slide = own.slides.add_slide(own.slide_layouts[0])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "secret"
    for name in ("author", "subject", "keywords", "category", "comments", "last_modified_by"):
        setattr(own.core_properties, name, "secret")
    package = own.part.package
    package.part_related_by(RELATIONSHIP_TYPE.EXTENDED_PROPERTIES)._blob = b"<Company>secret</Company>"
    authors = Part(PackURI("/ppt/commentAuthors.xml"), "application/xml", package, b"<name>secret</name>")
    own.part.relate_to(authors, RELATIONSHIP_TYPE.COMMENT_AUTHORS)
    # PowerPoint's outline view remembers slides in this way.
    own.part.part_related_by(RELATIONSHIP_TYPE.VIEW_PROPS).relate_to(slide.part, RELATIONSHIP_TYPE.SLIDE)
    own.save(tmp_path / "own.pptx")
    chaid.Study(chaid.load_example("churn"), "churn", **QUICK).save(
        tmp_path / "out.pptx", template=tmp_path / "own.pptx"
    )
    assert b"secret" not in contents((tmp_path / "out.pptx").read_bytes())
    assert Presentation(tmp_path / "out.pptx").core_properties.title == "Churn: 3 segments"


def test_no_report_lists_ids_that_repeat_enough_to_stay_in_the_tree(tmp_path):
    y = np.random.default_rng(0).integers(4, size=400) > 1
    frame = pd.DataFrame({"y": y, "code": [f"c{at % 300}" for at in range(400)], "f": 20})
    options = {"frequency": "f", "preset": "spss", "infer": False, **QUICK}
    with pytest.raises(chaid.DataError, match="'code', whose 300 values in 400 rows may be ids"):
        chaid.Study(frame, "y", **options).save(tmp_path / "report.html")
    chaid.Study(frame, "y", scales={"code": "nominal"}, **options).save(tmp_path / "report.html")
    assert "c299" in (tmp_path / "report.html").read_text("utf-8")
