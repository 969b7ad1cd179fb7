"""The file that a frame's raw cells came from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from chaid.dictionary.notes import FILE, ColumnNotes
from chaid.dictionary.parsing import Locale, locale_of
from chaid.io.metadata import FileMetadata
from chaid.io.options import ReadOptions


@dataclass(frozen=True)
class Origin:
    metadata: FileMetadata
    options: ReadOptions

    @cached_property
    def locale(self) -> Locale:
        cells = chain.from_iterable(self.metadata.sample)
        return locale_of(cells, self.options.decimal, self.options.day_first, self.metadata.separator)

    def notes(self) -> dict[str, ColumnNotes]:
        """What is known before any cell is read."""
        metadata = self.metadata
        notes: dict[str, ColumnNotes] = {name: {} for name in metadata.columns}
        for name, column in metadata.columns.items():
            if column.label:
                notes[name]["label"] = column.label
            if column.measure != "unknown":
                notes[name]["measure"] = column.measure
        for group in metadata.response_sets:
            for name in group.columns:
                notes.setdefault(name, {})["question"] = group.label or group.name
        notes[FILE] = self.file_notes()
        return {name: known for name, known in notes.items() if known}

    def file_notes(self) -> ColumnNotes:
        """Of the file as a whole. Its remarks grow while its rows are read."""
        metadata = self.metadata
        notes: ColumnNotes = {}
        if metadata.remarks:
            notes["remarks"] = list(dict.fromkeys(metadata.remarks))
        if metadata.weight:
            notes["weight"] = metadata.weight
        if metadata.layout and metadata.layout.platform:
            notes["platform"] = metadata.layout.platform
        return notes
