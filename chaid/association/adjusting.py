"""Adjust p for the number of tests made."""

import numpy as np

from chaid.errors import SettingError, unknown

ADJUSTMENTS = ("holm", "benjamini-hochberg")


def check_adjustment(adjust: str | None) -> None:
    if adjust is not None and adjust not in ADJUSTMENTS:
        raise SettingError(unknown("adjustment", adjust, ADJUSTMENTS))


def adjusted_p(p: np.ndarray, adjust: str | None) -> np.ndarray:
    """Holm's or Benjamini and Hochberg's p. NaN stands for no test, and does not count."""
    check_adjustment(adjust)
    tests = int(np.count_nonzero(~np.isnan(p)))
    order, ranks, adjusted = np.argsort(p)[:tests], np.arange(1, tests + 1), p.copy()
    if adjust == "holm":
        adjusted[order] = np.maximum.accumulate(p[order] * ranks[::-1])
    elif adjust is not None:
        adjusted[order] = np.minimum.accumulate((p[order] * tests / ranks)[::-1])[::-1]
    return np.minimum(adjusted, 1.0)
