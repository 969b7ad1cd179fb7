"""A presentation in chaid's look or the user's, and the means to put text on it. Lengths are in points."""

import os
from collections.abc import Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER as ROLE
from pptx.util import Pt

from chaid.io.atomic import whole_file
from chaid.presentation.diagram.lettering import foreseen_lines, printable
from chaid.reports.slides.shapes import MUTED, SMALLEST, Box, Slide, clipped, fitted, height_of, line
from chaid.reports.slides.templates import box_of, from_template, own_look, placeholder

TITLE_SIZES, COVER_SIZES = (22, 20, 18, 16, 14, 12), (36, 30, 24, 20, 16)
FURNITURE = (ROLE.DATE, ROLE.FOOTER, ROLE.SLIDE_NUMBER)
MOST_FOOTER_LINES = 3


class Deck:
    def __init__(self, template: str | os.PathLike[str] | None = None, footers: Sequence[str] = ()) -> None:
        """Every slide has the first of the `footers` that is short enough, or else the last."""
        self.file = own_look() if template is None else from_template(template)
        self.slides: list[Slide] = []
        self.has_own_look = template is None
        layouts = [layout for master in self.file.slide_masters for layout in master.slide_layouts]
        self.layout = min(layouts, key=_clutter)
        self.cover_layout = next((layout for layout in layouts if placeholder(layout, ROLE.CENTER_TITLE)), self.layout)
        width, height = self.file.slide_width.pt, self.file.slide_height.pt
        self.title_box = box_of(placeholder(self.layout, ROLE.TITLE)) or Box(30, 14, width - 60, 58)
        left = min(max(self.title_box.left + 7, 24), width / 8)
        top = min(self.title_box.bottom + 4, height * 0.3)
        # Keep clear of the template's footer, and of any logo or band beside it.
        fixed = [*self.layout.shapes, *self.layout.slide_master.shapes]
        tops = [box.top for box in map(box_of, fixed) if box and box.top > height * 0.8]
        self.body = Box(left, top, width - 2 * left, min([height - 18, *tops]) - top - 2)
        short = (text for text in footers if len(foreseen_lines(text, self.body.width, SMALLEST)) <= MOST_FOOTER_LINES)
        self.footer = [line(next(short, footers[-1]), SMALLEST, colour=MUTED)] if footers else []
        self.footer_box = self.body.cut(top=self.body.height - height_of(self.footer, self.body.width))
        self.body = self.body.cut(bottom=self.footer_box.height + 6)
        self._number = placeholder(self.layout, ROLE.SLIDE_NUMBER)

    def add_slide(self, title: str) -> Slide:
        slide = self._add(self.layout, title, TITLE_SIZES)
        if self.footer:
            slide.add(self.footer_box, self.footer, "Question and base")
        if self._number is not None:
            slide.raw.shapes.clone_placeholder(self._number)
            paragraph = slide.raw.shapes[-1].text_frame.paragraphs[0]._p
            paragraph.extend(map(deepcopy, self._number.element.xpath(".//a:fld")[:1]))
        return slide

    def add_cover(self, title: str, lines: Sequence[str]) -> None:
        slide = self._add(self.cover_layout, title, COVER_SIZES, keep=ROLE.SUBTITLE)
        holder = placeholder(slide.raw, ROLE.SUBTITLE)
        box = box_of(holder) or self.body.cut(top=self.body.height * 0.55)
        paragraphs = fitted(lambda size: [line(text, size, before=4) for text in lines], box.cut(0, 8, 0, 16), 16)
        if holder is None:
            slide.add(box, paragraphs)
        else:
            self._fill(holder, lines, paragraphs[0].size, self.has_own_look)

    def save(self, path: str | os.PathLike[str], title: str) -> None:
        for slide in self.slides:
            slide.finish()
        about = self.file.core_properties
        about.title, about.last_modified_by = printable(title)[:255], ""
        about.created = about.modified = datetime.now(UTC)
        with whole_file(path) as draft:
            self.file.save(os.fspath(draft))

    def _add(self, layout: Any, title: str, sizes: tuple[int, ...], keep: Any = None) -> Slide:
        self.slides.append(slide := Slide(self.file.slides.add_slide(layout)))
        holder = slide.raw.shapes.title
        box = (box_of(holder) if layout is not self.layout else None) or self.title_box
        room = box.cut(2, 2, 8, 8)
        fitting = (size for size in sizes if height_of([line(title, size, True)], room.width) <= room.height)
        size = next(fitting, sizes[-1])
        if holder is None:
            slide.add(box, [line(title, size, True)], "Title")
        else:
            slide.notes += [title] * ((shown := clipped([line(title, size, True)], room)[0].text) != title)
            self._fill(holder, [shown], size, self.has_own_look and layout is not self.layout)
        for other in list(slide.raw.placeholders):
            if other != holder and other.placeholder_format.type != keep:
                other.element.getparent().remove(other.element)
        return slide

    def _fill(self, holder: Any, texts: Sequence[str], size: float, is_on_colour: bool) -> None:
        """A placeholder keeps the template's font and colour."""
        frame = holder.text_frame
        for at, text in enumerate(texts):
            run = (frame.add_paragraph() if at else frame.paragraphs[0]).add_run()
            run.text, run.font.size = " ".join(printable(text).split("\n")), Pt(size)
            if is_on_colour:
                run.font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1


def _clutter(layout: Any) -> tuple[bool, float, int]:
    """The best layout has a title near the top, and little else."""
    title = box_of(placeholder(layout, ROLE.TITLE))
    others = sum(holder.placeholder_format.type not in FURNITURE for holder in layout.placeholders)
    return title is None, round((title.top + title.height) / 150 - 0.5) if title else 0, others
