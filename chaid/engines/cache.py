"""Load a source's columns as they are asked for, and make sure that each load holds the same rows."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import add
from threading import Lock

import numpy as np
import pyarrow as pa

from chaid.engines.batches import Batch, BatchedSource, Batches, changed, one_array, reordered
from chaid.engines.hashing import digest_of
from chaid.errors import DataError, unknown
from chaid.io.names import Names

Conversion = Callable[[pa.Array], pa.Array]


class ColumnCache:
    """A tree needs one load. A study may ask later for a column that the tree left alone."""

    def __init__(self, source: BatchedSource, names: Sequence[str]) -> None:
        self.source = source
        self._conversions: dict[str, Conversion] = {}
        self._some_names = self._latest_names = list(dict.fromkeys(names))
        self._first = self._latest = self._load(self._some_names)
        self._is_in_order, self._lock = True, Lock()

    def having(self, names: Sequence[str], in_order: bool = False) -> Batches:
        """With `in_order`, each row must have the position that it had in the first load."""
        known = self._some_names
        if set(names) <= set(known):
            return self._first
        with self._lock:
            if not set(names) <= set(self._latest_names):
                latest = self._load(names := list(dict.fromkeys([*self._latest_names, *names])))
                before, now = (load.fold(partial(_digest, known), add, known) for load in (self._first, latest))
                if before[0] != now[0]:
                    raise changed("The source")
                self._latest, self._latest_names, self._is_in_order = latest, names, before[1] == now[1]
            if in_order and not self._is_in_order:
                raise reordered()
            return self._latest

    def convert(self, conversions: Mapping[str, Conversion]) -> None:
        """From now on, hold some columns as these functions give them."""
        self._conversions.update(conversions)
        is_one_load, step = self._latest is self._first, partial(_converted, conversions)
        if conversions.keys() & self._some_names:
            self._first = self._first.map(step).stored()
        if conversions:
            self._latest = self._first if is_one_load else self._latest.map(step).stored()

    def _load(self, names: Sequence[str]) -> Batches:
        outline = self.source.outline
        for name in set(names).difference(outline.names):
            if not (outline.origin and Names(outline.names).find(name)):  # a file's match in any letter case
                raise DataError(unknown("column", name, outline.names))
        batches = self.source.load(names)
        return batches.map(partial(_converted, dict(self._conversions))).stored() if self._conversions else batches


def _converted(conversions: Mapping[str, Conversion], batch: Batch) -> Batch:
    names, columns = batch.table.column_names, map(one_array, batch.table.columns)
    cells = [
        conversions[name](column) if name in conversions else column
        for name, column in zip(names, columns, strict=True)
    ]
    return Batch(batch.start, pa.table(cells, names))


def _digest(names: list[str], batch: Batch) -> np.ndarray:
    return digest_of(Batch(batch.start, batch.table.select(names)))
