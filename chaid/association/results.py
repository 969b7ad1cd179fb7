"""What the results of all χ² tests share: the figures that follow from a statistic, and how they print."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from html import escape

import numpy as np
import pandas as pd

from chaid.association.exact import Exact, exact_p
from chaid.compiled import kernel
from chaid.errors import SettingError
from chaid.evaluation.options import MOST_SEED, check_whole, checked_alpha
from chaid.settings import Settings
from chaid.statistics.tails import log_tail
from chaid.targets.nominal import Nominal
from chaid.tree.wording import p_text

MOST_ROWS, MOST_COLUMNS = 30, 12  # of a table that is printed

Block = str | tuple[str, pd.DataFrame]  # a line, or a table with its caption


@kernel
def log_p_of(statistic: float, df: float, residual_df: float) -> float:
    return log_tail(statistic, df, residual_df)


def critical_value(df: float, alpha: float = 0.05) -> float:
    """The value that χ² must reach to be significant at `alpha`."""
    from scipy.special import chdtri

    if not df > 0:
        raise SettingError(f"df must be above 0, not {df!r}.")
    return float(chdtri(df, checked_alpha(alpha)))


@dataclass(frozen=True)
class ChiSquareOptions:
    test: str = "pearson"
    alpha: float = 0.05
    seed: int = 0

    def __post_init__(self) -> None:
        Settings(test=self.test)
        checked_alpha(self.alpha)
        check_whole("seed", self.seed, 0, MOST_SEED)


class Result(ABC):
    """A statistic that is referred to χ² with `df` degrees of freedom, or with strata or clusters to F."""

    statistic: float
    df: float
    residual_df = 0.0  # above 0 where the statistic is F
    score_p_value: float | None = None  # under a design. Unlike F's p, it holds where a row lies in few clusters
    cautions: list[str]
    notes: list[str]
    options: ChiSquareOptions
    weighted: bool
    has_design: bool

    @property
    def symbol(self) -> str:
        return Nominal.of_size(2, test=self.options.test).symbol_for(self.residual_df)

    @property
    def df_text(self) -> str:
        return " and ".join(f"{round(df, 2):,.12g}" for df in (self.df, self.residual_df) if df)

    @property
    def alpha(self) -> float:
        return self.options.alpha

    @property
    def log10_p(self) -> float:
        """It still tells results apart where `p_value` underflows to 0."""
        return log_p_of(self.statistic, float(self.df), self.residual_df) / math.log(10)

    @property
    def p_value(self) -> float:
        return math.exp(log_p_of(self.statistic, float(self.df), self.residual_df))

    @property
    def significant(self) -> bool:
        """Whether p is at most alpha: the exact p where there is one, and under a design `score_p_value` too."""
        p = self.p_value if self.exact_p_value is None else self.exact_p_value
        return max(p, self.score_p_value or 0) <= self.alpha

    def critical_value(self, alpha: float | None = None) -> float:
        """The value that the statistic must reach."""
        from scipy.special import fdtri

        alpha = self.alpha if alpha is None else checked_alpha(alpha)
        return (
            float(fdtri(self.df, self.residual_df, 1 - alpha)) if self.residual_df else critical_value(self.df, alpha)
        )

    @property
    def exact_p_value(self) -> float | None:
        """Fisher's or a Monte Carlo p where an assumption fails. None otherwise, and with weights or a design."""
        return self._exact.p_value if self._exact else None

    @property
    def exact_method(self) -> str | None:
        return self._exact.method if self._exact else None

    @cached_property
    def _exact(self) -> Exact | None:
        tables = [] if self.weighted or self.has_design else self._doubtful_tables()
        return exact_p(tables, self.options.test != "pearson", self.options.seed) if tables else None

    @abstractmethod
    def _doubtful_tables(self) -> list[np.ndarray]:
        """The counts behind the statistic if the approximation is in doubt, else none."""

    @abstractmethod
    def _blocks(self) -> list[Block]:
        """What is printed, starting with the title."""

    def _verdict(self) -> list[str]:
        verdict = f"{'Significant' if self.significant else 'Not significant'} at {100 * self.alpha:g}%"
        line = f"{self.symbol} = {self.statistic:,.2f}, df = {self.df_text}, {self._p_text(self.p_value)}"
        if self.weighted or self.has_design:
            line += f" (Rao-Scott, for {'the design' if self.has_design else 'sampling weights'})"
        if self._exact:
            return [line, f"{self._exact.method}: {self._p_text(self._exact.p_value)}. {verdict} by this test."]
        if self.score_p_value is not None and self.p_value <= self.alpha < self.score_p_value:
            score = self._p_text(self.score_p_value)
            return [line, f"Score test, which holds with few clusters: {score}. {verdict} by this test."]
        return [line, f"{verdict}: the critical value is {self.critical_value():,.3f}."]

    def _p_text(self, p: float) -> str:
        return p_text(math.log(p) if p else -math.inf, above=self.alpha if p > self.alpha else 0.0)

    def _remarks(self) -> list[str]:
        return [*(f"Caution: {text}." for text in self.cautions), *(f"Note: {text}." for text in self.notes)]

    def __repr__(self) -> str:
        return "\n".join(
            block
            if isinstance(block, str)
            else f"\n{block[0]}\n{block[1].to_string(max_rows=MOST_ROWS, max_cols=MOST_COLUMNS, na_rep='')}"
            for block in self._blocks()
        )

    def _repr_html_(self) -> str:
        title, *blocks = self._blocks()
        lines = "".join(f"<br>{escape(block)}" for block in blocks if isinstance(block, str))
        tables = "".join(
            f"<div><i>{escape(block[0])}</i>"
            f"{block[1].to_html(max_rows=MOST_ROWS, max_cols=MOST_COLUMNS, na_rep='', border=0)}</div>"
            for block in blocks
            if not isinstance(block, str)
        )
        # The classes keep a notebook from setting the text between two dollar signs as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(str(title))}</b>{lines}</p>'
            f'<div style="display:flex;flex-wrap:wrap;gap:0.5em 2em">{tables}</div></div>'
        )
