"""Find multiple-response columns: those whose cells list several answers, and those that are one tick box."""

from collections import Counter
from typing import Any

import numpy as np

from chaid.dictionary import survey
from chaid.dictionary.columns import Categories
from chaid.dictionary.entry import MULTIPLE, Entry
from chaid.dictionary.missing import without_levels
from chaid.dictionary.notes import ColumnNotes, add_remark
from chaid.dictionary.value_map import Tick
from chaid.dictionary.values import Value, written
from chaid.dictionary.variable import NO, YES
from chaid.errors import DataError, SettingError, unknown

MOST_ANSWERS = 200


def is_answer_list(name: str, column: Categories, notes: ColumnNotes, entry: Entry, weights: np.ndarray | None) -> bool:
    """Whether the cells list answers. If so, the notes get the separator and the answers."""
    texts: list[Any] = column.levels if column.kind == "text" else [written(one, column.kind) for one in column.levels]
    if "separator" not in notes and survey.separators_in(texts):
        counts = column.counts(weights)
        found = survey.find_answer_list(
            name, notes.get("label"), np.array(texts, object)[counts > 0].tolist(), counts[counts > 0]
        )
        if found:
            notes["separator"], notes["answers"] = found.separator, list(found.answers)
    if entry.scale == MULTIPLE:
        _take_given(name, texts, notes, entry)
    elif "separator" not in notes:
        return False
    notes["scale"] = MULTIPLE
    notes["reason"] = "as given" if entry.scale and not entry.is_inferred else "its cells list several answers"
    notes["remarks"] = []  # those on its spellings are of whole cells
    add_remark(notes, "Read as tick boxes, with a yes/no predictor for each answer.")
    return True


def _commonest_separator(texts: list[str]) -> str:
    return max(survey.separators_in(texts), key=lambda mark: sum(mark in text for text in texts), default=";")


def _take_given(name: str, texts: list[str], notes: ColumnNotes, entry: Entry) -> None:
    separator = notes.setdefault("separator", _commonest_separator(texts))
    parts = Counter(part for text in texts for part in map(str.strip, text.split(separator)) if part)
    found = notes.get("answers") or list({part.lower(): part for part in sorted(parts)}.values())
    notes["answers"] = [str(level) for level in entry.levels] if entry.levels else found
    if len(notes["answers"]) > MOST_ANSWERS:
        raise DataError(
            f"Column {name!r} lists over {MOST_ANSWERS} different answers. Give those to use as its levels."
        )
    for answer in () if entry.is_inferred else entry.levels or ():
        if not any(Tick(separator, str(answer)).is_in(texts)):
            raise SettingError(unknown(f"level (in the dictionary, for column {name!r})", answer, found))


def as_box(name: str, column: Categories, notes: ColumnNotes) -> Categories:
    """A column that is one box gets the levels No and Yes, in place of such as "Selected". Any other is left alone."""
    title = notes.get("short_label") or notes.get("label") or name
    box = survey.find_tick_box(title, list(map(str, dict.fromkeys(column.levels)))) if len(column.levels) <= 6 else None
    # "Married" beside "Not married" reads well as it is, unless it is one of a set.
    if box is None or (box.item != title and "question" not in notes):
        return column
    if not box.unticked and column.codes.min(initial=0) >= 0:  # it has one value, and is never blank
        return column
    states: dict[Value, Value] = {text: YES if text in box.ticked else NO for text in (*box.unticked, *box.ticked)}
    column = without_levels(column, notes, set(column.levels) - set(states))
    spellings = {text: states[level] for text, level in notes.get("spellings", {}).items() if level in states}
    notes["spellings"] = spellings | {str(level): state for level, state in states.items()}
    notes["codes"] = [(code, states[label]) for code, label in notes.get("codes", ()) if label in states]
    if not box.unticked:  # once it is read, a missing code cannot be told from a box that was left blank
        notes["codes"] += [(code, NO) for code in notes.pop("missing_codes", ()) if code != ""]
        notes["blank_is_no"] = True
        notes.pop("missing_ranges", None)
    notes.update({"is_box": True, "scale": "nominal", "order": [NO, YES], "reason": "a tick box"})
    if box.item != title:
        notes["short_label"] = box.item
    codes = column.renumbered([int(states[level] == YES) for level in column.levels], -1 if box.unticked else 0)
    return Categories([NO, YES], codes, "text", declared=True)
