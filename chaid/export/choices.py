"""Each split as tests on the raw column, worked out from its value map. Scoring code is written from them.

`ValueMap.code` tries the exact text, then its key, then the value, and so on. A `Choice` has the same steps in the same
order, without those that make no difference to where a row goes.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from chaid.dictionary.parsing import NO_VALUE
from chaid.dictionary.value_map import ValueMap, match_key
from chaid.dictionary.values import Value, parsed
from chaid.dictionary.variable import Variable
from chaid.tree.tree import BaseTree

NUMERAL = re.compile(r" *[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)? *", re.IGNORECASE)  # what every engine reads
# What some engine may read as a number, a time or a truth value
ANY_VALUE = re.compile(r"(?i)[-+:.,\setz$£€(]*[0-9][-+:.,\setz$£€%)0-9]*|[-+]?inf(inity)?|true|false")


class Test(NamedTuple):
    """The column's text, key or value is among the operands; or its value is within them, at most the one, or absent.

    The key of a missing value is "". Text that is no number has no value. `ticked` looks for its operand in the list.
    """

    kind: Literal["text", "key", "ticked", "value", "range", "no_value", "at_most"]
    operands: tuple[Any, ...] = ()


class Clause(NamedTuple):
    test: Test | None  # None is always true
    unless: list[Test]


@dataclass
class Choice:
    """The first test that a row passes gives its outcome, such as a child node."""

    variable: Variable
    map: ValueMap
    steps: list[tuple[Test, int]]
    otherwise: int

    @property
    def outcomes(self) -> list[int]:
        """In the order of their last steps."""
        return list(dict.fromkeys([self.otherwise, *(outcome for _, outcome in reversed(self.steps))]))[::-1]

    def branches(self, last: int) -> list[tuple[int, list[Clause]]]:
        """The same for code that can name each outcome only once: if any of these clauses, else if ..., else `last`."""
        steps: list[tuple[Test | None, int]] = [*self.steps, (None, self.otherwise)]
        later, branches = set(self.outcomes), []
        for outcome in (outcome for outcome in self.outcomes if outcome != last):
            later.remove(outcome)
            clauses = [
                Clause(test, [early for early, other in self.steps[:at] if other in later and _overlap(early, test)])
                for at, (test, own) in enumerate(steps)
                if own == outcome
            ]
            branches.append((outcome, clauses))
        return branches


def _overlap(early: Test, late: Test | None) -> bool:
    """Whether a row could pass both."""
    if late is None or early.kind == late.kind:
        return late is None or early.kind in ("range", "at_most")
    if early.kind in ("text", "key"):
        return late.kind in ("key", "ticked", "no_value") or any(map(ANY_VALUE.fullmatch, early.operands))
    if late.kind == "at_most":
        return early.kind != "no_value" and min(early.operands) <= late.operands[0]
    return late.kind != "no_value"


def choices_of(tree: BaseTree, adapt: Callable[[ValueMap], ValueMap]) -> dict[int, Choice]:
    """The choice of a child at each node that splits, breadth first. `adapt` fits a value map to the system."""
    maps = {variable: adapt(variable.map) for variable in tree.routes.variables}
    return {fork.node: choice_of(fork.variable, maps[fork.variable], fork.children) for fork in tree.routes.forks}


def choice_of(variable: Variable, map: ValueMap, outcomes: Sequence[int]) -> Choice:
    """`outcomes` has one for each code."""
    if map.tick:
        answer = map.tick.answer
        steps = [(Test("key", ("",)), outcomes[map.blank]), (Test("ticked", (map.tick.needle,)), outcomes[1])]
        steps += [(Test("key", (f"{answer}.0",)), outcomes[1])] * answer.isdecimal()  # in a column of floats
        return Choice(variable, map, [step for step in steps if step[1] != outcomes[0]], outcomes[0])

    def unlisted(value: Any) -> int:
        if any(low <= value <= high for low, high in map.missing_ranges):
            return outcomes[map.missing]
        return outcomes[map.other if map.edges is None else bisect_left(map.edges, float(value))]

    def needs_no_key(key: str, outcome: int) -> bool:
        if map.kind == "number" and NUMERAL.fullmatch(key) and (number := parsed(key, "number")) is not None:
            by_number = outcomes[map.values[number]] if number in map.values else unlisted(number)
            return outcome == by_number and not is_long(number)
        return outcome == outcomes[map.word] and not (by_value and ANY_VALUE.search(key))

    otherwise = outcomes[map.other if map.edges is None else len(map.edges)]
    by_value = _listed(
        "value", ((v, outcomes[code]) for v, code in map.values.items() if outcomes[code] != unlisted(v))
    )
    if map.edges is not None or outcomes[map.missing] != otherwise:
        by_value += [(Test("range", bounds), outcomes[map.missing]) for bounds in map.missing_ranges]
    if outcomes[map.word] != otherwise:
        by_value.append((Test("no_value"), outcomes[map.word]))
    for edge, (below, above) in zip(map.edges or (), pairwise(outcomes), strict=False):
        by_value += [(Test("at_most", (edge,)), below)] * (below != above)

    keys = {"": map.blank, **map.keys} | ({"nan": map.keys.get("nan", map.blank)} if map.values else {})
    # Python alone lowers a last Σ to ς, and İ to two letters.
    keys = {key.replace("ς", "σ"): code for key, code in keys.items()} | keys
    exact = [
        (text, outcomes[code])
        for text, code in map.texts.items()
        if (key := match_key(text)) not in keys or outcomes[keys[key]] != outcomes[code] or "İ" in text
    ]
    needed = ((key, outcomes[code]) for key, code in keys.items() if not needs_no_key(key, outcomes[code]))
    return Choice(variable, map, [*_listed("text", exact), *_listed("key", needed), *by_value], otherwise)


def _listed(kind: Literal["text", "key", "value"], pairs: Iterable[tuple[Value, int]]) -> list[tuple[Test, int]]:
    groups = defaultdict(list)
    for operand, outcome in pairs:
        groups[outcome].append(operand)
    return [(Test(kind, tuple(groups[outcome])), outcome) for outcome in sorted(groups)]


def for_tables(map: ValueMap, labels: bool) -> ValueMap:
    """For a column of unknown type. What could be a code or another code's label is a label only with `labels`."""
    if map.kind == "boolean":  # engines agree on a truth value's text, and not on its number
        return replace(map, keys={"nan": map.blank, **map.keys}, values={}, other=map.word)
    if labels or map.is_text or map.kind != "number":
        return map

    def is_code(text: str) -> bool:
        number: Any = parsed(text, "number") if NUMERAL.fullmatch(text) else None
        ranges = map.missing_ranges if map.edges is None else [(number, number)]
        return number is not None and (number in map.values or any(low <= number <= high for low, high in ranges))

    texts, keys = ({text: code for text, code in known.items() if not is_code(text)} for known in (map.texts, map.keys))
    return replace(map, texts=texts, keys=keys)


def capitals(map: ValueMap) -> dict[str, str]:
    """The letters past ASCII that a key may have been lowered from, for engines that lower only ASCII."""
    letters = sorted({*"".join([*map.keys, map.tick.needle if map.tick else ""]).replace("ς", "σ")})
    return {c.upper(): c for c in letters if not c.isascii() and c.upper() != c and c.upper().lower() == c}


def labels_with_digits(map: ValueMap) -> list[str]:
    """Keys such as "85+" and "#div/0!". Among numbers, any other text with a digit is an error, as "12 kg" is."""
    keys = dict.fromkeys([*map.keys, *NO_VALUE])
    return [key for key in keys if re.search("[0-9]", key) and not NUMERAL.fullmatch(key)]


def is_long(value: Any) -> bool:
    """Whether it is a whole number that a double could not tell from the next."""
    return abs(value) >= 2**53 and (isinstance(value, int) or abs(value) < 2**64)


def comparison(edge: float) -> tuple[str, float]:
    """The sign and bound for `at_most`. An edge just below 250 is "< 250", since few systems read all its digits."""
    above = math.nextafter(edge, math.inf) + 0
    is_just_below = (above.is_integer() and edge % 1 > 0) or len(repr(above)) < len(repr(edge)) - 4
    return ("<", above) if is_just_below else ("<=", edge)
