"""Times gcc's build of C programs on this computer, and sets each beside the prediction for it.

The simulator and gcc get the same command line, macros and arguments. A time is that of the whole
program. Programs take turns in rounds, so that a busy spell spoils only some runs of each.
"""

import math
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from simphi.calibrate.gcc import BuiltProgram
from simphi.calibrate.processes import PROCESSES, Timing
from simphi.diagnostics import InputError
from simphi.documents import Document
from simphi.machine.schema import Machine
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.draft import read_scenario
from simphi.scenario.scenario import Scenario, ScenarioBuilder
from simphi.scenario.settings import Settings
from simphi.validate.cases import Case
from simphi.validate.computer import ComputerValidation, measured_point

_RUNS = 3  # in each round
_PATIENCE = 60  # seconds, beyond ten times the predicted time
_TOLERANCE = 1e-3  # of a printed number, for sums in another order
_CLOCKS = {"omp_get_wtime", "gettimeofday", "clock_gettime", "clock", "time", "dsecnd"}
_NUMBER = re.compile(r"(-?\d+\.?\d*(?:[eE][-+]?\d+)?)")


@dataclass
class _Variant:
    """One build of a case on some threads: its prediction, and what its runs have given."""

    case: Case
    name: str
    scenario: Scenario
    threads: int
    result: Result
    built: BuiltProgram
    timing: Timing = field(default_factory=Timing)
    outputs: set[str] = field(default_factory=set)

    def sample(self, processors: Sequence[int]) -> None:
        limit = _PATIENCE + 10 * (self.result.time_s or 0)
        runs = [self.built.run(processors[: self.threads], limit) for _ in range(_RUNS)]
        self.timing.samples.append([seconds for seconds, _ in runs])
        self.outputs |= {output for _, output in runs}

    @property
    def agrees(self) -> bool | None:
        """Whether gcc's build prints what simphi does.

        None if that may depend on the clock or on chance.
        """
        if len(self.outputs) > 1 or any(x.name in _CLOCKS for x in self.result.functions):
            return None
        return same_output(min(self.outputs), self.result.stdout)

    @property
    def bits(self) -> int:
        built = self.scenario.built(self.scenario.machine)
        return built.built_bits * any(loop.vectorized for loop in self.result.loops)


def against_gcc(
    machine: Machine,
    cases: Sequence[Case],
    processors: Sequence[int],
    progress: Callable[[int, int], None],
    rounds: int = PROCESSES,
) -> ComputerValidation:
    """Measures and predicts each case: as scalar code, vectorized, and with several threads."""
    with tempfile.TemporaryDirectory() as folder:
        variants: list[_Variant] = []
        for done, case in enumerate(cases):
            progress(done, len(cases) + rounds)
            variants += _variants(case, machine, Path(folder))
        for number in range(rounds):
            progress(len(cases) + number, len(cases) + rounds)
            for variant in variants:
                first = number % len(processors) * (variant.threads == 1)
                variant.sample(processors[first:])
    points = [
        measured_point(x.case, x.name, x.threads, x.bits, x.timing, x.result, x.agrees)
        for x in variants
    ]
    return ComputerValidation(machine.description or machine.name, points, "gcc")


def _variants(case: Case, machine: Machine, folder: Path) -> Iterator[_Variant]:
    """A scenario's own options if they are gcc's. Threads are tried if the program has a team."""
    scenario = ScenarioBuilder().build(read_scenario(case.scenario))
    native = f"gcc -O3 -march=native -mprefer-vector-width={machine.vector_bits}"
    builds = {"scalar": f"{native} -fno-tree-vectorize", "vector": native}
    if scenario.command.profile == "gcc":
        builds = {"as given": f"gcc {shlex.join(scenario.command.given)}"}
    simulator = Simulator()
    for name, command in builds.items():
        alone = _as_built(scenario, machine, command, 1)
        result = _simulated(simulator, alone)  # first, since it refuses bad input
        built = BuiltProgram(alone, Path(tempfile.mkdtemp(dir=folder)))
        yield _Variant(case, name, alone, 1, result, built)
        if name != "scalar" and case.threads > 1 and _may_have_a_team(scenario):
            shared = _as_built(scenario, machine, command, case.threads)
            yield _Variant(case, name, shared, case.threads, _simulated(simulator, shared), built)


def _may_have_a_team(scenario: Scenario) -> bool:
    assert isinstance(scenario.workload, CWorkload)
    return any(re.search(rb"omp\s+parallel", x.read_bytes()) for x in scenario.workload.files)


def _as_built(scenario: Scenario, machine: Machine, command: str, threads: int) -> Scenario:
    """The scenario on this computer, without the settings that a real run would not heed."""
    own, given = scenario.settings, scenario.command
    words = [f"-U{name}" if text is None else f"-D{name}={text}" for name, text in given.macros]
    words += [f"-I{folder}" for folder in given.folders]
    settings = Settings.model_validate(
        {"compiler": f"{command} -fopenmp {shlex.join(words)}", "threads": threads, "check": False}
        | own.model_dump(include={"params", "argv", "stdin", "loop_budget"})
        | {"env": own.env | {"OMP_NUM_THREADS": str(threads)}}
        | {"affinity": "scatter", "page_size": "4 KiB"}
    )
    bare = Document.of({}, scenario.position("workload"))
    return replace(scenario, settings=settings, machine=machine, document=bare)


def _simulated(simulator: Simulator, scenario: Scenario) -> Result:
    result = simulator.run(scenario)
    if faults := [found for found in result.diagnostics if found.severity == "error"]:
        raise InputError(*faults)
    return result


def same_output(real: str, simulated: str) -> bool:
    """Whether the lines are the same in some order, but for the last digits of their numbers."""
    ours, theirs = (_NUMBER.split("\n".join(sorted(x.splitlines()))) for x in (simulated, real))
    return ours[::2] == theirs[::2] and all(map(_is_near, ours[1::2], theirs[1::2]))


def _is_near(a: str, b: str) -> bool:
    are_whole = f"{a}{b}".replace("-", "").isdigit()
    return a == b or (not are_whole and math.isclose(float(a), float(b), rel_tol=_TOLERANCE))
