"""From `where` to the filters of the base."""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from chaid.dictionary.columns import Column
from chaid.dictionary.entry import MULTIPLE
from chaid.dictionary.frames import Frame
from chaid.dictionary.inference.request import Where
from chaid.dictionary.learning.answers import (
    answer_variables,
    answers_of,
    any_of,
    find_answer,
    positions_of,
    ticked_labels,
)
from chaid.dictionary.learning.variables import continuous_variable, described
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.selection import Filter
from chaid.dictionary.values import KIND_NAMES, Value, converted, joined, parsed, plain, written
from chaid.dictionary.variable import Variable, scale_of
from chaid.errors import SettingError, listed, unknown
from chaid.io.names import Names
from chaid.io.options import as_list

SIGN = re.compile(r"\s*(>=|<=|!=|<>|==|[=<>≥≤≠])\s*")
SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≥": ">=", "≤": "<="}
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SHOWN = {"<=": "≤", ">=": "≥"}


class Criterion(NamedTuple):
    column: str
    sign: str | None  # None where the value may start with one, as in ">= 18"
    value: Any


def criteria_of(where: Where | None, frame: Frame) -> list[Criterion]:
    if isinstance(where, Mapping):
        return [criterion for column, given in where.items() for criterion in _given(frame.name_of(column), given)]
    criteria: dict[object, Criterion] = {}
    for criterion in (_typed(text, frame) for text in as_list(where)):
        key = criterion if criterion.sign in COMPARISONS else criterion[:2]
        if key in criteria and criterion.sign not in COMPARISONS:  # one column's answers add up
            criterion = criterion._replace(value=[*as_list(criteria[key].value), criterion.value])
        criteria[key] = criterion
    return list(criteria.values())


def _given(column: str, given: Any) -> Iterator[Criterion]:
    if not isinstance(given, Mapping):
        yield Criterion(column, None if isinstance(given, str) else "=", given)
        return
    for sign, value in given.items():
        if not SIGN.fullmatch(str(sign)):
            raise SettingError(
                unknown(f"comparison (in where, for column {column!r})", sign, ["=", "!=", *COMPARISONS])
            )
        yield Criterion(column, SPELLINGS.get(sign.strip(), sign.strip()), value)


def _typed(text: Any, frame: Frame) -> Criterion:
    """A column's name may itself hold a sign, so the first that follows a name counts."""
    signs = list(SIGN.finditer(text)) if isinstance(text, str) else []
    if not signs:
        raise SettingError(f"where must be a dict such as {{'Wave': 1}}, or text such as 'Age>=18', not {text!r}.")
    names = Names(frame.names)
    sign = next((sign for sign in signs if names.find(text[: sign.start()])), signs[0])
    return Criterion(frame.name_of(text[: sign.start()].strip()), SPELLINGS.get(sign[1], sign[1]), text[sign.end() :])


def filter_of(criterion: Criterion, column: Column, notes: ColumnNotes) -> Filter:
    """The column has all the rows. A missing value meets no criterion, unless None is asked for."""
    name, sign, value = criterion
    is_list, is_worded = notes.get("scale") == MULTIPLE, column.kind in ("text", "boolean") or "value_labels" in notes
    answers = answers_of(name, column, notes) if is_worded and not is_list else None
    if sign is None:  # an answer such as "<25" is no comparison
        found = None if answers and find_answer(answers, value) is not None else SIGN.match(value)
        sign, value = (SPELLINGS.get(found[1], found[1]), value[found.end() :]) if found else ("=", value)
    if is_list:
        return _ticked(name, notes, sign, value)
    if sign in COMPARISONS and answers is None:
        return _limited(continuous_variable(name, column, notes), sign, value)

    given = [item for item in as_list(value) if pd.isna(item) is not True]
    wants_missing, is_negated = value is None or len(given) < len(as_list(value)), sign == "!="
    if answers is None:
        variable, chosen = _numbers(name, column, notes, given)
    else:
        is_compared = sign in COMPARISONS
        positions = (
            _compared(answers, column, notes, sign, value) if is_compared else positions_of(answers, given, "where")
        )
        chosen = {answers.categories[at]: answers.category_names[at] for at in positions}
        variable = _only(answers, list(chosen), notes)
    keeps = [(level in chosen) != is_negated for level in variable.categories]
    text = _worded(variable.title, [*chosen.values(), *["missing"] * wants_missing], is_negated)
    return Filter(variable, (*keeps, wants_missing and not is_negated, is_negated), text)


def _limited(variable: Variable, sign: str, value: Any) -> Filter:
    limit = _number(variable, value)
    edge = float(limit) if sign in ("<=", ">") else float(np.nextafter(float(limit), -np.inf))
    text = f"{variable.title} {SHOWN.get(sign, sign)} {written(limit, variable.kind)}"
    return Filter(replace(variable, bin_edges=(edge,)), (sign[0] == "<", sign[0] == ">", False, False), text)


def _numbers(name: str, column: Column, notes: ColumnNotes, given: list[Any]) -> tuple[Variable, dict[Value, str]]:
    """A variable with just the given numbers as its categories, and what each is called."""
    numbers, chosen = continuous_variable(name, column, notes), {}
    labels = {number: label for label, number in numbers.spellings.items()}
    for item in given:
        for part in item.split(",") if isinstance(item, str) and item not in numbers.spellings else [item]:
            number = _number(numbers, part)
            chosen[number] = labels.get(number) or written(number, column.kind)
    spellings = {labels[number]: number for number in chosen if number in labels}
    return replace(described(name, "nominal", column.kind, notes, list(chosen)), spellings=spellings), chosen


def _number(variable: Variable, given: Any) -> Value:
    kind, value = plain(given)
    label = Names(variable.spellings).find(value) if kind == "text" else None
    if (number := converted(value, kind, variable.kind)) is None and label is None:
        raise SettingError(
            f"where gives {given!r} for column {variable.name!r}, which holds {KIND_NAMES[variable.kind]}."
        )
    return variable.spellings[label or ""] if number is None else number


def _compared(answers: Variable, column: Column, notes: ColumnNotes, sign: str, value: Any) -> list[int]:
    """A number is compared with stored codes or with numerals, and an answer with the others in their order."""
    limit = parsed(str(value), "number")
    code_of = {level: code for code, level in answers.codes if not isinstance(code, str)}
    numbers: list[Any] = [code_of.get(level, parsed(str(level), "number")) for level in answers.categories]
    if limit is not None and None not in numbers:
        return [at for at, number in enumerate(numbers) if COMPARISONS[sign](number, limit)]
    if scale_of(column, notes) == "nominal" and "order" not in notes:
        raise SettingError(
            f"where compares column {answers.name!r} with {value!r}, but its answers have no order. "
            f"List those that you want: {listed(answers.category_names, 12)}."
        )
    place = positions_of(answers, [value], "where")[0]
    return [at for at in range(answers.size) if COMPARISONS[sign](at, place)]


def _only(answers: Variable, chosen: list[Value], notes: ColumnNotes) -> Variable:
    """Without the other answers, which the model has no need to hold, but for any that would then pass as chosen."""
    if "codes" in notes:
        return answers
    variable = described(answers.name, "nominal", answers.kind, notes, chosen)
    alike = [level for level in answers.categories if variable.map.look_up(level, answers.kind) in range(variable.size)]
    return described(answers.name, "nominal", answers.kind, notes, alike)


def _ticked(name: str, notes: ColumnNotes, sign: str, value: Any) -> Filter:
    if sign in COMPARISONS:
        raise SettingError(f"Column {name!r} lists several answers in a cell, so where cannot compare it.")
    tick, box = any_of(name, notes, as_list(value), "where"), answer_variables(name, notes)[0]
    text = _worded(box.question or name, [*ticked_labels(tick, notes)], sign == "!=")
    return Filter(replace(box, name=name, tick=tick), (sign == "!=", sign == "=", False, False), text)


def _worded(title: str, answers: list[str], is_negated: bool) -> str:
    lead = title if title.endswith("?") else title.rstrip(":") + ":"
    return f"{lead} {'not ' * is_negated}{joined(answers, 'or') or 'no answer'}"
