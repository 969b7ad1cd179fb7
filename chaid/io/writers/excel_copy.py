"""Copy an .xlsx workbook with columns added to one sheet. Formats, formulas, errors and other sheets stay as they are.

The sheet's XML is edited as bytes, a row at a time: a parser would take several times as long as reading the workbook.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

import numpy as np

from chaid.errors import DataError
from chaid.io.metadata import FileMetadata
from chaid.io.writers.columns import AddedColumn
from chaid.io.writers.excel_cells import cell_xml, escaped

_XLSX = b"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_XLSM = b"application/vnd.ms-excel.sheet.macroEnabled.main+xml"
_PLACE = re.compile(rb"""\sr=["']([A-Z]*)(\d+)""")


def is_xlsx(metadata: FileMetadata) -> bool:
    if metadata.format != "excel" or metadata.path is None or not is_zipfile(metadata.path):
        return False
    with ZipFile(metadata.path) as book:
        types = book.read("[Content_Types].xml") if "[Content_Types].xml" in book.namelist() else b""
    return _XLSX in types or _XLSM in types


def copy_with_columns(path: Path, metadata: FileMetadata, added: Sequence[AddedColumn], positions: np.ndarray) -> None:
    assert metadata.path and metadata.layout
    with ZipFile(metadata.path) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as copy:
        book = next(iter(_related(source, "", "/officeDocument").values()))
        entries = ElementTree.fromstring(source.read(book)).iterfind("{*}sheets/{*}sheet")
        entry = next(entry for entry in entries if entry.get("name") == metadata.sheet)
        part = _related(source, book, "/worksheet")[next(id for key, id in entry.items() if key.endswith("}id"))]
        sheet = _Sheet(source.read(part), len(metadata.names), metadata.layout.row + 1, added)
        tables = _related(source, part, "/table").values()
        for name in source.namelist():
            if name == part:
                with copy.open(name, "w", force_zip64=len(sheet.xml) > 1 << 30) as stream:
                    stream.writelines(sheet.with_columns(metadata.layout.first_data_row + 1, positions))
            elif name in tables:
                copy.writestr(name, sheet.widened_table(source.read(name)))
            elif "vbaProject" not in name:  # an .xlsx file may not hold macros
                data = source.read(name)
                if name.endswith((".rels", "[Content_Types].xml")):
                    data = re.sub(rb"<[^<>]*vbaProject[^<>]*/>", b"", data.replace(_XLSM, _XLSX))
                copy.writestr(name, data)


def _related(book: ZipFile, part: str, kind: str) -> dict[str, str]:
    """The parts of one kind that a part refers to, by their ids."""
    folder, name = posixpath.split(part)
    if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in book.namelist():
        return {}
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
        for link in ElementTree.fromstring(book.read(listing))
        if link.attrib["Type"].endswith(kind)
    }


class _Sheet:
    """Rows are numbered from 1, as in the XML. `heading_row` is 0 if there is none."""

    def __init__(self, xml: bytes, width: int, heading_row: int, added: Sequence[AddedColumn]) -> None:
        from xlsxwriter.utility import xl_col_to_name

        self.xml, self.heading_row, self.added = xml, heading_row, added
        self.last, *self.letters = (xl_col_to_name(width - 1 + at).encode() for at in range(len(added) + 1))
        self.width, self.prefix = width, _prefix(xml, b"sheetData")

    def with_columns(self, first_row: int, positions: np.ndarray) -> Iterator[bytes]:
        choices = [self._cells(values) for values in zip(*(c.values.to_pylist() for c in self.added), strict=True)]
        new = {row: choices[at] for row, at in enumerate(positions.tolist(), first_row)}
        if self.heading_row:
            new = {self.heading_row: self._cells([column.name for column in self.added]), **new}
        start = self.xml.index(b">", self.xml.index(b"<%ssheetData" % self.prefix)) + 1
        end = self.xml.rindex(b"</%ssheetData>" % self.prefix)
        yield self._with_widths(self._widened(self.xml[:start], b"dimension"))
        starts = [found.start() for found in re.compile(rb"<%srow\b" % self.prefix).finditer(self.xml, start, end)]
        number = 0
        for begin, stop in zip(starts, [*starts[1:], end], strict=True):
            row = self.xml[begin:stop]
            previous, place = number, _PLACE.search(row, 0, row.index(b">"))
            number = int(place[2]) if place else number + 1
            for blank in filter(new.__contains__, range(previous + 1, number)):  # the file omits empty rows
                yield self._row(b'<%srow r="%d"/>' % (self.prefix, blank), blank, new[blank])
            yield self._row(row, number, new[number]) if number in new else row
        yield self._widened(self.xml[end:], b"autoFilter")

    def widened_table(self, xml: bytes) -> bytes:
        """A table that ends beside the new columns takes them in, or sorting it would leave them behind."""
        prefix = _prefix(xml, b"tableColumns")
        if not re.search(rb'\sref="[A-Z]+%d:%s\d' % (self.heading_row, self.last), xml):
            return xml
        ids = [int(found) for found in re.findall(rb'<%stableColumn\b[^>]*?\sid="(\d+)"' % prefix, xml)]
        names = zip(count(max(ids) + 1), (escaped(column.name) for column in self.added))
        columns = b"".join(b'<%stableColumn id="%d" name="%s"/>' % (prefix, id, name) for id, name in names)
        xml = xml.replace(closing := b"</%stableColumns>" % prefix, columns + closing)
        xml = re.sub(rb'(tableColumns count=")\d+', rb"\g<1>%d" % (len(ids) + len(self.added)), xml)
        return self._widened(xml, b"(?:table|autoFilter)")

    def _widened(self, xml: bytes, element: bytes) -> bytes:
        pattern = rb'(<(?:\w+:)?%s\b[^>]*?\sref="[A-Z]+\d+:)%s(?=\d)' % (element, self.last)
        return re.sub(pattern, rb"\1" + self.letters[-1], xml)

    def _with_widths(self, head: bytes) -> bytes:
        """Make room for the headings, unless the user has set these columns' widths."""
        if any(int(last) > self.width for last in re.findall(rb'<%scol\b[^>]*?\smax="(\d+)"' % self.prefix, head)):
            return head
        if (closing := b"</%scols>" % self.prefix) not in head:
            head = head.replace(
                opening := b"<%ssheetData" % self.prefix, closing.replace(b"/", b"") + closing + opening
            )
        for at, column in enumerate(self.added, self.width + 1):
            texts = [column.name, *(value for value in column.values.to_pylist() if isinstance(value, str))]
            sizes = (self.prefix, at, at, min(45, max(map(len, texts)) + 4))
            head = head.replace(closing, b'<%scol min="%d" max="%d" width="%d" customWidth="1"/>' % sizes + closing)
        return head

    def _row(self, row: bytes, number: int, cells: bytes) -> bytes:
        opening, _, body = row.rstrip().partition(b">")
        opening = re.sub(rb'\sspans="[^"]*"|/$', b"", opening)  # a hint at the row's extent, and optional
        body, after = body.removesuffix(closing := b"</%srow>" % self.prefix), b""
        # Empty cells that only have a format may lie in the way.
        while (place := self._last_place(body)) and (len(place[1]), place[1]) > (len(self.last), self.last):
            body, cell = body[: place.pos], body[place.pos :]
            if place[1] not in self.letters:
                after = cell + after
            elif re.search(rb"<%s(f|v|is)\b" % self.prefix, cell):
                raise DataError(f"Cell {place[1].decode()}{number} is not empty, and the scores go there. Move it.")
        if number == self.heading_row and (looks := re.findall(rb'<%sc\b[^>]*?(\ss="\d+")' % self.prefix, body)):
            cells = cells.replace(b'\0"', b'\0"' + looks[-1])
        return b"".join([opening, b">", body, cells.replace(b"\0", b"%d" % number), after, closing])

    def _last_place(self, cells: bytes) -> re.Match[bytes] | None:
        start = cells.rfind(b"<%sc " % self.prefix)
        return _PLACE.search(cells, start, cells.index(b">", start)) if start >= 0 else None

    def _cells(self, values: Sequence[object]) -> bytes:
        """With a null byte where the row's number goes."""
        cells = zip(self.letters, map(cell_xml, values), strict=True)
        xml = b"".join(b'<c r="%s\0"%s' % (letters, cell) for letters, cell in cells if cell)
        return re.sub(rb"</?", rb"\g<0>" + self.prefix, xml)


def _prefix(xml: bytes, element: bytes) -> bytes:
    """Of the namespace. Excel writes none, and Microsoft's .NET library writes x:."""
    found = re.search(rb"<(\w+:)?%s\b" % element, xml)
    return (found and found[1]) or b""
