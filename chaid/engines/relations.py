"""A DuckDB relation as a source. Its query runs once, so the tree is that of the rows at one moment."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from chaid.dictionary.frames import Frame
from chaid.engines.batches import Batch, Batches, compact, no_rows, numbered
from chaid.engines.budget import Budget
from chaid.engines.local import LocalBatches
from chaid.errors import DataError
from chaid.io.joining import concatenated, regrouped

NAME = "The DuckDB relation"
FETCHED_ROWS = 100_000  # at a time; DuckDB copies more often while it fills a larger batch


@dataclass(frozen=True)
class RelationSource:
    relation: Any
    budget: Budget
    paths: list[Path] = field(default_factory=list)

    @cached_property
    def outline(self) -> Frame:
        names = list(self.relation.columns)
        return self._frame(pa.table([pa.nulls(0)] * len(names), names))

    def frame(self, names: Sequence[str]) -> Frame:
        tables = [compact(batch).table for batch in self._read(names)]
        if not tables:
            raise no_rows(NAME)
        return self._frame(concatenated(tables))

    def load(self, names: Sequence[str]) -> Batches:
        return LocalBatches(NAME, lambda _: self._read(names), self.budget.threads).map(compact).stored()

    def _frame(self, table: pa.Table) -> Frame:
        """An ENUM keeps its order, as an unordered categorical: it is nominal unless `scales` says otherwise."""
        kinds = dict(zip(self.relation.columns, self.relation.types, strict=True))

        def column(position: int) -> Any:
            cells, kind = table.column(position), kinds[table.column_names[position]]
            return pd.Categorical(cells.to_pylist(), kind.children[0][1]) if kind.id == "enum" else cells

        return Frame(table.column_names, len(table), column)

    def _read(self, names: Sequence[str]) -> Iterator[Batch]:
        rows = self.budget.rows([pa.string()] * len(names))
        tables = _in_background(self._tables(names, min(rows, FETCHED_ROWS)), self._interrupt)
        return numbered(regrouped(tables, rows))

    def _tables(self, names: Sequence[str], rows: int) -> Generator[pa.Table]:
        # By position, since DuckDB ignores the letter case of names.
        positions = {name: position for position, name in enumerate(self.relation.columns, 1)}
        try:
            chosen = self.relation.project(", ".join(f"#{positions[name]} AS c{positions[name]}" for name in names))
            fetch = getattr(chosen, "to_arrow_reader", None) or chosen.fetch_arrow_reader  # its name before DuckDB 1.5
            with fetch(rows) as reader:
                yield from (pa.table(batch.columns, list(names)) for batch in reader)
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise DataError(f"Cannot read the DuckDB relation: {reason}") from error

    def _interrupt(self) -> None:
        # A relation has no public way to its connection. Without this one, the query runs on to its next batch.
        with suppress(AttributeError, duckdb.Error):
            self.relation._con.interrupt()


def _in_background(tables: Generator[pa.Table], interrupt: Callable[[], None]) -> Iterator[pa.Table]:
    """Wait for each table here while another thread fetches it, because DuckDB can be deaf to Ctrl-C for long."""

    def fetch(result: Future[pa.Table | None]) -> None:
        try:
            result.set_result(next(tables, None))
        except Exception as error:
            result.set_exception(error)

    while True:
        result: Future[pa.Table | None] = Future()
        fetcher = threading.Thread(target=fetch, args=[result], daemon=True)
        try:
            fetcher.start()
            table = result.result()
        except KeyboardInterrupt:
            interrupt()
            wait([result], timeout=2)
            raise
        if table is None:
            return
        yield table
