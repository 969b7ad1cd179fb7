"""The errors that users see. Each names the column, setting or value at fault and says what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class ChaidError(ValueError):
    """Input that chaid cannot work with."""


class SettingError(ChaidError):
    """A setting or argument is wrong, whatever the data."""


class DataError(ChaidError):
    """The data or a file is at fault."""


def listed(values: Iterable[object], most: int = 20) -> str:
    """Quote values for a message, cut short where there are many."""
    quoted = [repr(value) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(what: str, name: object, choices: Iterable[object]) -> str:
    """Say that `name` is not among `choices`, with the nearest of them."""
    choices = list(choices)
    folded = {str(choice).casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), folded, n=1)
    hint = f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
    return f"There is no {what} {name!r}.{hint} The choices are {listed(choices)}."
