"""The `chaid` command. Nothing slow is imported until a command runs, so that the help is quick."""

from chaid.cli.running import main, run

__all__ = ["main", "run"]
