"""Batches on one machine: this thread reads them, a pool works on them, and a temporary file stores them."""

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Lock, get_ident
from typing import Any, Self

from chaid.engines.batches import Summary, no_rows
from chaid.engines.packing import packed, unpacked
from chaid.engines.spool import Extent, Spool

Step = Callable[[Any], Any]


@dataclass(frozen=True)
class LocalBatches:
    name: str  # of the source, for messages
    read: Callable[[Sequence[str] | None], Iterator[Any]]  # given the columns that are needed, or None for all
    threads: int
    check: Callable[[], None] = lambda: None  # raises if the source has changed
    steps: tuple[Step, ...] = ()
    store: "_Store | None" = None  # where the batches come from, in place of `read`

    def map(self, change: Step) -> Self:
        return replace(self, steps=(*self.steps, change))

    def stored(self) -> Self:
        return replace(self, steps=(), store=_Store(self))

    def fold(
        self,
        summarise: Callable[[Any], Summary | None],
        merge: Callable[[Summary, Summary], Summary],
        columns: Sequence[str] | None = None,
        in_order: bool = False,  # files and stored batches always are
    ) -> Summary:
        with closing(self.map(summarise)._results(columns)) as results:
            if (total := next(results, None)) is None:
                raise no_rows(self.name)
            for summary in results:
                total = merge(total, summary)
        return total

    def _results(self, columns: Sequence[str] | None) -> Generator[Any]:
        if self.store is not None:
            yield from self.store.results(self.steps)
            return
        self.check()
        try:
            yield from (result for result in self._in_order(self.read(columns)) if result is not None)
        except Exception:
            self.check()  # a change is the likelier cause, and the better message
            raise
        self.check()

    def _in_order(self, batches: Iterator[Any]) -> Iterator[Any]:
        """Reading waits for the work, so that only a few batches are ever in memory."""
        pool = ThreadPoolExecutor(self.threads)
        running: deque[Future[Any]] = deque()
        try:
            for batch in batches:
                running.append(pool.submit(through, self.steps, batch))
                if len(running) > self.threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
            if isinstance(batches, Generator):
                batches.close()


class _Store:
    """The first pass that asks for the batches stores them as they go by, and later ones read them back."""

    def __init__(self, batches: LocalBatches) -> None:
        self._batches, self._is_filled, self._lock = batches, False, Lock()

    def results(self, steps: tuple[Step, ...]) -> Generator[Any]:
        with self._lock:
            if not self._is_filled:
                yield from self._filling(steps)
                return
        yield from replace(self._batches, steps=(*self._batches.steps, *steps))._results(None)

    def _filling(self, steps: tuple[Step, ...]) -> Generator[Any]:
        spools: defaultdict[int, Spool] = defaultdict(Spool)  # one for each thread, since writes to a file take turns
        both = self._batches.map(lambda batch: (spools[get_ident()].write(packed(batch)), through(steps, batch)))
        extents = []
        with closing(both._results(None)) as results:
            for extent, result in results:
                extents.append(extent)
                if result is not None:
                    yield result
        self._batches = replace(both, read=lambda _: iter(extents), steps=(Extent.read, unpacked), store=None)
        self._is_filled = True


def through(steps: Sequence[Step], batch: Any) -> Any:
    for step in steps:
        if batch is not None:
            batch = step(batch)
    return batch
