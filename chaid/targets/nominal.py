"""A target with unordered classes."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from chaid.dictionary.target import Target
from chaid.dictionary.values import Value
from chaid.dictionary.variable import Variable
from chaid.errors import SettingError
from chaid.statistics.significance import Method
from chaid.statistics.strength import Strength, cramers_v
from chaid.statistics.validity import small_counts
from chaid.targets.family import Family, RuleTables, is_amount
from chaid.targets.response import Response, ratio, t_quantile

AFFIRMATIVE = ("yes", "y", "true", "1")
LEAST_PROBABILITY = 1e-12  # so that 1 less it is still under 1
SUM_NAMES = ("weights", "squared_weights", "counts")


class Nominal(Family):
    task = "classification"
    outcome_noun = "class"
    strength_name = "Cramér's V"
    explained_name = "Brier skill score"

    @classmethod
    def of_size(cls, classes: int, weighted: bool = False, test: str = "pearson") -> Self:
        """For any table of counts, whose columns take the place of classes."""
        return cls(Target(Variable("column", "nominal", "number", tuple(range(classes)))), weighted, test)

    def require_classes(self, what: str) -> None:
        return

    @cached_property
    def width(self) -> int:
        return self.classes * len(self._sum_names)

    @cached_property
    def _ones(self) -> np.ndarray:
        """A product with these is several times as fast as a sum over a short last axis."""
        return np.ones(self.classes)

    def cases(self, sums: np.ndarray) -> np.ndarray:
        return self.counts(sums) @ self._ones

    def weight(self, sums: np.ndarray) -> np.ndarray:
        return self.class_weights(sums) @ self._ones

    def squared_weight(self, sums: np.ndarray) -> np.ndarray:
        return self.class_squared_weights(sums).sum(axis=-1)

    def pure(self, sums: np.ndarray) -> np.ndarray:
        return np.count_nonzero(self.counts(sums), axis=-1) < 2

    def mean(self, sums: np.ndarray) -> np.ndarray:
        return np.full(sums.shape[:-1], np.nan)

    def std(self, sums: np.ndarray) -> np.ndarray:
        return np.full(sums.shape[:-1], np.nan)

    def means(self, sums: np.ndarray) -> np.ndarray:
        return self.shares(sums)

    def figures(self, sums: np.ndarray) -> dict[str, np.ndarray]:
        parts = {"n": self.counts(sums).astype(np.int64), "share": self.shares(sums)}
        return {f"{part}_{name}": parts[part][..., at] for part in parts for at, name in enumerate(self.class_names)}

    @property
    def _sum_names(self) -> tuple[str, ...]:
        return SUM_NAMES if self.weighted else SUM_NAMES[-1:]

    def sums_to_json(self, row: np.ndarray) -> dict[str, Any]:
        return dict(zip(self._sum_names, row.reshape(-1, self.classes).tolist(), strict=True))

    def sums_from_json(self, fields: Mapping[str, Any]) -> np.ndarray:
        return np.array([fields[name] for name in self._sum_names], np.float64).reshape(self.width)

    def is_sound(self, row: np.ndarray) -> bool:
        return super().is_sound(row) and bool((row >= 0).all())

    def agree(self, row: np.ndarray, other: np.ndarray) -> bool:
        return bool(self.cases(row) == self.cases(other) and np.allclose(row, other, rtol=1e-9, atol=0))

    def predict(self, sums: np.ndarray) -> np.ndarray:
        return self.class_values[self.predicted_codes(sums)]

    def predicted_values(self, sums: np.ndarray) -> list[Value]:
        return [self.target.classes[code] for code in self.predicted_codes(sums)]

    def smoothed(self, sums: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """The shares after adding one case, divided as the parent's probabilities are, so that none is 0 or 1."""
        shares, cases, level = self.shares(sums), self.cases(sums)[:, None], slice(0, 1)
        probabilities = shares.copy()
        while level.stop < len(sums):
            level = slice(level.stop, int(parents.searchsorted(level.stop)))
            probabilities[level] = (shares[level] * cases[level] + probabilities[parents[level]]) / (cases[level] + 1)
        # The added case must not break a tie against `predict`. There the classes that occur keep their ratios.
        is_reordered = (probabilities.argmax(axis=1) != shares.argmax(axis=1))[:, None] & (shares > 0)
        kept = shares * (probabilities * is_reordered).sum(axis=1, keepdims=True)
        probabilities = np.maximum(np.where(is_reordered, kept, probabilities), LEAST_PROBABILITY * (shares[0] > 0))
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def impurity(self, sums: np.ndarray) -> np.ndarray:
        weight = self.weight(sums)
        return weight - (self.class_weights(sums) ** 2).sum(axis=-1) / np.where(weight > 0, weight, 1)

    def squared_error(self, sums: np.ndarray, trained: np.ndarray) -> np.ndarray:
        shares = self.shares(trained)
        return (self.class_weights(sums) * (1 - 2 * shares + (shares**2).sum(axis=-1, keepdims=True))).sum(axis=-1)

    def loss(self, sums: np.ndarray, trained: np.ndarray) -> np.ndarray:
        return (self.class_weights(sums) * self.costs.T[self.predicted_codes(trained)]).sum(axis=-1)

    def case_squared_errors(self, outcomes: np.ndarray, means: np.ndarray, places: np.ndarray) -> np.ndarray:
        return 1 - 2 * means[places, outcomes] + (means**2).sum(axis=1)[places]

    def case_losses(self, outcomes: np.ndarray, means: np.ndarray, places: np.ndarray) -> np.ndarray:
        return self.costs[outcomes, self.predicted_codes(means)[places]]

    def loss_moments(self, tables: np.ndarray, trained: np.ndarray) -> tuple[float, float]:
        squared, losses = self.class_squared_weights(tables).sum(axis=1), self.costs.T[self.predicted_codes(trained)]
        return float((squared * losses).sum()), float((squared * losses**2).sum())

    def fit_figures(self, sums: np.ndarray, trained: np.ndarray, baseline: float) -> dict[str, float]:
        is_right = np.arange(self.classes) == self.predicted_codes(trained)[..., None]
        whole = self.grouped(sums)[0]
        return {
            "accuracy": float((self.class_weights(sums) * is_right).sum() / self.weight(whole)),
            "log_loss": self._log_loss(sums, trained),
            "baseline_log_loss": self._log_loss(whole, whole),
        }

    def _log_loss(self, sums: np.ndarray, trained: np.ndarray) -> float:
        chances = np.maximum(self.shares(trained), np.finfo(float).eps)  # as in scikit-learn, so that it is finite
        return float(-(self.class_weights(sums) * np.log(chances)).sum() / self.weight(sums).sum())

    def amount(self, sums: np.ndarray, each: np.ndarray) -> np.ndarray:
        return self.class_weights(sums) @ each

    def amounts(self, given: object, name: str, focus: int | None = None) -> np.ndarray:
        amounts = np.zeros(self.classes)
        if is_amount(given):
            amounts[slice(None) if focus is None else focus] = given
        elif isinstance(given, Mapping) and all(map(is_amount, given.values())):
            for label, amount in given.items():
                amounts[self.target.class_position(label, f"class (in {name})")] = amount
        else:
            raise SettingError(f"{name} must be a number, or a dict with a number for each class, not {given!r}.")
        return amounts

    def focus_of(self, given: object, root: np.ndarray) -> int:
        if given is not None:
            return self.target.class_position(given, "class (in focus)")
        if self.target.focus is not None:
            return self.target.focus
        answers = [at for at, value in enumerate(self.target.classes) if value not in self.target.variable.non_answers]
        return self._default_focus(answers or list(range(self.classes)), root)

    def _default_focus(self, answers: list[int], root: np.ndarray) -> int:
        """A class such as Yes, else the rarest."""
        rarest_first = sorted(answers, key=self.class_weights(root).__getitem__)
        wordings = (
            self.class_names,
            self.target.variable.category_texts,
        )  # a 1 still leads once the user has labelled it
        affirmative = (at for names in wordings for at in rarest_first if names[at].lower() in AFFIRMATIVE)
        return next(affirmative, rarest_first[0])

    def response(self, focus: int | None) -> Response:
        assert focus is not None
        return Rate(self, focus)

    @cached_property
    def method(self) -> Method:
        return Method(self.classes, self.width, likelihood_ratio=self.test_setting != "pearson")

    def cautions(self, table: np.ndarray) -> list[str]:
        return small_counts(self.counts(table))

    def as_rules(self, pairs: np.ndarray, trained: np.ndarray, focus: object) -> RuleTables:
        classes = self.predicted_codes(trained)
        if focus is not None:
            classes = np.full(len(pairs), self.focus_of(focus, trained[0]))
        parts = pairs.reshape(len(pairs), 2, -1, self.classes)
        is_own = (np.arange(self.classes) == classes[:, None])[:, None, None]
        tables = np.stack([(parts * is_own).sum(-1), (parts * ~is_own).sum(-1)], axis=-1).reshape(len(pairs), 2, -1)
        own, weight = tables[..., 0], self.weight(pairs)
        confidence, total = ratio(own[:, 0], weight[:, 0]), weight.sum(axis=1)
        figures = {"consequent": self.class_values[classes], "support": own[:, 0] / total, "confidence": confidence}
        figures["lift"] = ratio(confidence * total, own.sum(axis=1))
        family = Nominal.of_size(2, self.weighted, self.test_setting)
        return RuleTables(family, tables, figures, lambda rule, outcomes: outcomes != classes[rule])

    def strength(self, table: np.ndarray) -> Strength:
        return cramers_v(table, self.classes)

    @property
    def symbol(self) -> str:
        return "χ²" if self.test_setting == "pearson" else "G²"

    @property
    def test_name(self) -> str:
        return "Pearson χ²" if self.test_setting == "pearson" else "likelihood-ratio G²"

    @property
    def risk_name(self) -> str:
        return "Error rate" if self.risk_is_share else "Mean cost of errors"

    @property
    def risk_is_share(self) -> bool:
        return not self.target.costs

    @property
    def baseline_name(self) -> str:
        return "the class of least cost" if self.target.costs else "the most common class"


class Rate(Response):
    """The share of the focus class."""

    name = "response"
    limits = 0.0, 1.0
    focus: int

    def __init__(self, family: Family, focus: int) -> None:
        self.family, self.focus = family, focus

    def of_cases(self, outcomes: np.ndarray) -> np.ndarray:
        return outcomes == self.focus

    def total(self, sums: np.ndarray) -> np.ndarray:
        return self.family.class_weights(sums)[..., self.focus]

    def value(self, sums: np.ndarray) -> np.ndarray:
        return ratio(self.total(sums), self.family.weight(sums))

    def standard_error(self, sums: np.ndarray) -> np.ndarray:
        gaps = self.of_cases(np.arange(self.family.classes)) - self.value(sums)[..., None]
        return ratio(np.sqrt((self.family.class_squared_weights(sums) * gaps**2).sum(-1)), self.family.weight(sums))

    def interval(self, sums: np.ndarray, error: Any = None, df: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's, on Korn and Graubard's effective size: that of a simple sample with the same variance."""
        share, variance = self.value(sums).clip(0, 1), (self.standard_error(sums) if error is None else error) ** 2
        size = np.where(variance > 1e-24, ratio(share * (1 - share), variance), self.family.effective_size(sums))
        pull = t_quantile(np.inf if df is None else df) ** 2 / np.minimum(size, self.family.cases(sums))
        middle, reach = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
        return np.clip((middle - reach) / (1 + pull), 0, share), np.clip((middle + reach) / (1 + pull), share, 1)
