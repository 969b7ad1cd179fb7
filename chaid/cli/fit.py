"""`chaid fit`."""

import chaid
from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.outputs import REPORTS, TREE_FILES, TreeWriter, checked_outputs, tree_text
from chaid.cli.sources import as_source, data_paths, require_target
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
    diagram: Values,
    code: Values,
) -> None:
    require_target(columns)
    paths = data_paths(data)
    outputs = checked_outputs(files.get("out"), TREE_FILES + REPORTS, paths)
    writer = TreeWriter(diagram, code)
    with console.progress(f"Reading {data}") as say:

        def on_level(depth: int, nodes: int) -> None:
            say(f"Growing level {depth + 1}: {counted(nodes, 'node')} to split")

        tree = chaid.grow(as_source(paths), progress=on_level, **columns, **scales, **growth, **reading, **engine)
    console.show(tree_text(tree))
    for path in outputs:
        with console.progress(f"Writing {path}"):
            writer.write(tree, path)
        console.tell(f"Wrote {path}")
