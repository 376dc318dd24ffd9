"""Generates the code of a program's expressions and memory accesses.

Outside regions, each variable has a shadow that says whether it is unknown, and each access calls
`locate`. Inside, each site remembers the window of pointers that `locate` last allowed it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from llvmlite import ir

from simphi.diagnostics import Position
from simphi.execute.codegen import arithmetic
from simphi.execute.codegen.builder import lanes_of
from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.instructions import BIT, I64, i64, known
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.program.builder import Code
from simphi.execute.program.catalog import Catalog, CompiledFunction, Nest, Site
from simphi.execute.program.protocol import SITE_SHIFT, WINDOW_WORDS, Event, PointerUse, Word
from simphi.execute.program.support import address_of
from simphi.ir import flow, walk
from simphi.ir.nodes import Bound, Const, Expr, Op, Store, Var
from simphi.ir.program import THREAD
from simphi.ir.types import Type
from simphi.languages import is_fortran
from simphi.optimize.waits import waits_for_plain_flag


@dataclass(frozen=True)
class _Window:
    low: Any
    span: Any
    to_real: Any
    unset: Any  # not 0 while its accesses have to be tracked


class ProgramEmitter(Emitter):
    builder: Code

    def __init__(self, builder: Code, catalog: Catalog, unit: CompiledFunction) -> None:
        super().__init__(builder, builder.state, None)
        self.catalog, self._unit, self.guards = catalog, unit, catalog.guards
        self.plan, self.line_size = unit.plan, unit.plan.machine.line_size
        self.region: Nest | None = None
        self._taint: Any = BIT(0)  # of the expression so far
        self._shadows: dict[Var, Any] = {}
        self._windows: dict[int, _Window] = {}
        self._uses: dict[int, int] = {}
        self.swept: set[int] = set()  # sites that their vector loop notes for the follower
        self.checks, self.is_draft = catalog.looks_for_mistakes, catalog.is_draft
        self.sums: dict[Var, Any] = {}  # of the vector loop's signed sums: their lanes, as doubles
        self.looks_ahead = False  # the vector loop loads beyond the lane that leaves it
        self.observe = self._track
        self._fault = [builder.local(I64) for _ in range(3)]
        self._faulted, self._stopped = (builder.append_basic_block(n) for n in ("fault", "stop"))
        with builder.goto_block(self._faulted):
            guard, value, limit = map(builder.load, self._fault)
            builder.put(Word.LIMIT, limit)
            builder.hook(Event.FAULT, guard, value)
            builder.branch(self._stopped)
        with builder.goto_block(self._stopped):
            builder.ret(i64(0))

    @cached_property
    def _outgrown(self) -> Any:
        with self.builder.goto_block(block := self.builder.append_basic_block("outgrown")):
            self.builder.hook(Event.OUTGROWN)
            self.builder.branch(self._stopped)
        return block

    def outgrow_if(self, condition: Any) -> None:
        """Gives a draft up."""
        self._unless(condition, self._outgrown)

    def _unless(self, bad: Any, target: Any) -> None:
        rest = self.builder.append_basic_block()
        self.builder.cbranch(bad, target, rest).set_weights([1, 1000])
        self.builder.position_at_end(rest)

    def go_on_if(self, answer: Any) -> Any:
        """Leaves the function if a call has returned 0."""
        self._unless(self.builder.test(answer, "==", 0), self._stopped)
        return answer

    def check(self, bad: Any, guard: Guard, *values: Any, stops: bool = True) -> None:
        builder = self.builder
        if guard.hazard is GuardKind.FALSE_PROMISE:
            self._note(bad, guard)
        if not stops or known(bad) == 0:  # C divides floats by zero without a word
            return
        if self.lanes:
            bad = builder.and_(builder.splat(bad, self.lanes.count), self.mask)
        elif guard.hazard is GuardKind.ZERO_DIVISOR:
            bad = builder.and_(bad, builder.not_(self._taint))
        found = [builder.lane(value, builder.first_lane(bad)) for value in values]
        for home, value in zip(self._fault, [i64(len(self.guards)), *found], strict=False):
            builder.store(value, home)
        self.guards.append(guard)
        self._unless(builder.any(bad), self._faulted)

    # Mistakes that do not stop the run

    def _note(self, bad: Any, guard: Guard) -> None:
        found = self.catalog.findings.setdefault(guard, np.zeros(1, np.int64))
        with self.builder.if_then(bad, likely=False):
            self.builder.write(i64(found.ctypes.data), 0, 1)

    def warn(self, bad: Any, guard: Guard) -> None:
        builder = self.builder
        if self.lanes:
            bad = builder.any(builder.and_(builder.splat(bad, self.lanes.count), self.mask))
        self._note(bad, guard)

    def overflow(self, bad: Any, type: Type, position: Position) -> None:
        if is_fortran(position.file):
            wider = "integer(8)" if type is Type.I32 else "real(8)"
            message = (
                f"Arithmetic on integer({type.size}) overflows here, which Fortran does not allow. "
                f"simphi wraps it around. Compute in {wider}."
            )
        else:
            name, wider = ("int", "long") if type is Type.I32 else ("long", "double")
            message = (
                f"Arithmetic on {name} overflows here, which C leaves undefined. "
                f"simphi wraps it around. Compute in {wider}, or unsigned if it is meant to wrap."
            )
        self.warn(bad, Guard(GuardKind.SIGNED_OVERFLOW, position, message))

    def _operate(self, op: Op, values: list[Any]) -> Any:
        """A partial sum of a lane may overflow where the serial one does not."""
        if not (op.is_checked and self.checks) or self.sums.keys() & walk.reads(op):
            return super()._operate(op, values)
        result, bad = arithmetic.with_overflow(self.builder, op, values)
        if not self.region:
            bad = self.builder.and_(bad, self.builder.not_(self._taint))
        self.overflow(bad, op.type, op.position)
        return result

    def assign(self, variable: Var, value: Any) -> None:
        if not (self.lanes and variable in self.sums):
            super().assign(variable, value)
            return
        builder, total, old = self.builder, self.sums[variable], self.value(variable)
        super().assign(variable, value)
        added = builder.sitofp(builder.sub(self.value(variable), old), builder.load(total).type)
        builder.store(builder.fadd(builder.load(total), added), total)

    def _is_tracked(self, access: walk.Access) -> bool:
        is_wanted = access.is_setting if isinstance(access, Store) else access.is_checked
        return self.checks and is_wanted and (isinstance(access, Store) or not self.looks_ahead)

    def _bits(self, lanes: int) -> Any:
        """The current mask as a 64-bit integer, with one bit for each lane."""
        bits = self.builder.bitcast(self.mask, ir.IntType(lanes))
        return bits if lanes == 64 else self.builder.zext(bits, I64)

    def _track(self, access: walk.Access, pointers: Any) -> None:
        """While its allocation is partly unset, each access is shown to `unset_reads`."""
        builder, is_direct = self.builder, self.lanes and access.site in self.lanes.direct
        if not self._is_tracked(access) or (self.is_draft and self.region and not is_direct):
            return
        home = self._windows[access.site].unset if self.region else None
        with builder.if_then(
            builder.is_set(builder.load(home) if home else builder.get(Word.UNSET)), False
        ):
            if count := lanes_of(pointers):
                row = builder.ptrtoint(builder.holding(pointers), I64)
                arguments = row, self._bits(count)
                goes_on = builder.invoke(address_of("track_lanes"), *arguments, self.use_of(access))
            else:
                goes_on = builder.invoke(address_of("track"), pointers, self.use_of(access))
            if home:
                builder.store(goes_on, home)

    # Unknown values

    def _shadow(self, variable: Var) -> Any:
        if variable not in self._shadows:
            self._shadows[variable] = self.builder.local(BIT)
        return self._shadows[variable]

    def taint_of(self, variable: Var) -> Any:
        return BIT(0) if self.is_draft else self.builder.load(self._shadow(variable))

    def set_taint(self, variable: Var, taint: Callable[[], Any]) -> None:
        """`taint` emits whether it is unknown, which nothing is in a draft."""
        if not self.is_draft:
            self.builder.store(taint(), self._shadow(variable))

    def value(self, expr: Expr) -> Any:
        if isinstance(expr, Var) and not self.region:
            self._taint = self.builder.or_(self._taint, self.taint_of(expr))
        return super().value(expr)

    def traced(self, expr: Expr) -> tuple[Any, Any]:
        """The value, and whether it is unknown."""
        outer, self._taint = self._taint, BIT(0)
        value = self.value(expr)
        taint, self._taint = self._taint, outer
        return value, taint

    def known(self, expr: Expr, guard: Guard) -> Any:
        value, taint = self.traced(expr)
        if not (self.region or isinstance(expr, Const)):
            self.check(taint, guard)
        return value

    def forget_taint(self) -> None:
        self._taint = BIT(0)

    # Accesses

    def open_windows(self, region: Nest) -> None:
        self.region = region
        sites = (access.site for access in walk.accesses(region.loop.body))
        self._windows = {site: self._window() for site in sites}
        self.forget_taint()
        self.close_windows()

    def _window(self) -> _Window:
        """A draft's words lie in a row, for the routines that do its checking."""
        builder = self.builder
        if not self.is_draft:
            return _Window(*(builder.local(I64) for _ in WINDOW_WORDS))
        row = builder.local(ir.ArrayType(I64, len(WINDOW_WORDS)))
        parts = [
            row,
            *(builder.element(row, k, at_entry=True) for k in range(1, len(WINDOW_WORDS))),
        ]
        for part in parts:
            part.holds = I64
        return _Window(*parts)

    def close_windows(self) -> None:
        """Forgets which accesses may go unchecked, as the hook may have changed allocations."""
        for window in self._windows.values():
            self.builder.store(i64(0), window.span)

    @cached_property
    def _updates(self) -> set[int]:
        stores = (x for x in walk.statements(self.plan.kernel.body) if isinstance(x, Store))
        return {
            load.site
            for store in stores
            for load in walk.own_accesses(store.value)
            if load.address.text == store.address.text
        }

    @cached_property
    def _per_thread(self) -> set[Var]:
        return flow.dependents(self.plan.kernel.body, {THREAD})

    def use_of(self, access: walk.Access) -> int:
        """The site, the size and the kind of an access, as `locate` takes them."""
        if access.site not in self._uses:
            is_store, plan = isinstance(access, Store), self.plan
            segment = plan.outline.site[access.site]
            is_own = not self._per_thread.isdisjoint(flow.address_inputs(access.address))
            site = Site(
                access,
                self._unit,
                self.region,
                segment.conditional,
                access.site in self._updates,
                is_own,
            )
            number, size = self.catalog.add_site(site), walk.element_size(access)
            if access.address.vector and access.address.is_lanewise:
                size = access.address.vector.element.size
            if segment.loops and waits_for_plain_flag(segment.loops[-1]):
                self.catalog.polling_sites.append(number)
            self._uses[access.site] = number << SITE_SHIFT | size.bit_length() << 4 | is_store
        return self._uses[access.site]

    def _use_and_trace(self, access: walk.Access) -> tuple[int, int]:
        trace = self.region.traces.get(access.site) if self.region else None
        use = self.use_of(access) | PointerUse.SWEPT * (access.site in self.swept)
        return use, 0 if trace is None else trace.ctypes.data

    def _ask(self, access: walk.Access, pointer: Any, flags: Any) -> Any:
        use, trace = self._use_and_trace(access)
        return self.builder.invoke(
            address_of("locate"), pointer, self.builder.or_(i64(use), flags), trace
        )

    def _checked_by_routine(self, access: walk.Access, pointers: Any, window: _Window) -> Any:
        """That is slower than code in place, but far less to compile."""
        builder, lanes = self.builder, lanes_of(pointers)
        tracks = self._is_tracked(access) and self.observe is not None
        given = builder.ptrtoint(window.low, I64), *self._use_and_trace(access), int(tracks)
        if not lanes:
            return self.go_on_if(builder.invoke(address_of("reach"), *given, pointers))
        home, real = builder.holding(pointers), builder.variable(pointers.type)
        rows = builder.ptrtoint(home, I64), builder.ptrtoint(real, I64)
        self.go_on_if(builder.invoke(address_of("reach_lanes"), *given, *rows, self._bits(lanes)))
        return builder.load(real)

    def _remember(self, window: _Window) -> None:
        for word, home in zip(WINDOW_WORDS, vars(window).values(), strict=True):
            self.builder.store(self.builder.get(word), home)

    def _outside(self, window: _Window, pointers: Any) -> Any:
        builder = self.builder
        pointers, low, span = builder.alike(
            pointers, builder.load(window.low), builder.load(window.span)
        )
        return builder.icmp_unsigned(">=", builder.sub(pointers, low), span)

    def _pointers(self, access: walk.Access) -> Any:
        builder, address = self.builder, access.address
        outer, self._taint = self._taint, BIT(0)
        pointers = builder.splat(self.value(address.base), self.lanes.count if self.lanes else 0)
        indices = [self.value(subscript.index) for subscript in address.subscripts]
        for index, subscript in zip(indices, address.subscripts, strict=True):
            offset = builder.mul(*builder.alike(index, self.value(subscript.stride)))
            pointers = builder.add(*builder.alike(pointers, offset))
        if not self.region:
            self.check(
                self._taint,
                Guard(GuardKind.UNKNOWN, access.position, f"The address of {address.text}"),
            )
        for bound in reversed(address.bounds):
            which = f"Subscript {bound.dimension}" if bound.dimension else "The subscript"
            guard = Guard(GuardKind.DECLARED_BOUND, access.position, f"{which} of {address.text}")
            self._check_bound(indices[bound.axis], bound, guard)
        self._taint = outer
        return pointers

    def _check_bound(self, index: Any, bound: Bound, guard: Guard) -> None:
        builder = self.builder
        index, first, extent = builder.alike(index, *map(self.value, (bound.first, bound.extent)))
        bad = builder.icmp_unsigned(">=", index, extent)
        if known(bad) == 0:
            return
        if self.lanes:
            bad = builder.and_(builder.splat(bad, self.lanes.count), self.mask)
        with builder.goto_block(outside := builder.append_basic_block("outside")):
            lane = builder.first_lane(bad)
            index, first, extent = (builder.lane(x, lane) for x in (index, first, extent))
            passed = builder.select(
                builder.test(index, "<", 0), i64(0), builder.sub(extent, i64(1))
            )
            passed = builder.select(builder.is_set(extent), passed, index)
            found = i64(len(self.guards)), builder.add(first, index), builder.add(first, passed)
            for home, value in zip(self._fault, found, strict=True):
                builder.store(value, home)
            builder.branch(self._faulted)
        self.guards.append(guard)
        self._unless(builder.any(bad), outside)

    def _asked_once(self, access: walk.Access, pointers: Any, flags: Any) -> Any:
        builder = self.builder
        real = self.go_on_if(self._ask(access, pointers, flags))
        if not self.is_draft:
            self._taint = builder.or_(self._taint, builder.is_set(builder.get(Word.TAINT)))
        return real

    def _checked(self, access: walk.Access) -> tuple[Any, Any]:
        builder, pointers = self.builder, self._pointers(access)
        if not self.region:
            unknown = self._taint if isinstance(access, Store) else BIT(0)
            flags = builder.select(
                unknown, i64(PointerUse.ONCE | PointerUse.UNKNOWN), i64(PointerUse.ONCE)
            )
            return pointers, self._asked_once(access, pointers, flags)
        window = self._windows[access.site]
        if self.is_draft:
            return pointers, self._checked_by_routine(access, pointers, window)
        if not lanes_of(pointers):
            with builder.if_then(self._outside(window, pointers), likely=False):
                self.go_on_if(self._ask(access, pointers, i64(0)))
                self._remember(window)
            return pointers, builder.add(pointers, builder.load(window.to_real))
        mask, real = (
            self.mask,
            builder.holding(builder.add(*builder.alike(pointers, builder.load(window.to_real)))),
        )
        with builder.if_then(
            builder.any(builder.and_(self._outside(window, pointers), mask)), False
        ):
            with builder.each_lane(mask) as lane:
                found = self.go_on_if(self._ask(access, builder.lane(pointers, lane), i64(0)))
                builder.store(builder.insert_element(builder.load(real), found, lane), real)
            self._remember(window)
            builder.store(i64(1), window.unset)  # its lanes may lie in several allocations
        return pointers, builder.load(real)

    def window_for(self, access: walk.Access, first: Any, last: Any) -> tuple[Any, Any]:
        """Whether all pointers between two may go unchecked, and what makes them real addresses."""
        builder, window = self.builder, self._windows[access.site]
        with builder.if_then(self._outside(window, first), likely=False):
            builder.store(i64(0), window.span)
            with builder.if_then(builder.is_set(self._ask(access, first, i64(PointerUse.PROBE)))):
                self._remember(window)
            self.go_on_if(builder.get(Word.HOOK))  # which is cleared when the run stops
        outside = builder.or_(self._outside(window, first), self._outside(window, last))
        return builder.not_(outside), builder.load(window.to_real)
