"""How a study was made: its keywords and steps as plain data, in words, and as the code that makes it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from chaid.errors import counted, cut_short
from chaid.tree.tree import BaseTree
from chaid.tree.wording import MISSING, phrase, rule_text

CHANGE = "change"  # the step that gives a study other keywords. Each of the others is an edit of its tree
NAMING = ("rename", "combine", "separate", "lock", "unlock")  # edits that leave the splits as they are
POSITIONAL = ("node", "nodes", "predictor", "name")
MOST_LISTED, MOST_VALUES = 3, 8  # in a description: nodes or their categories, and the values of an argument
FROM_A_TABLE = "# data is the table that the study was made from, with its rows in the same order."
OTHER_DATA = "# The tree was grown on an earlier version of the data. On this version, the same steps may give another."


class Step(NamedTuple):
    action: str  # a method of Study
    arguments: Mapping[str, Any]  # plain JSON, with nodes by the numbers that they had then
    description: str
    by_id: Mapping[str, Any] | None = None  # an edit as JSON with its nodes' ids, which never point to a wrong node

    def to_json(self) -> dict[str, Any]:
        return {"edit": self.action, **self.arguments}

    @property
    def call(self) -> str:
        given = self.arguments
        values = [repr(given[name]) for name in POSITIONAL if name in given]
        names = [name for name in given if name not in POSITIONAL]
        return f"{self.action}({', '.join([*values, *(f'{name}={given[name]!r}' for name in names)])})"


@dataclass(frozen=True)
class Recipe:
    source: str | list[str] | None  # the path or paths as they were given; None for a table
    keywords: Mapping[str, Any]  # those that the study began with, as plain JSON
    steps: tuple[Step, ...] = ()
    dictionary_file: str | None = None  # where the dictionary among the keywords came from
    has_other_data: bool = False  # whether the tree was kept when its data changed, so that the steps no longer make it

    def then(self, step: Step) -> Self:
        return replace(self, steps=(*self.steps, step))

    def code(self) -> str:
        keywords = {**self.keywords, **({"dictionary": self.dictionary_file} if self.dictionary_file else {})}
        lines = [
            "import chaid\n",
            *([OTHER_DATA] if self.has_other_data else []),
            *([FROM_A_TABLE] if self.source is None else []),
            "study = chaid.Study(",
            f"    {'data' if self.source is None else repr(self.source)},",
            *(f"    {name}={value!r}," for name, value in keywords.items()),
            ")",
        ]
        return "\n".join([*lines, *(f"study = study.{step.call}" for step in self.steps)])


def describe_change(changes: Mapping[str, Any]) -> str:
    def part(name: str, value: Any) -> str:
        what = {"max_leaf_nodes": "number of segments", "where": "base", "holdout": "hold-out"}.get(name, name)
        if name == "dictionary":
            return "changed the dictionary" + (f" for {_listed(value)}" if isinstance(value, Mapping) and value else "")
        if value is None:
            return "removed the limit on depth" if name == "max_depth" else f"reset the {what}"
        return f"set the {what.replace('_', ' ')} to {_listed(value)}"

    text = "; ".join(part(*change) for change in changes.items()) or "changed nothing"
    return text[0].upper() + text[1:]


def describe_edit(action: str, given: Mapping[str, Any], tree: BaseTree) -> str:
    """`tree` is the tree before the edit."""
    nodes: Sequence[int] = given.get("nodes") or [given.get("node", 0)]
    is_few = len(nodes) <= MOST_LISTED
    who = " and ".join(_who(tree, node) for node in nodes) if is_few else counted(len(nodes), "group")
    titles = {variable.name: variable.title for variable in tree.schema.predictors}
    split = tree.nodes[nodes[0]].split
    column = titles.get(given.get("predictor") or (split.variable.name if split else ""), "")
    how = f" at {_listed(given['cuts'])}" if given.get("cuts") is not None else ""
    if given.get("groups") is not None:
        how = " into " + cut_short([_listed(group) for group in given["groups"]], MOST_VALUES, " | ")
    to = f"“{phrase(tree.conditions[given['to']], MOST_LISTED)}”" if "to" in given else "a branch of their own"
    return {
        "split": f"Split {who} by {column}{how}",
        "regroup": f"Regrouped {column}{how}, for {who}",
        "move_cuts": f"Cut {column}{how}, for {who}",
        "move_missing": f"Moved those with no {column} to {to}, for {who}",
        "merge": f"Merged {who}",
        "prune": f"Removed the splits below {who}",
        "grow": f"Grew {counted(given['levels'], 'level') if given.get('levels') else 'the tree'} below {who}",
        "lock": f"Locked the tree below {who}",
        "unlock": f"Unlocked the tree below {who}",
        "rename": f"Gave {who} the name “{given['name']}”" if given.get("name") else f"Removed the name of {who}",
        "combine": f"Combined {who} as “{given.get('name')}”",
        "separate": f"Separated {who} into its parts",
    }[action]


def _who(tree: BaseTree, node: int) -> str:
    if node in tree.names:
        return f"“{tree.names[node]}”"
    return f"“{rule_text(tree.rule(node), most=MOST_LISTED)}”" if node else "all cases"


def _listed(value: Any) -> str:
    if isinstance(value, Mapping):
        value = [key if isinstance(part, Mapping) else f"{key}: {_listed(part)}" for key, part in value.items()]
    if isinstance(value, list):
        return cut_short([_listed(part) for part in value], MOST_VALUES)
    return MISSING if value is None else str(value)
