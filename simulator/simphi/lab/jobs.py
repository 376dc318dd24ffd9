"""The plain data that pass between the lab and its workers: what to run, and what came of it."""

from dataclasses import dataclass, field
from pathlib import Path

from simphi.diagnostics import Diagnostic
from simphi.result.record import Result


@dataclass(frozen=True)
class Job:
    """A scenario as it stands in the editor. The names of its files start at `folder`."""

    folder: Path
    scenario: str
    files: dict[str, bytes]
    neighbours: dict[str, tuple[int, int]]  # to copy from the disk, with their times and sizes
    settings: dict[str, str]  # as `--set` takes them; they make one point of a sweep
    beside_threads: str = field(compare=False)  # the other keys, which a scaling curve shares

    @property
    def sources(self) -> object:
        """Equal for two jobs that can share what has been compiled."""
        return self.folder, self.scenario, self.files | {self.scenario: b""}, self.neighbours


@dataclass(frozen=True)
class ScenarioOutline:
    """What the controls need to know of the machine and the workload."""

    threads: int  # that the scenario asks for, or gets by default
    cores: int  # that are free for them
    threads_per_core: int
    memories: tuple[str, ...]
    can_offload: bool  # it is a kernel, on a card
    params: dict[str, str]  # with their defaults


@dataclass(frozen=True)
class Outcome:
    """A result, or the reasons why there is none."""

    result: Result | None = None
    problems: tuple[Diagnostic, ...] = ()
    outline: ScenarioOutline | None = None
    is_checked: bool = False  # it is the whole run, as `simphi run` makes it
    is_long: bool = False  # a program for which a draft of the code is too slow
    printed: str = ""  # by Python files, outside the simulation
    others: dict[str, str] = field(default_factory=dict)  # the texts of other files that it names
