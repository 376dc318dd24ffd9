"""A scenario with the caller's changes: one run, or a sweep if any key has several values."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from simphi.diagnostics import Diagnostic, InputError, Position, refusal
from simphi.documents import Document
from simphi.study.result import Result
from simphi.study.scenario import Scenario, ScenarioBuilder, positions_under, validated
from simphi.study.scenario_files import Draft, leaves
from simphi.study.settings import switch
from simphi.study.simulator import Simulator
from simphi.study.sweep import Point, Sweep
from simphi.study.sweep_values import MAX_POINTS, sweep_values
from simphi.study.workload import Workload

Progress = Callable[[int, int], None]  # told how many points are done, and of how many


@dataclass(frozen=True)
class _Axis:
    values: list[Any]
    position: Position


class Study:
    def __init__(self, draft: Draft, workload: Workload | None = None) -> None:
        """`workload`, if given, stands in for the one that the scenario names."""
        self._draft = draft
        self._builder = ScenarioBuilder(workload)
        self._changes: dict[str, tuple[Any, Position]] = {}
        self._axes = _written_axes(draft.document.child("sweep"))

    def set(self, key: str, value: Any, position: Position) -> None:
        """Give a dotted key one value, in place of what the scenario sets or sweeps."""
        for leaf, leaf_value in leaves(key, value):
            unsets = leaf_value is None or switch(leaf_value) is False
            if leaf == "sweep":
                if not (unsets or leaf_value == {}):
                    raise refusal("bad-value", position, "'sweep' must map keys to their values.")
                self._axes.clear()
            elif leaf.startswith("sweep."):
                self.sweep(leaf.removeprefix("sweep."), leaf_value, position)
            else:
                self._changes[leaf] = (leaf_value, position)
                self._axes = {
                    swept: axis
                    for swept, axis in self._axes.items()
                    if swept != leaf and not (unsets and swept.startswith(f"{leaf}."))
                }

    def sweep(self, key: str, values: Any, position: Position) -> None:
        """Give a dotted key several values, in place of what the scenario sets or sweeps."""
        self._axes[key] = _Axis(sweep_values(key, values, position), position)

    def run(self, progress: Progress = lambda done, count: None) -> Result | Sweep:
        if not self._axes:
            return Simulator().run(self.single())
        count = math.prod(len(axis.values) for axis in self._axes.values())
        if count > MAX_POINTS:
            message = f"This sweep has {count:,} points, and the limit is {MAX_POINTS:,}."
            raise refusal("sweep-too-large", list(self._axes.values())[-1].position, message)
        self._check_axes()
        simulate = Simulator(brief=True).run
        points: list[Point] = []
        for values in itertools.product(*(axis.values for axis in self._axes.values())):
            progress(len(points), count)
            settings = dict(zip(self._axes, values, strict=True))
            try:
                result = simulate(self._builder.build(self._at(settings)))
                points.append(Point(settings, replace(result, arrays={})))
            except InputError as error:
                points.append(Point(settings, None, error.diagnostics))
        if not any(point.result for point in points):
            raise InputError(*_first_of_each_kind(points))
        return Sweep(tuple(points))

    def single(self) -> Scenario:
        """For what cannot be swept."""
        for key, axis in self._axes.items():
            message = f"This is for one run, but '{key}' is swept. Set it, or use --set sweep=null."
            raise refusal("unexpected-sweep", axis.position, message)
        return self._builder.build(self._at({}))

    def _at(self, settings: Mapping[str, Any]) -> Draft:
        """The scenario with its changes, and with these values for the swept keys."""
        swept = {key: (value, self._axes[key].position) for key, value in settings.items()}
        changes = self._changes | swept
        draft = self._draft
        # Outer keys first, so that `machine` does not undo `machine.cores`.
        for key in sorted(changes, key=lambda key: key.count(".")):
            draft = draft.with_setting(key, *changes[key])
        return draft

    def _check_axes(self) -> None:
        """Refuse a key or value that would be wrong at any point, before a point is run."""
        first = {key: axis.values[0] for key, axis in self._axes.items()}
        for key, axis in self._axes.items():
            if key.partition(".")[0] == "sweep":
                raise refusal("unknown-key", axis.position, "A sweep cannot sweep 'sweep'.")
            for value in axis.values:
                draft = self._at(first | {key: value})
                keys = validated(draft.document)
                workload = self._builder.workload(draft, keys.workload)
                known = {name: keys.params[name] for name in keys.params.keys() & workload.defaults}
                workload.typed_params(known, positions_under("params", draft.document))
                if key == "machine":
                    self._builder.machine(self._draft.with_setting(key, value, axis.position))


def _written_axes(block: Document) -> dict[str, _Axis]:
    axes: dict[str, _Axis] = {}
    for outer, nested in block.data.items():
        for key, values in leaves(str(outer), nested):
            position = block.position((outer, *key.removeprefix(str(outer)).split(".")[1:]))
            if key in axes:
                raise refusal("repeated-key", position, f"'{key}' is swept twice. Keep one.")
            axes[key] = _Axis(sweep_values(key, values, position), position)
    return axes


def _first_of_each_kind(points: list[Point]) -> list[Diagnostic]:
    reasons: dict[tuple[str, Position], tuple[Diagnostic, ...]] = {}
    for point in points:
        reasons.setdefault((point.refusals[0].id, point.refusals[0].position), point.refusals)
    return [refused for refusals in reasons.values() for refused in refusals]
