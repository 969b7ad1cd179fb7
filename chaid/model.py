"""The tree that users hold, and the ways to get one."""

import os
from collections.abc import Iterable
from typing import Any, Literal, Self, Unpack

import pandas as pd

from chaid.dictionary.dictionary import Dictionary
from chaid.dictionary.files import read_for_model
from chaid.dictionary.frames import Frame
from chaid.growing.fitting import grow_tree
from chaid.growing.grower import Progress
from chaid.io.paths import is_path
from chaid.presentation.importance import importances
from chaid.presentation.summary import summary
from chaid.presentation.tables import candidate_table, node_table
from chaid.presentation.text import export_text
from chaid.sources import GrowKeywords, open_sample, split_options
from chaid.tree import model_file
from chaid.tree.tree import BaseTree


class Tree(BaseTree):
    """Made by `chaid.grow`, `chaid.load` or an estimator's `fit`. Nodes are numbered breadth first from 0.

    `apply`, `predict` and `predict_proba` take a frame, an array, one row as a dict, or a file's path.
    """

    @classmethod
    def of(cls, tree: BaseTree) -> Self:
        """The same tree with its views. What it has worked out already is kept."""
        shown = object.__new__(cls)
        vars(shown).update(vars(tree))
        return shown

    @property
    def dictionary(self) -> Dictionary:
        """What each column was taken to be, with the bins that were learned. `dictionary=` takes it back."""
        return self.schema.dictionary

    def to_frame(self) -> pd.DataFrame:
        """The node table: a row for each node, with its size, its prediction, and its split or reason to stop."""
        return node_table(self)

    def candidates(self, node: int = 0) -> pd.DataFrame:
        """Every predictor's best grouping and test at a node, best first. Empty if it stopped before any search."""
        return candidate_table(self, self.node(node))

    def importances(self) -> pd.Series:
        """Each column's share of the impurity that the splits remove: Gini for classes, else variance."""
        return importances(self)

    def summary(self) -> str:
        """How each column was read, what was left out, and which splits rest on small counts."""
        return summary(self)

    def _frame(self, data: Any) -> Frame:
        if is_path(data):
            return read_for_model(data, self.schema, self.routes.variables)
        return super()._frame(data)

    def __str__(self) -> str:
        return export_text(self)

    def _repr_svg_(self) -> str:
        from chaid.presentation.diagram.drawing import notebook_svg  # slow to import

        return notebook_svg(self)


def grow(
    source: Any,
    target: str,
    predictors: Iterable[str] | None = None,
    weight: str | Literal[False] | None = None,
    frequency: str | None = None,
    *,
    exclude: Iterable[str] = (),
    progress: Progress | None = None,
    **keywords: Unpack[GrowKeywords],
) -> Tree:
    """Grow a CHAID tree. `describe` shows what the columns are taken to be.

    Args:
        source: A pandas, Polars or Arrow frame, a DuckDB relation, a Spark DataFrame, or files: a path, a glob, a
            folder or a list. Files take the options of `read_table`, and `missing` is for frames too.
        target: The column to explain. Numbers are classes if they have at most ten whole values, unless `scales` or
            the dictionary says otherwise.
        predictors: By default every other column but ids, open text, a survey platform's own columns and recodes of
            the target. A column that is named here is used whatever it looks like.
        weight: A column of sampling weights. By default the one that a .sav file names; False for none.
        frequency: A column that counts identical cases.
        exclude: Columns not to use.
        progress: Told how growing goes.
        dictionary: A `Dictionary`, the path of a saved one, or changes such as `{"D1": {"label": "Education"}}`.
        where: The base, such as `{"Wave": 1, "Region": ["North", "East"], "Age": ">= 18"}`.
        net: Answers of the target to count together: "top2", "bottom3", "nps", or a list of answers or codes.
        strata: The column of the sample's strata.
        cluster: The column of its primary sampling units.
        infer: False takes the columns as they are typed, with no roles, orders, non-answers or weight inferred.
        engine: "memory", "stream" for batches, or "auto" to stream files that would not fit in `memory_limit`.
        memory_limit: Bytes, or text such as "2GB".

    The other keywords are the settings of `CHAIDClassifier`.
    """
    settings, options = split_options(keywords)
    sample = open_sample(source, target, settings, predictors, weight, frequency, exclude, **options)
    return Tree.of(grow_tree(sample, settings, progress))


def load(path: str | os.PathLike[str]) -> Tree:
    """Read a tree that `save` wrote. Nothing in the file is run."""
    return Tree.of(model_file.load(path))
