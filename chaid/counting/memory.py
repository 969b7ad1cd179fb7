"""The engine for a frame in memory: encode every column once, and count the codes at each level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from chaid.compiled import in_threads
from chaid.counting.counter import Rows, count
from chaid.counting.routes import Routes
from chaid.counting.sample import layout_of
from chaid.encoding.columns import Column, Numbers, read_only
from chaid.encoding.frames import Frame, as_column
from chaid.encoding.learning import UnusableColumnError, learn_predictor
from chaid.encoding.matching import encode
from chaid.encoding.schema import Schema
from chaid.encoding.target import MOST_WHOLE_CLASSES, Task, learn_target, target_scale
from chaid.encoding.variable import Variable
from chaid.encoding.weights import Weights, rows_to_keep, weight_values
from chaid.errors import DataError, SettingError
from chaid.settings import Settings


class Named(NamedTuple):
    """A target or weight, which need not be a column of the frame."""

    name: str
    column: Column

    @classmethod
    def of(cls, values: Any, default: str) -> "Named":
        name = getattr(values, "name", None)
        name = name if isinstance(name, str) and name else default
        return cls(name, as_column(values, name))


@dataclass(frozen=True)
class MemorySample:
    schema: Schema
    rows: Rows
    frame: Frame
    kept: np.ndarray | None  # which of the frame's rows take part; None for all

    def tables(self, routes: Routes, nodes: Sequence[int], variables: Sequence[Variable]) -> np.ndarray:
        codes = {variable: self.codes(variable) for variable in (*routes.variables, *variables)}
        return count(Rows(codes, self.rows.target, self.rows.weights, self.rows.layout), routes, nodes, variables)

    def codes(self, variable: Variable) -> np.ndarray:
        if variable in self.rows.codes:
            return self.rows.codes[variable]
        codes = encode(variable, self.frame)
        return codes if self.kept is None else read_only(codes[self.kept])


def encode_frame(
    frame: Frame,
    predictors: Sequence[str],
    target: Named,
    settings: Settings,
    weight: Named | None = None,
    frequency: Named | None = None,
    task: Task = "auto",
) -> MemorySample:
    """Learn the variables from the rows that take part, and code those rows."""
    for given in filter(None, (target, weight, frequency)):
        if len(given.column) != frame.rows:
            raise DataError(f"{given.name!r} has {len(given.column):,} values, but there are {frame.rows:,} rows.")
    scales = _by_name(settings.scales, frame, target.name)
    bins = _by_name(settings.bins, frame, None)

    given_weights = {"frequency": frequency, "weight": weight}
    values = {what: weight_values(*given, what == "frequency") for what, given in given_weights.items() if given}
    kept, rows_left_out = rows_to_keep(target.column, values)
    if frame.rows == sum(rows_left_out.values()):
        why = f": each has {' or '.join(rows_left_out)}" if rows_left_out else ""
        raise DataError(f"There are no rows to grow a tree for {target.name!r} on{why}.")
    if kept is not None:
        values = {what: column[kept] for what, column in values.items()}
    weights = Weights.of(values.get("frequency"), values.get("weight"))

    def kept_rows(column: Column) -> Column:
        return column if kept is None else column.take(kept)

    def learn(name: str) -> tuple[Variable, np.ndarray] | str:
        declared = scales.get(name, "continuous" if name in bins else None)
        if name in bins and declared != "continuous":
            raise SettingError(f"bins names {name!r}, but scales does not make it continuous.")
        column, notes = kept_rows(frame.column(name)), frame.notes.get(name, {})
        try:
            return learn_predictor(name, column, notes, declared, bins.get(name, settings.max_bins), weights)
        except UnusableColumnError as reason:
            return str(reason)

    column, notes, declared = kept_rows(target.column), frame.notes.get(target.name, {}), scales.get(target.name)
    scale = target_scale(column, notes, declared, task, settings.scores is not None)
    learned_target, outcomes = learn_target(
        target.name, column, notes, scale, declared, settings.scores, settings.costs
    )
    learned = dict(zip(predictors, in_threads(learn, predictors, frame.effort(predictors)), strict=True))
    codes = dict(result for result in learned.values() if not isinstance(result, str))

    remarks = {name: tuple(frame.notes.get(name, {}).get("remarks", ())) for name in (target.name, *predictors)}
    if (
        task == "auto"
        and declared is None
        and isinstance(column, Numbers)
        and scale != "ordinal"
        and "scale" not in notes
    ):
        reason = "has" if scale == "nominal" else "is not a set of"
        remarks[target.name] += (f"taken as {scale}, since it {reason} at most {MOST_WHOLE_CLASSES} whole values",)
    schema = Schema(
        learned_target,
        tuple(codes),
        tuple(predictors),
        frame.rows,
        rows_left_out,
        {name: result for name, result in learned.items() if isinstance(result, str)},
        weight.name if weight and weights.sampling is not None else None,
        frequency.name if frequency else None,
        {name: sentences for name, sentences in remarks.items() if sentences},
    )
    return MemorySample(schema, Rows(codes, outcomes, weights, layout_of(schema)), frame, kept)


def _by_name(setting: Mapping[Any, Any] | None, frame: Frame, target: str | None) -> dict[str, Any]:
    return {key if key == target else frame.name_of(key): value for key, value in (setting or {}).items()}
