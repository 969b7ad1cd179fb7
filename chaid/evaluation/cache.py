"""Results that are worked out when first asked for."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Cache(dict[Hashable, Any]):
    """It takes no lock, unlike `cached_property` before Python 3.12, so slow work in one thread holds up no other.

    Two threads may do the same work, and both get the first result.
    """

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        return self[key] if key in self else self.setdefault(key, work())
