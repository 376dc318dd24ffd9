"""Runs a sweep's points: in this process, in local processes, or on a Dask cluster.

Points go out in batches, a few ahead for each worker, and are collected in their order. So the
output is the same wherever they ran, and a stopped sweep has no gaps.
"""

import itertools
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

from simphi.diagnostics import InputError, Position, refusal
from simphi.runs.garbage import collect_seldom
from simphi.sweeps.bundle import Bundle, Unpacked
from simphi.sweeps.grid import Choice, values_of
from simphi.sweeps.points import Point, point_from, point_text
from simphi.sweeps.study import Study

MAX_JOBS = 256
_BATCHES_A_WORKER = 16
_LARGEST_BATCH = 48
_AHEAD = 4  # batches for each worker
_PATIENCE = 20  # seconds, for a scheduler, for its first worker, and for a new one if all are lost
_LOOK_EVERY = 1  # seconds of waiting, after which the cluster is asked whether it has workers


class _Workers(NamedTuple):
    """How many batches can run at once, how to start one, and how to wait for its points' texts."""

    number: int
    submit: Callable[[list[Choice]], Any]
    awaited: Callable[[Any], list[str]]


@dataclass(frozen=True)
class Route:
    """Where points are run: in `jobs` local processes, or on the cluster of a `scheduler`."""

    jobs: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if type(self.jobs) is not int or not 1 <= self.jobs <= MAX_JOBS:
            raise refusal("bad-option", Position("--jobs"), f"Give a number from 1 to {MAX_JOBS}.")
        if self.jobs > 1 and self.scheduler:
            raise refusal("bad-option", Position("--jobs"), "It does not go with --scheduler.")

    def points(self, study: Study, start: int = 0) -> Generator[Point, None, None]:
        """Yields the study's points in their order, from number `start` on."""
        choices, count = islice(study.grid, start, None), study.grid.count() - start
        if not count or (self.jobs == 1 and not self.scheduler):
            yield from study.points(choices)
            return
        bundle, jobs = Bundle.of(study), min(self.jobs, count)
        started = _cluster(bundle, self.scheduler) if self.scheduler else _processes(bundle, jobs)
        with started as workers:
            try:
                yield from _in_order(workers, choices, count)
            except InputError:
                raise
            except Exception as error:  # whatever a worker, or the way to it, can raise
                message = f"A worker failed: {type(error).__name__}: {error}"
                option = "--scheduler" if self.scheduler else "--jobs"
                raise refusal("worker-failed", Position(option), message) from None


def _in_order(workers: _Workers, choices: Iterator[Choice], count: int) -> Iterator[Point]:
    size = min(max(count // (workers.number * _BATCHES_A_WORKER), 1), _LARGEST_BATCH)
    sent = ((x, workers.submit(x)) for x in iter(lambda: list(islice(choices, size)), []))
    pending = deque(islice(sent, _AHEAD * workers.number))
    while pending:
        batch, future = pending.popleft()
        yield from map(point_from, workers.awaited(future), map(values_of, batch))
        pending.extend(islice(sent, 1))


@contextmanager
def _processes(bundle: Bundle, jobs: int) -> Iterator[_Workers]:
    others, token = set(multiprocessing.active_children()), uuid4().hex
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, context, _follow_parent) as pool:
        try:
            yield _Workers(
                jobs, lambda x: pool.submit(_work, bundle, token, x, False), Future.result
            )
        finally:
            for child in set(multiprocessing.active_children()) - others:
                child.terminate()


def _follow_parent() -> None:
    """Makes a worker leave Ctrl-C to its parent, and end when the parent does."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(bundle: Bundle, address: str) -> Iterator[_Workers]:
    position, token = Position("--scheduler"), uuid4().hex
    if sys.platform == "win32":  # a bundle's paths are unpacked as those of POSIX
        raise refusal("no-cluster", position, "It needs Linux, macOS or WSL. Use --jobs here.")
    with ExitStack() as stack:
        try:
            from distributed import Client

            log = logging.getLogger("distributed.client")  # a lost scheduler would be a traceback
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
            client = stack.enter_context(Client(address, timeout=_PATIENCE, set_as_default=False))
            client.wait_for_workers(1, _PATIENCE)
            threads = sum(client.nthreads().values())
        except ImportError:
            message = "This needs Dask: pip install 'simphi[cluster]'."
            raise refusal("no-cluster", position, message) from None
        except (OSError, ValueError) as error:
            message = f"No worker answers at {address}: {error}. Start one with `dask worker`."
            raise refusal("no-cluster", position, message) from None
        sent = client.submit(_same, bundle, pure=False)  # as a task, it survives its worker
        priorities = itertools.count(0, -1)  # the rows are wanted in their order

        def submit(batch: list[Choice]) -> Any:
            task = _work_remotely, sent, token, _Opaque(batch)
            return client.submit(*task, pure=False, priority=next(priorities))

        yield _Workers(max(threads, 1), submit, partial(_awaited_remotely, client))


def _awaited_remotely(client: Any, future: Any) -> list[str]:
    """Dask itself would wait for ever for a new worker, once the last has gone."""
    while True:
        try:
            return list(future.result(_PATIENCE if future.done() else _LOOK_EVERY))
        except TimeoutError:
            if future.status == "error":  # the batch's own, not the wait's
                return list(future.result())
        try:
            client.wait_for_workers(1, _PATIENCE)
        except TimeoutError:
            message = (
                f"The cluster has lost its last worker, and none has come in {_PATIENCE} s. "
                "The finished rows of a --csv FILE are kept, and --resume continues it."
            )
            raise refusal("worker-failed", Position("--scheduler"), message) from None


@dataclass
class _Opaque:
    """Keeps Dask from looking for its own keys and tasks among the user's values."""

    batch: list[Choice]


def _same(bundle: Bundle) -> Bundle:
    return bundle


def _work_remotely(bundle: Bundle, token: str, points: _Opaque) -> list[str]:
    if (own := version("simphi")) != bundle.version:
        raise RuntimeError(f"it has simphi {own}, and this computer {bundle.version}.")
    return _work(bundle, token, points.batch, True)


_turn = threading.Lock()  # the current folder and Python's modules belong to the whole process
_latest: dict[str, tuple[Study, TemporaryDirectory[str] | None, Unpacked | None]] = {}


def _work(bundle: Bundle, token: str, batch: list[Choice], is_remote: bool) -> list[str]:
    """Runs a batch in a worker, which keeps what it compiled for the sweep that `token` names."""
    with _turn:
        if token not in _latest:
            _latest.clear()
            folder = TemporaryDirectory(prefix="simphi-") if is_remote else None
            copy = Unpacked(bundle, os.path.realpath(folder.name)) if folder else None
            _latest[token] = bundle.study(), folder, copy
        study, _, copy = _latest[token]
        if copy is None:
            return list(map(point_text, study.points(batch)))
        with chdir(copy.cwd):
            return [copy.as_sent(point_text(point)) for point in study.points(batch, copy.moved)]
