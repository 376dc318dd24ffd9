"""What the benchmarks of whole commands share: bytecode, their cost in runs, and a program."""

import compileall
import os
import resource
import subprocess
import sys
from pathlib import Path

import simphi

MANY_OFFLOADS = """#include <stdio.h>
#define N 4096
__attribute__((target(mic))) float a[N], b[N];
int main(void) {
    for (int i = 0; i < N; i++) b[i] = i;
    for (int k = 0; k < 1000; k++) {
#pragma offload target(mic) in(b) out(a)
#pragma omp parallel for
        for (int i = 0; i < N; i++) a[i] = 2 * b[i] + k;
        b[k] += a[k];
    }
    printf("%g\\n", a[7]);
}
"""


def write_bytecode():
    """As installing does. Without bytecode a fresh process is far slower, which skews ratios."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the libraries then get theirs at first use
    compileall.compile_dir(Path(simphi.__file__).parent, quiet=1)


def many_offloads(folder):
    (path := Path(folder, "offloads.c")).write_text(MANY_OFFLOADS)
    return path


def seconds(*words):
    """The processor time of a simphi command, with the processes that it starts."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    subprocess.run([sys.executable, "-m", "simphi", *words], check=True, capture_output=True)
    return used() - before


def misses(scenario, command, target, turns):
    """Prints the best time of a command against that of `simphi run`, taken in turn."""
    write_bytecode()
    pairs = [(seconds("run", scenario), seconds(*command, scenario)) for _ in range(turns)]
    run, own = map(min, zip(*pairs, strict=True))
    name = Path(scenario).parent.name if Path(scenario).stem == "scenario" else Path(scenario).name
    print(f"{name:24} {own:5.1f} s against {run:4.1f} s: {own / run:4.1f} of {target}", flush=True)
    return own / run > target
