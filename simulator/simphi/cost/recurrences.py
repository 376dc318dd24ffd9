"""Finds the values that pass through memory from one iteration of a loop to a later one.

Such a value waits for the core to forward the store to the load, unless the compiler keeps it in a
register. It does so for an element that every iteration updates and no other store can reach, and
for the elements of a loop that is unrolled whole. A callee may change every vector register, so a
floating-point variable that lives across a call goes through memory too.
"""

from collections.abc import Mapping, Sequence

from simphi.cost import schedule, unrolling
from simphi.cost.graph import Graph
from simphi.cost.nodes import Node, sources
from simphi.ir import walk
from simphi.ir.outline import AnyLoop
from simphi.machine.schema import Machine
from simphi.vectorize.analysis.accesses import Stride


class Recurrences:
    """`in_registers` has the loads and stores that the compiler has taken out of their loops."""

    def __init__(
        self,
        graph: Graph,
        bodies: Mapping[AnyLoop | None, Sequence[Node]],
        whole: Mapping[AnyLoop, int],
        stored_by: Mapping[int, tuple[int, int]],
        machine: Machine,
    ) -> None:
        """`whole` has the passes of the loops that are unrolled whole."""
        self._graph, self._bodies, self._whole, self._machine = graph, bodies, whole, machine
        self.in_registers: set[Node] = set()
        self._earlier: dict[Node, tuple[Node, int]] = {}  # for a load: its store, iterations back
        for loop, passes in whole.items():
            nodes = bodies[loop]
            kept = unrolling.in_registers(graph, nodes, passes, machine) if passes else set()
            stores = {node.site: node for node in nodes if node.kind == "store"}
            in_place = {node.address: node for node in stores.values() if node in kept}
            for load in (node for node in nodes if node.kind == "load"):
                site, back = stored_by.get(load.site, (-1, 0))
                if site in stores:
                    self._add(loop, load, stores[site], back)
                elif load.address in in_place:  # by the next iteration of the loop around it
                    self._earlier[load] = in_place[load.address], passes
            self.in_registers |= kept

    def _add(self, loop: AnyLoop, load: Node, store: Node, back: int) -> None:
        compiler, vector = self._machine.compiler, self._graph.vector_loop(load.segment)
        reach = self._graph.allocations[load]
        rivals = (n for n in self._bodies[loop] if n.kind == "store" and n is not store)
        stays = load.form is not None and load.form.stride is Stride.INVARIANT
        is_replaced = (
            (compiler.optimizes and stays) or (compiler.carries_loads and not vector)
        ) and not (
            store.segment.conditional
            or walk.is_watched(loop.body)
            or any(reach & self._graph.allocations[n] for n in rivals)
        )
        if is_replaced:
            self.in_registers.add(load)
        passes = max(back * load.repeats // (vector.lanes if vector else 1), 1)
        self._earlier[load] = store.inputs[0] if is_replaced else store, passes

    def chain(self, loop: AnyLoop, copies: int, latency: Mapping[Node, float]) -> schedule.Chain:
        """The loop's longest dependence, if its body is repeated so many times."""
        nodes, compiler = self._bodies[loop], self._machine.compiler
        split = self._graph.partial_results(loop) if compiler.partial_sums else []
        carried = {n: (n.final, copies if n in split else 1) for n in nodes if n.final}
        if any(node.kind == "call" and not node.segment.conditional for node in nodes):
            spilled = (node for node in carried if node.type.is_float or node.type.is_vector)
            latency = {**latency, **dict.fromkeys(spilled, self._machine.core.forwarding)}
        firsts = [part for node in carried for part in node.inputs]
        carried |= {node: self._earlier[node] for node in nodes if node in self._earlier}
        found = schedule.chain(nodes, latency, carried)
        if not compiler.optimizes:  # the loop's counter goes through memory too
            return found._replace(cycles=max(found.cycles, self._machine.core.forwarding + 1))
        depth = max(nodes[0].depth - 1, 1) if nodes else 1
        inherited = (
            n.kind in ("carried", "after") and (n.type.is_float or n.type.is_vector)
            for n in sources(firsts, depth)
        )
        restarts = not (any(inherited) or walk.escapes(loop.body) or walk.loops(loop.body))
        return found._replace(restarts=restarts and not found.loads)
