"""Scoring as a SAS DATA step."""

import re
from datetime import datetime

from chaid.export.outputs import added_columns
from chaid.export.sql import table_parts
from chaid.export.statements import Language, program, statements
from chaid.io.names import distinct
from chaid.tree.tree import as_tree

NAME_BYTES = 32

SAS = Language(
    end=";",
    scratch="_chaid{0}",
    declare_text="length {0} $ {1}",
    assign="{0} =\n{1}",
    assign_if="if {0} then\n{1} =\n{2}",
    formats={"whole": "best12.", "fraction": "best12.", "date": "datetime20.", "duration": "time14."},
    set_format="format {0} {1}",
    control="'{0:02X}'x",
    empty="trimn('')",
    concat="({0})",
    join=" ||\n",
    replace="transtrn({0},\n{1}, {2})",
    key="lowcase(strip({0}))",
    padded="{1} || strip({0}) || {1}",
    contains="index({0},\n{1}) > 0",
    among_texts="whichc({0},\n{1}) > 0",
    among_values="{0} in ({1})",
    between="{1} <= {0} <= {2}",
    at_most=".z < {0} {sign} {1}",  # missing values are below all numbers
    missing="missing({0})",
    value="{0}",
    seconds={"date": "{0} * ifn(fmtinfo(vformatn({0}), 'cat') = 'date', 86400, 1)", "duration": "{0}"},
    rounded="round({0})",
    epoch=datetime(1960, 1, 1),
)


def export_sas(model: object, table: str = "customers") -> str:
    """A SAS DATA step that writes the data set `scored`, with the node, prediction, probabilities and segment added.

    Args:
        model: A tree, a fitted estimator or a study. One from a labelled file reads its codes, not its labels.
        table: The data set to score, such as customers or sales.customers.
    """
    tree = as_tree(model)
    added = added_columns(tree)
    names = {variable.column: _name(variable.column) for variable in tree.routes.variables}
    plain = (re.sub(r"\W+", "_", column.name, flags=re.ASCII) for column in added)
    short = distinct(name if len(name) <= NAME_BYTES else name[: NAME_BYTES - 5] for name in plain)
    options = ["options validvarname=any"] * any(name.endswith("'n") for name in names.values())
    names |= dict(zip((column.name for column in added), short, strict=True))
    opening = [*options, "data scored", f"set {'.'.join(map(_name, table_parts(table)))}"]
    closing = ["drop _chaid:"] * bool(tree.routes.variables) + ["run"]
    return program(tree, SAS, [*opening, *statements(tree, SAS, names, added), *closing])


def _name(name: str) -> str:
    quoted = re.sub("[\0-\x1f]", " ", name).replace("'", "''")
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else f"'{quoted}'n"
