"""Seeded random frames for the property tests."""

import numpy as np
import pandas as pd

import chaid

TARGETS = ("nominal", "ordinal", "continuous")


def random_frame(seed, target="nominal", rows=None):
    """Predictors of every scale, some with missing values and rare categories, and a target that leans on them."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.choice([60, 150, 400]))
    columns, signal = {}, random.normal(size=rows)
    for name in ("word", "level", "number", "other"):
        size = int(random.integers(2, 8))
        codes = random.choice(size, rows, p=random.dirichlet(np.full(size, 2.0)))
        missing = random.random(rows) < random.choice([0, 0.05, 0.25])
        signal += np.where(missing, random.normal(), random.normal(size=size)[codes]) * random.choice([0.3, 1])
        if name == "number":
            column = pd.Series(codes + random.integers(3, size=rows) / 4)
        else:
            column = pd.Series(pd.Categorical.from_codes(codes, list("gfedcba")[:size], ordered=name == "level"))
        columns[name] = (column.astype(object) if name == "word" else column).mask(missing)
    if target == "continuous":
        y = pd.Series(signal.round(int(random.integers(0, 3))))
    else:
        y = pd.Series(pd.qcut(signal, int(random.integers(2, 5)), labels=False))
        y = y.astype(pd.CategoricalDtype(ordered=True)) if target == "ordinal" else "class " + y.astype(str)
    return pd.DataFrame(columns), y.rename("y")


def fit(X, y, sample_weight=None, frequency=None, **settings):
    estimator = chaid.CHAIDRegressor if y.dtype == float else chaid.CHAIDClassifier
    return estimator(**settings).fit(X, y, sample_weight=sample_weight, frequency=frequency)


def assert_same_tree(first, second, ignore=()):
    tables = [getattr(model, "tree_", model).to_frame().drop(columns=list(ignore)) for model in (first, second)]
    pd.testing.assert_frame_equal(*tables, rtol=1e-7, atol=1e-9)
