"""Kass's steps for one predictor in one node: merge, place missing, absorb small groups, test and adjust."""

import math
from typing import NamedTuple

import numpy as np

from chaid.compiled import kernel, step
from chaid.counting.sums import cases_in
from chaid.growing.groups import (
    NOBODY,
    Allowed,
    Groups,
    announce,
    closest,
    forget_partners,
    larger,
    log_p_of,
    merge,
    regroup,
)
from chaid.growing.resplit import divide
from chaid.statistics.multipliers import log_multiplier
from chaid.statistics.significance import Method, test_groups
from chaid.statistics.tails import log_tail
from chaid.tree.nodes import BRANCHES, DF, LOG_P, RAW_LOG_P, RESIDUAL_DF, STATISTIC


class Rules(NamedTuple):
    log_alpha_merge: float
    least_cases: float
    exhaustive: bool
    bonferroni: bool


@kernel
def group_all(
    tables: np.ndarray,
    starts: np.ndarray,
    ordered: np.ndarray,
    jobs: np.ndarray,
    method: Method,
    rules: Rules,
    resplit: bool | None,
    groups: Groups,
    branches: np.ndarray,
    figures: np.ndarray,
) -> None:
    """Fill in each code's branch and the test's figures for `jobs`, each a node times the predictors plus a predictor.

    `resplit` is None in place of False, so that Numba does not compile that step for those who do not use it.
    """
    for job in jobs:
        node, predictor = divmod(job, len(ordered))
        start, end = starts[predictor], starts[predictor + 1] - 1  # the last code, unseen, holds no training rows
        table, is_ordered, missing = tables[node, start:end], ordered[predictor], end - start - 1

        categories = 0
        for category in range(len(table)):
            is_present = cases_in(table, category, method.classes) > 0
            groups.owner[category] = category if is_present else NOBODY
            categories += is_present
        floating = is_ordered and groups.owner[missing] != NOBODY
        if floating:
            groups.owner[missing] = NOBODY
        count = regroup(groups, table, method.classes)

        if rules.exhaustive:
            count = _merge_exhaustively(groups, table, count, is_ordered, method, branches[node, start:end])
        else:
            count = _merge_alike(groups, table, count, is_ordered, rules.log_alpha_merge, method, resplit)
        if floating:
            count = _place_missing(groups, table, method)
        count = _absorb_small(groups, count, len(table), Allowed(is_ordered, missing, rules.least_cases), method)

        cases = 0.0
        for branch in range(count):
            cases += groups.nearest[groups.live[branch]].cases
            groups.nearest[groups.live[branch]].partner = branch
        for category in range(len(table)):
            owner = groups.owner[category]
            branches[node, start + category] = NOBODY if owner == NOBODY else groups.nearest[owner].partner
        if count < 2 or (method.classes == 0 and cases == count):
            figures[node, predictor, BRANCHES] = categories > 1
            continue
        statistic, df, residual_df = test_groups(groups.sums, groups.live[:count], method, math.inf, groups.work)
        log_p = log_tail(statistic, df, residual_df)
        out = figures[node, predictor]
        out[BRANCHES], out[STATISTIC], out[DF], out[RESIDUAL_DF], out[RAW_LOG_P] = (
            count,
            statistic,
            df,
            residual_df,
            log_p,
        )
        if rules.bonferroni:
            log_p += log_multiplier(categories, count, is_ordered, floating, rules.exhaustive, groups.work)
        out[LOG_P] = min(log_p, 0.0)


@step
def _merge_alike(
    groups: Groups, table: np.ndarray, count: int, ordered: bool, log_alpha: float, method: Method, resplit: bool | None
) -> int:
    allowed = Allowed(ordered, NOBODY, math.inf)
    divisions = count  # merging and dividing could go round for ever, so there is one division a category at most
    forget_partners(groups, count)
    while count > 2 and log_alpha < 0:
        group = closest(groups, count, allowed, method)
        if not larger(groups.nearest[group].log_p, log_alpha):
            break
        count = merge(groups, count, len(table), group, groups.nearest[group].partner, method.classes)
        if resplit is not None:
            new = divide(groups, table, group, ordered, log_alpha, method) if divisions > 0 else NOBODY
            if new != NOBODY:
                divisions -= 1
                count = regroup(groups, table, method.classes)
                announce(groups, count, new, allowed, method)
        announce(groups, count, group, allowed, method)
    return count


@step
def _merge_exhaustively(
    groups: Groups, table: np.ndarray, count: int, ordered: bool, method: Method, best_owner: np.ndarray
) -> int:
    """Merge down to two groups, then go back to the grouping with the smallest p; of tied ones, the simplest."""
    allowed = Allowed(ordered, NOBODY, math.inf)
    forget_partners(groups, count)
    best = 0.0
    while True:
        log_p = log_p_of(groups, groups.live[:count], method)
        if not larger(log_p, best):
            best = log_p
            for category in range(len(table)):
                best_owner[category] = groups.owner[category]
        if count <= 2:
            break
        group = closest(groups, count, allowed, method)
        count = merge(groups, count, len(table), group, groups.nearest[group].partner, method.classes)
        announce(groups, count, group, allowed, method)
    for category in range(len(table)):
        groups.owner[category] = best_owner[category]
    return regroup(groups, table, method.classes)


@step
def _place_missing(groups: Groups, table: np.ndarray, method: Method) -> int:
    """Join missing to the group most like it, unless the whole table has a smaller p with missing apart."""
    missing = len(table) - 1
    groups.owner[missing] = missing
    count = regroup(groups, table, method.classes)
    if count < 3:
        return count
    apart = log_p_of(groups, groups.live[:count], method)
    most_like, best = groups.live[0], -math.inf
    for group in groups.live[: count - 1]:
        groups.pair[0], groups.pair[1] = group, missing
        log_p = log_p_of(groups, groups.pair, method)
        if larger(log_p, best):
            most_like, best = group, log_p
    count = merge(groups, count, len(table), most_like, missing, method.classes)
    if not larger(log_p_of(groups, groups.live[:count], method), apart):
        return count
    groups.owner[missing] = missing
    return regroup(groups, table, method.classes)


@step
def _absorb_small(groups: Groups, count: int, categories: int, allowed: Allowed, method: Method) -> int:
    forget_partners(groups, count)
    while True:
        group = closest(groups, count, allowed, method)
        if group == NOBODY:
            return count
        count = merge(groups, count, categories, group, groups.nearest[group].partner, method.classes)
        announce(groups, count, group, allowed, method)
