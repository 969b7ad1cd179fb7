"""Run each export where it is meant to run. Each takes a tree and an Arrow table, and gives each row's added values."""

import datetime as dt
import json
import math
import re
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat
import pytest

import chaid
from chaid.io.sav.names import variable_names
from chaid.tree.scored import scored_columns
from tests.export.cases import plain_cells
from tests.export.data_step import run_data_step

SPSS_EPOCH = dt.datetime(1582, 10, 14)


def _numbered(rows):
    return rows.add_column(0, "row", pa.array(range(len(rows))))


def _added(rows, found):
    """Engines need not keep the order of rows."""
    return [list(row[1 + rows.num_columns :]) for row in sorted(found, key=lambda row: row[0])]


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def in_duckdb(tree, rows, **options):
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute("SET TimeZone = 'America/New_York'")
        database.register("given", _numbered(rows))
        database.execute("CREATE TABLE customers AS FROM given")
        found = pa.table(database.sql(chaid.export_sql(tree, **options)))
    return _added(rows, zip(*found.to_pydict().values(), strict=True))


def in_sqlite(tree, rows, **options):
    def stored(column):
        if pa.types.is_duration(column.type):
            return [None if value is None else value.total_seconds() for value in column.to_pylist()]
        if pa.types.is_timestamp(column.type) and column.type.tz:
            column = column.cast(pa.timestamp("us", "+05:30"))
        as_text = pa.types.is_temporal(column.type) or pa.types.is_decimal(column.type)
        return [str(value) if as_text and value is not None else value for value in plain_cells(column)]

    table = _numbered(rows)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE customers ({', '.join(map(_quoted, table.column_names))})")
        marks = ", ".join("?" * table.num_columns)
        database.executemany(f"INSERT INTO customers VALUES ({marks})", zip(*map(stored, table.columns), strict=True))
        return _added(rows, database.execute(chaid.export_sql(tree, dialect="sqlite", **options)))


POSTGRES_TYPES = {
    pa.string(): "text",
    pa.float64(): "float8",
    pa.float32(): "real",
    pa.decimal128(38, 18): "numeric(38, 18)",
    pa.int64(): "bigint",
    pa.bool_(): "boolean",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp",
    pa.timestamp("us", "UTC"): "timestamptz",
    pa.timestamp("ns", "Asia/Tokyo"): "timestamptz",
    pa.duration("us"): "interval",
    pa.time64("us"): "time",
}


def in_postgres(database, tree, rows, **options):
    table = _numbered(rows)
    columns = ", ".join(f"{_quoted(field.name)} {POSTGRES_TYPES[field.type]}" for field in table.schema)
    with database.transaction(force_rollback=True), database.cursor() as cursor:
        cursor.execute(f"CREATE TABLE customers ({columns})")
        with cursor.copy("COPY customers FROM STDIN") as copy:
            for row in table.to_pylist():
                copy.write_row(list(row.values()))
        return _added(rows, cursor.execute(chaid.export_sql(tree, dialect="postgres", **options)).fetchall())


MYSQL_TYPES = POSTGRES_TYPES | {pa.float32(): "float", pa.duration("us"): "double", pa.time64("us"): "time(6)"}


def in_mysql(database, dialect, tree, rows, **options):
    def stored(value):
        if isinstance(value, dt.datetime) and value.tzinfo:
            return value.astimezone(dt.UTC).strftime("%F %T.%f")
        return value.total_seconds() if isinstance(value, dt.timedelta) else None if value != value else value

    table = _numbered(rows)
    kinds = ["datetime(6)" if pa.types.is_timestamp(kind) else MYSQL_TYPES[kind] for kind in table.schema.types]
    columns = ", ".join(f"`{n.replace('`', '``')}` {kind}" for n, kind in zip(table.column_names, kinds, strict=True))
    with database.cursor() as cursor:
        cursor.execute("DROP TABLE IF EXISTS customers")
        cursor.execute(f"CREATE TEMPORARY TABLE customers ({columns})")
        values = [list(map(stored, row.values())) for row in table.to_pylist()]
        cursor.executemany(f"INSERT INTO customers VALUES ({', '.join(['%s'] * len(kinds))})", values)
        cursor.execute(chaid.export_sql(tree, dialect=dialect, **options))
        return _added(rows, cursor.fetchall())


def in_spark(spark, folder, tree, rows, **options):
    import pyarrow.parquet as pq
    from pyspark.sql import functions

    # Parquet keeps timestamps with and without a zone apart, but Spark does not read Arrow's durations from it.
    durations = [field.name for field in rows.schema if pa.types.is_duration(field.type)]
    pq.write_table(_numbered(rows), folder / "rows.parquet")
    frame = spark.read.parquet(str(folder / "rows.parquet"))
    for name in durations:
        frame = frame.withColumn(name, functions.expr(f"CAST({name} AS BIGINT) * INTERVAL '0.000001' SECOND"))
    frame.createOrReplaceTempView("customers")
    return _added(rows, spark.sql(chaid.export_sql(tree, **options)).collect())


def in_python(tree, rows):
    module = {}
    exec(chaid.export_python(tree), module)
    columns = [c.to_numpy() if c.type == pa.float32() else c.to_pylist() for c in rows.columns]
    given = (dict(zip(rows.column_names, row, strict=True)) for row in zip(*columns, strict=True))
    return [list(module["score"](row).values()) for row in given]


def _seconds(column, epoch):
    """NaN where a time is missing."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        column = pc.subtract(column.cast(pa.timestamp("us")), pa.scalar(epoch, pa.timestamp("us")))
    return [np.nan if value is None else value / 10**6 for value in column.cast(pa.int64()).to_pylist()]


def _doubles(column):
    return [np.nan if value is None else float(value) for value in plain_cells(column)]


def _for_pmml(column):
    if pa.types.is_temporal(column.type):
        column = column if column.type in (pa.duration("us"), pa.time64("us")) else column.cast(pa.timestamp("us"))
        return [None if value is None else value / 1000 for value in column.cast(pa.int64()).to_pylist()]
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return [None if math.isnan(number) else number for number in _doubles(column)]
    return column.to_pylist()


def in_pypmml(model_type, tree, rows, **options):
    model = model_type.fromString(chaid.export_pmml(tree, **options))
    data = [  # JSON has no infinity
        [json.dumps(value) if value in (math.inf, -math.inf) else value for value in row]
        for row in zip(*map(_for_pmml, rows.columns), strict=True)
    ]
    found = json.loads(model.predict(json.dumps({"columns": rows.column_names, "data": data})))
    assert found["columns"] == [column.name for column in scored_columns(tree)]
    return found["data"]


def in_jpmml(make_evaluator, tree, rows, **options):
    evaluator = make_evaluator(chaid.export_pmml(tree, **options).encode())
    given = pd.DataFrame(dict(zip(rows.column_names, map(_for_pmml, rows.columns), strict=True)), dtype=object)
    found = evaluator.evaluateAll(given, nan_as_missing=False)
    assert "errors" not in found, found["errors"].dropna().iloc[0]
    names = [column.name for column in scored_columns(tree)]
    return [  # it divides the probabilities by their sum, which can move the last digit
        [pytest.approx(row[name], rel=1e-14) if "probability" in name else row[name] for name in names]
        for row in found.to_dict("records")
    ]


def _stored(column, epoch):
    """As SPSS and SAS hold it."""
    if pa.types.is_string(column.type):
        return pd.Series(column.fill_null("").to_pylist(), dtype=object)
    return _seconds(column, epoch) if pa.types.is_temporal(column.type) else _doubles(column)


def in_pspp(folder, tree, rows):
    """`rows` may be the path of a .sav file."""

    if isinstance(rows, pa.Table):  # pyreadstat refuses some valid names, so PSPP gives them
        frame = pd.DataFrame({f"stored_{at}": _stored(column, SPSS_EPOCH) for at, column in enumerate(rows.columns)})
        renaming = f" /RENAME=({' '.join(frame)} = {' '.join(variable_names(rows.column_names))})"
        pyreadstat.write_sav(frame, rows := folder / "rows.sav")
    else:
        renaming = ""
    syntax = chaid.export_spss(tree)
    assert max(map(len, syntax.encode().splitlines())) <= 256
    (folder / "score.sps").write_text(syntax, "utf-8")
    (folder / "run.sps").write_text(
        f"* Encoding: UTF-8.\nGET FILE='{rows}'{renaming}.\nINSERT FILE='score.sps'.\nSAVE OUTFILE='scored.sav'.\n",
        "utf-8",
    )
    run = subprocess.run(["pspp", "run.sps"], cwd=folder, capture_output=True, text=True)
    assert (run.returncode, run.stdout + run.stderr) == (0, "")
    scored, about = pyreadstat.read_sav(folder / "scored.sav", disable_datetime_conversion=True)
    if "chaid_segment" in scored:
        scored["chaid_segment"] = scored["chaid_segment"].map(about.variable_value_labels["chaid_segment"])
    return scored.loc[:, "chaid_node":].to_numpy(object).tolist()


def in_sas(tree, rows):
    """Not SAS itself, but a reading of the few statements and functions that the export uses."""
    columns = {name.lower(): list(_stored(rows[name], dt.datetime(1960, 1, 1))) for name in rows.column_names}
    columns = {re.sub("[\0-\x1f]", " ", name): values for name, values in columns.items()}
    return run_data_step(chaid.export_sas(tree), columns)
