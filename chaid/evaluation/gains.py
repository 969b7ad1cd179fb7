"""Gains, response, index and profit, by segment and by percentile. Segments are ranked by their training cases."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from chaid.errors import SettingError, unknown
from chaid.evaluation.money import Money
from chaid.evaluation.tallies import Tally, in_groups, ranked_members
from chaid.targets import Family, Response
from chaid.targets.response import ratio
from chaid.tree.tree import BaseTree


def check_gains(by: str, step: float) -> None:
    if by not in ("node", "percentile"):
        raise SettingError(unknown("kind of gains table", by, ("node", "percentile")))
    if not (isinstance(step, Real) and 0.1 <= step <= 100):
        raise SettingError(f"step must be a percentage from 0.1 to 100, not {step!r}.")


def has_index(tree: BaseTree, response: Response) -> bool:
    """Whether a segment's total is a part of the whole. Where some are negative, others hold more than all of it."""
    is_score = tree.target.net is not None and tree.target.net.is_nps
    return not is_score and bool((response.total(tree.sums) >= 0).all())


def gains_by_node(counted: Tally, response: Response) -> pd.DataFrame:
    tree, family, members = counted.tree, counted.family, ranked_members(counted.tree)
    sums = in_groups(tree, counted.sums, members.values(), family)
    return pd.DataFrame(gain_columns(tree, family, sums, response), node_index(members))


def gain_columns(tree: BaseTree, family: Family, sums: np.ndarray, response: Response) -> dict[str, Any]:
    """`sums` has a row for each segment, best first."""
    sizes = (family.cases(sums).round().astype(np.int64), family.weight(sums), response.total(sums))
    whole = sizes[1].sum(), sizes[2].sum() if has_index(tree, response) and (sizes[2] >= 0).all() else np.nan
    running = _columns(family, response, whole, *map(np.cumsum, sizes))
    return _columns(family, response, whole, *sizes) | {f"cumulative_{name}": each for name, each in running.items()}


def node_index(nodes: Any) -> pd.Index:
    return pd.Index(list(nodes), np.int64, name="node")


def running_totals(scores: np.ndarray, amounts: Sequence[np.ndarray]) -> np.ndarray:
    """Each amount added up from the highest score down, starting at 0. Equal scores make one step."""
    rank = np.unique(-scores, return_inverse=True)[1]
    return np.array([np.append(0, np.bincount(rank, amount).cumsum()) for amount in amounts])


def at_shares(running: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Running totals where the first of them reaches each share of its whole. A step counts in proportion."""
    return np.array([np.interp(shares * running[0, -1], running[0], curve) for curve in running])


def gains_by_percentile(tallies: Sequence[Tally], response: Response, money: Money | None, step: float) -> pd.DataFrame:
    """Cumulative figures for the best so many percent.

    Each fold gives its own best so many percent. Ranking all folds' leaves together would favour the folds whose
    training cases responded most, which are those whose own cases responded least.
    """
    percentiles = np.append(np.arange(1, np.ceil(round(100 / step, 9))) * step, 100)
    family, reached = tallies[0].family, np.zeros((5 if money else 3, len(percentiles)))
    for counted in tallies:
        sums, trained = counted.by_segment()
        amounts = [family.weight(sums), family.cases(sums), response.total(sums)]
        amounts += [money.profit(sums), money.expense(sums)] if money else []
        reached += at_shares(running_totals(response.value(trained), amounts), percentiles / 100)
    weight, cases, total = reached[:3]
    is_part = all(has_index(counted.tree, response) for counted in tallies)
    is_part &= bool(total.min() >= 0 and total.max() <= total[-1] * (1 + 1e-9))
    table = _columns(family, response, (weight[-1], total[-1] if is_part else np.nan), cases, weight, total)
    if money:
        table |= {"total_profit": reached[3] * tallies[0].weight_scale, "roi": ratio(reached[3], reached[4])}
    return pd.DataFrame(table, pd.Index(percentiles, name="percentile"))


def _columns(
    family: Family,
    response: Response,
    whole: tuple[float, float],
    cases: np.ndarray,
    weight: np.ndarray,
    total: np.ndarray,
) -> dict[str, Any]:
    share, gain = weight / whole[0], ratio(total, whole[1])
    return {
        "n": cases,
        **({"weighted_n": weight} if family.weighted else {}),
        "share": share,
        "total" if response.focus is None else "gain_n": total,
        "gain": gain,
        response.name: ratio(total, weight),
        "index": 100 * ratio(gain, share),
    }


def profits(counted: Tally, money: Money) -> pd.DataFrame:
    """The segments from the most profitable down. `contact` marks those that pay, so mailing stops where it ends."""
    family, (sums, trained) = money.family, counted.by_segment()
    expected = money.profit(trained) / family.weight(trained)
    order = np.argsort(-expected, kind="stable")
    weight, profit, expense = family.weight(sums[order]), money.profit(sums[order]), money.expense(sums[order])
    table = {
        "n": family.cases(sums[order]).round().astype(np.int64),
        "profit": ratio(profit, weight),
        "roi": ratio(profit, expense),
        "total_profit": profit * counted.weight_scale,
        "cumulative_share": weight.cumsum() / weight.sum(),
        "cumulative_profit": profit.cumsum() * counted.weight_scale,
        "cumulative_roi": ratio(profit.cumsum(), expense.cumsum()),
        "contact": expected[order] > 0,
    }
    return pd.DataFrame(table, node_index(counted.tree.members)[order])


def profit_for_each_case(tallies: Sequence[Tally], money: Money) -> tuple[float, float]:
    """The profit for each case on the list: from contacting the segments that paid in training, and from all."""
    sums, trained = map(np.concatenate, zip(*(counted.by_segment() for counted in tallies), strict=True))
    profit, weight = money.profit(sums), money.family.weight(sums).sum()
    return profit[money.profit(trained) > 0].sum() / weight, profit.sum() / weight
