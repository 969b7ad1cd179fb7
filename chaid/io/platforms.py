"""What survey platforms add to an export: columns of their own, and previews."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

_NOT_WORD = re.compile(r"[\W_]+")
_LONGEST_NAME = 40  # of a platform's own column
_QUESTION = re.compile(r"^[Qq]\d|\?|(\S+ ){4}")


@dataclass(frozen=True)
class Platform:
    """An entry of platforms.toml, which explains the fields."""

    name: str
    least: int
    first: bool
    asked: bool
    signs: frozenset[str]
    columns: frozenset[str]
    pattern: re.Pattern[str] | None


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("platforms.toml").read_text("utf-8"))


@cache
def words(kind: str) -> frozenset[str]:
    return frozenset(_lists()["words"][kind])


@cache
def _platforms() -> tuple[Platform, ...]:
    return tuple(
        Platform(
            name,
            entry["least"],
            entry.get("first", False),
            entry.get("asked", False),
            frozenset(map(compact, entry["signs"])),
            frozenset(map(compact, entry["signs"] + entry["others"])),
            re.compile(entry["pattern"]) if "pattern" in entry else None,
        )
        for name, entry in _lists()["platforms"].items()
    )


@lru_cache(1 << 14)
def compact(name: str) -> str:
    """A name without case, spaces or punctuation, which SPSS, R and the platforms each write in their own way."""
    return _NOT_WORD.sub("", name).lower() or name


def find_platform(labels: Mapping[str, str | None], known: str | None = None) -> Platform | None:
    """The platform that wrote these columns, each given with its wording. `known` is what the layout has shown."""
    keys = {own_name(name, label) for name, label in labels.items()}
    for platform in _platforms():
        if platform.name == known:
            return platform
        if len(platform.signs & keys) < platform.least:
            continue
        if platform.first and compact(next(iter(labels))) not in platform.signs:
            continue
        if not platform.asked or any(map(is_question, labels, labels.values())):
            return platform
    return None


def is_question(name: str, label: str | None) -> bool:
    """Whether a column is numbered or worded as a question."""
    return bool(_QUESTION.search(name) or (label and _QUESTION.search(label)))


def own_name(name: str, label: str | None) -> str:
    """The compact name of a column. Qualtrics' legacy export calls its own V1 to V10, and names them in the wording."""
    name = label if label and name[:1] == "V" and name[1:].isdigit() else name
    return compact(name) if len(name) < _LONGEST_NAME else name


def marking_columns(labels: Mapping[str, str | None], known: str | None = None) -> dict[str, frozenset[str]]:
    """The columns in which Qualtrics marks previews, tests and spam, each with the values that do so."""
    marks = {"status": "status", "responsetype": "status", "distributionchannel": "channel"}
    found = {name: marks[key] for name, label in labels.items() if (key := own_name(name, label)) in marks}
    if not found:
        return {}
    platform = find_platform(labels, known)
    if platform and platform.name == "Qualtrics":
        return {name: words(kind) | words("status_codes") for name, kind in found.items()}
    # With its other columns removed, the words still tell, but a Status of 1 could mean anything.
    is_survey = any(map(is_question, labels, labels.values()))
    return {name: words(kind) for name, kind in found.items() if is_survey}
