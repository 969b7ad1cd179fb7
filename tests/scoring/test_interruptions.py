"""Threads, kills and a full disk, for each writer and with a source of its own format."""

import io
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import chaid

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("suffix", [".csv", ".parquet", ".sav", ".xlsx"])]
SCORE = """
import resource, signal, sys, chaid
tree, suffix = chaid.load("model.json"), sys.argv[1]
chaid.score_file(tree, "in" + suffix, "whole" + suffix)  # so that nothing is left to load or compile
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
try:
    chaid.score_file(tree, "in" + suffix, "full" + suffix)
except chaid.DataError as error:
    print(error, flush=True)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # the write that passes the limit now ends the process on the spot
chaid.score_file(tree, "in" + suffix, "killed" + suffix)
"""


@pytest.fixture
def tree(suffix):
    customers = chaid.load_example("churn")[:1000]
    tree = chaid.grow(customers, "churn")
    chaid.score_file(tree, io.StringIO(customers.to_csv(index=False)), "in" + suffix)
    return tree


def test_threads_that_write_one_path_leave_a_whole_file(tree, suffix):
    expected = chaid.read_table("in" + suffix)["chaid_node"].tolist()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda at: chaid.score_file(tree, "in" + suffix, f"{at % 2}{suffix}"), range(8)))
    assert sorted(os.listdir()) == [name + suffix for name in ("0", "1", "in")]
    assert [chaid.read_table(name + suffix)["chaid_node_2"].tolist() for name in "01"] == [expected] * 2


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_a_full_disk_and_a_kill_keep_the_old_file(tree, suffix):
    chaid.save(tree, "model.json")
    outputs = [Path(name + suffix) for name in ("full", "killed")]
    for path in outputs:
        path.write_text("the old file")
    run = subprocess.run([sys.executable, "-c", SCORE, suffix], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (-signal.SIGXFSZ, "")
    assert run.stdout.startswith(f"Cannot write full{suffix}: ")
    assert [path.read_text() for path in outputs] == ["the old file"] * 2
    assert [path.name for path in Path().glob(".chaid-*/*")] == ["killed" + suffix]
