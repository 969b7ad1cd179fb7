"""Search for the best tree with at most so many leaves.

Each node that has been counted keeps a few significant splits to choose from, so the nodes form an AND-OR graph.
Dynamic programming gives, for each node and each number of leaves, the most that a subtree can explain. A node that
has not been counted yet is credited with a guess from its parent's table.

As in AO*, each pass over the rows counts the leaves of the tree that is best under those guesses, until that tree has
no leaf left to count. So the cost is some tens of passes, however many trees they let the search compare.

The search leans to splits in two, since a wide split commits leaves before it is known what else they could do. At
the end, splits in a row on one predictor are joined into a wide one.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from chaid.counting.routes import Routes
from chaid.growing.candidates import Groupings
from chaid.growing.groupings import numbered_branches
from chaid.growing.grower import Grower
from chaid.growing.search_graph import Place, SplitOption, update_curves
from chaid.tree.nodes import BRANCHES, LOG_P, Candidates, Node, Split, Stop, best_predictors, forks_of, routes_of

ROOT_SPLITS = 4  # splits in two that the root keeps. Each is looked into, whatever the guesses say
NODE_SPLITS = 2  # and that another node keeps, besides one of each greater width
WIDE_SHARE = 0.9  # a wide split must explain this much for each leaf that it adds, against the split in two
CHARGE = 3  # for each leaf, in variances of one case: a few times what a split explains by chance
GUESSED_SPLITS = 4
OPTIMISMS = (0.7, 1.0, 2.0)  # what the guesses count for, in turn. Then they count for nothing
PASSES_A_LEAF, GUESSING_PASSES = 2.5, 36  # the most passes on guesses: for each leaf, and in all
FURTHER_PASSES = 3  # the same for each further size


class TreeSearch:
    """The search from a tree's nodes, of which only `leaves` may grow. `most` is the largest size to be asked for."""

    def __init__(self, grower: Grower, nodes: Sequence[Node], leaves: Sequence[Node], most: int) -> None:
        self.grower, self.all_cases = grower, nodes[0].n
        self.least = sum(node.split is None for node in nodes)
        self.most, self.log_alpha = max(most, self.least), math.log(grower.settings.alpha_split)
        # Where depth is limited, narrow splits in a row cannot stand in for a wide one.
        self.is_deep = grower.settings.depth_limit is None
        self.widths = range(2, min(self.most, grower.settings.max_branches or self.most, 3 if self.is_deep else 8) + 1)
        may_split = set(grower.may_split(leaves, self.all_cases))
        places = [Place(node, node in may_split, node.split is not None) for node in nodes]
        for place in places:
            if place.node.split is not None:
                place.options = [SplitOption(place.node.split, 0.0, [places[child] for child in place.node.children])]
        self.root = places[0]
        self._weigh_guesses(0.0)

    def explore(self, sizes: Sequence[int], root_tables: np.ndarray | None = None) -> None:
        """Count what is needed to find the best tree of each size."""
        if self.root.is_open:
            self._count(self.most, tables=root_tables)
            for option in self.root.options[: ROOT_SPLITS * (self.most > 2)]:
                self._count(0, option)
        passes = dict.fromkeys(sizes, FURTHER_PASSES) | {sizes[0]: min(int(PASSES_A_LEAF * sizes[0]), GUESSING_PASSES)}
        for optimism in OPTIMISMS:
            self._weigh_guesses(optimism)
            for size in sizes:
                while passes[size] and self._count(size):
                    passes[size] -= 1
        self._weigh_guesses(0.0)
        while sum(map(self._count, sizes)):
            pass

    def nodes(self, size: int) -> list[Node]:
        """The best tree with at most that many leaves, breadth first."""
        return self._tree(size, joins=self.is_deep)[0]

    def _weigh_guesses(self, optimism: float) -> None:
        self.optimism = optimism
        update_curves(self.root, self.most, optimism)

    def _tree(self, size: int, first: SplitOption | None = None, joins: bool = False) -> tuple[list[Node], list[Place]]:
        """`first` is the root's split, in place of the best one. Nothing then splits below it."""
        nodes, places, spares = [replace(self.root.node)], [self.root], [max(size, self.least) - 1]
        for node, place, spare in zip(nodes, places, spares, strict=False):
            option = first if first and place is self.root else place.best_option(spare)
            if option is None:
                node.stop = node.stop or Stop.MAX_LEAF_NODES
                continue
            split, children = option.split, list(zip(option.children, option.shared_out(spare), strict=True))
            if joins and option.table is not None:
                split, children = self._joined(nodes, node, split, children, option.table)
            node.split, node.stop, node.children = split, None, tuple(range(len(nodes), len(nodes) + len(children)))
            for child, own in children:
                nodes.append(replace(child.node, number=len(nodes), parent=node.number, depth=node.depth + 1))
                places.append(child)
                spares.append(own)
        return nodes, places

    def _joined(
        self, nodes: Sequence[Node], node: Node, split: Split, children: list[tuple[Place, int]], table: np.ndarray
    ) -> tuple[Split, list[tuple[Place, int]]]:
        """The split with its children's splits on the same predictor taken in, and the new children's spare leaves."""
        grower, variable = self.grower, split.variable
        for at, (child, spare) in enumerate(children if variable.name not in grower.monotone.setting else ()):
            below = child.best_option(spare)
            if below is None or below.split.variable is not variable:
                continue
            pairs = zip(split.branches, below.split.branches, strict=True)
            labels = [None if own < 0 else own if own != at else len(children) + lower for own, lower in pairs]
            branches, order = numbered_branches(labels)
            if len(order) > (grower.settings.max_branches or len(order)):
                continue
            routes = Routes(len(nodes), forks_of(nodes[: node.number], nodes))
            wide = grower.test(node, variable, branches, table, table, routes)
            if wide.log_p <= max(self.log_alpha, split.log_p):
                both = [*children, *zip(below.children, below.shared_out(spare), strict=True)]
                return self._joined(nodes, node, wide.with_sizes(split.sizes), [both[own] for own in order], table)
        return split, children

    def _count(self, size: int, first: SplitOption | None = None, tables: np.ndarray | None = None) -> bool:
        """Count the open leaves of a tree, and give them their options. Whether there were any."""
        grower, (nodes, places) = self.grower, self._tree(size, first)
        leaves = [node for node, place in zip(nodes, places, strict=True) if place.is_open]
        if not leaves:
            return False
        routes = routes_of(nodes)
        for batch, found in grower.count(routes, leaves) if tables is None else [(leaves, tables)]:
            by_width = grower.group_by_width(found, self.all_cases, routes, batch, self.widths)
            worths, is_option = self._worths(by_width, batch)
            for at, leaf in enumerate(batch):
                self._open(places[leaf.number], by_width, at, worths[:, at], is_option[:, at], found[at])
        update_curves(self.root, self.most, self.optimism, set(places))
        return True

    def _worths(self, by_width: Sequence[Groupings], leaves: Sequence[Node]) -> tuple[np.ndarray, np.ndarray]:
        """By width, leaf and predictor: what the split explains less its charge, and whether it may be an option."""
        gains = np.array([groupings.gains for groupings in by_width])
        figures = np.array([groupings.figures for groupings in by_width])
        added = np.maximum(figures[..., BRANCHES] - 1, 0)
        variances = self.grower.family.impurity(np.array([leaf.sums for leaf in leaves])) / [leaf.n for leaf in leaves]
        worths = np.maximum(gains - CHARGE * added * variances[:, None], 0.01 * gains) * (added > 0)
        is_option = (figures[..., LOG_P] <= self.log_alpha) & (worths > 0) & (added < self.most)
        is_option[1:] &= added[1:] > added[:-1]
        if self.is_deep:
            is_free = [variable.name not in self.grower.monotone.setting for variable in self.grower.predictors]
            is_option[1:] &= worths[1:] >= WIDE_SHARE * added[1:] * worths[0] * (is_option[0] & is_free)
        return worths, is_option

    def _open(
        self,
        place: Place,
        by_width: Sequence[Groupings],
        at: int,
        worths: np.ndarray,
        is_option: np.ndarray,
        table: np.ndarray,
    ) -> None:
        """A node has options only if ordinary growth would split it, so the search splits noise no more often."""
        grower, node = self.grower, place.node
        forced = grower.first_split if node.depth == 0 else None
        candidates = [Candidates(g.predictors, g.starts, g.branches[at], g.figures[at]) for g in by_width]
        node.candidates, place.is_open = candidates[-1], False
        best = int(best_predictors(node.candidates.figures, "p-value")) if forced is None else forced
        node.stop = grower.why_not(node.candidates, best, table, forced is not None, by_width[-1].too_few_units[at])
        if node.stop is not None:
            return
        if forced is not None:
            is_option[0] = True
            is_option &= np.arange(len(grower.predictors)) == forced
        # Rounding keeps the order of the columns among those that only an engine's rounding tells apart.
        orders = np.argsort(-np.round(worths * is_option / (worths.max() or 1), 9) - is_option, kind="stable").tolist()
        for width, order in enumerate(orders):
            for predictor in order[: 1 if width else NODE_SPLITS if node.depth else ROOT_SPLITS]:
                if is_option[width, predictor] and (split := candidates[width].split(predictor)):
                    place.options.append(self._option(node, split, width, predictor, worths, table))
        place.must_split = forced is not None and bool(place.options)

    def _option(
        self, node: Node, split: Split, width: int, predictor: int, worths: np.ndarray, table: np.ndarray
    ) -> SplitOption:
        grower, worth = self.grower, float(worths[width, predictor])
        rows = grower.rows_of(table, predictor).copy()
        children = grower.new_nodes(grower.family.grouped(rows, np.array(split.branches)), 0, node)
        grower.may_split(children, self.all_cases)
        # The guess is that the other predictors work in a child as they do here, and that it holds all that is left
        # of this one.
        others, left = worths[0].tolist(), float(worths[:, predictor].max()) - worth
        del others[predictor]
        others = sorted(others)[-GUESSED_SPLITS:]
        places = []
        for child in children:
            gains = sorted([left, *(gain * child.n / node.n for gain in others)], reverse=True)
            places.append(Place(child, child.stop is None, guess=list(accumulate(gains[:GUESSED_SPLITS]))))
        return SplitOption(split.with_sizes(grower.sizes(rows[:-1])), worth, places, rows)
