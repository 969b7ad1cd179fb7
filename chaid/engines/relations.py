"""A DuckDB relation as a source. Its query runs once, so the tree is that of the rows at one moment."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from chaid.engines.batches import Batch, Columns, ColumnType, compact, numbered, regrouped, types_of
from chaid.engines.budget import Budget
from chaid.engines.local import LocalBatches
from chaid.errors import DataError

NAME = "The DuckDB relation"


@dataclass(frozen=True)
class RelationSource:
    relation: Any
    budget: Budget

    @property
    def names(self) -> list[str]:
        return list(self.relation.columns)

    def load(self, names: Sequence[str]) -> Columns:
        types: dict[str, ColumnType] = {}

        def read(_: object) -> Iterator[Batch]:
            for batch in numbered(_in_background(self._tables(names), self._interrupt)):
                if not types:
                    types.update(types_of(compact(Batch(0, batch.table[:1])).table) | _enums(batch.table))
                yield batch

        batches = LocalBatches(NAME, read, self.budget.threads).map(compact).stored()
        return Columns(batches, types or dict.fromkeys(names, pa.float64()))

    def _tables(self, names: Sequence[str]) -> Generator[pa.Table]:
        rows = self.budget.rows(len(names))
        # By position, since DuckDB ignores the letter case of names.
        positions = {name: position for position, name in enumerate(self.names, 1)}
        try:
            chosen = self.relation.project(", ".join(f"#{positions[name]} AS c{positions[name]}" for name in names))
            with chosen.arrow(rows) as reader:
                yield from regrouped((pa.table(batch.columns, list(names)) for batch in reader), rows)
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


def _enums(table: pa.Table) -> dict[str, ColumnType]:
    """An ENUM keeps its order, but is nominal unless `scales` says otherwise: every categorical becomes one."""
    return {
        name: pd.CategoricalDtype(column.chunk(0).dictionary.to_pylist())
        for name, column in zip(table.column_names, table.columns, strict=True)
        if pa.types.is_dictionary(column.type)
    }
