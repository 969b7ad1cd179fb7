from chaid.dictionary.files.table import read_table  # noqa: F401
