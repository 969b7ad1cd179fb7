"""Scoring as a Python module that needs only the standard library."""

import math
from collections.abc import Mapping, Sequence
from importlib.resources import files

from chaid.dictionary.values import Kind, Value, native
from chaid.dictionary.variable import Variable
from chaid.export.choices import labels_with_digits
from chaid.export.outputs import added_columns, comment_lines
from chaid.tree.tree import as_tree

HEAD = '"""A CHAID tree. `score(row)` takes a mapping from column names to values."""\n'
FUNCTIONS = '''

def score(row):
    """The row's node, prediction, class probabilities and segment, by name."""
    return dict(zip(OUTPUTS, LEAVES[node(row)]))


def predict(row):
    """The row's predicted class, or its leaf's mean."""
    return LEAVES[node(row)][1]


def node(row):
    """The number of the leaf that the row reaches."""
    number = 0
    while number in SPLITS:
        column, last_codes, children = SPLITS[number]
        number = children[bisect_left(last_codes, COLUMNS[column].code(row))]
    return number
'''


def export_python(model: object) -> str:
    """The source of a module with `score(row)`, `predict(row)` and `node(row)`, where a row maps names to values.

    Args:
        model: A tree, a fitted estimator or a study.
    """
    tree = as_tree(model)
    positions, added = {variable: at for at, variable in enumerate(tree.routes.variables)}, added_columns(tree)
    lines = [
        HEAD,  # first, since a comment in the first two lines could declare an encoding
        *(f"# {line}" for line in comment_lines(tree)),
        files("chaid.export").joinpath("standalone.py").read_text("utf-8").partition("\n")[2],
        "",
        "COLUMNS = [",
        *(f"    {_column(variable, tree.schema.questions.get(variable.column, {}))}," for variable in positions),
        "]",
        "SPLITS = {  # a node's column, the last code of each run of codes, and each run's child",
        *(f"    {fork.node}: ({positions[fork.variable]}, {_runs(fork.children)})," for fork in tree.routes.forks),
        "}",
        f"OUTPUTS = {[column.name for column in added]!r}",
        "LEAVES = {",
        *(f"    {leaf}: [{', '.join(_literal(c.values[leaf], c.kind) for c in added)}]," for leaf in added[0].values),
        "}",
    ]
    return "\n".join(lines) + "\n" + FUNCTIONS


def _runs(children: Sequence[int]) -> str:
    ends = [code for code, child in enumerate(children) if code + 1 == len(children) or children[code + 1] != child]
    return f"{ends}, {[children[code] for code in ends]}"


def _column(variable: Variable, answers: Mapping[str, str]) -> str:
    map = variable.map
    fields = {
        "blank": map.blank,
        "texts": dict(map.exact),
        "keys": dict.fromkeys(labels_with_digits(map) if map.edges is not None else (), map.word) | dict(map.keys),
        "values": _dictionary(map.values),
        "missing_ranges": "[" + ", ".join(_numbers(ends) for ends in map.missing_ranges) + "]",
        "missing": map.missing,
        "edges": None if map.edges is None else _numbers(map.edges),
        "other": map.other,
        "word": map.word,
        "decimal": repr(map.decimal),
        "tick": map.tick and (map.tick.mark, map.tick.replacements, map.tick.needle),
        "answers": dict(answers),
        "is_single": variable.is_single,
    }
    return f"Column({variable.column!r}, {map.kind!r}, {', '.join(f'{name}={text}' for name, text in fields.items())})"


def _dictionary(values: Mapping[Value, int]) -> str:
    return "{" + ", ".join(f"{_literal(value)}: {code}" for value, code in values.items()) + "}"


def _numbers(numbers: tuple[float, ...]) -> str:
    return "[" + ", ".join(_literal(number) for number in numbers) + "]"


def _literal(value: Value, kind: Kind = "number") -> str:
    if isinstance(value, float):
        return f"float('{value}')" if math.isinf(value) else repr(float(value))
    if kind in ("date", "duration") and not isinstance(value, str):
        return repr(native(value, kind)).replace("datetime.", "dt.", 1)
    return repr(value)
