"""A profile of each segment: who is in it, how many they are, and how sure its figure is."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from chaid.errors import counted
from chaid.limits import LOW_BASE
from chaid.presentation.formats import share_text
from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import Profile, Trait
from chaid.reports.segments import range_text
from chaid.tree.names import Segment
from chaid.tree.wording import isolated, number_text, stem_notes

MOST_IN_DEFINITION = 12  # categories; the rule in the appendix has them all
LEAST_PROJECTION = 10  # a mean weight from which the weights are taken to count a population


def profiles(about: TreeDescription, segments: pd.DataFrame, traits: Sequence[Sequence[Trait]]) -> list[Profile]:
    rows = zip(about.segments, segments.to_dict("records"), traits, strict=True)
    return [_profile(about, segment, row, own) for segment, row, own in rows]


def _profile(about: TreeDescription, segment: Segment, row: Any, traits: Sequence[Trait]) -> Profile:
    outcome, is_low = about.outcome, bool(row["low_base"])
    key, size = outcome.response.name, f"{share_text(row['share'])} of {outcome.unit}s"
    if "population" in row and about.tree.schema.weight_scale >= LEAST_PROJECTION:
        size += f", or about {_round_count(row['population'])} when weighted up"
    facts = {
        "Likely range": range_text(about, row["low"], row["high"], is_low) or "too few cases to tell",
        "Size": size,
        "Base": counted(row["n"], outcome.unit) + " (low base)" * is_low,
    }
    if row.get("holdout_n"):
        is_few = row["holdout_n"] < LOW_BASE
        held = f"{about.figure(row[f'holdout_{key}'], is_few)} among {row['holdout_n']:,} set aside"
        facts["Check"] = held + " (low base)" * is_few
    figure = about.figure(row[key], is_low)
    defining = [condition.variable for leaf in segment.nodes for condition in about.tree.rule(leaf)]
    return Profile(
        segment.number,
        isolated(segment.name),
        segment.nodes[0],
        _headline(about, segment.number, figure, row["differs"], row[key] > outcome.overall),
        figure,
        row["differs"],
        is_low,
        [about.nodes[leaf].definition(MOST_IN_DEFINITION) for leaf in segment.nodes],
        facts,
        traits,
        stem_notes([*defining, *(trait.variable for trait in traits)]),
    )


def _headline(about: TreeDescription, number: int, figure: str, differs: int, is_above: bool) -> str:
    outcome = about.outcome
    overall = about.figure(outcome.overall)
    standings = {1: "above average", 0: f"not clearly {'above' if is_above else 'below'} average", -1: "below average"}
    ends = {(1, 1): "the highest", (len(about.segments), -1): "the lowest"}
    standing = ends.get((number, differs), standings[differs])
    return f"Segment {number} is {standing}: its {outcome.metric} is {figure}, against {overall} overall"


def _round_count(count: float) -> str:
    for size, word in ((1e9, " billion"), (1e6, " million")):
        if count >= size:
            return number_text(count / size, 2) + word
    return f"{float(f'{count:.2g}'):,.0f}"
