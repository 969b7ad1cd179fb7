"""The profit from contacting cases."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from chaid.errors import SettingError
from chaid.targets import Family
from chaid.tree.tree import BaseTree


@dataclass(frozen=True)
class Money:
    """What contacting a case brings in and costs. Its methods give weighted totals for rows of sums."""

    family: Family
    revenues: np.ndarray  # for each class; for a continuous target, one figure for each unit of it
    expenses: np.ndarray  # for each class, or one figure for each case

    @classmethod
    def of(cls, tree: BaseTree, revenue: Any, expense: Any) -> Self | None:
        """One number is the revenue from the focus class, or the expense of any case."""
        if revenue is None and expense is None:
            return None
        if revenue is None:
            raise SettingError("expense needs revenue too, such as revenue=40 for each case of the focus class.")
        family, expense = tree.family, 0 if expense is None else expense
        return cls(family, family.amounts(revenue, "revenue", tree.focus), family.amounts(expense, "expense"))

    @property
    def scale_note(self) -> str:
        """What the totals are totals of."""
        if self.family.weighted:
            return "Totals count each case as many times as its weight, as the weights stand in the data."
        return "Totals are for the cases in the data."

    def expense(self, sums: np.ndarray) -> np.ndarray:
        if len(self.expenses) == 1:
            return self.family.weight(sums) * self.expenses[0]
        return self.family.amount(sums, self.expenses)

    def profit(self, sums: np.ndarray) -> np.ndarray:
        return self.family.amount(sums, self.revenues) - self.expense(sums)
