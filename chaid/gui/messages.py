"""The library's messages name Python's keywords and the command's options. The page names its own controls instead."""

import os
import re
from pathlib import Path

LAYOUT = {
    "sheet": "Sheet",
    "header_row": "Row of column names",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "day_first": "Order of dates",
}
CONTROLS = LAYOUT | {
    "net": "Measure",
    "where": "Base",
    "weight": "Weight",
    "frequency": "Frequency",
    "holdout": "Check the tree by",
    "max_leaf_nodes": "Segments",
    "min_samples_leaf": "Smallest segment",
    "max_depth": "Most levels",
    "max_branches": "Most branches in a split",
    "alpha_split": "Significance level",
}
PHRASES = {
    "give weight=False": "choose “No weight”",
    "weight=False": "“No weight”",
    "day_first=True": "“1 February”",
    "day_first=False": "“2 January”",
    "Change where": "Change the base",
    "numbers of identical cases (frequency=": "numbers of identical cases (under “Sample design”, frequency=",
    "count with net": "count under “Measure”",
    "give it as strata to use the design": "choose it under “Sample design”",
    "give it as cluster to use the design": "choose it under “Sample design”",
    "give it as weight to use it": "choose it under “Weight”",
    "load_study(path, source=...), or --source on the command line": "chaid open STUDY --source DATA",
    ", or draw a part of it with max_depth or root": "",
    " or less, or a node as root": " or less under Settings",
    "sample_weight (weight= in grow and Study, --weight in the command)": "“Weight”",
    ", or None for": ", or empty for",
}
OPTION = re.compile(r" \(--[^()]*\)|, --[a-z-]+(?=\))")
# A keyword with its value, or one that is no English word. In quotes it is the user's own text.
KEYWORD = re.compile(rf"(?<![\w'])(?:({'|'.join(CONTROLS)})=|([a-z]+(?:_[a-z]+)+)(?![\w'.]\w|[\w']))")


def in_page_terms(message: str, folder: Path) -> str:
    message = OPTION.sub("", message.replace(f"{folder}{os.sep}", ""))
    for phrase, own in PHRASES.items():
        message = message.replace(phrase, own)
    return KEYWORD.sub(_control, message)


def asks_for_layout(message: str) -> bool:
    """Whether the file could be read if the user said how it is laid out."""
    return any(f"{name}=" in message or f"--{name.replace('_', '-')}" in message for name in LAYOUT)


def _control(match: re.Match[str]) -> str:
    if match[1]:
        return f"“{CONTROLS[match[1]]}” = "
    return f"“{CONTROLS[match[2]]}”" if match[2] in CONTROLS else match[0]
