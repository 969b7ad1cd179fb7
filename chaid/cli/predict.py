"""`chaid predict`."""

import sys

from chaid.cli import console, syntax
from chaid.cli.declaring import Values
from chaid.cli.sources import source_of
from chaid.io.atomic import check_output
from chaid.scoring.files import score_file
from chaid.study.file import load_tree


def run(model: str, data: str, out: str, reading: Values) -> None:
    model, source, out, to_console = syntax.path(model), source_of(data), syntax.path(out), out == "-"
    if not to_console:
        check_output(out, [model])
    tree = load_tree(model)
    try:
        with console.progress(f"Reading {data}", wanted=not (to_console and sys.stdout.isatty())) as say:
            scored = score_file(tree, source, out, progress=lambda n: say(f"Scored {n:,} rows"), **reading)
    except OSError as error:
        if not (to_console and console.is_closed_pipe(error)):
            raise
        console.silence(sys.stdout)  # the reader has all that it wants, as with `head`
        return
    if to_console:
        console.tell(str(scored))
    else:
        console.show(str(scored))
        console.tell(f"Wrote {out}")
