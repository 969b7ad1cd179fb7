"""A Spark DataFrame as a source. Executors read it once, store compact batches, and send back only summaries."""

import math
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, chain
from operator import add, iadd
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.errors import PySparkException

from chaid.dictionary.frames import Frame, as_frame
from chaid.engines.batches import Batch, Batches, Summary, changed, compact, no_rows, numbered, reordered
from chaid.engines.budget import Budget
from chaid.engines.hashing import digest_of
from chaid.engines.local import Step, through
from chaid.engines.packing import packed, unpacked
from chaid.engines.spark_columns import Joining
from chaid.errors import ChaidError, DataError, SettingError
from chaid.io.joining import concatenated, regrouped

NAME = "The Spark DataFrame"
MOST_AT_DRIVER = 64  # the summaries of more partitions than this are first merged in groups
PARTITION_ROWS = 1 << 40  # until the partitions' sizes are known, each has this many positions
MOST_ROWS = 200_000  # in a batch; the JVM stands idle while Python works on one, so larger ones are slower
SCHEMA = "part long, digest array<long>, item binary"


class Record(NamedTuple):
    """A row of the frames that hold batches and summaries."""

    part: int
    digest: np.ndarray  # of the source's rows behind it
    item: Any  # or the error that was met in making it


@dataclass(frozen=True)
class SparkSource:
    rows: Any  # the DataFrame
    budget: Budget
    paths: list[Path] = field(default_factory=list)

    @cached_property
    def outline(self) -> Frame:
        if self.rows.isStreaming:
            raise SettingError("A streaming DataFrame has no end. Grow the tree on a static one, from spark.read.")
        with _running():
            return Frame(list(self.rows.columns), 0, lambda _: pa.nulls(0))

    def frame(self, names: Sequence[str]) -> Frame:
        batches = self.load(names).fold(lambda batch: [batch], add)
        return as_frame(concatenated([batch.table for batch in sorted(batches, key=lambda batch: batch.start)]))

    def load(self, names: Sequence[str]) -> Batches:
        with _running():
            joining = Joining.of(self.rows, names)
            rows = min(self.budget.rows([pa.string()] * len(names)), MOST_ROWS)
            to_batches = partial(_batches, joining, rows)
            batches = SparkBatches(_Stored(joining.select(self.rows).mapInArrow(to_batches, SCHEMA)))
        sizes = batches.fold(lambda batch: Counter({batch.start // PARTITION_ROWS: len(batch.table)}), iadd)
        starts = dict(zip(sorted(sizes), accumulate((sizes[part] for part in sorted(sizes)), initial=0), strict=False))
        return batches.map(partial(_placed, starts))


class _Stored:
    """A frame on the executors' disks, for as long as this object lives."""

    def __init__(self, frame: Any, parent: "_Stored | None" = None) -> None:
        self.frame, self.parent = frame, parent
        try:
            frame.persist(StorageLevel.DISK_ONLY)
        except PySparkException:  # serverless compute stores nothing, so each pass reads the source
            return
        # A collection can start in the middle of another call to the JVM, whose connection this one must not use.
        release = threading.Thread(target=_release, args=[self.frame], daemon=True)
        weakref.finalize(self, release.start).atexit = False


@dataclass
class _FirstPass:
    digest: np.ndarray | None = None
    partitions: int = 0


@dataclass(frozen=True)
class SparkBatches:
    store: _Stored
    steps: tuple[Step, ...] = ()
    first: _FirstPass = field(default_factory=_FirstPass)

    def map(self, change: Step) -> Self:
        return replace(self, steps=(*self.steps, change))

    def stored(self) -> Self:
        with _running():
            mapped = self.store.frame.mapInArrow(partial(_map, self.steps), SCHEMA)
            return replace(self, store=_Stored(mapped, self.store), steps=())

    def fold(
        self,
        summarise: Callable[[Any], Summary | None],
        merge: Callable[[Summary, Summary], Summary],
        columns: Sequence[str] | None = None,
        in_order: bool = False,
    ) -> Summary:
        first = self.first
        with _running():
            summaries = self.store.frame.mapInArrow(partial(_fold, (*self.steps, summarise), merge), SCHEMA)
            if first.partitions > MOST_AT_DRIVER:
                groups = summaries.repartition(math.isqrt(first.partitions), "part").sortWithinPartitions("part")
                summaries = groups.mapInArrow(partial(_fold, (), merge), SCHEMA)
            rows = sorted(summaries.collect(), key=lambda row: row.part)
        total = _merged((Record(row.part, _unsigned(row.digest), unpacked(row.item)) for row in rows), merge)
        if first.digest is None:
            first.digest, first.partitions = total.digest, len(rows)
        elif total.digest[0] != first.digest[0]:
            # Spark works stored batches out again when it loses them, or when their table is written to.
            raise changed(NAME, "Save it as a table or as Parquet that nothing writes to, and grow from that.")
        elif in_order and total.digest[1] != first.digest[1]:
            raise reordered()
        if isinstance(total.item, ChaidError):
            raise total.item
        if total.item is None:
            raise no_rows(NAME)
        return total.item


@contextmanager
def _running() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not type(error).__module__.startswith(("pyspark", "py4j")):  # Spark Connect's client has no py4j
            raise
        text = str(error)
        if "ModuleNotFoundError" in text:
            raise SettingError(
                "Spark's executors cannot import chaid or a library that it needs. Install chaid-tree in their "
                "Python, in the same version as here."
            ) from error
        reason = " ".join(text.strip().splitlines()[:2])[:400]
        raise DataError(f"Spark could not read the DataFrame: {reason}") from error


def _release(frame: Any) -> None:
    with suppress(Exception):  # the session may have stopped, which has freed everything
        frame.unpersist()


# The rest runs on the executors.


def _batches(joining: Joining, rows: int, given: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    given = filter(len, given)
    if (first := next(given, None)) is None:
        return
    part = first.column(0)[0].as_py()
    tables = regrouped(map(joining.table, chain([first], given)), rows)
    for batch in map(compact, numbered(tables, part * PARTITION_ROWS)):
        yield _written(Record(part, digest_of(batch), batch))


def _map(steps: Sequence[Step], given: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return map(_written, _records(steps, given))


def _fold(steps: Sequence[Step], merge: Any, given: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield _written(_merged(_records(steps, given), merge))


def _records(steps: Sequence[Step], given: Iterable[pa.RecordBatch]) -> Iterator[Record]:
    for batch in given:
        for part, digest, data in zip(*batch.columns, strict=True):
            item = unpacked(data.as_buffer())
            try:
                item = item if isinstance(item, ChaidError) else through(steps, item)
            except ChaidError as error:  # raised here, it would fail the task over and over, and lose its class
                item = error
            yield Record(part.as_py(), _unsigned(digest.as_py()), item)


def _merged(records: Iterable[Record], merge: Any) -> Record:
    total = Record(0, _unsigned([0, 0]), None)
    for part, digest, item in records:
        if item is None or isinstance(total.item, ChaidError):
            item = total.item
        elif total.item is not None and not isinstance(item, ChaidError):
            item = merge(total.item, item)
        total = Record(part, total.digest + digest, item)
    return total


def _written(record: Record) -> pa.RecordBatch:
    data = pa.array([packed(record.item).tobytes()], pa.binary())
    return pa.record_batch(
        [pa.array([record.part]), pa.array([record.digest.view(np.int64)]), data], list(Record._fields)
    )


def _unsigned(digest: list[int]) -> np.ndarray:
    return np.array(digest, np.int64).view(np.uint64)


def _placed(starts: dict[int, int], batch: Batch) -> Batch:
    part, start = divmod(batch.start, PARTITION_ROWS)
    return Batch(starts.get(part, 0) + start, batch.table)
