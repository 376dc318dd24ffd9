"""Lowers Python expressions to values, in Python's order of evaluation.

A value is an expression tree whose loads happen where it is finally used. So before code that
stores is emitted, such as an inlined helper, the values evaluated earlier are loaded into
temporaries.
"""

import ast
import dis
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from types import ModuleType

import numpy as np

from simphi.diagnostics import suggest
from simphi.frontend.python import (
    arrays,
    choices,
    elementwise,
    functions,
    operators,
    picking,
    products,
    stencils,
    temporaries,
)
from simphi.frontend.python.frame import CallFrame, Closure
from simphi.frontend.python.promotion import from_numba
from simphi.frontend.python.source import Definition, Source
from simphi.frontend.python.values import (
    FALSE,
    NONE,
    TRUE,
    ArrayPart,
    Number,
    OutsideSubset,
    Static,
    Value,
    describe,
    is_array,
    number,
)
from simphi.ir.constants import constant
from simphi.ir.nodes import Expr

_LONGEST_CHAIN = 64  # of operators in one expression; a longer one is split, to keep trees shallow
_USE_AN_ARRAY = "Use a tuple, or an array such as np.empty(n) and a count."
_REFUSALS: dict[type[ast.expr], str] = {
    ast.List: f"Lists are not supported. {_USE_AN_ARRAY}",
    ast.Set: f"Sets are not supported. {_USE_AN_ARRAY}",
    ast.Dict: f"Dictionaries are not supported. {_USE_AN_ARRAY}",
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
        "Comprehensions are not supported. Write a for loop.",
    ),
    ast.NamedExpr: "The := operator is not supported. Assign on a line of its own.",
    ast.JoinedStr: "Strings are not supported. Return numbers, and format them outside the kernel.",
}


@dataclass(frozen=True)
class Expressions:
    """Lowers the expressions of one call."""

    frame: CallFrame

    def value(self, node: ast.expr) -> Value:
        """What an expression stands for. Any statements that it needs are emitted."""
        with self.frame.at(node):
            value = self._value(node)
        is_named = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        return (
            replace(value, text=ast.unparse(node))
            if isinstance(value, ArrayPart) and is_named
            else value
        )

    def values(self, nodes: Sequence[ast.expr]) -> list[Value]:
        """The values of several expressions, with each `*tuple` spread out."""
        done: list[Value] = []
        for node in nodes:
            done, value = self.following(
                done, node.value if isinstance(node, ast.Starred) else node
            )
            if not isinstance(node, ast.Starred):
                done.append(value)
            elif isinstance(value, tuple):
                done.extend(value)
            else:
                raise OutsideSubset(
                    f"Only a tuple can be spread with *, not {describe(value)}. Use a tuple."
                )
        return done

    def following(self, earlier: list[Value], node: ast.expr) -> tuple[list[Value], Value]:
        """Evaluates a node. If it calls a helper that stores, the earlier values load first."""
        out = self.frame.out
        with out.nested() as block:
            value = self.value(node)
        earlier = [temporaries.ahead_of(out, tuple(block), item) for item in earlier]
        out.block.extend(block)
        return earlier, value

    def condition(self, node: ast.expr) -> Expr:
        """The truth of an expression."""
        out = self.frame.out
        with self.frame.at(node):
            match node:
                case ast.UnaryOp(ast.Not(), operand):
                    return out.op("not", self.condition(operand))
                case ast.BoolOp(op, [first, *others]):
                    rest = others[0] if len(others) == 1 else _rest_of(node)
                    arms = [lambda: self.condition(rest), lambda: FALSE]
                    if isinstance(op, ast.Or):
                        arms = [lambda: TRUE, arms[0]]
                    return number(choices.choose(self.frame, first, self.condition(first), *arms))
            return operators.truth(out, self.value(node))

    def subscripted(self, node: ast.Subscript) -> tuple[Value, list[arrays.Index]]:
        """What is indexed, and its indices."""
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        absent = ast.copy_location(ast.Constant(None), node)
        bounds = [
            ast.copy_location(ast.Tuple([b or absent for b in (p.lower, p.upper, p.step)]), node)
            if isinstance(p, ast.Slice)
            else p
            for p in parts
        ]
        if any(isinstance(part, ast.Starred) for part in parts):
            raise OutsideSubset("* is not supported in an index. Index by the tuple itself.")
        container, *values = self.values([node.value, *bounds])
        container = temporaries.stored(self.frame.out, container)
        indices: list[arrays.Index] = []
        for part, value in zip(parts, values, strict=True):
            if isinstance(value, tuple) and isinstance(part, ast.Slice):
                indices.append(arrays.Slice(*(None if v is NONE else v for v in value)))
            elif isinstance(value, tuple) and part is node.slice:
                indices.extend(value)
            else:
                indices.append(value)
        return container, indices

    def closure(self, node: Definition) -> Static:
        """An inner function or a lambda as a value, which can read this call's variables."""
        source = self.frame.source
        return Static(Closure(Source(node, source.file, source.outer), self.frame))

    def _value(self, node: ast.expr) -> Value:
        frame = self.frame
        match node:
            case ast.Constant(literal):
                return frame.outside.value_of(literal, "")
            case ast.Name(name):
                return frame.look_up(name)
            case ast.Tuple(items):
                return tuple(self.values(items))
            case ast.BinOp() | ast.UnaryOp() if (folded := _folded_by_python(node)) is not None:
                return frame.outside.value_of(folded, "")
            case ast.BinOp():
                return self._arithmetic(node)
            case ast.UnaryOp(ast.Not()):
                return self.condition(node)
            case ast.UnaryOp(op, operand):
                return self._operate(operators.unary, op, self.value(operand))
            case ast.BoolOp():
                return self._and_or(node)
            case ast.Compare(left, ops, others):
                return self._comparison(self.value(left), ops, others)
            case ast.IfExp(test, body, orelse):
                arms = (lambda: self.value(body), lambda: self.value(orelse))
                return choices.choose(frame, test, self.condition(test), *arms)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript():
                return self._item(node)
            case ast.Call():
                return self._call(node)
            case ast.Lambda():
                return self.closure(node)
        fallback = f"'{ast.unparse(node)}' is not supported. Use numbers, arrays and tuples."
        raise OutsideSubset(_REFUSALS.get(type(node), fallback))

    def _operate(self, scalar: Callable[..., Number], op: ast.AST, *operands: Value) -> Value:
        out = self.frame.out
        first, last = operands[0], operands[-1]
        if isinstance(op, ast.MatMult) and any(map(is_array, operands)):
            return products.dot(out, first, last)
        if isinstance(op, ast.Add) and isinstance(first, tuple) and isinstance(last, tuple):
            return first + last
        ufunc = operators.UFUNCS.get(type(op))
        return elementwise.apply(out, ufunc, partial(scalar, out, op), *operands)

    def _arithmetic(self, node: ast.BinOp) -> Value:
        chain = [node]
        while isinstance(left := chain[-1].left, ast.BinOp) and _folded_by_python(left) is None:
            chain.append(left)
        result = self.value(chain[-1].left)
        for count, link in enumerate(reversed(chain), 1):
            (result,), right = self.following([result], link.right)
            result = self._operate(operators.binary, link.op, result, right)
            if count % _LONGEST_CHAIN == 0 and isinstance(result, Expr):
                result = self.frame.out.once(result)
        return result

    def _and_or(self, node: ast.BoolOp) -> Value:
        """`a and b` gives one of its operands, which need not be a bool."""
        out = self.frame.out
        first = number(self.value(node.values[0]))
        rest = node.values[1] if len(node.values) == 2 else _rest_of(node)
        is_and = isinstance(node.op, ast.And)
        if first.type is TRUE.type:
            decided: Expr = FALSE if is_and else TRUE
        else:
            decided = first = out.once(first)
        arms: list[choices.Arm] = [lambda: self.value(rest), lambda: decided]
        truth = operators.truth(out, first)
        return choices.choose(self.frame, node, truth, *(arms if is_and else arms[::-1]))

    def _comparison(self, left: Value, ops: Sequence[ast.cmpop], rest: Sequence[ast.expr]) -> Value:
        out = self.frame.out
        (left,), right = self.following([left], rest[0])
        if len(ops) == 1:
            return self._operate(operators.compare, ops[0], left, right)
        middle = out.once(number(right))
        holds = operators.compare(out, ops[0], left, middle)
        arms = (lambda: self._comparison(middle, ops[1:], rest[1:]), lambda: FALSE)
        return choices.choose(self.frame, rest[0], holds, *arms)

    def _attribute(self, node: ast.Attribute) -> Value:
        owner, name = self.value(node.value), node.attr
        if name in getattr(owner, "_fields", ()):
            item: Value = getattr(owner, name)
            return item
        if not isinstance(owner, Static | tuple):
            return functions.attribute(self.frame.out, owner, name)
        thing = owner.value if isinstance(owner, Static) else None
        if not isinstance(thing, ModuleType | np.dtype | np.finfo | np.iinfo):
            raise OutsideSubset(
                f"Attributes of {describe(owner)}, such as .{name}, are not supported. "
                "Pass numbers and arrays as arguments of their own."
            )
        if not hasattr(thing, name):
            known = [other for other in dir(thing) if not other.startswith("_")]
            hint = suggest(name, known) if get_close_matches(name.lower(), known) else ""
            raise OutsideSubset(f"'{ast.unparse(node)}' does not exist. {hint}".strip())
        if isinstance(thing, np.iinfo) and name in ("min", "max"):
            return constant(from_numba(thing.dtype), getattr(thing, name))
        return self.frame.outside.value_of(getattr(thing, name), ast.unparse(node))

    def _item(self, node: ast.Subscript) -> Value:
        out = self.frame.out
        container, indices = self.subscripted(node)
        if isinstance(container, Static) and isinstance(container.value, stencils.StencilWindow):
            return container.value.item(out, indices)
        if isinstance(container, ArrayPart):
            part, chosen = picking.select(out, container, indices)
            return (
                picking.read(out, part, chosen)
                if chosen
                else arrays.read(out, part, ast.unparse(node))
            )
        if isinstance(container, tuple) and len(indices) == 1:
            return arrays.tuple_item(out, container, indices[0])
        raise OutsideSubset(
            f"'{ast.unparse(node.value)}' is {describe(container)}, which cannot be indexed so. "
            "Index an array, or a tuple once."
        )

    def _call(self, node: ast.Call) -> Value:
        callee, name = self.value(node.func), ast.unparse(node.func)
        if not isinstance(callee, Static):
            raise OutsideSubset(
                f"'{name}' is {describe(callee)}, which cannot be called. Call a function."
            )
        handler = functions.handler(callee.value, name)
        keywords = [keyword.arg for keyword in node.keywords if keyword.arg]
        if len(keywords) < len(node.keywords):
            raise OutsideSubset(
                f"** is not supported in a call of {name}(). Write each keyword out."
            )
        given = [*node.args, *(keyword.value for keyword in node.keywords)]
        if any(callee.value is other for other in (np.array, np.asarray)):
            given = [_as_tuple(argument) for argument in given]
        values = self.values(given)
        count = len(values) - len(keywords)
        return handler(self.frame, values[:count], dict(zip(keywords, values[count:], strict=True)))


def require_writable(frame: CallFrame, target: ArrayPart) -> None:
    if not target.allocations.isdisjoint(frame.outside.constants):
        raise OutsideSubset(
            f"'{target.text}' is a global array, which numba makes read-only. "
            "Pass it as an argument."
        )


def _as_tuple(node: ast.expr) -> ast.expr:
    """Turns the list in `np.array([x, y])` into a tuple, since it only spells out items."""
    if not isinstance(node, ast.List):
        return node
    return ast.copy_location(ast.Tuple([_as_tuple(item) for item in node.elts]), node)


def _rest_of(node: ast.BoolOp) -> ast.BoolOp:
    return ast.copy_location(ast.BoolOp(node.op, node.values[1:]), node.values[1])


def _folded_by_python(node: ast.expr) -> object:
    """The value of arithmetic on literals, if Python computes it before numba sees it.

    The two differ: `2 ** -1` is 0.5 and `2**64 - 1` does not overflow.
    """
    parts = (ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Constant)
    if not all(isinstance(part, parts) for part in ast.walk(node)):
        return None
    code = compile(ast.Expression(node), "<literal>", "eval")
    steps = [step for step in dis.get_instructions(code) if step.opname != "RESUME"]
    is_folded = all(step.opname.startswith(("LOAD_", "RETURN_")) for step in steps)
    return steps[0].argval if is_folded else None
