"""The command as a process: pipes, terminals, signals and what it imports."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import chaid
from chaid.examples import example_path

CHAID = [sys.executable, "-m", "chaid"]
FIT = ["fit", "example:airline", "--target", "Satisfaction"]
pytestmark = pytest.mark.slow
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals and signals")


def call(*words, environment=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*CHAID, *words], env=os.environ | (environment or {}), check=False, **options)


def imported(*words):
    ended = call(*words, environment={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ended.returncode == 0
    return {line.rpartition("|")[2].strip() for line in ended.stderr.decode().splitlines()}


@pytest.fixture
def model():
    chaid.save(tree := chaid.grow(example_path("airline"), "Satisfaction"), "model.json")
    return tree


def test_version():
    assert call("--version").stdout.decode().split() == ["chaid", chaid.__version__]


def test_slow_libraries_load_only_when_used(model):
    assert imported("fit", "--help") & {"click", "numpy", "rich.console"} == {"click"}
    assert imported(*FIT) & {"numba", "sklearn", "scipy.stats", "matplotlib", "duckdb"} == {"numba"}


def test_standard_input_and_a_console_without_utf8():
    data = example_path("airline").read_bytes().replace(b"Minor", "Малая".encode())
    ended = call("fit", "-", "-t", "Satisfaction", input=data, environment={"PYTHONIOENCODING": "ascii"})
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert b"split on Delay: chi2 = " in ended.stdout
    assert rb"\u041c" in ended.stdout


@pytest.mark.parametrize("words", [[*FIT, "-o", "new.json"], ["predict", "model.json", "example:airline", "-o", "-"]])
def test_a_closed_pipe(model, words):
    reading, writing = os.pipe()
    os.close(reading)
    ended = call(*words, stdout=writing, environment={"PYTHONUNBUFFERED": ""})
    os.close(writing)
    assert ended.returncode == 0
    assert ended.stderr.split() == ([b"Wrote", b"new.json"] if "fit" in words else [])


@posix_only
def test_progress_shows_on_a_terminal_alone(model):
    assert call(*FIT, environment={"FORCE_COLOR": "1"}).stderr == b""
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*CHAID, *FIT], stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while more := terminal.read(4096):
                shown += more
        assert b"Growing level 3" in shown
        assert b"\x1b" not in process.stdout.read()


@posix_only
@pytest.mark.parametrize(("sent", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_an_interrupted_run_leaves_nothing(model, tmp_path, sent, code):
    sent = signal.Signals[sent]
    words = [*CHAID, "predict", "model.json", "-", "-o", "out.csv"]
    with subprocess.Popen(
        words,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL),  # a shell's background job ignores some
    ) as process:
        while process.poll() is None and not list(tmp_path.glob("chaid-*/*")):  # until it waits for its input
            time.sleep(0.02)
        process.send_signal(sent)
        assert (process.wait(60), process.stderr.read()) == (code, b"")
    assert list(Path().iterdir()) == [Path("model.json")]
