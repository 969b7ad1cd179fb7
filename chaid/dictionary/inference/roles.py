"""Which column does which job, as far as arguments, the user's dictionary and the columns' names tell.

An argument wins over the dictionary, and the dictionary over what the file says or suggests.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from chaid.dictionary.dictionary import given_entries
from chaid.dictionary.entry import FROM_SCALES, FROM_TEXT, Entry, Role
from chaid.dictionary.frames import Frame
from chaid.dictionary.inference.exclusions import LeftOut, platform_columns
from chaid.dictionary.inference.request import ColumnRequest, ColumnSettings
from chaid.dictionary.notes import FILE
from chaid.errors import SettingError, listed, unknown
from chaid.io.names import Names

JOBS: tuple[Role, ...] = ("target", "frequency", "weight", "strata", "cluster")


@dataclass
class Roles:
    entries: dict[str, Entry]  # what the user has said of each column, if anything
    jobs: dict[Role, str]
    columns: list[str]  # all that could be predictors
    left_out: dict[str, LeftOut]  # those of them that need not be read
    named: set[str]  # those that the user wants as predictors, whatever they look like
    named_in_call: set[str]  # those of them that an argument names, and not only the dictionary
    is_for_other_target: bool  # the dictionary is a whole one that does not have this target as its own
    is_files_weight: bool

    @classmethod
    def of(cls, frame: Frame, request: ColumnRequest) -> "Roles":
        given, is_whole = given_entries(request.dictionary)
        entries = _by_column(given, frame)
        jobs = _jobs(frame, request, entries)
        is_for_other_target = is_whole and "target" in jobs and _role(entries, jobs["target"]) != "target"

        on_file = frame.notes.get(FILE, {}).get("weight") if request.infer else None
        is_free = on_file in frame.positions and on_file not in jobs.values()
        is_free = is_free and _role(entries, on_file) in (None, "undecided")
        asked = None if request.predictors is None else names_of(frame, request.predictors)
        is_files_weight = is_free and request.weight is None and "weight" not in jobs and on_file not in (asked or ())
        if is_files_weight and on_file:
            jobs["weight"] = on_file
        if asked and jobs.get("target") in asked:
            raise SettingError(f"{jobs['target']!r} is the target, so it cannot be a predictor too.")

        excluded = set(names_of(frame, request.exclude))
        taken = excluded if asked is not None else excluded | set(jobs.values())
        columns = [name for name in (frame.names if asked is None else asked) if name not in taken]
        in_call = {*(asked or ()), *_constrained(frame, columns, request.settings)}
        named = in_call if asked else in_call | {name for name, entry in entries.items() if entry.role == "predictor"}
        unwanted = _platform_columns(frame) if request.infer and asked is None else {}
        if is_free and on_file:
            unwanted[on_file] = LeftOut("it is the file's weight")
        for name, entry in entries.items():
            if entry.role in ("id", "excluded", *JOBS[1:]):
                reason = entry.reason if entry.is_inferred and entry.role not in JOBS else ""
                role: Role = "id" if entry.role == "id" else "excluded"
                unwanted[name] = LeftOut(reason or f"the dictionary gives it the role {entry.role!r}", role)
        left_out = {name: unwanted[name] for name in columns if name in unwanted and name not in named}
        _add_settings(entries, frame, request)
        return cls(entries, jobs, columns, left_out, named, in_call, is_for_other_target, is_files_weight)


def names_of(frame: Frame, given: Iterable[Any]) -> list[str]:
    return list(dict.fromkeys(map(frame.name_of, [given] if isinstance(given, str) else given)))


def _constrained(frame: Frame, columns: list[str], settings: ColumnSettings) -> list[str]:
    """The columns that `first_split` and `monotone` give by name or position. Growing refuses any that is unknown."""
    given = [each for each in (settings.first_split, *(settings.monotone or ())) if each is not None]
    by_position = dict(enumerate(columns if given else ()))
    return list(filter(None, (frame.find(str(each)) or by_position.get(each) for each in given)))  # type: ignore[arg-type]


def _role(entries: Mapping[str, Entry], name: str | None) -> Role | None:
    return entries[name].role if name is not None and name in entries else None


def _by_column(given: list[Entry], frame: Frame) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    names = Names(frame.names if given else ())
    for entry in given:
        if entry.scale == "ordinal" and entry.reason == FROM_TEXT and entry.levels == tuple(sorted(entry.levels or ())):
            entry = entry._replace(levels=None)  # only its scale was edited
        if (name := names.find(entry.column)) is None and not entry.is_inferred:
            raise SettingError(unknown("column (in the dictionary)", entry.column, frame.names))
        if name in entries:
            raise SettingError(f"The dictionary has more than one row for column {name!r}.")
        if name is not None:
            entries[name] = entry
    return entries


def _jobs(frame: Frame, request: ColumnRequest, entries: Mapping[str, Entry]) -> dict[Role, str]:
    arguments = {role: getattr(request, role) for role in JOBS}
    for role in (role for role in JOBS if arguments[role] is True):
        raise SettingError(f"{role} must be a column's name, not True.")
    jobs = {role: frame.name_of(given) for role, given in arguments.items() if given is not None and given is not False}
    for role in (role for role in JOBS if arguments[role] is None):
        holders = [name for name, entry in entries.items() if entry.role == role and name not in jobs.values()]
        if len(holders) > 1:
            raise SettingError(
                f"The dictionary gives the role {role!r} to {listed(holders)}, but only one can have it."
            )
        if holders:
            jobs[role] = holders[0]
    for role in (role for role in JOBS[1:] if "target" in jobs and jobs.get(role) == jobs["target"]):
        raise SettingError(f"{jobs[role]!r} is the target, so it cannot be the {role} too.")
    return jobs


def _platform_columns(frame: Frame) -> dict[str, LeftOut]:
    labels = {name: frame.notes.get(name, {}).get("label") for name in frame.names}
    found = platform_columns(labels, frame.notes.get(FILE, {}).get("platform"))
    return {name: LeftOut(reason) for name, reason in found.items()}


def _add_settings(entries: dict[str, Entry], frame: Frame, request: ColumnRequest) -> None:
    """`scales` and `bins` win over the dictionary. An order in `scales` may list levels that the data lacks."""
    scaled = set()
    for column, scale in (request.settings.scales or {}).items():
        entry = entries.get(name := frame.name_of(column), Entry(name))
        if isinstance(scale, str):
            keeps_levels = entry.scale in (None, scale, "ordinal")
            entry = entry._replace(scale=scale, levels=entry.levels if keeps_levels else None)
        else:
            entry = entry._replace(scale="ordinal", levels=tuple(scale), is_inferred=True)
        entries[name] = entry._replace(reason=FROM_SCALES)
        scaled.add(name)
    for column, bins in (request.settings.bins or {}).items():
        entry = entries.get(name := frame.name_of(column), Entry(name))
        if name in scaled and entry.scale != "continuous":
            raise SettingError(f"bins names {name!r}, but scales does not make it continuous.")
        is_target = request.target is not None and name == frame.name_of(request.target)
        if not is_target:
            entries[name] = entry._replace(scale="continuous", bins=bins if isinstance(bins, int) else tuple(bins))
