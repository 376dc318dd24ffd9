"""Parses the executable statements that open no construct."""

import re
from collections.abc import Callable

from simphi.frontend.fortran import syntax
from simphi.frontend.fortran.parsing.trees import (
    Converter,
    Tree,
    kind_of,
    listed,
    parsed,
    skeleton,
    split,
    syntax_error,
)
from simphi.frontend.fortran.problems import unsupported
from simphi.frontend.fortran.syntax import STAR, Arm, Literal, Name, Node, Range, Statement, Triplet

_ASSIGNMENT = re.compile(r"[a-z][\w$]*\s*((%\s*[\w$]+|\(\s*\)|\[\s*\])\s*)*=(?!=)[^,]*")
_KEYWORD = re.compile(
    r"double ?(precision|complex)?|do|if|else|end|go|call|continue|return|stop|print|read|write"
    r"|close|integer|real|complex|logical|character|dimension|common|data|implicit|parameter|save"
    r"|program|subroutine|function|external|intrinsic|equivalence|block|module|use|type|select|case"
    r"|recursive|pure|elemental|interface|contains|allocat|deallocate|where|forall|exit|cycle|open"
)
_JUMPS = ("err", "end", "eor")
_LACKING = {
    r"(sync\s*(all|images|memory)|lock|unlock|critical|event|form\s*team)\b": "A coarray",
    r"select\s*type": "Polymorphism, as in `select type`,",
    r"entry\b": "`entry`",
    r"pause\b": "`pause`",
    r"assign\b|go\s*to\s*[a-z]": "An assigned `go to`",
    r"submodule\b": "A submodule",
    r"(structure|record|union)\b": "DEC's `structure`",
}


def is_assignment(text: str) -> bool:
    return bool(_ASSIGNMENT.fullmatch(skeleton(text)))


def without_stray_blanks(text: str) -> str:
    """Fixed form allows them anywhere: `E N D` is `end`, and `DO 20 K = 1.5` an assignment."""
    joined = text.replace(" ", "")
    keyword = _KEYWORD.match(joined)
    if is_assignment(joined) or not keyword:
        return joined if is_assignment(joined) else text
    is_spelt_out = _KEYWORD.match(text) and not re.match(r"do \d+ \d", text)
    return text if is_spelt_out else f"{keyword[0]} {joined[keyword.end() :]}".strip()


def stray_blank(text: str) -> str | None:
    """Two words that free form keeps apart, but that the parser would join."""
    is_plain = is_assignment(text) and "::" not in text
    found = re.search(r"\w+ \w+" if is_plain else r"\b\d+ \d+", text)
    return found[0] if found else None


def heading(text: str) -> tuple[str, str]:
    """What stands in the first parentheses, and what follows them."""
    if not (found := re.search(r"\(( *)\)", skeleton(text))):
        raise syntax_error(text)
    return text[found.start(1) : found.end(1)], text[found.end() :].strip()


def action(text: str, trees: Converter) -> Statement:
    if is_assignment(text):
        return _assignment(text, trees)
    for pattern, what in _LACKING.items():
        if re.match(pattern, text):
            raise unsupported(what)
    for pattern, parse in _ACTIONS.items():
        if found := re.match(pattern, text):
            return parse(found, trees)
    raise syntax_error(text)


def _assignment(text: str, trees: Converter) -> Statement:
    at = skeleton(text).index("=")
    if text[at + 1 : at + 2] != ">":
        target, _, value = parsed("Assignment_Stmt", text).items
        return syntax.Assignment(trees.node(target), trees.node(value))
    target, bounds, value = parsed("Pointer_Assignment_Stmt", text).items
    own = tuple(x for x in trees.nodes(bounds) if isinstance(x, Triplet))
    return syntax.PointerAssignment(trees.node(target), trees.node(value), own)


def forall_header(header: Tree, trees: Converter) -> tuple[tuple[Range, ...], Node | None]:
    triplets, mask = header.items
    return tuple(trees.range(*x.items) for x in listed(triplets)), trees.optional(mask)


def _if(found: re.Match[str], trees: Converter) -> Statement:
    condition, rest = heading(found.string)
    if labels := re.fullmatch(r"(\d{1,5}) ?, ?(\d{1,5}) ?, ?(\d{1,5})", rest):
        return syntax.Goto(tuple(map(int, labels.groups())), trees.expression(condition), True)
    return syntax.Branch([Arm((trees.expression(condition),), [action(rest, trees)])])


def _where(found: re.Match[str], trees: Converter) -> Statement:
    mask, rest = heading(found.string)
    return syntax.Where([Arm((trees.expression(mask),), [action(rest, trees)])])


def _forall(found: re.Match[str], trees: Converter) -> Statement:
    header, rest = heading(found.string)
    ranges, mask = forall_header(parsed("Forall_Header", f"({header})"), trees)
    return syntax.Forall(ranges, mask, [action(rest, trees)])


def _goto(found: re.Match[str], trees: Converter) -> Statement:
    if "(" not in found.string:
        return syntax.Goto((int(str(parsed("Goto_Stmt", found.string).items[0])),))
    labels, value = parsed("Computed_Goto_Stmt", found.string).items
    return syntax.Goto(tuple(int(str(x)) for x in listed(labels)), trees.node(value))


def _call(found: re.Match[str], trees: Converter) -> Statement:
    name, arguments = parsed("Call_Stmt", found.string).items
    if not isinstance(own := trees.node(name), Name):
        raise unsupported(f"A procedure of a type, as in {own},")
    labels = [x for x in listed(arguments) if kind_of(x) == "Alt_Return_Spec"]
    given = tuple(trees.node(x) for x in listed(arguments) if kind_of(x) != "Alt_Return_Spec")
    return syntax.Call(own.name, given, tuple(int(str(x.items[0])) for x in labels))


def _allocation(found: re.Match[str], trees: Converter) -> Statement:
    word = found[1]
    parts = parsed(f"{word.capitalize()}_Stmt", found.string).items
    type, items, given = {"allocate": parts, "deallocate": (None, *parts)}.get(
        word, (None, parts[1], None)
    )
    options = {x.items[0].lower(): trees.node(x.items[1]) for x in listed(given)}
    return syntax.Allocation(word, trees.nodes(items), options, type and trees.type(type))


def _transfer(found: re.Match[str], trees: Converter) -> Statement:
    word, rest = found[1].replace(" ", ""), found[2].strip()
    specifiers: dict[str, Node] = {}
    if word == "print" or (word == "read" and not rest.startswith("(")):
        format, *others = split(rest)
        specifiers, rest = {"unit": STAR, "fmt": trees.expression(format)}, ",".join(others)
    elif not rest.startswith("("):
        specifiers, rest = {"unit": trees.expression(rest)}, ""
    else:
        control, rest = heading(rest)
        for place, text in enumerate(split(control)):
            named = re.match(r"\s*(\w+)\s*=(?!=)", text)
            if not named and place > 1:
                raise syntax_error(found.string)
            name = named[1] if named else ("unit", "fmt")[place]
            specifiers[name] = trees.expression(text[named.end() if named else 0 :])
    labels = {x: specifiers.pop(x) for x in _JUMPS if x in specifiers}
    if not all(isinstance(x, Literal) and x.category == "integer" for x in labels.values()):
        raise syntax_error(found.string)
    rest = rest.removeprefix(",")
    items = trees.nodes(parsed("Output_Item_List", rest)) if rest else ()
    numbers = {name: int(str(label)) for name, label in labels.items()}
    return syntax.Transfer("write" if word == "print" else word, specifiers, items, numbers)


_ACTIONS: dict[str, Callable[[re.Match[str], Converter], Statement]] = {
    r"if ?\(": _if,
    r"where ?\(": _where,
    r"forall ?\(": _forall,
    r"go ?to": _goto,
    r"call": _call,
    r"continue$": lambda found, trees: syntax.Block([]),
    r"(exit|cycle) ?(\w*)$": lambda found, trees: syntax.Leave(found[1], found[2]),
    r"return(.*)": lambda found, trees: syntax.Leave(
        "return", "", trees.expression(found[1]) if found[1] else None
    ),
    r"(error ?)?stop ?(.*)": lambda found, trees: syntax.Stop(
        trees.expression(found[2]) if found[2] else None, bool(found[1])
    ),
    r"(allocate|deallocate|nullify) ?\(": _allocation,
    r"(print|read|write|open|close|inquire|rewind|backspace|end ?file|flush)(.+)": _transfer,
}
