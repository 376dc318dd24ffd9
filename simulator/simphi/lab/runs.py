"""Holds all that is known of one job, which grows as the workers answer."""

from dataclasses import dataclass, field

from simphi.advice.survey.records import SurveyedResult
from simphi.diagnostics import Diagnostic
from simphi.lab.jobs import Job, Outcome, ScenarioOutline


@dataclass(eq=False)
class Curve:
    """The times of one scenario at several numbers of threads. None: it has none there."""

    sources: object
    beside_threads: str
    points: dict[int, float | None] = field(default_factory=dict)

    def suits(self, job: Job) -> bool:
        return (self.sources, self.beside_threads) == (job.sources, job.beside_threads)

    def missing(self, outline: ScenarioOutline) -> list[int]:
        """Whole numbers of threads a core come first, and then fewer threads than cores."""
        full = (outline.cores * k for k in range(1, outline.threads_per_core + 1))
        fewer = (max(outline.cores >> k, 1) for k in (1, 2, 4))
        return [x for x in dict.fromkeys((*full, 1, *fewer)) if x not in self.points]


@dataclass(eq=False)
class Run:
    """A job's outcome, and those of the slower stages that have followed."""

    job: Job
    outcome: Outcome
    curve: Curve
    stages: dict[str, Outcome] = field(default_factory=dict)  # check, survey and advice
    # The gain of each recommendation's new text, by its index. None: it does not run rightly.
    written_gains: dict[int, float | None] = field(default_factory=dict)
    version: int = 0  # rises with each of those

    @property
    def is_checking(self) -> bool:
        outcome = self.outcome
        return bool(outcome.result) and not (outcome.is_checked or "check" in self.stages)

    @property
    def problems(self) -> tuple[Diagnostic, ...]:
        """Why it, or its check, was refused or stopped."""
        check = self.stages.get("check")
        return self.outcome.problems + (check.problems if check else ())

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        result = self.outcome.result
        return self.problems + (result.diagnostics if result else ())

    def surveyed(self, stage: str) -> SurveyedResult | None:
        result = self.stages[stage].result if stage in self.stages else None
        return result if isinstance(result, SurveyedResult) else None
