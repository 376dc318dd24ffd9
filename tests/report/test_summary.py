from sample_results import sample_result
from simphi.diagnostics import Diagnostic, Position
from simphi.report.summary import summary
from simphi.result.record import OffloadReport, TimeSplit

EXPECTED = """\
k.py:f on knl-7250

  Time        2 ms for a warm call
  Rate        10.0 GFLOP/s and 120 GB/s of operands
  Bound by    MCDRAM: the rate at which MCDRAM supplies data
  Check       match at n=101: equal to numba's
  First call  502 ms, start-up included

Loops        time  threads   SIMD     lanes active
  f, line 9  2 ms  parallel  8 lanes           75%
      unit stride

Threads
  Team        5 threads on 3 of 68 cores
  Sharing     2 threads each on 2 cores, 1 thread on 1 core
  Affinity    balanced
  Schedule    static

Work and data
  A call      20,000,000 flops and 240 MB of operands, from the loop bounds
  Memory mode mcdram
  Traffic     L2 320 MB, MCDRAM 320 MB in a warm call
"""


def test_the_answer_leads_and_rates_are_of_the_warm_call():
    assert summary(sample_result()) == EXPECTED


def test_repeated_calls_are_told_apart():
    text = summary(sample_result(repeat=3, last_call_s=0.002, time_s=0.506))
    assert "Last call   2 ms\n  In all      506 ms for 3 calls" in text


def test_a_fault_has_no_figures_and_its_text_cannot_steer_the_terminal():
    fault = Diagnostic("bounds", "error", Position("k.py", 3), "[red]a[i]\x1b[2J " + "long " * 40)
    figures = ["time_s", "first_call_s", "last_call_s", "warm_call_s", "flops", "bytes", "bound"]
    text = summary(sample_result(**dict.fromkeys(figures), diagnostics=(fault,)))
    assert "stopped at a fault" in text
    assert "GFLOP/s" not in text
    assert "k.py:3: error: [red]a[i]\\x1b[2J long" in text
    assert max(map(len, text.splitlines())) <= 80


def test_errors_lead_the_answer_and_the_hidden_share_is_in_it():
    errors = [Diagnostic("data-race", "error", Position("k.py", k), "A race.") for k in range(1, 7)]
    offload = OffloadReport(split=TimeSplit(0.004, 0.001, 0, 0, 0, 0, hidden_transfer_s=0.003))
    answer = summary(sample_result(diagnostics=tuple(errors), offload=offload)).split("\n\n")[1]
    answer = " ".join(answer.split())
    assert answer.startswith("Errors 6, so the program is wrong: data-race at line 1, ")
    assert "line 4, and 2 more" in answer
    assert "Transfers 4 ms, 75% hidden behind computing" in answer
