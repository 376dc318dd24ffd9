"""Translates loops whose iterations a team shares. Their trips must be known before they start."""

from dataclasses import dataclass
from functools import reduce

from pycparser import c_ast

from simphi.frontend.c import declarations, expressions, operators, places, sharing, statements
from simphi.frontend.c.context import Context, Place, Symbol, Value, integer
from simphi.frontend.c.problems import CError
from simphi.frontend.c.syntax import Node, descendants, where
from simphi.frontend.c.types import LONG, Number, Pointer, Scalar, is_integer
from simphi.ir.nodes import Const, Directives, Expr, Loop, Op, Var
from simphi.ir.types import Type

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
_FORM = (
    "A parallel loop must have the form `for (i = a; i < b; i += c)`, with an integer or pointer."
)


@dataclass(frozen=True)
class _Range:
    counter: Place
    start: Const | Var
    step: Const | Var
    trips: Const | Var


def _is(node: Node, name: str) -> bool:
    return isinstance(node, c_ast.ID) and node.name == name


def counter_name(node: Node) -> str | None:
    match node:
        case c_ast.For(init=c_ast.DeclList(decls=[c_ast.Decl(name=name)])):
            return str(name)
        case c_ast.For(init=c_ast.Assignment(op="=", lvalue=c_ast.ID(name=name))):
            return str(name)
    return None


def _step(cx: Context, node: Node, name: str) -> Expr:
    match node:
        case c_ast.UnaryOp(op="++" | "p++" | "--" | "p--") if _is(node.expr, name):
            return integer(1 if "+" in node.op else -1)
        case c_ast.Assignment(op="+=" | "-=") if _is(node.lvalue, name):
            sign, amount = node.op[0], node.rvalue
        case c_ast.Assignment(op="=", rvalue=c_ast.BinaryOp(op=sign, left=a, right=b)) if (
            _is(node.lvalue, name) and (sign, True) in (("+", _is(b, name)), (sign, _is(a, name)))
        ) and sign in ("+", "-"):
            amount = b if _is(a, name) else a
        case _:
            raise CError(_FORM)
    step = expressions.whole_number(cx, amount, "A parallel loop's step")
    return step if sign == "+" else cx.op("neg", step)


def _settled(cx: Context, value: Expr) -> Const | Var:
    return value if isinstance(value, Const) else cx.assign(cx.variable(value.type), value)


def _range(cx: Context, node: Node, private: set[Symbol]) -> _Range:
    """It makes the counter the thread's own, unless a clause has."""
    name, test = counter_name(node), getattr(node, "cond", None)
    if name is None or not (isinstance(test, c_ast.BinaryOp) and test.op in _MIRRORED):
        raise CError(_FORM)
    if isinstance(node.init, c_ast.DeclList):
        declarations.declare(cx, node.init.decls[0])
        counter = expressions.place(cx, c_ast.ID(name))
    else:
        first = places.pinned(cx, expressions.value(cx, node.init.rvalue))
        symbol = expressions.symbol_of(cx, node.init.lvalue)
        counter = (
            places.of_symbol(cx, symbol) if symbol in private else sharing.own_copy(cx, symbol)
        )
        places.store(cx, counter, first)
    if not (isinstance(counter.type, Pointer) or is_integer(counter.type)):
        raise CError(_FORM)
    if not (_is(test.left, name) or _is(test.right, name)):
        raise CError(_FORM)
    relation, limit = (
        (test.op, test.right) if _is(test.left, name) else (_MIRRORED[test.op], test.left)
    )
    start, step = cx.cast(places.load(cx, counter).expr, Type.I64), _step(cx, node.next, name)
    if isinstance(counter.type, Pointer):
        step = cx.op("mul", step, places.size_of(cx, counter.type.to))
    stop = _stop(cx, expressions.value(cx, limit), relation)
    start, step = _settled(cx, start), _settled(cx, step)
    return _Range(counter, start, step, _settled(cx, cx.op("trips", start, stop, step)))


def _stop(cx: Context, limit: Value, relation: str) -> Expr:
    if not isinstance(limit.type, Scalar):
        raise CError(_FORM)
    bound = limit.expr
    if isinstance(limit.type, Number) and limit.type.ir.is_float:
        bound = cx.op("ceil" if relation in ("<", ">=") else "floor", bound)
    return cx.op("add", cx.cast(bound, Type.I64), integer({"<=": 1, ">=": -1}.get(relation, 0)))


def _nest(node: Node, depth: int) -> list[Node]:
    loops = [node]
    while len(loops) < depth:
        inner = getattr(loops[-1], "stmt", None)
        while isinstance(inner, c_ast.Compound) and len(inner.block_items or ()) == 1:
            inner = inner.block_items[0]
        if not isinstance(inner, c_ast.For):
            raise CError(f"collapse({depth}) needs {depth} loops with nothing between them.")
        outer = {counter_name(loop) for loop in loops}
        heading = [part for part in (inner.init, inner.cond, inner.next) if part is not None]
        if any(
            isinstance(n, c_ast.ID) and n.name in outer for p in heading for n in descendants(p)
        ):
            raise CError("The bounds of a collapsed loop cannot depend on another's counter.")
        loops.append(inner)
    return loops


def shared_loop(
    cx: Context,
    node: Node,
    directives: Directives,
    depth: int = 1,
    private: frozenset[Symbol] = frozenset(),
    ran_last: Var | None = None,
    linear: tuple[tuple[Place, Value, Value], ...] = (),
) -> None:
    """`depth` loops become one. `linear` has variables, with their first values and their steps."""
    if not isinstance(node, c_ast.For):
        raise CError("A `for` loop must follow this directive.", "bad-pragma")
    loops, cx.position = _nest(node, depth), where(node) or cx.position
    with cx.scope():
        ranges = [_range(cx, loop, set(private)) for loop in loops]
        index, only = cx.variable(Type.I64), ranges[0]
        start, step, trips = only.start, only.step, only.trips
        is_plain = depth == 1 and not (linear or ran_last)
        if not is_plain:
            product = reduce(lambda a, b: cx.op("mul", a, b), [r.trips for r in ranges[1:]], trips)  # type: ignore[arg-type, return-value]
            start, step, trips = integer(0), integer(1), _settled(cx, product)
        with cx.nested() as body, statements.closed(cx):
            if is_plain:
                _set(cx, only.counter, index)
            else:
                _set_counters(cx, ranges, index)
            for target, first, each in linear:
                travelled = operators.binary(cx, "*", Value(LONG, index), each)
                places.store(cx, target, operators.binary(cx, "+", first, travelled))
            with statements.leavable(cx, "continue"):
                cx.emit(*statements.block(cx, loops[-1].stmt))
            if ran_last:
                cx.assign(ran_last, cx.op("eq", index, cx.op("sub", trips, integer(1))))
        cx.emit(
            Loop(index, start, step, trips, tuple(body), directives, cx.frame.name, cx.position)
        )
        for each_range in ranges:
            travel = cx.op("mul", each_range.step, each_range.trips)
            _set(cx, each_range.counter, cx.op("add", each_range.start, travel))


def _set(cx: Context, counter: Place, value: Expr) -> None:
    assert isinstance(counter.type, Scalar)
    places.store(cx, counter, Value(counter.type, cx.cast(value, counter.type.ir)))


def _set_counters(cx: Context, ranges: list[_Range], index: Expr) -> None:
    """By division, as compilers do it."""
    for each in reversed(ranges):
        own = index
        if each is not ranges[0]:
            quotient = cx.pinned(Op(Type.I64, "quot", (index, each.trips), cx.position))
            own, index = cx.op("sub", index, cx.op("mul", quotient, each.trips)), quotient
        _set(cx, each.counter, cx.op("add", each.start, cx.op("mul", each.step, own)))
