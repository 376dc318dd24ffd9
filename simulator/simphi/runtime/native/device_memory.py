"""Memory that a program allocates on a card alone, with `omp_target_alloc` or `targetptr`.

The host gets a pointer into a stand-in block that it cannot use. The card's table has the buffer
under that block, so clauses and copies find it as they find any other.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.program.heap import Block, Heap
from simphi.execute.program.protocol import DEVICE_ONLY
from simphi.offload.card import Card
from simphi.offload.clauses import Item, Section
from simphi.offload.operation import Request, Status
from simphi.offload.table import Buffer
from simphi.runtime.native import clock
from simphi.runtime.native.caller import LibraryCaller as Caller

_FAILED = -1


def stand_in(heap: Heap, name: str, size: int, position: Position) -> Block:
    return heap.enter(Block(name, size, kind="buffer"), DEVICE_ONLY, position)


def _card(caller: Caller, device: int) -> Card | None:
    """The card with this device number, or None for the host."""
    cards = caller.run.runtime.cards
    return cards[device] if 0 <= device < len(cards) and not caller.image.number else None


def _section(caller: Caller, pointer: int, size: int) -> Section:
    heap = caller.run.heap
    side = block.side if (block := heap.at(pointer)) else 0
    block = heap.reach(pointer, size, min(side, 0), "This call", caller.position)
    return Section.of(block.name, block, range(start := pointer - block.pointer, start + size))


def _perform(caller: Caller, card: Card, item: Item) -> bool:
    caller.run.charge(budget.OFFLOAD_OPERATIONS, caller.position)
    clock.settle(caller.thread, caller.position)
    caller.run.image_of(card)
    caller.run.runtime.journal.speaks_openmp, status = True, Status()
    caller.run.runtime.offload(Request(caller.position, [item], None, card.number, status=status))
    caller.run.memory.update_watched()
    return status.result == "OFFLOAD_SUCCESS"


def _allocate(caller: Caller, size: int, device: int) -> int:
    if not (card := _card(caller, device)):
        return caller.allocate(size)
    if not 0 < size <= card.table.capacity:
        return 0
    name = f"the device memory from line {caller.position.line}"
    block = stand_in(caller.run.heap, name, size, caller.position)
    item = Item(_section(caller, block.pointer, size), "nocopy", True, False)
    return block.pointer * _perform(caller, card, item)


def _free(caller: Caller, pointer: int, device: int) -> None:
    card = _card(caller, device)
    if pointer and not card:
        caller.release(pointer)
    elif pointer and card:
        whole = _section(caller, pointer, 0)
        block = whole.allocation
        assert isinstance(block, Block)
        if block.side != DEVICE_ONLY or whole.span.start:
            message = "This frees a pointer that omp_target_alloc() has not returned."
            raise ProgramError("bad-free", caller.position, message)
        _perform(caller, card, Item(whole, "nocopy", False, True))
        block.freed_at = caller.position
        block.release()


def _copy(
    caller: Caller, target: int, source: int, size: int, to: int, start: int, *devices: int
) -> int:
    """From one card to another, or within one, the bytes go through the host."""
    receiver, sender = (_card(caller, device) for device in devices)
    target, source = target + to, source + start
    if receiver and sender:
        through = caller.allocate(size)
        _copy(caller, through, source, size, 0, 0, _FAILED, devices[1])
        _copy(caller, target, through, size, 0, 0, devices[0], _FAILED)
        caller.release(through)
    elif card := receiver or sender:
        data, into = _section(caller, source, size), _section(caller, target, size)
        _perform(caller, card, Item(data, "in" if receiver else "out", False, False, into))
    else:
        caller.write(target, caller.read(source, size))
    return 0


def _buffer(caller: Caller, pointer: int, device: int) -> Buffer | None:
    card, block = _card(caller, device), caller.run.heap.at(pointer)
    if not (card and block):
        return None
    start = pointer - block.pointer
    return caller.run.image_of(card).card.table.overlapping(block, range(start, start))


def _associate(caller: Caller, host: int, own: int, size: int, offset: int, device: int) -> int:
    """It fails, as it may, unless the host's bytes are to stand for the start of the memory."""
    card, buffer = _card(caller, device), _buffer(caller, own, device)
    is_start = buffer and _section(caller, own + offset, 0).span.start == buffer.span.start
    if not (card and buffer and is_start and size <= len(buffer.span)) or _buffer(
        caller, host, device
    ):
        return _FAILED
    section = _section(caller, host, size)
    card.table.used -= buffer.footprint
    card.table.add(replace(buffer, host=section, span=section.span, lasting=True))
    return 0


def _disassociate(caller: Caller, host: int, device: int) -> int:
    card, buffer = _card(caller, device), _buffer(caller, host, device)
    if not (card and buffer and buffer.lasting):
        return _FAILED
    card.table.drop(buffer)
    card.table.used += buffer.footprint
    return 0


SERVICES: dict[str, Callable[..., Any]] = {
    "omp_target_alloc": _allocate,
    "omp_target_free": _free,
    "omp_target_memcpy": _copy,
    "omp_target_associate_ptr": _associate,
    "omp_target_disassociate_ptr": _disassociate,
    "omp_target_is_present": lambda caller, pointer, device: (
        not _card(caller, device) or bool(_buffer(caller, pointer, device))
    ),
}
