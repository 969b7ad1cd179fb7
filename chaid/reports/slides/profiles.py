"""The answer's slide, and a slide for each segment. Lengths are in points."""

from collections.abc import Sequence
from functools import partial

from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import Answer, Column, Finding, Profile, Profiles, Table, Trait
from chaid.reports.segments import NUMBERED
from chaid.reports.slides import shapes
from chaid.reports.slides.deck import Deck
from chaid.reports.slides.shapes import (
    ACCENT,
    INK,
    MUTED,
    SMALLEST,
    Box,
    Paragraph,
    Run,
    Slide,
    fitted,
    height_of,
    line,
)
from chaid.reports.slides.tables import add_tables

GAP, PAD, NAME_HEIGHT, TALLEST_NAME = 12, 11, 36, 76
MOST_SLIDES = 24  # of profiles. With more segments, a table has them
FINDINGS_PART = 0.33  # of the answer's slide, where the leading segments stand below
MOST_IN_TABLE, MOST_NOTES = 2, 4  # traits, and questions under a profile


def add_answer(deck: Deck, title: str, answer: Answer, about: TreeDescription) -> None:
    slide, area = deck.add_slide(title), deck.body
    if not answer.leaders:
        _add_findings_as_rows(slide, answer.findings, area)
        return
    boxes = area._replace(height=area.height * FINDINGS_PART).columns(len(answer.findings), GAP)
    room = boxes[0].cut(PAD, PAD, PAD, PAD)
    size = min(fitted(partial(_finding, own), room, 13)[-1].size for own in answer.findings)
    height = max(height_of(_finding(own, size), room.width) for own in answer.findings) + 2 * PAD
    height = min(height, area.height * FINDINGS_PART)
    for finding, box in zip(answer.findings, boxes, strict=True):
        _add_finding(slide, finding, box._replace(height=height), size, "t")
    cards = area.cut(top=height + GAP).columns(len(answer.leaders), GAP)
    inner = cards[0].cut(PAD, PAD, PAD, PAD)
    heading = inner._replace(width=inner.width - 34, height=NAME_HEIGHT)
    name_size = max(min(fitted(partial(_name, own), heading, 14)[0].size for own in answer.leaders), SMALLEST + 2)
    name_height = max(height_of(_name(own, name_size), heading.width) for own in answer.leaders)
    name_height = min(name_height, TALLEST_NAME) + 6
    size = min(_facts_size(own, about, inner.cut(top=name_height), 14) for own in answer.leaders)
    needed = max(height_of(_facts(own, about, len(own.definitions), size), inner.width) for own in answer.leaders)
    cards = [card._replace(height=min(card.height, name_height + needed + 2 * PAD + 1)) for card in cards]
    for profile, card in zip(answer.leaders, cards, strict=True):
        slide.add(card, name="Card", border=shapes.RULE)
        inner = card.cut(PAD, PAD, PAD, PAD)
        _add_name(slide, profile, inner._replace(height=name_height), name_size)
        _add_facts(slide, profile, about, inner.cut(top=name_height), size)


def _add_findings_as_rows(slide: Slide, findings: Sequence[Finding], area: Box) -> None:
    height = min((area.height + GAP) / len(findings), 120) - GAP
    room = area._replace(height=height).cut(4, 4, PAD, PAD)
    size = min(fitted(partial(_finding, own), room, 16)[-1].size for own in findings)
    for at, finding in enumerate(findings):
        _add_finding(slide, finding, area._replace(top=area.top + at * (height + GAP), height=height), size, "ctr")


def _finding(finding: Finding, size: float) -> list[Paragraph]:
    colour = shapes.CAUTION if finding.caution else INK
    return [line(finding.headline, size + 2, True, colour), line(finding.detail, size, before=3)]


def _add_finding(slide: Slide, finding: Finding, box: Box, size: float, anchor: str) -> None:
    fill = shapes.WARM if finding.caution else shapes.TINT
    slide.add_text(box, _finding(finding, size), "Finding", PAD, fill=fill, anchor=anchor)


def _name(profile: Profile, size: float) -> list[Paragraph]:
    return [line(profile.name, size, bold=True)]


def _add_name(slide: Slide, profile: Profile, box: Box, size: float) -> None:
    width = slide.add_disc(box.left, box.top, profile.number, size - 2)
    slide.add_text(box.cut(left=width + 8, top=1), _name(profile, size), "Name")


def _figure(profile: Profile, about: TreeDescription, size: float) -> list[Paragraph]:
    against = f"{about.outcome.caption}, against {about.figure(about.outcome.overall)} overall"
    return [
        line(profile.figure, size * 2.4, True, ACCENT if profile.differs > 0 else INK),
        line(against, size, colour=MUTED),
    ]


def _facts(profile: Profile, about: TreeDescription, leaves: int, size: float) -> list[Paragraph]:
    """With the definitions of that many of its leaves."""
    paragraphs = _figure(profile, about, size)
    for at, definition in enumerate(profile.definitions[:leaves]):
        texts = ["; ".join(definition)] if len(profile.definitions) > 1 else definition
        paragraphs.append(line("Or" if at else "Who", size, True, before=size * (0.3 if at else 0.7)))
        paragraphs += [line(text, size)._replace(indent=size) for text in texts]
    if leaves < len(profile.definitions):
        paragraphs.append(line("Its rule in the appendix says who is in it.", size, colour=MUTED, before=3))
    for at, (name, text) in enumerate(profile.facts.items()):
        paragraphs.append(Paragraph([Run(f"{name}: ", size, True), Run(text, size)], size * (0.15 if at else 0.7)))
    return paragraphs


def _facts_size(profile: Profile, about: TreeDescription, box: Box, largest: int) -> float:
    return fitted(partial(_facts, profile, about, len(profile.definitions)), box, largest)[-1].size


def _add_facts(slide: Slide, profile: Profile, about: TreeDescription, box: Box, size: float) -> None:
    for leaves in range(len(profile.definitions), -1, -1):
        if height_of(paragraphs := _facts(profile, about, leaves, size), box.width) <= box.height:
            break
    slide.add_text(box, paragraphs, "Figures")


def add_profiles(deck: Deck, title: str, block: Profiles, about: TreeDescription) -> None:
    if len(block.profiles) > MOST_SLIDES:
        add_tables(deck, title, [_as_table(block, about)])
        return
    for profile in block.profiles:
        slide = deck.add_slide(profile.headline)
        room = deck.body._replace(width=deck.body.width - 46, height=TALLEST_NAME)
        size = max(fitted(partial(_name, profile), room, 18)[0].size, SMALLEST + 2)
        height = min(height_of(_name(profile, size), room.width), TALLEST_NAME) + 16
        _add_name(slide, profile, deck.body._replace(height=height - 8), size)
        notes = [line(text, SMALLEST, colour=MUTED) for text in profile.notes[:MOST_NOTES]]
        if below := min(height_of(notes, deck.body.width), TALLEST_NAME):
            slide.add_text(deck.body.cut(top=deck.body.height - below), notes, "Questions")
        left, right = deck.body.cut(top=height, bottom=below + 2).columns(2, 40)
        _add_facts(slide, profile, about, left, _facts_size(profile, about, left, 16))
        _add_traits(slide, profile.traits, about, right.cut(top=8))


def _add_traits(slide: Slide, traits: Sequence[Trait], about: TreeDescription, box: Box) -> None:
    units = f"{about.outcome.unit}s"
    note = f"The bar is this segment, and the mark is all {units}." if traits else "Nothing else sets it clearly apart."
    heading = [line("What else stands out", 16, True), line(note, 12, colour=MUTED)]
    slide.add(box._replace(height=(used := height_of(heading, box.width) + 4)), heading, "Heading")
    width, top = box.width - 112, box.top + used
    for size in range(14, SMALLEST - 1, -1):
        heights = [height_of([line(trait.answer, size)], width) + 1.6 * size for trait in traits]
        if top + sum(heights) <= box.bottom:
            break
    if heights and top + max(heights) * len(heights) <= box.bottom:
        heights = [max(heights)] * len(heights)
    for trait, height in zip(traits, heights, strict=True):
        if top + height > box.bottom:
            break
        row, (own, overall) = Box(box.left, top, box.width, height - 11), trait.texts
        figures = [Run(own, size, True), Run(f" vs {overall}", max(size - 1, SMALLEST), colour=MUTED)]
        slide.add(row._replace(width=width), [line(trait.answer, size)], "Answer", anchor="b")
        slide.add(row.cut(left=width), [Paragraph(figures, align="r")], "Shares", anchor="b")
        slide.add_meter(Box(box.left, row.bottom + 3, box.width, 7), 0, trait.share, ACCENT, trait.overall)
        top += height


def _as_table(block: Profiles, about: TreeDescription) -> Table:
    def trait_text(trait: Trait) -> str:
        return f"{trait.answer} ({' vs '.join(trait.texts)})"

    columns = [NUMBERED[0], Column("who", "Who"), Column("figure", about.outcome.heading, about.outcome.format)]
    columns += [Column("base", "Base"), Column("traits", "What else stands out")]
    rows = [
        (
            own.number,
            own.who,
            own.figure,
            own.facts["Base"],
            "; ".join(map(trait_text, own.traits[:MOST_IN_TABLE])),
        )
        for own in block.profiles
    ]
    note = f"An answer's share of the segment stands against its share of all {about.outcome.unit}s."
    return Table("Profiles", columns, rows, note=note)
