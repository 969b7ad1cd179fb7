"""A small interpreter of SAS's DATA step. It checks the export's logic, and cannot show that SAS accepts it."""

import math
import re

TOKEN = re.compile(r"/\*.*?\*/|'(?:[^']|'')*'[nx]?|\.z|\d[\d.]*(?:e[-+]?\d+)?|\w+|<=|\|\||\S", re.DOTALL)
WORDS = {"=": "==", "||": "+", "AND": "and", "in": "in", ".z": "-math.inf"}
FUNCTIONS = {
    "lowcase": lambda text: text.encode().lower().decode(),
    "strip": lambda text: text.strip(" "),
    "transtrn": str.replace,
    "trimn": lambda text: text.rstrip(" "),
    "index": lambda text, part: text.find(part) + 1,
    "whichc": lambda text, *among: any(text.rstrip(" ") == other.rstrip(" ") for other in among),
    "missing": math.isnan,
    "round": lambda number: number if math.isnan(number) else round(number),
    "ifn": lambda condition, yes, no: yes if condition else no,
    "vformatn": lambda _: "DATETIME",
    "fmtinfo": lambda *_: "datetime",
}


def _python(token):
    if token.startswith("'"):
        text = token[1 : token.rindex("'")].replace("''", "'")
        return {"n": f"row[{text.lower()!r}]", "x": token[-1] == "x" and repr(chr(int(text, 16)))}.get(
            token[-1], repr(text)
        )
    if token in WORDS or token in FUNCTIONS or not re.match(r"[A-Za-z_]", token):
        return WORDS.get(token, token)
    assert len(token) <= 32
    return f"row[{token.lower()!r}]"


def _expression(tokens):
    return (
        re.sub(r" in \( (.*?) \)", r" in [\1]", " ".join(map(_python, tokens)))
        if "in" in tokens
        else " ".join(map(_python, tokens))
    )


def run_data_step(code, columns):
    """Each row's new variables, in the order of their first assignment."""
    lines, statement, widths = [], [], {}
    for token in (token for token in TOKEN.findall(code) if not token.startswith("/*")):
        if token != ";":
            statement.append(token)
            continue
        (first, *rest), statement, condition = statement, [], "True"
        if first == "length":
            widths[rest[0].lower()] = int(rest[2])
        if first == "if":
            condition, (first, *rest) = _expression(rest[: rest.index("then")]), rest[rest.index("then") + 1 :]
        if rest[:1] == ["="]:
            lines.append(f"if {condition}: {_python(first)} = {_expression(rest[1:])}")
        else:
            assert first in ("options", "data", "set", "length", "format", "drop", "run")
    program, results = compile("\n".join(lines), "data step", "exec"), []
    for values in zip(*columns.values(), strict=True):
        exec(program, {**FUNCTIONS, "math": math, "row": (row := dict(zip(columns, values, strict=True)))})
        assert all(len(row[name].encode()) <= width for name, width in widths.items() if name.startswith("chaid"))
        results.append([value for name, value in row.items() if name.startswith("chaid_")])
    return results
