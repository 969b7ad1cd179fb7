"""Users' files in: the format readers give cells, and `values` decides what the cells mean."""

from chaid.reading.layout import Layout, find_layout
from chaid.reading.options import ReadOptions
from chaid.reading.raw import Origin, Raw
from chaid.reading.table import Batch, read_batches, read_table

__all__ = ["Batch", "Layout", "Origin", "Raw", "ReadOptions", "find_layout", "read_batches", "read_table"]
