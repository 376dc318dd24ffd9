"""Runs a Python host program, and holds what the methods of its `host` have in common."""

import contextlib
import inspect
import sys
import traceback
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from simphi.diagnostics import InputError, Position, ProgramError, refusal
from simphi.execute.memory.allocation import Allocation, View
from simphi.execute.memory.described_arrays import DescribedArray
from simphi.offload.clauses import Section
from simphi.offload.runtime import Runtime
from simphi.runtime.python.bodies import KernelBody
from simphi.runtime.python.host_accesses import HostAccesses
from simphi.runtime.python.instrumented import WATCHER, Instrumented
from simphi.runtime.python.kernels import Kernels
from simphi.runtime.python.memory import UNNAMED, HostMemory

MOST_CALLS = 1_000_000  # of the methods of `host`
_NOT_THE_USERS = (str(Path(__file__).parent), contextlib.__file__)


class Session:
    """Runs a host program's `main`, and checks and converts the arguments of `host`'s methods."""

    def __init__(self, runtime: Runtime, kernels: Kernels, main: FunctionType) -> None:
        self.runtime, self.kernels, self._main = runtime, kernels, main
        self._start = Position(main.__code__.co_filename, main.__code__.co_firstlineno)
        self.memory, self._instrumented = HostMemory(self._start), Instrumented(main)
        self._watch = HostAccesses(runtime, self.memory, self._instrumented)
        self._calls = 0

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        self._main.__globals__[WATCHER] = self._watch
        try:
            with contextlib.redirect_stdout(self.runtime.journal.output):
                return self.runtime.run(
                    self.as_thread(self._main, arguments, keywords), self._start
                )
        finally:
            del self._main.__globals__[WATCHER]

    def as_thread(
        self, function: Any, arguments: tuple[Any, ...], keywords: Mapping[str, Any]
    ) -> Callable[[], Any]:
        """The user's function as the whole of a host thread. What it raises is its own fault."""

        def thread() -> Any:
            try:
                return self._instrumented.twin(function)(*arguments, **keywords)
            except (InputError, ProgramError):
                raise
            except SystemExit as error:
                if error.code:
                    raise self._fault(error, f"The program exits with {error.code!r}.") from error
                return None
            except Exception as error:
                cause = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
                raise self._fault(error, f"The host program stops with {cause}") from error
            finally:
                self._watch.flush()

        return thread

    def _fault(self, error: BaseException, message: str) -> ProgramError:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self._start.file]
        position = Position(self._start.file, lines[-1] or 0) if lines else self._start
        return ProgramError("host-exception", position, message)

    def enter(self) -> Position:
        """Begins a call of one of `host`'s methods, and returns the user's line."""
        frame = sys._getframe(1)
        while frame.f_back and frame.f_code.co_filename.startswith(_NOT_THE_USERS):
            frame = frame.f_back
        position = Position(frame.f_code.co_filename, frame.f_lineno)
        self._watch.flush()
        self.memory.position, self.memory.frame = position, frame
        self._calls += 1
        if self._calls > MOST_CALLS:
            message = (
                f"The program has called `host` {MOST_CALLS:,} times, so it is probably endless."
            )
            raise ProgramError("endless-loop", position, message)
        return position

    def kernel(self, function: Any, values: tuple[Any, ...]) -> tuple[Any, dict[str, Any]]:
        """The function as the user wrote it, and its arguments by name."""
        plain = getattr(function, "py_func", function)
        if not inspect.isfunction(plain):
            message = f"The kernel must be a function of your own, not a {type(function).__name__}."
            raise refusal("no-kernel", self.memory.position, message)
        try:
            bound = inspect.signature(plain).bind(*values)
        except TypeError as error:
            message = f"{plain.__name__} cannot be called so: {error}."
            raise refusal("bad-call", self.memory.position, message) from None
        bound.apply_defaults()
        return self._instrumented.original(function), bound.arguments

    def body(
        self,
        function: Any,
        named: Mapping[str, Any],
        threads: Any,
        kind: type[KernelBody] = KernelBody,
    ) -> KernelBody:
        """A call of a kernel, with its arguments bound to host memory, ready for the runtime."""
        sections: dict[View, Section] = {}

        def bind(name: str, value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(bind(f"{name}[{k}]", item) for k, item in enumerate(value))
            argument = self.memory.argument(name, value)
            if isinstance(argument, View):
                sections[argument] = self.memory.section(name, value)
            return argument

        arguments = {name: bind(name, value) for name, value in named.items()}
        threads, position = self.number(threads, "threads", least=1), self.memory.position
        return kind(function, arguments, sections, threads, position, self.kernels, self.runtime)

    def number(self, value: Any, keyword: str, least: int | None = None) -> int | None:
        """A keyword's value as an int, or None. Any other value is refused."""
        if value is None:
            return None
        if not isinstance(value, Integral) or (least is not None and int(value) < least):
            wanted = "a whole number" if least is None else f"a whole number from {least} up"
            message = f"`{keyword}` must be {wanted}, not {value!r}."
            raise refusal("bad-clause", self.memory.position, message)
        return int(value)

    def tag(self, value: Any) -> Hashable | None:
        """A signal's tag as a key. An array stands for its address, as in C."""
        if isinstance(value, np.ndarray | DescribedArray):
            view = self.memory.view(UNNAMED, value)
            return _Address(view.allocation, view.start)
        try:
            hash(value)
        except TypeError:
            message = f"A tag is a name, a number, a tuple or an array, not {value!r}."
            raise refusal("bad-clause", self.memory.position, message) from None
        tag: Hashable = value
        return tag

    def tags(self, value: Any) -> list[Hashable]:
        """A list is several tags; anything else is one."""
        given = value if isinstance(value, list) else [value]
        return [self.tag(tag) for tag in given if tag is not None]


@dataclass(frozen=True, repr=False)
class _Address:
    allocation: Allocation
    start: int

    def __repr__(self) -> str:
        return self.allocation.name
