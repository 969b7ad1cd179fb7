"""`where` and `net`, against pandas."""

import numpy as np
import pandas as pd
import pytest

import chaid
from chaid.dictionary.learning.sampling import sampled_rows
from chaid.sources import reopen_sample
from tests.dictionary.conftest import SATISFACTION

BASES = [
    ({"region": "north"}, "region == 'North'"),
    ({"region": ["North", "West, inland"]}, "region in ['North', 'West, inland']"),
    ({"age": ">= 40", "region": "!= South"}, "age >= 40 and region != 'South'"),
    ({"age": {">": 30, "<=": 50}}, "30 < age <= 50"),
    ({"recommend": [5, 6.0, "7"]}, "5 <= recommend <= 7"),
    ({"cooks": ">= Often"}, "cooks in ['Often', 'Always']"),
    ({"cooks": None}, 'cooks == "Don\'t know"'),
    ({"reasons": "Staff"}, "reasons.str.contains('Staff')"),
    ({"reasons": ["staff", "Range"]}, "reasons.str.contains('Staff|Range')"),
    (["age<40", "region=North,South"], "age < 40 and region in ['North', 'South']"),
    (["region=West, inland", "region = North"], "region in ['North', 'West, inland']"),
]


def root(source, target, **options):
    return chaid.grow(source, target, max_depth=0, **options).to_frame().loc[0]


@pytest.mark.slow
@pytest.mark.parametrize(("where", "query"), BASES, ids=[query for _, query in BASES])
def test_a_base_has_the_rows_that_pandas_selects(answers, answers_csv, where, query, tmp_path):
    expected = answers.query(query, engine="python")
    tree = chaid.grow(answers_csv, "age", where=where, max_depth=0)
    assert tree.to_frame().loc[0, ["n", "mean"]].tolist() == pytest.approx([len(expected), expected["age"].mean()])
    assert root(answers_csv, "age", where=where, engine="stream")["n"] == len(expected)
    chaid.save(tree, tmp_path / "model.json")
    again = reopen_sample(chaid.load(tmp_path / "model.json").schema, answers, []).schema
    assert again.rows - sum(again.rows_left_out.values()) == len(expected)


@pytest.mark.parametrize(
    ("where", "query"),
    [({"cooks": 2}, "cooks == 2"), ({"cooks": "Rarely"}, "cooks == 2"), ("cooks<3", "cooks < 3"),
     ({"kids": 1}, "kids == 1"), ({"kids": "1"}, "kids == 2"), ({"price": "Selected"}, "price == 1"),
     ({"age": "< 30"}, "0 < age < 30")],
)  # fmt: skip
def test_a_base_takes_codes_and_labels(labelled, coded, where, query):
    assert root(labelled, "sat", where=where)["n"] == len(coded.query(f"sat < 8 and {query}"))


@pytest.mark.parametrize(
    ("net", "codes"),
    [("top2", [1, 2]), ("Bottom 3", [3, 4, 5]), ("top1", [1]), ([1, 3], [1, 3]), (["satisfied", "5"], [2, 5])],
)
def test_a_net_counts_answers_by_their_meaning(labelled, coded, net, codes):
    tree = chaid.grow(labelled, "sat", net=net, max_depth=0)
    assert tree.shares[0, tree.target.focus] == pytest.approx(coded["sat"][coded["sat"] < 8].isin(codes).mean())
    assert set(tree.target.net.answers) == {SATISFACTION[code - 1] for code in codes}


@pytest.mark.parametrize("engine", ["memory", "stream"])
def test_a_net_of_tick_boxes_counts_the_cells_that_list_any(answers, answers_csv, engine):
    tree = chaid.grow(answers_csv, "reasons", net="Price,Staff", engine=engine)
    assert tree.shares[0, 1] == pytest.approx(
        answers["reasons"][answers["reasons"] != ""].str.contains("Price|Staff").mean()
    )


def test_a_net_is_the_same_in_any_base(answers):
    tree = chaid.grow(answers, "recommend", net="top2", where={"recommend": "< 10"})
    assert (tree.target.net.text, list(tree.classes)) == ("Top 2 box: 9 or 10", ["Other answers", "9 or 10"])


@pytest.mark.parametrize("engine", ["memory", "stream"])
@pytest.mark.parametrize("ends", [{}, {0: "0 - Not at all likely", 10: "10 - Extremely likely"}])
def test_nps_is_promoters_less_detractors(answers, saved, ends, engine):
    points = answers["recommend"].mask(answers.index == 0, 0)
    path = saved(answers.assign(recommend=points.astype(object).replace(ends)).to_csv(index=False))
    tree = chaid.grow(path, "recommend", net="nps", engine=engine)
    assert tree.to_frame().loc[0, "mean"] == pytest.approx(100 * ((points >= 9).mean() - (points <= 6).mean()))
    assert np.array_equal(
        reopen_sample(tree.schema, path).rows.target, np.select([points >= 9, points <= 6], [100, -100])
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": {"age": "> 200"}}, "The base has no rows: none of the 600 has age > 200"),
        ({"where": {"region": "Nort"}}, "where.*'region'.*'Nort'. Did you mean 'North'"),
        ({"where": {"regoin": "North"}}, "Did you mean 'region'"),
        ({"where": {"region": "> North"}}, "'region'.*have no order"),
        ({"where": {"age": {"~": 3}}}, "comparison.*'~'"),
        ({"where": {"age": "old"}}, "'old' for column 'age', which holds numbers"),
        ({"where": "age"}, "where must be"),
        ({"net": ["Delighted"]}, "net.*'satisfaction'.*'Delighted'"),
        ({"net": "top5"}, "needs 1 to 4 of the 5 answers"),
        ({"target": "reasons"}, "'reasons' lists several answers in a cell. Choose those to count with net"),
        ({"net": []}, "must hold some of the answers"),
        ({"net": "nps"}, "needs answers from 0 to 10"),
        ({"net": "top2", "target": "region"}, "'region' have no order"),
    ],
)
def test_a_wrong_base_or_net_is_named(answers, options, message):
    with pytest.raises(chaid.ChaidError, match=message):
        chaid.grow(answers, **{"target": "satisfaction"} | options)


def test_other_rows_keep_the_models_design(answers, saved):
    path = saved(answers.assign(s=answers.index % 4, c=answers.index % 40).to_csv(index=False))
    tree = chaid.grow(path, "satisfaction", strata="s", cluster="c", where={"c": "< 20"})
    assert reopen_sample(tree.schema, path).design.summary()["units"] == 40  # a base is a domain of the whole design


def test_other_rows_are_coded_by_the_model_with_or_without_the_target(answers, answers_csv):
    tree = chaid.grow(answers.assign(w=1 + answers.index % 3), "satisfaction", weight="w", net="top2")
    sample = reopen_sample(tree.schema, answers_csv, tree.routes.variables)
    answered = answers["satisfaction"][answers["satisfaction"] != "Don't know"]
    assert sample.schema.weight is None
    assert np.array_equal(sample.rows.target, answered.isin(SATISFACTION[:2]))
    for rows in (answers.drop(columns="satisfaction"), answers.assign(satisfaction=None)):
        assert not reopen_sample(tree.schema, rows).schema.has_target
    with pytest.raises(chaid.DataError, match="The model uses column 'cooks'"):
        reopen_sample(tree.schema, pd.DataFrame({"age": [1]}))


def test_a_base_may_lie_between_the_sampled_rows():
    rows = pd.DataFrame({"row": np.arange(50_000.0), "a": np.arange(50_000) % 3, "b": ["x", "y"] * 25_000})
    start = int(sampled_rows(0, len(rows))[-2]) + 1
    for target in ("a", "row"):
        assert root(rows, target, where={"row": {">=": start, "<": start + 20}})["n"] == 20


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_base_may_ask_for_missing_values(answers, missing):
    rows = answers.assign(region=answers["region"].mask(answers["region"] == "South"))
    for wanted, size in [
        (["North", missing], answers["region"].isin(["North", "South"])),
        (missing, rows["region"].isna()),
    ]:
        assert chaid.grow(rows, "age", where={"region": wanted}).nodes[0].n == size.sum()


def test_every_comparison_of_a_column_counts(answers):
    assert (
        chaid.grow(answers, "cooks", where=["age>=50", "age>=18"]).schema.rows_left_out["being outside the base"]
        == (answers["age"] < 50).sum()
    )
