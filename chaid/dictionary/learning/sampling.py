"""The sample of whole rows in which ids and recodes of the target are looked for."""

from dataclasses import replace
from functools import cache

import numpy as np

from chaid.dictionary.columns import Categories, Column, Numbers
from chaid.dictionary.frames import Frame
from chaid.dictionary.matching import as_floats, encode_column
from chaid.dictionary.variable import Variable

FIRST_ROWS = 1_000
GROWTH = 1.002  # from one sampled row's position to the next, beyond those


@cache
def _positions() -> np.ndarray:
    later = FIRST_ROWS * GROWTH ** np.arange(12_000)
    return np.concatenate([np.arange(FIRST_ROWS), later.astype(np.int64)])


def sampled_rows(start: int, rows: int) -> np.ndarray:
    """Which rows of a batch are in the sample: a source's first, then ever fewer, so that a sorted one is covered.

    The positions do not depend on how many rows there are in all, so every engine takes the same ones in one pass.
    """
    positions = _positions()
    return positions[positions.searchsorted(start) : positions.searchsorted(start + rows)] - start


def values_of(variable: Variable, frame: Frame) -> Column:
    """Raw cells as the numbers or the categories that a variable takes them for."""
    column = frame.column(variable.column)
    if variable.tick:
        return column
    if isinstance(column, Numbers) and column.kind == variable.kind and not variable.missing_codes:
        return column
    if variable.kind not in ("text", "boolean"):
        return Numbers(as_floats(replace(variable, scale="continuous", codes=()), column), variable.kind)
    codes = encode_column(variable, column).astype(np.int32)
    codes[codes >= variable.size] = -1
    return Categories(list(variable.categories), codes, variable.kind, declared=True, ordered=variable.ordered)
