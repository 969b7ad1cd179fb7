"""`chaid evaluate`."""

import chaid
from chaid.cli import console, syntax
from chaid.cli.declaring import Values
from chaid.cli.outputs import checked_outputs, write_each
from chaid.cli.sources import data_of, inputs_of, source_of
from chaid.deliverables import REPORTS, Deliverables, suffix_of, write_csv
from chaid.io.atomic import write_text
from chaid.reports.text import evaluation_text


def run(
    model: str,
    data: str,
    out: tuple[str, ...],
    sample: Values,
    focus: Values,
    reading: Values,
    engine: Values,
    report: Values,
) -> None:
    model, source, deliverables = syntax.path(model), source_of(data), Deliverables(**report)
    outputs = checked_outputs(out, (*REPORTS, ".csv", ".txt"), [model, *data_of(model), *inputs_of(source, report)])
    with console.progress(f"Reading {data}"):
        evaluation = chaid.evaluate(model, source, **sample, **focus, **reading, **engine)
    console.show(text := evaluation_text(evaluation))

    def write(path: str) -> None:
        if suffix_of(path) == ".csv":
            write_csv(evaluation.segments(), path)
        elif suffix_of(path) == ".txt":
            write_text(path, text + "\n")
        else:
            deliverables.write_report(evaluation, path)

    write_each(outputs, write)
