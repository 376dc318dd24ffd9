"""Turns a kernel into a graph of the values that optimized code would compute.

One walk over the statements does what a compiler's optimizer would. Equal operations on equal
inputs share a node. A node is put in the outermost loop that its inputs allow. A load has the last
store to its allocation as a hidden input, so it is neither shared nor moved across that store.
Last, only the nodes that a store, a branch, a call or the result depends on are marked as needed.
Nothing is shared with or moved out of a call that the compiler cannot inline, or at all under -O0.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import islice

from simphi.cost.nodes import Node
from simphi.intrinsics import IntrinsicOperator, stage_of
from simphi.ir import flow, walk
from simphi.ir.constructs import LOCK, MARK, POLL, UNLOCK
from simphi.ir.nodes import (
    Assign,
    Block,
    Call,
    Const,
    Exit,
    Expr,
    If,
    Kernel,
    Load,
    Loop,
    Op,
    Scope,
    Statement,
    Store,
    Var,
    While,
)
from simphi.ir.operators import is_intrinsic
from simphi.ir.outline import AnyLoop, Outline, Segment
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Form
from simphi.vectorize.vector_loop import VectorLoop


def _is_named(variable: Var) -> bool:
    """Whether the source has it, as a variable that is no array."""
    return str(variable).isidentifier()


def _is_index(node: Node) -> bool:
    """Whether it is a loop's index, whose updates are part of the loop's control."""
    return _is_index(node.inputs[0]) if node.kind in ("cast", "reload") else node.kind == "index"


_FUSABLE = ("add", "sub", "mul")
_Values = dict[flow.Place, Node]  # an allocation's value is the last thing that changed it


class Graph:
    """The nodes of a kernel, if the loops in `vectors` run in lanes and the others do not."""

    def __init__(
        self,
        kernel: Kernel,
        outline: Outline,
        forms: Mapping[AnyLoop, Mapping[int, Form]],
        vectors: Mapping[AnyLoop, VectorLoop],
        optimizes: bool,
    ) -> None:
        self.nodes: list[Node] = []  # inputs before their users
        self.carried: dict[AnyLoop, dict[Var, Node]] = {}
        self.constants: dict[Node, float] = {}
        self.conditions: dict[If, Node] = {}
        self.guarded: dict[If, list[Node]] = {}  # what its arms compute that was not known before
        self.trips: dict[AnyLoop, Node] = {}  # of the counted loops
        self.rises_from: dict[Node, Node] = {}  # the start of each index that only grows
        self.allocations: dict[Node, frozenset[str]] = {}  # that a load or a store may reach
        self._outline, self._forms, self.vectors = outline, forms, vectors
        self._optimizes, self._line = optimizes, 0
        self._floor = 0  # the depth of the call that the current statement is in
        self._arguments = walk.parameter_assignments(kernel.body)
        self._values: _Values = {}
        self._known: dict[Hashable, Node] = {}
        self._rows: dict[Hashable, dict[int, Node]] = defaultdict(dict)  # accesses, by their place
        self._exits: dict[int, list[_Values]] = {}
        self._path = [outline.segments[0]]  # the current segment at each depth
        self._passed: list[Segment] = []  # those that every path to the current statement runs
        self._after_tests: set[Segment] = set()  # what follows the test at the top of a `while`
        self._roots: list[Node] = []
        self._repeats = 1
        self._block(kernel.body)
        self._roots += [self._value(variable) for variable in walk.variables(kernel.result)]
        self._mark_needed()

    def vector_loop(self, segment: Segment) -> VectorLoop | None:
        """The vector loop in whose lanes a segment runs, if there is one."""
        return next((self.vectors[loop] for loop in segment.loops if loop in self.vectors), None)

    def partial_results(self, loop: AnyLoop) -> list[Node]:
        """The carried variables that a vector loop is free to split into partial results."""
        reductions = self.vectors[loop].scalars.reductions if loop in self.vectors else ()
        return [self.carried[loop][reduction.variable] for reduction in reductions]

    def place(self, access: Node) -> tuple[Hashable, int]:
        """The part of an address that is not constant, and the bytes that are."""
        base, offset = self._split(access.address[0])
        parts: list[Hashable] = [access.segment, access.type, base]
        for index, stride in zip(access.address[1::3], access.address[2::3], strict=True):
            rest, steps = self._split(index) if stride in self.constants else (index, 0)
            parts += [(rest, stride)] if rest else []
            offset += steps * int(self.constants.get(stride, 0))
        return tuple(parts), offset

    def _split(self, node: Node) -> tuple[Node | None, int]:
        """A value as another one plus a constant."""
        if node in self.constants:
            return None, int(self.constants[node])
        if node.kind == "cast" and node.inputs[0].type.is_integer:
            return self._split(node.inputs[0])
        if node.kind in ("add", "sub") and node.inputs[1] in self.constants:
            rest, offset = self._split(node.inputs[0])
            return rest, offset + int(self.constants[node.inputs[1]]) * (-1) ** (node.kind == "sub")
        return node, 0

    def _add(self, kind: str, type: Type, *inputs: Node, depth: int = -1) -> Node:
        varying = any(node.varying for node in inputs)
        node = Node(kind, type, self._path[depth], inputs, varying=varying, line=self._line)
        node.repeats = self._repeats if self.vector_loop(self._path[depth]) else 1
        node.is_optimized = self._optimizes
        node.number = len(self.nodes)
        self.nodes.append(node)
        return node

    def _value(self, place: flow.Place | Const) -> Node:
        if not isinstance(place, Const) and place in self._values:
            return self._values[place]
        if place not in self._known:
            kind = Type.POINTER if isinstance(place, str) else place.type
            self._known[place] = self._add("given", kind, depth=0)
            if isinstance(place, Const):
                self.constants[self.nodes[-1]] = place.value
        return self._known[place]

    def _expr(self, expr: Expr) -> Node:
        if isinstance(expr, Var) and not self._optimizes and _is_named(expr):
            return self._add("reload", expr.type, self._value(expr))
        if isinstance(expr, Const | Var):
            return self._value(expr)
        parts = tuple(self._expr(part) for part in walk.timed_operands(expr))
        stage = (
            stage_of(expr.operator)
            if isinstance(expr, Op) and is_intrinsic(expr.operator)
            else None
        )
        if stage and (same := self._unchanged(stage, parts)):
            return same
        state = self._state(expr.address.allocations, parts) if isinstance(expr, Load) else parts
        key = ("load" if isinstance(expr, Load) else expr.operator, expr.type, state)
        known = self._known.get(key)
        if known is not None and self._optimizes and self._reaches_here(known):
            return known.inputs[0] if known.kind == "store" else known
        self._line = expr.position.line or self._line
        depth = self._lowest_depth(state, may_fault=isinstance(expr, Load))
        if isinstance(expr, Load):
            self._known[key] = self._access(self._add("load", expr.type, depth=depth), expr, parts)
        elif stage:
            kind = (
                stage.name
                if stage.steps == (("arithmetic", 1),) and stage.name in _FUSABLE
                else "intrinsic"
            )
            self._known[key] = self._add(kind, expr.type, *parts, depth=depth)
            self.nodes[-1].stage = stage
        else:
            self._known[key] = self._add(expr.operator, expr.type, *parts, depth=depth)
        return self._known[key]

    def _unchanged(self, stage: IntrinsicOperator, parts: tuple[Node, ...]) -> Node | None:
        """The operand of an intrinsic that is no instruction. From 256 bits on, loads broadcast."""
        used = [part for part in parts if part not in self.constants]
        is_wide = stage.lanes * stage.element.size > 16
        is_spread = stage.steps == (("broadcast", 1),) and is_wide and stage.mask is None
        if len(used) == 1 and (not stage.steps or (is_spread and used[0].kind == "load")):
            return used[0]
        return None

    def _state(self, allocations: frozenset[str], address: tuple[Node, ...]) -> tuple[Node, ...]:
        """The nodes that decide what a load gives: its address, and the last stores there."""
        return address + tuple(self._value(name) for name in sorted(allocations))

    def _reaches_here(self, node: Node) -> bool:
        """Whether a node is sure to have been computed on every path to the current statement."""
        return node.segment in self._passed

    def _lowest_depth(self, inputs: tuple[Node, ...], may_fault: bool) -> int:
        """How far out a value can move. A load stays under its condition, as it may fault."""
        depth = len(self._path) - 1
        floor = max(self._floor, *(node.depth for node in inputs)) if self._optimizes else depth
        while depth > floor and not (may_fault and self._is_guarded(self._path[depth])):
            depth -= 1
        return depth

    def _is_guarded(self, segment: Segment) -> bool:
        """A compiler copies a `while`'s test before the loop, so the rest of its body is sure."""
        return segment.conditional and segment not in self._after_tests

    def _access(self, node: Node, access: walk.Access, address: tuple[Node, ...]) -> Node:
        loops = node.segment.loops
        stepping = next((loop for loop in loops if loop in self.vectors), loops and loops[-1])
        node.form = self._forms.get(stepping, {}).get(access.site) if stepping else None
        if access.address.mask:  # it is an operand, and no part of the address
            node.inputs, address = (*node.inputs, address[-3]), address[:-3]
        node.address, node.site, node.vector = address, access.site, access.address.vector
        self.allocations[node] = frozenset(access.address.allocations)
        row, offset = self.place(node)
        self._rows[row][offset] = node
        is_gathered = node.form and node.form.imposed and self.vector_loop(node.segment)
        node.varying |= any(part.varying for part in address) or bool(
            is_gathered and self._repeats == 1
        )
        return node

    def _block(self, block: Block) -> None:
        passed_before = len(self._passed)
        for statement in block:
            self._path[-1], self._line = self._outline.segment[statement], statement.position.line
            if self._path[-1] not in self._passed:
                self._passed.append(self._path[-1])
            vector = self.vector_loop(self._path[-1])
            if vector and statement in vector.serial and self._repeats == 1:
                self._lane_by_lane(statement, vector)
                continue
            effect = walk.effect(statement)
            parts = tuple(self._expr(part) for part in walk.timed_operands(effect or statement))
            match statement:
                case Assign() if effect:
                    self._roots.append(self._add(effect.operator, effect.type, *parts))
                    self._values[statement.target] = self._roots[-1]
                case Assign():
                    self._assign(statement, parts[0])
                case Store():
                    self._store(statement, parts[0], parts[1:])
                case If():
                    self._branch(statement, parts[0])
                case Call() if statement.callee not in (POLL, MARK):  # those are simphi's own
                    self._call(statement, parts)
                case Scope(kind="combine"):  # the barrier's cost includes it
                    used = set().union(*map(walk.reads, walk.statements(statement.body)))
                    self._roots += map(self._value, sorted(used, key=repr))
                case Scope():
                    self._scope(statement)
                case Exit():
                    self._exits[statement.label].append(dict(self._values))
                case Loop() | While():
                    self._roots += parts
                    self._loop(statement)
        del self._passed[passed_before:]

    def _assign(self, assignment: Assign, value: Node) -> None:
        if not self._optimizes and _is_named(assignment.target) and not _is_index(value):
            value = self._add("spill", value.type, value)
            self._roots.append(value)
        elif assignment in self._arguments:  # the callee knows nothing of it
            value = self._add("merge", value.type, value)
        self._values[assignment.target] = value

    def _store(self, statement: Store, value: Node, address: tuple[Node, ...]) -> None:
        """The element's value is then in a register, and those of its neighbours still are."""
        self._line = statement.position.line
        store = self._access(self._add("store", statement.value.type, value), statement, address)
        self._roots.append(store)

        def key(access: Node) -> Hashable:
            return "load", access.type, self._state(self.allocations[access], access.address)

        row, offset = self.place(store)
        if statement.address.is_lanewise:
            self._values.update(dict.fromkeys(statement.address.allocations, store))
            return
        others = (x for at, x in self._rows[row].items() if abs(at - offset) >= store.type.size)
        valid = [other for other in others if self._known.get(key(other)) is other]
        self._values.update(dict.fromkeys(statement.address.allocations, store))
        self._known.update({key(access): access for access in (*valid, store)})

    def _scope(self, scope: Scope) -> None:
        self._exits[scope.label], floor = [], self._floor
        costs = {"call": ["call"], "simd": ["call"], "atomic": ["atomic"], "critical": 2 * ["lock"]}
        own = costs.get("atomic" if scope.is_lock_free else scope.kind or "", ())
        self._roots += (self._add(kind, Type.I64) for kind in own)
        self._floor = len(self._path) - 1 if scope.kind in ("call", "simd") else floor
        self._block(scope.body)
        self._path[-1], self._floor = self._outline.segment[scope], floor
        self._merge([self._values, *self._exits.pop(scope.label)])

    def _lane_by_lane(self, statement: Statement, vector: VectorLoop) -> None:
        changed, self._repeats = walk.assigned((statement,)), vector.lanes
        used = set().union(*map(walk.reads, walk.statements((statement,))))
        wide = {v: node for v in sorted(used, key=repr) if (node := self._value(v)).varying}
        for variable, node in wide.items():
            is_free = node.kind in ("index", "cast") or variable in vector.passed
            self._values[variable] = self._add("merge" if is_free else "lane", node.type, node)
            self.nodes[-1].varying = False
        self._block((statement,))
        self._values.update({v: node for v, node in wide.items() if v not in changed})
        for variable in sorted(changed - set(vector.passed), key=repr):
            self._values[variable] = self._add("lane", variable.type, self._value(variable))
            self.nodes[-1].varying = True
        self._repeats = 1

    def _call(self, call: Call, arguments: tuple[Node, ...]) -> None:
        kind = "lock" if call.callee in (LOCK, UNLOCK) else "call"
        node = self._add(kind, call.result.type if call.result else Type.I64, *arguments)
        self._roots.append(node)
        self._known = {key: n for key, n in self._known.items() if not n.address}
        if call.result:
            self._values[call.result] = node

    def _branch(self, branch: If, condition: Node) -> None:
        self._roots.append(self._add("branch", Type.BOOL, condition))
        self.conditions[branch] = condition
        before, ends, first = self._values, [], len(self.nodes)
        for block in walk.blocks(branch):
            self._values = dict(before)
            self._block(block)
            ends.append(self._values)
        self._path[-1], self.guarded[branch] = self._outline.segment[branch], self.nodes[first:]
        self._merge(ends, *([condition] if condition.varying else []))

    def _merge(self, paths: list[_Values], *mask: Node) -> None:
        self._values = {}
        for place in dict.fromkeys(place for path in paths for place in path):
            options = list(dict.fromkeys(path[place] for path in paths if place in path))
            everywhere = len(options) == 1 and all(place in path for path in paths)
            self._values[place] = (
                options[0] if everywhere else self._add("merge", options[0].type, *options, *mask)
            )

    def _loop(self, loop: AnyLoop) -> None:
        if isinstance(loop, Loop):
            self.trips[loop] = self._folded(self._expr(loop.trips))
        else:
            later = (self._outline.segment[x] for x in loop.body if x in self._outline.openers)
            self._after_tests.update(islice(later, 1))
        self._path.append(self._outline.body[loop])
        in_lanes = self.vector_loop(self._path[-1]) is not None and self._repeats == 1
        heads: _Values = {}
        for place in sorted(walk.assigned(loop.body) | walk.written(loop.body), key=repr):
            first = self._value(place)
            heads[place] = self._add("carried", first.type, first)
            heads[place].varying = in_lanes
        self._values |= heads
        if isinstance(loop, Loop):
            start = self._value(loop.start)
            index = self._values[loop.index] = self._add("index", Type.I64)
            index.varying = loop in self.vectors or start.varying
            if isinstance(loop.step, Const) and loop.step.value > 0:
                self.rises_from[index] = start
        self._block(loop.body)
        self._path.pop()
        for place, head in heads.items():
            head.final = self._values[place]
            self._values[place] = self._add("after", head.type, head.final)
            self.nodes[-1].varying = in_lanes and loop not in self.vectors
        self.carried[loop] = {v: head for v, head in heads.items() if isinstance(v, Var)}

    def _folded(self, trips: Node) -> Node:
        """A loop from `x` to `x + 16` has a constant length."""
        if trips.kind != "trips" or not (step := int(self.constants.get(trips.inputs[2], 0))):
            return trips
        (first, start), (second, stop) = map(self._split, trips.inputs[:2])
        length = Const(Type.I64, len(range(start, stop, step)))
        return self._value(length) if first is second else trips

    def _mark_needed(self) -> None:
        """Marks what costs instructions. Of a stepped address, only the loads in it do."""
        pending = [(root, True) for root in self._roots]
        seen = set()
        while pending:
            node, needed = pending.pop()
            needed = needed or node.kind in ("load", "carried")
            if (node, needed) in seen:
                continue
            seen.add((node, needed))
            node.needed |= needed
            used = [(part, needed) for part in (*node.inputs, node.final) if part is not None]
            used += [(part, not node.stepped) for part in node.address]
            for part, part_needed in used:
                if part_needed:
                    part.users.append(node)
            pending += used
