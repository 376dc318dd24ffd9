"""Puts what an inlined accessor has computed in the place where it is used.

C++ reaches its data through small functions: `v[i]`, `v.size()`, `*it`. Inlining leaves a chain of
copies for each, in which the loop analyses see neither an array nor a bound. This pass substitutes
such variables for as long as nothing changes their inputs, and drops the copies. What is left is
what the same loop in C gives. An object whose address went only through those copies becomes
variables.
"""

from collections import Counter
from dataclasses import replace

from simphi.ir import walk
from simphi.ir.folding import simplified
from simphi.ir.nodes import (
    UNBOUNDED,
    Address,
    Assign,
    Block,
    Const,
    Expr,
    Load,
    Loop,
    Op,
    Scope,
    Statement,
    Store,
    Subscript,
    Var,
    While,
)
from simphi.ir.program import ANY_TYPE, PREFETCH, UNSET_READ, Function, Kind
from simphi.ir.registers import InRegisters, plain_accesses
from simphi.ir.rewrite import Rewriter
from simphi.ir.structure import without_tail_exits
from simphi.ir.types import Type

_LARGEST = 40  # nodes of an expression that is substituted
_FIRST_INLINED = 10**12  # of the numbers that end the names of a callee's variables


def forwarded(function: Function) -> Function:
    body = without_tail_exits(function.body) if not walk.loops(function.body) else function.body
    while True:
        kept = {function.result, *(x.target for x in walk.parameter_assignments(body))}
        body = _without_unused(_Forwarding(kept).block(body), kept)
        plain = plain_accesses(body, {local.pointer: local.size for local in function.locals})
        locals = tuple(local for local in function.locals if local.pointer not in plain)
        function = replace(function, body=(body := InRegisters(plain).block(body)), locals=locals)
        if not plain:
            unshared = _unshared_vectors(function)
            return (
                replace(function, body=_PrivatePointers(unshared).block(body))
                if unshared
                else function
            )


def _unshared_vectors(function: Function) -> set[Var]:
    """The locals that hold a vector, and whose addresses now go nowhere. `v[k]` leaves such."""
    accesses = list(walk.accesses(function.body))
    vectors = {x.address.base for x in accesses if x.address.vector}
    if not (own := {local.pointer for local in function.locals if local.pointer in vectors}):
        return own
    parts = (x for statement in walk.statements(function.body) for x in walk.expressions(statement))
    uses = Counter(x for x in parts if isinstance(x, Var))
    bases = Counter(x.address.base for x in accesses)
    return {pointer for pointer in own if uses[pointer] == bases[pointer]}


class _PrivatePointers(Rewriter):
    """Labels the accesses through these pointers as meeting no others."""

    def __init__(self, pointers: set[Var]) -> None:
        self._pointers = pointers

    def address(self, address: Address) -> Address:
        address, base = super().address(address), address.base
        if not (isinstance(base, Var) and base in self._pointers):
            return address
        labels = (Kind.PRIVATE.named(base.name, type) for type in _types(address))
        return replace(address, allocations=frozenset(labels))


def _is_passing(variable: Var) -> bool:
    """Whether it is a temporary, a reference or a callee's, and so none of the source's own."""
    name = variable.name
    is_inlined = any(x.isdigit() and int(x) >= _FIRST_INLINED for x in name.split("#")[1:])
    is_own = name[0] in "#&" or name.startswith("a temporary")
    return (is_inlined or is_own) and not name.startswith((PREFETCH, UNSET_READ))


def _types(address: Address) -> set[str]:
    return {name.partition("|")[0].rpartition(":")[2] for name in address.allocations}


class _Forwarding(Rewriter):
    def __init__(self, kept: set[Var | None]) -> None:
        self._kept = kept
        self._values: dict[Var, Expr] = {}

    def variable(self, variable: Var) -> Expr:
        return self._values.get(variable, variable)

    def operation(self, op: Op) -> Expr:
        match op:
            case Op(_, "mul"):  # a pointer's offset keeps its shape
                return op
            case Op(Type.BOOL, "ne", (Op(_, "cast", (inner,)), Const(_, 0))) if (
                inner.type is Type.BOOL
            ):
                return inner
        return simplified(op)

    def address(self, address: Address) -> Address:
        """The sum that a returned reference is becomes subscripts."""
        address = super().address(address)
        base, subscripts = address.base, list(address.subscripts)
        while isinstance(base, Op) and base.operator == "add":
            offset = base.operands[1]
            if not (isinstance(offset, Op) and offset.operator == "mul"):
                break
            base, (index, stride) = base.operands[0], offset.operands
            if subscripts[0].stride == stride:
                index = simplified(
                    Op(Type.I64, "add", (index, subscripts.pop(0).index), offset.position)
                )
            subscripts.insert(0, Subscript(index, stride, UNBOUNDED))
        return replace(address, base=base, subscripts=tuple(subscripts))

    def _simple(self, operand: Const | Var) -> Const | Var:
        changed = self.expr(operand)
        return changed if isinstance(changed, Const | Var) else operand

    def _forget(self, block: Block) -> None:
        """Forgets every value that the block may change."""
        changed, statements = walk.assigned(block), list(walk.statements(block))
        stored = {x for s in statements if isinstance(s, Store) for x in _types(s.address)}
        is_opaque = ANY_TYPE in stored or walk.is_watched(block)

        def holds(value: Expr) -> bool:
            loaded = {
                x for e in walk.expressions(value) if isinstance(e, Load) for x in _types(e.address)
            }
            is_stale = (loaded and is_opaque) or loaded & stored or (stored and ANY_TYPE in loaded)
            return not (is_stale or walk.reads(value) & changed)

        self._values = {v: x for v, x in self._values.items() if v not in changed and holds(x)}

    def statement(self, statement: Statement) -> Block:
        statement = self.heading(statement)
        if not walk.blocks(statement):
            self._forget((statement,))
            if isinstance(statement, Assign) and self._may_forward(statement):
                self._values[statement.target] = statement.value
            return (statement,)
        if _ends_in_return(statement):
            return self.block(without_tail_exits((statement,)))
        before = self._values
        self._forget((statement,))
        after = self._values
        if isinstance(statement, Loop | While) or getattr(statement, "kind", None):
            before = {v: x for v, x in after.items() if _is_free(x)}

        def inner(block: Block) -> Block:
            self._values = dict(before)
            return self.block(block)

        statement, self._values = walk.map_blocks(statement, inner), after
        return (statement,)

    def _may_forward(self, assignment: Assign) -> bool:
        target, parts = assignment.target, list(walk.expressions(assignment.value))
        is_check = any(isinstance(x, Op) and x.operator == "index" for x in parts)
        is_simple = len(parts) <= _LARGEST and target not in parts and not is_check
        return is_simple and _is_passing(target) and target not in self._kept


def _ends_in_return(statement: Statement) -> bool:
    """Whether it is the scope of an inlined function that only returns at its end."""
    if not isinstance(statement, Scope) or statement.kind or walk.loops(statement.body):
        return False
    return not any(
        isinstance(x, Scope) and x.label == statement.label
        for x in without_tail_exits((statement,))
    )


def _is_free(value: Expr) -> bool:
    """Whether it costs nothing inside a loop: a variable, or the address of one of its fields."""
    match value:
        case Op(Type.POINTER, "add", (base, Op(_, "mul", (Const(), Const())))):
            return _is_free(base)
    return isinstance(value, Const | Var)


def _without_unused(body: Block, kept: set[Var | None]) -> Block:
    statements = list(walk.statements(body))
    uses = Counter(variable for statement in statements for variable in walk.reads(statement))
    dropped = set()
    for statement in reversed(statements):
        if (
            isinstance(statement, Assign)
            and not uses[target := statement.target]
            and target not in kept
        ):
            is_check = any(
                isinstance(x, Op) and x.operator == "index" for x in walk.expressions(statement)
            )
            if _is_passing(target) and not is_check:
                dropped.add(statement)
                uses.subtract(walk.reads(statement))

    def remaining(block: Block) -> Block:
        return tuple(walk.map_blocks(x, remaining) for x in block if x not in dropped)

    return remaining(body)
