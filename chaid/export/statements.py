"""Scoring as a list of statements that run on each case, as in SPSS and SAS.

Children have higher numbers than their parents, so one pass down the statements takes a case to its leaf.
"""

import math
import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from chaid.dictionary.value_map import BLANKS, ValueMap
from chaid.dictionary.values import Kind, Value, plain
from chaid.export.choices import Choice, Test, capitals, choices_of, comparison, is_long
from chaid.export.outputs import comment_lines
from chaid.tree.scored import ScoredColumn
from chaid.tree.tree import BaseTree

LINE_BYTES = 100  # a line passes this only by its one word, and so stays within SPSS's 256
PIECE_CHARACTERS = 40  # of a long string; each takes at most four bytes
LARGEST = math.nextafter(math.nextafter(sys.float_info.max, 0), 0)  # SPSS keeps the lowest two for SYSMIS and LOWEST
LIST_BYTES = 8000  # for a cell with several answers
_AS_SPACES = str.maketrans(dict.fromkeys(BLANKS, " "))  # these languages trim only spaces


@dataclass(frozen=True)
class Language:
    """Templates. A line may break wherever one has a line break."""

    end: str  # of a statement
    scratch: str  # the name of a working variable, from its number
    declare_text: str  # {0} is the name, and {1} its bytes
    assign: str
    assign_if: str  # {0} is the condition
    formats: Mapping[str, str]  # by kind, "whole" and "fraction"
    set_format: str

    control: str  # a character, from its code
    empty: str  # text of no length
    concat: str  # from a list of texts
    join: str  # between those
    replace: str
    key: str
    padded: str  # {0} between two of {1}
    contains: str
    among_texts: str
    among_values: str
    between: str
    at_most: str
    missing: str

    value: str  # of a numeric variable, even if it is declared missing
    seconds: Mapping[str, str]  # a date's or duration's, from `value`
    rounded: str
    epoch: datetime


def statements(tree: BaseTree, language: Language, names: Mapping[str, str], added: list[ScoredColumn]) -> list[str]:
    """`names` has the language's name for each column, those added too."""
    choices, node = choices_of(tree, _as_stored), names[added[0].name]
    used = {choice.variable: choice for choice in choices.values()}
    readers = {v: _Reader(language, names[v.column], at, c) for at, (v, c) in enumerate(used.items(), 1)}
    lines = [line for reader in readers.values() for line in reader.preparation()]
    lines += [language.assign.format(node, 0), language.set_format.format(node, language.formats["whole"])]
    for number, choice in choices.items():
        for test, child in choice.steps:
            condition = f"{node} = {number} AND\n{readers[choice.variable].test(test)}"
            lines.append(language.assign_if.format(condition, node, child))
        lines.append(language.assign_if.format(f"{node} = {number}", node, choice.otherwise))
    for column in added[1:]:
        name, values = names[column.name], column.values.values()
        if column.kind == "text":
            lines.append(language.declare_text.format(name, max(1, *(len(str(value).encode()) for value in values))))
        for leaf, value in column.values.items():
            literal = (
                _text(language, value) if isinstance(value, str) else _number(_stored(language, value, column.kind))
            )
            lines.append(language.assign_if.format(f"{node} = {leaf}", name, literal))
        if column.kind != "text":
            plain_kind = "whole" if all(isinstance(value, int) for value in values) else "fraction"
            lines.append(
                language.set_format.format(name, language.formats.get(column.kind, language.formats[plain_kind]))
            )
    return lines


def program(tree: BaseTree, language: Language, lines: list[str]) -> str:
    comments = (piece for line in comment_lines(tree) for piece in textwrap.wrap(line, 60 + 50 * line.isascii()))
    head = "".join(f"/* {comment} */\n" for comment in comments)
    return head + "".join(_wrapped(line) + language.end + "\n" for line in lines)


def _as_stored(map: ValueMap) -> ValueMap:
    """A variable holds either numbers or text, and text is padded with spaces."""
    if not map.is_text:
        return replace(map, texts={}, keys={}, word=map.blank)
    texts = {text: code for text, code in map.texts.items() if not text.endswith(" ")}
    keys = {str(float(value)): code for value, code in map.values.items() if not is_long(value)}  # "1.0" is "1"
    keys |= {key.translate(_AS_SPACES): code for key, code in map.keys.items()}
    keys |= {key: code for key, code in map.keys.items() if key in keys}
    return replace(map, texts=texts, keys=keys, values={}, missing_ranges=())


class _Reader:
    """Reads a column once into a working variable, which the tests then use."""

    def __init__(self, language: Language, name: str, number: int, choice: Choice) -> None:
        self.language, self.name, self.map = language, name, choice.map
        self.scratch, self.is_time = language.scratch.format(number), choice.map.kind in language.seconds

    def preparation(self) -> Iterator[str]:
        language, map, scratch = self.language, self.map, self.scratch
        if not map.is_text:
            value = language.value.format(self.name)
            # Times count to the millisecond: seconds since 1582 are too coarse for microseconds.
            value = (
                language.rounded.format(f"{language.seconds[map.kind].format(value)} * 1000") if self.is_time else value
            )
            yield language.assign.format(scratch, value)
            return
        room = LIST_BYTES if map.tick else 255 + max((len(key.encode()) for key in map.keys), default=0)
        yield language.declare_text.format(scratch, min(room, 32_767))
        changes = dict(map.tick.replacements if map.tick else ())  # first, while line breaks are still there
        changes |= {blank: " " for blank in BLANKS if blank not in changes}
        yield language.assign.format(scratch, language.key.format(self._replaced(self.name, changes)))
        for capital, small in capitals(map).items():
            yield language.assign.format(scratch, self._replaced(scratch, {capital: small}))

    def _replaced(self, text: str, changes: dict[str, str]) -> str:
        for old, new in changes.items():
            if old != new:
                literal = _text(self.language, new) if new else self.language.empty
                text = self.language.replace.format(text, _text(self.language, old), literal)
        return text

    def test(self, test: Test) -> str:
        language, scratch = self.language, self.scratch
        if test.kind in ("text", "key"):
            texts = ",\n".join(_text(language, text) for text in test.operands)
            return language.among_texts.format(self.name if test.kind == "text" else scratch, texts)
        if self.map.tick:
            answers = language.padded.format(scratch, _text(language, self.map.tick.mark))
            return language.contains.format(answers, _text(language, test.operands[0].translate(_AS_SPACES)))
        sign, *values = comparison(test.operands[0]) if test.kind == "at_most" else ("", *test.operands)
        numbers = [_stored(language, value, self.map.kind) for value in values]
        bounds = [_number(round(number * 1000) if self.is_time else number) for number in numbers]
        if test.kind == "value":
            return language.among_values.format(scratch, ",\n".join(bounds))
        template = {"range": language.between, "at_most": language.at_most}.get(test.kind, language.missing)
        return template.format(scratch, *bounds, sign=sign)


def _stored(language: Language, value: Value, kind: Kind) -> float:
    """Dates and durations are seconds."""
    if kind in ("date", "duration"):
        return (int(value) - (int(plain(language.epoch)[1]) if kind == "date" else 0)) / 10**6
    return float(value)


def _number(number: float) -> str:
    return repr(min(max(number, -LARGEST), sys.float_info.max)).removesuffix(".0")


def _text(language: Language, text: str) -> str:
    pieces = pieces_of(text, lambda sign: language.control.format(ord(sign)))
    return language.concat.format(language.join.join(pieces)) if len(pieces) > 1 else pieces[0]


def pieces_of(text: str, control: Callable[[str], str] = lambda _: "' '") -> list[str]:
    """Short quoted strings, and what `control` gives for each control character."""
    pieces = re.findall(f"[\0-\x1f]|[^\0-\x1f]{{1,{PIECE_CHARACTERS}}}", text or " ")
    return [control(piece) if piece < " " else "'" + piece.replace("'", "''") + "'" for piece in pieces]


def _wrapped(statement: str) -> str:
    first, *words = statement.split("\n")
    lines = [first]
    for word in words:
        if len(lines[-1].encode()) + len(word.encode()) >= LINE_BYTES:
            lines.append(f"    {word}")
        else:
            lines[-1] += f" {word}"
    return "\n".join(lines)
