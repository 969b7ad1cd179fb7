"""The one description of a node, from which the text, the diagram, the page, the slides and the workbook are made."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chaid.errors import counted
from chaid.limits import LOW_BASE
from chaid.presentation.formats import PERCENT, share_text
from chaid.presentation.outcome import Outcome
from chaid.tree.names import Segment, segments_of
from chaid.tree.nodes import Node, Stop
from chaid.tree.tree import BaseTree
from chaid.tree.wording import p_text, plain_branch, plain_phrase, plain_title, quoted, statistic_text, stem_notes

LOW, NOT_SIGNIFICANT, BY_HAND, PRUNED, LOCKED = (
    "Low base",
    "Not significant",
    "Split by hand",
    "Pruned by hand",
    "Locked",
)
WARNINGS = (LOW, NOT_SIGNIFICANT)
MOST_NAMED = 12  # of the categories of a branch that is too long for its box


class ClassShare(NamedTuple):
    code: int
    name: str
    cases: int  # unweighted
    share: str  # weighted


class TreeDescription:
    """What is said of a whole tree. `nodes` has each node's description, by number."""

    def __init__(self, tree: BaseTree) -> None:
        self.tree, self.family, self.outcome = tree, tree.family, Outcome(tree)
        self.nodes = [NodeDescription(self, node) for node in tree.nodes]

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        return segments_of(self.tree)

    @cached_property
    def segment_of(self) -> dict[int, Segment]:
        return {leaf: segment for segment in self.segments for leaf in segment.nodes}

    @cached_property
    def shares(self) -> list[float]:
        weights = self.family.weight(self.tree.sums)
        return (weights / weights[0]).tolist()

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The ends of the nodes' bars, which start at zero."""
        low, high = min(float(self.outcome.values.min()), 0.0), max(float(self.outcome.values.max()), 0.0)
        return (0.0, 1.0) if (self.outcome.is_rate and high > 0.4) or low == high else (low, high)

    def position(self, value: float) -> float:
        """Where a value lies on `scale`, from 0 to 1."""
        low, high = self.scale
        return (value - low) / (high - low)

    def figure(self, value: float, is_low_base: bool = False) -> str:
        """A rate, mean or score."""
        form = self.outcome.format.coarser() if is_low_base else self.outcome.format
        return share_text(value, form) if form.is_percent else form.text(value)

    @property
    def size_note(self) -> str:
        """How to read a node's size."""
        base = "unweighted base" if self.family.weighted else "base"
        size = f"n is the {base}, and beside it is the share of all {self.outcome.unit}s."
        return f"Figures and shares are weighted; {size}" if self.family.weighted else f"In each box, {size}"

    @property
    def stem_notes(self) -> list[str]:
        return stem_notes(self.tree.routes.variables)

    @property
    def low_base_note(self) -> str:
        return f"{LOW}: fewer than {LOW_BASE} {self.outcome.unit}s, so the figures are only a guide."


@dataclass(frozen=True)
class NodeDescription:
    whole: TreeDescription
    node: Node

    @property
    def number(self) -> int:
        return self.node.number

    @property
    def segment(self) -> Segment | None:
        return self.whole.segment_of.get(self.number)

    @property
    def predictor(self) -> str:
        """The short label of the column that leads here."""
        return plain_title(self.whole.tree.branch(self.number).variable) if self.number else ""

    def branch(self, most: int | None = None) -> str:
        """The answers that lead here, of which at most `most` are named."""
        return plain_branch(self.whole.tree.branch(self.number), most) if self.number else self._everyone

    def branch_within(self, fits: Callable[[str], bool]) -> tuple[str, bool]:
        """The branch with as many of its categories named as fit, and whether that is all. No name is cut."""
        if fits(whole := self.branch()) or not self.number:
            return whole, True
        count = len(self.whole.tree.branch(self.number).trained_values)
        shorter = [self.branch(most) for most in range(min(count - 1, MOST_NAMED), 1, -1)] or [whole]
        text = next(filter(fits, shorter), shorter[-1])
        return text, text == whole

    def definition(self, most: int | None = None) -> list[str]:
        """Each thing that its cases have in common."""
        return [plain_phrase(condition, most) for condition in self.whole.tree.rule(self.number)] or [self._everyone]

    @property
    def _everyone(self) -> str:
        return f"All {self.whole.outcome.unit}s"

    @property
    def is_low_base(self) -> bool:
        return self.node.n < LOW_BASE

    @property
    def value(self) -> float:
        return float(self.whole.outcome.values[self.number])

    @property
    def is_above(self) -> bool:
        return self.value > self.whole.outcome.overall

    @property
    def figure(self) -> str:
        return self.whole.figure(self.value, self.is_low_base)

    @property
    def cases(self) -> str:
        return f"n = {self.node.n:,}"

    @property
    def share(self) -> str:
        """Of all cases, weighted."""
        return share_text(self.whole.shares[self.number]) if self.number else "100%"

    @property
    def bar(self) -> tuple[float, float]:
        """Its two ends on the tree's scale."""
        ends = self.whole.position(0), self.whole.position(self.value)
        return min(ends), max(ends)

    def classes(self, most: int) -> list[ClassShare]:
        """The focus, the predicted class and the largest others, in the classes' order. Empty for amounts."""
        family, outcome = self.whole.family, self.whole.outcome
        if not outcome.is_rate:
            return []
        shares, counts = self.whole.tree.shares[self.number], family.counts(self.node.sums)
        largest = [at for at in np.argsort(-shares, kind="stable")[:most].tolist() if shares[at] or len(shares) <= most]
        leading = outcome.response.focus or 0, int(self.whole.tree.predicted_codes[self.number])
        shown = sorted(list(dict.fromkeys([*leading, *largest]))[:most])
        forms = {at: outcome.format if at == outcome.response.focus or len(shares) == 2 else PERCENT for at in shown}
        forms = {at: form.coarser() for at, form in forms.items()} if self.is_low_base else forms
        return [
            ClassShare(at, outcome.class_names[at], int(counts[at]), share_text(shares[at], forms[at])) for at in shown
        ]

    @property
    def spread(self) -> str | None:
        """The standard deviation, of amounts."""
        if self.whole.outcome.is_rate or self.whole.outcome.is_nps:
            return None
        return self.whole.figure(self.node.std, self.is_low_base)

    @property
    def prediction(self) -> str:
        outcome = self.whole.outcome
        return outcome.class_names[self.whole.tree.predicted_codes[self.number]] if outcome.is_rate else self.figure

    @property
    def split_on(self) -> str | None:
        return None if self.node.split is None else plain_title(self.node.split.variable)

    @property
    def statistic(self) -> str | None:
        split = self.node.split
        return None if split is None else statistic_text(split, self.whole.family.symbol_for(split.residual_df))

    @property
    def test(self) -> str | None:
        return None if self.node.split is None else f"{self.statistic}, adjusted {p_text(self.node.split.log_p)}"

    @property
    def is_significant(self) -> bool:
        return self.node.split is not None and self.node.split.log_p <= math.log(self.whole.tree.settings.alpha_split)

    @cached_property
    def marks(self) -> list[str]:
        """What a reader should know of it at a glance."""
        node, split = self.node, self.node.split
        holds = {
            LOW: self.is_low_base,
            BY_HAND: split is not None and split.edited,
            NOT_SIGNIFICANT: split is not None and not self.is_significant,
            PRUNED: node.stop == Stop.PRUNED,
            LOCKED: node.locked,
        }
        return [mark for mark, is_so in holds.items() if is_so]

    @property
    def caution(self) -> str | None:
        """What its split rests on, in a few words, where the p is in doubt."""
        return "small expected counts" if self.whole.tree.cautions(self.number) else None

    @property
    def outcome(self) -> str:
        """Its split and test, or why it has none."""
        if self.node.split is None:
            return f"Not split: {stop_reason(self.whole.tree, self.node)}"
        return f"{BY_HAND if self.node.split.edited else 'Split'} on {self.split_on}: {self.test}"


def stop_reason(tree: BaseTree, node: Node) -> str | None:
    """Why a leaf is a leaf, in plain words."""
    if node.stop is None:
        return None
    settings, family = tree.settings, tree.family
    least_parent, least_leaf = settings.least_sizes(tree.nodes[0].n)
    if node.stop == Stop.NOT_SIGNIFICANT and node.candidates and (best := node.candidates.best(settings.select_by)):
        closest = f"{quoted(best.variable.title)}, with adjusted {p_text(best.log_p, above=settings.alpha_split)}"
        if settings.select_by == "statistic":
            return f"the predictor with the largest statistic is not significant at {settings.alpha_split:g}: {closest}"
        return f"no predictor is significant at {settings.alpha_split:g}; the closest is {closest}"
    large_enough = f"split into groups of at least {counted(least_leaf, 'case')}"
    if not family.classes and least_leaf == 1:
        large_enough = "split that leaves a degree of freedom to test it"
    reasons = {
        Stop.PURE: f"all its cases have the same {family.outcome_noun}",
        Stop.MAX_DEPTH: f"it is at the maximum depth of {settings.depth_limit}",
        Stop.TOO_SMALL: f"it has fewer than the {counted(least_parent, 'case')} needed to split",
        Stop.NO_VARIATION: "no predictor varies in it",
        Stop.ONE_BIN: "each predictor has one category or bin in it",
        Stop.NO_SPLIT: f"no predictor offers a {large_enough}",
        Stop.FIRST_SPLIT: f"the predictor chosen for the first split, {settings.first_split}, offers no {large_enough}",
        Stop.NOT_SIGNIFICANT: f"no predictor is significant at {settings.alpha_split:g}",
        Stop.TOO_FEW_UNITS: "its cases come from too few sampling units to test a split",
        Stop.MAX_LEAF_NODES: f"the tree may have at most {counted(settings.max_leaf_nodes or 0, 'leaf', 'leaves')}",
        Stop.PRUNED: "it was pruned by hand",
        Stop.NOT_GROWN: "it was made or changed by hand, and not grown further",
    }
    return reasons[node.stop]
