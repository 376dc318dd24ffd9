"""Checks a kernel's values against numba's, unless its data or its work are over the budget."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from simphi.diagnostics import Diagnostic
from simphi.execute import budget, summary
from simphi.execute.kernel.check import Outputs, compare_with_numba
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.memory.binding import plain
from simphi.result.record import Check
from simphi.runs.problem import Problem
from simphi.units import format_bytes


@dataclass(frozen=True)
class Checked:
    """The verdict of a check, with the value and the arrays that the kernel gave."""

    check: Check
    diagnostics: tuple[Diagnostic, ...] = ()
    value: Any = None
    arrays: dict[str, Any] = field(default_factory=dict)


def over_budget(problem: Problem, compiled: Compiled) -> Checked | None:
    size = problem.size(compiled)
    if compiled.plan.kernel.made:  # all its blocks stay until the end
        counts = problem.counted(compiled).counts
        size += sum(block.size for block in counts.made) - compiled.made_bytes(counts)
    if size > budget.CHECK_BYTES:
        cause = f"{format_bytes(size)} of data are more than {format_bytes(budget.CHECK_BYTES)}"
    elif (
        work := summary.operations(compiled.plan, problem.counted(compiled).counts)
    ) > budget.CHECK_OPERATIONS:
        cause = f"{work:.1e} operations are more than {budget.CHECK_OPERATIONS:.0e}"
    else:
        return None
    name = next(iter(problem.params), None) or next(iter(problem.workload.defaults), None)
    fix = f" Give smaller params to check at, as in `check: {{{name}: 1000}}`." if name else ""
    return Checked(Check("skipped", f"{cause}, the most that is checked.{fix}"))


def check_values(
    problem: Problem, compiled: Compiled, execute: Callable[[KernelCode], Outputs]
) -> Checked:
    found = execute(compiled.values)
    comparison = compare_with_numba(compiled, found, problem.arguments(compiled), execute)
    check = Check(
        "match" if comparison.matches else "mismatch",
        comparison.detail,
        problem.workload.defaults | problem.params,
        comparison.elements,
        comparison.max_error,
    )
    own = {n: a for n, a in found.arguments.items() if n not in compiled.lowered.constants}
    arrays = {name: plain(argument) for name, argument in own.items()}
    value = None if found.result is None else plain(found.result)
    return Checked(check, (*found.diagnostics, *comparison.diagnostics), value, arrays)
