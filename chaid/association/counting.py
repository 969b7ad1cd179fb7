"""Ask a sample for the tables of many variables, in as few passes as memory allows."""

from collections.abc import Iterator, Sequence

import numpy as np

from chaid.counting.counter import table_starts
from chaid.counting.routes import Fork, Routes
from chaid.counting.sample import Sample, layout_of
from chaid.encoding.variable import Variable
from chaid.errors import DataError
from chaid.growing.grower import BATCH_BYTES
from chaid.limits import MAX_TABLE_BYTES


def tables_of(sample: Sample, variables: Sequence[Variable], given: Variable | None = None) -> Iterator[np.ndarray]:
    """Each variable's sums by stratum, code and column of the layout. The strata are the codes of `given`, or one."""
    if given is None:
        routes, strata = Routes(1), [0]
    else:
        strata = list(range(1, given.missing + 2))
        routes = Routes(len(strata) + 1, [Fork(0, given, [*strata, strata[-1]])])
    slot_bytes = len(strata) * layout_of(sample.schema).width * 8
    for variable in variables:
        if variable.slots * slot_bytes > MAX_TABLE_BYTES:
            by = "" if given is None else f" by {given.name!r}"
            raise DataError(
                f"The table of {variable.name!r}{by} needs more than {MAX_TABLE_BYTES >> 30} GB. "
                "Leave the column out, or group its values first."
            )
    for batch in _batches(variables, BATCH_BYTES // slot_bytes):
        yield from np.split(sample.tables(routes, strata, batch), table_starts(batch)[1:-1], axis=1)


def _batches(variables: Sequence[Variable], room: int) -> Iterator[Sequence[Variable]]:
    start = used = 0
    for at, variable in enumerate(variables):
        if used and used + variable.slots > room:
            yield variables[start:at]
            start, used = at, 0
        used += variable.slots
    if used:
        yield variables[start:]
