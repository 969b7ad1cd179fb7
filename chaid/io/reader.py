"""The one reader: any file, or several, as batches of raw cells. A small file is one batch."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from chaid.errors import DataError, SettingError, unknown
from chaid.io.files import LocalFile
from chaid.io.joining import check_alike, common_type, concatenated, regrouped, widened
from chaid.io.metadata import RawBatch
from chaid.io.names import Names
from chaid.io.options import ReadOptions, as_list
from chaid.io.paths import file_stamp, find_files, is_file_source, is_one_file, is_path, partition_columns
from chaid.io.readers.part import FilePart
from chaid.io.text import is_text
from chaid.io.tidying import classify_rows, is_data_column

BATCH_CELLS = 1 << 21
# About how many bytes a fit in memory takes, for a byte of CSV and for a cell of Parquet.
CSV_BYTES, CELL_BYTES = 5, 24


class Reader:
    """Reads a path, a glob, a folder, a list of those, "-" or an open file, any number of times."""

    def __init__(self, source: Any, options: ReadOptions | None = None) -> None:
        self.options = options or ReadOptions()
        if not (is_file_source(source) or isinstance(source, LocalFile)):
            if isinstance(source, list | tuple) and not source:
                raise DataError("The list of files is empty.")
            raise SettingError(f"Give a file's path, '-' or an open file to read, not a {type(source).__name__}.")
        given = list(source) if isinstance(source, list | tuple) else [source]
        self._sources = given if is_one_file(source) else find_files(given)
        self.paths = [Path(each).expanduser().absolute() for each in self._sources if is_path(each) and each != "-"]
        self._stamps = list(map(file_stamp, self.paths))
        self._file = source if isinstance(source, LocalFile) else LocalFile.of(self._sources[0])
        self._owns_file = self._file is not source
        self.name = self._file.name if is_one_file(source) else ", ".join(map(os.fspath, given[:3]))

        self._parts = {0: _open(self._file, self.options)}
        first = self._parts[0].metadata
        partitions = {} if is_one_file(source) else partition_columns(self._sources)
        self._partitions = {name: values for name, values in partitions.items() if name not in first.names}
        names, header = ([*own, *self._partitions] for own in (first.names, first.header))
        self.metadata = replace(first, names=names, header=header, path=self._file.path, remarks=list(first.remarks))
        self._types = self._common_types() if len(self._sources) > 1 and first.format != "csv" else {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._owns_file:
            self._file.copies.close()

    @cached_property
    def names(self) -> list[str]:
        """The columns that hold data."""
        return self._data_columns(lambda: self.tables(self.metadata.names))

    def table(self, columns: Iterable[str] | None = None) -> pa.Table:
        """The rows of data, at once. Text that repeats may be dictionary-encoded."""
        names = [*self.metadata.names, *self.metadata.questions] if columns is None else self._stored(columns)
        table = concatenated([_data(batch, names) for batch in self._batches(names, None, True)])
        if not len(table):
            raise self.no_rows()
        if columns is None:
            self.names = self._data_columns(lambda: [table])
        return table.select(self.names) if columns is None else table

    def tables(self, columns: Iterable[str] | None = None, rows: int | None = None) -> Iterator[pa.Table]:
        """The same in batches of about `rows` rows, none of them empty."""
        names = self.names if columns is None else self._stored(columns)
        rows = rows or _batch_rows(names)
        return regrouped((_data(batch, names) for batch in self._batches(names, rows, True)), rows)

    def batches(self, rows: int | None = None) -> Iterator[RawBatch]:
        """Every column, and every row under the header, with the file's own types. There is at least one batch."""
        names = self.metadata.names
        for batch in self._batches(names, rows or _batch_rows(names), False):
            yield replace(batch, table=batch.table.select(names))

    @property
    def bytes_in_memory(self) -> int:
        """About what a fit on all the rows at once takes. 0 for formats that are in memory already."""
        size = self._file.path.stat().st_size
        cost = {"csv": CSV_BYTES * size, "parquet": CSV_BYTES * size}.get(self.metadata.format, 0)
        cost = max(cost, getattr(self._parts[0], "rows", 0) * len(self.metadata.names) * CELL_BYTES)
        sizes = [stamp[0] if stamp else 0 for stamp in self._stamps]
        return cost * sum(sizes) // sizes[0] if len(sizes) > 1 and sizes[0] else cost

    def no_rows(self) -> DataError:
        """The remarks say why, where all rows were skipped."""
        return DataError(" ".join([f"{self.name} has column names, but no rows.", *self.metadata.remarks]))

    def check_unchanged(self) -> None:
        for path, stamp in zip(self.paths, self._stamps, strict=True):
            if stamp and file_stamp(path) != stamp:
                raise DataError(
                    f"{path} changed between two passes over its rows, so their sums would not agree. "
                    "Use a copy that nothing writes to."
                )

    def _part(self, at: int) -> FilePart:
        if at in self._parts:
            return self._parts[at]
        part = _open(LocalFile.of(self._sources[at]), self.options)
        check_alike(self._parts[0].metadata, self._file.name, part.metadata, self._sources[at])
        if part.metadata.format not in ("csv", "parquet"):  # these are opened anew, so that few copies are on disk
            self._parts[at] = part
        return part

    def _common_types(self) -> dict[str, pa.DataType]:
        files: dict[str, dict[pa.DataType, str]] = {}
        for at, path in enumerate(self._sources):
            for field in self._part(at).schema:
                files.setdefault(field.name, {}).setdefault(field.type, path)
        return {name: common_type(name, kinds) for name, kinds in files.items() if len(kinds) > 1}

    def _batches(self, names: Sequence[str], rows: int | None, encoded: bool) -> Iterator[RawBatch]:
        """They hold at least the columns named."""
        own = [name for name in names if name not in self._partitions] or self.metadata.names[:1]
        for at, source in enumerate(self._sources):
            part = self._part(at)
            read = partial(part.tables, own, rows, encoded)
            for table, kinds in classify_rows(read, part.metadata):
                for name in self._types.keys() & table.column_names:
                    if not (encoded and is_text(table[name].type)):
                        column = widened(table[name], self._types[name], name, source)
                        table = table.set_column(table.column_names.index(name), name, column)
                for name, values in self._partitions.items():
                    table = table.append_column(name, pa.repeat(values[at], len(table)))
                yield RawBatch(table, self.metadata, part.mixed, kinds, part.file.path)
            self.metadata.remarks[:] = dict.fromkeys([*self.metadata.remarks, *part.metadata.remarks])

    def _stored(self, columns: Iterable[str]) -> list[str]:
        """The file's names for some columns, which may differ in letter case or spacing."""
        choices = [*self.metadata.names, *self.metadata.questions]
        known = Names(choices)
        found = {name: known.find(name) for name in as_list(columns)}
        for name in (name for name, stored in found.items() if stored is None):
            raise SettingError(unknown("column", name, choices))
        return list(dict.fromkeys(filter(None, found.values())))

    def _data_columns(self, read: Callable[[], Iterable[pa.Table]]) -> list[str]:
        """Without the columns that have no heading and no data. A question takes the place of its answers' columns."""
        metadata = replace(self.metadata, remarks=[])
        headings = dict(zip(metadata.names, metadata.header, strict=True))
        left_out = {name for name, heading in headings.items() if not heading.strip()}
        for table in read() if left_out and metadata.is_sheet else ():
            if not (left_out := {name for name in left_out if not is_data_column(name, table, metadata)}):
                break
        if metadata.names[0] in left_out:
            self.metadata.remarks[:] = dict.fromkeys([*self.metadata.remarks, *metadata.remarks])
        question_of = {name: question for question, names in metadata.questions.items() for name in names}
        names = (question_of.get(name, name) for name in metadata.names if name in question_of or name not in left_out)
        return list(dict.fromkeys(names))


def opener(source: Any) -> Callable[[ReadOptions], Reader]:
    """To open one source with several sets of options, although a stream can be read only once."""
    is_stream = source == "-" or (is_file_source(source) and is_one_file(source) and not is_path(source))
    return partial(Reader, LocalFile.of(source) if is_stream else source)


def _open(file: LocalFile, options: ReadOptions) -> FilePart:
    """Each format's library is slow to import, so only one is."""
    if options.sheet is not None and file.format != "excel":
        raise SettingError(f"{file.name} is no workbook, so it has no sheet {options.sheet!r}.")
    if file.format == "csv":
        from chaid.io.readers.delimited import DelimitedPart

        return DelimitedPart(file, options)
    if file.format == "parquet":
        from chaid.io.readers.parquet import ParquetPart

        return ParquetPart(file)
    if file.format == "excel":
        from chaid.io.readers.excel import read_excel

        return read_excel(file, options)
    from chaid.io.readers.labelled import read_labelled

    return read_labelled(file, options)


def _data(batch: RawBatch, names: Sequence[str]) -> pa.Table:
    table = batch.cells.select(names)
    return table if batch.is_data is None else table.filter(batch.is_data)


def _batch_rows(names: Sequence[str]) -> int:
    return max(1024, BATCH_CELLS // max(len(names), 16))
