import numpy as np
import pytest

from chaid.counting.counter import Rows, count, table_starts
from chaid.counting.routes import Fork, Routes
from chaid.dictionary.columns import code_type, read_only
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import Weights
from chaid.targets.nominal import Nominal


@pytest.mark.parametrize(("first", "second"), [(2, 3), (20, 30), (255, 257), (260, 260)])
def test_tables_are_those_of_a_plain_count_for_any_number_of_leaves(first, second):
    """The last two cases are on either side of what 16 bits can number."""
    random, size = np.random.default_rng(first), 30_000
    sizes = [first, second, 2, 3, 2, 4, 2, 3]
    variables = [Variable(f"x{at}", "nominal", "number", tuple(range(own))) for at, own in enumerate(sizes)]
    codes = {v: read_only(random.integers(v.size, size=size).astype(code_type(v.size))) for v in variables}
    target, (top, below, *counted) = read_only(random.integers(3, size=size).astype(np.uint8)), variables
    leaves = (1 + first + np.arange(first * second)).reshape(first, second).tolist()
    forks = [Fork(0, top, [*range(1, first + 1), 1, 1])]
    forks += [Fork(1 + at, below, [*own, own[0], own[0]]) for at, own in enumerate(leaves)]
    routes, rows = Routes(1 + first + first * second, forks), Rows(codes, target, Weights(), Nominal.of_size(3))

    tables = count(rows, routes, range(1 + first, routes.node_count), counted)

    expected, places = np.zeros_like(tables), codes[top].astype(int) * second + codes[below]
    for variable, start in zip(counted, table_starts(counted), strict=False):
        np.add.at(expected, (places, start + codes[variable].astype(int), target), 1)
    assert np.array_equal(tables, expected)
