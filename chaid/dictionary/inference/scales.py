"""A column's scale and the order of its levels: as the user declares them, as the file does, or from their wording."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from chaid.dictionary import survey
from chaid.dictionary.columns import Categories, Column, Numbers
from chaid.dictionary.entry import FROM_SCALES, Entry
from chaid.dictionary.missing import without_levels, without_numbers
from chaid.dictionary.notes import ColumnNotes, add_remark
from chaid.dictionary.values import KIND_NAMES, Value, as_text, converted, parsed, plain, written
from chaid.errors import SettingError, listed, unknown
from chaid.io.names import folded

NUMERAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")  # with no leading zero to lose
MOST_CODES = 30  # a column that its file calls nominal is a list of codes, unless it has more numbers than this
MOST_SCANNED = 2_000  # levels that are searched for non-answers


def scaled(
    name: str,
    column: Column,
    notes: ColumnNotes,
    entry: Entry,
    infer: bool,
    is_target: bool,
    weights: np.ndarray | None,
) -> Column:
    """The column without its non-answers, if it is ordered. Its scale, order and reason go into the notes."""
    declared = entry.scale or ("ordinal" if entry.levels and not is_target else "continuous" if entry.bins else None)
    if declared:
        notes["scale"], notes["reason"] = declared, entry.reason if entry.is_inferred and entry.reason else "as given"
    elif measure := notes.get("measure"):
        notes["reason"] = f"the file says {measure}"
    if infer and entry.missing is None and declared in (None, "continuous"):
        column = _as_numbers(column, notes)
    if isinstance(column, Numbers) and notes.get("codes"):
        if declared in ("nominal", "ordinal") and not is_target:
            column = as_labels(column, notes)
        elif infer and entry.missing is None and declared != "nominal":
            labels = {float(code): str(label) for code, label in notes["codes"]}
            codes = survey.non_answer_codes(labels)
            _remark_missing(notes, [labels[code] for code in sorted(codes)])
            column = without_numbers(column, notes, [plain(code)[1] for code in codes]) if codes else column
    if entry.levels and declared != "continuous":
        column = _in_given_order(name, column, notes, entry, infer and declared != "nominal")
    elif isinstance(column, Categories) and column.kind == "text" and declared != "nominal":
        column = _in_own_order(name, column, notes, declared, infer, is_target, weights)
    if infer and isinstance(column, Categories) and column.kind == "text":
        notes["non_answers"] = list(_non_answers(column, notes))
    return column


def as_labels(column: Numbers, notes: ColumnNotes) -> Categories:
    """Numbers as their labels, in the order of the codes. A code with no label stands for itself."""
    numbers, labels = column.categories(), dict(notes["codes"])
    labels = {code: labels.get(code) or as_text(code) for code in sorted({*labels, *numbers.used_levels()})}
    notes["codes"] = list(labels.items())
    positions = {code: at for at, code in enumerate(labels)}
    codes = numbers.renumbered([positions.get(level, -1) for level in numbers.levels])
    return Categories(list(labels.values()), codes, "text", declared=True)


def has_own_order(column: Categories, notes: ColumnNotes) -> bool:
    """Whether the order of the levels comes from codes or from the user, and not from the alphabet or from chance."""
    if "codes" in notes and not all(isinstance(code, str) for code, _ in notes["codes"]):
        return True
    if not column.declared or column.levels != sorted(column.levels):
        return column.declared
    return column.ordered and (notes.get("measure") != "ordinal" or "codes" in notes)


def _non_answers(column: Categories, notes: ColumnNotes) -> list[str]:
    if len(column.levels) > MOST_SCANNED:
        return []
    codes = tuple(map(tuple, notes.get("codes", ())))
    return list(_non_answers_among(tuple(column.levels), codes, has_own_order(column, notes)))


@lru_cache(256)
def _non_answers_among(levels: tuple[Value, ...], codes: tuple[tuple[Value, Value], ...], is_coded: bool) -> list[str]:
    """Remembered, since a survey's columns share a few lists of answers and each is asked about several times."""
    if labels := {float(code): str(label) for code, label in codes if not isinstance(code, str)}:
        return [labels[code] for code in sorted(survey.non_answer_codes(labels))]
    texts = list(map(str, dict.fromkeys(levels)))
    return survey.find_non_answers(texts if is_coded else sorted(texts), is_coded)


def _as_numbers(column: Column, notes: ColumnNotes) -> Column:
    """Text that is numbers but for its non-answers, as an age is beside "Refused"."""
    if not (isinstance(column, Categories) and column.kind == "text" and len(column.levels) > 2):
        return column
    if not any(str(level)[-1].isdecimal() for level in column.levels[:8]):
        return column
    if not (absent := set(_non_answers(column, notes))):
        return column
    numbers = {level: parsed(str(level), "number") for level in column.levels if level not in absent}
    is_plain = all(NUMERAL.fullmatch(str(level)) for level in numbers) and len({*numbers.values()}) == len(numbers)
    is_own_code = all(numbers.get(label, code) == code for code, label in notes.get("codes", ()))
    is_code_list = notes.get("measure") == "nominal" and len(numbers) <= MOST_CODES
    if not (numbers and is_plain and is_own_code) or is_code_list:
        return column
    column = _without_non_answers(column, notes, absent)
    notes.pop("codes", None)
    notes.pop("spellings", None)
    if notes.get("measure") == "ordinal":
        notes.setdefault("scale", "ordinal")
    notes["reason"] = "numbers, but for its non-answers"
    return column.as_numbers([float(numbers[level] or 0) for level in column.levels])


def _without_non_answers(column: Categories, notes: ColumnNotes, levels: set[str]) -> Categories:
    if levels:
        _remark_missing(notes, sorted(levels.intersection(column.used_levels())))
    return without_levels(column, notes, levels)


def _remark_missing(notes: ColumnNotes, labels: Sequence[str]) -> None:
    if labels:
        add_remark(notes, f"{listed(labels, 6)} read as missing.")


def _in_own_order(
    name: str,
    column: Categories,
    notes: ColumnNotes,
    declared: str | None,
    infer: bool,
    is_target: bool,
    weights: np.ndarray | None,
) -> Categories:
    is_coded = has_own_order(column, notes)
    if declared == "continuous" or (is_coded and (declared or column.ordered)):
        if not infer:
            return column
        order = survey.find_order(list(map(str, dict.fromkeys(column.levels))), coded=True)
        return _without_non_answers(
            column, notes, {*_non_answers(column, notes), *(order.non_answers if order else ())}
        )
    is_said = bool(declared or column.ordered)
    if not is_said and (not infer or notes.get("measure") == "nominal" or len(column.levels) > MOST_SCANNED):
        return column
    apart = set(_non_answers(column, notes)) if "codes" in notes else set()
    texts = [str(level) for level in dict.fromkeys(column.levels) if level not in apart]
    texts = texts if is_coded else sorted(texts)
    order = survey.find_order(texts, is_coded, is_said)
    if order is None and infer and (strays := survey.stray_answers(texts, lambda: _counts(column, weights), is_coded)):
        apart.update(strays)
        order = survey.find_order([text for text in texts if text not in apart], is_coded, is_said)
    if order is None:
        if declared and len(texts) > 2:
            raise SettingError(
                f"Column {name!r} is to be ordinal, but its wording gives no order. List its levels from low to high, "
                f"in scales or in the dictionary: it has {listed(sorted(texts), 12)}."
            )
        if not declared and is_said:
            notes["scale"], notes["reason"] = "nominal", "the file says ordinal, but gives no order"
        return column
    notes["order"] = list(order.levels)
    if not is_said:
        notes["scale"] = "nominal" if is_target else "ordinal"
        notes["reason"] = order.reason + ("; make it ordinal for a test that uses the order" if is_target else "")
        add_remark(notes, f"Put in order, as {order.reason}.")
    return _without_non_answers(column, notes, apart | set(order.non_answers))


def _counts(column: Categories, weights: np.ndarray | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for level, count in zip(column.levels, column.counts(weights).tolist(), strict=True):
        counts[str(level)] += int(count)
    return counts


def named_levels(
    name: str, column: Column, notes: ColumnNotes, given: Iterable[Value]
) -> tuple[list[Value], list[Value]]:
    """The column's levels, and the value that each of the user's stands for: as a level, a spelling or a code."""
    levels = column.categories()
    held = list(dict.fromkeys(levels.levels if levels.declared else levels.used_levels()))
    forms: dict[str, Value] = {as_text(code): label for code, label in notes.get("codes", ()) if column.kind == "text"}
    forms |= notes.get("spellings", {}) | {written(level, column.kind): level for level in held}
    loose = {folded(form): level for form, level in forms.items()}
    named = []
    for kind, value in map(plain, given):
        text = written(value, kind)
        if (level := forms.get(text, loose.get(folded(text), converted(value, kind, column.kind)))) is None:
            raise SettingError(f"{value!r} is listed as a level of {name!r}, which holds {KIND_NAMES[column.kind]}.")
        named.append(level)
    return held, named


def _in_given_order(name: str, column: Column, notes: ColumnNotes, entry: Entry, drops_non_answers: bool) -> Column:
    held, order = named_levels(name, column, notes, entry.levels or ())
    if entry.is_inferred and "codes" in notes and _are_retyped(order, held):
        order = held
    known = {*held, *notes.get("missing_codes", ())}
    absent = [level for level in order if level not in known]
    # A point of a known scale that nobody chose in these rows is no mistake.
    if absent and not entry.is_inferred and not _is_scale(order):
        raise SettingError(unknown(f"level (in the dictionary, for column {name!r})", absent[0], held))
    if column.kind != "text" and order == sorted(order) and entry.reason != FROM_SCALES:
        return column  # numbers have this order anyway, and a new one has its place in it
    notes["order"] = [level for level in dict.fromkeys(order) if level not in notes.get("missing_codes", ())]
    if drops_non_answers and isinstance(column, Categories) and column.kind == "text":
        return _without_non_answers(column, notes, set(_non_answers(column, notes)).difference(order))
    return column


def _are_retyped(earlier: list[Value], labels: list[Value]) -> bool:
    """Whether another wave's labels are the same codes' as before, some in other words."""
    if len(earlier) != len(labels):
        return False
    return all(
        old == new or (old not in labels and new not in earlier) for old, new in zip(earlier, labels, strict=True)
    )


def _is_scale(levels: list[Value]) -> bool:
    if all(isinstance(level, int) for level in levels):
        return all(abs(int(high) - int(low)) == 1 for low, high in pairwise(levels))
    return survey.find_order(list(map(str, levels)), coded=True) is not None
