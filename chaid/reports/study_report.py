"""A study's report: the answer, the tree and the profiles first, and the method and validation in an appendix."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import pandas as pd

from chaid.errors import counted
from chaid.evaluation.analysis import Analysis
from chaid.evaluation.means import has_mean
from chaid.evaluation.stability import MOST_SEGMENTS
from chaid.evaluation.validation import TRAINING
from chaid.presentation.nodes import TreeDescription
from chaid.reports import crosstabs, method, validation
from chaid.reports.answer import answer, tree_title
from chaid.reports.blocks import Block, Code, Medium, Profiles, Report, Section
from chaid.reports.code import client_code
from chaid.reports.crosstabs import Question
from chaid.reports.profiles import profiles
from chaid.reports.segments import MOST_CHARTED, MOST_TABULATED, class_shares, ranking
from chaid.tree.names import SHORT_NAME

TOP, STEP = 20, 2  # percent
# What a page and a deck have room for.
MOST_QUESTIONS = {"page": 30, "slides": 6}
MOST_CELLS = 1_000_000  # of the workbook's crosstabs
MOST_NAMED, MOST_MEANS, MOST_CLASSES = 7, 8, 8  # segments, columns, classes
ROWS_ON_A_SLIDE = 15
MOST_SIZES = 12
# Past these, stability and the fit of each size would take far longer than the rest, so they wait to be asked for.
MOST_PREDICTORS_UNASKED, MOST_CELLS_UNASKED = 100, 2_000_000


def report_of_study(analysis: Analysis, medium: Medium, title: str | None = None) -> Report:
    about = TreeDescription(analysis.searched_tree if medium == "page" else analysis.tree)
    definitions = about.outcome.definitions()
    segments = analysis.segments()
    if "holdout_n" in segments:
        name, base = definitions.pop()
        definitions.append((name, f"{base}; a further {segments['holdout_n'].sum():,} were set aside as a check"))
    return Report(
        "Segmentation study",
        title or _title(about),
        definitions,
        about,
        list(_sections(analysis, about, segments, medium)),
        list(_appendix(analysis, about, segments, medium)),
    )


def _title(about: TreeDescription) -> str:
    target, count = about.outcome.title, len(about.segments)
    return target if target.endswith("?") or count == 1 else f"{target}: {count:,} segments"


def _sections(analysis: Analysis, about: TreeDescription, segments: pd.DataFrame, medium: Medium) -> Iterator[Section]:
    if len(segments) == 1:
        yield answer(analysis, about)
        return
    outcome, questions = about.outcome, crosstabs.questions(analysis)
    drawn = profiles(about, segments, crosstabs.traits(about, questions))
    yield answer(analysis, about, drawn)
    span = f"runs from {drawn[-1].figure} to {drawn[0].figure} across the {len(drawn):,} segments"
    shown, intro = segments, ""
    if medium == "slides" and len(segments) > MOST_TABULATED:
        ends = MOST_CHARTED // 2
        shown, intro = (
            segments.iloc[[*range(ends), *range(-ends, 0)]],
            f"These are the {ends} highest and {ends} lowest.",
        )
    yield Section("Segments", f"The {outcome.metric} {span}", [ranking(about, shown)], intro)
    is_whole = medium == "workbook" or len(segments) <= MOST_TABULATED
    if len(outcome.class_names) > 2 and is_whole:
        yield class_shares(about)
    yield Section("Tree", tree_title(about), [about])
    note = f"The bars show what else is clearly more common in a segment than among all {outcome.unit}s."
    yield Section("Profiles", "Who is in each segment", [Profiles(drawn, note)])
    if questions and is_whole:
        yield from _crosstabs(analysis, about, questions, medium)
    yield _reach(analysis, about)


def _crosstabs(
    analysis: Analysis, about: TreeDescription, questions: Sequence[Question], medium: Medium
) -> Iterator[Section]:
    cells = accumulate(question.shares.size for question in questions)
    most = MOST_QUESTIONS.get(medium) or sum(total <= MOST_CELLS for total in cells)
    shown, more = questions[: max(most, sum(question.is_asked_for for question in questions))], ""
    if len(shown) < len(questions):
        total = counted(len(questions), about.outcome.column_noun)
        more = (
            f" These are {len(shown):,} of the {total}." if medium == "workbook" else f" The workbook has all {total}."
        )
    names = [segment.name for segment in about.segments]
    has_names = medium != "slides" or (len(names) <= MOST_NAMED and max(map(len, names)) <= 2 * SHORT_NAME)
    for part in _by_slide(shown) if medium == "slides" else [shown]:
        table = crosstabs.crosstab(about, part, has_names)
        blocks: list[Block | None] = [replace(table, note=table.note + more)]
        if medium != "slides":
            numeric = [question.variable for question in part if has_mean(question.variable)]
            blocks.append(crosstabs.means(analysis, about, numeric[: MOST_MEANS if medium == "page" else None]))
        yield Section("Crosstabs", crosstabs.crosstab_title(part), list(filter(None, blocks)))


def _by_slide(questions: Sequence[Question]) -> list[list[Question]]:
    """So that each slide's title is about its own questions."""
    parts: list[list[Question]] = []
    for question in questions:
        if not parts or sum(len(own.answers) + 2 for own in (*parts[-1], question)) > ROWS_ON_A_SLIDE:
            parts.append([])
        parts[-1].append(question)
    return parts


def _reach(analysis: Analysis, about: TreeDescription) -> Section:
    units, lead = f"{about.outcome.unit}s", analysis.gains("percentile", STEP)
    curves, intro = {f"These {units}": lead}, f"The figures are for the {units} in this study."
    if lead.columns.name != TRAINING:
        curves = {f"New {units}": lead, f"These {units}": analysis.gains("percentile", STEP, on=TRAINING)}
        intro = f"The figures for new {units} are from a test on {units} that were not used to find the segments."
    if analysis.money:
        scale = about.tree.schema.weight_scale
        for name, table in curves.items():
            curves[name] = table.assign(profit_per_case=table["total_profit"] / (table["n"].iloc[-1] * scale))
    return Section("Targeting", validation.reach_title(about, lead, TOP), validation.reach_charts(about, curves), intro)


def _appendix(analysis: Analysis, about: TreeDescription, segments: pd.DataFrame, medium: Medium) -> Iterator[Section]:
    is_whole = medium == "workbook" or len(segments) <= MOST_TABULATED
    tried = counted(len(about.tree.schema.predictors), "predictor")
    blocks: list[Block] = [method.study_settings(analysis, about)]
    blocks += [Code("The Python that repeats this study", client_code(analysis.recipe))] if medium != "slides" else []
    found = f"{len(segments):,} segments" if len(segments) > 1 else "no segments"
    is_shaped = analysis.edits or len(segments) < len(about.tree.leaves)
    made = f"CHAID and the analyst made {found} from" if is_shaped else f"CHAID found {found} from"
    yield Section("Method", f"{made} {tried}", blocks)
    if len(segments) == 1:
        return
    yield from method.wording(about)
    if is_whole or medium == "page":
        figures = [method.segment_figures(about, segments)] if medium == "workbook" else []
        yield method.rules(about, segments, *figures)
    yield _splits(about, medium)
    yield from _fit(analysis, about, segments, medium)
    folds, money = analysis.options.fold_count, analysis.money
    gains = analysis.gains("percentile")
    blocks = [validation.gains(about, gains, folds, money.scale_note if money else "")]
    blocks += [validation.gains(about, analysis.gains())] if is_whole and medium != "slides" else []
    blocks += [validation.profits(analysis, about)] if money and is_whole else []
    yield Section("Gains", validation.reach_title(about, gains, 50), blocks)
    if analysis.validation.is_validated and analysis.validation.unseen:
        yield validation.calibration(about, analysis.calibration(), folds)
    if _measures_sizes(analysis):
        yield validation.sizes(analysis, about, MOST_SIZES)
    if _measures_stability(analysis):
        yield validation.stability(analysis, about, analysis.stability())


def _is_small(analysis: Analysis) -> bool:
    """Whether a hundred further trees take only moments. On an engine, each costs several scans."""
    predictors = len(analysis.tree.schema.predictors)
    is_narrow = predictors <= MOST_PREDICTORS_UNASKED and predictors * analysis.tree.schema.rows <= MOST_CELLS_UNASKED
    return analysis.resampling.in_memory and is_narrow


def _measures_sizes(analysis: Analysis) -> bool:
    is_asked_for = analysis.tree.settings.max_leaf_nodes is not None or bool(analysis.options.bootstrap)
    return bool(analysis.validation.unseen) and (_is_small(analysis) or is_asked_for)


def _measures_stability(analysis: Analysis) -> bool:
    draws = analysis.options.bootstrap
    return len(analysis.tree.leaves) <= MOST_SEGMENTS and (_is_small(analysis) if draws is None else draws > 0)


def _splits(about: TreeDescription, medium: Medium) -> Section:
    splits = [node for node in about.nodes if node.node.split]
    passed, level = sum(node.is_significant for node in splits), f"{about.tree.settings.alpha_split * 100:g}%"
    title = f"{passed:,} of the {counted(len(splits), 'split')} {'is' if passed == 1 else 'are'} significant at {level}"
    if passed == len(splits):
        title = f"{'Every' if passed > 1 else 'The'} split is significant at {level}"
    return (
        Section("Nodes", title, [method.nodes(about)])
        if medium == "workbook"
        else Section("Tests", title, [method.tests(about)])
    )


def _fit(analysis: Analysis, about: TreeDescription, segments: pd.DataFrame, medium: Medium) -> Iterator[Section]:
    risk, label, is_rare = analysis.risk(), analysis.validation.choose(None)[0], analysis.is_rare
    title = validation.fit_title(about, risk, label, is_rare, "training cases" if label == TRAINING else "unseen cases")
    intro = "Training rows are those that the tree was grown on, so their figures tend to flatter it."
    if analysis.edits and analysis.validation.held_out:
        intro += " So does the hold-out, if its figures guided the edits by hand."
    elif analysis.edits and analysis.validation.unseen:
        intro += " Cross-validation cannot repeat edits by hand, so it measures the tree without them."
    yield Section("Validation", title, [validation.fit_table(about, risk, is_rare, analysis.options.fold_count)], intro)
    if "holdout_n" in segments and (medium != "slides" or len(segments) <= MOST_TABULATED):
        held = segments[f"holdout_{about.outcome.response.name}"]
        title = f"In the hold-out, the segments run from {about.figure(held.min())} to {about.figure(held.max())}"
        yield Section("Hold-out", title, [method.held_out(about, segments)])
    classes = len(about.outcome.class_names)
    if 0 < classes <= MOST_CLASSES * (4 if medium == "workbook" else 1) and (classes > 2 or not is_rare):
        yield validation.classification(analysis, about)
