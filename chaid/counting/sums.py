"""One row of sums: all that the tests need to know about a set of cases.

For a target with K classes, a row is the K counts. With sampling weights it is K sums of w, K sums of w², then the
K counts.

For a continuous target, d is a value less the row's pivot, and a row is [pivot, Σw, Σwd, Σwd²]. With sampling weights
[Σw², Σw²d, Σw²d², cases] follow. The pivot is one of the row's own values, so squares stay small at any offset, and
equal values have a spread of exactly 0.
"""

from dataclasses import dataclass

import numpy as np

from chaid.compiled import kernel, step

PIVOT, WEIGHT, FIRST, SECOND, SQUARED_WEIGHT, SQUARED_FIRST, SQUARED_SECOND, CASES = range(8)


@dataclass(frozen=True)
class Layout:
    """Reads rows of sums. Each method takes one row, or any array with rows along its last axis."""

    classes: int  # 0 for a continuous target
    weighted: bool

    @property
    def width(self) -> int:
        if self.classes:
            return self.classes * (3 if self.weighted else 1)
        return 8 if self.weighted else 4

    def counts(self, sums: np.ndarray) -> np.ndarray:
        """Cases of each class, unweighted."""
        return sums[..., self.width - self.classes :]

    def class_weights(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., : self.classes]

    def cases(self, sums: np.ndarray) -> np.ndarray:
        return self.counts(sums).sum(axis=-1) if self.classes else sums[..., CASES if self.weighted else WEIGHT]

    def weight(self, sums: np.ndarray) -> np.ndarray:
        return self.class_weights(sums).sum(axis=-1) if self.classes else sums[..., WEIGHT]

    def squared_weight(self, sums: np.ndarray) -> np.ndarray:
        """Σw², where there are sampling weights."""
        return self.weight(sums[..., self.classes :]) if self.classes else sums[..., SQUARED_WEIGHT]

    def shares(self, sums: np.ndarray) -> np.ndarray:
        return self.class_weights(sums) / self.weight(sums)[..., None]

    def mean(self, sums: np.ndarray) -> np.ndarray:
        return sums[..., PIVOT] + sums[..., FIRST] / sums[..., WEIGHT]

    def squares(self, sums: np.ndarray) -> np.ndarray:
        """The weighted sum of squares about the mean."""
        return np.maximum(sums[..., SECOND] - sums[..., FIRST] ** 2 / sums[..., WEIGHT], 0.0)

    def std(self, sums: np.ndarray) -> np.ndarray:
        """The standard deviation, with n - 1 as in SPSS; 0 for one case."""
        cases = self.cases(sums)
        return np.sqrt(self.squares(sums) / sums[..., WEIGHT] * cases / np.maximum(cases - 1, 1))

    def pure(self, sums: np.ndarray) -> np.ndarray:
        return np.count_nonzero(self.counts(sums), axis=-1) < 2 if self.classes else sums[..., SECOND] == 0

    def grouped(self, table: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """Add up the table's rows by group number, skipping -1. By default all rows are one group."""
        groups = np.zeros(len(table), np.int64) if groups is None else np.array(groups, np.int64)
        sums = np.zeros((int(groups.max()) + 1, self.width))
        _add_by_group(sums, np.ascontiguousarray(table[: len(groups)]), groups, self.classes == 0)
        return sums

    def add(self, sums: np.ndarray, more: np.ndarray) -> None:
        """Add, in place, the sums of more cases to a contiguous array of the same shape."""
        _add_each(sums.reshape(-1, self.width), np.array(more).reshape(-1, self.width), self.classes == 0)


@step
def add_row(sums: np.ndarray, row: int, more: np.ndarray, other: int, continuous: bool) -> None:
    """Add the cases of more[other] to sums[row]."""
    if not continuous or sums[row, WEIGHT] == 0:
        if continuous:
            sums[row, PIVOT] = 0.0
        for column in range(sums.shape[1]):
            sums[row, column] += more[other, column]
    elif more[other, WEIGHT] > 0:
        shift = more[other, PIVOT] - sums[row, PIVOT]
        for at in range(WEIGHT, sums.shape[1] - 2, 3):
            weight, first = more[other, at], more[other, at + 1]
            sums[row, at] += weight
            sums[row, at + 1] += first + shift * weight
            sums[row, at + 2] += more[other, at + 2] + shift * (2 * first + shift * weight)
        if sums.shape[1] > CASES:
            sums[row, CASES] += more[other, CASES]


@step
def cases_in(sums: np.ndarray, row: int, classes: int) -> float:
    if classes == 0:
        return sums[row, CASES] if sums.shape[1] > CASES else sums[row, WEIGHT]
    cases = 0.0
    for column in range(sums.shape[1] - classes, sums.shape[1]):
        cases += sums[row, column]
    return cases


@kernel
def _add_by_group(sums: np.ndarray, table: np.ndarray, groups: np.ndarray, continuous: bool) -> None:
    for row in range(len(groups)):
        if groups[row] >= 0:
            add_row(sums, groups[row], table, row, continuous)
    for row in range(len(sums) if continuous else 0):
        if sums[row, WEIGHT] > 0:
            # These rows are kept in trees. With the mean as pivot they hold no single case's value.
            shift = sums[row, FIRST] / sums[row, WEIGHT]
            sums[row, PIVOT] += shift
            for at in range(WEIGHT, sums.shape[1] - 2, 3):
                sums[row, at + 2] -= shift * (2 * sums[row, at + 1] - shift * sums[row, at])
                sums[row, at + 1] -= shift * sums[row, at]
            sums[row, FIRST] = 0.0


@kernel
def _add_each(sums: np.ndarray, more: np.ndarray, continuous: bool) -> None:
    for row in range(len(sums)):
        add_row(sums, row, more, row, continuous)
