"""`chaid rank`."""

import math

import pandas as pd

from chaid.association import plot_ranking, rank_sample
from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.outputs import checked_outputs, suffix_of, write_csv
from chaid.cli.sources import as_source, data_paths, require_target
from chaid.settings import Settings
from chaid.sources import open_sample
from chaid.writing import whole_file, write_text

FILES = (".csv", ".txt", ".svg", ".png", ".pdf")


def run(
    data: str, out: list[str] | None, columns: Values, scales: Values, ranking: Values, reading: Values, engine: Values
) -> None:
    require_target(columns)
    paths = data_paths(data)
    outputs = checked_outputs(out, FILES, paths)
    settings = Settings.of(scales | {name: value for name, value in ranking.items() if name == "test"})
    with console.progress(f"Reading {data}") as say:
        sample = open_sample(as_source(paths), settings=settings, **columns, **reading, **engine)
        say("Testing the predictors")
        table = rank_sample(sample, **ranking)
    text = ranking_text(table)
    console.show(text)
    for path in outputs:
        if suffix_of(path) == ".csv":
            write_csv(table, path)
        elif suffix_of(path) == ".txt":
            write_text(path, text + "\n")
        else:
            with whole_file(path) as draft:
                plot_ranking(table).savefig(draft, format=suffix_of(path)[1:], dpi=200)
        console.tell(f"Wrote {path}")


def ranking_text(ranking: pd.DataFrame) -> str:
    about = ranking.attrs
    tested = ranking[ranking["statistic"].notna()]
    lines = [["Predictor", about["symbol"], "df", "p", "Adjusted p", about["measure"], "Strength"]]
    for name, row in tested.iterrows():
        figures = [f"{row['statistic']:,.2f}", f"{row['df']:.4g}", _p(row["p_value"]), _p(row["p_adjusted"])]
        lines.append([str(name), *figures, f"{row['cramers_v']:.3f}", str(row["strength"])])
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    rows = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), strength])
        for name, *figures, strength in lines
    ]
    notes = [f"{name}: {said}" for column in ("caution", "note") for name, said in ranking[column].dropna().items()]
    return "\n".join([f"Predictors of {about['target']}, best first", "", *rows, "", *about["notes"], *notes]).rstrip()


def _p(p: float) -> str:
    return "" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"
