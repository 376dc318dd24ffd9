"""The value code, with each floating-point reduction also done in the serial order.

When a reduction ends, the two results must agree within n * eps * sum(|x|). `AuditCode` goes on
with the result of the lanes and threads, and so computes what the value code does. `SerialCode`
goes on with the serial one, and so computes what numba does, however the rest amplifies rounding.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simphi.cost.plan import Plan
from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.instructions import BIT
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.codegen.statements import Run
from simphi.execute.kernel.value_code import ValueCode
from simphi.ir.build import DERIVED, op
from simphi.ir.nodes import Assign, Const, Expr, Loop, Op, Statement, Var
from simphi.ir.outline import AnyLoop
from simphi.ir.types import Type
from simphi.vectorize.analysis.scalars import Reduction, split_update


@dataclass(frozen=True)
class _Books:
    """The variables kept beside a reduction: its serial result, and what bounds its error."""

    operator: str
    serial: Var
    magnitude: Var  # sum(|x|)
    terms: Var


@dataclass(frozen=True)
class _Terms:
    """One update of a reduction, with its terms evaluated."""

    variable: Var
    update: Expr
    values: dict[Var, Any]
    mask: Any | None


def reordered(plan: Plan, loop: AnyLoop) -> list[Reduction]:
    """The loop's reductions whose rounding its lanes or its threads change."""
    owner = plan.vectors.get(loop) or plan.parallels.get(loop)
    return (
        [reduction for reduction in owner.scalars.reductions if reduction.rounds] if owner else []
    )


def interleaves(plan: Plan, loop: AnyLoop) -> bool:
    """Whether its lanes add to a reduction in an inner loop, too often to be put back in order."""
    updates = (update for reduction in reordered(plan, loop) for update in reduction.updates)
    return loop in plan.vectors and any(
        plan.outline.segment[u].loops[-1] is not loop for u in updates
    )


def _size(expr: Expr) -> Expr:
    return op("abs", expr if expr.type is Type.F64 else Op(Type.F64, "cast", (expr,), DERIVED))


class AuditCode(ValueCode):
    """Computes what the value code does, and reports a reduction that rounding cannot explain."""

    def __init__(self, plan: Plan, emitter: Emitter, hook: Any) -> None:
        super().__init__(plan, emitter, hook)
        self._open: dict[Var, _Books] = {}
        self._waiting: list[_Terms] | None = None  # until the end of a pass of the lanes

    def loop(self, loop: Loop) -> None:
        opened = [r for r in reordered(self.plan, loop) if r.variable not in self._open]
        for reduction in opened:
            variable = reduction.variable
            books = self._open[variable] = _Books(
                reduction.operator,
                Var(variable.type, f"{variable.name}#serial"),
                Var(Type.F64, f"{variable.name}#magnitude"),
                Var(Type.F64, f"{variable.name}#terms"),
            )
            self._set(books.serial, variable)
            self._set(books.magnitude, _size(variable))
            self._set(books.terms, Const(Type.F64, 1))
        super().loop(loop)
        for reduction in opened:
            self._close(reduction, self._open.pop(reduction.variable))

    def iteration(self, loop: AnyLoop) -> None:
        if loop not in self.plan.vectors or interleaves(self.plan, loop):
            super().iteration(loop)
            return
        waiting: list[_Terms] = []
        mask, self._waiting = self.emitter.mask, waiting
        super().iteration(loop)
        self._waiting = None
        if waiting:
            self._enter(waiting, mask)

    def statement(self, statement: Statement) -> None:
        if not (isinstance(statement, Assign) and statement.target in self._open):
            super().statement(statement)
            return
        emitter = self.emitter
        update, terms = split_update(statement)
        values = {name: emitter.value(term) for name, term in terms.items()}
        emitter.bound |= values
        self._set(statement.target, update)
        found = _Terms(statement.target, update, values, emitter.mask)
        if self._waiting is None:
            self._enter([found], emitter.mask)
        else:
            self._waiting.append(found)

    def _enter(self, updates: list[_Terms], mask: Any | None) -> None:
        """Adds terms to the books: all those of one lane, and then those of the next."""
        builder, emitter = self.builder, self.emitter
        with builder.each_lane(mask) as lane, emitter.outside_lanes():
            for terms in updates:
                books = self._open[terms.variable]
                with builder.if_then(BIT(1) if mask is None else builder.lane(terms.mask, lane)):
                    emitter.bound |= {n: builder.lane(x, lane) for n, x in terms.values.items()}
                    emitter.bound[terms.variable] = emitter.value(books.serial)
                    self._set(books.serial, terms.update)
                    del emitter.bound[terms.variable]
                    for name in terms.values:
                        self._set(books.magnitude, op("add", books.magnitude, _size(name)))
                        self._set(books.terms, op("add", books.terms, Const(Type.F64, 1)))

    def _close(self, reduction: Reduction, books: _Books) -> None:
        variable = reduction.variable
        limits = np.finfo(variable.type.dtype)
        epsilon, tiny = (Const(Type.F64, float(x)) for x in (limits.eps, limits.tiny))
        scale = books.magnitude if books.operator == "add" else _size(books.serial)
        bound = op("add", op("mul", op("mul", books.terms, epsilon), scale), tiny)
        within = op("le", _size(op("sub", variable, books.serial)), bound)
        finite = op("lt", _size(books.serial), Const(Type.F64, np.inf))
        beyond = self.emitter.value(op("and", finite, op("not", within)))
        guard = Guard(GuardKind.ROUNDING, reduction.updates[0].position, str(variable))
        self.emitter.check(beyond, guard, stops=False)

    def _set(self, variable: Var, value: Expr) -> None:
        self.emitter.assign(variable, self.emitter.value(value))


class SerialCode(AuditCode):
    """Goes on with the serial result of each reduction, and so computes what numba does."""

    def runner(self, loop: Loop, peels: bool = True, one_lane: bool = False) -> Run:
        return super().runner(loop, peels, one_lane or interleaves(self.plan, loop))

    def _close(self, reduction: Reduction, books: _Books) -> None:
        self._set(reduction.variable, books.serial)
