"""What generated code and the Python that drives it agree on.

The code is `run(state, frame, table, hook)`, each array of int64. `frame` holds variables, `table`
a row for each allocation, and `state` the slots below. To ask for something, the code fills in
`state`, clears GO and calls `hook`; it returns at once unless GO has been set again.
"""

from dataclasses import dataclass
from enum import Enum, IntEnum, IntFlag, auto

from simphi.diagnostics import Position
from simphi.ir.nodes import Loop

FUEL_REFILL = 1 << 24  # operations between two calls of the hook
STAMPS = 3  # of a watched element: its last writer, and two readers


class StateWord(IntEnum):
    """The words of `state`."""

    EVENT = 0
    SUBJECT = auto()  # the number of the loop or guard that an event or a fault is about
    VALUE = auto()  # ENTER: the trips; a fault: the offending value
    LIMIT = auto()  # a fault: what the value had to stay within
    GO = auto()
    FUEL = auto()
    STAGES = auto()
    FIRST = auto()  # the answer to NEXT: COUNT chunks of SIZE iterations, from iteration FIRST
    SIZE = auto()
    COUNT = auto()
    ROW = auto()  # the counters of the first of them; each further chunk has the next row
    WINDOWS = auto()  # whether an index within its extent can still lie outside its allocation
    FRAME_ROW = auto()  # the counters of the code outside regions
    STAMP = auto()  # what iteration 0 writes in the shadow memory; all older stamps are lower
    FINDINGS = auto()  # for each guard that does not stop the run: set, and two values
    TRACES = auto()  # for each traced site: a length, and TRACE_LENGTH pointers
    SPENT = auto()  # operations, up to the last call of the hook
    BEGUN = auto()  # for each while loop: SPENT as it last began
    GENERATORS = auto()  # of random numbers: a row of `twister.ROW_WORDS` for each


class HookEvent(IntEnum):
    """Why the code has called the hook, or stopped."""

    FAULT = 1  # not sent to the hook: it stands in EVENT when the code has stopped at a guard
    FUEL = auto()
    ENTER = auto()  # a region starts
    NEXT = auto()  # which of its iterations run next? None ends it
    FULL = auto()  # a tap has no more room
    GROW = auto()  # the block of the pointer in LIMIT needs VALUE bytes


class KernelPart(IntFlag):
    """The parts of a kernel around its one parallel loop. Any other kernel is all LOOP."""

    BEFORE = auto()
    LOOP = auto()
    AFTER = auto()
    ALL = BEFORE | LOOP | AFTER


class Entry(IntEnum):
    """The columns of the allocation table."""

    LOW = 0  # the pointers that may be used: LOW up to HIGH
    HIGH = auto()
    TO_REAL = auto()  # added to a pointer, gives its real address
    START = auto()  # the pointer to element 0
    SHIFT = auto()  # log2 of an element's size
    SHADOW = auto()  # the stamps of each element
    MARKS = auto()  # a byte for each element


class GuardKind(Enum):
    """The kinds of fault that a guard looks for."""

    INDEX = auto()
    OUTSIDE = auto()  # of the allocation
    DECLARED_BOUND = auto()  # its limit is the bound that is passed, or the index if there is none
    ZERO_DIVISOR = auto()
    ZERO_STEP = auto()
    UNKNOWN = auto()  # a value that steers
    MISALIGNED = auto()  # against a loop's promise
    MISALIGNED_VECTOR = auto()
    STACK = auto()
    NO_FUNCTION = auto()
    FLOAT_ZERO_DIVISOR = auto()  # this and the following do not stop the run
    RACE = auto()
    SCALAR_RACE = auto()
    ROUNDING = auto()
    FALSE_PROMISE = auto()  # of this and the following, the guard's text is the whole message
    SIGNED_OVERFLOW = auto()
    UNSET_READ = auto()


@dataclass(frozen=True)
class Guard:
    """A check in the generated code."""

    hazard: GuardKind
    position: Position
    text: str = ""  # the access or variable
    loop: Loop | None = None  # the parallel one, for a race
