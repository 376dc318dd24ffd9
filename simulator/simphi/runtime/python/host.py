"""The `host` that a Python program's `main` is given. docs/offload.md describes its methods."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from simphi.diagnostics import refusal
from simphi.ir.constructs import Direction
from simphi.offload.clauses import unlisted_items
from simphi.offload.operation import Operation, Request, Status
from simphi.offload.shared import implicit_offload
from simphi.offload.tape import notice
from simphi.offload.threads import HostThread
from simphi.runtime.python.bodies import SharedBody
from simphi.runtime.python.items import MODIFIERS, ClauseReader, Listed
from simphi.runtime.python.memory import UNNAMED
from simphi.runtime.python.openmp import TargetConstructs
from simphi.runtime.python.session import Session

MOST_THREADS = 256
_CONTROLS = ("target", "if_", "optional", "mandatory", "status", "signal", "wait")
_CLAUSES: dict[str, Direction] = {"in_": "in", "out": "out", "inout": "inout", "nocopy": "nocopy"}


class Host(TargetConstructs):
    def __init__(self, session: Session, argv: Sequence[str], env: Mapping[str, str]) -> None:
        super().__init__(session)
        self._runtime = session.runtime
        self.argv, self.env, self.cards = list(argv), dict(env), len(self._runtime.cards)

    def time(self) -> float:
        """Simulated seconds since the program began."""
        notice(self._runtime.env)
        return float(self._runtime.env.now)

    def run(self, kernel: Any, /, *args: Any, threads: int | None = None) -> Any:
        """Runs a kernel on the host's own processor, and returns its value."""
        position = self._session.enter()
        body = self._session.body(*self._session.kernel(kernel, args), threads)
        return self._runtime.run_on_host(Request(position, body=body))

    def offload(
        self, kernel: Any, /, *args: Any, threads: int | None = None, **clauses: Any
    ) -> Any:
        """`#pragma offload`. It returns the kernel's value; with a signal, `wait` does."""
        self._session.enter()
        return self._pragma(self._session.kernel(kernel, args), threads, clauses)

    def transfer(self, **clauses: Any) -> None:
        """`#pragma offload_transfer`."""
        self._session.enter()
        self._pragma(None, None, clauses)

    def item(self, array: Any, /, **modifiers: Any) -> Listed:
        """An array with modifiers of its own, for a clause."""
        self._session.enter()
        ClauseReader(self._session.memory, {}).refuse_unknown(modifiers, MODIFIERS)
        return Listed(array, **modifiers)

    def status(self) -> Status:
        """An object for the `status` clause to fill in."""
        return Status()

    def wait(self, *tags: Any, target: int | None = None, if_: bool = True) -> Any:
        """`#pragma offload_wait`. It returns the kernel's value, or for several tags a list."""
        session, position = self._session, self._session.enter()
        wanted = [tag for given in tags for tag in session.tags(given)] if if_ else []
        values = self._runtime.wait(wanted, session.number(target, "target"), position)
        if len(tags) == 1 and not isinstance(tags[0], list):
            return values[0] if values else None
        return values

    def signaled(self, tag: Any, *, target: int | None = None) -> bool:
        """`_Offload_signaled`. A poll takes a little time, so that a loop of them ends."""
        session, position = self._session, self._session.enter()
        card = self._runtime.card(session.number(target, "target"), position)
        return self._runtime.signaled(session.tag(tag), card, position)

    def report(self, on: bool) -> None:
        """`_Offload_report`: switches the output of OFFLOAD_REPORT off and on."""
        self._runtime.report.enabled = bool(on)

    def shared(self, shape: Any, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """`_Offload_shared_malloc`: zeros in shared memory. Given an array, a shared copy of it."""
        self._session.enter()
        array = shape.copy() if isinstance(shape, np.ndarray) else np.zeros(shape, dtype)
        self._runtime.shared.add(self._session.memory.view(UNNAMED, array).allocation, array)
        return array

    def offload_shared(
        self, kernel: Any, /, *args: Any, target: int | None = None, threads: int | None = None
    ) -> Any:
        """`_Cilk_offload`, or with a target `_Cilk_offload_to`."""
        session, position = self._session, self._session.enter()
        body = session.body(*session.kernel(kernel, args), threads, SharedBody)
        number = session.number(target, "target")
        return self._runtime.offload(implicit_offload(position, body, number))

    def spawn(self, function: Any, /, *args: Any, **keywords: Any) -> HostThread:
        """Starts `function(*args)` as another host thread."""
        position, threads = self._session.enter(), self._runtime.threads
        if threads.living >= MOST_THREADS:
            message = f"At most {MOST_THREADS} host threads can run at once."
            raise refusal("too-many-threads", position, message)
        return threads.spawn(self._session.as_thread(function, args, keywords))

    def join(self, thread: HostThread) -> Any:
        """Waits for a thread to end, and returns its function's value."""
        position = self._session.enter()
        if not isinstance(thread, HostThread):
            raise refusal("bad-call", position, "host.join() takes what host.spawn() returned.")
        return self._runtime.threads.join(thread, position)

    def barrier(self, threads: int) -> None:
        """Waits until so many host threads have called it."""
        position = self._session.enter()
        self._runtime.threads.barrier(self._session.number(threads, "threads", 1) or 1, position)

    def _pragma(
        self, kernel: tuple[Any, dict[str, Any]] | None, threads: int | None, given: dict[str, Any]
    ) -> Any:
        session, position = self._session, self._session.memory.position
        given = {{"in": "in_", "if": "if_"}.get(key, key): value for key, value in given.items()}
        reader = ClauseReader(session.memory, kernel[1] if kernel else {})
        reader.refuse_unknown(given, (*_CLAUSES, *MODIFIERS, *_CONTROLS))
        body = session.body(*kernel, threads) if kernel else None
        lists = {direction: given.get(keyword) for keyword, direction in _CLAUSES.items()}
        items = reader.pragma_items(lists, {key: given[key] for key in MODIFIERS if key in given})
        moving = {item.direction for item in items} - {"nocopy"}
        if body:
            items += unlisted_items(list(body.sections.values()), items, "pragma")
        elif moving not in (set(), {"in"}, {"out"}):
            message = "A transfer goes one way: list arrays under `in_` or under `out`, not both."
            raise refusal("bad-clause", position, message)
        if given.get("optional") and given.get("mandatory"):
            raise refusal("bad-clause", position, "An offload is optional or mandatory, not both.")
        if not isinstance(given.get("status"), Status | None):
            raise refusal("bad-clause", position, "`status` takes what host.status() returned.")
        request = Request(
            position,
            items,
            body,
            target=session.number(given.get("target"), "target"),
            condition=bool(given.get("if_", True)),
            optional=bool(given.get("optional", not given.get("mandatory", True))),
            status=given.get("status"),
            signal=session.tag(given.get("signal")),
            wait=session.tags(given.get("wait")),
        )
        result = self._runtime.offload(request)
        return None if isinstance(result, Operation) else result
