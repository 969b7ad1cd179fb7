"""What every kind of target provides: its sums, test, prediction, loss and wording."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, NamedTuple, TypeGuard

import numpy as np

from chaid.dictionary.target import Target
from chaid.dictionary.values import Kind, Value, native
from chaid.dictionary.variable import Variable
from chaid.statistics.significance import Method, Significance, score_log_p, test_table
from chaid.statistics.strength import Strength
from chaid.statistics.sums import add_by_group, add_each
from chaid.targets.response import Response, ratio


def is_amount(given: object) -> TypeGuard[float]:
    return isinstance(given, Real) and math.isfinite(given)


class RuleTables(NamedTuple):
    """Some rules, each as a table of two rows that `family` tests."""

    family: "Family"
    tables: np.ndarray
    figures: dict[str, np.ndarray]  # columns that describe them
    outcomes: Callable[[int, np.ndarray], np.ndarray]  # from the target's outcomes to those of one rule's table


@dataclass(frozen=True)
class Family(ABC):
    """A method that takes `sums` takes one row of sums, or any array with rows along its last axis.

    Results by class are empty for a target with no classes. `trained` is the sums that predictions are made from.
    """

    target: Target
    weighted: bool  # whether there are sampling weights
    test_setting: str = "pearson"

    task: ClassVar[str]  # "classification" or "regression"
    outcome_noun: ClassVar[str]  # what one case has
    strength_name: ClassVar[str]
    explained_name: ClassVar[str]  # 1 less the squared error over that with no tree

    # Classes

    @cached_property
    def classes(self) -> int:
        return len(self.target.classes)

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.target.variable.category_names

    @cached_property
    def class_values(self) -> np.ndarray:
        """The classes as the user's data holds them."""
        values = [native(value, self.kind) for value in self.target.classes]
        return np.array(values, dtype=None if self.kind in ("number", "boolean") else object)

    @property
    def kind(self) -> Kind:
        """The type of a prediction."""
        return self.target.variable.kind

    @cached_property
    def costs(self) -> np.ndarray:
        """By actual class, then predicted class."""
        return 1 - np.eye(self.classes) if self.target.costs is None else np.array(self.target.costs)

    @abstractmethod
    def require_classes(self, what: str) -> None:
        """Refuse to give `what` for a target with no classes."""

    # Sums

    @property
    @abstractmethod
    def width(self) -> int:
        """The length of a row of sums."""

    @abstractmethod
    def cases(self, sums: np.ndarray) -> np.ndarray:
        """Rows, with frequencies counted and sampling weights not."""

    @abstractmethod
    def weight(self, sums: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def squared_weight(self, sums: np.ndarray) -> np.ndarray:
        """Σw², which is the number of cases where there are no sampling weights."""

    @abstractmethod
    def pure(self, sums: np.ndarray) -> np.ndarray:
        """Whether all cases have one outcome."""

    @abstractmethod
    def mean(self, sums: np.ndarray) -> np.ndarray:
        """Of the values, or of an ordinal target's scores. NaN for a nominal target."""

    @abstractmethod
    def std(self, sums: np.ndarray) -> np.ndarray:
        """The standard deviation about `mean`, with n - 1 as in SPSS; 0 for one case."""

    @abstractmethod
    def means(self, sums: np.ndarray) -> np.ndarray:
        """What is predicted, as a vector along the last axis: the class shares, or the mean alone."""

    @property
    def has_one_mean(self) -> bool:
        """Whether one rate or mean, the last of `means`, says all about a set of cases."""
        return self.classes <= 2

    @abstractmethod
    def figures(self, sums: np.ndarray) -> dict[str, np.ndarray]:
        """The columns that describe nodes in a table."""

    def effective_size(self, sums: np.ndarray) -> np.ndarray:
        """Kish's: the unweighted cases that would be as precise."""
        return ratio(self.weight(sums) ** 2, self.squared_weight(sums))

    def totals(self, sums: np.ndarray) -> np.ndarray:
        """The sums with the target left out, as those of a target with one class would be."""
        parts = (self.weight, self.squared_weight, self.cases) if self.weighted else (self.weight,)
        return np.stack([part(sums) for part in parts], axis=-1)

    def counts(self, sums: np.ndarray) -> np.ndarray:
        """Cases of each class, unweighted."""
        return sums[..., self.width - self.classes :]

    def class_weights(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., : self.classes]

    def class_squared_weights(self, sums: np.ndarray) -> np.ndarray:
        return self.class_weights(sums[..., self.classes :] if self.weighted else sums)

    def shares(self, sums: np.ndarray) -> np.ndarray:
        return self.class_weights(sums) / self.weight(sums)[..., None]

    def grouped(self, table: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """Add up the table's rows by group number, skipping -1. By default all rows are one group."""
        groups = np.zeros(len(table), np.int64) if groups is None else np.array(groups, np.int64)
        sums = np.zeros((int(groups.max()) + 1, self.width))
        add_by_group(sums, np.ascontiguousarray(table[: len(groups)]), groups, self.classes == 0)
        return sums

    def add(self, sums: np.ndarray, more: np.ndarray) -> None:
        """Add, in place, the sums of more cases to a contiguous array of the same shape."""
        add_each(sums.reshape(-1, self.width), np.array(more).reshape(-1, self.width), self.classes == 0)

    @abstractmethod
    def sums_to_json(self, row: np.ndarray) -> dict[str, Any]: ...

    @abstractmethod
    def sums_from_json(self, fields: Mapping[str, Any]) -> np.ndarray: ...

    def is_sound(self, row: np.ndarray) -> bool:
        """Whether a row that was read from a file could be the sums of some cases."""
        return bool((np.abs(row) < 1e300).all() and self.weight(row) > 0)

    @abstractmethod
    def agree(self, row: np.ndarray, other: np.ndarray) -> bool:
        """Whether two rows describe the same cases, but for rounding."""

    # Prediction and loss

    @abstractmethod
    def predict(self, sums: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def predicted_values(self, sums: np.ndarray) -> list[Value]:
        """The predictions of a table's rows, in the form in which a variable holds its categories."""

    def predicted_codes(self, sums: np.ndarray) -> np.ndarray:
        """The position of the class of least expected cost; of tied classes, the first."""
        self.require_classes("predicted class")
        weights = self.class_weights(sums)
        shares = weights / weights.sum(axis=-1, keepdims=True)
        costs = 1 - shares if self.target.costs is None else shares @ self.costs
        return np.argmax(costs <= costs.min(axis=-1, keepdims=True) * (1 + 1e-12), axis=-1)

    def smoothed(self, sums: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """Rows to predict from in place of the sums of a tree's nodes, which come breadth first with their parents."""
        return sums

    @abstractmethod
    def impurity(self, sums: np.ndarray) -> np.ndarray:
        """The squared error of cases about their own mean or class shares."""

    @abstractmethod
    def squared_error(self, sums: np.ndarray, trained: np.ndarray) -> np.ndarray:
        """The weighted total of squared errors, which for classes is the Brier score's."""

    @abstractmethod
    def loss(self, sums: np.ndarray, trained: np.ndarray) -> np.ndarray:
        """The weighted total of the loss l whose mean is the risk."""

    @abstractmethod
    def case_squared_errors(self, outcomes: np.ndarray, means: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Each case's squared error, where its prediction is the row of `means` at its place."""

    @abstractmethod
    def case_losses(self, outcomes: np.ndarray, means: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The same for its loss."""

    def loss_variables(self, root: np.ndarray) -> list[Variable]:
        """What to count the leaves by for `loss_moments`."""
        return []

    @abstractmethod
    def loss_moments(self, tables: np.ndarray, trained: np.ndarray) -> tuple[float, float]:
        """Σw²l and Σw²l² over the leaves' tables, for the standard error of the risk."""

    @abstractmethod
    def fit_figures(self, sums: np.ndarray, trained: np.ndarray, baseline: float) -> dict[str, float]:
        """The customary figures of fit over all rows of `sums`. `baseline` is their total loss with no tree."""

    @abstractmethod
    def amount(self, sums: np.ndarray, each: np.ndarray) -> np.ndarray:
        """A weighted total, given an amount for each class, or a single one for each unit of the value."""

    @abstractmethod
    def amounts(self, given: object, name: str, focus: int | None = None) -> np.ndarray:
        """What `amount` takes, from the user's setting `name`. With a `focus`, one number is for that class alone."""

    @abstractmethod
    def focus_of(self, given: object, root: np.ndarray) -> int | None:
        """The position of the class that segments are ranked by, if there are classes."""

    @abstractmethod
    def response(self, focus: int | None) -> Response:
        """The mean, or the rate of the focus class."""

    # Test and wording

    @property
    @abstractmethod
    def method(self) -> Method: ...

    def under_design(self, outcomes: np.ndarray) -> tuple["Family", np.ndarray]:
        """The family, without weights, whose sums are compared between sampling units, and the outcomes in it."""
        return replace(self, weighted=False), outcomes

    def test(self, table: np.ndarray, design_df: float | None = None) -> Significance:
        """Do the table's rows differ? Empty ones do not count. A table with replicates comes with its design's df."""
        if design_df is None:
            return test_table(table, self.method)
        return test_table(table, self.method._replace(design=True), design_df)

    def score_log_p(self, table: np.ndarray) -> float:
        """The score test of a table with replicates. `test` rejects too often where a row lies in few clusters."""
        return score_log_p(table, self.method._replace(design=True))

    def cautions(self, table: np.ndarray) -> list[str]:
        """Why the p of `test` is in doubt, if it is."""
        return []

    @abstractmethod
    def as_rules(self, pairs: np.ndarray, trained: np.ndarray, focus: object) -> "RuleTables":
        """Rules that predict as `trained` does, or the focus. A pair is a rule's cases, and all the others."""

    @abstractmethod
    def strength(self, table: np.ndarray) -> Strength:
        """How strongly the table's rows go with the target."""

    @property
    @abstractmethod
    def symbol(self) -> str: ...

    def symbol_for(self, residual_df: float) -> str:
        """Corrections for weights or a design turn any statistic into an F."""
        return "F" if residual_df > 0 else self.symbol

    @property
    @abstractmethod
    def test_name(self) -> str: ...

    @property
    @abstractmethod
    def risk_name(self) -> str: ...

    @property
    @abstractmethod
    def risk_is_share(self) -> bool: ...

    @property
    @abstractmethod
    def baseline_name(self) -> str:
        """What is predicted with no tree."""
