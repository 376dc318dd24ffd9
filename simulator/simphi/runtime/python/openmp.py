"""Gives a Python host program OpenMP's target constructs, as methods of `host`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from simphi.diagnostics import Position
from simphi.ir.constructs import Direction, Rule
from simphi.offload.clauses import Item, unlisted_items
from simphi.offload.openmp import Construct, OpenMP, entering, leaving
from simphi.runtime.python.bodies import KernelBody
from simphi.runtime.python.items import ClauseReader
from simphi.runtime.python.session import Session

_KEYWORDS = ("to", "from_", "tofrom", "alloc", "device", "if_", "nowait", "depend_in", "depend_out")


class TargetConstructs:
    """Every construct also takes `device`, `if_`, `nowait`, `depend_in` and `depend_out`."""

    def __init__(self, session: Session) -> None:
        self._session, self._openmp = session, OpenMP(session.runtime)

    def target(
        self,
        kernel: Any,
        /,
        *args: Any,
        to: Any = None,
        from_: Any = None,
        tofrom: Any = None,
        alloc: Any = None,
        always: bool = False,
        threads: int | None = None,
        **control: Any,
    ) -> Any:
        """`#pragma omp target map(...)`. Arrays that no clause names are `tofrom`."""
        position = self._session.enter()
        function, named = self._session.kernel(kernel, args)
        body = self._session.body(function, named, threads)
        maps: dict[Direction, Any] = {"in": to, "out": from_, "inout": tofrom, "nocopy": alloc}
        items = ClauseReader(self._session.memory, named).map_items(maps, True, True, _rule(always))
        items += unlisted_items(list(body.sections.values()), items, "map")
        return self._construct(position, items, body, **control)

    @contextmanager
    def target_data(
        self,
        *,
        to: Any = None,
        from_: Any = None,
        tofrom: Any = None,
        alloc: Any = None,
        always: bool = False,
        device: int | None = None,
        if_: bool = True,
    ) -> Iterator[None]:
        """`#pragma omp target data`, for a `with` statement."""
        position = self._session.enter()
        maps: dict[Direction, Any] = {"in": to, "out": from_, "inout": tofrom, "nocopy": alloc}
        items = self._items(maps, True, True, _rule(always))
        self._construct(position, entering(items), None, device, if_)
        yield
        self._session.enter()
        self._construct(position, leaving(items), None, device, if_)

    def enter_data(
        self, *, to: Any = None, alloc: Any = None, always: bool = False, **control: Any
    ) -> None:
        """`#pragma omp target enter data`."""
        position = self._session.enter()
        items = self._items({"in": to, "nocopy": alloc}, True, False, _rule(always))
        self._construct(position, items, None, **control)

    def exit_data(
        self,
        *,
        from_: Any = None,
        release: Any = None,
        delete: Any = None,
        always: bool = False,
        **control: Any,
    ) -> None:
        """`#pragma omp target exit data`."""
        position = self._session.enter()
        items = self._items({"out": from_, "nocopy": release}, False, True, _rule(always))
        items += self._items({"nocopy": delete}, False, True, "delete")
        self._construct(position, items, None, **control)

    def update(self, *, to: Any = None, from_: Any = None, **control: Any) -> None:
        """`#pragma omp target update`."""
        position = self._session.enter()
        items = self._items({"in": to, "out": from_}, False, False, "update")
        self._construct(position, items, None, **control)

    def taskwait(self) -> list[Any]:
        """Waits for this thread's `nowait` constructs, and returns their kernels' values."""
        return self._openmp.taskwait(self._session.enter())

    def _items(
        self, maps: dict[Direction, Any], enters: bool, leaves: bool, rule: Rule
    ) -> list[Item]:
        return ClauseReader(self._session.memory, {}).map_items(maps, enters, leaves, rule)

    def _construct(
        self,
        position: Position,
        items: list[Item],
        body: KernelBody | None,
        device: int | None = None,
        if_: bool = True,
        nowait: bool = False,
        depend_in: Any = None,
        depend_out: Any = None,
        **unknown: Any,
    ) -> Any:
        session = self._session
        ClauseReader(session.memory, {}).refuse_unknown(unknown, _KEYWORDS)
        number = session.number(device, "device")
        depend = session.tags(depend_in), session.tags(depend_out)
        return self._openmp.run(
            Construct(position, items, body, number, bool(if_), bool(nowait), *depend)
        )


def _rule(always: bool) -> Rule:
    return "always" if always else "map"
