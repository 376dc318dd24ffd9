"""The types of the items of a statement, and how their values lie in memory.

Characters are held as a `str` with one character for each byte.
"""

import math
import struct
from typing import NamedTuple

INTEGER, REAL, COMPLEX, LOGICAL, CHARACTER = "i", "r", "c", "l", "a"

Datum = int | float | complex | str

_NAMES = {
    INTEGER: "integer",
    REAL: "real",
    COMPLEX: "complex",
    LOGICAL: "logical",
    CHARACTER: "character",
}


def rounded(value: float, kind: int) -> float:
    """A value rounded to the precision of a real of this kind."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0]) if kind == 4 else value
    except OverflowError:
        return math.copysign(math.inf, value)


class IoItem(NamedTuple):
    type: str
    kind: int  # of characters, their number

    @property
    def name(self) -> str:
        return _NAMES[self.type]

    @property
    def size(self) -> int:
        return self.kind * 2 if self.type == COMPLEX else self.kind

    @property
    def part(self) -> "IoItem":
        """Either half of a complex number."""
        return IoItem(REAL, self.kind)

    def packed(self, value: Datum) -> bytes:
        if isinstance(value, str):
            return value.encode("latin-1")[: self.size].ljust(self.size)
        if isinstance(value, int):
            return (value % (1 << 8 * self.kind)).to_bytes(self.kind, "little")
        if isinstance(value, float):
            return struct.pack("<f" if self.kind == 4 else "<d", rounded(value, self.kind))
        return b"".join(self.part.packed(x) for x in (value.real, value.imag))

    def unpacked(self, data: bytes) -> Datum:
        if self.type == CHARACTER:
            return data.decode("latin-1")
        if self.type in (INTEGER, LOGICAL):
            return int.from_bytes(data, "little", signed=True)
        parts = struct.unpack(f"<{self.size // self.kind}{'f' if self.kind == 4 else 'd'}", data)
        return complex(*parts) if self.type == COMPLEX else float(parts[0])
