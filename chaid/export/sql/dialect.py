"""How an SQL engine must read a column and write a value to compare them as the model does."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from chaid.dictionary.value_map import BLANKS
from chaid.dictionary.values import Kind, Value, native

_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


@dataclass(frozen=True)
class Dialect:
    """Templates with the commonest forms. In those that read a column, {0} is the column and {text} is `as_text`."""

    name: str

    # Names
    quotes: str = '""'
    name_case: str = "ignored"  # "kept"; or "upper", where a quoted name keeps it and others are stored in capitals
    name_bytes: int = 255
    is_in_name: Callable[[str], bool] | None = None  # whether a table's column may have the sign
    alias: str = " AS "  # before a subquery's name
    # Most engines refuse a table that was scored before, since chaid_node is then ambiguous. These two would
    # silently take the old one.
    own_columns: str = "*"
    repeats_node: bool = False
    # Each of these lets a long reading of a column be written once.
    exclude: str | None = None  # leaves columns out of *
    lateral: str | None = None  # joins a subquery that reads the row
    nests_readings: bool = False  # a subquery within an expression can read the row in its FROM

    # Reading text
    as_text: str = "CAST({0} AS TEXT)"
    truth_text: str | None = None  # in place of `as_text`, where that refuses a boolean
    exact: str = "{text}"  # compared with letter case and trailing spaces
    exact_end: str = ""  # what `exact` appends
    key: str = "LOWER(TRIM({text}, {blanks}))"
    translate: str | None = None  # from the letters {1} to {2}, where LOWER may know only ASCII
    is_blank: str = "COALESCE({0}, '') = ''"
    concat: tuple[str, str] = ("({0})", " || ")  # around the list of texts, and between them
    after_first: str = "SUBSTR({0}, 2)"  # character
    contains: str = "INSTR({0}, {1}) > 0"

    # Reading other values
    double: str = "DOUBLE"
    number: str = "TRY_CAST({0} AS DOUBLE)"  # NULL for other text
    fraction: str | None = None  # in place of `number` where digits matter: a 4-byte 0.1 must be the 8-byte 0.1
    is_text: str | None = None  # whether the column's type is, since only the text 1.200 can be a thousand and more
    has_digit: str = "{text} ~ '[0-9]'"
    failure: str | None = None  # a number that raises an error, where a CAST of "12 kg" does not
    no_number: str = "NULLIF({0}, CAST('NaN' AS DOUBLE)) IS NULL"
    date: str = "CAST({0} AS TIMESTAMP)"
    duration: str = "{0}"  # or a time of day

    # Writing a value
    string: str = "'{0}'"
    has_backslash: bool = False  # as an escape in strings
    spliced: str = "[\0-\x1f\xa0]"  # signs that would not survive editors and clients, so `splice` gives their codes
    splice: str = "' || CHR({0}) || '"
    truth: tuple[str, str] = ("FALSE", "TRUE")
    double_literal: str = "{0}"  # from digits with an exponent
    infinity: str = "CAST('{0}Infinity' AS DOUBLE)"  # {0} is the sign
    timestamp: str = "CAST('{0}' AS TIMESTAMP)"
    date_bound: str | None = None  # in place of `timestamp`, to compare with `date`; {1} is microseconds since 1970
    interval: str | None = None  # from seconds; without it, a duration is a number of seconds
    untrue: str = "NOT COALESCE({0}, FALSE)"

    def read(self, template: str, column: str, is_boolean: bool = False) -> str:
        text = ((is_boolean and self.truth_text) or self.as_text).format(column)
        return template.format(column, text=text, blanks=self.text(BLANKS))

    def concatenated(self, texts: list[str]) -> str:
        return self.concat[0].format(self.concat[1].join(texts))

    def identifier(self, name: str, as_written: bool = True) -> str:
        if self.name_case == "upper" and not as_written and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_$]*", name):
            name = name.upper()  # still quoted, since it may be a reserved word
        opening, closing = self.quotes[0], self.quotes[1]
        if self.name == "bigquery":  # its names are escaped as its strings are
            return opening + "".join(_ESCAPES.get(sign, sign) for sign in re.sub(r"[\\`]", r"\\\g<0>", name)) + closing
        return opening + name.replace(closing, closing * 2) + closing

    def column_name(self, name: str) -> str:
        """One that a table can store. It is still to be made distinct."""
        name = "".join(sign if self.is_in_name is None or self.is_in_name(sign) else "_" for sign in name)
        room = self.name_bytes - len("_1000")  # for the number that keeps a shortened name distinct
        return name if len(name.encode()) <= self.name_bytes else name.encode()[:room].decode(errors="ignore")

    def text(self, text: str) -> str:
        if self.has_backslash:
            text = "".join(_ESCAPES.get(sign, sign) for sign in re.sub(r"[\\']", r"\\\g<0>", text))
        else:
            text = text.replace("'", "''")
        joined = re.sub(self.spliced, lambda found: self.splice.format(ord(found[0])), text)
        if joined != text and self.splice.startswith("'"):
            return "(" + re.sub(r"(?<=\) )(\|\||\+) N?'' (?=\|\||\+)", "", self.string.format(joined)) + ")"
        return self.string.format(joined)

    def literal(self, value: Value, kind: Kind) -> str:
        if isinstance(value, str):
            return self.text(value)
        if kind == "boolean":
            return self.truth[bool(value)]
        if kind == "date":
            return self.timestamp.format(native(value, kind))
        if kind == "duration":
            seconds = f"{'-' if value < 0 else ''}{abs(int(value)) // 10**6}.{abs(int(value)) % 10**6:06}"
            return self.interval.format(seconds) if self.interval else self._double(int(value) / 10**6)
        return str(int(value)) if isinstance(value, int) else self._double(value)

    def bound(self, value: Value, kind: Kind) -> str:
        """A value to compare a column of that kind with."""
        if kind == "date" and self.date_bound:
            return self.date_bound.format(native(value, kind), int(value))
        return self.literal(float(value) if kind == "number" else value, kind)

    def _double(self, number: float) -> str:
        if math.isinf(number):
            return self.infinity.format("-" if number < 0 else "")
        if number.is_integer() and abs(number) < 2**31:
            return str(int(number))
        text = repr(number)
        if self.name == "sqlite" and abs(Fraction(text) - Fraction(number)) > 0.45 * math.ulp(number):
            text = f"{number:.18g}"  # it can misround digits that lie nearly halfway between two doubles
        return self.double_literal.format(text if "e" in text else text + "e0")  # or else it would be a decimal


def is_in_bigquery_name(sign: str) -> bool:
    category = unicodedata.category(sign)
    return category[0] in "LNM" or category in ("Pc", "Pd") or sign in "&%=+:'<>#| "
