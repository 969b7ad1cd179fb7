"""What a report is made of, in no particular format. It holds sums and sentences, and no rows of the data."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import pandas as pd

from chaid.dictionary.variable import Variable
from chaid.presentation.formats import TEXT, WHOLE_PERCENT, Format, share_text
from chaid.presentation.nodes import TreeDescription

MOST_MARKERS = 20

Medium = Literal["page", "slides", "workbook"]


class Figure(NamedTuple):
    """A number with a format of its own. `differs` is +1 or -1 where a test finds it high or low."""

    value: float
    format: Format
    differs: int = 0


Cell = Figure | str | int | float | None  # None is an empty cell; numbers are finite


class Column(NamedTuple):
    key: str  # the name that the study's own frame gives it
    heading: str
    format: Format = TEXT

    def text(self, value: Cell) -> str:
        return value.format.text(value.value) if isinstance(value, Figure) else self.format.text(value)


class Group(NamedTuple):
    """A heading across a table, with any fuller wording."""

    title: str
    wording: str = ""


Row = Sequence[Cell] | Group


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    basis: str = ""  # which cases the figures are from, such as "Training rows"; always to be shown
    note: str = ""  # how to read it
    keys: int = 1  # the first columns, which say what a row is, and so are repeated where it goes on over pages

    @classmethod
    def of(cls, title: str, frame: pd.DataFrame, columns: Iterable[Column], basis: str = "", note: str = "") -> Self:
        """Those of the columns that the frame or its index has, and that are not empty."""
        found = {name: frame.index.get_level_values(name) for name in frame.index.names if name} | dict(frame.items())
        filled = {c: list(map(cell, found[c.key].tolist())) for c in columns if c.key in found}
        filled = {column: cells for column, cells in filled.items() if any(own is not None for own in cells)}
        keys = 2 if list(filled)[1:] and list(filled)[1].key == "name" else 1
        return cls(title, list(filled), list(zip(*filled.values(), strict=True)), basis, note, keys)

    def in_parts(self, most: int) -> list[Self]:
        """A wide table as narrower ones, each with its keys and at most that many other columns."""
        count = math.ceil((len(self.columns) - self.keys) / most)
        if count <= 1:
            return [self]
        each = math.ceil((len(self.columns) - self.keys) / count)
        return [
            replace(
                self,
                title=f"{self.title}, {number} of {count}",
                columns=[*self.columns[: self.keys], *self.columns[start : start + each]],
                rows=[r if isinstance(r, Group) else (*r[: self.keys], *r[start : start + each]) for r in self.rows],
            )
            for number, start in enumerate(range(self.keys, len(self.columns), each), 1)
        ]


class Series(NamedTuple):
    name: str
    values: Sequence[float | None]
    role: Literal["lead", "second", "reference", "point"]  # "second" is a comparison, and "reference" is no model


class Axis(NamedTuple):
    ticks: list[float]
    format: Format

    @classmethod
    def over(cls, values: Iterable[float | None], form: Format) -> "Axis":
        """Round steps that cover the values, and zero unless they are all far from it."""
        known = [value for value in values if value is not None] or [0.0]
        low, high = min(known), max(known)
        low = 0 if -high / 50 < low < 0 else low  # a hair under zero is not worth a step
        if not 0 < high - low < max(abs(low), abs(high)) / 2:
            low, high = min(low, 0), max(high, 0)
        rough = ((high - low) or 1) / 6
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * (1 - 1e-9))
        first = math.floor(round(low / step, 6))
        last = max(math.ceil(round(high / step, 6)), first + 1)
        decimals = max(0, -math.floor(round(math.log10(step * (100 if form.is_percent else 1)), 6)))
        ticks = [float(f"{at * step:.15g}") for at in range(first, last + 1)]
        return cls(ticks, Format.percent(decimals) if form.is_percent else Format.fixed(decimals))

    @property
    def step(self) -> float:
        return float(f"{self.ticks[1] - self.ticks[0]:.3g}")

    def place(self, value: float) -> float:
        """From 0 to 1."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass(frozen=True)
class Chart:
    """Lines."""

    title: str
    x_title: str
    y_title: str
    x: Sequence[float]
    series: Sequence[Series]
    x_format: Format
    y_format: Format

    @property
    def axes(self) -> tuple[Axis, Axis]:
        values = (value for series in self.series for value in series.values)
        return Axis.over(self.x, self.x_format), Axis.over(values, self.y_format)

    @property
    def has_markers(self) -> bool:
        """Whether its points are so few that each is to be marked."""
        return len(self.x) <= MOST_MARKERS

    @property
    def table(self) -> Table:
        columns = [Column("x", self.x_title, self.x_format), *(Column("", s.name, self.y_format) for s in self.series)]
        rows = list(zip(self.x, *(series.values for series in self.series), strict=True))
        return Table(self.title, columns, rows, note=f"{self.y_title}.")


@dataclass(frozen=True)
class Bars:
    """A table of segments, whose first two columns are their numbers and names, with bars beside its rows."""

    table: Table
    series: Sequence[Series]
    format: Format
    nodes: Sequence[int]  # where each is in the tree
    stressed: Sequence[bool]
    overall: float | None = None
    intervals: Sequence[tuple[float, float] | None] = ()

    @cached_property
    def scale(self) -> tuple[float, float]:
        values = [value for series in self.series for value in series.values if value is not None]
        values += [end for interval in self.intervals for end in interval or ()]
        low, high = min([0.0, *values]), max([0.0, *values])
        return low, high if high > low else 1.0


class Finding(NamedTuple):
    headline: str  # one short sentence, which can stand alone
    detail: str
    caution: bool = False


class Trait(NamedTuple):
    """An answer that is more common in a segment than among all cases, on a column that its rule does not use."""

    answer: str
    share: float
    overall: float
    variable: Variable

    @property
    def texts(self) -> tuple[str, str]:
        return share_text(self.share, WHOLE_PERCENT), share_text(self.overall, WHOLE_PERCENT)


class Profile(NamedTuple):
    number: int
    name: str
    node: int
    headline: str
    figure: str
    differs: int
    is_low_base: bool
    definitions: Sequence[Sequence[str]]  # for each of its leaves, what the cases have in common
    facts: Mapping[str, str]  # how many and how sure, by heading
    traits: Sequence[Trait]
    notes: Sequence[str]  # the questions behind its items of grids

    @property
    def who(self) -> str:
        each = ["; ".join(definition) for definition in self.definitions]
        return each[0] if len(each) == 1 else " or ".join(f"({own})" for own in each)


class Answer(NamedTuple):
    leaders: Sequence[Profile]
    findings: Sequence[Finding]


class Profiles(NamedTuple):
    profiles: Sequence[Profile]
    note: str


class Code(NamedTuple):
    title: str
    text: str


# A tree's description stands for its picture.
Block = Answer | Bars | TreeDescription | Profiles | Table | Chart | Code


class Section(NamedTuple):
    label: str  # a word or two, for a menu or a sheet's tab
    title: str  # what it finds
    blocks: Sequence[Block]
    intro: str = ""

    @property
    def key(self) -> str:
        return self.label.lower().replace(" ", "-")


@dataclass(frozen=True)
class Report:
    kind: str
    title: str
    definitions: Sequence[tuple[str, str]]  # the question, the net and the base
    about: TreeDescription
    sections: Sequence[Section]
    appendix: Sequence[Section]


def cell(value: Any) -> Cell:
    if isinstance(value, Figure | str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if pd.isna(value) or (isinstance(value, float) and math.isinf(value)):
        return None
    return value if isinstance(value, int | float) else str(value)


def plotted(values: Iterable[float]) -> list[float | None]:
    """Without rounding noise, which a spreadsheet's axis would blow up where a curve is flat."""
    return [float(f"{value:.12g}") if math.isfinite(value) else None for value in values]
