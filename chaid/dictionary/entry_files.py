"""Entries as people type them, in a dict, a workbook or a CSV file."""

import csv
import io
import math
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, takewhile
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from chaid.dictionary.entry import ROLES, SCALES, Entry
from chaid.dictionary.values import Value, as_text, parsed, plain
from chaid.errors import ChaidError, DataError, SettingError, listed, unknown
from chaid.io.atomic import write_text
from chaid.io.names import folded
from chaid.io.options import ReadOptions
from chaid.io.reader import Reader
from chaid.io.readers.delimited import BLOCK_BYTES
from chaid.io.workbooks import whole_workbook, write_cell_text
from chaid.limits import MAX_CATEGORIES

FIELDS = ("role", "scale", "label", "levels", "missing", "bins", "reason", "question", "wording", "value_labels")
SYNONYMS = {"input": "predictor", "ignore": "excluded", "exclude": "excluded", "none": "excluded", "stratum": "strata"}
SYNONYMS |= {"scale": "continuous", "numeric": "continuous"}
CHECK = "check"  # a file's last column, which shows whether a row is still as it was inferred
NONE = "(none)"  # in a file, where an empty cell would leave the list to be inferred
LONGEST_CELL = 16_000  # within Excel's limit in any script; a longer field goes on under levels_2 and so on
COLUMN_WIDTHS = (18, 11, 11, 34, 48, 30, 12, 36, 22, 60, 30, 11)
MOST_TITLE_ROWS = 5
LINE_POINTS, MOST_LINES = 15, 8
FILLED = 0.9  # of a line, where text wraps between words
FORMULA_START = re.compile(r"'*[=+@\t\r]|'*-(?![\d.]+(?: (?:\||to) .*)?$)")


def entry_of(column: str, given: Any) -> Entry:
    """Check one column's fields."""
    if not isinstance(given, Mapping):
        raise SettingError(f"dictionary[{column!r}] must be a dict such as {{'role': 'excluded'}}, not {given!r}.")
    for field in given:
        if field not in (*FIELDS, "is_inferred"):
            raise SettingError(unknown(f"field (in the dictionary, for column {column!r})", field, FIELDS))
    fields = {name: value for name, value in given.items() if not _is_blank(value)}
    for name, choices in {"role": ROLES, "scale": SCALES}.items():
        if name in fields:
            word = folded(str(fields[name]))
            if (word := SYNONYMS.get(word, word)) not in choices:
                raise SettingError(unknown(f"{name} (in the dictionary, for column {column!r})", fields[name], choices))
            fields[name] = word
    for name in fields.keys() & {"label", "wording", "question", "reason"}:
        fields[name] = as_text(fields[name]).strip()
    for name in fields.keys() & {"levels", "missing"}:
        fields[name] = _values(fields[name])
    if repeated := [level for level, uses in Counter(fields.get("levels", ())).items() if uses > 1]:
        raise SettingError(f"The dictionary lists {listed(repeated)} more than once among the levels of {column!r}.")
    if "bins" in fields:
        fields["bins"] = _bins(column, fields["bins"])
    if "value_labels" in fields:
        fields["value_labels"] = _value_labels(column, fields["value_labels"]) or None
    return Entry(column, **fields)


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else not isinstance(value, Iterable) and bool(pd.isna(value))


def _values(given: Any) -> tuple[Value, ...]:
    if isinstance(given, str):
        return () if given.strip() == NONE else tuple(_split(given))
    pairs = [(value, *plain(value)) for value in (given if isinstance(given, Iterable) else [given])]
    return tuple(as_text(raw) if kind in ("date", "duration") or value in (math.inf, -math.inf) else value
                 for raw, kind, value in pairs)  # fmt: skip


def _split(text: str) -> list[str]:
    """A list is saved with bars between its items. One typed with line breaks, semicolons or commas is read too."""
    unquoted = re.sub(r'"[^"]*"', "", text)
    separator = next((mark for mark in "|\n;," if mark in unquoted), "|")
    item = rf'\s*(?:"((?:[^"]|"")*)"\s*|([^{separator}]*))(?:[{separator}]|\Z)'
    return list(filter(None, (quoted.replace('""', '"') or bare.strip() for quoted, bare in re.findall(item, text))))


def _bins(column: str, given: Any) -> int | tuple[Value, ...] | None:
    number = parsed(given, "number") if isinstance(given, str) else given
    if not isinstance(number, Real):
        return _values(given) or None
    if not (2 <= float(number) <= MAX_CATEGORIES and float(number).is_integer()):
        raise SettingError(
            f"The dictionary's bins for {column!r} must be a whole number from 2 to {MAX_CATEGORIES:,}, or edges "
            f"with a bar after each, such as '18 | 65 |', not {given!r}."
        )
    return int(float(number))


def _value_labels(column: str, given: Any) -> dict[str, str]:
    pairs = given.items() if isinstance(given, Mapping) else [_pair(str(item)) for item in _values(given)]
    labels = {as_text(value): "" if _is_blank(label) else as_text(label).strip() for value, label in pairs}
    if not all(labels.values()):
        raise SettingError(
            f"The dictionary's value_labels for {column!r} need a label for each value, as in "
            f"'1 = Male | 2 = Female', but are {given!r}."
        )
    return labels


def _pair(text: str) -> tuple[str, str]:
    """Of "1 = Male". A value that holds an equals sign is in quotes."""
    found = re.fullmatch(r'(?:"((?:[^"]|"")*)"\s*|([^=]*))=(.*)', text, re.DOTALL)
    return ((found[1] or "").replace('""', '"') or found[2].strip(), found[3]) if found else (text, "")


def _quoted(text: str, marks: str) -> str:
    is_bare = text == text.strip() and text != NONE and not any(map(text.__contains__, marks))
    return text if is_bare else '"' + text.replace('"', '""') + '"'


def cell_text(value: object) -> str:
    if isinstance(value, Mapping):
        value = tuple(" = ".join([_quoted(text, '="'), label]) for text, label in value.items())
    if not isinstance(value, tuple):
        return "" if value is None else str(value)
    marks = '|"\n' if len(value) > 1 else '|"\n;,'
    return " | ".join(_quoted(str(item), marks) for item in value)


def _cells(entry: Entry) -> dict[str, str]:
    """By heading."""
    fields = {"column": entry.column} | {field: cell_text(getattr(entry, field)) for field in FIELDS}
    if isinstance(entry.bins, tuple) and len(entry.bins) == 1:
        fields["bins"] += " |"  # one edge, and not a number of bins
    fields[CHECK] = _checksum(fields) if entry.is_inferred else ""
    return {
        _heading(field, part): text[start : start + LONGEST_CELL]
        for field, text in fields.items()
        for part, start in enumerate(range(0, len(text), LONGEST_CELL), 1)
    }


def _heading(field: str, part: int) -> str:
    return f"{field}_{part}" if part > 1 else field


def _checksum(cells: Mapping[str, Any]) -> str:
    """Of the cells that say what a column is. The letter keeps a spreadsheet from taking it for a number."""
    deciding = (cells.get(field) for field in ("column", "role", "scale", "levels"))
    text = "\n".join("" if _is_blank(cell) else as_text(cell).strip() for cell in deciding)
    return f"k{zlib.crc32(text.encode()):08x}"


def write_entries(entries: Sequence[Entry], path: str | os.PathLike[str]) -> None:
    cells = list(map(_cells, entries))
    headings = list(dict.fromkeys(chain(["column", *FIELDS, CHECK], *cells)))
    rows = [headings, *([row.get(heading, "") for heading in headings] for row in cells)]
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        _write_workbook(rows, path)
    elif suffix == ".csv":
        for row in rows:
            if sum(len(cell.encode()) for cell in row) > BLOCK_BYTES // 2:
                raise DataError(f"The row for column {row[0]!r} is too long for a CSV file. Save it as .xlsx.")
        text = io.StringIO()
        # An apostrophe keeps a spreadsheet from running a label as a formula, and the mark tells it the encoding.
        safe = [["'" + cell if FORMULA_START.match(cell) else cell for cell in row] for row in rows]
        csv.writer(text, lineterminator="\n").writerows(safe)
        write_text(path, "\ufeff" + text.getvalue())
    else:
        raise SettingError(f"A dictionary is saved as .xlsx or .csv, not as {os.fspath(path)!r}.")


def _write_workbook(rows: list[list[str]], path: str | os.PathLike[str]) -> None:
    with whole_workbook(path) as book:
        sheet = book.add_worksheet("Dictionary")
        # As text, so that Excel does not turn a level such as 1-2 into a date.
        body = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        head = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF1F4"})
        for at, width in enumerate(COLUMN_WIDTHS):
            sheet.set_column(at, at, width, body, {"hidden": rows[0][at] == CHECK})
        for number, row in enumerate(rows):
            lines = (math.ceil(len(cell) / (FILLED * width)) for cell, width in zip(row, COLUMN_WIDTHS, strict=False))
            sheet.set_row(number, LINE_POINTS * min(max(lines), MOST_LINES) + 3)  # not every program fits them itself
            for at, cell in enumerate(row):
                if cell:
                    write_cell_text(sheet, number, at, cell, body if number else head)
        for at, choices in enumerate([ROLES, SCALES], 1):
            sheet.data_validation(1, at, len(rows), at, {"validate": "list", "source": list(choices)})
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)


def read_entries(path: str | os.PathLike[str]) -> list[Entry]:
    """Further columns, such as the analyst's own notes, are passed over."""
    table, is_csv = _table(path)
    headings = _by_heading(table.column_names)

    def unescaped(cell: Any) -> Any:
        is_escaped = is_csv and isinstance(cell, str) and cell.startswith("'") and FORMULA_START.match(cell)
        return cell[1:] if is_escaped else cell

    def joined(row: Mapping[str, Any], names: list[str]) -> Any:
        first, *rest = (unescaped(row[name]) for name in names)
        return "".join(as_text(cell) for cell in (first, *rest) if cell) if any(rest) else first

    parts = {
        field: list(takewhile(bool, (headings.get(_heading(field, part), "") for part in count(1))))
        for field in ("column", *FIELDS)
    }
    entries = []
    for row in table.to_pylist():
        fields = {field: joined(row, names) for field, names in parts.items() if names}
        fields["is_inferred"] = CHECK in headings and row[headings[CHECK]] == _checksum(fields)
        if not _is_blank(column := fields.pop("column")):
            entries.append(entry_of(as_text(column), fields))
    return entries


def _by_heading(names: Iterable[str]) -> dict[str, str]:
    return {folded(name).replace(" ", "_"): name for name in names}


def _table(path: str | os.PathLike[str]) -> tuple[pa.Table, bool]:
    """The rows under the headings, which may have a title above them, and whether the file is a CSV."""
    faults = []
    for header_row in range(1, MOST_TITLE_ROWS + 2):
        try:
            reader = Reader(path, ReadOptions(header_row=header_row))
        except ChaidError as error:
            faults.append(error)
            continue
        with reader:
            headings = _by_heading(reader.metadata.names)
            if "column" in headings and headings.keys() & set(FIELDS):
                return reader.table(), reader.metadata.format == "csv"
    if len(faults) > MOST_TITLE_ROWS:
        raise faults[0]
    raise DataError(
        f"{os.fspath(path)} is not a data dictionary: it needs the headings 'column' and some of {listed(FIELDS)}. "
        "Write one with chaid.describe(...).save, or chaid describe --out."
    )
