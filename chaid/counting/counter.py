"""The one pass over coded rows that fills the tables of many nodes.

A pass costs what its scattered writes cost. So a bundle of predictors is counted at once, with one write a row, in
their joint table, and then its margins are added up. A thread takes whole bundles, so sums do not depend on the number
of threads.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from chaid.compiled import in_threads, kernel, step
from chaid.counting.routes import Routes
from chaid.dictionary.columns import read_only
from chaid.dictionary.variable import Variable
from chaid.dictionary.weights import Weights
from chaid.statistics import sums
from chaid.statistics.sums import add_row
from chaid.targets import Family

JOINT_NUMBERS = 1 << 14  # a larger joint table falls out of the cache, and costs more than it saves
ROWS_A_NUMBER = 12  # with fewer rows than this for each number of a joint table, its margins cost too much
BUNDLE = 5  # predictors at most
BLOCK = 2048  # rows whose joint cells are worked out at a time, in vector instructions


@dataclass(frozen=True)
class Rows:
    """Coded rows in memory: all of a frame, or one batch of a larger source."""

    codes: Mapping[Variable, np.ndarray]
    target: np.ndarray  # class codes, or floats
    weights: Weights
    family: Family


def table_starts(variables: Sequence[Variable]) -> list[int]:
    """Where each variable's rows start in a node's table, and last where the table ends."""
    return [0, *accumulate(variable.slots for variable in variables)]


def count(rows: Rows, routes: Routes, nodes: Sequence[int], variables: Sequence[Variable]) -> np.ndarray:
    """Sums by node, code and column of sums, for some leaves of `routes`.

    The variables' codes follow each other along the second axis. With no variables, its one row is the node's total.
    """
    narrowest = np.uint16 if len(nodes) < 1 << 16 else np.uint32  # each bundle reads the places again
    return count_places(rows, routes.places(rows.codes, len(rows.target), nodes, narrowest), len(nodes), variables)


def count_places(rows: Rows, places: np.ndarray, nodes: int, variables: Sequence[Variable]) -> np.ndarray:
    """The same, given each row's place among that many `nodes`. Rows in the place after the last do not count."""
    family, weights, size = rows.family, rows.weights, len(rows.target)
    codes = [rows.codes[variable] for variable in variables] or [read_only(np.zeros(size, np.uint8))]
    slots = tuple(variable.slots for variable in variables) or (1,)
    tables = np.zeros((nodes, sum(slots), family.width))
    add_up, unit = (_count_classes, family.width) if family.classes else (_sum_values, 1)

    def count_bundle(bundle: _Bundle) -> None:
        pick, shape, strides, joint_cells = bundle
        joint = np.zeros((joint_cells * (nodes + 1), family.width))
        cells = np.empty(BLOCK, np.uint16 if joint.size <= 1 << 16 else np.uint32)
        add_up(
            pick(codes), shape, strides, places, rows.target, weights.frequency, weights.sampling, cells, joint, tables
        )

    room = min(JOINT_NUMBERS, size // ROWS_A_NUMBER) // (family.width * (nodes + 1))
    bundles = _bundles(slots, tuple(column.dtype for column in codes), room, unit)
    in_threads(count_bundle, bundles, size * len(codes))
    return tables


class _Bundle(NamedTuple):
    pick: Callable[[Sequence[np.ndarray]], tuple[np.ndarray, ...]]  # its columns, out of all
    shape: np.ndarray  # their slots, and their first rows in a node's table
    strides: np.ndarray  # in the joint table: of the place, and then of each column's code
    cells: int  # of the joint table, for each place


@lru_cache(16)  # on a short, wide table, planning a pass takes as long as making it
def _bundles(slots: tuple[int, ...], types: tuple[np.dtype, ...], room: int, unit: int) -> list[_Bundle]:
    """Give the widest column that is left the narrowest ones, while their joint table has at most `room` cells."""
    waiting, starts = deque(sorted(range(len(slots)), key=slots.__getitem__)), [0, *accumulate(slots)]
    bundles = []
    while waiting:
        columns = [widest := waiting.pop()]
        cells = slots[widest]
        while (
            waiting
            and len(columns) < BUNDLE
            and cells * slots[waiting[0]] <= room
            and types[waiting[0]] == types[widest]
        ):
            cells *= slots[waiting[0]]
            columns.append(waiting.popleft())
        own = tuple(map(slots.__getitem__, columns))
        pick = itemgetter(*columns, *[widest] * (BUNDLE - len(own)))  # Numba compiles for each length of tuple
        bundles.append(_Bundle(pick, np.array([own, [starts[at] for at in columns]]), _strides(own, unit), cells))
    return bundles


@lru_cache(1024)
def _strides(slots: tuple[int, ...], unit: int) -> np.ndarray:
    strides = [unit * math.prod(slots[at:]) for at in range(len(slots) + 1)]
    return np.array(strides + [0] * (BUNDLE - len(slots)), np.uint32)


@kernel
def _count_classes(
    codes: tuple[np.ndarray, ...],
    shape: np.ndarray,
    strides: np.ndarray,
    places: np.ndarray,
    target: np.ndarray,
    frequency: np.ndarray | None,
    sampling: np.ndarray | None,
    cells: np.ndarray,
    joint: np.ndarray,
    tables: np.ndarray,
) -> None:
    width = tables.shape[2]
    flat, classes = joint.ravel(), np.uint64(width // 3)
    for start in range(0, len(places), BLOCK):
        size = _find_cells(codes, strides, places, start, cells)
        outcomes = target[start:]
        for at in range(size):
            cells[at] += outcomes[at]
        if frequency is None and sampling is None:
            for cell in cells[:size]:
                flat[cell] += 1.0
            continue
        for at in range(size):
            cell, row = cells[at], np.uint64(start + at)
            cases = 1.0 if frequency is None else frequency[row]
            if sampling is None:
                flat[cell] += cases
            else:
                flat[cell] += cases * sampling[row]
                flat[cell + classes] += cases * sampling[row] * sampling[row]
                flat[cell + classes + classes] += cases
    _add_margins(joint, shape, tables, 0)


@kernel
def _sum_values(
    codes: tuple[np.ndarray, ...],
    shape: np.ndarray,
    strides: np.ndarray,
    places: np.ndarray,
    target: np.ndarray,
    frequency: np.ndarray | None,
    sampling: np.ndarray | None,
    cells: np.ndarray,
    joint: np.ndarray,
    tables: np.ndarray,
) -> None:
    for start in range(0, len(places), BLOCK):
        for at in range(_find_cells(codes, strides, places, start, cells)):
            cell, row = cells[at], np.uint64(start + at)
            if joint[cell, sums.WEIGHT] == 0:
                joint[cell, sums.PIVOT] = target[row]
            gap = target[row] - joint[cell, sums.PIVOT]
            cases = 1.0 if frequency is None else frequency[row]
            weight = cases if sampling is None else cases * sampling[row]
            joint[cell, sums.WEIGHT] += weight
            joint[cell, sums.FIRST] += weight * gap
            joint[cell, sums.SECOND] += weight * gap * gap
            if sampling is not None:
                squared = weight * sampling[row]
                joint[cell, sums.SQUARED_WEIGHT] += squared
                joint[cell, sums.SQUARED_FIRST] += squared * gap
                joint[cell, sums.SQUARED_SECOND] += squared * gap * gap
                joint[cell, sums.CASES] += cases
    _add_margins(joint, shape, tables, joint.shape[1])


@step
def _find_cells(
    codes: tuple[np.ndarray, ...], strides: np.ndarray, places: np.ndarray, start: int, cells: np.ndarray
) -> int:
    """The joint cell of each row of a block: a number whose digits are its place and its codes. Gives the rows."""
    block = places[start : start + BLOCK]
    a, b, c, d, e = codes[0][start:], codes[1][start:], codes[2][start:], codes[3][start:], codes[4][start:]
    by_place, by_a, by_b, by_c, by_d, by_e = strides[0], strides[1], strides[2], strides[3], strides[4], strides[5]
    for at in range(len(block)):
        cells[at] = by_place * block[at] + by_a * a[at] + by_b * b[at] + by_c * c[at] + by_d * d[at] + by_e * e[at]
    return len(block)


@step
def _add_margins(joint: np.ndarray, shape: np.ndarray, tables: np.ndarray, pivoted: int) -> None:
    """Take off one digit at a time, last first. The cells that differ only in it are then added into their first."""
    stride, node_rows = 1, len(joint) // (len(tables) + 1)
    for column in range(shape.shape[1] - 1, -1, -1):
        slots, start = shape[0, column], shape[1, column]
        for node in range(len(tables)):
            table = tables[node]
            for first in range(node * node_rows, (node + 1) * node_rows, stride * slots):
                for code in range(slots):
                    add_row(table, start + code, joint, first + code * stride, pivoted)
                    if code > 0 and column > 0:
                        add_row(joint, first, joint, first + code * stride, pivoted)
        stride *= slots
