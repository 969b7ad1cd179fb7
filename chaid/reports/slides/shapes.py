"""Text, boxes and connectors as DrawingML, in the theme's colours. Lengths are in points.

python-pptx searches a slide for a free id at every shape, and builds each element by element. A slide's shapes are
instead written as text and parsed once, which is many times faster.
"""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import count
from typing import Any, NamedTuple

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from chaid.presentation.diagram.lettering import foreseen_lines, printable

EMU = 12_700  # in a point
SMALLEST = 10  # no text is smaller
LEADING = 1.2  # a line's height, in font sizes
FIRST_ID = 100  # those below are left to python-pptx, for placeholders and charts


def _lighter(part: float) -> str:
    shift = f'<a:lumMod val="{round((1 - part) * 100_000)}"/><a:lumOff val="{round(part * 100_000)}"/>'
    return f'<a:solidFill><a:schemeClr val="tx1">{shift}</a:schemeClr></a:solidFill>'


def _colour(name: str, opacity: float = 1.0) -> str:
    alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
    return f'<a:solidFill><a:schemeClr val="{name}">{alpha}</a:schemeClr></a:solidFill>'


# Pale colours are see-through, so that they suit a dark template as well as a light one.
INK, PAPER, ACCENT, CAUTION = map(_colour, ("tx1", "bg1", "accent1", "accent2"))
GREY, TRACK = _colour("tx1", 0.36), _colour("tx1", 0.11)
TINT, SHADE, WARM = _colour("accent1", 0.1), _colour("accent1", 0.18), _colour("accent2", 0.15)
MUTED, RULE = _lighter(0.18), _lighter(0.8)
NONE = "<a:noFill/>"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> tuple[int, ...]:
        return tuple(round(length * EMU) for length in self)

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def cut(self, top: float = 0, bottom: float = 0, left: float = 0, right: float = 0) -> "Box":
        return Box(self.left + left, self.top + top, self.width - left - right, self.height - top - bottom)

    def columns(self, number: int, gap: float) -> list["Box"]:
        width = (self.width - gap * (number - 1)) / number
        return [Box(self.left + at * (width + gap), self.top, width, self.height) for at in range(number)]

    @property
    def xml(self) -> str:
        return '<a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/>'.format(*self.emu)


class Run(NamedTuple):
    text: str
    size: float
    bold: bool = False
    colour: str = INK


class Paragraph(NamedTuple):
    runs: Sequence[Run]
    before: float = 0  # the space above it
    align: str = "l"
    indent: float = 0  # of a bulleted item
    margin: float = 0

    @property
    def size(self) -> float:
        return max(run.size for run in self.runs)

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    def lines(self, width: float, most: int | None = None) -> list[str]:
        return foreseen_lines(self.text, width - self.indent, self.size, self.runs[-1].bold, most)

    @property
    def xml(self) -> str:
        bullet = '<a:buFont typeface="Arial"/><a:buChar char="•"/>' if self.indent else ""
        hanging = f'marL="{round((self.indent + self.margin) * EMU)}" indent="{-round(self.indent * EMU)}"'
        # An exact spacing is the same in any font.
        return (
            f'<a:p><a:pPr {hanging} algn="{self.align}">'
            f'<a:lnSpc><a:spcPts val="{round(self.size * LEADING * 100)}"/></a:lnSpc>'
            f'<a:spcBef><a:spcPts val="{round(self.before * 100)}"/></a:spcBef>{bullet}</a:pPr>'
            f'{"".join(_run(run) for run in self.runs if run.text)}<a:endParaRPr sz="{round(self.size * 100)}"/></a:p>'
        )


def line(text: str, size: float, bold: bool = False, colour: str = INK, before: float = 0) -> Paragraph:
    return Paragraph([Run(text, size, bold, colour)], before)


def height_of(paragraphs: Iterable[Paragraph], width: float) -> float:
    """PowerPoint does the wrapping, so that the text is easy to edit, and this foresees it."""
    return sum(own.before + len(own.lines(width)) * own.size * LEADING for own in paragraphs)


def fitted(write: Callable[[int], list[Paragraph]], box: Box, largest: int) -> list[Paragraph]:
    """The text in the largest size that fits, or else in the smallest."""
    drafts = map(write, range(largest, SMALLEST, -1))
    return next((draft for draft in drafts if height_of(draft, box.width) <= box.height), None) or write(SMALLEST)


def clipped(paragraphs: Sequence[Paragraph], box: Box) -> Sequence[Paragraph]:
    """As much of the text as fits, and at least a line. What is cut ends in an ellipsis."""
    room = box.height + 1
    for at, own in enumerate(paragraphs):
        if (height := height_of([own], box.width)) > room:
            lines = own.lines(box.width, max(int((room - own.before) / (own.size * LEADING)), 1))
            return [*paragraphs[:at], own._replace(runs=[own.runs[-1]._replace(text=" ".join(lines))])]
        room -= height
    return paragraphs


def _run(run: Run) -> str:
    look = f'<a:rPr lang="en-US" sz="{round(run.size * 100)}" b="{int(run.bold)}">{run.colour}</a:rPr>'
    lines = escape(printable(run.text), quote=False).split("\n")
    return f"<a:br>{look}</a:br>".join(f"<a:r>{look}<a:t>{text}</a:t></a:r>" for text in lines)


class Slide:
    """Collects shapes for one of python-pptx's slides, and adds them at `finish`."""

    def __init__(self, raw: Any) -> None:
        self.raw, self.parts, self._ids = raw, list[str](), count(FIRST_ID)
        self.notes: list[str] = []  # the whole of any text that it has no room for

    def identity(self, name: str) -> tuple[int, str]:
        number = next(self._ids)
        return number, f'<p:cNvPr id="{number}" name="{escape(printable(name))}"/>'

    def add(
        self,
        box: Box,
        paragraphs: Iterable[Paragraph] = (),
        name: str = "Text",
        *,
        fill: str = NONE,
        border: str = NONE,
        shape: str = "rect",
        margins: tuple[float, float, float] = (0, 0, 0),
        anchor: str = "t",
    ) -> int:
        """A shape with any text in it, whose `margins` are left, top and right. Gives its id."""
        number, identity = self.identity(name)
        insets = 'lIns="{}" tIns="{}" rIns="{}" bIns="0"'.format(*(round(margin * EMU) for margin in margins))
        text = "".join(paragraph.xml for paragraph in paragraphs)
        body = (
            f'<p:txBody><a:bodyPr wrap="square" {insets} anchor="{anchor}"><a:noAutofit/></a:bodyPr>{text}</p:txBody>'
        )
        self.parts.append(
            f"<p:sp><p:nvSpPr>{identity}<p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr><a:xfrm>{box.xml}</a:xfrm>"
            f'<a:prstGeom prst="{shape}"><a:avLst/></a:prstGeom>{fill}<a:ln w="9525">{border}</a:ln></p:spPr>'
            f"{text and body}</p:sp>"
        )
        return number

    def add_text(self, box: Box, paragraphs: Sequence[Paragraph], name: str, margin: float = 0, **look: Any) -> None:
        """Text that may be too long for its box even in the smallest type."""
        shown = clipped(paragraphs, box.cut(margin, 0, margin, margin))
        self.notes += [own.text for own in paragraphs] if shown != paragraphs else []
        self.add(box, shown, name, margins=(margin, margin * (look.get("anchor", "t") == "t"), margin), **look)

    def add_disc(self, left: float, top: float, number: int, size: float) -> float:
        """A segment's number. Gives the disc's width."""
        box = Box(left, top, disc_width(number, size), 1.6 * size)
        text = [Paragraph([Run(str(number), size, True, PAPER)], align="ctr")]
        shape = "ellipse" if box.width == box.height else "roundRect"
        self.add(box, text, f"Segment {number}", fill=INK, shape=shape, anchor="ctr")
        return box.width

    def add_meter(self, box: Box, start: float, end: float, colour: str, tick: float) -> None:
        """A bar between two parts of the box's width, with a mark at a third."""
        self.add(box, name="Scale", fill=TRACK)
        self.add(
            box._replace(left=box.left + start * box.width, width=(end - start) * box.width), name="Bar", fill=colour
        )
        mark = Box(box.left + tick * (box.width - 1.25), box.top - 1, 1.25, box.height + 2)
        self.add(mark, name="Overall", fill=INK)

    def group(self, first: int, box: Box, name: str) -> None:
        """Make one shape of the parts from the `first` on, so that they move together."""
        inner = box.xml.replace("a:off", "a:chOff").replace("a:ext", "a:chExt")
        self.parts[first:] = [
            f"<p:grpSp><p:nvGrpSpPr>{self.identity(name)[1]}<p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr>"
            f"<p:grpSpPr><a:xfrm>{box.xml}{inner}</a:xfrm></p:grpSpPr>{''.join(self.parts[first:])}</p:grpSp>"
        ]

    def connect(self, start: tuple[int, Box], end: tuple[int, Box], name: str, is_dashed: bool) -> None:
        """From the right of one shape to the left of another, glued to both."""
        (first, a), (second, b) = start, end
        y, rise = a.top + a.height / 2, b.top + b.height / 2 - a.top - a.height / 2
        box = Box(a.left + a.width, min(y, y + rise), b.left - a.left - a.width, abs(rise))
        dash = '<a:prstDash val="dash"/>' if is_dashed else ""
        self.parts.append(
            f'<p:cxnSp><p:nvCxnSpPr>{self.identity(name)[1]}<p:cNvCxnSpPr><a:stCxn id="{first}" idx="3"/>'
            f'<a:endCxn id="{second}" idx="1"/></p:cNvCxnSpPr><p:nvPr/></p:nvCxnSpPr><p:spPr>'
            f'<a:xfrm flipV="{int(rise < 0)}">{box.xml}</a:xfrm>'
            '<a:prstGeom prst="bentConnector3"><a:avLst/></a:prstGeom>'
            f'<a:ln w="{EMU}">{MUTED}{dash}</a:ln></p:spPr></p:cxnSp>'
        )

    def finish(self) -> None:
        if self.notes:
            self.raw.notes_slide.notes_text_frame.text = printable("\n".join(self.notes))
        self.raw.shapes._spTree.extend(parse_xml(f"<p:spTree {nsdecls('a', 'p')}>{''.join(self.parts)}</p:spTree>"))


def disc_width(number: int, size: float) -> float:
    return max(1.6, 0.6 * len(str(number)) + 0.8) * size
