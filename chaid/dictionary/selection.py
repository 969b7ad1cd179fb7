"""Which rows take part: those in the base that have a target, a weight and a place in the design."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaid.dictionary.columns import Categories, Column
from chaid.dictionary.frames import Frame
from chaid.dictionary.matching import as_floats, encode, level_codes
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import checked_weights
from chaid.errors import DataError

OUTSIDE_BASE = "being outside the base"


class Filter(NamedTuple):
    """One condition of the base."""

    variable: Variable
    keeps: tuple[bool, ...]  # by code
    text: str


@dataclass(frozen=True)
class Base:
    """The rows that meet every filter."""

    filters: tuple[Filter, ...] = ()

    @property
    def text(self) -> str:
        return "; ".join(condition.text for condition in self.filters)


class Cases(NamedTuple):
    kept: np.ndarray | None  # None for all rows
    left_out: dict[str, int]  # by reason
    frequency: np.ndarray | None  # of the kept rows
    sampling: np.ndarray | None  # likewise, and not scaled


@dataclass(frozen=True)
class Selection:
    target: Variable | None
    weight: Variable | None = None
    frequency: Variable | None = None
    strata: Variable | None = None
    cluster: Variable | None = None
    base: Base = Base()

    @property
    def variables(self) -> list[Variable]:
        roles = (self.target, self.weight, self.frequency, self.strata, self.cluster)
        return [*filter(None, roles), *(condition.variable for condition in self.base.filters)]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(variable.column for variable in self.variables))

    def cases(self, frame: Frame) -> Cases:
        faults: dict[str, np.ndarray | None] = {}
        if self.base.filters:
            met = [np.array(keeps)[encode(variable, frame)] for variable, keeps, _ in self.base.filters]
            faults[OUTSIDE_BASE] = ~np.logical_and.reduce(met)
        if self.target:
            faults["a missing target"], faults["a target value that the tree never saw"] = _absent(self.target, frame)
        weights = {}
        for role, variable in {"frequency": self.frequency, "weight": self.weight}.items():
            if variable:
                values = as_floats(variable, frame.column(variable.column))
                weights[role] = checked_weights(variable.name, values, whole=role == "frequency")
                faults[f"a zero or missing {role}"] = ~(values > 0)
        for role, variable in {"stratum": self.strata, "cluster": self.cluster}.items():
            if variable:
                faults[f"a missing {role}"] = missing_rows(frame.column(variable.column))
        kept, left_out = None, {}
        for reason, rows in faults.items():
            if rows is not None and (count := np.count_nonzero(rows if kept is None else rows & kept)):
                left_out[reason] = int(count)
                kept = ~rows if kept is None else kept & ~rows
        if kept is not None:
            weights = {role: values[kept] for role, values in weights.items()}
        return Cases(kept, left_out, weights.get("frequency"), weights.get("weight"))

    def lacks_target(self, frame: Frame) -> bool:
        missing = None if self.target is None else _absent(self.target, frame)[0]
        return missing is not None and bool(missing.all())

    def check_rows_remain(self, rows: int, left_out: dict[str, int]) -> None:
        if rows > sum(left_out.values()):
            return
        if rows and left_out.get(OUTSIDE_BASE) == rows:
            raise DataError(f"The base has no rows: none of the {rows:,} has {self.base.text}. Change where (--where).")
        reasons = [reason for reason in left_out if reason != OUTSIDE_BASE]
        subject = f" for {self.target.name!r}" if self.target else ""
        base = f" in the base ({self.base.text})" if self.base.filters else ""
        why = f": each has {' or '.join(reasons)}" if reasons else ""
        raise DataError(f"There are no rows to analyse{subject}{base}{why}.")


def missing_rows(column: Column) -> np.ndarray | None:
    if isinstance(column, Categories):
        return column.codes < 0
    if column.missing is None and column.values.dtype.kind == "f":
        return np.isnan(column.values)
    return column.missing


def _absent(variable: Variable, frame: Frame) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The rows whose target is missing, and those where it is none of the classes."""
    column = frame.column(variable.column)
    if variable.scale == "continuous":
        is_plain = column.kind == variable.kind and not (variable.missing_codes or variable.missing_ranges)
        return missing_rows(column) if is_plain else np.isnan(as_floats(variable, column)), None
    column = column.categories()
    codes = np.array([*level_codes(variable, column), variable.missing if variable.blank is None else 0])
    if (codes[:-1] < variable.missing).all():
        has_missing = variable.blank is None and column.codes.min(initial=0) < 0
        return column.codes < 0 if has_missing else None, None
    codes = codes[column.codes]
    return codes == variable.missing, codes == variable.unseen
