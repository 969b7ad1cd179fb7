"""The words for what a tree measures: its question, net and base, and the rate, mean or score that it ranks by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chaid.dictionary.schema import Schema
from chaid.dictionary.target import Net
from chaid.dictionary.values import joined
from chaid.errors import counted
from chaid.presentation.formats import SCORE, Format
from chaid.targets import Response
from chaid.tree.tree import BaseTree
from chaid.tree.wording import EMPTY, abridged, isolated, plain_title, quoted

AFFIRMATIVE = ("yes", "y", "true", "1")
NPS = "Net Promoter Score"
LONGEST_HEADING, LONGEST_MENTION = 32, 100  # characters, in a column's heading and in a sentence
MOST_CLASSES = 8
QUESTION_MARKS = "?？؟"
LEAST_VARIATION = 0.4  # the standard deviation over the mean


@dataclass(frozen=True)
class Outcome:
    tree: BaseTree

    @cached_property
    def response(self) -> Response:
        return self.tree.response

    @cached_property
    def values(self) -> np.ndarray:
        """Each node's rate, mean or score."""
        return self.response.value(self.tree.sums)

    @property
    def overall(self) -> float:
        return float(self.values[0])

    @property
    def is_rate(self) -> bool:
        return self.response.name == "response"

    @property
    def is_nps(self) -> bool:
        return self._net is not None and self._net.is_nps

    @property
    def _net(self) -> Net | None:
        return self.tree.target.net

    @cached_property
    def format(self) -> Format:
        if self.is_nps:
            return SCORE
        if self.is_rate:
            return Format.for_rate(self.overall)
        return Format.for_size(self.tree.nodes[0].std or abs(self.overall))

    @cached_property
    def class_names(self) -> list[str]:
        return [isolated(abridged(name)) or EMPTY for name in self.tree.target.variable.category_names]

    @cached_property
    def main_classes(self) -> list[int]:
        """The positions of the focus and the largest others, as many as a table or a legend has room for."""
        largest = np.argsort(-self.tree.shares[0], kind="stable").tolist()
        return sorted(list(dict.fromkeys([self.response.focus or 0, *largest]))[:MOST_CLASSES])

    @property
    def title(self) -> str:
        """The target's short label."""
        return plain_title(self.tree.target.variable)

    @property
    def question(self) -> str:
        """The target's full wording."""
        return isolated(self.tree.target.variable.label or self.title)

    @cached_property
    def is_survey(self) -> bool:
        """Whether the target is an answer to a question."""
        return self._net is not None or _is_question(self.question)

    @cached_property
    def unit(self) -> str:
        """What one case is called."""
        predictors = self.tree.schema.predictors
        questions = sum(_is_question(variable.label or "") for variable in predictors)
        return "respondent" if self.is_survey or questions > len(predictors) / 2 else "case"

    @property
    def column_noun(self) -> str:
        return "question" if self.unit == "respondent" else "column"

    @cached_property
    def focus(self) -> str | None:
        """The class or the net's answers whose rate is given."""
        if self.response.focus is None or not self.is_rate:
            return None
        answers = self._net.answers if self._net else [self.class_names[self.response.focus]]
        return isolated(abridged(joined(list(map(isolated, answers)), "or"), LONGEST_MENTION))

    @cached_property
    def _is_event(self) -> bool:
        """Whether the column's own name says what is counted, as churn = Yes does."""
        is_yes = (self.focus or "").lower() in AFFIRMATIVE and len(self.class_names) <= 2
        return is_yes and len(self.title) <= LONGEST_HEADING and not self.title.endswith("?")

    @property
    def measure(self) -> str:
        return "score" if self.is_nps else "rate" if self.is_rate else "average"

    @cached_property
    def metric(self) -> str:
        """To follow "the": `rate of churn`, `share answering “Very good or Excellent”`, `average spend`."""
        if self.is_nps:
            return NPS
        subject = self._subject
        if not self.is_rate:
            return f"average {subject}" if subject[0] != "“" else f"average of {subject}"
        if self._is_event:
            return f"rate of {subject}" if " " not in subject else f"rate of “{self.title}”"
        return f"share answering “{self.focus}”" if self.is_survey else f"share with {subject} “{self.focus}”"

    @property
    def has_total(self) -> bool:
        """Whether a part of the total is worth stating. It is of spend, but not of a rating or a body mass index."""
        return self.is_rate or (not self.is_nps and self.tree.nodes[0].std >= LEAST_VARIATION * self.overall > 0)

    @property
    def whole(self) -> str:
        """What a segment holds a part of: `all churn`, `those who answer “Yes”`, `total spend`."""
        subject = self._subject
        if not self.is_rate:
            return f"total {subject}" if subject[0] != "“" else f"the total of {subject}"
        if self.is_survey:
            return f"those who answer “{self.focus}”"
        return f"all {subject}" if self._is_event and " " not in subject else f"the cases with {subject} “{self.focus}”"

    @property
    def _subject(self) -> str:
        """The target's short label inside a sentence."""
        subject = quoted(isolated(abridged(self.title, LONGEST_MENTION)))
        return subject.lower() if subject == self.title and subject[1:].islower() else subject

    @cached_property
    def heading(self) -> str:
        """For a column of these figures."""
        if self.is_nps:
            return "NPS"
        if self._is_event:
            return self.title
        focus = self.focus or ""
        if focus[:1].isalpha() and len(focus) <= LONGEST_HEADING and focus.lower() not in AFFIRMATIVE:
            return focus
        return self.measure.capitalize() if self._net is None else self._net.name

    @property
    def caption(self) -> str:
        """To follow a figure: `61% answer “Yes”`, `+12 Net Promoter Score`."""
        return f"answer “{self.focus}”" if self.is_rate and self.is_survey and not self._is_event else self.metric

    @property
    def net(self) -> str:
        """What is counted, where that is not simply one class or the mean."""
        if self.is_nps:
            return f"{NPS}, the percentage of promoters less that of detractors"
        return "" if self._net is None else isolated(self._net.text)

    def base(self, cases: int | None = None, schema: Schema | None = None) -> str:
        """`5,350 respondents who answered (Sex: Female), weighted`. By default, of the rows that grew the tree."""
        schema = schema or self.tree.schema
        text = counted(self.tree.nodes[0].n if cases is None else cases, self.unit)
        if any("target" in reason for reason in schema.rows_left_out):
            text += " who answered" if self.is_survey else " with a known outcome"
        return (
            text + (f" ({isolated(schema.base.text)})" if schema.base.text else "") + ", weighted" * bool(schema.weight)
        )

    @property
    def needs_stating(self) -> bool:
        """Whether the target's name leaves the question, the net or the base unsaid."""
        return bool(self.tree.target.variable.label or self.net or self.tree.schema.base.text)

    def definitions(self) -> list[tuple[str, str]]:
        """What every output states: the question, the net and the base."""
        net = self.net.removeprefix("Net: ")  # a net of chosen answers has no other name
        rows = [("Question" if self.is_survey else "Target", self.question), ("Net", net)]
        return [(name, text) for name, text in (*rows, ("Base", self.base())) if text]


def _is_question(wording: str) -> bool:
    return any(mark in wording for mark in QUESTION_MARKS)


def heading_lines(tree: BaseTree) -> list[str]:
    """`Question: ...`, `Net: ...` and `Base: ...`."""
    return [f"{name}: {text}" for name, text in Outcome(tree).definitions()]
