"""Limits on the work that the simulator does on the user's computer.

They are counted in operations, never in seconds, so that a result is the same on every computer. An
operation is about one addition. Generated code charges each pass through a loop with what
`operations` estimates for its body.
"""

from simphi.ir import walk
from simphi.ir.nodes import Block, If, Loop, Op, Scope, Statement, While
from simphi.ir.operators import LIBRARY_FUNCTIONS

CHECK_OPERATIONS = 8 * 10**9  # the largest kernel that is compared with numba
CHECK_BYTES = 10**9  # ... and the most data
SAMPLE_OPERATIONS = 10**9  # counting runs this much, and then samples where it may
COUNT_OPERATIONS = 10**10  # counting ends here
RUN_OPERATIONS = 3 * 10**10  # and computing values here; both charge for branches not taken
STEERING_BYTES = 8 * 2**30  # the most data that is allocated because the counts depend on it
EXACT_ACCESSES = 2 * 10**9  # of a call that goes through the exact cache model
REGION_OPERATIONS = 30_000  # what starting a region is charged
BOUNDS_OPERATIONS = 100_000  # and working out its counts from its bounds

# For C programs, in which RUN_OPERATIONS is the most for one run of a loop nest:
PROGRAM_OPERATIONS = 10**11  # after these, only runs of SHORT_OPERATIONS are computed
SHORT_OPERATIONS = 10**6
DRAFT_OPERATIONS = 10**7  # after these, a run starts again with optimized code
DRAFT_OPERATIONS_A_CHARACTER = 300  # or these for each of its code, which is slow to optimize
DRAFT_DISCOUNT = 8  # of calls to Python among those, which optimized code makes no faster
FRAME_OPERATIONS = 2 * 10**10  # of all the code outside loop nests
TERMINAL_FRAMES = 10  # times those at a terminal, where they count from the program's last output
CALL_OPERATIONS = 6
HOOK_OPERATIONS = 10_000  # of a library call, a reported run or a waiting thread
OFFLOAD_OPERATIONS = 300_000
SUPPLIED_FACTORS = 10**8  # multiplications, from which SciPy factorizes for MKL
PROGRAM_BYTES = 6 * 10**9  # of arrays in use, beyond which regular nests are only timed
THRIFTY_BYTES = 5 * 10**8  # likewise until their values are needed; nor is it run twice
THRIFTY_RUNS = 5000  # of regions on unknown values, after which it is cheaper to compute those
PATIENCE = 2  # times PROGRAM_OPERATIONS, once a program has turned out to need its values
FOLLOWED_LINES = 2**25  # of serial work, after which a long stretch of it is sampled
BURST_LINES = 2**23  # of one sample; an eighth of that after four times FOLLOWED_LINES
REST_FACTOR = 15  # operations that are not followed, for each one that is
MAPPED_BYTES = 10**11  # and beyond which nothing else may begin to use one
_VECTOR_ACCESS_WEIGHT = 8  # which may have to wait for this computer's memory

# Against an addition. What this computer does one lane at a time is charged for each lane.
_WEIGHTS = {"div": 10, "sqrt": 10, "allocate": 5, "draw": 10, "draw_normal": 60, "seed": 2000}
_LANE_WEIGHTS = dict.fromkeys(["floordiv", "mod", "quot", "rem", "fmod", "powi"], 10)
_LANE_WEIGHTS |= dict.fromkeys(LIBRARY_FUNCTIONS, 40)
_LOOP_WEIGHT = 2


def operations(body: Block, lanes: int = 1) -> int:
    """The cost of one pass through this loop body, taking every branch but no inner loop."""
    return _LOOP_WEIGHT + _straight_line(body, lanes)


def program_operations(body: Block, lanes: int) -> int:
    """`operations` for a whole program, which pays more for an innermost vector loop's accesses."""
    own = tuple(statement for statement in body if not isinstance(statement, Loop | While))
    accesses = 0 if lanes == 1 or walk.loops(own) else len(walk.accesses(own))
    return operations(body, lanes) + _VECTOR_ACCESS_WEIGHT * accesses


def _straight_line(block: Block, lanes: int) -> int:
    inner = (b for s in block if isinstance(s, If | Scope) for b in walk.blocks(s))
    return sum(_own(s, lanes) for s in block) + sum(_straight_line(b, lanes) for b in inner)


def _own(statement: Statement, lanes: int) -> int:
    names = [part.operator for part in walk.expressions(statement) if isinstance(part, Op)]
    weights = (lanes * _LANE_WEIGHTS.get(name, 0) or _WEIGHTS.get(name, 1) for name in names)
    return sum(weights) + len(walk.own_accesses(statement))
