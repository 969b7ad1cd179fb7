"""The ways in which every report shows segments: in sentences, as columns of a table, and as bars."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from chaid.dictionary.values import joined
from chaid.limits import LOW_BASE
from chaid.presentation.formats import COUNT, NUMBER, PERCENT, Format
from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import Bars, Cell, Column, Figure, Section, Series, Table, plotted
from chaid.tree.names import SUBGROUP
from chaid.tree.wording import capitalised, in_quotes, isolated

LOW_MARK, ARROWS = "*", {1: " ▲", -1: " ▼", 0: ""}
MOST_LISTED = 8  # numbers or runs of them in a sentence
MOST_TABULATED = 36  # segments. With more, a page has no crosstabs, and a deck has few tables of segments
MOST_CHARTED = 16  # segments, in such a deck
NUMBERED = (Column("rank", "Segment", NUMBER), Column("name", "Name"))
LEAVES = Column("leaves", "Node", NUMBER)
CASES, SHARE, INDEX = Column("n", "Base (n)", COUNT), Column("share", "Size", PERCENT), Column("index", "Index", NUMBER)


def segment_list(numbers: Iterable[int]) -> str:
    """`segment 2`, `segments 1, 2 and 4`, `segments 1 to 5`."""
    ordered, parts = sorted(numbers), []
    for _, pairs in groupby(enumerate(ordered), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    if len(parts) > MOST_LISTED:
        return f"{len(ordered):,} segments"
    return f"segment{'s' * (len(ordered) > 1)} {joined(parts)}"


def agreeing(numbers: Sequence[int], one: str, several: str) -> str:
    """The segments as the subject of a sentence, with the words that agree with it."""
    return f"{capitalised(segment_list(numbers))} {one if len(numbers) == 1 else several}"


def with_names(frame: pd.DataFrame, about: TreeDescription) -> pd.DataFrame:
    """A frame that is indexed by node, with each segment's number, name and leaves."""
    segments = [about.segment_of[node] for node in frame.index]
    leaves = [", ".join(map(str, s.nodes)) if len(s.nodes) > 1 else s.nodes[0] for s in segments]
    return frame.assign(rank=[s.number for s in segments], name=[isolated(s.name) for s in segments], leaves=leaves)


def row_labels(about: TreeDescription) -> list[tuple[Cell, Cell]]:
    """The number and the name for a row of all cases, and then for each segment."""
    return [("", about.nodes[0].branch()), *((s.number, isolated(s.name)) for s in about.segments)]


def figures(values: Iterable[float], form: Format, low_bases: Iterable[bool], differs: Any = None) -> list[Any]:
    """Cells that have fewer digits and a mark where the base is low, and an arrow where a test says so."""
    values = list(values)
    signs = [0] * len(values) if differs is None else map(int, differs)
    return [
        Figure(value, marked(form, low, sign), sign) if np.isfinite(value) else None
        for value, low, sign in zip(values, low_bases, signs, strict=True)
    ]


def marked(form: Format, is_low_base: bool, differs: int = 0) -> Format:
    return (form.coarser() if is_low_base else form).marked(LOW_MARK * bool(is_low_base) + ARROWS[differs])


def low_base_note(about: TreeDescription, low_bases: Iterable[bool]) -> str:
    return f" {LOW_MARK} {about.low_base_note}" if any(low_bases) else ""


def range_text(about: TreeDescription, low: float, high: float, is_low_base: bool = False) -> str | None:
    if not np.isfinite([low, high]).all():
        return None
    return f"{about.figure(low, is_low_base)} to {about.figure(high, is_low_base)}"


def with_low_bases_marked(frame: pd.DataFrame, key: str, form: Format, low_bases: Iterable[bool]) -> pd.DataFrame:
    return frame.assign(**{key: pd.Series(figures(frame[key], form, low_bases), frame.index, object)})


def ranges(about: TreeDescription, frame: pd.DataFrame, prefix: str = "") -> list[str | None]:
    ends = zip(frame[f"{prefix}low"], frame[f"{prefix}high"], frame["low_base"], strict=True)
    return [range_text(about, *own) for own in ends]


def class_shares(about: TreeDescription) -> Section:
    """All the target's classes in each segment, where the rate of the focus leaves the others unsaid."""
    tree, outcome, shown = about.tree, about.outcome, about.outcome.main_classes
    sums = dict(zip(tree.members, tree.segment_sums, strict=True))
    groups = np.array([tree.sums[0], *(sums[segment.nodes[0]] for segment in about.segments)])
    shares, cases = about.family.shares(groups), about.family.cases(groups).round().astype(int).tolist()
    rows = [
        (*label, *(Figure(share, marked(PERCENT, n < LOW_BASE)) for share in own), n)
        for label, own, n in zip(row_labels(about), shares[:, shown].tolist(), cases, strict=True)
    ]
    columns = [*NUMBERED, *(Column(f"share_{at}", outcome.class_names[at], PERCENT) for at in shown), CASES]
    noun, count = "answer" if outcome.is_survey else "class", len(about.segments)
    note = f"{'Weighted shares' if about.family.weighted else 'Shares'} of each segment."
    note += f" These are {len(shown)} of the {len(outcome.class_names):,}." * (len(shown) < len(outcome.class_names))
    note += low_base_note(about, (n < LOW_BASE for n in cases))
    ((commonest, leads),) = Counter(shares[1:].argmax(axis=1).tolist()).most_common(1)
    where = "every segment" if leads == count else f"{leads:,} of the {count:,} segments"
    title = f"{in_quotes(outcome.class_names[commonest])} is the most common {noun} in {where}"
    label = "Answers" if outcome.is_survey else "Classes"
    return Section(label, title, [Table(label, columns, rows, note=note, keys=2)])


def ranking(about: TreeDescription, segments: pd.DataFrame, *more: Column) -> Bars:
    """Every segment's figure, range and size."""
    outcome, low_bases = about.outcome, segments["low_base"].tolist()
    values = segments[outcome.response.name].tolist()
    cells = figures(values, outcome.format, low_bases, segments["differs"])
    frame = with_names(segments, about).assign(figure=pd.Series(cells, segments.index, object))
    columns = [*NUMBERED, Column("figure", outcome.heading, outcome.format), Column("range", "Likely range", PERCENT)]
    note = (
        f"▲ and ▼ are clearly above and below the overall {about.figure(outcome.overall)}. The likely range is a 95% "
        f"interval for the true figure. "
        f"Size is the {'weighted ' * about.family.weighted}share of all {outcome.unit}s."
    )
    is_partial = bool(segments["name"].str.endswith(SUBGROUP).any())
    note += " An index of 100 is the overall figure." * bool(segments["index"].notna().any())
    note += f" A name that ends in{SUBGROUP} has only the main conditions." * is_partial
    note += low_base_note(about, low_bases)
    frame["range"] = ranges(about, segments)
    table = Table.of(capitalised(outcome.metric), frame, [*columns, SHARE, CASES, INDEX, *more], note=note)
    ends = zip(segments["low"], segments["high"], strict=True)
    return Bars(
        table,
        [Series(capitalised(outcome.measure), plotted(values), "lead")],
        outcome.format,
        segments.index.tolist(),
        (segments["differs"] > 0).tolist(),
        outcome.overall,
        [pair if np.isfinite(pair).all() else None for pair in ends],
    )
