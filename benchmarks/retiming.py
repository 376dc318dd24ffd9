"""What a further point of a sweep over a program costs, against the program's first run.

The points differ only in memory mode, affinity, link and clock. Arguments name the workloads; by
default they are all the bundled programs. Exits with 1 if one misses the target.
"""

import sys
import time

import simphi
from simphi.scenario.workload_files import bundled_workloads

TARGET = 0.1
POINTS = [
    {"memory": memory, "affinity": affinity, **machine}
    for machine in ({}, {"machine.clock": "1.2 GHz"}, {"machine.link.bandwidth_to_card": "6 GB/s"})
    for memory in ("mcdram", "ddr")
    for affinity in ("scatter", "compact")
]


def seconds(workload, points):
    start = time.process_time()
    sweep = simphi.run({"workload": workload, "machine": "knl-pcie", "sweep": points})
    assert sweep.ok
    return time.process_time() - start


def share_of_a_point(workload):
    first, whole = seconds(workload, POINTS[:1]), seconds(workload, POINTS)
    point = (whole - first) / (len(POINTS) - 1)
    print(f"{workload:20} {first:6.2f} s {1e3 * point:7.0f} ms {point / first:6.2f}", flush=True)
    return point / first


def main(workloads):
    print(f"{'':20} {'first':>8} {'further':>10} {'ratio':>6}")
    programs = (name for name in workloads if simphi.run(name, check=False).is_program)
    return int(max(map(share_of_a_point, programs)) > TARGET)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or bundled_workloads()))
