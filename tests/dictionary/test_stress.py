"""Dictionaries of unusual size, from many threads, and on a full disk."""

import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import chaid


def with_long_levels(count):
    levels = [f"={at * 7 % count} " + "é-\U0001f600 " * 250 + "end" for at in range(count)]
    rows = pd.DataFrame({"x": levels * 2, "y": np.arange(2 * count) % 2})
    return rows, chaid.describe(
        rows, "y", ["x"], dictionary={"x": {"levels": levels, "wording": "Why? " * 8000 + "So."}}
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_fields_longer_than_a_cell_come_back_whole(tmp_path, suffix):
    rows, dictionary = with_long_levels(50)
    dictionary.save(path := tmp_path / f"dictionary.{suffix}")
    assert chaid.describe(rows, "y", dictionary=path) == dictionary


def test_a_row_that_could_not_be_read_back_is_not_saved_as_csv(tmp_path):
    with pytest.raises(chaid.DataError, match=r"'x' is too long.*\.xlsx"):
        with_long_levels(1200)[1].save(tmp_path / "dictionary.csv")
    assert not list(tmp_path.iterdir())


def test_threads_describe_alike(answers_csv, labelled):
    sources = [answers_csv, labelled] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(chaid.describe, sources)) == list(map(chaid.describe, sources[:2])) * 4


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_full_disk_keeps_the_old_file(answers, tmp_path, suffix):
    resource = pytest.importorskip("resource")
    dictionary, path = chaid.describe(answers), tmp_path / f"dictionary.{suffix}"
    path.write_bytes(b"old")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with pytest.raises(chaid.DataError, match="Cannot write"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
            dictionary.save(path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
