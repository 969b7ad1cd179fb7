"""Where the table starts in a sheet or a text file, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from chaid.errors import DataError, counted, cut_short, listed
from chaid.io.header_rows import Head, Rows
from chaid.io.platforms import words
from chaid.io.text import looks_like_data

MAX_COLUMNS = 100_000
HEAD_ROWS = 200  # the rows that are looked at
TITLE_ROWS = 20
_UNNAMED = re.compile(r"Unnamed: \d+|\.\.\.\d+")  # a blank heading, once pandas or R has saved the file


@dataclass
class Header:
    row: int  # that of the names, counted from 0; -1 where there is none
    first_data_row: int
    cells: list[str]  # that row as the file has it
    names: list[str]
    labels: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    platform: str | None = None
    others: Rows = ()  # the header's further rows, as the file has them
    questions: dict[str, dict[str, str]] = field(default_factory=dict)  # as in `FileMetadata`


def find_header(rows: Rows, file: str, header_row: int | None = None) -> Header:
    """Find the header among a file's first rows. `header_row` counts from 1, and 0 says that there is none."""
    filled = {at: used for at, row in enumerate(rows) if (used := [i for i, cell in enumerate(row) if cell.strip()])}
    if not filled:
        raise DataError(f"There is nothing to read: {file} is empty.")
    if header_row and header_row - 1 not in filled:
        raise DataError(f"Row {header_row} of {file} is empty, so it cannot be the header.")
    if (width := max(len(rows[at]) for at in filled)) > MAX_COLUMNS:
        raise DataError(f"{file} has {width:,} columns, and the most that can be read is {MAX_COLUMNS:,}.")
    at = header_row - 1 if header_row else _below_titles(rows, filled)
    if header_row == 0:
        return Header(-1, at, [""] * width, column_names([""] * width))
    positions = list(filled)
    start = positions.index(at)
    head, above = (
        Head(rows, positions[start:]),
        Head(rows, positions[start - 1 :]) if start and not header_row else None,
    )
    if above and above.is_surveymonkey():  # its row of questions can be as sparse as a title
        head = above
    if head.is_surveymonkey():
        header = _questions_and_answers(head)
    elif count := head.qualtrics_rows():
        header = _names_and_wording(head, count, "Qualtrics")
    elif header_row:
        header = _plain(head)
    elif above and at - 1 in filled and above.has_group_headings():
        head, header = above, _groups_and_names(above)
    elif head.has_group_headings():
        header = _groups_and_names(head)
    elif head.has_wording():
        header = _names_and_wording(head, 1)
    elif head.is_data():
        raise DataError(
            f"{file} seems to have no header: its first row, {listed(head.top, 5)}, looks like the others. Give "
            "header_row=0 (--header-row 0) to call the columns column_1, column_2 and so on, or "
            f"header_row={at + 1} if those are their names."
        )
    else:
        header = _plain(head)
    if titles := sum(row < head.positions[0] for row in filled):
        header.remarks.insert(0, f"{counted(titles, 'row')} above the header skipped.")
    return header


def _below_titles(rows: Rows, filled: dict[int, list[int]]) -> int:
    """The first row that is about as wide as the table."""
    upper_quartile = len(filled) * 3 // 4
    usual_count = sorted(len(used) for used in filled.values())[upper_quartile]
    usual_end = sorted(used[-1] for used in filled.values())[upper_quartile]

    def is_title(at: int) -> bool:
        used, cells = filled[at], rows[at]
        if cells[0].startswith("# ") and usual_count > 1:
            return True
        is_key_and_value = used[-1] <= 1 < usual_end
        return is_key_and_value or (len(used) * 2 <= usual_count and used != [usual_end])

    first = min(filled)
    found = next((at for at in filled if not is_title(at)), first)
    # A wide note is narrower still than the names, which a blank row sets off from it.
    positions = list(filled)
    for start, at in enumerate(positions[1:TITLE_ROWS]):
        is_wider = at > found and len(filled[at]) > max(len(filled[row]) for row in positions[: start + 1])
        if is_wider and at - 1 not in filled and at + 1 in filled and Head(rows, positions[start:]).has_names_second():
            return at
    above = max((at for at in filled if at < found), default=found)
    # A narrow row straight above numbers is a header that lacks some names, not a title.
    if above == found - 1 and len(filled[above]) > 1 and any(map(looks_like_data, rows[found])):
        return above
    return found


def _plain(head: Head) -> Header:
    return _named(head, 0, 1, head.top)


def _named(head: Head, row: int, height: int, wanted: Sequence[str]) -> Header:
    """A header of `height` rows, of which `row` has the names."""
    rows = [[*cells, *[""] * (len(wanted) - len(cells))][: len(wanted)] for cells in head.rows[:height]]
    header = Header(head.positions[row], head.positions[height - 1] + 1, rows.pop(row), column_names(wanted))
    header.others = rows
    if renamed := [new for old, new in zip(wanted, header.names, strict=True) if _tidy(old) not in ("", new)]:
        shown = [name if len(name) < 50 else f"…{name[-40:]}" for name in renamed]
        header.remarks.append(f"Repeated column names were numbered: {cut_short(shown, 3)}.")
    return header


def _names_and_wording(head: Head, count: int, platform: str | None = None) -> Header:
    """`count` more rows belong to the header. The first of them, or else the top row, has each question's wording."""
    row, names, wordings = 0, head.top, head.second[: len(head.top)]
    if not platform and not any(" " in cell for cell in wordings):
        row, names, wordings = 1, wordings, names
    header = _named(head, row, 1 + count, names)
    header.platform = platform
    if count == 2 or not head.has_import_ids(1):
        header.labels = {name: _tidy(cell) for name, cell in zip(header.names, wordings, strict=False) if cell}
    header.remarks.append(
        f"The {count + 1} header rows of a Qualtrics export were read as names and labels."
        if platform
        else "The two header rows were read as names and labels."
    )
    return header


def _groups_and_names(head: Head) -> Header:
    """A name takes its group's heading where it would otherwise be blank or repeated."""
    groups, own = _spread(head.top, len(head.second)), [_tidy(cell) for cell in head.second]
    uses, sizes = Counter(own), Counter(groups)
    full = [" - ".join(filter(None, dict.fromkeys(pair))) for pair in zip(groups, own, strict=True)]
    wanted = [
        whole if name and uses[name] > 1 else name or heading
        for name, whole, heading in zip(own, full, head.padded_top(), strict=True)
    ]
    header = _named(head, 1, 2, wanted)
    header.labels = {
        name: whole for name, whole, group in zip(header.names, full, groups, strict=True) if group and sizes[group] > 1
    }
    header.remarks.append("The row of group headings above the column names was read as part of their labels.")
    return header


def _questions_and_answers(head: Head) -> Header:
    """SurveyMonkey writes each question once, and under it "Response", the items of a grid or the answers."""
    top = ["" if _UNNAMED.fullmatch(cell) else cell for cell in head.padded_top()]
    stems = _spread(top, len(top))
    items = [
        "" if cell.lower() in words("response") or _tidy(cell) == stem else _tidy(cell)
        for stem, cell in zip(stems, head.second, strict=True)
    ]
    wanted = [
        f"{stem} - {item}" if stem and item else item or heading
        for stem, item, heading in zip(stems, items, top, strict=True)
    ]
    header = _named(head, 0, 2, wanted)
    header.platform = "SurveyMonkey"
    for stem, columns in groupby(range(len(items)), stems.__getitem__):
        if (answers := head.single_choice(list(columns))) and stem and stem not in [*header.names, *header.questions]:
            header.questions[stem] = {header.names[at]: items[at] for at in answers}
    header.remarks.append("The 2 header rows of a SurveyMonkey export were read as questions and their items.")
    if header.questions:
        header.remarks.append(
            f"The columns for each answer were joined into one for {counted(len(header.questions), 'question')}."
        )
    return header


def _spread(headings: Sequence[str], width: int) -> list[str]:
    """Each heading over the blanks to its right, as in a merged cell."""
    padded = [*map(_tidy, headings), *[""] * (width - len(headings))]
    for at in range(1, len(padded)):
        padded[at] = padded[at] or padded[at - 1]
    return padded


def column_names(cells: Sequence[str]) -> list[str]:
    """Names without padding, blanks or repeats. A name that is already distinct stays."""
    wanted = [_tidy(cell) for cell in cells]
    taken = set(wanted)
    uses: dict[str, int] = {}
    names = []
    for position, name in enumerate(wanted, 1):
        stem = name or f"column_{position}"
        if not name or name in uses:
            name = stem
            while name in taken:
                uses[stem] = uses.get(stem, 1) + 1
                name = f"{stem}_{uses[stem]}"
            taken.add(name)
        uses.setdefault(name, 1)
        names.append(name)
    return names


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.replace("\ufeff", "").split()))
