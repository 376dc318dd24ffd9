"""What the commands of `simphi shell` cost: `icc -c`, and a built program.

It starts itself again inside the shell, and exits with 1 if a ratio misses its target.
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import write_bytecode

from simphi.scenario.workload_files import bundled_compiled_programs

ROUNDS = 7
SIMPHI = [sys.executable, "-m", "simphi"]


def ratio(command, baseline):
    """Of their best times, taken in turn."""
    times = [[], []]
    for _ in range(ROUNDS):
        for own, words in zip(times, (command, baseline), strict=True):
            start = time.perf_counter()
            subprocess.run(words, check=True, capture_output=True)
            own.append(time.perf_counter() - start)
    return min(times[0]) / min(times[1])


def inside():
    write_bytecode()
    source = str(bundled_compiled_programs()["c_first_offload"])
    subprocess.run(["icc", "-qopenmp", source], check=True)
    compiling = ratio(["icc", "-qopenmp", "-c", source], [sys.executable, "-c", "import numba"])
    running = ratio(["./a.out"], [*SIMPHI, "run", source, "--set", "compiler=icc -qopenmp"])
    print(f"icc -c against import numba: {compiling:.2f}, of at most 0.5")
    print(f"./a.out against simphi run:  {running:.2f}, of at most 1")
    return compiling <= 0.5 and running <= 1


if __name__ == "__main__":
    if "SIMPHI_SHELL" in os.environ:
        sys.exit(not inside())
    with TemporaryDirectory() as folder:
        again = shlex.join([sys.executable, str(Path(__file__).resolve())])
        sys.exit(subprocess.run([*SIMPHI, "shell", "-c", again], cwd=folder).returncode)
