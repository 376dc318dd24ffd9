"""Puts statements together into blocks and constructs, by descending through the lines.

A wrong statement is reported and left out, but a construct that does not end where it should stops
the reading.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from simphi.diagnostics import InputError, Position
from simphi.frontend.directives import tables
from simphi.frontend.directives.directive import Directive
from simphi.frontend.fortran import syntax
from simphi.frontend.fortran.parsing import actions
from simphi.frontend.fortran.parsing.directives import DirectiveReader, End, holds_block
from simphi.frontend.fortran.parsing.lines import Line
from simphi.frontend.fortran.parsing.specifications import Specifications
from simphi.frontend.fortran.parsing.trees import (
    Converter,
    listed,
    parsed,
    skeleton,
    split,
    syntax_error,
)
from simphi.frontend.fortran.problems import unsupported
from simphi.frontend.fortran.scopes import DirectiveMark, Scope
from simphi.frontend.fortran.syntax import Arm, Block, Item, Label, Statement
from simphi.frontend.lowering.problems import Problems, SourceError
from simphi.frontend.lowering.values import ON_CARDS

UNIT_END = r"end ?(?:(?:program|module|subroutine|function|block ?data) ?\w*)?$"
_ENDS = rf"{UNIT_END}|contains$|else|case\b|case ?(\(|default)"
_ENDS += "|end ?(if|do|select|where|forall|block|associate)"
_OUTER_ENDS = "end ?(if|select)"  # whose labels count as following their constructs
_ALONE = ("assume", "assume_aligned")


class Blocks(ABC):
    def __init__(self, lines: Iterable[Line], file: str, problems: Problems) -> None:
        self._lines, self._place, self._problems = list(lines), 0, problems
        self._file, self._directives = file, DirectiveReader(problems)
        self._outside = self._scope = Scope("file", "", Position(file, 1))
        self._terminal: int | None = None  # the label that has just ended a loop
        self._end: End | None = None  # that has been read, and is not yet matched

    @property
    def _line(self) -> Line:
        if self._place < len(self._lines):
            return self._lines[self._place]
        return Line("", self._lines[-1].position if self._lines else self._outside.position)

    def _matches(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        line = self._line
        is_other = line.sentinel or actions.is_assignment(line.text)
        return None if is_other else re.match(pattern, skeleton(line.text))

    @contextmanager
    def _taking(self) -> Iterator[Line]:
        """An error inside is reported at the line, and the reading goes on."""
        line, self._place = self._line, self._place + 1
        try:
            yield line
        except SourceError as error:
            self._problems.add(error, line.position)

    def _unended(self, start: Position, what: str) -> InputError:
        is_over = self._place >= len(self._lines)
        before = "the end of the file" if is_over else f"line {self._line.position.line}"
        return self._problems.stop("syntax", start, f"This needs its `{what}` before {before}.")

    def _expect(self, pattern: str, start: Position, what: str) -> None:
        if not self._matches(pattern) or self._end:
            raise self._unended(start, what)
        self._place += 1

    @abstractmethod
    def _definition(self) -> bool:
        """Reads an interface or a derived type, and says whether one begins here."""

    # Statements

    def _block(self, terminal: int | None = None) -> list[Item]:
        """Up to a line that ends a construct, or through the statement labelled `terminal`."""
        items: list[Item] = []
        while self._place < len(self._lines) and not self._end:
            label = self._line.label
            if self._matches(_ENDS):
                if label and not self._matches(_OUTER_ENDS):
                    items.append(Label(label, position=self._line.position))
                break
            items += self._item()
            if terminal and self._terminal == terminal:
                break
        return items

    def _item(self) -> list[Item]:
        """The next statement with its label, or nothing for a declaration."""
        line = self._line
        if line.sentinel:
            return self._directive()
        if line.format is not None and line.label:
            self._scope.unit.formats[line.label], self._place = line.format, self._place + 1
            return []
        self._terminal = line.label
        statement = self._statement()
        for part in syntax.walk(statement) if statement and not self._is_construct(line) else ():
            if isinstance(part, Statement):
                part.position = line.position
        labels: list[Item] = [Label(line.label, position=line.position)] if line.label else []
        if not statement:
            return []
        last = self._lines[self._place - 1]
        if last is not line and last.label and isinstance(statement, syntax.Branch | syntax.Select):
            return [*labels, statement, Label(last.label, position=last.position)]
        return [*labels, statement]

    def _is_construct(self, line: Line) -> bool:
        return self._lines[self._place - 1] is not line

    def _statement(self) -> Statement | None:
        line = self._line
        constructs: dict[str, Callable[[], Statement | None]] = {
            r"if ?\( *\) ?then$": self._if,
            r"do(\b|\d|while|concurrent|\w+ ?=)": self._do,
            r"select ?case": self._select,
            r"where ?\( *\)$": self._where,
            r"forall ?\( *\)$": self._forall,
            r"block$": lambda: self._inner_block("block"),
            r"associate ?\(": self._associate,
        }
        for pattern, parse in constructs.items():
            if self._matches(pattern):
                if statement := parse():
                    statement.position = line.position
                return statement
        if self._definition():
            return None
        if self._matches(r"(program|module|subroutine|function) \w"):
            raise self._unended(self._scope.position, f"end {self._scope.kind}")
        with self._taking():
            known = set(self._scope.entities) if self._directives.is_for_cards else None
            if actions.is_assignment(line.text) or not Specifications(self._scope, line).enter():
                return actions.action(line.text, Converter(line.strings))
            for name in self._scope.entities.keys() - known if known is not None else ():
                self._scope.marks.append(DirectiveMark(name, ON_CARDS, line.position))
        return None

    def _arms(self, pattern: str, tests: Callable[[Line], tuple[syntax.Node, ...]]) -> list[Arm]:
        """The one that begins at this line, and those that begin with the pattern."""
        arms: list[Arm] = []
        while not arms or (self._matches(pattern) and not self._end):
            arms.append(arm := Arm((), [], position=self._line.position))
            with self._taking() as line:
                arm.tests = tests(line)
            arm.body = self._block()
        return arms

    def _if(self) -> Statement:
        line = self._line
        arms = self._arms(r"else(?! ?where)", _condition)
        self._expect(r"end ?if", line.position, "end if")
        return syntax.Branch(arms, line.name)

    def _where(self) -> Statement:
        start, arms = self._line.position, self._arms(r"else ?where", _condition)
        self._expect(r"end ?where", start, "end where")
        return syntax.Where(arms)

    def _select(self) -> Statement:
        def tests(line: Line) -> tuple[syntax.Node, ...]:
            if line.text.startswith("select"):
                return _condition(line)
            values = parsed("Case_Stmt", line.text).items[0].items[0]
            return Converter(line.strings).nodes(values)

        line = self._line
        first, *arms = self._arms("case", tests)
        self._expect(r"end ?select", line.position, "end select")
        return syntax.Select((*first.tests, syntax.STAR)[0], arms, line.name)

    def _forall(self) -> Statement:
        loop = syntax.Forall((), None, [])
        with self._taking() as line:
            header = parsed("Forall_Construct_Stmt", line.text).items[1]
            loop.ranges, loop.mask = actions.forall_header(header, Converter(line.strings))
        loop.body = self._block()
        self._expect(r"end ?forall", line.position, "end forall")
        return loop

    def _do(self) -> Statement:
        found = re.fullmatch(r"do ?(\d{0,5}) ?,?(.*)", self._line.text)
        assert found
        loop: syntax.Do | syntax.Forall = syntax.Do(None, None, [])
        with self._taking() as line:
            loop = _loop(re.sub(r"\( ?integer.*::", "(", found[2]), Converter(line.strings))
        terminal, self._terminal = int(found[1]) if found[1] else None, None
        loop.name, loop.body = line.name, self._block(terminal)
        if not terminal or self._terminal != terminal:
            if terminal and self._line.label != terminal:
                raise self._unended(line.position, f"{terminal} continue")
            self._expect(r"end ?do", line.position, "end do")
            self._terminal = terminal
        return loop

    def _associate(self) -> Statement:
        selectors = {}
        with self._taking() as line:
            for item in listed(parsed("Associate_Stmt", line.text).items[1]):
                selectors[str(item.items[0])] = Converter(line.strings).node(item.items[2])
        self._place -= 1
        block = self._inner_block("associate")
        for name in selectors:
            block.scope.entity(name, line.position).attributes.add("associate")
        return syntax.Associate(selectors, block)

    def _inner_block(self, word: str) -> Block:
        line, outer = self._line, self._scope
        self._scope = Scope("block", outer.name, line.position, outer, self._file)
        self._place += 1
        outer.blocks.append(self._scope)
        self._scope.body = self._block()
        block, self._scope = Block(self._scope.body, self._scope, line.name), outer
        self._expect(f"end ?{word}", line.position, f"end {word}")
        return block

    # Directives

    def _directive(self) -> list[Item]:
        node = None
        with self._taking() as line:
            node = self._directives.read(line, self._scope)
        if isinstance(node, End):
            is_due = holds_block(Directive(node.words, [], line.position))
            self._end = node if is_due or node.words[-1] in ("offload", "atomic") else None
            return []
        if not node or tables.stands_alone(node) or node.words[-1] in (*_ALONE, "section"):
            return [node] if node else []
        if holds_block(node):
            node.statement = Block(self._block(), position=node.position)
            if not (self._end and self._end.words == node.words):
                raise self._unended(node.position, _closing(node))
            node.clauses += self._end.clauses
            self._end = None
            return [node]
        items: list[Item] = []
        while not (items or self._end or self._matches(_ENDS)) and self._place < len(self._lines):
            items = self._item()
        node.statement = items.pop() if items else None
        self._optional_end(node)
        return [*items, node]

    def _optional_end(self, node: Directive) -> None:
        """That of a loop's construct, which may have a `nowait`."""
        line = self._line
        if line.sentinel == "omp" and line.text.startswith("end") and node.words[0] == "omp":
            with self._taking():
                end = self._directives.read(line, self._scope)
                if isinstance(end, End) and end.words == node.words:
                    node.clauses += end.clauses
                else:
                    self._place -= 1


def _loop(control: str, trees: Converter) -> syntax.Do | syntax.Forall:
    """The bounds are parsed one by one, since fparser takes no real ones."""
    if not control:
        return syntax.Do(None, None, [])
    if counted := re.fullmatch(r"([a-z][\w ]*)=(.*)", control):
        if len(bounds := split(counted[2])) not in (2, 3):
            raise syntax_error(f"do {control}")
        counter = counted[1].replace(" ", "")
        return syntax.Do(trees.range(counter, *(parsed("Expr", x) for x in bounds)), None, [])
    if locality := re.match(r"concurrent.*\) ?(local\w*|shared|default|reduce) ?\(", control):
        raise unsupported(f"`{locality[1]}` on a `do concurrent`")
    condition, _, _, header = parsed("Loop_Control", control).items
    if header:
        return syntax.Forall(*actions.forall_header(header, trees), [], True)
    return syntax.Do(None, trees.optional(condition), [])


def _closing(node: Directive) -> str:
    words = " ".join(x for x in node.words if x != "omp")
    return f"{'!$omp' if node.words[0] == 'omp' else '!dir$'} end {words}"


def _condition(line: Line) -> tuple[syntax.Node, ...]:
    if "(" not in line.text:
        return ()
    return (Converter(line.strings).expression(actions.heading(line.text)[0]),)
