"""Finds a way for a loop to run in lanes that gives its scalar results.

Each dependence gets the cheapest remedy that serves: a test before the loop, or conflict detection.
For those that remain it tries to reorder the statements, then to use fewer lanes, and last to run
the statements on a cycle lane by lane. A directive replaces remedies with trust, and what it
overrides or promises is recorded, so that a false one can be reported.
"""

from dataclasses import replace

from simphi.ir import flow, walk
from simphi.ir.build import FALSE, TRUE
from simphi.ir.nodes import Assign, Loop, Statement, Store, Var
from simphi.ir.types import Type
from simphi.languages import worded
from simphi.machine.schema import ModelledCompiler
from simphi.vectorize.analysis import calls, promises
from simphi.vectorize.analysis.accesses import Form, Stride
from simphi.vectorize.analysis.carries import find_carries, find_slots, slots_differ
from simphi.vectorize.analysis.dependences import Dependence, find_dependences
from simphi.vectorize.analysis.lookahead import (
    Lookahead,
    can_speculate,
    exit_probe,
    key_probe,
    overtaken,
)
from simphi.vectorize.analysis.lookahead_slices import Probe
from simphi.vectorize.analysis.ordering import Orderer, StatementOrder
from simphi.vectorize.analysis.scalars import Scalars
from simphi.vectorize.refusals import Refusal, Remark
from simphi.vectorize.vector_loop import VectorLoop

_MANY_TESTS = 256  # from which on a huge body may be refused before all its pairs are seen
_MOST_WATCHED = 64  # promises of one loop that simphi checks as it runs

_WORTH_GIVING_UP = 500  # tests, with which a huge body is refused before all its pairs are seen


def in_lanes(
    loop: Loop,
    forms: list[Form],
    scalars: Scalars,
    lanes: int,
    widest: int,
    compiler: ModelledCompiler,
) -> VectorLoop:
    """How the loop runs in at most so many lanes. It raises a `Refusal` if there is no way."""
    return _Attempt(loop, forms, scalars, lanes, widest, compiler).vector_loop()


class _Attempt:
    """The remedies that have been chosen so far, for one loop and one number of lanes."""

    def __init__(
        self,
        loop: Loop,
        forms: list[Form],
        scalars: Scalars,
        lanes: int,
        widest: int,
        compiler: ModelledCompiler,
    ) -> None:
        self._loop, self._forms, self._lanes, self._widest = loop, forms, lanes, widest
        self._given, self._directives, self._compiler = scalars, loop.directives, compiler
        self._scalars, self._false_clauses = promises.with_clauses(loop, scalars)
        self._overridden: list[str] = []
        self._is_innermost = not walk.loops(loop.body)
        self._serial: set[Statement] = {*calls.calls_in(loop, "call"), *calls.unmatched(loop)}
        self._tested: list[Dependence] = []
        self._promises: list[promises.Promise] = []
        self._keys: list[Probe] = []
        self._unknown = flow.carried(loop)  # to a lane, as its iteration starts

    def vector_loop(self) -> VectorLoop:
        loop = self._loop
        updates = [*self._scalars.recurrences, *self._scalars.doubtful]
        passed = [u.target for u in updates if self._stays_in_a_call(u.target)]
        self._find_carries([u for u in updates if u.target not in passed])
        exits = self._exits()
        recurrences = [u for u in updates if u.target in self._unknown and u.target not in passed]
        blockers, order = self._blockers(), None
        if self._directives.forces:
            self._overridden += map(_proved, blockers)
            unclaimed = (u for u in recurrences if str(u.target) not in self._directives.private)
            self._overridden += (
                self._passes(u) for u in unclaimed if u not in self._scalars.doubtful
            )
        elif blockers or recurrences:
            order = None if recurrences else self._ordered(blockers, None)
            if order is None and not recurrences and (shorter := self._shortened(blockers)):
                return shorter
            order = order or self._ordered(blockers, {u.target for u in recurrences})
            if order is None:
                raise self._refusal(blockers, recurrences)
            self._tested += order.tested
            passed += (update.target for update in recurrences)
        self._check_tests()
        return VectorLoop(
            self._lanes,
            self._widest,
            self._vector_forms(),
            self._scalars,
            tested=tuple(self._tested),
            promised_aligned=loop.directives.aligned,
            peeled_from=self._compiler.peel_from * self._lanes,
            lookahead=Lookahead(tuple(self._carries), exits, tuple(self._keys)),
            order=order,
            serial=frozenset(self._serial.union(order.serial if order else ())),
            passed=tuple(passed),
            promises=() if order else self._watched(),
            overridden=tuple(self._overridden),
            false_clauses=tuple(self._false_clauses),
        )

    def _stays_in_a_call(self, variable: Var) -> bool:
        users = {
            s
            for s in walk.statements(self._loop.body)
            if variable in walk.reads(s) | {walk.target(s)}
        }
        return any(users <= set(walk.statements((call,))) for call in self._serial)

    def _can_run_ahead(self, probe: Probe) -> bool:
        """Whether a probe may run before the body. If so, the tests that it needs are kept."""
        passed = list(overtaken(self._loop, self._forms, probe, self._lanes))
        if self._directives.trusts:
            passed = [d for d in passed if d.source.base == d.sink.base]
        is_known = not probe.inputs & self._unknown - {probe.result}
        is_safe = not walk.escapes(self._loop.body) or can_speculate(self._forms, probe)
        is_plain = self._is_innermost and not self._serial
        if can := is_known and is_safe and is_plain and all(d.is_testable for d in passed):
            self._tested += passed
        return can

    def _find_carries(self, updates: list[Assign]) -> None:
        """Finds the carried scalars that lanes can follow.

        In a parallel loop, one that is set on only some paths is left out, and watched for a race.
        """
        skipped = self._scalars.doubtful if self._directives.parallel else ()
        variables = [
            u.target
            for u in updates
            if u not in skipped and str(u.target) not in self._directives.private
        ]
        self._carries = []
        for carry in find_carries(self._loop, variables) if self._is_innermost else ():
            if self._can_run_ahead(carry.probe):
                self._carries.append(carry)
                self._unknown.remove(carry.variable)
        self._slots = find_slots(self._loop, self._carries)

    def _exits(self) -> Probe | None:
        if not (ways := walk.escapes(self._loop.body)):
            return None
        probe = exit_probe(self._loop) if self._is_innermost else None
        if probe is None or not self._can_run_ahead(probe):
            line = ways[0].position.line
            reason = f"it can end early, at line {line}, on a condition that cannot be tested ahead"
            raise Refusal(reason, Remark.SEVERAL_EXITS)
        return probe

    def _blockers(self) -> list[Dependence]:
        """The dependences that no test, promise or conflict detection deals with."""
        in_calls = [{access.site for access in walk.accesses((call,))} for call in self._serial]
        blockers, separated = [], set()
        for found in find_dependences(self._loop, self._forms, self._lanes):
            address = found.source.access.address
            if any({found.source.access.site, found.sink.access.site} <= call for call in in_calls):
                continue
            is_indexed = Stride.INDEXED in (found.source.stride, found.sink.stride)
            if is_indexed and not (self._compiler.tests_indexed or found.source.wraps):
                found = replace(found, absent_if=FALSE)  # it has no range that could be compared
            if found.distance is None and not found.is_testable:
                found = replace(
                    found, absent_if=slots_differ(found.source, found.sink, self._slots)
                )
            if found.distance is not None:
                blockers.append(found)
            elif self._directives.trusts:
                name, at = promises.directive_name(self._directives), self._directives.position
                self._promises.append(promises.Promise(found, name, at or self._loop.position))
            elif found.is_testable:
                self._tested += [found] * (found.absent_if != TRUE)
                if len(self._tested).bit_count() == 1 and len(self._tested) > _MANY_TESTS:
                    self._check_tests()
            elif address != found.sink.access.address or found.source.stride is not Stride.INDEXED:
                blockers.append(found)
            elif address not in separated:
                key = key_probe(self._loop, address) if self._is_innermost else None
                if key and self._can_run_ahead(key):
                    self._keys.append(key)
                    separated.add(address)
                else:
                    blockers.append(found)
        return blockers

    def _ordered(
        self, blockers: list[Dependence], recurrences: set[Var] | None
    ) -> StatementOrder | None:
        """A statement order that keeps the blockers. Given `recurrences`, it may distribute."""
        if not self._is_innermost or walk.escapes(self._loop.body):
            return None
        orderer = Orderer(self._loop, self._forms, blockers, self._lanes)
        if recurrences is None:
            return orderer.reordered()
        reducing = {update for r in self._scalars.reductions for update in r.updates}
        order = orderer.distributed(recurrences, lambda s: isinstance(s, Store) or s in reducing)
        return (
            None if order is None or reducing & set(walk.statements(tuple(order.serial))) else order
        )

    def _shortened(self, blockers: list[Dependence]) -> VectorLoop | None:
        """The loop with no more lanes than the nearest dependence is iterations away."""
        nearest = min(blockers, key=lambda found: found.distance or 1)
        if (lanes := 1 << ((nearest.distance or 1).bit_length() - 1)) < 2:
            return None
        vector = in_lanes(self._loop, self._forms, self._given, lanes, self._widest, self._compiler)
        return replace(vector, shortened_by=nearest)

    def _passes(self, update: Assign) -> str:
        variable = f"'{update.target}' (line {update.position.line})"
        if update in self._scalars.doubtful:
            return (
                f"assumed dependence: {variable} is set only on some paths, so it may pass to the "
                "next iteration; set it first in every iteration"
            )
        return (
            f"proved dependence: {variable} passes from one iteration to the next, and is no "
            "reduction"
        )

    def _refusal(self, blockers: list[Dependence], recurrences: list[Assign]) -> Refusal:
        """The refusal that names the most useful cause.

        An element that every iteration updates would be a reduction but for its aliases, so they
        are blamed.
        """
        proved = [found for found in blockers if found.distance is not None]
        doubts = [found for found in (*blockers, *self._tested) if found.distance is None]
        fixed = {d.source.access.address for d in proved if d.source.stride is Stride.INVARIANT}
        aliased = [d for d in doubts if fixed & {d.source.access.address, d.sink.access.address}]
        if aliased and all(found.source.access.address in fixed for found in proved):
            return _assumed(aliased[0])
        if proved or recurrences:
            return Refusal(
                _proved(proved[0]) if proved else self._passes(recurrences[0]), Remark.DEPENDENCE
            )
        return _assumed(doubts[0])

    def _check_tests(self) -> None:
        pairs = {frozenset(map(_pointers, (d.source, d.sink))) for d in self._tested}
        is_many = sum(map(_is_pair_of_pointers, pairs)) > self._compiler.tested_pointer_pairs
        if (
            is_many
            or len({found.absent_if for found in self._tested}) > self._compiler.overlap_tests
        ):
            raise _assumed(self._tested[0], ", among too many to test")

    def _vector_forms(self) -> dict[int, Form]:
        imposed = dict.fromkeys(calls.gathered_sites(self._loop), Stride.INDEXED)
        imposed |= {form.access.site: Stride.PRIVATE for form in self._forms if form.is_private}
        imposed |= {site: Stride.PACKED for site, slot in self._slots.items() if slot.is_dense}
        return {f.access.site: replace(f, imposed=imposed.get(f.access.site)) for f in self._forms}

    def _watched(self) -> tuple[promises.Promise, ...]:
        """The promises that execution can check: those whose accesses happen once in a pass."""
        repeated = {a.site for a in walk.accesses((*walk.loops(self._loop.body), *self._serial))}
        made = (*self._promises, *promises.restricted(self._loop, self._forms, self._lanes))
        ends = ((p, p.dependence.source.access.site, p.dependence.sink.access.site) for p in made)
        return tuple(p for p, *sites in ends if repeated.isdisjoint(sites))[:_MOST_WATCHED]


def _pointers(form: Form) -> frozenset[Var]:
    used = walk.reads(form.base or form.access.address.base)
    return frozenset(variable for variable in used if variable.type is Type.POINTER)


def _is_pair_of_pointers(pair: frozenset[frozenset[Var]]) -> bool:
    """Whether a test compares two pointers, and not one with itself or two named objects (`&x`)."""
    return len(pair) == 2 and not all(v.name.startswith("&") for side in pair for v in side)


def _proved(found: Dependence) -> str:
    return f"proved dependence: {found}"


def _assumed(found: Dependence, how: str = "") -> Refusal:
    directive = worded(
        found.source.access.position.file, "restrict or #pragma ivdep", "!dir$ ivdep"
    )
    fix = "ivdep=True" if found.source.wraps else directive
    return Refusal(
        f"assumed dependence{how}: {found}; if it never does, say {fix}", Remark.DEPENDENCE
    )
