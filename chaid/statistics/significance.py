"""One way in to every test: do these groups of cases differ on the target?"""

import math
from typing import NamedTuple

import numpy as np

from chaid.compiled import kernel, step
from chaid.statistics.anova import MOMENTS, f_ratio, set_effective_sizes, summarise_scores, summarise_values
from chaid.statistics.chi_square import chi_square, scale_classes
from chaid.statistics.design import class_effects, mean_effects, rao_scott, wald
from chaid.statistics.row_effects import SHARES, row_effects
from chaid.statistics.sums import CASES, cases_in
from chaid.statistics.tails import log_tail

NOISE = 1e-10  # a statistic below this is rounding, and must not decide between tied pairs


class Scratch(NamedTuple):
    """Scratch space for the tests."""

    by_class: np.ndarray
    by_group: np.ndarray
    moments: np.ndarray


class Method(NamedTuple):
    """Which test to make. Whether there are sampling weights shows in the width of the sums.

    Numba drops a branch on an argument that is None, so a first fit compiles only the test that it uses.
    """

    classes: int  # 0 for a continuous target
    width: int
    likelihood_ratio: bool | None = None  # for a nominal target
    scores: np.ndarray | None = None  # for an ordinal target
    means: bool | None = None  # True for a continuous target
    design: bool | None = None  # True where the sums are followed by replicates

    def work(self, groups: int) -> Scratch:
        """For tests on up to that many groups."""
        by_class = np.empty((3 if self.scores is None else SHARES + groups, self.classes))
        return Scratch(by_class, np.empty((SHARES, groups + 1)), np.empty(groups, MOMENTS))


class Significance(NamedTuple):
    statistic: float
    df: float
    residual_df: float  # 0 unless the statistic is F
    log_p: float


def test_table(table: np.ndarray, method: Method, design_df: float = 0.0) -> Significance:
    """Test a table of sums with a row for each group. Empty groups do not count."""
    return _test_table(np.array(table, np.float64, order="C"), method, method.work(len(table)), float(design_df))


def score_log_p(table: np.ndarray, method: Method) -> float:
    """The log p of the test that merging uses under a design, for a table with replicates."""
    return _score_log_p(np.array(table, np.float64, order="C"), method, method.work(len(table)))


@kernel
def _test_table(table: np.ndarray, method: Method, work: Scratch, design_df: float) -> Significance:
    return outcome_of(table, _filled(table, method), method, work, design_df, method.design)


@kernel
def _score_log_p(table: np.ndarray, method: Method, work: Scratch) -> float:
    return log_p_of(table, _filled(table, method), False, method, work)


@kernel
def _filled(table: np.ndarray, method: Method) -> np.ndarray:
    groups, count = np.empty(len(table), np.int64), 0
    for row in range(len(table)):
        groups[count] = row
        count += int(cases_in(table, row, method.classes, method.width) > 0)
    return groups[:count]


@step
def outcome_of(
    sums: np.ndarray, groups: np.ndarray, method: Method, work: Scratch, design_df: float, design: bool | None
) -> Significance:
    """The test that is reported. Under a design it is the survey statistician's usual one, wherever that exists."""
    if design is not None:
        if design_df < 1 or len(groups) < 2:
            return Significance(0.0, 0.0, 0.0, 0.0)
        statistic, df, residual_df = _design_f(sums, groups, method, design_df, method.likelihood_ratio)
        if residual_df < 0.5 or math.isnan(statistic):
            statistic, df, _ = statistic_of(sums, groups, math.inf, False, method, work)
            statistic, residual_df = statistic / df if df > 0 else 0.0, df * design_df
        return Significance(max(statistic, 0.0), df, residual_df, log_tail(statistic, df, residual_df))
    statistic, df, residual_df = statistic_of(sums, groups, math.inf, False, method, work)
    return Significance(statistic, df, residual_df, log_tail(statistic, df, residual_df))


@step
def _design_f(
    sums: np.ndarray, groups: np.ndarray, method: Method, design_df: float, likelihood_ratio: bool | None
) -> tuple[float, float, float]:
    if likelihood_ratio is not None:
        statistic, df = rao_scott(sums, groups, method.width, method.classes, likelihood_ratio)
        return statistic, df, df * design_df
    return wald(sums, groups, method.width), len(groups) - 1.0, design_df - len(groups) + 1


@step
def log_p_of(sums: np.ndarray, groups: np.ndarray, cautious: bool, method: Method, work: Scratch) -> float:
    statistic, df, residual_df = statistic_of(sums, groups, math.inf, cautious, method, work)
    return log_tail(statistic, df, residual_df)


@step
def statistic_of(
    sums: np.ndarray, groups: np.ndarray, ceiling: float, cautious: bool, method: Method, work: Scratch
) -> tuple[float, float, float]:
    """The statistic, df and residual df of the rows `groups`. A pair's statistic need not be exact above `ceiling`.

    χ² and F overstate the evidence far in their tails where groups are small or skewed. A `cautious` one does not.
    """
    if len(groups) < 2:
        return 0.0, 0.0, 0.0
    _, _, likelihood_ratio, scores, means, design = method
    return _statistic(sums, groups, ceiling, cautious, method, work, likelihood_ratio, scores, means, design)


@step
def _statistic(
    sums: np.ndarray,
    groups: np.ndarray,
    ceiling: float,
    cautious: bool,
    method: Method,
    work: Scratch,
    likelihood_ratio: bool | None,
    scores: np.ndarray | None,
    means: bool | None,
    design: bool | None,
) -> tuple[float, float, float]:
    classes, width, moments = method.classes, method.width, work.moments[: len(groups)]
    statistic, df, residual_df = 0.0, len(groups) - 1.0, 0.0
    if likelihood_ratio is not None:
        statistic, df = chi_square(sums, groups, classes, width, likelihood_ratio, work.by_class)
        if cautious and statistic > df:  # χ² overstates an excess in a small cell, and G² a lack
            statistic = min(statistic, chi_square(sums, groups, classes, width, not likelihood_ratio, work.by_class)[0])
    if scores is not None:
        ceiling = ceiling if design is None else math.inf
        statistic = row_effects(sums, groups, scores, width, ceiling, work.by_class, work.by_group, moments)
        if (cautious or width > classes) and statistic > NOISE:  # effective sizes can be tiny, where G² fails
            statistic = min(statistic, _score_statistic(sums, groups, scores, width, work))
    if means is not None:
        summarise_values(sums, groups, width, moments)
        if width > CASES:
            set_effective_sizes(moments)
        statistic, residual_df = f_ratio(moments, cautious)
    if statistic <= NOISE:
        return 0.0, df, residual_df
    if design is not None:
        if likelihood_ratio is not None:
            effect, most_df = class_effects(sums, groups, width, classes)
        else:
            if scores is not None:
                work.by_class[1, :] = 1.0
                summarise_scores(sums, groups, scores, width, work.by_class[1], moments)
            effect, most_df = mean_effects(sums, groups, width, moments)
        if residual_df > 0:
            statistic, residual_df = _explained(statistic, df, residual_df), 0.0
        statistic, df = statistic / effect * min(most_df / df, 1.0), min(most_df, df)
    return statistic, df, residual_df


@step
def _score_statistic(sums: np.ndarray, groups: np.ndarray, scores: np.ndarray, width: int, work: Scratch) -> float:
    """The score test of the row effects, which is to their G² what χ² is to G²."""
    moments = work.moments[: len(groups)]
    scale_classes(sums, groups, len(scores), width, work.by_class[0], work.by_class[1])
    summarise_scores(sums, groups, scores, width, work.by_class[1], moments)
    if width > len(scores):
        set_effective_sizes(moments)
    statistic, residual_df = f_ratio(moments, False)
    return _explained(statistic, len(groups) - 1.0, residual_df)


@step
def _explained(f: float, df: float, residual_df: float) -> float:
    """The cases times the share of the variance that the groups explain: F in the form of a score test's χ²."""
    return (residual_df + df + 1) / (1 + residual_df / (df * f)) if f > 0 else 0.0
