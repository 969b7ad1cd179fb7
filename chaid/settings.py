"""The settings that the estimators, `grow`, `Study` and the command share."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal, NoReturn, Self, TypedDict

import numpy as np
import pandas as pd

from chaid.dictionary.bins import BinRule
from chaid.dictionary.values import Value, as_text, plain
from chaid.errors import SettingError, listed, quoted, unknown
from chaid.limits import MAX_CATEGORIES

CHOICES = {"preset": ("spss",), "test": ("pearson", "likelihood-ratio"), "select_by": ("p-value", "statistic")}
SCALES = ("nominal", "ordinal", "continuous")
DIRECTIONS = ("increasing", "decreasing", "auto")
AUTO_DEPTH = 3
MAX_LEAF_NODES = 1_000  # the search shares the leaves among branches, which is quadratic in them


class SettingKeywords(TypedDict, total=False):
    """The settings as typed keywords. `CHAIDClassifier` describes each."""

    preset: Literal["spss"] | None
    alpha_split: float
    alpha_merge: float
    max_depth: int | Literal["auto"] | None
    max_leaf_nodes: int | None
    max_branches: int | None
    min_samples_split: int | float | Literal["auto"]
    min_samples_leaf: int | float | Literal["auto"]
    max_bins: int | Literal["auto"]
    bonferroni: bool
    test: Literal["pearson", "likelihood-ratio"]
    exhaustive: bool
    resplit: bool
    select_by: Literal["p-value", "statistic"]
    adjust_for_predictors: bool | None
    first_split: str | int | None
    monotone: Mapping[Any, str] | None
    scales: Mapping[Any, Any] | None
    bins: Mapping[Any, Any] | None
    costs: Any
    scores: Any


@dataclass(frozen=True)
class Settings:
    """Checked on creation, and held as plain JSON values. docs/api.md describes each."""

    preset: str | None = None
    alpha_split: float = 0.05
    alpha_merge: float = 0.05
    max_depth: int | str | None = "auto"  # read `depth_limit`
    max_leaf_nodes: int | None = None
    max_branches: int | None = None
    min_samples_split: int | float | str = "auto"
    min_samples_leaf: int | float | str = "auto"
    max_bins: int | str = "auto"  # read `bin_rule`
    bonferroni: bool = True
    test: str = "pearson"
    exhaustive: bool = False
    resplit: bool = False
    select_by: str = "p-value"
    adjust_for_predictors: bool | None = None  # read `adjusts_for_predictors`
    first_split: str | int | None = None
    monotone: Mapping[Any, str] | None = None
    scales: Mapping[Any, Any] | None = None
    bins: Mapping[Any, Any] | None = None
    costs: Any = None
    scores: Any = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        if "sample_weight" in given:
            raise SettingError("sample_weight is for an estimator's fit. Here, give sampling weights as weight=.")
        for name in given:
            if name not in SETTING_NAMES:
                raise SettingError(unknown("setting", name, SETTING_NAMES))
        return cls(**given)

    def __post_init__(self) -> None:
        for name, check in CHECKS.items():
            value = getattr(self, name)
            if value is not DEFAULTS[name]:
                object.__setattr__(self, name, check(name, value))

    @property
    def spss(self) -> bool:
        return self.preset == "spss"

    @property
    def depth_limit(self) -> int | None:
        """The most levels below the root. A tree of a given size has no limit unless the user sets one."""
        if isinstance(self.max_depth, str):
            return AUTO_DEPTH if self.max_leaf_nodes is None else None
        return self.max_depth

    @property
    def adjusts_for_predictors(self) -> bool:
        if self.adjust_for_predictors is None:
            return self.bonferroni and not self.spss
        return self.adjust_for_predictors

    def bin_rule(self, count: int | None = None) -> BinRule:
        """How to bin a number, given its own entry in `bins` if it has one."""
        return BinRule(count or (None if isinstance(self.max_bins, str) else self.max_bins), self.spss)

    def changed(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        return {name: getattr(self, name) for name in SETTING_NAMES if getattr(self, name) != DEFAULTS[name]}

    def least_sizes(self, cases: int) -> tuple[int, int]:
        """The fewest cases in a node that may split, and in a leaf, for a tree of that many cases."""
        leaf = _cases(self.min_samples_leaf, cases, auto=min(50, max(1, cases // 20)))
        return _cases(self.min_samples_split, cases, auto=2 * leaf), leaf


def _cases(size: int | float | str, cases: int, auto: int) -> int:
    if isinstance(size, str):
        return auto
    return size if isinstance(size, int) else max(1, math.ceil(round(size * cases, 9)))


def _refuse(name: str, wanted: str, value: object) -> NoReturn:
    raise SettingError(f"{name} must be {wanted}, not {quoted(value)}.")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set | frozenset)


def _alpha(name: str, value: Any) -> float:
    if not (_is_number(value) and 0 < value <= 1):
        _refuse(name, "above 0 and at most 1, such as 0.05", value)
    return float(value)


def _is_whole(value: Any, least: int, most: float = math.inf) -> bool:
    return _is_number(value) and least <= value <= most and value == int(value)


def _depth(name: str, value: Any) -> int | str | None:
    if value is None or (isinstance(value, str) and value == "auto"):
        return value
    if not _is_whole(value, 0):
        _refuse(name, "a whole number of levels, 'auto', or None for no limit", value)
    return int(value)


def _leaf_count(name: str, value: Any) -> int:
    if not _is_whole(value, 1, MAX_LEAF_NODES):
        _refuse(name, f"a whole number of segments from 1 to {MAX_LEAF_NODES:,}, or None for no limit", value)
    return int(value)


def _branch_count(name: str, value: Any) -> int:
    if not _is_whole(value, 2):
        _refuse(name, "a whole number from 2 up, or None for no limit", value)
    return int(value)


def _size(name: str, value: Any) -> int | float | str:
    if isinstance(value, str) and value == "auto":
        return value
    if not (_is_number(value) and value > 0 and (value < 1 or value == int(value))):
        _refuse(name, "a whole number of rows, a share between 0 and 1, or 'auto'", value)
    return float(value) if value < 1 else int(value)


def _bin_count(name: str, value: Any) -> int:
    if not _is_whole(value, 2, MAX_CATEGORIES):
        _refuse(name, f"a whole number from 2 to {MAX_CATEGORIES:,}", value)
    return int(value)


def _most_bins(name: str, value: Any) -> int | str:
    return value if isinstance(value, str) and value == "auto" else _bin_count(name, value)


def _switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        _refuse(name, "True or False", value)
    return bool(value)


def _choice(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value in CHOICES[name]):
        _refuse(name, f"one of {listed(CHOICES[name])}", value)
    return str(value)


def _column(name: str, value: Any) -> str | int:
    if not isinstance(value, str | tuple | Integral):  # a tuple names a column of a MultiIndex
        _refuse(name, "given a column's name or position", value)
    return str(value) if isinstance(value, str | tuple) else int(value)


def _values(name: str, given: Iterable[Any]) -> list[Value]:
    given = list(given)
    if not 0 < len(given) <= MAX_CATEGORIES or any(np.ndim(value) or pd.isna(value) for value in given):
        _refuse(name, f"a list of 1 to {MAX_CATEGORIES:,} values, none of them missing", given[:20])
    values = [
        as_text(value) if kind in ("date", "duration") or form in (math.inf, -math.inf) else form
        for value, (kind, form) in zip(given, map(plain, given), strict=True)
    ]
    if len(set(values)) < len(values):
        _refuse(name, "a list without repeats", given)
    return values


def _scales(name: str, value: Any) -> dict[str | int, str | list[Value]]:
    if not isinstance(value, Mapping):
        _refuse(name, "a dict such as {'zip': 'nominal', 'size': ['S', 'M', 'L']}", value)
    scales: dict[str | int, str | list[Value]] = {}
    for column, scale in value.items():
        entry = f"{name}[{column!r}]"
        if not (_is_list(scale) or (isinstance(scale, str) and scale in SCALES)):
            _refuse(entry, f"one of {listed(SCALES)}, or the list of levels in order", scale)
        scales[_column(name, column)] = scale if isinstance(scale, str) else _values(entry, scale)
    return scales


def _monotone(name: str, value: Any) -> dict[str | int, str]:
    if not isinstance(value, Mapping):
        _refuse(name, "a dict such as {'age': 'decreasing', 'income': 'auto'}", value)
    for column, direction in value.items():
        if not (isinstance(direction, str) and direction in DIRECTIONS):
            _refuse(f"{name}[{column!r}]", f"one of {listed(DIRECTIONS)}", direction)
    return {_column(name, column): str(direction) for column, direction in value.items()}


def _bins(name: str, value: Any) -> dict[str | int, int | list[Value]]:
    if not isinstance(value, Mapping):
        _refuse(name, "a dict such as {'age': 5, 'income': [20000, 50000]}; max_bins sets all columns", value)
    return {
        _column(name, column): (_values if _is_list(bins) else _bin_count)(f"{name}[{column!r}]", bins)
        for column, bins in value.items()
    }


def _cost(value: Any) -> float:
    if not (_is_number(value) and value >= 0):
        _refuse("Each of the costs", "a number of 0 or more", value)
    return float(value)


def _costs(name: str, value: Any) -> dict[str, dict[str, float]] | list[list[float]]:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("index")
    if isinstance(value, Mapping) and all(isinstance(row, Mapping) for row in value.values()):
        return {as_text(actual): {as_text(p): _cost(cost) for p, cost in row.items()} for actual, row in value.items()}
    if not (_is_list(value) and all(_is_list(row) for row in value)):
        _refuse(name, "a square matrix with a row for each actual class, or {actual: {predicted: cost}}", value)
    return [[_cost(cost) for cost in row] for row in value]


def _scores(name: str, value: Any) -> dict[str, float] | list[float]:
    if isinstance(value, pd.Series):
        value = value.to_dict()
    scores = list(value.values()) if isinstance(value, Mapping) else list(value) if _is_list(value) else []
    if not scores or not all(map(_is_number, scores)) or len(set(scores)) < len(scores):
        _refuse(name, "a different number for each class, as a list or a dict", value)
    numbers = [float(score) for score in scores]
    return dict(zip(map(as_text, value), numbers, strict=True)) if isinstance(value, Mapping) else numbers


DEFAULTS = {field.name: field.default for field in fields(Settings)}
SETTING_NAMES = tuple(DEFAULTS)
CHECKS = {
    "preset": _choice,
    "alpha_split": _alpha,
    "alpha_merge": _alpha,
    "max_depth": _depth,
    "max_leaf_nodes": _leaf_count,
    "max_branches": _branch_count,
    "min_samples_split": _size,
    "min_samples_leaf": _size,
    "max_bins": _most_bins,
    "bonferroni": _switch,
    "test": _choice,
    "exhaustive": _switch,
    "resplit": _switch,
    "select_by": _choice,
    "adjust_for_predictors": _switch,
    "first_split": _column,
    "monotone": _monotone,
    "scales": _scales,
    "bins": _bins,
    "costs": _costs,
    "scores": _scores,
}
