"""SPSS, Stata and SAS files, as stored codes with the file's own dictionary."""

import re
import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from chaid.errors import DataError
from chaid.io.files import LocalFile
from chaid.io.header import column_names
from chaid.io.metadata import ColumnMetadata, FileMetadata, ResponseSet
from chaid.io.options import ReadOptions
from chaid.io.readers.part import LoadedPart
from chaid.io.sav.system_file import SystemFile

READERS: dict[str, tuple[Any, str]] = {
    "sav": (pyreadstat.read_sav, "SPSS"),
    "por": (pyreadstat.read_por, "SPSS"),
    "dta": (pyreadstat.read_dta, "Stata"),
    "sas7bdat": (pyreadstat.read_sas7bdat, "SAS"),
    "xpt": (pyreadstat.read_xport, "SAS"),
}
LARGE_BYTES = 1 << 20
DAY = 86_400
SAS_DAYS = "DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|JULIAN|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]|NLDATE"
SAS_DAYS += "|YEAR|QTRR?|MONTH|MONNAME|WEEKDAY|DOWNAME"  # these show a part of the date that is stored
# By program: a display format, the moment counted from (none for a duration), and the seconds or months in one unit.
CLOCKS: dict[str, list[tuple[str, str | None, float, int]]] = {
    "SPSS": [
        (r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*$", "1582-10-14", 1, 0),
        (r"[DM]?TIME[\d.]*$", None, 1, 0),
    ],
    "Stata": [
        (r"%-?t?d", "1960-01-01", DAY, 0),
        (r"%-?t[cC]", "1960-01-01", 0.001, 0),
        (r"%-?tw", "1960-01-01", 7 * DAY, 12),  # 52 weeks in each year, from 1 January
        (r"%-?tm", "1960-01-01", 0, 1),
        (r"%-?tq", "1960-01-01", 0, 3),
        (r"%-?th", "1960-01-01", 0, 6),
    ],
    "SAS": [
        (rf"({SAS_DAYS}|([BE]|IS)8601DA)[\d.]*$", "1960-01-01", DAY, 0),
        (r"(DATETIME|DATEAMPM|DTDATE|MDYAMPM|NLDATM|([BE]|IS)8601D[TNZ])[\d.]*$", "1960-01-01", 1, 0),
        (r"(TIME|TIMEAMPM|TOD|HHMM|MMSS|([BE]|IS)8601TM)[\d.]*$", None, 1, 0),
    ],
}


def read_labelled(file: LocalFile, options: ReadOptions) -> LoadedPart:
    program = READERS[file.format][1]
    try:
        data, meta, weight = _read_sav(file, options) if file.format == "sav" else (*_read(file, options), None)
        stored, names = meta.column_names, column_names([name or "" for name in meta.column_names])
        table = pa.table([_array(data[name], meta, name, program) for name in stored], names=names)
        columns = {new: _column(meta, old, program) for old, new in zip(stored, names, strict=True)}
    except Exception as error:  # pyreadstat passes on whatever a damaged file provokes
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise DataError(
                f"{file.name} has text that is not in {options.encoding or 'the encoding that it declares'}. "
                "Name the right one, as in encoding='cp1252' (--encoding cp1252)."
            ) from error
        raise file.damaged(f"{program} data", error) from error
    if not names:
        raise file.damaged(f"{program} data", "it has no variables")
    metadata = FileMetadata(file.format, names, list(names), columns=columns, label=meta.file_label, weight=weight)
    metadata.response_sets = [
        ResponseSet(name, entry["label"] or None, entry["variable_list"]) for name, entry in meta.mr_sets.items()
    ]
    return LoadedPart(file, metadata, table)


def _read(file: LocalFile, options: ReadOptions, **settings: Any) -> tuple[Any, Any]:
    if file.format != "por":
        settings["encoding"] = options.encoding
    with warnings.catch_warnings(), file.path.open("rb") as stream:
        warnings.simplefilter("ignore", pd.errors.PerformanceWarning)
        # pyreadstat's own conversion of times would wrap durations at 24 hours.
        return READERS[file.format][0](stream, disable_datetime_conversion=True, **settings)


def _read_sav(file: LocalFile, options: ReadOptions) -> tuple[Any, Any, str | None]:
    """User-missing values keep their codes. Stata's and SAS's .a to .z are no numbers, and become plain missing."""
    is_large = file.path.stat().st_size > LARGE_BYTES
    data, meta = _read(file, options, user_missing=True, metadataonly=is_large)
    numeric = [name for name, kind in meta.readstat_variable_types.items() if kind != "string"]
    text = [name for name, kind in meta.readstat_variable_types.items() if kind == "string"]
    system = SystemFile(file.path.read_bytes())
    if is_large:  # pyreadstat still checks each case, and decodes the text
        data, _ = _read(file, options, user_missing=True, usecols=text or numeric[:1])
        data = dict(data.items()) | dict(zip(numeric, system.numbers(len(data)), strict=True))
    return data, meta, system.weight_among(numeric)


def _column(meta: Any, name: str, program: str) -> ColumnMetadata:
    column = ColumnMetadata(meta.column_names_to_labels.get(name), meta.variable_measure.get(name, "unknown"))
    for code, label in meta.variable_value_labels.get(name, {}).items():
        if program == "Stata" and isinstance(code, str):
            column.missing_codes += [f".{code}", label]
        else:
            column.labels[code if isinstance(code, str) else float(code)] = label
    for span in meta.missing_ranges.get(name, ()):
        if span["lo"] == span["hi"]:
            column.missing_codes.append(span["lo"])
        else:  # LOWEST and HIGHEST become the largest floats, since JSON has no infinity
            column.missing_ranges.append((max(-sys.float_info.max, span["lo"]), min(sys.float_info.max, span["hi"])))
    return column


def _array(cells: pd.Series | np.ndarray, meta: Any, name: str, program: str) -> pa.Array:
    stored_as = meta.readstat_variable_types[name]
    if stored_as == "string":
        return pa.array(np.asarray(cells, object), pa.string(), from_pandas=True)
    numbers = pa.array(np.asarray(cells, float), from_pandas=True)
    if stored_as == "float":  # Stata's 4-byte 0.1 is the 0.1 of the same data as CSV
        numbers = numbers.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    for pattern, *clock in CLOCKS[program]:
        if re.match(pattern, meta.original_variable_types.get(name) or ""):
            return pa.array(_times(numbers.to_numpy(zero_copy_only=False), *clock), from_pandas=True)  # type: ignore[arg-type]
    return numbers


def _times(counts: np.ndarray, epoch: str | None, seconds: float, months: int) -> np.ndarray:
    counts = np.where(np.abs(counts) < 1e12 / (seconds or months * 31 * DAY), counts, np.nan)
    start = np.timedelta64(0, "us") if epoch is None else np.datetime64(epoch, "us")
    if months:
        periods, counts = np.divmod(counts, 52 if seconds else 1)
        start = (start.astype("M8[M]") + (periods * months).astype("m8[M]")).astype("M8[us]")
    return start + np.round(counts * seconds * 1000).astype("m8[ms]")
