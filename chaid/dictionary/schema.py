"""Everything that is learned about the columns before a tree grows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from typing import Any

from chaid.dictionary.dictionary import Dictionary
from chaid.dictionary.entry import Entry
from chaid.dictionary.missing import range_of
from chaid.dictionary.selection import Base, Selection
from chaid.dictionary.target import Target
from chaid.dictionary.variable import Variable


@dataclass(frozen=True)
class Schema:
    target: Target
    predictors: tuple[Variable, ...]
    columns: tuple[str, ...]  # all that were offered as predictors, in order
    rows: int  # read, before any were left out
    rows_left_out: Mapping[str, int] = field(default_factory=dict)  # by reason
    columns_left_out: Mapping[str, str] = field(default_factory=dict)  # the reason, by name
    weight: str | None = None  # the sampling weight's name; None also where all weights are equal
    frequency: str | None = None
    remarks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # how a column was read, by name
    strata: str | None = None
    cluster: str | None = None
    base: Base = field(default_factory=Base)
    weight_scale: float = 1.0  # the mean sampling weight of a case, as the data has it
    reading: Mapping[str, Any] = field(default_factory=dict)  # what the user said about the file's layout
    entries: tuple[Entry, ...] = ()  # of every column; `dictionary` adds what the predictors know
    # Each predictor's weighted share of each code in training, with missing last.
    distributions: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    # The answer that each column stands for, of a question that its file spreads over several.
    questions: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    has_target: bool = True  # False for rows with no outcome, whose target is a stand-in with one class

    @cached_property
    def dictionary(self) -> Dictionary:
        by_column: dict[str, list[Variable]] = {}
        for variable in self.predictors:
            by_column.setdefault(variable.column, []).append(variable)
        return Dictionary(
            entry.describing(by_column[entry.column]) if entry.column in by_column else entry for entry in self.entries
        )

    @property
    def selection(self) -> Selection:
        """Which of some other rows would take part."""
        weight, frequency = (None if name is None else self._weight(name) for name in (self.weight, self.frequency))
        design = (self.strata, self.cluster)
        strata, cluster = (None if name is None else Variable(name, "nominal", "text") for name in design)
        target = self.target.variable if self.has_target else None
        return Selection(target, weight, frequency, strata, cluster, self.base)

    def _weight(self, name: str) -> Variable:
        """With the missing codes that the column had in training."""
        missing = next((entry.missing or () for entry in self.entries if entry.column == name), ())
        codes, ranges = tuple(filterfalse(range_of, missing)), tuple(filter(None, map(range_of, missing)))
        return Variable(name, "continuous", "number", missing_codes=codes, missing_ranges=ranges)
