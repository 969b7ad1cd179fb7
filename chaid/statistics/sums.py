"""One row of sums: all that the tests need to know about a set of cases.

For a target with K classes, a row is the K counts. With sampling weights it is K sums of w, K sums of w², then the
K counts.

For a continuous target, d is a value less the row's pivot, and a row is [pivot, Σw, Σwd, Σwd²]. With sampling weights
[Σw², Σw²d, Σw²d², cases] follow. The pivot is one of the row's own values, so squares stay small at any offset, and
equal values have a spread of exactly 0.

Under a design the replicates of design.py follow, so a row can be longer than the `width` of these sums.
"""

import numpy as np

from chaid.compiled import kernel, step

PIVOT, WEIGHT, FIRST, SECOND, SQUARED_WEIGHT, SQUARED_FIRST, SQUARED_SECOND, CASES = range(8)


@step
def add_row(sums: np.ndarray, row: int, more: np.ndarray, other: int, pivoted: int) -> None:
    """Add the cases of more[other] to sums[row]. `pivoted` is the width of a continuous target's sums, or 0."""
    plain = _add_pivoted(sums, row, more, other, pivoted) if pivoted else 0
    for column in range(np.uint64(plain), np.uint64(sums.shape[1])):
        sums[np.uint64(row), column] += more[np.uint64(other), column]


@step
def _add_pivoted(sums: np.ndarray, row: int, more: np.ndarray, other: int, width: int) -> int:
    """Add the sums that depend on the pivot, and give the column from which the rest are added as they are."""
    if sums[row, WEIGHT] == 0:
        sums[row, PIVOT] = 0.0
        return 0
    plain, shift = min(width, CASES), more[other, PIVOT] - sums[row, PIVOT]
    for at in range(WEIGHT, plain if more[other, WEIGHT] > 0 else 0, 3):
        weight, first = more[other, at], more[other, at + 1]
        sums[row, at] += weight
        sums[row, at + 1] += first + shift * weight
        sums[row, at + 2] += more[other, at + 2] + shift * (2 * first + shift * weight)
    return plain


@step
def clear(sums: np.ndarray, row: int) -> None:
    for column in range(sums.shape[1]):
        sums[row, column] = 0.0


@step
def cases_in(sums: np.ndarray, row: int, classes: int, width: int) -> float:
    own = sums[np.uint64(row)]
    if classes == 0:
        return own[CASES] if width > CASES else own[WEIGHT]
    cases = 0.0
    for column in range(np.uint64(width - classes), np.uint64(width)):
        cases += own[column]
    return cases


@step
def weight_in(sums: np.ndarray, row: int, classes: int) -> float:
    weight = 0.0 if classes else sums[row, WEIGHT]
    for column in range(classes):
        weight += sums[row, column]
    return weight


@step
def total_in(sums: np.ndarray, row: int, column: int, classes: int, origin: float) -> float:
    """The weight of one class, or the weighted sum of the values less `origin`."""
    return sums[row, column] if classes else sums[row, FIRST] + (sums[row, PIVOT] - origin) * sums[row, WEIGHT]


@kernel
def add_by_group(sums: np.ndarray, table: np.ndarray, groups: np.ndarray, continuous: bool) -> None:
    for row in range(len(groups)):
        if groups[row] >= 0:
            add_row(sums, groups[row], table, row, sums.shape[1] * continuous)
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
def add_each(sums: np.ndarray, more: np.ndarray, continuous: bool) -> None:
    for row in range(len(sums)):
        add_row(sums, row, more, row, sums.shape[1] * continuous)
