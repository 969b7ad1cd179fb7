"""`chaid export`."""

import chaid
from chaid.cli import console, syntax
from chaid.cli.declaring import Values
from chaid.cli.outputs import REPORTS, TREE_FILES, TreeWriter, checked_outputs, suffix_of, tree_text
from chaid.errors import SettingError


def run(model: str, out: list[str] | None, diagram: Values, code: Values) -> None:
    for path in out or ():
        if suffix_of(path) in REPORTS:
            raise SettingError(f"A report needs the data, which a model does not hold. Use chaid fit --out {path}.")
    model = syntax.path(model)
    outputs, writer = checked_outputs(out, TREE_FILES, [model]), TreeWriter(diagram, code)
    tree = chaid.load(model)
    if not outputs:
        console.show(tree_text(tree))
    for path in outputs:
        with console.progress(f"Writing {path}"):
            writer.write(tree, path)
        console.tell(f"Wrote {path}")
