"""The segments against other questions: crosstabs, means, and the answers that mark each segment.

Over many columns, the shares of one or two cases would be their rows. So those of a tiny base are left blank.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from chaid.dictionary.values import joined
from chaid.dictionary.variable import Variable
from chaid.evaluation.analysis import Analysis
from chaid.evaluation.categories import LEAST_CASES, OTHERS
from chaid.evaluation.means import has_mean
from chaid.limits import LOW_BASE
from chaid.presentation.formats import COUNT, WHOLE_PERCENT, Format
from chaid.presentation.nodes import TreeDescription
from chaid.reports.blocks import Column, Figure, Group, Row, Table, Trait, cell
from chaid.reports.segments import ARROWS, LOW_MARK, NUMBERED, low_base_note, row_labels
from chaid.tree.wording import abridged, box_text, in_quotes, isolated, plain_title, titled

MOST_TRAITS = 5
LONGEST_WORDING = 500  # characters
LEAST_Z, LEAST_GAP = 3.0, 0.05  # a trait must be beyond chance, among many looks, and large enough to matter
LEAST_OTHERS = 0.005  # the row of the answers too rare to name is left out where it would read 0%
BLANKS = f" Figures from fewer than {LEAST_CASES} cases are left out."


class Question(NamedTuple):
    """One column's crosstab. The arrays of two dimensions are by answer and segment."""

    variable: Variable
    answers: list[str]
    overall: np.ndarray
    shares: np.ndarray
    z: np.ndarray
    differs: np.ndarray
    bases: np.ndarray
    is_asked_for: bool  # by `profile=`
    is_in_tree: bool

    @property
    def strength(self) -> float:
        """How far the segments differ on it."""
        return float(np.nansum(self.z**2)) / len(self.answers) ** 0.5


def questions(analysis: Analysis) -> list[Question]:
    """Those that the analyst asked for, then from the most telling down, then those that define the segments."""
    count, tree = len(analysis.members), analysis.tree
    if count == 1 or (crosstab := analysis.crosstab()).cells.empty:
        return []
    cells, variables = crosstab.cells, {variable.name: variable for variable in analysis.profiled}
    overall, shares, z, differs = (cells[k].to_numpy().reshape(-1, count) for k in ("overall", "share", "z", "differs"))
    columns, answers = (cells.index.get_level_values(level)[::count].tolist() for level in ("column", "category"))
    used, found = {variable.name for variable in tree.routes.variables}, []
    spans = groupby(range(len(columns)), columns.__getitem__)
    for (name, span), bases in zip(spans, crosstab.bases["n"].to_numpy().reshape(-1, count), strict=True):
        rows, variable = list(span), variables[name]
        shown = np.where(bases < LEAST_CASES, np.nan, shares[rows])
        roles = bool({name, variable.column} & set(analysis.options.profile)), name in used
        own = [answers[row] for row in rows]
        found.append(Question(variable, own, overall[rows, 0], shown, z[rows], differs[rows], bases, *roles))
    return sorted(found, key=lambda q: (0, 0) if q.is_asked_for else (1 + q.is_in_tree, -q.strength))


def crosstab_title(shown: Sequence[Question]) -> str:
    telling = [question for question in shown if (np.abs(question.z) >= LEAST_Z).any()]
    further = [question for question in telling if not question.is_in_tree]
    strongest = sorted(further or telling, key=lambda question: -question.strength)[:2]
    titles = joined([in_quotes(plain_title(question.variable)) for question in strongest or shown[:2]])
    return f"The segments {'also differ' if further else 'differ' if telling else 'differ little'} on {titles}"


def crosstab(about: TreeDescription, shown: Sequence[Question], has_names: bool = True) -> Table:
    """A column for each segment, and for each question its base and a row for each answer."""
    forms = {sign: WHOLE_PERCENT.marked(arrow) for sign, arrow in ARROWS.items()}
    rows: list[Row] = []
    for question in shown:
        variable, title = question.variable, plain_title(question.variable)
        wording = variable.label or variable.title
        if variable.question:  # without the item, which is the title
            wording = wording.removesuffix(variable.title).rstrip(" -–:") or variable.question
        rows.append(Group(title, isolated(abridged(wording, LONGEST_WORDING)) if wording != variable.title else ""))
        ticked = None if variable.ticked is None else variable.category_names[variable.category_codes[variable.ticked]]
        own = zip(question.answers, question.overall, question.shares.tolist(), question.differs.tolist(), strict=True)
        for answer, overall, shares, signs in own:
            if ticked in (None, answer) and (answer != OTHERS or overall >= LEAST_OTHERS):
                cells = [Figure(s, forms[d], d) if s == s else None for s, d in zip(shares, signs, strict=True)]
                rows.append(("Yes" if ticked else isolated(answer), float(overall), *cells))
        counts = [Figure(n, COUNT.marked(LOW_MARK * (n < LOW_BASE))) for n in question.bases.tolist()]
        rows.append(("Base (n)", Figure(int(question.bases.sum()), COUNT), *counts))
    names = [f"{s.number}. {isolated(s.name)}" if has_names else f"Seg.\n{s.number}" for s in about.segments]
    columns = [Column("answer", "Answer"), Column("overall", "All", WHOLE_PERCENT)]
    columns += [Column(str(at), name, WHOLE_PERCENT) for at, name in enumerate(names, 1)]
    bases = np.array([question.bases for question in shown]).ravel()
    note = (
        f"{'Weighted shares' if about.family.weighted else 'Shares'} of those with an answer. ▲ and ▼ are above "
        "and below the other segments together, at 95% confidence."
    )
    note += low_base_note(about, bases < LOW_BASE) + BLANKS * bool(((bases > 0) & (bases < LEAST_CASES)).any())
    return Table("Crosstabs", columns, rows, note=note, keys=2)


def means(analysis: Analysis, about: TreeDescription, variables: Sequence[Variable]) -> Table | None:
    """A row for all cases and for each segment, and a column for each column of numbers."""
    numeric = {variable.name: variable for variable in variables if has_mean(variable)}
    if not numeric or not analysis.resampling.in_memory or (frame := analysis.means(list(numeric))).empty:
        return None
    cases, own, overall = (frame[key].to_numpy().reshape(len(about.segments), -1) for key in ("n", "mean", "overall"))
    too_few = np.vstack([cases.sum(axis=0), cases]) < LEAST_CASES
    values = np.where(too_few, np.nan, np.vstack([overall[0], own]))
    # Enough digits to tell the segments apart.
    sizes = np.fmax(3 * np.fmax.reduce(abs(values - values[0])), abs(values[0]) / 3)
    columns = [
        Column(f"mean_{name}", plain_title(numeric[name]), Format.for_size(size))
        for name, size in zip(frame.index.unique("column"), sizes, strict=True)
    ]
    rows = [(*label, *map(cell, row)) for label, row in zip(row_labels(about), values.tolist(), strict=True)]
    note = f"The {'weighted ' * about.family.weighted}average of those with a value." + BLANKS * bool(too_few.any())
    return Table("Means", [*NUMBERED, *columns], rows, note=note, keys=2)


def traits(about: TreeDescription, found: Sequence[Question]) -> list[list[Trait]]:
    """For each segment, the answers that are most over-represented in it, one to a question."""
    candidates: list[list[tuple[float, Question, int]]] = [[] for _ in about.segments]
    for question in found:
        variable = question.variable
        vague = {OTHERS, *(variable.category_names[variable.category_codes[value]] for value in variable.non_answers)}
        is_named = np.array([answer not in vague for answer in question.answers])[:, None]
        gaps = np.where(
            (question.z >= LEAST_Z) & is_named, np.nan_to_num(question.shares - question.overall[:, None]), 0
        )
        for at in np.flatnonzero(gaps.max(axis=0) >= LEAST_GAP).tolist():
            candidates[at].append((-gaps[:, at].max(), question, int(gaps[:, at].argmax())))
    return [_best_traits(about, at, own) for at, own in enumerate(candidates)]


def _best_traits(about: TreeDescription, at: int, candidates: list[tuple[float, Question, int]]) -> list[Trait]:
    defining = {c.variable.name for leaf in about.segments[at].nodes for c in about.tree.rule(leaf)}
    best: dict[tuple[float, float], Trait] = {}
    for _, question, row in sorted(candidates, key=lambda candidate: candidate[0]):
        variable, answer = question.variable, question.answers[row]
        share, overall = float(question.shares[row, at]), float(question.overall[row])
        if variable.name not in defining and len(best) < MOST_TRAITS:
            text = titled(plain_title(variable), isolated(abridged(answer)))
            if variable.ticked is not None:
                text = box_text(variable, answer == variable.category_names[variable.category_codes[variable.ticked]])
            # Several columns often repeat one answer, such as "no internet service", for the very same cases.
            best.setdefault((round(share, 9), round(overall, 9)), Trait(text, share, overall, variable))
    return list(best.values())
