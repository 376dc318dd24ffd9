"""The reasons for which a loop stays scalar, and the check of those that its shape alone gives."""

from enum import IntEnum

from simphi.ir import walk
from simphi.ir.constructs import MARK, POLL, Parallel, Task
from simphi.ir.nodes import Scope, Var, While
from simphi.ir.operators import DRAWS
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.languages import worded


class Remark(IntEnum):
    """The numbers that Intel's compiler gave its verdicts."""

    VECTORIZED = 15300
    QUALIFIED = 15301
    SCALAR_VERSION = 15304
    INEFFICIENT = 15335
    DEPENDENCE = 15344
    SEVERAL_EXITS = 15520
    TRIPS_UNKNOWN = 15523
    OUTER = 15541
    INNER_VECTORIZED = 15542
    CALL = 15543


class Refusal(Exception):
    """Says why a loop cannot run in lanes. It becomes the loop's `reason`, and is no error."""

    def __init__(self, reason: str, remark: Remark | None = None) -> None:
        super().__init__(reason)
        self.remark = remark


def check_shape(loop: AnyLoop, may_be_outer: bool = False) -> None:
    """Raises a `Refusal` for a call, an unknown length, a lock, an inner loop or `novector`."""
    for call in (x for x in walk.calls(loop.body) if x.callee not in (POLL, MARK)):
        what = {Parallel: "a parallel region", Task: "a task"}.get(type(call.callee), "an offload")
        if isinstance(call.callee, str | Var):
            what = f"a call of {str(call.callee).partition('#')[0] or 'a function pointer'}"
        raise Refusal(f"it holds {what}, at line {call.position.line}", Remark.CALL)
    for found in walk.effects(loop.body):
        what = "allocates an array" if found.operator not in DRAWS else "draws random numbers"
        raise Refusal(f"it {what}, at line {found.position.line}", Remark.CALL)
    if isinstance(loop, While):
        raise Refusal("its trip count is unknown at its start", Remark.TRIPS_UNKNOWN)
    if walk.calls(loop.body):
        raise Refusal("it waits for other threads")
    if loop.directives.simd is False:
        raise Refusal(
            worded(loop.position.file, "simd=False, or #pragma novector", "!dir$ novector")
        )
    inner = walk.loops(loop.body)
    for scope in (s for s in walk.statements(loop.body) if isinstance(s, Scope)):
        if scope.kind in ("atomic", "critical"):
            raise Refusal(f"one thread at a time runs line {scope.position.line}")
        if scope.kind == "flush":
            raise Refusal(f"another thread may change memory at line {scope.position.line}")
        if scope.kind == "call" and not loop.directives.simd:
            reason = f"the call at line {scope.position.line} is neither inlined nor SIMD-enabled"
            raise Refusal(reason, Remark.CALL)
        if scope.kind == "simd":
            inner = [x for x in inner if x not in walk.loops(scope.body)]
    if inner and (not (loop.directives.simd or may_be_outer) or any(map(is_parallel, inner))):
        raise Refusal(f"it is an outer loop, around line {inner[0].position.line}", Remark.OUTER)
