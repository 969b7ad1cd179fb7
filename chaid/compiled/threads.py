"""Spread work over threads, where there is enough of it."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting threads costs about as much as this many simple steps.
STEPS_WORTH_THREADS = 1_000_000


def most_threads() -> int:
    """The cores that this process may use, or NUMBA_NUM_THREADS, which joblib sets for its workers."""
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def thread_count(steps: float) -> int:
    """How many threads a job of about `steps` simple steps deserves."""
    return min(most_threads(), 1 + int(steps // STEPS_WORTH_THREADS))


def in_threads(function: Callable[[Item], Result], items: Sequence[Item], steps: float) -> list[Result]:
    """Map over items in a pool made for this call, which unlike Numba's own is safe after a fork and when nested."""
    threads = min(thread_count(steps), len(items))
    if threads < 2:
        return [function(item) for item in items]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)
