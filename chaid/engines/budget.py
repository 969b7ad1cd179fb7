"""How large batches may be, and how many may be at work, within a memory limit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from chaid.compiled.threads import most_threads
from chaid.errors import SettingError

DEFAULT_LIMIT = 2 * 10**9
LEAST_LIMIT = 1 << 20
TEXT_BYTES, NUMBER_BYTES, CODE_BYTES = 48, 24, 12  # of a cell, with the copies that are made on the way to its code
MOST_ROWS = 1 << 19  # each column of each batch costs some Python; past this size that no longer shows
MOST_THREADS = 16

_UNITS = {f"{prefix}b": 1000**power for power, prefix in enumerate(["", *"kmgt"])}
_UNITS |= {f"{prefix}ib": 1024**power for power, prefix in enumerate("kmgt", 1)}
_UNITS |= {prefix: _UNITS[f"{prefix}b"] for prefix in ["", *"kmgt"]}


@dataclass(frozen=True)
class Budget:
    """It covers the rows being read. The interpreter, its libraries and the tables of sums come on top."""

    limit: int = DEFAULT_LIMIT

    @classmethod
    def of(cls, given: object) -> Self:
        if given is None:
            return cls()
        found = re.fullmatch(r"\s*(\d+\.?\d*)\s*([a-z]*)\s*", str(given).lower())
        if not found or found[2] not in _UNITS or (limit := float(found[1]) * _UNITS[found[2]]) < LEAST_LIMIT / 1.05:
            raise SettingError(f"memory_limit must be 1 MB or more, in bytes or as text such as '2GB', not {given!r}.")
        return cls(int(limit))

    @property
    def threads(self) -> int:
        return min(most_threads(), MOST_THREADS)

    def rows(self, types: Sequence[pa.DataType]) -> int:
        """The rows in a batch of such columns. Each thread holds one, and two more are being read or are waiting."""
        row_bytes = max(sum(map(_cell_bytes, types)), 8 * TEXT_BYTES)
        return min(MOST_ROWS, max(64, self.limit // (row_bytes * (self.threads + 2))))


def _cell_bytes(kind: pa.DataType) -> int:
    if pa.types.is_dictionary(kind):
        return CODE_BYTES
    return NUMBER_BYTES if pa.types.is_primitive(kind) and kind != pa.null() else TEXT_BYTES
