"""`chaid open`."""

import gc
import threading
import webbrowser
from pathlib import Path

from chaid.cli import console
from chaid.cli.declaring import Values
from chaid.cli.sources import source_of
from chaid.gui.opening import session_for
from chaid.gui.server import Server


def run(data: str | None, source: str | None, port: int, browser: bool, reading: Values) -> None:
    # Unlike the other commands this one runs for hours, so it collects garbage as usual, though not among the imports.
    gc.freeze()
    gc.set_threshold(2_000)
    given = None if data is None else source_of(data, may_be_study=True)
    moved = None if source is None else source_of(source)
    with console.progress(f"Reading {data}", wanted=data is not None):
        session = session_for(given, Path(), reading, moved)
    server = Server(session, port)
    console.show(f"The workbench is at {server.address}")
    console.tell("Your work is saved as you go. Press Ctrl-C here to end it.")
    if browser:  # a text-mode browser would not return until it is closed
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    try:
        server.run()
    finally:
        if session.save_error:
            console.tell(f"Your last changes are not saved. {session.save_error}")
