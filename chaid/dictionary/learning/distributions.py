"""How a column's values are spread, for a person who is checking the dictionary."""

import math

import numpy as np

from chaid.dictionary.bins import bin_codes
from chaid.dictionary.columns import Numbers
from chaid.dictionary.dictionary import Distribution
from chaid.dictionary.entry import MULTIPLE, Entry
from chaid.dictionary.learning.answers import answer_variables
from chaid.dictionary.learning.learner import Learner
from chaid.dictionary.matching import encode_column
from chaid.dictionary.round_numbers import roundest
from chaid.dictionary.values import Kind, written
from chaid.errors import DataError

MOST_ROWS = 50_000
MOST_LEVELS = 30
BINS = 10


def distribution(learner: Learner, entry: Entry) -> Distribution:
    """The unweighted share of each level, bin or ticked answer, with missing last. Ids and open text have none."""
    frame, name = learner.outline, entry.column
    try:
        column = learner.read(name, frame.raw(frame.positions[name]))
    except DataError:  # of a column that is left out
        return []
    if len(column) > MOST_ROWS:
        column = column.take(np.random.default_rng(0).choice(len(column), MOST_ROWS, replace=False))
    if entry.scale == MULTIPLE:
        boxes = answer_variables(name, learner.notes[name])
        return [(box.title, float(encode_column(box, column).mean())) for box in boxes]
    if isinstance(column, Numbers) and entry.scale in (None, "continuous"):
        values = column.floats()
        edges = _even_edges(values, column.kind)
        texts = [written(edge, column.kind) for edge in edges]
        names = [*(f"≤ {text}" for text in texts), f"> {texts[-1]}" if texts else "any"]
        counts = dict(zip(names, np.bincount(bin_codes(values, edges), minlength=len(names)).tolist(), strict=False))
    else:
        column = column.categories()
        counts = dict.fromkeys(map(str, entry.levels or ()), 0)
        for level, count in zip(column.levels, column.counts().tolist(), strict=True):
            text = written(level, column.kind)
            counts |= {text: counts.get(text, 0) + count} if count else {}
    if entry.role == "id" or (entry.scale is None and len(counts) > MOST_LEVELS):
        return []
    missing = len(column) - sum(counts.values())
    shown = list(counts.items())
    if len(shown) > MOST_LEVELS:
        shown.sort(key=lambda pair: -pair[1])
        shown[MOST_LEVELS - 1 :] = [("(other)", sum(count for _, count in shown[MOST_LEVELS - 1 :]))]
    return [(text, count / len(column)) for text, count in [*shown, *[("(missing)", missing)] * (missing > 0)]]


def _even_edges(values: np.ndarray, kind: Kind) -> list[float]:
    """A round width apart. The outer bins take in the far hundredth of the values at either end."""
    if not len(values := values[np.isfinite(values)]):
        return []
    low, high = np.quantile(values, [0.01, 0.99], method="nearest").tolist()
    low, high = (low, high) if low < high else (float(values.min()), float(values.max()))
    if not (width := high / BINS - low / BINS) > 0:
        return []
    step = roundest(0.7 * width, 1.5 * width, width, "number" if kind == "number" else "duration")
    step = step if (values % 1).any() else math.ceil(step)
    return sorted({float(f"{step * at:.15g}") for at in range(math.ceil(low / step), math.ceil(high / step))})
