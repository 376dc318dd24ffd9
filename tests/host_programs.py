"""Runs the body of a host program's `main`, given as text."""

import textwrap

import simphi

PRELUDE = """\
import numpy as np
from numba import prange

KEPT = {"alloc_if": False, "free_if": False}


def double(y, x):
    for i in prange(len(x)):
        y[i] = 2 * x[i]


def bump(x):
    for i in prange(len(x)):
        x[i] += 1


def total(x):
    s = 0.0
    for i in prange(len(x)):
        s += x[i]
    return s


def slow(x, steps):
    for i in prange(len(x)):
        for _ in range(steps):
            x[i] = np.sqrt(x[i] + 2)


def main(host):
    x, y = np.arange(1000.0), np.zeros(1000)
"""
TWO_CARDS = {"extends": "knc-7120p", "cards": 2}


def source(body):
    return PRELUDE + textwrap.indent(textwrap.dedent(body).strip("\n"), "    ") + "\n"


def run_program(folder, body, **settings):
    path = folder / "program.py"
    path.write_text(source(body))
    defaults = {"workload": str(path), "machine": "knc-7120p", "threads": 4, "check": False}
    return simphi.run(defaults | settings)


def faults(result):
    return [(d.id, d.severity) for d in result.diagnostics if d.severity != "note"]


def spans(result, kind, lane=None):
    return [s for s in result.offload.timeline if s.kind == kind and lane in (None, s.lane)]


def seconds(result, kind, lane=None):
    return sum(span.end_s - span.start_s for span in spans(result, kind, lane))
