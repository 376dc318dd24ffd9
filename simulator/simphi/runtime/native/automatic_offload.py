"""Serves MKL's `mkl_mic_*` calls, and decides which products go to the cards.

The offloads themselves are pragmas in the library's own C, in `libc/source/mkl/offloaded.c`.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from simphi.execute.program.protocol import Word
from simphi.libc.work_division import AUTOMATIC, HOST, WorkDivision, is_share, whole_rows
from simphi.offload.tape import notice
from simphi.runtime.native import clock
from simphi.runtime.native.caller import LibraryCaller as Caller

_TARGET_HOST, _TARGET_MIC = 1, 2
_FAILED = -1


@dataclass
class _State:
    """The settings, and the product that is under way."""

    division: WorkDivision | None = None  # until the environment has been read
    is_enabled: bool = False
    reports: bool = True
    rows: list[int] = field(default_factory=list)  # of each card
    all_rows: int = 0
    began: float = 0


def _state(caller: Caller) -> _State:
    state, runtime = caller.state(_State), caller.run.runtime
    if state.division is None:
        state.division = WorkDivision(len(runtime.cards))
        state.is_enabled = runtime.environment.enables_automatic_offload
        if ignored := " ".join(state.division.read(runtime.environment.variables)):
            caller.say("warning", "setting-ignored", ignored)
    return state


def _division(caller: Caller) -> WorkDivision:
    division = _state(caller).division
    assert division
    return division


def _cards(caller: Caller) -> int:
    """A card has none of its own."""
    return 0 if caller.image.number else len(caller.run.runtime.cards)


def _enable(caller: Caller, is_on: bool) -> int:
    if not caller.image.number:
        _state(caller).is_enabled = is_on
    if is_on and not _cards(caller):
        caller.say("warning", "not-offloaded", "There is no card here for MKL to offload to.")
        return _FAILED
    return 0


def _side(caller: Caller, type: int, number: int) -> int | None:
    return HOST if type == _TARGET_HOST else None if number < 0 else number % _cards(caller)


def _set_division(caller: Caller, type: int, number: int, share: float) -> int:
    if type not in (_TARGET_HOST, _TARGET_MIC) or not is_share(share):
        message = (
            "A work division is for MKL_TARGET_HOST or MKL_TARGET_MIC, and is from 0 to 1 or "
            "MKL_MIC_AUTO_WORKDIVISION. This call changes nothing."
        )
        caller.say("error", "bad-argument", message)
        return _FAILED
    if not _cards(caller):
        return _FAILED
    _division(caller).ask(_side(caller, type, number), share)
    return 0


def _get_division(caller: Caller, type: int, number: int, pointer: int) -> int:
    if type not in (_TARGET_HOST, _TARGET_MIC) or not _cards(caller):
        return _FAILED
    side, asked = _side(caller, type, number), _division(caller).asked
    shares = [asked.get(x, AUTOMATIC) for x in (range(_cards(caller)) if side is None else [side])]
    caller.write(pointer, struct.pack("d", AUTOMATIC if AUTOMATIC in shares else sum(shares)))
    return 0


def _set_report(caller: Caller, is_on: int) -> int:
    state = _state(caller)
    was_on, state.reports = state.reports, bool(is_on)
    return was_on


def _is_large(caller: Caller, side: int, depth: int) -> bool:
    """Whether MKL would offload it."""
    if not (_cards(caller) and _state(caller).is_enabled):
        return False
    costs = caller.run.runtime.cards[0].costs
    return side > costs.automatic_side and depth > costs.automatic_depth


def _stays_on_host(caller: Caller, size: int) -> None:
    if _is_large(caller, size, size):
        message = "MKL might offload this routine too, but simphi offloads only gemm by itself."
        caller.say("warning", "not-offloaded", message)


def _divide(caller: Caller, size: int, m: int, n: int, k: int) -> bool:
    """Whether any card gets rows of this product, whose elements have `size` bytes."""
    thread, runtime = caller.thread, caller.run.runtime
    if not _is_large(caller, min(m, n), k):
        if _cards(caller) and _state(caller).is_enabled:
            costs = runtime.cards[0].costs
            message = (
                f"This product stays on the host. MKL offloads it if m and n are above "
                f"{costs.automatic_side}, and k is above {costs.automatic_depth}."
            )
            caller.say("note", "ran-on-host", message)
        return False
    if thread.team or thread.alone or thread.core or thread.state[Word.TASK_DEPTH]:
        message = "In parallel code, simphi leaves a product on the host, though MKL might not."
        caller.say("warning", "not-offloaded", message)
        return False
    notice(runtime.env)  # the shares depend on the clocks
    machines = (processor.machine for processor in runtime.processors)
    peaks = {side: x.cores * x.clock * x.peak(size) for side, x in enumerate(machines, HOST)}
    state, shares = _state(caller), _division(caller).shares(peaks)
    state.rows, state.all_rows = whole_rows([shares[x.number] for x in runtime.cards], m), m
    clock.settle(thread, caller.position)
    state.began = runtime.env.now
    return any(state.rows)


def _reach(caller: Caller, pointer: int, size: int) -> None:
    """Blames a bad matrix on the call, before a clause of the library's meets it."""
    caller.run.heap.reach(pointer, size, 0, "This call", caller.position)


def _card_is_full(caller: Caller, card: int) -> None:
    _state(caller).rows[card] = 0
    message = (
        f"Card {card} has no room for its part of this product, so the host does that too. MKL "
        "would have sent it in pieces, and been faster."
    )
    caller.say("warning", "not-offloaded", message)


def _report(caller: Caller, size: int) -> None:
    state, runtime = _state(caller), caller.run.runtime
    clock.settle(caller.thread, caller.position)
    shares = [x / state.all_rows for x in (state.all_rows - sum(state.rows), *state.rows)]
    routine = "SGEMM" if size == 4 else "DGEMM"
    runtime.report.of_library(routine, shares, runtime.env.now - state.began, state.reports)


SERVICES: dict[str, Callable[..., Any]] = {
    "mkl_mic_enable": lambda caller: _enable(caller, True),
    "mkl_mic_disable": lambda caller: _enable(caller, False),
    "mkl_mic_get_device_count": _cards,
    "mkl_mic_set_workdivision": _set_division,
    "mkl_mic_get_workdivision": _get_division,
    "mkl_mic_set_offload_report": _set_report,
    "__divide_product": _divide,
    "__rows_of_card": lambda caller, card: _state(caller).rows[card],
    "__reach": _reach,
    "__card_is_full": _card_is_full,
    "__report_product": _report,
    "__stays_on_host": _stays_on_host,
}
