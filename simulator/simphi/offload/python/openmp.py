"""OpenMP's target constructs, for a Python host program."""

from collections import defaultdict
from collections.abc import Hashable
from types import TracebackType
from typing import Any

from simphi.diagnostics import Position, ProgramError
from simphi.offload.clauses import Direction, Item, Request, Rule
from simphi.offload.operation import Operation
from simphi.offload.python.bodies import KernelBody
from simphi.offload.python.items import Clauses, unlisted_items
from simphi.offload.python.session import Session
from simphi.offload.threads import HostThread


class _Tasks:
    """A host thread's `nowait` constructs, and the order that their `depend` clauses give."""

    def __init__(self) -> None:
        self.running: list[Operation] = []
        self._writer: dict[Hashable, Operation] = {}
        self._readers: dict[Hashable, list[Operation]] = defaultdict(list)

    def before(self, reads: list[Hashable], writes: list[Hashable]) -> list[Operation]:
        writers = [self._writer[key] for key in reads + writes if key in self._writer]
        return writers + [reader for key in writes for reader in self._readers[key]]

    def add(self, operation: Operation, reads: list[Hashable], writes: list[Hashable]) -> None:
        self.running.append(operation)
        for key in reads:
            self._readers[key].append(operation)
        for key in writes:
            self._writer[key], self._readers[key] = operation, []


class _DataRegion:
    def __init__(self, host: "OpenMP", items: list[Item], control: dict[str, Any]) -> None:
        self._host, self._items, self._control = host, items, control

    def __enter__(self) -> None:
        self._half("in", "nocopy", enters=True)

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        if error is None:
            self._half("out", "nocopy", enters=False)

    def _half(self, moving: Direction, resting: Direction, enters: bool) -> None:
        items = [
            Item(
                i.data,
                moving if i.direction in (moving, "inout") else resting,
                enters,
                not enters,
                rule=i.rule,
            )
            for i in self._items
        ]
        self._host._construct(self._host._session.enter(), items, None, **self._control)


class OpenMP:
    """Every construct also takes `device`, `if_`, `nowait`, `depend_in` and `depend_out`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tasks: dict[HostThread, _Tasks] = defaultdict(_Tasks)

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
        items = Clauses(self._session.memory, named).map_items(maps, True, True, _rule(always))
        items += unlisted_items(list(body.sections.values()), items, "map")
        return self._construct(position, items, body, **control)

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
    ) -> _DataRegion:
        """`#pragma omp target data`, for a `with` statement."""
        self._session.enter()
        maps: dict[Direction, Any] = {"in": to, "out": from_, "inout": tofrom, "nocopy": alloc}
        items = self._items(maps, True, True, _rule(always))
        return _DataRegion(self, items, {"device": device, "if_": if_})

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
        position, runtime = self._session.enter(), self._session.runtime
        tasks = self._tasks.pop(runtime.threads.current, _Tasks())
        values = [(op.request.body, runtime.join(op, position)) for op in tasks.running]
        return [value for body, value in values if body]

    def _items(
        self, maps: dict[Direction, Any], enters: bool, leaves: bool, rule: Rule
    ) -> list[Item]:
        return Clauses(self._session.memory, {}).map_items(maps, enters, leaves, rule)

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
        session, runtime = self._session, self._session.runtime
        valid = (
            "to",
            "from_",
            "tofrom",
            "alloc",
            "device",
            "if_",
            "nowait",
            "depend_in",
            "depend_out",
        )
        Clauses(session.memory, {}).refuse_unknown(unknown, valid)
        number = (
            runtime.environment.default_device
            if device is None
            else session.number(device, "device")
        )
        if number is not None and number < 0:
            raise ProgramError(
                "bad-card-number", position, f"There is no device {number}. Count from 0."
            )
        tasks = self._tasks[runtime.threads.current]
        reads, writes = session.tags(depend_in), session.tags(depend_out)
        after = tasks.before(reads, writes)
        if not (nowait and if_ and runtime.cards):
            for operation in after:
                runtime.join(operation, position)
        request = Request(
            position,
            items,
            body,
            number,
            bool(if_),
            optional=True,
            nowait=bool(nowait),
            after=after,
        )
        result = runtime.offload(request)
        if not isinstance(result, Operation):
            return result
        tasks.add(result, reads, writes)
        return None


def _rule(always: bool) -> Rule:
    return "always" if always else "map"
