"""A run saves memory and work where it can, and starts again if the program needs the values."""

import subprocess
import sys

import pytest

from simphi.execute import budget
from simphi.execute.program.region_runs import RegionRuns
from simphi.toolchain.running import run_program


@pytest.fixture
def runs(monkeypatch):
    """The state of each run that starts, with little memory to spend."""
    started, start = [], RegionRuns.__init__
    monkeypatch.setattr(budget, "THRIFTY_BYTES", 10**6)
    monkeypatch.setattr(RegionRuns, "__init__", lambda *x: started.append(x[0]) or start(*x))
    return started


FILLS_IN_PIECES = """
    #include <stdio.h>
    #include <stdlib.h>
    enum { PIECE = 512, N = 1 << 25 };
    __attribute__((noinline)) int positive(int x) { return x > 0 || puts("never"); }
    int main(void) {
        float *a = malloc(N * sizeof *a);
        FIRST
        for (int i = 0; i < N; i += PIECE) {
            int one = positive(i + 1);
            for (int j = 0; j < PIECE; j++) a[i + j] += one * j;
        }
        printf("%g\\n", a[N - 1]);
    }"""


def test_short_loops_over_a_large_array_are_all_run(c, runs):
    assert c(FILLS_IN_PIECES.replace("FIRST", "")).stdout == "511\n"
    assert not any(run.skipped for run in runs)


def test_many_short_loops_on_unknown_values_start_the_run_again(c, runs):
    first = "for (int i = 0; i < N; i++) a[i] = i % 3 + 1;"
    assert c(FILLS_IN_PIECES.replace("FIRST", first)).stdout == "513\n"
    assert max(run.runs_on_unknown for run in runs) == budget.THRIFTY_RUNS + 1


@pytest.mark.parametrize(("rounds", "output"), [(4, "right\n"), (40, "")])
def test_a_check_just_beyond_the_budget_gets_its_values(c, monkeypatch, rounds, output):
    monkeypatch.setattr(budget, "PROGRAM_OPERATIONS", 7 * 10**8)
    result = c(f"""
        #include <stdio.h>
        __attribute__((noinline)) long sum(long n) {{
            long total = 0;
            #pragma novector
            for (long i = 0; i < n; i++) total += i % 7;
            return total;
        }}
        int main(void) {{
            for (int round = 0; round < {rounds}; round++)
                if (sum(21000000) != 63000000) puts("wrong");
            puts("right");
        }}""")
    assert result.stdout == output
    assert ("unknown-value" in [found.id for found in result.diagnostics]) == (not output)


@pytest.mark.parametrize(("rounds", "prints", "status"), [(5, 1, 0), (5, 0, 139), (30, 1, 139)])
def test_at_a_terminal_output_renews_the_budget_of_calls(
    tmp_path, monkeypatch, rounds, prints, status
):
    (tmp_path / "a.c").write_text(f"""
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {{
            for (int round = 0; round < {rounds}; round++) {{
                for (int i = 0; i < 50; i++) getenv("NAME");
                if ({prints}) puts("further");
            }}
        }}""")
    shell = [sys.executable, "-m", "simphi", "shell", "-c", "icc a.c"]
    subprocess.run(shell, cwd=tmp_path, check=True)
    monkeypatch.setattr(budget, "FRAME_OPERATIONS", 100 * budget.HOOK_OPERATIONS)
    assert run_program([str(tmp_path / "a.out")], {}).status == status
