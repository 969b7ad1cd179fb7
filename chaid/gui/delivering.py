"""Write reports, diagrams, scoring code and scored files into the folder, and test the tree on another wave."""

from base64 import b64encode
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from chaid.deliverables import Deliverables
from chaid.errors import DataError, SettingError, unknown
from chaid.export.sql.dialects import DIALECTS
from chaid.gui.folder import stem_of
from chaid.gui.session import CancelledError, Request
from chaid.limits import MAX_REQUEST_BYTES
from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import Answer, Bars, Table
from chaid.reports.change_report import change_answer, segment_changes
from chaid.scoring.files import score_file
from chaid.sources import READ_OPTIONS
from chaid.study.tracking import Evaluation, evaluate

DICTIONARY = "dictionary.xlsx"
# The end of each file's name, and what the page calls it.
REPORTS = {"report.pptx": "PowerPoint deck", "report.html": "Web page", "report.xlsx": "Excel workbook"}
KINDS = {
    "reports": REPORTS,
    "diagrams": {"tree.png": "PNG", "tree.svg": "SVG", "tree.pdf": "PDF", "tree.dot": "Graphviz"}
    | {"nodes.csv": "Node table", "rules.txt": "Rules"},
    "models": {"model.json": "Model file", DICTIONARY: "Data dictionary"},
    "code": {"score.sps": "SPSS syntax", "score.sql": "SQL", "score.sas": "SAS", "score.py": "Python"}
    | {"score.pmml": "PMML"},
}
SCORED = {"scored.sav": "SPSS file", "scored.xlsx": "Excel file", "scored.csv": "CSV", "scored.parquet": "Parquet"}


def deliverables(request: Request) -> dict[str, Any]:
    kinds = {kind: list(files.items()) for kind, files in (KINDS | {"scored": SCORED}).items()}
    return {**kinds, "dialects": list(DIALECTS), "python": request.work.study.code()}


def deliver(
    request: Request, suffix: str, title: str | None, template: str | None, table: str | None, dialect: str
) -> dict[str, str]:
    study = request.work.study
    writer = replace(_look(request, title, template), table=table or Deliverables.table, dialect=dialect)
    if suffix in REPORTS:
        request.say("Validating the tree")  # the slow parts, which can be cancelled here
        study.validate(request.progress)
        request.say("Checking how stable the segments are")
        study.stability(progress=request.progress)
    with _output(request, request.work.name, suffix, [end for files in KINDS.values() for end in files]) as path:
        if suffix == DICTIONARY:
            study.dictionary.save(path)
        else:
            writer.write(study, path)
    return _written(path)


def score(request: Request, name: str | None, suffix: str) -> dict[str, str]:
    study = request.work.study
    files = study.sources if name is None else [request.session.folder.find(name)]
    if not files:
        raise SettingError(
            "This study's data is in Python, and not in a file. Use study.tree.predict, or choose a file."
        )

    def progress(rows: int) -> None:
        request.say(f"Scored {rows:,} rows")
        request.check()

    reading = {key: value for key, value in study.arguments.items() if key in READ_OPTIONS and name is None}
    with _output(request, files[0].name, suffix, SCORED) as path:
        scored = score_file(study, files if len(files) > 1 else files[0], path, progress=progress, **reading)
    return {**_written(path), "remark": str(scored)}


def wave(request: Request, name: str) -> dict[str, Any]:
    """The opening of the report on the change."""
    change = _evaluated(request, name)
    about = TreeDescription(change.tree)
    sections = [change_answer(change, about), *segment_changes(change, about)]
    blocks = [block for section in sections for block in section.blocks]
    findings = [finding for block in blocks if isinstance(block, Answer) for finding in block.findings]
    return {
        "headline": sections[0].title,
        "findings": [(finding.headline, finding.detail) for finding in findings],
        "tables": [_table(block.table) for block in blocks if isinstance(block, Bars)],
        "reports": list(REPORTS.items()),
    }


def _table(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "note": table.note,
        "headings": [column.heading for column in table.columns],
        "rows": [[column.text(cell) for column, cell in zip(table.columns, row, strict=True)] for row in table.rows],
    }


def wave_report(request: Request, name: str, suffix: str, template: str | None) -> dict[str, str]:
    writer, change = _look(request, None, template), _evaluated(request, name)
    with _output(request, name, suffix, REPORTS) as path:
        writer.write_report(change, path)
    return _written(path)


def download(request: Request, name: str, offset: int, size: int) -> dict[str, str]:
    """A part of a file that this session wrote."""
    folder = request.session.folder
    if name not in folder.written or not folder.allows(path := folder.root / name):
        raise DataError(f"The workbench has written no file {name!r}.")
    try:
        with path.open("rb") as file:
            file.seek(offset)
            return {"data": b64encode(file.read(max(0, min(size, MAX_REQUEST_BYTES)))).decode()}
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}.") from error


def _evaluated(request: Request, name: str) -> Evaluation:
    request.say(f"Reading {name}")
    return evaluate(request.work.study, request.session.folder.find(name))


def _look(request: Request, title: str | None, template: str | None) -> Deliverables:
    return Deliverables(title, request.session.folder.find(template) if template else None)


@contextmanager
def _output(request: Request, source: str, suffix: str, known: Collection[str]) -> Iterator[Path]:
    """Each is a new file, since the analyst may have worked on the last one."""
    if suffix not in known:
        raise SettingError(unknown("kind of file", suffix, known))
    with request.session.folder.new_file(f"{stem_of(source)}-{suffix}") as path:
        request.say(f"Writing {path.name}")
        yield path
        if request.is_cancelled:  # while it was being written, which cannot be broken off
            path.unlink()
            raise CancelledError
    request.session.folder.written.add(path.name)


def _written(path: Path) -> dict[str, str]:
    return {"name": path.name, "folder": path.parent.name}
