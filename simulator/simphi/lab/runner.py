"""Decides what runs when, so that the time comes first and a newer job never waits for an older.

One worker stays while the sources do. It times each job without its check, and then the scaling
curve. The check, the survey and the advice follow in fresh workers of low priority. The checked
result, which is that of `simphi run`, takes the place of the first.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from time import monotonic
from typing import Concatenate

from simphi.diagnostics import InputError
from simphi.lab.bench import Bench
from simphi.lab.files import File
from simphi.lab.jobs import Job, Outcome
from simphi.lab.runs import Curve, Run
from simphi.lab.worker import Answer, Arguments, Worker, stopped

_QUIET_S = 0.25  # before the slower stages begin, in which a slider may move on
_STAGES = {"check": Bench.checked, "survey": Bench.surveyed, "advice": Bench.advised}


async def in_fresh_worker(
    task: Callable[Concatenate[Bench, Arguments], Answer],
    *arguments: Arguments.args,
    **keywords: Arguments.kwargs,
) -> Answer:
    worker = Worker(in_background=True)
    try:
        return await worker.ask(task, *arguments, **keywords)
    finally:
        worker.stop()


class Runner:
    """It calls `notify` whenever there is something new to show."""

    def __init__(self, notify: Callable[[], None]) -> None:
        self.job: Job | None = None  # the newest
        self.latest: Run | None = None  # the last that has ended
        self.timed: Run | None = None  # the last that has a result
        self.requests = 0
        self._notify, self._asked, self._not_before = notify, asyncio.Event(), 0.0
        self._front: Worker | None = None
        self._stages: dict[str, asyncio.Task[None]] = {}

    @property
    def current(self) -> Run | None:
        """The newest job's run, once that has ended."""
        return self.latest if self.latest and self.latest.job is self.job else None

    def request(self, job: Job, pause: float = 0.0) -> None:
        """Runs the job in place of any other, unless a newer one comes within the pause."""
        if self._front and self.job and self.job.sources == job.sources:
            self._front.hurry()
        elif self._front:
            self._front.stop()
        self._drop_stages()
        self.job, self._not_before = job, monotonic() + pause
        self.requests += 1
        self._asked.set()

    def stop(self) -> None:
        """The user has given up on the newest job."""
        self.close()
        self._asked.clear()
        outcome = Outcome(problems=stopped("You have stopped this run.").diagnostics)
        if run := self.current:
            run.stages = dict.fromkeys(_STAGES, outcome) | run.stages
            run.version += 1
        elif self.job:
            self.job = replace(self.job)  # so that what still comes of the old one is out of date
            self._record(self.job, outcome)
        self._notify()

    def close(self) -> None:
        self._drop_stages()
        if self._front:
            self._front.stop()

    def want(self, stages: Iterable[str]) -> None:
        """Begins those of the slower stages that the current run has not had."""
        if (run := self.current) and run.outcome.result:
            for stage in set(stages) - self._stages.keys() - run.stages.keys():
                self._stages[stage] = asyncio.create_task(self._follow_up(run, stage))

    async def follow(self) -> None:
        """Runs the newest job, for as long as the lab is open."""
        while await self._asked.wait():
            while (rest := self._not_before - monotonic()) > 0:
                await asyncio.sleep(rest)
            if not (self._asked.is_set() and (job := self.job)):
                continue
            self._asked.clear()
            if not self._front or self._front.is_stopped:
                self._front = Worker(in_background=False)
            front = self._front
            was_long = bool(self.timed and self.timed.outcome.is_long)
            outcome = await _outcome(front.ask(Bench.timed, job, was_long))
            if job is self.job or (outcome.result and not front.is_stopped):
                run = self._record(job, outcome)
                self.want(["check"] * run.is_checking)
                self._notify()
                await self._trace_curve(run, front)

    def _record(self, job: Job, outcome: Outcome) -> Run:
        old = self.timed.curve if self.timed else None
        curve = old if old and old.suits(job) else Curve(job.sources, job.beside_threads)
        run = self.latest = Run(job, outcome, curve)
        if outcome.result and outcome.outline:
            curve.points[outcome.outline.threads] = outcome.result.warm_call_s
            self.timed = run
        return run

    async def _trace_curve(self, run: Run, front: Worker) -> None:
        result, outline = run.outcome.result, run.outcome.outline
        if not (result and result.warm_call_s and outline):
            return
        for threads in run.curve.missing(outline):
            if run.job is not self.job or front.is_stopped:
                return
            try:
                run.curve.points[threads] = await front.ask(Bench.seconds, run.job, threads)
            except InputError:
                if run.job is self.job:
                    run.curve.points[threads] = None
            self._notify()

    async def _follow_up(self, run: Run, stage: str) -> None:
        await asyncio.sleep(_QUIET_S)
        outcome = run.stages[stage] = await _outcome(in_fresh_worker(_STAGES[stage], run.job))
        if stage == "check" and outcome.result and outcome.outline:
            run.outcome = outcome
            run.curve.points[outcome.outline.threads] = outcome.result.warm_call_s
        run.version += 1
        self._notify()
        if stage == "advice":
            await self._try_texts(run)

    async def _try_texts(self, run: Run) -> None:
        """Runs each text that advice has written, with its check, before it may be applied."""
        advice = run.surveyed("advice")
        for index, found in enumerate(advice.recommendations if advice else ()):
            if advice and found.sources and found.sources.keys() <= run.job.files.keys():
                files = run.job.files | {k: File(x).content for k, x in found.sources.items()}
                new = await _outcome(in_fresh_worker(Bench.checked, replace(run.job, files=files)))
                after = new.result.warm_call_s if new.result and new.result.ok else None
                run.written_gains[index] = after and (advice.warm_call_s or 0) / after
                run.version += 1
                self._notify()

    def _drop_stages(self) -> None:
        for task in self._stages.values():
            task.cancel()
        self._stages = {}


async def _outcome(answer: Awaitable[Outcome]) -> Outcome:
    try:
        return await answer
    except InputError as error:
        return Outcome(problems=error.diagnostics)
