"""The commands with their help."""

from importlib import import_module
from typing import Any

import click

import chaid
from chaid.cli import console, options, syntax
from chaid.cli.declaring import OptionGroup, read_config, values_of
from chaid.cli.help import Argument, Command, Commands

USAGE_ERROR = 2
TYPED = click.core.ParameterSource.COMMANDLINE

EXAMPLES = """\
Examples:
  chaid open
  chaid fit example:churn --target churn --out tree.svg --out model.json
  chaid predict model.json example:churn --out scored.csv
  chaid fit --help

Exit codes: 0 success, 1 a fault in the data, 2 in the command, 130 Ctrl-C."""
FIT_EXAMPLES = """\
Examples:
  chaid fit example:churn --target churn --out tree.png --out model.json
  chaid fit example:churn --target churn --focus Yes --out report.html
  chaid fit survey.sav --target q7 --net top2 --where s1=Female --segments 6 --out work.chaid
  chaid fit sales.csv --target spend --scales size=S,M,L --bins age=30,50
  chaid fit 'events/*.parquet' --config run.toml --memory-limit 2GB"""
PREDICT_EXAMPLES = """\
Examples:
  chaid predict model.json customers.csv --out scored.csv
  chaid predict model.json wave2.sav --out scored.sav
  cat customers.csv | chaid predict model.json - --out - | head"""
EXPORT_EXAMPLES = """\
Examples:
  chaid export model.json --out tree.pdf --out nodes.csv
  chaid export model.json --out score.sql --table customers --dialect sqlite
  chaid export work.chaid --name 4=Loyal --out work.chaid --out report.pptx"""
OPEN_EXAMPLES = """\
Examples:
  chaid open
  chaid open example:survey
  chaid open work.chaid --no-browser --port 8000"""
DESCRIBE_EXAMPLES = """\
Examples:
  chaid describe example:survey
  chaid describe survey.sav --target q7 --out dictionary.xlsx"""
EVALUATE_EXAMPLES = """\
Examples:
  chaid evaluate model.json customers.csv
  chaid evaluate work.chaid wave2.sav --out change.pptx"""
RANK_EXAMPLES = """\
Examples:
  chaid rank example:airline --target Satisfaction
  chaid rank survey.sav --target q7 --weight wt --out ranking.csv"""

DATA = Argument(
    "data",
    "A CSV, Excel, Parquet, SPSS, Stata or SAS file, a folder or a quoted glob of them, "
    "- for standard input, or example:churn.",
)
MODEL = Argument("model", "A .json model or a .chaid study.")
MOVED = click.Option(["--source"], metavar="DATA", help="Where a study's data is now, if it has moved.")
CONFIG = click.Option(["--config", "-c"], metavar="FILE", help="A TOML file of options. The command line overrides it.")


@click.group(
    cls=Commands,
    epilog=EXAMPLES,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(chaid.__version__, message="chaid %(version)s", help="Show the version.")
@click.pass_context
def app(context: click.Context) -> None:
    """Grow CHAID decision trees, and draw, report, export and score with them."""
    if context.invoked_subcommand is None:
        console.tell(context.get_help())
        context.exit(USAGE_ERROR)


def add_command(
    name: str, summary: str, examples: str, own: list[click.Parameter], groups: dict[str, OptionGroup]
) -> None:
    """Register `chaid.cli.NAME.run`, which takes its own parameters, and a dict of values for each group."""

    @click.pass_context
    def call(context: click.Context, /, config: str | None, **parsed: Any) -> None:
        typed = {key: value for key, value in parsed.items() if context.get_parameter_source(key) is TYPED}
        kept = {} if config is None else read_config(syntax.path(config), options.EVERY_OPTION)
        values = {key: values_of(group, typed, kept) for key, group in groups.items()}
        import_module(f"chaid.cli.{name}").run(**{str(each.name): parsed[str(each.name)] for each in own}, **values)

    declared = [
        each for group in groups.values() for option in group.options for each in option.parameters(group.title)
    ]
    app.add_command(
        Command(
            name, callback=call, params=[*own, CONFIG, *declared], help=summary, short_help=summary, epilog=examples
        )
    )


def _outs(files: str) -> click.Option:
    text = f"Chosen by its extension: {files}. May be repeated."
    return click.Option(["--out", "-o"], metavar="FILE", multiple=True, help=text)


_SOURCE = {"columns": options.COLUMNS, "sample": options.SAMPLE, "scales": options.SCALES}
_READING = {"reading": options.READING, "engine": options.ENGINE}
_OUTPUT = {"edits": options.EDITS, "report": options.REPORT, "diagram": options.DIAGRAM, "code": options.CODE}

add_command(
    "open",
    "Grow and steer a tree by hand, in your browser.",
    OPEN_EXAMPLES,
    [
        Argument("data", "A data file, or a .chaid study.", metavar="[DATA | STUDY]", required=False),
        MOVED,
        click.Option(["--port"], type=int, default=0, metavar="N", help="Default: any that is free."),
        click.Option(["--browser/--no-browser"], default=True, help="Open the page in your browser. Default: on."),
    ],
    {"reading": options.READING},
)
add_command(
    "describe",
    "Show what each column is taken to be, and why. Save that to correct it.",
    DESCRIBE_EXAMPLES,
    [DATA, _outs(".xlsx or .csv, to hand back with --dictionary")],
    {**_SOURCE, "scales": options.SCALES.without("scores"), **_READING},
)
add_command(
    "fit",
    "Grow a tree, print it, and write a model, diagram, report or scoring code.",
    FIT_EXAMPLES,
    [DATA],
    {"files": options.OUT, **_SOURCE, "growth": options.GROWTH, **_READING, "study": options.STUDY, **_OUTPUT},
)
add_command(
    "predict",
    "Write a file's rows with the node, the prediction and the probabilities added.",
    PREDICT_EXAMPLES,
    [
        MODEL,
        DATA,
        click.Option(
            ["--out", "-o"],
            metavar="FILE",
            required=True,
            help="A .csv, .tsv, .parquet, .xlsx or .sav file, or - for standard output.",
        ),
    ],
    {"reading": options.READING.without("text")},
)
add_command(
    "export",
    "Write a saved model or study as a report, diagram, table or scoring code, or print it.",
    EXPORT_EXAMPLES,
    [MODEL, _outs(options.FILES), MOVED],
    _OUTPUT,
)
add_command(
    "evaluate",
    "Test a saved model or study on other rows, such as the next wave.",
    EVALUATE_EXAMPLES,
    [MODEL, DATA, _outs(".html .xlsx .pptx report, .csv segments, .txt text")],
    {"sample": options.SAMPLE, "focus": options.STUDY.only("focus"), **_READING, "report": options.REPORT},
)
add_command(
    "rank",
    "List the predictors by how strongly each goes with the target.",
    RANK_EXAMPLES,
    [DATA, _outs(".csv table, .txt text, .svg .png .pdf chart")],
    {**_SOURCE, "ranking": options.RANKING, **_READING},
)
