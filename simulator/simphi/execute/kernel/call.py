"""Drives one call of a kernel's compiled code: its memory, its requests and its faults.

The call sets up the arrays that `codegen.protocol` describes and runs the code. The code calls back
to be told which iterations of a region to run, and for more fuel. ctypes swallows an exception in a
callback, so one is stored there and raised once the code has returned.
"""

from collections.abc import Collection, Generator, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simphi import effort
from simphi.diagnostics import ProgramError, refusal
from simphi.execute import budget
from simphi.execute.codegen import twister
from simphi.execute.codegen.protocol import FUEL_REFILL, Entry, HookEvent, KernelPart, StateWord
from simphi.execute.faults import fault
from simphi.execute.kernel.compiled_code import Hook, KernelCode
from simphi.execute.memory.allocation import (
    OFFSET_BITS,
    Allocation,
    Argument,
    Arguments,
    View,
    Window,
    allocations,
    new_block,
    start_of,
)
from simphi.execute.memory.binding import parameter_values
from simphi.execute.memory.described_arrays import LARGEST_ARRAY
from simphi.frontend.signature import SEED
from simphi.ir.nodes import Const, Pair, Value, Var, While
from simphi.ir.outline import AnyLoop
from simphi.ir.types import remade
from simphi.units import format_bytes


class Batch(NamedTuple):
    """A number of consecutive chunks of `size` iterations each, from iteration `first` on."""

    first: int
    size: int
    chunks: int
    row: int = 0  # the address of the first chunk's counters


_NO_MORE = Batch(0, 0, 0)


class KernelCall:
    """One call of a kernel. Subclasses say, in `batches`, which iterations of a region run."""

    limit = budget.COUNT_OPERATIONS

    def __init__(self, program: KernelCode, arguments: Arguments) -> None:
        self.program, self.plan = program, program.plan
        self.made = {new_block(made): made for made in self.plan.kernel.made}
        self.allocations = [*allocations(arguments), *self.made]
        self.operations = 0  # spent so far
        self.state = np.zeros(len(StateWord), np.int64)
        self.table = np.zeros((len(self.allocations) + 1, len(Entry)), np.int64)
        self.findings = np.zeros((len(program.guards), 3), np.int64)
        self._frame = np.zeros((len(program.slots), 8), np.uint8)
        self._state = self.state.data  # far quicker than NumPy for single words
        self._addresses = [array.ctypes.data for array in (self.state, self._frame, self.table)]
        self._is_mapped_whole = False
        self._loops = list(self.plan.outline.body)
        self._error: BaseException | None = None
        self._begun = np.zeros(len(self._loops), np.int64)
        self.state[StateWord.FINDINGS] = self.findings.ctypes.data
        self.state[StateWord.BEGUN] = self._begun.ctypes.data
        self._needed: Collection[str] | None = None
        values = parameter_values(self.plan.kernel, arguments)
        for variable, value in values.items():
            self._frame[program.slots[variable]].view(variable.type.dtype)[0] = value
        if SEED in values:
            self._generators = twister.generators(int(values[SEED]))
            self.state[StateWord.GENERATORS] = self._generators.ctypes.data

    def batches(self, region: AnyLoop, trips: int) -> Iterator[Batch]:
        """The chunks to run of a region that starts. Each has run before the next is asked for."""
        raise NotImplementedError

    def make_room(self) -> None:
        """Empties the buffer of pointers. Only code that traces its addresses asks for this."""
        raise NotImplementedError

    def grow(self, pointer: int, size: int) -> Allocation:
        """Makes room in a block that holds no array now."""
        block, at = self.allocation_at(pointer), self.plan.kernel.position
        if not 0 <= size <= LARGEST_ARRAY:
            message = f"This kernel makes an array of more than {format_bytes(LARGEST_ARRAY)}."
            raise refusal("too-much-data", at, message)
        if size > block.size:
            block.resize(size)
            if (
                held := sum(x.size for x in self.made if self._is_needed(x))
            ) > budget.STEERING_BYTES:
                message = (
                    f"This needs the values of {format_bytes(held)} of new arrays, and only "
                    f"{format_bytes(budget.STEERING_BYTES)} may be allocated. Make it smaller."
                )
                raise refusal("too-much-data", at, message)
            self._map_one(block, None)
        return block

    def _is_needed(self, allocation: Allocation) -> bool:
        return self._needed is None or allocation.name in self._needed

    def row(self, allocation: Allocation) -> NDArray[np.int64]:
        found: NDArray[np.int64] = self.table[self.allocations.index(allocation) + 1]
        return found

    def start_of(self, allocation: Allocation) -> int:
        return start_of(allocation, self.allocations)

    def allocation_at(self, pointer: int) -> Allocation:
        return self.allocations[(pointer >> OFFSET_BITS) - 1]

    def __getitem__(self, variable: Var | Const) -> Any:
        if isinstance(variable, Const):
            return variable.type.dtype.type(variable.value)
        return self._frame[self.program.slots[variable]].view(variable.type.dtype)[0]

    def read(self, value: Value) -> Argument:
        """A parameter or a result, as the frame holds it now."""
        if isinstance(value, Pair):
            whole: np.generic = np.array([self[x] for x in value]).view(
                f"c{2 * value.real.type.size}"
            )[0]
            return whole
        if isinstance(value, tuple):
            return remade(value, map(self.read, value))
        if isinstance(value, Var):
            scalar: np.generic = self[value]
            return scalar
        pointer = int(self[value.data])
        allocation = self.allocation_at(pointer)
        shape, strides = (
            tuple(int(self[n]) for n in part) for part in (value.shape, value.strides)
        )
        return View(allocation, pointer - self.start_of(allocation), value.element, shape, strides)

    def run(
        self,
        stages: KernelPart = KernelPart.ALL,
        windows: Mapping[Allocation, Window] | None = None,
        needed: Collection[str] | None = None,
    ) -> None:
        """Runs on the allocations themselves or, if given, on `windows` alone.

        `needed` names the only allocations whose bytes the code uses.
        """
        if not (self._is_mapped_whole and windows is None and needed is None):
            self._map(windows, needed)
        state = self._state
        state[StateWord.STAGES], state[StateWord.FUEL], state[StateWord.EVENT] = (
            stages,
            FUEL_REFILL,
            0,
        )
        server = self._serve()
        next(server)
        self.program.run(*self._addresses, Hook(server.__next__))
        server.close()
        if self._error:
            raise self._error
        if state[StateWord.EVENT] == HookEvent.FAULT:
            guard = self.program.guards[state[StateWord.SUBJECT]]
            raise fault(guard, state[StateWord.VALUE], state[StateWord.LIMIT])

    def _map(
        self, windows: Mapping[Allocation, Window] | None, needed: Collection[str] | None
    ) -> None:
        """Fills in the allocation table with the valid pointers and their real addresses."""
        self._needed = needed
        for allocation in self.allocations:
            self._map_one(allocation, None if allocation in self.made else windows)
        self._is_mapped_whole = windows is None and needed is None
        self.state[StateWord.WINDOWS] = windows is not None

    def _map_one(self, allocation: Allocation, windows: Mapping[Allocation, Window] | None) -> None:
        low, size, real = self.start_of(allocation), allocation.size, 0
        if windows is not None:
            window = windows.get(allocation)
            size = len(window.data) if window else 0
            low, real = (low + window.start, window.data.ctypes.data) if window else (low, 0)
        elif self._is_needed(allocation):
            real = allocation.data.ctypes.data
        effort.spend(effort.BYTE, size * bool(real))
        self.row(allocation)[[Entry.LOW, Entry.HIGH, Entry.TO_REAL]] = low, low + size, real - low

    def _serve(self) -> Generator[None, None, None]:
        """The hook. As a generator it is always inside its `try`, where Ctrl-C can be caught."""
        state = self._state
        batches: Iterator[Batch] = iter(())
        price = effort.TRACKED_OPERATION if self.program.tracks else effort.KERNEL_OPERATION
        try:
            while True:
                yield
                event, subject, value, pointer, _, fuel = state[: StateWord.FUEL + 1].tolist()
                self.operations += FUEL_REFILL - fuel
                effort.spend(effort.HOOK + price * (FUEL_REFILL - fuel))
                if self.operations > self.limit and event != HookEvent.GROW:
                    raise self._too_long(self._loops[subject])
                if event == HookEvent.ENTER:
                    self.operations += budget.REGION_OPERATIONS
                    batches = self.batches(self._loops[subject], value)
                elif event == HookEvent.NEXT:
                    batch = next(batches, _NO_MORE)
                    (
                        state[StateWord.FIRST],
                        state[StateWord.SIZE],
                        state[StateWord.COUNT],
                        state[StateWord.ROW],
                    ) = batch
                elif event == HookEvent.FULL:
                    self.make_room()
                elif event == HookEvent.GROW:
                    self.operations += budget.HOOK_OPERATIONS
                    self.grow(pointer, value)
                state[StateWord.FUEL], state[StateWord.GO] = FUEL_REFILL, 1
                state[StateWord.SPENT] = self.operations
        except GeneratorExit:
            return
        except BaseException as error:
            self._error = error
            yield

    def _too_long(self, loop: AnyLoop) -> Exception:
        """The error for a call over its budget. It blames a `while` loop that spent half of it."""
        limit = f"{self.limit:.0e} operations".replace("e+", "e")
        loops = self.plan.outline.body[loop].loops
        begun = dict(zip(self._loops, self._begun, strict=True))
        if endless := [x for x in loops if isinstance(x, While) and begun[x] < self.limit / 2]:
            message = (
                f"This loop had not ended after {limit}, so it is probably endless. "
                "Check its condition, or make the problem smaller."
            )
            return ProgramError("endless-loop", endless[-1].position, message)
        message = f"This loop has to be run, and takes more than {limit}. Make the problem smaller."
        return refusal("too-much-work", loops[0].position, message)
