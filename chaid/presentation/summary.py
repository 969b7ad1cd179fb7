"""The summary: how each column was read, what was left out, and how the tree was grown."""

from chaid.dictionary.notes import FILE
from chaid.dictionary.values import KIND_NAMES, joined
from chaid.dictionary.variable import Variable
from chaid.errors import counted, listed
from chaid.evaluation.categories import is_identifying
from chaid.presentation.text import export_text
from chaid.tree.tree import BaseTree
from chaid.tree.wording import isolated, some_names

MOST_NAMES = 6
LONGEST_NAME = 24
MOST_ALIKE = 8  # columns that one line of the short summary names


def summary(tree: BaseTree) -> str:
    """With a line for every column."""
    used = {variable.name for variable in tree.routes.variables}
    lines = [*_opening(tree), f"Predictors: {len(tree.schema.predictors):,}, of which the tree uses {len(used):,} (*)"]
    for variable in tree.schema.predictors:
        lines.append(f"  {'*' if variable.name in used else ' '} {_column(tree, variable, 'category', 'categories')}")
    if tree.schema.columns_left_out:
        lines.append("Columns left out:")
        lines += [f"    {isolated(name)}: {reason}" for name, reason in tree.schema.columns_left_out.items()]
    return "\n".join([*lines, *_closing(tree)])


def tree_text(tree: BaseTree, max_categories: int | None = 12) -> str:
    """For a terminal: the tree, then a summary with only the columns that need a look."""
    schema, used = tree.schema, {variable.name for variable in tree.routes.variables}
    lines = [*_opening(tree), f"Predictors: {len(schema.predictors):,}, of which the tree uses {len(used):,}"]
    # A platform's heading is often the whole question.
    columns = {v.column: v.column if len(v.column) <= LONGEST_NAME else v.title for v in reversed(schema.predictors)}
    remarks = [(shown, remark) for name, shown in reversed(columns.items()) for remark in schema.remarks.get(name, ())]
    for heading, said in (
        ("Check how these were read:", remarks),
        ("Columns left out:", schema.columns_left_out.items()),
    ):
        alike: dict[str, list[str]] = {}
        for name, text in said:
            alike.setdefault(text, []).append(isolated(name))
        lines += [heading] * bool(alike)
        lines += [f"    {some_names(names, MOST_ALIKE, '; ')}: {text}" for text, names in alike.items()]
    return "\n".join([export_text(tree, max_categories=max_categories), "", *lines, *_closing(tree)])


def _opening(tree: BaseTree) -> list[str]:
    schema, net = tree.schema, tree.target.net
    lines = {
        "Target": _column(tree, tree.target.variable, "class", "classes"),
        "Net": net and isolated(net.text.removeprefix("Net: ")),
        "Base": isolated(schema.base.text),
        "Rows": rows_text(tree),
        "Design": design_text(tree),
        "Method": method(tree),
    }
    said = [f"{name}: {text}" for name, text in lines.items() if text]
    return [*said, *(f"File: {remark}" for remark in schema.remarks.get(FILE, ()))]


def _closing(tree: BaseTree) -> list[str]:
    leaves = counted(len(tree.leaves), "leaf", "leaves")
    lines = [f"Tree: {counted(len(tree.nodes), 'node')}, {leaves}, depth {tree.depth}"]
    if doubtful := [node.number for node in tree.nodes if tree.cautions(node.number)]:
        where = (
            f"split of node {doubtful[0]} rests" if len(doubtful) == 1 else f"splits of nodes {listed(doubtful)} rest"
        )
        lines.append(f"Caution: the {where} on small expected counts, where p is only approximate")
    return lines


def method(tree: BaseTree) -> str:
    """The variant, the test and the limits, in one line."""
    settings, family = tree.settings, tree.family
    parent, leaf = settings.least_sizes(tree.nodes[0].n)
    variant = "Exhaustive CHAID" if settings.exhaustive else "CHAID with resplitting" if settings.resplit else "CHAID"
    corrected = " corrected for the design" if design_text(tree) else " corrected for the weights" * family.weighted
    parts = [
        variant + " by SPSS's rules" * settings.spss,
        f"{family.test_name} test{corrected} at {settings.alpha_split:g}",
        "Bonferroni-adjusted" if settings.bonferroni else "no Bonferroni adjustment",
        settings.adjusts_for_predictors and "adjusted for the number of predictors",
        f"at least {counted(parent, 'case')} to split and {leaf:,} in a leaf",
        settings.max_leaf_nodes and f"the best tree of at most {counted(settings.max_leaf_nodes, 'leaf', 'leaves')}",
        settings.max_branches and f"at most {settings.max_branches} branches a split",
        settings.monotone and f"monotone in {joined(list(map(isolated, settings.monotone)))}",
        tree.target.costs and "predictions of least cost",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def design_text(tree: BaseTree) -> str:
    """The strata and clusters, if there are any."""
    roles = {"strata": tree.schema.strata, "clusters": tree.schema.cluster}
    return joined([f"{role} by {isolated(name)}" for role, name in roles.items() if name])


def rows_text(tree: BaseTree) -> str:
    schema = tree.schema
    parts = [f"{schema.rows - sum(schema.rows_left_out.values()):,} used"]
    if schema.frequency:
        parts[0] += f", standing for {counted(tree.nodes[0].n, 'case')} by {schema.frequency}"
    parts += [f"{count:,} left out for {reason}" for reason, count in schema.rows_left_out.items()]
    if schema.weight:
        parts.append(f"shares and means are weighted by {schema.weight}, and n is the unweighted base")
    return "; ".join(parts)


def _column(tree: BaseTree, variable: Variable, noun: str, plural: str) -> str:
    name = isolated(variable.name) + (f" ({isolated(variable.title)})" if variable.title != variable.name else "")
    is_target = variable is tree.target.variable
    if is_target and tree.target.net and tree.target.net.is_nps:
        reading = "promoters less detractors"
    elif variable.scale == "continuous":
        reading = (
            f"continuous, {KIND_NAMES[variable.kind]}{'' if is_target else ' in ' + counted(variable.size, 'bin')}"
        )
    elif variable.ticked is not None:
        reading = "a tick box"
    elif is_identifying(variable, tree):
        reading = f"{variable.scale}, {counted(variable.size, noun, plural)}"
    else:
        names = list(map(isolated, variable.category_names))
        shown = [*names[: MOST_NAMES - 2], "…", names[-1]] if len(names) > MOST_NAMES else names
        examples = (" < " if variable.ordered else ", ").join(shown)
        reading = f"{variable.scale}, {counted(variable.size, noun, plural)} ({examples})"
    return "; ".join([f"{name}: {reading}", *tree.schema.remarks.get(variable.column, ())])
