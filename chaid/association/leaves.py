"""Test each leaf of a tree as a rule: its cases against all the others."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from chaid.association.adjusting import adjusted_p
from chaid.association.samples import loaded
from chaid.counting.memory import MemorySample
from chaid.counting.replicates import replicated
from chaid.counting.sample import Sample
from chaid.dictionary.frames import Named
from chaid.errors import DataError, SettingError
from chaid.sources import SourceKeywords, reopen_sample
from chaid.targets import Family, family_of
from chaid.targets.family import RuleTables
from chaid.tree.tree import BaseTree, as_tree
from chaid.tree.wording import rule_text

WITHOUT_DESIGN = "p ignores the strata and clusters, which a tree does not hold: pass the rows as data"


def leaf_tests(
    model: Any,
    focus: Any = None,
    *,
    data: Any = None,
    sample_weight: Any = None,
    frequency: Any = None,
    adjust: str | None = "holm",
    **options: Unpack[SourceKeywords],
) -> pd.DataFrame:
    """A row for each leaf, which tests "if its rule then its prediction", or then `focus`.

    The tree chose its leaves to differ on its training rows, so p is too small there. For a fair test pass other rows
    as `data`, with the target and any weights under the names that the tree knows, unless others are given here.
    For a continuous target the test is F, and `mean` takes the place of support, confidence and lift.
    The options are for `data`: how to read it, and `where`, `strata` and `cluster` in place of the tree's.
    """
    tree = as_tree(model)
    numbers = [leaf.number for leaf in tree.leaves]
    family, sample = family_of(tree.schema, tree.settings.test), None
    if data is not None:
        sample = _reopened(tree, data, {"frequency": frequency, "weight": sample_weight}, options)
        counted, sums = family_of(sample.schema, tree.settings.test), sample.tables(tree.routes, numbers, [])[:, 0]
    elif sample_weight is None and frequency is None and not options:
        counted, sums = family, tree.sums[numbers]
    else:
        raise SettingError("Weights and options belong to data. The tree knows those of its training rows.")
    pairs = np.stack([sums, _others(sums, counted)], axis=1)
    rules = counted.as_rules(pairs, tree.sums[numbers], focus)
    tests = np.array(list(_tests(rules, tree, sample)))
    tests[tests[:, 1] == 0] = np.nan  # a leaf that no new row reaches has no figures
    p = np.exp(tests[:, 3])
    schema = sample.schema if sample else tree.schema
    has_design = bool(schema.strata or schema.cluster)
    names = ("statistic", "df", "residual_df")[: 3 if family.symbol == "F" or (has_design and sample) else 2]
    doubts = [WITHOUT_DESIGN] if has_design and not sample else []
    columns = {
        "rule": [rule_text(tree.rule(number)) for number in numbers],
        "n": counted.cases(sums).round().astype(np.int64),
        **rules.figures,
        **dict(zip(names, tests.T, strict=False)),
        "p_value": p,
        "p_adjusted": adjusted_p(np.exp(tests[:, 4]), adjust),
        "log10_p": tests[:, 3] / math.log(10),
        "cramers_v": np.where(np.isnan(p), np.nan, [rules.family.strength(table).v for table in rules.tables]),
        "caution": ["; ".join([*rules.family.cautions(table), *doubts]) or None for table in rules.tables],
    }
    return pd.DataFrame(columns, index=pd.Index(numbers, name="node"))


def _tests(rules: RuleTables, tree: BaseTree, sample: Sample | None) -> Iterator[tuple[float, ...]]:
    """Each rule's `Significance`, and the log p to adjust: under a design, no less than the score test's."""
    family, leaves = rules.family, [leaf.number for leaf in tree.leaves]
    if not (isinstance(sample, MemorySample) and sample.design):
        yield from ((*test, test.log_p) for test in map(family.test, rules.tables))
        return
    places = sample.places(tree.routes, leaves)
    for at, table in enumerate(rules.tables):
        wide, df = replicated(sample, family, table, "leaf", places != at, rules.outcomes(at, sample.rows.target))
        test = family.test(wide, df)
        yield *test, max(test.log_p, family.score_log_p(wide))


def _others(sums: np.ndarray, family: Family) -> np.ndarray:
    """For each row, the sum of all the others. Subtracting it from the total would leave rounding where 0 belongs."""
    before, after = np.zeros_like(sums), np.zeros_like(sums)
    for running, rows in ((before, sums), (after, sums[::-1])):
        for at in range(1, len(sums)):
            running[at] = running[at - 1]
            family.add(running[at], rows[at - 1])
    family.add(before, np.ascontiguousarray(after[::-1]))
    return before


def _reopened(tree: BaseTree, source: Any, weights: dict[str, Any], options: Mapping[str, Any]) -> Sample:
    """Other rows, coded as the tree's were. The weights, by role, are names or values."""
    for role, given in weights.items():
        if given is not None and np.ndim(given):
            source = loaded(source, options)
            name, column = Named.of(given, role)
            if len(column) != source.outline.rows:
                raise DataError(f"{name!r} has {len(column):,} values, but there are {source.outline.rows:,} rows.")
            weights[role] = f"({role})"
            source = replace(source, rows=source.outline.with_columns({weights[role]: column}))
    sample = reopen_sample(tree.schema, source, tree.routes.variables, **weights, **options)
    name, schema = tree.target.variable.name, sample.schema
    if not schema.has_target:
        raise DataError(f"data has no values of the target {name!r}, so there is nothing to test.")
    if any("never saw" in reason for reason in schema.rows_left_out):
        raise DataError(f"The target {name!r} holds a class that the tree never saw. Leave those rows out.")
    for role, argument in (("frequency", "frequency"), ("weight", "sample_weight")):
        known = getattr(tree.schema, role)
        if known and weights[role] is None and not getattr(schema, role) and not _has(sample, known):
            raise DataError(f"The tree was grown with {known!r}, which data lacks. Pass the weights as {argument}.")
    return sample


def _has(sample: Sample, column: str) -> bool:
    """A schema does not name weights that are all equal."""
    return isinstance(sample, MemorySample) and column in sample.frame.positions
