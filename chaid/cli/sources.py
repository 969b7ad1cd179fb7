"""What DATA stands for."""

from chaid.cli import syntax
from chaid.cli.declaring import Values
from chaid.errors import SettingError
from chaid.examples import example_path
from chaid.io.paths import find_files

EXAMPLE = "example:"


def source_of(data: str, may_be_study: bool = False) -> str:
    if data.lower().endswith(".chaid") and not may_be_study:
        raise SettingError(f"{data} is a study, and not a file of rows. Where a command takes both, MODEL comes first.")
    if not data:  # as from a shell's unset variable; the library would take it for the whole folder
        raise SettingError("DATA is empty. Give a file's name.")
    return str(example_path(data.removeprefix(EXAMPLE))) if data.startswith(EXAMPLE) else syntax.path(data)


def inputs_of(source: str | None, options: Values) -> list[str]:
    """The files that a command reads, and so may not write."""
    named = (options.get(name) for name in ("dictionary", "edits", "template"))
    return [
        *(find_files([source]) if source and source != "-" else ()),
        *(path for path in named if isinstance(path, str)),
    ]


def data_of(model: str) -> list[str]:
    """The files that a saved study was grown from. A model names none."""
    from chaid.study.file import is_study_file, saved_sources  # slow to import

    return list(map(str, saved_sources(model))) if is_study_file(model) else []


def require_target(columns: Values) -> None:
    if "target" not in columns:
        raise SettingError("Name the column to explain: --target COLUMN.")
