"""Tables of sums that carry their design covariance, in the form that `statistics.design` reads."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from chaid.compiled import in_threads
from chaid.counting.counter import Rows, count_places, table_starts
from chaid.counting.covariance import Runs, centre, fill_from_runs, fill_from_units, sort_into_runs
from chaid.counting.memory import MemorySample
from chaid.counting.routes import Routes
from chaid.counting.sample import Sample
from chaid.dictionary.columns import read_only
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import Weights
from chaid.errors import DataError
from chaid.statistics.sums import PIVOT
from chaid.targets import Family

MAX_CELLS = 2_000  # of one table; its test takes time as their cube
CELLS_A_ROW, MOST_BY_UNIT = 128, 1 << 23  # totals are tabled by unit where the table has no more numbers than these


class Replicator:
    """Adds replicates to the tables of some nodes. `df` is each node's degrees of freedom."""

    def __init__(self, sample: MemorySample, family: Family, outcomes: np.ndarray, places: np.ndarray, nodes: int):
        """`places` is each row's node, or `nodes` where it is in none."""
        assert sample.design is not None
        self.sample, self.design, self.nodes = sample, sample.design, nodes
        self.family, self.outcomes = family.under_design(outcomes)
        self.parts, units = self.family.classes or 2, len(self.design.copies)
        if sample.rows.weights.frequency is not None:
            places = np.where(sample.rows.weights.frequency > 0, places, np.uint32(nodes))
        self.places = places
        if self._fits_by_unit(1):
            tables = self._by_unit([], {})
            totals = self.family.grouped(tables.reshape(nodes * units, -1), np.arange(nodes * units) // units)
            self.origins = np.ascontiguousarray(totals[:, PIVOT])
            owners, present = np.nonzero(self.family.weight(tables[:, :, 0]))
        else:
            owners, present = np.repeat(np.arange(nodes), np.diff(self._runs.first_runs)), self._runs.units
        strata = self.design.strata[present]
        is_first = (np.diff(owners, prepend=-1) != 0) | (np.diff(strata, prepend=-1) != 0)
        self.df = np.bincount(owners, self.design.copies[present] - is_first, nodes).astype(np.float64)
        self.most_units = int(np.bincount(owners).max(initial=0))

    def width(self, variable: Variable) -> int:
        """The numbers that are added to each row of the variable's table."""
        return self.parts * (1 + min((variable.slots - 1) * self.parts, self.most_units))

    def extend(
        self, tables: np.ndarray, variables: Sequence[Variable], first: int = 0, codes: Sequence[np.ndarray] = ()
    ) -> np.ndarray:
        """`tables` are the variables', for the nodes from position `first` on. `codes` default to the sample's."""
        for variable in variables:
            if variable.size * self.parts > MAX_CELLS:
                raise DataError(
                    f"With strata or clusters a table can have {MAX_CELLS:,} cells, but that of {variable.name!r} has "
                    f"{variable.size * self.parts:,}. Group its values or the target's, or leave it out."
                )
        width, starts, some = tables.shape[2], table_starts(variables), slice(first, first + len(tables))
        wide = np.zeros((*tables.shape[:2], width + max(map(self.width, variables))))
        wide[..., :width] = tables
        blocks = wide[..., width:].reshape(*tables.shape[:2], self.parts, -1)
        coded = dict(zip(variables, codes or map(self.sample.codes, variables), strict=True))
        by_unit = self._by_unit(variables, coded)[some] if self._fits_by_unit(starts[-1]) else None
        runs, design = self._runs if by_unit is None else None, self.design

        def fill(at: int) -> None:
            own = slice(starts[at], starts[at + 1] - 1)
            if runs is not None:
                fill_from_runs(blocks[:, own], first, coded[variables[at]], runs)
            elif by_unit is not None:
                sums, classes = by_unit[:, :, own], self.family.classes
                fill_from_units(blocks[:, own], sums, classes, self.origins[some], design.strata, design.copies)

        in_threads(fill, range(len(variables)), wide.size * 20 + (by_unit is None) * len(self.places) * len(variables))
        return wide

    def _fits_by_unit(self, slots: int) -> bool:
        cells = self.nodes * len(self.design.copies) * slots * self.family.width
        return self.design.positions is None and cells <= min(CELLS_A_ROW * len(self.places), MOST_BY_UNIT)

    def _by_unit(self, variables: Sequence[Variable], codes: Mapping[Variable, np.ndarray]) -> np.ndarray:
        """Weighted sums by node, unit and code."""
        units, weights = len(self.design.copies), Weights(self.sample.rows.weights.combined)
        tables = count_places(
            Rows(codes, self.outcomes, weights, self.family), self._cells, self.nodes * units, variables
        )
        return tables.reshape(self.nodes, units, *tables.shape[1:])

    @cached_property
    def _cells(self) -> np.ndarray:
        units = len(self.design.copies)
        cells = self.places * np.uint32(units)
        cells += self.design.units.view(np.uint32)
        return np.minimum(cells, self.nodes * units, out=cells)

    @cached_property
    def _runs(self) -> Runs:
        design, weights = self.design, self.sample.rows.weights.combined
        order, starts, units, first_runs = sort_into_runs(design.order, design.units, self.places, self.nodes)
        weights = np.ones(len(order)) if weights is None else weights.take(order)
        if self.family.classes:
            classes, amounts = self.outcomes.take(order).astype(np.uint32), np.empty(0)
        else:
            classes, amounts = np.zeros(len(order), np.uint32), self.outcomes.take(order)
            centre(amounts, weights, starts[first_runs])
        by_unit, by_stratum = design.factors
        return Runs(
            order,
            weights,
            classes,
            amounts,
            starts,
            units,
            design.strata[units],
            by_unit[units],
            by_stratum,
            first_runs,
        )


def replicator_for(sample: Sample, routes: Routes, nodes: Sequence[int]) -> Replicator | None:
    """None where the sample has no strata or clusters. One that has them is always in memory."""
    if not (isinstance(sample, MemorySample) and sample.design):
        return None
    return Replicator(sample, sample.rows.family, sample.rows.target, sample.places(routes, nodes), len(nodes))


def replicated(
    sample: MemorySample,
    family: Family,
    table: np.ndarray,
    name: str,
    groups: np.ndarray,
    outcomes: np.ndarray,
    outside: np.ndarray | bool = False,
) -> tuple[np.ndarray, float]:
    """Any table of the sample's rows with its replicates, and its df. The last three arguments are by row."""
    replicator = Replicator(
        sample,
        family,
        read_only(outcomes.astype(np.uint16) if family.classes else outcomes),
        np.full(len(groups), outside, np.uint32),
        1,
    )
    variable = Variable(name, "nominal", "number", tuple(range(len(table) - 1)))
    wide = replicator.extend(
        np.pad(table, ((0, 1), (0, 0)))[None], [variable], codes=[read_only(groups.astype(np.uint16))]
    )
    return wide[0, :-1], float(replicator.df[0])
