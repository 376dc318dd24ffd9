"""Collects what happens in a run: its timeline, its accounts, its diagnostics and its output."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from io import StringIO

from simphi.diagnostics import Diagnostic, Position, Severity
from simphi.offload.timeline import Hazard, Moment, Span
from simphi.timing.account import Account

MOST_OUTPUT = 2**20  # characters


class _Output(StringIO):
    def write(self, text: str) -> int:
        room = MOST_OUTPUT - self.tell()
        if room >= 0:
            cut = f"\n[output cut at {MOST_OUTPUT:,} characters]\n"
            super().write(text if len(text) <= room else text[:room] + cut)
        return len(text)


@dataclass
class Journal:
    """The runtime and its processors write here, and the run's result is read from here."""

    spans: list[Span] = field(default_factory=list)
    moved: Counter[str] = field(default_factory=Counter)  # array bytes, "to" and "from" the cards
    card_work: Account = field(default_factory=Account)
    host_work: Account = field(default_factory=Account)
    diagnostics: dict[tuple[str, Position], Diagnostic] = field(default_factory=dict)
    moments: dict[tuple[str, Position], Moment] = field(default_factory=dict)  # of the errors
    speaks_openmp: bool = False  # the latest offload was a target construct
    end_s: float = 0  # of a C program
    now: Callable[[], float] = lambda: 0.0
    output: StringIO = field(default_factory=_Output)
    errors: StringIO = field(default_factory=_Output)
    origins: dict[int, Position] | None = None  # of spans, by index, if a stepper wants them

    @property
    def length(self) -> float:
        """The seconds that the run has taken."""
        return max([self.end_s, *(span.end_s for span in self.spans)])

    @property
    def hazards(self) -> list[Hazard]:
        """The errors that have a time, earliest first."""
        found = (Hazard(x.seconds, id, at.line) for (id, at), x in self.moments.items())
        return sorted(found, key=lambda hazard: hazard.time_s)

    def attribute(self, first: int, lane: str, position: Position) -> None:
        """Names the directive behind the spans from index `first` on, of a lane and its link."""
        if self.origins is not None:
            for index in range(len(self.spans))[first:]:
                if self.spans[index].lane.endswith(lane):
                    self.origins.setdefault(index, position)

    def be_brief(self, is_brief: bool) -> None:
        self.card_work.is_brief = self.host_work.is_brief = is_brief

    def report(self, *diagnostics: Diagnostic, moment: Moment | None = None) -> None:
        """Keeps the first of each id at each line. An error was made at `moment`, or else now."""
        for diagnostic in diagnostics:
            if (key := (diagnostic.id, diagnostic.position)) not in self.diagnostics:
                self.diagnostics[key] = diagnostic
                if diagnostic.severity == "error":
                    self.moments[key] = moment or Moment(self.now())

    def report_afterwards(self, *diagnostics: Diagnostic) -> None:
        """For what is found once the run is over, and has no place in its timeline."""
        for diagnostic in diagnostics:
            self.diagnostics.setdefault((diagnostic.id, diagnostic.position), diagnostic)

    def say(self, severity: Severity, id: str, position: Position, message: str) -> None:
        self.report(Diagnostic(id, severity, position, message))

    def worded(self, for_intel: str, for_openmp: str) -> str:
        """Advice in the program's own dialect."""
        return for_openmp if self.speaks_openmp else for_intel

    def soften(self, id: str, position: Position) -> None:
        """Makes an error a warning, now that it has turned out to do no harm."""
        self.diagnostics[id, position] = replace(self.diagnostics[id, position], severity="warning")
        self.moments.pop((id, position), None)
