"""`simphi exercise check` against `simphi run` of the same work, for each bundled exercise.

Both are fresh processes, and the work is the exercise's solution. The measure is CPU time, with
that of every child. Exits with 1 if a ratio is above the target.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import yaml
from commands import seconds, write_bytecode

from simphi.course.exercise import SCENARIO, Exercise, bundled_exercises
from simphi.course.handout import student_files
from simphi.course.variants import Variants, write

REPEATS = 3
TARGET = 3


def solve(exercise, folder):
    for name, content in student_files(exercise).items():
        (folder / name).write_bytes(content)
    solution = Variants.of(exercise).solution
    chosen = yaml.safe_load(solution.get(SCENARIO, "{}"))
    write(solution | {SCENARIO: yaml.safe_dump(exercise.keys.scenario | chosen)}, folder)


def main():
    write_bytecode()
    ratios = []
    for name, source in bundled_exercises().items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            solve(Exercise.read(source), Path(folder))
            commands = ("exercise", "check"), ("run", SCENARIO)
            pairs = [[seconds(*x) for x in commands] for _ in range(REPEATS)]
        check, run = map(min, zip(*pairs, strict=True))
        ratios.append(check / run)
        print(f"{name}: {check:.1f} s against {run:.1f} s, {check / run:.2f}", flush=True)
    print(f"From {min(ratios):.2f} to {max(ratios):.2f}; the target is {TARGET}.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
