"""Kernels given as text, on a fixed set of arguments."""

import runpy
import textwrap

import numpy as np

N = 1003
HEADER = """\
import math
import numpy as np
from numba import prange
from simphi import loop

def kernel(a, b, index, n, k):
"""
FIRST_LINE = HEADER.count("\n") + 1


def kernel_of(folder, body):
    path = folder / "kernel.py"
    path.write_text(HEADER + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n")
    return runpy.run_path(str(path))["kernel"]


def arguments(dtype=np.float64, k=3):
    """`a` is 1, 2, 3, ..., `b` is 0, 1, 0, 1, ..., and `index` repeats 0 to 6."""
    counting = np.arange(N)
    return (counting + 1).astype(dtype), (counting % 2).astype(dtype), counting % 7, N, k
