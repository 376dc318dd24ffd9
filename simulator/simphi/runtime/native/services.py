"""Implements the library functions that ask the offload runtime, and lists all its services."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simphi.runtime.native import automatic_offload, clock, device_memory, posix, supplied_values
from simphi.runtime.native.caller import LibraryCaller as Caller
from simphi.runtime.native.offloads import Tag
from simphi.runtime.native.openmp_routines import ROUTINES, schedule_of, tell_schedule
from simphi.runtime.native.process_image import ProcessImage

_ON_HOST = 1  # TARGET_HOST


def _target(caller: Caller, type: int, number: int) -> ProcessImage:
    if type == _ON_HOST or caller.image.number:
        return caller.image
    return caller.run.image_of(caller.run.runtime.card(number, caller.position))


def _set_on(caller: Caller, type: int, number: int, **changes: Any) -> None:
    if (image := _target(caller, type, number)) is caller.image:
        caller.thread.set_controls(**changes)
    else:
        image.controls = replace(image.controls, **changes)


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


def _default_device(caller: Caller) -> int:
    chosen = caller.thread.controls.device
    return caller.run.runtime.environment.default_device if chosen is None else chosen


def _max_threads(image: ProcessImage) -> int:
    return image.default_threads(image.controls)


def _physical_number(caller: Caller) -> int:
    return caller.run.runtime.physical[caller.image.number - 1] if caller.image.number else -1


SERVICES: dict[str, Callable[..., Any]] = {
    **ROUTINES,
    **posix.SERVICES,
    **device_memory.SERVICES,
    **supplied_values.SERVICES,
    **automatic_offload.SERVICES,
    "omp_get_initial_device": lambda caller: len(caller.run.runtime.cards),
    "omp_get_num_devices": lambda caller: len(caller.run.runtime.cards),
    "omp_set_schedule_target": lambda caller, t, k, kind, chunk: _set_on(
        caller, t, k, schedule=schedule_of(caller, kind, chunk)
    ),
    "omp_get_schedule_target": lambda caller, t, k, kind, chunk: tell_schedule(
        caller, _target(caller, t, k).controls, kind, chunk
    ),
    "kmp_set_stacksize_s_target": lambda caller, t, k, size: _target(caller, t, k).set_stack(size),
    "kmp_get_stacksize_s_target": lambda *given: _target(*given).stack_bytes(in_team=True),
    "omp_get_default_device": _default_device,
    "omp_set_default_device": lambda caller, number: caller.thread.set_controls(device=number),
    "omp_set_num_threads_target": lambda caller, t, k, n: _set_on(caller, t, k, threads=max(n, 1)),
    "omp_set_dynamic_target": lambda caller, t, k, on: _set_on(caller, t, k, is_dynamic=bool(on)),
    "omp_set_nested_target": lambda caller, t, k, on: _set_on(caller, t, k, nests=bool(on)),
    "omp_get_max_threads_target": lambda *given: _max_threads(_target(*given)),
    "omp_get_num_procs_target": lambda *given: _target(*given).processors,
    "omp_get_dynamic_target": lambda *given: _target(*given).controls.is_dynamic,
    "omp_get_nested_target": lambda *given: _target(*given).controls.nests,
    "_Offload_get_physical_device_number": _physical_number,
    "_Offload_number_of_devices": lambda caller: len(caller.run.runtime.cards),
    "_Offload_get_device_number": lambda caller: caller.image.number - 1,
    "_Offload_signaled": _signaled,
    "_Offload_report": _report,
    "_Offload_shared_malloc": lambda caller, size: caller.allocate(size, is_shared=True),
    "_Offload_shared_aligned_malloc": lambda caller, size, _: caller.allocate(size, is_shared=True),
}
