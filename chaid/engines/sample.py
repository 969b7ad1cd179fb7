"""The sample of a source that is read in batches. Its rows are coded once, and each level counts the stored codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add

import numpy as np
import pyarrow as pa

from chaid.counting.counter import Rows, count
from chaid.counting.routes import Routes
from chaid.counting.subset import Marked, Subset
from chaid.dictionary.bins import BinRule
from chaid.dictionary.columns import read_only
from chaid.dictionary.files import model_frame
from chaid.dictionary.frames import Frame, as_frame
from chaid.dictionary.learning.learner import Learner
from chaid.dictionary.schema import Schema
from chaid.dictionary.selection import OUTSIDE_BASE
from chaid.dictionary.target import NO_TARGET
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import Weights
from chaid.engines.batches import BatchedSource, Batches
from chaid.engines.cache import ColumnCache
from chaid.engines.cases import CaseSource, CodedBatch, Totals, coded
from chaid.engines.learning.binning import Binning, HistogramRequest
from chaid.engines.learning.passes import learn_schema
from chaid.engines.streaming import FileSource, ModelColumns
from chaid.io.options import ReadOptions
from chaid.settings import Settings
from chaid.targets import Family, family_of


def stream(source: BatchedSource, learner: Learner) -> "StreamedSample":
    schema, cases, mean_weight = learn_schema(ColumnCache(source, [*learner.deciding, *learner.offered]), learner)
    return StreamedSample(schema, Coding(cases, schema, schema.predictors), mean_weight, learner)


def restream(source: BatchedSource, schema: Schema, learner: Learner) -> "StreamedSample":
    """Other rows, coded by a schema that is known already. The learner is only for any further columns."""
    variables = [*schema.predictors, *schema.selection.variables]
    cache = ColumnCache(source, [variable.column for variable in variables] or source.outline.names[:1])
    as_model = partial(_without_missing, variables, ReadOptions(missing=learner.request.missing))
    from_file = ModelColumns(source, variables) if isinstance(source, FileSource) else None
    for known in (schema, replace(schema, target=NO_TARGET, has_target=False)):
        schema, cases = known, CaseSource.of(cache, known.selection, from_file or as_model)
        totals = cases.batches([]).fold(Totals.of, add, known.selection.columns)
        if totals.left_out["a missing target"] + totals.left_out[OUTSIDE_BASE] < totals.rows:
            break
    totals.check(schema.selection)
    schema = replace(
        schema,
        rows=totals.rows,
        rows_left_out=dict(totals.left_out),
        weight=None if cases.largest_weight is None else schema.weight,
        weight_scale=(cases.largest_weight or 1) * totals.mean_weight,
    )
    sample = StreamedSample(schema, Coding(cases, schema, schema.predictors), totals.mean_weight, learner)
    if from_file:
        sample.tables(Routes(1), [0], [])  # a column of another kind shows once all its rows are coded
        from_file.finish()
    return sample


def _without_missing(variables: Sequence[Variable], options: ReadOptions, table: pa.Table) -> Frame:
    present = [variable for variable in variables if variable.column in table.column_names]
    return model_frame(as_frame(table), present, {v.column: options.missing_in(v.column) for v in present})


@dataclass(frozen=True)
class Coding:
    """The codes of some variables."""

    source: CaseSource
    schema: Schema
    variables: tuple[Variable, ...]
    in_order: bool = False  # whether cases are drawn by their positions

    @property
    def columns(self) -> list[str]:
        return [*self.source.selection.columns, *(variable.column for variable in self.variables)]

    def cases(self) -> Batches:
        return self.source.batches(self.columns, self.in_order)

    def batches(self) -> Batches:
        return self.cases().map(partial(coded, self.schema.target if self.schema.has_target else None, self.variables))

    @cached_property
    def stored(self) -> Batches:
        return self.batches().stored()


@dataclass(frozen=True)
class StreamedSample:
    schema: Schema
    coding: Coding  # of the predictors, shared with each subset that needs no others
    mean_weight: float
    learner: Learner
    subsets: tuple[Subset, ...] = ()
    design: None = None  # rows with strata or clusters are held in memory

    def tables(self, routes: Routes, nodes: Sequence[int], variables: Sequence[Variable]) -> np.ndarray:
        coding = self._coding([*routes.variables, *variables])
        family = family_of(self.schema)
        counter = _Counter(coding.variables, self.subsets, self.mean_weight, family, routes, nodes, variables)
        # Other variables are coded as they pass, since they are seldom asked for twice.
        batches = coding.stored if coding is self.coding else coding.batches()
        return batches.fold(counter.tables, counter.merge, coding.columns, self._is_drawn_by_position)

    def subset(self, subset: Subset, rebin: Mapping[str, BinRule] | None = None) -> "StreamedSample":
        drawn = replace(self, subsets=(*self.subsets, subset))
        if rebin is not None and self.schema.weight is not None:
            family, total = family_of(self.schema), drawn.tables(Routes(1), [0], [])[0, 0]
            if cases := family.cases(total):
                drawn = replace(drawn, mean_weight=self.mean_weight * family.weight(total) / cases)
        predictors = drawn._rebinned(rebin or {})
        return replace(drawn, schema=replace(self.schema, predictors=predictors), coding=drawn._coding(predictors))

    def learn(self, columns: Sequence[str], settings: Settings) -> Schema:
        cases = self.coding.source
        new, _, _ = learn_schema(cases.cache, self.learner.for_columns(columns, settings), cases)
        return replace(
            self.schema, predictors=new.predictors, columns=new.columns, columns_left_out=new.columns_left_out
        )

    @property
    def _marks(self) -> list[Variable]:
        return [subset.variable for subset in self.subsets if isinstance(subset, Marked)]

    @property
    def _is_drawn_by_position(self) -> bool:
        return len(self._marks) < len(self.subsets)

    def _coding(self, variables: Sequence[Variable]) -> Coding:
        needed = tuple(dict.fromkeys([*variables, *self._marks]))
        if set(needed) <= set(self.coding.variables):
            return self.coding
        return replace(self.coding, variables=needed, in_order=self._is_drawn_by_position)

    def _rebinned(self, rebin: Mapping[str, BinRule]) -> tuple[Variable, ...]:
        requests = {v.name: HistogramRequest(v, rebin[v.name]) for v in self.schema.predictors if v.name in rebin}
        if not requests:
            return self.schema.predictors
        deciding = [*self.coding.source.selection.columns, *(variable.column for variable in self._marks)]
        binning = Binning(self._coding(self.schema.predictors).cases(), deciding, self.subsets, self.mean_weight)
        histograms = binning.exact(requests, binning.histograms(requests))
        # A variable whose bins stand is kept, and with it the stored codes.
        return tuple(
            histograms[v.name].bins(rebin[v.name], self.mean_weight, v.kind).on(v) if v.name in rebin else v
            for v in self.schema.predictors
        )


@dataclass(frozen=True)
class _Counter:
    """All that a worker needs to count a batch. It is pickled whole, so that its variables stay the same objects."""

    coded: Sequence[Variable]
    subsets: Sequence[Subset]
    mean_weight: float
    family: Family
    routes: Routes
    nodes: Sequence[int]
    variables: Sequence[Variable]

    def tables(self, batch: CodedBatch) -> np.ndarray:
        codes = dict(zip(self.coded, map(read_only, batch.columns), strict=True))
        frequency = batch.positions.drawn(self.subsets, batch.frequency, codes.__getitem__)
        sampling = None if batch.sampling is None else read_only(batch.sampling / self.mean_weight)
        rows = Rows(codes, read_only(batch.outcomes), Weights(frequency, sampling), self.family)
        return count(rows, self.routes, self.nodes, self.variables)

    def merge(self, tables: np.ndarray, more: np.ndarray) -> np.ndarray:
        tables = np.require(tables, requirements="W")
        self.family.add(tables, more)
        return tables
