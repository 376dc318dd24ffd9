"""Works out what differs between two runs: their settings, their causes and their loops."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from simphi.result.plain import FORMAT_VERSION, plain
from simphi.result.record import LoopReport, Result
from simphi.scenario.draft import leaves


class Change(NamedTuple):
    name: str
    a: Any
    b: Any


@dataclass(frozen=True)
class Comparison:
    a: Result
    b: Result

    @property
    def speedup(self) -> float | None:
        """The time of a's warm call over that of b's, if both have one."""
        a, b = self.a.warm_call_s, self.b.warm_call_s
        return a / b if a and b else None

    @property
    def settings(self) -> list[Change]:
        """The scenario's keys that differ. None is a key that is not given."""
        a, b = (
            {
                leaf: x
                for key, value in plain(run.scenario).items()
                for leaf, x in leaves(key, value)
            }
            for run in (self.a, self.b)
        )
        return [Change(key, a.get(key), b.get(key)) for key in a | b if a.get(key) != b.get(key)]

    @property
    def causes(self) -> list[Change]:
        """The seconds that each cause takes, the one that changed most first."""
        a, b = _causes(self.a), _causes(self.b)
        changes = (Change(cause, a[cause], b[cause]) for cause in a | b)
        return sorted(changes, key=lambda change: -abs(change.a - change.b))

    def loops(self) -> Iterator[tuple[LoopReport | None, LoopReport | None]]:
        """Paired in their order, by function and depth if the two have a function in common."""
        by_name = bool({x.function for x in self.a.loops} & {x.function for x in self.b.loops})
        a, b = (_keyed(run.loops, by_name) for run in (self.a, self.b))
        return ((a.get(key), b.get(key)) for key in a | b)

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "speedup": self.speedup,
            "settings": [change._asdict() for change in self.settings],
            "causes": [change._asdict() for change in self.causes],
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
        }


def _keyed(loops: tuple[LoopReport, ...], by_name: bool) -> dict[Any, LoopReport]:
    keyed, seen = {}, Counter[Any]()
    for loop in loops:
        kind = loop.function * by_name, loop.depth
        keyed[kind, seen[kind]] = loop
        seen[kind] += 1
    return keyed


def _causes(result: Result) -> Counter[str]:
    if split := result.offload.split:
        names = "compute", "transfer", "allocation", "launch", "idle"
        return Counter({name: getattr(split, f"{name}_s") for name in names})
    return sum((Counter(loop.causes) for loop in result.loops), Counter())
