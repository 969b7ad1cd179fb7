"""What the user has said about the columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from chaid.dictionary.bins import BinRule
from chaid.dictionary.dictionary import DictionaryLike
from chaid.dictionary.target import Task
from chaid.io.options import Missing

Where = Mapping[str, Any] | Sequence[str] | str
NetChoice = str | Sequence[Any]


class ColumnSettings(Protocol):
    """The part of the settings that bears on columns."""

    @property
    def scales(self) -> Mapping[Any, Any] | None: ...
    @property
    def bins(self) -> Mapping[Any, Any] | None: ...
    @property
    def scores(self) -> Any: ...
    @property
    def costs(self) -> Any: ...
    @property
    def first_split(self) -> str | int | None: ...
    @property
    def monotone(self) -> Mapping[Any, str] | None: ...
    @property
    def spss(self) -> bool: ...
    def bin_rule(self, count: int | None = None) -> BinRule: ...


@dataclass(frozen=True)
class ColumnRequest:
    """Columns are given by name or position."""

    settings: ColumnSettings
    target: Any = None
    predictors: Iterable[Any] | None = None
    exclude: Iterable[Any] = ()
    weight: Any | Literal[False] = None
    frequency: Any = None
    strata: Any = None
    cluster: Any = None
    dictionary: DictionaryLike | None = None
    where: Where | None = None
    net: NetChoice | None = None
    missing: Missing = None  # for frames; a file has it among its options
    infer: bool = True  # False takes the columns as they are typed
    task: Task = "auto"
    is_for_growing: bool = True  # False only describes: numbers get no bins, and an unclear weight is no error
    reading: Mapping[str, Any] = field(default_factory=dict)
