"""What the reader hands over: a file's own cells, and what the file says about them."""

from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chaid.io.header import Header

LABELLED_FORMATS = ("sav", "por", "dta", "sas7bdat", "xpt")


@dataclass
class ColumnMetadata:
    """A variable of an SPSS, Stata or SAS file, or the question that an export puts under a column's name."""

    label: str | None = None
    measure: str = "unknown"  # or nominal, ordinal, scale
    labels: dict[float | str, str] = field(default_factory=dict)
    missing_codes: list[float | str] = field(default_factory=list)
    missing_ranges: list[tuple[float, float]] = field(default_factory=list)
    format: str | None = None  # to write a number with, such as SPSS's F8.2


@dataclass
class ResponseSet:
    """SPSS's multiple response set: the columns that hold the answers to one question."""

    name: str
    label: str | None
    columns: list[str]


@dataclass
class FileMetadata:
    """The file that rows came from, as far as is needed to interpret them and to write them back."""

    format: str  # csv, excel, parquet, or one of LABELLED_FORMATS
    names: list[str]  # distinct and never blank
    header: list[str]  # as the file has them
    separator: str | None = None
    encoding: str | None = None
    columns: dict[str, ColumnMetadata] = field(default_factory=dict)
    label: str | None = None
    weight: str | None = None  # the variable that a .sav file is weighted by
    response_sets: list[ResponseSet] = field(default_factory=list)
    layout: Header | None = None  # where the table starts in a text file or a sheet
    # Single choices that have a column for each answer: {question: {column: answer}}.
    questions: dict[str, dict[str, str]] = field(default_factory=dict)
    sheet: str | None = None
    sample: list[list[str]] = field(default_factory=list)  # the text cells of the first rows, which show the locale
    path: Path | None = None  # the first file, or its unpacked copy for as long as the reader is open
    remarks: list[str] = field(default_factory=list)

    @property
    def is_sheet(self) -> bool:
        """Whether the cells were typed or printed, so that text may stand for a number or a date."""
        return self.format in ("csv", "excel")

    @property
    def is_labelled(self) -> bool:
        return self.format in LABELLED_FORMATS


class ErrorText(str):
    """A workbook's error cell, such as #DIV/0!."""


class RowKind(IntEnum):
    """Only data is counted. Up to PREVIEW, a row may be a case, and is scored."""

    DATA = 0
    EMPTY = 1
    PREVIEW = 2  # or a test, or spam
    HEADER = 3  # a repeat of the names
    UNITS = 4
    TOTALS = 5
    NOTES = 6
    LAYOUT = 7  # a repeat of another header row, or a gap above totals or notes


@dataclass
class RawBatch:
    """Rows as the file has them."""

    table: pa.Table
    metadata: FileMetadata
    # An Arrow column has one type and no errors, so a sheet's column that needs more has its own cells here too.
    mixed: dict[str, list[Any]] = field(default_factory=dict)
    kinds: np.ndarray | None = None  # each row's `RowKind`; None if all are data
    path: Path | None = None  # the file that these rows are from, or its unpacked copy

    @property
    def is_data(self) -> np.ndarray | None:
        return None if self.kinds is None else self.kinds == RowKind.DATA

    @property
    def cells(self) -> pa.Table:
        """The columns that a model looks up: the file's own, and each question that is spread over several."""
        table, present = self.table, set(self.table.column_names)
        for question, answers in self.metadata.questions.items():
            if present.issuperset(answers):  # and not joined already
                table = table.append_column(question, _ticked_answers(table, answers))
        return table


def _ticked_answers(table: pa.Table, answers: dict[str, str]) -> pa.ChunkedArray:
    """Each row's answer. Where several are ticked, semicolons stand between them."""
    joined = pa.chunked_array([pa.repeat("", len(table))], pa.string())
    for name, answer in answers.items():
        is_ticked = pc.not_equal(pc.utf8_trim_whitespace(table[name].cast(pa.string())), "").fill_null(False)
        joined = pc.if_else(is_ticked, pc.binary_join_element_wise(joined, answer, ";"), joined)
    return pc.utf8_slice_codeunits(joined, 1)
