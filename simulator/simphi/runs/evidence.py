"""Holds what a run keeps beyond its result, from which its survey and its advice are made."""

from dataclasses import dataclass, field

from simphi.diagnostics import Position
from simphi.execute.memory.allocation import Argument
from simphi.execute.program.heap import Digest
from simphi.execute.recording import Recordings
from simphi.offload.stepper import Stepper
from simphi.offload.usage import ClauseUse
from simphi.timing.account import Account
from simphi.trace.calls import CallsMade


@dataclass
class Evidence:
    """The caller makes an empty one, and the run that is given it fills it in."""

    is_surveyed: bool = True  # False: only a C program's digests are wanted
    recordings: Recordings = field(default_factory=Recordings)
    accounts: list[Account] = field(default_factory=list)  # of the warm call, the cards' first
    calls: CallsMade = field(default_factory=CallsMade)
    arguments: dict[str, Argument] = field(default_factory=dict)  # of a kernel
    clauses: dict[tuple[Position, str], ClauseUse] = field(default_factory=dict)
    digests: dict[Position | None, list[Digest]] = field(default_factory=dict)  # of a C program
    stepper: Stepper | None = None  # of a program that has cards

    def clear(self) -> None:
        """Drops all that has been gathered, for a run that starts again."""
        vars(self).update(vars(Evidence(self.is_surveyed)))
