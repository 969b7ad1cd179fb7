"""The target as a tree knows it, and each row's outcome."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from chaid.dictionary.columns import Column, Numbers
from chaid.dictionary.matching import as_floats, encode_column
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.values import Value, as_text, joined, parsed
from chaid.dictionary.variable import Scale, Variable, scale_of
from chaid.errors import DataError, SettingError, unknown
from chaid.io.names import folded

Task = Literal["classes", "continuous", "auto"]

MOST_WHOLE_CLASSES = 10  # a numeric target with more whole values than this is continuous, unless told otherwise
LARGEST_TARGET = 1e100  # its squares must add up without overflow


@dataclass(frozen=True)
class Net:
    """Answers that are counted together."""

    name: str  # such as "Top 2 box"
    answers: tuple[str, ...] = ()
    is_nps: bool = False

    @property
    def text(self) -> str:
        return f"{self.name}: {joined(self.answers, 'or')}" if self.answers else self.name


@dataclass(frozen=True)
class Target:
    variable: Variable
    scores: tuple[float, ...] | None = None  # of an ordinal target's classes
    costs: tuple[tuple[float, ...], ...] | None = None  # of each actual class, then each predicted class
    net: Net | None = None  # its classes are the other answers and the net; an NPS is -100, 0 or 100
    top: int | None = None  # the position of the highest class by its wording, where the classes are a known scale

    @property
    def focus(self) -> int | None:
        """The position of the class that is of interest by default, where there is one."""
        return 1 if self.net and not self.net.is_nps else self.top

    @property
    def question(self) -> str:
        return self.variable.label or self.variable.name

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.variable.categories

    def class_position(self, given: object, role: str = "class") -> int:
        """Where a class that the user names stands among the classes."""
        return category_position(given, self.variable, role)


NO_TARGET = Target(Variable("(no target)", "nominal", "text", ("all",)))  # for rows that have no outcome


def target_scale(column: Column, notes: ColumnNotes, declared: str | None, task: Task, scored: bool) -> Scale:
    """`declared` is the scale that the user gave, which the notes have too. `scored` says that scores were given."""
    if declared is not None and task != "auto" and (declared == "continuous") != (task == "continuous"):
        estimator = "CHAIDRegressor" if declared == "continuous" else "CHAIDClassifier"
        raise SettingError(f"scales makes the target {declared}, so use {estimator}.")
    if scored and declared is None:
        return "ordinal"
    scale = scale_of(column, notes)
    if task == "continuous" or scale != "continuous":
        return "continuous" if task == "continuous" else scale
    if task == "classes":
        return "nominal"
    if "scale" in notes or not isinstance(column, Numbers):
        return "continuous"
    few = len(np.unique(column.values[:1000])) <= MOST_WHOLE_CLASSES
    if few:
        levels = column.categories().used_levels()
        few = len(levels) <= MOST_WHOLE_CLASSES and all(isinstance(level, int) for level in levels)
    return "nominal" if few else "continuous"


def outcomes(target: Target, column: Column) -> np.ndarray:
    """Each row's class code or value."""
    variable = target.variable
    if variable.scale != "continuous":
        return encode_column(variable, column)
    values = as_floats(variable, column)
    if len(values) and not -LARGEST_TARGET < values.min() <= values.max() < LARGEST_TARGET:
        raise DataError(
            f"The target {variable.name!r} holds infinity, or a value too large to average. Remove those rows."
        )
    return values


def category_position(given: object, variable: Variable, role: str) -> int:
    text, positions = as_text(given), variable.positions
    position = positions.get(text, positions.get(folded(text)))
    if position is None and (value := parsed(text, variable.kind)) is not None:
        position = variable.category_codes.get(value)
    if position is None:
        raise SettingError(unknown(role, given, variable.category_names))
    return position
