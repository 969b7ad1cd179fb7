"""`chaid export`."""

from pathlib import Path

import chaid
from chaid.cli import console, syntax
from chaid.cli.declaring import Values
from chaid.cli.edits import edited
from chaid.cli.outputs import checked_outputs, model_text, write_each
from chaid.cli.sources import data_of, inputs_of, source_of
from chaid.deliverables import STUDY_FILES, TREE_FILES, Deliverables, suffix_of
from chaid.errors import SettingError
from chaid.study.file import is_study_file, load_tree


def run(
    model: str, out: tuple[str, ...], source: str | None, edits: Values, report: Values, diagram: Values, code: Values
) -> None:
    model, moved = syntax.path(model), None if source is None else source_of(source)
    deliverables, is_study = Deliverables(**report, **diagram, **code), is_study_file(model)
    needs_data = bool(edits) or any(suffix_of(path) in STUDY_FILES for path in out)
    if needs_data and not is_study and Path(model).exists():
        raise SettingError(
            "A report or an edit needs the data, which a model does not hold. "
            "Save a study with chaid fit --out work.chaid, and export that."
        )
    # A study may be saved over itself, as in any editor.
    inputs = [*(data_of(model) if is_study else [model]), *inputs_of(moved, edits | report)]
    outputs = checked_outputs(out, TREE_FILES + STUDY_FILES, inputs)
    with console.progress(f"Reading {model}"):
        loaded = chaid.load_study(model, moved) if needs_data else load_tree(model)
    if not isinstance(loaded, chaid.Tree):
        loaded = edited(loaded, edits)
    if not outputs:
        console.show(model_text(loaded))
    write_each(outputs, lambda path: deliverables.write(loaded, path))
