"""The data dictionary as users see, save and correct it."""

import os
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import pandas as pd

from chaid.dictionary.entry import FROM_TEXT, Entry
from chaid.dictionary.entry_files import FIELDS, cell_text, entry_of, read_entries, write_entries
from chaid.errors import SettingError, cut_short, unknown
from chaid.io.names import Names

Distribution = list[tuple[str, float]]
WIDTH = 110  # of the text form


class Dictionary:
    """What each column is: its role, scale, labels, levels, missing codes and bins, with the reason for the choice.

    Get one from `chaid.describe` or `tree.dictionary`. Correct it with `changed`, or `save` it and edit the file, and
    hand it back with `dictionary=`.
    """

    def __init__(self, entries: Iterable[Entry], distribution: Callable[[Entry], Distribution] | None = None) -> None:
        self._entries = {entry.column: entry for entry in entries}
        self._distribution = distribution

    def __getitem__(self, column: str) -> Entry:
        if (name := column if column in self._entries else Names(self._entries).find(column)) is None:
            raise SettingError(unknown("column", column, self._entries))
        return self._entries[name]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, column: object) -> bool:
        return column in self._entries

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dictionary) and self._entries == other._entries

    def __reduce__(self) -> tuple[Any, ...]:
        return Dictionary, (list(self),)  # without the rows behind the distributions

    def to_frame(self) -> pd.DataFrame:
        """A row for each column. `levels` and `missing` are lists, and `bins` is a number or a list of edges."""

        def cell(entry: Entry, field: str) -> Any:
            value = getattr(entry, field)
            if isinstance(value, tuple) or field in ("levels", "missing"):
                return list(value or ())
            return "" if value is None else value

        rows = [[cell(entry, field) for field in FIELDS] for entry in self]
        return pd.DataFrame(rows, pd.Index(list(self._entries), name="column"), list(FIELDS))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .xlsx or .csv file to edit and hand back with `dictionary=`."""
        write_entries(list(self), path)

    def changed(self, changes: Mapping[str, Mapping[str, Any]]) -> "Dictionary":
        """A copy with some fields replaced, as in `{"D1": {"label": "Education"}}`."""
        entries = dict(self._entries)
        for column, fields in changes.items():
            old = self[column]
            new = entry_of(old.column, fields)
            given: dict[str, Any] = {field: getattr(new, field) for field in FIELDS if field in fields}
            if "levels" in given and "scale" not in given and old.scale == "nominal" and old.role != "target":
                given["scale"] = "ordinal"
            elif "levels" not in given and given.get("scale", old.scale) != old.scale and old.reason == FROM_TEXT:
                given["levels"] = None
            is_inferred = old.is_inferred and not given.get("levels")
            given.setdefault("reason", "as given")
            entries[old.column] = old._replace(**given, is_inferred=is_inferred)
        return Dictionary(entries.values(), self._distribution)

    def distribution(self, column: str) -> Distribution:
        """The share of each level or bin among a sample of the rows. Only `describe`'s dictionary has rows."""
        return self._distribution(self[column]) if self._distribution else []

    def __str__(self) -> str:
        lines = []
        width = min(28, max((len(entry.column) for entry in self), default=0))
        for entry in self:
            title = entry.label if entry.label not in (None, entry.column) else ""
            head = f"{entry.column:{width}}  {entry.role or '':9}  {entry.scale or '':10}  {title}"
            lines.append(head.rstrip())
            details = {"levels": _shortened(entry.levels), "missing": _shortened(entry.missing)}
            details |= {"labels": cell_text(entry.value_labels), "bins": cell_text(entry.bins), "why": entry.reason}
            indent = " " * (width + 2)
            for name, text in details.items():
                if text:
                    lines += textwrap.wrap(
                        f"{name}: {text}", WIDTH, initial_indent=indent, subsequent_indent=indent + "  "
                    )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return str(self.to_frame().map(lambda cell: _shortened(cell) if isinstance(cell, list) else cell).to_html())


def _shortened(values: Iterable[object] | None, most: int = 12) -> str:
    return cut_short(list(map(str, values or ())), most, " | ")


DictionaryLike: TypeAlias = (
    Dictionary | str | os.PathLike[str] | Mapping[str, Mapping[str, Any]] | list[dict[str, Any]] | pd.DataFrame
)


def given_entries(given: DictionaryLike | None) -> tuple[list[Entry], bool]:
    """The entries behind `dictionary=`, and whether they are a whole dictionary and not just changes."""
    if given is None:
        return [], False
    if isinstance(given, Dictionary):
        return list(given), True
    if isinstance(given, str | os.PathLike):
        return read_entries(given), True
    if isinstance(given, Mapping):
        return [entry_of(str(column), fields) for column, fields in given.items()], False
    if isinstance(given, pd.DataFrame):
        given = given.rename_axis("column").reset_index(drop="column" in given).to_dict("records")
    if not (isinstance(given, list) and all(isinstance(row, Mapping) and "column" in row for row in given)):
        raise SettingError(
            "dictionary must be a file's path, a Dictionary, or changes such as {'D1': {'label': 'Education'}}, "
            f"not a {type(given).__name__}."
        )
    return list(map(read_entry, given)), True


def dictionary_json(given: DictionaryLike | None) -> Any:
    """Plain data that `dictionary=` takes in its place, so that a study does not depend on the file."""
    entries, is_whole = given_entries(given)
    rows = [entry_json(entry) for entry in entries]
    return rows if is_whole else {row.pop("column"): row for row in rows} or None


def entry_json(entry: Entry) -> dict[str, Any]:
    fields = {
        name: value
        for name, value in entry._asdict().items()
        if value is not None and value is not False and value != ""
    }
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields.items()}


def read_entry(fields: Mapping[str, Any]) -> Entry:
    return entry_of(str(fields["column"]), {name: value for name, value in fields.items() if name != "column"})
