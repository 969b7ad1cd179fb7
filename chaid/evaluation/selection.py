"""Intervals that allow for the segments having been chosen for differing.

A split was the best of many, so chance has pushed its children apart: the winner's curse. For each branch this
estimates that optimism, adds it up along the path to a segment, and stretches the segment's interval by as much on the
side that it came from. A split far clearer than any rival, and than noise could make it, adds almost nothing.
benchmarks/coverage.py measures the result.
"""

import math
from collections.abc import Sequence

import numpy as np

from chaid.evaluation.precision import Figures
from chaid.targets.response import ratio
from chaid.tree.nodes import BRANCHES, RAW_LOG_P, Node, Split
from chaid.tree.tree import BaseTree

# How much of each bound on the optimism is allowed for. Set by simulation, for a coverage of about 95%.
NOISE_SHARE, RIVALS_SHARE = 0.5, 0.6
USUAL_RIVALS = 2.0  # for a node that has lost its candidates to an edit above it
LOG_ALPHA = math.log(0.05)


def allowing_for_selection(
    tree: BaseTree, groups: Sequence[Sequence[int]], sums: np.ndarray, found: Figures
) -> tuple[np.ndarray, np.ndarray]:
    """The interval of each group of leaves, given their sums and their plain figures."""
    response, weights = tree.response, tree.family.weight(tree.sums)
    design_factor = np.nan_to_num(ratio(found.standard_error, response.standard_error(sums)), nan=1.0)
    by_node = _optimism(tree, float(np.median(design_factor)))
    shift = np.array([by_node[list(leaves)] @ weights[list(leaves)] for leaves in groups]) / tree.family.weight(sums)
    low, high = found.low - np.maximum(shift, 0), found.high - np.minimum(shift, 0)
    return low.clip(*response.limits), high.clip(*response.limits)


def _optimism(tree: BaseTree, design_factor: float) -> np.ndarray:
    """By how much each node's figure is likely to be too high."""
    response, weights = tree.response, tree.family.weight(tree.sums)
    values, errors = response.value(tree.sums), np.nan_to_num(response.standard_error(tree.sums)) * design_factor
    optimism = np.zeros(len(tree.nodes))
    for node in tree.nodes:
        if node.split is not None:
            children = list(node.children)
            shares = weights[children] / weights[node.number]
            spread = errors[node.number] * np.sqrt((1 - shares) / shares)  # of a child about its parent, by chance
            z = np.nan_to_num(ratio(values[children] - values[node.number], spread))
            # The child that stands out most has all of the split's optimism, and the others their part.
            parts = np.nan_to_num(ratio(z, np.abs(z).max()))
            optimism[children] = optimism[node.number] + parts * spread * _in_standard_errors(tree, node, node.split)
    return optimism


def _in_standard_errors(tree: BaseTree, node: Node, split: Split) -> float:
    """The optimism of one split. The best of m draws from the normal curve lies near √(2 ln m)."""
    present, count = sum(branch >= 0 for branch in split.branches), split.branch_count
    groupings = math.comb(present - 1, count - 1) if split.variable.ordered else 2 ** (present - count)
    noise = math.sqrt(2 * (math.log(groupings * len(tree.schema.predictors)) - LOG_ALPHA))  # what it can reach
    strength, rivals = float(_strength(split.raw_log_p)), USUAL_RIVALS
    if node.candidates is not None:
        figures = node.candidates.figures
        behind = np.maximum(strength - _strength(figures[figures[:, BRANCHES] > 1, RAW_LOG_P]), 0)
        rivals = max(np.exp(-(behind**2) / 4).sum() - 1, 0)  # other predictors that could as well have won
    from_noise = NOISE_SHARE * noise * (noise / max(strength, noise)) ** 2
    return max(from_noise, RIVALS_SHARE * math.sqrt(2 * math.log1p(rivals)))


def _strength(log_p: np.ndarray | float) -> np.ndarray:
    """About the z that has this p."""
    return np.sqrt(-2 * np.clip(log_p, -1e12, 0))  # p is 0 where no segment has any spread
