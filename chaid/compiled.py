"""How loops are compiled, and how they are spread over threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

# Starting threads costs about as much as this many simple steps.
STEPS_WORTH_THREADS = 1_000_000


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk where that is possible."""
    options: dict[str, Any] = {"nogil": True, "_nrt": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba found no folder that it may write to
        return cast(Function, numba.njit(**options)(function))


def step(function: Function) -> Function:
    """Compile a function into the kernels that call it. It may not allocate, which spares it reference counting."""
    return cast(Function, register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function))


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
