"""The appendix's tables and charts: how well a tree predicts, for a reader who knows the terms."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from chaid.dictionary.values import joined
from chaid.errors import counted
from chaid.evaluation.analysis import Analysis
from chaid.evaluation.stability import RECOVERED, Stability
from chaid.evaluation.validation import TRAINING
from chaid.limits import LOW_BASE
from chaid.presentation.formats import COUNT, HUNDREDTHS, NUMBER, PERCENT, THOUSANDTHS, WHOLE_PERCENT, Format
from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import Block, Chart, Column, Figure, Section, Series, Table, cell, plotted
from chaid.reports.segments import CASES, INDEX, NUMBERED, SHARE, low_base_note, with_low_bases_marked, with_names
from chaid.targets.response import ratio
from chaid.tree.wording import capitalised, in_quotes, plain_title

MOSTLY, NEARLY_ALWAYS = 0.5, 0.95  # shares of the resamples. Staying on one side half of the time is mere chance
LIFT = HUNDREDTHS.marked("×")
PROFIT, ROI = Column("profit", "Profit per case", HUNDREDTHS), Column("roi", "Return", WHOLE_PERCENT)


def basis(label: object, folds: int = 0) -> str:
    """One of the study's labels for a set of cases, as a caption."""
    if label == TRAINING:
        return "Training rows"
    return f"{folds}-fold {label}" if folds else capitalised(str(label))


def fit_title(about: TreeDescription, risk: pd.DataFrame, label: str, is_rare: bool, cases: str) -> str:
    """A rare outcome is judged by its lift, since guessing that it never happens is nearly always right."""
    row = risk.loc[label]
    if is_rare and np.isfinite(row["lift"]):
        return f"Among {cases}, the top tenth have {row['lift']:.1f} times the overall {about.outcome.measure}"
    if not row["explained"] >= 0.005:
        return f"The tree explains next to none of the variation among {cases}"
    auc = f", with an AUC of {row['auc']:.2f}" if np.isfinite(row.get("auc", np.nan)) else ""
    return f"The tree explains {WHOLE_PERCENT.text(row['explained'])} of the variation among {cases}{auc}"


def fit_table(about: TreeDescription, risk: pd.DataFrame, is_rare: bool, folds: int = 0) -> Table:
    """A row for each measure, with what it means, and a column for each set of cases."""
    family, guessed = about.family, risk["baseline"].max()
    form = about.outcome.format if family.risk_is_share else Format.for_size(guessed / 10)
    loss = Format.for_size(risk.get("baseline_log_loss", risk["baseline"]).max())
    is_moot = is_rare and len(about.outcome.class_names) == 2
    measures = {
        "n": ("Base (n)", COUNT, ""),
        "lift": ("Lift of the top 10%", LIFT, f"Their {about.outcome.measure} over that of all cases"),
        "explained": ("Variation explained", PERCENT, family.explained_name),
        "auc": ("AUC", THOUSANDTHS, "How often two cases of different classes are ranked rightly; 0.5 is chance"),
        "gini": ("Gini", THOUSANDTHS, "Twice the AUC, less 1"),
        "ks": ("KS", THOUSANDTHS, "The widest gap between the two classes' cumulative shares"),
        "log_loss": ("Log loss", loss, "The error of the predicted probabilities; lower is better"),
        "baseline_log_loss": ("Log loss with no tree", loss, "Giving every case the overall shares"),
        "risk": (family.risk_name, form, "Says little of a rare outcome: go by the lift" if is_moot else "SPSS's risk"),
        "std_error": ("Its standard error", form, ""),
        "baseline": (f"{family.risk_name} with no tree", form, f"Giving every case {family.baseline_name}"),
    }
    rows = [
        (name, *(Figure(value, own) if np.isfinite(value) else None for value in risk[key].tolist()), meaning)
        for key, (name, own, meaning) in measures.items()
        if key in risk and np.isfinite(risk[key]).any()
    ]
    samples = [Column(str(label), basis(label, folds), form) for label in risk.index]
    return Table("Measures of fit", [Column("measure", "Measure"), *samples, Column("meaning", "What it is")], rows)


def classification(analysis: Analysis, about: TreeDescription) -> Section:
    counts, names = analysis.classification().to_numpy(), about.outcome.class_names
    right = ratio(counts.diagonal(), counts.sum(axis=1)).tolist()
    columns = [Column("actual", "Actual"), *(Column(name, f"Predicted: {name}", COUNT) for name in names)]
    rows = [(name, *row, cell(share)) for name, row, share in zip(names, counts.tolist(), right, strict=True)]
    note = "Weighted cases, with weights that average 1 on the training rows." if about.family.weighted else ""
    label = analysis.validation.choose(None)[0]
    cases, total = basis(label, analysis.options.fold_count), counts.sum()
    table = Table("Classification", [*columns, Column("right", "Right", PERCENT)], rows, cases, note)
    accuracy, guessing = map(PERCENT.text, (counts.trace() / total, counts.sum(axis=1).max() / total))
    whom = "training" if label == TRAINING else "unseen"
    title = f"The tree is right for {accuracy} of {whom} cases, against {guessing} for guessing the commonest class"
    return Section("Classification", title, [table])


def calibration(about: TreeDescription, frame: pd.DataFrame, folds: int = 0) -> Section:
    form, cases = about.outcome.format, basis(frame.columns.name, folds)
    columns = [Column("predicted", "Predicted", form)]
    columns += [
        Column("observed", "Observed", form),
        Column("low", "95% from", form),
        Column("high", "95% to", form),
        CASES,
    ]
    note = "Cases are grouped from the lowest prediction up. A match lies within the 95% interval."
    shown = with_low_bases_marked(frame, "observed", form, is_few := frame["n"] < LOW_BASE)
    table = Table.of("Calibration", shown, columns, cases, note + low_base_note(about, is_few))
    x, measure = frame["predicted"].tolist(), about.outcome.measure
    series = [Series(cases, plotted(frame["observed"]), "lead"), Series("As predicted", plotted(x), "reference")]
    chart = Chart("Observed against predicted", f"Predicted {measure}", f"Observed {measure}", x, series, form, form)
    within = int(frame["predicted"].between(frame["low"], frame["high"]).sum())
    some = "all" if within == len(frame) > 1 else f"{within} of"
    title = f"Predictions match what was observed in {some} {counted(len(frame), 'group')} of cases"
    return Section("Calibration", title, [chart, table])


def sizes(analysis: Analysis, about: TreeDescription, most: int) -> Section:
    frame = analysis.fit_by_size(most)
    cases, enough = basis(frame.columns.name, analysis.options.fold_count), int(frame["enough"].idxmax())
    marks = {len(about.segments): "This study's size"}
    if enough < frame.index[-1]:
        marks[enough] = "This study's size; more stop helping" if enough in marks else "More stop helping"
    if enough == frame.index[-1]:
        title = f"The fit on unseen cases is still rising at {enough} segments"
    elif enough == 1:
        title = "No number of segments fits unseen cases clearly better than none"
    elif enough == frame.index[-2]:
        title = f"The fit on unseen cases keeps rising up to {enough} segments"
    else:
        title = f"More than {enough} segments add little to the fit on unseen cases"
    columns = [Column("segments", "Segments, at most", NUMBER), Column("explained", "Unseen cases", PERCENT)]
    columns += [Column("std_error", "Standard error", PERCENT), Column("training_explained", "Training rows", PERCENT)]
    note = "The variation that the best tree of each size explains" + ", with no edits." * bool(analysis.edits)
    remarks = [marks.get(size, "") for size in frame.index]
    table = Table.of(
        "Fit by size",
        frame.assign(remark=remarks, std_error=frame["std_error"].replace(0, np.nan)),
        [*columns, Column("remark", "")],
        cases,
        note.rstrip(".") + ".",
    )
    series = [Series(cases, plotted(frame["explained"]), "lead")]
    series.append(Series(basis(TRAINING), plotted(frame["training_explained"]), "second"))
    if enough < frame.index[-1]:
        series.append(Series("More stop helping", plotted(frame["explained"].where(frame["enough"])), "point"))
    chart = Chart("Fit against size", "Segments", "Variation explained", frame.index.tolist(), series, NUMBER, PERCENT)
    return Section("Number of segments", title, [chart, table])


def stability(analysis: Analysis, about: TreeDescription, found: Stability) -> Section:
    cases = f"{found.draws:,} bootstrap trees" + ", without the edits" * bool(analysis.edits)
    columns = [
        *NUMBERED,
        Column("recovered", "Found again", WHOLE_PERCENT),
        Column("overlap", "Overlap", WHOLE_PERCENT),
    ]
    columns.append(Column("holds", "Stays on its side", WHOLE_PERCENT))
    note = (
        "Overlap is the share of cases that a segment has in common with its closest match in a resample's tree. From "
        f"{RECOVERED:.0%} it counts as found again."
    )
    if found.segments["hand_made"].any():
        note += " One that was made by hand is judged by how often it stays above, or below, the overall figure."
    ranked = with_names(found.segments, about).sort_values("rank")
    blocks: list[Block] = [Table.of("Stability of segments", ranked, columns, cases, note)]
    chosen = found.predictors[(found.predictors["anywhere"] >= 0.1) | found.predictors["in_tree"]]
    titles = {variable.name: plain_title(variable) for variable in about.tree.schema.predictors}
    columns = [Column("predictor", "Predictor"), Column("in_tree", "In this tree")]
    columns += [Column("first_split", "Split first", WHOLE_PERCENT), Column("anywhere", "Used at all", WHOLE_PERCENT)]
    note = "The share of the trees that chose each, for those in this tree or in a tenth of the others."
    blocks.append(Table.of("Stability of predictors", chosen.rename(index=titles), columns, cases, note))
    usual = [in_quotes(titles[str(name)]) for name, share in chosen["anywhere"].nlargest(2).items() if share > MOSTLY]
    intro = "Many trees fit about equally well, so a segment can hold for new cases without being found again."
    return Section("Stability", _stability_title(ranked, usual), blocks, intro)


def _stability_title(segments: pd.DataFrame, usual: list[str]) -> str:
    """`usual` are the predictors that most resamples use."""
    by_hand, automatic = (segments[segments["hand_made"] == is_so] for is_so in (True, False))
    if len(by_hand):
        steady = int((by_hand["holds"] >= NEARLY_ALWAYS).sum())
        subject = f"{steady or 'None'} of {counted(len(by_hand), 'hand-made segment')}"
        verb = "stay on their" if steady > 1 else "stays on its"
        return f"{subject} {verb} side of the overall figure in {NEARLY_ALWAYS:.0%} of resamples or more"
    steady = int((automatic["recovered"] > MOSTLY).sum())
    if steady >= len(automatic) / 2:
        count = "All" if steady == len(automatic) else f"{steady:,} of the"
        return f"{count} {len(automatic):,} segments come{'s' * (steady == 1)} back in most resamples"
    return "Resamples often draw the borders differently" + f", though most use {joined(usual)}" * bool(usual)


def reach_title(about: TreeDescription, gains: pd.DataFrame, percentile: int) -> str:
    outcome, top = about.outcome, gains.loc[percentile]
    subject = f"top {percentile}% of {outcome.unit}s"
    if outcome.has_total and np.isfinite(top["gain"]):
        return f"Targeting the {subject} reaches {PERCENT.text(top['gain'])} of {outcome.whole}"
    figure, overall = (about.figure(value) for value in gains[outcome.response.name][[percentile, 100]])
    return f"Among the {subject} the {outcome.metric} is {figure}, against {overall} overall"


def reach_charts(about: TreeDescription, curves: Mapping[str, pd.DataFrame]) -> list[Chart]:
    """Gains, the figure itself and profit, from the best segment down. The first of the `curves` leads."""
    outcome, lead = about.outcome, next(iter(curves.values()))
    x, key = np.append(0.0, lead.index / 100), outcome.response.name

    def chart(title: str, y: str, lines: list[pd.Series], start: float, chance: np.ndarray, form: Format) -> Chart:
        series = [
            Series(name, plotted([start, *line]), "second" if at else "lead")
            for at, (name, line) in enumerate(zip(curves, lines, strict=True))
        ]
        series.append(Series("At random", plotted(chance), "reference"))
        x_title = f"Share of {outcome.unit}s targeted, best segments first"
        return Chart(title, x_title, y, x.tolist(), series, WHOLE_PERCENT, form)

    tables, made = list(curves.values()), []
    if outcome.has_total and all(table["gain"].notna().all() for table in tables):
        made.append(chart("Gains", "Share reached", [table["gain"] for table in tables], 0.0, x, WHOLE_PERCENT))
    if "total_profit" in lead:
        profits = [table["profit_per_case"] for table in tables]
        title = f"Profit per {outcome.unit} on the whole list"
        return [*made, chart("Profit", title, profits, 0.0, x * profits[0].iloc[-1], HUNDREDTHS)]
    values, y = [table[key] for table in tables], f"{capitalised(outcome.measure)} among those targeted"
    return [*made, chart(capitalised(outcome.metric), y, values, np.nan, x * 0 + values[0].iloc[-1], outcome.format)]


def gains(about: TreeDescription, frame: pd.DataFrame, folds: int = 0, money_note: str = "") -> Table:
    outcome, key = about.outcome, about.outcome.response.name
    columns = [CASES, Column(key, outcome.heading, outcome.format), Column("gain", "Gain", PERCENT), INDEX]
    frame = frame if outcome.has_total else frame.assign(gain=np.nan, cumulative_gain=np.nan)
    notes = {
        "gain": f"Gain is the share of {outcome.whole} that is reached.",
        "index": "An index of 100 is no better than chance.",
    }
    note = " ".join(text for name, text in notes.items() if frame[name].notna().any())
    note += " Shares are weighted, and the base is not." * about.family.weighted
    cases = basis(frame.columns.name, folds)
    frame = with_low_bases_marked(frame, key, outcome.format, is_few := frame["n"] < LOW_BASE)
    note = (note + low_base_note(about, is_few)).strip()
    if frame.index.name != "node":
        columns = [Column("best", "Top", WHOLE_PERCENT), *columns, Column("total_profit", "Total profit", COUNT), ROI]
        frame = frame.assign(best=frame.index / 100)
        return Table.of("Gains by percentile", frame, columns, cases, f"{note} {money_note}".strip())
    columns += [Column("cumulative_share", "Cumulative size", PERCENT)]
    columns += [Column("cumulative_gain", "Cumulative gain", PERCENT)]
    columns += [Column(f"cumulative_{key}", f"Cumulative {outcome.measure}", outcome.format)]
    return Table.of("Gains by segment", with_names(frame, about), [*NUMBERED, SHARE, *columns], cases, note)


def profits(analysis: Analysis, about: TreeDescription) -> Table:
    assert analysis.money is not None
    frame = analysis.profits()
    columns = [*NUMBERED, CASES, PROFIT, ROI, Column("total_profit", "Total profit", COUNT)]
    columns += [Column("cumulative_profit", "Cumulative profit", COUNT), Column("contact", "Worth contacting")]
    note = f"In order of profit per case on the training rows. {analysis.money.scale_note}"
    return Table.of("Profit", with_names(frame, about), columns, basis(frame.columns.name), note)
