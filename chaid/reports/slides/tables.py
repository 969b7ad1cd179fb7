"""Native tables, which go on over further slides where they are too long or too wide. Lengths are in points."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chaid.presentation.diagram.lettering import allowance, foreseen_lines, text_width
from chaid.presentation.formats import TEXT
from chaid.reports.blocks import Figure, Group, Row, Table
from chaid.reports.slides import shapes
from chaid.reports.slides.deck import Deck
from chaid.reports.slides.shapes import EMU, INK, MUTED, NONE, SMALLEST, Box, Paragraph, Run, Slide, height_of

SIZES = (13, 12, 11, SMALLEST)
FEW_SLIDES = 3  # a longer table is in the smallest type
SIDE, INSET, BETWEEN = 5, 10, 18  # a cell's margin, a further one, and the space between tables
WIDEST_WORD, NARROWEST_TEXT = 110, 150
MOST_STRETCH = 2  # a narrow table does not fill the slide, or its figures would lie far apart
TALLEST_CELL, TALLEST_HEADER = 200, 130  # so that a row fits on a slide. The slide's notes have the rest
NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # Office's "No Style, No Grid"
FILLS = {1: shapes.SHADE, -1: shapes.WARM, 0: NONE}


class DrawnRow(NamedTuple):
    cells: list[tuple[Paragraph, str]]  # the text and the fill. A group has one, across the table
    height: float
    cut: Sequence[str] = ()  # the texts that were too long for a slide
    is_group: bool = False


class Layout:
    """A table's widths and rows, in one size of type."""

    def __init__(self, table: Table, size: int, width: float, padding: float | None = None) -> None:
        self.table, self.size, self.width = table, size, width
        self.padding = size - 7.5 if padding is None else padding
        self._texts = [
            [column.text(cell) for column, cell in zip(table.columns, row, strict=True)]
            for row in table.rows
            if not isinstance(row, Group)
        ]
        self.widths, self.is_too_wide = self._widths()

    def header(self) -> DrawnRow:
        return self._row([column.heading for column in self.table.columns], None)

    def rows(self) -> Iterator[DrawnRow]:
        texts = iter(self._texts)
        for row in self.table.rows:
            yield self._group(row) if isinstance(row, Group) else self._row(next(texts), row)

    def caption(self, has_title: bool) -> list[Paragraph]:
        table = self.table
        runs = [Run(f"{table.title}   ", SMALLEST + 1, True)] if has_title else []
        words = " ".join(filter(None, [table.basis and f"{table.basis}.", table.note]))
        return [Paragraph([*runs, Run(words, SMALLEST + 1, colour=MUTED)])] if runs or words else []

    def _widths(self) -> tuple[list[float], bool]:
        """Numbers get the width that they need, and text shares the rest."""

        def widest(parts: Sequence[str], bold: bool) -> float:
            longest = sorted(parts, key=len)[-3:]
            return max(text_width(part, self.size, bold) for part in longest) * allowance(bold) + 2 * SIDE + 5

        least, wanted = [], []
        for at, column in enumerate(self.table.columns):
            cells = widest(["", *(line for row in self._texts for line in row[at].split("\n"))], column.key == "name")
            cells += self._inset(at)
            words = min(widest(["", *column.heading.split()], True), WIDEST_WORD) + self._inset(at)
            least.append(max(words, min(cells, NARROWEST_TEXT) if column.format == TEXT else cells))
            heading = min(widest([column.heading], True) * 0.6, NARROWEST_TEXT)
            heading = self.width / len(self.table.columns) if self._is_crosstab and at > 1 else heading
            wanted.append(max(least[-1], heading, min(cells, self.width)))
        if sum(wanted) <= self.width or sum(least) >= self.width:
            own = wanted if sum(wanted) <= self.width else least
            return [width * min(self.width / sum(own), MOST_STRETCH) for width in own], sum(least) > self.width
        part = (self.width - sum(least)) / (sum(wanted) - sum(least))
        return [low + (high - low) * part for low, high in zip(least, wanted, strict=True)], False

    def _row(self, texts: list[str], row: Row | None) -> DrawnRow:
        cells, cut, most = [], [], 1
        limit = int((TALLEST_HEADER if row is None else TALLEST_CELL) / (self.size * shapes.LEADING))
        for at, (column, text, width) in enumerate(zip(self.table.columns, texts, self.widths, strict=True)):
            bold = row is None or column.key in ("rank", "name")
            inset = self._inset(at)
            lines = foreseen_lines(text, width - 2 * SIDE - inset, self.size, bold)
            if len(lines) > limit:
                cut.append(text)
                lines = [*lines[: limit - 1], "… (see notes)"]
                text = " ".join(lines)
            most, value = max(most, len(lines)), row and row[at]
            run = Run(text, self.size, bold, MUTED if row is None or texts[0] == "Base (n)" else INK)
            align = "l" if column.format == TEXT or column.key == "rank" else "ctr" if self._is_crosstab else "r"
            fill = FILLS[value.differs] if isinstance(value, Figure) else NONE
            cells.append((Paragraph([run], align=align, margin=inset), fill))
        return DrawnRow(cells, most * self.size * shapes.LEADING + 2 * self.padding, cut)

    def _inset(self, at: int) -> float:
        """Text keeps its distance from a figure on its left."""
        return INSET * (at > 1 and self.table.columns[at].format == TEXT != self.table.columns[at - 1].format)

    @property
    def _is_crosstab(self) -> bool:
        return isinstance(self.table.rows[0], Group)

    def _group(self, group: Group) -> DrawnRow:
        text = Paragraph([Run(group.title, self.size, True), Run(f"   {group.wording}", SMALLEST, colour=MUTED)])
        return DrawnRow([(text, NONE)], height_of([text], self.width - 2 * SIDE) + 2 * self.padding + 4, (), True)


class Piece(NamedTuple):
    """As much of a table as is on one slide."""

    layout: Layout
    caption: list[Paragraph]
    top: float
    rows: list[DrawnRow]  # the header first


def add_tables(deck: Deck, title: str, tables: Sequence[Table], intro: str = "") -> None:
    """In the largest type that takes no more slides than the smallest does."""
    opening = [shapes.line(intro, SMALLEST + 1, colour=MUTED)] if intro else []
    start = height_of(opening, deck.body.width) + 6 * bool(intro)

    def laid_out(size: int) -> list[list[Piece]]:
        return _pieces(deck, [layout for table in tables for layout in _narrow_enough(deck, table, size)], start)

    slides = laid_out(SMALLEST)
    larger = map(laid_out, SIZES[:-1] if len(slides) <= FEW_SLIDES else ())
    slides = next((own for own in larger if _extent(own) == _extent(slides)), slides)
    for number, pieces in enumerate(slides):
        slide = deck.add_slide(f"{title} (continued)" if number else title)
        if opening and not number:
            slide.add(deck.body._replace(height=start), opening)
        for piece in pieces:
            draw(slide, piece, deck.body.left)


def _extent(slides: list[list[Piece]]) -> tuple[int, ...]:
    """How many slides, pieces and cut cells."""
    pieces = [piece for own in slides for piece in own]
    return len(slides), len(pieces), sum(len(row.cut) for piece in pieces for row in piece.rows)


def _narrow_enough(deck: Deck, table: Table, size: int) -> list[Layout]:
    for count in range(1, max(len(table.columns) - table.keys, 1) + 1):
        parts = table.in_parts(-(-max(len(table.columns) - table.keys, 1) // count))
        layouts = [Layout(part, size, deck.body.width) for part in parts]
        if not any(layout.is_too_wide for layout in layouts):
            break
    return layouts


def _pieces(deck: Deck, layouts: Sequence[Layout], start: float) -> list[list[Piece]]:
    slides: list[list[Piece]] = [[]]
    top = deck.body.top + start
    for layout in layouts:
        header, caption, is_open = layout.header(), layout.caption(len(layouts) > 1), False
        opening = caption_height(caption, layout.width) + header.height
        for rows in _kept_together(list(layout.rows()), deck.body.height - opening):
            height = sum(row.height for row in rows)
            if slides[-1] and top + height + opening * (not is_open) > deck.body.bottom:
                slides.append([])
                top, is_open = deck.body.top, False
            if not is_open:
                slides[-1].append(Piece(layout, caption, top, [header]))
                top, is_open = top + opening, True
            slides[-1][-1].rows.extend(rows)
            top += height
        top += BETWEEN
    if len(layouts) == 1 and len(slides) > 1 and not slides[0][0].rows[1].is_group:
        _even_out(slides[-2][0].rows, slides[-1][0].rows)
    return slides


def _kept_together(rows: list[DrawnRow], room: float) -> Iterator[list[DrawnRow]]:
    """A group of rows, or a whole table with none, stays on one slide if a slide can hold it."""
    starts = [at for at, row in enumerate(rows) if row.is_group or not at]
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
        own = rows[start:end]
        if sum(row.height for row in own) <= room:
            yield own
        else:
            first = 1 + own[0].is_group
            yield from (own[:first], *([row] for row in own[first:]))


def _even_out(full: list[DrawnRow], last: list[DrawnRow]) -> None:
    """Move rows on to the last slide, so that it does not hold one or two alone."""
    while sum(row.height for row in last) + 2 * full[-1].height <= sum(row.height for row in full):
        last.insert(1, full.pop())


def caption_height(caption: list[Paragraph], width: float) -> float:
    return height_of(caption, width) + 4 if caption else 0


def draw(slide: Slide, piece: Piece, left: float) -> None:
    layout = piece.layout
    slide.notes += [text for row in piece.rows for text in row.cut]
    above = caption_height(piece.caption, layout.width)
    if piece.caption:
        slide.add(Box(left, piece.top, layout.width, above), piece.caption, "Caption")
    box = Box(left, piece.top + above, sum(layout.widths), sum(row.height for row in piece.rows))
    grid = "".join(f'<a:gridCol w="{round(width * EMU)}"/>' for width in layout.widths)
    rows = "".join(_row_xml(row, len(layout.widths), not at, layout.padding) for at, row in enumerate(piece.rows))
    slide.parts.append(
        f"<p:graphicFrame><p:nvGraphicFramePr>{slide.identity(layout.table.title)[1]}<p:cNvGraphicFramePr/><p:nvPr/>"
        f"</p:nvGraphicFramePr><p:xfrm>{box.xml}</p:xfrm><a:graphic>"
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl><a:tblPr firstRow="1">'
        f"<a:tableStyleId>{NO_STYLE}</a:tableStyleId></a:tblPr><a:tblGrid>{grid}</a:tblGrid>{rows}</a:tbl>"
        "</a:graphicData></a:graphic></p:graphicFrame>"
    )


def _row_xml(row: DrawnRow, columns: int, is_header: bool, padding: float) -> str:
    anchor = "b" if is_header or row.is_group else "ctr"
    margins = f'marL="{SIDE * EMU}" marR="{SIDE * EMU}" marT="{round(padding * EMU)}" marB="{round(padding * EMU)}"'
    rule = f'<a:lnB w="{EMU}">{INK}</a:lnB>' if is_header else f'<a:lnB w="{EMU // 2}">{shapes.RULE}</a:lnB>'

    def cell(paragraph: Paragraph, fill: str, span: str = "") -> str:
        look = f'<a:tcPr {margins} anchor="{anchor}">{rule}{fill}</a:tcPr>'
        return f"<a:tc{span}><a:txBody><a:bodyPr/>{paragraph.xml}</a:txBody>{look}</a:tc>"

    cells = "".join(cell(*own, f' gridSpan="{columns}"' if row.is_group else "") for own in row.cells)
    merged = cell(shapes.line("", SMALLEST), NONE, ' hMerge="1"') * (columns - 1) if row.is_group else ""
    return f'<a:tr h="{round(row.height * EMU)}">{cells}{merged}</a:tr>'
