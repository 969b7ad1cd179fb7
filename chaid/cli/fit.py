"""`chaid fit`."""

from pathlib import Path

import chaid
from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.outputs import REPORTS, TREE_FILES, TreeWriter, checked_outputs, suffix_of, tree_text
from chaid.cli.sources import files_of, require_target, source_of
from chaid.cli.tables import study_text
from chaid.errors import SettingError
from chaid.tree.wording import counted


def run(
    data: str,
    files: Values,
    columns: Values,
    scales: Values,
    growth: Values,
    reading: Values,
    engine: Values,
    study: Values,
    report: Values,
    diagram: Values,
    code: Values,
) -> None:
    require_target(columns)
    source, template = source_of(data), report.get("template")
    if template is not None and not Path(template).is_file():
        raise SettingError(f"There is no template {template}.")
    outputs = checked_outputs(files.get("out"), TREE_FILES + REPORTS, [*files_of(source), *filter(None, [template])])
    writer = TreeWriter(diagram, code)
    needs_study = study or any(suffix_of(path) in REPORTS for path in outputs)
    keywords = columns | scales | growth | reading | engine

    with console.progress(f"Reading {data}") as say:

        def on_level(depth: int, nodes: int) -> None:
            say(f"Growing level {depth + 1}: {counted(nodes, 'node')} to split")

        analysis = chaid.Study(source, progress=on_level, **keywords, **study) if needs_study else None
        tree = analysis.tree if analysis else chaid.grow(source, progress=on_level, **keywords)
    console.show(tree_text(tree))
    if analysis:
        with console.progress("Validating"):
            figures = study_text(analysis)
        console.show(f"\n{figures}")
    for path in outputs:
        with console.progress(f"Writing {path}"):
            if analysis and suffix_of(path) in REPORTS:
                look = template if suffix_of(path) == ".pptx" else None
                analysis.save(path, title=report.get("title"), template=look)
            else:
                writer.write(tree, path)
        console.tell(f"Wrote {path}")
