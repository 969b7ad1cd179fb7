import io
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import chaid
from chaid.io.reader import Reader

ROWS = 600


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("chaid.io.reader.BATCH_CELLS", 1)
    monkeypatch.setattr("chaid.io.readers.rows.BLOCK_BYTES", 8192)


def training(*levels):
    """A column x whose every level has a class of its own, so that a prediction tells how x was read."""
    which = np.arange(ROWS) % len(levels)
    return pd.DataFrame({"x": pd.Series(levels).take(which).to_numpy(), "y": [f"c{at}" for at in which]})


def grown_on_file(*levels, separator=",", **options):
    training(*levels).to_csv("train.csv", index=False, sep=separator)
    chaid.save(chaid.grow("train.csv", "y", **options), "model.json")
    return chaid.load("model.json")


def as_text(path, separator=","):
    return pd.read_csv(path, dtype=str, keep_default_na=False, sep=separator)


def predictions(tree, cells, separator=",", **options):
    pd.DataFrame({"id": "k", "x": cells}).to_csv("new.csv", index=False, sep=separator)
    scored = chaid.score_file(tree, "new.csv", "out.csv", **options)
    written = as_text("out.csv", separator)
    assert written["x"].tolist() == cells
    return written["chaid_prediction"].tolist(), scored


@pytest.mark.slow
@pytest.mark.parametrize("target", ["churn", "tenure"])
@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx", ".sav"])
def test_every_format_holds_the_models_own_answers(target, suffix):
    frame = chaid.load_example("churn")[:800]
    frame.to_csv("data.csv", index=False)
    tree = chaid.grow(frame, target)
    assert chaid.score_file(tree, "data.csv", "out" + suffix).rows == 800
    readers = {".csv": pd.read_csv, ".parquet": pd.read_parquet, ".sav": pd.read_spss}
    written = readers.get(suffix, partial(pd.read_excel, engine="openpyxl"))("out" + suffix)
    assert written["chaid_node"].tolist() == tree.apply(frame).tolist()
    if target == "churn":
        assert written["chaid_prediction"].tolist() == tree.predict(frame).tolist()
        np.testing.assert_allclose(written["chaid_probability_Yes"], tree.predict_proba(frame)[:, 1])
    else:
        np.testing.assert_allclose(written["chaid_prediction"], tree.predict(frame))


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_batches_give_the_result_of_the_whole_frame(small_batches, suffix, seed):
    random = np.random.default_rng(seed)

    def rows(count, extra):
        frame = pd.DataFrame(
            {
                "word": random.choice(["a", "A", "07", "7", *(["9", "new", None] if extra else [])], count),
                "code": random.choice([1, 2, 3, *([4, np.nan] if extra else [])], count),
                "truth": pd.array(random.choice([True, False, *([None] if extra else [])], count), "boolean"),
                "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(90, size=count), "D"),
            }
        )
        signal = frame["word"].isin(["a", "7"]) * 1 + (frame["code"] == 2) + frame["truth"] + frame["day"].dt.month
        return frame.assign(y=signal + random.normal(size=count))

    tree = chaid.grow(rows(3000, False), "y", scales={"code": "nominal"}, max_depth=4)
    assert len(tree.routes.variables) == 4
    # Sorted, so that whole batches hold only numerals, only unseen values or only blanks.
    new = rows(9000, True).sort_values(["word", "code", "truth", "word"][seed], ignore_index=True)
    getattr(new, "to_" + suffix[1:])("new" + suffix, index=False)
    done = []
    scored = chaid.score_file(tree, "new" + suffix, "out.parquet", progress=done.append)
    leaves, unseen = tree.route(new)
    assert len(done) > 5
    assert done[-1] == 9000
    assert pd.read_parquet("out.parquet")["chaid_node"].tolist() == leaves.tolist()
    assert scored.unseen_by_column == {name: rows.sum() for name, rows in unseen.items()}


def test_codes_stay_text_and_unseen_rows_are_counted():
    found, scored = predictions(grown_on_file("01", "1", "x2"), ["1", "01", "01", "3", ""])
    assert found[:3] == ["c1", "c0", "c0"]
    assert (scored.unseen_rows, scored.unseen_by_column) == (2, {"x": 2})
    assert "2 rows met an unseen value" in str(scored)


def test_missing_codes_need_no_repeating():
    tree = grown_on_file("1", "5", "99", missing=[99, "85+"])
    found, scored = predictions(tree, ["99", "85+", "", "98", "1"])
    assert found == ["c2", "c2", "c2", "c1", "c0"]
    assert (scored.unseen_rows, scored.remarks) == (0, [])
    assert predictions(tree, ["98", "5"], missing={"x": [98]})[0] == ["c2", "c1"]


@pytest.mark.parametrize("day_first", [True, False])
def test_the_order_of_dates_needs_no_repeating(day_first):
    tree = grown_on_file("02/07/2024", "07/02/2024", day_first=day_first)
    assert predictions(tree, ["02/07/2024"])[0] == ["c0"]


@pytest.mark.parametrize(("decimal", "expected"), [(",", "c3"), (".", "c0")])
def test_the_decimal_mark_needs_no_repeating(decimal, expected):
    tree = grown_on_file("950", "999", "1000", f"1000{decimal}5", separator=";", scales={"x": "continuous"})
    assert predictions(tree, ["1.200"], ";")[0] == [expected]


def test_a_decimal_mark_that_custom_disputes_is_asked_for():
    tree = grown_on_file("1,5", "900", decimal=",")
    with pytest.raises(chaid.DataError, match="--decimal"):
        predictions(tree, ["1,234"])
    assert predictions(tree, ["1,234"], decimal=",")[0] == ["c0"]


def test_truth_values_in_any_spelling():
    tree = chaid.grow(training(True, False), "y")
    assert predictions(tree, ["TRUE", "false", "1", "0", "WAHR"])[0] == ["c0", "c1", "c0", "c1", "c0"]
    with pytest.raises(chaid.DataError, match="'x' should hold booleans"):
        predictions(tree, ["TRUE", "maybe"])


def test_words_among_numbers_are_missing_and_reported(small_batches):
    found, scored = predictions(grown_on_file("1", "5", ""), ["Refused"] * 2000 + ["5", "NA"])
    assert found == ["c2"] * 2000 + ["c1", "c2"]
    assert "'Refused' in 2,000 rows" in str(scored)


@pytest.mark.parametrize(("levels", "cells"), [(("1", "5"), ["low", "high"]), (("low", "high"), ["1", "5"])])
def test_a_column_of_another_kind_is_refused_and_nothing_is_written(tmp_path, levels, cells):
    tree = grown_on_file(*levels)
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(chaid.DataError, match="Column 'x' should hold"):
        predictions(tree, cells)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.json", "new.csv", "out.csv", "train.csv"]


def save_sav(measure, labels):
    options = {"variable_value_labels": {"x": labels}, "variable_measure": {"x": measure}, "missing_ranges": {"x": [9]}}
    pyreadstat.write_sav(training(1.0, 2.0, 9.0), "train.sav", **options)


@pytest.mark.parametrize("measure", ["nominal", "ordinal", "scale"])
@pytest.mark.parametrize(
    "cells", [["1", "2", "9"], ["1.0", "2.0", "NA"], ["Under 18", "2", "No idea"], ["under 18", "Adult", ""]]
)
def test_a_model_from_spss_scores_codes_and_labels(measure, cells):
    save_sav(measure, {1: "Under 18", 2: "Adult", 9: "No idea"})
    tree = chaid.grow("train.sav", "y")
    found, scored = predictions(tree, cells)
    assert (found, scored.unseen_rows) == (["c0", "c1", "c2"], 0)
    chaid.score_file(tree, "train.sav", "out.sav")
    written, about = pyreadstat.read_sav("out.sav", user_missing=True)
    assert written["chaid_prediction"].tolist() == written["y"].tolist()
    assert about.variable_value_labels["x"][2] == "Adult"


def test_a_model_from_codes_scores_a_labelled_file():
    save_sav("nominal", {1: "Young", 2: "Adult"})
    chaid.score_file(grown_on_file("1", "2", ""), "train.sav", "out.csv")
    assert as_text("out.csv")["chaid_prediction"].tolist()[:3] == ["c0", "c1", "c2"]


def test_a_scored_file_can_be_scored_again():
    tree = grown_on_file("a", "b")
    chaid.score_file(tree, "train.csv", "once.csv")
    scored = chaid.score_file(tree, "once.csv", "twice.csv")
    once, twice = as_text("once.csv"), as_text("twice.csv")
    assert twice.iloc[:, :6].equals(once)
    assert (twice.iloc[:, 6:].to_numpy() == once.iloc[:, 2:].to_numpy()).all()
    assert f"so the new one is {twice.columns[6]}" in str(scored)


def test_several_files_are_written_as_one_if_their_columns_agree(tmp_path):
    tree = grown_on_file("a", "b")
    (tmp_path / "more.csv").write_text("x,y\nb,c1\n")
    assert chaid.score_file(tree, ["more.csv", "train.csv"], "out.csv").rows == ROWS + 1
    assert as_text("out.csv")["chaid_prediction"].tolist()[:3] == ["c1", "c0", "c1"]
    (tmp_path / "more.csv").write_text("y,x\nc1,b\n")
    chaid.score_file(tree, ["train.csv", "more.csv"], "out.csv")
    assert as_text("out.csv").iloc[-1].tolist()[:2] == ["b", "c1"]
    (tmp_path / "more.csv").write_text("x,z\nb,c1\n")
    with pytest.raises(chaid.DataError, match="more.csv"):
        chaid.score_file(tree, ["train.csv", "more.csv"], "out.csv")
    with pytest.raises(chaid.SettingError, match="replace the input"):
        chaid.score_file(tree, ["train.csv", "more.csv"], "more.csv")


def test_a_tree_with_no_split_and_a_file_with_no_rows():
    root = grown_on_file("a", "b", max_depth=0)
    assert predictions(root, ["z", "z"])[0] == ["c0", "c0"]
    assert chaid.score_file(grown_on_file("a", "b"), io.StringIO("x,y\n"), "out.csv").rows == 0
    assert as_text("out.csv").columns[2] == "chaid_node"


@pytest.mark.parametrize("levels", [("a", "b"), (2023, 2024)])
def test_folders_that_partition_the_rows_give_their_column(levels):
    training(*levels).to_parquet("events", partition_cols=["x"])
    chaid.score_file(chaid.grow("events", "y"), "events", "out.csv")
    written = pd.read_csv("out.csv")
    assert written["chaid_prediction"].tolist() == written["y"].tolist()
    assert written.groupby("y")["x"].unique().map(list).tolist() == [[level] for level in levels]


def test_a_repeated_header_is_kept_and_stops_nothing():
    tree = chaid.grow(training(1, 5).rename(columns={"x": "q1"}), "y")
    chaid.score_file(tree, io.StringIO("id,q1\na,1\nid,q1\nb,5\n"), "out.csv")
    written = as_text("out.csv")
    assert written["q1"].tolist() == ["1", "q1", "5"]
    assert written["chaid_prediction"].tolist()[::2] == ["c0", "c1"]


def test_the_input_is_never_overwritten(tmp_path):
    tree, before = grown_on_file("a", "b"), (tmp_path / "train.csv").read_bytes()
    with pytest.raises(chaid.SettingError, match="replace the input"):
        chaid.score_file(tree, "train.csv", tmp_path / "train.csv")
    assert (tmp_path / "train.csv").read_bytes() == before


def test_an_answer_that_is_its_columns_name_is_an_answer():
    tree = chaid.grow(training(1, 2, None).rename(columns={"x": "2"}), "y")
    chaid.score_file(tree, io.StringIO("id,2\na,1\nb,2\n"), "out.csv", header_row=1)
    assert as_text("out.csv")["chaid_prediction"].tolist() == ["c0", "c1"]


@pytest.mark.parametrize("suffix", [".xlsx", ".sav"])
def test_classes_and_categories_that_look_like_numbers_stay_text(suffix):
    frame = training("10", "20").replace({"y": {"c0": "1.1", "c1": "1.10"}})
    frame[["x"]].assign(id=1).to_csv("new.csv", index=False)
    chaid.score_file(chaid.grow(frame, "y", infer=False), "new.csv", "out" + suffix)
    written = Reader("out" + suffix).table().to_pydict()
    assert (written["x"], written["chaid_prediction"]) == (frame["x"].tolist(), frame["y"].tolist())


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".xlsx", ".sav"])
def test_named_segments_reach_the_file(suffix):
    frame = training("a", "b", "c")
    frame.to_csv("rows.csv", index=False)
    study = chaid.Study(frame, "y", folds=0, bootstrap=0).combine([1, 3], "Loyal, “mostly”").rename(2, "At risk")
    chaid.score_file(study, "rows.csv", out := "out" + suffix)
    assert chaid.read_table(out)["chaid_segment"].tolist()[:3] == ["Loyal, “mostly”", "At risk", "Loyal, “mostly”"]
    if suffix == ".sav":
        written, about = pyreadstat.read_sav(out)
        assert (written["chaid_segment"].nunique(), about.column_names_to_labels["chaid_segment"]) == (2, "Segment")
        assert about.variable_value_labels["chaid_node"] == {1: "Loyal, “mostly”", 2: "At risk", 3: "Loyal, “mostly”"}


def test_rows_that_have_plainly_drifted_get_a_line():
    frame = training(100, 200, 300)
    tree = chaid.grow(frame, "y")
    assert predictions(tree, frame["x"].astype(str).tolist())[1].remarks == []
    assert "drifted on 'x'" in str(predictions(tree, (frame["x"] / 100).astype(str).tolist())[1])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav", ".parquet"])
@pytest.mark.parametrize("source", ["in.csv", "in.xlsx"])
def test_headings_totals_and_notes_are_kept_with_no_scores(source, suffix):
    names, ids = ["age", "y"], ['{"ImportId":"QID1"}', '{"ImportId":"QID2"}']
    cases = [[str(age), "old" if age > 50 else "young"] for age in range(21, 81)] * 2
    rows = [names, ids, *cases, names, ids, *cases, ["", ""], ["Total", ""], ["Base: 240 adults aged 20+", ""]]
    write = pd.DataFrame(rows).to_csv if source == "in.csv" else pd.DataFrame(rows).to_excel
    write(source, index=False, header=False)
    scored = chaid.score_file(chaid.grow(source, "y"), source, out := "out" + suffix)
    readers = {".csv": pd.read_csv, ".sav": pd.read_spss, ".parquet": pd.read_parquet}
    read = readers.get(suffix, partial(pd.read_excel, engine="openpyxl"))
    written, classes = read(out)[-245:], [case[1] for case in cases]
    assert (scored.rows, scored.unseen_rows) == (240, 0)
    assert written["age"].iloc[-1] == "Base: 240 adults aged 20+"
    assert written["chaid_prediction"].astype(object).fillna("").tolist() == [*classes, "", "", *classes, "", "", ""]
