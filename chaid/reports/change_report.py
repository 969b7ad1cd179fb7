"""The report on a tree's segments in other rows, such as the next wave: what has changed, and what has held."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from chaid.dictionary.values import joined
from chaid.errors import counted
from chaid.evaluation.change import NEW_ROWS, Change
from chaid.evaluation.drift import LARGE, MODERATE
from chaid.limits import LOW_BASE
from chaid.presentation.formats import COUNT, NUMBER, P_VALUE, PERCENT, THOUSANDTHS, Format, share_text
from chaid.presentation.nodes import TreeDescription
from chaid.presentation.outcome import Outcome
from chaid.reports import method, validation
from chaid.reports.answer import tree_title
from chaid.reports.blocks import Answer, Bars, Column, Finding, Medium, Report, Section, Series, Table, plotted
from chaid.reports.segments import (
    MOST_CHARTED,
    MOST_TABULATED,
    NUMBERED,
    figures,
    low_base_note,
    segment_list,
    with_names,
)
from chaid.tree.wording import capitalised, in_quotes, plain_title, titled

ALPHA = 0.05
MOST_DETAILED = 3
NOTABLE = 0.01  # the share of cases with values that the tree never saw
ARROW_NOTE = "▲ and ▼ mark a rise or a fall that is beyond sampling error, at 95% confidence."


def report_of_change(change: Change, medium: Medium, title: str | None = None) -> Report:
    about, segments = TreeDescription(change.tree), _segments(change)
    is_whole = medium != "slides" or len(segments) <= MOST_TABULATED
    sections = [change_answer(change, about), *segment_changes(change, about, None if is_whole else MOST_CHARTED)]
    if len(about.tree.nodes) > 1:
        intro = "The figures in the tree are those from before."
        sections.append(Section("Tree", tree_title(about), [about], intro))
    title = title or titled(about.outcome.title, "What has changed")
    appendix = list(_appendix(change, about, segments, is_whole))
    return Report("Tracking report", title, change_definitions(change, about), about, sections, appendix)


def change_definitions(change: Change, about: TreeDescription) -> list[tuple[str, str]]:
    now = about.outcome.base(int(change.overall()["n"]), change.sample.schema)
    return [*about.outcome.definitions()[:-1], ("Base before", about.outcome.base()), ("Base now", now)]


def _segments(change: Change) -> pd.DataFrame:
    frame = change.segments()
    return frame.assign(resized=np.where(frame["share_p"] < ALPHA, np.sign(frame["share_change"]), 0).astype(int))


def change_answer(change: Change, about: TreeDescription) -> Section:
    segments, findings = _segments(change), []
    title = _size_title(segments)
    if change.has_target:
        title = _headline(about.outcome, change.overall())
        findings += [_moved(about, segments), _order(change, about)] if len(segments) > 1 else []
    findings += [_mix(change, segments), _answers(change, about)] if len(segments) > 1 else []
    if not findings:
        findings = [Finding("The tree has one segment", "So there is no more to compare.")]
    return Section("Findings", title, [Answer([], findings)])


def _headline(outcome: Outcome, overall: pd.Series) -> str:
    key = outcome.response.name
    before, now = outcome.format.text(overall[f"model_{key}"]), outcome.format.text(overall[key])
    if overall["change_p"] < ALPHA:
        return f"The {outcome.metric} {'rose' if overall['change'] > 0 else 'fell'} from {before} to {now}"
    return f"The {outcome.metric} has not clearly changed: {now} now, against {before} before"


def _moved_title(about: TreeDescription, segments: pd.DataFrame) -> str:
    rose, fell = (segments["rank"][segments["changed"] == side].tolist() for side in (1, -1))
    moves = [f"{verb} in {segment_list(own)}" for own, verb in ((rose, "rose"), (fell, "fell")) if own]
    return f"The {about.outcome.metric} {', and '.join(moves) or 'has not clearly changed in any segment'}"


def _moved(about: TreeDescription, segments: pd.DataFrame) -> Finding:
    key, moved = about.outcome.response.name, segments[segments["changed"] != 0]
    steps = [
        f"Segment {row['rank']}, {in_quotes(row['name'])}, went from {about.figure(row[f'model_{key}'])} to "
        f"{about.figure(row[key], row['low_base'])}."
        for row in with_names(moved, about).sort_values("change_p").to_dict("records")[:MOST_DETAILED]
    ]
    return Finding(_moved_title(about, segments), " ".join(steps) or "Every difference is within sampling error.")


def _order(change: Change, about: TreeDescription) -> Finding:
    order, segments = change.order, change.segments()
    assert order is not None
    if not order.held and segments["low"].count() < 2:
        return Finding("The segments' order cannot be checked", "Too few of them have enough new cases.")
    now = segments.dropna(subset=about.outcome.response.name).sort_values("rank_now")
    ends = [
        f"segment {row['rank']} is {'still' if row['rank'] == was else 'now'} {word}, at "
        + about.figure(row[about.outcome.response.name], row["low_base"])
        for (_, row), was, word in zip(
            now.iloc[[0, -1]].iterrows(), (1, len(segments)), ("highest", "lowest"), strict=True
        )
    ]
    detail = capitalised(", and ".join(ends)) + "."
    if order.held:
        is_same = now["rank"].is_monotonic_increasing
        return Finding(
            "The segments keep their order",
            detail + " Some have swapped places, by no more than chance." * (not is_same),
        )
    swaps = [
        f"segment {about.segment_of[lower].number} is now clearly above segment {about.segment_of[upper].number}"
        for upper, lower in order.reversals[:MOST_DETAILED]
    ]
    why = capitalised(joined(swaps)) or "The segments no longer differ clearly in the way that they did"
    return Finding("The segments have not kept their order", f"{why}. {detail}", caution=True)


def _size_title(segments: pd.DataFrame) -> str:
    grew, shrank = (segments["rank"][segments["resized"] == side].tolist() for side in (1, -1))
    moves = [f"{segment_list(own)} {verb}" for own, verb in ((grew, "grew"), (shrank, "shrank")) if own]
    if not moves:
        return "No segment has clearly grown or shrunk"
    return f"As a share of the whole, {', and '.join(moves)}"


def _mix(change: Change, segments: pd.DataFrame) -> Finding:
    row = segments.iloc[int(segments["share_change"].abs().to_numpy().argmax())]
    detail = (
        f"Segment {row['rank']} has moved most in size, from {share_text(row['model_share'])} to "
        f"{share_text(row['share'])}" + ("." if row["resized"] else ", which is within sampling error.")
    )
    if row["share_change"] == 0:
        detail = "Every segment is the size that it was."
    if change.psi < MODERATE:
        shift = "has shifted only slightly" if segments["resized"].any() else "is much the same"
        return Finding(f"The mix of segments {shift}", detail)
    return Finding(f"The mix of segments has shifted {'a lot' if change.psi >= LARGE else 'somewhat'}", detail, True)


def _answers(change: Change, about: TreeDescription) -> Finding:
    frame, units = change.predictors(), f"{about.outcome.unit}s"
    titles = {variable.name: in_quotes(plain_title(variable)) for variable in about.tree.routes.variables}
    new = frame[["below", "above", "unseen"]].sum(axis=1)
    said = [
        f"{share_text(share)} of {units} have a value of {titles[str(name)]} that lies outside those seen before."
        for name, share in new[new >= NOTABLE].nlargest(MOST_DETAILED).items()
    ]
    shifted = [titles[name] for name in frame.index[frame["psi"] >= MODERATE][:MOST_DETAILED]]
    if shifted:
        check = (
            "Check that it was asked and coded as before."
            if len(shifted) == 1
            else "Check that they were asked and coded as before."
        )
        return Finding(f"The values of {joined(shifted)} have shifted", " ".join([*said, check]), caution=True)
    what = "answers to the questions" if about.outcome.unit == "respondent" else "values in the columns"
    steady = f"Their {what} that define the segments are spread much as they were."
    return Finding(f"The {units} look much as before", " ".join([steady, *said]))


def segment_changes(change: Change, about: TreeDescription, most: int | None = None) -> Iterator[Section]:
    """With `most`, each chart has only that many segments: those whose change is clearest."""
    outcome, key, segments = about.outcome, about.outcome.response.name, _segments(change)
    intro = f"These are the {most} segments whose change is clearest." if most else ""

    def clearest(p: str) -> pd.DataFrame:
        return segments.sort_values(p, kind="stable")[:most].sort_values("rank")

    if change.has_target:
        bars = _before_and_now(about, clearest("change_p"), capitalised(outcome.metric), key, "changed", outcome.format)
        yield Section("Change", _moved_title(about, segments), [bars], intro)
    if len(segments) > 1:
        title = f"Share of all {outcome.unit}s"
        bars = _before_and_now(about, clearest("share_p"), title, "share", "resized", PERCENT)
        yield Section("Sizes", _size_title(segments), [bars], intro)


def _before_and_now(
    about: TreeDescription, segments: pd.DataFrame, title: str, key: str, sign: str, form: Format
) -> Bars:
    before, now, is_size = segments[f"model_{key}"], segments[key], key == "share"
    low_before, low_now = (
        pd.Series(False, segments.index) if is_size else segments[name] < LOW_BASE for name in ("model_n", "n")
    )
    step = Format.fixed(form.decimals).signed()
    cells = {
        "before": figures(before, form, low_before),
        "now": figures(now, form, low_now),
        "step": figures((now - before) * (100 if form.is_percent else 1), step, [False] * len(now), segments[sign]),
    }
    frame = with_names(segments, about).assign(**{k: pd.Series(v, segments.index, object) for k, v in cells.items()})
    columns = [*NUMBERED, Column("before", "Before", form), Column("now", "Now", form)]
    columns += [Column("step", "Change, in points" if form.is_percent or about.outcome.is_nps else "Change", step)]
    columns += [Column("model_n", "Base before", COUNT), Column("n", "Base now", COUNT)]
    note = f"{ARROW_NOTE} Changes are worked out before rounding.{low_base_note(about, low_before | low_now)}"
    series = [Series("Now", plotted(now), "lead"), Series("Before", plotted(before), "second")]
    return Bars(Table.of(title, frame, columns, note=note), series, form, segments.index.tolist(), [True] * len(now))


def _appendix(change: Change, about: TreeDescription, segments: pd.DataFrame, is_whole: bool) -> Iterator[Section]:
    compared = "The two sets of rows are tested as independent samples, allowing for any weights and design."
    further = [("Comparison", compared), *(("Rows now", note) for note in change.notes)]
    title = f"The {counted(len(segments), 'segment')} were applied to the new rows unchanged"
    yield Section(
        "Method",
        title if len(segments) > 1 else "The tree has no split",
        [method.settings(about, further, "Rows before")],
    )
    if len(segments) == 1:
        return
    yield from method.wording(about)
    if is_whole:
        yield method.rules(about, segments)
    shift = "little" if change.psi < MODERATE else "a moderate" if change.psi < LARGE else "a large"
    title = f"The population stability index is {THOUSANDTHS.text(change.psi)}, which means {shift} shift"
    yield Section("Drift", title, [predictor_drift(change, about), *[_tests(about, segments)] * is_whole])
    if change.has_target:
        risk, gains = change.risk(), change.gains("percentile")
        title = validation.fit_title(about, risk, NEW_ROWS, change.is_rare, "the new rows")
        yield Section("Validation", title, [validation.fit_table(about, risk, change.is_rare)])
        chart = validation.reach_charts(about, {"New rows": change.gains("percentile", 2)})[0]
        yield Section("Gains", validation.reach_title(about, gains, 20), [chart, validation.gains(about, gains)])
        yield validation.calibration(about, change.calibration())


def predictor_drift(change: Change, about: TreeDescription) -> Table:
    titles = {variable.name: plain_title(variable) for variable in about.tree.routes.variables}
    headings = {"below": "Below the training range", "above": "Above it", "unseen": "New category"}
    headings |= {"model_missing": "Missing before", "missing": "Missing now"}
    columns = [Column("predictor", "Predictor"), Column("psi", "PSI", THOUSANDTHS), Column("drift", "Drift")]
    columns += [Column(key, heading, PERCENT) for key, heading in headings.items()]
    note = f"A population stability index (PSI) under {MODERATE} is stable. From {LARGE}, the shift is large."
    return Table.of("Drift by predictor", change.predictors().rename(index=titles), columns, note=note)


def _tests(about: TreeDescription, segments: pd.DataFrame) -> Table:
    form, measure = about.outcome.format, about.outcome.measure
    columns = [*NUMBERED, Column("share_p", "p of the change in size", P_VALUE)]
    columns += [Column("change_p", f"p of the change in {measure}", P_VALUE), Column("low", "Now, 95% from", form)]
    columns += [Column("high", "Now, 95% to", form), Column("rank_now", "Place now", NUMBER)]
    return Table.of("Tests of change", with_names(segments, about), columns)
