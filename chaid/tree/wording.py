"""Conditions and figures as a person would write them.

A condition has two forms, and both select exactly the training rows that it counts: a rule's (`30 < age ≤ 50`) and a
plain one for readers of reports (`Age: 31 to 50`). Edges are never rounded.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from chaid.dictionary.values import joined, written
from chaid.dictionary.variable import Variable
from chaid.tree.bands import band_range
from chaid.tree.conditions import Condition
from chaid.tree.nodes import Split

MISSING, NOT_KNOWN = "(missing)", "not known"
EMPTY = "(empty text)"
LONGEST_LABEL = 200  # characters, in the plain form. A rule has every label whole
LEFT_TO_RIGHT_MARK = "\u200e"
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")


def branch_label(condition: Condition, most: int | None = None) -> str:
    """A branch without its predictor: `≤ 30`, `low to high`, `north, south or (missing)`.

    Past `most` categories the rest are counted.
    """
    if condition.is_only_missing:
        return MISSING
    if condition.variable.scale != "continuous":
        return _categories(condition, most, is_plain=False)
    low, high = _edges(condition)
    label = " and ".join(filter(None, [low and f"> {low}", high and f"≤ {high}"])) or "any value"
    return f"{label} or {MISSING}" if condition.trained_missing else label


def phrase(condition: Condition, most: int | None = None) -> str:
    """A condition with its predictor: `30 < age ≤ 50`, `region is north, south or (missing)`."""
    title = isolated(condition.variable.title)
    if condition.is_only_missing:
        return f"{title} is missing"
    if (is_ticked := _is_ticked(condition)) is not None:
        item = title if is_ticked else f"not {quoted(title)}"
        return f"{item} or {MISSING}" if condition.trained_missing else item
    if condition.variable.scale != "continuous":
        return f"{title} is {branch_label(condition, most)}"
    low, high = _edges(condition)
    if not low and not high:
        return f"{title} is {'anything' if condition.trained_missing else 'not missing'}"
    text = f"{low} < {title} ≤ {high}" if low and high else f"{title} > {low}" if low else f"{title} ≤ {high}"
    return f"{text} or {MISSING}" if condition.trained_missing else text


def rule_text(conditions: Sequence[Condition], most: int | None = None) -> str:
    """The conditions of a path in one sentence."""
    phrases = [phrase(condition, most) for condition in conditions]
    if len(phrases) > 1:
        has_or = (c.trained_missing or len(c.trained_values) > 1 for c in conditions)
        phrases = [
            f"({text})" if needed and " or " in text else text for text, needed in zip(phrases, has_or, strict=True)
        ]
    return " and ".join(phrases) or "all rows"


def plain_title(variable: Variable) -> str:
    """The short label, or else the column's name as words."""
    if variable.title != variable.name:
        return isolated(abridged(variable.title))
    words = abridged(variable.name.replace("_", " ").strip() or variable.name)
    return isolated(capitalised(words) if words.split(" ")[0].islower() and len(words) > 1 else words)


def plain_branch(condition: Condition, most: int | None = None) -> str:
    """`Up to 30`, `31 to 50`, `Under $35,000`, `north, south or not known`."""
    if condition.is_only_missing:
        return NOT_KNOWN.capitalize()
    if condition.variable.scale != "continuous":
        return _categories(condition, most, is_plain=True)
    label = _plain_range(condition)
    return f"{label}, or {NOT_KNOWN}" if condition.trained_missing else label


def plain_phrase(condition: Condition, most: int | None = None) -> str:
    """`Age: 31 to 50`. A ticked box reads as its item."""
    if (is_ticked := _is_ticked(condition)) is not None:
        return box_text(condition.variable, is_ticked) + f", or {NOT_KNOWN}" * condition.trained_missing
    return titled(plain_title(condition.variable), plain_branch(condition, most))


def box_text(variable: Variable, is_ticked: bool) -> str:
    return plain_title(variable) if is_ticked else f"Not {quoted(plain_title(variable))}"


def stem_notes(variables: Iterable[Variable]) -> list[str]:
    """The question of each grid, whose items' short labels may mean little without it."""
    items: dict[str, list[str]] = {}
    for variable in {variable.name: variable for variable in variables}.values():
        is_statement = variable.ticked is not None and quoted(variable.title) != variable.title
        if variable.question and not is_statement and variable.question not in variable.title:
            items.setdefault(variable.question, []).append(plain_title(variable))
    return [f"{'; '.join(titles)}: from “{isolated(abridged(question))}”" for question, titles in items.items()]


def titled(title: str, answer: str) -> str:
    return f"{title} {answer}" if title.endswith(("?", ":")) else f"{title}: {answer}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_quotes(title: str) -> str:
    return f"“{title}”"


def quoted(title: str) -> str:
    """In quotes only if the label is itself a sentence."""
    return in_quotes(title) if len(title.split()) > 3 or title.endswith(("?", ".")) else title


def abridged(text: str, most: int = LONGEST_LABEL) -> str:
    """Past `most` characters, of which a Chinese one counts as two, the start and the end of the text."""
    if len(text) <= most // 2:
        return text
    width = len(text) + (0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text))
    if width <= most:
        return text
    kept = most * len(text) // width
    start, end = text[: kept * 2 // 3], text[-(kept // 4) :]
    return re.sub(r"\s+\S{,15}$", "", start) + " … " + re.sub(r"^\S{,15}\s+", "", end)


def isolated(text: str) -> str:
    """Fence Hebrew or Arabic off, or it draws the signs and numbers beside it into its own direction.

    Marks do that in every program, where Unicode's isolates show as boxes in Office.
    """
    if text.isascii() or not _RIGHT_TO_LEFT.search(text):
        return text
    return f"{LEFT_TO_RIGHT_MARK}{text.strip(LEFT_TO_RIGHT_MARK)}{LEFT_TO_RIGHT_MARK}"


def category_names(condition: Condition) -> list[str]:
    """The whole list of a branch's categories."""
    names, codes = condition.variable.category_names, condition.variable.category_codes
    return [names[codes[value]] or EMPTY for value in condition.trained_values]


def _is_ticked(condition: Condition) -> bool | None:
    """None unless the branch is one side of a tick box."""
    if condition.variable.ticked is None or len(condition.trained_values) != 1:
        return None
    return condition.trained_values[0] == condition.variable.ticked


def _categories(condition: Condition, most: int | None, is_plain: bool) -> str:
    names, missing = category_names(condition), NOT_KNOWN if is_plain else MISSING
    answers = _answers(condition, list(map(abridged, names)) if is_plain else names, most)
    if condition.trained_missing and len(answers) == 1 and " or " in answers[0]:
        return f"{answers[0]}, or {missing}"
    return joined([*answers, *[missing] * condition.trained_missing], "or")


def _answers(condition: Condition, names: list[str], most: int | None) -> list[str]:
    variable = condition.variable
    if (is_ticked := _is_ticked(condition)) is not None:
        return ["Yes" if is_ticked else "No"]
    if variable.ordered and len(names) > 1:
        first, last = (variable.category_codes[condition.trained_values[at]] for at in (0, -1))
        if band := band_range(variable.category_names, first, last):
            return [isolated(band)]
        if len(names) > 2:
            word = "through" if " to " in f"{names[0]} {names[-1]}" else "to"
            return [f"{isolated(names[0])} {word} {isolated(names[-1])}"]
    pairs = zip(names, condition.trained_values, strict=True)
    names = [name for name, _ in sorted(pairs, key=lambda pair: pair[1] in variable.non_answers)]
    is_list = len(names) + condition.trained_missing > 1
    shown = [isolated(f'"{name}"' if is_list and ", " in name else name) for name in names]
    if most is not None and len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} others"]
    return shown


def _edges(condition: Condition, separated: bool = False) -> tuple[str, str]:
    """Each is empty where the range is open."""
    kind = condition.variable.kind
    low, high = (
        "" if not math.isfinite(edge) else exact_text(edge, separated) if kind == "number" else written(edge, kind)
        for edge in (condition.above, condition.at_most)
    )
    return low, high


def _plain_range(condition: Condition) -> str:
    if (ends := _closed_range(condition)) is not None:
        return " to ".join(dict.fromkeys(exact_text(end, separated=True) for end in ends))
    (low, high), over = _edges(condition, separated=True), "after" if condition.variable.kind == "date" else "over"
    return capitalised(", ".join(filter(None, [low and f"{over} {low}", high and f"up to {high}"])) or "any value")


def _closed_range(condition: Condition) -> tuple[float, float] | None:
    """Its least and greatest value, if it is a range of whole numbers that has both, or only one value."""
    variable, above, at_most = condition.variable, condition.above, condition.at_most
    if variable.kind != "number" or not variable.is_whole:
        return None
    least, most = variable.extent or (-math.inf, math.inf)
    low = math.floor(above) + 1 if math.isfinite(above) else least
    high = math.floor(at_most) if math.isfinite(at_most) else most
    return (low, high) if low == high or math.isfinite(above - at_most) else None


def exact_text(number: float, separated: bool = False) -> str:
    """The shortest text that reads back as the number. Years get no thousands separator."""
    text = written(number + 0, "number")
    return format(float(text) if "." in text else int(text), ",") if separated and 1e4 <= abs(number) < 1e15 else text


def number_text(number: float, digits: int = 4) -> str:
    """A number to that many significant digits, but with its whole part intact. Years get no thousands separator."""
    if not math.isfinite(number):
        return "∞" if number > 0 else str(number)
    if number == 0 or not 1e-5 <= abs(number) < 1e16:
        return f"{number + 0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(number))))
    text = f"{number:{',' if abs(number) >= 10_000 else ''}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def p_text(log_p: float, above: float = 0.0) -> str:
    """`p = 0.016`, or `p < 0.001`. A p that is said to be `above` some level gets the digits that show it."""
    p = math.exp(log_p)
    if above and (p < 0.001 or round(p, 3) <= above):
        texts = (f"{p:.{digits}g}" for digits in range(2, 17))
        return f"p = {next((text for text in texts if float(text) > above), p)}"
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def statistic_text(split: Split, symbol: str) -> str:
    """`χ² = 12.35, df = 2`."""
    df = ", ".join(f"{df:.1f}".removesuffix(".0") for df in (split.df, split.residual_df) if df) or "0"
    statistic = "∞" if split.statistic == math.inf else f"{split.statistic:,.{2 if split.statistic < 100 else 1}f}"
    return f"{symbol} = {statistic}, df = {df}"


def some_names(names: Sequence[str], most: int, separator: str) -> str:
    """The first names, and how many more. A single one more is named, as that takes no more room."""
    more = len(names) - most
    return separator.join(names if more < 2 else [*names[:most], f"and {more:,} more"])
