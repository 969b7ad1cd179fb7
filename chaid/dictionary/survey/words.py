"""The word lists in languages/, and the plain form in which text is compared with them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

LANGUAGES = files(__package__) / "languages"
CACHED = 1 << 14  # labels that are remembered; a survey's columns share most of theirs
_APOSTROPHE = re.compile("['’‘`´\ufffd]")
_WORD = re.compile(r"[^\W_]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d_])(?=\d)|(?<=\d)(?=[^\W\d_])")
# "-9. Refused", "(1) Poor", "2 = Fair", "c) Good"
_CODE = re.compile(
    r"\s*(?:[(\[](-?\d+)[)\]]|(-?\d+)(?:\s*[.:=)]\s|\s*[.:=)–-](?!\s*\d)|\s(?=[^\W\d])|\s(?=\())|[a-zA-Z][.)]\s)\s*"
)


@cache
def _languages() -> list[dict[str, Any]]:
    paths = sorted(LANGUAGES.iterdir(), key=lambda path: path.name)
    return [tomllib.loads(path.read_text("utf-8")) for path in paths if path.name.endswith(".toml")]


def entries(table: str) -> Iterator[tuple[str, Any]]:
    """The keys and values of a table, in every language."""
    for language in _languages():
        yield from language.get(table, {}).items()


def items(table: str, key: str) -> list[Any]:
    return [item for name, values in entries(table) if name == key for item in values]


@cache
def phrases(table: str, key: str) -> frozenset[str]:
    return frozenset(phrase for group in items(table, key) for phrase in group.split("|"))


@cache
def valued(table: str) -> dict[str, float]:
    """The phrases of a table whose keys are numbers, each with its number."""
    return {phrase: float(number) for number, group in entries(table) for phrase in group.split("|")}


@cache
def pattern(key: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{one})" for one in items("patterns", key)), re.IGNORECASE)


def any_of(choices: Iterable[str]) -> str:
    """A regular expression for the longest of some phrases, as whole words."""
    return rf"\b(?:{'|'.join(map(re.escape, sorted(choices, key=lambda phrase: (-len(phrase), phrase))))})\b"


@lru_cache(CACHED)
def normalized(text: str) -> str:
    """Lower-case words with single spaces between them."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", _APOSTROPHE.sub("", text)).lower()))


@lru_cache(CACHED)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a column's name, such as "RespondentID" or "resp_no"."""
    return tuple(normalized(_CAMEL.sub(" ", name)).split())


def split_code(label: str) -> tuple[int | None, str]:
    """The code that a label starts with, if any, and its wording."""
    found = _CODE.match(label)
    if not found or found.end() == len(label):
        return None, label
    code = found[1] or found[2]
    return int(code) if code else None, label[found.end() :]
