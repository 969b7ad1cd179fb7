"""Test a rule, "if A then c": from its four counts, or on the rows of a frame."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Unpack

import numpy as np
import pandas as pd

from chaid.association.columns import from_columns
from chaid.association.contingency import ContingencyTable
from chaid.association.independence import IndependenceTest
from chaid.association.results import Block, ChiSquareOptions
from chaid.association.samples import TableKeywords, checked_options, loaded, no_target
from chaid.dictionary.columns import Categories
from chaid.dictionary.frames import Frame, as_column
from chaid.dictionary.matching import encode
from chaid.errors import DataError, SettingError
from chaid.settings import Settings
from chaid.sources import Data, open_sample

SIDES = ("yes", "no")


class RuleTest(IndependenceTest):
    """The test of a rule's 2 by 2 table. It is two-sided: `lift` says which way the rule points."""

    def __init__(self, crosstab: ContingencyTable, options: ChiSquareOptions) -> None:
        super().__init__(crosstab, options)
        cells = self._table.weights / self._table.weights.sum()
        self.support = float(cells[0, 0])  # the share of cases with both sides
        self.confidence = float(cells[0, 0] / cells[0].sum())  # the consequent's share where the antecedent holds
        self.lift = float(self.confidence / cells[:, 0].sum())

    @property
    def title(self) -> str:
        return f"If {self._table.rows.name} then {self._table.columns.name}"

    def _blocks(self) -> list[Block]:
        title, *rest = super()._blocks()
        return [title, f"Support {self.support:.1%}, confidence {self.confidence:.1%}, lift {self.lift:.2f}", *rest]


def rule_test(
    n: int, antecedent: int, consequent: int, both: int, *, test: str = "pearson", alpha: float = 0.05
) -> RuleTest:
    """Test "if A then c" in `n` records, from the numbers of records with A, with c, and with both."""
    for name, value in {"n": n, "antecedent": antecedent, "consequent": consequent, "both": both}.items():
        if not (isinstance(value, Real) and value >= 0 and float(value).is_integer()):
            raise DataError(f"{name} must be a whole number of records, 0 or more, not {value!r}.")
    for name, support in {"antecedent": antecedent, "consequent": consequent}.items():
        if support > n:
            raise DataError(f"The supports are impossible: {name} ({support}) is more than n ({n}).")
        if both > support:
            raise DataError(f"The supports are impossible: both ({both}) is more than {name} ({support}).")
        _refuse_constant(name, support, n)
    neither = (int(n) - int(antecedent)) - (int(consequent) - int(both))
    if neither < 0:
        raise DataError(
            f"The supports are impossible: of n = {n} records, with antecedent {antecedent} and consequent "
            f"{consequent}, both must be at least {consequent - (n - antecedent)}, not {both}."
        )
    counts = np.array([[both, antecedent - both], [consequent - both, neither]], np.float64)
    sides = (pd.Index(SIDES, name=name) for name in ("antecedent", "consequent"))
    return RuleTest(ContingencyTable(counts, *sides), ChiSquareOptions(test, alpha))


def rule_test_on(
    data: Any,
    antecedent: Any,
    consequent: Any,
    *,
    sample_weight: Any = None,
    frequency: Any = None,
    alpha: float = 0.05,
    **options: Unpack[TableKeywords],
) -> RuleTest:
    """Test a rule on a frame or file. Each side is {column: a value or a list of values}, or a boolean for each row.

    A dict is read as `where` is, and None matches missing. Rows whose consequent is unknown are left out.
    The options are those of `independence_test`.
    """
    settings, keywords = checked_options(options, sample_weight, frequency)
    source = loaded(data, keywords)
    frame, names, columns = source.outline, [], {}
    for role, side in {"antecedent": antecedent, "consequent": consequent}.items():
        name, holds, is_unknown = (
            _matched(source, side, keywords) if isinstance(side, Mapping) else _masked(frame, side, role)
        )
        codes = np.where(is_unknown & (role == "consequent"), -1, ~holds)
        _refuse_constant(role, (codes == 0).sum(), (codes >= 0).sum())
        names.append(name)
        columns[f"({role})"] = as_column(pd.Categorical.from_codes(codes, SIDES), role)
    table = from_columns(replace(source, rows=frame.with_columns(columns)), list(columns), settings, keywords)[0][()]
    rows, consequents = table.rows.rename(names[0]), table.columns.rename(names[1])
    notes = [note.replace("(consequent)", "consequent") for note in table.notes]
    return RuleTest(replace(table, rows=rows, columns=consequents, notes=notes), ChiSquareOptions(settings.test, alpha))


def _refuse_constant(role: str, support: float, records: float) -> None:
    if support in (0, records):
        raise DataError(f"The {role} holds in {'every' if support else 'no'} record, so there is nothing to compare.")


def _masked(frame: Frame, side: Any, role: str) -> tuple[str, np.ndarray, np.ndarray]:
    """The side's name, the rows where it holds, and those where that is unknown."""
    column = None if isinstance(side, str) or callable(side) else as_column(side, role)
    if not (isinstance(column, Categories) and column.kind == "boolean" and len(column) == frame.rows):
        raise SettingError(
            f"The {role} must be a dict such as {{'region': ['north', 'east']}}, or True or False for each of the "
            f"{frame.rows:,} rows, such as frame['age'] > 30."
        )
    return role, np.array([*column.levels, False])[column.codes], column.codes < 0


def _matched(source: Data, side: Mapping[Any, Any], keywords: Mapping[str, Any]) -> tuple[str, np.ndarray, np.ndarray]:
    """The same for a side that is written as a base is."""
    frame, reading = source.outline, {name: keywords[name] for name in ("dictionary", "infer") if name in keywords}
    base = open_sample(source, no_target(frame.rows), Settings(), [], False, where=side, **reading).schema.base
    holds, is_unknown = np.ones(frame.rows, bool), np.zeros(frame.rows, bool)
    for variable, keeps, _ in base.filters:
        codes = encode(variable, frame)
        holds &= np.take(keeps, codes)
        is_unknown |= (codes == variable.missing) & (not keeps[variable.missing])
    return base.text, holds, is_unknown
