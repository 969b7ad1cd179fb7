"""A ranking and a study's figures as plain text."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich.cells import cell_len

from chaid.tree.wording import number_text

if TYPE_CHECKING:
    from chaid.study.study import Study

# A heading, and how a value is written. A column of words has None, and is set to the left.
Columns = Mapping[str, tuple[str, Callable[[Any], str] | None]]

PERCENT, WHOLE = "{:.1%}".format, "{:,.0f}".format

SEGMENTS: Columns = {
    "node": ("Node", str),
    "n": ("n", WHOLE),
    "share": ("Share", PERCENT),
    "response": ("Response", PERCENT),
    "mean": ("Mean", number_text),
    "index": ("Index", WHOLE),
    "holdout_response": ("In hold-out", PERCENT),
    "holdout_mean": ("In hold-out", number_text),
    "profit": ("Profit", "{:,.2f}".format),
    "name": ("Segment", None),
}
RISK: Columns = {
    "sample": ("Sample", None),
    "n": ("n", WHOLE),
    "risk": ("Risk", number_text),
    "std_error": ("Standard error", number_text),
    "baseline": ("With no tree", number_text),
    "auc": ("AUC", "{:.3f}".format),
    "r_squared": ("R²", "{:.3f}".format),
}


def study_text(study: "Study") -> str:
    about = study.tree.target.variable.title + ("" if study.focus is None else f" = {study.focus}")
    segments = _aligned(study.segments(), SEGMENTS)
    return f"Segments by {about}, on training rows\n{segments}\n\n{_aligned(study.risk(), RISK)}"


def ranking_text(ranking: pd.DataFrame) -> str:
    about = ranking.attrs
    columns: Columns = {
        "predictor": ("Predictor", None),
        "statistic": (about["symbol"], "{:,.2f}".format),
        "df": ("df", "{:.4g}".format),
        "p_value": ("p", _p),
        "p_adjusted": ("Adjusted p", _p),
        "cramers_v": (about["measure"], "{:.3f}".format),
        "strength": ("Strength", None),
    }
    table = _aligned(ranking[ranking["statistic"].notna()], columns)
    notes = [f"{name}: {said}" for column in ("caution", "note") for name, said in ranking[column].dropna().items()]
    return "\n".join([f"Predictors of {about['target']}, best first", table, "", *about["notes"], *notes]).rstrip()


def _p(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _aligned(table: pd.DataFrame, columns: Columns) -> str:
    """Those of the columns that the table has."""
    table, padded = table.reset_index(), []
    for name, (heading, write) in columns.items():
        if name in table:
            cells = [heading, *("" if pd.isna(value) else (write or str)(value) for value in table[name])]
            width = max(map(cell_len, cells))
            gaps = [" " * (width - cell_len(cell)) for cell in cells]
            padded.append([gap + cell if write else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))
