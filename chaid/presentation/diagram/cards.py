"""The colours and the few words that a diagram has room for, from the nodes' descriptions."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from chaid.errors import counted
from chaid.presentation.diagram import palette
from chaid.presentation.diagram.lettering import printable, text_width, wrapped
from chaid.presentation.nodes import BY_HAND, LOW, NodeDescription, TreeDescription
from chaid.tree.wording import isolated, phrase, plain_phrase, rule_text

DOUBTFUL = "†"
MOST_IN_KEY = len(palette.CLASS_COLOURS)
MOST_IN_TOOLTIP, MOST_ON_CARD = 20, 3
LONGEST_REPEATED = 12  # characters of the focus's name, on every card
PALE = 0.45  # the strength of the classes that are not the focus
TICK = 0.012  # the width of the mark for the overall figure, as a part of the bar


@dataclass(frozen=True)
class Cards:
    about: TreeDescription
    _phrase_ems: dict[int, float] = field(default_factory=dict)

    @property
    def has_many_classes(self) -> bool:
        """Whether the rate of the focus leaves the other classes' shares unsaid."""
        return self.about.family.classes > 2

    @cached_property
    def colours(self) -> list[str]:
        """Each class's colour: strong for the focus, and pale for the rest. Of too many, the largest get one."""
        tree, focus = self.about.tree, self.about.outcome.response.focus or 0
        count = self.about.family.classes
        if tree.target.variable.ordered:
            own = dict(enumerate(palette.class_colours(count, ordered=True)))
        else:
            others = [code for code in self.about.outcome.main_classes if code != focus]
            own = dict(zip(others, palette.CLASS_COLOURS[1:], strict=False))
        own = {code: palette.tint(colour, PALE) for code, colour in own.items()} | {focus: palette.ACCENT}
        return [own.get(code, palette.OTHER) for code in range(count)]

    def key(self) -> list[tuple[str, str]]:
        """The legend: colours and what they stand for."""
        outcome = self.about.outcome
        if not self.has_many_classes:
            overall = f"overall: {self.about.figure(outcome.overall)}"
            return [
                (palette.ACCENT, "above the overall figure"),
                (palette.LINE, "at or below it"),
                (palette.INK, overall),
            ]
        entries = list(zip(self.colours, outcome.class_names, strict=True))
        if len(entries) <= MOST_IN_KEY:
            return entries
        if self.about.tree.target.variable.ordered:
            spread = {round(at) for at in np.linspace(0, len(entries) - 1, MOST_IN_KEY)}
            return [entries[at] for at in sorted({*spread, outcome.response.focus or 0})]
        others = counted(len(entries) - MOST_IN_KEY, "other class", "other classes")
        return [*(entry for entry in entries if entry[0] != palette.OTHER), (palette.OTHER, others)]

    def heading(self, node: NodeDescription, width: float, size: float, most_lines: int) -> tuple[list[str], bool]:
        """The branch into a node as bold lines, and whether that is the whole of it."""
        parent = node.node.parent
        if parent is not None:
            condition = self.about.tree.branch(node.number)
            if condition.variable.ticked is not None or self._longest_phrase(parent) * size <= width:
                return wrapped(plain_phrase(condition), width, size, bold=True), True
        branch, is_whole = node.branch_within(lambda text: len(wrapped(text, width, size, bold=True)) <= most_lines)
        return wrapped(branch, width, size, bold=True), is_whole

    def _longest_phrase(self, parent: int) -> float:
        """In ems. Branches name their predictor only if all siblings have room for it."""
        if parent not in self._phrase_ems:
            tree = self.about.tree
            phrases = [plain_phrase(tree.branch(child)) for child in tree.nodes[parent].children]
            widths = (math.inf if "\n" in printable(text) else text_width(text, 1, bold=True) for text in phrases)
            self._phrase_ems[parent] = max(widths)
        return self._phrase_ems[parent]

    def fill_and_border(self, node: NodeDescription) -> tuple[str, str]:
        """The further above the overall figure, the bluer."""
        if not node.is_above:
            return palette.PAPER, palette.LINE
        outcome = self.about.outcome
        lead = (node.value - outcome.overall) / (self._highest - outcome.overall)
        return palette.tint(palette.ACCENT, 0.04 + 0.16 * lead), palette.ACCENT

    @cached_property
    def _highest(self) -> float:
        return float(self.about.outcome.values.max())

    def bar(self, node: NodeDescription) -> list[tuple[str, float]]:
        """Colours and their parts of a bar: the class shares, or the node's figure against the overall one."""
        if self.has_many_classes:
            shares, totals = self.about.tree.shares[node.number], dict[str, float]()
            for code in np.flatnonzero(shares).tolist():
                totals[self.colours[code]] = totals.get(self.colours[code], 0.0) + float(shares[code])
            return sorted(totals.items(), key=lambda part: part[0] == palette.OTHER)
        (start, end), colour = node.bar, palette.ACCENT if node.is_above else palette.LINE
        tick = min(max(self.about.position(self.about.outcome.overall) - TICK / 2, 0), 1 - TICK)
        cuts = sorted({0.0, start, end, tick, tick + TICK, 1.0})
        return [
            (palette.INK if tick <= low < tick + TICK else colour if start <= low < end else palette.TRACK, high - low)
            for low, high in pairwise(cuts)
        ]

    def figures(self, node: NodeDescription) -> list[tuple[str, str]]:
        """Names and figures: the one that segments are ranked by, then the largest other classes or the spread."""
        outcome = self.about.outcome
        name = (outcome.focus if self.has_many_classes else None) or outcome.heading
        is_in_title = len(name) > LONGEST_REPEATED and not self.has_many_classes
        rows = [("" if is_in_title else name, node.figure), *([("SD", node.spread)] if node.spread else [])]
        if self.has_many_classes:
            rows += [(own.name, own.share) for own in node.classes(MOST_ON_CARD) if own.code != outcome.response.focus]
        is_unclear = node.segment is not None and (self.has_many_classes or self.about.tree.target.costs)
        return [*rows, *([(f"Predicts {node.prediction}", "")] if is_unclear else [])]

    def test(self, node: NodeDescription) -> list[str]:
        """The test of a node's split in two lines, marked if it is in doubt."""
        statistic, _, p = (node.test or "").rpartition(", ")
        return [statistic, f"{p} {DOUBTFUL}" if node.caution else p]

    def notes(self, nodes: list[NodeDescription]) -> list[str]:
        """What the marks on these nodes mean, or why the first is alone."""
        notes = [f"{nodes[0].outcome}."] if nodes[0].node.split is None else []
        if caution := next(filter(None, (node.caution for node in nodes)), None):
            notes.append(f"{DOUBTFUL} The split rests on {caution}, so p is only approximate.")
        marks = {mark for node in nodes for mark in node.marks}
        meanings = {LOW: self.about.low_base_note, BY_HAND: f"{BY_HAND}: the analyst chose this split."}
        return [*self.about.stem_notes, *notes, *(meaning for mark, meaning in meanings.items() if mark in marks)]

    def details(self, node: NodeDescription) -> str:
        """All there is to say about a node, with nothing cut from its own branch."""
        tree, segment = self.about.tree, node.segment
        lines = [rule_text(tree.rule(node.number), MOST_IN_TOOLTIP)]
        if node.number and len(tree.branch(node.number).trained_values) > MOST_IN_TOOLTIP:
            lines.append(phrase(tree.branch(node.number)))
        lines += [f"Segment {segment.number}: {isolated(segment.name)}"] if segment else []
        lines.append(f"Node {node.number} · {node.cases} · {node.share}")
        lines += [f"{own.name}: {own.share}" for own in node.classes(MOST_IN_TOOLTIP)]
        lines += [f"Prediction: {node.prediction}", node.outcome]
        lines += [isolated(node.node.split.variable.label or "")] if node.node.split else []
        return "\n".join(filter(None, lines))
