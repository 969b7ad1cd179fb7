import shlex
from types import SimpleNamespace

import pytest

from chaid.cli import run


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(capsys):
    """Run a command line in this process, and check its exit code."""

    def call(line, code=0):
        ended = run(shlex.split(line))
        out, err = capsys.readouterr()
        assert ended == code, err
        return SimpleNamespace(out=out, err=err)

    return call
