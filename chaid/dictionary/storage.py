"""Variables and the schema as JSON, for the model file. docs/model-file.md describes the fields."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from chaid.dictionary.dictionary import entry_json, read_entry
from chaid.dictionary.entry import Entry
from chaid.dictionary.schema import Schema
from chaid.dictionary.selection import Base, Filter
from chaid.dictionary.target import Net, Target
from chaid.dictionary.value_map import Tick
from chaid.dictionary.variable import Variable

DATE_ORDERS = {True: "day-first", False: "month-first", None: None}
TEXT_FIELDS = ("label", "short_label", "question", "source")
PLAIN_FIELDS = ("rows", "rows_left_out", "columns_left_out", "weight", "frequency", "strata", "cluster", "reading")


def json_number(value: Any) -> Any:
    """JSON has no infinity, so it is written as the text that `float` reads."""
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def variable_json(variable: Variable) -> dict[str, Any]:
    """Fields that are empty are left out."""
    optional = {
        "categories": [json_number(category) for category in variable.categories],
        "bin_edges": list(variable.bin_edges),
        "spellings": dict(variable.spellings),
        "value_labels": dict(variable.value_labels),
        "codes": [list(pair) for pair in variable.codes],
        "missing_codes": [json_number(code) for code in variable.missing_codes],
        "missing_ranges": [[json_number(end) for end in ends] for ends in variable.missing_ranges],
        "decimal": variable.decimal,
        "date_order": DATE_ORDERS[variable.day_first],
        "non_answers": list(variable.non_answers),
        "pooled": variable.pooled,
        "tick": variable.tick and variable.tick._asdict(),
        "spikes": [json_number(spike) for spike in variable.spikes],
        "extent": [json_number(end) for end in variable.extent or ()],
        "is_whole": variable.is_whole,
        "is_single": variable.is_single,
        **{name: getattr(variable, name) for name in (*TEXT_FIELDS, "ticked")},
    }
    fields: dict[str, Any] = {"name": variable.name, "scale": variable.scale, "kind": variable.kind}
    fields |= {} if variable.blank is None else {"blank": variable.blank}
    return fields | {key: value for key, value in optional.items() if value}


def read_variable(fields: Mapping[str, Any]) -> Variable:
    """Damaged fields raise a LookupError, a TypeError or a ValueError."""
    categories, pooled = list(fields.get("categories", ())), bool(fields.get("pooled"))
    if fields["kind"] == "number":
        size = len(categories) - pooled
        categories[:size] = [float(value) if isinstance(value, str) else value for value in categories[:size]]
    texts = {name: fields.get(name) for name in TEXT_FIELDS}
    if not all(text is None or isinstance(text, str) for text in texts.values()):
        raise TypeError(f"a label of {fields['name']!r} is not text")
    tick = fields.get("tick")
    low, high = map(float, fields.get("extent") or (0, 0))
    variable = Variable(
        fields["name"],
        fields["scale"],
        fields["kind"],
        tuple(categories),
        tuple(map(float, fields.get("bin_edges", ()))),
        spellings=dict(fields.get("spellings", {})),
        value_labels={text: str(label) for text, label in dict(fields.get("value_labels", {})).items()},
        codes=tuple((code, category) for code, category in fields.get("codes", ())),
        missing_codes=tuple(fields.get("missing_codes", ())),
        missing_ranges=tuple((float(low), float(high)) for low, high in fields.get("missing_ranges", ())),
        decimal={None: None, ".": ".", ",": ","}[fields.get("decimal")],
        day_first={name: order for order, name in DATE_ORDERS.items()}[fields.get("date_order")],
        non_answers=tuple(fields.get("non_answers", ())),
        pooled=pooled,
        ticked=fields.get("ticked"),
        blank=fields.get("blank"),
        tick=tick and Tick(str(tick["separator"]), str(tick["answer"]), tuple(map(str, tick.get("others", ())))),
        spikes=tuple(map(float, fields.get("spikes", ()))),
        extent=(low, high) if fields.get("extent") else None,
        is_whole=bool(fields.get("is_whole")),
        is_single=bool(fields.get("is_single")),
        **texts,
    )
    variable.map  # noqa: B018 - a spelling or a code of no category fails now, and not when a row is scored
    return variable


def schema_json(schema: Schema) -> dict[str, Any]:
    """All but the predictors, which the model file lists with the variables of splits made by hand."""
    target = schema.target
    return {
        "target": {
            **variable_json(target.variable),
            "scores": target.scores,
            "costs": target.costs,
            "top": target.top,
            "net": target.net and asdict(target.net),
        },
        "columns": list(schema.columns),
        **{name: getattr(schema, name) for name in PLAIN_FIELDS},
        "weight_scale": schema.weight_scale,
        "base": [
            {"variable": variable_json(variable), "keeps": list(keeps), "text": text}
            for variable, keeps, text in schema.base.filters
        ],
        "remarks": {name: list(said) for name, said in schema.remarks.items()},
        "entries": [entry_json(entry) for entry in schema.entries],
        "distributions": {name: list(shares) for name, shares in schema.distributions.items()},
        **({"questions": schema.questions} if schema.questions else {}),
    }


def read_schema(fields: Mapping[str, Any], predictors: Sequence[Variable]) -> Schema:
    scores, costs, net = (fields["target"][name] for name in ("scores", "costs", "net"))
    target = Target(
        read_variable(fields["target"]),
        None if scores is None else tuple(map(float, scores)),
        None if costs is None else tuple(tuple(map(float, row)) for row in costs),
        None if net is None else Net(str(net["name"]), tuple(map(str, net["answers"])), bool(net["is_nps"])),
        None if (top := fields["target"].get("top")) is None else range(len(fields["target"]["categories"]))[top],
    )
    return Schema(
        target,
        tuple(predictors),
        tuple(fields["columns"]),
        **{name: fields[name] for name in PLAIN_FIELDS if name != "reading"},
        reading=dict(fields["reading"]),
        weight_scale=float(fields["weight_scale"]),
        base=Base(tuple(map(_read_filter, fields["base"]))),
        remarks={name: tuple(said) for name, said in fields["remarks"].items()},
        entries=tuple(map(read_entry, fields["entries"])),
        distributions={name: tuple(map(float, shares)) for name, shares in fields["distributions"].items()},
        questions={name: dict(columns) for name, columns in dict(fields.get("questions", {})).items()},
    )


def _read_filter(fields: Mapping[str, Any]) -> Filter:
    variable, keeps = read_variable(fields["variable"]), tuple(map(bool, fields["keeps"]))
    if len(keeps) != variable.slots:
        raise ValueError(f"the base does not fit column {variable.name!r}")
    return Filter(variable, keeps, str(fields["text"]))


def schema_from_v1(data: Mapping[str, Any], target: Mapping[str, Any]) -> dict[str, Any]:
    """Version 1's "data" and "target" as `read_schema` takes them. Its remarks quoted cells of left-out columns."""
    left_out = data["columns_left_out"]
    entries = [{"column": name, "role": "excluded" if name in left_out else "predictor"} for name in data["columns"]]
    entries = [entry | {"reason": left_out.get(entry["column"], ""), "is_inferred": True} for entry in entries]
    entries += [{"column": data[role], "role": role} for role in ("weight", "frequency") if data[role] is not None]
    described = Entry(target["name"], "target", is_inferred=True).describing([read_variable(target)])
    return {
        **data,
        "target": {**target, "net": None},
        "remarks": {name: said for name, said in data["remarks"].items() if name not in left_out},
        "entries": [entry_json(described), *entries],
        "strata": None,
        "cluster": None,
        "reading": {},
        "weight_scale": 1.0,
        "base": [],
        "distributions": {},
    }


def variable_from_v1(fields: Mapping[str, Any], had_missing: bool) -> dict[str, Any]:
    """Version 1 took a frame's empty text for a category, and widened 4-byte floats: its 0.7 was 0.699999988.

    Empty text and null are one value now. It goes to that category, unless training had missing values of its own.
    """
    if fields["kind"] != "number":
        blanks = [value for value in fields.get("categories", ()) if isinstance(value, str) and not value.strip()]
        return {**fields, "blank": blanks[0]} if blanks and not had_missing else dict(fields)

    def decimal(value: Any) -> Any:
        is_widened = isinstance(value, float) and abs(value) < 1e38 and float(np.float32(value)) == value
        return float(str(np.float32(value))) if is_widened and len(repr(value)) > 12 else value

    edges = [max(edge, decimal(edge)) for edge in fields.get("bin_edges", ())]
    categories = list(fields.get("categories", ()))
    if fields["scale"] == "ordinal":
        return {**fields, "categories": [max(value, decimal(value)) for value in categories]}
    codes = [[decimal(value), value] for value in categories if decimal(value) not in categories]
    return {**fields, "bin_edges": edges, "codes": [*fields.get("codes", ()), *codes]}
