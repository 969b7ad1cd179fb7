"""What a source must offer: its columns in batches, which are only ever summed up."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import pyarrow as pa

from chaid.dictionary.frames import Frame, as_column
from chaid.errors import DataError
from chaid.io.text import is_text

Summary = TypeVar("Summary")


class Batch(NamedTuple):
    start: int  # the position of its first row in the source
    table: pa.Table


class Batches(Protocol):
    """The functions given may run in other threads or processes. Where one returns None, the batch is skipped."""

    def map(self, change: Callable[[Any], Any]) -> "Batches":
        """Each batch changed, anew in every pass."""
        ...

    def stored(self) -> "Batches":
        """The same batches, worked out by the first pass and held on disk for as long as the result is in use."""
        ...

    def fold(
        self,
        summarise: Callable[[Any], Summary | None],
        merge: Callable[[Summary, Summary], Summary],
        columns: Sequence[str] | None = None,
        in_order: bool = False,
    ) -> Summary:
        """One pass, which merges the batches' summaries in a fixed order. Only `columns` need be read.

        With `in_order`, each row must have the position that it had in the first pass.
        """
        ...


class BatchedSource(Protocol):
    @property
    def outline(self) -> Frame:
        """The columns' names and what the source says about them. It need not hold any row."""
        ...

    @property
    def paths(self) -> list[Path]: ...

    def load(self, names: Sequence[str]) -> Batches: ...

    def frame(self, names: Sequence[str]) -> Frame:
        """Some columns of all the rows, in memory."""
        ...


def added(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """Summaries by name, of which either side may lack some."""
    return {**first, **{name: first[name] + more if name in first else more for name, more in second.items()}}


def numbered(tables: Iterable[pa.Table], start: int = 0) -> Iterator[Batch]:
    for table in tables:
        yield Batch(start, table)
        start += len(table)


def one_array(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def compact(batch: Batch) -> Batch:
    """The same values, small to store, and in types that Arrow can count."""
    names = batch.table.column_names
    return Batch(batch.start, pa.table([_compact(batch.table[name], name) for name in names], names))


def _compact(column: pa.ChunkedArray, name: str) -> pa.Array:
    kind = column.type
    if is_text(kind) or pa.types.is_dictionary(kind):
        return _dictionary_encoded(column)
    if pa.types.is_interval(kind):  # DuckDB counts a month as 30 days
        spans = pa.concat_arrays(column.chunks)
        parts = np.frombuffer(spans.buffers()[1], "i4,i4,i8", len(spans))
        micros = (parts["f0"].astype(np.int64) * 30 + parts["f1"]) * 86_400_000_000 + parts["f2"] // 1000
        return pa.array(micros, pa.duration("us"), mask=np.asarray(spans.is_null()))
    if pa.types.is_decimal(kind) or (pa.types.is_primitive(kind) and kind != pa.null()):
        return pa.concat_arrays(column.chunks)  # a copy, since a slice would be stored with all of its buffer
    text = as_column(column, name).categories()  # lists, bytes and the like stand for their text
    levels = pa.array(map(str, text.levels), pa.large_string())
    return _dictionary_encoded(pa.chunked_array([levels.take(pa.array(text.codes, mask=text.codes < 0))]))


def _dictionary_encoded(column: pa.ChunkedArray) -> pa.Array:
    """With the narrowest indices. Text whose values seldom repeat stays plain."""
    if not pa.types.is_dictionary(column.type):
        column = column.cast(pa.large_string()) if column.type == pa.string_view() else column
        if len(column[:2000].unique()) > 1800:
            return pa.concat_arrays(column.cast(pa.large_string()).chunks)
        column = column.dictionary_encode()
    coded = one_array(column)
    indices = coded.indices.cast(pa.from_numpy_dtype(np.min_scalar_type(-len(coded.dictionary) - 1)), safe=False)
    return pa.DictionaryArray.from_arrays(indices, coded.dictionary, ordered=coded.type.ordered, safe=False)


def no_rows(source: str) -> DataError:
    return DataError(f"{source} has column names, but no rows.")


def changed(source: str, advice: str = "Grow from a copy that nothing writes to.") -> DataError:
    return DataError(f"{source} changed between two passes over its rows, so their sums would not agree. {advice}")


def reordered() -> DataError:
    return DataError(
        "The source gave its rows in another order when it was read again, so the same ones cannot be held out. "
        "Sort it, or save it as a table or as Parquet."
    )
