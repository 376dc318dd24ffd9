"""Hands a scenario to the simulator of its language. Only Python's needs numba."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from simphi.diagnostics import Diagnostic
from simphi.result.record import Result
from simphi.runs.garbage import Collector
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.scenario import Scenario

if TYPE_CHECKING:
    from simphi.runs.c_program import CSimulator
    from simphi.runs.edit import Edit
    from simphi.runs.evidence import Evidence
    from simphi.runs.python_workload import PythonSimulator
    from simphi.runtime.native.terminal import Terminal

_COLLECTOR = Collector()  # of the process, whose every run may have a simulator of its own


class Simulator:
    """It imports each language's simulator late, so that bad input is refused at once."""

    def __init__(
        self,
        evidence: "Evidence | None" = None,
        edit: "Edit | None" = None,
        brief: bool = False,
        terminal: "Terminal | None" = None,
    ) -> None:
        """One with `evidence` to fill in serves one run. `brief` results may lack their loops.

        A C program uses the `terminal` for its input and output, if there is one.
        """
        self._terminal = terminal
        self._evidence, self._edit, self._brief = evidence, edit, brief

    @property
    def has_long_program(self) -> bool:
        """Whether a compiled program that it ran has outgrown the quick draft of its code."""
        return "_c" in vars(self) and not self._c.is_draft

    def expect_long_program(self) -> None:
        """Spares a program that is like an earlier, long one the first attempt with a draft."""
        self._c.is_draft = False

    def run(self, scenario: Scenario) -> Result:
        _COLLECTOR.before_run()
        workload = scenario.workload
        if isinstance(workload, CWorkload):
            result = self._c.run(scenario, workload)
        else:
            result = self._python.run(scenario, workload)
        diagnostics = (*result.diagnostics, *scenario.command.notes(scenario.position("compiler")))
        return replace(result, diagnostics=_in_order(diagnostics), scenario=scenario.written)

    @cached_property
    def _c(self) -> "CSimulator":
        from simphi.execute.program.support import begin_compiling

        begin_compiling()
        from simphi.runs.c_program import CSimulator

        return CSimulator(self._evidence, self._edit, self._brief, self._terminal)

    @cached_property
    def _python(self) -> "PythonSimulator":
        from simphi.runs.python_workload import PythonSimulator

        return PythonSimulator(self._evidence, self._edit, self._brief)


def _in_order(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """The gravest first, and of each id only the first at a line, or for a variable there."""
    unique: dict[object, Diagnostic] = {}
    for diagnostic in diagnostics:
        variable = diagnostic.message if diagnostic.id == "unset-read" else None
        key = diagnostic.id, diagnostic.severity, diagnostic.position, variable
        unique.setdefault(key, diagnostic)
    order = ("error", "warning", "note")
    return tuple(
        sorted(unique.values(), key=lambda d: (order.index(d.severity), d.position.line, d.id))
    )
