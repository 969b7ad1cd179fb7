"""An SPSS data file. One that was read from SPSS keeps its whole dictionary."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chaid.errors import DataError
from chaid.io.metadata import ColumnMetadata
from chaid.io.sav.cases import Block, compressed, number_block, text_block
from chaid.io.sav.names import variable_names
from chaid.io.sav.system_file import SystemFile
from chaid.io.text import is_text
from chaid.io.writers.columns import OutputRows, plain

TEXT_BYTES = 32_767
SPSS_EPOCH = np.datetime64("1582-10-14", "us")
CHUNK_ELEMENTS = 1 << 20

Encoder = Callable[[np.ndarray], Block]  # of a column's values at some positions


def write_sav(path: Path, rows: OutputRows) -> None:
    metadata, tables = rows.metadata, []
    parts: list[tuple[SystemFile | None, np.ndarray]] = []  # with the positions of their rows
    files: dict[Path, SystemFile] = {}
    for batch, positions in rows.batches:
        if metadata.format != "sav" or batch.path is None:
            tables.append(batch.table)
        elif batch.path not in files:
            files[batch.path] = SystemFile(batch.path.read_bytes(), metadata.encoding)
        parts.append((files.get(batch.path or path), positions))
    file, *others = files.values() or [SystemFile.empty(metadata.label or "")]
    if any((other.variables, other.labels) != (file.variables, file.labels) for other in others):
        raise DataError("The SPSS files have different dictionaries, and one file has one. Score them one at a time.")

    width, names, own = len(file.variables), metadata.names, []
    if tables:
        table, names = pa.concat_tables(tables, promote_options="permissive"), variable_names(names)
        for name, valid in zip(metadata.names, names, strict=True):
            about = metadata.columns.get(name, ColumnMetadata())
            about = replace(about, label=about.label or (name if valid != name else None))
            encoded = plain(table[name]).combine_chunks().dictionary_encode(null_encoding="encode")
            encode = _add(file, valid, *_stored(name, encoded.dictionary, about, rows))
            own.append((encode, encoded.indices.to_numpy()))
    added = []
    for column, valid in zip(
        rows.added, variable_names([c.name for c in rows.added], names, file.encoding), strict=True
    ):
        values = column.values if column.codes is None else column.codes
        labels: dict[float | str, str] = {float(code): text for code, text in column.value_labels.items()}
        about = ColumnMetadata(column.label, column.measure, labels)
        added.append(_add(file, valid, *_stored(column.name, values, about, rows)))

    def cases() -> Iterator[bytes]:
        stored = {part: part.cases() for part in files.values()}
        done, step = 0, 8 * max(1, CHUNK_ELEMENTS // 8 // len(file.variables))
        for part, positions in parts:
            for start in range(0, len(positions), step):
                picks = positions[start : start + step]
                blocks = [stored[part].take(len(picks), width)] if part else []
                blocks += [encode(indices[done : done + len(picks)]) for encode, indices in own]
                yield compressed([*blocks, *(encode(picks) for encode in added)])
                done += len(picks)

    file.write(path, cases(), sum(len(positions) for _, positions in parts))


def _add(file: SystemFile, name: str, values: np.ndarray, about: ColumnMetadata) -> Encoder:
    if values.dtype != object:
        file.add(name, 0, about)
        return lambda picks: number_block(values[picks], file.bias, file.order)
    try:
        texts = np.array([text.encode(file.encoding) for text in values], object)
    except UnicodeEncodeError as error:
        raise DataError(
            f"The SPSS file's encoding, {file.encoding}, cannot hold {error.object!r} for {name}. "
            "Save the file in Unicode mode, or write to .xlsx or .parquet."
        ) from None
    if (width := max(map(len, [b" ", *texts]))) > TEXT_BYTES:
        raise DataError(f"Column {name!r} has text over SPSS's limit of {TEXT_BYTES:,} bytes. Write to .csv instead.")
    widths = file.add(name, width, about)
    return lambda picks: text_block(texts[picks], widths)


def _stored(name: str, given: pa.Array, about: ColumnMetadata, rows: OutputRows) -> tuple[np.ndarray, ColumnMetadata]:
    """A column's values as SPSS stores them, which is text or floats, and its dictionary entry."""
    column = plain(pa.chunked_array([given]))
    kind = column.type
    if numbers := rows.numbers(name, column):
        values, pattern = numbers[0].to_numpy(), _number_format(numbers[0].to_numpy(), pc.max(numbers[1]).as_py())
    elif is_text(kind):
        return column.fill_null("").to_numpy(), about
    elif pa.types.is_boolean(kind):
        values, pattern = column.cast(pa.float64()).to_numpy(), "F1.0"
        about = replace(about, labels={0.0: "FALSE", 1.0: "TRUE"}, measure="nominal")
    elif pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        values = (column.cast(pa.timestamp("us")).to_numpy() - SPSS_EPOCH) / np.timedelta64(1, "s")
        pattern = "DATETIME20" if (values % 86_400 > 0).any() else "SDATE10"
    elif pa.types.is_temporal(kind):
        elapsed = column.cast(pa.time64("us") if pa.types.is_time(kind) else pa.duration("us"), safe=False)
        values, pattern = elapsed.cast(pa.int64()).to_numpy() / 1e6, "TIME11"
    else:
        values = column.to_numpy()
        pattern = _number_format(values, 4 if (values[np.isfinite(values)] % 1).any() else 0)
    return values, replace(about, format=pattern)


def _number_format(values: np.ndarray, places: int) -> str:
    digits = len(f"{np.abs(values[np.isfinite(values)]).max(initial=0):.0f}")
    places = min(places, 16)
    return f"F{min(40, max(8, digits + places + 2))}.{places}"
