"""Fresh processes: `simphi run` against a plain numba script, and `--help` against its import.

Exits with 1 if a ratio is above its target.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import write_bytecode

REPEATS = 7
KERNEL = """
import numba
import numpy as np

def inputs(n=1_000_000):
    return {"a": np.zeros(n), "b": np.ones(n), "c": np.ones(n)}

def triad(a, b, c):
    for i in numba.prange(len(a)):
        a[i] = b[i] + 3.0 * c[i]

if __name__ == "__main__":
    numba.njit(parallel=PARALLEL)(triad)(**inputs())
"""
SIMPHI = ["-m", "simphi"]


def seconds(arguments, folder):
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def misses(name, target, ours, theirs, folder):
    pairs = [[seconds(command, folder) for command in (ours, theirs)] for _ in range(REPEATS)]
    own, plain = map(min, zip(*pairs, strict=True))
    print(f"{name}: {own:.2f} s against {plain:.2f} s, {own / plain:.2f}; the target is {target}.")
    return own / plain > target


def main():
    write_bytecode()
    with tempfile.TemporaryDirectory() as folder:
        for name, is_parallel in (("triad", False), ("threaded", True)):
            Path(folder, f"{name}.py").write_text(KERNEL.replace("PARALLEL", str(is_parallel)))
        Path(folder, "triad.yaml").write_text("workload: triad.py\nmachine: knl-7250\n")
        run = [*SIMPHI, "run", "triad.yaml"]
        missed = [
            misses("A run, against serial numba", 2, run, ["triad.py"], folder),
            misses("A run, against parallel numba", 2, run, ["threaded.py"], folder),
            misses("--help", 1, [*SIMPHI, "--help"], ["-c", "import numba"], folder),
        ]
    return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
