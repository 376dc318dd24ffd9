"""One algorithm takes one time, as a kernel, as a host program and as C."""

import textwrap

import pytest

import simphi
from host_programs import seconds

ROUNDS = 6
# The loops of one round: each is the first index, the margin at the end, and an assignment.
ALGORITHMS = {
    "two updates": [(0, 0, "a[i] += 3.0 * b[i]"), (0, 0, "c[i] += 3.0 * d[i]")],
    "a chain": [
        (0, 0, "b[i] = 2.0 * a[i]"),
        (0, 0, "c[i] = b[i] + 1.0"),
        (0, 0, "d[i] = c[i] * a[i]"),
    ],
    "smoothing": [
        (1, 1, "b[i] = 0.5 * (a[i - 1] + a[i + 1])"),
        (1, 1, "a[i] = 0.5 * (b[i - 1] + b[i + 1])"),
    ],
    "leapfrog": [
        (1, 0, "a[i] += c[i] * (b[i] - b[i - 1])"),
        (0, 1, "b[i] += d[i] * (a[i + 1] - a[i])"),
    ],
    "one hot array": [
        (0, 0, "a[i] += b[i]"),
        (0, 0, "a[i] *= c[i]"),
        (0, 0, "a[i] -= d[i]"),
    ],
}
THREADS, L2 = 12, 12 * 512 * 1024
FULLNESS_OF_L2 = [0.02, 0.3, 0.7, 0.85, 1, 1.15, 1.3, 1.5, 2, 4]
SETTINGS = {"machine": "knc-7120p", "threads": THREADS, "affinity": "scatter", "check": False}
IMPORTS = "import numpy as np\nfrom numba import prange\n"


def python_loop(first, margin, assignment):
    return f"for i in prange({first}, len(a) - {margin}):\n    {assignment}\n"


def as_kernel(loops):
    body = textwrap.indent("".join(python_loop(*loop) for loop in loops), " " * 8)
    return (
        f"{IMPORTS}def inputs(n=8):\n    return {{x: np.ones(n) for x in 'abcd'}}\n"
        f"def kernel(a, b, c, d):\n    for _ in range({ROUNDS}):\n{body}"
    )


def as_host_program(loops):
    kernels = "".join(
        f"def loop{k}(a, b, c, d):\n" + textwrap.indent(python_loop(*loop), "    ")
        for k, loop in enumerate(loops)
    )
    return (
        f"{IMPORTS}{kernels}def main(host, n=8):\n"
        "    arrays = [np.ones(n) for _ in 'abcd']\n"
        "    host.transfer(in_=arrays, free_if=False)\n"
        f"    for _ in range({ROUNDS}):\n"
        f"        for loop in ({', '.join(f'loop{k}' for k in range(len(loops)))}):\n"
        "            host.offload(loop, *arrays, nocopy=arrays)\n"
    )


def as_c(loops):
    offloads = "".join(
        "#pragma offload target(mic:0) nocopy(a, b, c, d)\n#pragma omp parallel for\n"
        f"for (long i = {first}; i < n - {margin}; i++) {assignment};\n"
        for first, margin, assignment in loops
    )
    arrays = ", ".join(f"*restrict {x} = _mm_malloc(8L * n, 64)" for x in "abcd")
    return (
        f"#include <stdlib.h>\n#define n 8\nint main(void) {{\ndouble {arrays};\n"
        "for (long i = 0; i < n; i++) a[i] = b[i] = c[i] = d[i] = 1;\n"
        "#pragma offload_transfer target(mic:0) in(a, b, c, d : length(n) free_if(0))\n"
        f"for (int round = 0; round < {ROUNDS}; round++) {{\n{offloads}}}\n}}\n"
    )


def computing(folder, loops):
    """For each size, the seconds that the card computes in each of the three ways."""
    arrays = len({name for _, _, text in loops for name in "abcd" if f"{name}[" in text})
    sizes = [int(share * L2 / arrays / 8) for share in FULLNESS_OF_L2]
    ways = {"kernel.py": as_kernel, "program.py": as_host_program, "program.c": as_c}
    for name, write in ways.items():
        (folder / name).write_text(write(loops))
    own = {"kernel.py": {"offload": {"chunks": 1}}}

    def of(name, n):
        workload = f"{folder / name}" + ":kernel" * (name == "kernel.py")
        result = simphi.run(workload, params={"n": n}, **SETTINGS, **own.get(name, {}))
        assert result.ok, result.diagnostics
        return seconds(result, "compute", "card 0")

    return {n: [of(name, n) for name in ways] for n in sizes}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_an_algorithm_takes_one_time_however_it_is_written(name, tmp_path):
    times = computing(tmp_path, ALGORITHMS[name])
    assert {n: three for n, three in times.items() if max(three) > 1.05 * min(three)} == {}
