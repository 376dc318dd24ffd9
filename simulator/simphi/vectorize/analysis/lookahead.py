"""Builds what a vector pass works out before its body: exits, and lanes that conflict.

Each is a probe, a copy of the part of the body that computes one value. Since a probe runs early
and for all lanes, it must not overtake a store that it depends on, nor fault in a lane that an exit
would have cancelled.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from simphi.ir import flow, walk
from simphi.ir.build import TRUE, op
from simphi.ir.nodes import Address, Assign, Block, Exit, Expr, Loop, Scope, Statement, Var
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Form, wrapped
from simphi.vectorize.analysis.carries import Carry
from simphi.vectorize.analysis.dependences import Dependence, may_conflict, never_passed
from simphi.vectorize.analysis.lookahead_slices import Probe, probe

_WHOLE_BODY = -1  # a label


@dataclass(frozen=True)
class Lookahead:
    """The probes that run before the body in each pass, in the order of these fields."""

    carries: tuple[Carry, ...] = ()
    exits: Probe | None = None  # has a result in the lanes that leave the loop
    keys: tuple[Probe, ...] = ()  # pointers; lanes with equal ones run in different rounds

    @property
    def probes(self) -> list[Probe]:
        return [*(c.probe for c in self.carries), *filter(None, [self.exits]), *self.keys]

    def __bool__(self) -> bool:
        return bool(self.probes)


def exit_probe(loop: Loop) -> Probe | None:
    """The probe that finds the lanes which leave the loop early. None if it has no exit."""
    ways, leaves = walk.escapes(loop.body), Var(Type.BOOL, "#leaves")

    def marked(statement: Statement) -> Block | None:
        at = statement.position
        return (Assign(leaves, TRUE, at), Exit(_WHOLE_BODY, at)) if statement in ways else None

    return probe((Scope(_WHOLE_BODY, loop.body, loop.position),), leaves, marked) if ways else None


def key_probe(loop: Loop, address: Address) -> Probe | None:
    """The probe for the pointer at which each lane uses an address.

    It is None unless the address has one value in all its uses by an iteration.
    """
    first, key = _first_user(loop.body, address), Var(Type.POINTER, "#key")
    pointer: Expr = address.base
    for s in address.subscripts:
        index = wrapped(s.index, s.extent) if address.is_bounded else s.index
        pointer = op("add", pointer, op("mul", index, s.stride))
    if first is None:
        return None
    return probe(
        loop.body, key, lambda s: (Assign(key, pointer, s.position),) if s is first else None
    )


def _first_user(block: Block, address: Address) -> Statement | None:
    """The first statement with this address, if all other uses follow it and find it unchanged."""
    users = [
        k for k, s in enumerate(block) if any(a.address == address for a in walk.accesses((s,)))
    ]
    first = block[users[0]]
    if any(access.address == address for access in walk.own_accesses(first)):
        span = block[users[0] : users[-1] + bool(walk.blocks(block[users[-1]]))]
        is_steady = not flow.address_inputs(address) & (walk.assigned(span) | walk.written(span))
        return first if is_steady else None
    inner = [b for b in walk.blocks(first) if any(a.address == address for a in walk.accesses(b))]
    return _first_user(inner[0], address) if len(users) == len(inner) == 1 else None


def overtaken(loop: Loop, forms: list[Form], ahead: Probe, lanes: int) -> Iterator[Dependence]:
    """The dependences from stores to the probe's loads, which running ahead could break."""
    sites = {load.site for load in ahead.loads}
    for place, load in enumerate(forms):
        for k, store in enumerate(forms if load.access.site in sites else ()):
            if may_conflict(load, store):
                test = never_passed(loop, store, load, lanes, same_iteration=k < place)
                yield from [Dependence(store, load, None, test)] * (test != TRUE)


def can_speculate(forms: list[Form], ahead: Probe) -> bool:
    """Whether a probe may run for iterations that an exit cancels, once bounds are checked."""
    sites = {load.site for load in ahead.loads}
    loads = (form for form in forms if form.access.site in sites)
    is_checked = all(form.known_at_entry and (form.base or not form.wraps) for form in loads)
    return is_checked and not ahead.may_fault_besides_loads
