"""A target that counts some answers together: a top or bottom box, any list of answers, or the Net Promoter Score."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from chaid.dictionary import survey
from chaid.dictionary.columns import Column
from chaid.dictionary.entry import MULTIPLE
from chaid.dictionary.inference.request import NetChoice
from chaid.dictionary.learning.answers import answers_of, any_of, positions_of, ticked_labels
from chaid.dictionary.learning.targets import cost_matrix
from chaid.dictionary.learning.variables import described
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.target import Net, Target
from chaid.dictionary.values import Value, joined, parsed
from chaid.dictionary.variable import Variable, scale_of
from chaid.errors import SettingError, listed
from chaid.io.options import as_list

BOX = re.compile(r"\s*(?:(top|bottom)[ _-]?(\d*)(?:[ _-]?box)?|(t|b)(\d+)b)\s*", re.IGNORECASE)
REST = "Other answers"
MOST_ANSWERS = 200
MOST_NAMED = 3  # a net of more answers is called by its size
NPS_SCORES = (-100,) * 7 + (0,) * 2 + (100,) * 2  # of each point from 0 to 10


def net_target(name: str, column: Column, notes: ColumnNotes, net: NetChoice, scores: Any, costs: Any) -> Target:
    """The column has all the rows, so that a net is the same in any base."""
    if scores is not None:
        raise SettingError(f"scores are for an ordinal target, but {name!r} is taken as a net.")
    if notes.get("scale") == MULTIPLE:
        tick = any_of(name, notes, as_list(net), "net")
        variable = replace(described(name, "nominal", "text", notes), tick=tick, value_labels={})
        return _two_classes(variable, Net("Net", ticked_labels(tick, notes)), costs)
    answers = answers_of(name, column, notes)
    if answers.size > MOST_ANSWERS:
        raise SettingError(f"A net is for a question with a list of answers, but {name!r} has {answers.size:,} values.")
    if isinstance(net, str) and net.strip().lower() == "nps":
        if costs is not None:
            raise SettingError("costs are for a target with classes, but a Net Promoter Score is a mean.")
        return Target(_nps(answers), net=Net("Net Promoter Score", is_nps=True))
    if box := BOX.fullmatch(net) if isinstance(net, str) else None:
        is_top, size = (box[1] or box[3]).lower()[0] == "t", int(box[2] or box[4] or 1)
        ranked = _low_to_high(answers, column, notes)
        if not 0 < size < len(ranked):
            raise SettingError(f"net={net!r} needs 1 to {len(ranked) - 1} of the {len(ranked)} answers of {name!r}.")
        chosen = ranked[-size:] if is_top else ranked[:size]
        title = f"{'Top' if is_top else 'Bottom'} {f'{size} ' if size > 1 else ''}box"
    else:
        chosen, title = positions_of(answers, as_list(net), "net"), "Net"
        if not 0 < len(chosen) < answers.size:
            raise SettingError(f"A net must hold some of the answers of {name!r}: {listed(answers.category_names)}.")
    counted = Net(title, tuple(answers.category_names[at] for at in chosen))
    outside, inside = _class_names(counted)
    results = [inside if at in chosen else outside for at in range(answers.size)]
    return _two_classes(_recoded(answers, results, outside), counted, costs)


def _class_names(net: Net) -> tuple[str, str]:
    inside = f"Any of {len(net.answers)} answers" if net.name == "Net" else net.name
    inside = joined(net.answers, "or") if len(net.answers) <= MOST_NAMED else inside
    return REST if REST not in net.answers else f"Not {inside}", inside


def _two_classes(variable: Variable, net: Net, costs: Any) -> Target:
    variable = replace(variable, categories=_class_names(net))
    return Target(variable, None, None if costs is None else cost_matrix(costs, variable, [0, 1]), net)


def top_of(variable: Variable) -> int | None:
    """The position of the highest category by its meaning, if the categories are a known scale."""
    order = survey.find_order(variable.category_texts, coded=True)
    return variable.category_texts.index(order.levels[-1]) if order else None


def _low_to_high(answers: Variable, column: Column, notes: ColumnNotes) -> list[int]:
    """By meaning, since many files code the best answer as 1."""
    names = answers.category_texts
    is_ordered = answers.kind != "text" or scale_of(column, notes) != "nominal"
    order = (
        survey.find_order(names, is_ordered or "codes" in notes or "order" in notes) if answers.kind == "text" else None
    )
    if order and not order.non_answers:
        return [names.index(level) for level in order.levels]
    if is_ordered:
        return list(range(answers.size))
    raise SettingError(
        f"The answers of {answers.name!r} have no order, so it has no top or bottom. Give their order in scales or "
        f"the dictionary, or give the net as a list of them: {listed(names, 12)}."
    )


def _recoded(answers: Variable, results: Sequence[Value], rest: Value | None = None) -> Variable:
    """A variable that takes every raw form of each answer to its result."""
    result_of = dict(zip(answers.categories, results, strict=True))
    spellings = {text: result_of[level] for text, level in answers.spellings.items()}
    codes = {code: result_of[level] for code, level in answers.codes}
    if answers.kind == "number":
        codes |= result_of
    else:
        spellings |= dict(zip(answers.category_texts, results, strict=True))
    whole = [code for code in codes if isinstance(code, int)]
    if rest is not None and answers.kind == "number" and whole and max(whole) <= MOST_ANSWERS:
        points = (point for point in range(max(whole)) if answers.map.value_code(point) == answers.unseen)
        codes |= dict.fromkeys(points, rest)  # the points of the scale that nobody chose this time
    return replace(
        answers, kind="text", spellings=spellings, codes=tuple(codes.items()), non_answers=(), value_labels={}
    )


def _nps(answers: Variable) -> Variable:
    """Its points are the numbers in the labels, else the places on a scale of eleven, else the codes."""
    names, code_of = answers.category_texts, {level: code for code, level in answers.codes}
    order = survey.find_order(names, bool(code_of)) if answers.kind == "text" else None
    points: list[Value | None]
    if order and order.points and not order.non_answers and max(order.points) <= 10:
        points = [order.points[order.levels.index(name)] for name in names]
    elif None in (points := [parsed(name, "number") for name in names]) and len(names) == len(NPS_SCORES):
        points = [(order.levels if order and not order.non_answers else names).index(name) for name in names]
    elif None in points:
        points = [code_of.get(level) for level in answers.categories]
    off_scale = [name for name, point in zip(names, points, strict=True) if point not in range(len(NPS_SCORES))]
    if off_scale or max(int(point or 0) for point in points) <= 7:
        raise SettingError(
            f"A Net Promoter Score needs answers from 0 to 10, but {answers.name!r} has "
            f"{listed(off_scale or names, 12)}. Make any other codes missing."
        )
    variable = _recoded(answers, [NPS_SCORES[int(point or 0)] for point in points])
    is_own_point = all(
        code_of.get(level, point) == point for level, point in zip(answers.categories, points, strict=True)
    )
    codes = tuple(enumerate(NPS_SCORES)) if is_own_point else variable.codes
    return replace(variable, scale="continuous", kind="number", categories=(), codes=codes)
