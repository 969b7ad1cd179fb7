"""What the reports say, against sums worked out here from the rows."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportions_ztest

import chaid
from chaid.reports.blocks import Group, Table
from chaid.reports.change_report import report_of_change
from chaid.reports.study_report import report_of_study
from chaid.reports.text import analysis_text, evaluation_text
from tests.reports.survey import QUESTION, RATINGS, write_survey

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(4, size=400)
AWKWARD = {
    "one row": {"y": ["a"], "x": [1]},
    "two rows": {"y": [0.5, 1.5], "x": ["p", "q"]},
    "one class": {"y": ["a"] * 400, "x": X},
    "no predictor": {"y": X},
    "only ids": {"y": X + 0.5, "id": [f"id{at}" for at in range(400)]},
    "a constant": {"y": [0.5] * 400, "x": X},
    "no spread in a segment": {"y": X + 0.5, "x": X},
    "negative values": {"y": RANDOM.normal(-X), "x": X},
    "a large offset": {"y": RANDOM.normal(1e9 + X), "x": X},
    "tiny values": {"y": RANDOM.normal(X + 5) / 1e8, "x": X},
    "many classes": {"y": [f"c{code}" for code in X * 10 + RANDOM.integers(10, size=400)], "x": X},
    "dates": {"y": X > 1, "x": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.where(X, X, np.nan), "D")},
}
JARGON = r"AUC|[Bb]ootstrap|\bfolds?\b|-fold|[Cc]ross-valid|[Tt]raining|[Hh]old-out|χ²|Gini|log loss|PSI|\bp [<=]"


@pytest.fixture(scope="module")
def churn():
    return chaid.load_example("churn").iloc[:2500]


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    path = tmp_path_factory.mktemp("survey") / "wave1.sav"
    return path, write_survey(path)


@pytest.fixture(scope="module")
def study(survey):
    return chaid.Study(
        survey[0], "Q1", net="top2", weight="wt", predictors=["D1", "D2"], profile=["D3"], folds=3, bootstrap=3
    )


@pytest.fixture(scope="module")
def report(study):
    return report_of_study(study, "page")


@pytest.fixture(scope="module")
def rows(survey, study):
    return answered(survey[1], study)


def answered(frame, study):
    """The base, with each row's segment number."""
    numbers = study.segments()["rank"]
    base = frame.assign(segment=numbers[study.tree.apply(frame)].to_numpy(), top=frame.Q1.isin([4, 5]))
    return base[base.Q1 != 99]


def mean(rows, values):
    return np.average(values[rows.index], weights=rows.wt)


def section(report, label):
    return next(own for own in (*report.sections, *report.appendix) if own.label == label)


def findings(report):
    return section(report, "Findings").blocks[0].findings


def words(path, part="main"):
    markup = re.search(f"<{part}.*</{part}>", path.read_text("utf-8"), re.DOTALL)[0]
    return unescape(re.sub(r"<details>.*?</details>|<[^>]*>", " ", markup, flags=re.DOTALL))


def test_it_states_the_question_the_net_and_the_base(report, rows):
    assert report.definitions == [
        ("Question", QUESTION),
        ("Net", "Top 2 box: Satisfied or Very satisfied"),
        ("Base", f"{len(rows):,} respondents who answered, weighted"),
    ]


def test_the_answer_has_the_figures_of_the_rows(report, rows):
    (answer,) = section(report, "Findings").blocks
    leading = rows[rows.segment.isin([profile.number for profile in answer.leaders])]
    assert f"is {mean(leading, rows.top):.1%}, against {mean(rows, rows.top):.1%} overall" in report.sections[0].title
    start, lowest, sure = answer.findings
    assert f"{leading.wt.sum() / rows.wt.sum():.1%} of respondents" in start.detail
    assert f"but {leading.wt[leading.top].sum() / rows.wt[rows.top].sum():.1%} of those who answer" in start.detail
    last = rows[rows.segment == rows.segment.max()]
    assert lowest.headline == f"Segment {rows.segment.max()} is lowest, at {mean(last, rows.top):.1%}"
    assert sure.headline == "The pattern holds for new respondents"


def test_each_profile_has_the_figures_of_its_rows(report, rows):
    profiles = section(report, "Profiles").blocks[0].profiles
    for profile, (number, own) in zip(profiles, rows.groupby("segment"), strict=True):
        assert (profile.number, profile.figure) == (number, f"{mean(own, rows.top):.1%}")
        assert profile.facts["Size"] == f"{own.wt.sum() / rows.wt.sum():.1%} of respondents"
        assert profile.facts["Base"] == f"{len(own):,} respondents"
    (trait,), is_owner = profiles[0].traits, rows.D3 == 2
    assert trait.answer.endswith("Owner") and "$35,000 or more" in profiles[0].name
    assert trait[1:3] == pytest.approx((mean(rows[rows.segment == 1], is_owner), mean(rows, is_owner)))


def test_a_crosstab_has_bases_weighted_shares_and_marks_from_a_test(report, rows):
    heading, tenants, owners, bases, *_ = section(report, "Crosstabs").blocks[0].rows
    assert heading.wording == "D3. Do you rent or own your home?"
    assert [cell.value for cell in bases[1:]] == [len(rows), *rows.groupby("segment").size()]
    for number, own, other in zip(range(1, 99), owners[2:], tenants[2:], strict=False):
        inside = rows.segment == number
        assert own.value == pytest.approx(mean(rows[inside], rows.D3 == 2)) == pytest.approx(1 - other.value)
        z, _ = proportions_ztest(
            [(rows.D3[side] == 2).sum() for side in (inside, ~inside)], [inside.sum(), (~inside).sum()]
        )
        assert abs(z) > 3  # so far past 1.96 that the weights cannot matter
        assert own.differs == np.sign(z) == -other.differs


def test_words_of_method_stay_in_the_appendix(study, survey, tmp_path):
    for subject in (study, chaid.evaluate(study, survey[0])):
        subject.save(tmp_path / "report.html")
        assert not re.findall(JARGON, words(tmp_path / "report.html").replace("Enter folds", ""))
        assert {"AUC", "Gini", "KS", "Log", "Calibration"} <= set(words(tmp_path / "report.html", "footer").split())


def test_the_fit_of_each_size_is_a_table_and_a_chart(report, study):
    chart, table = section(report, "Number of segments").blocks
    fit = study.fit_by_size(len(chart.x))
    assert chart.series[0].values == pytest.approx(fit.explained.tolist()) == [row[1] for row in table.rows]
    assert [row[0] for row in table.rows if "stop helping" in row[-1]] == fit.index[fit.enough].tolist()


def test_a_net_promoter_score_is_reported_as_the_score(survey):
    path, frame = survey
    study = chaid.Study(path, "Q2", net="nps", weight="wt", exclude=["Q1"], folds=0, bootstrap=0)
    score = 100 * np.average((frame.Q2 >= 9) * 1.0 - (frame.Q2 <= 6), weights=frame.wt)
    shown = f"{score:+.0f}".replace("-", "−")
    report = report_of_study(study, "page")
    assert (
        "Net Promoter Score is" in report.sections[0].title and f"against {shown} overall" in report.sections[0].title
    )
    assert f"NPS {shown}" in str(study.tree) and "Index" not in analysis_text(study)


def test_no_part_of_a_total_is_claimed_where_values_are_negative():
    study = chaid.Study(pd.DataFrame({"y": RANDOM.normal(X - 1.2), "x": X}), "y", folds=3, bootstrap=0)
    report = report_of_study(study, "page")
    assert "total" not in findings(report)[0].detail + section(report, "Targeting").title


@pytest.mark.parametrize(("level", "has_total"), [(30, False), (0, True)])
def test_a_part_of_the_total_is_claimed_only_for_amounts_that_vary_widely(level, has_total):
    study = chaid.Study(pd.DataFrame({"y": level + X * 3 + RANDOM.random(400), "x": X}), "y", folds=3, bootstrap=0)
    report = report_of_study(study, "page")
    said = findings(report)[0].detail, section(report, "Targeting").title, section(report, "Gains").blocks[0].note
    assert {"total y" in text for text in said} == {has_total}


def test_every_answer_of_the_target_is_shown_by_segment(survey):
    path, frame = survey
    study = chaid.Study(path, "Q1", weight="wt", predictors=["D1", "D2"], folds=0, bootstrap=0)
    rows, answers = answered(frame, study), section(report_of_study(study, "slides"), "Answers")
    shares = pd.crosstab(rows.segment, rows.Q1, rows.wt, aggfunc="sum", normalize="index")
    table = answers.blocks[0]
    assert [column.heading for column in table.columns[2:-1]] == RATINGS
    np.testing.assert_allclose([[cell.value for cell in row[2:-1]] for row in table.rows[1:]], shares, atol=1e-12)
    assert [row[-1] for row in table.rows] == [len(rows), *rows.groupby("segment").size()]
    leads = shares.idxmax(axis=1).value_counts()
    assert answers.title.endswith(f"is the most common answer in {leads.max()} of the {len(shares)} segments")


def test_a_net_of_bare_numbers_is_headed_by_its_name():
    tree = chaid.grow(pd.DataFrame({"y": X + 1, "x": X % 2}), "y", net="top2")
    assert f"Top 2 box {(X > 1).mean():.1%}" in str(tree)


def test_a_workbook_s_crosstabs_stop_at_their_limit_and_say_so(churn, monkeypatch):
    monkeypatch.setattr("chaid.reports.study_report.MOST_CELLS", 40)
    study = chaid.Study(churn, "churn", max_depth=1, folds=0, bootstrap=0)
    table = section(report_of_study(study, "workbook"), "Crosstabs").blocks[0]
    questions = sum(isinstance(row, Group) for row in table.rows)
    assert 25 < 3 * (len(table.rows) - 2 * questions) <= 40
    assert f"These are {questions} of the {churn.shape[1] - 1} columns." in table.note


def test_a_deck_of_many_segments_charts_the_clearest_changes():
    frame = pd.DataFrame({"x": np.arange(4000) % 40, "y": np.arange(4000) % 40 + RANDOM.normal(size=4000) / 9})
    tree = chaid.grow(frame, "y", scales={"x": "nominal"}, max_depth=1)
    change = chaid.evaluate(tree, frame.assign(y=frame.y + 0.4 * (frame.x == 20)))
    rows = section(report_of_change(change, "slides"), "Change").blocks[0].table.rows
    assert len(rows) == 16 and [row[0] for row in rows if row[4].differs] == [20]


def test_a_rare_outcome_is_judged_by_lift():
    x = np.arange(20_000) % 4
    frame = pd.DataFrame({"x": x, "y": np.random.default_rng(0).random(20_000) < 0.001 + 0.02 * (x == 0)})
    report = report_of_study(chaid.Study(frame, "y", folds=3, bootstrap=0), "page")
    validation = section(report, "Validation")
    assert re.search(r"have 3\.\d times the overall rate", validation.title)
    assert "Classification" not in [own.label for own in report.appendix]
    assert f"against {frame.y.mean():.2%} overall" in report.sections[0].title


def test_a_hold_out_is_quoted_beside_the_training_rows_and_never_for_them(churn):
    study = chaid.Study(churn, "churn", max_depth=1, holdout={"female": "Yes"}, bootstrap=0)
    report, monthly = report_of_study(study, "page"), churn.contract == "Month-to-month"
    held, is_lost = churn.female == "Yes", churn.churn == "Yes"
    facts = section(report, "Profiles").blocks[0].profiles[0].facts
    assert facts["Check"] == f"{is_lost[held & monthly].mean():.1%} among {(held & monthly).sum():,} set aside"
    row = section(report, "Hold-out").blocks[0].rows[0]
    assert row[-3:-1] == pytest.approx((monthly[~held].mean(), monthly[held].mean()))
    assert f"a further {held.sum():,} were set aside" in report.definitions[-1][1]


def test_a_ranking_that_fails_on_the_hold_out_is_called_so():
    is_held = np.arange(400) % 2 == 0
    frame = pd.DataFrame({"y": (X > 1) ^ is_held, "x": X, "test": is_held})
    sure = findings(report_of_study(chaid.Study(frame, "y", holdout="test", bootstrap=0), "page"))[-1]
    assert sure.caution and "did not clearly hold" in sure.headline


def test_segments_made_by_hand_are_neither_called_tested_nor_unstable(churn):
    study = chaid.Study(churn, "churn", folds=3, bootstrap=10).split(0, "paperless_billing")
    report = report_of_study(study, "page")
    assert "shaped by hand, and have not yet been tried" in findings(report)[-1].detail
    assert section(report, "Stability").title.startswith("2 of 2 hand-made segments stay")
    assert section(report, "Gains").blocks[0].basis == "Training rows"


def test_a_low_base_is_marked_and_has_no_decimal_and_one_case_has_no_profile(churn):
    age = np.append([99, *[80] * 21], np.arange(len(churn) - 22) % 60)
    study = chaid.Study(churn.assign(age=age), "churn", folds=0, bootstrap=0).split(0, "age", cuts=[70, 90])
    report = report_of_study(study, "workbook")
    table = section(report, "Segments").blocks[0].table
    texts = {row[5]: table.columns[2].text(row[2]) for row in table.rows}
    assert texts[21].startswith(f"{(churn.churn[1:22] == 'Yes').mean():.0%}*") and "*" not in texts[2478]
    assert "* Low base" in table.note
    alone = next(row[0] for row in table.rows if row[5] == 1)
    crosstab, means = section(report, "Crosstabs").blocks
    assert {row[1 + alone] for row in crosstab.rows if not isinstance(row, Group) and row[0] != "Base (n)"} == {None}
    assert set(means.rows[alone][2:]) == {None}


def test_a_combined_segment_is_one_row_and_one_profile(churn):
    study = chaid.Study(churn, "churn", max_depth=1, folds=0, bootstrap=0).combine([2, 3], "On contract")
    _, second = section(report_of_study(study, "page"), "Profiles").blocks[0].profiles
    own = churn[churn.contract != "Month-to-month"]
    assert (second.name, second.figure) == ("On contract", f"{(own.churn == 'Yes').mean():.1%}")
    assert second.who == "(Contract: One year) or (Contract: Two year)"


def test_the_code_in_the_page_makes_the_same_study(study, survey, tmp_path, monkeypatch):
    edited = study.prune(1).rename(1, 'It\'s "ours"')
    edited.save(tmp_path / "report.html")
    made = {}
    monkeypatch.chdir(survey[0].parent)
    exec(words(tmp_path / "report.html", "pre").strip(), made)
    assert made["study"].segments().equals(edited.segments())


def test_the_change_between_waves_has_the_figures_of_both(study, rows, tmp_path):
    now = answered(write_survey(tmp_path / "wave2.sav", seed=1, northern_rise=0.8), study)
    change = chaid.evaluate(study, tmp_path / "wave2.sav")
    report = report_of_change(change, "page")
    assert report.sections[0].title.endswith(f"rose from {mean(rows, rows.top):.1%} to {mean(now, now.top):.1%}")
    northern = sorted(set(now.segment[now.D2 == 1]))
    for number, _, before, after, step, *bases in section(report, "Change").blocks[0].table.rows:
        waves = [wave[wave.segment == number] for wave in (rows, now)]
        assert [before.value, after.value] == pytest.approx([mean(wave, wave.top) for wave in waves])
        assert step.value == pytest.approx(100 * (after.value - before.value))
        assert bases == list(map(len, waves)) and step.differs == (number in northern)
    assert report.sections[0].title in " ".join(evaluation_text(change).split())


def test_rows_with_no_outcome_are_compared_by_their_make_up(churn, tmp_path):
    tree = chaid.grow(churn, "churn", predictors=["tenure"], max_depth=1)
    change = chaid.evaluate(tree, churn.drop(columns="churn").assign(tenure=churn.tenure / 100))
    mix, values = findings(report_of_change(change, "page"))
    assert mix.caution and values.caution and "Tenure" in values.headline
    for suffix in ("html", "pptx", "xlsx"):
        change.save(tmp_path / f"change.{suffix}")


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_gives_reports_with_no_nan(name, tmp_path):
    frame = pd.DataFrame(AWKWARD[name])
    study = chaid.Study(frame, "y", bootstrap=3, revenue=3, expense=1)
    for subject, text in ((study, analysis_text), (chaid.evaluate(study, frame[:40]), evaluation_text)):
        for suffix in ("html", "pptx", "xlsx"):
            subject.save(tmp_path / f"report.{suffix}")
        said = words(tmp_path / "report.html") + words(tmp_path / "report.html", "footer") + text(subject)
        assert not re.findall(r"\b(?:nan|inf)\b|None ", said.replace("Predictors  None", ""))


def test_an_unknown_format_lists_the_choices(study, tmp_path):
    with pytest.raises(chaid.SettingError, match="'.html'.*'.xlsx'"):
        study.save(tmp_path / "report.docx")
    assert not list(tmp_path.iterdir())


def test_a_wide_table_grows_further_trees_only_when_asked(churn, monkeypatch):
    monkeypatch.setattr("chaid.reports.study_report.MOST_PREDICTORS_UNASKED", 3)
    for options, is_there in (({}, False), ({"bootstrap": 2}, True)):
        study = chaid.Study(churn[:600], "churn", folds=2, max_depth=1, **options)
        labels = {own.label for own in report_of_study(study, "slides").appendix}
        assert ({"Stability", "Number of segments"} <= labels) is is_there


def test_a_wide_table_goes_on_in_parts_that_repeat_its_keys(report):
    table = section(report, "Gains").blocks[1]
    parts = table.in_parts(3)
    assert isinstance(table, Table) and len(parts) > 1
    assert [column for part in parts for column in part.columns[2:]] == list(table.columns[2:])
    assert all(part.rows[0][:2] == table.rows[0][:2] for part in parts)


def test_guessing_the_most_common_class_of_an_even_target_is_right_half_of_the_time():
    x = np.arange(400) % 4
    frame = pd.DataFrame({"x": x, "y": (x > 1) ^ (np.arange(400) % 40 < 4)})
    title = section(report_of_study(chaid.Study(frame, "y", bootstrap=0), "page"), "Classification").title
    assert "right for 90.0% of unseen cases, against 50.0% for guessing" in title


def test_the_tree_s_title_names_the_column_that_moves_the_focus_most():
    first, second = np.arange(3000) % 2, np.arange(3000) // 2 % 5 == 0
    frame = pd.DataFrame({"first": first, "second": second, "y": np.where(second, "c", np.where(first, "a", "b"))})
    study = chaid.Study(frame, "y", focus="c", folds=0, bootstrap=0, infer=False)
    assert section(report_of_study(study, "page"), "Tree").title.startswith("“Second” does most")
