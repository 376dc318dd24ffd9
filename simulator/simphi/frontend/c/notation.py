"""Translates Cilk Plus array notation, such as `a[0:n] = b[0:n] + 1`.

A statement with sections becomes a nest of loops, one for each axis. The sections' bounds are
evaluated once, before the loops.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from pycparser import c_ast

from simphi.frontend.c import expressions, operators, places, sharing, statements
from simphi.frontend.c.context import Context, Frame, Place, Value, integer
from simphi.frontend.c.problems import CError, unsupported
from simphi.frontend.c.syntax import Node, Section, text_of
from simphi.frontend.c.types import INT, LONG, Array, CType, Number
from simphi.ir.failures import Failure
from simphi.ir.nodes import Assign, Const, Directives, Expr, If, Loop, Var
from simphi.ir.types import Type

_REDUCE = "__sec_reduce_"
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


def _name(node: Node) -> str:
    is_named = isinstance(node, c_ast.FuncCall) and isinstance(node.name, c_ast.ID)
    return str(node.name.name) if is_named else ""


def _children(node: Node) -> list[Node]:
    """Those whose sections belong to the same statement."""
    match node:
        case c_ast.FuncCall():
            return [] if _name(node).startswith(_REDUCE) or not node.args else node.args.exprs
        case c_ast.UnaryOp(op="sizeof") | c_ast.Compound() | c_ast.CompoundLiteral():
            return []
        case c_ast.Cast():
            return [node.expr]
        case c_ast.StructRef():
            return [node.name]
    return list(node)


def _rank(node: Node) -> int:
    if isinstance(node, Section) or _name(node) == "__sec_implicit_index":
        return 1
    ranks = [_rank(child) for child in _children(node)]
    return sum(ranks) if isinstance(node, c_ast.ArrayRef) else max(ranks, default=0)


def applies_to(node: Node) -> bool:
    if isinstance(node, c_ast.If):
        return bool(_rank(node.cond))
    return statements.is_expression(node) and bool(_rank(node))


def _parts(node: Node) -> Iterator[Node]:
    """The expressions of a statement under a mask."""
    match node:
        case c_ast.If():
            for part in node:
                yield from _parts(part)
        case c_ast.Compound():
            for item in node.block_items or ():
                yield from _parts(item)
        case c_ast.EmptyStatement():
            pass
        case _ if statements.is_expression(node):
            yield node
        case _:
            raise unsupported("Under a condition with sections, only assignments are supported.")


@dataclass(frozen=True)
class _Axis:
    """One section, evaluated."""

    number: int
    start: Expr
    length: Expr
    stride: Expr


class _Nest:
    """It evaluates each section's bounds, and each operand without sections, once."""

    def __init__(self, cx: Context, parts: list[Node]) -> None:
        self._cx = cx
        self._sections: dict[Node, _Axis] = {}
        self._scalars: dict[Node, Value] = {}
        for part in parts:
            self._visit(part, 0, is_target=True, hoists=part is parts[0])
        self.lengths: dict[int, Expr] = {}
        for axis in self._sections.values():
            self._agree(self.lengths.setdefault(axis.number, axis.length), axis.length)
        if not self.lengths or len(self.lengths) <= max(self.lengths):
            raise CError("The sections of this statement do not have the same number of axes.")

    def _agree(self, a: Expr, b: Expr) -> None:
        cx, differ = self._cx, self._cx.op("ne", a, b)
        if isinstance(differ, Const) and differ.value:
            raise CError("The sections of this statement have different lengths.")
        if not isinstance(differ, Const) and a != b:
            fails = Assign(
                cx.variable(Type.I64), Failure.SECTIONS.expression(cx.position), cx.position
            )
            cx.emit(If(differ, (fails,), (), cx.position))

    def _visit(self, node: Node, axis: int, is_target: bool, hoists: bool) -> None:
        cx = self._cx
        if not _rank(node):
            is_plain = isinstance(node, c_ast.ID | c_ast.Constant)
            if hoists and not (is_target or is_plain):
                self._scalars[node] = places.pinned(cx, expressions.value(cx, node))
        elif isinstance(node, c_ast.ArrayRef):
            self._visit(node.name, axis, False, hoists and not expressions.is_place(cx, node.name))
            axis += _rank(node.name)
            if isinstance(node.subscript, Section):
                self._sections[node.subscript] = _Axis(axis, *self._bounds(node))
            else:
                self._visit(node.subscript, axis, False, hoists)
        elif _name(node) != "__sec_implicit_index":
            for child in _children(node):
                is_left = isinstance(node, c_ast.Assignment) and child is node.lvalue
                is_arm = isinstance(node, c_ast.TernaryOp) and child is not node.cond
                self._visit(child, axis, is_left, hoists and not is_arm)

    def _bounds(self, node: Node) -> tuple[Expr, Expr, Expr]:
        with _Known(self._cx, self._at([integer(0)] * 8)):
            return bounds(self._cx, node)

    def _at(self, indices: list[Expr]) -> dict[Node, Value]:
        cx = self._cx
        return self._scalars | {
            section: Value(
                LONG, cx.op("add", a.start, cx.op("mul", a.stride, indices[a.number % 8]))
            )
            for section, a in self._sections.items()
        }

    def element(self, indices: list[Expr]) -> "_Known":
        """While it is open, expressions stand for this element of their sections."""
        return _Known(self._cx, self._at(indices), indices)

    def run(self, body: Callable[[list[Expr]], None], hints: Directives) -> None:
        """Sections that are assigned may overlap others only exactly, so lanes are safe."""
        cx = self._cx
        indices: list[Var] = [cx.variable(Type.I64) for _ in self.lengths]
        outer = cx.axes, cx.nest
        with cx.nested() as block, self.element(list(indices)):
            cx.nest = self
            try:
                body(list(indices))
            finally:
                cx.axes, cx.nest = outer
        loops = tuple(block)
        for number, index in reversed(list(enumerate(indices))):
            trips = cx.op("max", self.lengths[number], integer(0))
            count = trips if isinstance(trips, Const) else cx.assign(cx.variable(Type.I64), trips)
            own = replace(hints, sections=True) if index is indices[-1] else Directives()
            loops = (
                Loop(index, integer(0), integer(1), count, loops, own, cx.frame.name, cx.position),
            )
        cx.emit(*loops)


class _Known:
    def __init__(
        self, cx: Context, values: dict[Node, Value], axes: list[Expr] | None = None
    ) -> None:
        self._cx, self._values, self._axes = cx, values, axes or []

    def __enter__(self) -> None:
        cx = self._cx
        self._outer = cx.known, cx.axes
        cx.known, cx.axes = cx.known | self._values, self._axes

    def __exit__(self, *_: object) -> None:
        self._cx.known, self._cx.axes = self._outer


def bounds(cx: Context, node: Node) -> tuple[Expr, Expr, Expr]:
    """The start, length and stride of `array[section]`."""
    section = node.subscript
    start, length, stride = (
        default
        if part is None
        else cx.pinned(expressions.whole_number(cx, part, "A section's bound"))
        for part, default in (
            (section.start, integer(0)),
            (section.length, None),
            (section.stride, integer(1)),
        )
    )
    assert start and stride
    if length is None:
        whole = expressions.type_of(cx, node.name)
        if not (isinstance(whole, Array) and whole.length is not None):
            raise CError(
                f"{text_of(node.name)} is a pointer, so its section needs a start and a length."
            )
        length = cx.pinned(cx.op("sub", places.length_of(cx, whole), start))
    return start, length, stride


def statement(cx: Context, node: Node, hints: Directives) -> None:
    def masked(part: Node) -> None:
        if isinstance(part, c_ast.If):
            test, arms = expressions.condition(cx, part.cond), []
            for arm in (part.iftrue, part.iffalse):
                with cx.nested() as block:
                    if arm is not None:
                        masked(arm)
                arms.append(tuple(block))
            cx.emit(If(test, arms[0], arms[1], cx.position))
        elif isinstance(part, c_ast.Compound | c_ast.EmptyStatement):
            for item in part:
                masked(item)
        else:
            expressions.effect(cx, part)

    _Nest(cx, list(_parts(node))).run(lambda _: masked(node), hints)


def function(cx: Context, name: str, nodes: list[Node]) -> Value:
    if name == "__sec_implicit_index" and len(nodes) == 1:
        axis = expressions.constant(cx, nodes[0], "An axis")
        if not 0 <= axis < len(cx.axes):
            raise CError(f"This statement has no axis {axis}.")
        return operators.converted(cx, Value(LONG, cx.axes[axis]), INT)
    if name in _MOVES and len(nodes) == 2 + ("shift" in name) and cx.nest and len(cx.axes) == 1:
        return _moved(cx, name, nodes)
    if name.removeprefix(_REDUCE) in _REDUCTIONS and len(nodes) == 1:
        return _reduction(cx, name.removeprefix(_REDUCE), nodes[0])
    raise unsupported(f"{name} is not supported, or not with these arguments.")


def _moved(cx: Context, name: str, nodes: list[Node]) -> Value:
    """Shifts and rotations go to the left, unless their names say right."""
    nest, distance = cx.nest, expressions.whole_number(cx, nodes[1], "A distance")
    length = nest.lengths[0]
    source = cx.op("sub" if name.endswith("right") else "add", cx.axes[0], distance)
    if "rotate" in name:
        with nest.element([cx.op("mod", source, length)]):
            return expressions.value(cx, nodes[0])
    with cx.nested() as inside, nest.element([source]):
        element = expressions.value(cx, nodes[0])
        result = places.temporary(cx, element.type)
        places.store(cx, result, element)
    with cx.nested() as outside:
        places.store(cx, result, expressions.value(cx, nodes[2]))
    within = cx.op("and", cx.op("ge", source, integer(0)), cx.op("lt", source, length))
    cx.emit(If(within, tuple(inside), tuple(outside), cx.position))
    return places.load(cx, result)


def _reduction(cx: Context, kind: str, node: Node) -> Value:
    nest, operator = _Nest(cx, [node]), _REDUCTIONS[kind]
    with nest.element([integer(0)] * len(nest.lengths)), cx.inside(Frame("", "", "scratch")):
        type: CType = INT if "zero" in kind else expressions.value(cx, node).type
    total, best = places.temporary(cx, type, text_of(node)), places.temporary(cx, LONG)
    places.store(cx, total, sharing.start(operator, type))
    places.store(cx, best, Value(LONG, integer(0)))

    def body(indices: list[Expr]) -> None:
        term = expressions.value(cx, node)
        if kind.endswith("_ind"):
            _keep_best(cx, operator, total, best, term, indices[0])
        else:
            term = operators.unary(cx, "!", term) if kind.endswith("_zero") else term
            sharing.combine(cx, operator, total, term)

    nest.run(body, Directives())
    return places.pinned(cx, places.load(cx, best if kind.endswith("_ind") else total))


def _keep_best(
    cx: Context, operator: str, total: Place, best: Place, term: Value, at: Expr
) -> None:
    assert isinstance(total.type, Number)
    better = operators.binary(cx, ">" if operator == "max" else "<", term, places.load(cx, total))
    with cx.nested() as block:
        places.store(cx, total, term)
        places.store(cx, best, Value(LONG, at))
    cx.emit(If(operators.truth(cx, better), tuple(block), (), cx.position))
