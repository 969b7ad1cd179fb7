"""The work before there is a tree: the data, and the corrections to its dictionary.

No tree may grow until some column is put right, so these cannot wait to be steps of a study. They have the same methods
as one, for the history and for saving.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from chaid.dictionary.dictionary import Dictionary
from chaid.errors import DataError, SettingError
from chaid.evaluation.recipe import CHANGE, Recipe, Step, describe_change
from chaid.growing.grower import Progress
from chaid.io.atomic import write_text
from chaid.sources import READ_OPTIONS, describe
from chaid.study.data import StudyData
from chaid.study.study import Study

NO_TREE = "There is no tree yet. Open a file, and choose the question to explain."


@dataclass(frozen=True)
class Corrections:
    source: Any  # a path, or in a notebook a frame
    data: StudyData
    recipe: Recipe  # its keywords say how the file is read

    @classmethod
    def read(cls, source: Any, reading: dict[str, Any]) -> Self:
        data = StudyData(source, reading)
        return cls(source, data, Recipe(data.given, reading))

    @property
    def history(self) -> list[str]:
        return [step.description for step in self.recipe.steps]

    @cached_property
    def dictionary(self) -> Dictionary:
        return describe(self.data.rows, dictionary=self._changes())

    def replay(self, edits: Iterable[Mapping[str, Any]], progress: Progress | None = None) -> Self:
        """The columns are not looked at until `dictionary` is asked for, which is where a wrong change fails."""
        recipe = self.recipe
        for edit in edits:
            if edit.keys() != {"edit", "dictionary"} or edit["edit"] != CHANGE:
                raise SettingError(NO_TREE)
            change = {"dictionary": {column: dict(fields) for column, fields in edit["dictionary"].items()}}
            recipe = recipe.then(Step(CHANGE, change, describe_change(change)))
        return replace(self, recipe=recipe)

    def earlier(self, count: int, progress: Progress | None = None) -> Self:
        return replace(self, recipe=replace(self.recipe, steps=self.recipe.steps[:count]))

    def study(self, choices: dict[str, Any], progress: Progress) -> Study:
        return Study(self.data, progress=progress, dictionary=self._changes(), **self.recipe.keywords, **choices)

    def save(self, path: Path) -> None:
        """Data in the same folder goes by its name, so that the folder can be moved."""
        data, folder = self.source.resolve(), path.parent.resolve()
        name = data.relative_to(folder) if data.is_relative_to(folder) else data
        steps = [step.to_json() for step in self.recipe.steps]
        write_text(path, json.dumps({"data": str(name), "reading": self.recipe.keywords, "steps": steps}))

    def _changes(self) -> dict[str, Any] | None:
        changes: dict[str, Any] = {}
        for step in self.recipe.steps:
            for column, fields in step.arguments["dictionary"].items():
                changes[column] = changes.get(column, {}) | fields
        return changes or None


@dataclass(frozen=True)
class SavedCorrections:
    data: Path
    reading: dict[str, Any]
    steps: list[dict[str, Any]]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            saved = json.loads(path.read_bytes())
            reading = {name: saved["reading"][name] for name in READ_OPTIONS if name in saved["reading"]}
            changes = [{name: dict(own) for name, own in step["dictionary"].items()} for step in saved["steps"]]
            return cls(path.parent / saved["data"], reading, [{"edit": CHANGE, "dictionary": own} for own in changes])
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise DataError(f"{path} is damaged. Open the data itself, and correct it again.") from error
