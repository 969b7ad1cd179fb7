"""Cross-tabulate columns of data with the tree's own encoding and counter."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from chaid.association.contingency import ContingencyTable
from chaid.association.samples import loaded, no_target
from chaid.counting.counter import Rows, count
from chaid.counting.memory import MemorySample
from chaid.counting.replicates import replicated
from chaid.counting.routes import Fork, Routes
from chaid.dictionary.columns import Numbers
from chaid.dictionary.frames import Frame, Named
from chaid.dictionary.selection import missing_rows
from chaid.dictionary.target import target_scale
from chaid.dictionary.values import native
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, SettingError, counted, listed
from chaid.settings import Settings
from chaid.sources import Data, open_sample
from chaid.targets.nominal import Nominal
from chaid.tree.conditions import branch_conditions
from chaid.tree.nodes import Split
from chaid.tree.wording import MISSING, branch_label

MAX_CELLS = 20_000_000  # of one table, with all its strata
MAX_STRATA = 50_000


def from_columns(
    source: Any, columns: Sequence[Any], settings: Settings, keywords: Mapping[str, Any]
) -> tuple[dict[tuple[Any, ...], ContingencyTable], list[str]]:
    """The first column by the second for each combination of the others, and the titles of those others.

    The columns are names in `source`, or values. The keywords are those of `open_sample`.
    As in a tree, the second is the target: rows that lack it are left out. In the others, missing is a category.
    """
    data, names = _data_of(source, columns, keywords)
    if len(set(names)) < len(names):
        raise SettingError(f"Each column can have one place in the test, but the columns are {listed(names)}.")
    if keywords.get("net") is None:
        sample = _as_predictors(data, names, settings, keywords)
        second = sample.schema.predictors[1]
        outcomes, labels = sample.codes(second), _labels(sample, second)
    else:
        sample = _open(data, names[1], [names[0], *names[2:]], settings, keywords)
        target, (found, outcomes) = sample.schema.target, np.unique(sample.rows.target, return_inverse=True)
        values = [target.classes[code] for code in found] if target.classes else found
        labels = pd.Index(values, name=target.variable.title, dtype=object)
    first, *given = (variable for variable in sample.schema.predictors if variable.name != names[1])
    return _tabulate(sample, first, outcomes, labels, given), [variable.title for variable in given]


def _as_predictors(data: Data, names: list[str], settings: Settings, keywords: Mapping[str, Any]) -> MemorySample:
    """All the columns coded alike, on the rows that have a value of the second."""
    frame, second = data.outline, names[1]
    column = frame.column(second)
    kept = None if (missing := missing_rows(column)) is None or not missing.any() else ~missing
    if kept is not None and not kept.any():
        raise DataError(f"Column {second!r} is always missing.")
    declared = {frame.name_of(name): scale for name, scale in (settings.scales or {}).items()}
    if second not in declared and second not in (settings.bins or {}) and isinstance(column, Numbers):  # noqa: SIM102
        if target_scale(column if kept is None else column.take(kept), {}, None, "auto", False) == "nominal":
            settings = replace(settings, scales={**declared, second: "nominal"})
    sample = _open(data, no_target(frame.rows, kept), names, settings, keywords)
    variable = sample.schema.predictors[1]
    if (is_missing := sample.codes(variable) == variable.missing).any():  # by the dictionary, such as "Don't know"
        rows = np.arange(frame.rows) if sample.kept is None else np.flatnonzero(sample.kept)
        kept = np.ones(frame.rows, bool) if kept is None else kept
        kept[rows[is_missing]] = False
        sample = _open(data, no_target(frame.rows, kept), names, settings, keywords)
    return sample


def _open(data: Data, target: Any, names: list[str], settings: Settings, keywords: Mapping[str, Any]) -> MemorySample:
    sample = open_sample(data, target, settings, names, **keywords)
    for name, reason in sample.schema.columns_left_out.items():
        raise DataError(f"Column {name!r} cannot take part in the test: {reason}.")
    for name in {variable.column for variable in sample.schema.predictors if variable.column != variable.name}:
        raise DataError(
            f"Column {name!r} holds several answers in a cell. rank_predictors tests each answer. To test the "
            f"combinations here, give scales={{{name!r}: 'nominal'}}."
        )
    return cast(MemorySample, sample)


def _data_of(source: Any, columns: Sequence[Any], keywords: Mapping[str, Any]) -> tuple[Data, list[str]]:
    if source is not None:
        if any(np.ndim(column) for column in columns):
            raise SettingError("With data=, give the columns by name.")
        data = loaded(source, keywords)
        return data, [data.outline.name_of(column) for column in columns]
    if any(isinstance(column, str) for column in columns):
        raise SettingError("To give columns by name, pass their frame as data=.")
    defaults = ["x", "y", *(f"z{at}" for at in range(1, len(columns) - 1))]
    named = [Named.of(column, default) for column, default in zip(columns, defaults, strict=True)]
    names = [given.name for given in named]
    names = names if len(set(names)) == len(names) else defaults
    if len(lengths := {len(given.column) for given in named}) > 1 or lengths == {0}:
        sizes = ", ".join(f"{name!r} has {len(given.column):,}" for name, given in zip(names, named, strict=True))
        raise DataError(f"The columns must have the same number of values, and not none: {sizes}.")
    return loaded(Frame(names, lengths.pop(), columns.__getitem__), keywords), names


def _tabulate(
    sample: MemorySample, first: Variable, outcomes: np.ndarray, columns: pd.Index, given: Sequence[Variable]
) -> dict[tuple[Any, ...], ContingencyTable]:
    codes, weights = dict(sample.rows.codes), sample.rows.weights
    routes, keys, places = Routes(1), [()], np.zeros(len(outcomes), np.int64)
    if given:
        groups = pd.DataFrame({at: codes[v] for at, v in enumerate(given)}).groupby(list(range(len(given))))
        if groups.ngroups > MAX_STRATA:
            names = listed([variable.name for variable in given])
            raise DataError(f"{names} form {groups.ngroups:,} strata, and the limit is {MAX_STRATA:,}.")
        stratum = Variable("stratum", "nominal", "number", tuple(range(groups.ngroups)))
        places = groups.ngroup().to_numpy(np.int64)
        codes[stratum] = places.astype(np.uint16)
        routes = Routes(groups.ngroups + 1, [Fork(0, stratum, range(1, groups.ngroups + 1))])
        found = groups.size().index.to_frame()
        keys = list(zip(*(_labels(sample, v)[found[at]] for at, v in enumerate(given)), strict=True))
    rows = _labels(sample, first)
    if (cells := len(keys) * first.size * len(columns)) > MAX_CELLS:
        raise DataError(
            f"The table of {first.name!r} by {columns.name!r} has {cells:,} cells, and the limit is {MAX_CELLS:,}."
        )

    family = Nominal.of_size(len(columns), weights.sampling is not None)
    nodes = range(routes.node_count - len(keys), routes.node_count)
    tables = count(Rows(codes, outcomes, weights, family), routes, nodes, [first])[:, : len(rows)]
    blocks: list[Any] = [None] * len(keys)
    design_df = None
    if sample.design:
        own_rows, stacked = places * len(rows) + codes[first], tables.reshape(-1, family.width)
        wide, design_df = replicated(sample, family, stacked, first.name, own_rows, outcomes)
        blocks = list(wide[:, family.width :].reshape(len(keys), len(rows), len(columns), -1))
    notes = [
        f"{counted(left_out, 'row')} left out for {reason.replace('target', str(columns.name))}"
        for reason, left_out in sample.schema.rows_left_out.items()
    ]
    notes += [f"the base is {sample.schema.base.text}"] if sample.schema.base.filters else []
    notes += [f"{v.title} is cut into {v.size} bins" for v in sample.schema.predictors if _values_of(sample, v) is None]
    return {
        key: ContingencyTable(table, rows, columns, notes, own, design_df).filled()
        for key, table, own in zip(keys, tables, blocks, strict=True)
    }


def _labels(sample: MemorySample, variable: Variable) -> pd.Index:
    """A label for each code, missing included."""
    labels = _values_of(sample, variable)
    if labels is None:
        unmerged = Split(variable, (*range(variable.size), -1), 0, 0, 0, 0, 0)
        labels = [branch_label(condition) for condition in branch_conditions(unmerged, [1] * variable.size)]
    return pd.Index([*labels, MISSING], name=variable.title, dtype=object)


def _values_of(sample: MemorySample, variable: Variable) -> list[Any] | None:
    """The value that each code stands for, or None where a bin holds more than one."""
    if variable.value_labels:
        return list(variable.category_names)
    values = list(variable.categories)
    if variable.scale == "continuous":
        column = sample.frame.column(variable.name)
        if not isinstance(column, Numbers) or len(np.unique(column.values[:1000])) > variable.size + 1:
            return None
        distinct = (column if sample.kept is None else column.take(sample.kept)).categories()
        values = sorted(distinct.used_levels())
        if len(values) != variable.size or len(np.unique(sample.codes(variable))) < variable.size:
            return None
    return [native(value, variable.kind) for value in values]
