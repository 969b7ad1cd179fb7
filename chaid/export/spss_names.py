"""The names that SPSS allows, which its syntax and its data files must agree on."""

import re

RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
NAME_BYTES = 64


def variable_names(names: list[str]) -> list[str]:
    """Names that SPSS accepts, distinct whatever the letter case. A name that is already valid stays."""
    wanted = []
    for name in names:
        name = re.sub(r"[^\w.@#$]+", "_", name)
        name = name if name[0].isalpha() and name.lower() not in RESERVED else "v_" + name
        wanted.append(cut(name, NAME_BYTES).rstrip("."))
    taken: set[str] = set()
    for at in sorted(range(len(names)), key=lambda at: wanted[at] != names[at]):
        stem, number = cut(wanted[at], NAME_BYTES - 7), 1
        while wanted[at].casefold() in taken:
            number += 1
            wanted[at] = f"{stem}_{number}"
        taken.add(wanted[at].casefold())
    return wanted


def cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
