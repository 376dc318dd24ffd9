"""The value code, with each floating-point reduction also summed in the serial order.

When a reduction ends, the two results must agree within n * eps * sum(|x|), and the serial one is
passed on. So all that follows can be compared with numba exactly, however it amplifies rounding.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simphi.execute.codegen.builder import i64
from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.protocol import Guard, Hazard
from simphi.execute.codegen.statements import Run
from simphi.execute.codegen.values import ValueCode
from simphi.ir.build import DERIVED, op
from simphi.ir.nodes import Assign, Const, Expr, Loop, Op, Statement, Var
from simphi.ir.types import Type
from simphi.vectorize.plan import Plan
from simphi.vectorize.scalars import Reduction, split_update


@dataclass(frozen=True)
class _Books:
    operator: str
    serial: Var
    magnitude: Var  # sum(|x|)
    terms: Var


def reordered(plan: Plan, loop: Loop) -> list[Reduction]:
    """The loop's reductions whose rounding its lanes or its threads change."""
    owner = plan.vectors.get(loop) or plan.parallels.get(loop)
    return (
        [reduction for reduction in owner.scalars.reductions if reduction.rounds] if owner else []
    )


def _size(expr: Expr) -> Expr:
    return op("abs", expr if expr.type is Type.F64 else Op(Type.F64, "cast", (expr,), DERIVED))


class AuditCode(ValueCode):
    def __init__(self, plan: Plan, emitter: Emitter, hook: Any) -> None:
        super().__init__(plan, emitter, hook)
        self._open: dict[Var, _Books] = {}

    def runner(self, loop: Loop, peels: bool = True, one_lane: bool = False) -> Run:
        """Lanes can be put in order only where an iteration has one update, in no inner loop."""
        updates = [reduction.updates for reduction in reordered(self.plan, loop)]
        segment = self.plan.outline.segment
        several = any(len(u) > 1 or segment[u[0]].loops[-1] is not loop for u in updates)
        return super().runner(loop, peels, one_lane or several)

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

    def statement(self, statement: Statement) -> None:
        if not (isinstance(statement, Assign) and statement.target in self._open):
            super().statement(statement)
            return
        builder, emitter, books = self.builder, self.emitter, self._open[statement.target]
        update, terms = split_update(statement)
        values = {name: emitter.value(term) for name, term in terms.items()}
        emitter.bound |= values
        self._set(statement.target, update)
        with builder.each_lane(emitter.mask) as lane, emitter.outside_lanes():
            emitter.bound |= {name: builder.lane(value, lane) for name, value in values.items()}
            emitter.bound[statement.target] = emitter.value(books.serial)
            self._set(books.serial, update)
            del emitter.bound[statement.target]
            for name in terms:
                self._set(books.magnitude, op("add", books.magnitude, _size(name)))
            self._set(books.terms, op("add", books.terms, Const(Type.F64, len(terms))))

    def _close(self, reduction: Reduction, books: _Books) -> None:
        variable = reduction.variable
        epsilon = Const(Type.F64, float(np.finfo(variable.type.dtype).eps))
        scale = books.magnitude if books.operator == "add" else _size(books.serial)
        bound = op("mul", op("mul", books.terms, epsilon), scale)
        beyond = op("gt", _size(op("sub", variable, books.serial)), bound)
        guard = Guard(Hazard.ROUNDING, reduction.updates[0].position, str(variable))
        self.emitter.check(self.emitter.value(beyond), guard, i64(0), stops=False)
        self._set(variable, books.serial)

    def _set(self, variable: Var, value: Expr) -> None:
        self.emitter.assign(variable, self.emitter.value(value))
