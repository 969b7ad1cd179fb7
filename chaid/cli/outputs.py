"""What a command prints, and the files that it writes."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import chaid
from chaid.cli import console, syntax
from chaid.deliverables import suffix_of
from chaid.errors import SettingError
from chaid.io.atomic import check_output
from chaid.presentation.summary import tree_text


def checked_outputs(paths: Iterable[str] | None, suffixes: Collection[str], inputs: list[str]) -> list[str]:
    """The paths, each of a known kind, writable, and neither an input nor another of the outputs."""
    names: dict[Path, str] = {}
    for path in dict.fromkeys(map(syntax.path, paths or ())):
        if suffix_of(path) not in suffixes:
            raise SettingError(f"Cannot write {path}. End its name with one of {' '.join(suffixes)}.")
        check_output(path, inputs)
        if (other := names.setdefault(Path(path).resolve(), path)) != path:
            raise SettingError(f"{other} and {path} are the same file. Give each --out its own.")
    # A model or study goes first: if another file fails, `chaid export` can make it without growing the tree again.
    return sorted(names.values(), key=lambda path: suffix_of(path) not in (".json", ".chaid"))


def write_each(paths: Iterable[str], write: Callable[[str], object]) -> None:
    for path in paths:
        with console.progress(f"Writing {path}"):
            write(path)
        console.tell(f"Wrote {path}")


def model_text(model: "chaid.Tree | chaid.Study") -> str:
    if isinstance(model, chaid.Tree):
        return tree_text(model)
    from chaid.reports.text import analysis_text

    with console.progress("Validating"):
        return f"{tree_text(model.tree)}\n\n{analysis_text(model)}"
