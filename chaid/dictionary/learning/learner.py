"""The steps from columns to a schema. An engine gives them all the rows, or distinct values with their counts.

1. `read` the columns that are `deciding`, and make the `selection` of rows from them.
2. Learn the `target`, and each `predictor` that is `offered`, from the selected rows.
3. Make the `schema`, which looks at a sample of whole rows for ids and recodes of the target.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from chaid.dictionary.columns import Column, Numbers
from chaid.dictionary.entry import MULTIPLE, Entry, Role, missing_of
from chaid.dictionary.frames import Frame
from chaid.dictionary.inference.exclusions import LeftOut, number_role, text_role
from chaid.dictionary.inference.reading import UNSAID, ColumnReader
from chaid.dictionary.inference.recodes import Recodes
from chaid.dictionary.inference.request import ColumnRequest, ColumnSettings
from chaid.dictionary.inference.roles import Roles, names_of
from chaid.dictionary.learning.answers import answer_variables
from chaid.dictionary.learning.nets import net_target, top_of
from chaid.dictionary.learning.predictors import Learned, learn_answers, learn_categories, learn_numbers
from chaid.dictionary.learning.sampling import values_of
from chaid.dictionary.learning.targets import learn_target
from chaid.dictionary.learning.variables import (
    continuous_variable,
    described,
    levels_of,
)
from chaid.dictionary.learning.where import criteria_of, filter_of
from chaid.dictionary.matching import as_floats
from chaid.dictionary.notes import FILE, add_remark
from chaid.dictionary.schema import Schema
from chaid.dictionary.selection import Base, Selection
from chaid.dictionary.target import MOST_WHOLE_CLASSES, NO_TARGET, Target, outcomes, target_scale
from chaid.dictionary.values import KIND_NAMES
from chaid.dictionary.variable import Scale, Variable, scale_of
from chaid.dictionary.weights import Weights
from chaid.errors import DataError, SettingError, listed


class Learner:
    """Of the outline, only the names and notes are read."""

    def __init__(self, outline: Frame, request: ColumnRequest, columns: Sequence[str] | None = None) -> None:
        self.outline, self.request, self.settings = outline, request, request.settings
        self.roles = roles = Roles.of(outline, request)
        if columns is not None:
            self.roles = roles = replace(roles, jobs={}, columns=list(columns), left_out={}, named=set(columns))
        self.offered = [name for name in roles.columns if name not in roles.left_out]
        self._criteria = criteria_of(request.where, outline)
        self.deciding = list(dict.fromkeys([*roles.jobs.values(), *(criterion.column for criterion in self._criteria)]))
        self._reader = ColumnReader(outline, request, roles)
        self.read, self.notes = self._reader.read, self._reader.notes
        self._selection, self._net, self._target_entry = Selection(None), NO_TARGET, Entry("")
        if request.net is not None and "target" not in roles.jobs and columns is None:
            raise SettingError("A net is made of the target's answers, so give the target too.")

    def for_columns(self, columns: Sequence[str], settings: ColumnSettings) -> "Learner":
        """To learn any columns as predictors, on the rows that this one selects."""
        learner = Learner(self.outline, replace(self.request, settings=settings), names_of(self.outline, columns))
        learner._selection, learner.deciding = self._selection, []
        return learner

    def selection(self, columns: Mapping[str, Column]) -> Selection:
        """`columns` are those that are deciding, with the values of all the rows."""
        if not self.deciding:
            return self._selection
        jobs, notes = self.roles.jobs, self.notes
        if self.roles.is_files_weight:
            self._check_files_weight(jobs["weight"], columns[jobs["weight"]])
        variables = {
            role: continuous_variable(name, columns[name], notes[name])
            if role in ("weight", "frequency")
            else Variable(name, "nominal", "text")
            for role, name in jobs.items()
        }
        if name := jobs.get("target"):
            variables["target"] = self._any_answer(name, columns[name])
        filters = (
            filter_of(criterion, columns[criterion.column], notes[criterion.column]) for criterion in self._criteria
        )
        self._selection = Selection(variables.pop("target", None), **variables, base=Base(tuple(filters)))
        return self._selection

    def _check_files_weight(self, name: str, column: Column) -> None:
        values = as_floats(continuous_variable(name, column, self.notes[name]), column)
        values = values[values > 0]
        if (values > np.floor(values)).any() or (values == 1).all():
            add_remark(self.notes[name], "The file is weighted by it. To ignore that, give weight=False (--no-weight).")
        elif self.request.is_for_growing:
            raise DataError(
                f"The file is weighted by {name!r}, whose values are all whole. Say what they are: sampling weights "
                f"(weight={name!r}, --weight), numbers of identical cases (frequency={name!r}, --frequency), or to be "
                "ignored (weight=False, --no-weight)."
            )
        else:
            reason = "the file is weighted by it, and its values are all whole: make it the weight or the frequency"
            self.roles.left_out[self.roles.jobs.pop("weight")] = LeftOut(reason, "undecided")

    def _any_answer(self, name: str, column: Column) -> Variable:
        """A variable that tells which rows have a target. A net is settled here, on all the rows."""
        notes, settings = self.notes[name], self.settings
        if self.request.net is not None:
            self._net = net_target(name, column, notes, self.request.net, settings.scores, settings.costs)
        if notes.get("scale") == MULTIPLE:
            if self.request.net is None and self.request.is_for_growing:
                raise SettingError(
                    f"The target {name!r} lists several answers in a cell. Choose those to count with net (--net): "
                    f"{listed(notes['answers'])}. Or make it nominal, to take each combination as a class."
                )
            return replace(answer_variables(name, notes)[0], name=name, blank=None)
        if isinstance(column, Numbers) or notes.get("scale") == "continuous" or self.request.task == "continuous":
            return continuous_variable(name, column, notes)
        return described(name, "nominal", column.kind, notes, list(dict.fromkeys(column.levels)))

    def target_scale(self, column: Column) -> Scale:
        name, is_scored = self.roles.jobs["target"], self.settings.scores is not None
        return target_scale(column, self.notes[name], self._reader.declared[name], self.request.task, is_scored)

    def target(self, column: Column | None) -> tuple[Target, np.ndarray]:
        """The target, and each row's class code or value. The column has no missing values."""
        name, settings = self.roles.jobs.get("target"), self.settings
        if name is None or column is None:
            return NO_TARGET, np.zeros(0, np.uint8)
        notes, declared, scale = self.notes[name], self._reader.declared[name], self.target_scale(column)
        if notes.get("scale") == MULTIPLE:
            boxes = answer_variables(name, notes)
            self._target_entry = self._entry(name, "target", boxes[0]).describing(boxes)
            target = self._net if self._net.net else Target(replace(boxes[0], name=name, blank=None))
            return target, outcomes(target, column)
        if self.request.task == "auto" and "scale" not in notes and isinstance(column, Numbers) and scale != "ordinal":
            notes["reason"] = (
                f"it {'has' if scale == 'nominal' else 'is not a set of'} at most {MOST_WHOLE_CLASSES} whole values"
            )
            if not self._net.net:
                add_remark(notes, f"taken as {scale}, since {notes['reason']}")
        if self._net.net:
            learned = self._net, outcomes(self._net, column)
        else:
            learned = learn_target(name, column, notes, scale, declared, settings.scores, settings.costs)
            if self.request.infer and column.kind == "text" and (scale == "ordinal" or "order" in notes):
                learned = replace(learned[0], top=top_of(learned[0].variable)), learned[1]
        if scale == "continuous":
            answers = continuous_variable(name, column, notes)
        else:
            answers = described(name, scale, column.kind, notes, levels_of(name, column.categories(), notes, scale))
        self._target_entry = self._entry(name, "target", answers).describing([answers])
        return learned

    def bins(self, name: str) -> Any:
        """A predictor's BinRule, or its edges."""
        given = self.roles.entries.get(name, UNSAID).bins
        return given if isinstance(given, tuple) else self.settings.bin_rule(given)

    def unbinned(self, name: str, column: Column) -> Variable | None:
        """The variable without its bins, if the column is continuous."""
        notes = self.notes[name]
        return continuous_variable(name, column, notes) if scale_of(column, notes) == "continuous" else None

    def predictor(self, name: str, column: Column, weights: Weights) -> Learned:
        notes, infer = self.notes[name], self.request.infer
        if (scale := scale_of(column, notes)) == "continuous":
            return learn_numbers(name, column, notes, self.bins(name) if self.request.is_for_growing else None, weights)
        column = column.categories()
        if notes.get("scale") == MULTIPLE:
            return learn_answers(name, column, notes)
        is_wanted = self._reader.declared[name] or (infer and name in self.roles.named)
        if column.kind == "text" and not is_wanted and (left_out := text_role(name, column, notes, weights, infer)):
            return left_out
        return learn_categories(
            name, column, notes, scale, weights, not self.settings.spss, self.request.is_for_growing
        )

    def reviewed(self, learned: Mapping[str, Learned], sampled: Mapping[str, Column], rows: int) -> dict[str, Learned]:
        """Without numeric ids and recodes of the target. `sampled` has the selected rows among `sampled_rows`."""
        roles, notes, learned = self.roles, self.notes, dict(learned)
        for name in learned:
            if name not in roles.named and not self._reader.declared[name]:
                learned[name] = number_role(name, sampled[name], notes[name], rows) or learned[name]
        usable = [name for name, result in learned.items() if not isinstance(result, LeftOut)]
        if (target := roles.jobs.get("target")) is None or len(usable) < 2:  # a lone predictor is the one meant
            return learned
        # A dictionary that was made for another target cannot have known.
        named = roles.named_in_call if roles.is_for_other_target else roles.named
        recodes = Recodes(target, sampled[target], notes[target])
        return learned | recodes.among({name: sampled[name] for name in usable if name not in named}, notes)

    def schema(
        self,
        target: Target,
        learned: Mapping[str, Learned],
        rows: int,
        rows_left_out: Mapping[str, int],
        is_weighted: bool,
        sampled: Frame | None = None,
        mean_weight: float = 1.0,
    ) -> Schema:
        """`sampled` has the raw cells of the `sampled_rows`, unless the columns have been `reviewed` already."""
        if sampled is not None and self.request.infer:
            learned = self.reviewed(learned, self._selected(sampled, learned), rows)
        roles, jobs = self.roles, self.roles.jobs
        results = {name: roles.left_out.get(name) or learned[name] for name in roles.columns}
        left_out = {name: result for name, result in results.items() if isinstance(result, LeftOut)}
        used = {name: list(result) for name, result in results.items() if not isinstance(result, LeftOut)}

        origin = self.outline.origin
        on_file = origin.file_notes() if origin else self.outline.notes.get(FILE, {})
        questions = origin.metadata.questions if origin else {}
        remarked = [*(jobs[role] for role in ("target", "weight") if role in jobs), *used]
        notes = {FILE: on_file, **{name: self.notes[name] for name in remarked}}
        return Schema(
            target,
            tuple(variable for variables in used.values() for variable in variables),
            tuple(roles.columns),
            rows,
            dict(rows_left_out),
            {name: result.reason for name, result in left_out.items()},
            jobs.get("weight") if is_weighted else None,
            jobs.get("frequency"),
            {name: tuple(said["remarks"]) for name, said in notes.items() if said.get("remarks")},
            jobs.get("strata"),
            jobs.get("cluster"),
            self._selection.base,
            mean_weight if is_weighted else 1.0,
            self.request.reading,
            self._entries(used, roles.left_out | left_out),
            questions={name: questions[name] for name in used if name in questions},
            has_target=target is not NO_TARGET,
        )

    def _selected(self, sampled: Frame, learned: Mapping[str, Learned]) -> dict[str, Column]:
        """The selected ones among raw sampled rows, as the values that their whole columns were read as."""
        columns = {
            name: sampled.column(name) if isinstance(result, LeftOut) else values_of(next(iter(result)), sampled)
            for name, result in learned.items()
        }
        if target := self._selection.target:
            columns[target.name] = values_of(target, sampled)
        kept = self._selection.cases(sampled).kept
        return {name: column if kept is None else column.take(kept) for name, column in columns.items()}

    def _entries(self, used: Mapping[str, list[Variable]], left_out: Mapping[str, LeftOut]) -> tuple[Entry, ...]:
        """A column that is not used has no levels here, so that a model holds none of its cells."""
        role_of: dict[str, Role] = {name: role for role, name in self.roles.jobs.items()}
        entries = []
        for name in self.outline.names:
            if role_of.get(name) == "target":
                entries.append(self._target_entry)
            elif name in role_of:
                is_files = role_of[name] == "weight" and self.roles.is_files_weight
                entry = self._entry(name, role_of[name], None, "the file is weighted by it" if is_files else "as given")
                entries.append(entry._replace(missing=missing_of(getattr(self._selection, role_of[name])) or None))
            elif name in used:
                entries.append(self._entry(name, "predictor", used[name][0]))
            else:
                reason, role = left_out.get(name) or LeftOut("it is not among the predictors that were asked for")
                entries.append(self._entry(name, role, reason=reason))
        return tuple(entries)

    def _entry(self, name: str, role: Role, variable: Variable | None = None, reason: str = "") -> Entry:
        notes = self.notes[name] if variable else self._reader.labels(name)
        if variable:
            order = (
                "it is an ordered category" if variable.scale == "ordinal" else f"it holds {KIND_NAMES[variable.kind]}"
            )
            reason = notes.get("reason") or order
        label, wording = notes.get("short_label") or notes.get("label") or name, notes.get("label")
        given, question = self.roles.entries.get(name, UNSAID), notes.get("question")
        labels = notes.get("value_labels")
        return Entry(name, role, None, label, None, None, given.bins, wording, question, reason, True, labels)
