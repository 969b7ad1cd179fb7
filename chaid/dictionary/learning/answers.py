"""A question's answers as variables, and those of them that a user names by label or by code."""

from dataclasses import replace
from typing import Any

from chaid.dictionary.columns import Categories, Column
from chaid.dictionary.inference.scales import as_labels
from chaid.dictionary.learning.variables import described, levels_of
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.value_map import Tick
from chaid.dictionary.values import Value, as_text, plain
from chaid.dictionary.variable import NO, YES, Variable
from chaid.errors import SettingError, listed, unknown
from chaid.io.names import Names, folded


def answers_of(name: str, column: Column, notes: ColumnNotes) -> Variable:
    """A variable with a category for each of the column's answers, in their order, and labels where it has any."""
    if not isinstance(column, Categories):
        notes = notes.copy()
        column = as_labels(column, notes) if notes.get("codes") else column.categories()
    levels = notes.get("order", column.levels if "codes" in notes else [])
    levels = list(dict.fromkeys([*levels, *levels_of(name, column, notes, "nominal")]))
    return described(name, "nominal", column.kind, notes, levels)


def find_answer(variable: Variable, given: object) -> int | None:
    """Its position among the categories."""
    kind, value = plain(given)
    code = variable.map.look_up(value, kind)
    if (code is None or code >= variable.size) and isinstance(value, str):
        code = variable.positions.get(folded(value))
    return code if code is not None and code < variable.size else None


def positions_of(variable: Variable, given: list[Value], argument: str) -> list[int]:
    """Text that is no answer may be several with commas between them, as on the command line."""
    positions = []
    for item in given:
        is_list = isinstance(item, str) and find_answer(variable, item) is None
        for answer in [part.strip() for part in str(item).split(",")] if is_list else [item]:
            if (position := find_answer(variable, answer)) is None:
                kind, value = plain(answer)
                note = (
                    " That value is read as missing." if variable.map.look_up(value, kind) == variable.missing else ""
                )
                what = f"answer (in {argument}, for column {variable.name!r})"
                raise SettingError(unknown(what, answer, variable.category_names) + note)
            positions.append(position)
    return sorted(set(positions))


def answer_variables(name: str, notes: ColumnNotes) -> list[Variable]:
    """An empty cell has no tick."""
    wording, title = notes.get("label") or name, notes.get("short_label") or notes.get("label") or name
    box = Variable(name, "nominal", "text", (NO, YES), question=title, ticked=YES, blank=NO, source=name)
    labels = {answer: notes.get("value_labels", {}).get(answer, answer) for answer in notes["answers"]}
    return [
        replace(
            box,
            name=f"{name}: {answer}",
            label=f"{wording} - {label}",
            short_label=label if any(map(str.isalpha, label)) else f"{title.rstrip('?:. ')}: {label}",
            tick=Tick(notes["separator"], answer),
        )
        for answer, label in labels.items()
    ]


def any_of(name: str, notes: ColumnNotes, given: list[Any], argument: str) -> Tick:
    """The test for a cell that lists any of the answers that the user names."""
    by_label = {label: answer for answer, label in notes.get("value_labels", {}).items()}
    by_label |= {answer: answer for answer in notes["answers"]}
    answers, chosen = Names(by_label), []
    for text in map(as_text, given):
        for part in [text] if answers.find(text) else text.split(","):
            if (answer := answers.find(part)) is None:
                raise SettingError(unknown(f"answer (in {argument}, for column {name!r})", part, notes["answers"]))
            chosen.append(by_label[answer])
    if not chosen:
        raise SettingError(f"{argument} names none of the answers of {name!r}: {listed(notes['answers'])}.")
    return Tick(notes["separator"], chosen[0], tuple(chosen[1:]))


def ticked_labels(tick: Tick, notes: ColumnNotes) -> tuple[str, ...]:
    return tuple(notes.get("value_labels", {}).get(answer, answer) for answer in (tick.answer, *tick.others))
