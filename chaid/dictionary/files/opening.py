"""Open a file as a frame of raw cells, or as a model's training file was opened."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from chaid.dictionary.frames import Frame
from chaid.dictionary.origin import Origin
from chaid.dictionary.schema import Schema
from chaid.errors import ChaidError
from chaid.io.metadata import RawBatch
from chaid.io.names import Names
from chaid.io.options import ReadOptions
from chaid.io.reader import Reader

LAYOUT_OPTIONS = ("sheet", "header_row", "separator", "encoding")


def file_frame(raw: RawBatch, options: ReadOptions) -> Frame:
    table = raw.table
    options.check_names(dict.fromkeys([*raw.metadata.names, *table.column_names]))
    origin = Origin(raw.metadata, options)
    return Frame(table.column_names, table.num_rows, table.column, notes=origin.notes(), origin=origin)


def open_for_model(
    open_with: Callable[[ReadOptions], Reader], schema: Schema, given: Mapping[str, Any], needed: Iterable[str]
) -> tuple[Reader, ReadOptions]:
    """Open a file as the training file was, if that finds the model's columns. Else it is read on its own terms."""
    remembered = {name: value for name, value in schema.reading.items() if given.get(name) is None}
    layout = {name: value for name, value in remembered.items() if name in LAYOUT_OPTIONS}
    # A code page fits almost any bytes, so it comes last, and only for a file that is not Unicode.
    encoding = layout.pop("encoding", None)
    attempts = [layout, {name: value for name, value in layout.items() if name != "sheet"}] if layout else []
    for attempt in [*attempts, None]:
        options = ReadOptions(**{**given, **(attempt or {})})
        try:
            reader = open_with(options)
            if encoding and not (reader.metadata.encoding or "utf").lower().startswith("utf"):
                reader = open_with(options := replace(options, encoding=encoding))
        except ChaidError:
            if attempt is None:
                raise
            continue
        metadata = reader.metadata
        for question, answers in schema.questions.items():  # a scored file has lost the header row that shows them
            if question not in metadata.names and set(answers) <= set(metadata.names):
                metadata.questions.setdefault(question, dict(answers))
        names = Names([*metadata.names, *metadata.questions])
        if all(names.find(name) for name in needed):
            break
    return reader, options
