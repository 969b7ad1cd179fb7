"""A Spark DataFrame's columns on their way from the JVM to Arrow.

The JVM writes Arrow a cell at a time, and for text that takes longer than reading the source. So it joins each row's
text into one cell, with bytes that UTF-8 never uses, and Python takes the cell apart again.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions
from pyspark.sql.types import StringType

from chaid.dictionary.few_texts import numbered_texts

END, NULL = b"\xff", b"\xfe"


class Joining(NamedTuple):
    text: list[str]
    others: list[str]

    @classmethod
    def of(cls, frame: Any, names: Sequence[str]) -> Self:
        types = {field.name: field.dataType for field in frame.schema}
        text = [name for name in names if types[name] == StringType()]
        return cls(text, [name for name in names if name not in text])

    def select(self, frame: Any) -> Any:
        """The partition's number, the text, and the other columns."""
        # By position, since Spark ignores the letter case of names, and reads dots in them as paths.
        aliases = {name: f"c{position}" for position, name in enumerate(frame.columns)}
        end, null, last = (functions.lit(mark).cast("string") for mark in (END, NULL, b""))
        cells = (functions.coalesce(aliases[name], null) for name in self.text)
        joined = functions.call_function("concat_ws", end, *cells, last).cast("binary")
        chosen = [functions.spark_partition_id().alias("part"), joined.alias("text"), *map(aliases.get, self.others)]
        return frame.toDF(*aliases.values()).select(*chosen)

    def table(self, batch: pa.RecordBatch) -> pa.Table:
        _, joined, *others = batch.columns
        return pa.table([*_split(joined, len(self.text)), *others], [*self.text, *self.others])


def _split(joined: pa.Array, count: int) -> list[pa.Array]:
    if not count:
        return []
    joined = pa.concat_arrays([joined.cast(pa.binary())]) if joined.offset or joined.type != pa.binary() else joined
    _, offsets, buffer = joined.buffers()
    data = np.frombuffer(buffer, np.uint8, np.frombuffer(offsets, np.int32)[len(joined)])
    ends = np.flatnonzero(data == END[0])
    if len(ends) != count * len(joined):
        raise ValueError("A column of strings holds bytes that are not UTF-8.")
    # One array in which each value is followed by its end mark, as a value of its own.
    bounds = np.zeros(2 * len(ends) + 1, np.int32)
    bounds[1::2], bounds[2::2] = ends, ends + 1
    cells = pa.Array.from_buffers(pa.binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), buffer])
    spans = np.ascontiguousarray(bounds[:-1].reshape(len(joined), 2 * count).T)  # each column's starts, then its ends
    places = np.arange(0, len(cells), 2 * count)
    return [_column(cells, places + at, spans[at], spans[at + 1]) for at in range(0, 2 * count, 2)]


def _column(cells: pa.Array, places: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
    """A column of few values is coded where it lies, with no copy of its text."""
    if (found := numbered_texts(cells.buffers()[2], starts, ends)) is None:
        texts = cells.take(places)
        return pc.if_else(pc.equal(texts, NULL), None, texts).cast(pa.string())
    codes, first_rows = found
    levels = cells.take(places[first_rows]).to_pylist()
    is_null = codes == levels.index(NULL) if NULL in levels else None
    indices = pa.array(codes.astype(np.int32), mask=is_null)  # wide enough for the levels of all batches together
    texts = pa.array(["" if level == NULL else level.decode() for level in levels], pa.string())
    return pa.DictionaryArray.from_arrays(indices, texts, safe=False)
