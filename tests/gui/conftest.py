import json
import subprocess
import sys
from base64 import b64encode

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from chaid.gui.dispatch import respond
from chaid.gui.opening import session_for

REGIONS = {1: "North", 2: "South", 3: "East", 4: "West"}
SATISFACTION = ["Very dissatisfied", "Dissatisfied", "Neither", "Satisfied", "Very satisfied"]


def write_wave(path, seed):
    """Satisfaction rests most on the region, then on age, and not at all on sex."""
    random, rows = np.random.default_rng(seed), 3000
    region, age = random.integers(1, 5, rows), random.integers(18, 80, rows).astype(float)
    mood = np.array([0, -1.2, -1.2, 0.2, 1.5])[region] + 0.9 * (age > 50) + random.normal(size=rows)
    answers = np.digitize(mood, [-1.5, -0.7, 0, 1]) + 1
    answers[random.random(rows) < 0.03] = 99
    age[random.random(rows) < 0.1] = np.nan
    columns = {"id": np.arange(rows) + 1001, "Q1": answers, "S1": region, "S2": age, "S3": random.integers(1, 3, rows)}
    pyreadstat.write_sav(
        pd.DataFrame(columns | {"wt": random.uniform(0.5, 2, rows)}).astype(float),
        path,
        column_labels={"Q1": "Q1. How satisfied are you with us?", "S1": "Region", "S2": "Age", "S3": "Sex"},
        variable_value_labels={
            "Q1": dict(enumerate(SATISFACTION, 1)) | {99: "Refused"},
            "S1": REGIONS,
            "S3": {1: "Female", 2: "Male"},
        },
        variable_measure={"Q1": "ordinal", "S1": "nominal", "S2": "scale", "S3": "nominal"},
    )


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "project").mkdir()
    write_wave(folder / "wave1.sav", 1)
    return folder


class Tab:
    """Calls the workbench as its page does, with no browser."""

    def __init__(self, session):
        self.session, self.state = session, None
        self.call("refresh")

    def reply(self, action, own_ticket=None, **parameters):
        message = {"parameters": parameters, "revision": self.state and self.state["revision"], "ticket": own_ticket}
        reply = json.loads(respond(self.session, action, message))
        self.state, self.saving = reply.get("state", self.state), reply.pop("saving")
        return reply

    def call(self, action, **parameters):
        reply = self.reply(action, **parameters)
        assert "error" not in reply
        return reply["result"]

    def edit(self, name, /, **parameters):
        return self.call("edit", edit={"edit": name, **parameters})

    def correct(self, column, **fields):
        return self.edit("change", dictionary={column: fields})

    def column(self, name):
        return next(column for column in self.call("columns") if column["name"] == name)

    def drop(self, name, *parts):
        for at, part in enumerate(parts):
            place = {"size": sum(map(len, parts)), "offset": sum(map(len, parts[:at]))}
            reply = self.reply("upload", upload="one", name=name, data=b64encode(part).decode(), **place)
            if "error" in reply:
                return reply["error"]
        return reply["result"]["name"]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def tab(folder):
    tab = Tab(session_for(folder / "wave1.sav", folder))
    tab.call("start", choices={"target": "Q1", "net": "top2", "weight": "wt", "folds": 2})
    return tab


@pytest.fixture
def start(folder):
    """Starts `chaid open` in the folder, and gives the process and its address."""
    processes = []

    def start(*words, **options):
        command = [sys.executable, "-m", "chaid", "open", *words, "--no-browser"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, **options)
        processes.append(process)
        return process, process.stdout.readline().split()[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def visit(browser):
    """Opens tabs, and afterwards checks that none raised an error or asked anything of another host."""
    context, errors, requests = browser.new_context(viewport={"width": 1280, "height": 720}), [], []
    context.set_default_timeout(120_000)
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("request", lambda request: requests.append(request.url))

    def visit(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield visit
    context.close()
    assert errors == []
    assert [url for url in requests if not url.removeprefix("blob:").startswith("http://127.0.0.1:")] == []
