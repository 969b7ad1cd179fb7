"""What `grow` takes a survey's columns to be, with no option given."""

import struct

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import chaid
from chaid.dictionary.frames import as_frame
from chaid.dictionary.matching import encode
from tests.dictionary.conftest import HOW_OFTEN, SATISFACTION
from tests.frames import assert_same_tree


def predictor(tree, name):
    return next(variable for variable in tree.schema.predictors if variable.name == name)


def test_a_frame_and_its_file_give_one_tree(answers, answers_csv):
    tree = chaid.grow(answers, "satisfaction")
    assert_same_tree(chaid.grow(answers_csv, "satisfaction"), tree)
    assert_same_tree(chaid.grow(answers_csv, "satisfaction", engine="stream"), tree)
    assert set(tree.schema.columns_left_out) == {"RespondentID", "email"}


def test_a_scale_in_words_is_ordinal_without_its_non_answers(answers):
    tree = chaid.grow(answers, "satisfaction")
    cooks, region = predictor(tree, "cooks"), predictor(tree, "region")
    assert (cooks.scale, list(cooks.categories), cooks.map.code("DON'T KNOW")) == ("ordinal", HOW_OFTEN, cooks.missing)
    assert (region.scale, region.non_answers) == ("nominal", ("Refused",))


def test_an_inferred_order_does_not_change_the_targets_test(answers):
    tree = chaid.grow(answers, "satisfaction")
    assert (tree.target.variable.scale, list(tree.classes)) == ("nominal", SATISFACTION[::-1])
    assert tree.nodes[0].n == (answers["satisfaction"] != "Don't know").sum()
    declared = chaid.grow(answers, "satisfaction", scales={"satisfaction": "ordinal"})
    assert (declared.target.variable.scale, list(declared.classes)) == ("ordinal", SATISFACTION[::-1])


def test_declaring_text_ordinal_never_sorts_it_by_alphabet(answers):
    with pytest.raises(chaid.SettingError, match="'region' is to be ordinal, but its wording gives no order"):
        chaid.grow(answers, "satisfaction", scales={"region": "ordinal"})
    model = chaid.CHAIDClassifier(scales={"cooks": "ordinal"}).fit(answers[["cooks"]], answers["satisfaction"])
    assert list(model.tree_.schema.predictors[0].categories) == HOW_OFTEN


def test_labelled_non_answers_are_missing_though_not_declared(labelled, coded):
    tree = chaid.grow(labelled, "age", max_depth=0)
    assert tree.to_frame().loc[0, "mean"] == pytest.approx(coded["age"][coded["age"] > 0].mean())
    cooks = predictor(tree, "cooks")
    assert (cooks.scale, [cooks.map.code(raw) for raw in (1, 5.0, "5", 8)]) == ("ordinal", [0, 4, 4, cooks.missing])


def test_a_few_numbers_beside_a_non_answer_are_numbers(answers, saved):
    rating = answers["recommend"].astype(str).mask(answers.index % 9 == 0, "Prefer not to say")
    rows = pd.DataFrame({"rating": rating, "y": answers["satisfaction"]})
    clean = rows.assign(rating=pd.to_numeric(rating, errors="coerce"))
    tree = chaid.grow(saved(rows.to_csv(index=False)), "y")
    assert_same_tree(tree, chaid.grow(clean, "y"))
    assert np.array_equal(tree.apply(rows), tree.apply(clean))


def test_each_ticked_answer_is_a_predictor_that_scores_the_raw_cell(answers):
    tree = chaid.grow(answers, "satisfaction", ["reasons"], max_depth=1)
    assert {variable.title for variable in tree.schema.predictors} == {"Price", "Range", "Staff"}
    cells = pd.DataFrame({"reasons": ["Price", "Staff ; PRICE", "Prices;Range", "", None]})
    assert tree.apply(cells).tolist() == [2, 2, 1, 1, 1]


def test_lists_of_codes_are_not_decimals(answers, saved):
    codes = answers["reasons"].replace({"Price": "1", "Range": "2", "Staff": "3", ";": ","}, regex=True)
    path = saved(pd.DataFrame({"Q2": codes, "y": answers["satisfaction"]}).to_csv(index=False))
    tree = chaid.grow(path, "y", max_depth=1)
    assert tree.nodes[0].split.variable.name == "Q2: 1"
    assert tree.apply({"Q2": [1.0, 2.0]}).tolist() == [2, 1]
    assert_same_tree(chaid.grow(chaid.read_table(path), "y", max_depth=1), tree)


def test_a_box_reads_as_its_item(labelled):
    box = predictor(chaid.grow(labelled, "sat"), "price")
    assert (box.categories, box.ticked, "Low prices" in box.title) == (("No", "Yes"), "Yes", True)
    assert [box.map.code(raw) for raw in (1, "Selected", "not selected", None)] == [1, 1, 0, box.missing]


@pytest.mark.parametrize("engine", ["memory", "stream"])
def test_a_box_that_is_blank_unless_ticked_is_no(answers, saved, engine):
    ticked = answers["reasons"].str.contains("Price")
    rows = pd.DataFrame({"Why? - Price": np.where(ticked, "Price", ""), "y": answers["satisfaction"], "k": 1})
    path = saved(rows.to_csv(index=False))
    tree = chaid.grow(path, "y", max_depth=1, engine=engine)
    assert tree.nodes[0].split.variable.categories == ("No", "Yes")
    assert np.array_equal(tree.apply(rows), 1 + ticked)
    assert chaid.grow(path, "Why? - Price", engine=engine).shares[0, 1] == pytest.approx(ticked.mean())
    assert chaid.grow(path, "Why? - Price", engine=engine, where={"Why? - Price": "Price"}).shares[0, 1] == 1


def test_a_question_asked_only_after_some_answers_is_left_out(answers):
    why = answers["region"].where(answers["satisfaction"].isin(SATISFACTION[3:]))
    tree = chaid.grow(answers.assign(**{"Where did it go wrong?": why}), "satisfaction")
    assert "asked only after" in tree.schema.columns_left_out["Where did it go wrong?"]


def test_the_top_of_a_scale_is_the_default_focus(labelled):
    tree = chaid.grow(labelled, "sat")
    assert tree.classes[tree.target.focus] == "Very satisfied"


def test_long_whole_numbers_can_be_ids(answers):
    rows = answers.assign(customer_no=np.random.default_rng(0).permutation(len(answers)) + 2**60)
    assert "customer_no" in chaid.grow(rows, "satisfaction").schema.columns_left_out


def test_a_recode_of_the_target_is_left_out_unless_named(answers):
    rows = answers.assign(happy=answers["satisfaction"].isin(SATISFACTION[:2]).astype(int)).sort_values("happy")
    assert "happy" in chaid.grow(rows, "satisfaction", net="top2").schema.columns_left_out
    assert chaid.grow(rows, "satisfaction", ["happy", "age"]).nodes[0].split.variable.name == "happy"


def test_what_the_user_says_wins(answers):
    changes = {"RespondentID": {"role": "predictor"}, "cooks": {"scale": "nominal"}, "age": {"role": "excluded"}}
    tree = chaid.grow(answers, "satisfaction", dictionary=changes | {"reasons": {"scale": "nominal"}})
    assert [variable.name for variable in tree.schema.predictors] == [
        "RespondentID",
        "cooks",
        "region",
        "reasons",
        "recommend",
    ]
    assert "Don't know" in predictor(tree, "cooks").categories
    argued = chaid.grow(answers, "satisfaction", ["age", "cooks"], dictionary=changes, scales={"cooks": "ordinal"})
    assert [variable.scale for variable in argued.schema.predictors] == ["continuous", "ordinal"]


def test_the_estimators_and_infer_false_take_columns_as_typed(answers):
    model = chaid.CHAIDClassifier().fit(answers.drop(columns="satisfaction"), answers["satisfaction"])
    assert_same_tree(model, chaid.grow(answers, "satisfaction", infer=False))
    assert "Don't know" in model.classes_
    assert [predictor(model.tree_, name).scale for name in ("RespondentID", "cooks")] == ["continuous", "nominal"]


def test_ordinary_columns_are_left_alone():
    churn = chaid.load_example("churn")
    inferred, typed = (chaid.grow(churn, "churn", infer=infer).schema for infer in (True, False))
    assert [(v.name, v.scale, v.categories) for v in inferred.predictors] == [
        (v.name, v.scale, v.categories) for v in typed.predictors
    ]


def weighted_sav(path, weights):
    rows = pd.DataFrame({"w": weights, "x": np.arange(len(weights)) % 3.0, "y": np.arange(len(weights)) % 2.0})
    pyreadstat.write_sav(rows, path)
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 76, 1)  # the header's place for the weight's position
    path.write_bytes(content)
    return path


def test_the_weight_that_a_file_names_is_used_unless_refused(tmp_path):
    path = weighted_sav(tmp_path / "w.sav", np.tile([0.5, 1.5], 30))
    for source in (path, chaid.read_table(path)):
        assert chaid.grow(source, "y").to_frame().loc[0, "share_1"] == pytest.approx(0.75)
    unweighted = chaid.grow(path, "y", weight=False)
    assert (unweighted.to_frame().loc[0, "share_1"], list(unweighted.schema.columns_left_out)) == (0.5, ["w"])


def test_a_files_whole_weights_are_asked_about(tmp_path):
    path = weighted_sav(tmp_path / "w.sav", np.tile([1.0, 3.0], 30))
    for dictionary in (None, chaid.describe(path)):
        with pytest.raises(chaid.DataError, match="weight='w'.*frequency='w'.*weight=False"):
            chaid.grow(path, "y", dictionary=dictionary)
    assert chaid.grow(path, "y", frequency="w").nodes[0].n == 120
    assert chaid.grow(path, "y", dictionary={"w": {"role": "weight"}}).nodes[0].n == 60


@pytest.mark.parametrize("kind", [str, int])
def test_rare_categories_are_pooled_and_not_kept(kind, tmp_path):
    random = np.random.default_rng(0)
    zips = np.concatenate([random.integers(10_000, 10_030, 12_000), np.arange(20_000, 32_000)])
    rows = pd.DataFrame({"zip": zips.astype(kind), "y": random.random(len(zips)) < np.where(zips < 10_015, 0.6, 0.3)})
    tree = chaid.grow(rows, "y", scales={"zip": "nominal"}, max_depth=1)
    variable = tree.nodes[0].split.variable
    assert (variable.size, variable.map.code(kind(99_999)), variable.map.code(kind(20_001))) == (31, 30, 30)
    chaid.save(tree, tmp_path / "model.json")
    assert np.array_equal(chaid.load(tmp_path / "model.json").apply(rows), tree.apply(rows))
    with pytest.raises(chaid.DataError, match="'zip' has 12,030 categories, and the limit is 10,000"):
        chaid.grow(rows, "y", scales={"zip": "nominal"}, preset="spss")


def test_missing_codes_work_on_frames(coded):
    clean = coded.replace({"age": {-9: np.nan}, "cooks": {8: np.nan}, "sat": {8: np.nan}})
    tree = chaid.grow(coded, "sat", missing=[-9, 8])
    assert_same_tree(tree, chaid.grow(clean, "sat"))
    assert np.array_equal(tree.apply(coded), tree.apply(clean))
    assert_same_tree(tree, chaid.grow(coded, "sat", dictionary={"age": {"missing": ["-9 to -1"]}}, missing=["8"]))


def test_a_model_holds_no_cell_of_a_column_that_was_left_out(answers, saved, tmp_path):
    rows = answers.assign(shop=[f"secret shop {at % 4}" for at in range(len(answers))])
    rows.loc[7, ["email", "shop"]] += " "
    path = saved(rows.to_csv(index=False))
    for options in ({"exclude": ["shop"]}, {"exclude": ["shop"], "where": "email!=person1@corp.example"}):
        chaid.save(chaid.grow(path, "satisfaction", **options), tmp_path / "model.json")
        text = (tmp_path / "model.json").read_text("utf-8").replace("person1@corp.example", "")
        assert "corp.example" not in text
        assert "secret" not in text


@pytest.mark.parametrize("separator", ["\n", "\r\n", " / "])
@pytest.mark.parametrize("words", [["Price", "Low price", "TV/radio"], ["1", "2", "12"]])
def test_answers_on_lines_or_between_slashes_are_tick_boxes(tmp_path, separator, words):
    ticks = np.random.default_rng(0).random((300, 3)) < 0.4
    rows = pd.DataFrame({"why": [separator.join(np.array(words)[row]) for row in ticks], "y": np.arange(300) % 2})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    for source in (rows, tmp_path / "rows.csv"):
        boxes = {box.tick.answer: box for box in chaid.grow(source, "y").schema.predictors}
        assert np.array_equal([encode(boxes[word], as_frame(rows)) for word in words], ticks.T)


@pytest.mark.parametrize(
    "cells",
    [
        ["Owner / Manager", "Clerk / Typist", "Nurse"],
        ["1 / 2", "3 / 4", "1"],
        ["1 High St\nLeeds", "2 Low Rd\nYork"],
        ["S / M", "M / L", "L / XL"],
        ["Yes / No", "No / Yes", "Yes / Yes"],
        ["Leeds / York", "York / Hull", "Hull / Leeds"],
        ["Bus / Tram", "Tram / Metro", "Metro / Rail", "Car", "Walk"],
    ],
)
def test_a_slash_or_a_line_break_in_an_answer_makes_no_list(cells):
    assert chaid.describe(pd.DataFrame({"x": cells * 40}))["x"].scale != "multiple"


def derived_targets():
    random = np.random.default_rng(0)
    rating, spend = random.integers(11, size=500), random.lognormal(4, 1, 500).round(2)
    often = random.integers(5, size=500)
    rows = pd.DataFrame({"rating": rating, "spend": spend, "cooks": np.array(HOW_OFTEN)[often], "k": rating + often})
    yield rows, "rating", np.array(["Detractor", "Passive", "Promoter"])[np.digitize(rating, [7, 9])]
    yield rows, "rating", rating >= 9
    yield rows, "spend", np.array(["Tin", "Brass", "Gold"])[np.digitize(spend, [30, 100])]
    yield rows, "spend", (spend > 100).astype(int)
    yield rows, "spend", spend.round(-1)
    yield rows, "cooks", np.where(often > 2, "Keen", "Not keen")


@pytest.mark.parametrize(("rows", "source", "target"), list(derived_targets()))
def test_the_column_that_the_target_was_cut_from_is_left_out_if_it_is_a_question_or_named_alike(rows, source, target):
    asked = rows.rename(columns={source: "Q7"}).assign(kind=target)
    assert chaid.grow(asked, "kind").schema.columns_left_out == {"Q7": "the target is this column recoded"}
    alike = chaid.grow(rows.assign(**{f"{source}_band": target}), f"{source}_band")
    assert alike.schema.columns_left_out == {source: "the target is this column recoded"}
    assert chaid.grow(rows.assign(kind=target), "kind").nodes[0].split.variable.name == source


@pytest.mark.parametrize(
    "naming", [{"predictors": ["k", "Q7"]}, {"first_split": "q7"}, {"first_split": 1}, {"monotone": {"Q7": "auto"}}]
)
def test_a_column_that_the_user_names_is_not_left_out(naming):
    rows = pd.DataFrame({"k": np.arange(330) % 2, "Q7": np.arange(330) % 11, "kind": np.arange(330) % 11 > 8})
    study = chaid.Study(rows, "kind", folds=0)
    assert "Q7" in study.tree.schema.columns_left_out
    for tree in (chaid.grow(rows, "kind", **naming), study.change(**naming).tree):
        assert tree.nodes[0].split.variable.name == "Q7"


def test_groups_that_lie_apart_or_nearly_follow_a_cut_are_a_finding():
    random = np.random.default_rng(0)
    kind, size = random.integers(2, size=300), random.normal(size=300)
    rows = pd.DataFrame({"Q1": (size / 12 + kind).round(1), "Q2": size + 12 * kind, "species": kind})
    assert not chaid.grow(rows, "species").schema.columns_left_out
    assert not chaid.grow(rows.assign(species=size + kind / 4 > 0, Q2=size), "species").schema.columns_left_out
