"""The core's costs, against arithmetic done on paper."""

import numpy as np
import pytest

from simphi import array
from simphi.cost.schedule import Instruction, pace

N = 100_000
CLOCKS = {"knl-7250": 1.4e9, "knc-7120p": 1.238e9}


def chain_of(length, cycles, latency):
    return tuple(Instruction((k - 1,) * bool(k), cycles, latency, 1, False) for k in range(length))


@pytest.mark.parametrize(("copies", "cycles"), [(1, 9 * 4 + 2), (2, 10 * 2), (4, 10 * 2)])
def test_an_in_order_thread_waits_unless_copies_fill_the_gaps(copies, cycles):
    assert pace(chain_of(10, 2, 4), copies, window=1, drains=False) == cycles


def test_a_window_overlaps_as_many_iterations_as_it_holds():
    paces = [pace(chain_of(10, 0.5, 6), 1, window, False) for window in (2, 20, 1000)]
    assert paces[0] == pytest.approx(54, abs=6) and 15 < paces[1] <= 30 and paces[2] == 5


@pytest.fixture
def cycles(kernel):
    def of(body, a, machine="knl-7250", **settings):
        settings = {"threads": 1, "check": False, "machine": machine} | settings
        result = kernel(body, (a, a.copy(), 0, N, 3), **settings)
        return result.warm_call_s * CLOCKS[machine] / N

    return of


def test_a_branch_costs_a_miss_whenever_its_rarer_arm_runs(cycles):
    body = "for i in range(n):\n if a[i % 1024] > 0: b[0] += 1\n else: b[1] += 1"
    values = np.random.default_rng(0).random(1024)
    always, half = (cycles(body, values - shift, simd="off") for shift in (0, 0.5))
    assert half - always == pytest.approx((12 + 6) / 2, rel=0.15)  # the comparison is slow


def test_a_short_loop_of_constant_length_stays_in_registers(cycles):
    body = "for _ in range(n):\n for j in range({}): a[j] = 1.5 * a[j] + b[j]"
    assert cycles(body.format(64), np.ones(64), "knc-7120p") == pytest.approx(8 * 2, rel=0.02)
    assert cycles(body.format("len(a)"), np.ones(64), "knc-7120p") > 3 * 8 * 2


def test_values_beyond_the_registers_are_spilled(kernel):
    sums = [f"s{k}" for k in range(40)]
    updates = "".join(f" {name} += a[i] * {k + 2}.0\n" for k, name in enumerate(sums))
    body = f"{' = '.join(sums)} = 0.0\nfor i in range(n):\n{updates}return {' + '.join(sums)}"
    settings = {"threads": 1, "check": False, "sweep": {"machine.core.vector_registers": [32, 64]}}
    few, many = kernel(body, (array(2048), 0, 0, 2048, 0), **settings).points
    assert few.result.warm_call_s / many.result.warm_call_s == pytest.approx(61 / 43, rel=0.1)


def test_a_constant_power_costs_a_root(cycles):
    body = "for _ in range(n // 1000):\n for i in range(1000): b[i] = {}"
    forms = "math.sqrt(a[i])", "a[i] ** 1.5", "a[i] ** 1.7"
    root, half, other = (cycles(body.format(form), np.ones(1000)) for form in forms)
    assert half == pytest.approx(root, rel=0.2) and other > 4 * half


def test_setting_up_a_loop_adds_no_waiting(cycles):
    body = "for k in range(n):\n {}\n for j in range(len(a)): a[j] += {}"
    plain, waiting = (
        cycles(body.format(*parts), np.ones(64), "knc-7120p")
        for parts in [("pass", "b[j]"), ("w = 1e-9 * k", "w * b[j]")]
    )
    assert 0 < waiting - plain <= 6 + 4 + 2  # the latencies of a conversion and a product


@pytest.fixture
def cycles_by(kernel):
    """Of one iteration of scalar code on KNL, for each value of a figure of its core."""

    def of(body, key, values):
        sweep = {f"machine.core.{key}": values, "machine.core.window": [1024]}
        settings = {"threads": 1, "check": False, "simd": "off", "sweep": sweep}
        points = kernel(body, (np.ones(1024), np.ones(1024), 0, 1000, 3), **settings).points
        return [point.result.warm_call_s * CLOCKS["knl-7250"] / 1000 for point in points]

    return of


def test_a_plain_sum_has_its_own_latency_and_a_fused_one_does_not(cycles_by):
    body = "s = 0.0\nfor i in range(n): s += {}\nreturn s"
    plain, fused = (
        cycles_by(body.format(x), "add_latency", [4, 9]) for x in ("a[i]", "a[i] * b[i]")
    )
    assert plain == pytest.approx([4, 9], rel=0.01) and fused == pytest.approx([6, 6], rel=0.01)


def test_scalar_floating_point_has_its_own_cost(cycles_by):
    body = "for i in range(n): b[i] = (a[i] + 1.5) * (a[i] + 2.5)"
    slow, slower = cycles_by(body, "scalar_float_cost", [10, 20])
    assert slower - slow == pytest.approx(3 * 10, rel=0.05)


@pytest.mark.parametrize(
    ("loop", "index", "unsure"),
    [
        ("range(n)", "i", 0),
        ("range(1, n + 1)", "i - 1", 0),
        ("range(n)", "i - 1", 1),
        ("range(k, n + k)", "i", 2),
        ("range(n)", "k", 0),
    ],
)
def test_only_an_index_that_may_be_negative_is_wrapped(cycles_by, loop, index, unsure):
    few, many = cycles_by(f"for i in {loop}: b[i] = a[{index}] + 1", "wrap_instructions", [50, 90])
    assert many - few == pytest.approx(unsure * 40 / 2, rel=0.01, abs=0.1)
