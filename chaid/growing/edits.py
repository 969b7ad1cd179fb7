"""An edit by hand as plain data, which can be stored as JSON and made again."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from chaid.dictionary.values import as_text, plain
from chaid.errors import SettingError, listed, unknown
from chaid.io.options import as_list
from chaid.tree.tree import BaseTree

# Each action's required arguments, and its optional ones.
ACTIONS = {
    "split": (("node", "predictor"), ("groups", "cuts")),
    "regroup": (("node", "groups"), ()),
    "move_cuts": (("node", "cuts"), ()),
    "move_missing": (("node",), ("to",)),
    "merge": (("nodes",), ()),
    "prune": (("node",), ()),
    "grow": ((), ("node", "levels")),
    "lock": (("node",), ()),
    "unlock": (("node",), ()),
    "rename": (("node", "name"), ()),
    "combine": (("nodes", "name"), ()),
    "separate": (("node",), ()),
}


@dataclass(frozen=True)
class Edit:
    """One of `ACTIONS`. A node is given by its number in the tree that is edited, or by its id."""

    action: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.action, str) or self.action not in ACTIONS:
            raise SettingError(unknown("edit", self.action, ACTIONS))
        required, optional = ACTIONS[self.action]
        for name in self.arguments:
            if name not in (*required, *optional):
                raise SettingError(unknown(f"argument of {self.action}", name, (*required, *optional)))
        if lacking := [name for name in required if self.arguments.get(name) is None]:
            raise SettingError(f"The edit {self.action!r} needs {listed(lacking)}.")
        given = {name: as_json(value) for name, value in self.arguments.items() if value is not None}
        given |= {name: as_list(given[name]) for name in ("nodes", "cuts") if name in given}
        object.__setattr__(self, "arguments", given)

    @classmethod
    def from_json(cls, fields: Any) -> Self:
        if not isinstance(fields, Mapping) or "edit" not in fields:
            raise SettingError(f'An edit must be written as {{"edit": "prune", "node": 3}}, not as {fields!r}.')
        return cls(fields["edit"], {name: value for name, value in fields.items() if name != "edit"})

    def to_json(self) -> dict[str, Any]:
        return {"edit": self.action, **self.arguments}

    def pinned(self, tree: BaseTree) -> Self:
        """With ids in place of numbers. On another tree it then finds the same nodes, or is refused."""
        return self._with_nodes(lambda node: tree.ids[tree.find(node).number])

    def numbered(self, tree: BaseTree) -> Self:
        """With the numbers that this tree shows in place of ids."""
        return self._with_nodes(lambda node: tree.find(node).number)

    def _with_nodes(self, convert: Callable[[Any], int | str]) -> Self:
        given = dict(self.arguments)
        given |= {name: convert(given[name]) for name in ("node", "to") if name in given}
        if "nodes" in given:
            given["nodes"] = list(map(convert, given["nodes"]))
        return type(self)(self.action, given)


def as_json(given: Any) -> Any:
    """Missing values become None, and values that JSON lacks become text that reads back as them."""
    if isinstance(given, Mapping):
        return {str(key): as_json(value) for key, value in given.items()}
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return [as_json(value) for value in given]
    if pd.isna(given):
        return None
    kind, value = plain(given)
    return as_text(given) if kind in ("date", "duration") or value in (float("inf"), -float("inf")) else value
