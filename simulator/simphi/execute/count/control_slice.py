"""Finds what steers a kernel, and from that how each of its regions can be counted.

A variable or an array steers if a branch, a loop bound or an address depends on it. These places
are the program slice that counting has to compute; all other arithmetic can be left out. If what
steers a region follows from its loop indices and the values that it starts with, its counts follow
from its bounds. Otherwise it has to be run, in full or as a sample.
"""

from collections.abc import Callable
from dataclasses import dataclass

from simphi.cost.plan import Plan
from simphi.execute.count.evaluate import can_evaluate
from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Block, Exit, Expr, If, Loop, Statement, Var, While
from simphi.ir.outline import AnyLoop, is_parallel


@dataclass(frozen=True)
class RegionSteering:
    """What steers one region, and which short cuts that leaves for counting it."""

    entry: tuple[Var, ...]  # the steering variables that it starts from
    countable: bool  # its counts follow from those alone
    regular: bool  # and it need not be run, since nothing that it computes steers
    uneven: bool  # a branch or a trip count inside depends on a loop's index
    may_sample: bool  # leaving iterations out can change no trip count and no address
    repeats: bool  # equal entry values give equal counts


class Steering:
    """The `places` that steer a kernel, and a `RegionSteering` for each of its `regions`."""

    def __init__(self, plan: Plan, only: AnyLoop | None = None) -> None:
        """`only` is a region to look at as if nothing else ran."""
        self._plan, body = plan, (only,) if only else plan.kernel.body
        self.written = walk.written(body)
        self.places = flow.influences(body, _deciders(body, lambda _: True))
        self._shaping = self._find_shaping(body)
        self.traced: list[int] = []  # the sites whose addresses only execution can tell
        self.regions = {
            loop: self._region(loop) for loop in ([only] if only else plan.outline.regions)
        }

    def _find_shaping(self, body: Block) -> set[flow.Place]:
        """The places that decide trip counts, exits or addresses.

        A branch that only chooses between two pieces of arithmetic does not count.
        """

        def shapes(branch: If) -> bool:
            return any(isinstance(s, Loop | While | Exit) for s in walk.statements((branch,)))

        return flow.influences(body, _deciders(body, shapes))

    def _region(self, loop: AnyLoop) -> RegionSteering:
        plan = self._plan
        unknown = self._unknown_variables(loop)

        def known(expr: Expr) -> bool:
            return can_evaluate(expr) and not walk.reads(expr) & unknown

        accesses = walk.accesses(loop.body)
        traced = [
            a.site for a in accesses if not all(map(known, walk.address_parts(a.address.unmasked)))
        ]
        self.traced += traced
        changed = walk.assigned(loop.body)
        effects = {*walk.written(loop.body), *(changed & plan.live.after[loop])}
        decided = all(map(known, self._control(loop))) and not self._diverges(loop)
        unbounded = any(isinstance(s, While | Exit) for s in walk.statements((loop,)))
        vectors = [plan.vectors[x] for x in walk.loops((loop,)) if x in plan.vectors]
        countable = decided and not (unbounded or traced or any(v.is_irregular for v in vectors))
        carried = set() if is_parallel(loop) else flow.carried(loop)
        used = set().union(*map(walk.reads, walk.statements((loop,))))
        entry = {x for x in used & plan.live.before[loop] & self.places if not x.type.is_vector}
        has_vectors = any(isinstance(x, Var) and x.type.is_vector for x in self.places)
        return RegionSteering(
            entry=tuple(sorted(entry, key=repr)),
            countable=countable,
            regular=countable and not effects & self.places,
            uneven=any(map(shapes_work, walk.loops((loop,)))),
            may_sample=not (walk.escapes((loop,)) or (effects | carried) & self._shaping),
            repeats=not (has_vectors or (effects | self.written) & self.places),
        )

    def _control(self, region: AnyLoop) -> list[Expr]:
        """The expressions that decide a region's branches, trips and run-time tests."""
        found: list[Expr] = []
        for statement in walk.statements((region,)):
            if isinstance(statement, If | Loop):
                found += walk.operands(statement)
            if isinstance(statement, Loop) and statement in self._plan.vectors:
                found.append(self._plan.vectors[statement].safe_if)
        return found

    def _diverges(self, region: AnyLoop) -> bool:
        """Whether the lanes of a vector loop may run an inner loop unequally often."""
        for outer in walk.loops((region,)):
            if isinstance(outer, Loop) and outer in self._plan.vectors:
                inner = [loop.index for loop in walk.loops(outer.body) if isinstance(loop, Loop)]
                if outer.index in flow.influences(outer.body, inner):
                    return True
        return False

    def _unknown_variables(self, region: AnyLoop) -> set[Var]:
        """The variables that do not follow from the region's entry values and loop indices."""
        unknown: set[Var] = set()
        for statement in walk.statements((region,)):
            if isinstance(statement, Loop | While):
                unknown |= flow.carried(statement)
            if statement is not region and walk.blocks(statement) and not isinstance(statement, If):
                unknown |= walk.assigned((statement,)) & self._plan.live.after[statement]
        size = -1
        while size != len(unknown):
            size = len(unknown)
            for statement in walk.statements((region,)):
                unknown |= self._made_unknown(statement, unknown)
        return unknown

    def _made_unknown(self, statement: Statement, unknown: set[Var]) -> set[Var]:
        sources = walk.operands(statement)[: 2 if isinstance(statement, Loop) else None]
        if all(can_evaluate(e) and not walk.reads(e) & unknown for e in sources):
            return set()
        if isinstance(statement, If):
            return walk.assigned((statement,)) & self._plan.live.after[statement]
        if isinstance(statement, Loop):
            return {statement.index}
        return {statement.target} if isinstance(statement, Assign) else set()


def shapes_work(loop: AnyLoop) -> bool:
    """Whether a branch or a trip count inside depends on this loop's index."""
    places: set[flow.Place] = set()
    for statement in walk.statements(loop.body):
        if isinstance(statement, If | Loop):
            places |= flow.inputs(statement if isinstance(statement, If) else statement.trips)
    return isinstance(loop, Loop) and loop.index in flow.influences(loop.body, places)


def _deciders(body: Block, counts_branch: Callable[[If], bool]) -> set[flow.Place]:
    """What addresses, loop bounds, allocations and the chosen branches read directly."""
    places: set[flow.Place] = set()
    for statement in walk.statements(body):
        for access in walk.own_accesses(statement):
            places.update(*map(flow.inputs, walk.address_parts(access.address.unmasked)))
        is_chosen = isinstance(statement, If) and counts_branch(statement)
        if isinstance(statement, Loop) or is_chosen or walk.effect(statement):
            places |= flow.inputs(statement)
    return places
