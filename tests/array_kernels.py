"""Kernels that are written with NumPy's arrays, given as text."""

import runpy
import textwrap

import numpy as np

import simphi

HEADER = """\
import cmath
import math
import random
from collections import namedtuple

import numba
import numpy as np
from numba import get_num_threads, get_thread_id, guvectorize, njit, prange, stencil, vectorize

from simphi import loop

Point = namedtuple("Point", "x y")
"""


def arguments():
    """Two vectors, a matrix, integers that index them, a complex vector and two numbers."""
    chance = np.random.default_rng(1)
    a, b, real, imag = chance.random((4, 37)) - 0.3
    return (
        a.copy(),
        b.copy(),
        chance.random((5, 37)),
        np.arange(37) * 3 % 5,
        real + 1j * imag,
        5,
        0.5,
    )


def written(folder, body, before="", decorator=""):
    """`kernel(a, b, m, k, z, n, x)`, and its source."""
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    heading = f"{decorator}\ndef kernel(a, b, m, k, z, n, x):"
    text = f"{HEADER}{textwrap.dedent(before)}\n{heading}\n{body}\n"
    (path := folder / "kernel.py").write_text(text)
    return runpy.run_path(str(path))["kernel"], text


def simulated(folder, body, before="", decorator="", **settings):
    function, _ = written(folder, body, before, decorator)
    return simphi.simulate(
        function, *arguments(), **{"machine": "knl-7250", "threads": 4} | settings
    )


def faults(result):
    return [(x.id, x.message) for x in result.diagnostics if x.severity == "error"]
