"""New workbooks from XlsxWriter, written whole and with text kept as text."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chaid.io.atomic import whole_file


@contextmanager
def whole_workbook(path: str | os.PathLike[str]) -> Iterator[Any]:
    """A workbook to fill. It is packed in memory, since XlsxWriter leaves its files open when a write fails."""
    from xlsxwriter import Workbook  # slow to import

    yield (book := Workbook(packed := io.BytesIO(), {"in_memory": True}))
    book.close()
    with whole_file(path) as draft:
        draft.write_bytes(packed.getbuffer())


def write_cell_text(worksheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Put text in a cell, whatever it looks like."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for ready-made XML
        worksheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *([style] if style else []))
    else:
        worksheet.write_string(row, column, text, style)
