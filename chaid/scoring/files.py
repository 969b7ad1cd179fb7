"""Score a file, a batch at a time."""

import os
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
import pyarrow as pa

from chaid.dictionary.files import ModelFrames, open_for_model
from chaid.dictionary.values import native
from chaid.errors import counted
from chaid.evaluation.drift import drift_warning
from chaid.io.atomic import check_output
from chaid.io.files import Source
from chaid.io.metadata import RawBatch, RowKind
from chaid.io.reader import opener
from chaid.io.writers import AddedColumn, write_scored
from chaid.sources import ReadKeywords
from chaid.tree.scored import ScoredColumn, scored_columns
from chaid.tree.tree import BaseTree, as_tree


@dataclass
class Scored:
    """What happened while a file was scored."""

    rows: int = 0
    unseen_rows: int = 0  # that met a category, or a missing value, which a split on their way never saw
    unseen_by_column: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        columns = ", ".join(f"{name} {rows:,}" for name, rows in sorted(self.unseen_by_column.items()))
        unseen = f"{counted(self.unseen_rows, 'row')} met an unseen value"
        if self.unseen_rows:
            unseen += f": a category or missing value that a split never saw in training ({columns})"
        return "\n".join([f"Scored {counted(self.rows, 'row')}. {unseen}.", *self.remarks])


def score_file(
    model: object,
    source: Source | Sequence[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    progress: Callable[[int], None] | None = None,
    **reading: Unpack[ReadKeywords],
) -> Scored:
    """Write the rows of `source`, unchanged and in order, with the node, prediction, probabilities and segment added.

    Args:
        model: A tree, a fitted estimator or a study.
        source: What `read_table` reads, or a glob, a folder or a list of files with the same columns.
        out: A .csv, .tsv, .parquet, .xlsx, .sav or .zsav file, or "-" for CSV on standard output. It is never a source.
        progress: Told how many rows are done, after each batch.
        reading: The options of `read_table`. What the model knows of its columns need not be repeated.
    """
    tree, scored = as_tree(model), Scored()
    variables, leaves = tree.routes.variables, [leaf.number for leaf in tree.leaves]
    reader, options = open_for_model(opener(source), tree.schema, reading, [v.column for v in variables])
    frames, sizes = ModelFrames(variables, options, reader.batches), np.zeros(len(tree.nodes), np.int64)

    def batches() -> Generator[tuple[RawBatch, np.ndarray], None, None]:
        for batch in reader.batches():
            kinds = np.zeros(len(batch.table), np.uint8) if batch.kinds is None else batch.kinds
            is_case = kinds <= RowKind.PREVIEW
            cases = batch if is_case.all() else RawBatch(batch.table.filter(is_case), batch.metadata)
            reached, unseen = tree.route(frames.frame(cases))
            sizes[:] += np.bincount(reached[kinds[is_case] == RowKind.DATA], minlength=len(sizes))
            scored.rows += len(reached)
            scored.unseen_rows += int(np.logical_or.reduce(list(unseen.values())).sum())
            scored.unseen_by_column.update({name: int(rows.sum()) for name, rows in unseen.items()})
            positions = np.full(len(kinds), len(leaves))  # of the empty scores that headings, totals and notes get
            positions[is_case] = np.searchsorted(leaves, reached)
            yield batch, positions
            if progress:
                progress(scored.rows)
        scored.remarks += frames.finish()  # before the file is kept, since it may refuse

    with reader, closing(batches()) as stream:
        if out != "-":
            check_output(out, reader.paths)
        added = list(map(_added, scored_columns(tree)))
        renamed = write_scored(out, reader.metadata, stream, added, frames.decimal, _text_columns(tree))
    scored.remarks += [f"The data has a column {old}, so the new one is {new}." for old, new in renamed.items()]
    scored.remarks += filter(None, [drift_warning(tree, sizes)])
    return scored


def _added(column: ScoredColumn) -> AddedColumn:
    """A value for each leaf, and then an empty one."""
    values = pa.array([*(native(value, column.kind) for value in column.values.values()), None])
    codes = pa.array([*(column.codes[leaf] for leaf in column.values), None]) if column.codes else None
    return AddedColumn(column.name, values, column.label, column.scale, column.value_labels, codes)


def _text_columns(tree: BaseTree) -> set[str]:
    """Those that must not become numbers in a workbook or an SPSS file, whatever they look like."""
    return {variable.column for variable in (tree.target.variable, *tree.schema.predictors) if variable.map.is_text}
