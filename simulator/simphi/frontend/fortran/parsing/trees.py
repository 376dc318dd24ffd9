"""Has fparser parse a statement or a part of one, and turns its expressions into simphi's."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from fparser.two import Fortran2003, Fortran2008
from fparser.two.parser import ParserFactory
from fparser.two.symbol_table import SYMBOL_TABLES
from fparser.two.utils import BinaryOpBase, FparserException, SequenceBase, UnaryOpBase, walk

from simphi.frontend.fortran.problems import unsupported
from simphi.frontend.fortran.syntax import (
    COLON,
    STAR,
    Constructor,
    ImpliedDo,
    Keyword,
    Literal,
    Member,
    Name,
    Node,
    Operation,
    Range,
    Reference,
    Triplet,
    TypeSpec,
    integer_literal,
)
from simphi.frontend.lowering.problems import SourceError

Tree = Any  # a node of fparser's

_DEEPEST = 40  # parentheses
_MOST_OPERATORS = 1_000
_LAYER = 2  # levels of parentheses
_INNER_PART = re.compile(r"(?<![\w%])(?<!% )[a-z]\w*(?: ?(?:\(@*\)|% ?\w+))+|\[@+\]")
_SECOND_SIGN = re.compile(r"(?<=[-+*/])(?<!\(/)\s*([-+])")
_PRIMARY = r"\s*(?:[\d.]+[ed][-+]\w+|\d+\.(?![a-z]+\.)|\.\d|[\w%]|\( *\))+"
_POWER = re.compile(rf"{_PRIMARY}(?:\s*\*\*{_PRIMARY})*")
_OPERATORS = {".eq.": "==", ".ne.": "/=", ".lt.": "<", ".le.": "<=", ".gt.": ">", ".ge.": ">="}
_OPERATORS |= {".xor.": ".neqv."}
_LITERALS = {"Int": "integer", "Real": "real", "Logical": "logical", "Char": "character"}
_CALLS = ("Part_Ref", "Function_Reference", "Intrinsic_Function_Reference", "Structure_Constructor")
_RANGES = {"Subscript_Triplet", "Substring_Range", "Case_Value_Range", "Allocate_Shape_Spec"}
_RANGES |= {"Explicit_Shape_Spec", "Assumed_Shape_Spec", "Deferred_Shape_Spec"}
_RANGES |= {"Bounds_Spec", "Bounds_Remapping"}


@cache
def _prepare() -> None:
    """With an unknown module in use, fparser lets any name be an array's, an intrinsic's too."""
    ParserFactory().create(std="f2008")
    SYMBOL_TABLES.enter_scope("simphi")
    SYMBOL_TABLES.current_scope.add_use_symbols("any")


def parsed(rule: str, text: str) -> Tree:
    """`rule` is one of the standard's. As compilers do, it takes `x**-2` and blanks in names."""
    _prepare()
    if _depth(text) > _DEEPEST:
        raise SourceError(f"Parentheses may be {_DEEPEST} deep.", "source-limit")
    if max(len(re.findall(r"[-+*/]|\.[a-z]+\.", x)) for x in text.split(",")) > _MOST_OPERATORS:
        raise SourceError(f"An expression may have {_MOST_OPERATORS:,} operators.", "source-limit")
    if _depth(text) <= _LAYER + 2 or rule == "Data_Stmt":
        return _at_once(rule, text)
    return _in_layers(rule, text)


def _in_layers(rule: str, text: str) -> Tree:
    """fparser's time is exponential in the depth, so inner parts are parsed by themselves."""
    parts, outline = {}, skeleton(text, _LAYER, "@")
    for found in reversed(list(_INNER_PART.finditer(outline))):
        start, end = found.span()
        if "@" in found[0] and "::" not in outline[end : end + 3]:
            parts[name := f"part_{start}__"] = parsed("Expr", text[start:end])
            text = text[:start] + name + text[end:]
    tree = _at_once(rule, text)
    for leaf in walk(tree, Fortran2003.Name):
        leaf.stands_for = parts.get(str(leaf))
    return tree


def _at_once(rule: str, text: str) -> Tree:
    for attempt in dict.fromkeys([text, _with_signs_enclosed(text), text.replace(" ", "")]):
        try:
            return (getattr(Fortran2008, rule, None) or getattr(Fortran2003, rule))(attempt.strip())
        except (FparserException, AssertionError, LookupError, ValueError, TypeError):
            continue  # it raises all of these for some wrong statements
    raise syntax_error(text)


def _with_signs_enclosed(text: str) -> str:
    """A sign that follows an operator takes the whole power after it: `a*-b**2` is `a*(-b**2)`."""
    for sign in reversed(list(_SECOND_SIGN.finditer(text))):
        if power := _POWER.match(skeleton(text[sign.end() :])):
            start, end = sign.start(1), sign.end() + power.end()
            text = f"{text[:start]}({text[start:end]}){text[end:]}"
    return text


def _depth(text: str) -> int:
    deepest = depth = 0
    for bracket in re.findall(r"[][()]", text):
        depth += 1 if bracket in "([" else -1
        deepest = max(deepest, depth)
    return deepest


def syntax_error(text: str) -> SourceError:
    if re.search(r"\w\s*(\([^()]*\))?\s*\[", text):
        return unsupported("A coarray")
    is_unbalanced = text.count("(") != text.count(")")
    shown = re.sub(r"'\d+'", "'...'", text.strip())[:60]
    hint = " Its parentheses do not match." * is_unbalanced
    return SourceError(f"'{shown}' is not valid Fortran.{hint}", "syntax")


def skeleton(text: str, kept: int = 0, blank: str = " ") -> str:
    """The text with blanks for what stands inside more than `kept` parentheses and brackets."""
    pieces, depth = [], 0
    for piece in re.split(r"([][()])", text):
        depth -= piece in (")", "]")
        pieces.append(blank * len(piece) if depth > kept else piece)
        depth += piece in ("(", "[")
    return "".join(pieces)


def split(text: str, separator: str = ",") -> list[str]:
    """Splits a text at the separators that are outside parentheses."""
    ends = [k for k, x in enumerate(skeleton(text)) if x == separator]
    return [text[a + 1 : b] for a, b in zip([-1, *ends], [*ends, len(text)], strict=True)]


def kind_of(tree: Tree) -> str:
    return type(tree).__name__


def listed(tree: Tree) -> list[Tree]:
    """The items of a list, which may be absent or stand as its only item."""
    is_list = isinstance(tree, SequenceBase) and kind_of(tree) != "Data_Ref"
    return list(tree.items) if is_list else [] if tree is None else [tree]


def generic_name(tree: Tree) -> str:
    """A name, or the operator of `operator(+)` or `assignment(=)`."""
    name = str(tree.items[1] if kind_of(tree) == "Generic_Spec" else tree).lower()
    return _OPERATORS.get(name, name)


class Converter:
    """For the trees of one statement, whose strings it has."""

    def __init__(self, strings: Sequence[str]) -> None:
        self._strings = strings

    def expression(self, text: str) -> Node:
        return STAR if text.strip() == "*" else self.node(parsed("Expr", text))

    def optional(self, tree: Tree) -> Node | None:
        return None if tree is None else self.node(tree)

    def nodes(self, tree: Tree) -> tuple[Node, ...]:
        return tuple(map(self.node, listed(tree)))

    def string(self, tree: Tree) -> str:
        found = self.node(tree)
        return found.text if isinstance(found, Literal) else ""

    def range(self, counter: Tree, *bounds: Tree) -> Range:
        start, stop, *step = (self.node(x) for x in bounds if x is not None)
        return Range(Name(str(counter)), start, stop, *step)

    def node(self, tree: Tree) -> Node:
        tree = getattr(tree, "stands_for", None) or tree
        kind, items = kind_of(tree), list(getattr(tree, "items", ()))
        if literal := re.fullmatch(r"(?:Signed_)?(Int|Real|Logical|Char)_Literal_Constant", kind):
            return self._literal(_LITERALS[literal[1]], *items)
        if kind in _RANGES:
            return Triplet(*map(self.optional, items))
        if kind in (*_CALLS, "Array_Section", "Substring", "Allocation"):
            return Reference(self.node(items[0]), self.nodes(items[1]))
        match kind:
            case "Name" | "Intrinsic_Name" | "Type_Name":
                return Name(str(tree).lower())
            case "Type_Param_Value":
                return STAR if str(tree) == "*" else COLON
            case "Char_Length":
                return self.node(items[1])
            case "Data_Ref":
                return self._chain(self.node(items[0]), items[1:])
            case "Procedure_Designator" | "Data_Pointer_Object" | "Proc_Component_Ref":
                return self._chain(self.node(items[0]), items[2:])
            case "Actual_Arg_Spec" | "Component_Spec":
                return Keyword(str(items[0]), self.node(items[1]))
            case "Parenthesis":
                return Operation("()", (self.node(items[1]),))
            case "Complex_Literal_Constant":
                return Operation(",", tuple(map(self.node, items)))
            case "Array_Constructor" if kind_of(items[1]) == "Ac_Spec":
                return Constructor(self.nodes(items[1].items[1]), self.type(items[1].items[0]))
            case "Array_Constructor":
                return Constructor(self.nodes(items[1]))
            case "Ac_Implied_Do":
                counter, bounds = items[1].items
                return ImpliedDo(self.nodes(items[0]), self.range(counter, *bounds))
            case "Io_Implied_Do":
                return ImpliedDo(self.nodes(items[0]), self.range(*items[1].items))
            case "Data_Implied_Do":
                return ImpliedDo(self.nodes(items[0]), self.range(*items[1:]))
            case _ if isinstance(tree, BinaryOpBase | UnaryOpBase):
                operator = items[-2].lower().replace(" ", "")
                operands = tuple(map(self.node, (*items[:-2], items[-1])))
                return Operation(_OPERATORS.get(operator, operator), operands)
        raise syntax_error(str(tree).lower())

    def _chain(self, base: Node, parts: Sequence[Tree]) -> Node:
        def joined(base: Node, part: Node) -> Node:
            if isinstance(part, Reference):
                return Reference(joined(base, part.base), part.arguments)
            if isinstance(part, Member):
                return Member(joined(base, part.base), part.name)
            return Member(base, str(part))

        for part in parts:
            base = joined(base, self.node(part))
        return base

    def _literal(self, category: str, text: str, kind: str | None) -> Node:
        if category == "character":
            return Literal(category, self._strings[int(text[1:-1])])
        if kind == "boz":
            return Literal("boz", text)
        own = None if kind is None else integer_literal(int(kind)) if kind.isdigit() else Name(kind)
        return Literal(category, text.lower().replace(" ", ""), own)

    def type(self, tree: Tree) -> TypeSpec:
        if kind_of(tree) == "Type_Name":
            return TypeSpec("type", name=str(tree))
        word, selector = tree.items
        word = word.lower()
        if word == "class":
            raise unsupported(f"Polymorphism, as in class({str(selector).lower()}),")
        if word == "type":
            return TypeSpec("type", name=str(selector))
        if word.startswith("double"):
            return TypeSpec("complex" if "complex" in word else "real", name="double")
        if word == "byte":
            return TypeSpec("integer", integer_literal(1))
        if selector is None:
            return TypeSpec(word)
        if word == "character":
            is_pair = kind_of(selector) == "Char_Selector"
            return TypeSpec(word, length=self.optional(selector.items[not is_pair]))
        kind = self.node(selector.items[1])
        if selector.items[0] == "*" and word == "complex":
            kind = Operation("/", (kind, integer_literal(2)))
        return TypeSpec(word, kind)

    def dimensions(self, tree: Tree) -> tuple[Triplet, ...]:
        if kind_of(tree) == "Assumed_Size_Spec":
            return *self.dimensions(tree.items[0]), Triplet(self.optional(tree.items[1]), STAR)
        return tuple(Triplet(*map(self.optional, x.items)) for x in listed(tree))
