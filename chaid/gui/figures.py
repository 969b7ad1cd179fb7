"""A study's figures, as the page shows them. Numbers are written here, in the formats of the reports."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from chaid.errors import counted
from chaid.gui.corrections import Corrections
from chaid.gui.editing import CHOICES
from chaid.gui.messages import in_page_terms
from chaid.gui.session import Request, Session
from chaid.gui.work import Work
from chaid.presentation.formats import COUNT, NUMBER, PERCENT, WHOLE_PERCENT, Format, share_text
from chaid.presentation.nodes import TreeDescription
from chaid.presentation.tree_view import tree_markup
from chaid.study.study import Study

FIT = "The share of the differences between cases that the tree explains, on cases that it was not grown on."


def state(session: Session) -> dict[str, Any]:
    """All that is shown at once after a change. Slower figures are asked for afterwards."""
    work = session.work
    version = work.versions.get(work.at)
    first = "The first tree" if work.has_tree else "The file as it was read"
    return {
        "revision": work.revision,
        "opened_at": work.opened_at,
        "data": work.name,
        "reading": version.recipe.keywords if isinstance(version, Corrections) and version.data.paths else None,
        "notes": [in_page_terms(note, session.folder.root) for note in work.notes],
        "history": [first, *work.latest.history] if version else [],
        "step": work.at,
        "study": _study(work) if work.has_tree else None,
    }


def _study(work: Work) -> dict[str, Any]:
    study, about = work.study, work.description
    question, *others = about.outcome.definitions()
    if not about.outcome.net:
        others.insert(0, ("Measure", about.outcome.metric))
    arguments = {name: value for name, value in study.arguments.items() if name in CHOICES}
    return {
        "heading": [question[1], *(f"{name}: {text}" for name, text in others)],
        "measure": about.outcome.measure.capitalize(),
        "tree": tree_markup(about),
        "shape": hash(study.tree.ids) % 2**53,
        "leaves": len(study.tree.leaves),
        "segments": [_segment(row, about) for row in study.segments().itertuples()],
        "gains": _gains(study, about),
        "arguments": arguments,
    }


def _segment(row: Any, about: TreeDescription) -> dict[str, Any]:
    value = getattr(row, about.outcome.response.name)
    low, high = (about.figure(end, row.low_base) for end in (row.low, row.high))
    return {
        "node": row.Index,
        "number": row.rank,
        "name": row.name,
        "rule": row.rule,
        "leaves": list(row.leaves),
        "n": COUNT.text(row.n),
        "low_base": bool(row.low_base),
        "share": share_text(row.share, WHOLE_PERCENT),
        "value": about.figure(value, row.low_base),
        "interval": f"{low} to {high}",
        "index": NUMBER.text(row.index),
    }


def _gains(study: Study, about: TreeDescription) -> dict[str, Any]:
    """Where values can be negative there is no share of a total, so the curve is of the mean so far."""
    gains = study.gains(on="training")
    shares, x = gains["cumulative_share"].tolist(), _axis("", 0, 1, WHOLE_PERCENT)
    if gains["cumulative_gain"].notna().all():
        points = [(0, 0), *zip(shares, gains["cumulative_gain"].tolist(), strict=True)]
        return {"title": "Gains by share of cases", "points": points, "reference": [(0, 0), (1, 1)], "x": x, "y": x}
    means = gains[f"cumulative_{study.response.name}"].tolist()
    low, high, overall = min(*means, 0), max(*means, 0), means[-1]
    *heights, overall = _scaled([means[0], *means, overall], low, high)
    return {
        "title": f"Cumulative {about.outcome.measure}",
        "points": list(zip([0, *shares], heights, strict=True)),
        "reference": [(0, overall), (1, overall)],
        "x": x,
        "y": _axis("", low, high, about.outcome.format.coarser()),
    }


def fit(request: Request, quick: bool) -> dict[str, Any]:
    """Folds of a tree whose splits are fixed are quick, but flatter it. Growing it again in each shows by how much."""
    study = request.work.study
    if not quick:
        study.validate(request.give_way)
    table = study.held_out_fit(quick)
    figures = [PERCENT.text(share) for share in table["explained"]]
    is_final = len(table) > 2 or not table["optimistic"].iloc[0]
    if len(table) > 2:
        note = f"On new cases, the automatic tree would reach about {figures[2]}."
    else:
        note = "Measured on the hold-out." if is_final else "On new cases, expect a little less."
    return {
        "trees": list(zip(("This tree", "Automatic tree"), figures, strict=False)),
        "note": note,
        "about": f"{FIT} Measured by {table['basis'].iloc[0]}.",
        "is_final": is_final or not quick,
    }


def sizes(request: Request) -> dict[str, Any]:
    request.say("Trying each number of segments")
    table = request.work.study.fit_by_size(progress=request.progress)
    counts, explained, enough = table.index.tolist(), table["explained"].fillna(0), int(table["enough"].idxmax())
    low, high = min(explained.min(), 0), max(explained.max(), 0)
    points = list(zip(_scaled(counts, counts[0], counts[-1]), _scaled(explained, low, high), strict=True))
    ticks = [(point[0], str(count)) for point, count in zip(points, counts, strict=True)]
    chart = {
        "title": "Held-out fit by the number of segments",
        "points": points,
        "marked": points[counts.index(enough)],
        "x": {"title": "Segments", "ticks": ticks[:: math.ceil(len(ticks) / 20)]},
        "y": _axis("", low, high, PERCENT),
    }
    advice = f"More than {counted(enough, 'segment')} would add little. The curve is {FIT[0].lower()}{FIT[1:]}"
    return {"chart": chart, "enough": enough, "advice": advice}


def _scaled(values: Iterable[float], low: float, high: float) -> list[float]:
    return [max(float(value - low) / (high - low), 0.0) if high > low else 0.0 for value in values]


def bars(values: Sequence[float]) -> list[float]:
    """Each value's length on a scale that they all fit, and that holds zero."""
    known = [0.0 if math.isnan(value) else value for value in values]
    return _scaled(known, min([0.0, *known]), max([0.0, *known]))


def _axis(title: str, low: float, high: float, form: Format) -> dict[str, Any]:
    return {"title": title, "ticks": [(at, form.text(float(low + at * (high - low)))) for at in (0, 0.5, 1)]}
