"""The SQL engines."""

import re
from dataclasses import replace

from chaid.errors import SettingError, unknown
from chaid.export.sql.dialect import Dialect, is_in_bigquery_name

NUMERAL = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$'"
SQLITE_NUMBER = "CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) END"
HAS_COLON = "CASE WHEN {text} LIKE '_%:__:__%' THEN "  # a time of day, and not a number of seconds

MYSQL = Dialect(
    "mysql",
    quotes="``",
    name_bytes=64,  # no `lateral`, since people run this dialect in MariaDB too, which has none
    is_text="COERCIBILITY({0}) < 5",
    as_text="CONVERT(CONCAT({0}) USING utf8mb4)",  # without CONCAT, MariaDB hands a number on as it is
    exact="CAST({text} AS BINARY)",
    key=r"CAST(LOWER(REGEXP_REPLACE({text}, '^[ \t\r\n\\xa0]+|[ \t\r\n\\xa0]+$', '')) AS BINARY)",
    concat=("CONCAT({0})", ", "),
    number=f"IF({{text}} REGEXP {NUMERAL}, CAST({{0}} AS DOUBLE), NULL)",
    # The text of a FLOAT has six digits, which serve if they are within its rounding.
    fraction=f"IF({{text}} REGEXP {NUMERAL},"
    " IF(ABS({text} - {0}) <= ABS({0}) * 6e-8, CAST({text} AS DOUBLE), CAST({0} AS DOUBLE)), NULL)",
    has_digit="{text} REGEXP '[0-9]'",
    failure="EXP(710 + LENGTH(CONCAT('Not a number: ', {0})))",  # it overflows, and the error quotes the expression
    no_number="{0} IS NULL",
    date="CAST({0} AS DATETIME(6))",
    duration=HAS_COLON + "TIMESTAMPDIFF(MICROSECOND, '2000-01-01', TIMESTAMP('2000-01-01', {0})) / 1e6"
    " WHEN {text} <> '' THEN CAST({0} AS DOUBLE) END",
    has_backslash=True,
    spliced="\0",
    splice=r"\0",
    infinity="{0}1.7976931348623157e308",
    timestamp="CAST('{0}' AS DATETIME(6))",
)
SPARK = Dialect(
    "spark",
    quotes="``",
    is_in_name=lambda sign: sign not in " ,;{}()\n\t=",  # which a Delta table refuses
    as_text="CAST({0} AS STRING)",
    key="LOWER(BTRIM({text}, {blanks}))",
    fraction="IF(TYPEOF({0}) = 'float', TRY_CAST({text} AS DOUBLE), TRY_CAST({0} AS DOUBLE))",
    is_text="TYPEOF({0}) = 'string'",
    has_digit="{text} RLIKE '[0-9]'",
    # Only `timestamp` is an instant. A cast would read the other types in the session's time zone.
    date="IF(TYPEOF({0}) = 'timestamp' OR {text} RLIKE ':.*[-+Z]', CAST({0} AS TIMESTAMP), "
    "CAST(CONCAT(CAST(CAST(IF({text} RLIKE '[0-9]', {0}, NULL) AS TIMESTAMP_NTZ) AS STRING), 'Z') AS TIMESTAMP))",
    has_backslash=True,
    spliced=r"[\x00-\x1f\xa0]|\$(?=\{)",  # it would put the value of a setting in place of ${name}
    splice=r"\u{0:04x}",
    timestamp="CAST('{0}' AS TIMESTAMP_NTZ)",
    date_bound="CAST('{0}Z' AS TIMESTAMP)",
    interval="INTERVAL '{0}' SECOND",
)
_ALL = [
    Dialect(
        "duckdb",
        own_columns="COLUMNS(lambda name: name NOT SIMILAR TO '(?i)chaid_(node|prediction|probability_.*|segment)')",
        exclude="EXCLUDE",
        # The direct cast of a wide decimal, too, can land next to the nearest double.
        fraction="IF(TYPEOF({0}) SIMILAR TO 'FLOAT|DEC.*', TRY_CAST({text} AS DOUBLE), TRY_CAST({0} AS DOUBLE))",
        is_text="TYPEOF({0}) = 'VARCHAR'",
        has_digit="REGEXP_MATCHES({text}, '[0-9]')",
        # Through text, since no function takes every type of timestamp.
        date="CASE WHEN REGEXP_MATCHES({text}, ':.*[-+Z]') THEN MAKE_TIMESTAMP(EPOCH_US(CAST({text} AS TIMESTAMPTZ)))"
        " WHEN REGEXP_MATCHES({text}, '[0-9]') THEN CAST({text} AS TIMESTAMP) END",
        duration="CASE WHEN REGEXP_MATCHES({text}, '[0-9]') "
        "THEN TO_MICROSECONDS(EPOCH_US(CAST({text} AS INTERVAL))) END",
        interval="INTERVAL '{0} seconds'",
    ),
    Dialect(
        "sqlite",
        quotes="``",  # it takes a name in double quotes for text if there is no such column
        repeats_node=True,
        nests_readings=True,
        # It has no TRANSLATE, and an alphabet's worth of nested REPLACEs overflows its parser.
        translate="(WITH RECURSIVE lowered(n, t) AS (SELECT 0, {0} UNION ALL"
        " SELECT n + 1, REPLACE(t, SUBSTR('{1}', n + 1, 1), SUBSTR('{2}', n + 1, 1)) FROM lowered"
        " WHERE n < LENGTH('{1}')) SELECT t FROM lowered WHERE n = LENGTH('{1}'))",
        double="REAL",
        is_text="TYPEOF({0}) = 'text'",
        number=SQLITE_NUMBER,  # any column can hold text, such as the '' of an imported CSV file
        has_digit="{text} GLOB '*[0-9]*'",
        failure="JSON_EXTRACT('[]', 'Not a number: ' || {0})",  # the error quotes the faulty path
        no_number="{0} IS NULL",
        # Its date functions round to milliseconds, so the fraction of a second is read apart.
        date="(STRFTIME('%s', SUBSTR({0}, 1, 19) || LTRIM(SUBSTR({0}, 20), '.0123456789')) * 1000000"
        " + CAST(ROUND(CAST('0' || SUBSTR({0}, 20, 7) AS REAL) * 1000000) AS INTEGER))",
        duration=HAS_COLON + "ROUND(({0} + 0) * 3600 + SUBSTR({0}, INSTR({0}, ':') + 1, 2) * 60"
        f" + SUBSTR({{0}}, INSTR({{0}}, ':') + 4), 6) ELSE {SQLITE_NUMBER} END",
        splice="' || CHAR({0}) || '",
        truth=("0", "1"),
        infinity="{0}9e999",
        timestamp="'{0}'",
        date_bound="{1} /* {0} */",
        untrue="NOT COALESCE({0}, 0)",
    ),
    Dialect(
        "postgres",
        name_case="kept",
        name_bytes=63,
        lateral="CROSS JOIN LATERAL",
        key="LOWER(BTRIM({text}, {blanks}))",
        translate="TRANSLATE({0}, '{1}', '{2}')",
        contains="STRPOS({0}, {1}) > 0",
        double="DOUBLE PRECISION",
        number="CASE WHEN {text} ~* '^ *[-+]?([0-9]*[.]?[0-9]+[.]?(e[-+]?[0-9]+)?|inf|infinity) *$'"
        " THEN CAST({text} AS FLOAT8) WHEN {text} IN ('true', 'false') THEN CAST({text} = 'true' AS INT) END",
        is_text="CAST(PG_TYPEOF({0}) AS TEXT) ~ 'text|char'",
        no_number="{0} IS NULL",
        date="CASE WHEN {text} ~ ':.*[-+Z]' THEN EXTRACT(EPOCH FROM CAST({0} AS TIMESTAMPTZ))"
        " WHEN {text} ~ '[0-9]' THEN EXTRACT(EPOCH FROM CAST({0} AS TIMESTAMP)) END",
        duration="CASE WHEN {text} ~ '[0-9]' THEN CAST({0} AS INTERVAL) END",
        infinity="CAST('{0}Infinity' AS DOUBLE PRECISION)",
        date_bound="EXTRACT(EPOCH FROM TIMESTAMP '{0}')",
        interval="INTERVAL '{0} seconds'",
    ),
    MYSQL,
    replace(MYSQL, name="mariadb"),
    SPARK,
    replace(SPARK, name="databricks", exclude="EXCEPT"),
    Dialect(
        "tsql",
        quotes="[]",
        lateral="CROSS APPLY",
        name_bytes=128,
        as_text="CAST({0} AS NVARCHAR(MAX))",
        # Every collation ignores trailing spaces, unless something follows them.
        exact="({text} + N'|') COLLATE Latin1_General_BIN2",
        exact_end="|",
        key="LOWER(TRIM({blanks} FROM {text})) COLLATE Latin1_General_BIN2",
        concat=("({0})", " + "),
        after_first="STUFF({0}, 1, 1, N'')",
        contains="CHARINDEX({1}, {0}) > 0",
        double="FLOAT",
        number="IIF({text} = N'', NULL, TRY_CAST({0} AS FLOAT))",
        fraction="CASE WHEN {text} = N'' THEN NULL WHEN TRY_CAST({text} AS REAL) = TRY_CAST({0} AS FLOAT)"
        " THEN TRY_CAST({text} AS FLOAT) ELSE TRY_CAST({0} AS FLOAT) END",
        has_digit="{text} COLLATE Latin1_General_BIN2 LIKE N'%[0-9]%'",
        no_number="{0} IS NULL",
        date="CAST({0} AS DATETIMEOFFSET(6))",
        duration="CAST({0} AS FLOAT)",
        string="N'{0}'",
        spliced=r"[\x00-\x1f\xa0]|\$(?=\()",  # sqlcmd would put the value of a variable in place of $(name)
        splice="' + NCHAR({0}) + N'",
        truth=("0", "1"),
        infinity="{0}1.7976931348623157e308",
        timestamp="CAST('{0}' AS DATETIME2(6))",
        date_bound="CAST('{0} +00:00' AS DATETIMEOFFSET(6))",
        untrue="IIF({0}, 1, 0) = 0",
    ),
    Dialect(
        "snowflake",
        name_case="upper",
        exclude="EXCLUDE",
        contains="CONTAINS({0}, {1})",
        # TRY_CAST takes only text, and the text of a double has too few digits.
        number="IFF(TRY_CAST({text} AS DOUBLE) IS NULL, NULL, CAST({0} AS DOUBLE))",
        has_digit="REGEXP_INSTR({text}, '[0-9]') > 0",
        date="CAST({0} AS TIMESTAMP_NTZ)",
        duration="CAST({0} AS DOUBLE)",
        has_backslash=True,
        splice=r"\u{0:04x}",
        double_literal="CAST('{0}' AS DOUBLE)",  # it reads even 1e-1 as a decimal
        infinity="CAST('{0}inf' AS DOUBLE)",
        timestamp="CAST('{0}' AS TIMESTAMP_NTZ)",
    ),
    Dialect(
        "bigquery",
        quotes="``",
        is_in_name=is_in_bigquery_name,
        exclude="EXCEPT",
        as_text="CAST({0} AS STRING)",
        contains="STRPOS({0}, {1}) > 0",
        double="FLOAT64",
        number="SAFE_CAST({0} AS FLOAT64)",
        has_digit="REGEXP_CONTAINS({text}, '[0-9]')",
        no_number="COALESCE(IS_NAN({0}), TRUE)",
        has_backslash=True,
        splice=r"\u{0:04x}",
        infinity="CAST('{0}inf' AS FLOAT64)",
        interval="CAST('PT{0}S' AS INTERVAL)",
    ),
    Dialect(
        "redshift",
        name_bytes=127,
        as_text="CAST({0} AS VARCHAR(65535))",
        truth_text="CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END",
        exact="({text} || '|')",  # it ignores trailing spaces
        exact_end="|",
        key="LOWER(BTRIM({text}, {blanks}))",
        after_first="SUBSTRING({0}, 2)",  # its SUBSTR cannot read a table
        contains="STRPOS({0}, {1}) > 0",
        double="FLOAT8",
        number=f"CASE WHEN {{text}} ~ {NUMERAL} THEN CAST({{0}} AS FLOAT8) END",
        fraction=f"CASE WHEN {{text}} !~ {NUMERAL} THEN NULL"
        " WHEN CAST({text} AS FLOAT4) = CAST({0} AS FLOAT8) THEN CAST({text} AS FLOAT8) ELSE CAST({0} AS FLOAT8) END",
        no_number="{0} IS NULL",
        duration="CAST({0} AS FLOAT8)",
        has_backslash=True,
        infinity="CAST('{0}Infinity' AS FLOAT8)",
    ),
    Dialect(
        "oracle",
        name_case="upper",
        name_bytes=128,
        is_in_name=lambda sign: sign not in '"\0',
        alias=" ",
        as_text="TO_CHAR({0})",
        key="LOWER(LTRIM(RTRIM({text}, {blanks}), {blanks}))",
        is_blank="{0} IS NULL",  # as is its empty text
        double="BINARY_DOUBLE",
        number="CAST({0} AS BINARY_DOUBLE DEFAULT NULL ON CONVERSION ERROR)",
        has_digit="REGEXP_LIKE({text}, '[0-9]')",
        no_number="NANVL({0}, NULL) IS NULL",
        spliced="[\0-\x1f\xa0&]",  # SQL*Plus would ask for the value of &name
        splice=r"' || TO_CHAR(UNISTR('\{0:04X}')) || '",
        truth=("0", "1"),
        double_literal="CAST({0} AS BINARY_DOUBLE)",
        infinity="{0}BINARY_DOUBLE_INFINITY",
        timestamp="TIMESTAMP '{0}'",
        interval="NUMTODSINTERVAL({0}, 'SECOND')",
        untrue="CASE WHEN {0} THEN 1 ELSE 0 END = 0",
    ),
]
DIALECTS = {dialect.name: dialect for dialect in _ALL}
OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


def dialect_named(name: str) -> Dialect:
    key = re.sub("[ _-]", "", str(name).lower())
    if (dialect := DIALECTS.get(OTHER_NAMES.get(key, key))) is None:
        raise SettingError(unknown("SQL dialect", name, [*DIALECTS, *OTHER_NAMES]))
    return dialect
