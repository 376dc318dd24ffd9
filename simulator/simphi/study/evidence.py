"""What a run keeps, beyond its result, if it is to be surveyed."""

from dataclasses import dataclass, field

from simphi.execute.recording import Recordings
from simphi.timing.call import Account


@dataclass
class Evidence:
    recordings: Recordings = field(default_factory=Recordings)
    accounts: list[Account] = field(default_factory=list)  # of the last call, the cards' first
