"""Prints what OFFLOAD_REPORT asks for, in the layout of Intel's runtime."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import TextIO

from simphi.ir.program import LIBRARY_FILE
from simphi.offload.operation import Operation
from simphi.offload.table import LARGE_PAGE

_VALUE_COLUMN = 44


class Report:
    """Writes the report's lines as each offload begins and ends. At level 0 there are none."""

    def __init__(self, level: int, output: TextIO) -> None:
        self._level, self._output = level, output
        self.enabled = True
        self._open: dict[Operation, tuple[int, float]] = {}  # its number, and when it began
        self._count = 0
        self._of_library: list[Operation] = []  # which its routine has yet to report

    def card_started(self, logical: int, physical: int) -> None:
        state = f"Initialize logical card {logical} = physical card {physical}"
        self._line(3, "[HOST]  [State]", state)

    def begin(self, operation: Operation, time: float) -> None:
        if operation.request.position.file == LIBRARY_FILE:
            self._of_library += [operation] * bool(operation.request.body)
            return
        number, self._count = self._count, self._count + 1
        if not self._level:
            return
        self._open[operation] = number, time
        request, (host, card) = operation.request, _sides(operation, number)
        mic = f"[MIC {operation.card.number}]"
        self._line(1, f"{mic} [File]", PurePath(request.position.file).name)
        self._line(1, f"{mic} [Line]", request.position.line)
        self._line(1, f"{mic} [Tag]", f"Tag {number}")
        self._line(3, f"{host} [State]", "Start target")
        if request.body:
            self._line(3, f"{host} [State]", f"Setup target entry: {request.body.name}")
        self._line(3, f"{host} [Signal]", f"signal : {'none' if request.signal is None else 'set'}")
        self._line(3, f"{host} [Signal]", f"waits  : {len(request.wait) or 'none'}")
        for buffer in (placed.buffer for placed in operation.placed if placed.created):
            memory, pages = buffer.memory, " (2M page)" * (buffer.page == LARGE_PAGE)
            self._line(3, f"{host} [State]", f"Create buffer from host memory: size={memory.size}")
            details = f"size={memory.size} offset={memory.offset}{pages}"
            self._line(3, f"{host} [State]", f"Create buffer on target: {details}")
        self._line(3, f"{host} [State]", f"Host->target pointer data {operation.sent}")
        self._line(3, f"{host} [State]", f"Host->target copyin data {operation.by_value}")
        if operation.needs_queue:
            self._line(3, f"{host} [State]", "Execute task on target")
        for item in request.items:
            self._line(3, f"{card} [Var]", f"{item.data.name}  {item.direction.upper()}")

    def end(self, operation: Operation, time: float) -> None:
        if operation not in self._open:
            return
        number, began = self._open.pop(operation)
        host, card = _sides(operation, number)
        self._line(3, f"{host} [State]", f"Target->host pointer data {operation.received}")
        self._line(3, f"{host} [State]", f"Target->host copyout data {operation.returned}")
        self._line(1, f"{host} [CPU Time]", f"{time - began:.6f}(seconds)")
        self._line(2, f"{card} [CPU->MIC Data]", f"{operation.sent + operation.by_value} (bytes)")
        self._line(1, f"{card} [MIC Time]", f"{operation.card_seconds:.6f}(seconds)")
        self._line(
            2, f"{card} [MIC->CPU Data]", f"{operation.received + operation.returned} (bytes)"
        )
        self._output.write("\n" * self.enabled)

    def of_library(
        self, routine: str, shares: Sequence[float], seconds: float, is_wanted: bool
    ) -> None:
        """MKL's own lines, for a routine that has offloaded. The host's share comes first."""
        operations, self._of_library = self._of_library, []
        lines = [
            (1, "--", "Function", routine),
            (1, "--", f"{routine} Workdivision", " ".join(f"{x:.2f}" for x in shares)),
        ]
        for own in operations:
            card = f"{own.card.number:02}"
            lines += [
                (1, card, f"{routine} CPU Time", f"{seconds:.6f} seconds"),
                (1, card, f"{routine} MIC Time", f"{own.card_seconds:.6f} seconds"),
                (2, card, f"{routine} CPU->MIC Data", f"{own.sent} bytes"),
                (2, card, f"{routine} MIC->CPU Data", f"{own.received} bytes"),
            ]
        for level, card, label, value in lines:
            if is_wanted and operations and level <= self._level:
                start = f"[MKL] [MIC {card}] [AO {label}] "
                self._output.write(f"{start:<{_VALUE_COLUMN}}{value}\n")

    def _line(self, level: int, label: str, value: object) -> None:
        if self.enabled and level <= self._level:
            self._output.write(f"{f'[Offload] {label} ':<{_VALUE_COLUMN}}{value}\n")


def _sides(operation: Operation, number: int) -> tuple[str, str]:
    return f"[HOST]  [Tag {number}]", f"[MIC {operation.card.number}] [Tag {number}]"
