"""Cards, the legend and the notes as Graphviz's HTML-like labels. Lengths are in points."""

from collections.abc import Iterable
from html import escape
from itertools import accumulate, pairwise

from chaid.errors import counted
from chaid.presentation.diagram import palette
from chaid.presentation.diagram.cards import Cards
from chaid.presentation.diagram.lettering import printable, text_width, wrapped
from chaid.presentation.nodes import BY_HAND, WARNINGS, NodeDescription
from chaid.tree.wording import capitalised, isolated, quoted

TITLE, FIGURE, HEADING, BODY, SMALL = 16, 16, 12, 11, 10  # font sizes
HEADING_LINES = 4
GAP = "\u00a0" * 5  # between the legend's entries


def card(cards: Cards, node: NodeDescription, width: int, hidden: int) -> tuple[str, bool]:
    """A node's label, and whether its branch is given in full. `hidden` counts the nodes cut off below it."""
    lines, is_whole = cards.heading(node, width, HEADING, HEADING_LINES)
    if not is_whole:
        lines[-1] += "*"
    (name, figure), *others = cards.figures(node)
    colour = palette.ACCENT if node.is_above else palette.INK
    large = _text([figure], FIGURE, colour, bold=True)
    share = f"{node.share} wtd" if cards.about.family.weighted else node.share
    rows = [
        _line(_text(lines, HEADING, bold=True)),
        _space(2),
        _figure(name, large, width - text_width(figure, FIGURE, bold=True)) if name else _line(large),
        _space(2),
        _bar(cards.bar(node), width, 7),
        _space(3),
        *(_figure(name, _text([text], SMALL, palette.MUTED), width - text_width(text, SMALL)) for name, text in others),
        _pair(_text([node.cases], SMALL, palette.MUTED), _text([share], SMALL, palette.MUTED)),
    ]
    for mark in (mark for mark in node.marks if mark != BY_HAND):
        rows.append(_line(_text([mark], SMALL, palette.CAUTION if mark in WARNINGS else palette.MUTED, bold=True)))
    rows += [_space(3), _bar([(palette.OTHER, 1)], width, 1), _space(3)]
    if segment := node.segment:
        title = f"Segment {segment.number}" + (f": {isolated(segment.name)}" if segment.is_named else "")
        rows.append(_line(_text(wrapped(title, width, BODY, bold=True), BODY, bold=True)))
    else:
        how, colour = (BY_HAND, palette.CAUTION) if BY_HAND in node.marks else ("Split", palette.INK)
        test = [part for line in cards.test(node) for part in wrapped(line, width, SMALL)]
        rows.append(
            _line(
                _text(wrapped(f"{how} on {quoted(node.split_on or '')}", width, SMALL, bold=True), SMALL, colour, True)
            )
        )
        rows.append(_line(_text(test, SMALL, palette.MUTED)))
    if hidden:
        more = f"+ {counted(hidden, 'node')} not shown, below node {node.number}"
        rows.append(_line(_text(wrapped(more, width, SMALL), SMALL, palette.ACCENT)))
    return f"<{_table(rows)}>", is_whole


def legend(cards: Cards, subtitle: str, width: float) -> str:
    """The title, the question, the net and the base, the colours and how to read a card."""
    outcome = cards.about.outcome
    rows = [_line(_text(wrapped(capitalised(outcome.metric), width, TITLE, bold=True), TITLE, bold=True))]
    for text in filter(None, [*(f"{name}: {text}" for name, text in outcome.definitions()), subtitle]):
        rows += [_space(2), _line(_text(wrapped(text, width, BODY), BODY))]
    lines: list[list[str]] = []
    room = 0.0
    for colour, name in cards.key():
        name = " ".join(printable(name).split())
        if (needed := text_width(name, BODY) + 28) > room:
            lines.append([])
            room = width
        room -= needed
        lines[-1].append(f"{_text(['■ '], BODY + 3, colour)}{_text([name + GAP], BODY)}")
    rows += [row for entries in lines for row in (_space(4), _line("".join(entries)))]
    rows += [_space(4), _line(_text(wrapped(cards.about.size_note, width, SMALL), SMALL, palette.MUTED)), _space(10)]
    return f"<{_table(rows)}>"


def notes(paragraphs: list[str], width: float) -> str:
    rows = [
        row
        for text in paragraphs
        for row in (_line(_text(wrapped(text, width, SMALL), SMALL, palette.MUTED)), _space(3))
    ]
    return f"<{_table(rows)}>"


def tooltip(text: str) -> str:
    """Graphviz reads entities in a tooltip, and backslashes twice over. It takes a long string only in pieces."""
    text = printable(text)
    pieces = (escape(text[start : start + 1000]) for start in range(0, len(text), 1000))
    return "\\\n".join(piece.replace("\\", "\\" * 4).replace("\n", "&#10;") for piece in pieces)


def _figure(name: str, figure: str, room: float) -> str:
    """A name on the left, in the room that its figure leaves."""
    return _pair(_text(wrapped(name, room * 0.8, SMALL), SMALL, palette.MUTED), figure)


def _text(lines: Iterable[str], size: int, colour: str = palette.INK, bold: bool = False) -> str:
    lines = map(isolated, lines)  # each line is drawn by itself, in the direction of its first letter
    # Graphviz would read \N as the node's name, and fails on an empty line or a lone ].
    text = "<BR/>".join(escape(line).replace("\\", "\\\\").replace("]", "&#93;") or " " for line in lines)
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{f"<B>{text}</B>" if bold else text}</FONT>'


def _bar(parts: list[tuple[str, float]], width: int, height: int) -> str:
    ends = [0, *(round(end * width) for end in accumulate(part for _, part in parts))]
    cells = [
        f'<TD FIXEDSIZE="TRUE" WIDTH="{end - start}" HEIGHT="{height}" BGCOLOR="{colour}"></TD>'
        for (colour, _), (start, end) in zip(parts, pairwise(ends), strict=True)
        if end > start
    ]
    return _line(_table([_row("".join(cells))], (width, height)))


def _pair(left: str, right: str) -> str:
    cells = f'<TD ALIGN="LEFT" BALIGN="LEFT" VALIGN="BOTTOM">{left}</TD><TD ALIGN="RIGHT" VALIGN="BOTTOM">{right}</TD>'
    return _row(f"<TD>{_table([_row(cells)])}</TD>")


def _line(text: str) -> str:
    return _row(f'<TD ALIGN="LEFT" BALIGN="LEFT">{text}</TD>')


def _space(height: int) -> str:
    return _row(f'<TD HEIGHT="{height}"></TD>')


def _row(cells: str) -> str:
    return f"<TR>{cells}</TR>"


def _table(rows: Iterable[str], size: tuple[int, int] | None = None) -> str:
    fixed = f' ALIGN="LEFT" FIXEDSIZE="TRUE" WIDTH="{size[0]}" HEIGHT="{size[1]}"' if size else ""
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0"{fixed}>{"".join(rows)}</TABLE>'
