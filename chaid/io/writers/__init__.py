"""Write a file's own rows with columns added, as CSV, Parquet, Excel or SPSS data."""

from chaid.io.writers.columns import AddedColumn
from chaid.io.writers.output import write_scored

__all__ = ["AddedColumn", "write_scored"]
