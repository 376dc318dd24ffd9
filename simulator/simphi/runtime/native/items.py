"""Turns the clauses of a C program's offload into the runtime's items, each time that it runs."""

from dataclasses import dataclass, field, replace

import numpy as np

from simphi.diagnostics import Position, ProgramError, Severity
from simphi.execute.memory.allocation import View
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.heap import Block, Heap, describe
from simphi.execute.program.protocol import ANY_SIDE, DEVICE_ONLY
from simphi.ir.constructs import Captured, ClauseMemory, Offload, Transfer
from simphi.ir.types import Type
from simphi.offload.clauses import Item, Section, pragma_defaults
from simphi.offload.table import Buffer, Placed
from simphi.runtime.native.card_image import CardImage
from simphi.runtime.native.device_memory import stand_in

_POINTER_BYTES = 8
_MOST_RUNS = 2**24  # separate pieces of a section


@dataclass(frozen=True)
class Variable:
    """Where a captured variable is on the host."""

    block: Block
    span: range

    @property
    def bytes(self) -> ByteSet:
        return ByteSet.of(self.span)

    @property
    def value(self) -> int:
        """The value of this variable, which must be a pointer."""
        return int(self.block.data[self.span.start : self.span.stop].view(np.int64)[0])


@dataclass(frozen=True)
class Mapped:
    """A variable whose data are in a buffer of the table."""

    section: Section
    origin: int  # the offset in the host's allocation that the variable stands for


@dataclass
class Clauses:
    """What a card is to get. Small variables go by value, and all else through its table."""

    offload: Offload
    values: list[int]
    heap: Heap
    image: CardImage
    position: Position
    items: list[Item] = field(default_factory=list)
    by_value: list[tuple[Transfer, Variable]] = field(default_factory=list)
    mapped: dict[Captured, Mapped] = field(default_factory=dict)
    raw: dict[Captured, int] = field(default_factory=dict)  # pointers that keep the host's value
    new_locals: list[Section] = field(default_factory=list)
    placed: list[Placed] = field(default_factory=list)  # once the runtime has the items
    rows: list[tuple[Variable, Mapped]] = field(default_factory=list)  # pointers under `extent`

    def read(self) -> None:
        for transfer in self.offload.transfers:
            variable = transfer.piece.variable
            if transfer.is_device_only:
                self._on_card_alone(transfer)
            if transfer.extent:
                self._rows(transfer, *(self.values[k] for k in transfer.extent))
            elif variable.kind == "pointer":
                self._pointer(transfer)
            elif variable.kind == "array" or transfer.into or self._is_mapped_scalar(transfer):
                self._add(transfer, *self._flags(transfer))
            else:
                self.by_value.append((transfer, self.variable(variable)))

    def variable(self, captured: Captured) -> Variable:
        address, size = self.values[captured.address], self.values[captured.size]
        block = self.heap.reach(address, size, 0, captured.name, self.position)
        return Variable(block, range(address - block.pointer, address - block.pointer + size))

    def buffer_of(self, section: Section) -> Buffer | None:
        """It may have left the table already, to be freed when this offload ends."""
        listed = (x.buffer for x in self.placed if x.item.on_card.meets(section))
        return next(listed, None) or self.image.card.table.overlapping(
            section.allocation, section.span
        )

    def _on_card_alone(self, transfer: Transfer) -> None:
        """`targetptr` sets the host's pointer where it allocates."""
        piece, values = (
            transfer.into if transfer.into and transfer.direction == "in" else transfer.piece,
            self.values,
        )
        if self._flags(transfer)[0] and piece.variable.kind == "pointer":
            count, stride = piece.dimensions[0]
            skipped = values[piece.start] - values[piece.origin]
            size = max(skipped + values[count] * values[stride], 0)
            block = stand_in(self.heap, piece.variable.name, size, self.position)
            values[piece.origin], values[piece.start] = block.pointer, block.pointer + skipped
            own = self.variable(piece.variable)
            own.block.data[own.span.start : own.span.stop].view(np.int64)[0] = block.pointer
            own.block.mark_set(own.span)

    def _rows(self, transfer: Transfer, skipped: int, size: int) -> None:
        """The array itself is only allocated. It gets the card's pointers to the rows."""
        alloc_if, free_if = self._flags(transfer)
        self._add(replace(transfer, direction="nocopy"), alloc_if, free_if)
        array, name = self._section(transfer.piece, is_read=True), transfer.piece.variable.name
        assert isinstance(array.allocation, Block)
        for place in array.span[::_POINTER_BYTES]:
            slot = Variable(array.allocation, range(place, place + _POINTER_BYTES))
            text = f"{name}[{(place - array.span.start) // _POINTER_BYTES}]"
            block = self.heap.reach(
                slot.value + skipped, size, 0, f"The extent of {text}", self.position
            )
            origin = slot.value - block.pointer
            row = Section.of(text, block, range(origin + skipped, origin + skipped + size))
            self.items.append(Item(row, transfer.direction, alloc_if, free_if))
            self.rows.append((slot, Mapped(row, origin)))

    def _is_mapped_scalar(self, transfer: Transfer) -> bool:
        own = self.variable(transfer.piece.variable)
        is_present = self.image.card.table.overlapping(own.block, own.span)
        return self.offload.openmp and bool(transfer.listed or is_present)

    def _flags(self, transfer: Transfer) -> tuple[bool, bool]:
        given = (transfer.alloc_if, transfer.free_if)
        return pragma_defaults(
            transfer.direction, *(None if k is None else bool(self.values[k]) for k in given)
        )

    def _pointer(self, transfer: Transfer) -> None:
        piece, flags = transfer.piece, self._flags(transfer)
        block = self.heap.at(self.values[piece.origin])
        if transfer.direction == "nocopy" and not any(flags) and not self.offload.openmp:
            if block and piece.variable.is_descriptor:  # it finds its buffer in any procedure
                self._look_up(piece, block)
            return
        if piece.variable.is_descriptor and not (self.values[piece.origin] or self.offload.openmp):
            return  # it is not allocated, so the card's stays as it is
        is_looked_up = self.offload.openmp and not (
            block and all(self.values[n] for n, _ in piece.dimensions)
        )
        if is_looked_up or (block and block.side == ANY_SIDE):
            self.raw[piece.variable] = self.values[piece.origin]
            if block and block.side != ANY_SIDE:
                self._look_up(piece, block)
        else:
            self._add(transfer, *flags)

    def _look_up(self, piece: ClauseMemory, block: Block) -> None:
        """The card's pointer is to lead into whichever buffer has the piece's start."""
        origin, start = (self.values[x] - block.pointer for x in (piece.origin, piece.start))
        section = Section.of(block.name, block, range(start, start))
        self.mapped[piece.variable] = Mapped(section, origin)

    def _add(self, transfer: Transfer, alloc_if: bool, free_if: bool) -> None:
        moves, goes_in = transfer.direction != "nocopy", transfer.direction == "in"
        data = self._section(transfer.piece, is_read=moves and not (transfer.into and not goes_in))
        into = self._section(transfer.into, is_read=not goes_in) if transfer.into else None
        piece = transfer.into if transfer.into and goes_in else transfer.piece
        align = None if transfer.align is None else self.values[transfer.align]
        item = Item(data, transfer.direction, alloc_if, free_if, into, None, align, transfer.rule)
        section, block = item.on_card, item.on_card.allocation
        assert isinstance(block, Block)
        origin = self.values[piece.origin] - block.pointer
        if not self.offload.openmp and piece.variable.kind != "pointer":
            item = self._on_own_copy(item, self.variable(piece.variable))
        elif transfer.alloc:
            item = replace(item, alloc=self._section(transfer.alloc, is_read=False).span)
        elif not self.offload.openmp and section.span:
            item = replace(item, alloc=range(min(origin, section.span.start), section.span.stop))
        elif not self.offload.openmp and alloc_if:
            message = (
                f"A buffer of no bytes is asked for {section.name}, which only early runtimes let "
                "pass. To reach a kept buffer with a length of 0, make alloc_if and free_if false."
            )
            self._say("warning", "empty-allocation", message)
            item = replace(item, direction="nocopy", alloc_if=False, free_if=False)
        elif block in self.image.linked and item.rule == "map":
            item = self._linked(item, block)
        self.items.append(item)
        self.mapped[piece.variable] = Mapped(section, origin)

    def _say(self, severity: Severity, id: str, message: str) -> None:
        self.image.memory.runtime.journal.say(severity, id, self.position, message)

    def _linked(self, item: Item, block: Block) -> Item:
        """Its copy on the card is always there, but is filled and returned as a mapped one is."""
        is_outermost = self.image.linked[block] == (not item.alloc_if)
        self.image.linked[block] = max(self.image.linked[block] + item.alloc_if - item.free_if, 0)
        return replace(item, rule="always") if is_outermost else item

    def _on_own_copy(self, item: Item, own: Variable) -> Item:
        """An array has one on the card for as long as it exists on the host."""
        table, whole = self.image.card.table, Section.of(own.block.name, own.block, own.span)
        is_new = not (
            table.overlapping(own.block, own.span) or any(whole.meets(s) for s in self.new_locals)
        )
        if is_new and own.block.kind == "global":
            self.image.keep(self.image.copy_of(own.block, own.span, self.position))
        elif is_new:
            self.new_locals.append(whole)
            return replace(item, alloc_if=True, free_if=False, alloc=own.span)
        return replace(item, alloc_if=False, free_if=False)

    def _section(self, piece: ClauseMemory, is_read: bool) -> Section:
        """`is_read`: its bytes move on the host, and do not merely name a buffer."""
        name, values, position = piece.variable.name, self.values, self.position
        found = self.heap.at(values[piece.origin])
        side = DEVICE_ONLY if found and found.side == DEVICE_ONLY else 0
        block = self.heap.reach(values[piece.origin], 0, side, f"The clause for {name}", position)
        shape = (*(values[count] for count, _ in piece.dimensions), values[piece.element])
        strides = (*(values[stride] for _, stride in piece.dimensions), 1)
        if min(shape) < 0:
            message = f"The length of {name} is negative: {min(shape):,} elements."
            raise ProgramError("negative-length", position, message)
        view = View(block, values[piece.start] - block.pointer, Type.U8, shape, strides)
        if piece.scalar is not None and view.span.stop > block.size:
            view = replace(view, shape=(shape[0] * values[piece.scalar],), strides=(1,))
            message = (
                f"The length given for {name} is more than its number of rows, "
                "so it is taken to count single elements."
            )
            self._say("note", "length-in-scalars", message)
        span = view.span
        if (
            span
            and (is_read or piece.variable.kind != "pointer")
            and not 0 <= span.start < span.stop <= block.size
        ):
            message = (
                f"Bytes {span.start:,} to {span.stop:,} of {name} are listed, but "
                f"{describe(block)} has {block.size:,}. A length counts elements, not bytes."
            )
            raise ProgramError("out-of-bounds", position, message)
        if span.stop - span.start > 2**40 or (max(shape) > _MOST_RUNS and strides[-2] != shape[-1]):
            raise ProgramError("too-much-data", position, f"This section of {name} is too large.")
        if block.kind == "heap" and " " in block.name:
            block.name = name
        return Section(name, block, span, view.bytes)
