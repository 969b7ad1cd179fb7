"""CSV and Parquet files as a source, read by the same decisions as `read_table`."""
