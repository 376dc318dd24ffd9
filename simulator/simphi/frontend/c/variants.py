"""Reads the clauses of a SIMD-enabled function: `declare simd`, or the vector attribute."""

import re

from simphi.diagnostics import suggest
from simphi.frontend.c import declarators
from simphi.frontend.c.context import Context
from simphi.frontend.c.problems import CError
from simphi.frontend.c.syntax import Attribute, Node
from simphi.frontend.c.types import Pointer, Signature, Struct, fixed_size

_CLAUSE = re.compile(r"(\w+)(?:\(([^()]*)\))?,?")
_NAMING = ["uniform", "linear", "aligned"]
_OTHERS = ["simdlen", "vectorlength", "vectorlengthfor", "processor"]
_OTHERS += ["inbranch", "notinbranch", "mask", "nomask"]


def steps(cx: Context, node: Node, type: Signature) -> dict[int, int]:
    """From lane to lane, by the place of each uniform or linear parameter. A pointer's is bytes."""
    words, position = cx.variant or (_attribute_words(node), cx.position)
    cx.variant, found = None, {}
    try:
        found = _steps(_joined(words), node, type)
    except CError as error:
        cx.problems.add(error, position)
    return found


def _attribute_words(node: Node) -> list[str]:
    attributes = (x for x in declarators.qualifiers(node)[0] if isinstance(x, Attribute))
    return [token.value for x in attributes if x == "vector" for token in x.tokens[1:-1]]


def _joined(words: list[str]) -> str:
    return re.sub(r" (?!\w)|(?<!\w) ", "", " ".join(words)).replace(" ", ",")


def _steps(text: str, node: Node, type: Signature) -> dict[int, int]:
    if _CLAUSE.sub("", text):
        raise CError("Write this function's clauses as in uniform(a) linear(i:1).", "bad-pragma")
    names = [getattr(x, "name", None) for x in declarators.parameters_of(node.type)]
    found = {}
    for clause, items in _CLAUSE.findall(text):
        if clause not in _NAMING + _OTHERS:
            hint = suggest(clause, _NAMING + _OTHERS)
            raise CError(
                f"'{clause}' is no clause of a SIMD-enabled function. {hint}", "bad-pragma"
            )
        for name, _, step in (x.partition(":") for x in items.split(",") if clause in _NAMING):
            if name not in names or not type.parameters:
                raise CError(f"{clause}({name}): {node.name} has no such parameter.", "bad-pragma")
            place = names.index(name)
            if clause == "uniform":
                found[place] = 0
            elif clause == "linear" and re.fullmatch(r"-?\d{0,9}", step) and step != "-":
                kind = type.parameters[place]
                found[place] = int(step or 1) * (
                    fixed_size(kind.to) or 1 if isinstance(kind, Pointer) else 1
                )
    return {place + isinstance(type.result, Struct): step for place, step in found.items()}
