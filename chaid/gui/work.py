"""What the workbench has open, with its history."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from chaid.errors import SettingError
from chaid.growing.grower import Progress
from chaid.gui.corrections import NO_TREE, Corrections
from chaid.presentation.nodes import TreeDescription
from chaid.study.study import Study

Version = Corrections | Study
MOST_NODES = 10_000  # a browser takes minutes to lay out a tree of several times as many


@dataclass(frozen=True)
class Work:
    """Each change makes a new one, so a request can read it while others go on."""

    name: str = ""  # of the data
    versions: dict[int, Version] = field(default_factory=dict)  # by their number of steps; the last is always there
    at: int = 0
    notes: tuple[str, ...] = ()  # on what has just happened
    revision: int = 0
    opened_at: int = 0  # the revision at which this data was opened

    @classmethod
    def of(cls, version: Version) -> Self:
        steps = len(version.recipe.steps)
        source = version.source if isinstance(version, Corrections) else next(iter(version.sources), None)
        return cls(source.name if isinstance(source, Path) else "data", {steps: version}, steps, _notes(version))

    @property
    def current(self) -> Version:
        if not self.versions:
            raise SettingError("Open a data file first.")
        return self.versions[self.at]

    @property
    def latest(self) -> Version:
        """After every step, also those that are undone."""
        return self.versions[max(self.versions)]

    @property
    def has_tree(self) -> bool:
        return isinstance(self.versions.get(self.at), Study)

    @property
    def study(self) -> Study:
        if not isinstance(study := self.versions.get(self.at), Study):
            raise SettingError(NO_TREE)
        return study

    @cached_property
    def description(self) -> TreeDescription:
        return TreeDescription(self.study.tree)

    def checked(self) -> Self:
        """Refuse work that the page could not show, while the work before it is still open."""
        if not self.has_tree:
            len(self.current.dictionary)  # an ambiguous column or a wrong correction fails here
        elif (nodes := len(self.study.tree.nodes)) > MOST_NODES:
            raise SettingError(
                f"That tree has {nodes:,} nodes, and the workbench shows at most {MOST_NODES:,}. "
                "Ask for fewer levels or larger segments, or use chaid fit and chaid export."
            )
        return self

    def followed_by(self, version: Version) -> Self:
        earlier = {step: each for step, each in self.versions.items() if step <= self.at}
        return self._at(self.at + 1, earlier | {self.at + 1: version})

    def at_step(self, wanted: int, progress: Progress) -> Self:
        """A version that was not kept is made again from the nearest one before it."""
        start = max((step for step in self.versions if step <= wanted), default=0)
        first = self.versions.get(start) or self.latest.earlier(0, progress)
        work = self._at(start, self.versions | {start: first})
        for step in self.latest.recipe.steps[start:wanted]:
            progress(work.at, wanted)
            version = work.current.replay([step.by_id or step.to_json()], progress)
            work = work._at(work.at + 1, work.versions | {work.at + 1: version})
        return work

    def _at(self, at: int, versions: dict[int, Version]) -> Self:
        """A version may hold its own copy of the rows, so of n only about log n are kept: fewer with distance."""
        last = max(versions)
        spacings = {step: 1 << max(abs(at - step).bit_length() - 1, 0) for step in versions}
        kept = {step: each for step, each in versions.items() if step % spacings[step] == 0 or step == last}
        return replace(self, versions=kept, at=at, notes=_notes(versions[at]))


def _notes(version: Version) -> tuple[str, ...]:
    return version.notes if isinstance(version, Study) else ()
