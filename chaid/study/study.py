"""The study that users hold: an analysis that can be edited, changed and saved."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, Literal, Self, Unpack, cast

import pandas as pd

from chaid.dictionary.dictionary import Dictionary
from chaid.errors import ChaidError, SettingError, counted
from chaid.evaluation.analysis import Analysis
from chaid.evaluation.options import check_whole
from chaid.evaluation.recipe import CHANGE, Recipe
from chaid.evaluation.validation import Validation
from chaid.growing.edits import Edit
from chaid.growing.grower import Progress
from chaid.io.atomic import check_output
from chaid.model import Tree
from chaid.presentation.tables import candidate_table
from chaid.sources import GrowKeywords, dictionary_of
from chaid.study.data import StudyData
from chaid.study.document import is_study_file, read_edits, write_study
from chaid.study.keywords import Keywords, StudyKeywords
from chaid.study.state import State


class Study(Analysis):
    """A tree together with its data: segments, validation, edits by hand, and reports.

    The source, the columns' roles and the settings are those of `chaid.grow`. `focus` is the class to rank by.
    The tree is grown on all rows and cross-validated in `folds` parts (10; 0 for none). With `holdout`, a share or a
    column, it is grown on the other rows instead. `bootstrap` is the number of trees that measure stability, and
    `seed` fixes every draw. `revenue` and `expense` add profit. `profile` names further columns for the profiles.
    `progress` is called between pieces of long work, and may raise to cancel it.

    A study never changes: each edit returns a new one, whose nodes are numbered breadth first again.
    """

    def __init__(
        self,
        source: Any,
        target: str,
        focus: Any = None,
        weight: str | Literal[False] | None = None,
        frequency: str | None = None,
        predictors: Iterable[str] | None = None,
        exclude: Iterable[str] = (),
        progress: Progress | None = None,
        *,
        holdout: float | str | Mapping[str, Any] | None = None,
        folds: int | None = None,
        bootstrap: int | None = None,
        seed: int = 0,
        revenue: float | Mapping[Any, float] | None = None,
        expense: float | Mapping[Any, float] | None = None,
        profile: Iterable[str] = (),
        **settings: Unpack[GrowKeywords],
    ) -> None:
        given = {"target": target, "focus": focus, "weight": weight, "frequency": frequency}
        given |= {"predictors": predictors, "exclude": exclude, "holdout": holdout, "folds": folds}
        given |= {"bootstrap": bootstrap, "seed": seed, "revenue": revenue, "expense": expense, "profile": profile}
        keywords, dictionary = Keywords.of(given | settings), settings.get("dictionary")
        data = source if isinstance(source, StudyData) else StudyData(source, keywords.reading)
        dictionary_file = os.fspath(dictionary) if isinstance(dictionary, str | os.PathLike) else None
        recipe = Recipe(data.given, keywords.to_json(), (), dictionary_file)
        self._take(State.begin(data, keywords, recipe, progress))
        self._checked()

    @classmethod
    def of(cls, state: State) -> Self:
        study = object.__new__(cls)
        study._take(state)
        return study

    @property
    def tree(self) -> Tree:
        """The tree, with its names and edits."""
        return cast(Tree, self.validation.tree)

    @property
    def dictionary(self) -> Dictionary:
        """What each column is taken to be."""
        return dictionary_of(self.resampling.training)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the last step has to say: that the data has changed, or that some edits no longer apply."""
        return self._state.notes

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords that are in force, apart from those at their defaults."""
        return self._state.keywords.to_json()

    @property
    def steps(self) -> list[dict[str, Any]]:
        """The edits and changes since the study was made, as `replay` takes them."""
        return deepcopy([step.to_json() for step in self.recipe.steps])

    def candidates(self, node: int = 0) -> pd.DataFrame:
        """Every predictor's best grouping and test at any node, best first, also where the tree stopped."""
        return candidate_table(self.tree, self._searched(node))

    def split(self, node: int, predictor: str, groups: Any = None, cuts: Any = None) -> Self:
        """A new study with this split in place of all that was below the node.

        The grouping is CHAID's, unless you give `groups`, lists of categories with None for missing, or `cuts`.
        """
        return self._edit("split", node=node, predictor=predictor, groups=groups, cuts=cuts)

    def regroup(self, node: int, groups: Any) -> Self:
        """A new study in which the node's split has these groups of categories. The subtrees below are kept."""
        return self._edit("regroup", node=node, groups=groups)

    def move_cuts(self, node: int, cuts: Any) -> Self:
        """A new study in which the node's split has these cuts. The subtrees below are kept."""
        return self._edit("move_cuts", node=node, cuts=cuts)

    def move_missing(self, node: int, to: int | None = None) -> Self:
        """A new study in which the node's missing values go to its child `to`, or with None to their own branch."""
        return self._edit("move_missing", node=node, to=to)

    def merge(self, nodes: Sequence[int]) -> Self:
        """A new study in which two or more branches of one split are one. The largest one's subtree is kept."""
        return self._edit("merge", nodes=nodes)

    def prune(self, node: int) -> Self:
        """A new study in which the node is a leaf."""
        return self._edit("prune", node=node)

    def grow(self, node: int = 0, levels: int | None = None, progress: Progress | None = None) -> Self:
        """A new study grown on automatically from the leaves under a node.

        It grows to `levels` below the node; by default to `max_depth`, and at least one level.
        """
        return self.of(self._state.edit(Edit("grow", {"node": node, "levels": levels}), progress))

    def lock(self, node: int) -> Self:
        """A new study in which the tree below the node stays as it is, through `grow` and `change`."""
        return self._edit("lock", node=node)

    def unlock(self, node: int) -> Self:
        """A new study without the lock on the node."""
        return self._edit("unlock", node=node)

    def rename(self, node: int | Mapping[int, str], name: str | None = None) -> Self:
        """A new study with a name for a segment, or for several: `rename({4: "Newcomers", 9: "Loyal"})`."""
        study = self
        for number, text in (node if isinstance(node, Mapping) else {node: name}).items():
            study = study._edit("rename", node=number, name=text)
        return study

    def combine(self, nodes: Sequence[int], name: str) -> Self:
        """A new study in which several leaves, from anywhere in the tree, are one named segment."""
        return self._edit("combine", nodes=nodes, name=name)

    def separate(self, node: int) -> Self:
        """A new study in which the leaves of a combined segment are segments again."""
        return self._edit("separate", node=node)

    def change(self, progress: Progress | None = None, **changes: Unpack[StudyKeywords]) -> Self:
        """A new study with other keywords, on the rows that have been read. None restores a default.

        The tree is grown again around its locked subtrees, and the edits and names that still apply; `notes` says
        which did not. Changes to the dictionary add to the earlier ones.
        """
        return self.of(self._state.change(changes, progress))._checked()

    def replay(
        self, edits: Iterable[Mapping[str, Any]] | str | os.PathLike[str], progress: Progress | None = None
    ) -> Self:
        """A new study after a list of edits, or a JSON file of them, such as `[{"edit": "prune", "node": 4}]`.

        "edit" names a method of the study, and the other keys are its arguments. `steps` gives such a list. The path
        of a study file stands for that study's edits of its tree, which find their nodes by rule and not by number.
        """
        state, steps = self._state, read_edits(edits)
        notes: list[str] = []
        for at, step in enumerate(steps, 1):
            try:
                if step.get("edit") == CHANGE:
                    state = state.change({name: value for name, value in step.items() if name != "edit"}, progress)
                else:
                    state = state.edit(Edit.from_json(step), progress)
            except ChaidError as error:
                if len(steps) == 1:
                    raise
                raise type(error)(f"Edit {at} of {len(steps)} failed. {error}") from error
            notes += state.notes
        return self.of(replace(state, notes=tuple(notes)))._checked()

    def earlier(self, count: int, progress: Progress | None = None) -> Self:
        """The study as it was after its first `count` steps, made again from the rows that have been read."""
        check_whole("count", count, 0, len(self.recipe.steps))
        first = State.begin(self._state.data, self._state.first, replace(self.recipe, steps=()), progress)
        return self.of(first).replay([step.by_id or step.to_json() for step in self.recipe.steps[:count]], progress)

    def save(self, path: str | os.PathLike[str], *, title: str | None = None, template: Any = None) -> None:
        """Write the study itself, for `chaid.load_study`, as .chaid; or a report, as .html, .xlsx or .pptx.

        `template` is a PowerPoint file whose look the slides take.
        """
        check_output(path, [*self.sources, *filter(None, [self.recipe.dictionary_file])])
        if not is_study_file(path):
            from chaid.reports import write_report

            write_report(self, path, title=title, template=template)
        elif title is not None or template is not None:
            raise SettingError("title and template are for a report, and not for a study file.")
        else:
            write_study(path, self._state)

    def __repr__(self) -> str:
        about = repr(self.tree.target.variable.name) + ("" if self.focus is None else f" = {self.focus!r}")
        cases, segments = counted(self.tree.nodes[0].n, "case"), counted(len(self.tree.members), "segment")
        return f"<chaid.Study of {about}: {cases} in {segments}{', edited' if self.validation.edited else ''}>"

    def _take(self, state: State) -> None:
        self._state = replace(state, tree=Tree.of(state.tree))
        validation = Validation(state.resampling, self._state.tree, state.edited)
        super().__init__(validation, state.recipe, state.data.paths)

    def _checked(self) -> Self:
        """Refuse a column that cannot be profiled now, and not when a report is written."""
        self._variables(self.options.profile)
        return self

    def _edit(self, action: str, **arguments: Any) -> Self:
        return self.of(self._state.edit(Edit(action, arguments)))
