"""Rates and means with their standard errors and intervals, under the sample's design."""

from typing import NamedTuple

import numpy as np

from chaid.counting.estimates import Domains
from chaid.dictionary.schema import Schema
from chaid.targets import Response


class Figures(NamedTuple):
    value: np.ndarray
    standard_error: np.ndarray
    low: np.ndarray
    high: np.ndarray
    df: np.ndarray  # of the design; infinite without one

    def take(self, positions: np.ndarray | int) -> "Figures":
        return Figures(*(each[positions] for each in self))


def has_design(schema: Schema) -> bool:
    return schema.strata is not None or schema.cluster is not None


def figures(sums: np.ndarray, response: Response, domains: Domains | None) -> Figures:
    """The rate or mean of each row of sums. Under a design, `domains` has the cases of each."""
    if domains is None:
        df = np.full(len(sums), np.inf)
        return Figures(response.value(sums), response.standard_error(sums), *response.interval(sums), df)
    found = domains.means(response.of_cases(domains.outcomes))
    error, df = found.standard_error, found.df
    return Figures(response.value(sums), error, *response.interval(sums, error, df), df)
