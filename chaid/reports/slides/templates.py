"""An empty presentation in chaid's look, or in that of the user's template. Lengths are in points."""

import io
import os
import re
from typing import Any
from zipfile import BadZipFile, ZipFile

from lxml.etree import XMLSyntaxError
from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER as ROLE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Pt

from chaid.errors import DataError
from chaid.presentation.diagram import palette
from chaid.reports.slides.shapes import Box

THEME = {"dk1": palette.INK, "dk2": palette.MUTED, "lt2": palette.PANEL, "accent1": palette.ACCENT}
THEME |= {"accent2": palette.CAUTION, **{f"accent{at}": palette.CLASS_COLOURS[at - 2] for at in range(3, 7)}}
# The parts that a presentation needs, though its own XML does not refer to them.
NEEDED = (
    RELATIONSHIP_TYPE.OFFICE_DOCUMENT,
    RELATIONSHIP_TYPE.NOTES_MASTER,
    RELATIONSHIP_TYPE.THEME,
    RELATIONSHIP_TYPE.PRES_PROPS,
    RELATIONSHIP_TYPE.TABLE_STYLES,
)


def placeholder(owner: Any, role: Any) -> Any:
    return next((holder for holder in owner.placeholders if holder.placeholder_format.type == role), None)


def box_of(shape: Any) -> Box | None:
    lengths = () if shape is None else (shape.left, shape.top, shape.width, shape.height)
    return Box(*(length / Pt(1) for length in lengths)) if lengths and None not in lengths else None


def from_template(path: str | os.PathLike[str]) -> Any:
    """The design of the user's .pptx or .potx."""
    copy = io.BytesIO()
    try:
        with ZipFile(path) as source, ZipFile(copy, "w") as target:
            for name in source.namelist():
                part = source.read(name)
                if name == "[Content_Types].xml":  # a .potx differs in this word alone, and python-pptx refuses it
                    part = part.replace(b"presentationml.template.main", b"presentationml.presentation.main")
                target.writestr(name, part)
        return _design_alone(Presentation(copy))
    except (OSError, BadZipFile, KeyError, ValueError, XMLSyntaxError) as error:
        reason = getattr(error, "strerror", None) or "it is not a PowerPoint .pptx or .potx file"
        raise DataError(f"Cannot use the template {os.fspath(path)}: {reason}.") from error


def _design_alone(file: Any) -> Any:
    """A template is often another client's deck. Its slides go, and so do its properties, thumbnail and authors."""
    # Sections and custom shows list slides too, and PowerPoint would call the file damaged.
    listings = "p:sldIdLst/p:sldId | p:custShowLst | p:custDataLst | .//p:ext[*[local-name()='sectionLst']]"
    for listing in file.element.xpath(listings):
        listing.getparent().remove(listing)
    for owner, used in ((file.part, file.element.xpath(".//@r:id")), (file.part.package, [])):
        for key, relation in list(owner._rels.items()):
            if key not in used and relation.reltype not in NEEDED:
                owner._rels.pop(key)
    return file


def own_look() -> Any:
    """python-pptx's 4:3 file, widened to 16:9, in Arial, with chaid's colours and a smaller title on the left."""
    file = Presentation()
    file.slide_width, file.slide_height = Pt(960), Pt(540)
    master = file.slide_master
    for owner in (master, *master.slide_layouts):
        for place in owner.element.xpath(".//p:sp//a:xfrm"):
            place.x, place.cx = place.x * 4 // 3, place.cx * 4 // 3
    boxes = {ROLE.TITLE: Box(29, 14, 902, 60), ROLE.BODY: Box(29, 80, 902, 432)}
    for holder in master.placeholders:
        left, _, width, _ = box_of(holder) or Box(0, 0, 0, 0)
        box = boxes.get(holder.placeholder_format.type, Box(left, 519, width, 18))
        holder.left, holder.top, holder.width, holder.height = box.emu
    for style in master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr"):
        style.set("algn", "l")
        style[-1].attrib.update({"sz": "2400", "b": "1"})
    for style in master.slide_layouts[0].element.xpath(".//a:lvl1pPr[@algn='ctr']"):
        style.set("algn", "l")
    cover = {ROLE.CENTER_TITLE: Box(72, 150, 816, 120), ROLE.SUBTITLE: Box(72, 275, 816, 190)}
    for role, box in cover.items():
        holder = placeholder(master.slide_layouts[0], role)
        holder.left, holder.top, holder.width, holder.height = box.emu
    background = master.slide_layouts[0].background.fill
    background.solid()
    background.fore_color.theme_color = MSO_THEME_COLOR.ACCENT_1
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    text = theme.blob.decode().replace('"Calibri"', '"Arial"')
    for name, colour in THEME.items():
        text = re.sub(
            f"<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour[1:]}"/></a:{name}>', text, flags=re.S
        )
    theme._blob = text.encode()
    return _design_alone(file)
