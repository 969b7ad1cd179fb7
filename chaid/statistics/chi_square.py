"""The test for a nominal target: Pearson's χ² or the likelihood ratio, with Rao and Scott's correction for weights."""

import math

import numpy as np

from chaid.compiled import step


@step
def chi_square(
    sums: np.ndarray, groups: np.ndarray, classes: int, likelihood_ratio: bool, work: np.ndarray
) -> tuple[float, float]:
    """The statistic and df of the rows `groups` of `sums`. Classes that are empty in them do not count."""
    total, filled = class_totals(sums, groups, classes, work)
    if filled < 2:
        return 0.0, 0.0
    statistic = 0.0
    for group in groups:
        size = 0.0
        for column in range(classes):
            size += sums[group, column]
        for column in range(classes):
            # Both are `total` times too large. Whole counts in exact proportion then give exactly 0.
            observed, expected = sums[group, column] * total, size * work[column]
            if likelihood_ratio:
                if observed > 0:
                    statistic += 2 * observed * math.log(observed / expected)
            elif expected > 0:
                statistic += (observed - expected) ** 2 / expected
    statistic /= total
    most_df = (len(groups) - 1.0) * (filled - 1)
    if sums.shape[1] == classes:
        return statistic, most_df
    first, second = _design_moments(sums, groups, classes, total, work)
    # Where one weight outweighs all others a million times, `second` is lost to rounding. The df still have bounds.
    df = min(max(first * first / second, 1.0), most_df) if second > 0 else 1.0
    return statistic * df / first, df


@step
def class_totals(sums: np.ndarray, groups: np.ndarray, classes: int, totals: np.ndarray) -> tuple[float, int]:
    """Fill `totals` with each class's weight. Give their sum, and how many classes have any."""
    total, filled = 0.0, 0
    for column in range(classes):
        weight = 0.0
        for group in groups:
            weight += sums[group, column]
        totals[column] = weight
        total += weight
        filled += weight > 0
    return total, filled


@step
def _design_moments(
    sums: np.ndarray, groups: np.ndarray, classes: int, total: float, work: np.ndarray
) -> tuple[float, float]:
    """The sum of the design effects, and the sum of their squares: m1 and m2 in docs/weights.md.

    Off its diagonal each of A and B is -1, so the sum over all pairs of cells in m2 needs only V and its margins.
    `work` starts with the class totals.
    """
    squared = 0.0
    for column in range(classes):
        work[classes + column] = 0.0
        for group in groups:
            squared += sums[group, classes + column]
    first = second = whole = 0.0
    for group in groups:
        size = 0.0
        for column in range(classes):
            size += sums[group, column]
        a = total / size - 1
        margin = 0.0
        for column in range(classes):
            if work[column] > 0:
                b = total / work[column] - 1
                weight = sums[group, column]
                ratio = sums[group, classes + column] / weight if weight > 0 else squared / total
                v = ratio / ((a + 1) * (b + 1))
                first += v * a * b
                second += (a * a - 1) * (b * b - 1) * v * v
                margin += v
                work[classes + column] += v
        second += (a * a - 1) * margin * margin
        whole += margin
    for column in range(classes):
        if work[column] > 0:
            second += ((total / work[column] - 1) ** 2 - 1) * work[classes + column] ** 2
    return first, second + whole * whole
