"""What is known about a column beyond its values: first what its file says, then what is declared or inferred.

`read_table` leaves the file's part in `frame.attrs`. It is used to learn variables, and never to score.
"""

from collections.abc import Mapping
from typing import Any, Self, TypedDict

from chaid.dictionary.values import Value

ATTRIBUTE = "chaid"
FILE = ""  # the key of notes on the file as a whole; no column that is read has this name


class ColumnNotes(TypedDict, total=False):
    """Plain JSON values only, because pandas writes `attrs` into Parquet files."""

    label: str  # the variable label
    scale: str  # the measurement level, where the column's type does not show it
    measure: str  # the level that the file gives a column of labels
    spellings: dict[str, Value]  # each other spelling seen, and the category that it was read as
    codes: list[tuple[Value, Value]]  # each stored code, and the label that it was read as
    missing_codes: list[Value]  # values that were read as missing
    missing_ranges: list[tuple[float, float]]  # closed ranges that were read as missing
    decimal: str  # the decimal mark of numbers that were text, where it mattered
    day_first: bool  # the order of dates that were text, where it mattered
    separator: str  # between the answers, where a cell lists several
    answers: list[str]  # those answers
    question: str  # the wording that it shares with the rest of a battery or response set
    remarks: list[str]  # sentences for the summary
    # Of the whole file
    weight: str  # the column that it is weighted by
    platform: str  # the survey platform that wrote it
    # Added while learning
    short_label: str
    value_labels: dict[str, str]
    order: list[Value]  # of the levels
    non_answers: list[Value]
    is_single: bool  # it holds 4-byte floats
    is_box: bool  # its levels are NO and YES
    blank_is_no: bool
    reason: str  # for its scale


class Notes(dict[str, ColumnNotes]):
    """Notes by column name."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # pandas deep-copies attrs on every column access, which is quadratic on a wide file.
        return self


def notes_of(frame: object) -> Mapping[str, ColumnNotes]:
    attrs = getattr(frame, "attrs", None)
    return attrs.get(ATTRIBUTE, {}) if isinstance(attrs, dict) else {}


def add_remark(notes: ColumnNotes, remark: str) -> None:
    """The list is replaced and not changed, since it may belong to the user's frame."""
    notes["remarks"] = [*notes.get("remarks", ()), remark]
