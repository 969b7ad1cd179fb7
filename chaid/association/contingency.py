"""A labelled table of sums, and how one is made from counts that the user gives."""

import math
from collections.abc import Sized
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from chaid.dictionary.weights import MOST_CASES
from chaid.errors import DataError, counted, listed
from chaid.statistics.chi_square import MOST_LEVERAGE
from chaid.statistics.significance import Significance
from chaid.targets.nominal import Nominal
from chaid.targets.response import ratio

TOTALS = ("all", "total", "totals", "sum")


@dataclass(frozen=True)
class ContingencyTable:
    sums: np.ndarray  # a row for each of `rows`, whose classes are the columns
    rows: pd.Index
    columns: pd.Index
    notes: list[str] = field(default_factory=list)
    blocks: np.ndarray | None = None  # under a design, by row and column: the total, and then the replicates
    design_df: float | None = None

    @property
    def weighted(self) -> bool:
        return self.sums.shape[1] > len(self.columns)

    @cached_property
    def family(self) -> Nominal:
        return Nominal.of_size(len(self.columns), self.weighted)

    @property
    def counts(self) -> np.ndarray:
        return self.family.counts(self.sums)

    @property
    def weights(self) -> np.ndarray:
        return self.family.class_weights(self.sums)

    @cached_property
    def expected(self) -> np.ndarray:
        return np.outer(self.weights.sum(axis=1), self.weights.sum(axis=0)) / self.weights.sum()

    def filled(self) -> "ContingencyTable":
        """Without its empty rows and columns."""
        rows, columns = self.counts.sum(axis=1) > 0, self.counts.sum(axis=0) > 0
        sums = self.sums[rows][:, np.tile(columns, self.sums.shape[1] // len(columns))]
        blocks = None if self.blocks is None else self.blocks[rows][:, columns]
        return replace(self, sums=sums, rows=self.rows[rows], columns=self.columns[columns], blocks=blocks)

    def test(self, test: str) -> Significance:
        return replace(self.family, test_setting=test).test(self._with_replicates, self.design_df)

    def score_p(self, test: str) -> float | None:
        """None without a design."""
        family = replace(self.family, test_setting=test)
        return None if self.blocks is None else math.exp(family.score_log_p(self._with_replicates))

    @property
    def _with_replicates(self) -> np.ndarray:
        return self.sums if self.blocks is None else np.hstack([self.sums, self.blocks.reshape(len(self.sums), -1)])

    def residual_replicates(self) -> np.ndarray:
        """By row, column and replicate, of the observed less the expected, at a fixed total."""
        assert self.blocks is not None
        replicates, shares = self.blocks[..., 1:], self.weights[..., None] / self.weights.sum()
        for axis in (0, 1):
            replicates = replicates - shares.sum(1 - axis, keepdims=True) * replicates.sum(axis, keepdims=True)
        gaps = (self.weights - self.expected)[..., None] / self.weights.sum()
        return replicates - gaps * self.blocks[..., 1:].sum(axis=(0, 1))

    def adjusted_residuals(self) -> np.ndarray:
        """Residuals over their standard errors."""
        if self.blocks is not None:
            return ratio(self.weights - self.expected, np.linalg.norm(self.residual_replicates(), axis=-1))
        # As in the test, each column's weights are scaled to a mean of 1.
        scale, counts = self.counts.sum(axis=0) / self.weights.sum(axis=0), self.counts
        weights, total = self.weights * scale, counts.sum()
        a, b = weights.sum(axis=1, keepdims=True) / total, weights.sum(axis=0, keepdims=True) / total
        variance = expected = total * a * b
        if self.weighted:
            # Each cell varies by its own Σw²/Σw, and reaches the others through the margins.
            squared = self.family.class_squared_weights(self.sums) * scale**2
            own = np.divide(squared, weights, out=np.full(weights.shape, squared.sum() / total), where=weights > 0)
            leverage = np.clip(own / (a * total) - 1 / counts.sum(axis=1, keepdims=True), 0, MOST_LEVERAGE)
            variance = expected * own / (1 - leverage * (weights > 0))
        variance = (1 - 2 * a) * variance + a**2 * variance.sum(axis=0, keepdims=True)
        variance = (1 - 2 * b) * variance + b**2 * variance.sum(axis=1, keepdims=True)
        return (weights - expected) / np.sqrt(variance)


def from_counts(table: Any) -> ContingencyTable:
    frame, notes = _counts_frame(table), []
    counts = _checked_counts(frame)
    rows, columns = frame.index, frame.columns
    # Totals, as in a crosstab with margins, would add degrees of freedom and no evidence.
    if _is_total(rows, counts):
        counts, rows = counts[:-1], rows[:-1]
        notes.append("the last row holds the totals, and is left out")
    if _is_total(columns, counts.T):
        counts, columns = counts[:, :-1], columns[:-1]
        notes.append("the last column holds the totals, and is left out")
    return ContingencyTable(counts, rows, columns, notes)


def _counts_frame(table: Any) -> pd.DataFrame:
    if hasattr(table, "columns") or isinstance(table, dict):
        frame = table.to_pandas() if hasattr(table, "to_pandas") else pd.DataFrame(table)
        has_labels = frame.shape[1] > 2 and all(isinstance(label, str) for label in frame.iloc[:, 0])
        return frame.set_index(frame.columns[0]) if has_labels and isinstance(frame.index, pd.RangeIndex) else frame
    if (
        isinstance(table, list | tuple)
        and len(lengths := {len(row) if isinstance(row, Sized) else 1 for row in table}) > 1
    ):
        raise DataError(
            f"The table is ragged: its rows have {listed(sorted(lengths))} counts. Give all the same number."
        )
    cells = np.asarray(table, dtype=object if isinstance(table, list | tuple) else None)
    if cells.ndim != 2:
        raise DataError(
            f"A table of counts has rows and columns, but this has {counted(cells.ndim, 'dimension')}. "
            "Pass a table such as [[15, 95], [85, 5]], or two columns of data."
        )
    return pd.DataFrame(cells)


def _checked_counts(frame: pd.DataFrame) -> np.ndarray:
    cells = frame.to_numpy()
    counts = np.asarray(pd.to_numeric(pd.Series(cells.ravel()), errors="coerce"), np.float64).reshape(cells.shape)
    faults = {
        "is not a number. For columns of data, pass the two columns": np.isnan(counts) & ~pd.isna(cells),
        "is missing or infinite. Write 0 for an empty cell": ~np.isfinite(counts),
        "is negative. A count must be 0 or more": counts < 0,
        "is not a whole number. Shares and weighted counts cannot be tested: pass the two columns with "
        "sample_weight": counts != np.round(counts),
    }
    for fault, where in faults.items():
        if where.any():
            row, column = np.argwhere(where)[0]
            raise DataError(
                f"The count in row {frame.index[row]}, column {frame.columns[column]} ({cells[row, column]}) {fault}."
            )
    if counts.sum() > MOST_CASES:
        raise DataError(f"The table holds more than {MOST_CASES:,} cases, which cannot be counted exactly.")
    return counts


def _is_total(labels: pd.Index, counts: np.ndarray) -> bool:
    if len(labels) < 2:
        return False
    last = labels[-1][0] if isinstance(labels, pd.MultiIndex) else labels[-1]
    return str(last).strip().casefold() in TOTALS and np.array_equal(counts[-1], counts[:-1].sum(axis=0))
