"""What the commands know of the simulated computer, and of the variables that steer it.

`simphi shell` writes the description once, so that a compiler need not load any machine file.
"""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from simphi.scenario.built_program import BuiltFile, BuiltProgram
from simphi.toolchain import CommandFailure

FOLDER_VARIABLE = "SIMPHI_SHELL"  # has the commands and the description
MEMORY_VARIABLE = "SIMPHI_MEMORY"  # which numactl sets for its command
OWN_PREFIX = "SIMPHI_ENV_"  # a program sees such a variable, without the prefix
PREFIXES = ("OMP_", "KMP_", "MIC_", "OFFLOAD_", "MKL_", "GOMP_", "CILK_", "MEMKIND_")
_FILE = "computer.json"

Macros = dict[str, str | None]


@dataclass(frozen=True)
class Computer:
    machine: str  # a bundled name, or an absolute path
    instruction_set: str
    card: str  # the machine that -mmic builds for: this one, if it is a card
    card_instruction_set: str
    settings: list[str]  # KEY=VALUE, for each run
    macros: dict[str, Macros]  # by the compiler's target, and for -mmic
    target_options: dict[str, str]  # the target of each pattern
    with_argument: str  # the pattern of the options that take the next word
    known_options: list[str]  # patterns

    def program(self, files: list[BuiltFile]) -> BuiltProgram:
        if "-mmic" in files[0].options:
            return BuiltProgram(self.card, self.card_instruction_set, files)
        return BuiltProgram(self.machine, self.instruction_set, files)

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")


def current() -> Computer | None:
    """The simulated computer of this `simphi shell`, or None outside one."""
    path = Path(os.environ.get(FOLDER_VARIABLE) or os.devnull, _FILE)
    if not os.path.isfile(path):
        return None
    data: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    return Computer(**data)


def required(command: str) -> Computer:
    if computer := current():
        return computer
    raise CommandFailure(f"{command}: this command works only inside `simphi shell`")


def simulated_variables(variables: Mapping[str, str]) -> dict[str, str]:
    """The variables of a shell that a simulated program sees."""
    for_cards = variables.get("MIC_ENV_PREFIX", "").strip()
    prefixes = (*PREFIXES, f"{for_cards}_") if for_cards else PREFIXES
    seen = {name: value for name, value in variables.items() if name.startswith(prefixes)}
    own = (name for name in variables if name.startswith(OWN_PREFIX))
    return seen | {name.removeprefix(OWN_PREFIX): variables[name] for name in own}
