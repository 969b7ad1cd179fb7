"""A tree on other rows, beside the figures of its training rows."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chaid.counting.counter import table_starts
from chaid.counting.sample import Sample
from chaid.dictionary.variable import Variable
from chaid.errors import DataError, counted
from chaid.evaluation.cache import Cache
from chaid.evaluation.drift import drift_level, stability_index
from chaid.evaluation.gains import check_gains, gains_by_node, gains_by_percentile, node_index
from chaid.evaluation.options import MOST_BINS, check_whole
from chaid.evaluation.precision import has_design
from chaid.evaluation.proportions import ALPHA, two_sided_p
from chaid.evaluation.risk import calibration_table, risk_table
from chaid.evaluation.segments import Segmented, describing_columns
from chaid.evaluation.tallies import Tally, leaf_numbers, tally_of_sums, totals
from chaid.evaluation.validation import TRAINING
from chaid.evaluation.waves import Groups, RankOrder, Wave, both_figures, order_of, rise_z, size_change_p
from chaid.growing.groupings import binned_at
from chaid.growing.leaves import leaf_tables
from chaid.limits import LOW_BASE
from chaid.targets import family_of
from chaid.tree.tree import BaseTree

NEW_ROWS = "new rows"


class Change(Segmented):
    """What `chaid.evaluate` finds, and what its reports take."""

    def __init__(self, tree: BaseTree, sample: Sample, training: Sample | None, sources: list[Path]) -> None:
        """One pass counts the new rows. `training` is needed only for its design."""
        self._tree, self.sample, self.sources, self._cache = tree, sample, sources, Cache()
        self.family, self.has_target = family_of(sample.schema), sample.schema.has_target
        self._predictors = used_predictors(tree)
        self._ranges = {variable: ranged for variable in self._predictors if (ranged := _by_range(variable))}
        variables = [*self._predictors, *self._ranges.values()]
        tables, starts = np.concatenate(list(leaf_tables(sample, tree, variables))), table_starts(variables)
        self._then = Wave(tree, tree.family, tree.sums[leaf_numbers(tree)], training)
        self._now = Wave(tree, self.family, totals(self.family, tables[:, : starts[1] if variables else 1]), sample)
        shares = self.family.weight(tables).sum(axis=0) / self.family.weight(self._now.leaf_sums).sum()
        self._shares = dict(zip(variables, np.split(shares, starts[1:]), strict=False))

    @property
    def tree(self) -> BaseTree:
        return self._tree

    @property
    def sums(self) -> np.ndarray:
        """A row of sums of the new rows for each node."""
        sums = np.zeros((len(self.tree.nodes), self.family.width))
        sums[leaf_numbers(self.tree)] = self._now.leaf_sums
        for node in self.tree.nodes[::-1]:
            if node.children:
                sums[node.number] = self.family.grouped(sums[list(node.children)])
        return sums

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know about how the new rows were taken."""
        now, then = self.sample.schema, self.tree.schema
        notes = [f"Left out for {why}: {counted(rows, 'row')}." for why, rows in now.rows_left_out.items() if rows]
        for variable in self._predictors:
            if share := self._shares[variable][variable.unseen]:
                some = f"{share:.0%}" if share >= 0.01 else "Under 1%"
                notes.append(f"{some} of the cases have a value of {variable.title} that training lacked.")
        if not self.has_target:
            notes.append(f"The rows have no {then.target.variable.name!r}, so only their make-up is compared.")
        if then.weight is not None and now.weight is None:
            notes.append(f"The tree was grown with the weight {then.weight!r}, but these rows are not weighted.")
        if has_design(then) and not has_design(now):
            notes.append("The tree was grown with strata or clusters, but these rows have none.")
        return tuple(notes)

    @property
    def psi(self) -> float:
        """The population stability index of the segments' sizes."""
        groups = list(self.members.values())
        return stability_index(self._then.shares(groups), self._now.shares(groups), self._cases)

    @property
    def order(self) -> RankOrder | None:
        """Whether the segments still rank as they did; None without the target."""
        if not self.has_target:
            return None
        groups = list(self.members.values())
        return order_of(list(self.members), self.response.value(self._then.sums(groups)), self._now.figures(groups))

    def segments(self) -> pd.DataFrame:
        """Each segment's size and rate on these rows, beside the model's own, with a test of each change."""
        return self._cache.once("segments", self._segment_table).copy()

    def _segment_table(self) -> pd.DataFrame:
        then, now, groups = self._then, self._now, list(self.members.values())
        columns = {
            **describing_columns(self.tree),
            "n": now.counts(groups),
            "share": now.shares(groups),
            "model_n": then.counts(groups),
            "model_share": then.shares(groups),
            "share_change": now.shares(groups) - then.shares(groups),
            "share_p": size_change_p(then, now, groups),
            "low_base": now.counts(groups) < LOW_BASE,
            **self._rates(groups),
        }
        table = pd.DataFrame(columns, node_index(self.members))
        if self.has_target:
            table["rank_now"] = table[self.response.name].rank(method="first", ascending=False).astype("Int64")
        return table

    def overall(self) -> pd.Series:
        """The same for all the rows."""
        rates = {name: column[0] for name, column in self._rates([leaf_numbers(self.tree)]).items()}
        return pd.Series({"n": self._now.cases, "model_n": self._then.cases, **rates})

    def predictors(self) -> pd.DataFrame:
        """For each predictor in the tree: its stability index, and the shares of rows with values that are new."""
        rows = {}
        for variable in self._predictors:
            now, trained = self._shares[variable], self.tree.schema.distributions.get(variable.name)
            then = np.full(len(now), np.nan) if trained is None else np.append(trained, 0)
            index = self._split_index(variable) if trained is None else stability_index(then, now, self._cases)
            below, _, above, *_ = self._shares[self._ranges[variable]] if variable in self._ranges else [np.nan] * 3
            new = now[variable.unseen], now[variable.missing], then[variable.missing]
            rows[variable.name] = (index, drift_level(index), below, above, *new)
        columns = ["psi", "drift", "below", "above", "unseen", "missing", "model_missing"]
        table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="predictor"), columns)
        return table.sort_values("psi", ascending=False, kind="stable")

    def risk(self) -> pd.DataFrame:
        """The measures of fit of `Study.risk`, on these rows and in training."""
        new = risk_table({NEW_ROWS: [self._tally("risk")]}, self._now.response)
        return pd.concat([new, risk_table({TRAINING: [tally_of_sums(self.tree, self._then.sample)]}, self.response)])

    def gains(self, by: str = "node", step: float = 10) -> pd.DataFrame:
        """As `Study.gains`, with the segments in the model's order."""
        check_gains(by, step)
        new, response = self._tally("gains"), self._now.response
        table = gains_by_node(new, response) if by == "node" else gains_by_percentile([new], response, None, step)
        return table.rename_axis(columns=NEW_ROWS)

    def calibration(self, bins: int = 10) -> pd.DataFrame:
        """The model's predicted rate or mean beside the one observed on these rows."""
        check_whole("bins", bins, 1, MOST_BINS)
        return calibration_table([self._tally("calibration")], self._now.response, bins).rename_axis(columns=NEW_ROWS)

    def __repr__(self) -> str:
        name = self.tree.target.variable.name
        return f"<chaid.Evaluation of {name!r}: {self._now.cases:,} cases, population stability index {self.psi:.3f}>"

    @property
    def _cases(self) -> tuple[int, int]:
        return self._then.cases, self._now.cases

    def _tally(self, what: str) -> Tally:
        if not self.has_target:
            raise DataError(f"{what}() needs the target, and these rows have no {self.tree.target.variable.name!r}.")
        return self._cache.once("tally", lambda: tally_of_sums(self.tree, self.sample, self._now.leaf_sums))

    def _rates(self, groups: Groups) -> dict[str, Any]:
        name = self.response.name
        columns = {f"model_{name}": self.response.value(self._then.sums(groups))}
        if not self.has_target:
            return columns
        then, now = both_figures(self._then, self._now, groups)
        z = rise_z(then, now)
        p = two_sided_p(z, np.inf)
        columns |= {name: now.value, "standard_error": now.standard_error, "low": now.low, "high": now.high}
        columns |= {"change": now.value - then.value, "change_p": p}
        return columns | {"changed": np.where(p < ALPHA, np.sign(z), 0).astype(np.int64)}

    def _split_index(self, variable: Variable) -> float:
        """For a model that lacks its predictors' distributions: the index of the first split on the variable."""
        node = next(n for n in self.tree.nodes if n.split is not None and n.split.variable.name == variable.name)
        children = list(node.children)
        then, now = self.tree.family.weight(self.tree.sums[children]), self.family.weight(self.sums[children])
        return stability_index(then, now, self._cases) if now.any() else np.nan


def used_predictors(tree: BaseTree) -> list[Variable]:
    """In the bins of training, which a split by hand may not have."""
    used = {variable.name for variable in tree.routes.variables}
    return [variable for variable in tree.schema.predictors if variable.name in used]


def _by_range(variable: Variable) -> Variable | None:
    """The same column in three bins, if it is placed by size: below its training range, within it, and above it."""
    ends = variable.extent or (variable.categories if variable.edges is not None else ())
    return binned_at(variable, (float(np.nextafter(float(ends[0]), -np.inf)), float(ends[-1]))) if ends else None
