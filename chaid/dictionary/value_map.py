"""The one map from a raw value to a code. `apply`, scored files and every export are written from it."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from chaid.dictionary.parsing import read_as
from chaid.dictionary.values import Kind, Value, converted, parsed, plain, written

BLANKS = " \t\r\n\u00a0"
TYPESET = {"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-"}  # what word processors make of each sign that is typed
_RANGE_DASH = re.compile(r"(?<=[\d ])-(?=[\d $£€])")


def match_key(text: str) -> str:
    """What two spellings of one category share. It is no more than SQL, SPSS syntax and Excel can all work out."""
    return text.strip(BLANKS).lower()


class Tick(NamedTuple):
    """One of several answers that a cell may list. A cell lists it if its `padded` text holds the `needle`."""

    separator: str
    answer: str
    others: tuple[str, ...] = ()  # that count as well. Only a base or a net has any, and no predictor

    @property
    def mark(self) -> str:
        """What stands between answers after the replacements. Some engines turn a line break into a space."""
        return "|" if self.separator in ("\n", " / ") else self.separator

    @property
    def replacements(self) -> list[tuple[str, str]]:
        """Made in a cell in this order, before or after its `match_key` is taken."""
        mark, answers = self.mark, _untypeset("".join([self.answer, *self.others]))
        breaks = [("\r", "")] * (self.separator == "\n") + [(self.separator, mark)] * (self.separator != mark)
        typeset = [(sign, typed) for sign, typed in TYPESET.items() if typed in answers]
        return [*breaks, *typeset, (f"{mark} ", mark), (f" {mark}", mark)]

    @property
    def needle(self) -> str:
        return self.padded([self.answer])[0]

    def padded(self, texts: Iterable[str]) -> list[str]:
        mark, keys = self.mark, list(map(match_key, texts))
        for old, new in self.replacements:
            keys = [key.replace(old, new) for key in keys]
        return [mark + key + mark for key in keys]

    def is_in(self, texts: Iterable[str]) -> list[bool]:
        return self.is_in_padded(self.padded(texts))

    def is_in_padded(self, cells: Sequence[str]) -> list[bool]:
        found = [[needle in cell for cell in cells] for needle in self.padded([self.answer, *self.others])]
        return list(map(any, zip(*found, strict=True))) if self.others else found[0]


@dataclass(frozen=True)
class ValueMap:
    """The fields are tried in their order, as `code` does."""

    kind: Kind  # of `values`, `missing_ranges` and `edges`; numbers where the variable is text
    missing: int
    blank: int  # for null, NaN and empty text
    tick: Tick | None = None  # 1 if the cell lists the answer, else 0; nothing further is tried
    texts: Mapping[str, int] = field(default_factory=dict)
    keys: Mapping[str, int] = field(default_factory=dict)  # by `match_key`
    word: int = 0  # for other text that cannot be read as `kind`
    values: Mapping[Value, int] = field(default_factory=dict)
    missing_ranges: tuple[tuple[float, float], ...] = ()  # both ends included
    edges: tuple[float, ...] | None = None  # the code is the number of edges below the value
    other: int = 0
    decimal: str | None = None  # how text was read in training
    day_first: bool | None = None
    is_text: bool = False  # training had text only, and no stored numeric codes

    @cached_property
    def exact(self) -> dict[str, int]:
        """The texts for which `keys` alone would give another code, such as "A" beside "a"."""
        return {text: code for text, code in self.texts.items() if self.keys.get(match_key(text)) != code}

    def code(self, raw: object) -> int:
        """The code of one raw value. `matching.encode` does the same for a column."""
        if pd.isna(raw):
            return self.blank
        kind, value = plain(raw)
        if (code := self.look_up(value, kind)) is None and isinstance(value, str):
            (number,) = read_as([value], self.kind, self.decimal, self.day_first)
            code = None if number is None else self.value_code(number)
        return self.word if code is None else code

    def look_up(self, value: Value, kind: Kind) -> int | None:
        """None for a value of another kind, and for text that only a parser could read."""
        if isinstance(value, str) and not value.strip():
            return self.blank
        if self.tick:
            return int(self.tick.is_in([written(value, kind)])[0])
        if isinstance(value, str):
            if (code := self.texts.get(value)) is not None or (code := self.keys.get(match_key(value))) is not None:
                return code
            if self.decimal == "," and "." in value:
                return None
        elif kind != self.kind and (code := self._typed_texts(kind).get(value)) is not None:
            return code
        same = converted(value, kind, self.kind)
        return None if same is None else self.value_code(same)

    def value_code(self, value: Value) -> int:
        """For a value of the map's own kind."""
        if (code := self.values.get(value)) is not None:
            return code
        if any(low <= float(value) <= high for low, high in self.missing_ranges):
            return self.missing
        return self.other if self.edges is None else bisect_left(self.edges, float(value))

    def _typed_texts(self, kind: Kind) -> Mapping[Value, int]:
        """Categories such as "2024-03-01" or "TRUE", by the dates or booleans that they spell."""
        if kind not in self._by_kind:
            self._by_kind[kind] = spelled_values(self.texts.items(), kind)
        return self._by_kind[kind]

    @cached_property
    def _by_kind(self) -> dict[Kind, Mapping[Value, int]]:
        return {}


def keys_of(texts: Mapping[str, int]) -> dict[str, int]:
    """Of texts that share a key, the last has it.

    Typeset signs, decomposed accents and capitals such as the SS of ß get keys of their own, so that no engine has to
    know them.
    """
    keys = {match_key(form): code for text, code in texts.items() for form in _other_forms(text)}
    keys |= {match_key(text): code for text, code in texts.items()}
    keys.pop("", None)
    return keys


def _other_forms(text: str) -> Iterable[str]:
    if text.isascii() and not ("'" in text or '"' in text or "-" in text):
        return []
    typed = _untypeset(text)
    forms = [text, typed, re.sub(r'"([^"]*)"', r"“\1”", typed).replace("'", "’")]
    if typed.count("-") == 1:  # more are a date's or a code's
        forms += [_RANGE_DASH.sub("–", form) for form in forms]
    if not typed.isascii():
        forms = [unicodedata.normalize(name, form) for form in dict.fromkeys(forms) for name in ("NFC", "NFD")]
        forms = [cased for form in dict.fromkeys(forms) for cased in (form, form.upper(), form.casefold())]
    return dict.fromkeys(forms)


def _untypeset(text: str) -> str:
    for sign, typed in TYPESET.items():
        text = text.replace(sign, typed)
    return text


def spelled_values(texts: Iterable[tuple[str, int]], kind: Kind) -> dict[Value, int]:
    """The code of each value that some text spells. One that two codes share, as "1" and "01" may, has none."""
    codes: dict[Value, set[int]] = {}
    for text, code in texts:
        if (value := parsed(text, kind)) is not None:
            codes.setdefault(value, set()).add(code)
    return {value: min(found) for value, found in codes.items() if len(found) == 1}
