"""Every option of every command."""

from chaid.cli import syntax
from chaid.cli.declaring import Group, Option

MODEL_FILES = (
    ".json model, .csv node table, .txt tree and rules, .svg .png .pdf .dot diagram, .sql .pmml .sps .py scoring code"
)

OUT = Group(
    "Options",
    (
        Option(
            "out",
            "FILE",
            f"Chosen by its extension: {MODEL_FILES}, .html .xlsx .pptx report. May be repeated.",
            lambda path: [path],
            repeats=True,
            also=("-o",),
        ),
    ),
)

COLUMNS = Group(
    "Columns",
    (
        Option("target", "COLUMN", "The column to explain. Required, here or in --config.", also=("-t",)),
        Option("predictors", "A,B", "Use only these columns. Default: all the others.", syntax.items, repeats=True),
        Option("exclude", "A,B", "Leave these columns out.", syntax.items, repeats=True),
        Option("weight", "COLUMN", "Sampling weights. The tests are corrected for them."),
        Option("frequency", "COLUMN", "How many identical cases each row stands for."),
    ),
)

SCALES = Group(
    "Scales and bins",
    (
        Option(
            "scales",
            "COLUMN=SCALE",
            "nominal, ordinal, continuous, or the levels in order: size=S,M,L. Repeat for each column.",
            syntax.scale,
            repeats=True,
            is_table=True,
        ),
        Option("max_bins", "N", "The most bins of a continuous predictor. Default: 10.", syntax.number),
        Option(
            "bins",
            "COLUMN=BINS",
            "One column's count, age=5, or upper edges, age=30,50. End a single edge with a comma.",
            syntax.bins,
            repeats=True,
            is_table=True,
        ),
        Option(
            "scores",
            "CLASS=N,...",
            "An ordinal target's scores. Default: 1, 2, 3.",
            syntax.scores,
            repeats=True,
            is_table=True,
        ),
    ),
)

GROWTH = Group(
    "Growth",
    (
        Option("max_depth", "N", "Levels below the root, or none for no limit. Default: 3.", syntax.levels),
        Option(
            "min_samples_leaf",
            "SIZE",
            "The fewest cases in a leaf: 50, or 5%. Default: auto, the smaller of the two.",
            syntax.size,
        ),
        Option("min_samples_split", "SIZE", "The fewest cases to split. Default: auto, twice a leaf's.", syntax.size),
        Option("alpha_split", "P", "Split where the adjusted p is at most this. Default: 0.05.", syntax.number),
        Option("alpha_merge", "P", "Merge categories whose p is above this. Default: 0.05.", syntax.number),
        Option("test", "TEST", "For a nominal target: pearson or likelihood-ratio. Default: pearson.", str.lower),
        Option("bonferroni", None, "Adjust p for the groupings that were possible. Default: on."),
        Option("adjust_for_predictors", None, "Adjust p for the number of predictors too."),
        Option("exhaustive", None, "Exhaustive CHAID."),
        Option("resplit", None, "Let merged categories come apart again."),
        Option("select_by", "RULE", "Choose a split by p-value or statistic. Default: p-value.", str.lower),
        Option("first_split", "COLUMN", "Split the root on this predictor."),
        Option(
            "costs",
            "ACTUAL:PREDICTED=N",
            "What a wrong prediction costs: Yes:No=5 for a missed Yes. Repeat for each pair. Default: 1.",
            syntax.cost,
            repeats=True,
            is_table=True,
        ),
    ),
)

READING = Group(
    "Reading the file",
    (
        Option(
            "missing",
            "CODES",
            "Codes that mean missing, in all columns, 98,99, or in one, income=-1. May be repeated.",
            syntax.missing,
            repeats=True,
            is_table=True,
        ),
        Option("text", "A,B", "Keep these columns as text, whatever they look like.", syntax.items, repeats=True),
        Option("sheet", "SHEET", "A workbook's sheet, by name or by number from 1.", syntax.sheet),
        Option("day_first", None, "How to read 01/02/2024, where the file does not show.", opposite="--month-first"),
        Option("decimal", "MARK", "'.' or ',', where the file does not show which 1.234 has."),
        Option("separator", "MARK", "Such as ';' or tab, where the one that is found is wrong."),
        Option("encoding", "NAME", "Such as cp1252, where the one that is found is wrong."),
        Option("header_row", "N", "The row of column names, from 1, where the one found is wrong.", syntax.number),
    ),
)

ENGINE = Group(
    "Large data",
    (
        Option("memory_limit", "SIZE", "Such as 2GB. Files too large for it are scanned, and not loaded."),
        Option("engine", "ENGINE", "auto, memory or stream. Default: auto, by the size of the files.", str.lower),
    ),
)

RANKING = Group(
    "Ranking",
    (
        *GROWTH.only("test").options,
        Option(
            "adjust",
            "METHOD",
            "Allow for the number of predictors by holm, benjamini-hochberg or none. Default: holm.",
            lambda text: None if text.lower() == "none" else text.lower(),
        ),
        Option("sort_by", "p-value|cramers_v", "The order. Default: p-value.", syntax.choice("p-value", "cramers_v")),
    ),
)

DIAGRAM = Group(
    "Diagram",
    (
        Option("direction", "WAY", "top-down or left-right. Default: auto, whichever fits a page.", str.lower),
        Option("diagram_depth", "N", "Draw only this many levels.", syntax.levels),
        Option("root", "NODE", "Draw only this node and those below it.", syntax.whole),
    ),
)

CODE = Group(
    "Scoring code",
    (
        Option("table", "NAME", "The table that the SQL scores. Default: customers."),
        Option(
            "dialect",
            "DIALECT",
            "duckdb, sqlite, postgresql, mysql, sqlserver, snowflake, bigquery or spark. Default: duckdb.",
            str.lower,
        ),
        Option("labels", None, "SQL and PMML will meet an SPSS or Stata file's labels, and not its codes."),
    ),
)

STUDY = Group(
    "Study (these print the segments and the risk too)",
    (
        Option("focus", "CLASS", "The class to rank the segments by."),
        Option(
            "folds", "N", "Cross-validate in this many parts; 0 for none. Default: 10.", syntax.number, rival="holdout"
        ),
        Option(
            "holdout",
            "ROWS",
            "Grow the tree without some rows, and test it on them: 30%, a column, or sample=test.",
            syntax.holdout,
            rival="folds",
            is_table=True,
        ),
        Option("bootstrap", "N", "Trees that measure stability in a report; 0 for none.", syntax.number),
        Option("seed", "N", "Fixes every random draw. Default: 0.", int),
        Option("revenue", "AMOUNT", "From each response, 40, or by class, Yes=40,No=0.", syntax.money, is_table=True),
        Option("expense", "AMOUNT", "For each contact, 5, or by class.", syntax.money, is_table=True),
        Option("profile", "A,B", "Further columns to describe the segments by.", syntax.items, repeats=True),
    ),
)

REPORT = Group(
    "Report",
    (
        Option("title", "TEXT", "The report's title."),
        Option("template", "FILE", "A PowerPoint file whose look the slides take.", syntax.path),
    ),
)

_GROUPS = (OUT, COLUMNS, SCALES, GROWTH, READING, ENGINE, RANKING, DIAGRAM, CODE, STUDY, REPORT)
EVERY_OPTION = [option for group in _GROUPS for option in group.options]
