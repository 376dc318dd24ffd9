"""Running a submission in a process of its own. It limits accidents, and is no sandbox."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

from simphi.course.exercise import Exercise
from simphi.course.observation import Findings, Observation, observe
from simphi.units import format_bytes

_EXCHANGE = "observation.npz"
_OUT_OF_MEMORY = 12  # an exit status


@dataclass(frozen=True)
class Limits:
    seconds: float
    bytes: int

    def observe(self, exercise: Exercise, folder: Path, seed: int) -> Observation:
        arguments = map(str, (exercise.folder, folder, seed, self.bytes))
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, *arguments],
            cwd=folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each would take memory
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            try:
                status = process.wait(self.seconds)
            except subprocess.TimeoutExpired:
                return _stopped(f"It was stopped at the limit of {self.seconds:g} s of real time.")
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        memory = f"the limit of {format_bytes(self.bytes)} of memory"
        if status == _OUT_OF_MEMORY:
            return _stopped(f"It was stopped at {memory}.")
        try:
            return Observation.load(folder.parent / _EXCHANGE)
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return _stopped(
                f"Its process ended with status {status} and no result. The code ends the process, "
                f"crashes it, or needs more than {memory}."
            )


def _stopped(reason: str) -> Observation:
    return Observation(Findings(stop=reason))


def _main(exercise: str, folder: str, seed: str, most_bytes: str) -> None:
    for limit in (resource.RLIMIT_DATA, resource.RLIMIT_FSIZE):
        resource.setrlimit(limit, (int(most_bytes), int(most_bytes)))
    try:
        found = observe(Exercise.read(Path(exercise)), Path(folder), int(seed))
        found.save(Path(folder).parent / _EXCHANGE)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    os._exit(0)  # without waiting for threads that the submission has left running


if __name__ == "__main__":
    _main(*sys.argv[1:])
