"""Runs the optimizer's passes on one C function, in their order.

They bring C's loops into the form that a Python kernel has from the start: free of calls, counted,
and with bounds and addresses that follow from variables.
"""

from dataclasses import replace

from simphi.ir.program import Function
from simphi.ir.structure import without_tail_exits
from simphi.optimize.aliases import with_aliases
from simphi.optimize.cold import without_last_calls
from simphi.optimize.constants import propagated
from simphi.optimize.counted import counted
from simphi.optimize.escapes import unescaped
from simphi.optimize.hoisting import hoisted, scalars_in_variables
from simphi.optimize.inlining import Inliner
from simphi.optimize.lanes import with_lane_copies
from simphi.optimize.prefetches import with_prefetch_directives
from simphi.optimize.waits import with_waits


def optimized(inliner: Inliner, symbol: str) -> Function:
    """The function with this symbol, ready for the vectorizer."""
    function = inliner.expanded(symbol)
    always_there = {*function.addresses, *function.captured, *(x.pointer for x in function.locals)}
    body = without_last_calls(with_prefetch_directives(function.body), inliner.numbers)
    exported = {pointer.name for pointer, link in function.addresses.items() if "#" not in link}
    own = inliner.image.functions[symbol].locals
    private = unescaped(body, (local.pointer for local in own), function.result)
    body = with_aliases(body, inliner.compiler, exported, private)
    body = scalars_in_variables(body, always_there, inliner.numbers)
    body = propagated(counted(propagated(body), inliner.numbers))
    body = hoisted(without_tail_exits(body), inliner.numbers)
    function = replace(function, body=with_waits(body, inliner.numbers))
    return with_lane_copies(function, own, inliner.numbers) if function.locals else function
