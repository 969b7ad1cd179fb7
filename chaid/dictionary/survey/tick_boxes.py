"""A column that is one tick box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from chaid.dictionary.survey.non_answers import is_non_answer
from chaid.dictionary.survey.words import normalized, phrases, split_code


@dataclass(frozen=True)
class TickBox:
    item: str  # what a tick says
    ticked: tuple[str, ...]
    unticked: tuple[str, ...]  # none where an unticked box is left blank


def find_tick_box(item: str, texts: Sequence[str]) -> TickBox | None:
    """Whether a column is one tick box, given its short label and distinct values. Non-answers are neither state."""
    if not 0 < len(texts) <= 6:
        return None
    if len(texts) == 1 and _repeats(texts[0], item):
        return TickBox(item, tuple(texts), ())
    others, unticked = _states(tuple(texts))
    if len(others) == 2 and "0" in others and not max(others).isdigit() and _repeats(max(others), item):
        return TickBox(item, (max(others),), ("0",))
    if len(others) != 1:
        return None
    word = normalized(split_code(others[0])[1])
    if word in phrases("boxes", "ticked") or (len(texts) == 1 and word in phrases("boxes", "marks")):
        return TickBox(item, others, unticked)
    return TickBox(others[0], others, unticked) if unticked else None


@lru_cache(1 << 12)
def _states(texts: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The answers that do not say "unticked", and those that do."""
    known = phrases("boxes", "unticked")
    openings = tuple(f"{opening} " for opening in phrases("boxes", "unticked_openings"))
    words = {text: normalized(split_code(text)[1]) for text in texts if not is_non_answer(text)}
    unticked = tuple(text for text, word in words.items() if word in known or word.startswith(openings))
    return tuple(text for text in words if text not in unticked), unticked


def _repeats(text: str, item: str) -> bool:
    """Whether a cell repeats its column's label, but for what either has in brackets."""
    words = normalized(text.partition("(")[0])
    return bool(words) and f" {words} " in f" {normalized(item)} "
