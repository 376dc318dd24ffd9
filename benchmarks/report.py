"""`simphi run --out DIR --no-advice` against a plain run of the same scenario, in processor time.

Arguments name the scenarios. Exits with 1 if a ratio is above the target.
"""

import sys
from tempfile import TemporaryDirectory

from commands import many_offloads, misses

TARGET, TURNS = 3, 3
BUNDLED = "triad double-buffering offload-pipeline c_first_offload c_threads fortran_offload"


def main(scenarios):
    with TemporaryDirectory() as folder:
        command = "run", "--out", f"{folder}/report", "--no-advice"
        scenarios = scenarios or [*BUNDLED.split(), many_offloads(folder)]
        missed = [misses(scenario, command, TARGET, TURNS) for scenario in scenarios]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
