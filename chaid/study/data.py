"""A study's rows, read once, and what tells later whether they have changed."""

import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chaid.evaluation.cache import Cache
from chaid.io.options import as_list
from chaid.sources import read_source

BLOCK_BYTES = 1 << 20


class StudyData:
    def __init__(self, source: Any, reading: dict[str, Any]) -> None:
        source = snapshot(source)
        self.rows = read_source(source, **reading)
        self.paths: list[Path] = [path.resolve() for path in self.rows.paths]
        # Each is a file, a folder or a pattern. There are none where the rows are not from files.
        names = [*map(os.fspath, as_list(source))] if self.paths else []
        self.places = [Path(name).expanduser().absolute() for name in names]
        self.given = names[0] if len(names) == 1 else names or None
        self._frame = source if isinstance(source, pd.DataFrame) else None
        self._stamps, self._cache = self._stamped(), Cache()

    @property
    def fingerprint(self) -> str | None:
        """A checksum of the files or the frame. None for other sources, and for files that changed after reading."""
        return self._cache.once("fingerprint", self._checksum)

    def _checksum(self) -> str | None:
        if self._frame is not None:
            return f"frame:{len(self._frame)}:{_frame_checksum(self._frame):08x}"
        if not self._stamps or self._stamped() != self._stamps:
            return None
        checksum = 0
        for path in self.paths:
            with path.open("rb") as file:
                while block := file.read(BLOCK_BYTES):
                    checksum = zlib.crc32(block, checksum)
        return f"files:{sum(size for size, _ in self._stamps)}:{checksum:08x}"

    def _stamped(self) -> list[tuple[int, int]]:
        found = [path.stat() for path in self.paths if path.is_file()]
        return [(each.st_size, each.st_mtime_ns) for each in found]


def _frame_checksum(frame: pd.DataFrame) -> int:
    checksum = 0
    for name, column in frame.items():
        cells = column.map(str) if column.dtype == object else column  # a list cannot be hashed
        hashes = pd.util.hash_pandas_object(cells, index=False)
        checksum = zlib.crc32(hashes.to_numpy(), zlib.crc32(repr(name).encode(), checksum))
    return checksum


def snapshot(given: Any) -> Any:
    """A copy of data that its owner could change in place. Arrow tables cannot change, and engines check for it."""
    if isinstance(given, pd.DataFrame | pd.Series | np.ndarray):
        return given.copy()
    return given.clone() if type(given).__module__.startswith("polars") else given
