import subprocess
import sys

import numba
import numpy as np

import simphi
from simphi import loop
from simphi.frontend.numba_loop import register


def test_outside_simphi_it_is_a_range():
    assert loop(2, 9, 3, simd=True, schedule="dynamic") == range(2, 9, 3)


def test_plain_python_needs_no_numba():
    program = "import sys, simphi; simphi.loop(3); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_numba_finds_the_rewrite_by_itself():
    program = (
        "import numba; from simphi import loop\n"
        "def f(n):\n"
        "    for i in loop(n, simd=True): n += i\n"
        "    return n\n"
        "print(numba.njit(f)(4))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "10\n"


def test_only_a_parallel_loop_becomes_a_prange():
    register()
    register()

    @numba.njit(parallel=True)
    def kernel(a):
        for i in simphi.loop(len(a), parallel=True, schedule="dynamic,4"):
            a[i] = i
        for i in loop(1, len(a) if len(a) < 9 else 9, simd=True):
            a[i] += a[i - 1]

    a = np.zeros(5)
    kernel(a)
    assert a.tolist() == [0, 1, 3, 6, 10]
    (metadata,) = kernel.get_metadata().values()
    assert len(metadata["parfor_diagnostics"].initial_parfors) == 1
