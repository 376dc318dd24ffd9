"""Parses `!$omp` and `!dir$` lines into the directives that C has too.

Fortran's words are respelt as C's on the way: `do` as `for`, and `.and.` as `&&`. What only Fortran
has is added here: the ends of constructs, `workshare`, and the directives that declare.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from simphi.frontend.directives import parser, tables
from simphi.frontend.directives.directive import Clause, Directive
from simphi.frontend.fortran.parsing.lines import Line
from simphi.frontend.fortran.parsing.trees import Converter, split
from simphi.frontend.fortran.problems import unsupported
from simphi.frontend.fortran.scopes import DirectiveMark, Scope
from simphi.frontend.fortran.syntax import Name, Node
from simphi.frontend.lowering.problems import Problems, bad_pragma
from simphi.frontend.lowering.values import LINKED, ON_CARDS, THREAD_LOCAL

VECTOR = "vector"  # the attribute of a SIMD-enabled procedure

_TOKEN = re.compile(r"\.[a-z]+\.|[\d.]+[ed][-+]\d\w*|\w+|'\d+'|[=/<>]=|\*\*|//|\S")
_REDUCTIONS = {".and.": "&&", ".or.": "||", ".eqv.": "==", ".neqv.": "^", ".xor.": "^"}
_REDUCTIONS |= {"iand": "&", "ior": "|", "ieor": "^"}
_JOINED = re.compile(r"\b(end|parallel)(?=do\b|parallel|s[ei]|workshare|master|critical|target)")
_BLOCKS = {"parallel", "sections", "single", "workshare", "master", "critical", "ordered", "task"}
_BLOCKS |= {"taskgroup", "target", "data", "teams"}
_HARMLESS = re.compile(
    r"(no|force)?inline|loop ?count|distribute ?point|(no)?(parallel|fusion|optimize)|message"
)
_HARMLESS_ATTRIBUTES = {"inline", "forceinline", "optimization_parameter", "dllexport", "dllimport"}
_MARKS = {"offload": ON_CARDS, "fastmem": "fastmem", "noinline": "noinline", "vector": VECTOR}


class _Word(NamedTuple):
    text: str


class End(NamedTuple):
    """The directive that ends a construct."""

    words: tuple[str, ...]
    clauses: list[Clause]


def holds_block(node: Directive) -> bool:
    """Whether an `end` directive closes it, and not the end of the next statement."""
    if node.words == ("omp", "atomic"):
        return bool(node.get("capture"))
    is_begun = node.words[0] == "offload" and node.get("begin")
    return bool(is_begun) or (node.words[-1] in _BLOCKS and not tables.stands_alone(node))


class DirectiveReader:
    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self.is_for_cards = False  # between `options /offload_attribute_target=mic` and its end

    def read(self, line: Line, scope: Scope) -> Directive | End | None:
        """What declares goes into the scope."""
        text = _JOINED.sub(r"\1 ", line.text)
        if line.sentinel == "omp":
            return self._openmp(text, line, scope)
        text = re.sub(r"^omp offload\b", "offload", text)
        if found := re.match(r"(end )?options\b(.*offload_attribute_target ?= ?mic)?", text):
            self.is_for_cards = bool(found[2])
        elif text.startswith("attributes"):
            self._attributes(text.removeprefix("attributes"), line, scope)
        elif text == "end offload":
            return End(("offload",), [])
        elif re.match(r"(if|define|real ?:|integer ?:)\b", text):
            raise unsupported(f"!dir$ {text.split()[0]}")
        elif found := re.match(r"(assume_aligned|assume)\b(.*)", text):
            trees, pairs = Converter(line.strings), (split(x, ":") for x in split(found[2]))
            clauses = [Clause("", items=[*map(trees.expression, pair)]) for pair in pairs]
            return Directive((found[1],), clauses, line.position)
        elif not _HARMLESS.match(text):
            return self._intel(text, line)
        return None

    def _intel(self, text: str, line: Line) -> Directive | None:
        text, is_block = re.subn(r"^offload begin\b", "offload", text)
        text = re.sub(r"^(ivdep) ?:.*", r"\1", re.sub(r"^unroll ?= ?", "unroll ", text))
        text = re.sub(r"^nosimd$", "novector", text)
        text = re.sub(r"^(vector .*temporal) ?\(.*\)", r"\1", text)
        if not (node := _parsed(_TOKEN.findall(text), line)) or node.words[0].startswith("__"):
            message = f"The directive '{text.split()[0][:40]}' is unknown, and is ignored."
            self._problems.say("warning", "unknown-pragma", line.position, message)
            return None
        node.clauses += [Clause("begin")] * is_block
        return node

    def _attributes(self, text: str, line: Line, scope: Scope) -> None:
        options, colons, names = text.partition("::")
        if not colons:
            raise bad_pragma("Write attributes as in `!dir$ attributes offload:mic :: name`.")
        for word, _, value in (x.strip().partition(":") for x in split(options)):
            word, value = word.strip(), value.strip()
            if word == "align" and not (value.isdigit() and int(value).bit_count() == 1):
                raise bad_pragma("align takes a power of two, as in `align:64`.")
            if word == VECTOR:
                scope.vector_clauses += _TOKEN.findall(re.sub(r"^\((.*)\)$", r"\1", value))
            if word in (*_MARKS, "align"):
                align = int(value) if word == "align" else 0
                own = (x.replace(" ", "") for x in names.split(","))
                scope.marks += (
                    DirectiveMark(x, _MARKS.get(word, word), line.position, align) for x in own
                )
            elif word not in _HARMLESS_ATTRIBUTES:
                message = f"The attribute '{word[:40]}' is unknown, and is ignored."
                self._problems.say("warning", "unknown-pragma", line.position, message)

    def _openmp(self, text: str, line: Line, scope: Scope) -> Directive | End | None:
        if found := re.match(r"(threadprivate|declare target|declare simd)\b(.*)", text):
            _declare(found[1], found[2].strip(), line, scope)
            return None
        if text.startswith("declare reduction"):
            raise unsupported("!$omp declare reduction")
        words = _TOKEN.findall(text)
        if is_end := words[0] == "end":
            del words[0]
        if not words:
            raise bad_pragma("Say which construct ends, as in `!$omp end parallel`.")
        opening = words.index("(") - 1 if "(" in words else len(words)
        if "for" in words[:opening]:
            raise bad_pragma("`for` is C's word. Write `do`, as in `!$omp parallel do`.")
        words[:opening] = ("for" if word == "do" else word for word in words[:opening])
        if is_workshare := "workshare" in words[:2]:  # it is parsed as `single`, or as `parallel`
            place = words.index("workshare")
            if place == 0 and words[1:] not in ([], ["nowait"]):
                raise bad_pragma("!$omp workshare takes no clause but a nowait at its end.")
            words[place : place + 1] = ["single"] * (place == 0)
        node = _parsed(["omp", *words], line)
        assert node
        if is_workshare:
            node.words = (*node.words[: 1 + place], "workshare")
        return End(node.words, node.clauses) if is_end else node


def _declare(word: str, rest: str, line: Line, scope: Scope) -> None:
    if word == "declare simd":
        scope.vector_clauses += _TOKEN.findall(re.sub(r"^\( ?\w+ ?\)", "", rest))
        scope.marks.append(DirectiveMark(scope.name, VECTOR, line.position))
        return
    attribute = THREAD_LOCAL if word == "threadprivate" else ON_CARDS
    for clause, names in re.findall(r"(\w*) ?\(([^()]*)\)", rest) or [("", scope.name)]:
        for name in names.replace(" ", "").split(","):
            scope.marks.append(DirectiveMark(name, attribute, line.position))
            scope.marks += [DirectiveMark(name, LINKED, line.position)] * (clause == "link")


def _parsed(words: list[str], line: Line) -> Directive | None:
    for place in range(2, len(words)):
        if words[place - 2 : place] == ["reduction", "("]:
            words[place] = _REDUCTIONS.get(words[place], words[place])
    trees = Converter(line.strings)
    if re.search(r"\w ?\[", line.text):
        raise bad_pragma("Write a section as Fortran does, with its first and last index: a(1:n).")

    def expression(tokens: Sequence[_Word]) -> Node:
        text = " ".join(token.text for token in tokens)
        is_block = re.fullmatch(r"/ \w+ /", text)
        return Name(text.replace(" ", "")) if is_block else trees.expression(text)

    node = parser.parse([_Word(word) for word in words], line.position)
    return node and node.mapped(expression)
