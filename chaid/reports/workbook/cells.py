"""Write cells in the workbook's look. Numbers stay numbers and text stays text."""

import math
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from chaid.io.workbooks import write_cell_text
from chaid.presentation.diagram import palette
from chaid.presentation.diagram.lettering import wrapped

MAX_ROWS = 1_048_576
MAX_CHARACTERS = 32_767
PRINT_SCALE = 75  # percent, at which the type of 11 points prints as 8.25
LINE_HEIGHT, MAX_HEIGHT, CHARACTER_WIDTH = 15, 409, 5.6  # points; widths are Arial's, and Calibri is narrower

TITLE = {"bold": True, "font_size": 16}
NOTE = {"font_color": palette.MUTED}
HEADER = {"bold": True, "font_color": palette.PAPER, "bg_color": palette.INK, "text_wrap": True, "valign": "vcenter"}
HEADER |= {"right": 1, "right_color": palette.MUTED}
BODY = {"bottom": 1, "bottom_color": palette.TRACK, "valign": "top"}
LEFT, RIGHT = {"align": "left", "indent": 1}, {"align": "right"}


class Sheet:
    """A worksheet. A cell's look is given as XlsxWriter's format properties."""

    def __init__(self, book: Any, name: str) -> None:
        self.book, self.raw = book, book.add_worksheet(name)
        self._formats: dict[tuple[Any, ...], Any] = {}
        self.raw.hide_gridlines(2)
        self.raw.set_landscape()
        self.raw.set_margins(0.4, 0.4, 0.5, 0.5)
        # Not fitted to the page, which would shrink a wide table until nobody could read it.
        self.raw.set_print_scale(PRINT_SCALE)

    def fit_across(self) -> None:
        """For a sheet that is narrow enough to stay legible, whatever font stands in for Excel's."""
        self.raw.fit_to_pages(1, 0)

    def format(self, **look: Any) -> Any:
        if (key := tuple(look.items())) not in self._formats:
            self._formats[key] = self.book.add_format({"font_color": palette.INK, **look})
        return self._formats[key]

    def put(self, row: int, column: int, value: Any, **look: Any) -> None:
        self.write(row, column, value, self.format(**look))

    def write(self, row: int, column: int, value: Any, style: Any) -> None:
        if type(value) in (float, int) and math.isfinite(value):
            self.raw.write_number(row, column, value, style)
        elif value is None or pd.isna(value):
            self.raw.write_blank(row, column, None, style)
        elif isinstance(value, bool | np.bool_):
            self.raw.write_boolean(row, column, bool(value), style)
        elif isinstance(value, Real) and math.isfinite(value):
            self.raw.write_number(row, column, value, style)
        else:
            text = str(value)
            write_cell_text(
                self.raw, row, column, text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…", style
            )

    def formula(self, row: int, column: int, formula: str, result: Any, **look: Any) -> None:
        """`result` is shown by viewers that do not calculate, such as Excel's protected view."""
        self.raw.write_formula(row, column, formula, self.format(**look), result)

    def paragraph(self, row: int, columns: range, text: str, characters: float, **look: Any) -> None:
        """Wrapped text over several columns, which together are that many characters wide."""
        look |= {"text_wrap": True, "valign": "top"}
        if len(columns) > 1:
            self.raw.merge_range(row, columns[0], row, columns[-1], "", self.format(**look))
        self.put(row, columns[0], text, **look)
        self.raw.set_row(row, height_for(text, characters, look.get("font_size", 11)))


def height_for(text: str, characters: float, size: float = 11) -> float:
    """The height of wrapped text in a column. Excel fits no merged cell's row by itself, and LibreOffice no row."""
    lines = len(wrapped(text[:MAX_CHARACTERS], characters * CHARACTER_WIDTH, size))
    return min(lines * LINE_HEIGHT * size / 11 + 3, MAX_HEIGHT)
