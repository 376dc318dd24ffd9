"""Takes a user's function through lowering, planning and code generation, each step once.

One plan is compiled into several kinds of code, each only when it is first needed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simphi.cost.plan import Plan, Simd, make_plan
from simphi.diagnostics import refusal
from simphi.execute.count.control_slice import Steering
from simphi.execute.kernel.address_trace import TappingCode
from simphi.execute.kernel.audit_code import AuditCode, SerialCode
from simphi.execute.kernel.compiled_code import KernelCode, compile_plan
from simphi.execute.kernel.counter import Counter
from simphi.execute.kernel.reference import compile_reference
from simphi.execute.kernel.tracking_code import TrackingCode
from simphi.execute.kernel.value_code import ValueCode
from simphi.execute.memory.allocation import Argument, Arguments, View, views
from simphi.execute.memory.binding import bind, signature
from simphi.frontend.python import Lowered, lower
from simphi.ir import walk
from simphi.ir.nodes import Kernel
from simphi.ir.types import leaves
from simphi.machine.schema import Machine
from simphi.trace.kernel_call import Counts

Function = Callable[..., Any]


@dataclass(eq=False)
class Compiled:
    """A function's plan for one set of argument types and one machine, and its kinds of code."""

    lowered: Lowered
    plan: Plan
    reference: Function  # numba's

    @cached_property
    def steering(self) -> Steering:
        return Steering(self.plan)

    @cached_property
    def counting(self) -> KernelCode:
        """The code that counts the work, and computes only what steers it."""
        return compile_plan(self.plan, self.steering)

    @cached_property
    def tapping(self) -> KernelCode:
        """The code that writes down every address, for the exact cache model."""
        return compile_plan(self.plan, self.steering, counting=TappingCode)

    @cached_property
    def values(self) -> KernelCode:
        """The code that computes the results, and watches for races."""
        return compile_plan(self.plan, ValueCode)

    @cached_property
    def audit(self) -> KernelCode:
        """The value code, which also checks the rounding of each reduction."""
        return compile_plan(self.plan, AuditCode)

    @cached_property
    def serial(self) -> KernelCode:
        """The value code, with each reduction summed in the serial order."""
        return compile_plan(self.plan, SerialCode)

    @cached_property
    def tracking(self) -> KernelCode:
        """The value code, which also marks the elements that it reads and writes."""
        return compile_plan(self.plan, TrackingCode)

    @cached_property
    def written(self) -> frozenset[str]:
        """The names of the allocations that the kernel may write."""
        return walk.written(self.plan.kernel.body)

    def with_constants(self, arguments: Arguments) -> dict[str, Argument]:
        """The arguments, and after them the global arrays that the code reads."""
        return {**arguments, **bind(self.lowered.constants, self.plan.kernel.position)}

    def count(self, arguments: Arguments) -> Counts:
        """Counts a call's work. It changes the arrays that steer the kernel, as a call would."""
        return Counter(self.counting, self.steering, arguments).count()


class Compiler:
    """Compiles functions and keeps the results. `edit` changes each kernel before planning."""

    def __init__(self, edit: Callable[[Kernel], Kernel] = lambda kernel: kernel) -> None:
        self._edit = edit
        self._lowered: dict[tuple[Any, ...], Lowered] = {}
        self._compiled: dict[tuple[Any, ...], Compiled] = {}
        self._references: dict[Function, Function] = {}

    def compile(
        self, function: Function, arguments: Arguments, machine: Machine, simd: Simd
    ) -> Compiled:
        types = signature(arguments)
        source = (function, *types.items())
        if source not in self._lowered:
            self._lowered[source] = lower(function, types)
        if function not in self._references:
            self._references[function] = compile_reference(function)
        if (key := (source, machine, simd)) not in self._compiled:
            lowered = self._lowered[source]
            plan = make_plan(self._edit(lowered.kernel), machine, simd)
            self._compiled[key] = Compiled(lowered, plan, self._references[function])
        compiled = self._compiled[key]
        for name, view in views(arguments):
            if view.allocation.name in compiled.written and _overlaps_itself(view):
                message = (
                    f"Elements of '{name}' share their memory, and it is written. Pass a copy."
                )
                raise refusal("unsupported-argument", compiled.plan.kernel.position, message)
        return compiled


def _overlaps_itself(view: View) -> bool:
    reach = max(part.itemsize for _, part in leaves(view.element.dtype))
    for stride, length in sorted(zip(map(abs, view.strides), view.shape, strict=True)):
        if length > 1 and stride < reach:
            return 0 not in view.shape
        reach += stride * max(length - 1, 0)
    return False
