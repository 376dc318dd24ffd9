"""Makes the teams of threads that a scenario's settings give on one processor."""

from dataclasses import dataclass, field, replace

from simphi.machine.placement import Placement, place
from simphi.machine.schedule import Schedule
from simphi.machine.schema import Machine
from simphi.offload.environment import Environment
from simphi.timing.memory.modes import cluster_mode, memory_system
from simphi.timing.team import LARGE_PAGE, FirstTouch, StreamingStores, Team


@dataclass(frozen=True)
class Teams:
    """The settings that decide where a team's threads sit, and which memory serves them."""

    machine: Machine
    environment: Environment
    offload: bool = False  # a core is kept for the offload runtime
    threads: int | None = None
    affinity: str | None = None
    schedule: str | None = None
    memory: str | None = None
    streaming_stores: StreamingStores = "auto"
    exact_caches: bool = False
    page_size: int = LARGE_PAGE
    first_touch: FirstTouch = "auto"
    cluster_mode: str | None = None
    _placements: dict[int | None, Placement] = field(default_factory=dict, init=False)

    def on_card(self, number: int) -> "Teams":
        return replace(self, environment=self.environment.of_card(number))

    def placement(self, threads: int | None = None) -> Placement:
        """`threads` overrides the scenario's."""
        if threads not in self._placements:
            self._placements[threads] = place(
                self.machine,
                threads=threads or self.threads,
                affinity=self.affinity,
                env=self.environment.variables,
                offload=self.offload,
                position=self.environment.position,
            )
        return self._placements[threads]

    def default_schedule(self) -> Schedule:
        text = self.schedule or self.environment.variables.get("OMP_SCHEDULE") or "static"
        key = "schedule" if self.schedule else "env.OMP_SCHEDULE"
        return Schedule.parse(text, self.environment.position(key))

    def team(self, data_size: int, threads: int | None = None) -> Team:
        """Refuses data that do not fit in memory."""
        position = self.environment.position("memory" if self.memory else "params")
        memory = memory_system(self.machine, self.memory, data_size, position)
        cluster = cluster_mode(
            self.machine, self.cluster_mode, self.environment.position("cluster_mode")
        )
        cores = self.placement(threads).cores
        return Team(
            self.machine,
            memory if memory.cluster == cluster else replace(memory, cluster=cluster),
            cores,
            self.default_schedule(),
            self.streaming_stores,
            self.exact_caches,
            self.page_size,
            self.first_touch,
        )
