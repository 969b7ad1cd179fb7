"""One column's row in the data dictionary."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from chaid.dictionary.values import Value, plain, written
from chaid.dictionary.variable import Variable

Role = Literal["target", "predictor", "weight", "frequency", "strata", "cluster", "id", "excluded", "undecided"]
ROLES: tuple[Role, ...] = get_args(Role)
MULTIPLE = "multiple"  # the scale of a column whose cells list several answers
SCALES = ("nominal", "ordinal", "continuous", MULTIPLE)
FROM_SCALES = "as given in scales"
FROM_TEXT = "it holds text"  # so its levels are listed by the alphabet


class Entry(NamedTuple):
    """What a column is. None leaves a field to be inferred."""

    column: str
    role: Role | None = None
    scale: str | None = None
    label: str | None = None  # short, for trees and reports
    levels: tuple[Value, ...] | None = None  # in their order; for tick boxes, the answers
    missing: tuple[Value, ...] | None = None  # codes, labels, and ranges such as "97 to 99"
    bins: int | tuple[Value, ...] | None = None  # how many, or their edges
    wording: str | None = None  # in full
    question: str | None = None  # that it shares with the rest of a battery or response set
    reason: str = ""
    is_inferred: bool = False  # nobody typed it, so a level or a column that other rows lack is no mistake
    value_labels: Mapping[str, str] | None = None  # what to show in place of some of the levels

    def describing(self, variables: list[Variable]) -> "Entry":
        """With the scale, levels, missing codes and bins of the column's variables."""
        variable = variables[0]
        if variable.tick:
            return self._replace(scale=MULTIPLE, levels=tuple(box.tick.answer for box in variables if box.tick))

        def shown(value: Value) -> Value:
            return written(value, variable.kind) if variable.kind in ("date", "duration") else plain(value)[1]

        levels = variable.categories[: variable.size - variable.pooled]
        return self._replace(
            scale=variable.scale,
            levels=levels if variable.kind == "text" else tuple(map(shown, levels)),
            missing=missing_of(variable),
            bins=tuple(map(shown, variable.bin_edges)) or self.bins,
        )


def missing_of(variable: Variable) -> tuple[Value, ...]:
    """Its missing codes and ranges, as an entry lists them."""
    ranges = [f"{plain(low)[1]} to {plain(high)[1]}" for low, high in variable.missing_ranges]
    return (*[code for code in variable.missing_codes if code != ""], *ranges)
