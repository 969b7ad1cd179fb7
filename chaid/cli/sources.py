"""What DATA stands for."""

import glob
from pathlib import Path

from chaid.cli.declaring import Values
from chaid.errors import DataError, SettingError

EXAMPLE = "example:"


def data_paths(data: str) -> list[str]:
    """The files, in order. "-" stays, and so does a name that is not there, for the reader to suggest the nearest."""
    if data.startswith(EXAMPLE):
        from chaid.examples import example_path

        return [str(example_path(data.removeprefix(EXAMPLE)))]
    path = Path(data).expanduser()
    if not glob.has_magic(data) or path.exists():
        return [data]
    if not (paths := sorted(glob.glob(str(path), recursive=True))):
        raise DataError(f"No file matches {data}.")
    return paths


def as_source(paths: list[str]) -> str | list[str]:
    return paths[0] if len(paths) == 1 else paths


def require_target(columns: Values) -> None:
    if "target" not in columns:
        raise SettingError("Name the column to explain: --target COLUMN.")
