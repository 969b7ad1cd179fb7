"""What a study found, for a reader who is no statistician: which segments to act on, how many they are, how sure."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from chaid.dictionary.values import joined
from chaid.errors import counted
from chaid.evaluation.analysis import Analysis
from chaid.evaluation.gains import profit_for_each_case
from chaid.presentation.formats import HUNDREDTHS, WHOLE_PERCENT, share_text
from chaid.presentation.nodes import TreeDescription, stop_reason
from chaid.reports.blocks import Answer, Finding, Profile, Section
from chaid.reports.segments import agreeing, range_text, segment_list
from chaid.tree.nodes import Stop
from chaid.tree.wording import in_quotes, isolated

MOST_LEADERS = 3  # whose profiles stand beside the answer
LONGEST_MENTIONS = 70  # characters of the labels in a title
BEYOND_CHANCE = 1.645  # standard errors, one-sided at 5%
MOSTLY = 0.6  # the part of its lead that a group must keep on unseen cases


def answer(analysis: Analysis, about: TreeDescription, profiles: Sequence[Profile] = ()) -> Section:
    segments = analysis.segments()
    if len(segments) == 1:
        return _no_segments(analysis, about)
    above, below = (segments[segments["differs"] == side] for side in (1, -1))
    chosen = segments[segments["contact"]] if analysis.money else above
    first = _who_pays(analysis, about, chosen) if analysis.money else _where_to_start(about, segments, above)
    findings = [first, _lowest(about, segments, below), _how_sure(analysis, about, segments, above)]
    shown = (chosen if len(chosen) else segments[:1])["rank"].tolist()[:MOST_LEADERS]
    leaders = [profile for profile in profiles if profile.number in shown]
    return Section("Findings", _headline(about, above, below), [Answer(leaders, findings)])


def tree_title(about: TreeDescription) -> str:
    """The columns whose splits account for most of the variance in the rate or mean."""
    values, spreads = about.outcome.values, defaultdict[str, float](float)
    for node in about.nodes[1:]:
        spreads[node.predictor] += about.shares[node.number] * (node.value - values[node.node.parent]) ** 2
    first, *others = map(in_quotes, sorted(spreads, key=spreads.__getitem__, reverse=True)[:3])
    if not others:
        return f"{first} alone tells the segments apart"
    others = others if len(first + "".join(others)) <= LONGEST_MENTIONS else others[:1]
    return f"{first} does most to tell the segments apart, followed by {joined(others)}"


def _pooled(about: TreeDescription, segments: pd.DataFrame) -> float:
    return float(np.average(segments[about.outcome.response.name], weights=segments["share"]))


def _headline(about: TreeDescription, above: pd.DataFrame, below: pd.DataFrame) -> str:
    metric, overall = about.outcome.metric, about.figure(about.outcome.overall)
    for group, one, several in ((above, "stands out: its", "stand out: their"), (below, "lags: its", "lag: their")):
        if len(group):
            subject, figure = agreeing(group["rank"].tolist(), one, several), about.figure(_pooled(about, group))
            return f"{subject} {metric} is {figure}, against {overall} overall"
    return f"No segment is clearly above or below the overall {metric}, which is {overall}"


def _no_segments(analysis: Analysis, about: TreeDescription) -> Section:
    outcome, root, overall = about.outcome, about.tree.nodes[0], analysis.overall()
    if root.split is not None:
        why = "The analyst combined all the groups into one."
    elif root.stop == Stop.NOT_SIGNIFICANT:
        tested = counted(len(about.tree.schema.predictors), outcome.column_noun)
        why = (
            f"Of the {tested} tried, none divides the {outcome.unit}s into groups that differ by more than chance "
            "would give. Smaller differences may exist, which a larger sample could show."
        )
    else:
        why = f"The tree has no split: {stop_reason(about.tree, root)}."
    findings = [Finding(f"Treat the {outcome.unit}s as one group", why)]
    if likely := range_text(about, overall["low"], overall["high"], about.nodes[0].is_low_base):
        findings.append(Finding(f"The likely range is {likely}", "That is a 95% interval for the true figure."))
    title = f"No segments were found: the {outcome.metric} is {about.nodes[0].figure} overall"
    return Section("Findings", title, [Answer([], findings)])


def _where_to_start(about: TreeDescription, segments: pd.DataFrame, above: pd.DataFrame) -> Finding:
    outcome = about.outcome
    if above.empty:
        top = segments.iloc[0]
        figure = about.figure(top[outcome.response.name], top["low_base"])
        detail = f"Segment 1 is highest, at {figure}, but its likely range reaches the overall figure."
        return Finding("No segment is clearly ahead", detail)
    numbers, share = above["rank"].tolist(), above["share"].sum()
    detail = f"{'It is' if len(numbers) == 1 else 'Together they are'} {share_text(share)} of {outcome.unit}s"
    if outcome.has_total and above["index"].notna().all():
        detail += f", but {share_text((above['share'] * above['index']).sum() / 100)} of {outcome.whole}"
    return Finding(f"Start with {segment_list(numbers)}", f"{detail}.")


def _who_pays(analysis: Analysis, about: TreeDescription, paying: pd.DataFrame) -> Finding:
    assert analysis.money is not None
    unit, (_, tallies) = about.outcome.unit, analysis.validation.choose(None)
    chosen, everyone = map(HUNDREDTHS.text, profit_for_each_case(tallies, analysis.money))
    if len(paying) in (0, len(about.segments)):
        headline = f"{'Every' if len(paying) else 'No'} segment is worth contacting"
        return Finding(headline, f"Contacting everyone gives a profit of {everyone} for each {unit}.")
    numbers = paying["rank"].tolist()
    detail = (
        f"{'It is' if len(numbers) == 1 else 'They are'} {share_text(paying['share'].sum())} of {unit}s. "
        f"Contacting only the segments that pay should give a profit of {chosen} for each {unit} on the whole list, "
        f"against {everyone} for contacting everyone."
    )
    return Finding(f"Contact {segment_list(numbers)}", detail)


def _lowest(about: TreeDescription, segments: pd.DataFrame, below: pd.DataFrame) -> Finding:
    last, outcome = segments.iloc[-1], about.outcome
    figure = about.figure(last[outcome.response.name], last["low_base"])
    detail = f"It is {share_text(last['share'])} of {outcome.unit}s"
    detail += f", on a low base of {last['n']:,}" * bool(last["low_base"]) + f": {in_quotes(isolated(last['name']))}."
    if len(others := below[below["rank"] != last["rank"]]):
        also = " too" * bool(last["differs"])
        detail += f" {agreeing(others['rank'].tolist(), 'is', 'are')} clearly below the overall figure{also}."
    return Finding(f"Segment {last['rank']} is lowest, at {figure}", detail)


def _how_sure(analysis: Analysis, about: TreeDescription, segments: pd.DataFrame, above: pd.DataFrame) -> Finding:
    """The leading segments' share of the cases is taken afresh among cases that the tree did not see."""
    outcome, validation = about.outcome, analysis.validation
    units, key = f"{outcome.unit}s", outcome.response.name
    if not (validation.is_validated and validation.unseen):
        made = "The segments were shaped by hand, and" if analysis.edits else "The segments"
        untried = f"{made} have not yet been tried on other {units}."
        if above.empty:
            return Finding("The differences are uncertain", untried, caution=True)
        subject = agreeing(above["rank"].tolist(), "stays", "each stay")
        detail = f"{subject} above the overall figure, even at the low end of the likely range. {untried}"
        return Finding("The lead is too large to be chance", detail)
    leading = above if len(above) else segments[:1]
    share = min(max(leading.get("holdout_share", leading["share"]).sum(), 0.01), 0.99)
    gains, overall = analysis.gains("percentile", 100 * share), analysis.overall()
    top, everyone = gains[key].iloc[0], gains[key].iloc[-1]
    error = overall["standard_error"] * math.sqrt((1 - share) / share * overall["n"] / gains["n"].iloc[-1])
    detail = (
        f"In a test on {units} that were not used to find the segments, the top {WHOLE_PERCENT.text(share)} came "
        f"out at {about.figure(top)}, against {about.figure(everyone)} for all of them."
    )
    if not top - everyone > BEYOND_CHANCE * error:
        return Finding(f"The pattern did not clearly hold for new {units}", detail, caution=True)
    if top - everyone < MOSTLY * (_pooled(about, leading) - outcome.overall):
        return Finding(f"Expect a smaller lead among new {units}", detail)
    return Finding(f"The pattern holds for new {units}", detail)
