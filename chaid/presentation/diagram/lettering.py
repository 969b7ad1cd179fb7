"""Fit text into a width, by an estimate of Arial's letters."""

import re
import unicodedata
from functools import cache, lru_cache

_EMS = {"ijl'|": 0.23, " .,:;!/\\()[]-ftrI·": 0.3, "ckszvxyJ": 0.5, "mwMW%@…—→": 0.88}
_BOLD = 1.07
# Where to break, from best to worst: between words (a sign stays with its number), in a name, anywhere.
_BREAKS = tuple(map(re.compile, (r"(?:[<>≤] )?[^ ]* ?", r"[^_/-]*[_/-]?", r".")))
# XML has no way to write these.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return _UNWRITABLE.sub("\ufffd", "\n".join(text.splitlines()).replace("\t", " "))


def text_width(text: str, size: float, bold: bool = False) -> float:
    """In points, as is `size`."""
    return _total_ems(text) * size * (_BOLD if bold else 1)


def wrapped(text: str, width: float, size: float, bold: bool = False, most: int | None = None) -> list[str]:
    """Break text into lines: at spaces where there are any. Past `most` lines it ends in an ellipsis."""
    room = width / size / (_BOLD if bold else 1)  # in ems
    if text.isprintable() and _total_ems(text) <= room:
        return [text.rstrip()]
    lines = []
    for paragraph in printable(text).split("\n"):
        line, used = "", 0.0
        for piece in _pieces(paragraph, room):
            used += (ems := _total_ems(piece))
            if used > room and line and used - ems + _total_ems(piece.rstrip()) > room and _ems(piece[0]):
                lines.append(line.rstrip())
                line, used = "", ems
            line += piece
        lines.append(line.rstrip())
    if most is None or len(lines) <= most:
        return lines
    last = lines[most - 1]
    while last and text_width(last + "…", size, bold) > width:
        last = last[:-1]
    return [*lines[: most - 1], last.rstrip(" ,") + "…"]


def allowance(bold: bool) -> float:
    """Text is measured as Arial, and a template's font, or one that stands in for Arial, may be wider."""
    return 1.22 if bold else 1.15


def foreseen_lines(text: str, width: float, size: float, bold: bool = False, most: int | None = None) -> list[str]:
    """The lines to leave room for, where PowerPoint or a browser does the wrapping."""
    return wrapped(text, width / allowance(bold), size, bold, most)


def _pieces(text: str, ems: float, level: int = 0) -> list[str]:
    """The text at its best breaks, and at worse ones where a piece would be wider than a line."""
    pieces = list(filter(None, _BREAKS[level].findall(text)))
    if level + 1 == len(_BREAKS) or max(map(_total_ems, pieces), default=0) <= ems:
        return pieces
    finer = (_pieces(own, ems, level + 1) if _total_ems(own.rstrip()) > ems else [own] for own in pieces)
    return [piece for own in finer for piece in own]


@lru_cache(maxsize=8192)
def _total_ems(text: str) -> float:
    return sum(map(_ems, text))


@cache
def _ems(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.25 if unicodedata.category(letter) == "So" else 1.0
    return next((ems for letters, ems in _EMS.items() if letter in letters), 0.7 if letter.isupper() else 0.56)
