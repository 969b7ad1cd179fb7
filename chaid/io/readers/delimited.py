"""CSV and its kin, as columns of the original text."""

import codecs
import mmap
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from chaid.errors import DataError
from chaid.io.files import FORMATS_READ, LocalFile
from chaid.io.header import HEAD_ROWS, find_header
from chaid.io.options import ReadOptions
from chaid.io.readers.part import sheet_metadata
from chaid.io.readers.rows import BLOCK_BYTES, interleaved, padded, parse, parser_options, ragged_rows, widths
from chaid.io.text import looks_like_data, may_hold

# Unicode, and what Excel saves as CSV in each locale and on older Macs.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "mac-roman"]
ENCODINGS += [f"cp{page}" for page in (874, 932, 949, 950, *range(1250, 1258))]
# chardet takes no prior. With few accents to go on, it reads España as Polish and Très as Baltic, at low confidence.
LEAST_CONFIDENCE, LEAST_FOR_BALTIC = 0.025, 0.06
SEPARATORS = "\t;|,"  # where two fit, the earlier is less likely to be part of a value
NO_SEPARATOR = "\x1f"  # for a file of one column
HEAD_BYTES = 1 << 20
SAMPLE_BYTES = 1 << 16
LINE_END = re.compile(rb"\r\n?|\n")
REPEATING = pa.dictionary(pa.int32(), pa.string())


class DelimitedPart:
    def __init__(self, file: LocalFile, options: ReadOptions) -> None:
        self.file, self.encoding = file, options.encoding or _encoding(file)
        self.mixed: dict[str, list[Any]] = {}
        self.separator = ","
        with self._explained():
            if not self.encoding.startswith("utf-8"):
                with file.path.open(encoding=self.encoding, newline="") as text:
                    self.file = file.copy(text, "utf-8")
            head = self._head(options)
            stated = re.match(rb'(?i)"?sep=(.)"?[ ,;]*(?=[\r\n])', head)  # Excel's hint
            self.separator = options.separator or (stated[1].decode() if stated else _separator(head, options))
            rows = ragged_rows(head, self.separator)
            if b' "' in head and any(cell.startswith(' "') for row in rows for cell in row[1:]):
                self._drop_spaces_before_quotes()
                rows = ragged_rows(self._head(options), self.separator)
        if stated:
            rows[0] = [""]
        header = find_header(rows, file.name, options.header_row)
        above, sample = rows[: header.first_data_row], rows[header.first_data_row :][: 2 * HEAD_ROWS]
        self.skip_lines = sum(1 + len(LINE_END.findall("\t".join(row).encode())) for row in above)
        self.schema = pa.schema(dict.fromkeys(header.names, pa.string()))
        self._is_list = len(header.names) == 1  # then a blank line is a missing value
        lengths = Counter(len(row) for row in sample if row != [""])
        self.width = max(lengths, key=lengths.__getitem__, default=len(header.names))  # of most rows

        self.metadata = sheet_metadata("csv", header, sample)
        self.metadata.separator = None if self.separator == NO_SEPARATOR else self.separator
        self.metadata.encoding = self.encoding
        if not self.encoding.startswith("utf") and not options.encoding:
            # Remarks go into the model file, so the example is letters and never a cell.
            letters = " ".join(list(dict.fromkeys(re.findall(r"[^\0-\x7f]", head.decode())))[:8])
            self.metadata.remarks.append(
                f"The text was read as {self.encoding}{f', with the letters {letters}' if letters else ''}; "
                "if letters look wrong, give encoding (--encoding)."
            )

    def tables(self, names: Sequence[str], rows: int | None, encoded: bool) -> Iterator[pa.Table]:
        if not self.metadata.sample and self.file.path.stat().st_size < HEAD_BYTES:  # Arrow objects to no rows
            yield self.schema.empty_table()
            return
        with self._explained():
            whole = None if rows else self._whole(encoded)
            yield from self._batches() if whole is None else [whole]

    def _whole(self, encoded: bool) -> pa.Table | None:
        """All threads parse a file whose rows are even. None for any other."""
        columns = zip(*(row for row in self.metadata.sample if len(row) == self.width), strict=True)
        # A dictionary saves time only where values repeat.
        types = [REPEATING if encoded and len(set(cells)) <= 0.9 * len(cells) else pa.string() for cells in columns]
        options = parser_options(self.separator, types or [pa.string()] * self.width, self.skip_lines, self._is_list)
        options["read_options"].block_size //= 4  # to stay in the processor's cache. Longer rows are read in batches
        has_quotes = self._has_quotes()
        if not has_quotes:  # a third quicker
            options["parse_options"].quote_char = options["parse_options"].newlines_in_values = False
        try:
            with pa.OSFile(str(self.file.path)) as stream:
                table = self._fitted(csv.read_csv(stream, **options))
        except pa.ArrowInvalid:
            return None
        return self._checked(table) if has_quotes else table

    def _batches(self) -> Iterator[pa.Table]:
        table = None
        with pa.OSFile(str(self.file.path)) as stream:
            for table, uneven in parse(stream, self.separator, self.width, self.skip_lines, self._is_list):
                yield self._checked(self._with_uneven(self._fitted(table), uneven) if uneven else self._fitted(table))
        if table is None:
            yield self.schema.empty_table()

    def _has_quotes(self) -> bool:
        """Below the header."""
        with self._bytes() as data:
            start = max((end.end() for end in islice(LINE_END.finditer(data), self.skip_lines)), default=0)
            return data.find(b'"', start) >= 0

    def _with_uneven(self, table: pa.Table, uneven: list[csv.InvalidRow]) -> pa.Table:
        if any('"' in row.text and LINE_END.search(row.text.encode()) for row in uneven):
            self._check_quotes()
        others = self._fitted(
            padded(uneven, self.separator, max(len(self.schema), *(r.actual_columns for r in uneven)))
        )
        if short := next((row for row in uneven if row.text.strip() and self._is_short(row.actual_columns)), None):
            self._remark_on_short_rows([short.text])
        return interleaved(table, others, [row.number for row in uneven])

    def _fitted(self, table: pa.Table) -> pa.Table:
        """With the header's columns. Cells beyond them must be blank."""
        width = len(self.schema)
        for column in table.columns[width:]:
            if (at := pc.index(pc.equal(pc.utf8_trim_whitespace(column.cast(pa.string())), ""), False).as_py()) >= 0:
                self._check_quotes()
                cells = [column[at].as_py() for column in table.columns]
                raise DataError(
                    f"{self._line_of(cells)} of {self.file.name} has {max(i for i, c in enumerate(cells, 1) if c):,} "
                    f"cells, but the header has {width:,}. Put quotes round any value that holds {self.separator!r}. "
                    "If the separator or the header is another, give separator (--separator) or header_row "
                    "(--header-row)."
                )
        if len(table) and self._is_short(table.num_columns):
            self._remark_on_short_rows([column[0].as_py() for column in table.columns])
        blank = [pa.repeat("", len(table)) for _ in range(table.num_columns, width)]
        return pa.table([*table.columns[:width], *blank], names=self.schema.names)

    def _is_short(self, cells: int) -> bool:
        return any(heading.strip() for heading in self.metadata.header[cells:])

    def _remark_on_short_rows(self, cells: list[str]) -> None:
        if not any(remark.startswith("Short rows") for remark in self.metadata.remarks):
            line = self._line_of(cells, whole=True).lower()
            self.metadata.remarks.append(f"Short rows, as on {line}, were filled with missing values.")

    def _line_of(self, cells: list[str], whole: bool = False) -> str:
        """Arrow counts rows and not lines, so a row is found by its text."""
        between = f'"?{re.escape(self.separator)}"?'
        text = between.join(re.escape(cell).replace('"', '""?') for cell in cells).removesuffix(between)
        with self._bytes() as data:
            found = re.search(('[\r\n]"?' + text + ('"?(?![^\r\n])' if whole else "")).encode(), data)
            start, found = found and found.start(), None
            return "A line" if start is None else f"Line {len(LINE_END.findall(data[: start + 1])) + 1:,}"

    def _checked(self, table: pa.Table) -> pa.Table:
        """A quote that is never closed takes the following lines into one cell, and Arrow does not object."""
        chunks = (chunk for column in table.columns for chunk in column.chunks)
        if any(may_hold(chunk.dictionary if chunk.type == REPEATING else chunk, "\r\n") for chunk in chunks):
            self._check_quotes()
        return table

    def _check_quotes(self) -> None:
        if self._open_quote:
            raise DataError(
                f"Line {self._open_quote:,} of {self.file.name} has a quote that is not closed at the end of its "
                'value. Close it, and write a quote within a value as "".'
            )

    @cached_property
    def _open_quote(self) -> int | None:
        """The first line with a quoted value that runs over a line's end, and does not end with its cell."""
        edge = re.escape(self.separator) + "\r\n"
        quoted_cell = rf'(?<![^{edge}\xbf])"(?:[^"]++|"")*+" *+(?![^{edge}])'  # \xbf ends a byte-order mark
        within_a_cell, closed_on_its_line = rf'(?<=[^{edge}])"', r'"[^"\r\n]*+"'
        sound = rf'(?:[^"]++|{quoted_cell}|{within_a_cell}|{closed_on_its_line})*+'
        with self._bytes() as data:
            end = re.match(sound.encode(), data).end()  # type: ignore[union-attr]
            return None if end == len(data) else len(LINE_END.findall(data[:end])) + 1

    def _head(self, options: ReadOptions) -> bytes:
        """The first rows, or fewer if they are very long. Line ends within quotes and blank lines do not count."""
        wanted, rows, quotes, head = HEAD_ROWS + (options.header_row or 0), 0, 0, bytearray()
        with self.file.path.open(encoding="utf-8-sig", newline="") as text:
            while rows < wanted and len(head) < HEAD_BYTES * (16 if wanted - rows > HEAD_ROWS - 30 else 1):
                if not (line := text.readline(16 * HEAD_BYTES)):
                    break
                head += line.encode()
                quotes += line.count('"')
                rows += quotes % 2 == 0 and not line.isspace()
        start = head[:SAMPLE_BYTES]
        if len(re.findall(b"[\0-\x08\x0e-\x19]", start)) * 50 > len(start):
            raise _not_text(self.file)
        if start.lstrip()[:9].lower().startswith((b"<html", b"<!doctype", b"<?xml", b"<table")):
            raise DataError(f"{self.file.name} is a web page or XML. Open it in a spreadsheet and save it as .xlsx.")
        return bytes(head if head.endswith((b"\r", b"\n")) else head + b"\n")

    def _drop_spaces_before_quotes(self) -> None:
        """To Arrow, a quote opens a value only straight after the separator."""
        spaced = re.compile(f'({re.escape(self.separator)}) +(?="(?!"[^{re.escape(self.separator)}\r\n]))'.encode())
        with self.file.path.open("rb") as lines, (path := self.file.copies.file("unspaced")).open("wb") as copy:
            copy.writelines(spaced.sub(rb"\1", line) for line in lines)
        self.file = replace(self.file, path=path)

    @contextmanager
    def _bytes(self) -> Iterator[Any]:
        with self.file.path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
            yield data

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeError, pa.ArrowInvalid) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise DataError(
                    f"{self.file.name} is not {self.encoding} text throughout. Save it as UTF-8, or name its "
                    "encoding, as in encoding='cp1252' (--encoding cp1252)."
                ) from error
            self._check_quotes()
            raise DataError(f"{self.file.name} has a row of over {BLOCK_BYTES:,} bytes, or is damaged.") from error
        except OSError as error:
            raise DataError(f"Cannot read {self.file.name}: {error.strerror or error}.") from error


def _encoding(file: LocalFile) -> str:
    with file.path.open("rb") as stream:
        # Encodings differ only beyond ASCII, which may first appear far down the file.
        blocks = iter(lambda: stream.read(SAMPLE_BYTES) + stream.readline(SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or 0 in block[:100]), None)
    if sample is None:
        return "utf-8"
    if 0 not in sample:  # not UTF-16. Numbers and repeats would drown the few words that tell
        sample = b"\n".join(cell for cell in dict.fromkeys(re.split(rb"[,;\t\r\n]", sample)) if not cell.isascii())
    import chardet  # slow to import

    found = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise _not_text(file)
    least = LEAST_FOR_BALTIC if found["encoding"] == "cp1257" else LEAST_CONFIDENCE
    return codecs.lookup(found["encoding"]).name if found["confidence"] >= least else "cp1252"


def _not_text(file: LocalFile) -> DataError:
    return DataError(f"{file.name} is damaged, or is not {FORMATS_READ} data.")


def _separator(head: bytes, options: ReadOptions) -> str:
    """The one under which the largest share of rows has one width. A wrong one also breaks rows within quotes."""
    counts = {mark: widths(head, mark) for mark in SEPARATORS if mark.encode() in head}
    agreeing = {
        mark: max(Counter(n for n in own if n > 1).values(), default=0) / max(len(own), 1)
        for mark, own in counts.items()
    }
    best = max(agreeing, key=agreeing.__getitem__, default=None)
    if best is None or not agreeing[best]:
        return NO_SEPARATOR
    if counts[best][0] > 1 or options.header_row:
        return best
    # A first row of one cell is a title, or else the name of the only column, whose values hold commas.
    rows = [row for row in ragged_rows(head, best) if any(row)]
    wide = [at for at, row in enumerate(rows) if len(row) > 1]
    is_rare = not wide or len(wide) * 2 < len(rows) - wide[0] or (len(wide) == 1 and wide[0] > 2)
    has_decimal_commas = all(len(rows[at]) == 2 and all(map(looks_like_data, rows[at])) for at in wide)
    return NO_SEPARATOR if is_rare or (best == "," and has_decimal_commas) else best
