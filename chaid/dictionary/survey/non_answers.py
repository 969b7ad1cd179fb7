"""Answers that say nothing about the question, such as "Don't know" and "Refused"."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from chaid.dictionary.survey.words import CACHED, normalized, phrases, split_code

_PARTS = re.compile(r"(?<!\b\w)/|/(?!\w\b)|[,;:()\[\]]|\s[-–]\s|\sor\s", re.IGNORECASE)
_LONGEST = 120


@cache
def _openings(key: str) -> tuple[str, ...]:
    return tuple(phrases("non_answers", key))


def _wording(text: str) -> str:
    first, _, rest = (words := normalized(text)).partition(" ")
    return rest if rest and first in phrases("non_answers", "lead_ins") else words


@lru_cache(CACHED)
def is_non_answer(text: str) -> bool:
    """By its wording alone. A label may start with its code, or join several, as "DK/Refused" does."""
    if len(text) > _LONGEST:
        return False
    text, known = split_code(text)[1], phrases("non_answers", "phrases")
    if _wording(text) in known:
        return True
    asides = phrases("non_answers", "asides")
    parts = [words for part in _PARTS.split(text) if (words := _wording(part)) and words not in asides]
    return bool(parts) and (
        parts[0].startswith(_openings("openings")) or all(part in known for part in parts) or parts[0] == "n a"
    )


def is_off_scale(text: str) -> bool:
    """Whether a label has no place on any scale, though it may be a real answer, as "Other" is."""
    words = _wording(split_code(text)[1])
    return not words or is_non_answer(text) or words in phrases("non_answers", "off_scale") or is_non_use(text)


def is_non_use(text: str) -> bool:
    """Whether a label says that the question does not arise, as "I don't use it" does."""
    return _wording(split_code(text)[1]).startswith(_openings("non_use"))


def worded_non_answers(texts: Sequence[str]) -> list[str]:
    """Those of a column's labels that are non-answers. "Refused" beside "Approved" is a decision."""
    found = [text for text in texts if is_non_answer(text)]
    if found:
        found += [text for text in texts if normalized(split_code(text)[1]) in phrases("non_answers", "beside_others")]
    if found and not phrases("non_answers", "decisions").isdisjoint(normalized(split_code(text)[1]) for text in texts):
        return [text for text in found if normalized(split_code(text)[1]) not in phrases("non_answers", "decided")]
    return found


def negative_codes(labels: Mapping[float, str], known: set[float]) -> set[float]:
    """A survey that gives one non-answer a negative code gives them all one, unless its scale runs from -k to k."""
    others = [code for code in labels if code not in known]
    if not others or min(known, default=0) >= 0 or -min(others) == max(others):
        return set()
    return {code for code in others if code < 0}
