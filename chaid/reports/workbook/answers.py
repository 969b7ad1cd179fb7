"""A value map as a spreadsheet formula, from a typed answer to its code."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from chaid.dictionary.value_map import BLANKS, match_key
from chaid.dictionary.variable import Variable
from chaid.export.choices import comparison, is_long

DAY = 86_400e6  # microseconds
SERIAL_OF_1970 = 25_569
SPACES = "\t\n\r\xa0"  # that TRIM does not know
INVALID = -1  # the code of text where a number is needed

Store = Callable[[str, Sequence[Any]], str]  # puts values in the column with that heading, and gives their range


def choices(variable: Variable) -> list[Any]:
    """The drop-down list. What is looked up is text, so that Excel does not read 01234 or 1-2 its own way."""
    if variable.tick:
        return [variable.tick.answer]
    if variable.edges is None:
        return list(variable.category_names)
    return [_cell_number(float(category), variable) for category in variable.categories]


def key_formula(answer: str) -> str:
    return f"=LOWER(TRIM({_substituted(answer, [(blank, ' ') for blank in SPACES])}))"


def _substituted(text: str, replacements: Sequence[tuple[str, str]]) -> str:
    for pair in replacements:
        old, new = (f"CHAR({ord(s)})" if s in ("\t", "\n", "\r") else '"' + s.replace('"', '""') + '"' for s in pair)
        text = f"SUBSTITUTE({text},{old},{new})"
    return text


def code_formula(variable: Variable, answer: str, key: str, store: Store) -> str:
    """`answer` is the typed cell, and `key` one with its `key_formula`."""
    map = variable.map
    if map.tick:
        listed = key_formula(_substituted(answer, map.tick.replacements)).removeprefix("=")
        answers = f'"{map.tick.mark}"&{listed}&"{map.tick.mark}"'
        code = f"IF(ISNUMBER(FIND({store('Known answer', [_key(map.tick.needle)])},{answers})),1,0)"
        return f"=IF(LEN({key})=0,{map.blank},{code})"

    word = map.word if map.edges is None else INVALID
    code = f"IF(ISNUMBER({answer}+0),{_by_value(variable, f'({answer}+0)', store)},{word})"
    texts, keys = _known_texts(variable)
    # EXACT knows no wildcards, unlike MATCH. A number is a stored code, even where it reads like a label.
    for known, cell in ((keys, key), (texts, answer)):
        if known:
            is_same = f"--EXACT({store('Known answer', list(known))},{cell})"
            is_same += "" if map.kind == "boolean" or map.is_text else f"*ISTEXT({answer})"
            code = _looked_up(is_same, known, store, code)
    return f"=IF(LEN({key})=0,{map.blank},{code})"


def _by_value(variable: Variable, number: str, store: Store) -> str:
    map = variable.map

    def stored(values: Sequence[Any]) -> str:
        return store("Number", [_cell_number(float(value), variable) for value in values])

    code = str(map.other)
    if map.edges is not None:
        bounds = [comparison(edge) for edge in map.edges]
        passed = ((sign, [b for own, b in bounds if own == operator]) for operator, sign in (("<=", "<"), ("<", "<=")))
        code = "+".join(f"SUMPRODUCT(--({stored(edges)}{sign}{number}))" for sign, edges in passed if edges) or "0"
    if map.missing_ranges:
        lows, highs = (stored(ends) for ends in zip(*map.missing_ranges, strict=True))
        code = f"IF(SUMPRODUCT(({lows}<={number})*({highs}>={number}))>0,{map.missing},{code})"
    if values := {value: own for value, own in map.values.items() if map.kind != "number" or not is_long(value)}:
        code = _looked_up(f"--({stored(list(values))}={number})", values, store, code)
    return code


def _looked_up(is_same: str, known: Mapping[Any, int], store: Store, otherwise: str) -> str:
    return f"IF(SUMPRODUCT({is_same})>0,SUMPRODUCT({is_same},{store('Its code', list(known.values()))}),{otherwise})"


def _known_texts(variable: Variable) -> tuple[dict[str, int], dict[str, int]]:
    """The codes of exact texts, and of keys."""
    map = variable.map
    texts = {name: code for code, name in enumerate(variable.category_names) if map.edges is None} | dict(map.texts)
    texts |= {str(value): code for value, code in map.values.items() if map.kind == "number" and is_long(value)}
    # Excel drops the apostrophe of 'tis when it is picked.
    texts = {text[1:]: code for text, code in texts.items() if text.startswith("'")} | texts
    keys = {_key(text): code for text, code in (*texts.items(), *map.keys.items())}
    keys = {key.replace("ς", "σ"): code for key, code in keys.items() if key} | keys
    return {text: code for text, code in texts.items() if keys[_key(text)] != code or "İ" in text}, keys


def _key(text: str) -> str:
    """TRIM also squeezes the spaces between words."""
    return re.sub(f"[{BLANKS}]+", " ", match_key(text))


def _cell_number(number: float, variable: Variable) -> float:
    """Spreadsheets count dates and durations in days, and have no infinity."""
    if variable.kind in ("date", "duration"):
        return number / DAY + (SERIAL_OF_1970 if variable.kind == "date" else 0)
    return min(max(number, -sys.float_info.max / 2), sys.float_info.max / 2)
