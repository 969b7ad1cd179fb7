"""How PMML declares a column, and tests it."""

import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence

from chaid.dictionary.value_map import Tick
from chaid.export.choices import Choice, Clause, Test, comparison, is_long, labels_with_digits
from chaid.export.pmml.markup import (
    NEVER,
    Predicate,
    among,
    compound,
    element_text,
    is_missing,
    simple,
    tag,
    value_text,
)
from chaid.io.names import distinct

# pypmml cuts an element's text at a square bracket, and drops outer spaces and empty text.
NUMERAL = r"^(-|\+)?((\d+\.?\d*|\.\d+)(e(-|\+)?\d+)?)$"
TRIMMED = r"(?s)^(?:\x20|\t|\r|\n|\xa0)*(.*?)(?:\x20|\t|\r|\n|\xa0)*\z"
UNITS = {"date": "milliseconds since 1970-01-01 UTC", "duration": "milliseconds"}
NO_VALUE = ("", "nan")


class Field:
    """A column, for all the choices that read it. One that may hold text is text, with a derived key and number."""

    def __init__(self, choices: Sequence[Choice], spare_names: Sequence[str]) -> None:
        self.variable, self.map = choices[0].variable, choices[0].map
        self.name, self.kind = self.variable.column, self.map.kind
        self.is_text = self.kind not in UNITS and any(map(_needs_text, choices))
        self.key, self.number, self.answers = spare_names if self.is_text else [self.name] * 3
        self.kinds = {test.kind for choice in choices for test, _ in choice.steps}

    def declaration(self) -> str:
        content = tag("Extension", name="unit", value=UNITS[self.kind]) if self.kind in UNITS else ""
        if not self.is_text:
            words = ["", "NA", *(text for text, code in self.map.texts.items() if code == self.map.missing)]
            content += "".join(tag("Value", value=word, property="missing") for word in dict.fromkeys(words))
        optype, data_type = ("categorical", "string") if self.is_text else ("continuous", "double")
        label = self.variable.label
        return tag("DataField", content, name=self.name, displayName=label, optype=optype, dataType=data_type)

    def derivations(self) -> list[str]:
        """Each is missing where the column is. JPMML's text functions refuse a missing argument."""
        if not self.is_text:
            return []
        text, key = tag("FieldRef", field=self.name), tag("FieldRef", field=self.key)
        lowered = _apply("lowercase", _replaced(text, TRIMMED, "$1"))
        fields = {self.key: ("string", _if(_apply("isNotMissing", text), lowered))}
        if self.kinds & {"value", "range", "no_value", "at_most"}:
            plain = key
            if self.map.decimal == ",":
                with_point = _replaced(_replaced(key, r"\.(.)", "$1"), ",", ".")
                plain = _apply("if", _apply("matches", key, _constant(r"^(?!.*,.*\.).*,.*$")), with_point, key)
            sign = _apply("if", _apply("matches", key, _constant("^-.*$")), _constant("-1e999"), _constant("1e999"))
            rest = []
            if self.map.edges is not None:  # text such as "12 kg" is handed on, to fail as a double
                labels = "|".join(map(_pattern, labels_with_digits(self.map)))
                rest.append(_if(_apply("matches", key, _constant(rf"(?s)^(?!({labels})\z).*\d.*$")), key))
            infinite = _apply("if", _apply("matches", key, _constant(r"^(-|\+)?inf(inity)?$")), sign, *rest)
            number = _apply("if", _apply("matches", plain, _constant(NUMERAL)), plain, infinite)
            fields[self.number] = "double", _if(_apply("isNotMissing", key), number)
        optypes = {"string": "categorical", "double": "continuous"}
        return [
            tag("DerivedField", content, name=name, optype=optypes[data_type], dataType=data_type)
            for name, (data_type, content) in fields.items()
        ]

    def tick_derivation(self, tick: Tick) -> str:
        mark = _constant(tick.mark)
        key = answers = tag("FieldRef", field=self.key)
        for old, new in tick.replacements:
            answers = _replaced(answers, f"{_pattern(old)}()", f"$1{new}")  # the empty group allows an empty `new`
        found = _apply(
            "matches", _apply("concat", mark, answers, mark), _constant(f"(?s)^.*{_pattern(tick.needle)}.*$")
        )
        content = _if(_apply("isNotMissing", key), _apply("if", found, _constant("yes"), _constant("no")))
        return tag("DerivedField", content, name=self.answers + tick.needle, optype="categorical", dataType="string")

    def any_of(self, clauses: Iterable[Clause]) -> str:
        parts = []
        for test, unless in clauses:
            exceptions = (Predicate(fails, holds) for holds, fails in map(self._test, unless))
            parts.append(compound("and", [*([self._test(test)] if test else []), *exceptions]))
        return compound("or", parts).holds

    def _test(self, test: Test) -> Predicate:
        operands = test.operands
        match test.kind:
            case "text" | "key" if not self.is_text:  # words arrive as missing
                return is_missing(self.name) if test.kind == "key" and "" in operands else NEVER
            case "text":
                return _among_texts(self.name, operands)
            case "key":
                return compound("or", [_among_texts(self.key, operands), *[is_missing(self.key)] * ("" in operands)])
            case "ticked":
                return simple(self.answers + operands[0], "equal", "yes")
            case "value":
                return compound("or", [self._equal(value) for value in operands])
            case "range":
                return compound("and", [*map(self._compare, ("greaterOrEqual", "lessOrEqual"), operands)])
            case "no_value":
                return is_missing(self.number)
        sign, bound = comparison(operands[0])
        return self._compare("lessThan" if sign == "<" else "lessOrEqual", bound)

    def _equal(self, value: float) -> Predicate:
        if self.kind == "number" and is_long(value):  # by its digits, or else as Java writes a double
            digits = str(int(value))
            mantissa = f"{float(value)!r}".replace(".", "").partition("e")[0].rstrip("0").lstrip("-")
            java = f"{'-' * (value < 0)}{mantissa[0]}.{mantissa[1:] or 0}e{len(digits.lstrip('-')) - 1}"
            return _among_texts(self.key, [digits, *[java] * (float(value) == value)])
        return self._compare("equal", value)

    def _compare(self, operator: str, value: float) -> Predicate:
        if math.isinf(value):  # readers disagree on how to spell it
            operator = "greaterThan" if value > 0 else "lessThan"
            value = math.copysign(sys.float_info.max, value)
        text = repr(int(value) / 1000) if self.kind in UNITS else value_text(value, "number")
        return simple(self.number, operator, text)


def _needs_text(choice: Choice) -> bool:
    """pypmml rounds long integers, and reads a missing boolean as false, so those are text too."""
    if choice.map.is_text or choice.map.tick or choice.map.kind == "boolean" or choice.map.decimal == ",":
        return True
    has_labels = any(code != choice.map.missing for text, code in choice.map.texts.items() if text not in NO_VALUE)
    return has_labels or any(map(is_long, choice.map.values))


def _among_texts(field: str, texts: Sequence[str]) -> Predicate:
    """Readers disagree on escapes in an array, so only simple text goes there."""
    is_simple = {text: len(texts) > 1 and bool(re.fullmatch(r"[\w ,.()/+-]+", text)) for text in texts}
    parts = [simple(field, "equal", text) for text in texts if not is_simple[text]]
    if listed := [text for text in texts if is_simple[text]]:
        parts.append(among(field, listed))
    return compound("or", parts)


def _pattern(text: str) -> str:
    return "".join(sign if sign.isalnum() or sign > "\x7f" else f"\\x{ord(sign):02x}" for sign in text)


def _apply(function: str, *arguments: str) -> str:
    return tag("Apply", "".join(arguments), function=function)


def _if(condition: str, value: str) -> str:
    return _apply("if", condition, value)


def _replaced(text: str, pattern: str, replacement: str) -> str:
    return _apply("replace", text, _constant(pattern), _constant(replacement))


def _constant(text: str) -> str:
    return tag("Constant", element_text(text), dataType="string")


def fields_of(choices: Iterable[Choice], target: str) -> dict[str, Field]:
    readers: dict[str, list[Choice]] = defaultdict(list)
    for choice in choices:
        readers[choice.variable.column].append(choice)
    wanted = (f"{name} {role}" for name in readers for role in ("in lower case", "as a number", "has"))
    spare = distinct(wanted, [target, *readers])
    return {name: Field(readers[name], spare[3 * at : 3 * at + 3]) for at, name in enumerate(readers)}
