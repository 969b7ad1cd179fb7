"""The dictionary of an SPSS system file. Variables can be added, and its own records are carried over as they are.

No library writes a weight, response sets or attributes. The format is in the PSPP Developers Guide.
"""

import codecs
import re
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count, filterfalse
from pathlib import Path
from typing import Self

import numpy as np

from chaid.io.metadata import ColumnMetadata
from chaid.io.sav.cases import StoredCases, write_deflated
from chaid.io.sav.names import cut

HEADER_BYTES, LAYOUT_AT, CASE_SIZE_AT, WEIGHT_AT, CASES_AT, BIAS_AT = 176, 64, 68, 76, 80, 84
VARIABLE, LABELS, LABELLED, DOCUMENT, EXTENSION, END = 2, 3, 4, 6, 7, 999
MACHINE, FLOATS, DISPLAY, LONG_NAMES, LONG_STRINGS, CASE_COUNT, ENCODING = 3, 4, 11, 13, 14, 16, 20  # extensions
LABEL_BYTES, VALUE_LABEL_BYTES = 255, 120
FORMAT_TYPES = {"A": 1, "F": 5, "TIME": 21, "DATETIME": 22, "SDATE": 39}
MEASURES = {"nominal": 1, "ordinal": 2, "scale": 3}


@dataclass
class Extension:
    subtype: int
    size: int
    data: bytes


class SystemFile:
    def __init__(self, data: bytes, encoding: str | None = None) -> None:
        self.data, self.at = data, HEADER_BYTES
        self.order = "<" if data[LAYOUT_AT] else ">"
        self.bias: float = struct.unpack_from(f"{self.order}d", data, BIAS_AT)[0]
        self.variables: list[bytes] = []  # a record for each element of a case
        self.labels: list[bytes] = []
        self.documents = b""
        self.extensions: list[Extension] = []
        self._read_dictionary()
        self.encoding = codecs.lookup(encoding).name if encoding else self._encoding()
        short_names = [record[24:32].rstrip() for record in self.variables if record[4:8] != b"\xff" * 4]
        self._free_names = filterfalse(set(short_names).__contains__, (b"CHD%d" % number for number in count(1)))
        self._display = self._extension(DISPLAY)
        self._has_display_widths = bool(self._display and len(self._display.data) == 12 * len(short_names))

    @classmethod
    def empty(cls, label: str) -> Self:
        now, largest = datetime.now(), sys.float_info.max
        month = "JanFebMarAprMayJunJulAugSepOctNovDec"[3 * now.month - 3 : 3 * now.month]  # whatever the locale
        texts = f"{now:%d} {month} {now:%y%H:%M:%S}".encode() + cut(label, 64).encode().ljust(64)
        header = struct.pack("<64s5id84s", b"$FL2@(#) SPSS DATA FILE chaid".ljust(64), 2, 0, 1, 0, 0, 100, texts)
        file = cls(header + struct.pack("<6i", EXTENSION, DISPLAY, 4, 0, END, 0), "utf-8")
        file.extensions[:0] = [
            Extension(MACHINE, 4, struct.pack("<8i", 20, 0, 0, -1, 1, 1, 2, 65001)),  # IEEE, little-endian, UTF-8
            Extension(FLOATS, 8, struct.pack("<3d", -largest, largest, -largest)),
        ]
        file.extensions.append(Extension(ENCODING, 1, b"UTF-8"))
        return file

    def cases(self) -> StoredCases:
        compression = struct.unpack_from(f"{self.order}i", self.data, CASE_SIZE_AT + 4)[0]
        return StoredCases(self.data, self.at, compression, self.order)

    def numbers(self, cases: int) -> np.ndarray:
        """A row of values for each numeric variable. pyreadstat takes several times as long."""
        return self.cases().numbers(cases, len(self.variables), self._numeric_elements(), self.bias, self.order)

    def weight_among(self, numeric_names: list[str]) -> str | None:
        """The variable that the file is weighted by."""
        element = struct.unpack_from(f"{self.order}i", self.data, WEIGHT_AT)[0] - 1
        return dict(zip(self._numeric_elements(), numeric_names, strict=False)).get(element)

    def add(self, name: str, width: int, about: ColumnMetadata) -> list[int]:
        """Describe a variable, whose `width` is 0 if it is numeric. Gives the widths of its segments."""
        # Text of over 255 bytes is stored in segments, which count for 252 bytes each but hold 255.
        full = (width - 1) // 252 if width > 255 else 0
        widths, index = [255] * full + [width - 252 * full], len(self.variables) + 1
        short_names = [next(self._free_names) for _ in widths]
        self._append(LONG_NAMES, short_names[0] + b"=" + name.encode(self.encoding))
        if full:
            self._append(LONG_STRINGS, short_names[0] + b"=%05d\0\t" % width)
        for short_name, size in zip(short_names, widths, strict=True):
            self._add_segment(short_name, size, about)
        if about.labels and width <= 8:
            self._add_labels(about.labels, index)
        return widths

    def write(self, path: Path, cases: Iterable[bytes], number: int) -> None:
        """The dictionary, and that number of compressed cases. The suffix .zsav has them deflated too."""
        is_deflated = path.suffix.lower() == ".zsav"
        header = bytearray(self.data[:HEADER_BYTES])
        header[:4] = b"$FL3" if is_deflated else b"$FL2"
        header[CASE_SIZE_AT : CASE_SIZE_AT + 8] = self._packed(len(self.variables), 2 if is_deflated else 1)
        header[CASES_AT:BIAS_AT] = self._packed(number)
        if counted := self._extension(CASE_COUNT):
            counted.data = struct.pack(f"{self.order}qq", 1, number)
        extras = (self._packed(EXTENSION, e.subtype, e.size, len(e.data) // e.size) + e.data for e in self.extensions)
        with path.open("wb") as stream:
            stream.writelines([header, *self.variables, *self.labels, self.documents, *extras, self._packed(END, 0)])
            if is_deflated:
                write_deflated(stream, b"".join(cases), self.bias, self.order)
            else:
                stream.writelines(cases)

    def _numeric_elements(self) -> list[int]:
        """A string takes one element or several, and a number always one."""
        return [at for at, record in enumerate(self.variables) if record[4:8] == bytes(4)]

    def _ints(self, number: int) -> tuple[int, ...]:
        self.at += 4 * number
        return struct.unpack_from(f"{self.order}{number}i", self.data, self.at - 4 * number)

    def _packed(self, *numbers: int) -> bytes:
        return struct.pack(f"{self.order}{len(numbers)}i", *numbers)

    def _read_dictionary(self) -> None:
        while True:
            start, (kind, number) = self.at, self._ints(2)
            if kind == VARIABLE:
                has_label, missing_values, *_ = self._ints(6)
                label_bytes = self._ints(1)[0] if has_label else 0
                self.at += label_bytes + -label_bytes % 4 + 8 * abs(missing_values)
                self.variables.append(self.data[start : self.at])
            elif kind == LABELS:
                for _ in range(number):
                    self.at += 16 + self.data[self.at + 8] // 8 * 8
                self._ints(self._ints(2)[1])
                self.labels.append(self.data[start : self.at])
            elif kind == DOCUMENT:
                self.at += 80 * number
                self.documents += self.data[start : self.at] if number else b""
            elif kind == EXTENSION:
                size, pieces = self._ints(2)
                self.extensions += [Extension(number, size, self.data[self.at : self.at + size * pieces])] * (size > 0)
                self.at += size * pieces
            else:
                return

    def _extension(self, subtype: int) -> Extension | None:
        return next((record for record in self.extensions if record.subtype == subtype), None)

    def _encoding(self) -> str:
        names = [named.data.decode("ascii", "ignore").strip("\0 ")] if (named := self._extension(ENCODING)) else []
        if machine := self._extension(MACHINE):
            page = struct.unpack(f"{self.order}i", machine.data[-4:])[0]
            names.append(f"iso8859-{page - 28590}" if 28590 < page < 28606 else f"cp{page}")
        for name in names:
            with suppress(LookupError):
                return codecs.lookup(name).name
        return "cp1252"  # old files say ASCII whatever they hold

    def _label(self, text: str, size: int) -> bytes:
        if self.encoding != "utf-8":
            text = text.replace("≤", "<=").replace("≥", ">=")
        return cut(text, size, self.encoding).encode(self.encoding)

    def _append(self, subtype: int, entry: bytes) -> None:
        if (record := self._extension(subtype)) is None:
            later = [at for at, other in enumerate(self.extensions) if other.subtype > subtype]
            self.extensions.insert(min(later, default=len(self.extensions)), Extension(subtype, 1, entry))
        else:
            record.data = record.data.removesuffix(b"\t") + b"\t" + entry

    def _add_segment(self, short_name: bytes, width: int, about: ColumnMetadata) -> None:
        kind, size, places = re.findall(r"(\D+)(\d+)\.?(\d*)", f"A{width}" if width else about.format or "F8.2")[0]
        shown = FORMAT_TYPES[kind] << 16 | int(size) << 8 | int(places or 0)
        bounds = [] if width else [end for ends in about.missing_ranges[:1] for end in ends]
        missing = [*bounds, *(code for code in about.missing_codes if not (width or isinstance(code, str)))][:3]
        label = self._label(about.label or "", LABEL_BYTES)
        record = self._packed(VARIABLE, width, bool(label), -len(missing) if bounds else len(missing), shown, shown)
        record += short_name.ljust(8) + (self._packed(len(label)) + label + b" " * (-len(label) % 4) if label else b"")
        self.variables.append(record + struct.pack(f"{self.order}{len(missing)}d", *missing))
        self.variables += [self._packed(VARIABLE, -1, 0, 0, 0, 0) + b" " * 8] * ((width - 1) // 8)
        if self._display:
            columns = [min(max(int(size), 10), 40)] * self._has_display_widths
            self._display.data += self._packed(MEASURES.get(about.measure, 1 if width else 3), *columns, not width)

    def _add_labels(self, labels: dict[float | str, str], index: int) -> None:
        record = self._packed(LABELS, len(labels))
        for code, text in labels.items():
            value = self._label(code, 8).ljust(8) if isinstance(code, str) else struct.pack(f"{self.order}d", code)
            label = self._label(text, VALUE_LABEL_BYTES)
            record += value + bytes([len(label)]) + label.ljust(len(label) // 8 * 8 + 7)
        self.labels.append(record + self._packed(LABELLED, 1, index))
