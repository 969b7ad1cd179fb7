"""Kass's steps for one predictor in one node: merge, place missing, absorb small groups, test and adjust."""

import math
from typing import NamedTuple

import numpy as np

from chaid.compiled import lean_kernel, step
from chaid.growing.groups import (
    NOBODY,
    Allowed,
    Groups,
    announce,
    closest,
    forget_partners,
    is_plain_binary,
    join_identical,
    larger,
    merge,
    regroup,
)
from chaid.growing.judging import Adjustment, judge, polish
from chaid.growing.resplit import divide
from chaid.growing.two_classes import merge_neighbours, sort_by_rate
from chaid.statistics.significance import Method, log_p_of
from chaid.statistics.sums import PIVOT, cases_in, total_in, weight_in

FEW_CATEGORIES = 16


class MergeSettings(NamedTuple):
    log_alpha_merge: float
    least_cases: float
    surely_alike: float  # a χ² on one df below this has a p above alpha_merge
    adjustment: Adjustment


class Predictors(NamedTuple):
    starts: np.ndarray  # of their codes in a node's table
    ordered: np.ndarray
    directions: np.ndarray  # 1 where the rate or mean may only rise, -1 where it may only fall, else 0
    spikes: np.ndarray  # by code


@lean_kernel
def group_all(
    tables: np.ndarray,
    design_df: np.ndarray,
    predictors: Predictors,
    jobs: np.ndarray,
    caps: np.ndarray,
    method: Method,
    rules: MergeSettings,
    resplit: bool | None,
    groups: Groups,
    branches: np.ndarray,
    figures: np.ndarray,
) -> None:
    """Fill in each code's branch and the test's figures, for each of `caps`: the most branches, in falling order.

    A job is a node times the number of predictors, plus a predictor. `resplit` is None in place of False, so that
    Numba does not compile that step for those who do not use it.
    """
    exhaustive = rules.adjustment.exhaustive  # it merges down to two, and keeps the best grouping on the way
    log_alpha = -math.inf if exhaustive else rules.log_alpha_merge
    by_neighbours = is_plain_binary(groups, method) and resplit is None and not exhaustive and log_alpha < 0
    for job in jobs:
        node, predictor = divmod(job, len(predictors.ordered))
        start, end = predictors.starts[predictor], predictors.starts[predictor + 1] - 1  # no training row is unseen
        table, ordered, direction = (
            tables[node, start:end],
            predictors.ordered[predictor],
            predictors.directions[predictor],
        )
        missing, spare = len(table) - 1, branches[0, node, start:end]

        categories = 0  # each that has cases starts as a group of its own
        for category in range(len(table)):
            own, cases = groups.nearest[category], cases_in(table, category, method.classes, method.width)
            is_special = category == missing or predictors.spikes[start + category]
            own.cases, own.apart = cases, is_special and cases >= rules.least_cases
            groups.owner[category], groups.live[categories] = category if cases > 0 else NOBODY, category
            categories += int(cases > 0)
            for column in range(table.shape[1]):
                groups.sums[category, column] = table[category, column]
        floating = ordered and groups.owner[missing] != NOBODY
        if floating:
            groups.owner[missing] = NOBODY
        count = categories - int(floating)

        if direction != 0:
            count = _pool_violators(groups, table, count, direction, method)
        if count > FEW_CATEGORIES and not ordered and method.likelihood_ratio is not None and log_alpha < 0:
            count = join_identical(groups, table, count, method)
        if count > 2 and by_neighbours and direction == 0:
            order, owner, keys = groups.live[:count], groups.owner[: len(table)], groups.work.by_group[0]
            if not ordered:
                sort_by_rate(groups.sums, order, keys)
            count = merge_neighbours(groups.sums, order, owner, groups.nearest, keys, rules.surely_alike, log_alpha)
        elif count > 2:
            allowed = Allowed(ordered, NOBODY, math.inf, direction != 0)
            best_owner = spare[: len(spare) * exhaustive]
            count = _merge_down(groups, table, count, 2, allowed, log_alpha, best_owner, method, resplit)
        if floating:
            count = _place_missing(groups, table, direction != 0, method)
        if _fewest_cases(groups.nearest, groups.live[:count]) < rules.least_cases:
            small = Allowed(ordered, missing, rules.least_cases, False)
            count = _merge_down(groups, table, count, 1, small, -math.inf, spare[:0], method, resplit)

        natural = count
        for at in range(len(caps)):
            before, out = count, branches[at, node, start:end]
            if count > caps[at]:
                anyone = Allowed(ordered, missing, math.inf, False)
                count = _merge_down(groups, table, count, caps[at], anyone, -math.inf, spare[:0], method, resplit)
            if direction != 0:
                count = _pool_violators(groups, table, count, direction, method)
            if at > 0 and count == before:
                for category in range(len(out)):
                    out[category] = branches[at - 1, node, start + category]
                for figure in range(figures.shape[3]):
                    figures[at, node, predictor, figure] = figures[at - 1, node, predictor, figure]
                continue
            _write_branches(groups, count, out)
            if count < natural and direction == 0:
                polish(groups, table, out, count, ordered, rules.least_cases, method)
            row = figures[at, node, predictor]
            judge(
                groups, table, out, count, categories, ordered, floating, design_df[node], rules.adjustment, method, row
            )


@step
def _fewest_cases(nearest: np.ndarray, live: np.ndarray) -> float:
    fewest = math.inf
    for group in live:
        fewest = min(fewest, nearest[group].cases)
    return fewest


@step
def _write_branches(groups: Groups, count: int, out: np.ndarray) -> None:
    for branch in range(count):
        out[groups.live[branch]] = branch
    for category in range(len(out)):
        owner = groups.owner[category]
        out[category] = NOBODY if owner == NOBODY else out[owner]


@step
def _merge_down(
    groups: Groups,
    table: np.ndarray,
    count: int,
    fewest: int,
    allowed: Allowed,
    log_alpha: float,
    best_owner: np.ndarray,
    method: Method,
    resplit: bool | None,
) -> int:
    """Merge the closest allowed pair while its p is above alpha, or at any p where `log_alpha` is -inf.

    Given room in `best_owner`, go back at the end to the grouping with the smallest p; of tied ones, the simplest.
    """
    divisions = count  # merging and dividing could go round for ever, so there is one division a category at most
    best = 0.0
    forget_partners(groups, count)
    while True:
        if len(best_owner):
            log_p = log_p_of(groups.sums, groups.live[:count], False, method, groups.work)
            if not larger(log_p, best):
                best = log_p
                for category in range(len(best_owner)):
                    best_owner[category] = groups.owner[category]
        group = closest(groups, count, allowed, method) if count > fewest and log_alpha < 0 else NOBODY
        if group == NOBODY or not (log_alpha == -math.inf or larger(groups.nearest[group].log_p, log_alpha)):
            break
        count = merge(groups, count, len(table), group, groups.nearest[group].partner, method)
        if resplit is not None:
            may_divide = divisions > 0 and log_alpha > -math.inf
            new = divide(groups, table, group, allowed.ordered, log_alpha, method) if may_divide else NOBODY
            if new != NOBODY:
                divisions -= 1
                count = regroup(groups, table, method)
                announce(groups, count, new, allowed, method)
        announce(groups, count, group, allowed, method)
    for category in range(len(best_owner)):
        groups.owner[category] = best_owner[category]
    return regroup(groups, table, method) if len(best_owner) else count


@step
def _place_missing(groups: Groups, table: np.ndarray, keeps_apart: bool, method: Method) -> int:
    """Join missing to the group most like it, unless the whole table has a smaller p with missing apart."""
    missing = len(table) - 1
    groups.owner[missing] = missing
    count = regroup(groups, table, method)
    if count < 3 or keeps_apart:
        return count
    apart = log_p_of(groups.sums, groups.live[:count], False, method, groups.work)
    most_like, best = groups.live[0], -math.inf
    for group in groups.live[: count - 1]:
        groups.pair[0], groups.pair[1] = group, missing
        log_p = log_p_of(groups.sums, groups.pair, False, method, groups.work)
        if larger(log_p, best):
            most_like, best = group, log_p
    count = merge(groups, count, len(table), most_like, missing, method)
    if not larger(log_p_of(groups.sums, groups.live[:count], False, method, groups.work), apart):
        return count
    groups.owner[missing] = missing
    return regroup(groups, table, method)


@step
def _pool_violators(groups: Groups, table: np.ndarray, count: int, direction: int, method: Method) -> int:
    """Pool adjacent groups whose rates or means go against the direction.

    Groups that stand apart are passed over. But a group is an interval, so a pool takes in any spike that it spans.
    """
    at, classes = 0, method.classes
    while at < count:
        group, before = groups.live[at], at - 1
        while before >= 0 and groups.nearest[groups.live[before]].apart:
            before -= 1
        if before >= 0 and not groups.nearest[group].apart and group != len(table) - 1:
            first, sums = groups.live[before], groups.sums
            origin = sums[first, PIVOT]
            low = total_in(sums, first, classes - 1, classes, origin) / weight_in(sums, first, classes)
            high = total_in(sums, group, classes - 1, classes, origin) / weight_in(sums, group, classes)
            if (high - low) * direction < 0:
                for _ in range(at - before):
                    count = merge(groups, count, len(table), first, groups.live[before + 1], method)
                at = before - 1
        at += 1
    return count
