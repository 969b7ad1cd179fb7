"""The whole contract between the grower and an engine."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from chaid.counting.routes import Routes
from chaid.counting.sums import Layout
from chaid.encoding.schema import Schema
from chaid.encoding.variable import Variable


class Sample(Protocol):
    """Training rows, wherever they are, whose variables have been learned."""

    @property
    def schema(self) -> Schema: ...

    def tables(self, routes: Routes, nodes: Sequence[int], variables: Sequence[Variable]) -> np.ndarray:
        """The sums of some leaves of `routes`, as `counter.count` lays them out, from one pass over the rows.

        The variables, here and in the routes, need not be the schema's own: any on a column of the source will do.
        """
        ...


def layout_of(schema: Schema) -> Layout:
    return Layout(len(schema.target.classes), schema.weight is not None)
