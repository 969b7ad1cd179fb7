"""What a survey's wording means: functions of names, labels and answers, which know nothing of columns or rows.

`inference/` calls them for whatever the user has not declared. The words that they know are in languages/.
"""

from chaid.dictionary.survey.answer_lists import AnswerList, find_answer_list, separators_in
from chaid.dictionary.survey.labels import distinct_labels, questions, short_labels
from chaid.dictionary.survey.non_answers import is_non_answer
from chaid.dictionary.survey.order import Order, find_non_answers, find_order, non_answer_codes, stray_answers
from chaid.dictionary.survey.tick_boxes import TickBox, find_tick_box

__all__ = [
    "AnswerList",
    "Order",
    "TickBox",
    "distinct_labels",
    "find_answer_list",
    "find_non_answers",
    "find_order",
    "find_tick_box",
    "is_non_answer",
    "non_answer_codes",
    "questions",
    "separators_in",
    "short_labels",
    "stray_answers",
]
