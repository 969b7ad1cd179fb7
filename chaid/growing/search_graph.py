"""The graph that the search for a tree of a given size works on, and the dynamic programme over it.

A place is a node that some of the trees have. Its options are the splits that it could take, each with places for its
children. A curve holds the most that a subtree explains with 0, 1, 2, ... leaves beyond its first, and is level past
its end.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from chaid.tree.nodes import Node, Split

Curve = list[float]


@dataclass(eq=False, slots=True)
class Place:
    node: Node
    is_open: bool = False  # it may split, and has not been counted
    must_split: bool = False
    guess: Curve = field(default_factory=list)  # what 1, 2, ... splits might explain, while it is open
    options: list["SplitOption"] = field(default_factory=list)
    curve: Curve = field(default_factory=list)

    def best_option(self, spare: int) -> "SplitOption | None":
        """The best split, given how many leaves may be added."""
        options = [option for option in self.options if len(option.children) - 1 <= spare]
        values = [option.worth + _at(option.curves[-1], spare - len(option.children) + 1) for option in options]
        return options[_first_best(values)] if options else None


@dataclass(eq=False, slots=True)
class SplitOption:
    split: Split
    worth: float
    children: list[Place]
    table: np.ndarray | None = None  # of the split's variable; None for a split that the search was given
    curves: list[Curve] = field(default_factory=list)  # of the first child, the first two, and so on

    def shared_out(self, spare: int) -> list[int]:
        """How many leaves each child may add, if the node may add `spare`."""
        shares, spare = [], max(spare - len(self.children) + 1, 0)
        for child, earlier in zip(self.children[:0:-1], self.curves[-2::-1], strict=True):
            own = _first_best([_at(child.curve, own) + _at(earlier, spare - own) for own in range(spare + 1)])
            shares.append(own)
            spare -= own
        return [spare, *shares[::-1]]


def update_curves(root: Place, most: int, optimism: float, changed: set[Place] | None = None) -> None:
    """Work out the curves of the places in `changed` and of the new ones below them, or of all."""
    places = [root]
    for place in places:
        children = (child for option in place.options for child in option.children)
        places += [child for child in children if changed is None or child in changed or not child.curve]
    stale = set(places)
    for place in reversed(places):
        place.curve = [-math.inf if place.must_split else 0.0]
        if place.is_open and optimism:
            place.curve += [optimism * gain for gain in place.guess]
        for option in place.options:
            if not stale.isdisjoint(option.children):
                curves = (child.curve for child in option.children)
                option.curves = list(accumulate(curves, lambda first, second: _sum(first, second, most)))
            own = [-math.inf] * (len(option.children) - 1) + [option.worth + gain for gain in option.curves[-1]]
            place.curve = _upper(place.curve, own[:most])


def _at(curve: Curve, spare: int) -> float:
    return curve[spare] if spare < len(curve) else curve[-1]


def _upper(first: Curve, second: Curve) -> Curve:
    gap = len(first) - len(second)
    return list(map(max, first + first[-1:] * -gap, second + second[-1:] * gap))


def _sum(first: Curve, second: Curve, most: int) -> Curve:
    """The curve of two subtrees that share their spare leaves: a max-plus convolution."""
    best = [-math.inf] * min(len(first) + len(second) - 1, most)
    for spare, gain in enumerate(first[:most]):
        for total, other in enumerate(second[: most - spare], spare):
            if gain + other > best[total]:
                best[total] = gain + other
    return best


def _first_best(values: Sequence[float]) -> int:
    """Sums differ by rounding from one engine to the next, and that must not decide."""
    least = max(values) * (1 - 1e-9)
    return next(at for at, value in enumerate(values) if value >= least)
