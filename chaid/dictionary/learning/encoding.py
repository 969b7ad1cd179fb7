"""Learn the variables of a frame in memory, and code its rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from chaid.compiled import in_threads
from chaid.dictionary.columns import Column, read_only
from chaid.dictionary.dictionary import Dictionary
from chaid.dictionary.frames import Frame
from chaid.dictionary.inference.exclusions import LeftOut
from chaid.dictionary.inference.request import ColumnSettings
from chaid.dictionary.learning.distributions import distribution
from chaid.dictionary.learning.learner import Learned, Learner
from chaid.dictionary.learning.sampling import sampled_rows
from chaid.dictionary.matching import as_floats, encode
from chaid.dictionary.schema import Schema
from chaid.dictionary.selection import Cases, Selection
from chaid.dictionary.target import outcomes
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import Weights, mean_weight


@dataclass(frozen=True)
class Encoded:
    schema: Schema
    codes: dict[Variable, np.ndarray]  # of the rows that take part, as are the outcomes and weights
    outcomes: np.ndarray
    weights: Weights
    frame: Frame  # all the rows; any variable of the source can be coded from it
    kept: np.ndarray | None  # which of them take part; None for all
    selection: Selection
    learner: Learner  # whose outline has the raw rows

    @property
    def dictionary(self) -> Dictionary:
        """The schema's, with the rows behind it for its distributions."""
        return Dictionary(self.schema.dictionary, partial(distribution, self.learner))

    @property
    def strata(self) -> np.ndarray | None:
        """The codes of all the rows, since a base is a domain of the whole design. -1 is missing."""
        return self._design_codes(self.selection.strata)

    @property
    def cluster(self) -> np.ndarray | None:
        return self._design_codes(self.selection.cluster)

    @property
    def all_frequency(self) -> np.ndarray | None:
        variable = self.selection.frequency
        return None if variable is None else np.nan_to_num(as_floats(variable, self.frame.column(variable.column)))

    def _design_codes(self, variable: Variable | None) -> np.ndarray | None:
        if variable is None:
            return None
        column = self.frame.column(variable.column).categories()
        places = {level: at for at, level in enumerate(sorted(set(column.used_levels())))}
        return column.renumbered([places.get(level, -1) for level in column.levels]).astype(np.int64)

    def learn(self, columns: Sequence[str], settings: ColumnSettings) -> Schema:
        """The schema that these rows would have with those columns as the predictors."""
        learner = self.learner.for_columns(columns, settings)
        learned, _ = _learn_predictors(learner, _read_lazily(learner), self.kept, self.weights, None)
        new = learner.schema(self.schema.target, learned, self.frame.rows, {}, False)
        return replace(
            self.schema, predictors=new.predictors, columns=new.columns, columns_left_out=new.columns_left_out
        )


def learn_frame(learner: Learner) -> Encoded:
    """The learner's outline has all the rows."""
    frame = _read_lazily(learner)
    deciding = {name: frame.column(name) for name in learner.deciding}
    selection = learner.selection(deciding)
    cases, weights = _cases(selection, frame.with_columns(deciding))
    kept, rows = cases.kept, frame.rows - sum(cases.left_out.values())

    answers = _kept(deciding[selection.target.name], kept) if selection.target else None
    target, values = learner.target(answers)
    sample = None
    if learner.request.infer:
        sample = sampled_rows(0, frame.rows)
        sample = sample if kept is None else sample[kept[sample]]
    learned, sampled = _learn_predictors(learner, frame, kept, weights, sample)
    if sample is not None:
        learned = learner.reviewed(
            learned, {name: column.take(sample) for name, column in deciding.items()} | sampled, frame.rows
        )
    scale = mean_weight(cases.frequency, cases.sampling)
    schema = learner.schema(target, learned, frame.rows, cases.left_out, weights.sampling is not None, None, scale)
    codes = {v: codes for result in learned.values() if not isinstance(result, LeftOut) for v, codes in result.items()}
    values = values if selection.target else read_only(np.zeros(rows, np.uint8))
    return Encoded(schema, codes, values, weights, frame, kept, selection, learner)


def code_frame(schema: Schema, frame: Frame, learner: Learner) -> Encoded:
    """Other rows, coded by a schema that is known already. The learner is only for any further columns."""
    selection = schema.selection
    cases, weights = _cases(selection, frame)
    kept, rows = cases.kept, frame.rows - sum(cases.left_out.values())
    if selection.target:
        values = outcomes(schema.target, _kept(frame.column(selection.target.column), kept))
    else:
        values = read_only(np.zeros(rows, np.uint8))

    def code(variable: Variable) -> np.ndarray:
        codes = encode(variable, frame)
        return codes if kept is None else read_only(codes[kept])

    effort = frame.effort([variable.column for variable in schema.predictors])
    codes = dict(zip(schema.predictors, in_threads(code, schema.predictors, effort), strict=True))
    schema = replace(
        schema,
        rows=frame.rows,
        rows_left_out=cases.left_out,
        weight=None if weights.sampling is None else schema.weight,
        weight_scale=1.0 if weights.sampling is None else mean_weight(cases.frequency, cases.sampling),
    )
    return Encoded(schema, codes, values, weights, frame, kept, selection, learner)


def _read_lazily(learner: Learner) -> Frame:
    """The outline with each column as the learner reads it."""
    raw = learner.outline
    return Frame(raw.names, raw.rows, partial(_read, learner, {}), raw.named)


def _read(learner: Learner, known: dict[int, Column], at: int) -> Column:
    """Only a file's columns are kept, since those are slow to read."""
    if at in known:
        return known[at]
    raw = learner.outline
    column = learner.read(raw.names[at], raw.raw(at))
    if raw.origin:
        known[at] = column
    return column


def _cases(selection: Selection, frame: Frame) -> tuple[Cases, Weights]:
    cases = selection.cases(frame)
    selection.check_rows_remain(frame.rows, cases.left_out)
    return cases, Weights.of(cases.frequency, cases.sampling)


def _learn_predictors(
    learner: Learner, frame: Frame, kept: np.ndarray | None, weights: Weights, sample: np.ndarray | None
) -> tuple[dict[str, Learned], dict[str, Column]]:
    sampled, rows = {}, None if kept is None else np.flatnonzero(kept)  # positions pick faster than a mask

    def learn(name: str) -> Learned:
        column = frame.column(name)
        if sample is not None:
            sampled[name] = column if len(sample) == len(column) else column.take(sample)
        return learner.predictor(name, _kept(column, rows), weights)

    names = learner.offered
    return dict(zip(names, in_threads(learn, names, learner.outline.effort(names)), strict=True)), sampled


def _kept(column: Column, kept: np.ndarray | None) -> Column:
    return column if kept is None else column.take(kept)
