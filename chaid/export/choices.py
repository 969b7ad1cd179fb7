"""Each split as tests on a raw column, in the shape that scoring code wants: some tests, and an "otherwise"."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field

from chaid.encoding.values import Value
from chaid.encoding.variable import Variable
from chaid.export.forms import Forms, Range
from chaid.tree.conditions import Condition
from chaid.tree.tree import Tree


@dataclass
class Span:
    """The values with above < value <= at_most, apart from the gaps. None is no bound."""

    above: float | None
    at_most: float | None
    gaps: list[Range]


@dataclass
class Match:
    """A row goes to `child` if any part holds. No row meets two matches of one choice."""

    child: int
    texts: list[str] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    span: Span | None = None
    missing: bool = False  # the system's own missing value, or a number in one of the forms' gaps


@dataclass
class Choice:
    """`otherwise` takes what cannot be listed: unseen categories, or every kind of missing value beside spans."""

    forms: Forms
    matches: list[Match]
    otherwise: int


def choices_of(tree: Tree, forms_of: Callable[[Variable], Forms]) -> dict[int, Choice]:
    """The choice at each node that splits, breadth first."""
    forms = {variable: forms_of(variable) for variable in tree.routes.variables}
    choices = {}
    for node in tree.nodes:
        if node.split is not None:
            variable = node.split.variable
            choose = _by_lookup if variable.edges is None else _by_size
            choices[node.number] = choose(forms[variable], {child: tree.conditions[child] for child in node.children})
    return choices


def _by_lookup(forms: Forms, conditions: dict[int, Condition]) -> Choice:
    matches = {child: Match(child, missing=c.missing) for child, c in conditions.items() if not c.unseen}
    homes: dict[Value | None, Match] = {None: match for match in matches.values() if match.missing}
    homes |= {value: match for child, match in matches.items() for value in conditions[child].values}
    for text, meaning in forms.texts.items():
        if meaning in homes:
            homes[meaning].texts.append(text)
    for value, meaning in forms.values.items():
        if meaning in homes:
            homes[meaning].values.append(value)
    return Choice(forms, list(matches.values()), next(child for child in conditions if child not in matches))


def _by_size(forms: Forms, conditions: dict[int, Condition]) -> Choice:
    matches = []
    for position, (child, condition) in enumerate(conditions.items()):
        gaps = [(low, high) for low, high in forms.gaps if condition.above < high and low <= condition.at_most]
        at_most = condition.at_most if condition.at_most < math.inf else None
        matches.append(Match(child, span=Span(condition.above if position else None, at_most, gaps)))
    tops = [condition.at_most for condition in conditions.values()]
    for text, meaning in forms.texts.items():
        if meaning is not None:
            matches[bisect_left(tops, float(meaning))].texts.append(text)
    otherwise = next(child for child, condition in conditions.items() if condition.missing)
    return Choice(forms, [match for match in matches if match.child != otherwise], otherwise)


def unnested(choices: dict[int, Choice]) -> tuple[dict[int, int], dict[int, int]]:
    """For each split, the child whose tests can follow its own at the same level, and the levels that it then needs.

    Once the other children are ruled out, the last needs no test and no block of its own. Giving that place to the
    child that would nest deepest keeps the levels to log2 of the leaves, however deep the tree.
    """
    last: dict[int, int] = {}
    levels: dict[int, int] = {}
    for number, choice in reversed(choices.items()):
        children = [choice.otherwise, *(match.child for match in choice.matches)]
        first, second, *_ = sorted(children, key=lambda child: -levels.get(child, 0))
        last[number], levels[number] = first, max(levels.get(first, 0), levels.get(second, 0) + 1)
    return last, levels
