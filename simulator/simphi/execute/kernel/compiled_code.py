"""Compiles a kernel's plan to one function of machine code for this computer.

The function loads its variables from the frame array, runs the stages that the caller asks for, and
stores the variables again. So an offload can run the code around a parallel loop once, and the loop
itself in parts.
"""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from simphi.cost.plan import Plan
from simphi.execute.codegen.arithmetic import llvm_type
from simphi.execute.codegen.builder import Builder
from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.instructions import POINTER, i64
from simphi.execute.codegen.native import machine_code, spend_on_compiling
from simphi.execute.codegen.protocol import Guard, KernelPart, StateWord
from simphi.execute.codegen.statements import Statements
from simphi.execute.count.control_slice import Steering
from simphi.execute.kernel.counting_code import CountingCode
from simphi.execute.kernel.tracking_code import TrackingCode
from simphi.execute.kernel.value_code import ValueCode
from simphi.execute.recording import Recording
from simphi.frontend.signature import SHARING
from simphi.ir import walk
from simphi.ir.nodes import Block, Var
from simphi.ir.outline import is_parallel

Hook = ctypes.CFUNCTYPE(None)
_Run = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, Hook)


@dataclass(frozen=True, eq=False)
class KernelCode:
    """A kernel's machine code, with what a `KernelCall` needs to drive it."""

    plan: Plan
    run: Any
    slots: dict[Var, int]  # of the frame
    guards: list[Guard]
    tracks: bool  # it marks the elements that it uses
    engine: Any  # owns the machine code


def stages(body: Block) -> dict[KernelPart, Block]:
    """The body cut around its parallel loop, if that is its only loop at the top."""
    nests = [k for k, statement in enumerate(body) if walk.loops((statement,))]
    if len(nests) == 1 and walk.loops(body)[0] is body[nests[0]]:
        cut = nests[0]
        if is_parallel(walk.loops(body)[0]) and not walk.escapes(body[:cut]):
            return {
                KernelPart.BEFORE: body[:cut],
                KernelPart.LOOP: (body[cut],),
                KernelPart.AFTER: body[cut + 1 :],
            }
    return {KernelPart.LOOP: body}


def compile_plan(
    plan: Plan,
    purpose: type[ValueCode] | Steering,
    recording: Recording | None = None,
    counting: type[CountingCode] = CountingCode,
    is_alone: bool = False,
) -> KernelCode:
    """Compiles the plan to compute values or, if `purpose` is a `Steering`, to count its work.

    If it `is_alone`, thread 0 does all the work that threads keep data of their own for.
    """
    kernel = plan.kernel
    module = ir.Module("kernel")
    hook_type = ir.FunctionType(ir.VoidType(), []).as_pointer()
    function = ir.Function(
        module, ir.FunctionType(ir.VoidType(), [POINTER] * 3 + [hook_type]), "run"
    )
    state, frame, table, hook = function.args
    builder = Builder(function)
    emitter = Emitter(builder, state, table, grows=bool(kernel.made))
    if is_alone:
        emitter.bound[SHARING] = i64(1)
    slots: dict[Var, int] = {}

    def spill(variables: Iterable[Var]) -> None:
        for variable in variables:
            builder.write(frame, slots.setdefault(variable, len(slots)), emitter.value(variable))

    parts = stages(kernel.body)
    kept = {*walk.variables(tuple(kernel.parameters.values())), *walk.variables(kernel.result)}
    kept.update(made.pointer for made in kernel.made)
    kept.update(*(plan.live.before[part[0]] for part in parts.values() if part))
    for variable in sorted(kept, key=repr):
        slots[variable] = len(slots)
        emitter.assign(variable, builder.read(frame, slots[variable], llvm_type(variable.type)))
    code: Statements
    if isinstance(purpose, Steering):
        code = counting(plan, emitter, hook, purpose, spill)
        if recording:
            code.record(recording)
    else:
        code = purpose(plan, emitter, hook)
    for stage, part in parts.items():
        wanted = builder.and_(builder.read(state, StateWord.STAGES), i64(stage))
        with builder.if_then(builder.icmp_signed("!=", wanted, i64(0))):
            code.block(part)
    spill(sorted(kept, key=repr))
    builder.ret_void()
    spend_on_compiling(text := str(module), optimizes=True)
    engine = machine_code(text)
    run = _Run(engine.get_function_address("run"))
    return KernelCode(plan, run, slots, emitter.guards, isinstance(code, TrackingCode), engine)
