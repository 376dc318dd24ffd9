"""What was stored by, or written against, the release with format version 1 still works."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import simphi


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "version_1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def keys(data, under=""):
    if isinstance(data, dict):
        return {under + k for k in data}.union(*(keys(v, f"{under}{k}.") for k, v in data.items()))
    return set().union(*(keys(item, under) for item in data)) if isinstance(data, list) else set()


def columns(name):
    return set(next(csv.reader(Path(name).read_text().splitlines())))


def total(a):
    s = 0.0
    for i in range(len(a)):
        s += a[i]
    return s


def test_a_scenario_with_its_machine_gives_every_key_of_its_result(command):
    new = json.loads(command("run", "scenario.yaml", "--json")[1])
    old = keys(json.loads(Path("result.json").read_text()))
    assert new["check"]["status"] == "match"
    assert {key for key in old if ".causes." not in key} <= keys(new)


def test_a_sweep_has_every_column(command):
    options = "--set", "offload=false", "--sweep", "threads=60,120", "--csv", "new.csv"
    command("run", "scenario.yaml", *options)
    assert columns("sweep.csv") <= columns("new.csv")


def test_a_stored_result_opens(command):
    assert command("compare", "result.json", "scenario.yaml")[0] == 0


def test_a_calibrated_machine_opens():
    assert simphi.run("kernels.py:square", machine="host.yaml").ok


def test_a_cpp_file_with_array_notation_runs():
    assert simphi.run("sections.cpp").stdout == "200\n"


@pytest.mark.parametrize("work", [("exercise/solution", "--exercise", "exercise"), ("student",)])
def test_work_that_passed_still_does(command, work):
    assert json.loads(command("exercise", "check", *work, "--json")[1])["passed"]


def test_the_public_functions_take_their_arguments():
    assert simphi.simulate(total, np.ones(1000), machine="knc-7120p").value == 1000
    assert simphi.sweep("triad", threads="1..4*2", params={"n": 1e6})[0]["speedup"] == 1
    assert simphi.advise("dot", tries=False).survey[0].line > 0
