"""What the reader of each format offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pyarrow as pa

from chaid.io.files import LocalFile
from chaid.io.header import Header
from chaid.io.metadata import ColumnMetadata, FileMetadata


class FilePart(Protocol):
    """One open file, which can be read any number of times."""

    file: LocalFile
    metadata: FileMetadata
    schema: pa.Schema
    mixed: dict[str, list[Any]]

    def tables(self, names: Sequence[str], rows: int | None, encoded: bool) -> Iterator[pa.Table]:
        """At least one table, each with at least these columns and about this many rows. None is for all at once.

        With `encoded`, text that repeats may come dictionary-encoded, which is quicker.
        """
        ...


@dataclass
class LoadedPart:
    """A file whose library reads it whole. It is one batch."""

    file: LocalFile
    metadata: FileMetadata
    table: pa.Table
    mixed: dict[str, list[Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.schema = self.table.schema

    def tables(self, names: Sequence[str], rows: int | None, encoded: bool) -> Iterator[pa.Table]:
        yield self.table


def sheet_metadata(file_format: str, header: Header, sample: list[list[str]]) -> FileMetadata:
    return FileMetadata(
        file_format,
        list(header.names),
        list(header.cells),
        columns={name: ColumnMetadata(label) for name, label in header.labels.items()},
        layout=header,
        questions=header.questions,
        sample=sample,
        remarks=list(header.remarks),
    )
