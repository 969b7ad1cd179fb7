import numpy as np
import pytest

from chaid.engines.packing import packed, unpacked
from chaid.engines.spool import Spool


@pytest.mark.parametrize("size", [0, 1, 1025, 4096, 70_001])
def test_arrays_come_back_as_they_were(size):
    random = np.random.default_rng(size)
    arrays = [random.integers(0, top, size).astype(kind) for top in (2, 4, 16, 17) for kind in (np.uint8, np.int64)]
    arrays += [random.random(size), np.append(np.zeros(size, np.int8), np.int8(-1))]
    spool = Spool()
    first, second = spool.write(packed("another batch")), spool.write(packed(arrays))
    assert unpacked(spool.read(first)) == "another batch"
    for got, expected in zip(unpacked(spool.read(second)), arrays, strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)


def test_small_codes_share_their_bytes():
    assert packed(np.arange(80_000, dtype=np.uint8) % 4).nbytes < 21_000
