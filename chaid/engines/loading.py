"""Load a source's columns as they are asked for, and make sure that each load holds the same rows."""

from collections.abc import Sequence
from functools import partial
from operator import add

import numpy as np

from chaid.engines.batches import Batch, Columns, Source, changed
from chaid.engines.hashing import row_hashes
from chaid.errors import DataError


class Loads:
    """A tree needs one load. A study may ask later for a column that the tree left alone."""

    def __init__(self, source: Source, names: Sequence[str]) -> None:
        self.source = source
        self.first = source.load(list(dict.fromkeys(names)))
        self._latest, self._is_in_order = self.first, True

    def having(self, names: Sequence[str], in_order: bool = False) -> Columns:
        """With `in_order`, each row must have the place that it had in the first load."""
        if set(names) <= set(self.first.types):
            return self.first
        if not set(names) <= set(self._latest.types):
            latest = self.source.load(list(dict.fromkeys([*self._latest.types, *names])))
            known = list(self.first.types)
            before, now = (load.batches.fold(partial(_digests, known), add, known) for load in (self.first, latest))
            if before[0] != now[0]:
                raise changed("The source")
            self._latest, self._is_in_order = latest, before[1] == now[1]
        if in_order and not self._is_in_order:
            raise DataError(
                "The source gave its rows in another order when it was read again, so the same ones cannot be held "
                "out. Sort it, or save it as a table or as Parquet."
            )
        return self._latest


def _digests(names: list[str], batch: Batch) -> np.ndarray:
    """Two sums of the rows' hashes. Only the second depends on their order."""
    hashes = row_hashes(batch.table.select(names))
    places = np.arange(batch.start, batch.start + len(hashes), dtype=np.uint64)
    return np.array([hashes.sum(), (hashes * places).sum()], np.uint64)
