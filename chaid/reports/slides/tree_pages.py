"""Decide what each node says on a slide, and where it goes."""

from collections import Counter
from typing import NamedTuple

from chaid.presentation.diagram.layout import centres
from chaid.presentation.diagram.lettering import allowance, foreseen_lines, text_width
from chaid.presentation.nodes import WARNINGS, NodeDescription, TreeDescription
from chaid.reports.slides.shapes import (
    ACCENT,
    CAUTION,
    INK,
    LEADING,
    MUTED,
    SMALLEST,
    Box,
    Paragraph,
    Run,
    disc_width,
    height_of,
    line,
)
from chaid.reports.tree_parts import Part, tree_parts
from chaid.tree.wording import abridged, isolated, quoted

SIDE = 5  # a card's margin
GAPS, LEVEL_GAP = (20, 14, 10, 7, 5, 4, 3, 2.5, 2), 18
NARROWEST, WIDEST = 130, 340
LONGEST_POINTER = "→ slides 888–888"


class Style(NamedTuple):
    size: int
    roomy: bool  # each card names its predictor and has a bar. Otherwise its parent names it, once

    @property
    def top(self) -> float:
        return 3 if self.roomy else 1

    @property
    def bottom(self) -> float:
        return 11 if self.roomy else 1.5


STYLES = (*(Style(size, True) for size in (14, 12, 11, SMALLEST)), Style(SMALLEST, False))  # from best to tightest


class Face(NamedTuple):
    """A card's text and height."""

    paragraphs: list[Paragraph]
    height: float
    is_whole: bool  # whether it names all its categories


class Page(NamedTuple):
    part: Part
    style: Style
    boxes: dict[int, Box]


class Planner:
    def __init__(self, about: TreeDescription, area: Box) -> None:
        self.about, self.tree, self.area = about, about.tree, area
        self._heights: dict[tuple[int, float, Style, bool], float] = {}

    def pages(self) -> list[Page]:
        """As few pages as the tightest style allows, each in the best style that fits."""
        pages = []
        for part in tree_parts(self.tree, lambda part: self._boxes(part, STYLES[-1])):
            style = next((style for style in STYLES if self._boxes(part, style)), STYLES[-1])
            pages.append(Page(part, style, self._boxes(part, style, final=True)))
        return pages

    def face(self, node: NodeDescription, width: float, style: Style, pointer: str = "") -> Face:
        """`pointer` says where the node's children are, if not on its page."""
        size, small, room = style.size, max(style.size - 2, SMALLEST), width - SIDE - right_margin(node)
        branch, is_whole = node.branch_within(lambda text: len(foreseen_lines(text, room, size, True)) <= 3)
        heading = Run(branch + "*" * (not is_whole), size, True)
        figure = Run(node.figure, size + 3 * style.roomy, True, ACCENT if node.is_above else INK)
        base, gap = Run(f"{node.cases} · {node.share}", small, colour=MUTED), Run("  ", small)
        above = [line(node.predictor, small, colour=MUTED)] if style.roomy and node.number else []
        name = node.segment.name if node.segment and node.segment.is_named else ""
        below = [line(isolated(abridged(name)), size, True, ACCENT)] if name else []
        below += [line(f"By {quoted(node.split_on)}", small, colour=MUTED)] if node.split_on and not style.roomy else []
        below += [line(mark, small, True, CAUTION) for mark in node.marks if mark in WARNINGS]
        below += [line(pointer, small, True, ACCENT)] if pointer else []
        if not style.roomy and self._fit(runs := [figure, gap, heading, gap, base], room):
            figures = [Paragraph(runs)]
        else:
            above.append(Paragraph([heading]))
            fits = self._fit(runs := [figure, gap, base], room)
            figures = [Paragraph(runs)] if fits else [Paragraph([figure]), Paragraph([base])]
        height = height_of([*above, *below], room) + sum(own.size * LEADING for own in figures)
        return Face([*above, *figures, *below], height + style.top + style.bottom, is_whole)

    def _fit(self, runs: list[Run], room: float) -> bool:
        needed = sum(text_width(run.text, run.size, run.bold) * allowance(run.bold) for run in runs)
        return needed <= room and not any("\n" in run.text for run in runs)

    def _boxes(self, children: Part, style: Style, final: bool = False) -> dict[int, Box]:
        """Each node's place, left to right, or nothing if they do not fit. The `final` places use up spare room."""
        nodes = [self.tree.nodes[number] for number in children]
        levels = {node.number: node.depth - nodes[0].depth for node in nodes}
        widths = self._widths(Counter(levels.values()), style)
        if not final and min(widths) < NARROWEST * (1 + style.size / SMALLEST) / 2 and len(widths) > 2:
            return {}
        heights = {}
        for node in nodes:
            goes_on = node.split is not None and not children[node.number]
            if (key := (node.number, widths[levels[node.number]], style, goes_on)) not in self._heights:
                pointer = LONGEST_POINTER if goes_on else ""
                self._heights[key] = self.face(self.about.nodes[node.number], key[1], style, pointer).height
            heights[node.number] = self._heights[key]
        least = 3 if style.roomy else 1.5
        for gap in [*(gap for gap in GAPS if gap > least and final), least]:
            middles = centres(children, heights, gap)
            if (spare := self.area.height - max(middles[at] + heights[at] / 2 for at in children)) >= 0:
                break
        if spare < 0 and not final:
            return {}
        left = self.area.left + (self.area.width - sum(widths) - LEVEL_GAP * (len(widths) - 1)) / 2
        lefts = [left + sum(widths[:level]) + level * LEVEL_GAP for level in range(len(widths))]
        tops = {number: self.area.top + spare / 2 + middles[number] - heights[number] / 2 for number in children}
        return {
            number: Box(lefts[level], tops[number], widths[level], heights[number]) for number, level in levels.items()
        }

    def _widths(self, counts: Counter[int], style: Style) -> list[float]:
        """Each level's width. In the tight style the level with most cards gets enough to put each on one line."""
        count = len(counts)
        room = self.area.width - LEVEL_GAP * (count - 1)
        if style.roomy or count == 1:
            return [min(room / count, (20 if count > 2 else 28) * style.size)] * count
        if count == 2:
            return [min(room / 3, 200), min(room * 2 / 3, 1.4 * WIDEST)]
        wide = max(min(WIDEST, room - (NARROWEST + 1) * (count - 1)), room / count)
        widths = [NARROWEST, *[(room - wide - NARROWEST) / (count - 2)] * (count - 1)]
        widths[max(range(1, count), key=lambda level: (counts[level], level))] = wide
        return widths


def right_margin(node: NodeDescription) -> float:
    """A segment's disc sits on the card's right edge, half inside it."""
    return SIDE + (disc_width(node.segment.number, SMALLEST) / 2 if node.segment else 0)
