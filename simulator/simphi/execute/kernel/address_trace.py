"""The counting code, extended to write down every pointer for the exact cache model.

Pointers go into a buffer, the tap. When that is full the code calls the hook, which empties it.
"""

from enum import IntEnum, auto
from typing import Any

from simphi.execute.codegen.instructions import i64
from simphi.execute.codegen.protocol import HookEvent, StateWord
from simphi.execute.kernel.counting_code import CountingCode
from simphi.ir import walk


class Tap(IntEnum):
    """The words at `StateWord.TRACES`."""

    NEXT = 0  # the address of the next pair of words: a pointer and its site
    END = auto()  # where the hook must make room


class TappingCode(CountingCode):
    """Runs every iteration, and appends each access inside a loop to the tap."""

    runs_all = True

    def _trace(self, access: walk.Access, pointers: Any) -> None:
        if not (loops := self.plan.outline.site[access.site].loops):
            return
        builder, mask = self.builder, self.emitter.mask
        tap = builder.read(self.emitter.state, StateWord.TRACES)
        is_full = builder.icmp_signed(">=", builder.read(tap, Tap.NEXT), builder.read(tap, Tap.END))
        with builder.if_then(is_full, likely=False):
            self.ask(HookEvent.FULL, loops[-1])
        with builder.each_lane(mask) as lane:
            place = builder.read(tap, Tap.NEXT)
            builder.write(place, 0, builder.lane(pointers, lane))
            builder.write(place, 1, access.site)
            builder.write(tap, Tap.NEXT, builder.add(place, i64(16)))
