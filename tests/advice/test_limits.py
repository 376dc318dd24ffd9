"""Advice keeps to its allowance of work, says what it left out, and gives each piece once."""

import sys
import textwrap
from dataclasses import replace

import pytest

import simphi
from simphi import effort
from simphi.advice import trials
from simphi.advice.survey.records import Recommendation
from simphi.cli import main
from simphi.execute import budget
from simphi.execute.codegen.native import spend_on_compiling
from simphi.report.page import run_page
from simphi.report.survey import survey_text

# With threads on its inner loop, this has thousands of parallel regions for the timer.
ROWS = """
import numpy as np
from numba import prange
def inputs(n=3000):
    print("making inputs")
    return dict(a=np.zeros((n, 3), "f4"), b=np.ones((n, 4), "f4"))
def kernel(a, b):
    for i in range(len(a)):
        for j in range(i):
            a[i, 0] += b[j, 0] * 0.1
"""
PROGRAMS = {
    "lab.c": """
        __attribute__((target(mic))) float a[9000];
        int main(void) {
            for (int k = 0; k < 6; k++) {
        #pragma offload target(mic)
        #pragma omp parallel for
                for (int i = 0; i < 9000; i++) a[i] += k;
            }
        }
        """,
    "lab.py": """
        import numpy as np
        from numba import prange
        def add(a):
            for i in prange(len(a)):
                a[i] += 1
        def main(host):
            a = np.zeros(9000)
            for _ in range(6):
                try:
                    host.offload(add, a, inout=[a])
                except Exception:
                    pass
        """,
}


def write(folder, name, text):
    (path := folder / name).write_text(textwrap.dedent(text))
    return path


def effort_of(action, *arguments, **settings):
    with effort.limited() as meter:
        action(*arguments, **settings)
    return meter.spent


def test_a_change_that_is_slow_to_simulate_is_stopped_and_named(tmp_path, monkeypatch, capsys):
    path, meters = write(tmp_path, "rows.py", ROWS), []
    real = effort.Meter
    monkeypatch.setattr(effort, "Meter", lambda limit: meters.append(real(limit)) or meters[-1])
    advice = simphi.advise(f"{path}:kernel", machine="knl-7250", check=False)
    assert capsys.readouterr().out == "making inputs\n"
    first, *others = (meter.spent for meter in meters)
    assert sum(others) < 7 * (effort.PROCESS + first)
    assert [(x.id, x.line) for x in advice.untried] == [("parallelize", 9)]
    assert ("parallelize", 8) in [(x.id, x.line) for x in advice.recommendations]
    text = " ".join(survey_text(advice, False).split())
    assert "not tried in full: parallelize at rows.py:9." in text
    assert "not tried in full: parallelize at rows.py:9." in run_page(advice, {})
    assert advice.to_dict()["untried"] == [{"id": "parallelize", "file": str(path), "line": 9}]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_run_stops_at_its_limit_and_the_next_is_unharmed(tmp_path, name):
    path, settings = write(tmp_path, name, PROGRAMS[name]), {"check": False, "threads": 4}
    whole = effort_of(simphi.run, path, **settings)
    for share in (0.5, 0.99):
        with pytest.raises(effort.OverLimit), effort.limited(share * whole):
            simphi.run(path, **settings)
    assert effort_of(simphi.run, path, **settings) == whole


def test_without_an_allowance_every_change_is_listed_as_untried(monkeypatch):
    monkeypatch.setattr(trials, "_ALLOWANCE", 0)
    advice = simphi.advise("triad", machine="knl-7250", memory="ddr", check=False)
    assert not advice.recommendations
    assert {"threads", "affinity", "mcdram"} == {x.id for x in advice.untried}


def test_a_change_whose_check_is_stopped_is_not_advised(monkeypatch, tmp_path):
    def stopped(*_):
        raise effort.OverLimit

    monkeypatch.setattr(trials.Trials, "_holds", stopped)
    path = write(tmp_path, "rows.py", ROWS)
    advice = simphi.advise(f"{path}:kernel", params={"n": 40}, threads=2, check=False)
    assert ("float-literals", 10) in [(x.id, x.line) for x in advice.untried]
    assert "float-literals" not in [x.id for x in advice.recommendations]


def test_a_large_kernel_is_checked_at_a_size_that_fits_the_allowance(tmp_path):
    path = write(tmp_path, "rows.py", ROWS.replace("range(len(a))", "prange(len(a))"))
    advice = simphi.advise(f"{path}:kernel", params={"n": 45_000}, threads=68, check=False)
    (found,) = [x for x in advice.recommendations if x.id == "float-literals"]
    assert "too large" not in found.message and not advice.untried


def test_one_edit_for_several_loops_is_advised_once(tmp_path):
    text = """
    import numpy as np
    from numba import prange
    def inputs(n=4000):
        return dict(a=np.ones(n, "f4"), b=np.ones(n, "f4"))
    def kernel(a, b):
        for i in range(len(a)):
            a[i] = a[i] / 3.0
        for i in range(len(b)):
            b[i] = b[i] / 7.0
    """
    advice = simphi.advise(f"{write(tmp_path, 'two.py', text)}:kernel", threads=1)
    assert [x.id for x in advice.recommendations].count("float-literals") == 1


def test_each_piece_names_its_file_and_comes_once(tmp_path):
    work = """
    float half(float x);
    static void halve(float *a) {
        for (int i = 0; i < 4000; i++) a[i] = half(a[i]);
    }
    void first(float *a) { halve(a); }
    void second(float *a) { halve(a); }
    """
    rest = """
    void first(float *a), second(float *a);
    float a[4000];
    float half(float x) { return 0.5f * x + 1; }
    int main(void) { first(a); second(a); }
    """
    files = [str(write(tmp_path, "main.c", rest)), str(write(tmp_path, "work.c", work))]
    advice = simphi.advise({"workload": files, "machine": "knl-7250", "threads": 1, "check": False})
    assert survey_text(advice, False).count("  work.c:4, inline: ") == 1
    alike = tuple(Recommendation("inline", f"/lab/{x}/work.c", 4, "") for x in ("old", "new"))
    text = survey_text(replace(advice, recommendations=alike), False)
    assert "  old/work.c:4, inline" in text and "  new/work.c:4, inline" in text


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_shown_on_a_terminal_from_the_start(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with pytest.raises(SystemExit, match="0"):
        main(["advise", "triad", "--set", "check=false"])
    printed = capsys.readouterr()
    shares = [bar.split()[-1] for bar in printed.err.split("\r") if "Trying changes" in bar]
    assert shares == (["0%", "33%", "67%"] if is_terminal else [])
    assert "Trying" not in printed.out


@pytest.mark.parametrize("ending", ['puts("done");', "if (b[7] != 8) return 1;"])
def test_the_survey_of_large_arrays_computes_no_more_than_a_run(tmp_path, monkeypatch, ending):
    """The second ending needs the values after all, so the program starts again."""
    text = f"""
    #include <stdio.h>
    #define N 9000000
    double a[N], b[N];
    int main(void) {{
        for (int i = 0; i < N; i++) a[i] = i;
        for (int i = 0; i < N; i++) b[i] = a[i] + 1;
        {ending}
    }}
    """
    monkeypatch.setattr(budget, "THRIFTY_BYTES", 10**6)
    path = write(tmp_path, "large.c", text)
    advice, result = simphi.advise(path, tries=False, check=False), simphi.run(path, check=False)
    assert advice.ok and (advice.time_s, advice.diagnostics) == (result.time_s, result.diagnostics)
    assert any(x.id == "unknown-values" for x in advice.diagnostics) == ending.startswith("puts")
    assert [(x.calls, x.trips.max) for x in advice.survey] == [(1, 9_000_000)] * 2


def test_trials_save_no_files(tmp_path):
    text = """
    #include <stdio.h>
    float a[90000];
    int main(void) {
    #pragma omp parallel for
        for (int i = 0; i < 90000; i++) a[i] = i;
        fputs("ran", fopen("log.txt", "a"));
    }
    """
    advice = simphi.advise(write(tmp_path, "lab.c", text), machine="knl-7250", threads=2)
    assert any(x.settings for x in advice.recommendations)
    assert (tmp_path / "log.txt").read_text() == "ran"


def test_the_nests_inside_a_loop_of_steps_get_threads_before_their_inner_loops(tmp_path):
    (path := tmp_path / "steps.c").write_text(
        textwrap.dedent("""\
        double a[200][240], b[200][240];
        int main(void) {
            int t, i, j;
            for (t = 0; t < 100; t++) {
                for (i = 1; i < 200; i++)
                    for (j = 0; j < 240; j++) a[i][j] += 0.5 * (b[i][j] - b[i - 1][j]) + 1;
                for (i = 0; i < 199; i++)
                    for (j = 0; j < 240; j++) b[i][j] -= 0.7 * (a[i + 1][j] - a[i][j]);
            }
        }
        """)
    )
    found = simphi.advise({"workload": str(path), "machine": "knc-7120p"}).recommendations
    assert {x.line for x in found if x.id == "parallelize"} >= {5, 7}


def test_compiling_costs_the_same_wherever_the_data_lie():
    on_the_heap, mapped = 94_000_000_000_000, 140_000_000_000_000
    texts = (f"%p = inttoptr i64 {address} to ptr" for address in (on_the_heap, mapped))
    first, second = (effort_of(spend_on_compiling, text, False) for text in texts)
    assert first == second > 0
