"""The tables and charts that every format lays out: plain values, each with its number format."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import pandas as pd

Cell = str | int | float | None  # None is an empty cell; numbers are finite


class Format(NamedTuple):
    excel: str
    python: str

    def text(self, value: Cell) -> str:
        if value is None or isinstance(value, str):
            return "–" if value is None else value
        return format(value, self.python).replace("-", "−")

    @classmethod
    def for_size(cls, size: float) -> Self:
        """A format that gives three digits of a number of that size."""
        decimals = min(max(2 - math.floor(math.log10(size)), 0), 12) if 0 < size < math.inf else 2
        return cls("#,##0" + ("." + "0" * decimals if decimals else ""), f"z,.{decimals}f")


TEXT = Format("@", "")
NUMBER = Format("0", "z.0f")  # a rank, a node or an index
COUNT = Format("#,##0", "z,.0f")
PERCENT = Format("0.0%", "z.1%")
WHOLE_PERCENT = Format("0%", "z.0%")
TENTHS = Format("#,##0.0", "z,.1f")
HUNDREDTHS = Format("#,##0.00", "z,.2f")
THOUSANDTHS = Format("0.000", "z.3f")
P_VALUE = Format("[<0.001]0.0E+00;0.000", ".2g")


class Column(NamedTuple):
    key: str  # the name that the study's own frame gives it
    heading: str
    format: Format = TEXT


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    basis: str = ""  # which cases the figures are from, such as "Training rows"; always to be shown
    note: str = ""  # how to read it

    @classmethod
    def of(cls, title: str, frame: pd.DataFrame, columns: Sequence[Column], basis: str = "", note: str = "") -> Self:
        """Those of the columns that the frame or its index has."""
        frame = frame.reset_index()
        columns = [column for column in columns if column.key in frame]
        rows = zip(*(map(cell, frame[column.key].tolist()) for column in columns), strict=True)
        return cls(title, columns, list(rows), basis, note)

    def in_parts(self, repeated: int = 2, most: int = 8) -> list[Self]:
        """A wide table as narrower ones, which each start with its first few columns."""
        starts = range(repeated, len(self.columns), most)
        return [
            replace(
                self,
                title=self.title if len(starts) == 1 else f"{self.title}, {number} of {len(starts)}",
                columns=[*self.columns[:repeated], *self.columns[start : start + most]],
                rows=[(*row[:repeated], *row[start : start + most]) for row in self.rows],
            )
            for number, start in enumerate(starts, 1)
        ]

    def values(self, key: str) -> list[Cell]:
        at = [column.key for column in self.columns].index(key)
        return [row[at] for row in self.rows]

    def records(self) -> list[dict[str, Any]]:
        keys = [column.key for column in self.columns]
        return [dict(zip(keys, row, strict=True)) for row in self.rows]


class Series(NamedTuple):
    name: str
    values: Sequence[float | None]
    role: str  # "lead", "second" (training rows beside unseen ones) or "reference" (no model)


@dataclass(frozen=True)
class Chart:
    """Lines over the share of cases taken, from the best segment down."""

    title: str
    x_title: str
    y_title: str
    x: Sequence[float]  # from 0 to 1
    series: Sequence[Series]
    format: Format
    note: str = ""


def cell(value: Any) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    return value if isinstance(value, str | int | float) else str(value)
