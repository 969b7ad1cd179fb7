"""Columns in the types that the writers have in common."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from chaid.reading import Origin
from chaid.reading.columns import as_text, is_measurable, is_text


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """As text, floats, truth values, dates or times. What a float would change becomes text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if is_text(column.type):
        return column.cast(pa.large_string())
    if not is_measurable(column):
        return as_text(column)
    if pa.types.is_timestamp(column.type):
        return (pc.local_timestamp(column) if column.type.tz else column).cast(pa.timestamp("us"), safe=False)
    if pa.types.is_boolean(column.type) or pa.types.is_temporal(column.type):
        return column
    return column.cast(pa.string()).cast(pa.float64()) if column.type != pa.float64() else column


def written_numbers(column: pa.ChunkedArray, origin: Origin) -> tuple[pa.ChunkedArray, pa.ChunkedArray] | None:
    """A text file's column as numbers and their decimal places, if those two give back the text of every cell."""
    if origin.format != "csv" or not is_text(column.type):
        return None
    mark = origin.habits.likely_decimal
    text = pc.if_else(pc.equal(column, ""), None, column)
    is_number = pc.match_substring_regex(text, rf"^-?(0|[1-9]\d*)({re.escape(mark)}\d+)?$")
    if not pc.all(is_number).as_py() or pc.any(pc.match_substring_regex(text, r"[1-9](\D?\d){15}")).as_py():
        return None
    places = pc.binary_length(pc.replace_substring_regex(text, r"^-?\d+\D?", ""))
    return pc.replace_substring(text, mark, ".").cast(pa.float64()), places
