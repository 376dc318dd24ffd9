"""The passes, in their order."""

from dataclasses import replace

from simphi.ir.program import Function
from simphi.ir.structure import without_tail_exits
from simphi.optimize.aliases import with_aliases
from simphi.optimize.cold import without_last_calls
from simphi.optimize.constants import propagated
from simphi.optimize.counted import counted
from simphi.optimize.hoisting import hoisted, scalars_in_variables
from simphi.optimize.inlining import Inliner
from simphi.optimize.lanes import with_lane_copies


def optimized(inliner: Inliner, symbol: str) -> Function:
    function = inliner.expanded(symbol)
    always_there = {*function.addresses, *function.captured, *(x.pointer for x in function.locals)}
    body = with_aliases(without_last_calls(function.body, inliner.numbers))
    body = scalars_in_variables(body, always_there, inliner.numbers)
    body = propagated(counted(propagated(body), inliner.numbers))
    function = replace(function, body=hoisted(without_tail_exits(body), inliner.numbers))
    own = inliner.image.functions[symbol].locals
    return with_lane_copies(function, own, inliner.numbers) if function.locals else function
