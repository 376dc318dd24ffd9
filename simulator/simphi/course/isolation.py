"""Runs students' code in a process of its own. This limits accidents, and is no sandbox.

The grader sends the process one job at a time, and gets each observation back in a file. Meanwhile
it watches the CPU time and the memory of the process and of all that it starts. CPU time hardly
depends on what else the computer does, so a busy computer gives the same grades.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import chdir, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import psutil

from simphi.course.exercise import Exercise
from simphi.course.observation import Findings, Observation, Runs, observe
from simphi.units import format_bytes

_WORKER = (
    "from simphi.runs.garbage import collect_seldom; collect_seldom(); "  # before the slow imports
    "from simphi.course.isolation import serve; serve()"
)
_GLANCE_S = 0.03
_GLANCES_PER_SEARCH = 16  # for new descendants, which takes a look at every process there is


@dataclass(frozen=True)
class Limits:
    """What one submission may use."""

    cpu_seconds: float
    real_seconds: float  # far more: it only stops code that sleeps or waits
    bytes: int  # resident, since a C program reserves far more than it uses

    def observe(self, exercise: Exercise, folder: Path, runs: Runs) -> Observation:
        """Does what `observation.observe` does, in a new process that is held to the limits."""
        with Worker(self) as worker:
            return worker.observe(exercise, folder, runs)


class Worker:
    """One process for many observations. It is replaced after one that it does not finish."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._process: subprocess.Popen[bytes] | None = None
        self._cpu_seconds: dict[psutil.Process, float] = {}  # of it and its descendants, dead too

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()

    def observe(self, exercise: Exercise, folder: Path, runs: Runs) -> Observation:
        """Does what `observation.observe` does, within the limits."""
        process = self._process = self._process or self._start()
        assert process.stdin
        job = [str(exercise.folder), str(folder), runs]
        _answer_file(folder).unlink(missing_ok=True)
        with suppress(OSError):  # it has ended, which `_wait` will say
            process.stdin.write(f"{json.dumps(job)}\n".encode())
        stop = self._wait(process, _answer_file(folder))
        if not stop:
            try:
                return Observation.load(_answer_file(folder))
            except (OSError, ValueError, KeyError, EOFError, BadZipFile):
                stop = "The code overwrites the grader's files."
        self._kill()
        return Observation(Findings(stop=stop))

    def _start(self) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._cpu_seconds = {psutil.Process(process.pid): 0.0}
        return process

    def _wait(self, process: subprocess.Popen[bytes], answer: Path) -> str:
        """Waits for the answer. If none comes, it returns the reason."""
        limits, cpu_before = self.limits, sum(self._cpu_seconds.values())
        deadline = time.monotonic() + limits.real_seconds
        for glance in count():
            time.sleep(_GLANCE_S)
            if answer.exists():
                break
            if glance % _GLANCES_PER_SEARCH == 0:
                self._find_descendants()
            if process.poll() is not None:
                return f"The code ends or crashes its process, with status {process.returncode}."
            if self._measure() > limits.bytes:
                return f"It was stopped at the limit of {format_bytes(limits.bytes)} of memory."
            if sum(self._cpu_seconds.values()) - cpu_before > limits.cpu_seconds:
                return f"It was stopped at the limit of {limits.cpu_seconds:g} s of CPU time."
            if time.monotonic() > deadline:
                return f"It was stopped after {limits.real_seconds:g} s of real time."
        return ""

    def _find_descendants(self) -> None:
        with suppress(psutil.Error):  # a process may end at any moment
            for child in next(iter(self._cpu_seconds)).children(recursive=True):
                self._cpu_seconds.setdefault(child, 0.0)

    def _measure(self) -> int:
        """Notes the CPU time of each process, and returns their memory together."""
        resident = 0
        for process in filter(psutil.Process.is_running, self._cpu_seconds):
            with suppress(psutil.Error):
                times = process.cpu_times()
                self._cpu_seconds[process] = times.user + times.system
                resident += process.memory_info().rss
        return resident

    def _kill(self) -> None:
        if self._process:
            self._find_descendants()
            for process in self._cpu_seconds:
                with suppress(psutil.Error):
                    process.kill()
            self._process.communicate()
        self._process, self._cpu_seconds = None, {}


def _answer_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.npz")


def serve() -> None:
    """Answers each job on standard input. The students' code finds that input empty."""
    jobs = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for exercise, name, runs in map(json.loads, jobs):
        folder = Path(name)
        unfinished = folder.with_name(f"{folder.name}.part.npz")
        with chdir(folder):
            observe(Exercise.read(Path(exercise)), folder, Runs(*runs)).save(unfinished)
        unfinished.replace(_answer_file(folder))
    os._exit(0)  # without waiting for threads that a submission has left running
