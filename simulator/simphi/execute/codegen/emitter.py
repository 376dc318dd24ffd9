"""Emits variables, expressions and checked memory accesses, as scalar code or in lanes.

Generated code must not crash the simulator. So each index is checked against its extent and each
pointer against its allocation, before the allocation table turns it into a real address. A failed
check writes its guard's number into the state and returns. In lanes, only the active ones are
checked.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simphi.execute.codegen import arithmetic
from simphi.execute.codegen.arithmetic import constant, llvm_type
from simphi.execute.codegen.builder import Builder, lanes_of
from simphi.execute.codegen.instructions import I64, i64
from simphi.execute.codegen.protocol import Entry, Guard, GuardKind, HookEvent, StateWord
from simphi.execute.memory.allocation import OFFSET_BITS
from simphi.ir import walk
from simphi.ir.nodes import Const, Expr, Load, Op, Statement, Store, Var
from simphi.ir.operators import DIVISIONS
from simphi.vectorize.analysis.ordering import StatementOrder


class Direct(NamedTuple):
    """An access that was checked before its loop."""

    pointers: Any  # of its lanes
    addresses: Any  # what `load_from` and `store_to` take
    is_broadcast: bool  # one scalar load serves all lanes


@dataclass
class VectorState:
    """The state of the vector loop whose body is being emitted."""

    count: int
    mask: Any  # a variable: the lanes that are active here
    wide: Any  # false while a run-time test has cut the loop down to one lane
    variables: dict[Var, Any]  # those that have a value for each lane
    iterations: Any = None  # the number of each lane's iteration
    direct: dict[int, Direct] = field(default_factory=dict)
    last_set: dict[Var, Any] = field(default_factory=dict)  # in each lane, that iteration + 1
    blended: frozenset[Var] = frozenset()  # those that must keep their value in inactive lanes
    running: dict[Var, Any] = field(default_factory=dict)  # what the last lane so far has left
    serial: frozenset[Statement] = frozenset()  # those that run lane by lane
    passed: frozenset[Var] = frozenset()  # from lane to lane, inside those
    order: StatementOrder | None = None
    loaded: dict[int, Any] = field(default_factory=dict)  # by site, ahead of their statements
    touched: dict[int, tuple[Any, Any]] = field(default_factory=dict)  # pointers and their mask


class Emitter:
    """Emits the expressions of one function, in lanes while `lanes` is set."""

    def __init__(self, builder: Builder, state: Any, table: Any, grows: bool = False) -> None:
        """`grows`: the table may change while the code runs."""
        self.builder, self.state, self._table, self._grows = builder, state, table, grows
        self.guards: list[Guard] = []
        self.lanes: VectorState | None = None
        self.observe: Callable[[walk.Access, Any], None] | None = None  # gets each pointer used
        self.bound: dict[Var, Any] = {}  # values that stand in for variables
        self._variables: dict[Var, Any] = {}

    @property
    def mask(self) -> Any | None:
        """The lanes that are active here, or None in scalar code."""
        return self.builder.load(self.lanes.mask) if self.lanes else None

    def variable(self, variable: Var) -> Any:
        """The LLVM variable that holds an IR variable here."""
        if self.lanes and variable in self.lanes.variables:
            return self.lanes.variables[variable]
        if variable not in self._variables:
            self._variables[variable] = self.builder.local(llvm_type(variable.type))
        return self._variables[variable]

    def assign(self, variable: Var, value: Any) -> None:
        builder, lanes, home = self.builder, self.lanes, self.variable(variable)
        if lanes:
            value = builder.splat(value, lanes.count)
            if variable in lanes.blended:
                value = builder.select(self.mask, value, builder.load(home))
            if variable in lanes.last_set:
                stamps = lanes.last_set[variable]
                now = builder.add(lanes.iterations, constant(lanes.iterations.type, 1))
                builder.store(builder.select(self.mask, now, builder.load(stamps)), stamps)
        builder.store(value, home)

    @contextmanager
    def outside_lanes(self) -> Iterator[None]:
        """Within it, code is scalar and unobserved: it is no part of the simulated program."""
        saved = self.lanes, self.observe
        self.lanes = self.observe = None
        yield
        self.lanes, self.observe = saved

    def value(self, expr: Expr) -> Any:
        """Emits an expression. In lanes it is still a scalar if it is the same for all of them."""
        if isinstance(expr, Const):
            return constant(llvm_type(expr.type), expr.value)
        if isinstance(expr, Var):
            return (
                self.bound[expr] if expr in self.bound else self.builder.load(self.variable(expr))
            )
        if isinstance(expr, Load) and self.lanes and expr.site in self.lanes.loaded:
            return self.lanes.loaded[expr.site]
        if isinstance(expr, Load):
            addresses, mask = self._locate(expr)
            return self.builder.load_from(addresses, llvm_type(expr.type), mask)
        product = expr.operands[0]
        if expr.operator == "add" and isinstance(product, Op) and product.is_unrounded:
            values = map(self.value, (*product.operands, expr.operands[1]))
            return arithmetic.fused(self.builder, expr.type, self.builder.alike(*values))
        return self._operate(expr, self._operands(expr))

    def _operands(self, op: Op) -> list[Any]:
        return self.builder.alike(*map(self.value, op.operands))

    def store(self, store: Store) -> None:
        value = self.value(store.value)
        addresses, mask = self._locate(store)
        self.builder.store_to(addresses, value, mask)

    def touch(self, node: Expr | Store) -> None:
        """Checks and observes the addresses in a node whose values are not wanted."""
        if isinstance(node, Load) and self.lanes and node.site in self.lanes.loaded:
            return
        for part in (node.value,) if isinstance(node, Store) else getattr(node, "operands", ()):
            self.touch(part)
        if isinstance(node, Load | Store):
            self._locate(node)
        elif isinstance(node, Op) and all(isinstance(part, Const) for part in node.operands):
            self.value(node)  # such as a failed assertion

    def _operate(self, op: Op, values: list[Any]) -> Any:
        builder = self.builder
        if op.operator == "index":
            index = self._checked_index(values[0], values[1], Guard(GuardKind.INDEX, op.position))
            inside = builder.icmp_unsigned("<", index, values[1])  # false only under a mask
            return builder.select(inside, index, constant(index.type, 0))
        if op.operator == "apart":
            return builder.icmp_unsigned("!=", *map(self._allocation_number, values))
        last, zero = op.operands[-1], constant(values[-1].type, 0)
        if op.operator in DIVISIONS and not (isinstance(last, Const) and last.value):
            if op.type.is_float:
                guard = Guard(GuardKind.FLOAT_ZERO_DIVISOR, op.position)
                self.check(builder.fcmp_ordered("==", values[-1], zero), guard, stops=False)
            else:
                hazard = GuardKind.ZERO_STEP if op.operator == "trips" else GuardKind.ZERO_DIVISOR
                self.check(builder.icmp_signed("==", values[-1], zero), Guard(hazard, op.position))
        if op.operator == "powi" and op.type.is_float:
            at_zero = builder.fcmp_ordered("==", values[0], constant(values[0].type, 0))
            infinite = builder.and_(at_zero, builder.icmp_signed("<", values[1], zero))
            self.check(infinite, Guard(GuardKind.FLOAT_ZERO_DIVISOR, op.position), stops=False)
        return arithmetic.apply(builder, op, values)

    def _checked_index(self, index: Any, extent: Any, guard: Guard) -> Any:
        builder = self.builder
        index, extent = builder.alike(index, extent)
        negative = builder.icmp_signed("<", index, constant(index.type, 0))
        wrapped = builder.select(negative, builder.add(index, extent), index)
        self.check(builder.icmp_unsigned(">=", wrapped, extent), guard, index, extent)
        return wrapped

    def _locate(self, access: walk.Access) -> tuple[Any, Any | None]:
        """The real address or addresses of an access, and the mask to use them with."""
        mask = self.mask
        if self.lanes and access.site in self.lanes.direct:
            pointers, addresses, is_broadcast = self.lanes.direct[access.site]
            mask = None if is_broadcast else mask
            for inner in walk.address_loads(access.address):  # made before the loop
                if inner.site in self.lanes.direct:
                    self.lanes.touched[inner.site] = self.lanes.direct[inner.site][0], self.mask
        else:
            pointers, addresses = self._checked(access)
        if self.lanes:
            self.lanes.touched[access.site] = pointers, self.mask
        if self.observe:
            self.observe(access, pointers)
        return addresses, mask

    def _checked(self, access: walk.Access) -> tuple[Any, Any]:
        """Emits the checks of an access, and returns its simulated pointers and real addresses."""
        builder, address = self.builder, access.address
        base = self.value(address.base)
        pointers = builder.splat(base, self.lanes.count if self.lanes else 0)
        for subscript in address.subscripts:
            guard = Guard(GuardKind.INDEX, access.position, address.text)
            index = self._checked_index(
                self.value(subscript.index), self.value(subscript.extent), guard
            )
            offset = builder.mul(*builder.alike(index, self.value(subscript.stride)))
            pointers = builder.add(*builder.alike(pointers, offset))
        outside = builder.not_(self.within(base, pointers, walk.element_size(access)))
        self.check(outside, Guard(GuardKind.OUTSIDE, access.position, address.text))
        return pointers, builder.add(*builder.alike(pointers, self.entry(base, Entry.TO_REAL)))

    def within(self, base: Any, pointers: Any, size: int) -> Any:
        """Whether elements lie in the allocation that `base` points into."""
        builder = self.builder
        bounds = self.entry(base, Entry.LOW), self.entry(base, Entry.HIGH)
        pointers, low, high = builder.alike(pointers, *bounds)
        last = builder.sub(high, constant(high.type, size))
        above = builder.icmp_signed(">=", pointers, low)
        return builder.and_(above, builder.icmp_signed("<=", pointers, last))

    def _allocation_number(self, pointer: Any) -> Any:
        return self.builder.lshr(pointer, constant(pointer.type, OFFSET_BITS))

    def entry(self, base: Any, column: Entry) -> Any:
        """A column of the table's row for the allocation that `base` points into."""
        builder = self.builder
        row = builder.mul(self._allocation_number(base), constant(base.type, len(Entry)))
        index = builder.add(row, constant(base.type, column))
        if not lanes_of(base):
            value = builder.read(self._table, index)
            value.text += ", !invariant.load !{}" * (not self._grows)
            return value
        table = builder.splat(builder.ptrtoint(self._table, I64), lanes_of(base))
        addresses = builder.add(table, builder.mul(index, constant(base.type, 8)))
        return builder.load_from(addresses, I64, self.mask)

    def element_number(self, pointer: Any) -> Any:
        """The place in its allocation of the element that a pointer reaches."""
        offset = self.builder.sub(pointer, self.entry(pointer, Entry.START))
        return self.builder.lshr(offset, self.entry(pointer, Entry.SHIFT))

    def check(self, bad: Any, guard: Guard, *values: Any, stops: bool = True) -> None:
        """Reports the first active lane in which `bad` holds, with up to two of its values.

        If it `stops`, the code returns. Otherwise it notes the guard's first finding and goes on.
        """
        builder, number = self.builder, len(self.guards)
        self.guards.append(guard)
        if self.lanes:
            bad = builder.and_(builder.splat(bad, self.lanes.count), self.mask)
        with builder.if_then(builder.any(bad), likely=False):
            found = [builder.lane(value, builder.first_lane(bad)) for value in values]
            if stops:
                for offset, value in enumerate([HookEvent.FAULT, number, *found]):
                    builder.write(self.state, StateWord.EVENT + offset, value)
                builder.ret_void()
            else:
                findings = builder.read(self.state, StateWord.FINDINGS)
                first = builder.icmp_signed("==", builder.read(findings, 3 * number), i64(0))
                with builder.if_then(first):
                    for offset, value in enumerate([1, *found]):
                        builder.write(findings, 3 * number + offset, value)
