"""The modelled instructions of sixty loops, beside those that gcc emits for Knights Landing.

Run it with -s to see the table.
"""

import re
import shutil
import subprocess
from pathlib import Path
from statistics import median

import pytest

import simphi

LOOPS = Path(__file__).with_name("loops.c")
NAMES = re.findall(r"^LOOP\((\w+)", LOOPS.read_text(), re.M)


def assembly(options):
    command = ["gcc", *options.split(), "-S", "-o", "-", LOOPS]
    ran = shutil.which("gcc") and subprocess.run(command, capture_output=True, text=True)
    if not ran or ran.returncode:
        pytest.skip("it needs a gcc that builds for Knights Landing")
    return ran.stdout


def main_loop(text, name):
    """The instructions from a label to the last jump back to it, with the widest registers."""
    lines = re.search(rf"^{name}:\n(.*?)\.cfi_endproc", text, re.M | re.S)[1].splitlines()
    loops = {}
    for end, line in enumerate(lines):
        jump = re.fullmatch(r"\tj\w+\t(\.L\d+)", line)
        if jump and f"{jump[1]}:" in lines[:end]:
            body = lines[lines.index(f"{jump[1]}:") : end + 1]
            if not any("\tret" in x for x in body):
                loops[jump[1]] = [x for x in body if re.match(r"\t[a-z]", x)]
    return max(loops.values(), key=lambda body: (is_vector(body), -len(body)))


def is_vector(body):
    return any(re.search(r"\tv(?!mov[ad]\w+\t%.mm\d+, %).*%[yz]mm", x) for x in body)


@pytest.mark.parametrize("options", ["-O2 -fno-tree-vectorize", "-O3", "-Ofast"])
def test_the_lanes_and_the_instructions_of_a_pass(options):
    options += " -march=knl"
    text = assembly(options)
    result = simphi.run(LOOPS, machine="knl-7250", compiler=f"gcc {options}", check=False)
    modelled = {loop.function: loop for loop in result.loops}
    errors, other_lanes = [], []
    for name in NAMES:
        real, loop = main_loop(text, name), modelled[name]
        count = sum(x.count for x in loop.instructions)
        print(f"{name:<18}{len(real):>4}{count:>7.1f}  {is_vector(real)!s:<6}{loop.vectorized}")
        if is_vector(real) == loop.vectorized:
            errors.append(abs(count / len(real) - 1))
        else:
            other_lanes.append(name)
    near = sum(error <= 0.25 for error in errors)
    print(f"{options}: median {median(errors):.0%}, {near} within 25%; other lanes: {other_lanes}")
    assert len(NAMES) >= 50 and len(other_lanes) <= 3
    assert median(errors) <= 0.15 and near >= 0.75 * len(NAMES)
