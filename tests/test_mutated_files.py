"""Scenario and machine files with seeded slips end in a result or a diagnostic with a line."""

import random
import re
from pathlib import Path

import pytest

import simphi
from seeds import seeds
from simphi.diagnostics import InputError

ROOT = Path(__file__).parent.parent
FILES = ["scenario.yaml", "mine.yaml", "families/knc.yaml"]
SCENARIO = """\
workload: triad
machine: mine.yaml
params: {n: 100000}
threads: 60
affinity: granularity=fine,balanced
schedule: dynamic,512
simd: auto
memory: gddr
page_size: 2 MiB
repeat: 2
check: false
env: {MIC_USE_2MB_BUFFERS: 64K}
offload: {chunks: 4, buffers: 2, cards: 1, host_share: 0.25}
"""
WORDS = [
    *["0", "-1", "0.5", "3", "1e-300", "1e300", "1e400", "99999999999999999999", "1,5", "nan"],
    *["", "null", "true", "off", "[]", "{}", "[1, 2]", "{a: 1}", "*x", "&x", "''", "\t", "- "],
    *["0 B", "1 B", "3 GHz", "0 GB/s", "1e9 s", "5 cycles", "Ω", "\0", "..", "sweep", "extends"],
]


def mutated(text, seed):
    chance, lines = random.Random(seed), text.splitlines()
    at, other = (chance.randrange(len(lines)) for _ in range(2))
    numbers = list(re.finditer(r"\d[\d.]*", lines[at]))
    words = list(re.finditer(r"[\w.]+|\S", lines[at]))
    if seed % 4 and words:
        old = chance.choice(numbers if numbers and seed % 2 else words)
        lines[at] = lines[at][: old.start()] + chance.choice(WORDS) + lines[at][old.end() :]
    else:
        lines[at] = chance.choice(["", lines[other], " " + lines[at], lines[at][:-3]])
    return "\n".join(lines)


def machine_text():
    """A card's own file and its family's, which has most of the figures."""
    return {
        "mine.yaml": (ROOT / "machine_models/knc-7120p.yaml").read_text(),
        "families/knc.yaml": (ROOT / "machine_models/families/knc.yaml").read_text(),
    }


def outcome(folder, name, seed):
    files = machine_text() | {"scenario.yaml": SCENARIO}
    if name:
        files[name] = mutated(files[name], seed)
    (folder / "families").mkdir(exist_ok=True)
    for own, text in files.items():
        (folder / own).write_text(text)
    try:
        result = simphi.run(folder / "scenario.yaml")
    except InputError as error:
        assert all(found.position.file and found.message for found in error.diagnostics)
        return "refused"
    assert not result.ok or 0 < result.time_s < float("inf")
    return "ran"


@pytest.mark.random
@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("seed", seeds(60))
def test_a_slip_gives_no_traceback(seed, name, tmp_path):
    outcome(tmp_path, name, seed)


@pytest.mark.parametrize("name", FILES)
def test_some_slips_are_refused_and_some_run(name, tmp_path):
    assert outcome(tmp_path, None, 0) == "ran"
    for wanted in ("ran", "refused"):
        assert any(outcome(tmp_path, name, seed) == wanted for seed in range(60))
