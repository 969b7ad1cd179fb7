"""`chaid describe`."""

import chaid
from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.outputs import checked_outputs, write_each
from chaid.cli.sources import inputs_of, source_of


def run(data: str, out: tuple[str, ...], **groups: Values) -> None:
    source, keywords = source_of(data), {name: value for group in groups.values() for name, value in group.items()}
    outputs = checked_outputs(out, (".xlsx", ".csv"), inputs_of(source, keywords))
    with console.progress(f"Reading {data}"):
        dictionary = chaid.describe(source, **keywords)
    console.show(str(dictionary))
    write_each(outputs, dictionary.save)
