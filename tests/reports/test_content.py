import numpy as np
import pandas as pd
import pytest

import chaid
from chaid.reports.content import content_of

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


@pytest.fixture(scope="module")
def churn():
    return chaid.load_example("churn").iloc[:2500]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data_gives_a_page_with_no_nan(name, tmp_path):
    chaid.Study(pd.DataFrame(AWKWARD[name]), "y", bootstrap=3, revenue=3, expense=1).save(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8").split("<body>")[1].split("<script>")[0]
    assert "What we found" in text
    assert not pd.Series([text]).str.contains(r"\b(?:nan|inf|None(?! of the))\b").item()


def test_findings_lead_with_unseen_cases(churn):
    study = chaid.Study(churn, "churn", bootstrap=0)
    first, second, *rest = content_of(study).findings
    assert first.basis == second.basis == "10-fold cross-validation"
    assert f"{study.gains('percentile').gain[20]:.0%}" in first.headline
    assert f"{study.risk().accuracy['cross-validation']:.1%}" in second.headline
    assert {finding.basis for finding in rest} == {"Training rows"}


def test_an_edited_tree_is_not_called_cross_validated(churn):
    content = content_of(chaid.Study(churn, "churn", bootstrap=2, revenue=9, expense=2).split(0, "partner"))
    bases = [part.basis for part in (*content.findings, content.gains_by_percentile, content.classification)]
    bases += [*content.risk.values("sample"), *(series.name for chart in content.charts for series in chart.series)]
    assert {basis for basis in bases if "cross" in basis} == {"10-fold cross-validation, without the edits"}
    assert any("not validated" in finding.headline for finding in content.findings)


def test_the_code_makes_the_same_study(churn):
    options = {"holdout": {"female": "Yes"}, "revenue": {"No": 3}, "bootstrap": 0, "exclude": "partner"}
    study = chaid.Study(churn, "churn", "No", max_depth=2, bins={"tenure": 4}, **options)
    study = study.split(np.int64(1), "tenure", cuts=np.array([3, 9])).grow(1).prune(2).rename(2, 'It\'s "ours"')
    made = {"chaid": chaid, "data": churn}
    exec(content_of(study).code, made)
    assert made["study"].segments().equals(study.segments())


def test_no_page_names_a_person(churn, tmp_path):
    people = churn.assign(id=[f"person{at}" for at in range(2500)], home=[f"person{at // 2}" for at in range(2500)])
    chaid.Study(people, "churn", bootstrap=0, max_depth=1).save(tmp_path / "report.html")
    assert "person" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_an_unknown_format_lists_the_choices(churn, tmp_path):
    with pytest.raises(chaid.SettingError, match="'.html'.*'.xlsx'"):
        chaid.Study(churn, "churn").save(tmp_path / "report.docx")
    assert not list(tmp_path.iterdir())


def test_a_segment_of_one_case_has_no_profile_or_means(churn, tmp_path):
    frame = churn.assign(age=np.append(99, np.arange(len(churn) - 1) % 60))
    study = chaid.Study(frame, "churn", folds=0, bootstrap=0).split(0, "age", cuts=[90])
    content = content_of(study)
    assert study.tree.nodes[2].n == 1 and content.traits[2] == []
    assert set(content.profiles.values("2")) == {None} and None not in content.profiles.values("1")
    means = dict(zip(content.means.values("node"), content.means.values("mean_age"), strict=True))
    assert means == {0: pytest.approx(frame.age.mean()), 1: pytest.approx(frame.age[1:].mean()), 2: None}
    for suffix in ("html", "xlsx", "pptx"):
        study.save(tmp_path / f"report.{suffix}")
    assert f">{frame.monthly_charges.mean():.1f}" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_no_report_lists_ids_that_repeat_enough_to_stay_in_the_tree():
    frame = pd.DataFrame({"y": X > 1, "id": [f"id{at % 300}" for at in range(400)], "f": 20})
    with pytest.raises(chaid.DataError, match="'id', whose 300 values in 400 rows may be ids"):
        content_of(chaid.Study(frame, "y", frequency="f", folds=0, bootstrap=0))
    declared = chaid.Study(frame, "y", frequency="f", folds=0, bootstrap=0, scales={"id": "nominal"})
    assert len(content_of(declared).names) == len(declared.tree.leaves) > 1


def test_a_ranking_that_fails_on_the_hold_out_is_called_so():
    is_held = np.arange(400) % 2 == 0
    frame = pd.DataFrame({"y": (X > 1) ^ is_held, "x": X, "test": is_held})
    first = content_of(chaid.Study(frame, "y", holdout="test", bootstrap=0)).findings[0]
    assert first.caution and "no better than choosing at random" in first.detail


def test_the_lift_of_a_tree_with_no_split_is_exactly_flat():
    _, lift = content_of(chaid.Study(pd.DataFrame({"y": X == 0}), "y")).charts
    assert {value for series in lift.series for value in series.values[1:]} == {1}
