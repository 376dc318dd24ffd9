"""Seeded slips in C and C++ sources, half of them on pragma lines."""

import random
import re
from itertools import chain
from pathlib import Path

import simphi
from simphi.scenario.workload_files import bundled_compiled_programs

PORTABLE = sorted((Path(__file__).parent / "frontend/c/portable").glob("*.c"))
CPP = sorted((Path(__file__).parent / "frontend/c/cpp").glob("*.cpp"))
SOURCES = {
    suffix: [
        re.sub(r"(?m)^(#define \w+) \d{4,}$", r"\1 64", path.read_text())
        for path in paths
        if path.suffix != ".f90"
    ]
    for suffix, paths in ((".c", (*bundled_compiled_programs().values(), *PORTABLE)), (".cpp", CPP))
}
TOKEN = re.compile(r'"[^"\n]*"|\w+|[^\w\s]')
EXTRAS = ["0", "-1", "1e99", "2147483647", "0x7fffffffffffffff", "NULL", "\\", '"', "/*", "[:]"]
WORDS = (
    sorted({word for text in chain(*SOURCES.values()) for word in TOKEN.findall(text)})
    + 10 * EXTRAS
)
# Lower budgets, so that a loop that has become endless ends soon.
BUDGETS = {"RUN_OPERATIONS": 10**8, "PROGRAM_OPERATIONS": 2 * 10**8, "FRAME_OPERATIONS": 10**8}
BUDGETS |= {"SAMPLE_OPERATIONS": 10**7}


def mutated(seed, suffix):
    chance = random.Random(seed)
    lines = chance.choice(SOURCES[suffix]).splitlines()
    for _ in range(chance.randint(1, 2)):
        code = [k for k, line in enumerate(lines) if TOKEN.search(line) and line[:2] != "//"]
        pragmas = [k for k in code if "#pragma" in lines[k]]
        k = chance.choice(pragmas if pragmas and chance.random() < 0.5 else code)
        line, found = lines[k], chance.choice(list(TOKEN.finditer(lines[k])))
        near = TOKEN.findall(lines[chance.choice(code)] + line)
        word = chance.choice(["", f"{found[0]} {chance.choice(WORDS)}", *chance.choices(near, k=2)])
        changed = line[: found.start()] + word + line[found.end() :]
        whole = chance.choice(["", f"{line}\n{lines[chance.choice(code)]}", line[: found.start()]])
        lines[k] = changed if chance.random() < 0.8 else whole
    return "\n".join(lines) + "\n"


def outcome(seed, suffix, folder):
    """The diagnostics, whether it is refused or runs."""
    (path := folder / f"mutated{suffix}").write_text(mutated(seed, suffix))
    try:
        return simphi.run(path, threads=4).diagnostics
    except simphi.InputError as error:
        assert error.diagnostics
        return error.diagnostics
