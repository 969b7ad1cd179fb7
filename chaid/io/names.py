"""Matching names and answers whatever their letter case and spacing."""

import unicodedata
from collections.abc import Iterable
from itertools import count


def folded(text: str) -> str:
    """The form in which two spellings of one name or category are equal."""
    return unicodedata.normalize("NFC", " ".join(text.split()).casefold()).replace("’", "'").replace("–", "-")


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the names that repeat or are taken, ignoring letter case and trailing spaces as SQL and SPSS do."""
    names, seen = [name.rstrip() for name in names], {name.casefold() for name in taken}
    used = seen | {name.casefold() for name in names}
    for at, name in enumerate(names):
        if name.casefold() in seen:
            names[at] = next(new for number in count(2) if (new := f"{name}_{number}").casefold() not in used)
            used.add(names[at].casefold())
        seen.add(name.casefold())
    return names


class Names:
    """Finds a column by its name in any letter case or spacing, unless two columns would fit."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact = set(names)
        self.by_folded: dict[str, str | None] = {}
        for name in self.exact:
            key = folded(name)
            self.by_folded[key] = None if key in self.by_folded else name

    def find(self, given: object) -> str | None:
        return str(given) if str(given) in self.exact else self.by_folded.get(folded(str(given)))
