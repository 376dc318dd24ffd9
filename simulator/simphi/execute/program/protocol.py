"""What a program's generated code and the Python that drives it agree on.

Every function is `int64 f(state)`, and returns 0 if the run has to stop. `state` is the address of
one simulated thread's words. To ask for something, code calls `hook(state, event, subject, value)`.
"""

import ctypes
from enum import IntEnum, IntFlag, auto
from typing import Any

from simphi.execute.codegen.protocol import StateWord
from simphi.ir.program import MOST_VALUES

ROWS = 1 << 19  # of the allocation table
MOST_TALLIES = 3 << 16  # of all the segments of a program
MOST_SITES = 1 << 20  # loads and stores of a program
VARIABLE_BYTES = 64  # a local or global of at most this size is taken to be always in L1
FUNCTION_ROW = 1  # a pointer to a function is its number, as an offset in this empty allocation
ANY_SIDE, DEVICE_ONLY = -1, -2  # the second is the host's stand-in for a card's memory
SHADOW_BYTES = 1 << 20  # of a block, or of a stack, that are checked byte by byte for unset reads
TRACKED_ACCESSES = 1 << 22  # of a run, likewise
NO_TRACKING = -(1 << 60)  # in their place, once stores have been skipped
CALL_BYTES = 48  # of the simulated stack that a call takes

Hook = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 4)
Entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class Word(IntEnum):
    """The words of a thread's state."""

    FUEL = StateWord.FUEL.value
    SPENT = auto()  # less FUEL, the operations so far
    HOOK = auto()
    LIMIT = auto()  # a second value for the hook
    SIDE = auto()  # 0 on the host, and 1 + n on card n
    TABLE = auto()
    POOL = auto()
    SYMBOLS = auto()  # the pointer to each global and function
    CODE = auto()  # the real address of each function that has been compiled
    TALLIES = auto()  # of the work that no hook has been told of
    CALLER = auto()  # the latest call of a library function that is written in C
    # What `locate` has found. Pointers from LOW on, and fewer than SPAN, need not ask again.
    LOW = auto()
    SPAN = auto()
    TO_REAL = auto()
    TAINT = auto()  # the bytes are unknown
    UNSET = auto()  # some bytes of the allocation may never have been set
    LOG = auto()
    QUOTA = auto()  # how many more accesses are logged one by one
    QUOTA_EACH = auto()
    TAIL = auto()  # how many more are, at the end of the first chunk of a shared loop
    # The addresses of serial work
    FOLLOWER = auto()  # 0 if they are not wanted
    NOTED = auto()  # accesses of the running region
    NOTE_ROOM = auto()  # and how many may be; a run that has more gets a record of its own

    # The stack
    STACK = auto()
    STACK_END = auto()
    STACK_ROOM = auto()  # the bytes of it that have real memory so far
    STACK_REAL = auto()
    STACK_FLAT = auto()
    STACK_SHADOW = auto()
    REAL_LIMIT = auto()  # how far this computer's own stack may grow down
    LOCALS = auto()  # how many there are
    TOP = auto()  # the newest one's row
    # The team
    THREAD = auto()
    THREADS = auto()
    TEAM = auto()  # in its league
    TEAMS = auto()
    MEMBER = auto()  # tells it from all others in its log. Modulo MAX_THREADS, its number
    IN_TEAM = auto()
    SHARING = auto()  # the innermost team is one that the hook has started
    ALONE = auto()  # how many teams of one it has opened by itself since
    CONTROLS = auto()  # the number of its task's control variables
    MAY_FORK = auto()  # by those, a nested team has threads of its own
    # If it runs its team's code for all the members
    LOCKSTEP = auto()  # how many there are
    SLOTS = auto()  # the next free ones, for their variables
    OWN_TALLIES = auto()  # for what only one of them does
    OWN_FOLLOWER = auto()
    # Locks, and waiting
    LOCKED = auto()  # a bit for each lock that it holds. Several locks share each bit
    LOCKS = auto()  # their table
    OWNER = auto()  # what stands for the thread in there
    PHASE = auto()  # changes whenever its team's time has passed
    HELD = auto()  # the longest that one of its locks was held in this phase, by all threads
    HELD_AT = auto()  # the call that took that one
    TURN_ENDS = auto()  # counted as LONGEST is; after that it gives way where it synchronises
    # The current shared loop: chunk j starts at EDGES[j], and from LISTED on each has SIZE.
    PLANNED = auto()  # these words hold for every thread, so the hook need not be asked again
    EDGES = auto()
    LISTED = auto()
    SIZE = auto()
    CHUNKS = auto()
    TRIPS = auto()
    ROWS = auto()  # tallies: each row is of 2**ROW_SHIFT chunks
    ROW_BYTES = auto()
    ROW_SHIFT = auto()
    CHUNK = auto()  # this thread's next one
    FIRST = auto()  # the iterations to run now, and the row for their tallies
    STOP = auto()
    ROW = auto()
    # Tasks run at once. Work that another thread could have done meanwhile is SAVED.
    TASKS = auto()
    TASK_DEPTH = auto()
    FINAL = auto()
    SAVED = auto()
    LONGEST = auto()  # when the last child would end, counted as SPENT - FUEL - SAVED is
    TASK_START = auto()  # the earliest for the next task, by its dependences
    TASK_END = auto()  # of the last one
    CHILDREN = auto()  # there are tasks that the hook has to wait for
    # Calls
    RESULT = auto()
    RESULT_UNKNOWN = auto()
    UNKNOWN = auto()  # a bit for each argument
    ARGUMENTS = auto()


WINDOW_WORDS = Word.LOW, Word.SPAN, Word.TO_REAL, Word.UNSET
STATE_WORDS = Word.ARGUMENTS + MOST_VALUES


class Event(IntEnum):
    FAULT = 1  # of a guard
    FUEL = auto()  # in a loop, or with subject -1 - n at the start of function n
    COMPILE = auto()
    CALL = auto()
    WILD = auto()  # `locate` has been given a bad pointer
    TOUCH = auto()  # or one into an allocation that needs attention
    STACK = auto()  # it is full
    GROW = auto()  # it needs more real memory
    STEP = auto()  # of a time loop, with how many there have been
    ENTER = auto()  # a region, with a bit for each input that is unknown
    SHARE = auto()
    SAMPLE = auto()  # which iterations run next? STOP if none
    LEAVE = auto()
    UNSET = auto()  # a load of what has never been set
    TURN = auto()  # its turn has ended, at a call
    OUTGROWN = auto()  # the run needs code that a draft lacks
    WAIT = auto()  # a call has found a lock taken


class Answer(IntEnum):
    STOP = 0
    GO = auto()
    OTHER = auto()  # FUEL: abandon the region. TOUCH: unknown. SAMPLE: no more
    # STEP: tell of the next one too. LEAVE: the run is to be serial work after all


class TableColumn(IntEnum):
    """The columns of the allocation table."""

    LOW = 0
    HIGH = auto()  # 0 once it is gone
    TO_REAL = auto()
    TO_FLAT = auto()  # added to a pointer, gives its address among all data; 0 for a variable
    SIDE = auto()
    FLAGS = auto()
    WRITER = auto()  # the last site that was allowed to store here
    TO_SHADOW = auto()  # added to a pointer, gives a byte that is 1 once it is set; 0: none
    UNSET = auto()  # how many bytes are not
    # Only for locals, which generated code makes by itself:
    LOCAL = auto()  # its number in the catalog, from 1
    SERIAL = auto()
    BELOW = auto()  # the next row of the stack, or of the free rows
    MARK = auto()  # STACK before it was made


class Flag(IntFlag):
    UNBACKED = 1  # it has no real memory yet
    UNKNOWN = auto()  # some of its bytes are
    READ_ONLY = auto()
    WATCHED = auto()
    UNSET = auto()  # some of its bytes may be


class RowPool(IntEnum):
    """The words from which rows of the allocation table are handed out."""

    FREE = 0  # the first free row, or 0
    FRESH = auto()  # the first that has never been used
    SERIAL = auto()
    LOCKS = auto()  # how many the program has made
    TRACKED = auto()  # how many more accesses may be checked byte by byte for unset reads


class PointerUse(IntFlag):
    """How a pointer is used. `locate` takes these, a size as `size_of` reads it, and a site."""

    STORE = 1
    PROBE = auto()  # it only asks whether many accesses may go unchecked
    UNKNOWN = auto()  # the value that is stored
    ONCE = auto()  # nothing will remember the answer
    SWEPT = 1 << 8  # the site's vector loop notes all its accesses at once


def size_of(use: Any) -> Any:
    """The bytes of a use, or of an array of them. Bits 4 to 7 have the length of that number."""
    return 1 << (use >> 4 & 15) >> 1


class LogHeader(IntEnum):
    """The head of a log.

    A record has a pointer; its use, with the fields below; its locks and its allocation's serial
    number, in 32 bits each; and the first word that a store has overwritten. A mark has its key and
    its kind.
    """

    LENGTH = 0
    ROOM = auto()
    ALL = auto()  # not only WATCHED allocations
    RECORDS = auto()


SITE_SHIFT, MEMBER_SHIFT = 9, 32
RECORD_WORDS = 4
WINDOW_BIT = 1 << 62  # the site may go on to use the allocation without being logged
THREAD_LOCAL = 2**32 - 1  # the serial number of such a variable

# Bit 0 of LOCKED is for atomics, bit 1 for the library, and the next are for critical sections.
FIRST_LOCK_BIT, LOCK_BITS = 12, 30
POLLING = 1 << LOCK_BITS  # a load of a loop that waits for a flag
EVERYWHERE = 3 | POLLING  # the bits that hold between the teams of a league too
MOST_LOCKS = 1 << 20  # after which their rows are used again
NEVER = 1 << 60  # operations


class LockColumn(IntEnum):
    """The columns of the table of locks."""

    OWNER = 0  # 0 if it is free
    DEPTH = auto()
    TAKER = auto()  # the thread's number and the call, in 32 bits each
    OWN_BIT = auto()  # of LOCKED, unless the thread had that already
    OUTER_BITS = auto()  # LOCKED, as it was when the lock was taken
    WAITERS = auto()
    PHASE = auto()  # in which it was last taken
    SINCE = auto()
    HELD = auto()  # in that phase
    SIGNALLED = auto()  # the last phase in which its release was a signal


class RegionWord(IntEnum):
    """The words of a region. Its steering values follow, then its outputs, then its tallies."""

    CREDIT = 0  # so many more runs are reported, however short
    THRESHOLD = auto()  # and any of more operations than this
    EAGER = auto()  # ask before it runs
    REPORT = auto()  # tell of the end of this run
    SAMPLING = auto()
    BEGAN = auto()
    TRIPS = auto()
    CHUNK = auto()
    SPOILT = auto()  # a bit for each output that is unknown
    VALUES = auto()


def bit(number: int) -> int:
    """The bit for a region's input or output. The last bit stands for all the rest."""
    return 1 << min(number, 62)
