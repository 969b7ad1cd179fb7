"""Whether another sample would give the same tree: predictors and segments under the bootstrap."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from chaid.counting.routes import Routes
from chaid.counting.sample import Sample
from chaid.counting.subset import Bootstrap
from chaid.dictionary.variable import Variable
from chaid.errors import SettingError
from chaid.evaluation.gains import node_index
from chaid.evaluation.resampling import Resampling
from chaid.evaluation.tallies import in_groups, leaf_numbers, leaf_sums
from chaid.growing.fitting import grow_tree
from chaid.growing.grower import Progress
from chaid.tree.tree import BaseTree

RECOVERED = 0.75  # the overlap from which a segment counts as found again
MOST_SEGMENTS = 1_000  # each is compared with each node of each bootstrap tree


class Stability(NamedTuple):
    predictors: pd.DataFrame  # the share of the trees that use each: `anywhere`, and for the `first_split`
    # Each one's mean `overlap` with its best match, and how often it is `recovered`. No tree can be expected to find
    # one that is `hand_made`, so it has neither, but how often it `holds` on its side of the overall figure.
    segments: pd.DataFrame
    draws: int


def stability(resampling: Resampling, tree: BaseTree, draws: int, progress: Progress | None) -> Stability:
    if len(tree.leaves) > MOST_SEGMENTS:
        raise SettingError(
            f"The tree has {len(tree.leaves):,} segments, and stability is measured for at most {MOST_SEGMENTS:,}. "
            "Lower max_depth or raise min_samples_leaf."
        )
    sample, names = resampling.training, [variable.name for variable in tree.schema.predictors]
    hand_made = np.array([_is_hand_made(tree, leaves) for leaves in tree.members.values()])
    sides = _sides(tree, tree.sums[leaf_numbers(tree)])

    def one(draw: int) -> tuple[list[bool], list[bool], np.ndarray, np.ndarray]:
        drawn = Bootstrap(resampling.options.seed, draw)
        resample = resampling.for_growing(drawn, sample)  # while it lasts, `_overlaps` shares its codes
        other = grow_tree(resample, resampling.settings, focus=resampling.focus)
        used = [variable.name for variable in other.routes.variables]
        held = _sides(tree, leaf_sums(sample.subset(drawn), tree)) == sides if hand_made.any() else hand_made
        return [n in used for n in names], [n in used[:1] for n in names], _overlaps(sample, tree, other), held

    anywhere, first, overlaps, held = map(np.array, zip(*resampling.each(one, range(draws), progress), strict=True))
    in_tree = {variable.name for variable in tree.routes.variables}
    predictors = pd.DataFrame(
        {"in_tree": [name in in_tree for name in names], "anywhere": anywhere.mean(0), "first_split": first.mean(0)},
        pd.Index(names, name="predictor"),
    )
    segments = {
        "overlap": np.where(hand_made, np.nan, overlaps.mean(axis=0)),
        "recovered": np.where(hand_made, np.nan, (overlaps >= RECOVERED).mean(axis=0)),
        "hand_made": hand_made,
        "holds": np.where(hand_made, held.mean(axis=0), np.nan),
    }
    ranked = predictors.sort_values(["anywhere", "first_split"], ascending=False)
    return Stability(ranked, pd.DataFrame(segments, node_index(tree.members)), draws)


def _is_hand_made(tree: BaseTree, leaves: tuple[int, ...]) -> bool:
    """Whether it is combined, or lies below a split of the analyst's or below the depth that trees grow to."""
    above = [tree.nodes[node].split for node in tree.path(leaves[0])[:-1]]
    is_deep = tree.settings.depth_limit is not None and len(above) > tree.settings.depth_limit
    return len(leaves) > 1 or is_deep or any(split is not None and split.edited for split in above)


def _sides(tree: BaseTree, sums: np.ndarray) -> np.ndarray:
    value = tree.response.value
    return np.sign(value(in_groups(tree, sums, tree.members.values())) - value(tree.family.grouped(sums)))


def _overlaps(sample: Sample, tree: BaseTree, other: BaseTree) -> np.ndarray:
    """The largest Jaccard overlap of each segment's first leaf with a node of the other tree, on the original cases.

    Inner nodes count too: repeated cases inflate every test, so a bootstrap tree often splits a segment further.
    """
    crossed, leaves = _Crossed(tree, other), leaf_numbers(other)
    sums = sample.tables(crossed, range(crossed.node_count), [])
    shared = np.zeros((len(other.nodes), len(sums) // len(leaves)))
    shared[leaves] = tree.family.weight(sums).reshape(len(leaves), -1)
    for node in other.nodes[:0:-1]:
        shared[node.parent] += shared[node.number]
    overlaps = (shared / (shared[0] + shared.sum(axis=1, keepdims=True) - shared)).max(axis=0)
    return overlaps[np.searchsorted(leaf_numbers(tree), list(tree.members))]


class _Crossed(Routes):
    """Two trees at once. Its nodes are the pairs of a leaf of the second and a leaf of the first."""

    def __init__(self, first: BaseTree, second: BaseTree) -> None:
        self.sides = []
        self.node_count = 1
        for tree in (first, second):
            leaves, places = leaf_numbers(tree), np.zeros(len(tree.nodes), np.uint32)
            places[leaves] = np.arange(len(leaves)) * self.node_count
            self.sides.append((tree.routes, places))
            self.node_count *= len(leaves)
        self.variables = list(dict.fromkeys([*first.routes.variables, *second.routes.variables]))

    def follow(self, codes: Mapping[Variable, np.ndarray], rows: int, labels: np.ndarray | None = None) -> np.ndarray:
        first, second = (routes.follow(codes, rows, places) for routes, places in self.sides)
        return first + second if labels is None else labels.take(first + second)
