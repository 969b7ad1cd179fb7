"""Short labels that tell a survey's columns apart, and the question that a grid's items share."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache

from chaid.dictionary.survey.words import CACHED, items, normalized, pattern, phrases

SHORT = 40  # characters; a longer question is reworded where a rule fits, and never cut
_LONGEST = 1000  # of a page of text above a question, only the ends are searched
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\$\{[^}]*\}|\[\]")
# "Q5. ", "D1a) ", "12. ", "[Q3_1] ", "Q7 "
_NUMBER = re.compile(
    r"(?:\[[A-Za-z]{1,4}\d[\w.]*\]|(?:[A-Z]{1,3}|[qv]|Question )\d+[\w.]*?\s*[.:)]"
    r"|[A-Za-z]+\d\w*(?:\[\w+\])?\.|\w+\[\w+\]\.|\d{1,3}(?:\.\d+)*[a-z]?[.)]|[Qq]\.?\d[\w.]*"
    r"|Question \d+[a-z]?|[A-Z]{1,2}\d+\.\d+)\s+(?:[-–]\s+)?(?=\S)"
)
_BOUNDARY = re.compile(
    r"\s?\[|\s[-–—]\s|(?<=[?:.…])\s?-\s?|(?<=[?:…])\s|(?<=\w\w\.)\s|(?<=\?)\.|(?<=\S):(?=[A-Z][a-z])"
    r"|(?<=\w\.\.\.)(?=\w)|(?<=\w…)(?=\w)"
)
_TWO_POINTS = re.compile(r"\d ?[-=].*\d ?[-=]")
_ITEM_NAME = re.compile(r"([A-Za-z]{1,3}\d+[a-z]?)(?:_|r|\.)\d+")


def short_labels(wordings: Mapping[str, str | None]) -> dict[str, str]:
    """A distinct short label for each column, given its wording. A column with none is labelled by its name."""
    return dict(_labelled(tuple(wordings.items()))[0])


def questions(wordings: Mapping[str, str | None]) -> dict[str, str]:
    """The question that each item of a grid or response set belongs to."""
    return dict(_labelled(tuple(wordings.items()))[1])


@lru_cache(4)
def _labelled(wordings: tuple[tuple[str, str | None], ...]) -> tuple[dict[str, str], dict[str, str]]:
    texts = {name: _cleaned(label or name, name) for name, label in wordings if label or " " in name}
    parts = _stems_and_items(texts)
    short = {name: name for name, _ in wordings}
    for name, label in wordings:
        if name in parts and (label or _is_sentence(parts[name][0])):
            stem, item = parts[name]
            is_telling = sum(map(str.isalpha, item)) > 1 and not pattern("generic_items").match(item)
            short[name] = _shortened(item) if is_telling else f"{_shortened(stem).rstrip('?:. ')}: {item}"
        elif name in texts and (label or _is_sentence(name)):
            short[name] = _shortened(texts[name])
    # A stem such as "PRE" only says which interview a question is from.
    stems = {name: stem for name, (stem, _) in parts.items() if not stem.isupper() or _is_sentence(stem)}
    numbered = {name: found[1] for name in short if name not in stems and (found := _ITEM_NAME.fullmatch(name))}
    sizes = Counter((stems | numbered).values())
    shared = {name: stem for name, stem in (stems | numbered).items() if sizes[stem] > 1}
    return distinct_labels(short, texts | stems), shared


def _is_sentence(text: str) -> bool:
    return "?" in text or text.count(" ") >= 2 or bool(_NUMBER.match(text))


def _cleaned(wording: str, name: str) -> str:
    """Without markup, the question's number and instructions."""
    text = " ".join(html.unescape(_MARKUP.sub(" ", wording)).split())
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 2 :]}"
    if any(map(str.isdigit, name)) and text.startswith((f"{name}: ", f"{name} - ", f"{name}. ")):
        text = text[len(name) + 2 :].lstrip()
    if number := _NUMBER.match(text):
        text = text[number.end() :]
    if _TWO_POINTS.search(text):
        text = pattern("legend").sub("", text)
    # The items of a grid repeat its stem, which is then searched once.
    text = " -".join(map(_without_instructions, re.split(r" -(?= )", text)))
    return " ".join(re.sub(r" -(?= -|$)", "", text).split()).strip(" -:") or wording


@lru_cache(CACHED)
def _without_instructions(part: str) -> str:
    return pattern("instructions").sub("", f" -{part}" if part[:1] == " " else part).removeprefix(" -")


def _stems_and_items(texts: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Split each wording where what comes before, or else after, is shared with another column."""
    splits = {name: found for name, text in texts.items() if (found := _splits(text))}
    starts = Counter(start for found in splits.values() for start in {start for start, _ in found})
    whole = set(texts.values())
    ends = Counter(end for found in splits.values() for end in {end for _, end in found})
    copies = Counter(texts.values())
    parts = {}
    for name, found in splits.items():
        own = copies[texts[name]]
        shared = [(start, end) for start, end in found if starts[start] > own or _is_lone_item(start, end, whole)]
        # The longest stem, unless that cuts into items which begin alike, as "Star Wars: Episode I" does.
        asked = [split for split in shared if texts[name][len(split[0]) :].startswith((" - ", " [", "-"))]
        first = (asked or shared)[-1] if shared else None
        last = next(((end, start) for start, end in found if ends[end] > own and _is_sentence(end)), None)
        if first and (not last or "?" in first[0] or len(first[0]) >= len(last[0]) or "?" not in last[0]):
            parts[name] = first
        elif found[-1][0].endswith("?") and f"{found[-1][0]} - " in texts[name]:
            parts[name] = found[-1]
        elif last and ("?" in last[0] or len(last[0]) > len(last[1])):
            parts[name] = last[0], last[1].rstrip(":. ")
    return parts


def _is_lone_item(start: str, end: str, questions: set[str]) -> bool:
    """The "Other" of a question that has a column of its own."""
    return start in questions and bool(pattern("generic_items").match(end))


def _splits(text: str) -> list[tuple[str, str]]:
    found = []
    for boundary in _BOUNDARY.finditer(text):
        start, end = text[: boundary.start()], text[boundary.end() :].strip()
        if "[" in boundary[0]:
            end = end[:-1] if end.endswith("]") else ""
        if start and end and end[0] not in "-[(" and start.count("(") == start.count(")"):
            found.append((start, end))
    return found


@cache
def _rules(key: str) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(find, re.IGNORECASE), put) for find, put in items("labels", key)]


@lru_cache(CACHED)
def _shortened(text: str) -> str:
    short = text = re.sub(r"(?<=[\w)?]{2})\.$|(?<=^\w)\.$", "", text) if text.count(".") == 1 else text
    for find, put in _rules("shortenings"):
        if len(short) <= SHORT:
            break
        short = find.sub(put, short) or short
    for find, put in _rules("rewrites"):
        short = find.sub(put, short) or short
    return text if short == text else short[0].upper() + short[1:]


def distinct_labels(labels: Mapping[str, str], stems: Mapping[str, str]) -> dict[str, str]:
    """Labels that are alike get the words that tell their questions apart, or else their name. Both are by name."""
    short = dict(labels)
    for names in _alike(short):
        wordings = [normalized(stems.get(name, "")).split() for name in names]
        uses = Counter(word for words in wordings for word in set(words))
        for name, words in zip(names, wordings, strict=True):
            skipped = phrases("labels", "stop_words").union(normalized(short[name]).split())
            own = [word for word in dict.fromkeys(words) if uses[word] < len(names) and word not in skipped]
            if own and short[name] != name:
                short[name] += f" ({' '.join(own[:3])})"
    while alike := [name for names in _alike(short) for name in names if short[name] != name]:
        for name in alike:
            short[name] = name if " " in name or short[name].endswith(f"({name})") else f"{short[name]} ({name})"
    return short


def _alike(short: Mapping[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, label in short.items():
        groups[label.lower()].append(name)
    return [names for names in groups.values() if len(names) > 1]
