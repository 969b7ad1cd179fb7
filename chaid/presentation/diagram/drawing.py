"""Draw a tree: choose its nodes and direction, and write them as a Graphviz graph."""

import os
from collections import Counter
from numbers import Integral
from pathlib import Path
from typing import Any

from chaid.errors import SettingError, unknown
from chaid.io.atomic import whole_file
from chaid.presentation.diagram import DIRECTIONS, PICTURES, markup, palette
from chaid.presentation.diagram.cards import Cards
from chaid.presentation.diagram.layout import centres
from chaid.presentation.diagram.rendering import COMPACT, LEVEL_GAP, NOTES, SIBLING_GAP, Diagram
from chaid.presentation.nodes import TreeDescription
from chaid.tree.nodes import Node
from chaid.tree.tree import BaseTree, as_tree
from chaid.tree.wording import plain_phrase, rule_text

MAX_NODES = 10_000
NOTEBOOK_NODES = 200
MOST_IN_NOTE = 300  # categories of one branch
FONT = "Arial,Helvetica,Liberation Sans,DejaVu Sans,sans-serif"
# In points: the widest picture that still reads on a page, and a card's text and margin.
PAGE, WIDEST_TEXT, NARROWEST_TEXT, MARGIN = 740, 160, 124, 7


def draw(
    model: Any, path: str | os.PathLike[str], *, direction: str = "auto", max_depth: int | None = None, root: int = 0
) -> None:
    """Write the tree as .svg, .png, .pdf or .dot. The options are those of `export_graphviz`."""
    suffix = Path(path).suffix.lower()
    if suffix not in PICTURES:
        raise SettingError(f"Cannot draw {os.fspath(path)}: the name must end in one of {', '.join(PICTURES)}.")
    graph = export_graphviz(model, direction=direction, max_depth=max_depth, root=root)
    with whole_file(path) as draft:
        draft.write_bytes(graph.source.encode() if suffix == ".dot" else graph.pipe(suffix[1:]))


def export_graphviz(model: Any, *, direction: str = "auto", max_depth: int | None = None, root: int = 0) -> Diagram:
    """The tree as a `graphviz.Digraph`, which shows in a notebook and renders with no system Graphviz.

    `direction` is "top-down", "left-right", or "auto" for top-down unless that is too wide for a page.
    The picture starts at the node `root`, and goes `max_depth` levels below it.
    """
    tree = as_tree(model)
    if direction not in DIRECTIONS:
        raise SettingError(unknown("direction", direction, DIRECTIONS))
    nodes = subtree(tree, root, max_depth)
    if len(nodes) > MAX_NODES:
        raise SettingError(
            f"The picture would have {len(nodes):,} nodes, and the limit is {MAX_NODES:,}. "
            f"Pass max_depth={_depth_within(nodes, MAX_NODES)} or less, or a node as root."
        )
    children = shown_children(nodes)
    sideways, compact, cards_wide = _orientation(nodes, children, direction)
    around = 2 * MARGIN + (LEVEL_GAP if sideways else SIBLING_GAP)
    text_width = int(min(max(PAGE / cards_wide - around, NARROWEST_TEXT), WIDEST_TEXT))
    page_width = min(max(cards_wide * (text_width + around) - LEVEL_GAP, 300), 2 * PAGE)

    cards = Cards(about := TreeDescription(tree))
    subtitle = f"Node {root}: {rule_text(tree.rule(root), most=12)}" if root else ""
    graph = _empty_graph(sideways, markup.legend(cards, subtitle, page_width))
    graph.graph_attr[COMPACT] = "true" if compact else "false"
    described = [about.nodes[node.number] for node in nodes]
    notes = cards.notes(described)
    below = _descendants(tree)
    for own in described:
        node = own.node
        label, is_whole = markup.card(cards, own, text_width, 0 if children[node.number] else below[node.number])
        fill, border = cards.fill_and_border(own)
        graph.node(str(node.number), label, fillcolor=fill, color=border, tooltip=markup.tooltip(cards.details(own)))
        if not is_whole:
            notes.append(f"* {plain_phrase(tree.branch(node.number), MOST_IN_NOTE)}")
    for node in nodes:
        by_hand = {"style": "dashed", "color": palette.CAUTION} if node.split and node.split.edited else {}
        for child in children[node.number]:
            graph.edge(str(node.number), str(child), **by_hand)
    if notes:
        with graph.subgraph(graph_attr={"rank": "sink"}) as last:
            last.node(NOTES, markup.notes(notes, page_width), shape="plain", style="solid", tooltip="Notes")
    return graph


def notebook_svg(tree: BaseTree) -> str:
    """What a notebook shows: a large tree's upper levels, shrunk to the width of the cell."""
    graph = export_graphviz(tree, max_depth=_depth_within(list(tree.nodes), NOTEBOOK_NODES))
    svg = graph.pipe("svg", encoding="utf-8")
    return '<svg style="max-width: 100%; height: auto"' + svg.partition("<svg")[2]


def subtree(tree: BaseTree, root: int, max_depth: int | None) -> list[Node]:
    """A node and those down to `max_depth` levels below it, breadth first."""
    if max_depth is not None and (not isinstance(max_depth, Integral) or max_depth < 0):
        raise SettingError(f"max_depth must be a whole number from 0 up, or None, but it is {max_depth!r}.")
    nodes = [tree.node(root)]
    for node in nodes:
        if max_depth is None or node.depth - nodes[0].depth < max_depth:
            nodes += [tree.nodes[child] for child in node.children]
    return nodes


def shown_children(nodes: list[Node]) -> dict[int, list[int]]:
    shown = {node.number for node in nodes}
    return {node.number: [child for child in node.children if child in shown] for node in nodes}


def _orientation(nodes: list[Node], children: dict[int, list[int]], direction: str) -> tuple[bool, bool, float]:
    """Whether the tree runs left to right, whether it is compact, and how many cards wide it then is."""
    even, stacked = (
        max(centres(children, dict.fromkeys(children, 1.0), 0, compact).values()) + 0.5 for compact in (False, True)
    )
    levels, fitting = nodes[-1].depth - nodes[0].depth + 1, PAGE / (NARROWEST_TEXT + 2 * MARGIN + SIBLING_GAP)
    compact = even > fitting and stacked < 0.9 * even
    abreast = stacked if compact else even
    if direction == "left-right" or (direction == "auto" and abreast > max(fitting, levels * 1.1)):
        return True, False, levels
    return False, compact, abreast


def _depth_within(nodes: list[Node], most: int) -> int | None:
    """The largest max_depth that leaves at most that many of the nodes."""
    return None if len(nodes) <= most else nodes[most].depth - nodes[0].depth - 1


def _descendants(tree: BaseTree) -> Counter[int]:
    counts: Counter[int] = Counter()
    for node in reversed(tree.nodes):
        counts[node.number] = sum(counts[child] + 1 for child in node.children)
    return counts


def _empty_graph(sideways: bool, legend: str) -> Diagram:
    graph = Diagram("tree")
    graph.graph_attr.update(rankdir="LR" if sideways else "TB", ordering="out", nodesep="0.12", ranksep="0.36")
    graph.graph_attr.update(
        label=legend, labelloc="t", labeljust="l", fontname=FONT, pad="0.25", margin="0", tooltip=" "
    )
    graph.node_attr.update(shape="box", style="rounded,filled", margin=f"{MARGIN / 72:.3f},0.07", fontname=FONT)
    graph.edge_attr.update(arrowhead="none", color=palette.LINE, penwidth="1.2")
    graph.edge_attr.update(tailport="e" if sideways else "s", headport="w" if sideways else "n")
    return graph
