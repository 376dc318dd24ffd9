"""Reads the inputs in `diagnostics/examples/`, each of which provokes some diagnostics.

    === simphi run lab.c --set threads=4
    limit execute.budget.FRAME_OPERATIONS = 100000
    without nicegui
    expect --set threads: warning some-id: words of its message
    --- lab.c
    free(p);  //! error double-free: words of its message

A line `===` begins an example and has its command, which variables may precede as in a shell.
`limit` lowers one of simphi's limits, so that a small input passes it, and `without` hides an
installed package. `expect` is for a diagnostic without a line. `---` begins a file, in which a
comment `//!`, `#!` or `!!` expects a diagnostic at its own line.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "diagnostics" / "examples"
_SAID = r"(error|warning|note) ([a-z-]+): (.+)"


class Said(NamedTuple):
    place: str  # FILE:LINE, or what stands for them
    severity: str
    id: str
    words: str


@dataclass
class Example:
    command: str
    files: dict[str, str] = field(default_factory=dict)
    limits: dict[str, int] = field(default_factory=dict)
    lacking: list[str] = field(default_factory=list)
    expected: list[Said] = field(default_factory=list)


def expectation(text):
    return Said(*re.fullmatch(rf"(.*?): {_SAID}", text).groups())


def _example(text):
    head, *files = re.split(r"(?m)^--- ", text)
    command, *lines = head.strip().splitlines()
    example = Example(command)
    for line in lines:
        if limit := re.fullmatch(r"limit (\S+) = (\d+)", line):
            example.limits[f"simphi.{limit[1]}"] = int(limit[2])
        elif line.startswith("without "):
            example.lacking.append(line.split()[1])
        else:
            example.expected.append(expectation(line.removeprefix("expect ")))
    for file in files:
        name, *lines = file.rstrip().splitlines()
        for number, line in enumerate(lines, 1):
            _, *comments = re.split(r" *(?://!|#!|!!) ", line)
            example.expected += [expectation(f"{name}:{number}: {x}") for x in comments]
        example.files[name] = re.sub(r" *(?://!|#!|!!) .*", "", "\n".join(lines)) + "\n"
    return example


EXAMPLES = [
    _example(text)
    for path in sorted(FOLDER.glob("*.txt"))
    for text in re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]
]
