"""Translates lambdas. clang has made a class of each, with a field for each capture."""

from collections.abc import Hashable, Iterator

from simphi.frontend.c.tokens import group_end, split
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import parts_of, shape_of
from simphi.frontend.c.unit import INTO, THIS, Unit
from simphi.frontend.c.variables import CAPTURE, through_reference
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import Member
from simphi.frontend.lowering.values import Place


def _captures(node: Node) -> Iterator[tuple[Node, Member, Node]]:
    """Each one's field, its place and its initializer."""
    record, *initializers = node.inner
    if not all(initializers):
        raise Unsupported("A lambda cannot capture an array of variable length.")
    for (field, member), given in zip(parts_of(record).fields.items(), initializers, strict=True):
        yield field, member, given


@INTO.of("LambdaExpr")
def _closure(cx: Unit, node: Node, target: Place) -> None:
    for _, member, given in _captures(node):
        cx.into(given, places.part(cx, target, member))


def bind_captures(cx: Unit, node: Node, closure: Place) -> None:
    """In the lambda's body, each captured variable is another name for its field."""
    tokens = node.tokens
    listed = [
        x for x in split(tokens[1 : group_end(tokens, 0) - 1], ",") if x and x[-1].text not in "&="
    ]
    for place, (field, member, given) in enumerate(_captures(node)):
        words = [x.text for x in listed[place] if x.text not in "&*"] if place < len(listed) else []
        source = next(
            (x for x in given.descendants() if x.kind in ("DeclRefExpr", "CXXThisExpr")), given
        )
        name = words[0] if len(words) > 1 else THIS if source.kind == "CXXThisExpr" else source.text
        key: Hashable = THIS if name == THIS else CAPTURE + name
        key = source.referenced or key if len(words) <= 1 else key
        own = places.part(cx, closure, member, name)
        is_indirect = shape_of(field).is_reference or (name == THIS and given.kind == "CXXThisExpr")
        places.reference(cx, name, through_reference(cx, own) if is_indirect else own, key)
