"""Moves objects out of memory into variables, if their addresses go nowhere.

An object qualifies if its pointer is used only to load and store at constant offsets, and those
pieces do not overlap. Each piece then becomes a variable, which the loop analyses can follow.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from simphi.ir import walk
from simphi.ir.nodes import Address, Assign, Block, Const, Expr, Load, Statement, Store, Var
from simphi.ir.rewrite import Rewriter
from simphi.ir.types import Type


def fixed_offset(address: Address) -> int | None:
    """The bytes between an address and its base, if they are a constant."""
    if address.is_lanewise:
        return None
    total = 0
    for subscript in address.subscripts:
        if not (isinstance(subscript.index, Const) and isinstance(subscript.stride, Const)):
            return None
        total += int(subscript.index.value * subscript.stride.value)
    return total


def access_type(access: walk.Access) -> Type:
    return access.value.type if isinstance(access, Store) else access.type


def plain_accesses(block: Block, sizes: Mapping[Var, int]) -> dict[Var, list[walk.Access]]:
    """The accesses to each object that can become variables. `sizes` has the candidates' bytes."""
    found: dict[Var, list[walk.Access]] = {pointer: [] for pointer in sizes}
    other_uses = dict.fromkeys(sizes, 0)
    for statement in walk.statements(block):
        for part in (*walk.expressions(statement), statement):
            if isinstance(part, Var) and part in sizes:
                other_uses[part] += 1
            elif isinstance(part, Load | Store) and fixed_offset(part.address) is not None:
                base = part.address.base
                if isinstance(base, Var) and base in sizes:
                    other_uses[base] -= 1
                    found[base].append(part)
    return {p: uses for p, uses in found.items() if not other_uses[p] and _apart(uses, sizes[p])}


def _apart(accesses: list[walk.Access], size: int) -> bool:
    pieces = {(fixed_offset(access.address) or 0, access_type(access)) for access in accesses}
    spans = [(0, 0), *sorted((start, start + kind.size) for start, kind in pieces), (size, size)]
    return all(earlier[1] <= later[0] for earlier, later in pairwise(spans))


def register(pointer: Var, offset: int, type: Type) -> Var:
    """The variable for a part of an object. The pointer to `x` is called `&x`."""
    return Var(type, f"{pointer.name.removeprefix('&')}#{offset}")


class InRegisters(Rewriter):
    """Turns the accesses through these pointers, found by `plain_accesses`, into variables."""

    def __init__(self, pointers: Iterable[Var]) -> None:
        self._pointers = set(pointers)

    def load(self, load: Load) -> Expr:
        return self._register(load) or super().load(load)

    def store(self, store: Store) -> Statement:
        if variable := self._register(store):
            return Assign(variable, self.expr(store.value), store.position)
        return super().store(store)

    def _register(self, access: walk.Access) -> Var | None:
        base = access.address.base
        if not (isinstance(base, Var) and base in self._pointers):
            return None
        return register(base, fixed_offset(access.address) or 0, access_type(access))
