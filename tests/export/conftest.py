import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.export.cases", "tests.export.runners")

from tests.export import runners  # noqa: E402


@pytest.fixture(scope="session")
def postgres():
    """A server of our own, which listens only on a socket in a temporary folder."""
    psycopg = pytest.importorskip("psycopg")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), *filter(None, [shutil.which("pg_ctl")])]
    if not found:
        pytest.skip("PostgreSQL is not installed")
    # Not tmp_path: a socket's path must be short, and the server, which refuses to run as root, must reach it.
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*words):
            command = [found[0], "--silent", "-D", f"{folder}/data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        pg_ctl("init", "-o", "-U chaid -A trust -E UTF8 --no-locale --no-sync")
        pg_ctl("start", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses='' -F -c jit=off")
        try:
            with psycopg.connect(host=folder, user="chaid", dbname="postgres", autocommit=True) as database:
                database.execute("SET TimeZone = 'America/New_York'")
                yield database
        finally:
            pg_ctl("stop", "-m", "immediate")


@pytest.fixture(scope="session")
def pmml_model():
    pypmml = pytest.importorskip("pypmml")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    return pypmml.Model


@pytest.fixture
def run(request, tmp_path):
    """The runner of the system that the test's parameter names."""
    match request.param:
        case "postgres":
            return partial(runners.in_postgres, request.getfixturevalue("postgres"))
        case "spark":
            return partial(runners.in_spark, request.getfixturevalue("spark"), tmp_path)
        case "pypmml":
            return partial(runners.in_pypmml, request.getfixturevalue("pmml_model"))
        case "pspp":
            if not shutil.which("pspp"):
                pytest.skip("GNU PSPP is not installed")
            return partial(runners.in_pspp, tmp_path)
    return getattr(runners, f"in_{request.param}")
