"""Turn the analyst's own groups or cut points into a variable and a branch for each of its codes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from chaid.dictionary.learning.variables import own_edges
from chaid.dictionary.target import category_position
from chaid.dictionary.variable import Variable
from chaid.errors import SettingError, listed
from chaid.io.options import as_list
from chaid.limits import MAX_CATEGORIES
from chaid.tree.conditions import Condition
from chaid.tree.nodes import keeps_order
from chaid.tree.wording import MISSING, branch_label


def cut_variable(variable: Variable, cuts: Sequence[Any]) -> Variable:
    """The same column, binned at the cuts. A value equal to a cut goes below it."""
    if variable.kind in ("text", "boolean"):
        raise SettingError(
            f"{variable.name!r} holds categories, so it takes groups, not cuts. "
            f"Its categories are {listed(variable.category_names)}."
        )
    is_flat = not any(np.ndim(cut) or pd.isna(cut) for cut in cuts)
    edges = own_edges(variable, cuts) if is_flat else ()
    if not 0 < len(edges) < MAX_CATEGORIES:
        raise SettingError(f"cuts must be a list of 1 to {MAX_CATEGORIES - 1:,} finite values, not {cuts[:20]!r}.")
    return binned_at(variable, edges)


def binned_at(variable: Variable, edges: tuple[float, ...]) -> Variable:
    return replace(variable, scale="continuous", categories=(), bin_edges=edges, spikes=())


def cut_branches(variable: Variable, present: np.ndarray, node: int) -> list[int]:
    """A branch for each interval, and one for missing values if the node has any."""
    for code in np.flatnonzero(~present[: variable.size]).tolist():
        above, at_most = (-np.inf, *variable.bin_edges, np.inf)[code : code + 2]
        raise empty_branch(Condition(variable, above, at_most), node)
    return [*range(variable.size), variable.size if present[variable.missing] else -1]


def empty_branch(condition: Condition, node: int) -> SettingError:
    advice = " Move or drop that cut." if condition.above < condition.at_most and condition.is_interval else ""
    return SettingError(f"Node {node} has no case with {condition.variable.name} {branch_label(condition)}.{advice}")


def group_branches(
    variable: Variable, groups: Any, present: np.ndarray, above: Sequence[Condition], node: int
) -> tuple[Variable, list[int]]:
    """Categories of the node that no group lists form one more. `above` is the node's rule."""
    if variable.scale == "continuous":
        raise SettingError(f"{variable.name!r} is continuous, so it takes cuts, not groups, such as cuts=[10, 20].")
    names = (*variable.category_names, MISSING)
    choices = f"The categories in node {node} are {listed(n for n, here in zip(names, present, strict=False) if here)}."
    if isinstance(groups, Mapping):
        raise SettingError(f"groups must be a list of lists of categories. {choices}")
    owners: dict[int, int] = {}
    for number, group in enumerate(as_list(groups)):
        values = [None] if group is None else as_list(group)
        codes = [_code(variable, value) for value in values]
        for code in codes:
            if owners.setdefault(code, number) != number:
                raise SettingError(f"The groups overlap: {names[code]!r} is in more than one. {choices}")
        if not present[codes].any():
            raise SettingError(f"Node {node} has no case in the group {values!r}. {choices}")
    # A listed category that the node happens to lack keeps its group, unless a split above sends it elsewhere.
    for condition in above:
        if condition.variable.name == variable.name and condition.variable.categories:
            reaching = {variable.category_codes[value] for value in condition.values} | {variable.missing}
            owners = {code: group for code, group in owners.items() if code in reaching}
    branches, order = numbered_branches([owners.get(code, -1 if present[code] else None) for code in range(len(names))])
    if len(order) < 2:
        raise SettingError(f"These groups leave all cases of node {node} together. {choices}")
    return fitting_variable(variable, branches), branches


def numbered_branches(labels: Sequence[int | None]) -> tuple[list[int], list[int]]:
    """Branches in the column's own order for each code's label, with -1 for None, and then each branch's label."""
    order = [label for label in dict.fromkeys(labels) if label is not None]
    branch_of = {label: branch for branch, label in enumerate(order)}
    return [-1 if label is None else branch_of[label] for label in labels], order


def fitting_variable(variable: Variable, branches: Sequence[int]) -> Variable:
    """An ordinal variable becomes nominal where its groups are not runs of neighbours."""
    return variable if not variable.ordered or keeps_order(branches) else replace(variable, scale="nominal")


def _code(variable: Variable, value: Any) -> int:
    if np.ndim(value) == 0 and (pd.isna(value) or (value == MISSING and MISSING not in variable.category_codes)):
        return variable.missing
    return category_position(value, variable, f"category (in {variable.name!r})")
