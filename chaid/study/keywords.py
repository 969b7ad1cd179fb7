"""The keywords of a study: checked, sorted by what they are for, and changed."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from chaid.counting.sample import Sample
from chaid.dictionary.dictionary import Dictionary, dictionary_json, given_entries
from chaid.errors import SettingError, listed, unknown
from chaid.evaluation.options import Options
from chaid.evaluation.resampling import Resampling
from chaid.growing.edits import as_json
from chaid.io.options import as_list
from chaid.settings import SETTING_NAMES, Settings
from chaid.sources import ENGINE_OPTIONS, SOURCE_OPTIONS, VALUE_ROLES, GrowKeywords, open_sample
from chaid.study.data import StudyData, snapshot

OPTIONS = tuple(field.name for field in fields(Options))
NAMES = ("target", "focus", "weight", "frequency", "predictors", "exclude", *OPTIONS, *SETTING_NAMES, *SOURCE_OPTIONS)
FOR_FIGURES = {"focus", "revenue", "expense", "profile", "bootstrap"}  # a change of these leaves the tree as it is
# The settings that a sample depends on. The last two bring in a column that would be left out.
FOR_CODING = {"preset", "scales", "bins", "max_bins", "costs", "scores", "first_split", "monotone"}
OF_THE_TARGET = ("focus", "net", "costs", "scores", "revenue", "expense")


class StudyKeywords(GrowKeywords, total=False):
    """What `Study.change` takes."""

    target: str
    focus: Any
    weight: str | Literal[False] | None
    frequency: str | None
    predictors: Iterable[str] | None
    exclude: Iterable[str]
    holdout: float | str | Mapping[str, Any] | None
    folds: int | None
    bootstrap: int | None
    seed: int
    revenue: float | Mapping[Any, float] | None
    expense: float | Mapping[Any, float] | None
    profile: Iterable[str]


class Values(str):
    """Stands in a study's code for a column that was given as its values."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Keywords:
    given: dict[str, Any]  # those that are not at their defaults
    settings: Settings
    options: Options

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        given = {name: value for name, value in owned(keywords).items() if not _is_default(name, value)}
        if "target" not in given:
            raise SettingError("A study needs a target: the name of the column to explain.")
        settings = Settings.of({name: given[name] for name in SETTING_NAMES if name in given})
        given |= {name: getattr(settings, name) for name in SETTING_NAMES if name in given}
        return cls(given, settings, Options(**{name: given[name] for name in OPTIONS if name in given}))

    @property
    def reading(self) -> dict[str, Any]:
        by_values = any(_is_values(self.given.get(role)) for role in VALUE_ROLES)  # such rows cannot be streamed
        given = ({"engine": "memory"} if by_values else {}) | self.given
        return {name: value for name, value in given.items() if name in ENGINE_OPTIONS}

    @property
    def selecting(self) -> dict[str, Any]:
        """Those that say what the columns and rows are, once they have been read."""
        return {
            name: value for name, value in self.given.items() if name in SOURCE_OPTIONS and name not in ENGINE_OPTIONS
        }

    def sample(self, data: StudyData) -> Sample:
        given, marker = self.given, self.options.holdout_column
        exclude = [*given.get("exclude", ()), *([] if marker is None else [marker])]
        roles = given.get("predictors"), given.get("weight"), given.get("frequency")
        return open_sample(data.rows, given["target"], self.settings, *roles, exclude, **self.selecting)

    def resampling(self, sample: Sample) -> Resampling:
        return Resampling(sample, self.settings, self.options, self.given.get("focus"))

    def to_json(self) -> dict[str, Any]:
        return keywords_json(self.given)

    def changed(self, changes: Mapping[str, Any]) -> "Keywords":
        """What belonged to the old target, or to the other way of validating, goes unless it is given again."""
        if fixed := [name for name in changes if name in ENGINE_OPTIONS]:
            raise SettingError(f"{listed(fixed)} cannot be changed without reading the data again. Make a new Study.")
        given, changes = dict(self.given), dict(changes)
        stale = ["focus", "costs", "scores"] if changes.get("net", given.get("net")) != given.get("net") else []
        if isinstance(target := changes.get("target"), str) and not _is_same(target, given["target"]):
            stale = list(OF_THE_TARGET)
            if "predictors" in given:
                given["predictors"] = [name for name in given["predictors"] if name != target]
        if changes.get("holdout") is not None or changes.get("folds"):
            stale += ["folds", "holdout"]
        if isinstance(changes.get("dictionary"), Mapping) and "dictionary" in given:
            changes["dictionary"] = _corrected(given["dictionary"], changes["dictionary"])
        return self.of({name: value for name, value in given.items() if name not in stale} | changes)

    def differences(self, other: "Keywords") -> set[str]:
        names = {*self.given, *other.given}
        return {name for name in names if not _is_same(self.given.get(name, ...), other.given.get(name, ...))}

    def has_sample_of(self, other: "Keywords") -> bool:
        """Whether the two code the same rows in the same way."""
        free = {*FOR_FIGURES, *OPTIONS, *SETTING_NAMES} - FOR_CODING
        return self.differences(other) <= free and self.options.holdout_column == other.options.holdout_column


def owned(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords in forms that their caller can no longer change, with a dictionary file read."""
    own = {}
    for name, value in keywords.items():
        if name not in NAMES:
            raise SettingError(unknown("setting", name, NAMES))
        if value is None or name in VALUE_ROLES:
            own[name] = snapshot(value)
        elif name in ("predictors", "exclude", "profile"):
            own[name] = as_list(value)
        else:
            own[name] = dictionary_json(value) if name == "dictionary" else deepcopy(value)
    return own


def keywords_json(keywords: Mapping[str, Any]) -> dict[str, Any]:
    plain = {}
    for name, value in keywords.items():
        if name in SETTING_NAMES and value is not None:
            value = getattr(Settings.of({name: value}), name)
        plain[name] = Values(name) if name in VALUE_ROLES and _is_values(value) else as_json(value)
    return plain


def _corrected(dictionary: Any, changes: Mapping[str, Any]) -> Any:
    """A whole dictionary, or earlier changes to the inferred one, with further changes."""
    entries, is_whole = given_entries(dictionary)
    if is_whole:
        return Dictionary(entries).changed(changes)
    return dictionary | {column: dictionary.get(column, {}) | fields for column, fields in changes.items()}


def _is_values(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _is_same(one: Any, other: Any) -> bool:
    is_plain = all(isinstance(each, list | dict | tuple) or not _is_values(each) for each in (one, other))
    return one is other or (is_plain and bool(one == other))


def _is_default(name: str, value: Any) -> bool:
    if value is None:
        return name != "max_depth"  # there it means no limit
    return (name in ("exclude", "profile") and not value) or (name == "seed" and _is_same(value, 0))
