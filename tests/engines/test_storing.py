from operator import add

import numpy as np
import pytest

from chaid.engines.local import LocalBatches
from chaid.engines.packing import packed, unpacked
from chaid.engines.spool import Spool


@pytest.mark.parametrize("size", [0, 1, 1025, 4096, 70_001])
def test_arrays_come_back_as_they_were(size):
    random = np.random.default_rng(size)
    arrays = [random.integers(0, top, size).astype(kind) for top in (2, 4, 16, 17) for kind in (np.uint8, np.int64)]
    arrays += [random.random(size), np.append(np.zeros(size, np.int8), np.int8(-1))]
    spool = Spool()
    first, second = spool.write(packed("another batch")), spool.write(packed(arrays))
    assert unpacked(first.read()) == "another batch"
    for got, expected in zip(unpacked(second.read()), arrays, strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)


def test_small_codes_share_their_bytes():
    assert packed(np.arange(80_000, dtype=np.uint8) % 4).nbytes < 21_000


def counting_reads(reads):
    def read(_):
        reads.append(len(reads))
        return iter(range(10))

    return LocalBatches("numbers", read, threads=2).map(lambda number: number * number).stored()


def test_the_source_is_read_by_the_first_pass_alone():
    stored = counting_reads(reads := [])
    assert reads == []
    odd = stored.fold(lambda square: [square] if square % 2 else None, add)
    assert odd == [1, 9, 25, 49, 81]
    assert stored.fold(lambda square: square, add) == 285
    assert reads == [0]


def test_a_pass_that_fails_stores_nothing():
    stored = counting_reads(reads := [])
    with pytest.raises(ZeroDivisionError):
        stored.fold(lambda square: 1 / (square - 25), add)
    assert stored.fold(lambda square: square, add) == 285
    assert reads == [0, 1]
