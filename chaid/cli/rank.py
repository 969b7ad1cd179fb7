"""`chaid rank`."""

import pandas as pd

from chaid.association import plot_ranking, rank_predictors
from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.outputs import checked_outputs, write_each
from chaid.cli.sources import inputs_of, require_target, source_of
from chaid.deliverables import suffix_of, write_csv
from chaid.io.atomic import whole_file, write_text
from chaid.presentation.formats import HUNDREDTHS, P_VALUE, THOUSANDTHS, Format
from chaid.reports.blocks import Column, Table
from chaid.reports.text import table_text

FILES = (".csv", ".txt", ".svg", ".png", ".pdf")


def run(data: str, out: tuple[str, ...], **groups: Values) -> None:
    source, keywords = source_of(data), {name: value for group in groups.values() for name, value in group.items()}
    require_target(keywords)
    outputs = checked_outputs(out, FILES, inputs_of(source, keywords))
    with console.progress(f"Reading {data}"):
        table = rank_predictors(source, keywords.pop("target"), **keywords)
    text = ranking_text(table)
    console.show(text)

    def write(path: str) -> None:
        if suffix_of(path) == ".csv":
            write_csv(table, path)
        elif suffix_of(path) == ".txt":
            write_text(path, text + "\n")
        else:
            with whole_file(path) as draft:
                plot_ranking(table).savefig(draft, format=suffix_of(path)[1:], dpi=200)

    write_each(outputs, write)


def ranking_text(ranking: pd.DataFrame) -> str:
    about = ranking.attrs
    columns = [
        Column("predictor", "Predictor"),
        Column("statistic", about["symbol"], HUNDREDTHS),
        Column("df", "df", Format("General", ".4g")),
        Column("p_value", "p", P_VALUE),
        Column("p_adjusted", "Adjusted p", P_VALUE),
        Column("cramers_v", about["measure"], THOUSANDTHS),
        Column("strength", "Strength"),
    ]
    tested = ranking[ranking["statistic"].notna()]
    if (labels := [about["labels"][name] for name in tested.index]) != list(tested.index):
        columns.append(Column("label", "Label"))
    table = Table.of(f"Predictors of {about['target']}, best first", tested.assign(label=labels), columns)
    notes = [f"{name}: {said}" for column in ("caution", "note") for name, said in ranking[column].dropna().items()]
    return "\n".join([table_text(table), "", *about["notes"], *notes]).rstrip()
