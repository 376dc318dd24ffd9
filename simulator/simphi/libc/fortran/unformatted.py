"""READ and WRITE without a format, which copy bytes.

A sequential record has its length in four bytes before and after it. A direct one is filled up
with zeros to the unit's length. A stream has no records.
"""

from simphi.libc.caller import Caller
from simphi.libc.files import OpenFile
from simphi.libc.fortran.failures import (
    CORRUPT_FILE,
    RECORD_FULL,
    SHORT_RECORD,
    IoFailure,
    end_of_file,
)
from simphi.libc.fortran.items import IoItem
from simphi.libc.fortran.transfers import IoTransfer
from simphi.libc.fortran.units import DIRECT, SEQUENTIAL, STREAM, IoUnit, check_room

_MARKER = 4


def _corrupt() -> IoFailure:
    cause = "the file has no record of unformatted data here. Does it need ACCESS='STREAM'?"
    return IoFailure(CORRUPT_FILE, "Unformatted file structure has been corrupted", cause)


def record_before(file: OpenFile) -> int:
    """Where the sequential record that ends at the place reached begins."""
    length = int.from_bytes(file.data[file.place - _MARKER : file.place], "little")
    if (start := file.place - length - 2 * _MARKER) < 0:
        raise _corrupt()
    return start


class UnformattedWriter(IoTransfer):
    def __init__(self, unit: IoUnit) -> None:
        self.unit, self.record = unit, bytearray()

    def move(self, caller: Caller, item: IoItem, pointer: int, count: int) -> None:
        size, room = item.size * count, self.unit.record_length
        if room and self.unit.access != STREAM and len(self.record) + size > room:
            cause = f"it writes more than the {room:,} bytes of a record (RECL= counts bytes)"
            raise IoFailure(RECORD_FULL, "Write exceeds length of DIRECT access record", cause)
        check_room(caller, len(self.record) + size)
        self.record += caller.read(pointer, size, may_be_unknown=True)

    def finish(self, caller: Caller) -> None:
        unit, data = self.unit, bytes(self.record)
        if unit.access == SEQUENTIAL:
            marker = len(data).to_bytes(_MARKER, "little")
            unit.put(caller, marker + data + marker)
            unit.truncate(caller)
        else:
            length = (unit.record_length or 0) if unit.access == DIRECT else 0
            check_room(caller, length)
            unit.put(caller, data.ljust(length, b"\0"))


class UnformattedReader(IoTransfer):
    def __init__(self, caller: Caller, unit: IoUnit) -> None:
        """It takes the whole record, if the file has records."""
        self.is_stream, self.source = unit.access == STREAM, unit.file(caller)
        if unit.access == DIRECT:
            length = unit.record_length or 0
            self.source = OpenFile(bytearray(self.source.take(length)))
        elif unit.access == SEQUENTIAL:
            if not (marker := self.source.take(_MARKER)):
                unit.is_after_end = True
                raise end_of_file()
            record = self.source.take(int.from_bytes(marker, "little"))
            if self.source.take(_MARKER) != marker:
                raise _corrupt()
            self.source = OpenFile(bytearray(record))

    def move(self, caller: Caller, item: IoItem, pointer: int, count: int) -> None:
        caller.write(pointer, data := self.source.take(item.size * count))
        if len(data) < item.size * count:
            if self.is_stream:
                raise end_of_file()
            cause = f"it reads more than the {len(self.source.data):,} bytes of the record"
            raise IoFailure(SHORT_RECORD, "I/O past end of record on unformatted file", cause)

    def finish(self, caller: Caller) -> None:
        """The record has been passed already."""
