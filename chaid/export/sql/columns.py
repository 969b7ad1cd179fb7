"""Tests on one column. Each is true for its rows, and false or NULL for the rest."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from chaid.dictionary.value_map import ValueMap
from chaid.export.choices import Clause, Test, capitals, comparison, is_long, labels_with_digits
from chaid.export.sql.dialect import Dialect

MOST_IN_LIST = 1000  # Oracle's limit
# Turns "$12", "5%", "1 200" and "(300)" into what every engine reads.
# Each sign nests a call, and SQLite's parser has room for few more.
BARE_NUMBER = dict.fromkeys("$£€) \r\xa0\u202f", "") | {"(": "-", "%": "e-2"}


class ColumnTests:
    """With `aliases`, a reading of the column is given a name there, and the tests use that."""

    def __init__(self, name: str, map: ValueMap, sql: Dialect, aliases: dict[str, str] | None = None) -> None:
        self.name, self.map, self.sql, self.aliases = name, map, sql, aliases

    def any_of(self, clauses: Iterable[Clause]) -> str:
        parts = []
        for test, unless in clauses:
            tests = [self._test(test)] if test else []
            tests += [self.sql.untrue.format(joined("OR", list(map(self._test, unless))))] if unless else []
            parts.append(joined("AND", tests))
        return joined("OR", parts)

    def _test(self, test: Test) -> str:
        sql, kind, operands = self.sql, self.map.kind, test.operands
        match test.kind:
            case "text":
                return _among(self._read(sql.exact), [sql.text(text + sql.exact_end) for text in operands])
            case "key":
                return self._among_keys(operands)
            case "ticked":
                return self._is_ticked(operands[0])
            case "value":
                return self._among_values(operands)
            case "range":
                return f"{self._value} BETWEEN {sql.bound(operands[0], kind)} AND {sql.bound(operands[1], kind)}"
            case "no_value":
                return sql.no_number.format(self._value) if kind == "number" else f"{self._value} IS NULL"
        sign, bound = comparison(operands[0])
        return f"{self._value} {sign} {sql.bound(bound, kind)}"

    def _read(self, template: str, column: str | None = None) -> str:
        return self.sql.read(template, column or self.name, self.map.kind == "boolean")

    def _aliased(self, reading: str, role: str) -> str:
        if self.aliases is None:
            return reading
        hint = re.sub(r"\W+", "_", self.name, flags=re.ASCII).strip("_")[:30]
        return self.aliases.setdefault(reading, f"chaid_{role}{len(self.aliases) + 1}_{hint}")

    @cached_property
    def _key(self) -> str:
        key = self._read(self.sql.key)
        if self.sql.translate and (letters := capitals(self.map)):
            key = self.sql.translate.format(key, "".join(letters), "".join(letters.values()))
        return self._aliased(key, "text")

    @cached_property
    def _value(self) -> str:
        map, sql = self.map, self.sql
        if map.kind != "number":
            return self._aliased(self._read(sql.date if map.kind == "date" else sql.duration), "time")
        reading = self._number
        if map.edges is not None:
            reading = f"COALESCE({reading}, {self._formatted_number}, {self._refusal})"
        return self._aliased(reading, "number")

    @property
    def _number(self) -> str:
        map, sql = self.map, self.sql
        numbers = (*(map.edges or ()), *map.values, *(end for ends in map.missing_ranges for end in ends))
        is_exact = all(abs(float(number)) < 2**24 and not float(number) % 1 for number in numbers)  # in four bytes
        reading = self._read(sql.number if is_exact else sql.fraction or sql.number)
        if map.decimal != ",":
            return reading
        text = self._read("{text}")
        with_point = self._read(sql.number, self._replaced(text, BARE_NUMBER | {".": "", ",": "."}))
        has_marks = _contains(sql, text, ",")
        has_marks += f" OR ({self._read(sql.is_text)} AND {text} LIKE '%.___')" if sql.is_text else ""
        return f"CASE WHEN ({has_marks}) AND {text} NOT LIKE '%,%.%' THEN {with_point} ELSE {reading} END"

    @property
    def _refusal(self) -> str:
        """Text such as "12 kg" must fail, as it does in the model, and not pass for missing. A label is no fault."""
        sql = self.sql
        is_label = ColumnTests(self.name, self.map, sql)._among_keys(labels_with_digits(self.map))  # with no aliases
        failure = self._read(sql.failure or f"CAST({{text}} AS {sql.double})")
        return f"CASE WHEN {self._read(sql.has_digit)} AND {sql.untrue.format(is_label)} THEN {failure} END"

    @property
    def _formatted_number(self) -> str:
        """Text such as "$1,200". A mark groups thousands only before three digits, and before the decimal mark."""
        text, (point, mark) = self._read("{text}"), (",", ".") if self.map.decimal == "," else (".", ",")
        digits = self._replaced(text, dict.fromkeys(BARE_NUMBER, ""))
        number = self._read(self.sql.number, self._replaced(text, BARE_NUMBER | {mark: ""}))
        is_grouped = f"{digits} LIKE '%{mark}___%' AND {text} NOT LIKE '%{point}%{mark}%'"
        return f"CASE WHEN {text} NOT LIKE '%{mark}%' OR ({is_grouped}) THEN {number} END"

    def _replaced(self, text: str, signs: dict[str, str]) -> str:
        for old, new in signs.items():
            text = f"REPLACE({text}, {self.sql.text(old)}, {self.sql.text(new)})"
        return text

    def _among_keys(self, keys: Sequence[str]) -> str:
        parts = [_among(self._key, texts)] if (texts := [self.sql.text(key) for key in keys if key]) else []
        return joined("OR", parts + [self.sql.is_blank.format(self._key)] * ("" in keys))

    def _is_ticked(self, needle: str) -> str:
        assert self.map.tick
        sql, mark = self.sql, self.sql.text(self.map.tick.mark)
        answers = sql.concatenated([mark, self._replaced(self._key, dict(self.map.tick.replacements)), mark])
        return _contains(sql, answers, needle)

    def _among_values(self, values: tuple[float, ...]) -> str:
        sql, kind = self.sql, self.map.kind
        long = [value for value in values if kind == "number" and is_long(value)]
        short = [sql.bound(value, kind) for value in values if kind != "number" or not is_long(value)]
        parts = [_among(self._value, short)] if short else []
        if long:  # whole numbers are compared by their digits, and floats as doubles
            parts.append(_among(self._key, [f"'{int(value)}'" for value in long]))
        if doubles := [sql.bound(value, kind) for value in long if float(value) == value]:
            is_float = joined("OR", [_contains(sql, self._key, sign) for sign in ".e"])
            parts.append(joined("AND", [is_float, _among(self._value, doubles)]))
        return joined("OR", parts)


def _contains(sql: Dialect, text: str, part: str) -> str:
    return sql.contains.format(text, sql.text(part))


def _among(reading: str, literals: list[str]) -> str:
    lists = (literals[start : start + MOST_IN_LIST] for start in range(0, len(literals), MOST_IN_LIST))
    return joined("OR", [f"{reading} IN ({', '.join(items)})" for items in lists])


def joined(operator: str, parts: list[str]) -> str:
    """Long chains are halved, because engines limit how deep an expression may be."""
    if len(parts) > 16:
        parts = [joined(operator, parts[: len(parts) // 2]), joined(operator, parts[len(parts) // 2 :])]
    return "(" + f" {operator} ".join(parts) + ")" if len(parts) > 1 else parts[0]
