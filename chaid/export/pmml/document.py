"""The document around the nodes."""

from collections.abc import Iterator
from functools import partial

from chaid.export.choices import Choice, choices_of, for_tables
from chaid.export.outputs import added_columns, comment_lines
from chaid.export.pmml.fields import Field, fields_of
from chaid.export.pmml.markup import attribute_text, block, element_text, tag, value_text
from chaid.tree.nodes import Node
from chaid.tree.scored import ScoredColumn
from chaid.tree.tree import BaseTree, as_tree
from chaid.version import __version__

MOST_INDENT = 20  # more would make a deep tree's size quadratic


def export_pmml(model: object, *, labels: bool = False) -> str:
    """A PMML 4.4 document whose outputs are the node, the prediction, the probabilities and the segment.

    Args:
        model: A tree, a fitted estimator or a study.
        labels: A model from an SPSS or Stata file takes codes or labels. What could be either is a code, unless this
            is set.
    """
    tree = as_tree(model)
    choices, target = choices_of(tree, partial(for_tables, labels=labels)), tree.target.variable
    fields = fields_of(choices.values(), target.name)
    classes = [value_text(value, target.kind) for value in target.categories]
    typed = {"optype": "categorical" if target.scale == "nominal" else target.scale, "dataType": _target_type(tree)}
    listed = "".join(tag("Value", value=value) for value in classes)
    dictionary = [field.declaration() for field in fields.values()]
    dictionary.append(tag("DataField", listed, name=target.name, displayName=target.label, **typed))
    schema = [tag("MiningField", name=name, invalidValueTreatment="asIs") for name in fields]
    schema.append(tag("MiningField", name=target.name, usageType="target"))
    node, prediction, *others = added_columns(tree)
    outputs = [
        tag("OutputField", name=node.name, optype="categorical", dataType="integer", feature="entityId"),
        tag("OutputField", name=prediction.name, **typed, feature="predictedValue"),
        *(
            tag("OutputField", name=column.name, optype="continuous", dataType="double", feature="probability", value=v)
            for column, v in zip(others, classes, strict=False)
        ),
        *(_by_node(column, node.name) for column in others[len(classes) :]),
    ]
    ticks = {(c.variable.column, c.map.tick): None for c in choices.values() if c.map.tick}
    derived = [line for field in fields.values() for line in field.derivations()]
    derived += [fields[column].tick_derivation(tick) for column, tick in ticks]
    parts = [
        *block("MiningSchema", schema),
        *block("Output", outputs),
        *(block("LocalTransformations", derived) if derived else []),
        *_nodes(tree, choices, fields, classes),
    ]
    about = {"functionName": tree.family.task, "algorithmName": "CHAID", "splitCharacteristic": "multiSplit"}
    document = [
        tag("Header", tag("Application", name="chaid", version=__version__)),
        *(f"<!-- {line} -->" for line in comment_lines(tree)),
        *block("DataDictionary", dictionary, numberOfFields=len(dictionary)),
        *block("TreeModel", parts, **about),
    ]
    root = block("PMML", document, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *root, ""])


def _by_node(column: ScoredColumn, node: str) -> str:
    rows = (tag("node", str(leaf)) + tag("name", element_text(str(name))) for leaf, name in column.values.items())
    table = tag("InlineTable", "".join(tag("row", row) for row in rows))
    lookup = tag("MapValues", tag("FieldColumnPair", field=node, column="node") + table, outputColumn="name")
    typed = {"optype": "categorical", "dataType": "string"}
    return tag("OutputField", lookup, name=column.name, **typed, feature="transformedValue")


def _nodes(tree: BaseTree, choices: dict[int, Choice], fields: dict[str, Field], classes: list[str]) -> Iterator[str]:
    scores = [value_text(value, tree.family.kind) for value in tree.family.predicted_values(tree.sums)]
    waiting: list[tuple[Node, str | None]] = [(tree.nodes[0], tag("True"))]  # None closes the node
    while waiting:
        node, predicate = waiting.pop()
        indent, number = "  " * min(node.depth, MOST_INDENT), node.number
        if predicate is None:
            yield f"{indent}</Node>"
            continue
        yield f"{indent}<Node{attribute_text(id=number, score=scores[number], recordCount=node.weight)}>"
        yield f"{indent}  {predicate}"
        for at, value in enumerate(classes):
            count, probability = f"{tree.shares[number, at] * node.weight:.12g}", float(tree.probabilities[number, at])
            yield f"{indent}  " + tag("ScoreDistribution", value=value, recordCount=count, probability=probability)
        waiting.append((node, None))
        if choice := choices.get(number):
            field, branches = fields[choice.variable.column], choice.branches(last=choice.otherwise)
            waiting.append((tree.nodes[choice.otherwise], tag("True")))
            waiting += [(tree.nodes[child], field.any_of(clauses)) for child, clauses in reversed(branches)]


def _target_type(tree: BaseTree) -> str:
    if tree.family.kind != "number":
        return "boolean" if tree.family.kind == "boolean" else "string"
    return "integer" if tree.family.class_values.dtype.kind in "iu" else "double"
