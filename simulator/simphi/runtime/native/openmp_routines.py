"""Implements OpenMP's routines, by their C names, and those that its constructs are made of."""

import struct
from collections.abc import Callable
from typing import Any

from simphi.execute.program.protocol import Word
from simphi.machine.affinity import OMP_TYPES
from simphi.machine.placement import Placement
from simphi.machine.schedule import Schedule
from simphi.machine.topology import os_processors
from simphi.runtime.native import waiting
from simphi.runtime.native.caller import LibraryCaller as Caller
from simphi.runtime.native.controls import Controls, is_on

_SCHEDULES = ("static", "dynamic", "guided")  # by omp_sched_t; auto is static
_POLICIES = {"none": 0, "master": 2, "primary": 2, "close": 3, "spread": 4}  # as omp_proc_bind_t
_BOUND = 1


def _levels(caller: Caller) -> list[tuple[int, int]]:
    """Its number in each team, and the team's size, from level 0 on."""
    thread, state = caller.thread, caller.thread.state
    own = [(state[Word.THREAD], thread.alone.size)] if thread.alone else thread.controls.levels
    return [(0, 1), *own, *[(0, 1)] * state[Word.ALONE]]


def _at_level(caller: Caller, level: int) -> tuple[int, int]:
    return levels[level] if 0 <= level < len(levels := _levels(caller)) else (-1, -1)


def _active_level(caller: Caller) -> int:
    return sum(size > 1 for _, size in _levels(caller))


def schedule_of(caller: Caller, kind: int, chunk: int) -> Schedule:
    text = _SCHEDULES[(kind % 2**31 - 1) % len(_SCHEDULES)] + f",{chunk}" * (chunk > 0)
    return Schedule.parse(text, caller.position)


def tell_schedule(caller: Caller, controls: Controls, kind: int, chunk: int) -> None:
    schedule = controls.schedule or caller.image.teams.default_schedule()
    caller.write(kind, struct.pack("<i", _SCHEDULES.index(schedule.kind) + 1))
    caller.write(chunk, struct.pack("<i", schedule.chunk or int(not schedule.is_static)))


def _limit_threads(caller: Caller, limit: int) -> int:
    """Sets the limit of a `thread_limit` clause, and returns the limit to go back to."""
    old = caller.thread.controls.thread_limit
    caller.thread.set_controls(thread_limit=limit)
    return old


def _placement(caller: Caller) -> Placement:
    return caller.image.teams.placement(caller.thread.team_size)


def _place_number(caller: Caller) -> int:
    placement = _placement(caller)
    own = placement.bound[caller.thread.seat % len(placement.bound)]
    return placement.places.index(own) if own in placement.places else -1


def _processors_of(caller: Caller, number: int) -> list[int]:
    places, numbers = _placement(caller).places, os_processors(caller.image.teams.machine)
    own = places[number] if 0 <= number < len(places) else ()
    return [processor for processor, thread in enumerate(numbers) if thread in own]


def _write(caller: Caller, target: int, numbers: range | list[int]) -> None:
    caller.write(target, struct.pack(f"<{len(numbers)}i", *numbers))


def _partition(caller: Caller) -> range:
    """`spread` gives each thread the places up to the next one's."""
    placement, own = _placement(caller), _place_number(caller)
    if placement.affinity != "spread" or not caller.thread.team_size or own < 0:
        return range(len(placement.places))
    later = (k for k, place in enumerate(placement.places) if k > own and place in placement.bound)
    return range(own, next(later, len(placement.places)))


def _policy(caller: Caller) -> int:
    type = _placement(caller).affinity
    return _POLICIES[type] if type in (*OMP_TYPES, "none") else _BOUND


def _cancel(caller: Caller) -> None:
    if is_on(caller.variables, "OMP_CANCELLATION"):
        raise caller.unsupported("`omp cancel` is supported only while OMP_CANCELLATION is off.")


def _broadcast(caller: Caller, place: int, pointer: int) -> int:
    """For `copyprivate`: one thread gives a pointer, and the others ask for it with null."""
    team = caller.thread.team if caller.thread.state[Word.SHARING] else None
    if team and pointer:
        team.broadcasts[place] = pointer
    return team.broadcasts[place] if team else pointer


def _set_defaults(caller: Caller, text: int) -> None:
    message = "kmp_set_defaults has no effect here. Put the setting under the scenario's `env`."
    caller.say("warning", "setting-ignored", message)


ROUTINES: dict[str, Callable[..., Any]] = {
    "omp_set_num_threads": lambda caller, n: caller.thread.set_controls(threads=max(n, 1)),
    "omp_get_max_threads": lambda caller: caller.image.default_threads(caller.thread.controls),
    "__cilkrts_get_nworkers": lambda caller: caller.image.default_threads(caller.thread.controls),
    "omp_get_num_procs": lambda caller: caller.image.processors,
    "omp_in_parallel": lambda caller: _active_level(caller) > 0,
    "omp_in_final": lambda caller: caller.thread.state[Word.FINAL],
    "omp_get_level": lambda caller: len(_levels(caller)) - 1,
    "omp_get_active_level": _active_level,
    "omp_get_ancestor_thread_num": lambda caller, level: _at_level(caller, level)[0],
    "omp_get_team_size": lambda caller, level: _at_level(caller, level)[1],
    "omp_set_dynamic": lambda caller, on: caller.thread.set_controls(is_dynamic=bool(on)),
    "omp_get_dynamic": lambda caller: caller.thread.controls.is_dynamic,
    "omp_set_nested": lambda caller, on: caller.thread.set_controls(nests=bool(on)),
    "omp_get_nested": lambda caller: caller.thread.controls.nests,
    "omp_set_max_active_levels": lambda caller, n: caller.thread.set_controls(
        most_active_levels=max(n, 0)
    ),
    "omp_get_max_active_levels": lambda caller: caller.thread.controls.most_active_levels,
    "omp_get_thread_limit": lambda caller: caller.thread.controls.thread_limit,
    "omp_get_cancellation": lambda caller: is_on(caller.variables, "OMP_CANCELLATION"),
    "omp_set_schedule": lambda caller, *given: caller.thread.set_controls(
        schedule=schedule_of(caller, *given)
    ),
    "omp_get_schedule": lambda caller, *to: tell_schedule(caller, caller.thread.controls, *to),
    "omp_get_proc_bind": _policy,
    "omp_get_num_places": lambda caller: len(_placement(caller).places),
    "omp_get_place_num": _place_number,
    "omp_get_place_num_procs": lambda caller, n: len(_processors_of(caller, n)),
    "omp_get_place_proc_ids": lambda caller, n, to: _write(caller, to, _processors_of(caller, n)),
    "omp_get_partition_num_places": lambda caller: len(_partition(caller)),
    "omp_get_partition_place_nums": lambda caller, to: _write(caller, to, _partition(caller)),
    "kmp_set_stacksize_s": lambda caller, size: caller.image.set_stack(size),
    "kmp_get_stacksize_s": lambda caller: caller.image.stack_bytes(in_team=True),
    "kmp_set_defaults": _set_defaults,
    "__limit_threads": _limit_threads,
    "__cancel": _cancel,
    "__broadcast": _broadcast,
    "__next_iteration": lambda caller, number: waiting.next_iteration(caller.thread, number),
    "__enter_ordered": lambda caller: waiting.enter_ordered(caller.thread, caller.position),
    "__leave_ordered": lambda caller: waiting.leave_ordered(caller.thread),
    "__source": lambda caller, key: waiting.source(caller.thread, key),
    "__sink": lambda caller, k, key: waiting.sink(caller.thread, k, key, caller.position),
    "__depend": lambda caller, at, out: waiting.depend(caller.thread, at, out, caller.position),
    "__depended": lambda caller, *own: waiting.depended(caller.thread, *own),
}
