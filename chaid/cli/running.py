"""Run the command, and turn each way of ending into a message and an exit code."""

import atexit
import gc
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from chaid.cli import console, options
from chaid.cli.app import USAGE_ERROR, app
from chaid.errors import ChaidError, SettingError

DATA_ERROR, INTERRUPTED = 1, 130


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and give its exit code."""
    console.prepare_streams()
    try:
        # Not `app.main`, which takes the EOFError of a file that is cut short for Ctrl-D.
        with warnings.catch_warnings(), app.make_context("chaid", list(arguments)) as context:
            warnings.showwarning = lambda message, *_, **__: console.tell(f"Warning: {message}")  # with no line of code
            app.invoke(context)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.ClickException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "chaid")
        message = error.format_message()
        hint = ". Put quotes round a glob, or a value with spaces." if "extra argument" in message else ""
        console.tell(f"Error: {message}{hint}\nTry '{path} --help'.")
        return USAGE_ERROR
    except ChaidError as error:
        console.tell(f"Error: {_with_flags(str(error))}")
        return USAGE_ERROR if isinstance(error, SettingError) else DATA_ERROR
    except OSError as error:  # such as a full disk behind standard output
        console.silence(sys.stdout)
        if isinstance(error, BrokenPipeError):  # the help, through `head`
            return 0
        console.tell(f"Error: {error}")
        return DATA_ERROR
    except MemoryError:
        console.tell("Error: There is not enough memory. Use fewer columns, or give --memory-limit.")
        return DATA_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _with_flags(message: str) -> str:
    """The library's messages name its keywords, which are options here."""
    flags = {option.name: option.flag for option in options.EVERY_OPTION}
    keyword = r"^\w+(?= must | names |\[)|(?<=\(in )\w+(?=\))|(?<=Lower |raise )\w+"
    message = re.sub(keyword, lambda word: flags.get(word[0], word[0]), message)
    message = re.sub(r"^(--[\w-]+)\[(.+?)\] ", r"\1 for \2 ", message)
    message = re.sub(r"holdout=\{'?(.+?)'?: '?(.+?)'?\}", r"--holdout '\1=\2'", message)
    message = message.replace("with max_depth or root", "with --diagram-depth or --root")
    return message.replace("Pass max_depth=", "Pass --diagram-depth ")


def main() -> NoReturn:
    # Unwinding, as on Ctrl-C, removes drafts and temporary files.
    for ending in signal.Signals:
        if ending.name in ("SIGTERM", "SIGHUP") and signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    # Our matrices are small. OpenBLAS would start a thread for each core as NumPy loads, and let them spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries' many objects live to the end. Looking for garbage among them only delays the start, and freeing
    # them one by one delays the exit. Exit handlers run last to first, so those of the libraries come before this one.
    gc.set_threshold(1_000_000)
    codes: list[int] = []
    atexit.register(_exit_at_once, codes)
    codes.append(run(sys.argv[1:]))
    sys.exit(*codes)


def _exit_at_once(codes: list[int]) -> None:
    if codes:
        sys.stdout.flush()
        os._exit(*codes)
