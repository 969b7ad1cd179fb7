"""How often noise splits at alpha 5% under survey weights, and how often a planted segment is still found."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import chaid

HEADER = (
    "| Target | Weights | False splits | With weights as counts | With 5 levels | Planted segment found |\n"
    "|---|---|---|---|---|---|"
)
ROWS, RUNS = 1_000, 3_000
TARGETS = ("nominal", "ordinal", "continuous")
DESIGNS = ("equal", "log-normal", "population scale", "oversampled group", "oversampled outcome", "oversampled cell")


def survey(random: np.random.Generator, design: str, levels: int, effect: float) -> pd.DataFrame:
    """A weighted sample from a population in which `x` moves `outcome` only by `effect`."""
    x = random.integers(levels, size=8 * ROWS)
    outcome = random.normal(size=8 * ROWS) + effect * (x == 0)
    boosted = {
        "oversampled group": x == 0,
        "oversampled outcome": outcome > 0.5,
        "oversampled cell": (x == 0) & (outcome > 0.5),
    }
    chance = np.where(boosted.get(design, np.ones(len(x), bool)), 1, 0.2)
    rows = np.flatnonzero(random.random(len(x)) < chance)[:ROWS]
    weights = 1 / chance[rows]
    if design == "log-normal":
        weights = random.lognormal(sigma=0.8, size=ROWS)
    if design == "population scale":
        weights = random.uniform(5_000, 40_000, size=ROWS)
    return pd.DataFrame({"x": x[rows], "outcome": outcome[rows], "weight": weights})


def split_rate(
    target: str, design: str, levels: int = 2, effect: float = 0, runs: int = RUNS, role: str = "weight"
) -> float:
    random, splits = np.random.default_rng([TARGETS.index(target), DESIGNS.index(design)]), 0
    for _ in range(runs):
        frame = survey(random, design, levels, effect)
        if target != "continuous":
            frame["outcome"] = np.digitize(
                frame["outcome"], [-0.5, 0.5] if target == "nominal" else [-1, -0.3, 0.5, 1.2]
            )
        if role == "frequency":
            frame["weight"] = np.ceil(frame["weight"])
        splits += chaid.grow(
            frame, "outcome", max_depth=1, scales={"x": "nominal", "outcome": target}, **{role: "weight"}
        ).depth
    return splits / runs


def run() -> Iterator[str]:
    for target in TARGETS:
        for design in DESIGNS:
            rates = [
                split_rate(target, design),
                split_rate(target, design, runs=500, role="frequency"),
                split_rate(target, design, levels=5, runs=1_000),
                split_rate(target, design, effect=0.4, runs=500),
            ]
            cells = [f"{rate:.1%}" for rate in rates]
            cells[0] += "" if 0.035 <= rates[0] <= 0.065 else ", **missed**"
            yield f"| {target} | {design} | {' | '.join(cells)} |"
