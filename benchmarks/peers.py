"""One adapter for each peer, set to solve the same problem as chaid's defaults: depth 3, and 50 rows in a leaf."""

import warnings
from typing import Any

import pandas as pd


def lightgbm_tree(X: pd.DataFrame, y: Any, depth: int = 3, objective: str = "binary") -> Any:
    """One tree on all cores, building its Dataset included. Its splits are binary, so its tree is the smaller."""
    import lightgbm

    parameters = {"objective": objective, "max_depth": depth, "num_leaves": 2**depth, "min_data_in_leaf": 50}
    return lightgbm.train(parameters | {"verbose": -1}, lightgbm.Dataset(X, y), num_boost_round=1)


def incumbent_tree(X: pd.DataFrame, y: pd.Series, scales: dict[str, str] | None = None, least: int = 50) -> Any:
    """The package CHAID 5.5.1. It is fastest on integer codes, which `as_codes` makes."""
    with warnings.catch_warnings(action="ignore"):  # it warns of its optional drawing libraries, and of empty cells
        import CHAID

        tree = CHAID.Tree.from_pandas_df(
            X.assign(target=y),
            scales or dict.fromkeys(X, "nominal"),
            "target",
            max_depth=3,
            min_parent_node_size=2 * least,
            min_child_node_size=least,
            dep_variable_type="continuous" if y.dtype == float else "categorical",
        )
        tree.build_tree()
    return tree


def as_codes(X: pd.DataFrame) -> pd.DataFrame:
    return X.apply(lambda column: column.cat.codes)
