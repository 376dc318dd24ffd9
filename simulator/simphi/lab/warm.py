"""Importing this warms a process: it runs a small program in each language.

The fork server imports it, so every worker begins with the libraries loaded and LLVM started.
"""

import signal

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the lab, which ends its workers

_SCENARIOS = (
    {"workload": "triad", "params": {"n": 1000}, "threads": 4, "offload": True},
    {"workload": "c_first_offload", "params": {"N": 1000}, "threads": 4},
    {"workload": "fortran_columns", "params": {"n": 16}, "threads": 4, "check": False},
)


def _warm() -> None:
    import gc

    from simphi.runs.garbage import collect_seldom

    collect_seldom()
    import simphi
    import simphi.lab.worker

    for scenario in _SCENARIOS:
        simphi.run(scenario)
    gc.collect()
    gc.freeze()  # a worker's collections then leave the shared pages alone


_warm()
