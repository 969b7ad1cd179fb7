"""Open data, an example or saved work."""

import binascii
import os
import re
from base64 import b64decode
from dataclasses import replace
from pathlib import Path
from typing import Any

from chaid.deliverables import suffix_of
from chaid.errors import DataError, cut_short
from chaid.examples import EXAMPLES, example_path
from chaid.gui.corrections import Corrections, SavedCorrections
from chaid.gui.folder import CORRECTIONS_SUFFIX, DATA_SUFFIXES, STUDY_SUFFIX, WORK_SUFFIXES, Folder, stem_of
from chaid.gui.session import Request, Session, only
from chaid.gui.work import Work
from chaid.sources import READ_OPTIONS
from chaid.study.file import load_study, saved_sources
from chaid.study.study import Study

ABOUT_EXAMPLES = {
    "survey": "A real survey, as an SPSS file",
    "churn": "7,043 telecom customers, and who left",
    "airline": "1,000 passengers' satisfaction",
    "buy_computer": "The 14 rows of a textbook",
}


def session_for(given: Any, folder: Path, reading: dict[str, Any] | None = None, source: Any = None) -> Session:
    """A session on what the user named: a study or its file, data, or nothing. `source` is a study's moved data."""
    session = Session(Folder(folder, map(example_path, EXAMPLES)))
    if isinstance(given, Study):
        session.begin(Request(session), Work.of(given).checked())
    elif given is not None:
        given = Path(given).expanduser() if isinstance(given, str | os.PathLike) else given
        _open(Request(session), given, reading or {}, source)
    return session


def files(request: Request) -> dict[str, Any]:
    folder = request.session.folder
    kinds = {"data": DATA_SUFFIXES, "saved": WORK_SUFFIXES, "templates": (".pptx",)}
    names = folder.names()
    listed = {kind: [name for name in names if suffix_of(name) in suffixes] for kind, suffixes in kinds.items()}
    return {**listed, "folder": folder.root.name, "examples": list(ABOUT_EXAMPLES.items())}


def upload(request: Request, upload: str, name: str, size: int, offset: int, data: str) -> dict[str, str | None]:
    try:
        copy = request.session.folder.receive(upload, str(name), size, offset, b64decode(data))
    except (OSError, binascii.Error) as error:
        raise DataError(f"Cannot copy {name}: {getattr(error, 'strerror', error)}.") from error
    return {"name": copy.name if copy else None}


def abandon(request: Request, upload: str) -> None:
    request.session.folder.abandon(upload)


def open_file(request: Request, name: str | None, reading: dict[str, Any]) -> bool:
    """With no name, the data that is open is read again."""
    if name is None and isinstance(version := request.work.current, Corrections):
        return _open(request, version.source, only(reading, READ_OPTIONS))
    folder = request.session.folder
    path = folder.find(str(name))
    # Saved work names its data, so a file from elsewhere could lead to any other on this machine.
    if outside := [data for data in _data_of(path) if not folder.allows(data)]:
        raise DataError(
            f"The data of {name} is {outside[0]}, which is outside this folder. To open it, run: chaid open {name}"
        )
    return _open(request, path, only(reading, READ_OPTIONS))


def _data_of(path: Path) -> list[Path]:
    if suffix_of(path) == CORRECTIONS_SUFFIX:
        return [SavedCorrections.read(path).data]
    return saved_sources(path) if suffix_of(path) == STUDY_SUFFIX else []


def open_example(request: Request, name: str) -> bool:
    return _open(request, example_path(str(name)), {})


def _open(request: Request, given: Any, reading: dict[str, Any], source: Any = None) -> bool:
    folder, file = request.session.folder, None
    request.say(f"Reading {given.name}" if isinstance(given, Path) else "Reading the data")
    suffix = suffix_of(given) if isinstance(given, Path) else None
    if suffix == STUDY_SUFFIX:
        work, file = Work.of(load_study(given, source, progress=request.progress)), given
        folder.given.update(path.resolve() for path in work.study.sources)
    elif suffix == CORRECTIONS_SUFFIX:
        saved = SavedCorrections.read(given)
        data = saved.data if source is None else Path(source)
        work, file = Work.of(Corrections.read(data, saved.reading).replay(saved.steps)), given
    else:
        work = Work.of(Corrections.read(given, reading))
        work = replace(work, notes=_earlier_work(folder, work.name))
    request.session.begin(request, work.checked(), file and file.absolute())
    return True


def _earlier_work(folder: Folder, data: str) -> tuple[str, ...]:
    named = re.compile(re.escape(stem_of(data)) + r"(-\d+)?")
    found = [name for name in folder.names() if suffix_of(name) in WORK_SUFFIXES and named.fullmatch(stem_of(name))]
    return (f"This is a new start. To go on with {cut_short(found, 3, ' or ')}, choose it under File.",) * bool(found)
