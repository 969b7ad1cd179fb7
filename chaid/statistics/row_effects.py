"""The test for an ordinal target: the likelihood ratio of Goodman's row-effects model against independence.

In group i, class j has a share in proportion to exp(b[j] + g[i]·score[j]). Newton's method finds b and g within a
trust radius. Where classes are perfectly separated they run off to infinity, and the likelihood reaches its limit.
"""

import math

import numpy as np

from chaid.compiled import step
from chaid.statistics.chi_square import class_totals

MOST_STEPS = 500
DAMPING = 1e-12  # b and g are fixed only up to a shift, so the plain Newton system is singular
SETTLED = 1e-9  # the gain that one more step promises


def work_size(groups: int, classes: int) -> int:
    return classes * (classes + 6) + groups * (classes + 7)


@step
def row_effects(sums: np.ndarray, groups: np.ndarray, scores: np.ndarray, ceiling: float, work: np.ndarray) -> float:
    """G² for the rows `groups` of `sums`. For two groups, any value above `ceiling` may stand for a larger one."""
    k, n = len(scores), len(groups)
    totals, score, b, b_step = work[:k], work[k : 2 * k], work[2 * k : 3 * k], work[3 * k : 4 * k]
    by_group = work[4 * k :]
    size, observed, g, g_step = by_group[:n], by_group[n : 2 * n], by_group[2 * n : 3 * n], by_group[3 * n : 4 * n]
    if not _margins(sums, groups, scores, totals, score, size, observed):
        return 0.0
    total = 0.0
    for i in range(n):
        total += size[i]
        g[i] = g_step[i] = 0.0
    # The log-likelihood of two groups bends no faster than a logistic curve can, which bounds the gain from below.
    least = 4 * observed[0] ** 2 / total
    if n == 2 and least > ceiling:
        return least
    for j in range(k):
        b[j] = b_step[j] = 0.0
    for i in range(n):
        g_step[i] = observed[i] / size[i]  # Newton's first step from independence

    gain, radius, promise = 0.0, 4.0, math.inf
    for _ in range(MOST_STEPS):
        longest = 1e-300
        for j in range(k):
            longest = max(longest, abs(b_step[j]))
        for i in range(n):
            longest = max(longest, abs(g_step[i]))
        length = min(1.0, radius / longest)
        tried = _newton_system(k, n, total, length, work)
        if tried < gain - 1e-14 * total:
            radius = length * longest / 4
            continue
        for j in range(k):
            b[j] += length * b_step[j]
        for i in range(n):
            g[i] += length * g_step[i]
        gain, radius = tried, max(radius, 2 * length * longest)
        promise = _newton_step(k, n, work)
        if promise < SETTLED + 1e-13 * total:
            return 2 * gain + promise
    return 2 * gain


@step
def _margins(
    sums: np.ndarray,
    groups: np.ndarray,
    scores: np.ndarray,
    totals: np.ndarray,
    score: np.ndarray,
    size: np.ndarray,
    observed: np.ndarray,
) -> bool:
    """Fill in the class totals, the standardised scores, and each group's size and sum of scores: all that G² rests on.

    With sampling weights, each group is scaled to its effective size, as in `anova`. False where all is one class.
    """
    k = len(scores)
    total, filled = class_totals(sums, groups, k, totals)
    if filled < 2:
        return False
    _standardise(scores, totals, total, score)
    for j in range(k):
        totals[j] = 0.0
    total = 0.0
    for i in range(len(groups)):
        group, scale = groups[i], 1.0
        if sums.shape[1] > k:
            once = twice = 0.0
            for j in range(k):
                spread = score[j] ** 2 + 1e-12  # a group may lie wholly on the mean
                once += sums[group, j] * spread
                twice += sums[group, k + j] * spread
            scale = once / twice
        size[i] = scale  # held here until the scores are final
        for j in range(k):
            totals[j] += scale * sums[group, j]
            total += scale * sums[group, j]
    _standardise(scores, totals, total, score)
    for i in range(len(groups)):
        scale, size[i], observed[i] = size[i], 0.0, 0.0
        for j in range(k):
            size[i] += scale * sums[groups[i], j]
            observed[i] += scale * sums[groups[i], j] * score[j]
    return True


@step
def _standardise(scores: np.ndarray, totals: np.ndarray, total: float, out: np.ndarray) -> None:
    mean = squares = 0.0
    for j in range(len(scores)):
        mean += totals[j] * scores[j]
    mean /= total
    for j in range(len(scores)):
        squares += totals[j] * (scores[j] - mean) ** 2
    unit = math.sqrt(total / squares)
    for j in range(len(scores)):
        out[j] = (scores[j] - mean) * unit


@step
def _newton_system(k: int, n: int, total: float, length: float, work: np.ndarray) -> float:
    """The log-likelihood's gain over independence at `length` along the step. Also sets up the next step from there.

    Each g is eliminated as it is met, which leaves k equations in b however many groups there are.
    """
    totals, score, b, b_step = work[:k], work[k : 2 * k], work[2 * k : 3 * k], work[3 * k : 4 * k]
    by_group = work[4 * k :]
    size, observed, g, g_step = by_group[:n], by_group[n : 2 * n], by_group[2 * n : 3 * n], by_group[3 * n : 4 * n]
    slope, bend, system = by_group[4 * n : 5 * n], by_group[5 * n : 6 * n], by_group[6 * n :]
    right, share, matrix, cross = system[:k], system[k : 2 * k], system[2 * k :], system[k * (k + 2) :]

    gain = 0.0
    for j in range(k):
        gain += totals[j] * (b[j] + length * b_step[j])
        right[j] = totals[j]
        for other in range(j):
            matrix[j * k + other] = 0.0
        matrix[j * k + j] = DAMPING * total
    for i in range(n):
        effect, top = g[i] + length * g_step[i], -math.inf
        for j in range(k):
            share[j] = b[j] + length * b_step[j] + effect * score[j] if totals[j] > 0 else -math.inf
            top = max(top, share[j])
        whole = mean = variance = 0.0
        for j in range(k):
            share[j] = totals[j] * math.exp(share[j] - top)
            whole += share[j]
        gain += effect * observed[i] - size[i] * (top + math.log(whole / total))
        for j in range(k):
            share[j] /= whole
            mean += share[j] * score[j]
        for j in range(k):
            cross[i * k + j] = size[i] * share[j] * (score[j] - mean)
            variance += cross[i * k + j] * (score[j] - mean)
        slope[i], bend[i] = observed[i] - size[i] * mean, variance + DAMPING * size[i]
        for j in range(k):
            fitted, lean = size[i] * share[j], cross[i * k + j] / bend[i]
            right[j] -= fitted + lean * slope[i]
            matrix[j * k + j] += fitted
            for other in range(j + 1):
                matrix[j * k + other] -= fitted * share[other] + lean * cross[i * k + other]
    return gain


@step
def _newton_step(k: int, n: int, work: np.ndarray) -> float:
    """Solve the system by Gaussian elimination on its lower triangle. Give the gain in G² that the step promises."""
    b_step, g_step, by_group = work[3 * k : 4 * k], work[4 * k + 3 * n :], work[4 * k + 4 * n :]
    slope, bend, system = by_group[:n], by_group[n : 2 * n], by_group[2 * n :]
    right, matrix, cross = system[:k], system[2 * k :], system[k * (k + 2) :]
    promise = 0.0
    for j in range(k):
        inverse = 1 / matrix[j * k + j] if matrix[j * k + j] > 0 else 0.0
        matrix[j * k + j] = inverse
        promise += right[j] ** 2 * inverse
        for below in range(j + 1, k):
            factor = matrix[below * k + j] * inverse
            right[below] -= factor * right[j]
            for other in range(j + 1, below + 1):
                matrix[below * k + other] -= factor * matrix[other * k + j]
    for j in range(k - 1, -1, -1):
        rest = right[j]
        for below in range(j + 1, k):
            rest -= matrix[below * k + j] * b_step[below]
        b_step[j] = rest * matrix[j * k + j]
    for i in range(n):
        rest = slope[i]
        for j in range(k):
            rest -= cross[i * k + j] * b_step[j]
        g_step[i] = rest / bend[i]
        promise += slope[i] ** 2 / bend[i]
    return promise
