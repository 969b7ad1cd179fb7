"""The order of a column's labels, where their wording gives one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from chaid.dictionary.survey.bands import band_places
from chaid.dictionary.survey.non_answers import is_non_use, is_off_scale, negative_codes, worded_non_answers
from chaid.dictionary.survey.rating_scales import has_scale_words, is_midpoint, scale_places
from chaid.dictionary.survey.words import normalized, phrases, split_code

MOST_LEVELS = 120
LEAST_POINTS = 3  # two categories merge alike in any order
_STRAY_SHARE = 0.01  # of the rows, for all stray answers together
_LEAST_ROWS = 50  # among fewer, one row is no stray
_LONGEST = 300  # characters in a label
_POINT = re.compile(r"\s*[-+]?\d{1,3}(\.0)?\s*")
_POINT_LAST = re.compile(r"(.*[^\W\d].*?)[\s(\[:=-]+(\d{1,3})[)\]]?\s*")
_HIGH_CODE = re.compile(r"9*[6-9]|([678])\1+")


@dataclass(frozen=True)
class Order:
    levels: tuple[str, ...]  # from low to high by their meaning, whichever way they are coded
    non_answers: tuple[str, ...]  # the labels that have no place among them
    reason: str
    points: tuple[int, ...] | None = None  # of each level, on a numbered scale such as "0 - Not likely", "1", "2"


def find_order(texts: Sequence[str], coded: bool = False, declared: bool = False) -> Order | None:
    """The order of a column's distinct labels, or None if their wording gives none.

    Args:
        texts: The labels, non-answers included.
        coded: They are given in the order of their codes, which places those whose wording is not known.
        declared: The user has said that they have an order, so grades, months and numbered names count too.
    """
    return _find_order(tuple(texts), coded, declared) if len(texts) <= MOST_LEVELS or declared else None


@lru_cache(1 << 12)
def _find_order(texts: tuple[str, ...], coded: bool, declared: bool) -> Order | None:
    if any(len(text) > _LONGEST for text in texts):
        return None
    labels = [text for text in texts if not is_off_scale(text) or _is_doubt_in_the_middle(text, texts, coded)]
    if (unused := [text for text in texts if is_non_use(text)]) and _places(labels + unused):
        labels = [text for text in texts if text in labels + unused]
    if len(labels) < (1 if declared else LEAST_POINTS):
        return None
    apart = tuple(text for text in texts if text not in set(labels))
    if numbered := _numbered(labels):
        return Order(tuple(numbered), apart, "a numbered scale", tuple(numbered.values()))
    found = _places(labels, declared) or (_by_codes(labels) if coded else None)
    if found and len(set(found[1])) < (len(labels) if declared and len(labels) < LEAST_POINTS else LEAST_POINTS):
        found = None
    if not (found := found or (_by_numbering(labels) if declared else None)):
        return None
    reason, places = found
    is_falling = coded and places[0] > places[-1]
    ranks = sorted(range(len(labels)), key=lambda at: (places[at], (-at if is_falling else at) * coded, labels[at]))
    return Order(tuple(labels[at] for at in ranks), apart, reason)


def stray_answers(texts: Sequence[str], count: Callable[[], Mapping[str, int]], coded: bool = False) -> list[str]:
    """The rare labels, such as a typing slip, that alone keep the others from having an order.

    `count` gives each label's rows. That takes a pass over them, so it is called only where the wording is promising.
    """
    if not LEAST_POINTS < len(texts) <= MOST_LEVELS or not _has_points(tuple(texts)):
        return []
    counts = count()
    rows = sum(counts.values())
    most = max(1, _STRAY_SHARE * rows)
    strays = [text for text in texts if counts[text] <= most]
    if rows < _LEAST_ROWS or not strays or not find_order([text for text in texts if text not in strays], coded):
        return []
    for rare in sorted(strays, key=lambda text: (-counts[text], text)):  # a point that few chose is still a point
        if find_order([text for text in texts if text == rare or text not in strays], coded):
            strays.remove(rare)
    return strays if sum(counts[text] for text in strays) <= most else []


@lru_cache(1 << 12)
def _has_points(texts: tuple[str, ...]) -> bool:
    return sum(has_scale_words(text) or bool(band_places([text])) for text in texts) >= LEAST_POINTS


def _places(labels: Sequence[str], declared: bool = False) -> tuple[str, list[float]] | None:
    labels = [_never() if is_non_use(label) else label for label in labels]
    wordings = [split_code(label)[1] for label in labels]
    for form in [labels] if wordings == labels else [labels, wordings]:
        doubts = [normalized(label) in phrases("scales", "doubts") for label in form]
        worded = ["neutral" if is_doubt else label for label, is_doubt in zip(form, doubts, strict=True)]
        if scale := scale_places(worded, declared):
            return f"a scale of {scale[0]}", scale[1]
        if bands := band_places(form, declared):
            return "bands of a number", bands
    return None


def _never() -> str:
    """A word that is the zero of both bands and frequencies."""
    return min(phrases("bands", "zero") & phrases("rates", "never"))


def _is_doubt_in_the_middle(text: str, texts: Sequence[str], coded: bool) -> bool:
    """A label such as "Not sure" is a scale's midpoint only where its code puts it there."""
    if normalized(split_code(text)[1]) not in phrases("scales", "doubts"):
        return False
    labels = [other for other in texts if other == text or not is_off_scale(other)]
    if not coded:
        codes = {label: split_code(label)[0] for label in labels}
        if None in codes.values():
            return False
        labels.sort(key=lambda label: codes[label] or 0)
    return len(labels) >= 5 and 2 * labels.index(text) == len(labels) - 1


def _numbered(labels: Sequence[str]) -> dict[str, int] | None:
    """Points that are bare numbers but for the ends and perhaps the middle, which have words."""
    bare = {label: int(float(label)) for label in labels if _POINT.fullmatch(label)}
    worded = [label for label in labels if label not in bare]
    if len(bare) < 2 or not 1 <= len(worded) <= 3:
        return None
    anchors = {label: _anchor(label) for label in worded}
    ends = _places([wording for _, wording in anchors.values()]) if len(worded) > 1 else None
    points = {label: point for label, (point, _) in anchors.items() if point is not None}
    low, high = min(bare.values()), max(bare.values())
    if not points and low and ends and ends[0].startswith("a scale"):
        ranked = [label for _, label in sorted(zip(ends[1], worded, strict=True))]
        points = {ranked[0]: low - 1, ranked[-1]: high + 1}
        points |= {label: (low + high) // 2 for label in ranked[1:-1] if is_midpoint(label)}
    elif band_places(labels):  # "1", "2", "3 or more"
        return None
    points |= bare
    if len(set(points.values())) < len(labels) or max(points.values()) - min(points.values()) > 2 * len(labels) + 2:
        return None
    is_falling = bool(ends) and _direction([points[label] for label in worded], ends[1] if ends else []) < 0
    return dict(sorted(points.items(), key=lambda item: item[1], reverse=is_falling))


def _anchor(label: str) -> tuple[int | None, str]:
    """The number and the words of "0 - Not at all likely" or "Extremely likely (10)"."""
    point, wording = split_code(label)
    if point is None and (last := _POINT_LAST.fullmatch(label)):
        return int(last[2]), last[1]
    return point, wording.strip("()")


def _direction(positions: Sequence[float], places: Sequence[float]) -> int:
    """1 if the places rise with the positions, -1 if they fall, and 0 if they do neither."""
    steps = [right[1] - left[1] for left, right in pairwise(sorted(zip(positions, places, strict=True)))]
    return 1 if min(steps) > 0 else -1 if max(steps) < 0 else 0


def _by_codes(labels: Sequence[str]) -> tuple[str, list[float]] | None:
    """Where the ends and most of the rest are one scale, the codes place any other wording."""
    last = len(labels) - 1
    if len(points := _bare_points(labels[1:last])) >= LEAST_POINTS and points[0] in (1, 2):  # "Left", 1 to 9, "Right"
        return "a numbered scale", [float(at) for at in range(len(labels))]
    if not _places([labels[0], labels[last]]):
        return None
    inner = [at for at in range(1, last) if _places([labels[0], labels[at], labels[last]])]
    known = [0, *inner, last]
    found = _places([labels[at] for at in known])
    if not found or 3 * len(known) < 2 * len(labels) or not (direction := _direction(known, found[1])):
        return None
    return found[0], [direction * at for at in range(len(labels))]


def _bare_points(labels: Sequence[str]) -> list[int]:
    """The labels as numbers, if they count up by one."""
    points = [int(float(label)) for label in labels if _POINT.fullmatch(label)]
    return points if len(points) == len(labels) and all(b - a == 1 for a, b in pairwise(points)) else []


def _by_numbering(labels: Sequence[str]) -> tuple[str, list[float]] | None:
    """Labels that start with a code, differ only in their numbers ("Level 2", "2024-03"), or are grades ("B+")."""
    codes = [split_code(label)[0] for label in labels]
    keys: Sequence[tuple[object, ...]]
    if None not in codes and len(set(codes)) == len(codes):
        keys = [(code,) for code in codes]
    elif len({re.sub(r"\d+", "0", label.lower()) for label in labels}) == 1:
        keys = [tuple(map(int, re.findall(r"\d+", label))) for label in labels]
    elif all(grades := [re.fullmatch(r"(.*\b)?([a-z])(\2*)(\d*)([+-]?)", label.lower()) for label in labels]):
        keys = [(g[2], -len(g[3]), int(g[4] or 0), "+ -".index(g[5] or " ")) for g in grades if g]
        if len({g[1] or "" for g in grades if g}) > 1:
            return None
    else:
        return None
    ranks = {key: rank for rank, key in enumerate(sorted(keys))}
    return "numbered or lettered", [ranks[key] for key in keys]


def find_non_answers(texts: Sequence[str], coded: bool = False) -> list[str]:
    """Those of a column's labels that are non-answers. `coded` says that they are in the order of their codes."""
    return [text for text in worded_non_answers(texts) if not _is_doubt_in_the_middle(text, texts, coded)]


def non_answer_codes(labels: Mapping[float, str]) -> set[float]:
    """Those of a column's labelled codes that are non-answers, by their wording or by standing apart from the scale."""
    return set(_non_answer_codes(tuple(sorted(labels.items()))))


@lru_cache(1 << 12)
def _non_answer_codes(pairs: tuple[tuple[float, str], ...]) -> frozenset[float]:
    labels = dict(pairs)
    worded = set(find_non_answers(list(labels.values()), coded=True))
    found = {code for code, label in pairs if label in worded}
    found |= negative_codes(labels, found)
    rest = [code for code in labels if code not in found]
    # Such as 99 after a scale from 1 to 7, whatever it is called.
    scale = [code for code in rest if not (code > 2 * len(rest) and _HIGH_CODE.fullmatch(f"{code:g}"))]
    if len(scale) < len(rest) and not _places([labels[code] for code in rest]):
        order = find_order([labels[code] for code in scale], coded=True)
        found |= set(rest) - set(scale) if order else set()
    return frozenset(found)
