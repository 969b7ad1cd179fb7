"""The work that all tabs share, the file that keeps it, and the requests that read and change it."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from chaid.deliverables import suffix_of
from chaid.errors import ChaidError, SettingError, unknown
from chaid.gui.corrections import Corrections
from chaid.gui.folder import CORRECTIONS_SUFFIX, STUDY_SUFFIX, Folder, stem_of
from chaid.gui.work import Work
from chaid.io.paths import file_stamp


class CancelledError(Exception):
    """Raised inside long work, to end it."""


class StaleError(ChaidError):
    """The page asked about work that has changed since."""

    def __init__(self) -> None:
        super().__init__("The work was changed in another tab, so this was not done. You now see the latest.")


class Session:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.work = Work()
        self.file: Path | None = None  # where the work is saved
        self.save_error: str | None = None
        self.requests: dict[str, Request] = {}  # those that are running, by ticket
        self._stamp: tuple[int, ...] | None = None
        self._lock = threading.Lock()

    def commit(self, request: "Request", work: Work) -> None:
        """Make a change, which was worked out with no lock held, and save it."""
        with self._lock:
            request.check()
            self.work = replace(work, revision=self.work.revision + 1)
            self._save()

    def begin(self, request: "Request", work: Work, file: Path | None = None) -> None:
        """Turn to other data, or to the saved work in `file`. The last work stays in its own file."""
        with self._lock:
            request.check()
            self.work = replace(work, revision=self.work.revision + 1, opened_at=self.work.revision + 1)
            self.file, self._stamp, self.save_error = file, file_stamp(file) if file else None, None

    def save_again(self) -> None:
        """If the last try failed. There may be room on the disk by now."""
        with self._lock:
            if self.save_error:
                self._save()

    def end(self) -> None:
        """Let the requests that are running end, so that none leaves a part of a file."""
        while running := list(self.requests.values()):
            for request in running:
                request.is_cancelled = True
            time.sleep(0.01)
        self.save_again()

    def _save(self) -> None:
        version = self.work.current
        if isinstance(version, Corrections) and not isinstance(version.source, Path):
            return  # a frame could not be opened again
        suffix = STUDY_SUFFIX if self.work.has_tree else CORRECTIONS_SUFFIX
        own = self.file if self.file and file_stamp(self.file) == self._stamp else None  # or another program changed it
        name = stem_of(self.file.name if self.file else self.work.name) + suffix
        try:
            path = own if own and suffix_of(own) == suffix else self.folder.unused(name)
            version.save(path)
            self.file, self._stamp, self.save_error = path, file_stamp(path), None
        except (ChaidError, OSError) as error:  # the work goes on in memory, and the page says that it is not saved
            self.save_error = str(error)
            return
        if own and own != path:
            with suppress(OSError):
                own.unlink()  # the corrections are in the study now


class Request:
    """One call from the page. It sees the work as it was when the call came, and can be cancelled."""

    def __init__(self, session: Session) -> None:
        self.session, self.work = session, session.work
        self.status = ""
        self.is_cancelled = False
        self.is_background = False

    def check(self) -> None:
        if self.is_cancelled:
            raise CancelledError
        if self.session.work.revision != self.work.revision:
            raise StaleError

    def progress(self, *_: int) -> None:
        """Called by the library between pieces of long work."""
        self.check()

    def give_way(self, *_: int) -> None:
        """As `progress`, for work that nobody waits for. It rests while the page has asked for anything else."""
        self.is_background = True
        while not all(request.is_background for request in list(self.session.requests.values())):
            self.check()
            time.sleep(0.01)
        self.check()

    def say(self, status: str) -> None:
        self.status = status


def only(given: Any, allowed: Collection[str]) -> dict[str, Any]:
    """Keywords from the page, which may give no others."""
    if not isinstance(given, dict):
        raise SettingError(f"Expected an object of keywords, but got {given!r}.")
    for name in set(given).difference(allowed):
        raise SettingError(unknown("keyword", name, allowed))
    return given
