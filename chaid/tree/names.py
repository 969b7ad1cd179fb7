"""A tree's segments, with the number and the name that each has in every output."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from chaid.dictionary.values import joined
from chaid.dictionary.variable import Variable
from chaid.tree.bands import CURRENCIES
from chaid.tree.conditions import Condition
from chaid.tree.tree import BaseTree
from chaid.tree.wording import (
    NOT_KNOWN,
    category_names,
    isolated,
    plain_branch,
    plain_phrase,
    plain_title,
    quoted,
    titled,
)

SEPARATOR = " · "
SHORT_NAME, LONGEST_NAME = 60, 100  # characters. A name is longer only where it must be, to be whole or distinct
MOST_OF_THEM = 0.75  # of the cases that a shortened name describes, about this share must be in the segment
SUBGROUP = " (subgroup)"
LONGEST_LIST, MOST_LISTED = 40, 3  # characters, and categories
SHORT_TITLE = 20
MONEY = "\0money"  # stands for the categories of any column that has bands of money
MINOR = 0.25  # a name passes over non-answers that are less than this share of its branch
# An answer in these words alone means nothing without its question.
VAGUE = frozenset(
    """a above agree all almost always and any applicable at average bad below better big bit both daily day days
    definitely difficult disagree dissatisfied don't easy eight every excellent extremely fair fairly false few five
    four frequently good great half high hour hours important in know large least less likely little long lot low
    major many maybe medium mid middle minor minutes moderate moderately month monthly months more most much nearly
    nein neither neutral never new nine no non none nor normal not occasionally of off often old on once one or
    other others oui over own per poor probably quite rarely regularly same satisfied seldom seven several short six
    slightly small some sometimes somewhat strongly sure ten than the three time times to too true twice two under
    unknown unlikely unsure up usually very week weekly weeks well worse year yearly years yes
    """.split()  # noqa: SIM905
)


class Segment(NamedTuple):
    """A leaf, or all the leaves to which the analyst gave one name."""

    number: int  # its rank, from 1
    name: str
    nodes: tuple[int, ...]
    is_named: bool  # by the analyst


class _Part(NamedTuple):
    text: str
    effect: float  # how far it moves the rate or mean
    share: float  # of the cases before it, that it keeps


# Naming reads every node, and one report asks for the segments many times.
_segments = WeakKeyDictionary[BaseTree, tuple[Segment, ...]]()


def segments_of(tree: BaseTree) -> tuple[Segment, ...]:
    """From the highest rate of the focus, or the highest mean, down."""
    if tree not in _segments:
        members, names = list(tree.members.values()), _leaf_names(tree)
        order = np.argsort(-tree.response.value(tree.segment_sums), kind="stable").tolist()
        ranked = enumerate((members[at] for at in order), 1)
        _segments[tree] = tuple(Segment(rank, names[nodes[0]], nodes, nodes[0] in tree.names) for rank, nodes in ranked)
    return _segments[tree]


def segment_names(tree: BaseTree) -> dict[int, str]:
    """The name of each leaf's segment, in the order of the leaves."""
    return dict(sorted((leaf, segment.name) for segment in segments_of(tree) for leaf in segment.nodes))


def _leaf_names(tree: BaseTree) -> dict[int, str]:
    """The analyst's, or else one that is made from its conditions."""
    parts = _name_parts(tree)
    names = {node: _name(own) for node, own in parts.items() if node not in tree.names}
    names |= {node: _joined(parts[node]) for node in _repeated(names, tree)}
    names |= {node: f"{names[node]} (node {node})" for node in _repeated(names, tree)}
    return {node: tree.names.get(node) or names[node] for node in parts}


def _repeated(names: dict[int, str], tree: BaseTree) -> list[int]:
    uses = Counter([*names.values(), *set(tree.names.values())])
    return [node for node, name in names.items() if uses[name] > 1]


def _name(parts: list[_Part]) -> str:
    """Its conditions, less those that most cases meet anyway. If others must go too, the name says so."""
    kept, covered = list(parts), 1.0
    for part in sorted(parts[:-1], key=lambda part: -part.share):  # without the last, it would name its siblings too
        if len(_joined(kept)) > SHORT_NAME and covered * part.share >= MOST_OF_THEM:
            kept.remove(part)
            covered *= part.share
    if len(_joined(kept)) <= LONGEST_NAME or len(kept) <= 2:
        return _joined(kept)
    first, *others = sorted(kept[:-1], key=lambda part: -part.effect)
    chosen = [kept[-1], first]
    for part in others:
        if len(_joined([*chosen, part]) + SUBGROUP) <= LONGEST_NAME:
            chosen.append(part)
    return _joined([part for part in kept if part in chosen]) + SUBGROUP


def _joined(parts: list[_Part]) -> str:
    return SEPARATOR.join(part.text for part in parts) or "Everyone"


def _name_parts(tree: BaseTree) -> dict[int, list[_Part]]:
    """For each leaf, a few words for each column that its rule uses, with the column of its own branch last."""
    has_answer = Counter(name for variable in tree.schema.predictors for name in _answers(variable))
    values = tree.response.value(tree.sums).tolist()
    weights = tree.family.weight(tree.sums).tolist()
    parts: list[dict[tuple[str, bool], _Part]] = [{}]
    for node in tree.nodes[1:]:
        parent, condition = tree.nodes[node.parent or 0], tree.branch(node.number)
        text = _part(condition, parent.split.sizes if parent.split else (), node.n, has_answer)
        own = dict(parts[parent.number])
        earlier = own.pop(condition.subject, _Part("", 0.0, 1.0))
        effect, share = abs(values[node.number] - values[parent.number]), weights[node.number] / weights[parent.number]
        parts.append(own | {condition.subject: _Part(text, earlier.effect + effect, earlier.share * share)})
    return {leaf.number: list(parts[leaf.number].values()) for leaf in tree.leaves}


def _part(condition: Condition, sizes: tuple[int, ...], cases: int, has_answer: Counter[str]) -> str:
    variable, title = condition.variable, plain_title(condition.variable)
    if condition.is_only_missing:
        return titled(title, NOT_KNOWN)
    condition = _without_minor_non_answers(condition, sizes or (0,) * (variable.size + 1), cases)
    if variable.scale == "continuous":
        label = plain_branch(condition)
        reads_on = quoted(title) == title and title[-1].isalpha() and not label.replace(",", "").isdigit()
        return f"{title} {label[0].lower()}{label[1:]}" if reads_on else titled(title, label)
    if variable.ticked is not None:
        return plain_phrase(condition)
    label, values = plain_branch(condition), category_names(condition)
    if not variable.ordered and len(values) > 1 and (len(values) > MOST_LISTED or len(label) > LONGEST_LIST):
        label, values = _short_list(condition)
    if has_answer[MONEY] == 1 and _is_money(variable):
        return label
    speaks_for_itself = variable.kind == "text" and any(has_answer[v] == 1 and not _is_vague(v) for v in values[:1])
    needs_title = not speaks_for_itself or (variable.ordered and len(title) <= SHORT_TITLE)
    return titled(title, label) if needs_title else label


def _without_minor_non_answers(condition: Condition, sizes: tuple[int, ...], cases: int) -> Condition:
    """With the categories of a nominal column from the largest down, and non-answers last."""
    variable = condition.variable
    size = {value: sizes[variable.category_codes[value]] for value in condition.trained_values}
    vague = _non_answers(variable)
    values = [value for value in size if value not in vague or size[value] >= MINOR * cases] or list(size)
    if not variable.ordered:
        values.sort(key=lambda value: (value in vague and size[value] < cases / 2, -size[value]))
    missing = condition.trained_missing and sizes[-1] >= MINOR * cases
    return replace(condition, trained_values=tuple(values), trained_missing=missing)


def _non_answers(variable: Variable) -> set[object]:
    return {*variable.non_answers, *(variable.categories[-1:] if variable.pooled else ())}


def _short_list(condition: Condition) -> tuple[str, list[str]]:
    """What the branch leaves out, if that is little, or else its largest categories. Also the categories named."""
    variable, own = condition.variable, category_names(condition)
    passed_over = {*condition.trained_values, *_non_answers(variable)}
    pairs = zip(variable.categories, variable.category_names, strict=True)
    others = [name for value, name in pairs if value not in passed_over]
    if len(own) > len(others) > 0 and len(others) <= 2 and len("".join(others)) <= LONGEST_LIST:
        return f"Other than {joined(list(map(isolated, others)), 'or')}", others
    if len(own) == 2:
        return plain_branch(condition), own
    most = 3 if len(own) > 3 and len("".join(own[:2])) <= LONGEST_LIST - 10 else 2
    return plain_branch(condition, most), own[: most - 1]


def _answers(variable: Variable) -> tuple[str, ...]:
    return (MONEY,) if _is_money(variable) else variable.category_names


def _is_money(variable: Variable) -> bool:
    """Bands of money need no title, unless two columns have them."""
    return (
        variable.ordered
        and variable.size > 1
        and bool(re.search(f"[{CURRENCIES}]", "".join(variable.category_names[:2])))
    )


def _is_vague(answer: str) -> bool:
    words = re.findall(r"[^\W\d]+(?:'t)?", answer.lower())
    return all(len(word) < 3 or word in VAGUE for word in words) or words[0] in ("no", "not", "none", "other")
