"""Lists the points of a sweep: each listed point with every combination of the swept values."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simphi.diagnostics import Position, refusal
from simphi.documents import Document
from simphi.documents.values import KeyPath
from simphi.scenario.draft import leaves
from simphi.sweeps.values import MAX_POINTS, sweep_values

_FORMS = "'sweep' must map keys to their values, or list points such as {threads: 68}."


class Given(NamedTuple):
    """A value, and where the user wrote it."""

    value: Any
    position: Position


Choice = dict[str, Given]  # by dotted key


@dataclass
class Grid:
    """The points of a sweep. `axes` has each swept key's values, and `listed` whole points."""

    axes: dict[str, list[Given]] = field(default_factory=dict)
    listed: list[Choice] = field(default_factory=lambda: [{}])

    @classmethod
    def written(cls, document: Document) -> "Grid":
        """The grid that a scenario's `sweep` key describes."""
        grid, block = cls(), document.data.get("sweep")
        if not isinstance(block, dict):
            grid.list_points(block or [{}], lambda path: document.position(("sweep", *path)))
            return grid
        for outer, nested in block.items():
            for key, values in leaves(str(outer), nested):
                inner = key.removeprefix(str(outer)).split(".")[1:]
                position = document.position(("sweep", outer, *inner))
                if key in grid.axes:
                    raise refusal("repeated-key", position, f"'{key}' is swept twice. Keep one.")
                grid.sweep(key, values, position)
        return grid

    def list_points(self, points: Any, position: Callable[[KeyPath], Position]) -> None:
        """Replaces the whole grid by a list of points."""
        if not isinstance(points, list | tuple) or not all(isinstance(p, Mapping) for p in points):
            raise refusal("bad-value", position(()), _FORMS)
        self.axes = {}
        self.listed = [
            {
                key: Given(value, position((number, outer)))
                for outer, nested in point.items()
                for key, value in leaves(str(outer), nested)
            }
            for number, point in enumerate(points)
        ] or [{}]

    def sweep(self, key: str, values: Any, position: Position) -> None:
        """Makes a key an axis with these values, in place of any that it had."""
        self.listed = self._listed_without(key.__eq__)
        self.axes[key] = [Given(value, position) for value in sweep_values(key, values, position)]

    def drop(self, is_dropped: Callable[[str], bool]) -> None:
        """Stops sweeping the keys for which `is_dropped` holds."""
        self.axes = {key: axis for key, axis in self.axes.items() if not is_dropped(key)}
        self.listed = self._listed_without(is_dropped)

    def _listed_without(self, is_dropped: Callable[[str], bool]) -> list[Choice]:
        kept = ({k: x for k, x in point.items() if not is_dropped(k)} for point in self.listed)
        return list({repr(values_of(point)): point for point in kept}.values())

    def positions(self) -> dict[str, Position]:
        """Where each swept key was written."""
        first = [*self.listed, {key: axis[0] for key, axis in self.axes.items()}]
        return {key: given.position for point in first for key, given in point.items()}

    def count(self) -> int:
        """The number of points. A sweep with too many is refused."""
        count = len(self.listed) * math.prod(map(len, self.axes.values()))
        if count > MAX_POINTS:
            message = f"This sweep has {count:,} points, and the limit is {MAX_POINTS:,}."
            raise refusal("sweep-too-large", [*self.positions().values()][-1], message)
        return count

    def __iter__(self) -> Iterator[Choice]:
        """Yields every point, with the last key varying fastest."""
        for point, *values in itertools.product(self.listed, *self.axes.values()):
            yield point | dict(zip(self.axes, values, strict=True))

    def samples(self) -> Iterator[tuple[Choice, Choice]]:
        """A few points that together use every value, for checking a sweep before it runs.

        Each listed point and each swept value comes once, as a pair: by itself, and in a whole
        point.
        """
        first = {key: axis[0] for key, axis in self.axes.items()}
        yield from ((point, point | first) for point in self.listed)
        for key, axis in self.axes.items():
            yield from (({key: x}, self.listed[0] | first | {key: x}) for x in axis)


def values_of(choice: Choice) -> dict[str, Any]:
    return {key: given.value for key, given in choice.items()}
