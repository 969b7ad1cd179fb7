"""One adapter for each peer, set to solve the same problem as chaid's defaults: depth 3, and 50 rows in a leaf."""

from typing import Any

import pandas as pd


def lightgbm_tree(X: pd.DataFrame, y: Any, depth: int = 3, objective: str = "binary") -> Any:
    """One tree on all cores, building its Dataset included. Its splits are binary, so its tree is the smaller."""
    import lightgbm

    parameters = {"objective": objective, "max_depth": depth, "num_leaves": 2**depth, "min_data_in_leaf": 50}
    return lightgbm.train(parameters | {"verbose": -1}, lightgbm.Dataset(X, y), num_boost_round=1)


def incumbent_tree(X: pd.DataFrame, y: pd.Series, depth: int = 3) -> Any:
    """The package CHAID 5.5.1, given integer codes, on which it is fastest. `as_codes` makes them."""
    import CHAID

    sizes = {"min_parent_node_size": 100, "min_child_node_size": 50}
    tree = CHAID.Tree.from_pandas_df(
        X.assign(target=y), dict.fromkeys(X, "nominal"), "target", max_depth=depth, **sizes
    )
    tree.build_tree()
    return tree


def as_codes(X: pd.DataFrame) -> pd.DataFrame:
    return X.apply(lambda column: column.cat.codes)
