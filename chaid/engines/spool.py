"""Packed batches in a temporary file."""

import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from chaid.errors import DataError


class Extent(NamedTuple):
    spool: "Spool"
    start: int
    size: int

    def read(self) -> pa.Buffer:
        return self.spool.read(self.start, self.size)


class Spool:
    """The file has no name, so that nothing is left behind however the process ends."""

    def __init__(self) -> None:
        with _writing():
            self._file = tempfile.TemporaryFile(prefix="chaid-")  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._lock = threading.Lock()

    def write(self, data: np.ndarray) -> Extent:
        with self._lock, _writing():
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(data.data)
            self._file.flush()
        return Extent(self, start, data.nbytes)

    def read(self, start: int, size: int) -> pa.Buffer:
        data = pa.allocate_buffer(size)  # from a pool of mapped pages
        with self._lock:
            self._file.seek(start)
            self._file.readinto(memoryview(data))
        return data


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # a full disk refuses what is still in the buffer
        file.close()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Cannot write a temporary file in {tempfile.gettempdir()}: {error.strerror}. "
            "Set the environment variable TMPDIR to a folder with more room."
        ) from error
