"""Learn a schema in passes over the batches, by the steps that the dictionary takes in memory.

The first pass counts the raw values of all the rows, which settles how each column is read and which rows take part.
The second counts those rows. Numbers with many values need a pass or two more for their bins.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chaid.dictionary.bins import BinRule
from chaid.dictionary.columns import Column, Numbers
from chaid.dictionary.frames import as_frame
from chaid.dictionary.inference.exclusions import LeftOut
from chaid.dictionary.learning.learner import Learned, Learner
from chaid.dictionary.learning.sampling import sampled_rows
from chaid.dictionary.parsing import Parser, interpret
from chaid.dictionary.schema import Schema
from chaid.dictionary.selection import missing_rows
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import Weights
from chaid.engines.batches import Batch, added, one_array
from chaid.engines.cache import ColumnCache
from chaid.engines.cases import CaseBatch, CaseSource, Totals
from chaid.engines.learning.binning import Binning, HistogramRequest
from chaid.engines.learning.counts import ValueCounts
from chaid.engines.learning.histogram import Histogram
from chaid.engines.learning.values import ColumnValues
from chaid.errors import DataError
from chaid.io.joining import concatenated
from chaid.io.text import is_text

PARSED_VALUES = 500
FIRST_VALUES = 50_000  # that are counted of any column
MOST_VALUES = 1_000_000  # that are counted, in a further pass, of a column of categories


@dataclass(frozen=True)
class CaseSummary:
    """Of the rows that take part."""

    totals: Totals
    cases: dict[str, ValueCounts]  # only where rows have frequencies
    left_out: dict[str, ValueCounts]  # the other rows, which are seldom many
    histograms: dict[str, Histogram]
    with_fractions: frozenset[str]
    sampled: list[tuple[int, pa.Table]]  # by their batch's position

    @classmethod
    def of(cls, counted: Sequence[str], binned: Mapping[str, HistogramRequest], batch: CaseBatch) -> Self:
        frequency, histograms, with_fractions = batch.weights.frequency, {}, set()
        for name, request in binned.items():
            histograms[name] = request.histogram(values := request.values(batch), batch.weights.combined)
            if (values > np.floor(values)).any():
                with_fractions.add(name)
        kept = batch.positions.mask()
        cells = batch.table.select(counted)
        sample = sampled_rows(batch.positions.start, batch.positions.rows)
        return cls(
            Totals.of(batch),
            {} if frequency is None else _counts(cells if kept is None else cells.filter(kept), frequency),
            {} if kept is None else _counts(cells.filter(~kept)),
            histograms,
            frozenset(with_fractions),
            [(batch.positions.start, _decoded(batch.table.take(sample)))] if len(sample) else [],
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.totals + other.totals,
            added(self.cases, other.cases),
            added(self.left_out, other.left_out),
            added(self.histograms, other.histograms),
            self.with_fractions | other.with_fractions,
            self.sampled + other.sampled,
        )


def _counts(table: pa.Table, frequency: np.ndarray | None = None) -> dict[str, ValueCounts]:
    return {name: ValueCounts.of(one_array(table[name]), frequency) for name in table.column_names if len(table)}


def _decoded(table: pa.Table) -> pa.Table:
    """A few rows, without their batch's dictionaries."""
    plain = (c.cast(c.type.value_type) if pa.types.is_dictionary(c.type) else c for c in table.columns)
    return pa.table(list(plain), table.column_names)


def learn_schema(
    cache: ColumnCache, learner: Learner, cases: CaseSource | None = None
) -> tuple[Schema, CaseSource, float]:
    """The schema, the rows that take part unless they are given, and the mean weight of a case."""
    values, columns = _read_columns(cache, learner)
    cache.convert(parsed := _parsers(learner, values, columns))
    cases = cases or CaseSource.of(cache, learner.selection({name: columns[name] for name in learner.deciding}))
    target = learner.roles.jobs.get("target")

    binned = {}
    for name in learner.offered:
        if variable := learner.unbinned(name, columns[name]):
            rule = learner.bins(name)
            binned[name] = HistogramRequest(variable, rule if isinstance(rule, BinRule) else BinRule(1, True))
    categorical = [*filter(None, [target]), *(name for name in learner.offered if name not in binned)]
    counted = [name for name in categorical if values[name].is_complete and name not in parsed]
    batches, deciding = cases.batches(learner.offered), cases.selection.columns
    summary = batches.fold(partial(CaseSummary.of, counted, binned), add, [*deciding, *learner.offered])
    totals = summary.totals
    totals.check(cases.selection)

    def kept(name: str) -> tuple[Column, Weights]:
        return _kept(columns[name], values[name].counted, summary.cases.get(name), summary.left_out.get(name))

    learned_target, _ = learner.target(_present(kept(target)[0]) if target else None)
    learned = {n: _categories(learner, n, *kept(n), values[n].is_complete) for n in learner.offered if n not in binned}
    by_rule = {n: request for n, request in binned.items() if isinstance(learner.bins(n), BinRule)}
    binning = Binning(batches, deciding, (), totals.mean_weight)
    for name, histogram in binning.exact(by_rule if learner.request.is_for_growing else {}, summary.histograms).items():
        learned[name] = _bins(learner, binned[name], histogram, totals.mean_weight, name in summary.with_fractions)

    sampled = as_frame(concatenated([table for _, table in sorted(summary.sampled, key=lambda part: part[0])]))
    is_weighted, scale = cases.largest_weight is not None, (cases.largest_weight or 1) * totals.mean_weight
    schema = learner.schema(learned_target, learned, totals.rows, totals.left_out, is_weighted, sampled, scale)
    return schema, cases, totals.mean_weight


def _read_columns(cache: ColumnCache, learner: Learner) -> tuple[dict[str, ColumnValues], dict[str, Column]]:
    """Each column's raw values in all the rows, and what the dictionary reads those as."""

    def count(names: list[str], most: int) -> None:
        if names:
            values.update(cache.having(names).fold(partial(_values, names, most), added, names))
        for name in names:
            raw, counts = values[name].listed()
            if isinstance(declared := learner.outline.raw(learner.outline.positions[name]), pd.Categorical):
                raw = pd.Categorical(raw.to_pandas(), dtype=declared.dtype)
            columns[name] = learner.read(name, raw, counts)

    values: dict[str, ColumnValues] = {}
    columns: dict[str, Column] = {}
    count(list(dict.fromkeys([*learner.deciding, *learner.offered])), FIRST_VALUES)
    cut = [name for name, own in values.items() if not own.is_complete and own.distinct < 1.03 * MOST_VALUES]
    count([name for name in cut if not learner.unbinned(name, columns[name])], MOST_VALUES)
    return values, columns


def _parsers(
    learner: Learner, values: Mapping[str, ColumnValues], columns: Mapping[str, Column]
) -> dict[str, Callable[[pa.Array], pa.Array]]:
    """For the numbers and dates that a text file has many of, which are too slow to parse in each pass."""
    many = (name for name, own in values.items() if own.distinct > PARSED_VALUES and is_text(own.counted.values.type))
    variables = (learner.unbinned(name, columns[name]) for name in many if isinstance(columns[name], Numbers))
    return {variable.column: partial(_parsed, variable) for variable in variables if variable}


def _parsed(variable: Variable, cells: pa.Array) -> pa.Array:
    values = (cells.dictionary if pa.types.is_dictionary(cells.type) else cells).cast(pa.large_string()).fill_null("")
    parser = Parser(variable.kind, variable.decimal, variable.day_first)
    read = interpret(variable.column, values, np.ones(len(values)), parser, variable.missing_codes).values
    return pa.array(read).take(cells.indices) if pa.types.is_dictionary(cells.type) else pa.array(read)


def _values(names: Sequence[str], most: int, batch: Batch) -> dict[str, ColumnValues]:
    return {name: ColumnValues.of(name, one_array(batch.table[name]), most) for name in names}


def _kept(
    column: Column, in_all: ValueCounts, cases: ValueCounts | None, left_out: ValueCounts | None
) -> tuple[Column, Weights]:
    """The values of the rows that take part, each with its cases. If those were not counted, the values of all rows."""

    def aligned(some: ValueCounts) -> np.ndarray:
        return np.bincount(pc.index_in(some.values, in_all.values), some.counts, len(in_all))

    missing = missing_rows(column)
    rows = in_all.counts if left_out is None else in_all.counts - aligned(left_out)
    present = rows if missing is None else rows * ~missing[: len(in_all)]
    at = np.flatnonzero(rows)
    return column.take(at), Weights((rows if cases is None else aligned(cases))[at], rows=present.sum())


def _present(column: Column) -> Column:
    missing = missing_rows(column)
    return column if missing is None else column.take(~missing)


def _categories(learner: Learner, name: str, column: Column, weights: Weights, is_complete: bool) -> Learned:
    """A sample of the values is enough to tell ids and open text, but not to list categories."""
    try:
        learned = learner.predictor(name, column, weights)
    except DataError:
        if is_complete:
            raise
    else:
        if is_complete or isinstance(learned, LeftOut):
            return learned
    raise DataError(
        f"Column {name!r} has over {MOST_VALUES:,} different values, which is the limit for rows that are read in "
        "batches. Leave the column out, or group its values first."
    )


def _bins(
    learner: Learner, request: HistogramRequest, histogram: Histogram, mean_weight: float, has_fractions: bool
) -> Learned:
    """Each bucket stands for its largest value. The first is split, to show the smallest of all."""
    values, weights = histogram.highs, histogram.weights / mean_weight
    if len(values) and histogram.lows[0] < values[0]:
        values, weights = np.insert(values, 0, histogram.lows[0]), np.append([weights[0] / 2] * 2, weights[1:])
    if histogram.has_missing:
        values, weights = np.append(values, np.nan), np.append(weights, 1)
    learned = learner.predictor(request.variable.name, Numbers(values, request.variable.kind), Weights(None, weights))
    if isinstance(learned, LeftOut) or not has_fractions:
        return learned
    return {replace(variable, is_whole=False): codes for variable, codes in learned.items()}
