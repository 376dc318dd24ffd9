"""What 244 simulated threads cost, in processor time.

A step of two `omp for` inside one region is set against the same as two `parallel for`. Arguments
such as `cg.yaml:8` add scenarios, each with the most that it may cost in runs of an empty program.
Exits with 1 if a ratio is above its target, or a run takes more than 2 GB.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from commands import write_bytecode

REGION_TARGET, MOST_BYTES, STEPS, TURNS = 1.5, 2e9, 2000, 3
PROGRAM = """#include <stdio.h>
float a[100000], b[100000];
int main(void) {{
{outer}
    for (int step = 0; step < {steps}; step++) {{
#pragma omp {inner}
        for (int i = 1; i < 99999; i++) b[i] = 0.5f * (a[i - 1] + a[i + 1]) + 1;
#pragma omp {inner}
        for (int i = 1; i < 99999; i++) a[i] = 0.5f * b[i];
    }}
    printf("%g\\n", a[500]);
}}
"""


def seconds(path):
    """The best of several runs. A program with a race has run to its end too."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [sys.executable, "-m", "simphi", "run", path, "--set", "machine=knc-7120p"]
    times = []
    for _ in range(TURNS):
        before = used()
        assert b"Time" in subprocess.run(command, capture_output=True, check=False).stdout
        times.append(used() - before)
    return min(times)


def steps_seconds(path, outer, inner):
    """Those of a long run less those of a short one, so that compiling does not count."""
    times = []
    for steps in (STEPS, 10):
        path.write_text(PROGRAM.format(outer=outer, inner=inner, steps=steps))
        times.append(seconds(path))
    return times[0] - times[1]


def main():
    write_bytecode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "steps.c"
        apart = steps_seconds(path, "", "parallel for")
        together = steps_seconds(path, "#pragma omp parallel", "for")
        path.write_text("int main(void) { return 0; }\n")
        empty = seconds(path)
    rows = [("one region to two", together / apart, REGION_TARGET)]
    for argument in sys.argv[1:]:
        scenario, _, target = argument.rpartition(":")
        rows.append((Path(scenario).stem, seconds(scenario) / empty, float(target)))
    most = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    rows.append(("most memory, GB", most / 1e9, MOST_BYTES / 1e9))
    for label, ratio, target in rows:
        print(f"{label:<20} {ratio:>6.2f}  target {target:g}")
    return int(any(ratio > target for _, ratio, target in rows))


if __name__ == "__main__":
    sys.exit(main())
