"""An error is marked when the program does the offending access, not when it comes to light."""

import pytest

from c_programs import run_c
from host_programs import run_program, spans

# The card works for longer than all of the host's parts together.
FAULTS = """
float a[64], b[64], c[64], d[64], old[64], y[64], s, t;
float chain(float v, int depth) { return depth ? chain(v * 0.5f + 1, depth - 1) + 1 : v; }
void work(int steps) {
    for (int k = 0; k < steps; k++) y[0] = y[0] * 0.5f + y[1];
}
---
#pragma omp parallel for
for (int i = 0; i < 64; i++) y[i] = i;
#pragma offload target(mic:0) nocopy(old : alloc_if(1) free_if(1))
for (int i = 0; i < 64; i++) old[i] = i;
#pragma offload target(mic:0) inout(a, b, c, d) signal(a)
for (int k = 0; k < 40000000; k++) a[0] = b[0] = c[0] = d[0] = a[0] * 0.5f + 1;
work(1000000);
CLOCK for (int i = 0; i < 64; i++) s += a[i];
work(3000000);
CLOCK s = b[0];
work(2000000);
CLOCK memset(c, 0, 8);
work(1000000);
CLOCK
#pragma omp parallel for
for (int i = 0; i < 64; i++) s += y[i];
work(1000000);
CLOCK s = old[3];
for (int k = 0; k < 2000000; k++) t += chain(k, 10);
CLOCK s = d[0];
work(1000000);
#pragma offload_wait target(mic:0) wait(a)
"""


def test_each_mark_is_where_a_clock_before_the_access_stands(tmp_path):
    plain, clocked = (
        run_c(tmp_path, FAULTS.replace("CLOCK", clock), check=False)
        for clock in ("", 'printf("%.9f\\n", omp_get_wtime());')
    )
    hazards, clocks = plain.offload.hazards, list(map(float, clocked.stdout.split()))
    assert [hazard.id for hazard in hazards] == [
        *["read-before-wait"] * 2,
        *("overwritten-in-flight", "data-race", "stale-result", "read-before-wait"),
    ]
    *after_loops, after_calls = (hazard.time_s for hazard in hazards)
    assert after_loops == pytest.approx(clocks[:-1], abs=0.02 * (clocks[1] - clocks[0]))
    assert after_calls == pytest.approx(clocks[-1], abs=0.15 * (clocks[-1] - clocks[-2]))
    assert after_calls < spans(plain, "transfer", "from card 0")[0].start_s


def test_a_host_programs_read_is_marked_before_the_kernel_that_it_should_wait_for(tmp_path):
    result = run_program(tmp_path, "host.offload(bump, x, signal=x)\nx.sum()\nhost.wait(x)")
    (hazard,) = result.offload.hazards
    assert hazard.id == "read-before-wait"
    assert hazard.time_s == spans(result, "allocation", "host")[0].end_s
