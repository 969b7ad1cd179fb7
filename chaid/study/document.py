"""The study file as JSON: what is written, and what is checked on reading. docs/study-file.md describes it."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from glob import iglob
from pathlib import Path
from typing import Any

from chaid.dictionary.inference.roles import JOBS
from chaid.errors import DataError, SettingError
from chaid.evaluation.recipe import CHANGE, Recipe, Step
from chaid.growing.edits import Edit
from chaid.io.atomic import write_text
from chaid.study.keywords import Keywords, Values, owned
from chaid.study.state import State
from chaid.tree import model_file
from chaid.tree.tree import BaseTree
from chaid.version import __version__

FORMAT, VERSION, SUFFIX = "chaid-study", 1, ".chaid"


@dataclass(frozen=True)
class SavedStudy:
    places: list[Path]  # of the source, as it is found now; none if it was a table
    fingerprint: str | None
    first: Keywords
    keywords: Keywords
    recipe: Recipe
    tree: BaseTree
    edited: bool


def is_study_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def is_there(place: Path) -> bool:
    """Whether a file or a folder is there, or any file that matches a pattern."""
    return place.exists() or next(iglob(str(place), recursive=True), None) is not None


def write_study(path: str | os.PathLike[str], state: State) -> None:
    recipe, folder = state.recipe, Path(path).expanduser().absolute().parent
    for given in (recipe.keywords, *(step.arguments for step in recipe.steps)):
        if role := next((name for name, value in given.items() if isinstance(value, Values)), None):
            raise SettingError(f"A study file holds no rows, so the {role} must be given by its column's name.")
    document = {
        "format": FORMAT,
        "version": VERSION,
        "made_with": __version__,
        "source": [{"path": str(place), "relative": _relative(place, folder)} for place in state.data.places],
        "fingerprint": state.data.fingerprint,
        "keywords": state.keywords.to_json(),
        "first_keywords": recipe.keywords,
        "steps": [{"call": s.to_json(), "description": s.description, "by_id": s.by_id} for s in recipe.steps],
        "edited": state.edited,
        "has_other_data": recipe.has_other_data,
        "model": model_file.to_document(state.tree),
    }
    fields = (f"{json.dumps(name)}: {json.dumps(value, allow_nan=False)}" for name, value in document.items())
    write_text(path, "{\n" + ",\n".join(fields) + "\n}\n")


def read_study(path: str | os.PathLike[str]) -> SavedStudy:
    name = os.fspath(path)
    advice = "Use an earlier copy of it, or make the study again from its data."
    document = _read_json(path, f"{name} is not a study file, or is damaged", advice)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise DataError(
            f"{name} is not a study file. Those are written by study.save('work.chaid'); chaid.load opens a model."
        )
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise DataError(
            f"{name} is a study file of version {version}, from a newer chaid. This one ({__version__}) reads up to "
            f"version {VERSION}. Upgrade it: pip install --upgrade chaid"
        )
    try:
        return _saved(document, Path(path).expanduser().absolute().parent, name)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise DataError(f"The study file {name} is damaged: {fault}. {advice}") from error


def read_edits(edits: Iterable[Mapping[str, Any]] | str | os.PathLike[str]) -> list[Mapping[str, Any]]:
    example = 'Edits are a list such as [{"edit": "prune", "node": 4}].'
    if isinstance(edits, str | os.PathLike) and is_study_file(edits):
        return [step.by_id for step in read_study(edits).recipe.steps if step.by_id]
    if isinstance(edits, str | os.PathLike):
        edits = _read_json(edits, f"{os.fspath(edits)} is not JSON", example)
    steps: list[Any] = list(edits) if isinstance(edits, Iterable) and not isinstance(edits, Mapping) else [None]
    if not all(isinstance(step, Mapping) for step in steps):
        raise SettingError(example)
    return steps


def _saved(document: dict[str, Any], folder: Path, name: str) -> SavedStudy:
    if document["version"] != VERSION or {type(document["edited"]), type(document["has_other_data"])} != {bool}:
        raise ValueError("a field has a value that is not valid")
    for given in (document["keywords"], document["first_keywords"], *(step["call"] for step in document["steps"])):
        if isinstance(given.get("dictionary"), str):
            raise TypeError("its dictionary is not in it")
    steps = tuple(map(_step, document["steps"]))
    # The data beside the study file comes first, so that a copied folder stands on its own.
    choices = [(folder / (each["relative"] or each["path"]), Path(each["path"])) for each in document["source"]]
    places = [Path(os.path.normpath(near)) if is_there(near) else far for near, far in choices]
    first, keywords = Keywords.of(document["first_keywords"]), Keywords.of(document["keywords"])
    try:
        tree = model_file.from_document(document["model"], name)
    except DataError as error:  # whose advice is for a model file
        raise ValueError("its tree is not sound") from error
    jobs = {getattr(tree.schema, role) for role in JOBS[1:]} - {None}
    if not jobs <= {entry.column for entry in tree.schema.entries if entry.role in JOBS[1:]}:
        raise ValueError("its tree and its dictionary name different columns for the weights or the design")
    recipe = Recipe(None, first.to_json(), steps, None, document["has_other_data"])
    return SavedStudy(places, document["fingerprint"], first, keywords, recipe, tree, document["edited"])


def _step(fields: dict[str, Any]) -> Step:
    """Its names are checked, since they are written into the study's code."""
    given, description = fields["call"], str(fields["description"])
    if given["edit"] == CHANGE:
        return Step(CHANGE, owned({name: value for name, value in given.items() if name != "edit"}), description)
    edit = Edit.from_json(given)
    return Step(edit.action, edit.arguments, description, Edit.from_json(fields["by_id"]).to_json())


def _read_json(path: str | os.PathLike[str], fault: str, advice: str) -> Any:
    try:
        return json.loads(Path(path).expanduser().read_bytes())
    except OSError as error:
        raise DataError(f"Cannot read {os.fspath(path)}: {error.strerror or error}.") from error
    except (ValueError, RecursionError) as error:
        where = f" (line {error.lineno}, column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
        raise DataError(f"{fault}{where}. {advice}") from error


def _relative(place: Path, folder: Path) -> str | None:
    """None on another drive."""
    return Path(os.path.relpath(place, folder)).as_posix() if place.drive == folder.drive else None
