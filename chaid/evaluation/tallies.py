"""Count any cases in a tree's leaves, and add leaves up into segments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from chaid.counting.estimates import Domains
from chaid.counting.routes import Routes
from chaid.counting.sample import Sample
from chaid.dictionary.variable import Variable
from chaid.evaluation.precision import has_design
from chaid.growing.leaves import leaf_tables
from chaid.targets import Family, family_of
from chaid.tree.names import segments_of
from chaid.tree.nodes import forks_of
from chaid.tree.tree import BaseTree


def leaf_numbers(tree: BaseTree) -> list[int]:
    return [leaf.number for leaf in tree.leaves]


def ranked_members(tree: BaseTree) -> dict[int, tuple[int, ...]]:
    """Each segment's leaves, best segment first. Tables know a segment by its first leaf."""
    return {min(segment.nodes): segment.nodes for segment in segments_of(tree)}


def in_groups(
    tree: BaseTree, sums: np.ndarray, groups: Iterable[Sequence[int]], family: Family | None = None
) -> np.ndarray:
    """Add up a row of sums for each leaf into one for each group of leaves. `family` is theirs, if not the tree's."""
    places = np.full(len(tree.nodes), -1)
    for at, leaves in enumerate(groups):
        places[list(leaves)] = at
    return (family or tree.family).grouped(sums, places[leaf_numbers(tree)])


def routes_to(tree: BaseTree, node: int) -> Routes:
    """The splits above a node and no others, so that it can be counted as a leaf."""
    return Routes(len(tree.nodes), forks_of([tree.nodes[above] for above in tree.path(node)[:-1]], tree.nodes))


def node_table(sample: Sample, tree: BaseTree, node: int, variables: Sequence[Variable]) -> np.ndarray:
    return sample.tables(routes_to(tree, node), [node], variables)[0]


def leaf_sums(sample: Sample, tree: BaseTree) -> np.ndarray:
    return np.concatenate(list(leaf_tables(sample, tree, [])))[:, 0]


@dataclass(frozen=True)
class Tally:
    """How a set of cases fell into a tree's leaves. The tree need not have seen them."""

    tree: BaseTree
    family: Family  # of these cases, which may have weights where the tree's had none
    sums: np.ndarray  # by leaf
    trained: np.ndarray  # the sums of the leaves' training cases, which alone decide a leaf's rank
    predictions: np.ndarray  # the rows that the family predicts from
    loss_moments: tuple[float, float]  # Σw²l and Σw²l², for the standard error of the risk
    weight_scale: float  # what a weight of 1 in `sums` is in the data
    domains: Domains | None  # under a design, the rows of each leaf

    def by_segment(self) -> tuple[np.ndarray, np.ndarray]:
        """`sums` and `trained` for each of `tree.members`."""
        members = self.tree.members.values()
        return in_groups(self.tree, self.sums, members, self.family), in_groups(self.tree, self.trained, members)


def totals(family: Family, tables: np.ndarray) -> np.ndarray:
    """Each node's row of sums, from its table of one variable."""
    return family.grouped(tables.reshape(-1, family.width), np.arange(len(tables)).repeat(tables.shape[1]))


def predictions_of(tree: BaseTree) -> np.ndarray:
    return tree.fitted[leaf_numbers(tree)]


def leaf_domains(sample: Sample | None, tree: BaseTree) -> Domains | None:
    return Domains.of(sample, tree.routes, [[leaf] for leaf in leaf_numbers(tree)])


def joined_domains(parts: Iterable[Domains | None]) -> Domains | None:
    """The leaves of all folds, one after another; None without a design."""
    found = [part for part in parts if part is not None]
    return Domains.joined(found) if found else None


def tally_of(tree: BaseTree, sample: Sample | None, tables: np.ndarray, trained: np.ndarray | None = None) -> Tally:
    """With no `sample` the cases are of the tree's own data. `trained` is for leaves that predict from others."""
    schema = tree.schema if sample is None else sample.schema
    family = family_of(schema)
    predictions = predictions_of(tree) if trained is None else trained
    trained = tree.sums[leaf_numbers(tree)] if trained is None else trained
    sums, moments = totals(family, tables), family.loss_moments(tables, predictions)
    return Tally(tree, family, sums, trained, predictions, moments, schema.weight_scale, leaf_domains(sample, tree))


def tally(sample: Sample, tree: BaseTree) -> Tally:
    tables = leaf_tables(sample, tree, tree.family.loss_variables(tree.nodes[0].sums))
    return tally_of(tree, sample, np.concatenate(list(tables)))


def tally_of_sums(tree: BaseTree, sample: Sample | None, sums: np.ndarray | None = None) -> Tally:
    """Of cases whose sums by leaf are known, by default the tree's own. Without rows, the risk's error may be NaN."""
    needs_tables = bool(tree.family.loss_variables(tree.nodes[0].sums))
    if sample is not None and needs_tables:
        return tally(sample, tree)
    counted = tally_of(tree, sample, (tree.sums[leaf_numbers(tree)] if sums is None else sums)[:, None])
    is_unknown = sample is None and (needs_tables or has_design(tree.schema))
    return replace(counted, loss_moments=(np.nan, np.nan)) if is_unknown else counted
