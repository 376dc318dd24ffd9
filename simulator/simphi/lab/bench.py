"""What a worker does with a job: time it, run it whole, survey it, grade it, or write its report.

The job's files are copied to a scratch folder, at the paths that they have on the disk. So
`../x.h` is found, and whatever a program writes stays there.
"""

import io
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from simphi.advice.advise import advise
from simphi.advice.survey.loops import source_lines
from simphi.advice.trials import changed
from simphi.course.exercise import Exercise
from simphi.course.grading import Grade, grade
from simphi.course.observation import observe
from simphi.diagnostics import Diagnostic, InputError, Position, refusal
from simphi.documents import parse_value
from simphi.lab.files import MOST_BYTES
from simphi.lab.jobs import Job, Outcome
from simphi.lab.outline import outline
from simphi.result.plain import plain
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.draft import read_scenario
from simphi.scenario.scenario import Scenario, ScenarioBuilder
from simphi.sweeps.bundle import MAX_BYTES
from simphi.sweeps.study import Study
from simphi.toolchain.settings import in_shell, unused_variables
from simphi.units import format_bytes

_MOST_PRINTED = 10_000  # characters


class Printed(io.StringIO):
    """Keeps the start of what Python files print outside the simulation."""

    def write(self, text: str) -> int:
        if (room := _MOST_PRINTED - self.tell()) >= 0:
            super().write(text if len(text) <= room else f"{text[:room]}\n[and more]")
        return len(text)


class Bench:
    """It serves jobs that have the same sources, and keeps what it has compiled for them."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._is_laid_out = scratch, False
        self._builder, self._simulator = ScenarioBuilder(), Simulator()
        self.printed = Printed()

    def timed(self, job: Job, was_long: bool) -> Outcome:
        """The run without its check, which changes no time and takes most of the work.

        `was_long` is what the outcome before it has said of the program.
        """
        if was_long:
            self._simulator.expect_long_program()

        def run(scenario: Scenario) -> Result:
            if scenario.settings.check is False:
                return self._whole(scenario)
            return self._simulator.run(replace(_unchecked(scenario), swept=("memory",)))  # taped

        return self._outcome(job, run, skips_check=True)

    def seconds(self, job: Job, threads: int) -> float | None:
        """A point of the scaling curve."""
        job = replace(job, settings=job.settings | {"threads": str(threads)})
        return self._simulator.run(_unchecked(self._scenario(job))).warm_call_s

    def checked(self, job: Job) -> Outcome:
        return self._outcome(job, self._whole)

    def surveyed(self, job: Job) -> Outcome:
        return self._outcome(job, lambda scenario: advise(_unchecked(scenario), tries=False))

    def advised(self, job: Job) -> Outcome:
        return self._outcome(job, advise)

    def graded(self, job: Job, exercise: Exercise) -> Grade:
        self._lay_out(job)
        return grade(exercise, Path.cwd(), observe)

    def report(self, job: Job, result: Result) -> bytes:
        from simphi.report.files import run_files

        self._lay_out(job)
        return run_files(result)["report.html"]

    def _whole(self, scenario: Scenario) -> Result:
        result = self._simulator.run(scenario)
        return replace(result, diagnostics=(*result.diagnostics, *unused_variables(scenario)))

    def _outcome(
        self, job: Job, run: Callable[[Scenario], Result], skips_check: bool = False
    ) -> Outcome:
        try:
            scenario = self._scenario(job)
            result = run(scenario)
        except InputError as error:
            return Outcome(problems=_portable(error.diagnostics), printed=self.printed.getvalue())
        diagnostics = _portable(result.diagnostics)
        check = replace(result.check, params=plain(result.check.params))
        result = replace(result, check=check, value=plain(result.value), arrays={})
        named = {x.file for x in result.loops} | {x.position.file for x in diagnostics}
        others = (x for x in named - job.files.keys() if os.path.isfile(x))
        return Outcome(
            replace(result, diagnostics=diagnostics),
            outline=outline(scenario, bool(result.offload.cards or scenario.settings.offload)),
            is_checked=not skips_check or scenario.settings.check is False,
            is_long=self._simulator.has_long_program,
            printed=self.printed.getvalue(),
            others={x: "\n".join(source_lines(x))[:MOST_BYTES] for x in sorted(others)},
        )

    def _scenario(self, job: Job) -> Scenario:
        self._lay_out(job)
        study = Study(in_shell(read_scenario(job.scenario)))
        for key, text in job.settings.items():
            position = study.draft.document.position(("sweep",))
            study.set(key, parse_value(text, position), position)
        return self._builder.build(study.at({}))

    def _lay_out(self, job: Job) -> None:
        if not self._is_laid_out:
            if sum(size for _, size in job.neighbours.values()) > MAX_BYTES:
                message = f"The lab copies at most {format_bytes(MAX_BYTES)} of files for a run."
                raise refusal("bad-file", Position(job.scenario), message)
            for name in job.neighbours:
                shutil.copyfile(job.folder / name, self._place(job, name))
            for name, content in job.files.items():
                self._place(job, name).write_bytes(content)
            self._is_laid_out = True
        scenario = self._place(job, job.scenario)
        scenario.write_bytes(job.files[job.scenario])
        os.chdir(scenario.parent)

    def _place(self, job: Job, name: str) -> Path:
        path = self._scratch.joinpath(*Path(os.path.abspath(job.folder / name)).parts[1:])
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _unchecked(scenario: Scenario) -> Scenario:
    return changed(scenario, {"check": False})


def _portable(diagnostics: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
    """Without the IR that a position may hold, and with the names that the editor has."""
    here = f"{Path.cwd()}{os.sep}"
    return tuple(
        replace(x, position=Position(x.position.file.removeprefix(here), x.position.line))
        for x in diagnostics
    )
