"""Several answers in one cell, as words or codes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from chaid.dictionary.survey.non_answers import is_non_answer
from chaid.dictionary.survey.words import pattern

SEPARATORS = ("\n", ";", "|", ",", " / ")  # those that answers themselves often hold come last
MOST_ANSWERS = 100
_MOST_CELLS = 2000  # distinct ones that are looked at
_LONGEST = 4000  # characters in a list of answers
_CODES = re.compile(r"\s*\d{1,4}((\s*[;|,]\s*| *\r?\n *| / )\d{1,4})*[;|]?\s*")
_THOUSANDS = re.compile(r"\s*\d{1,3}(,\d{3})*\s*")
_LOWER_CASE = re.compile(r"[a-z]+\.?( |$)")  # and not "iPhone" or "example.org"
_NEARLY_ALL = 0.95
_ROUND_FRACTIONS = {"5", "25", "50", "75"}

Cells = list[tuple[list[str], int]]  # the answers in each distinct cell, and its rows


@dataclass(frozen=True)
class AnswerList:
    separator: str
    answers: tuple[str, ...]  # codes in rising order, or words with the commonest first


def separators_in(texts: Sequence[str]) -> list[str]:
    """Those that may stand between answers. A space may only between codes, as in ODK's "1 3"."""
    joined = "".join(texts[:_MOST_CELLS])
    is_spaced = " " in joined and joined.replace(" ", "").isdecimal()
    return [" "] if is_spaced else [separator for separator in SEPARATORS if separator in joined]


def find_answer_list(
    name: str, label: str | None, texts: Sequence[str], counts: np.ndarray, decimal: str | None = None
) -> AnswerList | None:
    """The answers that a column's cells list, if they do. `decimal` is the mark that the rest of the file uses."""
    if len(texts) < 2 or not (separators := separators_in(texts)):
        return None
    if separators == [" "]:
        return _codes(list(texts[:_MOST_CELLS]), " ", False, None)
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CELLS].tolist()
    rows = {texts[at]: int(counts[at]) for at in commonest if texts[at].strip() and len(texts[at]) < _LONGEST}
    is_asked = any(text and pattern("many_answers").search(text) for text in (name, label))
    if all(_CODES.fullmatch(text) or is_non_answer(text) for text in rows):
        return _codes([text for text in rows if _CODES.fullmatch(text)], separators[0], is_asked, decimal)
    # Under a wrong separator, every combination of answers looks like an answer. "TV / Radio" may be one in any list.
    found = filter(None, (_words(rows, separator, is_asked and separator != " / ") for separator in separators))
    return min(found, key=lambda boxes: len(boxes.answers), default=None)


def _codes(texts: list[str], separator: str, is_asked: bool, decimal: str | None) -> AnswerList | None:
    cells = [text.replace(separator, " ").split() for text in texts]
    codes = {code for cell in cells for code in cell}
    lists = [cell for cell in cells if len(cell) > 1]
    if not lists or len(codes) > MOST_ANSWERS or not all(map(str.isdecimal, codes)):
        return None
    if any(len(set(cell)) < len(cell) for cell in lists) or _are_rankings(cells):
        return None
    # Unlike the parts of a telephone number, a date or a fraction, most codes also occur alone.
    alone = {cell[0] for cell in cells if len(cell) == 1}
    if " " in separator and (2 * len(alone) <= len(codes) or max(map(len, codes)) > 2):
        return None
    if separator == "," and not is_asked and _may_be_numbers(texts, cells, decimal):
        return None
    return AnswerList(separator, tuple(sorted(codes, key=lambda code: (int(code), code))))


def _may_be_numbers(texts: list[str], cells: list[list[str]], decimal: str | None) -> bool:
    """Whether "1,2" is a decimal or "1,200" has thousands. Codes also come first or alone, and most often rise."""
    firsts, laters = {cell[0] for cell in cells}, {code for cell in cells for code in cell[1:]}
    if all(map(_THOUSANDS.fullmatch, texts)):
        return not laters <= firsts
    if any(len(cell) > 2 for cell in cells):
        return False
    pairs = [cell for cell in cells if len(cell) == 2]
    if laters <= _ROUND_FRACTIONS or "0" in firsts or any(right[0] == "0" for _, right in pairs):
        return True
    are_rising = all(int(left) < int(right) for left, right in pairs)
    if laters <= firsts:
        return len(pairs) < (6 if not are_rising else 3 if decimal == "," else 1)
    return not are_rising or 2 * len(laters & firsts) <= len(laters) or (decimal == "," and len(pairs) < 6)


def _are_rankings(cells: Sequence[Sequence[str]]) -> bool:
    return len({frozenset(cell) for cell in cells}) == 1


def _words(rows: dict[str, int], separator: str, is_asked: bool) -> AnswerList | None:
    """Answers combine freely: one that follows others in a cell opens another, which "Leeds, UK" never shows."""
    if separator == ",":
        cells = _split_at_commas(rows)
    else:
        cells = [([part for part in map(str.strip, text.split(separator)) if part], n) for text, n in rows.items()]
    cells = [(cell, count) for cell, count in cells if cell]
    several = sum(count for cell, count in cells if len(cell) > 1)
    if several <= (0.005 if is_asked else 0.03) * sum(rows.values()) or _are_rankings([cell for cell, _ in cells]):
        return None
    spellings: dict[str, str] = {}
    ticks: Counter[str] = Counter()
    for cell, count in cells:
        cell[:] = [spellings.setdefault(answer.lower(), answer) for answer in cell]
        ticks.update(dict.fromkeys(cell, count))
    lists = [cell for cell, _ in cells if len(set(cell)) > 1]
    opening = {cell[0] for cell, _ in cells} & {answer for cell in lists for answer in cell[1:]}
    closing = {cell[-1] for cell, _ in cells} & {answer for cell in lists for answer in cell[:-1]}
    listed = {answer for cell in lists for answer in cell}
    if separator == " / ":  # it also joins ranges and routes, such as "S / M" and "M / L", whose parts are never alone
        opening = closing = listed & {cell[0] for cell, _ in cells if len(cell) == 1}
    free = sum(ticks[answer] for answer in opening | closing) / max(1, sum(ticks[answer] for answer in listed))
    if not is_asked and (not opening or len(opening | closing) < 2 or free < 0.6):
        return None
    # What a few people wrote in under "Other" is no box.
    least = max(2, sum(rows.values()) // 200)
    answers = [answer for answer, count in ticks.most_common(MOST_ANSWERS) if count >= least]
    if len(answers) < 2 or sum(ticks[answer] for answer in answers) < (0.6 if is_asked else 0.8) * ticks.total():
        return None
    return AnswerList(separator, tuple(answers))


def _split_at_commas(rows: dict[str, int]) -> Cells:
    """Not at those in brackets or numbers. Where some commas have no space after them, only those separate."""
    comma = r"(?!(?<=\d),\d{3}\b),(?![^()]*\))"
    tight = re.compile(comma + r"(?=\S)")
    if 5 * sum(bool(tight.search(text)) for text in rows) >= sum("," in text for text in rows):
        return [([part for part in map(str.strip, tight.split(text)) if part], n) for text, n in rows.items()]
    cells = [([part for part in map(str.strip, re.split(comma, text)) if part], n) for text, n in rows.items()]
    inner = _inner_commas(cells)
    for cell, _ in cells:
        for at in reversed([at for at, pair in enumerate(pairwise(cell)) if pair in inner]):
            cell[at : at + 2] = [f"{cell[at]}, {cell[at + 1]}"]
    return cells


def _inner_commas(cells: Cells) -> set[tuple[str, str]]:
    """The neighbours that are parts of one answer: they hardly ever part, or the second goes on in lower case."""
    uses: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for cell, count in cells:
        uses.update(dict.fromkeys(cell, count))
        pairs.update(dict.fromkeys(pairwise(cell), count))
    bound = {(left, right): count for (left, right), count in pairs.items() if count >= _NEARLY_ALL * uses[right]}
    followed: Counter[str] = Counter()
    for (left, _), count in bound.items():
        followed[left] += count
    inner = {(left, right) for left, right in bound if followed[left] >= _NEARLY_ALL * uses[left]}
    if 10 * sum(count for cell, count in cells if cell and cell[0][0].islower()) < sum(count for _, count in cells):
        going_on = {part for part in uses if _LOWER_CASE.match(part)} - {cell[0] for cell, _ in cells if cell}
        inner |= {pair for pair, count in pairs.items() if pair[1] in going_on and 3 * count > max(uses[pair[1]], 9)}
    return inner
