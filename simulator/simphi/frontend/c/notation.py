"""Translates Cilk Plus array notation, such as `a[0:n] = b[0:n] + 1`.

A statement with sections becomes a nest of loops, one for each axis. The sections' bounds are
evaluated once, before the loops.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

from simphi.frontend.c.literals import exact_type
from simphi.frontend.c.markers import NotationMarker, SectionMarker
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import type_of
from simphi.frontend.c.unit import VALUE, Unit, kind_of
from simphi.frontend.directives import reductions
from simphi.frontend.directives.hints import require
from simphi.frontend.directives.language import DimensionSection
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import INT, LONG, Array, DataType, Scalar
from simphi.frontend.lowering.values import Place, Value, integer
from simphi.ir.failures import Failure
from simphi.ir.nodes import Const, Directives, Expr, If, Loop, Var
from simphi.ir.types import Type

_REDUCE, _INDEX = "__sec_reduce_", "__sec_implicit_index"
_REDUCTIONS = {
    "add": "+",
    "mul": "*",
    "max": "max",
    "min": "min",
    "and": "&",
    "or": "|",
    "xor": "^",
}
_REDUCTIONS |= {"all_zero": "&&", "all_nonzero": "&&", "any_zero": "||", "any_nonzero": "||"}
_REDUCTIONS |= {"max_ind": "max", "min_ind": "min"}
_MOVES = {f"__sec_{kind}{way}" for kind in ("shift", "rotate") for way in ("", "_left", "_right")}
_UNEVALUATED = ("UnaryExprOrTypeTraitExpr", "StmtExpr", "CompoundLiteralExpr", "LambdaExpr")
_PLAIN = ("DeclRefExpr", "IntegerLiteral", "FloatingLiteral")


def _function(node: Node) -> tuple[str, list[Node]]:
    """The name and the arguments, if it is one of array notation's own."""
    if kind_of(node) != "NotationMarker":
        return "", []
    marker, items = (node if node.kind == "CallExpr" else node.inner[0]).marker
    assert isinstance(marker, NotationMarker)
    return marker.name, items if node.kind == "CallExpr" else [node.inner[1], *items]


def subscripted(node: Node) -> tuple[Node, Node] | None:
    """The array and the index, if it is an element of one or of a class such as `vector`."""
    is_operator = node.kind == "CXXOperatorCallExpr" and node.inner[0].bare.text == "operator[]"
    return (
        (node.inner[-2], node.inner[-1])
        if is_operator or node.kind == "ArraySubscriptExpr"
        else None
    )


def _children(node: Node) -> list[Node]:
    """The children of a node whose array sections belong to the same statement."""
    name, arguments = _function(node)
    if name:
        return [] if name.startswith(_REDUCE) else arguments
    is_apart = node.kind in _UNEVALUATED or node.marker[0] is not None
    return [] if is_apart else [x for x in node.inner if "valueCategory" in x.data]


def _rank(node: Node) -> int:
    if kind_of(node) == "SectionMarker" or _function(node)[0] == _INDEX:
        return 1
    ranks = [_rank(child) for child in _children(node)]
    return sum(ranks) if subscripted(node) else max(ranks, default=0)


def applies_to(node: Node) -> bool:
    expression = node.inner[0] if node.kind == "IfStmt" else node
    has_notation = node.tree.markers.has_notation
    return has_notation and "valueCategory" in expression.data and bool(_rank(expression))


def _parts(node: Node) -> Iterator[Node]:
    """The expressions of a statement under a mask."""
    if "valueCategory" in node.data:
        yield node
    elif node.kind in ("IfStmt", "CompoundStmt", "NullStmt"):
        for part in node.inner:
            yield from _parts(part)
    else:
        raise Unsupported("Under a condition with sections, only assignments are supported.")


@contextmanager
def knowing(cx: Unit, values: dict[Node, Value], axes: list[Expr]) -> Iterator[None]:
    outer = cx.known, cx.axes
    cx.known, cx.axes = cx.known | values, axes
    try:
        yield
    finally:
        cx.known, cx.axes = outer


def bounds(cx: Unit, array: Node, section: Node) -> DimensionSection:
    marker, items = section.marker
    assert isinstance(marker, SectionMarker)
    given = (cx.pinned(cx.whole_number(item, "A section's bound")) for item in items)
    start, length, stride = (next(given) if x else None for x in (*marker.given, False)[:3])
    start = start or integer(0)
    if length is None:
        whole = exact_type(cx, array.bare)
        if not (isinstance(whole, Array) and whole.length is not None):
            raise SourceError(
                f"{array.text} is a pointer, so its section needs a start and a length."
            )
        length = cx.pinned(cx.op("sub", places.length_of(cx, whole), start))
    return DimensionSection(start, length, stride or integer(1))


@dataclass(frozen=True)
class _Axis:
    """One section, evaluated."""

    number: int
    start: Expr
    length: Expr
    stride: Expr


class _Nest:
    """It evaluates each section's bounds, and each operand without sections, once."""

    def __init__(self, cx: Unit, parts: list[Node]) -> None:
        self._cx = cx
        self._sections: dict[Node, _Axis] = {}
        self._scalars: dict[Node, Value] = {}
        for part in parts:
            self._visit(part, 0, hoists=part is parts[0])
        self.lengths: dict[int, Expr] = {}
        for axis in self._sections.values():
            self._agree(self.lengths.setdefault(axis.number, axis.length), axis.length)
        if not self.lengths or len(self.lengths) <= max(self.lengths):
            raise SourceError("The sections of this statement do not have the same number of axes.")

    def _agree(self, a: Expr, b: Expr) -> None:
        same = self._cx.op("eq", a, b)
        if isinstance(same, Const) and not same.value:
            raise SourceError("The sections of this statement have different lengths.")
        if not isinstance(same, Const) and a != b:
            require(self._cx, same, Failure.SECTIONS)

    def _visit(self, node: Node, axis: int, hoists: bool) -> None:
        cx = self._cx
        if not _rank(node):
            is_value = not node.is_object and isinstance(type_of(node), Scalar)
            if hoists and is_value and node.bare.kind not in _PLAIN:
                self._scalars[node] = places.pinned(cx, cx.value(node))
        elif parts := subscripted(node):
            array, index = parts
            self._visit(array, axis, hoists and not array.bare.is_object)
            axis += _rank(array)
            if kind_of(index.bare) == "SectionMarker":
                with knowing(cx, self._at([integer(0)] * 8), []):
                    start, length, stride, _ = bounds(cx, array, index.bare)
                assert length and stride
                self._sections[index.bare] = _Axis(axis, start, length, stride)
            else:
                self._visit(index, axis, hoists)
        elif _function(node)[0] != _INDEX:
            for child in _children(node):
                is_arm = node.kind == "ConditionalOperator" and child is not node.inner[0]
                self._visit(child, axis, hoists and not is_arm)

    def _at(self, indices: list[Expr]) -> dict[Node, Value]:
        cx = self._cx
        return self._scalars | {
            section: Value(
                LONG, cx.op("add", a.start, cx.op("mul", a.stride, indices[a.number % 8]))
            )
            for section, a in self._sections.items()
        }

    def element(self, indices: list[Expr]) -> AbstractContextManager[None]:
        """While it is open, expressions stand for this element of their sections."""
        return knowing(self._cx, self._at(indices), indices)

    def run(self, body: Callable[[list[Expr]], None], hints: Directives) -> None:
        """Sections that are assigned may overlap others only exactly, so lanes are safe."""
        cx = self._cx
        indices: list[Var] = [cx.variable(Type.I64) for _ in self.lengths]
        outer = cx.nest
        with cx.nested() as block, self.element(list(indices)):
            cx.nest = self
            try:
                body(list(indices))
            finally:
                cx.nest = outer
        loops = tuple(block)
        for number, index in reversed(list(enumerate(indices))):
            trips = cx.op("max", self.lengths[number], integer(0))
            count = trips if isinstance(trips, Const) else cx.assign(cx.variable(Type.I64), trips)
            own = replace(hints, sections=True) if index is indices[-1] else Directives()
            loops = (
                Loop(index, integer(0), integer(1), count, loops, own, cx.frame.name, cx.position),
            )
        cx.emit(*loops)


def statement(cx: Unit, node: Node, hints: Directives) -> None:
    def masked(part: Node) -> None:
        if part.kind == "IfStmt":
            test, arms = cx.condition(part.inner[0]), []
            for own in (part.inner[1:2], part.inner[2:]):
                with cx.nested() as block:
                    for arm in own:
                        masked(arm)
                arms.append(tuple(block))
            cx.emit(If(test, arms[0], arms[1], cx.position))
        elif "valueCategory" in part.data:
            cx.effect(part)
        else:
            for item in part.inner:
                masked(item)

    _Nest(cx, list(_parts(node))).run(lambda _: masked(node), hints)


@VALUE.of("SectionMarker")
def _stray_section(cx: Unit, node: Node) -> Value:
    raise SourceError("An array section needs a whole statement of array notation.")


@VALUE.of("NotationMarker")
def _own_function(cx: Unit, node: Node) -> Value:
    name, nodes = _function(node)
    if name == _INDEX and len(nodes) == 1:
        axis = cx.constant(nodes[0], "An axis")
        if not 0 <= axis < len(cx.axes):
            raise SourceError(f"This statement has no axis {axis}.")
        return Value(LONG, cx.axes[axis])
    if name in _MOVES and len(nodes) == 2 + ("shift" in name) and cx.nest and len(cx.axes) == 1:
        return _moved(cx, name, nodes)
    if name.removeprefix(_REDUCE) in _REDUCTIONS and len(nodes) == 1:
        return _reduction(cx, name.removeprefix(_REDUCE), nodes[0])
    raise Unsupported(f"{name} is not supported, or not with these arguments.")


def _moved(cx: Unit, name: str, nodes: list[Node]) -> Value:
    """Shifts and rotations go to the left, unless their names say right."""
    nest, distance = cx.nest, cx.whole_number(nodes[1], "A distance")
    length = nest.lengths[0]
    source = cx.op("sub" if name.endswith("right") else "add", cx.axes[0], distance)
    if "rotate" in name:
        with nest.element([cx.op("mod", source, length)]):
            return cx.value(nodes[0])
    with cx.nested() as inside, nest.element([source]):
        element = cx.value(nodes[0])
        result = places.temporary(cx, element.type)
        places.store(cx, result, element)
    with cx.nested() as outside:
        places.store(cx, result, cx.value(nodes[2]))
    within = cx.op("and", cx.op("ge", source, integer(0)), cx.op("lt", source, length))
    cx.emit(If(within, tuple(inside), tuple(outside), cx.position))
    return places.load(cx, result)


def _reduction(cx: Unit, kind: str, node: Node) -> Value:
    nest, operator = _Nest(cx, [node]), _REDUCTIONS[kind]
    with nest.element([integer(0)] * len(nest.lengths)):
        type: DataType = INT if "zero" in kind else cx.tried(node).type
    total, best = places.temporary(cx, type, node.text), places.temporary(cx, LONG)
    places.store(cx, total, reductions.start(operator, type))
    places.store(cx, best, Value(LONG, integer(0)))

    def body(indices: list[Expr]) -> None:
        term = cx.value(node)
        if kind.endswith("_ind"):
            _keep_best(cx, operator, total, best, term, indices[0])
        else:
            term = operators.unary(cx, "!", term) if kind.endswith("_zero") else term
            reductions.combine(cx, operator, total, term)

    nest.run(body, Directives())
    return places.pinned(cx, places.load(cx, best if kind.endswith("_ind") else total))


def _keep_best(cx: Unit, operator: str, total: Place, best: Place, term: Value, at: Expr) -> None:
    better = operators.binary(cx, ">" if operator == "max" else "<", term, places.load(cx, total))
    with cx.nested() as block:
        places.store(cx, total, term)
        places.store(cx, best, Value(LONG, at))
    cx.emit(If(conversions.truth(cx, better), tuple(block), (), cx.position))
