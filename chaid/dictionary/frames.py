"""One view of pandas, Polars, Arrow and NumPy input: named columns, each read only when asked for."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from chaid.dictionary import survey
from chaid.dictionary.columns import Categories, Column, Numbers
from chaid.dictionary.few_texts import few_texts
from chaid.dictionary.notes import ColumnNotes, notes_of
from chaid.dictionary.origin import Origin
from chaid.dictionary.values import Kind, Value, plain
from chaid.errors import DataError, SettingError, listed, unknown
from chaid.io.names import Names, folded

CODES = "codes "
POLARS_ONLY = ("Object", "Int128", "UInt128")  # types that Arrow lacks


@dataclass(frozen=True)
class Frame:
    names: list[str]
    rows: int
    raw: Callable[[int], Any]  # the column at a position, as its library holds it
    named: bool = True  # False for an array, whose columns are called x0, x1, ...
    notes: Mapping[str, ColumnNotes] = field(default_factory=dict)
    origin: Origin | None = None  # where the columns are a file's raw cells, which are still to be read
    positions: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "positions", {name: position for position, name in enumerate(self.names)})
        if len(self.positions) < len(self.names):
            repeated = [name for name, count in Counter(self.names).items() if count > 1]
            raise DataError(f"More than one column is called {listed(repeated)}. Give each column its own name.")

    def column(self, name: str) -> Column:
        if (found := self.find(name)) is None:
            raise DataError(unknown("column", name, self.names))
        return as_column(self.raw(self.positions[found]), name)

    def find(self, name: str) -> str | None:
        """The column with this name, or else the only one that has it in another letter case or spacing."""
        return name if name in self.positions else self._spellings.find(name)

    def name_of(self, column: object) -> str:
        """The name of the column that a setting refers to: by name, by position, or by a label that only it has."""
        if str(column) in self.positions:
            return str(column)
        if isinstance(column, int | np.integer) and 0 <= column < len(self.names):
            return self.names[column]
        if (name := self._spellings.find(column) or self._by_label.get(folded(str(column)))) is None:
            raise SettingError(unknown("column", column, self.names))
        return name

    @cached_property
    def _by_label(self) -> dict[str, str | None]:
        """None for a label that several columns have."""
        wordings = {name: self.notes.get(name, {}).get("label") for name in self.names}
        names: dict[str, str | None] = {}
        for name, label in [*wordings.items(), *survey.short_labels(wordings).items()]:
            if label:
                names[folded(label)] = name if names.get(folded(label), name) == name else None
        return names

    @cached_property
    def _spellings(self) -> Names:
        return Names(self.names)

    def effort(self, names: Sequence[str]) -> int:
        """About how many simple steps it takes to encode these columns. A pandas categorical is coded already."""
        if self.rows < 20_000:  # Python's own work, which threads cannot share, outweighs that on the rows
            return 0
        raw = (self.raw(self.positions[name]) for name in names if name in self.positions)
        return int(self.rows * sum(0.1 if isinstance(column, pd.Categorical | Categories) else 10 for column in raw))

    def with_columns(self, columns: Mapping[str, Column]) -> "Frame":
        """They are added, or take the place of those with their names."""
        names = [*self.names, *(name for name in columns if name not in self.positions)]
        return replace(self, names=names, raw=partial(_own_or_other, columns, names, self.raw))

    def renamed(self, names: Sequence[str]) -> "Frame":
        return replace(self, names=list(names), named=True)


def _own_or_other(columns: Mapping[str, Column], names: list[str], other: Callable[[int], Any], at: int) -> Any:
    return columns[names[at]] if names[at] in columns else other(at)


class Named(NamedTuple):
    """A target or weight that is given as its values, and need not be a column of the frame."""

    name: str
    column: Column

    @classmethod
    def of(cls, values: Any, default: str) -> "Named":
        name = getattr(values, "name", None)
        name = name if isinstance(name, str) and name else default
        return cls(name, as_column(values, name))


def as_frame(data: Any) -> Frame:
    if isinstance(data, Frame):
        return data
    if isinstance(data, pd.DataFrame):
        return _pandas_frame(data)
    if hasattr(data, "toarray"):
        raise DataError("Sparse input is not supported. Pass the columns as they were before one-hot encoding.")
    if _is_polars(data, "LazyFrame"):
        data = data.collect()
    if _is_polars(data, "DataFrame"):
        return Frame(data.columns, data.height, data.to_series)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        table = pa.table(data)
        return Frame(table.column_names, table.num_rows, table.column)
    if isinstance(data, Mapping):  # one of the sparse formats is a dict
        is_one_row = all(np.ndim(values) == 0 for values in data.values())
        return _pandas_frame(pd.DataFrame([data] if is_one_row else data))
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        return _pandas_frame(pd.DataFrame(data))
    return _array_frame(data)


def _pandas_frame(data: pd.DataFrame) -> Frame:
    names = [str(name) for name in data.columns.tolist()]
    # pandas' own way to a column's array. The public one builds a Series, which would take a third of a small fit.
    return Frame(names, len(data), data._get_column_array, notes=notes_of(data))


def _array_frame(data: Any) -> Frame:
    array = as_array(data)
    if array.dtype.names:
        return Frame(list(array.dtype.names), len(array), lambda position: array[array.dtype.names[position]])  # type: ignore[index]
    if array.ndim != 2:
        raise DataError(
            f"Expected a table of rows and columns, but got a {type(data).__name__} of shape {array.shape}. "
            "Reshape your data: give one row as a dict or in a list of rows, and one column as a frame."
        )
    names = [f"x{position}" for position in range(array.shape[1])]
    return Frame(names, len(array), lambda position: array[:, position], named=False)


def as_array(data: Any) -> np.ndarray:
    """A list keeps each value's own type, and a masked array its mask."""
    if isinstance(data, np.ma.MaskedArray):
        return data
    return np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)


def _is_polars(data: object, type_name: str) -> bool:
    return "polars" in sys.modules and isinstance(data, getattr(sys.modules["polars"], type_name))


def as_column(data: Any, name: str) -> Column:
    """Bring one column of any library to numbers or categories, without making Python objects of its rows."""
    if isinstance(data, Column):
        return data
    if isinstance(data, np.ma.MaskedArray) and data.ndim == 1:
        data = pd.Series(data)  # which makes the masked values missing
    if isinstance(data, (pd.Series, pd.Index)):
        data = data.array
    if isinstance(data, pd.Categorical):
        return _categorical_column(data)
    if isinstance(data, pd.arrays.PeriodArray):
        data = data.to_timestamp()
    if isinstance(data, pd.arrays.IntervalArray):
        return _categorical_column(pd.Categorical(data, ordered=True))
    if isinstance(data, pd.arrays.DatetimeArray) and data.tz is not None:
        data = data.tz_convert(None)
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return _arrow_column(data, name)
    if isinstance(data, pd.arrays.ArrowExtensionArray | pd.arrays.IntegerArray | pd.arrays.FloatingArray):
        return _arrow_column(data.__arrow_array__(), name)
    if _is_polars(data, "Series"):
        if str(data.dtype) not in POLARS_ONLY:
            return _arrow_column(pa.chunked_array(data), name)
        data = data.to_list()
    array = as_array(data)
    if array.ndim != 1:
        raise DataError(f"{name!r} must be one column of values, but its shape is {array.shape}.")
    return _numpy_column(array, name)


def _categorical_column(data: pd.Categorical) -> Categories:
    kind = data.dtype
    levels = kind.categories.array
    is_arrow = isinstance(levels, pd.arrays.ArrowExtensionArray)  # whose own tolist is five times as slow
    if is_arrow:
        levels = levels.__arrow_array__().to_pylist()
    else:  # `tolist` would widen 4-byte floats
        levels = list(np.asarray(levels)) if kind.categories.dtype == np.float32 else kind.categories.tolist()
    column = Categories.of(levels, data.codes, declared=True, ordered=bool(kind.ordered))
    if isinstance(name := kind.categories.name, str) and name.startswith(CODES + "{"):
        column.stored = _stored_codes(name)
    return column


def codes_name(codes: Iterable[tuple[Value, Value]]) -> str:
    """A name for a pandas column's categories, which shows each label's code: `codes {"Never": 1, "Often": 2}`.

    So a label that a later wave has retyped is scored by its code, as it is from the file.
    """
    return CODES + json.dumps({label: plain(code)[1] for code, label in codes}, ensure_ascii=False)


@lru_cache(256)
def _stored_codes(name: str) -> dict[Value, Value]:
    return json.loads(name.removeprefix(CODES))


def _numpy_column(array: np.ndarray, name: str) -> Column:
    match array.dtype.kind:
        case "f" | "i" | "u":
            return Numbers(array.astype(array.dtype.newbyteorder("="), copy=False))
        case "b":
            return Categories([False, True], array.view(np.int8), "boolean")
        case "M" | "m":
            kind: Kind = "date" if array.dtype.kind == "M" else "duration"
            return Numbers(array.astype(f"{array.dtype.kind}8[us]").view(np.int64), kind, np.isnat(array))
        case "c":
            raise DataError(f"Complex data not supported, as in column {name!r}.")
        case "S" | "U" if array.size:
            # Arrow hashes the fixed-width bytes as they lie, ten times as fast as making an object of each.
            buffers = [None, pa.py_buffer(np.ascontiguousarray(array))]
            coded = pa.Array.from_buffers(pa.binary(array.itemsize), len(array), buffers).dictionary_encode()
            texts = np.frombuffer(coded.dictionary.buffers()[1], array.dtype, len(coded.dictionary)).tolist()
            return Categories.of(texts, np.asarray(coded.indices))
    codes, levels = _factorize_objects(np.ascontiguousarray(array, object))
    column = Categories.of(levels.tolist(), codes)
    if column.kind in ("text", "boolean"):
        return column
    numbers = np.array([*column.levels, 0])
    if numbers.dtype == object:  # integers beyond 64 bits
        numbers = numbers.astype(np.float64)
    return Numbers(numbers[codes], column.kind, codes < 0)


def _factorize_objects(array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(array) > 10_000 and len(set(map(id, array[:1000]))) < 500:
        # Most columns repeat a few objects. Their addresses hash far faster than their text, and without the GIL.
        repeats, addresses = pd.factorize(np.frombuffer(array, np.intp), size_hint=64)
        if len(addresses) < len(array) // 2:
            objects = np.empty(len(addresses), np.intp)
            objects[repeats] = np.arange(len(array))
            codes, levels = _factorize_objects(array[objects])
            return codes[repeats], levels
    try:
        return pd.factorize(array, size_hint=64)
    except TypeError:  # lists and the like cannot be hashed, but their text can
        return pd.factorize(np.where(pd.isna(array), None, np.frompyfunc(str, 1, 1)(array)))


def _arrow_column(array: pa.Array | pa.ChunkedArray, name: str) -> Column:
    kind = array.type
    if pa.types.is_time(kind):
        return _arrow_column(array.cast(pa.time64("us"), safe=False).cast(pa.int64()).cast(pa.duration("us")), name)
    if len(array) == 0 and pa.types.is_dictionary(kind):  # Arrow cannot join no chunks of every type
        return Categories([], np.empty(0, np.int8), "text", kind.ordered, kind.ordered)
    if pa.types.is_integer(kind):
        if array.null_count == 0:
            return Numbers(array.to_numpy(zero_copy_only=False))
        return Numbers(np.asarray(array.fill_null(0)), missing=np.asarray(array.is_null()))
    if pa.types.is_decimal(kind):
        if kind.scale == 0:  # a warehouse's whole numbers, which may be codes too long for a float
            with suppress(pa.ArrowInvalid):
                return _arrow_column(array.cast(pa.int64()), name)
        # Arrow's direct cast can land a last digit away from the float that the same digits give anywhere else.
        return _arrow_column(array.cast(pa.string()).cast(pa.float64()), name)
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)
    if not (is_text or pa.types.is_dictionary(kind) or (pa.types.is_boolean(kind) and array.null_count)):
        return _numpy_column(array.to_numpy(zero_copy_only=False), name)
    if (column := few_texts(array)) is not None:
        return column
    chunks = array.chunks if isinstance(array, pa.ChunkedArray) and pa.types.is_dictionary(kind) else []
    if len(chunks) > 1 and any(chunk.dictionary.null_count for chunk in chunks):  # Arrow cannot join such chunks
        return _arrow_column(array.cast(kind.value_type), name)
    coded = array.dictionary_encode()
    if isinstance(coded, pa.ChunkedArray):
        coded = coded.chunk(0) if coded.num_chunks == 1 else coded.combine_chunks()
    indices = coded.indices if pa.types.is_signed_integer(coded.type.index_type) else coded.indices.cast(pa.int32())
    codes = np.asarray(indices.fill_null(-1) if indices.null_count else indices)
    is_narrow = coded.dictionary.type == pa.float32()
    levels = list(np.asarray(coded.dictionary)) if is_narrow else coded.dictionary.to_pylist()
    is_level = np.asarray(coded.dictionary.is_null(nan_is_null=True)) == 0
    if not is_level.all():
        codes = np.append(np.where(is_level, np.cumsum(is_level) - 1, -1), -1)[codes]
        levels = [level for level, keep in zip(levels, is_level, strict=True) if keep]
    # An unordered dictionary lists its values as they first appeared, which is no order of the user's.
    return Categories.of(levels, codes, declared=coded.type.ordered, ordered=coded.type.ordered)
