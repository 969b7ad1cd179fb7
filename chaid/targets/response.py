"""The one figure that segments are ranked by: a rate or a mean, with its standard error and interval."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

CONFIDENCE = 0.95


def ratio(top: Any, bottom: Any) -> np.ndarray:
    """A quotient that is NaN, with no warning, where there is nothing to divide by."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def t_quantile(df: Any) -> np.ndarray:
    """How many standard errors a two-sided 95% interval reaches."""
    from scipy.special import stdtrit  # slow to import, and a plain fit does not need it

    return stdtrit(df, 0.5 + CONFIDENCE / 2)


class Response(ABC):
    """A weighted mean of some value of each case. Its methods take rows of sums."""

    name: str  # of its column in tables
    limits: tuple[float, float]  # the least and the most that it can be
    focus: int | None = None  # the position of the class whose rate it is

    @abstractmethod
    def of_cases(self, outcomes: np.ndarray) -> np.ndarray:
        """Each case's value, given its class code or amount."""

    @abstractmethod
    def total(self, sums: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def value(self, sums: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def standard_error(self, sums: np.ndarray) -> np.ndarray:
        """Sampling weights enter by linearisation. For strata and clusters, see `counting.estimates`."""

    @abstractmethod
    def interval(self, sums: np.ndarray, error: Any = None, df: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """Give `error` and `df` where they come from a design."""
