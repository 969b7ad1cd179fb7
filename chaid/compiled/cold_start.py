"""With a cold cache, small work runs as plain Python, since compiling takes longer than ten small fits.

This hooks the method that Numba's dispatcher calls when it has no machine code for the arguments' types, so a warm
call costs nothing more.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from chaid.compiled.cache import KernelCache

MOST_SECONDS = 2.0  # of plain Python in one process. Work that goes on for longer will repay compiling.
MOST_ELEMENTS = 150_000  # in the arrays of one call
NOTICE = "Compiling chaid's loops for this machine, which takes some seconds. Later runs start at once."


class Allowance:
    """How much longer this process may run kernels uncompiled."""

    def __init__(self) -> None:
        self.seconds = MOST_SECONDS
        self.has_told = False

    def end(self) -> None:
        self.seconds = 0.0

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        before, start = self.seconds, time.thread_time()
        with np.errstate(all="ignore"):  # as in compiled code
            result = function(*arguments)
        self.seconds = min(self.seconds, before - (time.thread_time() - start))  # a nested kernel counts once
        return result

    def tell(self) -> None:
        if not self.has_told and sys.stderr is not None and sys.stderr.isatty():
            print(NOTICE, file=sys.stderr)
        self.has_told = True


allowance = Allowance()


def interpret_while_cold(dispatcher: Any) -> None:
    def choose(*arguments: Any) -> Callable[..., Any]:
        cache, signature = dispatcher._cache, tuple(map(numba.typeof, arguments))
        if not (isinstance(cache, KernelCache) and cache.holds(signature)):
            if allowance.seconds > 0 and _elements(arguments) <= MOST_ELEMENTS:
                return lambda *given: allowance.run(dispatcher.py_func, *given)
            allowance.end()
            allowance.tell()
        return dispatcher.compile(signature)

    dispatcher._compile_for_args = choose


def _elements(argument: Any) -> int:
    if isinstance(argument, tuple):
        return sum(map(_elements, argument))
    return argument.size if isinstance(argument, np.ndarray) else 0
