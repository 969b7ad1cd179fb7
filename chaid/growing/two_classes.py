"""Merging for two unweighted classes, in c tests and not c².

The closest pair of nominal categories are always neighbours in order of rate, since a group between two is closer to
one of them. So once they are sorted, they merge as ordered ones do.
"""

import numpy as np

from chaid.compiled import step
from chaid.growing.groups import NOBODY, TIE, larger
from chaid.statistics.tails import log_tail


@step
def sort_by_rate(sums: np.ndarray, order: np.ndarray, rates: np.ndarray) -> None:
    """An insertion sort, since a step may not allocate."""
    for at in range(len(order)):
        group, place = order[at], at
        rate = sums[group, 1] / (sums[group, 0] + sums[group, 1])
        while place > 0 and rates[place - 1] > rate:
            order[place], rates[place] = order[place - 1], rates[place - 1]
            place -= 1
        order[place], rates[place] = group, rate


@step
def merge_neighbours(
    sums: np.ndarray,
    order: np.ndarray,
    owner: np.ndarray,
    nearest: np.ndarray,
    keys: np.ndarray,
    surely_alike: float,
    log_alpha: float,
) -> int:
    """Merge the closest neighbours in `order` while their p is above alpha, and give the count of groups.

    The arrays are those of `Groups`, which takes longer to pass whole than a few categories take to merge.
    """
    count = len(order)
    for at in range(count - 1):  # each group's χ² with the next
        keys[at] = _pair_statistic(sums, order[at], order[at + 1])
    while count > 2:
        best, bound = 0, keys[0] * (1 + TIE)
        for at in range(1, count - 1):
            if keys[at] <= bound and (keys[at] < keys[best] * (1 - TIE) or _is_listed_first(order, at, best)):
                best, bound = at, keys[at] * (1 + TIE)
        if keys[best] >= surely_alike and not larger(log_tail(keys[best], 1.0, 0.0), log_alpha):
            break
        first, second = min(order[best], order[best + 1]), max(order[best], order[best + 1])
        sums[first, 0], sums[first, 1] = sums[first, 0] + sums[second, 0], sums[first, 1] + sums[second, 1]
        owner[second], order[best], count = first, first, count - 1
        later, later_keys = order[best + 1 :], keys[best + 1 :]
        for at in range(count - best - 1):
            later[at], later_keys[at] = later[at + 1], later_keys[at + 1]
        for at in range(max(best - 1, 0), min(best + 1, count - 1)):
            keys[at] = _pair_statistic(sums, order[at], order[at + 1])
    count = 0
    for category in range(len(owner)):
        if owner[category] == category:
            order[count], nearest[category].cases = category, sums[category, 0] + sums[category, 1]
            count += 1
        elif owner[category] != NOBODY:
            owner[category] = owner[owner[category]]
    return count


@step
def _pair_statistic(sums: np.ndarray, first: int, second: int) -> float:
    a, b, c, d = sums[first, 0], sums[first, 1], sums[second, 0], sums[second, 1]
    return 0.0 if a * d == b * c else (a * d - b * c) ** 2 * (a + b + c + d) / ((a + b) * (c + d) * (a + c) * (b + d))


@step
def _is_listed_first(order: np.ndarray, at: int, other: int) -> bool:
    """Of two pairs of neighbours, in the column's own order."""
    own, others = min(order[at], order[at + 1]), min(order[other], order[other + 1])
    return own < others or (own == others and order[at] + order[at + 1] < order[other] + order[other + 1])
