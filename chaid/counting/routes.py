"""Send coded rows down a tree."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from chaid.compiled import in_threads, kernel, step, thread_count
from chaid.dictionary.variable import Variable

BLOCK = 1 << 16  # rows whose codes are gathered at a time, so that they stay in cache


class Fork(NamedTuple):
    """One split, as routing needs it."""

    node: int
    variable: Variable
    children: Sequence[int]  # the node that each code goes to


class Routes:
    """A tree's splits as flat arrays. Parents must come before their children."""

    def __init__(self, node_count: int, forks: Iterable[Fork] = ()) -> None:
        self.node_count = node_count
        self.forks = list(forks)
        columns: dict[Variable, int] = {}
        # A leaf masks every code to 0 and leads to itself, so that all rows can take the same number of steps.
        children = list(range(node_count))
        steps = np.zeros((node_count, 3), np.uint32)
        steps[:, 2] = children
        depths = [0] * node_count
        for node, variable, targets in self.forks:
            steps[node] = columns.setdefault(variable, len(columns)), 0xFFFF, len(children)
            children += targets
            for child in set(targets):
                depths[child] = depths[node] + 1
        self.variables = list(columns)
        self.depth = max(depths)
        self._steps = steps
        self._children = np.array(children, np.uint32)

    def places(
        self, codes: Mapping[Variable, np.ndarray], rows: int, leaves: Sequence[int], dtype: type = np.uint32
    ) -> np.ndarray:
        """Each row's position among some leaves. Rows in other leaves share the position after the last."""
        labels: np.ndarray = np.full(self.node_count, len(leaves), dtype)
        labels[list(leaves)] = np.arange(len(leaves))
        return self.follow(codes, rows, labels)

    def follow(self, codes: Mapping[Variable, np.ndarray], rows: int, labels: np.ndarray | None = None) -> np.ndarray:
        """The leaf that each row reaches, or that leaf's entry in `labels`."""
        labels = np.arange(self.node_count, dtype=np.uint32) if labels is None else labels
        if not self.forks:
            return np.full(rows, labels[0])
        out, last = np.empty(rows, labels.dtype), labels[self._children]
        columns = [codes[variable] for variable in self.variables]
        size = max(1024, min(BLOCK, 16 * BLOCK // len(columns)))

        def follow_blocks(starts: range) -> None:
            gathered, nodes = np.empty((len(columns), min(rows, size)), np.uint16), np.empty(min(rows, size), np.uint32)
            for start in starts:
                block = out[start : start + size]
                for into, column in zip(gathered, columns, strict=True):
                    into[: len(block)] = column[start : start + size]
                _descend(gathered, self._steps, self._children, last, self.depth, nodes, block)

        work = rows * self.depth
        threads = thread_count(work)
        in_threads(follow_blocks, [range(part * size, rows, threads * size) for part in range(threads)], work)
        return out


@kernel
def _descend(
    codes: np.ndarray,
    steps: np.ndarray,
    children: np.ndarray,
    labels: np.ndarray,
    depth: int,
    nodes: np.ndarray,
    out: np.ndarray,
) -> None:
    """`labels` is `children` with each node's label in its place, for the last step. `nodes` is scratch space."""
    if depth == 1:
        _leave_root(codes, steps, labels, out)
        return
    _leave_root(codes, steps, children, nodes[: len(out)])
    for _ in range(depth - 2):
        _step_down(codes, steps, children, nodes, nodes[: len(out)])
    _step_down(codes, steps, labels, nodes, out)


@step
def _leave_root(codes: np.ndarray, steps: np.ndarray, targets: np.ndarray, out: np.ndarray) -> None:
    own, mask, targets = codes[steps[0, 0]], steps[0, 1], targets[steps[0, 2] :]
    for row in range(len(out)):
        out[row] = targets[own[row] & mask]


@step
def _step_down(codes: np.ndarray, steps: np.ndarray, targets: np.ndarray, nodes: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        node = nodes[row]
        out[row] = targets[steps[node, 2] + (codes[steps[node, 0], row] & steps[node, 1])]
