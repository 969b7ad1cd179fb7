"""The only files that the workbench may touch: those in the folder where it started, and those that it was given."""

import filecmp
import re
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from chaid.errors import DataError
from chaid.io.atomic import whole_file
from chaid.limits import MAX_UPLOAD_BYTES

DATA_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"),
    *(".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt", ".gz", ".bz2", ".xz", ".zst", ".zip"),
)
STUDY_SUFFIX, CORRECTIONS_SUFFIX = WORK_SUFFIXES = ".chaid", ".corrections"
SUFFIXES = (*DATA_SUFFIXES, *WORK_SUFFIXES, ".pptx")  # slides serve as a template
_EXTENSION = re.compile(r"(\.(csv|tsv|txt))?\.\w+$", re.IGNORECASE)  # both parts of .csv.gz


def stem_of(name: str) -> str:
    """What the files that are made from this one are named after. The name may be a pattern."""
    return re.sub(r"[*?]", "", _EXTENSION.sub("", name)).lstrip(".") or "data"


class Folder:
    def __init__(self, root: Path, given: Iterable[Path] = ()) -> None:
        self.root = root.resolve()
        self.given = {path.resolve() for path in given}
        self.written: set[str] = set()  # only these can be downloaded
        self._writing: set[Path] = set()
        self._uploads: dict[str, IO[bytes]] = {}
        self._lock = threading.Lock()

    def allows(self, path: Path) -> bool:
        path = path.resolve()  # a link counts as the file that it leads to
        return path in self.given or path.is_relative_to(self.root)

    def names(self) -> list[str]:
        """The files that can be opened, newest first."""
        times = {}
        for path in self.root.iterdir():
            if path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$")):
                with suppress(OSError):  # it has gone meanwhile
                    if path.is_file() and self.allows(path):
                        times[path.name] = path.stat().st_mtime
        return sorted(times, key=lambda name: (-times[name], name))

    def find(self, name: str) -> Path:
        """Names are looked up in the listing, so no path that the browser sends is ever followed."""
        if name not in self.names():
            raise DataError(f"There is no file {name!r} to open in the folder {self.root.name!r}.")
        return self.root / name

    def unused(self, name: str) -> Path:
        """A path for a new file: `name`, or that with a number where it is taken."""
        stem = _EXTENSION.sub("", name)
        paths = (self.root / (name if n == 1 else f"{stem}-{n}{name.removeprefix(stem)}") for n in count(1))
        return next(path for path in paths if not (path in self._writing or path.exists() or path.is_symlink()))

    @contextmanager
    def new_file(self, name: str) -> Iterator[Path]:
        """An unused path, which no other request is given while the file is being written."""
        with self._lock:
            self._writing.add(path := self.unused(name))
        try:
            yield path
        finally:
            self._writing.remove(path)

    def receive(self, upload: str, name: str, size: int, offset: int, data: bytes) -> Path | None:
        """Take one part of a file that was dropped on the page. After the last, give its copy in the folder."""
        if name != Path(name).name or name.startswith(".") or set(name) & set("\\:\0"):
            raise DataError(f"{name!r} is not the name of a file.")
        if Path(name).suffix.lower() not in SUFFIXES:
            raise DataError(f"{name} is not a kind of file that can be opened. Use one of {' '.join(SUFFIXES)}.")
        if size > MAX_UPLOAD_BYTES:
            raise DataError(f"{name} is over {MAX_UPLOAD_BYTES >> 30} GB. Put it in the folder, and choose it there.")
        with ExitStack() as cleanup:  # the parts go at once on any failure, since they may be what fills the disk
            parts = self._uploads.pop(upload, None) or tempfile.TemporaryFile(dir=self.root)  # noqa: SIM115
            cleanup.enter_context(parts)
            if parts.tell() != offset or offset + len(data) > size or (size and not data):
                raise DataError(f"{name} could not be read to its end. Drop the file again.")
            parts.write(data)
            if parts.tell() == size:
                return self._keep(name, parts)
            self._uploads[upload] = parts
            cleanup.pop_all()
        return None

    def abandon(self, upload: str) -> None:
        if parts := self._uploads.pop(upload, None):
            parts.close()

    def _keep(self, name: str, parts: IO[bytes]) -> Path:
        with self.new_file(name) as copy, whole_file(copy) as draft, draft.open("wb") as file:
            parts.seek(0)
            shutil.copyfileobj(parts, file)
        if copy.name != name and name in self.names() and filecmp.cmp(copy, self.root / name, shallow=False):
            copy.unlink()  # the file came from this very folder
            return self.root / name
        return copy
