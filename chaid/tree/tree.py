"""A grown tree. It holds sums and settings, and no training rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from chaid.compiled import in_threads
from chaid.counting.routes import Routes
from chaid.dictionary.frames import Frame, as_frame
from chaid.dictionary.matching import encode
from chaid.dictionary.schema import Schema
from chaid.dictionary.target import Target
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, SettingError
from chaid.settings import Settings
from chaid.targets import Family, Response
from chaid.tree.conditions import Condition, branch_conditions, simplified
from chaid.tree.identity import node_ids
from chaid.tree.nodes import Node, routes_of


@dataclass(frozen=True, eq=False, repr=False)
class BaseTree:
    """A tree's data and predictions. `chaid.Tree` adds its views. Nodes are numbered breadth first from 0."""

    schema: Schema
    settings: Settings
    nodes: tuple[Node, ...]
    given_focus: int | None = None  # read `focus`

    @property
    def target(self) -> Target:
        return self.schema.target

    @property
    def family(self) -> Family:
        return self.nodes[0].family

    @cached_property
    def focus(self) -> int | None:
        """The position of the class that segments are ranked by. None for a continuous target."""
        return self.family.focus_of(None, self.nodes[0].sums) if self.given_focus is None else self.given_focus

    @cached_property
    def response(self) -> Response:
        """The figure that segments are ranked by: the rate of the focus class, or the mean."""
        return self.family.response(self.focus)

    def with_focus(self, position: int | None) -> Self:
        return replace(self, given_focus=position)

    @property
    def leaves(self) -> list[Node]:
        return [node for node in self.nodes if node.split is None]

    @property
    def depth(self) -> int:
        return self.nodes[-1].depth

    @property
    def symbol(self) -> str:
        """What the splits' statistic is called."""
        return self.family.symbol

    @property
    def classes(self) -> np.ndarray:
        """The target's classes in their own order, which is that of `predict_proba`. Empty if it is continuous."""
        return self.family.class_values

    @cached_property
    def sums(self) -> np.ndarray:
        """Each node's row of sums, which `family` reads."""
        return np.array([node.sums for node in self.nodes])

    @cached_property
    def shares(self) -> np.ndarray:
        """Each node's observed share of each class."""
        self.family.require_classes("class shares")
        return self.family.shares(self.sums)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each node's shares after adding one case, divided as its parent's probabilities are.

        So no class that training saw is impossible anywhere. Under SPSS's rules they are the observed shares.
        """
        self.family.require_classes("class shares")
        return self.shares if self.settings.spss else self.fitted

    @cached_property
    def fitted(self) -> np.ndarray:
        """For each node, the row that `family` predicts from: its sums, smoothed unless SPSS's rules apply."""
        parents = np.array([node.parent or 0 for node in self.nodes])
        return self.sums if self.settings.spss else self.family.smoothed(self.sums, parents)

    @cached_property
    def predicted_codes(self) -> np.ndarray:
        """The position of each node's class of least expected cost; of tied classes, the first."""
        return self.family.predicted_codes(self.sums)

    @cached_property
    def predictions(self) -> np.ndarray:
        """Each node's predicted class, or its mean."""
        return self.family.predict(self.sums)

    @cached_property
    def routes(self) -> Routes:
        return routes_of(self.nodes)

    @cached_property
    def conditions(self) -> dict[int, Condition]:
        """The condition on the branch into each node but the root."""
        conditions: dict[int, Condition] = {}
        for node in self.nodes:
            if node.split is not None:
                sizes = [self.nodes[child].n for child in node.children]
                conditions.update(zip(node.children, branch_conditions(node.split, sizes), strict=True))
        return conditions

    def node(self, number: int) -> Node:
        if not isinstance(number, int | np.integer) or not 0 <= number < len(self.nodes):
            raise SettingError(f"There is no node {number!r}. The nodes are 0 to {len(self.nodes) - 1}.")
        return self.nodes[number]

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Each node's identity, which it keeps through edits while its number changes."""
        return node_ids(self.nodes, self.conditions)

    def find(self, node: int | str) -> Node:
        """A node by its number or its id."""
        if not isinstance(node, str):
            return self.node(node)
        if node not in self.ids:
            raise SettingError(f"This tree has no node with the id {node!r}: it was cut off, or the data has changed.")
        return self.nodes[self.ids.index(node)]

    def is_locked(self, number: int) -> bool:
        """Whether the node is in a locked subtree."""
        return any(self.nodes[above].locked for above in self.path(number))

    @cached_property
    def names(self) -> dict[int, str]:
        """The names that the analyst gave to leaves, by number."""
        return {leaf.number: leaf.name for leaf in self.leaves if leaf.name is not None}

    @cached_property
    def members(self) -> dict[int, tuple[int, ...]]:
        """Each segment's leaves, by the first of them. Leaves that share a name are one segment."""
        found: dict[int | str, list[int]] = {}
        for leaf in self.leaves:
            found.setdefault(self.names.get(leaf.number, leaf.number), []).append(leaf.number)
        return {leaves[0]: tuple(leaves) for leaves in found.values()}

    @cached_property
    def segment_sums(self) -> np.ndarray:
        """A row of sums for each of `members`."""
        groups = np.full(len(self.nodes), -1)
        for at, leaves in enumerate(self.members.values()):
            groups[list(leaves)] = at
        return self.family.grouped(self.sums, groups)

    def path(self, number: int) -> list[int]:
        """The nodes from the root down to this one."""
        path = [self.node(number).number]
        while (parent := self.nodes[path[-1]].parent) is not None:
            path.append(parent)
        return path[::-1]

    def rule(self, number: int) -> list[Condition]:
        """What a row must meet to reach the node, with one condition a column."""
        return list(self._rules[self.node(number).number])

    @cached_property
    def _rules(self) -> list[list[Condition]]:
        """Each is made from its parent's, so that a deep tree does not cost its depth at every node."""
        rules: list[list[Condition]] = []
        for node in self.nodes:
            rules.append([] if node.parent is None else simplified([*rules[node.parent], self.conditions[node.number]]))
        return rules

    def branch(self, number: int) -> Condition:
        """The branch into a node, narrowed by what the path above it asks of the same column."""
        subject = self.conditions[number].subject
        return next(condition for condition in self._rules[number] if condition.subject == subject)

    def cautions(self, number: int) -> list[str]:
        """Why the p of a node's split is in doubt, if it is. The default's adjusted p allows for small counts."""
        children, is_plain = list(self.node(number).children), self.settings.spss or not self.settings.bonferroni
        return self.family.cautions(self.sums[children]) if children and is_plain else []

    def apply(self, data: Any) -> np.ndarray:
        """The number of the leaf that each row reaches. A frame's columns are matched by name."""
        return self._leaves(data).astype(np.int64)

    def predict(self, data: Any) -> np.ndarray:
        """Each row's predicted class, or its leaf's mean."""
        return self.predictions.take(self._leaves(data))

    def predict_proba(self, data: Any) -> np.ndarray:
        """Each row's probability of each class, in the order of `classes`."""
        return self.probabilities.take(self._leaves(data), axis=0)

    def route(self, data: Any) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Each row's leaf, and for each column the rows that met a category or missing value that a split never saw."""
        frame = self._frame(data)
        codes = self._encode(frame)
        leaves = self.routes.follow(codes, frame.rows)
        unseen: dict[str, np.ndarray] = {}
        for variable, column in codes.items():
            table, row_of_node = self._new_codes[variable]
            if (is_new := table[row_of_node[leaves], column]).any():
                unseen[variable.name] = is_new | unseen.get(variable.name, False)
        return leaves.astype(np.int64), unseen

    @cached_property
    def _new_codes(self) -> dict[Variable, tuple[np.ndarray, np.ndarray]]:
        """For each variable, a table of the codes that some split above a node never saw, and each node's row in it."""
        tables = {}
        for variable in self.routes.variables:
            rows, row_of_node = [np.zeros(variable.slots, bool)], np.zeros(len(self.nodes), np.int32)
            for node in self.nodes:
                row = row_of_node[node.number]
                if node.split is not None and node.split.variable is variable:
                    is_new = np.array([*node.split.branches, -1]) < 0
                    is_new[: variable.missing] &= not variable.ordered  # it has its place in the order
                    rows.append(rows[row] | is_new)
                    row = len(rows) - 1
                if node.children:
                    row_of_node[list(node.children)] = row
            tables[variable] = np.array(rows), row_of_node
        return tables

    def _frame(self, data: Any) -> Frame:
        frame, columns = as_frame(data), self.schema.columns
        if frame.named:
            return frame
        if len(frame.names) != len(columns):
            raise DataError(f"The array has {len(frame.names)} columns, but the tree was grown on {len(columns)}.")
        return frame.renamed(columns)

    def _encode(self, frame: Frame) -> dict[Variable, np.ndarray]:
        variables = self.routes.variables
        effort = frame.effort([variable.name for variable in variables])
        return dict(zip(variables, in_threads(lambda v: encode(v, frame), variables, effort), strict=True))

    def _leaves(self, data: Any) -> np.ndarray:
        frame = self._frame(data)
        return self.routes.follow(self._encode(frame), frame.rows)

    def __repr__(self) -> str:
        return f"<chaid.Tree of {self.target.variable.name!r}: {len(self.nodes)} nodes, {len(self.leaves)} leaves>"


def as_tree(model: Any) -> BaseTree:
    """The tree of a tree, a fitted estimator or a study."""
    for tree in (model, getattr(model, "tree_", None), getattr(model, "tree", None)):
        if isinstance(tree, BaseTree):
            return tree
    hint = " Call its fit method first." if hasattr(model, "fit") else ""
    raise SettingError(f"Expected a tree or a fitted chaid estimator, but got a {type(model).__name__}.{hint}")
