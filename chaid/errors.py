"""The errors that users see, and the phrases that messages share.

Each error names the column, setting or value at fault and says what to do.
"""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

LONGEST_QUOTE = 200  # characters


class ChaidError(ValueError):
    """Input that chaid cannot work with."""


class SettingError(ChaidError):
    """A setting or argument is wrong, whatever the data."""


class DataError(ChaidError):
    """The data or a file is at fault."""


def quoted(value: object) -> str:
    """A value as Python writes it, cut short where it is long."""
    text = repr(value)
    return text if len(text) <= LONGEST_QUOTE else f"{text[: LONGEST_QUOTE - 2]}…{text[-1]}"


def listed(values: Iterable[object], most: int = 20) -> str:
    """Quote values for a message, cut short where there are many."""
    return cut_short([quoted(value) for value in values], most)


def cut_short(texts: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first texts, and how many more there are."""
    return separator.join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def unknown(what: str, name: object, choices: Iterable[object]) -> str:
    """Say that `name` is not among `choices`, with the nearest of them."""
    choices = list(choices)
    folded = {str(choice).casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), folded, n=1)
    hint = f" Did you mean {quoted(folded[nearest[0]])}?" if nearest else ""
    return f"There is no {what} {quoted(name)}.{hint} The choices are {listed(choices)}."
