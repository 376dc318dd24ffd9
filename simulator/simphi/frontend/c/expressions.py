"""Translates expressions. Their side effects become statements, and what is left has none."""

from collections.abc import Callable

from pycparser import c_ast

from simphi.diagnostics import suggest
from simphi.frontend.c import calls, cilk, declarators, initializers, operators, places, statements
from simphi.frontend.c.context import Context, Frame, Place, Symbol, Value, integer
from simphi.frontend.c.literals import characters, number
from simphi.frontend.c.problems import CError, refused, unsupported
from simphi.frontend.c.syntax import Cilk, Node, Section, text_of, where
from simphi.frontend.c.types import (
    INT,
    SIZE,
    VOID,
    CType,
    Number,
    Pointer,
    Scalar,
    Signature,
    Struct,
    Void,
    alignment,
    common,
    is_integer,
)
from simphi.ir import walk
from simphi.ir.nodes import Const, Expr, If, Load, Op, Statement, Var
from simphi.ir.operators import DIVISIONS
from simphi.ir.types import Type

ONE = Value(INT, Const(Type.I32, 1))
NOTHING = Value(VOID, integer(0))
_DEEPEST = 24  # operators of one chain, after which its value so far gets a variable


def value(cx: Context, node: Node) -> Value:
    if node in cx.known:
        return cx.known[node]
    match node:
        case c_ast.Constant() if node.type != "string":
            return number(node)
        case c_ast.ID() if (symbol := cx.lookup(node.name)) and symbol.constant:
            return Value(symbol.type, symbol.constant)
        case c_ast.BinaryOp():
            return _chain(cx, node)
        case c_ast.UnaryOp() if node.op != "*":
            return _unary(cx, node)
        case c_ast.Assignment():
            return _assignment(cx, node, is_used=True)
        case c_ast.TernaryOp():
            return _choice(cx, node)
        case c_ast.Cast():
            type = declarators.type_of(cx, node.to_type.type)
            return operators.converted(cx, value(cx, node.expr), type)
        case c_ast.FuncCall():
            return calls.call(cx, node)
        case c_ast.ExprList():
            for earlier in node.exprs[:-1]:
                effect(cx, earlier)
            return value(cx, node.exprs[-1])
        case c_ast.Compound():
            return _statement_expression(cx, node.block_items or [])
        case Cilk() if not node.spawns:
            return cilk.offloaded_call(cx, node)
        case Cilk():
            raise CError("_Cilk_spawn must be a statement, or the right side of an assignment.")
        case Section():
            raise CError("An array section needs a whole statement of array notation.")
    return places.load(cx, place(cx, node))


def effect(cx: Context, node: Node) -> None:
    """Evaluates an expression whose value nothing uses."""
    match node:
        case c_ast.Assignment(op="=", rvalue=Cilk(spawns=True)):
            cilk.spawn(cx, node.rvalue, _assignable(cx, node.lvalue))
        case Cilk(spawns=True):
            cilk.spawn(cx, node, None)
        case c_ast.Assignment():
            _assignment(cx, node, is_used=False)
        case c_ast.UnaryOp(op="++" | "--" | "p++" | "p--"):
            _update(cx, node.expr, node.op[-1], ONE, is_used=False)
        case c_ast.ExprList():
            for item in node.exprs:
                effect(cx, item)
        case _:
            result = value(cx, node)
            if not is_harmless(cx, result.expr):
                cx.pinned(result.expr)


def condition(cx: Context, node: Node) -> Expr:
    return operators.truth(cx, value(cx, node))


def whole_number(cx: Context, node: Node, what: str) -> Expr:
    return operators.index(cx, value(cx, node), what)


def tried(
    cx: Context, lower: Callable[[Context, Node], Value | Place], node: Node
) -> Value | Place:
    """What an expression is, with none of its code kept."""
    with cx.inside(Frame("", cx.frame.name, "scratch")):
        return lower(cx, node)


def constant(cx: Context, node: Node, what: str) -> int:
    found = tried(cx, value, node)
    if not (isinstance(found, Value) and isinstance(found.expr, Const) and is_integer(found.type)):
        raise CError(f"{what} must be a constant integer.")
    return int(found.expr.value)


def type_of(cx: Context, node: Node) -> CType:
    """Of an expression or a type name. An array stays an array."""
    if isinstance(node, c_ast.Typename):
        return declarators.type_of(cx, node.type)
    return tried(cx, place if is_place(cx, node) else value, node).type


def is_place(cx: Context, node: Node) -> bool:
    match node:
        case c_ast.ID():
            return not (
                (symbol := cx.lookup(node.name)) and symbol.constant and not symbol.is_const
            )
        case c_ast.UnaryOp(op="*") | c_ast.Constant(type="string"):
            return True
    return isinstance(node, c_ast.ArrayRef | c_ast.StructRef | c_ast.CompoundLiteral)


def symbol_of(cx: Context, node: Node) -> Symbol:
    if not isinstance(node, c_ast.ID):
        raise CError(f"A variable's name is needed here, not {text_of(node)}.")
    symbol = cx.lookup(node.name)
    if symbol is None or isinstance(symbol.type, Signature):
        symbol = calls.function_symbol(cx, node.name) or symbol
    if symbol is None:
        names = [name for scope in cx.scopes for name in scope.ordinary]
        hint = suggest(node.name, names) if names else ""
        message = f"'{node.name}' is not declared. {hint if hint.startswith('Did') else ''}"
        raise CError("" if cx.linker.is_incomplete else message.strip())
    if symbol.is_broken or symbol.is_type or (symbol.constant and not symbol.is_const):
        raise CError("" if symbol.is_broken else f"'{node.name}' is no variable.")
    return symbol


def place(cx: Context, node: Node) -> Place:
    match node:
        case c_ast.ID(name="__func__"):
            return cx.linker.string(cx, cx.frame.name.encode())
        case c_ast.ID():
            if not cx.lookup(node.name) and (error := refused(node.name)):
                raise error
            return places.of_symbol(cx, symbol_of(cx, node))
        case c_ast.Constant(type="string"):
            return cx.linker.string(cx, characters(node.value))
        case c_ast.ArrayRef():
            array, index = value(cx, node.name), value(cx, node.subscript)
            if isinstance(array.type, Pointer):
                operators.index(cx, index)
            elif not isinstance(index.type, Pointer):
                raise CError(f"{text_of(node.name)} is no array and no pointer.")
            return pointee(operators.binary(cx, "+", array, index), node)
        case c_ast.UnaryOp(op="*"):
            return pointee(value(cx, node.expr), node)
        case c_ast.StructRef():
            return _member(cx, node)
        case c_ast.CompoundLiteral():
            return initializers.compound_literal(cx, node)
        case c_ast.GenericSelection():
            raise unsupported("_Generic is not supported.")
    raise CError(f"{text_of(node)} is not in memory, so it has no address and takes no value.")


def pointee(pointer: Value, node: Node) -> Place:
    if not isinstance(pointer.type, Pointer):
        raise CError(f"{text_of(node)} needs a pointer, but has the type {pointer.type}.")
    return Place(pointer.type.to, pointer.expr, text_of(node))


def _member(cx: Context, node: Node) -> Place:
    if node.type == "->":
        whole = pointee(value(cx, node.name), node)
    elif is_place(cx, node.name):
        whole = place(cx, node.name)
    else:
        found = value(cx, node.name)
        whole = Place(found.type, found.expr, "")
    if not isinstance(whole.type, Struct):
        hint = " Use '->'." if isinstance(whole.type, Pointer) and node.type == "." else ""
        raise CError(f"{text_of(node.name)} is no struct, so it has no '{node.field.name}'.{hint}")
    if not (path := whole.type.path(node.field.name)):
        names = [member.name for member in whole.type.members or () if member.name]
        raise CError(f"{whole.type} has no '{node.field.name}'. {suggest(node.field.name, names)}")
    for member in path:
        whole = places.part(cx, whole, member.offset, member.type, text_of(node))
    return whole


def address_of(cx: Context, target: Place) -> Value:
    if target.symbol:
        target.symbol.escapes = True
    return Value(Pointer(target.type), cx.pinned(target.pointer))


def _unary(cx: Context, node: Node) -> Value:
    match node.op:
        case "&":
            return address_of(cx, place(cx, node.expr))
        case "sizeof":
            return Value(SIZE, cx.cast(places.size_of(cx, type_of(cx, node.expr)), Type.U64))
        case "_Alignof":
            return Value(SIZE, Const(Type.U64, alignment(type_of(cx, node.expr))))
        case "++" | "--":
            return _update(cx, node.expr, node.op[0], ONE, is_used=True)
        case "p++" | "p--":
            target = _assignable(cx, node.expr)
            old = places.pinned(cx, places.load(cx, target))
            places.store(
                cx, target, operators.binary(cx, node.op[-1], places.load(cx, target), ONE)
            )
            return old
    return operators.unary(cx, node.op, value(cx, node.expr))


def _assignable(cx: Context, node: Node) -> Place:
    target = place(cx, node)
    if target.symbol and target.symbol.is_const:
        raise CError(f"{target.text} is const, and cannot be assigned.")
    return target


def _assignment(cx: Context, node: Node, is_used: bool) -> Value:
    given = value(cx, node.rvalue)
    if node.op != "=":
        return _update(cx, node.lvalue, node.op[:-1], given, is_used)
    with cx.nested() as effects:
        target = _assignable(cx, node.lvalue)
    given = places.pinned(cx, given) if effects and isinstance(given.type, Scalar) else given
    cx.emit(*effects)
    return _stored(cx, target, given, is_used)


def _update(cx: Context, node: Node, operator: str, operand: Value, is_used: bool) -> Value:
    target = _assignable(cx, node)
    return _stored(
        cx, target, operators.binary(cx, operator, places.load(cx, target), operand), is_used
    )


def _stored(cx: Context, target: Place, given: Value, is_used: bool) -> Value:
    if is_used and isinstance(target.type, Scalar):
        given = places.pinned(cx, operators.converted(cx, given, target.type))
    places.store(cx, target, given)
    return given


def _chain(cx: Context, node: Node) -> Value:
    """`a + b + c + ...` leans to the left, and may be very long."""
    links = []
    while isinstance(node, c_ast.BinaryOp) and node not in cx.known:
        links.append(node)
        node = node.left
    result = value(cx, node)
    for length, link in enumerate(reversed(links), 1):
        if link.op in ("&&", "||"):
            result = _logical(cx, link, operators.truth(cx, result))
        else:
            result = operators.binary(cx, link.op, result, value(cx, link.right))
        result = result if length % _DEEPEST else places.pinned(cx, result)
    return result


def is_harmless(cx: Context, expr: Expr) -> bool:
    """Whether it may be evaluated where the program would not."""
    for part in walk.expressions(expr):
        if isinstance(part, Load):
            base = part.address.base
            symbol = cx.linker.origins.variables.get(base) if isinstance(base, Var) else None
            if not (symbol and symbol.frame is cx.frame and isinstance(symbol.type, Scalar)):
                return False
        elif isinstance(part, Op) and part.operator in DIVISIONS and not part.type.is_float:
            divisor = part.operands[-1]
            if not (isinstance(divisor, Const) and divisor.value):
                return False
    return True


def _logical(cx: Context, node: Node, left: Expr) -> Value:
    is_and = node.op == "&&"
    with cx.nested() as effects:
        right = condition(cx, node.right)
    if isinstance(left, Const):
        cx.emit(*effects * (bool(left.value) == is_and))
        return operators.of_truth(cx, right if bool(left.value) == is_and else left)
    if not effects and is_harmless(cx, right):
        return operators.of_truth(cx, cx.op("and" if is_and else "or", left, right))
    result = cx.assign(cx.variable(Type.BOOL), left)
    with cx.nested() as last:
        cx.assign(result, right)
    cx.emit(If(result if is_and else cx.op("not", result), (*effects, *last), (), cx.position))
    return operators.of_truth(cx, result)


def _choice(cx: Context, node: Node) -> Value:
    test, blocks, arms = condition(cx, node.cond), list[list[Statement]](), []
    for arm in (node.iftrue, node.iffalse):
        with cx.nested() as block:
            arms.append(value(cx, arm))
        blocks.append(block)
    type = _choice_type(arms[0].type, arms[1].type)
    results = []
    for block, found in zip(blocks, arms, strict=True):
        with cx.nested() as conversion:
            results.append(
                integer(0) if type is VOID else operators.converted(cx, found, type).expr
            )
        block += conversion
    if isinstance(test, Const):
        cx.emit(*blocks[not test.value])
        return Value(type, results[not test.value])
    # Loads that the test has made already cannot fail in an arm: that is how MAX(a[i], m) reads.
    tested = {part.address.text for part in walk.expressions(test) if isinstance(part, Load)}
    if not any(blocks) and all(is_harmless(cx, r) or _text(r) in tested for r in results):
        return Value(type, cx.op("select", test, *results))
    chosen = cx.variable(results[0].type)
    for block, result in zip(blocks, results, strict=True):
        with cx.nested() as last:
            cx.assign(chosen, result)
        block += last
    cx.emit(If(test, tuple(blocks[0]), tuple(blocks[1]), cx.position))
    return Value(type, chosen)


def _text(expr: Expr) -> str | None:
    is_whole = (
        isinstance(expr, Load) and len(expr.address.text) < 80 and "..." not in expr.address.text
    )
    return expr.address.text if isinstance(expr, Load) and is_whole else None


def _choice_type(a: CType, b: CType) -> CType:
    if isinstance(a, Void) or isinstance(b, Void):
        return VOID
    if isinstance(a, Number) and isinstance(b, Number):
        return common(a, b)
    return b if isinstance(b, Pointer) and (not isinstance(a, Pointer) or a.to == VOID) else a


def _statement_expression(cx: Context, items: list[Node]) -> Value:
    """GNU C's `({ ...; value; })`."""
    with cx.scope():
        statements.sequence(cx, items[:-1])
        if items and not statements.is_expression(items[-1]):
            statements.sequence(cx, items[-1:])
        elif items:
            cx.position = where(items[-1]) or cx.position
            return places.pinned(cx, value(cx, items[-1]))
    return NOTHING
