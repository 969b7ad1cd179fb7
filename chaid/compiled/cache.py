"""Numba's cache of compiled code, made so that it can neither fail a fit nor outlive the source.

This reaches into `numba.core`. tests/test_stress.py shows whether a new Numba still fits.
"""

from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

# The files whose steps and constants are compiled into kernels of other files. Numba watches only a kernel's own.
SHARED_SOURCES = ("counting/sums.py", "statistics/*.py", "growing/groups.py", "growing/resplit.py", "tree/nodes.py")


class KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import its whole compiler, which takes longer than a small fit. These loops need only this.
        rtsys.initialize(context)
        self._choose_file(signature)
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged entry can fail in any way, and is compiled again
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._choose_file(signature)
        with suppress(OSError):  # a full disk costs the next run its compilation, and this run nothing
            self._save_overload(signature, compiled)

    def _choose_file(self, signature: Any) -> None:
        """An index for each signature, since two processes that add to one index can mix up their entries."""
        name = f"{self._impl.filename_base}.{sha256(str(signature).encode()).hexdigest()[:12]}"
        stamp = self._impl.locator.get_source_stamp(), _shared_stamp()
        self._cache_file = IndexDataCacheFile(self.cache_path, name, stamp)


@cache
def _shared_stamp() -> str:
    package = Path(__file__).parent.parent
    paths = sorted(path for pattern in SHARED_SOURCES for path in package.glob(pattern))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
