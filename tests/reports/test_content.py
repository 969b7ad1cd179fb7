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
