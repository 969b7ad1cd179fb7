"""`chaid fit`."""

import chaid
from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.edits import edited
from chaid.cli.outputs import checked_outputs, model_text, write_each
from chaid.cli.sources import inputs_of, require_target, source_of
from chaid.deliverables import STUDY_FILES, TREE_FILES, Deliverables, suffix_of
from chaid.errors import counted


def run(
    data: str,
    files: Values,
    study: Values,
    edits: Values,
    report: Values,
    diagram: Values,
    code: Values,
    **groups: Values,
) -> None:
    keywords = {name: value for group in groups.values() for name, value in group.items()}
    require_target(keywords)
    source, deliverables = source_of(data), Deliverables(**report, **diagram, **code)
    outputs = checked_outputs(files.get("out"), TREE_FILES + STUDY_FILES, inputs_of(source, keywords | edits | report))

    with console.progress(f"Reading {data}") as say:

        def on_level(depth: int, nodes: int) -> None:
            say(f"Growing level {depth + 1}: {counted(nodes, 'node')} to split")

        model: chaid.Tree | chaid.Study
        if study or edits or any(suffix_of(path) in STUDY_FILES for path in outputs):
            model = chaid.Study(source, progress=on_level, **keywords, **study)
        else:
            model = chaid.grow(source, progress=on_level, **keywords)
    if not isinstance(model, chaid.Tree):
        model = edited(model, edits)
    console.show(model_text(model))
    write_each(outputs, lambda path: deliverables.write(model, path))
