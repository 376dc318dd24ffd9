"""A sweep's rows are the same on every route, and the same as single runs give."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

import simphi
from simphi.cli import main
from simphi.cli.run import study_of
from simphi.cli.sweep_file import SweepFile
from simphi.diagnostics import Position, refusal
from simphi.sweeps import workers
from simphi.sweeps.workers import Route

KERNEL = """\
import os, time
import numpy as np
from numba import prange
from helper import scaled

def inputs(n=5000):
    while n == 6000 and os.path.exists(os.environ.get("GATE", "")):
        time.sleep(0.01)
    return {"x": np.linspace(0, float(open("limit.txt").read()), n)}

def total(x):
    s = 0.0
    for i in prange(len(x)):
        s += scaled(x[i])
    return s
"""
FILES = {
    "lab/k.py": KERNEL,
    "lab/helper.py": "import numba\n@numba.njit\ndef scaled(x):\n    return 0.1 * x\n",
    "lab/mine.yaml": "extends: ../base.yaml\ncores: 32\n",
    "base.yaml": "extends: knl-7250\n",
    "limit.txt": "3",
    "lab/s.yaml": "workload: k.py\nmachine: mine.yaml\nsweep:\n  threads: 1..40\n",
    "lab/p.c": '#include "n.h"\nfloat a[N];\nint main() { for (int i = 0; i < N; i++) a[i] = i; }',
    "lab/n.h": "#define N 1000\n",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "lab").mkdir()
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def run(line):
    with pytest.raises(SystemExit) as ended:
        main(["run", *line.split()])
    return ended.value.code


def test_rows_have_the_figures_of_single_runs_and_their_ratios():
    rows = simphi.sweep("triad", threads=[2, 8], params={"n": [10**5, 10**7]}, check=False)
    assert [(row["threads"], row["params.n"]) for row in rows] == [
        (2, 10**5),
        (2, 10**7),
        (8, 10**5),
        (8, 10**7),
    ]
    for row, first in zip(rows, rows[:2] * 2, strict=True):
        alone = simphi.run(
            "triad", threads=row["threads"], params={"n": row["params.n"]}, check=False
        )
        assert (row["time_s"], row["warm_call_s"]) == (alone.time_s, alone.warm_call_s)
        assert row["traffic_MCDRAM_bytes"] == alone.traffic["MCDRAM"]
        assert row["speedup"] == pytest.approx(first["warm_call_s"] / alone.warm_call_s)
        assert row["efficiency"] == pytest.approx(row["speedup"] * 2 / row["threads"])


def test_listed_points_combine_with_a_swept_key_and_an_impossible_one_is_a_row():
    points = [{"threads": 4}, {"threads": 8, "params": {"n": 10**10}}, {"memory": "ddr"}]
    rows = simphi.sweep({"workload": "triad", "sweep": points}, simd=["off", 512], check=False)
    assert [row["threads"] for row in rows] == [4, 4, 8, 8, 272, 272]
    assert ["do not fit" in (row["error"] or "") for row in rows] == [0, 0, 1, 1, 0, 0]
    assert len({tuple(row) for row in rows}) == 1


def test_a_faster_link_shortens_the_transfers_in_proportion():
    rates = {"machine.link.bandwidth_to_card": ["1 GB/s", "2 GB/s"]}
    slow, fast = simphi.sweep("triad", offload={"chunks": 1}, check=False, **rates)
    saved = slow["to_card_bytes"] * (1 / 1e9 - 1 / 2e9)
    assert slow["warm_call_s"] - fast["warm_call_s"] == pytest.approx(saved, rel=0.01)


def test_the_check_does_not_depend_on_which_point_comes_first():
    forth, back = (simphi.run("lab/s.yaml", sweep={"threads": x}) for x in ([1, 7], [7, 1]))
    assert [x.result for x in forth.points] == [x.result for x in reversed(back.points)]


def test_a_grid_past_the_limit_is_refused_before_it_is_expanded():
    with pytest.raises(simphi.InputError, match="1,000,000,000 points"):
        simphi.sweep("triad", threads="1..1000", repeat="1..1000", params={"n": "1..1000"})


def test_local_processes_give_the_serial_json(capfd):
    outputs = [(run(f"lab/s.yaml --json --jobs {n}"), capfd.readouterr().out) for n in (1, 2)]
    assert outputs[0] == outputs[1]
    assert outputs[0][1].count('"match"') == 40


def started(stack, *arguments, **options):
    process = stack.enter_context(subprocess.Popen([sys.executable, "-m", *arguments], **options))
    stack.callback(process.kill)
    return process


def heed_ctrl_c():
    """A shell's background jobs ignore it, and so would their children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_for_rows(path, count, process):
    while not (path.exists() and path.read_text().count("\n") > count):
        assert process.poll() is None
        time.sleep(0.01)


@pytest.fixture
def gated(tmp_path):
    """The environment of a process that waits before GATED's ninth point while `gate` exists."""
    Path("gate").touch()
    return os.environ | {"GATE": str(tmp_path / "gate")}


GATED = "lab/s.yaml --set sweep=null --sweep params.n=5000,6000 --sweep threads=1..8"


def stopped_at_the_gate(stack, path, gated):
    options = {"stderr": subprocess.PIPE, "text": True, "preexec_fn": heed_ctrl_c, "env": gated}
    process = started(stack, "simphi", "run", *f"{GATED} --csv {path}".split(), **options)
    wait_for_rows(path, 8, process)
    return process


def whole_table():
    assert run(f"{GATED} --csv whole.csv") == 0
    return Path("whole.csv").read_text()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_sweep_keeps_its_rows_and_resumes_to_the_same_file(how, gated):
    whole, broken = whole_table(), Path("broken.csv")
    with ExitStack() as stack:
        process = stopped_at_the_gate(stack, broken, gated)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    assert broken.read_text().splitlines() == whole.splitlines()[:9]
    assert run(f"{GATED} --csv {broken} --resume") == 0
    assert broken.read_text() == whole


def test_nothing_else_may_write_to_a_file_while_a_sweep_does(gated, capfd):
    whole, shared = whole_table(), Path("shared.csv")
    Path("link.csv").symlink_to(shared)
    others = f"{GATED} --resume", "triad --sweep threads=1,2", "triad"
    with ExitStack() as stack:
        process = stopped_at_the_gate(stack, shared, gated)
        for line in (f"{other} --csv {name}" for other in others for name in (shared, "link.csv")):
            assert run(line) == 2 and "a sweep is writing this file" in capfd.readouterr().err
        Path("gate").unlink()
        assert process.wait() == 0
    assert shared.read_text() == whole


def test_of_two_sweeps_that_start_together_one_is_refused():
    study = study_of("lab/s.yaml", [], ["threads=1,2"])
    files = [SweepFile(Path("a.csv"), study) for _ in range(2)]
    first, second = (file.written(study.points(study.grid), 0) for file in files)
    next(first)
    with pytest.raises(simphi.InputError, match="a sweep is writing this file"):
        next(second)
    assert len(list(first)) == 1 and Path("a.csv").read_text().count("\n") == 3


def test_resuming_is_refused_once_any_input_has_changed(capfd):
    line = "lab/s.yaml --sweep threads=1,2 --sweep workload=k.py,p.c --csv a.csv --resume"
    assert run(line) == 0
    rows = Path("a.csv").read_text()
    for name in FILES.keys() - {"lab/s.yaml"}:
        Path(name).write_text(FILES[name] + "\n")
        assert run(line) == 2, name
        Path(name).write_text(FILES[name])
    assert run(f"{line} --set simd=off") == 2
    assert "has changed" in capfd.readouterr().err
    assert (run(line), Path("a.csv").read_text()) == (0, rows)


def test_a_sweep_with_no_possible_point_leaves_the_old_file():
    Path("a.csv").write_text("mine")
    assert run("triad --sweep params.n=1e11,1e12 --csv a.csv") == 2
    assert Path("a.csv").read_text() == "mine"


LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Cluster:
    """Dask's processes on this computer, in a folder that has none of the sweep's files."""

    def __init__(self, stack, folder, env):
        options = {"cwd": folder, "env": env, "stderr": subprocess.PIPE, "text": True}
        self.start = partial(started, stack, "dask", **options)
        self.scheduler = self.start("scheduler", "--port", "0", *LOOPBACK)
        lines = self.scheduler.stderr
        self.address = next(m[1] for x in lines if (m := re.search(r"at: +(tcp\S+)", x)))

    def worker(self):
        worker = self.start("worker", self.address, "--no-nanny", "--nthreads", "1", *LOOPBACK)
        next(x for x in worker.stderr if "Registered" in x)
        return worker


@pytest.fixture
def cluster(tmp_path_factory, gated):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("cluster"), gated)


def acting_after(rows, action, monkeypatch):
    """Makes the next sweep call `action` once it has so many rows."""
    points = Route.points

    def watched(*arguments):
        for number, point in enumerate(points(*arguments), 1):
            yield point
            if number == rows:
                action()

    monkeypatch.setattr(Route, "points", watched)


def test_a_cluster_without_our_files_gives_the_serial_rows_though_a_worker_dies(
    cluster, monkeypatch
):
    line = f"{GATED} --set machine={Path('lab/mine.yaml').absolute()} --sweep workload=k.py"
    assert run(f"{line} --csv serial.csv") == 0
    doomed = cluster.worker()

    def replace_the_worker():
        cluster.worker()
        doomed.kill()
        os.rename("lab", "gone")
        os.remove("gate")

    acting_after(8, replace_the_worker, monkeypatch)
    assert run(f"{line} --csv remote.csv --scheduler {cluster.address}") == 0
    assert Path("remote.csv").read_text() == Path("serial.csv").read_text()


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_a_sweep_that_loses_its_cluster_can_be_resumed(cluster, lost, monkeypatch, capfd):
    whole, processes = whole_table(), {"worker": cluster.worker(), "scheduler": cluster.scheduler}

    def lose_it():
        processes[lost].kill()
        processes[lost].wait()
        monkeypatch.setattr(workers, "_PATIENCE", 0.1)

    with monkeypatch.context() as patch:
        acting_after(8, lose_it, patch)
        assert run(f"{GATED} --csv a.csv --scheduler {cluster.address}") == 2
    errors = capfd.readouterr().err
    assert "[worker-failed]" in errors and ("its last worker" in errors) == (lost == "worker")
    assert Path("a.csv").read_text().splitlines() == whole.splitlines()[:9]
    assert run(f"{GATED} --csv a.csv --resume") == 0 and Path("a.csv").read_text() == whole


def test_a_sweep_that_loses_its_workers_shows_its_rows_if_it_has_no_file(monkeypatch, capfd):
    def fail():
        raise refusal("worker-failed", Position("--jobs"), "A worker failed.")

    acting_after(2, fail, monkeypatch)
    assert run("lab/s.yaml") == 2
    errors = capfd.readouterr().err
    assert "Stopped after 2 of 40 points" in errors and "Best (*): threads=" in errors


def test_a_sweep_frees_the_arrays_of_its_finished_points():
    Path("large.py").write_text(
        "import time, numpy as np, psutil\n"
        "def main(host, k=0):\n"
        "    cycle = [np.ones(2**25)]\n"
        "    cycle.append(cycle)\n"
        "    time.sleep(0.1)\n"
        "    return psutil.Process().memory_info().rss\n"
    )
    points = simphi.run("large.py", sweep={"params.k": "1..8"}).points
    sizes = [point.result.value for point in points]
    assert max(sizes) - sizes[0] < 3 * 2**28
