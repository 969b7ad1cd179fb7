"""A target that is an amount."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from chaid.dictionary.values import Value
from chaid.dictionary.variable import Variable
from chaid.errors import SettingError
from chaid.statistics.significance import Method
from chaid.statistics.strength import Strength
from chaid.statistics.sums import CASES, FIRST, PIVOT, SECOND, SQUARED_WEIGHT, WEIGHT
from chaid.targets.family import Family, RuleTables, is_amount
from chaid.targets.response import Response, ratio, t_quantile

SUM_NAMES = ("mean", "weight", "wd", "wd2", "w2", "w2d", "w2d2", "cases")
# In standard deviations: 0.04 apart near the mean, and 4% apart in the tails.
FINE_EDGES = np.sinh(np.linspace(-10, 10, 501))


class Continuous(Family):
    task = "regression"
    outcome_noun = "value"
    strength_name = "correlation ratio η"
    symbol = "F"
    test_name = "F"
    risk_name = "Mean squared error"
    risk_is_share = False
    explained_name = "R²"
    baseline_name = "the overall mean"

    def require_classes(self, what: str) -> None:
        raise SettingError(f"The target {self.target.variable.name!r} is continuous, so it has no {what}.")

    @property
    def width(self) -> int:
        return 8 if self.weighted else 4

    def cases(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., CASES if self.weighted else WEIGHT]

    def weight(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., WEIGHT]

    def squared_weight(self, sums: np.ndarray) -> np.ndarray:
        return self.squared_sums(sums)[0]

    def squared_sums(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Σw², Σw²d and Σw²d²."""
        at = SQUARED_WEIGHT if self.weighted else WEIGHT
        return sums[..., at], sums[..., at + 1], sums[..., at + 2]

    def pure(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., SECOND] == 0

    def mean(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., PIVOT] + sums[..., FIRST] / sums[..., WEIGHT]

    def std(self, sums: np.ndarray) -> np.ndarray:
        cases = self.cases(sums)
        return np.sqrt(self.impurity(sums) / sums[..., WEIGHT] * cases / np.maximum(cases - 1, 1))

    def means(self, sums: np.ndarray) -> np.ndarray:
        return self.mean(sums)[..., None]

    def figures(self, sums: np.ndarray) -> dict[str, np.ndarray]:
        return {"mean": self.mean(sums), "std": self.std(sums)}

    def sums_to_json(self, row: np.ndarray) -> dict[str, Any]:
        return dict(zip(SUM_NAMES[: self.width], row.tolist(), strict=True))

    def sums_from_json(self, fields: Mapping[str, Any]) -> np.ndarray:
        return np.array([fields[name] for name in SUM_NAMES[: self.width]], np.float64).reshape(self.width)

    def agree(self, row: np.ndarray, other: np.ndarray) -> bool:
        is_near = math.isclose(self.mean(row), self.mean(other), rel_tol=1e-9, abs_tol=1e-9 * self.std(other))
        return bool(self.cases(row) == self.cases(other)) and is_near

    def predict(self, sums: np.ndarray) -> np.ndarray:
        return self.mean(sums)

    def predicted_values(self, sums: np.ndarray) -> list[Value]:
        return self.mean(sums).tolist()

    def impurity(self, sums: np.ndarray) -> np.ndarray:
        weight = sums[..., WEIGHT]
        return np.maximum(sums[..., SECOND] - sums[..., FIRST] ** 2 / np.where(weight > 0, weight, 1), 0.0)

    def squared_error(self, sums: np.ndarray, trained: np.ndarray) -> np.ndarray:
        shift = sums[..., PIVOT] - self.mean(trained)
        return sums[..., SECOND] + shift * (2 * sums[..., FIRST] + shift * sums[..., WEIGHT])

    def loss(self, sums: np.ndarray, trained: np.ndarray) -> np.ndarray:
        return self.squared_error(sums, trained)

    def case_squared_errors(self, outcomes: np.ndarray, means: np.ndarray, places: np.ndarray) -> np.ndarray:
        return (outcomes - means[places, 0]) ** 2

    def case_losses(self, outcomes: np.ndarray, means: np.ndarray, places: np.ndarray) -> np.ndarray:
        return self.case_squared_errors(outcomes, means, places)

    def loss_variables(self, root: np.ndarray) -> list[Variable]:
        """Sums hold no fourth powers. So the target is counted in bands so narrow that a mean and variance will do."""
        edges = np.unique(self.mean(root) + self.std(root) * FINE_EDGES)
        return [replace(self.target.variable, bin_edges=tuple(edges.tolist()))]

    def loss_moments(self, tables: np.ndarray, trained: np.ndarray) -> tuple[float, float]:
        weight, first, second = self.squared_sums(tables)
        shift = ratio(first, weight)
        variance = ratio(second, weight) - shift**2
        gap = tables[..., PIVOT] - self.mean(trained)[..., None] + shift
        powers = gap**2 + variance, gap**4 + 6 * gap**2 * variance + 3 * variance**2
        return float(np.nansum(weight * powers[0])), float(np.nansum(weight * powers[1]))

    def fit_figures(self, sums: np.ndarray, trained: np.ndarray, baseline: float) -> dict[str, float]:
        return {"r_squared": 1 - float(ratio(self.loss(sums, trained).sum(), baseline))}

    def amount(self, sums: np.ndarray, each: np.ndarray) -> np.ndarray:
        return Mean(self).total(sums) * each[0]

    def amounts(self, given: object, name: str, focus: int | None = None) -> np.ndarray:
        if not is_amount(given):
            raise SettingError(f"{name} must be a number, not {given!r}.")
        return np.array([given], np.float64)

    def focus_of(self, given: object, root: np.ndarray) -> None:
        if given is not None:
            raise SettingError(
                f"focus names a class, but {self.target.variable.name!r} is continuous, so segments are ranked by "
                "their mean. Leave focus out, or make the target nominal with scales."
            )

    def response(self, focus: int | None) -> Response:
        return Mean(self)

    @property
    def method(self) -> Method:
        return Method(0, self.width, means=True)

    def as_rules(self, pairs: np.ndarray, trained: np.ndarray, focus: object) -> RuleTables:
        self.focus_of(focus, trained[0])
        means = Mean(self).value(pairs)
        return RuleTables(
            self, pairs, {"mean": means[:, 0], "mean_of_others": means[:, 1]}, lambda _, outcomes: outcomes
        )

    def strength(self, table: np.ndarray) -> Strength:
        """η, which is V itself where the target is 0 or 1, and Kelley's ε as its corrected form."""
        groups = table[self.cases(table) > 0]
        statistic = self.test(groups).statistic
        if statistic == 0:
            return Strength(0.0, 0.0)
        explained = max(0.0, 1 - float(self.impurity(groups).sum() / self.impurity(self.grouped(groups))[0]))
        excess = max(0.0, 1 - 1 / statistic) if self.cases(groups).sum() > len(groups) else 0.0
        return Strength(math.sqrt(explained), math.sqrt(explained * excess))


class Mean(Response):
    name = "mean"
    limits = -math.inf, math.inf

    def __init__(self, family: Continuous) -> None:
        self.family = family

    def of_cases(self, outcomes: np.ndarray) -> np.ndarray:
        return outcomes

    def total(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., PIVOT] * sums[..., WEIGHT] + sums[..., FIRST]

    def value(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., PIVOT] + ratio(sums[..., FIRST], sums[..., WEIGHT])

    def standard_error(self, sums: np.ndarray) -> np.ndarray:
        weight, first, second = self.family.squared_sums(sums)
        shift = ratio(sums[..., FIRST], sums[..., WEIGHT])
        spread = np.maximum(second - shift * (2 * first - shift * weight), 0)
        return ratio(np.sqrt(spread * ratio(self.family.effective_size(sums), self._df(sums))), sums[..., WEIGHT])

    def interval(self, sums: np.ndarray, error: Any = None, df: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Student's."""
        error, df = self.standard_error(sums) if error is None else error, self._df(sums) if df is None else df
        value, reach = self.value(sums), t_quantile(df) * error
        return value - reach, value + reach

    def _df(self, sums: np.ndarray) -> np.ndarray:
        return np.where(self.family.cases(sums) > 1, self.family.effective_size(sums) - 1, np.nan)
