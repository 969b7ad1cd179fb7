"""A column as a tree knows it."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from chaid.dictionary.columns import Column, Numbers
from chaid.dictionary.notes import ColumnNotes
from chaid.dictionary.parsing import NO_VALUE
from chaid.dictionary.value_map import Tick, ValueMap, keys_of, spelled_values
from chaid.dictionary.values import BOOLEANS, Kind, Value, as_text, written
from chaid.io.names import folded

Scale = Literal["nominal", "ordinal", "continuous"]

POOLED = "(other)"
NO, YES = "No", "Yes"  # the categories of a tick box


@dataclass(frozen=True, eq=False)
class Variable:
    """Its categories or bins have the codes 0 to size - 1. Then come `missing` and `unseen`."""

    name: str
    scale: Scale
    kind: Kind
    categories: tuple[Value, ...] = ()  # none where the scale is continuous
    bin_edges: tuple[float, ...] = ()  # the largest value of each bin but the last
    label: str | None = None  # the full wording
    # The other forms that the column's values had in its file.
    spellings: Mapping[str, Value] = field(default_factory=dict)
    codes: tuple[tuple[Value, Value], ...] = ()  # each stored code and its category, or the number that it counts as
    missing_codes: tuple[Value, ...] = ()
    missing_ranges: tuple[tuple[float, float], ...] = ()
    decimal: str | None = None
    day_first: bool | None = None
    short_label: str | None = None
    value_labels: Mapping[str, str] = field(default_factory=dict)  # the user's, by a category's text; only for display
    question: str | None = None  # the wording that it shares with the rest of a battery or response set
    non_answers: tuple[Value, ...] = ()  # categories such as "Don't know"
    pooled: bool = False  # the last category is POOLED: every value that is not listed
    # Tick boxes
    ticked: Value | None = None  # the category of a box that is ticked
    blank: Value | None = None  # the category of an empty cell, where that is not missing
    tick: Tick | None = None  # the answer to look for, where a cell lists several
    source: str | None = None  # the column to read, where that has another name
    # Numbers
    spikes: tuple[float, ...] = ()  # values that stand out, each alone in its bin
    extent: tuple[float, float] | None = None  # the range in training, rounded outwards
    is_whole: bool = False  # training had no fractions
    is_single: bool = False  # training had 4-byte floats
    # Codes
    size: int = field(init=False, repr=False)
    missing: int = field(init=False, repr=False)
    unseen: int = field(init=False, repr=False)
    slots: int = field(init=False, repr=False)  # how many there are in all

    def __post_init__(self) -> None:
        size = len(self.bin_edges) + 1 if self.scale == "continuous" else len(self.categories)
        vars(self).update(size=size, missing=size, unseen=size + 1, slots=size + 2)

    @property
    def column(self) -> str:
        return self.source or self.name

    @property
    def title(self) -> str:
        """What to call it in front of a reader."""
        return self.short_label or self.label or self.name

    @property
    def ordered(self) -> bool:
        return self.scale != "nominal"

    @cached_property
    def edges(self) -> tuple[float, ...] | None:
        """The upper edge of each code but the last, where a value is placed by its size and not looked up.

        That is so for ordinal numbers in rising order too: a new number between two of them has a place.
        """
        if self.scale == "continuous":
            return self.bin_edges
        if self.scale == "nominal" or self.kind in ("text", "boolean"):
            return None
        numbers = [float(category) for category in self.categories]
        return tuple(numbers[:-1]) if all(low < high for low, high in pairwise(numbers)) else None

    @cached_property
    def category_codes(self) -> dict[Value, int]:
        return {category: code for code, category in enumerate(self.categories)}

    @cached_property
    def category_texts(self) -> tuple[str, ...]:
        """As the data has them."""
        return tuple(written(category, self.kind) for category in self.categories)

    @cached_property
    def category_names(self) -> tuple[str, ...]:
        """As readers see them."""
        return tuple(self.value_labels.get(text, text) for text in self.category_texts)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each category's code by what a user may type for it. Names and spellings are there `folded` too."""
        codes, names = self.category_codes, [*enumerate(self.category_names), *enumerate(self.category_texts)]
        positions = {folded(name): code for code, name in names}
        positions |= {folded(text): codes[category] for text, category in self.spellings.items()}
        positions |= {as_text(stored): codes[category] for stored, category in self.codes}
        return positions | {name: code for code, name in names}

    @cached_property
    def by_stored_code(self) -> dict[Value, Value]:
        """The category of each code that training's file had. That of a missing code is empty."""
        return dict.fromkeys(self.missing_codes, "") | dict(self.codes)

    @cached_property
    def map(self) -> ValueMap:
        kind: Kind = "number" if self.kind == "text" else self.kind
        blank = self.missing if self.blank is None else self.category_codes[self.blank]
        other = self.size - 1 if self.pooled else self.unseen
        if self.tick:
            return ValueMap(kind, self.missing, blank, self.tick, is_text=True)
        forms = self._forms()
        texts = {form: code for form, code in forms.items() if isinstance(form, str)}
        values = {form: code for form, code in forms.items() if form not in texts}
        is_coded = any(not isinstance(code, str) for code, _ in self.codes)
        keys = keys_of(texts)
        if self.kind == "boolean":
            keys = {word: values.get(truth, other) for word, truth in BOOLEANS.items()} | keys
        elif is_coded:  # R writes NA among the codes of an SPSS file
            keys = dict.fromkeys(NO_VALUE, blank) | keys
        elif self.kind == "text":  # "1" matches the number 1, unless the file said which numbers stand for categories
            values = spelled_values(texts.items(), "number") | values
        return ValueMap(
            kind,
            self.missing,
            blank,
            texts=texts,
            keys=keys,
            word=other if self.kind == "text" else self.missing,
            values=values,
            missing_ranges=self.missing_ranges,
            edges=self.edges,
            other=other,
            decimal=self.decimal,
            day_first=self.day_first,
            is_text=self.kind == "text" and not is_coded,
        )

    def _forms(self) -> dict[Value, int]:
        """The code of each listed value. A category wins over a spelling or a stored code, and those over missing."""
        forms = dict.fromkeys(self.missing_codes, self.missing)
        forms.pop("", None)
        others = (*self.codes, *self.spellings.items())
        if self.edges is not None:
            return forms | {form: bisect_left(self.edges, float(number)) for form, number in others}
        forms |= {form: self.category_codes[category] for form, category in others}
        listed = self.categories[: self.size - self.pooled]
        for category in reversed(listed):  # so that the first of "A" and "a" comes last, and gets their key
            forms.pop(category, None)
            forms[category] = self.category_codes[category]
        return forms


def scale_of(column: Column, notes: ColumnNotes) -> Scale:
    if "scale" in notes:
        return notes["scale"]  # type: ignore[return-value]
    if isinstance(column, Numbers):
        return "continuous"
    return "ordinal" if column.ordered else "nominal"
