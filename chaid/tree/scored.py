"""The columns that scoring adds, the same in scored files and in every export."""

from dataclasses import dataclass, field

from chaid.dictionary.values import Kind, Value
from chaid.io.names import distinct
from chaid.tree.names import segments_of
from chaid.tree.tree import BaseTree

NODE, PREDICTION, PROBABILITY, SEGMENT = "chaid_node", "chaid_prediction", "chaid_probability_", "chaid_segment"


@dataclass(frozen=True)
class ScoredColumn:
    name: str
    label: str
    kind: Kind
    values: dict[int, Value]  # by leaf
    scale: str = "continuous"
    # For SPSS, which stores a code in place of a name
    codes: dict[int, int] = field(default_factory=dict)  # by leaf
    value_labels: dict[int, str] = field(default_factory=dict)


def scored_columns(tree: BaseTree) -> list[ScoredColumn]:
    """The node, the prediction, a probability for each of `tree.classes`, and the segment if the tree has names."""
    leaves, family, target = [leaf.number for leaf in tree.leaves], tree.family, tree.target.variable
    segments = segments_of(tree) if tree.names else ()
    names: dict[int, str] = dict(sorted((leaf, segment.name) for segment in segments for leaf in segment.nodes))
    predictions = dict(zip(leaves, family.predicted_values(tree.sums[leaves]), strict=True))
    columns = [
        ScoredColumn(NODE, "Node of the tree", "number", {leaf: leaf for leaf in leaves}, "nominal", {}, names),
        ScoredColumn(PREDICTION, f"Predicted {target.title}", family.kind, predictions, target.scale),
    ]
    for at, name in enumerate(distinct(target.category_texts)):  # not the user's value labels, which are for display
        values = dict(zip(leaves, tree.probabilities[leaves, at].tolist(), strict=True))
        columns.append(ScoredColumn(PROBABILITY + name, f"Probability of {family.class_names[at]}", "number", values))
    if segments:
        codes = {leaf: segment.number for segment in segments for leaf in segment.nodes}
        labels = {segment.number: segment.name for segment in segments}
        columns.append(ScoredColumn(SEGMENT, "Segment", "text", {**names}, "nominal", codes, labels))
    return columns
