"""Seeded tables to time on."""

import numpy as np
import pandas as pd

LEVELS = (2, 3, 4, 5, 6, 7, 8, 10, 12, 5)


def categorical(
    rows: int, predictors: int = 20, levels: tuple[int, ...] = LEVELS, seed: int = 0
) -> tuple[pd.DataFrame, np.ndarray]:
    """Categorical predictors, and a continuous outcome that the first eight move, so that trees fill their depth."""
    random = np.random.default_rng(seed)
    columns, outcome = {}, random.logistic(size=rows)
    for position in range(predictors):
        size = levels[position % len(levels)]
        codes = random.integers(size, size=rows)
        columns[f"x{position}"] = pd.Categorical.from_codes(codes, [f"level {code:04d}" for code in range(size)])
        if position < 8:
            effects = random.normal(scale=0.5, size=size)
            outcome += (effects - effects.mean())[codes]
    return pd.DataFrame(columns), outcome


def two_classes(rows: int, predictors: int = 20, levels: tuple[int, ...] = LEVELS) -> tuple[pd.DataFrame, pd.Series]:
    """The same predictors, with a target of 0 and 1."""
    frame, outcome = categorical(rows, predictors, levels)
    return frame, pd.Series((outcome > 0).astype(np.int64), name="target")
