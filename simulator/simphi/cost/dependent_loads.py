"""The loads whose misses cannot overlap, because each address may come from the load before.

Inside a loop the instructions' chain shows them. A walk through a list or a tree by calls hides
that chain, and one function cannot tell what its callers do. So if a function hands on an integer
or a pointer that it has loaded from an address that it was given, all its loads from such addresses
are taken to wait in turn. That is an upper bound on their time.
"""

from collections import defaultdict

from simphi.cost.plan import Plan
from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Call, Expr, Load, Store, Var
from simphi.ir.types import Type


def chased_sites(plan: Plan) -> set[int]:
    """The sites on a loop's chain, and those that read other members of the same object."""
    sites: set[int] = set()
    for loop, chain in plan.scalar_code.chains.items():
        loads = [a for a in walk.accesses(loop.body) if isinstance(a, Load)] if chain.loads else []
        nodes = {a.address.base for a in loads if a.site in chain.loads} & flow.carried(loop)
        sites |= {a.site for a in loads if a.site in chain.loads or a.address.base in nodes}
    return sites


def suspected_sites(plan: Plan) -> set[int]:
    """The sites outside the regions that a chain through calls may run through."""
    body, outline = plan.kernel.body, plan.outline
    values: dict[Var, list[Expr]] = defaultdict(list)
    handed_on: list[Expr] = list(walk.variables(plan.kernel.result))
    for statement in walk.statements(body):
        if isinstance(statement, Assign):
            values[statement.target].append(statement.value)
        elif isinstance(statement, Call):
            handed_on += statement.arguments
        elif isinstance(statement, Store) and statement.value.type is Type.POINTER:
            handed_on.append(statement.value)

    def sources(expressions: list[Expr]) -> set[Expr]:
        found: set[Expr] = set()
        for expression in expressions:  # grows
            new = {part for part in walk.expressions(expression) if part not in found}
            expressions += (
                x for part in new if isinstance(part, Var) for x in values.get(part, ())
            )
            found |= new
        return found

    results = {call.result for call in walk.calls(body)}
    given = {v for v in plan.live.at_start if not v.name.startswith("&")} | results  # not a global
    loads = [
        a for a in walk.accesses(body) if isinstance(a, Load) and not outline.site[a.site].region
    ]
    inputs = {load.site: sources(list(walk.address_parts(load.address))) for load in loads}
    leaving = sources(handed_on)
    from_outside = [load for load in loads if inputs[load.site] & given]
    walks = any(load in leaving and not load.type.is_float for load in from_outside)
    # As in `node = next(node)`, where a call's result is also what the next call starts from.
    fed_back = {c.result for c in walk.calls(body) if c.result in sources(list(c.arguments))}
    return {
        load.site
        for load in from_outside
        if (walks and not outline.site[load.site].loops) or inputs[load.site] & fed_back
    }
