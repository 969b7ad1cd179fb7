"""The engine for a frame in memory: encode every column once, and count the codes at each level."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np

from chaid.compiled import kernel
from chaid.counting.counter import Rows, count
from chaid.counting.design import Design
from chaid.counting.routes import Routes
from chaid.counting.subset import Subset
from chaid.dictionary.bins import BinRule, bin_codes, sorted_bins
from chaid.dictionary.columns import read_only
from chaid.dictionary.frames import Frame
from chaid.dictionary.learning.encoding import Encoded
from chaid.dictionary.matching import as_floats, encode
from chaid.dictionary.schema import Schema
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import Weights
from chaid.settings import Settings
from chaid.targets import family_of

RECENT_VARIABLES = 8  # such as those that were cut by hand


@dataclass(frozen=True)
class MemorySample:
    schema: Schema
    rows: Rows
    encoded: Encoded  # of the whole sample
    design: Design | None
    _shared: "_Shared" = field(repr=False)

    @classmethod
    def of(cls, encoded: Encoded) -> Self:
        rows = Rows(encoded.codes, encoded.outcomes, encoded.weights, family_of(encoded.schema))
        strata, cluster = encoded.strata, encoded.cluster
        design = Design.of(strata, cluster, encoded.kept, None if strata is None else encoded.all_frequency)
        return cls(encoded.schema, rows, encoded, design, _Shared())

    @property
    def frame(self) -> Frame:
        return self.encoded.frame

    @property
    def kept(self) -> np.ndarray | None:
        """Which of the frame's rows take part; None for all."""
        return self.encoded.kept

    def tables(self, routes: Routes, nodes: Sequence[int], variables: Sequence[Variable]) -> np.ndarray:
        codes = {variable: self.codes(variable) for variable in (*routes.variables, *variables)}
        return count(Rows(codes, self.rows.target, self.rows.weights, self.rows.family), routes, nodes, variables)

    def places(self, routes: Routes, nodes: Sequence[int]) -> np.ndarray:
        """Each row's position among some leaves of `routes`, or their number."""
        return routes.places({v: self.codes(v) for v in routes.variables}, len(self.rows.target), nodes)

    def codes(self, variable: Variable) -> np.ndarray:
        if variable in self.rows.codes:
            return self.rows.codes[variable]
        if (codes := self._shared.codes.get(variable)) is None:
            codes = self._shared.codes[variable] = self._encode(variable)
            self._shared.recent.append(codes)
        return codes

    def _encode(self, variable: Variable) -> np.ndarray:
        if variable.name == self.schema.target.variable.name and variable.bin_edges and self.rows.target.dtype == float:
            return bin_codes(self.rows.target, variable.bin_edges)
        if (numbers := self._shared.ranked.get(variable.name)) is not None and variable.scale == "continuous":
            return bin_codes(numbers.values, variable.bin_edges)
        codes = encode(variable, self.frame)
        return codes if self.kept is None else read_only(codes[self.kept])

    def subset(self, subset: Subset, rebin: Mapping[str, BinRule] | None = None) -> Self:
        """The codes are shared, not copied: a row that is out stays, with a frequency of 0."""
        design, factors = (None, None) if self.design is None else self.design.subset(subset)
        frequency = self.rows.weights.frequency
        if factors is not None:
            frequency = read_only(factors if frequency is None else factors * frequency)
        else:
            if self._shared.positions is None:
                self._shared.positions = np.arange(self.frame.rows) if self.kept is None else np.flatnonzero(self.kept)
            frequency = read_only(subset.cases(self._shared.positions, frequency, self.codes))
        sampling = self.rows.weights.sampling
        if rebin is not None and sampling is not None and frequency.any():
            sampling = read_only(sampling / np.average(sampling, weights=frequency))
        weights = Weights(frequency, sampling)
        predictors = [
            self._rebinned(variable, weights, rebin[variable.name]) if rebin and variable.name in rebin else variable
            for variable in self.schema.predictors
        ]
        return replace(
            self,
            schema=replace(self.schema, predictors=tuple(predictors)),
            rows=replace(self.rows, codes={v: self.codes(v) for v in predictors}, weights=weights),
            design=design,
        )

    def learn(self, columns: Sequence[str], settings: Settings) -> Schema:
        return self.encoded.learn(columns, settings)

    def floats(self, variable: Variable) -> np.ndarray:
        """A continuous variable's values before binning."""
        values = as_floats(variable, self.frame.column(variable.column))
        return values if self.kept is None else read_only(values[self.kept])

    def _rebinned(self, variable: Variable, weights: Weights, rule: BinRule) -> Variable:
        if variable.name not in self._shared.ranked:
            values = self.floats(variable)
            distinct, ranks = np.unique(values, return_inverse=True)
            self._shared.ranked[variable.name] = _Ranked(values, distinct, ranks.astype(np.uint32))
        _, distinct, ranks = self._shared.ranked[variable.name]
        return sorted_bins(*_running(distinct, ranks, weights.combined), rule, variable.kind).on(variable)


class _Ranked(NamedTuple):
    values: np.ndarray
    distinct: np.ndarray  # sorted
    ranks: np.ndarray  # each row's place in `distinct`


@dataclass
class _Shared:
    """What all subsets of a sample have in common, worked out once."""

    positions: np.ndarray | None = None  # of the rows that take part
    ranked: dict[str, _Ranked] = field(default_factory=dict)  # continuous columns, by name
    # The codes of further variables last while a subset has them, or they are among the most recent.
    codes: WeakValueDictionary[Variable, np.ndarray] = field(default_factory=WeakValueDictionary)
    recent: deque[np.ndarray] = field(default_factory=lambda: deque(maxlen=RECENT_VARIABLES))

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Shared, ()  # weak references cannot be pickled


@kernel
def _running(distinct: np.ndarray, ranks: np.ndarray, weights: Any) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values that have any weight, and the weight before each."""
    values, running = np.empty(len(distinct)), np.zeros(len(distinct) + 1)
    for row in range(len(ranks)):
        running[ranks[row]] += weights[row]
    count, total = np.uint64(0), 0.0
    for at in range(len(distinct)):
        weight = running[at]
        values[count], running[count] = distinct[at], total
        total += weight
        count += np.uint64(weight > 0)
    running[count] = total
    return values[:count], running[: count + np.uint64(1)]
