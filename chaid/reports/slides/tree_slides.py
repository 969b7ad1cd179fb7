"""The tree in PowerPoint's own shapes, with connectors that stay glued when a node is moved."""

from chaid.presentation.nodes import BY_HAND, NodeDescription, TreeDescription
from chaid.reports.slides import shapes
from chaid.reports.slides.deck import Deck
from chaid.reports.slides.shapes import SMALLEST, Slide, disc_width, height_of
from chaid.reports.slides.tree_pages import SIDE, Face, Page, Planner, right_margin
from chaid.reports.tree_parts import pointers, root_of
from chaid.tree.names import SEPARATOR
from chaid.tree.wording import abridged

CUT_SHORT = "* The slide's notes name the rest."
MOST_IN_TITLE, MOST_NOTES = 3, 3  # conditions, and questions of grids
DISC_ROOM = 14  # points, right of the last cards


def add_tree_slides(deck: Deck, title: str, about: TreeDescription, intro: str = "") -> None:
    reading = [intro, f"Each box gives the {about.outcome.metric}, in colour where it is above the overall figure."]
    reading += [about.size_note, "The numbered boxes are the segments."]
    reading += [about.low_base_note] if any(node.is_low_base for node in about.nodes) else []
    reading += ["Dashed branches were chosen by hand."] if any(BY_HAND in node.marks for node in about.nodes) else []
    reading += [f"{note}." for note in about.stem_notes[:MOST_NOTES]]
    above = height_of([shapes.line(" ".join([*reading, CUT_SHORT]), SMALLEST)], deck.body.width) + 5
    planner = Planner(about, deck.body.cut(top=above, right=DISC_ROOM))
    pages = planner.pages()
    onward = pointers([page.part for page in pages], "slide", len(deck.slides) + 1)
    for page in pages:
        continued = " (continued)" * (page is not pages[0])
        slide = deck.add_slide(_title(about, page) if root_of(page.part) else title + continued)
        cards, cut = {}, []
        for number, children in page.part.items():
            node = about.nodes[number]
            pointer = onward[number] if node.node.split and not children else ""
            face = planner.face(node, page.boxes[number].width, page.style, pointer)
            cards[number] = _add_card(slide, node, face, page), page.boxes[number]
            cut += [] if face.is_whole else [f"{node.predictor}: {node.branch()}"]
        for number, children in page.part.items():
            for child in children:
                slide.connect(
                    cards[number], cards[child], f"Branch to node {child}", BY_HAND in about.nodes[number].marks
                )
        text = " ".join(filter(None, [*reading, CUT_SHORT * bool(cut)]))
        slide.add(
            deck.body._replace(height=above), [shapes.line(text, SMALLEST, colour=shapes.MUTED)], "How to read it"
        )
        slide.notes += cut


def _title(about: TreeDescription, page: Page) -> str:
    """How far the groups on the slide lie apart."""
    ends = sorted((about.nodes[at] for at, own in page.part.items() if not own), key=lambda node: node.value)
    among = SEPARATOR.join(about.nodes[root_of(page.part)].definition(2)[-MOST_IN_TITLE:])
    return f"The {about.outcome.measure} runs from {ends[0].figure} to {ends[-1].figure} within “{abridged(among)}”"


def _add_card(slide: Slide, node: NodeDescription, face: Face, page: Page) -> int:
    """A card with its bar and disc, grouped so that they move together. Gives the card's id."""
    about, box, first, right = node.whole, page.boxes[node.number], len(slide.parts), right_margin(node)
    is_stressed = node.is_above and node.segment is not None
    fill, border = (shapes.TINT, shapes.ACCENT) if is_stressed else (shapes.NONE, shapes.GREY)
    margins = SIDE, page.style.top, right
    card = slide.add(box, face.paragraphs, f"Node {node.number}", fill=fill, border=border, margins=margins)
    if page.style.roomy:
        colour, place = shapes.ACCENT if node.is_above else shapes.GREY, box.cut(box.height - 9, 5, SIDE, right)
        slide.add_meter(place, *node.bar, colour, about.position(about.outcome.overall))
    if node.segment:
        half = disc_width(node.segment.number, SMALLEST) / 2
        slide.add_disc(
            box.left + box.width - half, box.top + box.height / 2 - 0.8 * SMALLEST, node.segment.number, SMALLEST
        )
        box = box.cut(right=-half)
    slide.group(first, box, f"Node {node.number} with its marks")
    return card
