"""Scoring as one SELECT."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from chaid.dictionary.values import Kind, Value
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, SettingError, listed
from chaid.export.choices import Clause, choice_of, choices_of, for_tables
from chaid.export.outputs import added_columns, comment_lines
from chaid.export.sql.columns import ColumnTests
from chaid.export.sql.dialect import Dialect
from chaid.export.sql.dialects import dialect_named
from chaid.io.names import distinct
from chaid.tree.tree import BaseTree, as_tree

MOST_LEVELS = 7  # SQL Server allows ten nested CASEs, and a test can hold three of its own


def export_sql(model: object, table: str = "customers", dialect: str = "duckdb", *, labels: bool = False) -> str:
    """A SELECT of the table's columns, with the node, the prediction, the probabilities and the segment added.

    Args:
        model: A tree, a fitted estimator or a study.
        table: The table to score. Dots separate its parts. In Snowflake and Oracle, plain names are written in
            capitals, as those engines store them, unless the table's name is given in double quotes.
        dialect: duckdb, sqlite, postgres, mysql, mariadb, tsql, oracle, snowflake, bigquery, redshift, spark or
            databricks.
        labels: A model from an SPSS or Stata file takes codes or labels. What could be either is a code, unless this
            is set.
    """
    tree, sql = as_tree(model), dialect_named(dialect)
    has_twins = _has_twins(tree, sql)
    as_written = has_twins or str(table).endswith('"')
    aliases: dict[str, str] = {}
    cases = _Cases(tree, sql, labels, as_written, aliases if sql.exclude or sql.lateral else None)
    named = _expressions(tree, cases).items()
    node, *outputs = ([*lines[:-1], f"{lines[-1]} AS {sql.identifier(name, as_written)}"] for name, lines in named)
    source, own = [f"FROM {_table(table, sql)}"], sql.own_columns
    readings = _readings(aliases)
    if readings and sql.exclude:
        source = _subquery(_select([[own], *readings], source), sql, "readings")
        own = f"* {sql.exclude} ({', '.join(aliases.values())})"
    elif readings or sql.name == "oracle":  # which takes a bare * only on its own
        source, own = [f"{source[0]}{sql.alias}source"], "source.*"
        source += _subquery(_select(readings, []), sql, "readings", str(sql.lateral)) if readings else []
    lines = _select([["scored.*"], *outputs], _subquery(_select([[own], node], source), sql, "scored"))
    return "\n".join([*(f"-- {line}" for line in comment_lines(tree)), *lines, ""])


def scoring_expressions(model: object, dialect: str = "duckdb", *, labels: bool = False) -> dict[str, str]:
    """The SQL of each added column, by name. Add the first, chaid_node, on its own: the others read only that."""
    tree, sql = as_tree(model), dialect_named(dialect)
    expressions = _expressions(tree, _Cases(tree, sql, labels, as_written=False, aliases=None))
    return {name: "\n".join(lines) for name, lines in expressions.items()}


def code_case(variable: Variable, results: Sequence[Value], dialect: str = "duckdb", *, labels: bool = False) -> str:
    """An expression for the result of a raw column's code. There is one for each code, missing and unseen included."""
    sql, distinct_results = dialect_named(dialect), {result: at for at, result in enumerate(results)}
    map = for_tables(variable.map, labels)
    choice = choice_of(variable, map, [distinct_results[result] for result in results])
    column = ColumnTests(_column(variable.column, sql, as_written=False), map, sql)
    literals = [sql.literal(result, "number") for result in results]
    whens = [f"  WHEN {column.any_of([Clause(test, [])])} THEN {literals[at]}" for test, at in choice.steps]
    lines = ["CASE", *whens, f"  ELSE {literals[choice.otherwise]}", "END"] if whens else [literals[choice.otherwise]]
    return "\n".join(_typed(lines, results, "number", sql))


def select_sql(columns: Mapping[str, str], table: str = "customers", dialect: str = "duckdb") -> str:
    """A SELECT of the table's columns and of these expressions, by name."""
    sql = dialect_named(dialect)
    names = (sql.identifier(name, as_written=False) for name in distinct(map(sql.column_name, columns)))
    added = ([f"{expression} AS {name}"] for name, expression in zip(names, columns.values(), strict=True))
    return "\n".join([*_select([["source.*"], *added], [f"FROM {_table(table, sql)}{sql.alias}source"]), ""])


def _expressions(tree: BaseTree, cases: "_Cases") -> dict[str, list[str]]:
    """They are lists of lines, so that indenting never touches a line break inside a quoted name."""
    sql, columns = cases.sql, added_columns(tree)
    node, *names = distinct(sql.column_name(column.name) for column in columns)
    expressions = {node: cases.lines()}
    leaf = expressions[node] if sql.repeats_node else [sql.identifier(node, cases.as_written)]
    for name, column in zip(names, columns[1:], strict=True):
        whens = [f"  WHEN {number} THEN {sql.literal(value, column.kind)}" for number, value in column.values.items()]
        lines = [f"CASE {leaf[0]}", *_indented(leaf[1:]), *whens, "END"]
        expressions[name] = _typed(lines, column.values.values(), column.kind, sql)
    return expressions


def _readings(aliases: dict[str, str]) -> list[list[str]]:
    return [[f"{reading} AS {alias}"] for reading, alias in aliases.items()]


def _typed(lines: list[str], values: Iterable[Value], kind: Kind, sql: Dialect) -> list[str]:
    if kind == "number" and any(isinstance(value, float) for value in values):
        lines[0] = "CAST(" + lines[0]
        lines[-1] += f" AS {sql.double})"
    return lines


class _Cases:
    """The CASE that finds the leaf.

    The code for a node's last child needs no CASE of its own. In a deep tree that place goes to the child that would
    nest deepest, which keeps the levels of nesting to log2 of the leaves.
    """

    def __init__(
        self, tree: BaseTree, sql: Dialect, labels: bool, as_written: bool, aliases: dict[str, str] | None
    ) -> None:
        self.sql, self.as_written, self.is_deep = sql, as_written, tree.depth > MOST_LEVELS
        self.aliases = aliases = {} if sql.nests_readings else aliases
        self.choices = choices_of(tree, partial(for_tables, labels=labels))
        maps = {choice.variable: choice.map for choice in self.choices.values()}
        self.questions: dict[str, str] = {}  # their aliases. Written within a reading, one overflows SQLite's parser
        self.columns = {}
        for variable, map in maps.items():
            source = _source(tree, variable, sql, as_written)
            if sql.nests_readings and columns_read(tree, variable, sql) != [variable.column]:
                source = self.questions.setdefault(source, f"chaid_question{len(self.questions) + 1}")
            self.columns[variable] = ColumnTests(source, map, sql, aliases)
        self.levels = [0] * len(tree.nodes)
        for node in reversed(tree.nodes):
            if node.children:
                *_, second, deepest = sorted(self.levels[child] for child in node.children)
                self.levels[node.number] = max(deepest, second + 1)

    def lines(self) -> list[str]:
        case = self.case(0, MOST_LEVELS)
        source: list[str] = []
        for aliases in filter(None, [self.questions, self.aliases] if self.sql.nests_readings else []):
            columns = [["*"], *_readings(aliases)] if source else _readings(aliases)
            source = _subquery(_select(columns, source), self.sql, "readings")
        return ["(", *_indented(_select([case], source)), ")"] if source else case

    def case(self, number: int, room: int, lead: str = "") -> list[str]:
        while number in self.choices and len(outcomes := self.choices[number].outcomes) == 1:
            number = outcomes[0]
        if number not in self.choices:
            return [f"{lead}{number}"]
        return [f"{lead}CASE", *_indented(self._whens(number, room, [])), "END"]

    def _whens(self, number: int, room: int, guards: list[str]) -> Iterator[str]:
        """A child that has no room for a CASE of its own joins this one, with its test among the `guards`."""
        while True:
            choice = self.choices[number]
            number = max(choice.outcomes[::-1], key=self.levels.__getitem__) if self.is_deep else choice.otherwise
            for child, clauses in choice.branches(last=number):
                tests = [*guards, self.columns[choice.variable].any_of(clauses)]
                if self.levels[child] < room:
                    yield from self.case(child, room - 1, f"WHEN {' AND '.join(tests)} THEN ")
                else:
                    yield from self._whens(child, room, tests)
            if not self.is_deep or number not in self.choices:
                break
        yield from self.case(number, room - 1, f"WHEN {' AND '.join(guards)} THEN " if guards else "ELSE ")


def _select(columns: Iterable[list[str]], source: list[str]) -> list[str]:
    *first, last = columns
    return [
        "SELECT",
        *_indented(line for lines in first for line in [*lines[:-1], lines[-1] + ","]),
        *_indented(last),
        *source,
    ]


def _subquery(lines: list[str], sql: Dialect, name: str, opening: str = "FROM") -> list[str]:
    return [f"{opening} (", *_indented(lines), f"){sql.alias}{name}"]


def _indented(lines: Iterable[str]) -> list[str]:
    return ["  " + line for line in lines]


def columns_read(tree: BaseTree, variable: Variable, sql: Dialect) -> list[str]:
    """A question that had a column for each answer is read from those, if the engine allows names so long."""
    answers = list(tree.schema.questions.get(variable.column, ()))
    return answers if answers and all(len(name.encode()) <= sql.name_bytes for name in answers) else [variable.column]


def _source(tree: BaseTree, variable: Variable, sql: Dialect, as_written: bool) -> str:
    """The variable's column, or its ticked answers as the reader joins them."""
    if columns_read(tree, variable, sql) == [variable.column]:
        return _column(variable.column, sql, as_written)
    ticked = []
    for name, answer in tree.schema.questions[variable.column].items():
        is_blank = sql.is_blank.format(sql.read(sql.key, _column(name, sql, as_written)))
        ticked.append(f"CASE WHEN {is_blank} THEN {sql.text('')} ELSE {sql.text(';' + answer)} END")
    return sql.after_first.format(sql.concatenated(ticked))


def _column(name: str, sql: Dialect, as_written: bool) -> str:
    # A Spark frame can have names that a Delta table cannot, but BigQuery has only tables.
    return sql.identifier(sql.column_name(name) if sql.name == "bigquery" else name, as_written)


def _has_twins(tree: BaseTree, sql: Dialect) -> bool:
    """Whether the tree must tell columns apart by letter case alone. That is refused where the engine cannot."""
    uses = Counter(name.lower() for name in tree.schema.columns)
    twins = {variable.column.lower() for variable in tree.routes.variables if uses[variable.column.lower()] > 1}
    if twins and sql.name_case == "ignored":
        raise DataError(
            f"The columns {listed(name for name in tree.schema.columns if name.lower() in twins)} differ only in "
            f"letter case, which {sql.name} ignores. Rename one, and grow the tree again."
        )
    return bool(twins)


def _table(table: str, sql: Dialect) -> str:
    return ".".join(sql.identifier(part, as_written=f'"{part}"' in str(table)) for part in table_parts(table))


def table_parts(table: str) -> list[str]:
    try:
        parts = next(csv.reader([str(table)], delimiter=".", strict=True))
    except csv.Error:
        parts = []
    if not parts or not all(parts):
        raise SettingError(f"{table!r} is not a table's name. Write it as customers, or as sales.customers.")
    return parts
