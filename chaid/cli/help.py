"""The help, as plain text in groups."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand


class GroupedHelp(TyperCommand):
    """Rich's panels are slow to load, and cut long options short on a terminal of 80 columns."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            title = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if title == "Arguments":
                spelled = str(parameter.metavar)
            else:
                spelled = " / ".join(filter(None, (", ".join(parameter.opts), ", ".join(parameter.secondary_opts))))
                spelled += f" {parameter.metavar}" if parameter.metavar else ""
            groups[getattr(parameter, "rich_help_panel", None) or title].append(
                (spelled, getattr(parameter, "help", ""))
            )
        for title, rows in groups.items():
            with formatter.section(title):
                formatter.write_dl(rows, col_max=24)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"\n{self.epilog}\n")
