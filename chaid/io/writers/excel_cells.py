"""A value as a cell of a sheet's XML."""

import math
import re
from datetime import datetime
from xml.sax.saxutils import escape

from chaid.io.metadata import ErrorText

LARGEST_WHOLE = 10**15 - 1  # Excel keeps 15 digits
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def cell_xml(value: object, style: bytes = b"") -> bytes | None:
    """What follows `<c r="A1"`. None for an empty cell."""
    if value is None or value == "" or value != value:
        return None
    if isinstance(value, bool):
        return b' t="b"><v>%d</v></c>' % value
    if isinstance(value, ErrorText):
        return b' t="e"><v>%s</v></c>' % escaped(value)
    if isinstance(value, int | float) and math.isfinite(value):
        digits = repr(value).removesuffix(".0")
        is_long_id = abs(value) > LARGEST_WHOLE and (isinstance(value, int) or abs(value) <= 2**53)
        return cell_xml(digits) if is_long_id else b"%s><v>%s</v></c>" % (style, digits.encode())
    text = str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)
    return b' t="inlineStr"><is><t xml:space="preserve">%s</t></is></c>' % escaped(text)


def escaped(text: str) -> bytes:
    """XML cannot hold control characters, so a workbook spells them as _x000D_."""
    spelled = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return escape(spelled, {'"': "&quot;", "\n": "&#10;"}).encode()
