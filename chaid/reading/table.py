"""Read a file whole to grow a tree, or in batches to score it."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from chaid.errors import DataError, SettingError, unknown
from chaid.notes import ATTRIBUTE, FILE, Notes
from chaid.reading.columns import Cells, needs_rule, read_column
from chaid.reading.delimited import open_delimited
from chaid.reading.excel import open_excel
from chaid.reading.options import Missing, ReadOptions, as_list
from chaid.reading.raw import Opened, Origin, Raw
from chaid.reading.sources import LocalFile, Source, local_file
from chaid.reading.statistical import open_statistical
from chaid.reading.tidying import data_rows, is_data_column
from chaid.reading.values import Ambiguous, Habits, Meaning, Rule, decide

_THREADED_ROWS = 50_000


@dataclass
class Batch:
    raw: Raw  # every column, as the file has it
    frame: pd.DataFrame  # the columns asked for, interpreted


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
    """Read CSV, Excel, Parquet, SPSS or Stata data. Labels and remarks are in `frame.attrs["chaid"]`.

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
        header_row: The row of column names, counted from 1, where the one that is found is wrong.
    """
    options = ReadOptions(sheet, missing, text, day_first, decimal, encoding, separator, header_row)
    with local_file(source) as file:
        opened = _open(file, options)
        origin = opened.origin
        names = origin.names if columns is None else _chosen(columns, origin, SettingError)
        options.check_names(dict.fromkeys(origin.names))
        table = data_rows(opened.whole(names))
    if not len(table):
        raise DataError(f"{file.name} has column names, but no rows.")
    if columns is None:
        headings = zip(origin.names, origin.header, strict=True)
        names = [name for name, heading in headings if is_data_column(name, heading, table, origin)]
    meanings = _read_columns(table, names, origin, options, {})
    for meaning in meanings.values():
        meaning.values = _simplest(meaning.values)
    return _frame(meanings, len(table), origin)


def read_batches(source: Source, *, columns: Iterable[str], **settings: Any) -> Iterator[Batch]:
    """Read a file to score it, with the settings of `read_table`. There is at least one batch.

    CSV and Parquet come in batches of bounded size, and a column is read by the same rule in all of them.
    `text` and `missing` may name columns that the file lacks.
    """
    options = ReadOptions(**settings)
    with local_file(source) as file:
        opened = _open(file, options)
        names = _chosen(columns, opened.origin, DataError)
        if isinstance(source, str | os.PathLike) and source != "-":
            opened.origin.path = Path(source).expanduser()
        rules: dict[str, Rule] = {}
        batches = opened.batches()
        start = list(islice(batches, 2))
        all_batches = opened.batches if len(start) > 1 else start.copy
        for raw in chain(start, batches):
            for name in names:
                if needs_rule(name, raw.table[name].type, raw.origin, options):
                    rules[name] = _rule_so_far(name, raw, rules.get(name), all_batches, options)
            meanings = _read_columns(raw.table, names, raw.origin, options, rules)
            yield Batch(raw, _frame(meanings, len(raw.table), raw.origin))


def _open(file: LocalFile, options: ReadOptions) -> Opened:
    if options.sheet is not None and file.format != "excel":
        raise SettingError(f"{file.name} is no workbook, so it has no sheet {options.sheet!r}.")
    if file.format == "parquet":
        from chaid.reading.parquet import open_parquet  # slow to import

        return open_parquet(file, options)
    return {"csv": open_delimited, "excel": open_excel}.get(file.format, open_statistical)(file, options)


def _chosen(columns: Iterable[str], origin: Origin, error: type[Exception]) -> list[str]:
    names, known = list(dict.fromkeys(as_list(columns))), set(origin.names)
    for name in names:
        if name not in known:
            raise error(unknown("column", name, origin.names))
    return names


def _rule_so_far(
    name: str, raw: Raw, earlier: Rule | None, all_batches: Callable[[], Iterable[Raw]], options: ReadOptions
) -> Rule:
    """Keep what earlier batches settled, and settle what this one is the first to need."""
    if earlier and earlier.is_settled:
        return earlier
    kind = earlier.kind if earlier and earlier.kind != "empty" else None

    def rule_of(batch: Raw, habits: Habits) -> Rule:
        cells = Cells.of(batch.table[name])
        return decide(name, cells.values, cells.counts, habits, options.missing_in(name), kind)

    values_alone = Habits(customary=False)
    with suppress(Ambiguous):
        return rule_of(raw, values_alone)
    for other in all_batches():  # a value further down may tell
        with suppress(Ambiguous):
            rule = rule_of(other, values_alone)
            if rule.kind in ("number", "date") and rule.is_settled:
                return rule
    return rule_of(raw, raw.origin.habits)


def _read_columns(
    table: pa.Table, names: list[str], origin: Origin, options: ReadOptions, rules: dict[str, Rule]
) -> dict[str, Meaning]:
    def read(name: str) -> Meaning:
        return read_column(name, table[name], origin, options, rules.get(name))

    if len(table) < _THREADED_ROWS:
        return {name: read(name) for name in names}
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return dict(zip(names, pool.map(read, names), strict=True))


def _simplest(values: Any) -> Any:
    """Whole numbers and truth values take their plain types where none is missing."""
    if values.dtype == "boolean" and not values.isna().any():
        return values.to_numpy(bool)
    if values.dtype == np.float64 and (np.abs(values) <= 2**53).all() and (values == np.floor(values)).all():
        return values.astype(np.int64)
    return values


def _frame(meanings: dict[str, Meaning], rows: int, origin: Origin) -> pd.DataFrame:
    frame = pd.DataFrame({name: m.values for name, m in meanings.items()}, index=pd.RangeIndex(rows), copy=False)
    notes = Notes({name: meaning.notes for name, meaning in meanings.items() if meaning.notes})
    if origin.remarks:
        notes[FILE] = {"remarks": list(dict.fromkeys(origin.remarks))}
    frame.attrs[ATTRIBUTE] = notes
    return frame
