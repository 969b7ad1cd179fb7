"""Scoring as SPSS syntax, for the active dataset."""

from dataclasses import replace
from datetime import datetime

from chaid.export.outputs import added_columns
from chaid.export.statements import Language, pieces_of, program, statements
from chaid.io.sav.names import cut, variable_names
from chaid.io.sav.system_file import LABEL_BYTES, VALUE_LABEL_BYTES
from chaid.tree.tree import as_tree

SPSS = Language(
    end=".",
    scratch="#chaid{0}",
    declare_text="STRING {0} (A{1})",
    assign="COMPUTE {0} =\n{1}",
    assign_if="IF ({0})\n{1} =\n{2}",
    formats={"whole": "F8.0", "fraction": "F12.4", "date": "DATETIME20", "duration": "DTIME14"},
    set_format="FORMATS {0} ({1})",
    control="STRING({0}, PIB1)",
    empty="''",
    concat="CONCAT({0})",
    join=",\n",
    replace="REPLACE({0},\n{1}, {2})",
    key="LOWER(LTRIM({0}))",
    padded="CONCAT({1}, RTRIM({0}), {1})",
    contains="INDEX({0},\n{1}) > 0",
    among_texts="ANY({0},\n{1})",
    among_values="ANY({0},\n{1})",
    between="RANGE({0}, {1}, {2})",
    at_most="{0} {sign} {1}",
    missing="SYSMIS({0})",
    value="VALUE({0})",
    seconds={"date": "{0}", "duration": "{0}"},
    rounded="RND({0})",
    epoch=datetime(1582, 10, 14),
)


def export_spss(model: object) -> str:
    """SPSS syntax that adds the node, the prediction, the probabilities and the segment to the active dataset.

    Args:
        model: A tree, a fitted estimator or a study. One from a .sav file reads its codes, not its labels.
    """
    tree = as_tree(model)
    added = [replace(c, kind="number", values={**c.codes}) if c.codes else c for c in added_columns(tree)]
    read = [*tree.schema.columns, *(variable.column for variable in tree.routes.variables)]
    columns = list(dict.fromkeys([*read, *(column.name for column in added)]))
    names = dict(zip(columns, variable_names(columns), strict=True))
    lines = statements(tree, SPSS, names, added)
    for column in added:
        name = names[column.name]
        lines.append(f"VARIABLE LABELS {name}\n{_label(column.label, LABEL_BYTES)}")
        if labels := [f"{code} {_label(text, VALUE_LABEL_BYTES)}" for code, text in column.value_labels.items()]:
            lines.append("\n".join([f"VALUE LABELS {name}", *labels]))
        if column.scale == "nominal":
            lines.append(f"VARIABLE LEVEL {name} (NOMINAL)")
    return "* Encoding: UTF-8.\n" + program(tree, SPSS, [*lines, "EXECUTE"])


def _label(text: str, size: int) -> str:
    return " +\n".join(pieces_of(cut(text, size)))  # a + that started a line would begin a new command
