"""`chaid predict`."""

import sys

import chaid
from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.sources import source_of
from chaid.errors import DataError
from chaid.scoring.files import score_file
from chaid.writing import check_output


def run(model: str, data: str, out: str, reading: Values) -> None:
    to_console = out == "-"
    if not to_console:
        check_output(out, [model])
    tree = chaid.load(model)
    try:
        with console.progress(f"Reading {data}", wanted=not (to_console and sys.stdout.isatty())) as say:
            scored = score_file(tree, source_of(data), out, progress=lambda n: say(f"Scored {n:,} rows"), **reading)
    except OSError as error:  # only standard output's: those of files are DataErrors already
        console.silence(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return
        raise DataError(f"Cannot write the rows: {error.strerror}.") from error
    if to_console:
        console.tell(str(scored))
    else:
        console.show(str(scored))
        console.tell(f"Wrote {out}")
