"""A kernel's own faults are messages with a line, never crashes or hangs."""

import signal

import pytest

import simphi
from simphi.execute import budget
from simphi.execute.kernel.value_call import ValueCall
from written_kernels import FIRST_LINE, arguments


def errors(result):
    return [
        (d.id, d.position.line - FIRST_LINE) for d in result.diagnostics if d.severity == "error"
    ]


@pytest.mark.parametrize(
    ("body", "id"),
    [
        ("for i in range(n):\n  a[i] = b[i + 1]", "out-of-bounds"),
        ("for i in range(n):\n  a[i] = b[i - n - 1]", "out-of-bounds"),
        ("for i in prange(n):\n  a[i] = b[index[i] * 10**15]", "out-of-bounds"),
        ("for i in range(n):\n  b[index[i] * 200] = 1", "out-of-bounds"),
        ("for i in range(n):\n  a[i] = n // index[i]", "division-by-zero"),
        ("for i in range(n):\n  a[i] = n % (k - 3)", "division-by-zero"),
        ("k -= 3\nfor i in range(0, n, k): a[i] = 0", "zero-step"),
        ("for i in prange(1, n):\n  a[i] = a[i - 1]", "data-race"),
        ("for i in prange(n):\n  a[index[i]] += 1", "data-race"),
        ("for i in prange(n):\n  a[0] = b[i]", "data-race"),
    ],
)
@pytest.mark.parametrize("simd", ["off", 512])
def test_the_fault_is_reported_at_its_line(kernel, body, id, simd):
    result = kernel(body, simd=simd)
    assert errors(result) == [(id, 1)] and not result.ok


@pytest.mark.parametrize(
    "body",
    [
        "for i in range(n):\n  if i + 1 < n: a[i] = b[i + 1]",
        "for i in range(n):\n  if index[i]: a[i] = n // index[i]",
    ],
)
def test_a_lane_that_is_masked_off_cannot_fault(kernel, body):
    result = kernel(body, simd=512)
    assert result.loops[0].vectorized and result.check.status == "match" and result.ok


def test_a_wild_index_is_found_in_a_kernel_too_large_to_run(kernel):
    huge = simphi.array(10**9), simphi.array(10**9), arguments()[2], 10**9, 0
    assert errors(kernel("for i in prange(n):\n  a[i] = b[i + 1]", huge)) == [("out-of-bounds", 1)]


ENDLESS = "a[0] = 1\nwhile a[0] > 0:\n  a[1] += 1"


def test_an_endless_loop_runs_out_of_fuel(kernel, monkeypatch):
    monkeypatch.setattr(budget, "COUNT_OPERATIONS", 10**7)
    monkeypatch.setattr(ValueCall, "limit", 10**7)
    assert errors(kernel(ENDLESS)) == [("endless-loop", 1)]


def test_ctrl_c_reaches_a_running_kernel(kernel):
    def interrupt(_, frame):
        if "/execute/kernel/call.py" in frame.f_code.co_filename:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            kernel(ENDLESS)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
