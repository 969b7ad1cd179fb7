"""A file as a pandas frame of values."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from chaid.compiled import in_threads
from chaid.dictionary.columns import Categories, Numbers
from chaid.dictionary.files.cells import read_column
from chaid.dictionary.frames import codes_name
from chaid.dictionary.notes import ATTRIBUTE, FILE, Notes
from chaid.dictionary.origin import Origin
from chaid.dictionary.parsing import Parsed
from chaid.dictionary.values import Value, native
from chaid.io.files import Source
from chaid.io.options import Missing, ReadOptions
from chaid.io.reader import Reader

THREADED_ROWS = 50_000  # with fewer, Python's own work outweighs what threads can share
FEW_LEVELS = 100
LARGEST_EXACT = 2**53


def read_table(
    source: Source,
    *,
    sheet: str | int | None = None,
    missing: Missing = None,
    text: Collection[str] = (),
    columns: Iterable[str] | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
) -> pd.DataFrame:
    """Read CSV, Excel, Parquet, SPSS, Stata or SAS data. Labels and remarks are in `frame.attrs["chaid"]`.

    Args:
        source: A path, "-" for standard input, or an open file. It may be compressed.
        sheet: A sheet's name, or its number from 1. By default, the first that holds a table.
        missing: Codes that mean missing, as a list for all columns or a mapping from column to list.
        text: Columns to keep as text, whatever they look like.
        columns: The columns to read. By default, all.
        day_first: Whether 01/02/2024 is 1 February, where the file does not show it.
        decimal: "." or ",", where the file does not show which 1.234 has.
        encoding: The encoding, where the one that is found is wrong.
        separator: The separator, where the one that is found is wrong.
        header_row: The row of column names, counted from 1, or 0 if there is none.
    """
    options = ReadOptions(sheet, missing, text, day_first, decimal, encoding, separator, header_row)
    with Reader(source, options) as reader:
        table = reader.table(columns)
    options.check_names(dict.fromkeys([*reader.metadata.names, *table.column_names]))
    origin, names = Origin(reader.metadata, options), table.column_names

    def read(name: str) -> Parsed:
        return read_column(name, table[name], origin, options.missing_in(name))

    effort = 10 * len(table) * len(names) if len(table) >= THREADED_ROWS else 0
    parsed = dict(zip(names, in_threads(read, names, effort), strict=True))
    values = {
        name: _simplest(_pandas_values(column.values, column.notes.get("codes", ()))) for name, column in parsed.items()
    }
    frame = pd.DataFrame(values, index=pd.RangeIndex(len(table)), copy=False)
    known = origin.notes()
    notes = {name: known.get(name, {}) | parsed[name].notes for name in names} | {FILE: known.get(FILE, {})}
    frame.attrs[ATTRIBUTE] = Notes({name: said for name, said in notes.items() if said})
    return frame


def _pandas_values(values: Any, stored: Iterable[tuple[Value, Value]]) -> Any:
    if isinstance(values, Categories):
        if values.kind == "text" and values.declared and len(set(values.levels)) == len(values.levels):
            make = _shared_type if len(values.levels) <= FEW_LEVELS else _categorical_type
            dtype = make(tuple(values.levels), values.ordered, tuple(stored))
            return pd.Categorical.from_codes(values.codes, dtype=dtype, validate=False)
        levels = [native(level, values.kind) for level in values.levels]
        if values.kind == "boolean":
            return pd.array(levels, "boolean").take(values.codes, allow_fill=True)
        distinct = pd.Index(levels).unique()
        codes = np.append(distinct.get_indexer(levels), -1)[values.codes]
        return pd.Categorical.from_codes(codes, distinct, values.ordered)
    if not isinstance(values, Numbers):
        return values
    numbers, absent = values.values, np.zeros(len(values), bool) if values.missing is None else values.missing
    if values.kind != "number":
        unit = "datetime64[us]" if values.kind == "date" else "timedelta64[us]"
        return np.where(absent, np.iinfo(np.int64).min, numbers).view(unit)
    if numbers.dtype.kind != "f" and max(-int(numbers.min(initial=0)), int(numbers.max(initial=0))) > LARGEST_EXACT:
        return pd.arrays.IntegerArray(numbers.copy(), absent) if absent.any() else numbers.copy()
    return values.floats().copy()


def _categorical_type(
    levels: tuple[Value, ...], ordered: bool, stored: tuple[tuple[Value, Value], ...]
) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(levels, dtype=str, name=codes_name(stored) if stored else None), ordered)


_shared_type = lru_cache(256)(_categorical_type)  # a survey's columns share a few lists, and pandas checks each slowly


def _simplest(values: Any) -> Any:
    """Whole numbers and truth values take their plain types where none is missing."""
    if values.dtype == "boolean" and not values.isna().any():
        return values.to_numpy(bool)
    if values.dtype == np.float64 and (np.abs(values) <= LARGEST_EXACT).all() and (values == np.floor(values)).all():
        return values.astype(np.int64)
    return values
