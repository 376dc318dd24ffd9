"""What a further point of a sweep over a program costs, against the program's first run.

The points differ only in memory mode, affinity, link and clock. A point is re-timed from the first
run's tape, unless the program could notice the change. Arguments name the workloads; by default
they are all the bundled programs. Exits with 1 if the re-timed points of one miss the target.
"""

import sys
import time
from statistics import mean
from unittest.mock import patch

import simphi
from simphi.runs.programs import Ran
from simphi.scenario.draft import read_scenario
from simphi.scenario.workload_files import bundled_workloads
from simphi.sweeps.study import Study

TARGET = 0.1
POINTS = [
    {"memory": memory, "affinity": affinity, **machine}
    for machine in ({}, {"machine.clock": "1.2 GHz"}, {"machine.link.bandwidth_to_card": "6 GB/s"})
    for memory in ("mcdram", "ddr")
    for affinity in ("scatter", "compact")
]


def costs(workload):
    """The seconds of the points that were run, and of those that were re-timed."""
    study = Study(read_scenario({"workload": workload, "machine": "knl-pcie", "sweep": POINTS}))
    study.check()
    run, retimed, start = [], [], time.process_time()
    with patch.object(Ran, "__init__", autospec=True, side_effect=Ran.__init__) as runs:
        for point in study.points(study.grid):
            assert point.result.ok
            (run if runs.call_count > len(run) else retimed).append(time.process_time() - start)
            start = time.process_time()
    return run, retimed


def misses(workload):
    (first, *again), retimed = costs(workload)
    shares = (f"{len(x):3} at {mean(x) / first:.2f}" if x else "" for x in (retimed, again))
    print(f"{workload:20} {first:6.2f} s", *(f"{share:12}" for share in shares), flush=True)
    return bool(retimed) and mean(retimed) / first > TARGET


def main(workloads):
    print(f"{'':20} {'first':>8}   {'re-timed':12} run again")
    programs = [name for name in workloads if simphi.run(name, check=False).is_program]
    return int(any(list(map(misses, programs))))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or bundled_workloads()))
