import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from simphi.cli import main

KERNELS = """\
import os
import numpy as np
from numba import prange
from simphi import loop
print("loading")
os.system("echo from a child")

def inputs(n=1001):
    print("making inputs")
    return {"a": np.zeros(n), "b": np.ones(n)}

def double(a, b):
    for i in prange(len(a)):
        a[i] = 2.0 * b[i]

def forced(a, b):
    for i in loop(1, len(a), simd=True):
        a[i] = a[i - 1] + b[i]
"""
COMMAND = [sys.executable, "-m", "simphi"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.py").write_text(KERNELS)
    Path("s.yaml").write_text("machine: knl-7250\nworkload: k.py:double\n")


@pytest.fixture
def simphi(capfd):
    def call(line):
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        return ended.value.code, *capfd.readouterr()

    return call


def test_json_is_alone_on_standard_output_and_repeats(simphi):
    status, out, err = simphi("run s.yaml --set params.n=2e3 --set threads=7 --json")
    result = json.loads(out)
    assert (status, result["check"]["status"]) == (0, "match")
    assert (result["flops"], result["bytes"]) == (2000, 32_000)
    assert len(result["placement"]["cores"]) == 7
    assert all(text in err for text in ("loading", "from a child", "making inputs"))
    assert simphi("run s.yaml --set params.n=2e3 --set threads=7 --json")[1] == out


def test_a_wrong_result_exits_1_and_is_still_printed(simphi):
    status, out, _ = simphi("run k.py:forced")
    assert status == 1
    assert "MISMATCH" in out


def test_a_single_run_as_csv(simphi):
    assert simphi("run s.yaml --csv out.csv")[0] == 0
    (row,) = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert (row["workload"], row["threads"], row["flops"]) == ("k.py:double", "272", "1001")


def test_a_sweep_goes_on_past_an_impossible_point(simphi):
    status, out, _ = simphi(
        "run s.yaml --sweep machine=knc-7120p,knl-7250 --set memory=mcdram --json"
    )
    refused, ran = json.loads(out)["points"]
    assert status == 0
    assert "mcdram" in refused["error"].lower()
    assert (ran["settings"], ran["rank"], ran["flops"]) == ({"machine": "knl-7250"}, 1, 1001)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--set threads", "Write KEY=VALUE"),
        ("--set thraeds=4", "--set thraeds: error: Unknown key 'thraeds'. Did you mean 'threads'?"),
        ("--set threads=4 --sweep threads=1,2", "given twice"),
        ("--sweep threads=9..1", "smaller end first"),
        ("--set machine=knc-7120p --set memory=mcdram", "--set memory: error:"),
    ],
)
def test_refusals_exit_2_and_write_nothing(simphi, options, words):
    Path("out.csv").write_text("old")
    status, out, err = simphi(f"run s.yaml --json --csv out.csv {options}")
    assert (status, out, Path("out.csv").read_text()) == (2, "", "old")
    assert words in err


def test_list(simphi):
    status, out, _ = simphi("list")
    names = {line.split()[0] for line in out.splitlines() if line}
    assert status == 0
    assert {"double-buffering", "triad", "knc-7120p"} <= names
    assert max(map(len, out.splitlines())) <= 80


def test_version(simphi):
    assert simphi("--version")[1].startswith("simphi 0.")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "simphi", "--help"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in ended.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "numpy", "pydantic"}


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run([*COMMAND, "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_ctrl_c_ends_quietly(simphi):
    Path("k.py").write_text(f"import signal\nsignal.raise_signal({signal.SIGINT:d})")
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert simphi("run s.yaml") == (130, "", "")
    finally:
        signal.signal(signal.SIGINT, previous)


def test_an_ascii_terminal_gets_escapes():
    Path("ядро.py").write_text("def total(n=5):\n    return n + 1\n")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    ended = subprocess.run([*COMMAND, "run", "ядро.py"], capture_output=True, env=environment)
    assert ended.returncode == 0
    assert ended.stdout.startswith(rb"\u044f\u0434\u0440\u043e.py:total on knl-pcie")
