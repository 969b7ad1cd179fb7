"""Choose the writer, and write whole or not at all."""

import os
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from chaid.errors import SettingError
from chaid.io.atomic import whole_file
from chaid.io.metadata import FileMetadata, RawBatch
from chaid.io.names import distinct
from chaid.io.writers.columns import AddedColumn, OutputRows
from chaid.io.writers.delimited import write_delimited
from chaid.io.writers.excel import write_excel
from chaid.io.writers.spss import write_sav


def write_parquet(path: Path, rows: OutputRows) -> None:
    import pyarrow.parquet as pq  # slow to import

    tables = (rows.table(*batch) for batch in rows.batches)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))


TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
WRITERS = {".parquet": write_parquet, ".xlsx": write_excel, ".sav": write_sav, ".zsav": write_sav}
SUFFIXES = (*TEXT_SUFFIXES, *WRITERS)


def write_scored(
    path: str | os.PathLike[str],
    metadata: FileMetadata,
    batches: Iterator[tuple[RawBatch, np.ndarray]],
    added: Sequence[AddedColumn],
    decimal: str = ".",
    text: Collection[str] = (),
) -> dict[str, str]:
    """Write the rows with the added columns, as `OutputRows` describes. The path "-" is CSV on standard output.

    Gives the new name of each added column whose name the file already had.
    """
    names = distinct([column.name for column in added], metadata.names)
    columns = [replace(column, name=name) for column, name in zip(added, names, strict=True)]
    rows = OutputRows(metadata, batches, columns, decimal if metadata.format == "csv" else ".", {*text, *names})
    if path == "-":
        write_delimited(sys.stdout.buffer, rows)
        sys.stdout.buffer.flush()
    else:
        _write_file(Path(path), rows)
    return {column.name: name for column, name in zip(added, names, strict=True) if column.name != name}


def _write_file(path: Path, rows: OutputRows) -> None:
    compression = COMPRESSIONS.get(path.suffix.lower())
    suffix = (path.with_suffix("") if compression else path).suffix.lower()
    if suffix not in (TEXT_SUFFIXES if compression else SUFFIXES):
        raise SettingError(f"Cannot write rows to {path}. End its name with one of {', '.join(SUFFIXES)}.")
    with whole_file(path) as draft:
        if suffix in WRITERS:
            WRITERS[suffix](draft, rows)
        else:
            with pa.output_stream(draft, compression=compression) as stream:
                write_delimited(stream, rows, "\t" if suffix == ".tsv" else None)
