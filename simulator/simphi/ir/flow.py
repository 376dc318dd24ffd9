"""Data flow: which variables are still needed, and what a value depends on.

Liveness walks the statements backwards, and repeats a loop's body until nothing more is needed.
Dependence ignores the order of statements and takes an allocation as one value, so it may find too
much, but never too little.
"""

from collections.abc import Iterable

from simphi.ir import walk
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Call,
    Exit,
    Expr,
    If,
    Kernel,
    Load,
    Loop,
    Scope,
    Statement,
    Store,
    Var,
    While,
)

Live = frozenset[Var]
Place = Var | str  # a variable, or an allocation by name


class Liveness:
    """For each statement, the variables whose values may be read later."""

    def __init__(self, block: Block, at_end: Iterable[Var] = ()) -> None:
        self.before: dict[Statement, Live] = {}
        self.after: dict[Statement, Live] = {}
        self._at_label: dict[int, Live] = {}
        self.at_start = self._block(block, frozenset(at_end))

    @classmethod
    def of(cls, kernel: Kernel) -> "Liveness":
        """The liveness in a kernel's body, after which only its result is needed."""
        return cls(kernel.body, walk.variables(kernel.result))

    def _block(self, block: Block, live: Live) -> Live:
        for statement in reversed(block):
            self.after[statement] = live
            live = self.before[statement] = self._through(statement, live) | walk.reads(statement)
        return live

    def _through(self, statement: Statement, live: Live) -> Live:
        match statement:
            case Assign():
                return live - {statement.target}
            case Call():
                return live - {statement.result}
            case If():
                return self._block(statement.then, live) | self._block(statement.otherwise, live)
            case Scope():
                self._at_label[statement.label] = live
                return self._block(statement.body, live)
            case Exit():
                return self._at_label.get(statement.label, frozenset())
            case Loop():
                return self._repeat(statement, live, frozenset({statement.index}))
            case While():
                return self._repeat(statement, frozenset(), frozenset())
        return live

    def _repeat(self, loop: Loop | While, live: Live, own: Live) -> Live:
        live |= self.before.get(loop, frozenset()) - walk.reads(loop)  # saves a pass in nests
        while not (needed := self._block(loop.body, live) - own) <= live:
            live |= needed
        return live


def carried(loop: Loop | While) -> set[Var]:
    """The variables that an iteration may read from an earlier one."""
    return walk.assigned(loop.body) & Liveness(loop.body).at_start


def dependents(block: Block, sources: set[Var]) -> set[Var]:
    """The sources, and the variables that are anywhere computed from them."""
    found, size = set(sources), 0
    setters = [(x, walk.reads(s)) for s in walk.statements(block) if (x := walk.target(s))]
    while size != len(found):
        size = len(found)
        found.update(target for target, reads in setters if reads & found)
    return found


def inputs(node: Expr | Statement) -> set[Place]:
    """The variables and allocations that a node itself reads."""
    places: set[Place] = set(walk.reads(node))
    for part in walk.expressions(node):
        if isinstance(part, Load):
            places |= part.address.allocations
    return places


def address_inputs(address: Address) -> set[Place]:
    """The variables and allocations that an address is computed from."""
    return set().union(*map(inputs, walk.address_parts(address)))


def outputs(statement: Statement) -> set[Place]:
    """The variables and allocations that a statement itself changes."""
    if isinstance(statement, Store):
        return set(statement.address.allocations)
    return {variable} if (variable := walk.target(statement)) else set()


def influences(block: Block, places: Iterable[Place]) -> set[Place]:
    """The places, and all whose values can change theirs, by data or by control."""
    edges = list(_dependences(block, set()))
    found = set(places)
    size = -1
    while size != len(found):
        size = len(found)
        for changed, read in edges:
            if changed & found:
                found |= read | changed
    return found


def _dependences(block: Block, control: set[Place]) -> Iterable[tuple[set[Place], set[Place]]]:
    for statement in block:
        read = inputs(statement) | control
        yield outputs(statement), read
        if isinstance(statement, Scope):
            read |= _exit_conditions(statement.body, statement.label)
        for inner in walk.blocks(statement):
            yield from _dependences(inner, read)


def _exit_conditions(block: Block, label: int) -> set[Place]:
    """What decides whether the scope with this label is left early."""
    deciders = (
        s for s in walk.statements(block) if any(e.label == label for e in walk.escapes((s,)))
    )
    return {place for statement in deciders for place in inputs(statement)}
