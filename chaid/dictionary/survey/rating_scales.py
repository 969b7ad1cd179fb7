"""Where each label stands on a scale in words, such as one of agreement or frequency."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from chaid.dictionary.survey.words import CACHED, any_of, entries, name_words, normalized, phrases, valued

Places = tuple[str, list[float]]  # what the scale measures, and a number for each label that rises along it
_PLAIN_DEGREE = 6
_MIDDLE_OF_ONE_POLE = 2.5  # between "slightly" and "somewhat"
_GLOSS = re.compile(r"\s*(?:[(\[,:;]|\s[-–]+\s)")  # as in "Often (most weeks)"
_ALTERNATIVE = re.compile(r"/| or (?=almost|nearly)")  # as in "Rarely/Seldom"
_RUN_TOGETHER = re.compile(r"[a-z][A-Z]")  # as in "StronglyAgree"
_STEM = 6  # letters that "comfortable" and "comfortably", or "important" and "importance", have in common


def scale_places(labels: Sequence[str], declared: bool = False) -> Places | None:
    """Try the labels whole, then without what explains them, then without the words that they share."""
    forms = [[normalized(label) for label in labels]]
    if any(map(_GLOSS.search, labels)):
        forms.append([_without_gloss(label) for label in labels])
    if any(map(_ALTERNATIVE.search, labels)):
        forms.append([normalized(label if is_midpoint(label) else _first_alternative(label)) for label in labels])
    if any(map(_RUN_TOGETHER.search, labels)):
        forms.append([" ".join(name_words(label)) for label in labels])
    if own := _without_shared_words(forms[0]):
        forms.append(own)
    for form in forms:
        found = _on_ladder(form, "ladders") or _by_degrees(form) or _by_rate(form)
        if found := found or (_on_ladder(form, "declared_ladders") if declared else None):
            return found
    return None


def is_midpoint(label: str) -> bool:
    words = normalized(label)
    return words in phrases("scales", "midpoints") or words.partition(" ")[0] in phrases("scales", "neither")


@lru_cache(CACHED)
def has_scale_words(label: str) -> bool:
    """A quick look for a label that could be a point of some scale."""
    words = normalized(label)
    if any(words in rungs for _, rungs in _ladders("ladders")) or is_midpoint(label):
        return True
    return bool(_degree_pattern().search(words) or _poles()[0].search(words) or _rate(words))


def _first_alternative(label: str) -> str:
    return _ALTERNATIVE.split(label)[0]


def _without_gloss(label: str) -> str:
    """Both "Yes, often" and "Often (most weeks)" are "often"."""
    parts = [words for part in _GLOSS.split(label) if (words := normalized(part))] or [""]
    return parts[1] if len(parts) > 1 and parts[0] in phrases("scales", "fillers") else parts[0]


@cache
def _ladders(table: str) -> list[tuple[str, dict[str, int]]]:
    return [
        (kind, {phrase: rung for rung, group in enumerate(ladder) for phrase in group.split("|")})
        for kind, ladders in entries(table)
        for ladder in ladders
    ]


def _on_ladder(labels: Sequence[str], table: str) -> Places | None:
    for kind, rungs in _ladders(table):
        if all(label in rungs for label in labels):
            return kind, [rungs[label] for label in labels]
    return None


def _without_shared_words(labels: Sequence[str]) -> list[str] | None:
    """What is left of "I never vote" and "I often vote"."""
    words = [label.split() for label in labels]
    shared = set(words[0]).intersection(*words[1:])
    if not shared:
        return None
    own = [" ".join(word for word in label if word not in shared) for label in words]
    return own if min(map(len, own)) > 1 else None


@dataclass(frozen=True)
class _Graded:
    """A label such as "Not very likely": how strongly it holds, and of what."""

    degree: float
    is_marked: bool  # the degree is put in words
    subject: str


@cache
def _degree_pattern() -> re.Pattern[str]:
    return re.compile(any_of(valued("degrees")))


@cache
def _poles() -> tuple[re.Pattern[str], dict[str, tuple[str, str, int]]]:
    """Each pole's scale, the word that stands for its pair, and its sign."""
    poles = {
        word: (kind, pair[1].partition("|")[0], sign)
        for kind, pairs in entries("poles")
        for pair in pairs
        for sign, group in zip((-1, 1), pair, strict=True)
        for word in group.split("|")
    }
    return re.compile(any_of(poles)), poles


@cache
def _synonyms() -> dict[str, str]:
    return {word: meaning for meaning, group in entries("synonyms") for word in group.split("|")}


@lru_cache(CACHED)
def _graded(label: str) -> _Graded:
    label = re.sub(r"^(?:do )?(no|not) (.+) at all$", r"not at all \2", _synonyms().get(label, label))
    pole = _poles()[0].search(label)
    # In "too much", "much" is no degree.
    degrees = [
        found
        for found in _degree_pattern().finditer(label)
        if not (pole and pole.start() <= found.start() < pole.end())
    ]
    degree = valued("degrees")[degrees[0][0]] if degrees else _PLAIN_DEGREE
    words = (label[: degrees[0].start()] + label[degrees[0].end() :] if degrees else label).split()
    negations, fillers = phrases("scales", "negations"), phrases("scales", "fillers")
    is_negated = not negations.isdisjoint(words)
    subject = " ".join(word for word in words if word not in negations and word not in fillers)
    if is_negated and not degrees and not subject:
        degree += 1  # "No" is lower than "Low"
    return _Graded(-abs(degree) if is_negated else degree, bool(degrees), subject)


def _by_degrees(labels: Sequence[str]) -> Places | None:
    """Labels that grade one quality, or a quality and its opposite."""
    graded = {label: _graded(label) for label in labels if not is_midpoint(label)}
    subjects = {one.subject for one in graded.values()}
    if not graded or len(subjects) > 4:
        return None
    pattern, poles = _poles()
    kind, signs, stems = "degree", {}, set()
    for subject in subjects:
        sign, positive = 1, subject
        if pole := pattern.search(subject):
            kind, word, sign = poles[pole[0]]
            positive = subject.replace(pole[0], word)
        elif opposite := _opposite_of(subject, subjects):
            sign, positive = -1, opposite
        signs[subject] = sign
        stems.add(tuple(word[:_STEM] for word in positive.split()))
    is_worded = kind != "degree" or any(one.is_marked for one in graded.values()) or len(graded) < len(labels)
    if len(stems - {()}) > 1 or not is_worded or len(graded) < 2:
        return None
    if kind == "degree" and [one.is_marked for one in graded.values() if one.subject] == [False]:
        return None  # nothing shows that its one other word is what is graded
    has_one_pole = len({signs[subject] for subject in subjects if subject}) < 2
    is_negated = any(one.degree < 0 for one in graded.values())
    if has_one_pole and is_negated:  # "Not at all difficult" to "Very difficult" rises in difficulty
        signs = dict.fromkeys(signs, 1)
    middle = _MIDDLE_OF_ONE_POLE if has_one_pole and is_negated else 0
    return kind, [
        graded[label].degree * signs[graded[label].subject] if label in graded else middle for label in labels
    ]


def _opposite_of(subject: str, subjects: set[str]) -> str | None:
    prefixes = phrases("affixes", "opposite_prefixes")
    rests = (subject[len(prefix) :] for prefix in prefixes if subject.startswith(prefix))
    return next((rest for rest in rests if rest and rest in subjects), None)


def _by_rate(labels: Sequence[str]) -> Places | None:
    rates = []
    for label in labels:
        if (rate := _rate(label)) is None:
            return None
        rates.append(rate)
    return "frequency", rates


@cache
def _shifts() -> re.Pattern[str]:
    return re.compile(any_of(phrases("rates", "less") | phrases("rates", "more")))


@lru_cache(CACHED)
def _rate(label: str) -> float | None:
    """Times a day, of a label such as "2-3 times a week" or "Every few months"."""
    if label in phrases("rates", "never"):
        return 0
    if label in phrases("rates", "rarest"):
        return 1e-6
    if label in phrases("rates", "constant"):
        return 1e6
    first, _, rest = label.partition(" ")
    if first in phrases("rates", "between"):
        ends = [_rate(end.strip()) for end in re.split(any_of(phrases("rates", "and")), rest)]
        return sum(filter(None, ends)) / 2 if len(ends) == 2 and all(ends) else None
    shift = _shifts().search(label)
    words, periods = _shifts().sub("", label).split(), valued("periods")
    if not words or words[-1] not in periods:
        return None
    counts: list[float] = []
    spans: list[float] = []
    numbers, is_span = valued("numbers") | valued("rate_counts"), False
    for word in words[:-1]:
        if word.isdecimal() or word in numbers:
            (spans if is_span else counts).append(numbers.get(word) or float(word))
        elif word in phrases("rates", "every"):
            is_span = True
        elif word not in phrases("rates", "fillers"):
            return None
    if not is_span and len(counts) == len(words) - 1 and words[-1] not in phrases("rates", "adverbs"):
        return None  # "3 days" is a length of time
    rate = (sum(counts) / len(counts) if counts else 1) / (max(spans, default=1) or 1) / periods[words[-1]]
    return rate * (1 if not shift else 0.9 if shift[0] in phrases("rates", "less") else 1.1)
