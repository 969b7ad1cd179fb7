"""The typing tool: one sheet takes a respondent's answers, and formulas on another walk them down the tree."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from chaid.dictionary.variable import Variable
from chaid.errors import DataError
from chaid.presentation.diagram import palette
from chaid.presentation.formats import PERCENT
from chaid.presentation.nodes import TreeDescription
from chaid.reports.workbook.answers import INVALID, choices, code_formula, key_formula
from chaid.reports.workbook.cells import BODY, HEADER, MAX_ROWS, NOTE, TITLE, Sheet, height_for
from chaid.tree.names import SEPARATOR
from chaid.tree.tree import BaseTree
from chaid.tree.wording import capitalised

TOOL, RULES = "Typing tool", "Typing rules"
WIDTHS = (42, 34, 56)  # characters
INSTRUCTIONS = (
    "Pick or type a respondent's answers in the yellow cells, and the segment follows. "
    "Only the questions marked as needed count. An empty cell is a missing answer."
)
NEEDED, NOT_NEEDED = "Needed", "Not needed for this respondent"
BLANK = "Needed: while it is empty, it counts as missing"
UNSEEN = "Needed: not a known answer, so it follows the largest branch"
KINDS = {"number": "a number", "date": "a date", "duration": "a duration"}
NUMBER_FORMATS = {"date": "yyyy-mm-dd", "duration": "[h]:mm:ss"}


class _Column:
    """A column of the rules sheet, filled from the top."""

    def __init__(self, sheet: Sheet, at: int, heading: str) -> None:
        self.sheet, self.at, self.used = sheet, at, 0
        sheet.put(0, at, heading, **HEADER)

    def store(self, values: Sequence[Any], **look: Any) -> str:
        """Add the values, and give their range."""
        if self.used + len(values) >= MAX_ROWS:
            raise DataError("The tree has too many splits and categories for an Excel sheet. Grow it less deep.")
        for row, value in enumerate(values, self.used + 1):
            self.sheet.put(row, self.at, value, **look)
        self.used += len(values)
        return self._range(len(values))

    def compute(self, formula: str, result: Any) -> str:
        """Add a formula, and give its cell."""
        self.used += 1
        self.sheet.formula(self.used, self.at, formula, result)
        return self._range(1)

    @property
    def whole(self) -> str:
        return self._range(self.used)

    def _range(self, last: int) -> str:
        return f"'{RULES}'!{xl_range_abs(self.used - last + 1, self.at, self.used, self.at)}"


class TypingTool:
    """Both sheets. The one with the formulas is hidden."""

    def __init__(self, tool: Sheet, rules: Sheet, about: TreeDescription) -> None:
        self.tool, self.rules, self.tree = tool, rules, about.tree
        self.columns: dict[str, _Column] = {}
        self.variables = self.tree.routes.variables
        self.results = _results(about)
        self.first_question = len(self.results) + 5
        self.path = _path_of_no_answers(self.tree)

    def write(self) -> None:
        for at, width in enumerate(WIDTHS):
            self.tool.raw.set_column(at, at, width)
        self.tool.put(0, 0, "Typing tool", **TITLE)
        self.tool.paragraph(1, range(3), INSTRUCTIONS, sum(WIDTHS), **NOTE)
        questions: dict[str, list[Variable]] = {}  # a column has several if it lists answers, or was split by hand
        for variable in self.variables:
            questions.setdefault(variable.column, []).append(variable)
        rows = {name: row for row, name in enumerate(questions, self.first_question)}
        codes = {variable: self._code(variable, rows[variable.column]) for variable in self.variables}
        leaf = self._walk()
        self._write_results(leaf)
        for at, heading in enumerate(("Question", "Answer", "Is it needed?") if questions else ()):
            self.tool.put(self.first_question - 1, at, heading, **HEADER)
        for name, variables in questions.items():
            self._write_question(rows[name], variables)
            self._write_status(rows[name], variables, codes[variables[0]])
        self.tool.raw.set_selection(self.first_question, 1, self.first_question, 1)
        self.rules.raw.set_column(0, len(self.columns), 16)
        self.rules.raw.set_row(0, 48)
        self.rules.raw.freeze_panes(1, 0)
        self.rules.raw.hide()

    def _column(self, heading: str) -> _Column:
        if heading not in self.columns:
            self.columns[heading] = _Column(self.rules, len(self.columns), heading)
        return self.columns[heading]

    def _code(self, variable: Variable, row: int) -> str:
        self._column("Variable").store([variable.name])
        answer = f"'{TOOL}'!{xl_rowcol_to_cell(row, 1, True, True)}"
        key = self._column("Its answer in lower case").compute(key_formula(answer), "")
        formula = code_formula(variable, answer, key, lambda heading, values: self._column(heading).store(values))
        return self._column("Its answer's code").compute(formula, variable.map.blank)

    def _walk(self) -> str:
        """A row for each step down the tree. Gives the cell of the leaf, which is `INVALID` if an answer is."""
        steps = self._column("Step: node")
        node = steps.store([0])
        if not self.variables:
            return node
        numbers = {variable: number for number, variable in enumerate(self.variables, 1)}
        asked, starts = [0] * len(self.tree.nodes), [0] * len(self.tree.nodes)
        asking, routes = self._column("Step: variable"), self._column("Next node, by node and code")
        for fork in self.tree.routes.forks:
            asked[fork.node], starts[fork.node] = numbers[fork.variable], routes.used + 1
            routes.store(fork.children)
        variable_of, start_of = self._column("Node: variable").store(asked), self._column("Node: start").store(starts)
        codes = self._column("Its answer's code").whole
        for depth in range(self.tree.depth):
            here, there = (self.path[min(step, len(self.path) - 1)] for step in (depth, depth + 1))
            variable = asking.compute(f"=IF({node}<0,0,INDEX({variable_of},{node}+1))", asked[here])
            code = f"INDEX({codes},{variable})"
            following = f"INDEX({routes.whole},INDEX({start_of},{node}+1)+{code})"
            node = steps.compute(f"=IF({variable}=0,{node},IF({code}<0,{INVALID},{following}))", there)
        return node

    def _write_results(self, leaf: str) -> None:
        for row, (label, values, pattern) in enumerate(self.results, 3):
            is_name = row == 3
            panel = {"bg_color": palette.tint(palette.ACCENT, 0.1), "valign": "top", "text_wrap": True}
            look = {
                **panel,
                "align": "left",
                "num_format": pattern,
                "bold": is_name,
                "font_size": 13 if is_name else 11,
            }
            self.tool.put(row, 0, label, **panel, bold=True)
            self.tool.raw.merge_range(row, 1, row, 2, "", self.tool.format(**look))
            table = self._column(f"Node: {label}").store(values, num_format=pattern)
            instead = "Correct the answer that is marked below" if is_name else ""
            formula = f'=IF({leaf}<0,"{instead}",INDEX({table},{leaf}+1))'
            self.tool.formula(row, 1, formula, values[self.path[-1]], **look)
            texts = [value for value in values if isinstance(value, str)]
            room = sum(WIDTHS[1:]) * (0.75 if is_name else 1)
            height = max([height_for(label, WIDTHS[0]), *(height_for(text, room) for text in texts)])
            self.tool.raw.set_row(row, min(height * (1.25 if is_name else 1), 80))

    def _write_question(self, row: int, variables: list[Variable]) -> None:
        variable = variables[0]
        title = variable.title
        if variable.tick:
            title = f"{variable.question or variable.column} (all that apply, with “{variable.tick.mark}” between)"
        self.tool.put(row, 0, title, **BODY, text_wrap=True)
        self.tool.raw.set_row(row, height_for(title, WIDTHS[0]))
        pattern = "@" if variable.edges is None else NUMBER_FORMATS.get(variable.kind, "General")
        box = {"bg_color": "#FFF8DC", "border": 1, "border_color": palette.LINE, "align": "left", "valign": "top"}
        self.tool.put(row, 1, None, **box, num_format=pattern, shrink=True)
        if listed := [answer for each in variables if each.tick or each is variable for answer in choices(each)]:
            source = self._column("Drop-down lists").store(listed, num_format=pattern)
            message = "The tree has not seen this answer. Use it all the same?"
            rule: dict[str, Any] = {
                "validate": "list",
                "source": f"={source}",
                "error_type": "warning",
                "error_message": message,
            }
            rule["show_error"] = not variable.tick
        else:
            prompt = f"Type {KINDS[variable.kind]}, or leave it empty."
            rule = {"validate": "custom", "value": f"=ISNUMBER(B{row + 1})", "error_type": "warning"}
            rule |= {"input_message": prompt, "error_message": prompt}
        self.tool.raw.data_validation(row, 1, row, 1, rule)

    def _write_status(self, row: int, variables: list[Variable], code: str) -> None:
        first, asking = variables[0], self._column("Step: variable").whole
        uses = "+".join(f"COUNTIF({asking},{self.variables.index(variable) + 1})" for variable in variables)
        wrong = f"Type {KINDS.get(first.kind, 'a known answer')}"
        status = f'IF({code}={INVALID},"{wrong}",IF({code}={first.unseen},"{UNSEEN}","{NEEDED}"))'
        blank = BLANK if first.map.blank == first.missing else NEEDED
        formula = f'=IF({uses}=0,"{NOT_NEEDED}",IF(LEN(B{row + 1})=0,"{blank}",{status}))'
        splits = (self.tree.nodes[step].split for step in self.path)
        is_asked = any(split and split.variable in variables for split in splits)
        self.tool.formula(row, 2, formula, blank if is_asked else NOT_NEEDED, **BODY, **NOTE, align="left", indent=1)
        needs_work = f'=AND(C{row + 1}<>"{NEEDED}",C{row + 1}<>"{NOT_NEEDED}")'
        alert = self.tool.book.add_format({"font_color": palette.CAUTION})
        self.tool.raw.conditional_format(row, 2, row, 2, {"type": "formula", "criteria": needs_work, "format": alert})


def _results(about: TreeDescription) -> list[tuple[str, list[Any], str]]:
    """What is shown of a segment: a label, a value for every node, and a number format."""
    nodes, outcome = about.nodes, about.outcome
    results: list[tuple[str, list[Any], str]] = [
        ("Segment", [node.segment and node.segment.name for node in nodes], "General"),
        ("Segment number", [node.segment and node.segment.number for node in nodes], "0"),
        ("Node", [node.number for node in nodes], "0"),
        ("Rule", [node.segment and SEPARATOR.join(node.definition(8)) for node in nodes], "General"),
    ]
    if not outcome.is_rate:
        return [*results, (capitalised(outcome.metric), outcome.values.tolist(), outcome.format.excel)]
    results.append((f"Predicted: {outcome.title}", [node.prediction for node in nodes], "General"))
    for at in outcome.main_classes:
        results.append((f"Share: {outcome.class_names[at]}", about.tree.shares[:, at].tolist(), PERCENT.excel))
    return results


def _path_of_no_answers(tree: BaseTree) -> list[int]:
    """The way down with every answer empty, which is how the workbook is saved."""
    forks, path = {fork.node: fork for fork in tree.routes.forks}, [0]
    while fork := forks.get(path[-1]):
        path.append(fork.children[fork.variable.map.blank])
    return path
