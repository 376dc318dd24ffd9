"""A process that runs the user's code, and that can be ended at any moment.

Each is a fork of one warm process, so a new one costs milliseconds. On Windows, which cannot fork,
each starts afresh. It is ended at a limit of time or of memory. Whatever becomes of it, the lab
gets an answer or an `InputError`.
"""

import asyncio
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Concatenate, ParamSpec, TypeVar

import psutil

from simphi.diagnostics import InputError, Position, refusal
from simphi.lab.bench import Bench
from simphi.units import format_bytes

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

MOST_SECONDS = 300
_MOST_MEMORY = 0.5  # of this computer's
_GRACE_S = 1.0  # for which a hurried worker may go on, to keep what it has compiled
_GLANCE_S = 0.05
_BACKGROUND = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)  # Windows' name, or a niceness
_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_CONTEXT: Any = multiprocessing.get_context("forkserver" if _CAN_FORK else "spawn")
_PROCESSES = threading.Lock()  # starting one process looks at all the others


def start_warming(command_module: str) -> None:
    """Starts the warm process, and returns at once. The first worker waits until it is ready.

    Each worker reads the command's script again, which imports `command_module`.
    """
    os.environ["PYTHONSAFEPATH"] = "1"  # a user's copy.py must not stand in for Python's
    if _CAN_FORK:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload(["simphi.lab.warm", command_module])
        forkserver.ensure_running()


def stopped(reason: str) -> InputError:
    return refusal("run-stopped", Position(""), reason)


class Worker:
    """It starts at its first task. A thread of its own talks to it, one task at a time."""

    def __init__(self, in_background: bool) -> None:
        self.is_stopped = self._is_hurried = False
        self._in_background, self._thread = in_background, ThreadPoolExecutor(1)
        self._scratch = Path(mkdtemp(prefix="simphi-lab-")).resolve()
        self._pipe, self._far_end = _CONTEXT.Pipe()
        self._process: BaseProcess | None = None

    async def ask(
        self,
        task: Callable[Concatenate[Bench, Arguments], Answer],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Answer:
        """Calls a method of the worker's bench."""
        self._is_hurried, message = False, (task, arguments, keywords)
        try:
            answer = await asyncio.wrap_future(self._thread.submit(self._exchange, message))
        except BaseException:
            self.stop()
            raise
        if isinstance(answer, InputError):
            raise answer
        own: Answer = answer
        return own

    def hurry(self) -> None:
        """Its present task is no longer wanted, and is ended unless it is brief."""
        self._is_hurried = True

    def stop(self) -> None:
        if not self.is_stopped:
            self.is_stopped = True
            self._thread.submit(self._clear_away)
            self._thread.shutdown(wait=False)

    def _exchange(self, message: object) -> Any:
        try:
            process = self._process or self._start()
            self._pipe.send(message)
            deadline = (began := time.monotonic()) + MOST_SECONDS
            while not wait([self._pipe, process.sentinel], _GLANCE_S):
                if self.is_stopped or (self._is_hurried and time.monotonic() > began + _GRACE_S):
                    raise stopped("The run was stopped.")
                if time.monotonic() > deadline:
                    raise stopped(f"The run was stopped after {MOST_SECONDS} s. Is it endless?")
                _refuse_greed(process)
            if self._pipe.poll():
                return self._pipe.recv()
        except (EOFError, OSError):
            pass
        raise stopped("The code has ended or crashed the process that ran it.")

    def _start(self) -> BaseProcess:
        with _PROCESSES, self._far_end:
            if self.is_stopped:
                raise stopped("The run was stopped.")
            arguments = self._far_end, self._scratch, self._in_background
            process: BaseProcess = _CONTEXT.Process(target=_serve, args=arguments)
            process.start()
        self._process = process
        return process

    def _clear_away(self) -> None:
        if process := self._process:
            with _PROCESSES:
                if process.is_alive():
                    _kill_with_children(process.pid)
                process.join()
        self._pipe.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


def _refuse_greed(process: BaseProcess) -> None:
    most = _MOST_MEMORY * psutil.virtual_memory().total
    with suppress(psutil.Error):
        if psutil.Process(process.pid).memory_info().rss > most:
            raise stopped(f"The run was stopped at {format_bytes(most)} of memory.")


def _kill_with_children(pid: int | None) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (*parent.children(recursive=True), parent):
            with suppress(psutil.Error):
                process.kill()


def _serve(pipe: Connection, scratch: Path, in_background: bool) -> None:
    """The worker's own life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the lab, which ends its workers
    if in_background:
        with suppress(psutil.AccessDenied):  # its priority is lower already
            psutil.Process().nice(_BACKGROUND)
    bench, silence = Bench(scratch), os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(silence, stream.fileno())
    sys.stdout = sys.stderr = bench.printed
    threading.Thread(target=_end_with_the_lab, args=[scratch], daemon=True).start()
    while True:
        task, arguments, keywords = pipe.recv()
        try:
            pipe.send(task(bench, *arguments, **keywords))
        except InputError as error:
            pipe.send(error)
        except Exception as error:
            pipe.send(stopped(f"The run failed with {type(error).__name__}: {error}"))


def _end_with_the_lab(scratch: Path) -> None:
    if lab := multiprocessing.parent_process():
        lab.join()
        shutil.rmtree(scratch, ignore_errors=True)
        _kill_with_children(os.getpid())
