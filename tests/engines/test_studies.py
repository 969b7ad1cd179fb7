from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import chaid
from tests.engines.same import SMALL, assert_same, customers, write_parts

PREDICTORS = ["word", "income", "member", "joined"]


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("nominal", {"holdout": 0.3}),
        ("ordinal", {"holdout": 0.3, "weight": "w", "frequency": "f"}),
        ("continuous", {"folds": 3, "weight": "w"}),
        ("nominal", {"holdout": "member", "predictors": ["word", "income"]}),
    ],
)
@pytest.mark.slow
def test_a_study_of_files_is_that_of_their_rows(tmp_path, target, options):
    frame, options = customers(5, target), {"predictors": PREDICTORS, **options}
    frame.to_parquet(tmp_path / "whole.parquet")
    streamed = chaid.Study(write_parts(frame, tmp_path / "parts", 3), "y", **options, **SMALL)
    in_memory = chaid.Study(tmp_path / "whole.parquet", "y", **options)
    assert_same(streamed.tree, in_memory.tree)
    for table in (
        chaid.Study.segments,
        chaid.Study.risk,
        lambda study: study.gains(by="percentile"),
        lambda study: study.profile(["level", "count", "word"]),
        lambda study: study.split(0, "income", cuts=[1, 2]).grow().segments(),
        lambda study: study.stability(2).predictors,
    ):
        pd.testing.assert_frame_equal(table(streamed), table(in_memory), rtol=1e-7)


@pytest.mark.slow
def test_a_report_from_duckdb(tmp_path):
    study = chaid.Study(duckdb.from_df(customers(5)), "y", predictors=PREDICTORS, holdout=0.3, bootstrap=2)
    study.save(tmp_path / "report.html")
    assert f"{study.tree.nodes[0].n:,}" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE t SET income = income + 1", "changed between two passes"),
        ("CREATE OR REPLACE TABLE t AS FROM t ORDER BY id", "in another order"),
    ],
)
def test_a_table_that_changed_before_a_further_column_is_read(statement, message):
    connection = duckdb.connect()
    connection.from_df(customers(5)).create("t")
    study = chaid.Study(connection.sql("FROM t"), "y", predictors=PREDICTORS, holdout=0.3)
    connection.sql(statement)
    with pytest.raises(chaid.DataError, match=message):
        study.profile(["count"])


@pytest.mark.slow
def test_evaluating_on_spark(spark):
    frame = customers(5)[["y", "word", "income", "w"]]
    tree = chaid.grow(frame, "y", weight="w")
    for rows in (frame.assign(income=frame.income * 2), frame.drop(columns="y")):
        found, expected = (chaid.evaluate(tree, each) for each in (spark.createDataFrame(pa.table(rows)), rows))
        pd.testing.assert_frame_equal(found.segments(), expected.segments())
        pd.testing.assert_frame_equal(found.predictors(), expected.predictors())


@pytest.mark.slow
def test_threads_ask_one_study_for_further_columns(tmp_path):
    frame, options = customers(5), {"predictors": PREDICTORS, "holdout": 0.3}
    parts, columns = write_parts(frame, tmp_path / "parts", 3), ["level", "count", "w", "f"] * 2
    shared, alone = (chaid.Study(parts, "y", **options, **SMALL) for _ in range(2))
    with ThreadPoolExecutor(len(columns)) as pool:
        profiles = list(pool.map(lambda column: shared.profile([column]), columns))
    for column, profile in zip(columns, profiles, strict=True):
        pd.testing.assert_frame_equal(profile, alone.profile([column]))
