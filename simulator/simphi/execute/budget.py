"""Limits on the work done on the user's computer, in operations so that results do not vary."""

from simphi.ir import walk
from simphi.ir.nodes import Block, If, Op, Scope, Statement
from simphi.ir.operators import LIBRARY_FUNCTIONS

CHECK_OPERATIONS = 8 * 10**9  # the largest kernel that is compared with numba
CHECK_BYTES = 10**9  # ... and the most data
SAMPLE_OPERATIONS = 10**9  # counting runs this much, and then samples where it may
COUNT_OPERATIONS = 10**10  # counting ends here
RUN_OPERATIONS = 3 * 10**10  # and computing values here; both charge for branches not taken
STEERING_BYTES = 8 * 2**30  # the most data that is allocated because the counts depend on it
REGION_OPERATIONS = 2000  # what starting a region is charged

_SLOW = LIBRARY_FUNCTIONS | {"div", "floordiv", "mod", "sqrt", "fmod", "powi"}
_SLOW_WEIGHT = 10  # against an addition
_LOOP_WEIGHT = 2


def own_operations(statement: Statement) -> int:
    names = [part.operator for part in walk.expressions(statement) if isinstance(part, Op)]
    weights = (_SLOW_WEIGHT if name in _SLOW else 1 for name in names)
    return sum(weights) + len(walk.own_accesses(statement))


def operations(body: Block) -> int:
    """One iteration of a loop with this body, if it takes every branch but no inner loop."""
    return _LOOP_WEIGHT + _straight_line(body)


def _straight_line(block: Block) -> int:
    inner = (b for s in block if isinstance(s, If | Scope) for b in walk.blocks(s))
    return sum(map(own_operations, block)) + sum(map(_straight_line, inner))
