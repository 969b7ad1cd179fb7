"""The two forms that every input column is brought to: numbers, or categories with integer codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count
from typing import Self

import numpy as np
import pandas as pd

from chaid.compiled import kernel
from chaid.dictionary.single_precision import as_decimals
from chaid.dictionary.values import Kind, Value, plain, written


@dataclass(slots=True)
class Categories:
    levels: list[Value]  # some may be unused, and some may repeat
    codes: np.ndarray  # signed positions in `levels`; -1 is missing
    kind: Kind
    declared: bool = False  # the order of the levels is the user's, not that of first appearance
    ordered: bool = False
    stored: Mapping[Value, Value] | None = None  # the code that a labelled file had for each level

    @classmethod
    def of(cls, levels: Sequence[object], codes: np.ndarray, declared: bool = False, ordered: bool = False) -> Self:
        """Make the levels plain. Blank text is missing, and levels of mixed kinds all become text."""
        if set(map(type, levels)) <= {str} and all(map(str.strip, levels)):  # type: ignore[arg-type]
            return cls(list(levels), codes, "text", declared, ordered)  # type: ignore[arg-type]
        if any(is_blank := [isinstance(level, str) and not level.strip() for level in levels]):
            column = cls(list(levels), codes, "text").without(is_blank)  # type: ignore[arg-type]
            return cls.of(column.levels, column.codes, declared, ordered)
        pairs = [plain(level) for level in levels]
        if len({kind for kind, _ in pairs}) > 1:
            return cls([written(value, kind) for kind, value in pairs], codes, "text", declared, ordered)
        return cls([value for _, value in pairs], codes, pairs[0][0], declared, ordered)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.levels, self.codes[rows], self.kind, self.declared, self.ordered, self.stored)

    def categories(self) -> Self:
        return self

    def without(self, dropped: Sequence[bool]) -> Self:
        """The rows of those levels become missing."""
        positions = count()
        codes = self.renumbered([-1 if is_dropped else next(positions) for is_dropped in dropped])
        levels = [level for level, is_dropped in zip(self.levels, dropped, strict=True) if not is_dropped]
        return type(self)(levels, codes, self.kind, self.declared, self.ordered, self.stored)

    def renumbered(self, positions: Sequence[int], missing: int = -1) -> np.ndarray:
        """Each row's new position, given that of each level."""
        lookup = np.array([missing, *positions], np.int8 if max(positions, default=0) < 127 else np.int32)
        codes = np.empty(len(self), lookup.dtype)
        _look_up(read_only(self.codes), lookup, codes)
        return codes

    def as_numbers(self, numbers: Sequence[float]) -> "Numbers":
        return Numbers(np.array([*numbers, np.nan]).take(self.codes))

    def counts(self, weights: np.ndarray | None = None) -> np.ndarray:
        """The rows, or their weight, at each level."""
        if weights is not None:
            return np.bincount(np.add(self.codes, 1, dtype=np.intp), weights, len(self.levels) + 1)[1:]
        counts = np.zeros(len(self.levels) + 1, np.int64)
        _count(read_only(self.codes), counts)
        return counts[1:]

    def used(self) -> list[bool]:
        """Whether each level occurs."""
        used = np.zeros(len(self.levels), np.bool_)
        _mark_used(read_only(self.codes), used)
        return used.tolist()

    def used_levels(self) -> list[Value]:
        return list(compress(self.levels, self.used()))

    def recoded(self, lookup: Sequence[int], missing: int, blank: int) -> np.ndarray:
        """The code that `lookup` gives each row's level, or `blank`. No copy is made where they are right already."""
        dtype = code_type(missing)
        if self.codes.itemsize == dtype.itemsize and blank == missing and lookup == list(range(missing)):
            unsigned = self.codes.view(dtype)  # -1 becomes the largest value
            has_missing = len(self) > 0 and self.codes.min() < 0
            return read_only(np.minimum(unsigned, missing) if has_missing else unsigned)
        codes = np.empty(len(self), dtype)
        _look_up(read_only(self.codes), np.array([blank, *lookup], dtype), codes)
        return read_only(codes)


@dataclass(slots=True)
class Numbers:
    values: np.ndarray  # floats, where NaN is missing, or integers
    kind: Kind = "number"
    missing: np.ndarray | None = None  # which integers are missing; floats could not hold long ones exactly

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.values[rows], self.kind, None if self.missing is None else self.missing[rows])

    def floats(self) -> np.ndarray:
        if self.missing is not None:
            return read_only(np.where(self.missing, np.nan, self.values))
        if self.values.dtype == np.float32:
            return read_only(as_decimals(self.values))
        return read_only(self.values.astype(np.float64, copy=False))

    def categories(self) -> Categories:
        values = self.values
        levels: list[Value]
        if small := _small_codes(values):  # those need no hashing
            codes, levels = small[0], list(range(small[1] + 1))
        else:
            codes, distinct = pd.factorize(values, size_hint=64)
            levels = [plain(value)[1] for value in (distinct if distinct.itemsize < 8 else distinct.tolist())]
        if self.missing is not None:
            codes[self.missing] = -1
        return Categories(levels, codes, self.kind)


Column = Categories | Numbers


def _small_codes(values: np.ndarray) -> tuple[np.ndarray, int] | None:
    """The values as bytes, and the largest, if all are whole and from 0 to 127 as most targets' are."""
    if values.dtype not in (np.int64, np.float64):  # each type would be compiled anew
        values = values.astype(np.float64 if values.dtype.kind == "f" else np.int64)
    codes = np.empty(len(values), np.int8)
    largest = _as_bytes(read_only(values), codes)
    return None if largest < 0 else (codes, largest)


def code_type(categories: int) -> np.dtype:
    """The smallest type that holds the categories' codes, then one for missing and one for unseen."""
    return np.dtype(np.uint8 if categories < 255 else np.uint16)


def read_only(array: np.ndarray) -> np.ndarray:
    """A contiguous view that cannot be written. Numba compiles anew for each layout and flag, so all get the same."""
    view = np.ascontiguousarray(array).view()
    view.setflags(write=False)
    return view


@kernel
def _as_bytes(values: np.ndarray, codes: np.ndarray) -> int:
    """Gives the largest, or -1 as soon as a block has a value that does not fit."""
    largest = np.int8(0)
    for start in range(0, len(values), 4096):
        block, out, is_misfit = values[start : start + 4096], codes[start : start + 4096], False
        for row in range(len(block)):
            is_small = (block[row] >= 0) & (block[row] < 128)
            code = np.int8(block[row] if is_small else 0)
            out[row], largest = code, max(largest, code)
            is_misfit |= code != block[row]
        if is_misfit:
            return -1
    return int(largest)


@kernel
def _mark_used(codes: np.ndarray, used: np.ndarray) -> None:
    unused = len(used)
    for code in codes:
        if code >= 0 and not used[code]:
            used[code] = True
            unused -= 1
            if unused == 0:
                return


@kernel
def _look_up(codes: np.ndarray, lookup: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(codes)):
        out[row] = lookup[np.uint64(np.int64(codes[row]) + 1)]


@kernel
def _count(codes: np.ndarray, counts: np.ndarray) -> None:
    for code in codes:
        counts[np.uint64(np.int64(code) + 1)] += 1
