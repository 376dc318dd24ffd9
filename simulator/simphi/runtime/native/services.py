"""Implements the library functions that ask the OpenMP and offload runtimes, by their C names."""

import struct
from collections.abc import Callable
from typing import Any

from simphi.execute.program.protocol import Word
from simphi.machine.placement import MAX_THREADS
from simphi.machine.schedule import Schedule
from simphi.runtime.native import clock
from simphi.runtime.native.caller import LibraryCaller as Caller
from simphi.runtime.native.offloads import Tag
from simphi.runtime.native.process_image import ProcessImage

_SCHEDULES = ("static", "dynamic", "guided")  # by omp_sched_t; auto is static


def _set_threads(image: ProcessImage, threads: int) -> None:
    image.wanted_threads = max(threads, 1)


def _target(caller: Caller, number: int) -> ProcessImage:
    return caller.run.image_of(caller.run.runtime.card(number, caller.position))


def _processors(image: ProcessImage) -> int:
    return image.teams.machine.cores * image.teams.machine.threads_per_core


def _signaled(caller: Caller, card: int, tag: int) -> bool:
    if caller.image.number:
        return True
    runtime = caller.run.runtime
    clock.settle(caller.thread, caller.position)
    is_over = runtime.signaled(
        Tag(tag, "given here"), runtime.card(card, caller.position), caller.position
    )
    caller.run.memory.update_watched()
    return is_over


def _report(caller: Caller, on: int) -> None:
    caller.run.runtime.report.enabled = bool(on)


def _set_device(caller: Caller, number: int) -> None:
    caller.run.default_device = number


def _default_device(caller: Caller) -> int:
    chosen = caller.run.default_device
    return caller.run.runtime.environment.default_device if chosen is None else chosen


def _is_nested(caller: Caller) -> bool:
    return bool(caller.thread.state[Word.IN_TEAM] and not caller.thread.state[Word.SHARING])


def _set_schedule(caller: Caller, kind: int, chunk: int) -> None:
    text = _SCHEDULES[(kind - 1) % len(_SCHEDULES)] + f",{chunk}" * (chunk > 0)
    caller.image.schedule = Schedule.parse(text, caller.position)


def _get_schedule(caller: Caller, kind: int, chunk: int) -> None:
    schedule = caller.image.schedule or caller.image.teams.default_schedule()
    caller.write(kind, struct.pack("<i", _SCHEDULES.index(schedule.kind) + 1))
    caller.write(chunk, struct.pack("<i", schedule.chunk or 0))


SERVICES: dict[str, Callable[..., Any]] = {
    "omp_set_num_threads": lambda caller, threads: _set_threads(caller.image, threads),
    "omp_get_max_threads": lambda caller: caller.image.default_threads,
    "__cilkrts_get_nworkers": lambda caller: caller.image.default_threads,
    "omp_get_num_procs": lambda caller: _processors(caller.image) - caller.image.reserved,
    "omp_in_parallel": lambda caller: caller.thread.state[Word.THREADS] > 1,
    "omp_get_level": lambda caller: bool(caller.thread.state[Word.IN_TEAM]) + _is_nested(caller),
    "omp_get_active_level": lambda caller: bool(caller.thread.state[Word.IN_TEAM]),
    "omp_get_thread_limit": lambda caller: MAX_THREADS,
    "omp_get_initial_device": lambda caller: len(caller.run.runtime.cards),
    "omp_set_schedule": _set_schedule,
    "omp_get_schedule": _get_schedule,
    "omp_get_num_devices": lambda caller: len(caller.run.runtime.cards),
    "omp_is_initial_device": lambda caller: not caller.image.number,
    "omp_get_default_device": _default_device,
    "omp_set_default_device": _set_device,
    "omp_set_num_threads_target": lambda caller, _, n, threads: _set_threads(
        _target(caller, n), threads
    ),
    "omp_get_max_threads_target": lambda caller, _, n: _target(caller, n).default_threads,
    "omp_get_num_procs_target": lambda caller, _, n: (
        _processors(image := _target(caller, n)) - image.reserved
    ),
    "_Offload_number_of_devices": lambda caller: len(caller.run.runtime.cards),
    "_Offload_get_device_number": lambda caller: caller.image.number - 1,
    "_Offload_signaled": _signaled,
    "_Offload_report": _report,
    "_Offload_shared_malloc": lambda caller, size: caller.allocate(size, is_shared=True),
    "_Offload_shared_aligned_malloc": lambda caller, size, _: caller.allocate(size, is_shared=True),
}
