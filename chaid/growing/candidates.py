"""From nodes' tables of sums to every predictor's best grouping, with its adjusted p."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np

from chaid.compiled import in_threads, kernel, thread_count
from chaid.counting.counter import table_starts
from chaid.counting.replicates import Replicator, replicator_for
from chaid.counting.routes import Routes
from chaid.counting.sample import Sample
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, SettingError
from chaid.growing.groups import Groups
from chaid.growing.judging import GAIN, Adjustment, judge
from chaid.growing.merging import MergeSettings, Predictors, group_all
from chaid.limits import MAX_CATEGORIES, MAX_TABLE_BYTES
from chaid.settings import Settings
from chaid.statistics.significance import Method
from chaid.targets import family_of
from chaid.tree.nodes import BRANCHES, FIGURES, LOG_P, STATISTIC, Candidates, Split

REPLICATE_BYTES = 1 << 25  # tables with replicates are made and merged this much at a time


@dataclass(frozen=True)
class Groupings:
    """Every predictor's grouping at some nodes."""

    predictors: Sequence[Variable]
    starts: Sequence[int]
    branches: np.ndarray  # by node and code
    figures: np.ndarray  # by node and predictor
    gains: np.ndarray  # by node and predictor: the fall in impurity
    too_few_units: np.ndarray  # by node: its design leaves no degree of freedom

    def candidates(self) -> list[Candidates]:
        rows = zip(self.branches, self.figures, strict=True)
        return [Candidates(self.predictors, self.starts, branches, figures) for branches, figures in rows]


class Search:
    """Merges and tests the predictors of one sample. `tables` are those that it gives for `routes` and `nodes`."""

    def __init__(self, sample: Sample, settings: Settings, variables: Sequence[Variable] | None = None) -> None:
        self.sample, self.settings = sample, settings
        self.family = family_of(sample.schema, settings.test)
        self.predictors = sample.schema.predictors if variables is None else variables
        self.starts = table_starts(self.predictors)
        self.node_bytes = max(self.starts[-1], 1) * self.family.width * 8
        if self.node_bytes > MAX_TABLE_BYTES:
            widest = max(self.predictors, key=lambda variable: variable.size)
            raise DataError(
                f"{self.starts[-1]:,} categories in all, by {self.family.classes:,} classes, need more than "
                f"{MAX_TABLE_BYTES >> 30} GB for one node. Use fewer classes or predictors; "
                f"the widest is {widest.name!r}."
            )
        self._adjustment = Adjustment(settings.bonferroni, settings.exhaustive, settings.spss)

    def run(
        self,
        tables: np.ndarray,
        all_cases: int,
        routes: Routes,
        nodes: Sequence[int],
        max_branches: int | None = None,
        directions: np.ndarray | None = None,
    ) -> Groupings:
        """`all_cases` is the root's size, on which the smallest leaf may depend.

        `directions` is by predictor: 1 where the mean or the last class's rate may only rise, -1 only fall, else 0.
        """
        cap = max_branches or self.settings.max_branches or MAX_CATEGORIES + 1
        return self.by_caps(tables, all_cases, routes, nodes, [cap], directions)[0]

    def test(
        self,
        variable: Variable,
        table: np.ndarray,
        branches: Sequence[int],
        offers: int,
        routes: Routes,
        node: int,
        present: np.ndarray | None = None,
    ) -> Split:
        """Test any grouping of a variable's table, adjusted as if merging had found it among `offers` predictors.

        Where the variable was cut by hand, `present` marks the codes that the node has of the predictor it comes from.
        """
        present = self.family.cases(table) > 0 if present is None else present
        method, design_df, count = self.family.method, 0.0, max(branches) + 1
        categories, floating = max(int(np.count_nonzero(present)), count), variable.ordered and bool(present[-2])
        if replicator := replicator_for(self.sample, routes, [node]):
            table, design_df = replicator.extend(table[None], [variable])[0], replicator.df[0]
            method = method._replace(design=True)
        groups, codes = Groups.make(len(table), table.shape[1], method), np.array(branches, np.int16)
        shape, table = (count, categories, variable.ordered, floating), np.ascontiguousarray(table[: len(codes)])
        figures = _judge(groups, table, codes, shape, design_df, self._adjustment, method).tolist()
        if figures[BRANCHES] < 2 <= count:
            raise SettingError(f"That would leave each case of node {node} alone, with nothing to test.")
        if self.settings.adjusts_for_predictors:
            figures[LOG_P] = min(figures[LOG_P] + math.log(max(offers, 1)), 0.0)
        return Split(variable, tuple(branches), *figures[STATISTIC:FIGURES])

    def by_caps(
        self,
        tables: np.ndarray,
        all_cases: int,
        routes: Routes,
        nodes: Sequence[int],
        caps: Sequence[int],
        directions: np.ndarray | None,
    ) -> list[Groupings]:
        """What `run` gives for each of `caps`, in falling order, from one round of merging."""
        least = float(self.settings.least_sizes(all_cases)[1])
        alpha, limits = self.settings.alpha_merge, np.array(caps, np.int64)
        rules = MergeSettings(math.log(alpha), least, _below_critical(alpha), self._adjustment)
        directions = np.zeros(len(self.predictors), np.int8) if directions is None else np.array(directions, np.int8)
        if self.predictors and (replicator := replicator_for(self.sample, routes, nodes)):
            branches = np.full((len(caps), *tables.shape[:2]), -1, np.int16)
            figures = np.zeros((len(caps), len(tables), len(self.predictors), GAIN + 1))
            for some, batch in self._batches(replicator, len(tables)):
                variables = [self.predictors[at] for at in some]
                codes = np.concatenate([np.arange(self.starts[at], self.starts[at + 1]) for at in some])
                wide = replicator.extend(tables[batch, codes], variables, batch.start)
                found = self._group(wide, variables, directions[some], limits, rules, replicator.df[batch])
                branches[:, batch, codes], figures[:, batch, some] = found
            too_few_units = replicator.df < 1
        else:
            branches, figures = self._group(tables, self.predictors, directions, limits, rules, None)
            too_few_units = np.zeros(len(tables), bool)
        if self.settings.adjusts_for_predictors:
            offers = (figures[..., BRANCHES] > 1).sum(axis=-1, keepdims=True)
            figures[..., LOG_P] = np.minimum(figures[..., LOG_P] + np.log(np.maximum(offers, 1)), 0.0)
        return [
            Groupings(self.predictors, self.starts, own, numbers[..., :FIGURES], numbers[..., GAIN], too_few_units)
            for own, numbers in zip(branches, figures, strict=True)
        ]

    def _batches(self, replicator: Replicator, nodes: int) -> Iterator[tuple[list[int], slice]]:
        """Predictors and nodes to take together. Their rows are as long as the longest, so they are of similar size."""
        widths = [self.family.width + replicator.width(variable) for variable in self.predictors]
        by_width = sorted(range(len(widths)), key=widths.__getitem__)
        for _, found in groupby(by_width, lambda at: widths[at].bit_length()):
            alike = list(found)
            room = max(1, REPLICATE_BYTES // (8 * widths[alike[-1]] * max(self.predictors[at].slots for at in alike)))
            together = max(1, room // len(alike))
            for first in range(0, len(alike), room):
                for start in range(0, nodes, together):
                    yield alike[first : first + room], slice(start, start + together)

    def _group(
        self,
        tables: np.ndarray,
        variables: Sequence[Variable],
        directions: np.ndarray,
        caps: np.ndarray,
        rules: MergeSettings,
        design_df: np.ndarray | None,
    ) -> tuple[np.ndarray, np.ndarray]:
        method = self.family.method if design_df is None else self.family.method._replace(design=True)
        df = np.zeros(len(tables)) if design_df is None else design_df
        starts, ordered = np.array(table_starts(variables)), np.array([v.ordered for v in variables], np.bool_)
        spikes, slots = np.zeros(starts[-1], np.bool_), starts[1:] - starts[:-1]
        for at in directions.nonzero()[0].tolist():
            spikes[starts[at] + np.searchsorted(variables[at].bin_edges, variables[at].spikes)] = True
        predictors = Predictors(starts, ordered, directions, spikes)
        branches = np.full((len(caps), *tables.shape[:2]), -1, np.int16)
        figures = np.zeros((len(caps), len(tables), len(slots), GAIN + 1))
        steps = (40 + 5 * tables.shape[2]) * len(tables) * int(slots @ np.where(ordered, 8, slots))
        threads = thread_count(steps)
        jobs = _share_out(len(tables), slots, threads)
        resplit = self.settings.resplit or None

        def group(mine: np.ndarray) -> None:
            groups = Groups.make(int(slots.max(initial=0)), tables.shape[2], method)
            group_all(tables, df, predictors, mine, caps, method, rules, resplit, groups, branches, figures)

        in_threads(group, jobs, steps)
        return branches, figures


def _share_out(nodes: int, slots: np.ndarray, threads: int) -> list[np.ndarray]:
    """The jobs of `group_all`, in parts that keep the threads busy to the end."""
    if nodes >= 4 * threads:  # whole nodes, whose tables are then read in order
        return np.array_split(np.arange(nodes * len(slots)), 4 * threads if threads > 1 else 1)
    widest_first = (np.argsort(-slots)[:, None] + np.arange(nodes) * len(slots)).ravel()
    return [widest_first[thread::threads].copy() for thread in range(threads)]


@lru_cache
def _below_critical(alpha: float) -> float:
    """A little less than the χ² on one df whose p is alpha."""
    low, high = 0.0, 1500.0
    while high - low > 1e-3:
        middle = (low + high) / 2
        low, high = (middle, high) if math.erfc(math.sqrt(middle / 2)) > alpha * (1 + 1e-6) else (low, middle)
    return low


@kernel
def _judge(
    groups: Groups,
    table: np.ndarray,
    branches: np.ndarray,
    shape: tuple[int, int, bool, bool],
    design_df: float,
    adjustment: Adjustment,
    method: Method,
) -> np.ndarray:
    figures, (count, categories, ordered, floating) = np.zeros(GAIN + 1), shape
    judge(groups, table, branches, count, categories, ordered, floating, design_df, adjustment, method, figures)
    return figures
