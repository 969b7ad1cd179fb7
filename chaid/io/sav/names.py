"""The names that SPSS allows, which its syntax and its data files must agree on."""

import unicodedata
from collections.abc import Iterable, Sequence

RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
NAME_BYTES = 64


def variable_names(names: Sequence[str], taken: Iterable[str] = (), encoding: str = "utf-8") -> list[str]:
    """Names that SPSS accepts, distinct whatever the letter case. A name that is valid and not `taken` stays."""
    wanted = [_valid(name.encode(encoding, "replace").decode(encoding)) for name in names]
    used = {name.casefold() for name in taken}
    for at in sorted(range(len(names)), key=lambda at: wanted[at] != names[at]):
        stem, number = cut(wanted[at], NAME_BYTES - 7), 1
        while wanted[at].casefold() in used:
            number += 1
            wanted[at] = f"{stem}_{number}"
        used.add(wanted[at].casefold())
    return wanted


def _valid(name: str) -> str:
    name = "_".join(filter(None, "".join(sign if _may_follow(sign) else " " for sign in name).split(" "))) or "_"
    may_start = name[0] == "@" or (
        _may_follow(name[0]) and unicodedata.category(name[0])[0] in "LMS" and name[0] != "$"
    )
    return cut(name if may_start and name.lower() not in RESERVED else "v_" + name, NAME_BYTES).rstrip(".")


def _may_follow(sign: str) -> bool:
    """Past ASCII: letters, combining marks, symbols and digits, but no punctuation or spaces."""
    if sign.isascii():
        return sign.isalnum() or sign in "_.@#$"
    return unicodedata.category(sign)[0] in "LMSN" and sign not in "\ufffc\ufffd"


def cut(text: str, size: int, encoding: str = "utf-8") -> str:
    return text.encode(encoding, "replace")[:size].decode(encoding, "ignore")
