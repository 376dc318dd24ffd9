"""Runs a submission in a process of its own. This limits accidents, and is no sandbox.

The grader watches the process's time and memory, and kills its whole group at a limit or at its
end. The observation comes back in a file.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import psutil

from simphi.course.exercise import Exercise
from simphi.course.observation import Findings, Observation, observe
from simphi.units import format_bytes

_EXCHANGE = "observation.npz"
_GLANCE_S = 0.03


@dataclass(frozen=True)
class Limits:
    """The real time and the memory that a submission may use."""

    seconds: float
    bytes: int  # resident, since a C program reserves far more than it uses

    def observe(self, exercise: Exercise, folder: Path, seed: int) -> Observation:
        """Does what `observation.observe` does, in a new process that is held to the limits."""
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, exercise.folder, folder, str(seed)],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                reached = self._watch(process)
            finally:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
        if reached:
            return Observation(Findings(stop=f"It was stopped at the limit of {reached}."))
        try:
            return Observation.load(folder.parent / _EXCHANGE)
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            stop = f"The code ends or crashes its process, with status {process.returncode}."
            return Observation(Findings(stop=stop))

    def _watch(self, process: subprocess.Popen[Any]) -> str:
        """The limit that it reaches, if it does not end first."""
        deadline = time.monotonic() + self.seconds
        while process.poll() is None:
            if time.monotonic() > deadline:
                return f"{self.seconds:g} s of real time"
            if _resident(process.pid) > self.bytes:
                return f"{format_bytes(self.bytes)} of memory"
            time.sleep(_GLANCE_S)
        return ""


def _resident(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):  # a process may end at any moment
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            total += process.memory_info().rss
    return total


def _main(exercise: str, folder: str, seed: str) -> None:
    found = observe(Exercise.read(Path(exercise)), Path(folder), int(seed))
    found.save(Path(folder).parent / _EXCHANGE)
    os._exit(0)  # without waiting for threads that the submission has left running


if __name__ == "__main__":
    _main(*sys.argv[1:])
