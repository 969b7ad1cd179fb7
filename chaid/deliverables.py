"""The files that a tree or a study is written to, each chosen by its extension. The command and workbench share it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from chaid.errors import SettingError, unknown
from chaid.io.atomic import whole_file, write_text
from chaid.model import Tree
from chaid.presentation.diagram import DIRECTIONS, PICTURES
from chaid.presentation.summary import summary
from chaid.presentation.text import export_text
from chaid.tree.model_file import save
from chaid.tree.tree import as_tree

CODE = (".sql", ".pmml", ".sps", ".sas", ".py")
REPORTS = (".html", ".xlsx", ".pptx")
TREE_FILES = (".json", ".csv", ".txt", *PICTURES, *CODE)
STUDY_FILES = (".chaid", *REPORTS)

PathLike = str | os.PathLike[str]


def suffix_of(path: PathLike) -> str:
    return Path(path).suffix.lower()


@dataclass(frozen=True)
class Deliverables:
    """How the files should look. A wrong choice is refused now, and not after the tree has grown."""

    title: str | None = None
    template: PathLike | None = None
    direction: str = "auto"
    diagram_depth: int | None = None
    root: int = 0
    table: str = "customers"
    dialect: str = "duckdb"
    labels: bool = False

    def __post_init__(self) -> None:
        if self.template is not None and not Path(self.template).is_file():
            raise SettingError(f"There is no template {self.template}.")
        if self.direction not in DIRECTIONS:
            raise SettingError(unknown("direction", self.direction, DIRECTIONS))
        if (self.table, self.dialect) != (Deliverables.table, Deliverables.dialect):
            from chaid.export.sql import table_parts
            from chaid.export.sql.dialects import dialect_named  # slow to import

            dialect_named(self.dialect)
            table_parts(self.table)

    def write(self, model: Any, path: PathLike) -> None:
        """Only a study can be written to `STUDY_FILES`."""
        suffix, tree = suffix_of(path), Tree.of(as_tree(model))
        if suffix in REPORTS:
            self.write_report(model, path)
        elif suffix in PICTURES:
            from chaid.presentation.diagram.drawing import draw  # slow to import

            draw(tree, path, direction=self.direction, max_depth=self.diagram_depth, root=self.root)
        elif suffix in CODE:
            self._write_code(tree, path)
        elif suffix == ".chaid":
            model.save(path)
        elif suffix == ".csv":
            write_csv(tree.to_frame(), path)
        elif suffix == ".txt":
            from chaid.export.rules import export_rules

            text = export_text(tree, max_categories=None)
            write_text(path, f"{summary(tree)}\n\n{text}\n\nRules\n{export_rules(tree).rstrip()}\n")
        else:
            save(tree, path)

    def write_report(self, subject: Any, path: PathLike) -> None:
        """Of a study or an evaluation."""
        subject.save(path, title=self.title, template=self.template if suffix_of(path) == ".pptx" else None)

    def _write_code(self, tree: Tree, path: PathLike) -> None:
        from chaid.export import pmml, python, sas, save_code, spss, sql  # slow to import

        match suffix_of(path):
            case ".sql":
                save_code(sql.export_sql(tree, self.table, self.dialect, labels=self.labels), path, self.dialect)
            case ".pmml":
                save_code(pmml.export_pmml(tree, labels=self.labels), path)
            case ".sps":
                save_code(spss.export_spss(tree), path)
            case ".sas":
                save_code(sas.export_sas(tree, self.table), path)
            case _:
                save_code(python.export_python(tree), path)


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """A table for a spreadsheet, which takes a CSV file for UTF-8 only if it starts with a byte-order mark."""
    table = table.reset_index().rename(columns=_inert)
    for at, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            table.isetitem(at, table.iloc[:, at].map(_inert))
    with whole_file(path) as draft:
        text = table.to_csv(index=False, lineterminator="\r\n")  # with this ending, a cell with \r alone is quoted too
        draft.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
