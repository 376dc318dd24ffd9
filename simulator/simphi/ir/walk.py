"""Small functions that search and rebuild IR trees.

Those that take a block look at every depth. Those that take one statement look only at its own
expressions, and not into the blocks that it holds.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import cast

from simphi.ir.nodes import (
    Address,
    Array,
    Assign,
    Block,
    Call,
    Const,
    Exit,
    Expr,
    If,
    Load,
    Loop,
    Op,
    Scope,
    Statement,
    Store,
    Value,
    Var,
    While,
)
from simphi.ir.operators import DIVISIONS, EFFECTS

Access = Load | Store
SYNCHRONISING = ("atomic", "critical", "flush")  # kinds of scope
_WITH_BODY = Loop, While, Scope
_EXPRESSIONS = frozenset({Const, Var, Op, Load})


def blocks(statement: Statement) -> tuple[Block, ...]:
    """The blocks directly inside a statement."""
    if isinstance(statement, If):
        return statement.then, statement.otherwise
    if isinstance(statement, _WITH_BODY):
        return (statement.body,)
    return ()


def map_blocks(statement: Statement, change: Callable[[Block], Block]) -> Statement:
    """The statement with `change` applied to each block directly inside it."""
    if isinstance(statement, If):
        return replace(
            statement, then=change(statement.then), otherwise=change(statement.otherwise)
        )
    if isinstance(statement, _WITH_BODY):
        return replace(statement, body=change(statement.body))
    return statement


def statements(block: Block) -> Iterator[Statement]:
    """Every statement at any depth, in source order."""
    for statement in block:
        yield statement
        if type(statement) is not Assign:
            for inner in blocks(statement):
                yield from statements(inner)


def address_parts(address: Address) -> tuple[Expr, ...]:
    """The base, and then the index, stride and extent of each subscript."""
    parts: tuple[Expr, ...] = (address.base,)
    for subscript in address.subscripts:
        parts += subscript.index, subscript.stride, subscript.extent
    return parts


def _checked_parts(address: Address) -> tuple[Expr, ...]:
    parts = address_parts(address)
    for bound in address.bounds:
        parts += bound.first, bound.extent
    return parts


def timed_operands(node: Expr | Statement) -> tuple[Expr, ...]:
    """The operands of a node, without the bounds that only simphi checks."""
    unused = 2 * len(node.address.bounds) if isinstance(node, Load | Store) else 0
    return operands(node)[: -unused or None]


def operands(node: Expr | Statement) -> tuple[Expr, ...]:
    """The expressions that a node itself evaluates, in order."""
    match node:
        case Op():
            return node.operands
        case Load():
            return _checked_parts(node.address)
        case Store():
            return (node.value, *_checked_parts(node.address))
        case Assign():
            return (node.value,)
        case If():
            return (node.condition,)
        case Loop():
            chunk = node.directives.chunk
            return (node.start, node.step, node.trips, *([chunk] if chunk else []))
        case Call():
            return (*node.arguments, *([node.callee] if isinstance(node.callee, Var) else []))
    return ()


def expressions(node: Expr | Statement) -> Iterator[Expr]:
    """Every expression in a node, operands first; not those of a statement's inner blocks."""
    found: list[Expr] = []
    pending = [cast("Expr", node)] if type(node) in _EXPRESSIONS else [*operands(node)]
    while pending:
        found.append(part := pending.pop())
        if type(part) is not Var and type(part) is not Const:
            pending += operands(part)
    return reversed(found)


def reads(node: Expr | Statement) -> set[Var]:
    """The variables that a node itself reads."""
    return {part for part in expressions(node) if isinstance(part, Var)}


def own_accesses(node: Expr | Statement) -> list[Access]:
    """The loads of a node and then its store, in the order that they happen."""
    loads: list[Access] = [part for part in expressions(node) if isinstance(part, Load)]
    return [*loads, node] if isinstance(node, Store) else loads


def address_loads(address: Address) -> list[Access]:
    """The loads that an address is computed from, such as `at[i]` in `a[at[i]]`."""
    return [load for part in _checked_parts(address) for load in own_accesses(part)]


def accesses(block: Block) -> list[Access]:
    """Every load and store at any depth, in the order of the source."""
    return [access for statement in statements(block) for access in own_accesses(statement)]


def element_size(access: Access) -> int:
    """The bytes that it moves at one address."""
    if (vector := access.address.vector) and vector.indices:
        return vector.element.size
    return (access.value.type if isinstance(access, Store) else access.type).size


def has_vectors(block: Block) -> bool:
    """Whether it computes or moves vectors of its own, as intrinsics do."""
    return any(part.type.is_vector for s in statements(block) for part in expressions(s))


def assigned(block: Block) -> set[Var]:
    """The variables that a block changes, loop indices included."""
    return {variable for statement in statements(block) if (variable := target(statement))}


def target(statement: Statement) -> Var | None:
    """The variable that a statement itself sets."""
    match statement:
        case Assign():
            return statement.target
        case Loop():
            return statement.index
        case Call():
            return statement.result
    return None


def calls(block: Block) -> list[Call]:
    return [s for s in statements(block) if isinstance(s, Call)]


def effect(statement: Statement) -> Op | None:
    """The call of numba's runtime that a statement makes."""
    value = statement.value if isinstance(statement, Assign) else None
    return value if isinstance(value, Op) and value.operator in EFFECTS else None


def effects(block: Block) -> list[Op]:
    return [found for statement in statements(block) if (found := effect(statement))]


def parameter_assignments(block: Block) -> set[Assign]:
    """The assignments that hand arguments to the calls that the compiler cannot inline."""
    return {
        assignment
        for call in statements(block)
        if isinstance(call, Scope)
        for assignment in call.body[: len(call.parameters)]
        if isinstance(assignment, Assign) and str(assignment.target) in dict(call.parameters)
    }


def is_watched(block: Block) -> bool:
    """Whether a call, or another thread, may rightly look at memory in the middle of the block."""
    return any(
        isinstance(s, Call) or (isinstance(s, Scope) and s.kind in SYNCHRONISING)
        for s in statements(block)
    )


def written(block: Block) -> frozenset[str]:
    """The allocations that a block may store to."""
    stores = (s for s in statements(block) if isinstance(s, Store))
    return frozenset(name for store in stores for name in store.address.allocations)


def loops(block: Block) -> list[Loop | While]:
    return [s for s in statements(block) if isinstance(s, Loop | While)]


def escapes(block: Block) -> list[Exit]:
    """The exits that leave the block."""
    inner = {s.label for s in statements(block) if isinstance(s, Scope)}
    return [s for s in statements(block) if isinstance(s, Exit) and s.label not in inner]


def always_exits(block: Block) -> bool:
    """Whether the block holds an `Exit` that is under no condition."""
    return any(isinstance(statement, Exit) for statement in block)


def always_stores(block: Block, address: Address) -> bool:
    """Whether every path through the block, and through each iteration in it, stores there."""
    for statement in block:
        if isinstance(statement, Store) and statement.address == address:
            return True
        if blocks(statement) and all(always_stores(inner, address) for inner in blocks(statement)):
            return not escapes((statement,))
        if escapes((statement,)):
            return False
    return False


def may_fault(expr: Expr) -> bool:
    """Whether evaluating an expression where the program does not could report a false fault."""
    for part in expressions(expr):
        if isinstance(part, Load) or (isinstance(part, Op) and part.operator == "index"):
            return True
        if isinstance(part, Op) and part.operator in EFFECTS:
            return True
        if isinstance(part, Op) and part.operator in DIVISIONS:
            divisor = part.operands[-1]
            if not (isinstance(divisor, Const) and divisor.value):
                return True
    return False


def variables(value: Value | None) -> list[Var]:
    """The scalar variables that make up a parameter or a result."""
    if isinstance(value, Array):
        return [value.data, *value.shape, *(s for s in value.strides if isinstance(s, Var))]
    if isinstance(value, tuple):
        return [variable for item in value for variable in variables(item)]
    return [] if value is None else [value]


def returned(value: Value | None) -> set[str]:
    """The allocations that the arrays of a result may lie in."""
    if isinstance(value, tuple):
        return set().union(*map(returned, value))
    return set(value.allocations) if isinstance(value, Array) else set()


def substitute(expr: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """The expression with each outermost part that `change` answers for replaced."""
    if (changed := change(expr)) is not None:
        return changed
    if isinstance(expr, Op):
        parts = tuple(substitute(part, change) for part in expr.operands)
        return Op(
            expr.type, expr.operator, parts, expr.position, expr.is_checked, expr.is_unrounded
        )
    if isinstance(expr, Load):
        return replace(expr, address=substitute_address(expr.address, change))
    return expr


def substitute_address(address: Address, change: Callable[[Expr], Expr | None]) -> Address:
    subscripts = tuple(
        replace(
            s,
            index=substitute(s.index, change),
            stride=substitute(s.stride, change),
            extent=substitute(s.extent, change),
        )
        for s in address.subscripts
    )
    bounds = tuple(
        x._replace(first=substitute(x.first, change), extent=substitute(x.extent, change))
        for x in address.bounds
    )
    base = substitute(address.base, change)
    return replace(address, base=base, subscripts=subscripts, bounds=bounds)
