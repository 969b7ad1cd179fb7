"""The tree in parts that each fit on paper. Lengths are in pixels, and follow print.css."""

from functools import cache

from markupsafe import Markup

from chaid.presentation.diagram.lettering import foreseen_lines
from chaid.presentation.nodes import NodeDescription, TreeDescription
from chaid.presentation.tree_view import MOST_ON_CARD, tree_markup
from chaid.reports.tree_parts import Part, pointers, root_of, tree_parts
from chaid.tree.names import SEPARATOR
from chaid.tree.wording import abridged

WIDTH, HEIGHT, HEADING = 684, 870, 130  # the room on both A4 and Letter, and what the section's heading takes of it
MOST_LEVELS, WIDEST_CARD, GAP = 5, 200, 18
SIZE, LINE, DISC = 11, 13.2, 24
SIDES, FIXED = 16, 46  # a card's margins across, and its height less that of its words


def card_width(about: TreeDescription) -> float:
    return min(WIDEST_CARD, (WIDTH + GAP) / min(about.tree.depth + 1, MOST_LEVELS) - GAP)


def printed_parts(about: TreeDescription) -> list[tuple[str, Markup]]:
    """Each part's title and markup. A tree that fits on one page has no title."""
    nodes, room = about.tree.nodes, card_width(about) - SIDES
    height_of = cache(lambda number: _card_height(about.nodes[number], room))

    def fits(part: Part) -> bool:
        heights: dict[int, float] = {}
        for number, children in reversed(part.items()):
            pointer = LINE * 1.5 * (nodes[number].split is not None and not children)
            heights[number] = max(height_of(number) + pointer, sum(heights[child] for child in children))
        root = root_of(part)
        is_narrow = max(nodes[number].depth for number in part) - nodes[root].depth < MOST_LEVELS
        return is_narrow and heights[root] <= HEIGHT - HEADING * (root == 0)

    parts = tree_parts(about.tree, fits)
    onward, printed = pointers(parts, "part"), []
    for number, part in enumerate(parts, 1):
        among = abridged(SEPARATOR.join(about.nodes[root_of(part)].definition(3)))
        markup = tree_markup(about, part, {at: onward[at] for at, own in part.items() if nodes[at].split and not own})
        printed.append((f"Part {number}: {among}" if parts[1:] else "", Markup(markup)))
    return printed


def _card_height(node: NodeDescription, room: float) -> float:
    beside_disc, name = room - DISC * bool(node.segment), node.segment.name if node.segment else ""
    texts = [(node.predictor, beside_disc, False), (node.branch(MOST_ON_CARD), room, True)]
    texts += [(name, room, True)] if node.segment and node.segment.is_named else []
    texts.append((" · ".join(node.marks), room, True))
    lines = sum(len(foreseen_lines(text, width, SIZE, bold)) for text, width, bold in texts if text)
    # The base goes under the figure, which is a third larger, where they do not fit on one line.
    lines += len(foreseen_lines(f"{node.figure}000 {node.cases} · {node.share}", room, SIZE)) > 1
    return FIXED + lines * LINE
