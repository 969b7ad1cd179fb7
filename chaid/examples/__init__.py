"""Tables to try chaid on. README.md in this folder gives their sources and licences."""

from pathlib import Path

import pandas as pd

from chaid.dictionary.files.table import read_table
from chaid.errors import SettingError, unknown

EXAMPLES = ("churn", "airline", "buy_computer", "survey")


def example_path(name: str) -> Path:
    """The file of an example, to pass wherever a path is taken."""
    if name not in EXAMPLES:
        raise SettingError(unknown("example", name, EXAMPLES))
    return Path(__file__).with_name("survey.sav" if name == "survey" else f"{name}.csv")


def load_example(name: str = "churn") -> pd.DataFrame:
    """A table that ships with chaid.

    Args:
        name: "churn" (7,043 telecom customers), "survey" (a weighted poll of 5,836 US citizens, with its labels),
            "airline" or "buy_computer".
    """
    return read_table(example_path(name))
