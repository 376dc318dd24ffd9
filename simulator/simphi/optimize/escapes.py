"""Finds the local arrays whose addresses go nowhere, so that no other pointer can reach them.

An address is followed through the variables that are computed from it. It escapes if one of those
is stored, passed to a call or turned into a number, or if an access through one is not known to
be of that array alone.
"""

from collections.abc import Iterable, Iterator

from simphi.ir import walk
from simphi.ir.nodes import Assign, Block, Call, Expr, Load, Op, Store, Var
from simphi.ir.program import Kind
from simphi.ir.types import Type


def unescaped(body: Block, locals: Iterable[Var], result: Var | None) -> set[str]:
    """The names of their pointers, which their accesses' labels have too."""
    statements = list(walk.statements(body))
    copies = [s for s in statements if isinstance(s, Assign) and s.target.type is Type.POINTER]
    holds = {pointer: {pointer.name} for pointer in locals}

    def held(expr: Expr) -> set[str]:
        return {name for variable in _sources(expr) for name in holds.get(variable, ())}

    while growing := [s for s in copies if held(s.value) - holds.get(s.target, set())]:
        for copy in growing:
            holds[copy.target] = holds.get(copy.target, set()) | held(copy.value)
    found = set().union(*holds.values()) - (held(result) if result else set())
    used = {result}.union(*map(walk.reads, statements)) - {None} if found else set()
    for statement in statements if found else ():
        for node in (*walk.expressions(statement), statement):
            operands = walk.operands(node)
            if isinstance(node, Load | Store):
                labels = {x.rpartition(":")[0] for x in node.address.allocations}
                found -= {x for x in held(node.address.base) if labels != {Kind.OBJECT + x}}
                operands = (node.value,) if isinstance(node, Store) else ()
            elif (
                isinstance(node, Assign)
                or (isinstance(node, Op) and node.type is Type.POINTER)
                or (isinstance(node, Call) and node.result not in used and _keeps_nothing(node))
            ):
                continue
            found -= set().union(*map(held, operands))
    return found


def _keeps_nothing(call: Call) -> bool:
    """Initializers use these two."""
    return str(call.callee).partition("#")[0] in ("memset", "memcpy")


def _sources(expr: Expr) -> Iterator[Var]:
    """The variables whose address a pointer may be."""
    if isinstance(expr, Var):
        yield expr
    elif isinstance(expr, Op) and expr.type is Type.POINTER:
        for operand in expr.operands:
            yield from _sources(operand)
