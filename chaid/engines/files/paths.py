"""From a path, a glob, a folder or a list of them to the files, and whether those have changed since."""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import pyarrow as pa

from chaid.engines.batches import changed
from chaid.errors import DataError

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def is_one_file(given: str | os.PathLike[str]) -> bool:
    """Whether the path is for one file, which may not exist. A name that exists is never a pattern."""
    path = Path(given).expanduser()
    return not path.is_dir() and (path.exists() or not re.search(r"[*?[]", str(path)))


@dataclass(frozen=True)
class Files:
    name: str  # as the user gave them, for messages
    paths: list[str]
    stamps: list[tuple[int, ...] | None]
    partitions: dict[str, pa.Array]  # the columns that folders such as year=2024 give, with a value for each file

    @classmethod
    def of(cls, given: Sequence[str | os.PathLike[str]]) -> Self:
        found = [path for each in given for path in _expanded(each)]
        # A file that two patterns match would count twice.
        paths = list({os.path.realpath(path): path for path in found}.values())
        name = ", ".join(os.fspath(each) for each in given[:3]) + (" and the rest" if len(given) > 3 else "")
        is_dataset = len(given) > 1 or not is_one_file(given[0])
        partitions = _partitions(paths) if is_dataset else {}
        return cls(name, list(map(os.path.abspath, paths)), list(map(_stamp, paths)), partitions)

    def check(self) -> None:
        for path, stamp in zip(self.paths, self.stamps, strict=True):
            if _stamp(path) != stamp:
                raise changed(path)


def _expanded(given: str | os.PathLike[str]) -> list[str]:
    path = Path(given).expanduser()
    if is_one_file(path):
        return [str(path)]
    if path.is_dir():
        # Spark and Hive keep their own records under names that start with _ or a dot.
        inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
        found = [str(path / file) for file in inside if not any(map(_is_hidden, file.parts))]
    else:
        matched = glob.glob(str(path), recursive=True)
        found = [file for file in matched if os.path.isfile(file) and os.path.basename(file) != "_SUCCESS"]
    if not found:
        raise DataError(f"No file {'is in the folder' if path.is_dir() else 'matches'} {os.fspath(given)!r}.")
    return sorted(found)


def _is_hidden(name: str) -> bool:
    return name.startswith(("_", ".")) and "=" not in name


def _partitions(paths: list[str]) -> dict[str, pa.Array]:
    pairs = [dict(part.split("=", 1) for part in Path(path).parent.parts if "=" in part[1:]) for path in paths]
    for path, own in zip(paths, pairs, strict=True):
        if own.keys() != pairs[0].keys():
            raise DataError(f"{path} and {paths[0]} are not partitioned by the same columns, so they do not match.")
    return {unquote(key): _typed([unquote(own[key]) for own in pairs]) for key in pairs[0]}


def _typed(cells: list[str]) -> pa.Array:
    values: list[Any] = [None if cell in (HIVE_NULL, "NULL", "") else cell for cell in cells]
    text = pa.array(values, pa.string())
    is_whole = all(re.fullmatch(r"0|-?[1-9]\d{0,14}", value) for value in values if value is not None)
    return text.cast(pa.int64()) if is_whole else text


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ino
