"""Ranking predictors and relating them to each other, beside a loop over pandas.crosstab and SciPy."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency
from scipy.stats.contingency import association

import chaid
from benchmarks.data import two_classes
from benchmarks.harness import Row, peak_megabytes, seconds

LOOP = "a loop over `pandas.crosstab`"


def run() -> Iterator[Row]:
    yield from ranking(10_000, None)
    yield from ranking(1_000_000, 20)
    yield from redundancy()


def ranking(rows: int, target: float | None) -> Iterator[Row]:
    X, y = two_classes(rows, 100)
    work = f"rank 100 predictors, {rows:,} rows"
    statistics = {}

    def loop() -> None:
        for name in X:
            statistics[name] = chi2_contingency(pd.crosstab(X[name], y), correction=False).statistic

    row = Row(work, seconds(lambda: chaid.rank_predictors(X, y)), LOOP, seconds(loop, warm=False), target)
    np.testing.assert_allclose(chaid.rank_predictors(X, y)["statistic"][X.columns], [*statistics.values()], atol=1e-8)
    yield row
    if target:
        used = peak_megabytes(lambda: chaid.rank_predictors(X, y))
        yield Row(f"{work}, memory", used, "a fit", peak_megabytes(lambda: chaid.CHAIDClassifier().fit(X, y)), 1, "MB")


def redundancy() -> Iterator[Row]:
    X, y = two_classes(100_000, 30)
    strengths = []

    def loop() -> None:
        strengths[:] = [association(pd.crosstab(X[a], X[b]).to_numpy()) for a, b in combinations(X, 2)]

    peer = seconds(loop, warm=False)
    np.testing.assert_allclose(chaid.association_matrix(X).to_numpy()[np.triu_indices(30, 1)], strengths, atol=1e-8)
    yield Row("V between 30 predictors, 100,000 rows", seconds(lambda: chaid.association_matrix(X)), LOOP, peer, 20)
    yield Row("echoes among the same", seconds(lambda: chaid.redundant_predictors(X, y)), f"{LOOP}, for V alone", peer)
