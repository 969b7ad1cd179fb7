"""The widget in JupyterLab and in Jupyter Notebook."""

import json
import os
import socket
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)
nbformat = pytest.importorskip("nbformat")

CELLS = [
    "import chaid\nbench = chaid.workbench(chaid.Study('wave1.sav', 'Q1', net='top2', folds=2))\nbench",
    "print('leaves:', len(bench.study.tree.leaves))",
]


@pytest.fixture(params=[("jupyterlab", "lab/tree"), ("notebook", "notebooks")], ids=lambda pair: pair[0])
def address(request, folder, tmp_path):
    front_end, route = request.param
    pytest.importorskip(front_end)
    nbformat.write(
        nbformat.v4.new_notebook(
            cells=list(map(nbformat.v4.new_code_cell, CELLS)),
            metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        ),
        folder / "work.ipynb",
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {
        "ServerApp": {"ip": "127.0.0.1", "port": port, "open_browser": False, "allow_root": True},
        "IdentityProvider": {"token": "test"},
        # Nothing may be asked of the network.
        "LabApp": {
            "news_url": None,
            "extension_manager": "readonly",
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    }
    (tmp_path / "lab.json").write_text(json.dumps(options))
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", front_end, f"--config={tmp_path / 'lab.json'}"]
    with subprocess.Popen(command, cwd=folder, env=os.environ | folders, stderr=subprocess.PIPE, text=True) as process:
        assert any("is running at" in line for line in process.stderr)
        yield f"http://127.0.0.1:{port}/{route}/work.ipynb?token=test"
        process.terminate()
        process.communicate()


def test_an_edit_in_the_widget_comes_back_to_python(browser, address):
    page = browser.new_page(viewport={"width": 1700, "height": 1200})
    page.set_default_timeout(120_000)
    page.goto(address)
    page.locator(".jp-Toolbar-kernelName", has_text="Python 3").wait_for()  # with no kernel yet, it shows as idle too
    page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for()

    def run(cell):
        page.locator(".jp-CodeCell .cm-content").nth(cell).click()
        page.keyboard.press("Control+Enter")

    run(0)
    page.get_by_role("textbox", name="Number of segments").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".segments tbody tr")).to_have_count(3)
    page.locator(".segments .link").first.click()
    page.get_by_role("textbox", name="Segment name").click()
    page.keyboard.type("a dd z\n")  # each of these is a key of the notebook's own
    expect(page.locator(".segments .link").first).to_have_text("a dd z")
    page.get_by_role("button", name="Deliver").click()
    page.get_by_role("button", name="Rules").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "Region" in download.value.path().read_text("utf-8")
    run(1)
    page.get_by_text("leaves: 3").wait_for()
    expect(page.locator(".jp-CodeCell")).to_have_count(len(CELLS))
    page.close()
