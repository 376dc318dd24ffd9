"""A loop's time and its work both include what it calls, and no figure counts that twice."""

import pytest

from simphi.report.dots import dots
from simphi.report.spans import spans_of

N, STEPS = 100_000, 7
SCALE = f"for (int i = 0; i < {N}; i++) a[i] = 3 * b[i];"
DATA = f"double a[{N}], b[{N}];"
PROGRAMS = {
    "a parallel region": f"""
        {DATA}
        ---
        for (int step = 0; step < {STEPS}; step++) {{
            #pragma omp parallel for
            {SCALE}
        }}
    """,
    "a function that is also called from elsewhere": f"""
        {DATA}
        __attribute__((noinline)) void scale(void) {{ {SCALE} }}
        ---
        scale();
        for (int step = 0; step < {STEPS}; step++) scale();
    """,
}


@pytest.mark.parametrize("text", PROGRAMS.values(), ids=PROGRAMS)
def test_a_loop_has_the_work_of_what_it_calls(c, text):
    result = c(text)
    steps, scaling = sorted(result.loops, key=lambda loop: loop.vectorized)
    assert steps.flops == pytest.approx(STEPS * N, rel=1e-3) and steps.self_flops == 0
    assert steps.bytes == pytest.approx(16 * STEPS * N, rel=1e-3)
    assert steps.memory_bytes > 0 and scaling.self_flops == result.flops
    first, second = dots(result, classic=False)
    assert first.intensity == pytest.approx(second.intensity, rel=0.01)
    assert scaling.time_s <= spans_of(result)[-1].end_s <= result.warm_call_s


def test_a_loop_that_calls_its_own_function_counts_each_flop_once(c):
    result = c("""
        double visit(int depth) {
            double sum = 1;
            for (int k = 0; k < depth; k++) sum += visit(depth - 1);
            return sum;
        }
        ---
        printf("%g", visit(6));
    """)
    assert result.stdout == "1957" and max(x.flops for x in result.loops) == result.flops == 1956
