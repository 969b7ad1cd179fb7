"""From whatever holds the user's rows to a sample, or to its dictionary."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from chaid.counting.memory import MemorySample
from chaid.counting.sample import Sample
from chaid.dictionary.dictionary import Dictionary, DictionaryLike
from chaid.dictionary.files import LAYOUT_OPTIONS, file_frame, model_frame, open_for_model
from chaid.dictionary.frames import Frame, Named, as_frame
from chaid.dictionary.inference.request import ColumnRequest, NetChoice, Where
from chaid.dictionary.learning.encoding import code_frame, learn_frame
from chaid.dictionary.learning.learner import Learner
from chaid.dictionary.notes import FILE
from chaid.dictionary.schema import Schema
from chaid.dictionary.selection import Base
from chaid.dictionary.target import NO_TARGET, Task
from chaid.dictionary.variable import Variable
from chaid.engines.batches import BatchedSource
from chaid.engines.choosing import open_source
from chaid.errors import DataError, SettingError, unknown
from chaid.io.metadata import RawBatch
from chaid.io.options import Missing, ReadOptions
from chaid.io.reader import Reader, opener
from chaid.settings import SettingKeywords, Settings


class ReadKeywords(TypedDict, total=False):
    """The options of `read_table`. `missing` is for frames too."""

    sheet: str | int | None
    missing: Missing
    text: Collection[str]
    day_first: bool | None
    decimal: str | None
    encoding: str | None
    separator: str | None
    header_row: int | None


class EngineKeywords(ReadKeywords, total=False):
    engine: Literal["auto", "memory", "stream"]
    memory_limit: int | str | None


class SourceKeywords(EngineKeywords, total=False):
    """What may be said about a source, beside the settings. `chaid.grow` describes each."""

    dictionary: DictionaryLike | None
    where: Where | None
    net: NetChoice | None
    strata: str | None
    cluster: str | None
    infer: bool


class GrowKeywords(SourceKeywords, SettingKeywords, total=False):
    pass


READ_OPTIONS = tuple(ReadKeywords.__annotations__)
ENGINE_OPTIONS = tuple(EngineKeywords.__annotations__)
SOURCE_OPTIONS = tuple(SourceKeywords.__annotations__)
VALUE_ROLES = ("target", "weight", "frequency", "strata", "cluster")


def split_options(given: Mapping[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """The checked settings among a caller's keywords, and the keywords that are for `open_sample`."""
    options = {name: value for name, value in given.items() if name in SOURCE_OPTIONS}
    return Settings.of({name: value for name, value in given.items() if name not in options}), options


@dataclass(frozen=True)
class Data:
    """A source that has been read, or opened to be read in batches. Any number of samples can be made from it."""

    rows: Frame | BatchedSource
    paths: Sequence[Path] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)  # the options for a model to remember
    missing: Missing = None

    @property
    def outline(self) -> Frame:
        return self.rows if isinstance(self.rows, Frame) else self.rows.outline

    def in_memory(self, names: Sequence[str]) -> Frame:
        """With every column's name, though of a source in batches only those given are loaded."""
        if isinstance(self.rows, Frame):
            return self.rows
        loaded, outline = self.rows.frame(list(dict.fromkeys(names))), self.outline

        def raw(at: int) -> Any:
            if (name := outline.names[at]) not in loaded.positions:
                raise DataError(f"With strata or clusters only the predictors are loaded, and {name!r} is not one.")
            return loaded.raw(loaded.positions[name])

        return replace(outline, rows=loaded.rows, raw=raw)


def read_source(source: Any, **keywords: Unpack[EngineKeywords]) -> Data:
    return _read(source, keywords)


def _read(source: Any, keywords: Mapping[str, Any], by_name: bool = True, open_file: Any = Reader) -> Data:
    if isinstance(source, Data):
        return source
    reading = {name: keywords[name] for name in READ_OPTIONS if name in keywords}
    options = ReadOptions(**reading)
    opened = open_source(
        source, keywords.get("engine", "auto"), keywords.get("memory_limit"), options, by_name, open_file
    )
    remembered = {name: getattr(options, name) for name in LAYOUT_OPTIONS if getattr(options, name) is not None}
    if opened is None:
        return Data(as_frame(source), missing=reading.get("missing"))
    if isinstance(opened, Reader):
        with opened:
            return Data(file_frame(RawBatch(opened.table(), opened.metadata), opened.options), opened.paths, remembered)
    return Data(opened, opened.paths, remembered, None if opened.outline.origin else reading.get("missing"))


def open_sample(
    source: Any,
    target: Any,
    settings: Settings,
    predictors: Iterable[str] | None = None,
    weight: Any = None,
    frequency: Any = None,
    exclude: Iterable[str] = (),
    **keywords: Unpack[SourceKeywords],
) -> Sample:
    """The target, the weights, the strata and the clusters are columns' names or, for rows in memory, their values."""
    if target is None:
        raise SettingError("Give the target: the column to explain.")
    request = ColumnRequest(settings, target, predictors, exclude, weight, frequency)
    return _sample(*_learner(source, request, keywords))


def encode_frame(
    frame: Frame,
    predictors: Sequence[str],
    target: Named,
    settings: Settings,
    weight: Named | None = None,
    frequency: Named | None = None,
    task: Task = "auto",
    missing: Missing = None,
    strata: Named | None = None,
    cluster: Named | None = None,
) -> MemorySample:
    """For the estimators, which take the columns as they are typed."""
    request = ColumnRequest(settings, target, predictors, (), weight, frequency, strata, cluster, task=task)
    frame, request = _with_values(frame, replace(request, missing=missing, infer=False))
    return MemorySample.of(learn_frame(Learner(frame, request)))


def describe(
    source: Any,
    target: str | None = None,
    predictors: Iterable[str] | None = None,
    weight: str | Literal[False] | None = None,
    frequency: str | None = None,
    *,
    exclude: Iterable[str] = (),
    **keywords: Unpack[GrowKeywords],
) -> Dictionary:
    """What `grow` takes each column to be, and why: its role, scale, label, levels and missing codes.

    The arguments are those of `grow`. With the target, columns that only restate it are found too. Save the result,
    correct it, and hand it back with `dictionary=`.
    """
    settings, options = split_options(keywords)
    request = ColumnRequest(settings, target, predictors, exclude, weight, frequency, is_for_growing=False)
    return dictionary_of(_sample(*_learner(source, request, options)))


def dictionary_of(sample: Sample) -> Dictionary:
    """With each column's distribution, if the rows are in memory."""
    return sample.encoded.dictionary if isinstance(sample, MemorySample) else sample.schema.dictionary


def _learner(source: Any, request: ColumnRequest, keywords: Mapping[str, Any]) -> tuple[Data, Learner]:
    for name in keywords.keys() - set(SOURCE_OPTIONS):
        raise SettingError(unknown("option", name, SOURCE_OPTIONS))
    request = replace(request, **{name: keywords[name] for name in keywords.keys() - set(ENGINE_OPTIONS)})
    if not isinstance(request.infer, bool):
        raise SettingError(f"infer must be True or False, not {request.infer!r}.")
    as_values = [role for role in VALUE_ROLES if not _is_name(getattr(request, role))]
    data = _read(source, keywords, not as_values)
    if as_values and not isinstance(data.rows, Frame):
        raise SettingError(f"This source is read in batches, so give the {as_values[0]} by its column's name.")
    outline, request = _with_values(data.outline, replace(request, missing=data.missing, reading=data.reading))
    return data, Learner(outline, request)


def _sample(data: Data, learner: Learner) -> Sample:
    if not isinstance(data.rows, Frame):
        if not learner.roles.jobs.keys() & {"strata", "cluster"}:
            from chaid.engines.sample import stream

            return stream(data.rows, learner)
        # A design's covariances need totals by sampling unit, which are as large as the coded rows.
        learner = Learner(data.in_memory([*learner.deciding, *learner.offered]), learner.request)
    return MemorySample.of(learn_frame(learner))


def _is_name(given: Any) -> bool:
    return isinstance(given, str) or not isinstance(given, Iterable)


def _with_values(frame: Frame, request: ColumnRequest) -> tuple[Frame, ColumnRequest]:
    """Whatever is given as values becomes a column of the frame, under a name that hides no other that is needed."""
    given = {role: values for role in VALUE_ROLES if not _is_name(values := getattr(request, role))}
    if not given:
        return frame, request
    predictors = [request.predictors] if isinstance(request.predictors, str) else request.predictors
    predictors = None if predictors is None else [frame.name_of(name) for name in predictors]
    taken = {*(predictors or ()), *(getattr(request, role) for role in VALUE_ROLES if role not in given)}
    names: dict[str, Any] = {}
    columns = {}
    for role, values in given.items():
        default = f"({role})" if role in frame.positions else role
        name, column = values if isinstance(values, Named) else Named.of(values, default)
        if len(column) != frame.rows:
            raise DataError(f"{name!r} has {len(column):,} values, but there are {frame.rows:,} rows.")
        names[role] = f"{name} ({role})" if name in taken or name in columns else name
        columns[names[role]] = column
    return frame.with_columns(columns), replace(request, predictors=predictors, **names)


def reopen_sample(
    schema: Schema,
    source: Any,
    variables: Sequence[Variable] | None = None,
    weight: str | Literal[False] | None = None,
    frequency: str | None = None,
    **keywords: Unpack[SourceKeywords],
) -> Sample:
    """Other rows, coded by a model's variables, net and base. Only the columns of `variables` have to be there.

    The weights and the design are the model's where the rows have those columns, unless they are given. `where` takes
    the place of the model's base. `dictionary` is only for columns that are learned later. Rows that lack the target
    get a stand-in with one class, and `has_target` is then False.
    """
    variables = schema.predictors if variables is None else tuple(variables)
    needed = [variable.column for variable in variables]

    def open_file(path: Any, _: ReadOptions) -> Reader:
        given = {name: value for name, value in keywords.items() if name in READ_OPTIONS}
        return open_for_model(opener(path), schema, given, needed)[0]

    data = _read(source, keywords, True, open_file)
    outline = data.outline

    def has(name: str | None) -> bool:
        return name is not None and outline.find(name) is not None

    request = ColumnRequest(Settings(), weight=False, dictionary=keywords.get("dictionary"), missing=data.missing)
    request = replace(request, infer=keywords.get("infer", True))
    if keywords.get("where") is not None:
        schema = replace(schema, base=_base(data, replace(request, where=keywords["where"])))
    for name in [*needed, *(variable.column for variable, _, _ in schema.base.filters)]:
        if not has(name):
            way = "grow the tree without it" if name in needed else f"give a base in place of {schema.base.text}"
            advice = f"The model uses column {name!r}: add it, rename the column that holds it, or {way}. "
            raise DataError(advice + unknown("column", name, outline.names))

    given = {"weight": weight, "frequency": frequency, **{role: keywords.get(role) for role in ("strata", "cluster")}}
    jobs: dict[str, Any] = {role: getattr(schema, role) if has(getattr(schema, role)) else None for role in given}
    if schema.weight and not jobs["weight"]:
        jobs["weight"] = outline.notes.get(FILE, {}).get("weight")
    jobs |= {role: outline.name_of(name) if name else None for role, name in given.items() if name is not None}
    schema = replace(schema, predictors=variables, **jobs)
    if not has(schema.target.variable.column):
        schema = replace(schema, target=NO_TARGET, has_target=False)
    if not isinstance(data.rows, Frame) and not (schema.strata or schema.cluster):
        from chaid.engines.sample import restream

        return restream(data.rows, schema, Learner(outline, request))
    used = [*variables, *schema.selection.variables]
    rows = data.in_memory([outline.name_of(variable.column) for variable in used])
    frame = model_frame(rows, used, data.missing)
    if schema.has_target and schema.selection.lacks_target(frame):
        schema = replace(schema, target=NO_TARGET, has_target=False)
    return MemorySample.of(code_frame(schema, frame, Learner(rows, request)))


def _base(data: Data, request: ColumnRequest) -> Base:
    learner = Learner(data.outline, request, columns=())
    rows = data.in_memory(learner.deciding) if learner.deciding else data.outline
    columns = {name: learner.read(name, rows.raw(rows.positions[name])) for name in learner.deciding}
    return learner.selection(columns).base
