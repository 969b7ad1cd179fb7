"""Learn the target: its scale, its classes, and their scores and costs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from chaid.dictionary.columns import Categories, Column
from chaid.dictionary.learning.variables import continuous_variable, described, levels_of
from chaid.dictionary.matching import encode_column
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.target import Target, category_position, outcomes
from chaid.dictionary.values import KIND_NAMES, Value
from chaid.dictionary.variable import Scale, Variable
from chaid.errors import DataError, SettingError, listed
from chaid.limits import MAX_CLASSES, MAX_ORDINAL_CLASSES


def learn_target(
    name: str, column: Column, notes: ColumnNotes, scale: Scale, declared: str | None, scores: Any, costs: Any
) -> tuple[Target, np.ndarray]:
    """The target, and each row's class code or value. No row may be missing."""
    if scores is not None and scale != "ordinal":
        raise SettingError(f"scores are for an ordinal target, but {name!r} is {scale}.")
    if scale == "continuous":
        if costs is not None:
            raise SettingError(f"costs are for a target with classes, but {name!r} is continuous.")
        return _continuous_target(name, column, notes)

    column = column.categories()
    if isinstance(scores, list) and column.kind == "text" and not (column.ordered or declared or "order" in notes):
        raise SettingError(
            f"A list of scores needs the order of the classes of {name!r}. Give that in scales, or scores as a dict."
        )
    levels = levels_of(name, column, notes, scale)
    if declared is None and not column.declared:
        _refuse_measurements(name, column, levels)
    most = MAX_ORDINAL_CLASSES if scale == "ordinal" else MAX_CLASSES
    if len(levels) > most:
        raise DataError(
            f"The target {name!r} has {len(levels):,} classes, and the limit for a {scale} target is {most:,}. "
            "Group them first, or take a numeric target as continuous."
        )
    offered = described(name, scale, column.kind, notes, levels)
    used = set(levels if notes.get("is_box") else column.used_levels())
    kept = [position for position, level in enumerate(levels) if level in used]
    variable = described(name, scale, column.kind, notes, [levels[position] for position in kept])
    target = Target(
        variable,
        _class_scores(scores, offered, kept) if scale == "ordinal" else None,
        None if costs is None else cost_matrix(costs, offered, kept),
    )
    return target, encode_column(variable, column)


def _continuous_target(name: str, column: Column, notes: ColumnNotes) -> tuple[Target, np.ndarray]:
    variable = continuous_variable(name, column, notes)
    if variable.kind != "number":
        raise DataError(f"The target {name!r} holds {KIND_NAMES[variable.kind]}. Turn it into numbers, such as days.")
    return Target(variable), outcomes(Target(variable), column)


def _refuse_measurements(name: str, column: Categories, levels: Sequence[Value]) -> None:
    if column.kind != "number":
        return
    fractions = [level for level in levels if isinstance(level, float)]
    if fractions or len(levels) > max(100, len(column) // 3):
        raise DataError(
            f"The target {name!r} is continuous, with values such as {listed((fractions or levels)[:3])}, and not "
            f"a set of classes. Use CHAIDRegressor, or if they are classes, scales={{{name!r}: 'nominal'}}."
        )


def _class_scores(scores: Any, offered: Variable, kept: list[int]) -> tuple[float, ...]:
    """By default a class scores its place in the declared order, so a level that nobody chose leaves its gap."""
    if scores is None:
        return tuple(position + 1.0 for position in kept)
    if isinstance(scores, Mapping):
        given = {category_position(name, offered, "class (in scores)"): score for name, score in scores.items()}
    else:
        given = dict(zip(_listed_classes("scores", [len(scores)], offered, kept), scores, strict=True))
    if lacking := [offered.category_names[position] for position in kept if position not in given]:
        raise SettingError(f"scores gives no score for {listed(lacking)}.")
    return tuple(given[position] for position in kept)


def cost_matrix(costs: Any, offered: Variable, kept: list[int]) -> tuple[tuple[float, ...], ...]:
    matrix = 1.0 - np.eye(offered.size)
    if isinstance(costs, Mapping):
        role = "class (in costs)"
        for actual, row in costs.items():
            for predicted, cost in row.items():
                matrix[category_position(actual, offered, role), category_position(predicted, offered, role)] = cost
    else:
        classes = _listed_classes("costs", [len(costs), *map(len, costs)], offered, kept)
        matrix[np.ix_(classes, classes)] = costs
    return tuple(map(tuple, matrix[np.ix_(kept, kept)].tolist()))


def _listed_classes(setting: str, lengths: Iterable[int], offered: Variable, kept: list[int]) -> list[int]:
    """Which classes a list stands for: all that are declared, or those that occur."""
    lengths = set(lengths)
    if lengths not in ({offered.size}, {len(kept)}):
        raise SettingError(
            f"{setting} has the wrong shape: it needs {'a row and a column' if setting == 'costs' else 'a number'} "
            f"for each of the {offered.size} classes, in the order {listed(offered.category_names)}."
        )
    return kept if lengths == {len(kept)} else list(range(offered.size))
