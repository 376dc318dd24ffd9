"""A scenario with the caller's changes: one run, or a sweep if any key has several values."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from simphi.diagnostics import InputError, Position, refusal
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.draft import Draft, leaves
from simphi.scenario.scenario import Scenario, ScenarioBuilder, positions_under, validated
from simphi.scenario.settings import switch
from simphi.scenario.workload import Workload
from simphi.sweeps.grid import Choice, Given, Grid, values_of
from simphi.sweeps.points import Point, Sweep, brief, compared


class Study:
    """A scenario, the values that the caller has set in it, and the grid of the swept ones."""

    def __init__(self, draft: Draft, workload: Workload | CWorkload | None = None) -> None:
        """`workload`, if given, stands in for the one that the scenario names."""
        self.draft, self.grid = draft, Grid.written(draft.document)
        self.changes: Choice = {}
        self._builder = ScenarioBuilder(workload)

    def set(self, key: str, value: Any, position: Position) -> None:
        """Give a dotted key one value, in place of what the scenario sets or sweeps."""
        for leaf, leaf_value in leaves(key, value):
            self._set_leaf(leaf, leaf_value, position)

    def _set_leaf(self, leaf: str, value: Any, position: Position) -> None:
        unsets = value is None or switch(value) is False
        if leaf == "sweep":
            self.grid.list_points([] if unsets or value == {} else value, lambda _: position)
        elif leaf.startswith("sweep."):
            self.grid.sweep(leaf.removeprefix("sweep."), value, position)
        else:
            self.changes[leaf] = Given(value, position)
            self.grid.drop(lambda key: key == leaf or (unsets and key.startswith(f"{leaf}.")))

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The swept keys. Nothing may be set once they have been asked for."""
        return tuple(self.grid.positions())

    def run(self) -> Result | Sweep:
        if not self.keys:
            return Simulator().run(self.single())
        self.check()
        return Sweep.of(compared(self.points(self.grid), self.keys))

    def single(self) -> Scenario:
        """The one scenario, for a command that cannot sweep. A swept key is refused."""
        for key, position in self.grid.positions().items():
            message = f"This is for one run, but '{key}' is swept. Set it, or use --set sweep=null."
            raise refusal("unexpected-sweep", position, message)
        return self._builder.build(self.at({}))

    def at(self, choice: Choice) -> Draft:
        """The scenario with its changes, and with these values for the swept keys."""
        changes, draft = self.changes | choice, self._unswept
        # Outer keys first, so that `machine` does not undo `machine.cores`.
        for key in sorted(changes, key=lambda key: key.count(".")):
            draft = draft.with_setting(key, *changes[key])
        return draft

    @cached_property
    def _unswept(self) -> Draft:
        return self.draft.with_setting("sweep", None, self.draft.document.position())

    @cached_property
    def _simulator(self) -> Simulator:
        return Simulator(brief=True)

    def points(
        self, choices: Iterable[Choice], moved: Callable[[Draft], Draft] = lambda draft: draft
    ) -> Iterator[Point]:
        """Runs each choice in turn. One that is refused becomes a point without a result.

        On another computer, `moved` points a draft's paths to where the files are there.
        """
        for choice in choices:
            try:
                scenario = replace(self._builder.build(moved(self.at(choice))), swept=self.keys)
                point = Point(values_of(choice), brief(self._simulator.run(scenario)))
            except InputError as error:
                point = Point(values_of(choice), None, error.diagnostics)
            yield point

    def check(self) -> None:
        """Refuse a key or value that would be wrong at any point, before a point is run."""
        self.grid.count()
        for key, position in self.grid.positions().items():
            if key.partition(".")[0] == "sweep":
                raise refusal("unknown-key", position, "A sweep cannot sweep 'sweep'.")
        for own, whole in self.grid.samples():
            draft = self.at(whole)
            keys = validated(draft.document)
            workload = self._builder.workload(draft, keys.workload)
            known = {name: keys.params[name] for name in keys.params.keys() & workload.defaults}
            workload.typed_params(known, positions_under("params", draft.document))
            if "machine" in own:
                self._builder.machine(self.draft.with_setting("machine", *own["machine"]))
