"""One way in to every test: do these groups of cases differ on the target?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chaid.compiled import kernel, step
from chaid.counting.sums import Layout
from chaid.encoding.target import Target
from chaid.statistics.anova import anova
from chaid.statistics.chi_square import chi_square
from chaid.statistics.row_effects import row_effects, work_size
from chaid.statistics.tails import log_tail

PEARSON, LIKELIHOOD_RATIO, ROW_EFFECTS, ANOVA = range(4)
NOISE = 1e-10  # a statistic below this is rounding, and must not decide between tied pairs


class Method(NamedTuple):
    """Which test to make. Whether there are sampling weights shows in the width of the sums."""

    test: int
    classes: int  # 0 for a continuous target
    scores: np.ndarray  # of an ordinal target's classes

    @classmethod
    def for_classes(cls, classes: int, test: str = "pearson", scores: Sequence[float] | None = None) -> "Method":
        nominal = PEARSON if test == "pearson" else LIKELIHOOD_RATIO
        return cls(nominal if scores is None else ROW_EFFECTS, classes, np.array(scores or (), np.float64))

    @classmethod
    def for_target(cls, target: Target, test: str = "pearson") -> "Method":
        if target.continuous:
            return cls(ANOVA, 0, np.empty(0))
        return cls.for_classes(len(target.classes), test, target.scores)

    def work(self, groups: int) -> np.ndarray:
        """Scratch space for tests on up to that many groups."""
        return np.empty(work_size(groups, self.classes) if self.test == ROW_EFFECTS else 2 * self.classes + groups + 1)


class Outcome(NamedTuple):
    statistic: float
    df: float
    residual_df: float  # 0 unless the statistic is F
    log_p: float


def test_table(table: np.ndarray, method: Method, layout: Layout) -> Outcome:
    """Test a table of sums with a row for each group. Empty groups do not count."""
    groups = np.flatnonzero(layout.cases(table) > 0)
    return Outcome(*_test_table(np.array(table, np.float64, order="C"), groups, method, method.work(len(table))))


@kernel
def _test_table(
    table: np.ndarray, groups: np.ndarray, method: Method, work: np.ndarray
) -> tuple[float, float, float, float]:
    statistic, df, residual_df = test_groups(table, groups, method, np.inf, work)
    return statistic, df, residual_df, log_tail(statistic, df, residual_df)


@step
def test_groups(
    sums: np.ndarray, groups: np.ndarray, method: Method, ceiling: float, work: np.ndarray
) -> tuple[float, float, float]:
    """The statistic, df and residual df of the rows `groups`. A pair's statistic need not be exact above `ceiling`."""
    if len(groups) < 2:
        return 0.0, 0.0, 0.0
    df, residual_df = len(groups) - 1.0, 0.0
    if method.test == ANOVA:
        statistic, residual_df = anova(sums, groups, work)
    elif method.test == ROW_EFFECTS:
        statistic = row_effects(sums, groups, method.scores, ceiling, work)
    else:
        statistic, df = chi_square(sums, groups, method.classes, method.test == LIKELIHOOD_RATIO, work)
    return (statistic if statistic > NOISE else 0.0), df, residual_df
