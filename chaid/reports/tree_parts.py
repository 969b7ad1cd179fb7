"""Divide a tree into parts that each fit on a slide or a printed page."""

from collections import deque
from collections.abc import Callable

from chaid.tree.tree import BaseTree

MOST_NODES = 60  # no slide or page holds more

Part = dict[int, list[int]]  # each node in it, parents first, with those of its children that are in it too
Fits = Callable[[Part], object]


def tree_parts(tree: BaseTree, fits: Fits) -> list[Part]:
    """In reading order. A node whose children are left out of a part is the first node of a later one."""
    parts: list[Part] = []
    waiting = [0]
    while waiting:
        own = _parts_from(tree, waiting.pop(), fits)
        parts += own
        ends = [number for part in own for number, children in part.items() if not children]
        waiting += sorted((number for number in ends if tree.nodes[number].split), key=tree.path, reverse=True)
    return parts


def root_of(part: Part) -> int:
    return next(iter(part))


def pointers(parts: list[Part], noun: str, first: int = 1) -> dict[int, str]:
    """For each node that starts a part, where that is: `→ slide 5`, `→ slides 5–7`."""
    numbers: dict[int, list[int]] = {}
    for number, part in enumerate(parts, first):
        numbers.setdefault(root_of(part), []).append(number)
    return {root: f"→ {noun}s {at[0]}–{at[-1]}" if at[1:] else f"→ {noun} {at[0]}" for root, at in numbers.items()}


def _parts_from(tree: BaseTree, root: int, fits: Fits) -> list[Part]:
    """The part that starts at a node; several if its own children do not fit in one."""
    own = deque(tree.nodes[root].children)
    parts: list[Part] = []
    while own or not parts:
        part: Part = {root: []}
        while own:
            wider = {**part, root: [*part[root], own[0]], own[0]: []}
            if part[root] and not fits(wider):
                break
            part = wider
            own.popleft()
        parts.append(_deepened(tree, part, fits))
    return parts


def _deepened(tree: BaseTree, part: Part, fits: Fits) -> Part:
    """Add whole subtrees while they fit. One that is too large for any part adds a level at a time."""
    waiting = [number for number, children in part.items() if not children]
    for number in waiting:
        if not (below := list(tree.nodes[number].children)):
            continue
        whole, level = _subtree(tree, number), {number: below, **{child: [] for child in below}}
        if whole and fits(part | whole):
            part = part | whole
        elif not (whole and fits(whole)) and fits(part | level):
            part = part | level
            waiting += below
    return part


def _subtree(tree: BaseTree, root: int) -> Part:
    """All below a node, or nothing if that is plainly too much."""
    part, waiting = {}, [root]
    for number in waiting:
        part[number] = list(tree.nodes[number].children)
        waiting += part[number]
        if len(waiting) > MOST_NODES:
            return {}
    return part
