"""What the command does to its own process to start sooner. A library may not, since the process is its user's."""

from functools import cache
from typing import Any


@cache
def load_kernels_lightly() -> None:
    """Spare a run whose kernels are cached the loading of Numba's compiler, which takes longer than a small fit.

    Before it looks in its cache, Numba imports all that it can compile, and SciPy's linear algebra. Compiled loops over
    arrays need only its runtime. Where the cache has no entry, the compiler loads the rest itself.
    """
    from numba.core.caching import Cache
    from numba.core.runtime import rtsys

    load = Cache.load_overload

    def load_overload(self: Cache, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        context.refresh = lambda: None  # Numba holds its compiler lock here, so no other thread sees this
        try:
            return load(self, signature, context)
        finally:
            del context.refresh

    Cache.load_overload = load_overload  # type: ignore[method-assign]
