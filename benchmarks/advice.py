"""`simphi advise` against `simphi run` of the same scenario, in processor time.

Arguments name the scenarios. Exits with 1 if a ratio is above the target.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import many_offloads, misses, seconds

TARGET, TURNS = 10, 2
BUNDLED = "transpose double-buffering offload-pipeline c_double_buffering c_threads fortran_columns"


def main(scenarios):
    with TemporaryDirectory() as folder:
        if not scenarios:
            seconds("exercise", "start", "15", handout := Path(folder, "exercise 15"))
            scenarios = [handout / "scenario.yaml", *BUNDLED.split(), many_offloads(folder)]
        missed = [misses(scenario, ["advise"], TARGET, TURNS) for scenario in scenarios]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
