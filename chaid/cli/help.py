"""Click's commands and parameters, with help that has headings and keeps the examples' lines as they are."""

from collections import defaultdict
from typing import Any

import click


class Argument(click.Argument):
    heading = "Arguments"

    def __init__(self, name: str, text: str, **attributes: Any) -> None:
        super().__init__([name], **attributes)
        self.text = text

    def get_help_record(self, ctx: click.Context) -> tuple[str, str]:
        return self.human_readable_name, self.text


class HeadedOption(click.Option):
    def __init__(self, flags: list[str], heading: str, **attributes: Any) -> None:
        super().__init__(flags, **attributes)
        self.heading = heading


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                sections[getattr(parameter, "heading", "Options")].append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write(f"\n{self.epilog}\n")


class Commands(click.Group, Command):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of the work, and not of the alphabet."""
        return list(self.commands)
