"""Chooses the operations that a compiler would emit for one node of the value graph.

The answer is a few steps, each a kind of operation in the machine file and how many of it run in a
row. It depends on the operands that are constants, and on what the compiler may do to
floating-point arithmetic: multiply by a reciprocal, or refine an estimate in place of dividing.
"""

from math import pi

from simphi.cost.branches import is_selected
from simphi.cost.graph import Graph
from simphi.cost.nodes import Node
from simphi.ir import walk
from simphi.ir.nodes import Op
from simphi.ir.operators import COMPARISONS
from simphi.ir.types import Type
from simphi.machine.schema import Machine

Steps = list[tuple[str, float]]  # the first names the whole

FLOAT_ARITHMETIC = {"add", "sub", "mul"}
SLOW_FLOAT = {
    **dict.fromkeys(["div", "floordiv", "mod", "fmod"], "divide"),
    **dict.fromkeys(["sqrt", "hypot"], "sqrt"),
    **{"exp": "exp", "expm1": "exp", "exp2": "exp2"},
    **dict.fromkeys(["log", "log2", "log10", "log1p"], "log"),
    **dict.fromkeys(["sin", "cos", "tan", "asin", "acos", "atan", "atan2"], "trig"),
    **dict.fromkeys(["sinh", "cosh", "tanh"], "trig"),
    **dict.fromkeys(["pow", "powi", "cbrt", "asinh", "acosh", "atanh"], "pow"),
    **dict.fromkeys(["erf", "erfc", "tgamma", "lgamma"], "special"),
}
_COMMUTING = {"add", "mul", "and", "or", "xor", "min", "max"}
_OVERWRITING = {"sub", "shl", "shr", "and", "or", "xor"}  # of scalar integers
_OVERWRITING_SSE = _OVERWRITING | _COMMUTING | {"div"}
_SEEDING = 624 / 4  # draws that take as long as setting each word of a generator
_BLEND = 3  # without masks: and, and-not, or


def rough_cost(op: Op, machine: Machine) -> float:
    """What one operation costs by itself, with a simple one as 1."""
    kind, core = SLOW_FLOAT.get(op.operator) if op.type.is_float else None, machine.core
    return core.operations[core.priced_kind(kind)].scalar64.cost if kind else 1


def element_size(node: Node) -> int:
    if node.stage or node.vector:
        return node.element.size
    return max(n.type.size for n in (node, *node.inputs) if not n.type.is_vector or n is node)


class Operations:
    """Chooses the operations for the nodes of one graph, as one machine's compiler would."""

    def __init__(self, graph: Graph, machine: Machine) -> None:
        self._graph, self._machine, self._compiler = graph, machine, machine.compiler
        self._constants = graph.constants
        self._blending = {
            condition
            for branch, condition in graph.conditions.items()
            if is_selected(branch, graph, machine.compiler)
            and all(variable.type.is_float for variable in walk.assigned((branch,)))
        }

    def steps(self, node: Node) -> Steps:
        if node.stage:
            return [(self._instruction(x, node), n) for x, n in node.stage.steps] or [("simple", 0)]
        return self._own_steps(node) + [("copy", 1)] * self._needs_copy(node)

    def _instruction(self, kind: str, node: Node) -> str:
        """The operation for a step of an intrinsic.

        Knights Corner divides by the compiler's own sequence.
        """
        machine = self._machine
        if kind not in ("divide", "sqrt"):
            return {"fma": "arithmetic", "broadcast": "permute", "swizzle": "permute"}.get(
                kind, kind
            )
        if machine.instruction_set == "knc" and self._compiler.estimates != "nothing":
            return kind
        is_narrow = node.lanes > 1 and 8 * node.type.size < machine.vector_bits
        return "narrow_divide" if is_narrow and kind == "divide" else f"exact_{kind}"

    def _needs_copy(self, node: Node) -> bool:
        """An instruction of two operands overwrites one, which is copied if it is still needed."""
        is_sse = self._machine.built_bits == self._compiler.vector_bits == 128
        kinds = _OVERWRITING_SSE if node.type.is_float or node.varying else _OVERWRITING
        if node.kind not in kinds or (kinds is _OVERWRITING_SSE and not is_sse):
            return False
        operands = node.inputs if node.kind in _COMMUTING else node.inputs[:1]
        return all(
            part.depth < node.depth or any(user.number > node.number for user in part.users)
            for part in operands
        )

    def _own_steps(self, node: Node) -> Steps:
        match node.kind:
            case "cast":
                return self._cast(node)
            case "call":
                return [("simple", self._compiler.call + len(node.inputs))]
            case "allocate" | "seed" | "draw" | "draw_normal":
                return self._of_runtime(node.kind)
            case "reuse":
                return [("simple", 0)]
            case "atomic":
                return [("locked", 1)]
            case "lock":  # or unlock: half of a critical section
                return [("locked", 1), ("simple", self._compiler.critical_section / 2)]
            case "index" if not node.inputs:  # a scalar index is part of the loop's control
                return [("simple", int(node.varying))]
            case "branch":
                return [("simple", int(node.varying or not self._machine.core.fuses_branches))]
            case "not" if node.type is Type.BOOL:  # the comparison is turned round
                return [("simple", 0)]
            case "select" if node.varying and not self._compiler.masks:
                return [("simple", _BLEND)]
            case "select":  # a condition that the loop leaves alone is tested outside it
                return [("simple" if node.inputs[0].depth < node.depth else "select", 1)]
        if node.kind in COMPARISONS and node.inputs[0].type.is_float:
            return [("simple" if self._only_selects(node) else "compare", 1)]
        return self._of_floats(node) if node.type.is_float else self._of_integers(node)

    def _of_runtime(self, name: str) -> Steps:
        """An array is also freed. The polar method makes two normal numbers of 16 / pi draws."""
        calls = self._machine.library_calls
        if name == "allocate":
            return [("simple", calls.array_instructions), ("locked", 1)]
        draws = {"draw": 1, "seed": _SEEDING, "draw_normal": 8 / pi}[name]
        slow = [(SLOW_FLOAT[x], 0.5) for x in ("log", "sqrt", "div") if name == "draw_normal"]
        return [("simple", draws * calls.draw_instructions), *slow]

    def _only_selects(self, comparison: Node) -> bool:
        """Whether its result stays in the vector unit, as a mask that chooses between floats."""
        return self._compiler.optimizes and all(
            user.type.is_float or (user.kind == "branch" and comparison in self._blending)
            for user in comparison.users
        )

    def _cast(self, node: Node) -> Steps:
        source = node.inputs[0]
        if source.type.is_float or node.type.is_float:
            return [("convert" if node.type.is_float else "to_integer", 1)]
        if source.type is Type.BOOL:
            return [("simple", int(source.kind != "load"))]
        is_free = source.kind in ("load", "given") or self._is_induction(source) or node.varying
        is_extended = source.type.is_signed and source.type.size < node.type.size
        return [("shift", int(is_extended and not is_free))]

    def _of_integers(self, node: Node) -> Steps:
        constants = [abs(int(self._constants[x])) for x in node.inputs if x in self._constants]
        if node.kind in ("floordiv", "mod", "quot", "rem"):
            return self._quotient(node)
        if node.kind in ("popcount", "clz", "ctz"):  # as long as a product, on the same unit
            return [("multiply", 1)]
        if node.kind == "powi":
            return [("multiply", self._compiler.integer_power)]
        if node.kind == "mul" and constants and constants[0].bit_count() <= 2:
            return [("shift", 1), ("simple", max(constants[0].bit_count() - 1, 0))]
        if node.kind == "mul":
            return [("simple" if self._is_induction(node) else "multiply", 1)]
        if node.kind in ("min", "max", "abs") and not node.varying:
            return [("select", 1), ("simple", 1)]
        return [("shift" if node.kind in ("shl", "shr") else "simple", 1)]

    def _is_induction(self, node: Node) -> bool:
        """Whether it grows by the same in each iteration, so that an addition can make it."""
        moving = [part for part in node.inputs if part.depth == node.depth]
        if node.kind == "index" and not node.inputs:
            return self._compiler.optimizes
        if node.final and node.final.kind in ("add", "sub"):
            return [part for part in node.final.inputs if part.depth == node.depth] == [node]
        is_linear = node.kind in ("cast", "add", "sub", "mul") and node.type.is_integer
        return is_linear and len(moving) == 1 and self._is_induction(moving[0])

    def _quotient(self, node: Node) -> Steps:
        """A constant divisor becomes the high half of a product with its reciprocal, and shifts."""
        if (divisor := self._constants.get(node.inputs[1])) is None:
            kind = "integer_divide" if node.type.is_signed else "unsigned_divide"
            return [("simple", 1) if _has_its_quotient(node) else (kind, 1)]
        fixes = self._compiler.division_by_constant - 1  # of the sign, and the shift
        if abs(int(divisor)).bit_count() == 1:
            rounds_to_zero = node.type.is_signed and node.kind in ("quot", "rem")
            return [("simple", 1 + fixes * rounds_to_zero)]
        steps: Steps = [("high_multiply", 1), ("simple", fixes if node.type.is_signed else 1)]
        return steps + [("multiply", 1), ("simple", 1)] * (node.kind in ("mod", "rem"))

    def _of_floats(self, node: Node) -> Steps:
        power = self._power(node)
        if node.kind in ("sqrt", "pow") and self._only_divides(node):
            return [("reciprocal_root", 1), ("arithmetic", int(2 * (power or 0)).bit_length())]
        if node.kind == "div":
            return self._division(node)
        if power is not None and power % 1 == 0.5:
            return [(self._precise(node, "sqrt"), 1), ("arithmetic", int(power).bit_length())]
        if power is not None and power % 1 == 0:
            products: Steps = [("arithmetic", int(power).bit_length())]
            return [(self._precise(node, "divide"), 1)] * (power < 0) + products
        if node.kind in FLOAT_ARITHMETIC:
            return [("arithmetic", 1)]
        kind = SLOW_FLOAT.get(node.kind, "simple")
        return [(self._precise(node, kind) if kind in ("divide", "sqrt") else kind, 1)]

    def _power(self, node: Node) -> float | None:
        """The exponent of a power that becomes roots and products."""
        power = self._constants.get(node.inputs[-1]) if node.kind == "pow" else None
        is_small = power is not None and abs(power) <= self._compiler.largest_expanded_power
        return power if is_small and self._compiler.reciprocals != "never" else None

    def _division(self, node: Node) -> Steps:
        dividend, divisor = node.inputs
        reciprocals, constant = self._compiler.reciprocals, self._constants.get(divisor)
        product: Steps = [("arithmetic", int(self._constants.get(dividend) != 1))]
        if self._only_divides(divisor):
            return product
        is_exact = bool(constant) and abs(constant or 0).hex().startswith("0x1.0000000000000p")
        if is_exact or (reciprocals != "never" and divisor.depth < node.depth):
            return [("arithmetic", 1)]
        quotient: Steps = [(self._precise(node, "divide"), 1)]
        others = [x for x in divisor.users if _is_over(x, divisor) and x.segment is node.segment]
        if reciprocals != "shared" or len(set(others)) < 2:
            return quotient
        return quotient + product if node is others[0] else product

    def _precise(self, node: Node, kind: str) -> str:
        """The exact division or root, or one from an estimate, whichever the compiler may use."""
        if self._estimates(node):
            return f"quick_{kind}" if self._compiler.estimates == "all" else kind
        is_narrow = node.varying and self._machine.built_bits < self._machine.vector_bits
        if self._compiler.estimates == "vectors" and not node.varying:
            return kind
        return "narrow_divide" if is_narrow and kind == "divide" else f"exact_{kind}"

    def _estimates(self, node: Node) -> bool:
        """Older instruction sets have estimates only for vectors of float32."""
        of_floats = node.varying and node.type is Type.F32
        is_native = self._machine.built_bits == self._machine.vector_bits
        return {
            "nothing": False,
            "floats": of_floats,
            "vectors": node.varying,
            "all": is_native or node.varying,
        }[self._compiler.estimates]

    def _only_divides(self, node: Node) -> bool:
        """Whether it is a root, or a power of one, of which only the reciprocal is needed."""
        root = self._root_in(node)
        if root is None or not (self._estimates(root) or self._compiler.estimates == "vectors"):
            return False
        return self._is_divisor(root)

    def _is_divisor(self, node: Node) -> bool:
        return bool(node.users) and all(
            _is_over(user, node) or (self._root_in(user) is not None and self._is_divisor(user))
            for user in node.users
        )

    def _root_in(self, node: Node) -> Node | None:
        """The root in `sqrt(x)` and, for a compiler that regroups, `x * sqrt(x)` and the like."""
        if node.kind == "sqrt" and self._compiler.reciprocals != "never":
            return node
        if self._compiler.reciprocals != "shared" or not node.type.is_float:
            return None
        if node.kind == "cast":
            return self._root_in(node.inputs[0])
        if node.kind == "mul":
            pairs = (node.inputs, node.inputs[::-1])
            return next((a for a, b in pairs if a.kind == "sqrt" and a.inputs[0] is b), None)
        return node if (self._power(node) or 0) % 1 == 0.5 else None


def _is_over(user: Node, divisor: Node) -> bool:
    return user.kind == "div" and user.inputs[1] is divisor and user.inputs[0] is not divisor


def _has_its_quotient(remainder: Node) -> bool:
    """One division gives both the quotient and the remainder."""
    partner = {"rem": "quot", "mod": "floordiv"}.get(remainder.kind)
    return any(
        (x.kind, x.inputs, x.segment) == (partner, remainder.inputs, remainder.segment)
        for x in remainder.inputs[0].users
    )
