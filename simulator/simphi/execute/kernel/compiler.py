"""Takes a user's function through lowering, planning and code generation, each step once.

One plan is compiled into several kinds of code, each only when it is first needed.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, TypeVar

from simphi.cost.plan import Plan, Simd, make_plan
from simphi.diagnostics import Diagnostic, Position, refusal
from simphi.execute.count.control_slice import Steering
from simphi.execute.kernel.address_trace import TappingCode
from simphi.execute.kernel.audit_code import AuditCode, SerialCode, reordered
from simphi.execute.kernel.compiled_code import KernelCode, compile_plan
from simphi.execute.kernel.counter import Counter
from simphi.execute.kernel.counting_code import CountingCode
from simphi.execute.kernel.reference import compile_reference
from simphi.execute.kernel.tracking_code import TrackingCode
from simphi.execute.kernel.value_code import ValueCode
from simphi.execute.memory.allocation import Argument, Arguments, View, views
from simphi.execute.memory.binding import bind, signature
from simphi.frontend.python import GUESSES, Lowered, lower
from simphi.frontend.signature import SEED, SHARING, THREADS
from simphi.ir import walk
from simphi.ir.nodes import Kernel
from simphi.ir.types import leaves
from simphi.machine.schema import Machine
from simphi.trace.kernel_call import Counts

Function = Callable[..., Any]
Kept = TypeVar("Kept")


@dataclass(eq=False)
class Compiled:
    """A function's plan for one set of argument types and one machine, and its kinds of code."""

    lowered: Lowered
    plan: Plan
    function: Function
    references: Callable[[Function, int], Function]  # numba's, given the number of threads
    threads: int = 1
    is_alone: bool = False  # its value code is that of one thread
    _codes: dict[object, Any] = field(default_factory=dict)  # shared with its variants

    def _once(self, key: object, make: Callable[[], Kept]) -> Kept:
        if key not in self._codes:
            self._codes[key] = make()
        kept: Kept = self._codes[key]
        return kept

    def for_threads(self, count: Callable[[], int]) -> "Compiled":
        """A kernel that asks how many threads there are has other counts for each number."""
        if THREADS.name not in self.lowered.constants:
            return self
        threads = count()
        return self._once(threads, lambda: replace(self, threads=threads))

    @cached_property
    def compared(self) -> "Compiled":
        """The variant whose values are those of numba's serial code."""
        has_shares = SHARING in self.steering.places
        return replace(self, is_alone=True) if has_shares else self

    @property
    def reference(self) -> Function:
        return self.references(self.function, self.threads)

    @property
    def steering(self) -> Steering:
        return self._once(Steering, lambda: Steering(self.plan))

    def _counting(self, kind: type[CountingCode]) -> KernelCode:
        return self._once(kind, lambda: compile_plan(self.plan, self.steering, counting=kind))

    def _computing(self, kind: type[ValueCode]) -> KernelCode:
        key = kind, self.is_alone
        return self._once(key, lambda: compile_plan(self.plan, kind, is_alone=self.is_alone))

    @property
    def counting(self) -> KernelCode:
        """The code that counts the work, and computes only what steers it."""
        return self._counting(CountingCode)

    @property
    def tapping(self) -> KernelCode:
        """The code that writes down every address, for the exact cache model."""
        return self._counting(TappingCode)

    @property
    def values(self) -> KernelCode:
        """The code that computes the results, and watches for races."""
        return self._computing(ValueCode)

    @property
    def audit(self) -> KernelCode:
        """The value code, which also checks the rounding of each reduction."""
        return self._computing(AuditCode)

    @property
    def serial(self) -> KernelCode:
        """The value code, with each reduction summed in the serial order."""
        return self._computing(SerialCode)

    @property
    def tracking(self) -> KernelCode:
        """The value code, which also marks the elements that it reads and writes."""
        return self._computing(TrackingCode)

    @cached_property
    def written(self) -> frozenset[str]:
        """The names of the allocations that the kernel may write."""
        return walk.written(self.plan.kernel.body)

    @property
    def diagnostics(self) -> Iterator[Diagnostic]:
        yield from (*self.lowered.diagnostics, *self.plan.diagnostics)
        for loop in self.plan.vectors if self.lowered.lacks_fastmath else ():
            if reordered(self.plan, loop) and not loop.directives.library:
                message = (
                    "This sum runs in lanes here. numba would keep it in order, and so scalar, "
                    "unless its @njit says fastmath=True."
                )
                yield Diagnostic("fastmath", "note", loop.position, message)

    def with_constants(self, arguments: Arguments, seed: int = 0) -> dict[str, Argument]:
        """The arguments, and after them the global arrays and the numbers that simphi adds."""
        added = {THREADS.name: self.threads, SEED.name: seed}
        values = {name: added.get(name, x) for name, x in self.lowered.constants.items()}
        return {**arguments, **bind(values, self.plan.kernel.position)}

    def made_bytes(self, counts: Counts) -> int:
        """The most that its new arrays take at once."""
        return max(
            (
                sum(x.size for x in counts.made if x.name in names)
                for names in self.lowered.together
            ),
            default=0,
        )

    def count(self, arguments: Arguments) -> Counts:
        """Counts a call's work. It changes the arrays that steer the kernel, as a call would."""
        return Counter(self.counting, self.steering, arguments).count()


class Compiler:
    """Compiles functions and keeps the results. `edit` changes each kernel before planning."""

    def __init__(self, edit: Callable[[Kernel], Kernel] = lambda kernel: kernel) -> None:
        self._edit = edit
        self._lowered: dict[tuple[Any, ...], Lowered] = {}
        self._compiled: dict[tuple[Any, ...], Compiled] = {}
        self._references = cache(compile_reference)
        self._wrong_guesses: set[tuple[str, Position]] = set()

    def learns(self, diagnostics: Iterable[Diagnostic]) -> bool:
        """Whether a run has stopped at a guess of the front end, which it will not make again."""
        wrong = {(x.id, x.position) for x in diagnostics if x.id in GUESSES} - self._wrong_guesses
        if wrong:
            self._wrong_guesses |= wrong
            self._lowered, self._compiled = {}, {}
        return bool(wrong)

    def compile(
        self, function: Function, arguments: Arguments, machine: Machine, simd: Simd
    ) -> Compiled:
        types = signature(arguments)
        source = function, repr(types)  # which has the names in named tuples
        if source not in self._lowered:
            self._lowered[source] = lower(function, types, frozenset(self._wrong_guesses))
        if (key := (source, machine, simd)) not in self._compiled:
            lowered = self._lowered[source]
            plan = make_plan(self._edit(lowered.kernel), machine, simd)
            self._compiled[key] = Compiled(lowered, plan, function, self._references)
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
