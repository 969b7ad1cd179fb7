"""Files as a source of batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from threading import Lock
from typing import Any

import pyarrow as pa

from chaid.dictionary.files import ModelFrames, file_frame
from chaid.dictionary.frames import Frame
from chaid.dictionary.variable import Variable
from chaid.engines.batches import Batch, Batches, compact, numbered
from chaid.engines.budget import Budget
from chaid.engines.local import LocalBatches
from chaid.io.metadata import RawBatch
from chaid.io.reader import Reader
from chaid.io.text import is_text

OUTLINE_ROWS = 5000


@dataclass(frozen=True)
class FileSource:
    reader: Reader
    budget: Budget

    @property
    def paths(self) -> list[Path]:
        return self.reader.paths

    @cached_property
    def outline(self) -> Frame:
        return self._frame(self._head)

    def frame(self, names: Sequence[str]) -> Frame:
        return self._frame(self.reader.table(names))

    def load(self, names: Sequence[str]) -> Batches:
        types = [self._head[self.outline.name_of(name)].type for name in names]
        read = partial(self._read, names, self.budget.rows(types))
        batches = LocalBatches(self.reader.name, read, self.budget.threads, self.reader.check_unchanged).map(compact)
        # Text is slow to read and small to store. Parquet's numbers are as quick to read again as a copy of them.
        return batches.stored() if sum(map(is_text, types)) >= 0.75 * len(names) else batches

    @cached_property
    def _head(self) -> pa.Table:
        if (table := next(self.reader.tables(rows=OUTLINE_ROWS), None)) is None:
            raise self.reader.no_rows()
        return table

    def _frame(self, table: pa.Table) -> Frame:
        return file_frame(RawBatch(table, self.reader.metadata), self.reader.options)

    def _read(self, loaded: Sequence[str], rows: int, wanted: Sequence[str] | None) -> Iterator[Batch]:
        # Batches are of one size whatever is wanted, so that sums round alike.
        names = list(dict.fromkeys(wanted or loaded))
        stored = list(map(self.outline.name_of, names))  # a model may have them in another letter case
        tables = self.reader.tables(stored, rows)
        return numbered(table.select(stored).rename_columns(names) for table in tables)


class ModelColumns:
    """Reads batches for a model's variables, as scoring does: by the file's own decimal mark, dates and labels."""

    def __init__(self, source: FileSource, variables: Sequence[Variable]) -> None:
        self.outline, reader = source.outline, source.reader
        self.metadata = reader.metadata
        self.frames = {v.column: ModelFrames([v], reader.options, reader.batches) for v in reversed(variables)}
        self.lock = Lock()

    def __call__(self, table: pa.Table) -> Frame:
        @cache
        def column(at: int) -> Any:
            if (name := table.column_names[at]) not in self.frames:
                return table.column(at)
            raw = RawBatch(pa.table({self.outline.name_of(name): table.column(at)}), self.metadata)
            with self.lock:
                return self.frames[name].frame(raw).column(name)

        return Frame(table.column_names, len(table), column)

    def finish(self) -> None:
        for frames in self.frames.values():
            frames.finish()
