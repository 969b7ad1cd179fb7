"""How an option that is declared once reaches Click and the TOML file, and comes back as a value."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from chaid.cli.help import HeadedOption
from chaid.cli.syntax import EVERY_COLUMN, items, merged
from chaid.errors import SettingError, unknown

Values = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """An option that is not given is left out of the call to the library, so the defaults live there alone."""

    name: str  # the library's keyword
    form: str | None  # how the value is written, or None for a switch
    help: str
    parse: Callable[[str], Any] = str
    repeats: bool = False
    is_table: bool = False  # the library takes a dict or a list of values, and checks it
    also: tuple[str, ...] = ()  # other spellings
    opposite: str | None = None  # of a switch, where it is not --no-NAME
    off: str | None = None  # the help for a switch --no-NAME, which gives False in place of a value
    rival: str | None = None  # cannot be given with this one, so this one overrides it in the file

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def parameters(self, heading: str) -> list[HeadedOption]:
        flag = self.flag if self.form else f"{self.flag}/{self.opposite or '--no-' + self.flag[2:]}"
        flags = [self.name, flag, *self.also]
        parameters = [HeadedOption(flags, heading, metavar=self.form, multiple=self.repeats, help=self.help)]
        if self.off:
            parameters.append(HeadedOption([f"--no-{self.flag[2:]}"], heading, is_flag=True, help=self.off))
        return parameters

    def from_text(self, given: str | Sequence[str] | bool) -> Any:
        if isinstance(given, bool):
            return given
        values = []
        for text in [given] if isinstance(given, str) else given:
            try:
                values.append(self.parse(text))
            except ValueError:
                raise SettingError(f"{self.flag} cannot be {text!r}. Write it as {self.flag} {self.form}.") from None
        if all(isinstance(value, list) for value in values):
            return [item for value in values for item in value]
        return reduce(merged, values)

    def from_toml(self, value: Any) -> Any:
        """A single value is read as on the command line."""
        if self.form is None and not isinstance(value, bool):
            raise SettingError(f"{self.flag[2:]} must be true or false, not {value!r}.")
        if self.form is None or (self.is_table and isinstance(value, list | dict)):
            return {EVERY_COLUMN: value} if self.name == "missing" and isinstance(value, list) else value
        if self.repeats and isinstance(value, list) and all(isinstance(name, str) for name in value):
            return value if self.parse is items else self.from_text(value)  # a name in a list may hold a comma
        if value is False and self.off:
            return value
        if isinstance(value, list | dict | bool):
            raise SettingError(f"{self.flag[2:]} must be written as {self.form}, not {value!r}.")
        return self.from_text(str(value))


@dataclass(frozen=True)
class OptionGroup:
    """Options that share a panel of the help, and go to the same function of the library."""

    title: str
    options: tuple[Option, ...]

    def only(self, *names: str) -> "OptionGroup":
        return OptionGroup(self.title, tuple(option for option in self.options if option.name in names))

    def without(self, *names: str) -> "OptionGroup":
        return OptionGroup(self.title, tuple(option for option in self.options if option.name not in names))


def read_config(path: str, known: Iterable[Option]) -> Values:
    """The file's settings by keyword. They may be those of any command, so that one file serves a whole project."""
    try:
        document = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingError(f"Cannot read the settings in {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise SettingError(f"{path} is not a TOML file in UTF-8: {error}.") from error
    options = {flag[2:]: option for option in known for flag in (option.flag, *option.also) if flag[1] == "-"}
    values = {}
    try:
        for key, value in document.items():
            if (option := options.get(key.replace("_", "-"))) is None:
                raise SettingError(unknown("setting", key, options))
            values[option.name] = option.from_toml(value)
    except SettingError as error:
        raise SettingError(f"In {path}: {error}") from None
    return values


def values_of(group: OptionGroup, typed: Mapping[str, Any], kept: Values) -> Values:
    """The group's options that were given, on the command line or else in the file."""
    for option in group.options:
        if f"no_{option.name}" in typed:
            if option.name in typed:
                raise SettingError(f"Give {option.flag} or --no-{option.flag[2:]}, and not both.")
            typed = {**typed, option.name: False}
    given = [option for option in group.options if option.name in typed]
    replaced = {option.rival for option in given} | {option.name for option in given if not option.repeats}
    names = {option.name for option in group.options} - replaced
    values = {name: value for name, value in kept.items() if name in names}
    return merged(values, {option.name: option.from_text(typed[option.name]) for option in given})
