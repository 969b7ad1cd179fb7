"""The tree in a browser, for the report and the workbench: its markup, with `STYLE` and the ES module `SCRIPT`.

The markup is nested lists, which the browser lays out, folds and prints, and which read with no script at all.
"""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from chaid.errors import counted
from chaid.presentation.formats import P_VALUE, TENTHS
from chaid.presentation.nodes import BY_HAND, WARNINGS, NodeDescription, TreeDescription
from chaid.tree.conditions import branch_conditions
from chaid.tree.nodes import Split
from chaid.tree.wording import isolated, plain_branch, plain_title

STYLE, SCRIPT = Path(__file__).with_name("tree.css"), Path(__file__).with_name("tree.js")
MOST_ON_CARD = 6  # categories; the details have them all
MOST_CENTRED = 8  # leaves. In a larger tree a parent stands level with its first child, where it is easy to find
MOST_CLASSES, MOST_CANDIDATES, MOST_GROUPS, MOST_CATEGORIES = 20, 8, 6, 20


def tree_markup(
    about: TreeDescription, part: Mapping[int, Sequence[int]] | None = None, pointers: Mapping[int, str] | None = None
) -> str:
    """The whole tree, or a `part` that gives its nodes' children. `pointers` say where the other children are."""
    children = part or {node.number: node.children for node in about.tree.nodes}
    centred = " centred" if sum(not own for own in children.values()) <= MOST_CENTRED else ""
    parts = [f'<ul class="branches{centred}" role="tree" aria-label="The tree">']
    waiting: list[int | str] = ["</ul>", min(children)]
    while waiting:
        if isinstance(at := waiting.pop(), str):
            parts.append(at)
            continue
        parts += ['<li role="none">', _card(about.nodes[at], bool(children[at]), (pointers or {}).get(at))]
        waiting += ["</ul></li>", *reversed(children[at]), '<ul role="group">'] if children[at] else ["</li>"]
    return "".join(parts)


def _card(node: NodeDescription, has_children: bool, pointer: str | None) -> str:
    about, segment, (start, end) = node.whole, node.segment, node.bar
    kinds = {"node": True, "leaf": segment, "above": node.is_above, "edited": BY_HAND in node.marks}
    classes = " ".join(kind for kind, is_so in kinds.items() if is_so)
    expanded = ' aria-expanded="true"' if has_children else ""
    parts = [
        f'<div class="{classes}" data-node="{node.number}" data-id="{escape(about.tree.ids[node.number])}" '
        f'role="treeitem" tabindex="-1" aria-level="{node.node.depth + 1}"{expanded}>'
    ]
    if segment:
        parts.append(f'<b class="segment" title="Segment {segment.number}">{segment.number}</b>')
    if node.number:
        wording = about.tree.conditions[node.number].variable.label or node.predictor
        parts.append(f'<span class="predictor" title="{escape(wording)}">{escape(node.predictor)}</span> ')
    parts.append(f'<span class="branch">{escape(node.branch(MOST_ON_CARD))}</span> ')
    if segment and segment.is_named:
        parts.append(f'<span class="name">{escape(isolated(segment.name))}</span> ')
    parts.append(
        f'<span class="figures"><strong>{escape(node.figure)}</strong> '
        f"<span>{node.cases} · {escape(node.share)}</span></span>"
        f'<span class="bar" aria-hidden="true"><i style="left:{start:.1%};width:{end - start:.1%}"></i>'
        f'<u style="left:{about.position(about.outcome.overall):.1%}"></u></span>'
    )
    if marks := [*map(_mark, node.marks), *([escape(pointer)] if pointer else [])]:
        parts.append(f'<span class="marks">{" · ".join(marks)}</span>')
    if has_children:
        parts.append('<span class="fold" title="Fold or unfold" aria-hidden="true"></span>')
    return "".join(parts) + "</div>"


def _mark(mark: str) -> str:
    return f'<span class="caution">{mark}</span>' if mark in WARNINGS else mark


def details_markup(node: NodeDescription) -> str:
    """All about one node, for an element of the class `chaid-details`. The statistics are folded away."""
    return "".join(_details(node))


def _details(node: NodeDescription) -> Iterator[str]:
    about, segment = node.whole, node.segment
    outcome, weighted = about.outcome, "Weighted share" if about.family.weighted else "Share"
    if segment:
        part = "Part of segment" if len(segment.nodes) > 1 else "Segment"
        yield f'<p class="kind">{part} {segment.number}</p><h3>{escape(isolated(segment.name))}</h3>'
    else:
        yield f"<h3>{escape(node.definition(MOST_ON_CARD)[-1] if node.number else node.branch())}</h3>"
    if node.number:
        yield "<ul>"
        for text, condition in zip(node.definition(), about.tree.rule(node.number), strict=True):
            variable = condition.variable
            wording = (
                isolated(variable.label) if variable.label not in (None, variable.title) and variable.label else ""
            )
            yield f"<li>{escape(text)}{wording and f'<small>{escape(wording)}</small>'}</li>"
        yield "</ul>"
    against = f", against {about.figure(outcome.overall)} overall" if node.number else ""
    yield f"<p>The {escape(outcome.metric)} is <b>{escape(node.figure)}</b>{escape(against)}.</p>"
    rows = [(f"{outcome.unit.capitalize()}s (n)", f"{node.node.n:,}"), (f"{weighted} of all", node.share)]
    yield _table([], [*rows, *([("Standard deviation", node.spread)] if node.spread else [])])
    if classes := node.classes(MOST_CLASSES):
        counts = "Unweighted count" if about.family.weighted else "Count"
        yield _table(["", counts, weighted], [(own.name, f"{own.cases:,}", own.share) for own in classes])
    if node.is_low_base:
        yield f'<p class="caution">{escape(about.low_base_note)}</p>'
    yield "<details><summary>For the analyst</summary>"
    yield f"<p>Node {node.number}. Prediction: {escape(node.prediction)}.</p>"
    doubts = "".join(f" Caution: {caution}." for caution in about.tree.cautions(node.number))
    yield f"<p>{escape(node.outcome)}.{escape(doubts)}</p>{_candidates(node)}</details>"


def _table(headings: list[str], rows: list[tuple[str, ...]]) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table>{head and f'<tr>{head}</tr>'}{body}</table>"


def _candidates(described: NodeDescription) -> str:
    """The best of the predictors that offer a split."""
    node, family = described.node, described.whole.family
    if node.candidates is None or family.pure(node.sums):
        return ""
    best = node.candidates.ranking(described.whole.tree.settings.select_by)[:MOST_CANDIDATES]
    rows = []
    for split in filter(None, map(node.candidates.split, best)):
        is_chosen = node.split and (node.split.variable, node.split.branches) == (split.variable, split.branches)
        title = plain_title(split.variable) + (" (chosen)" if is_chosen else "")
        p = P_VALUE.text(split.p_value)
        rows.append(
            ('<tr class="chosen">' if is_chosen else "<tr>")
            + f"<td>{escape(title)}<small>{escape(_groups(split))}</small></td>"
            f"<td>{family.symbol_for(split.residual_df)}&nbsp;{TENTHS.text(split.statistic)}</td>"
            f"<td>{escape(p).replace(' ', '&nbsp;')}</td></tr>"
        )
    head = "<tr><th>Best predictors</th><th>Test</th><th>Adj. p</th></tr>"
    return f'<table class="candidates">{head}{"".join(rows)}</table>' if rows else ""


def _groups(split: Split) -> str:
    # A long list of categories would not help the reader, and may hold names.
    if split.branch_count > MOST_GROUPS or len(split.variable.categories) > MOST_CATEGORIES:
        return counted(split.branch_count, "group")
    return " | ".join(plain_branch(condition, 3) for condition in branch_conditions(split, [1] * split.branch_count))
