"""Works out what becomes unknown when a region is not run, or is run on unknown values.

Unknown inputs are followed through the region's statements until they reach nothing new. A store
that they reach spoils the bytes between its lowest and highest address, or its whole allocation if
those cannot be told. A known store to every element of a range makes that range known again.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from simphi.diagnostics import Position, ProgramError
from simphi.execute.count.evaluate import evaluate_address
from simphi.execute.count.from_bounds import Ends
from simphi.execute.count.nest_walk import Points, accesses_of
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.catalog import Catalog, Nest
from simphi.execute.program.heap import Block, Heap
from simphi.ir import flow, walk
from simphi.ir.nodes import If, Load, Loop, Op, Statement, Store, Var
from simphi.ir.operators import DIVISIONS
from simphi.trace.counts import Array, Tally, runs
from simphi.vectorize.analysis.accesses import Stride


def depends(what: str, position: Position, cause: Position | None) -> ProgramError:
    source = f"the loop at line {cause.line}" if cause else "a loop"
    message = (
        f"{what} depends on values that are unknown, because {source} was too long to run and was "
        "only timed. Make the problem smaller, with `params` or `argv`."
    )
    return ProgramError("unknown-value", position, message)


@dataclass(frozen=True)
class Taint:
    """What a region makes of some unknown inputs."""

    variables: frozenset[Var]
    stores: frozenset[int]
    steers: Statement | None  # the first whose branch, address or divisor is unknown


def follow(nest: Nest, variables: Collection[Var], loads: Collection[int]) -> Taint:
    places: set[flow.Place] = set(variables)
    stores: set[int] = set()
    statements = list(walk.statements((nest.loop,)))

    def is_unknown(node: Any) -> bool:
        own = (part.site for part in walk.expressions(node) if isinstance(part, Load))
        return bool(flow.inputs(node) & places) or any(site in loads for site in own)

    size = -1
    while size != len(places) + len(stores):
        size = len(places) + len(stores)
        for statement in filter(is_unknown, statements):
            places |= flow.outputs(statement)
            stores |= {statement.site} if isinstance(statement, Store) else set()
    steers = next((s for s in statements if any(map(is_unknown, _deciders(s)))), None)
    return Taint(frozenset(p for p in places if isinstance(p, Var)), frozenset(stores), steers)


def _deciders(statement: Statement) -> list[Any]:
    parts = [part for a in walk.own_accesses(statement) for part in walk.address_parts(a.address)]
    for part in walk.expressions(statement):
        if isinstance(part, Op) and part.operator in DIVISIONS and not part.type.is_float:
            parts.append(part.operands[-1])
    return [*parts, *walk.operands(statement)] if isinstance(statement, If | Loop) else parts


class Corners(Ends):
    """The lowest and highest pointer of each access, in the first and last trips of its loops."""

    def __init__(self, nest: Nest, entry: dict[Var, Any]) -> None:
        super().__init__(nest.steering.places)
        self._nest = nest
        self.reached: dict[int, tuple[int, int]] = {}  # where its conditions hold
        self.hulls: dict[int, range] = {}  # of affine accesses, whatever their conditions
        if nest.facts.countable:
            self.start(nest.loop, entry)

    def visit(self, statement: Statement, points: Points) -> None:
        plan = self._nest.plan
        for access in accesses_of(statement):
            pointers = evaluate_address(access.address, points.values)
            if pointers is None or not len(points):
                continue
            pointers = points.each(pointers)
            if len(real := pointers[points.weights[Tally.SCALAR] > 0]):
                self.reached[access.site] = int(real.min()), int(real.max())
            loops = plan.outline.site[access.site].loops
            loops = loops[loops.index(self._nest.loop) :]
            if all(plan.forms[loop][access.site].address for loop in loops):
                self.hulls[access.site] = range(
                    pointers.min(), pointers.max() + walk.element_size(access)
                )

    def part(self, access: walk.Access, block: Block) -> ByteSet:
        """The bytes of the block that the access may use."""
        whole, hull = ByteSet.of(range(block.size)), self.hulls.get(access.site)
        if (
            hull is None
            or block.heap is None
            or block.heap.at(hull.start) is not block
            or self._is_per_thread(access)
        ):
            return whole
        return ByteSet.of(hull).shifted(-block.pointer) & whole

    def _is_per_thread(self, access: walk.Access) -> bool:
        form = self._nest.plan.forms[self._nest.loop][access.site]
        return self._nest.loop.directives.parallel and form.stride is Stride.INVARIANT

    def check_bounds(self, heap: Heap, side: int) -> None:
        """Checks the lowest and highest pointer of each access, in a region that is not run."""
        for access in self._nest.accesses:
            for pointer in () if access.address.mask else self.reached.get(access.site, ()):
                heap.reach(
                    pointer, walk.element_size(access), side, access.address.text, access.position
                )


def update(
    nest: Nest,
    corners: Corners,
    tallies: Array,
    spoilt: Collection[int],
    heap: Heap,
    catalog: Catalog,
) -> None:
    """The stores of the `spoilt` sites make bytes unknown. The others may make them known again."""
    stores = [access for access in nest.accesses if isinstance(access, Store)]
    numbers = {s.access.site: k for k, s in enumerate(catalog.sites, 1) if s.region is nest}
    for store in sorted(stores, key=lambda store: store.site in spoilt):
        times = runs(tallies)[nest.plan.outline.site[store.site].number - nest.segments.start]
        hull, reached = corners.hulls.get(store.site), corners.reached.get(store.site)
        block = heap.at(hull.start if hull else reached[0] if reached else 0)
        if store.site not in spoilt:
            is_dense = (
                hull and times * walk.element_size(store) >= len(hull) and _is_unit(nest, store)
            )
            if block and block.unknown and is_dense:
                block.unknown -= corners.part(store, block)
        elif block and times:
            block.unknown |= corners.part(store, block)
        elif times:
            others = [numbers[s.site] for s in stores if s.site in numbers]
            written = heap.written_by(others)
            for each in {
                b
                for found in {(w.position, w.side): w for w in written}.values()
                for b in heap.siblings(found)
            } | {*written}:
                each.unknown = ByteSet.of(range(each.size))


def _is_unit(nest: Nest, store: Store) -> bool:
    segment = nest.plan.outline.site[store.site]
    form = nest.plan.forms[segment.loops[-1]][store.site]
    return not (segment.conditional or store.address.mask) and form.stride in (
        Stride.UNIT,
        Stride.REVERSED,
    )
