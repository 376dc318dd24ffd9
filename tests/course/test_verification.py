"""`simphi exercise verify` finds each way in which a lecturer's exercise can be unfair."""

import json
import re
from pathlib import Path

import pytest

from simphi.course.exercise import Exercise
from simphi.course.observation import observe
from simphi.course.verification import verify

STARTER = """\
double total(const double *x, int n) {
    double sum = 0;
    // here
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}
"""
FILES = {
    "exercise.yaml": """\
title: Threads
goal: Use them.
handout: Sum in parallel.
hints: [Use a reduction.]
given: [main.c]
scenario: {machine: knl-7250, workload: [main.c, work.c], threads: 8, simd: off}
seed: SEED
trials: [{N: 11}]
targets:
  - {figure: warm_call_s, at_most: 300 us, points: 8}
""",
    "main.c": """\
#include <stdio.h>
#define N 100000
#define SEED 1
double x[N], total(const double *x, int n);
int main(void) {
    #pragma omp parallel for
    for (int i = 0; i < N; i++) x[i] = 1 + SEED % 1009;
    printf("result sum %.12g\\n", total(x, N));
}
""",
    "starter/work.c": STARTER,
    "solution/work.c": STARTER.replace("// here", "#pragma omp parallel for reduction(+:sum)"),
    "solution/variants.yaml": """\
hints_only:
  from: starter
  replace: {"// here": "#pragma omp parallel for reduction(+ : sum)"}
wrong:
  half: {replace: {"i++": "i += 2"}}
""",
}


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path("lab", name).parent.mkdir(parents=True, exist_ok=True)
        Path("lab", name).write_text(text)


def edit(name, old, new):
    path = Path("lab", name)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def unfairness():
    verdicts = verify(Exercise.read(Path("lab")), observe).verdicts
    return "\n".join(f"{x.work}: {x.detail}" for x in verdicts if not x.is_fair)


def test_a_fair_exercise_as_windows_saves_it(command):
    for path in Path("lab").rglob("*.*"):
        path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    status, text, _ = command("verify", "lab")
    assert status == 0 and "5 of the solution's 5 mutants fail." in text
    assert text.count("It passes with a margin.") == 2 and "not verified" not in text


def test_a_mutant_that_passes_is_unfair_until_it_is_listed(command):
    edit("main.c", "= 1 + SEED % 1009", "= i * (1 + SEED % 1009)")
    status, text, _ = command("verify", "lab", "--json")
    (name,) = (x["work"] for x in json.loads(text)["verdicts"] if not x["fair"])
    assert status == 1 and name == "work.c:4: i = 0 + 1 for i = 0"
    edit("solution/variants.yaml", "wrong:", f'harmless: {{"{name}": It adds 0.}}\nwrong:')
    assert unfairness() == ""


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("exercise.yaml", "300 us", "3 us", '^The solution: It misses "Time: at most 3 us"'),
        ("exercise.yaml", "300 us", "3 s", "^The starter: It passes untouched"),
        ("exercise.yaml", "trials: [{N: 11}]", "tolerance: 0.01", "i < n - 1 for i < n: This"),
        (
            "exercise.yaml",
            "targets:",
            "targets:\n  - {figure: to_card_bytes, at_most: 1 MB}",
            '^The starter: Untouched, it earns the points of "Data sent',
        ),
        ("main.c", "1 + SEED % 1009", "1", "^Results that are known in advance: Another `SEED`"),
        ("solution/work.c", " reduction(+:sum)", "", r"^The solution: .*\[data-race\]"),
        ("solution/variants.yaml", "parallel for", "simd", "^Following only the hints: It misses"),
        ("solution/variants.yaml", "i += 2", "++i", "^Wrong: half: It gets full marks"),
        ("solution/variants.yaml", "wrong:", "right:", '^Right: half: It misses "Results'),
        (
            "solution/variants.yaml",
            "wrong:",
            "harmless: {gone: Why}\nwrong:",
            "^gone: .* no mutant",
        ),
    ],
)
def test_each_unfairness_is_found(file, old, new, said):
    edit(file, old, new)
    assert re.search(said, unfairness())


def test_a_limit_just_above_the_solutions_time_is_unfair():
    edit("exercise.yaml", "300 us", "3 us")
    microseconds = float(re.search(r"It is ([\d.]+) us", unfairness())[1])
    edit("exercise.yaml", "3 us", f"{1.05 * microseconds} us")
    assert unfairness().startswith("The solution: It passes too narrowly.")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"i++"', '"j++"', r"variants.yaml:5: .* No source in `solution` has this text"),
        ("from: starter", "from: start", r"variants.yaml:2: .* There is no folder"),
        ("wrong:", "worng:", r"variants.yaml:4: .* Did you mean 'wrong'"),
    ],
)
def test_a_mistake_in_the_variants_is_refused_at_its_line(command, old, new, said):
    edit("solution/variants.yaml", old, new)
    status, _, message = command("verify", "lab")
    assert status == 2 and re.search(said, " ".join(message.split()))


def test_hints_that_nothing_follows_are_noted():
    Path("lab/solution/variants.yaml").unlink()
    found = verify(Exercise.read(Path("lab")), observe)
    assert found.is_fair and "hints are not verified" in found.notes[0]
