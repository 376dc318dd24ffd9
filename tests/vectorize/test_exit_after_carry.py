"""A scalar that passes between iterations ends as the iteration that leaves the loop finds it."""

import pytest

from c_programs import gcc_output, needs_gcc, run_c, source

LEAVE = "if (a[i] > 0) break;"


@needs_gcc
@pytest.mark.parametrize(
    "body",
    [
        f"{LEAVE} if (i > 5) b[++j] = i;",
        f"{LEAVE} if (i % 5 == 0) b[j++] = i;",
        f"if (i % 3 == 0) b[j++] = i; {LEAVE}",
        f"{LEAVE} b[i] = j; j = i * 3;",
    ],
)
def test_lanes_that_the_exit_cancels_leave_no_trace(body, tmp_path):
    program = f"""
    int a[100], b[100];
    ---
    for (int stop = 0; stop < 70; stop++) {{
        int j = 2;
        a[stop] = 1;
        #pragma vector always
        for (int i = 0; i < 90; i++) {{ {body} }}
        a[stop] = 0;
        printf("%d ", j);
    }}
    """
    result = run_c(tmp_path, program)
    assert any(loop.vectorized for loop in result.loops)
    (tmp_path / "gcc.c").write_text(source(program).replace("#include <offload.h>", ""))
    assert result.stdout == gcc_output(tmp_path / "gcc.c", tmp_path)
