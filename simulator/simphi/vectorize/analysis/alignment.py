"""Finds the pointers whose alignment a compiler knows from their own function.

Those are named arrays, the results of allocators that align, and pointers that the source promises
to be aligned, with all that are computed from them. A function's parameters bring nothing along.
"""

from simphi.ir import walk
from simphi.ir.failures import Failure
from simphi.ir.nodes import Assign, Block, Expr, If, Op, Statement, Var
from simphi.ir.types import Type

_ALIGNING = ("_mm_malloc", "mkl_malloc", "memalign", "aligned_alloc", "valloc")


def aligned_pointers(body: Block) -> set[Expr]:
    """Variables, and the loads of those that live in memory."""
    statements, passed = list(walk.statements(body)), walk.parameter_assignments(body)
    known: set[Expr] = {s.result for s in walk.calls(body) if s.callee in _ALIGNING and s.result}
    known |= {p for s in statements if _is_promise(s) for p in _promised(s)}
    assignments = [s for s in statements if isinstance(s, Assign) and s.target.type is Type.POINTER]
    for statement in 2 * assignments:
        if statement not in passed and is_aligned(statement.value, known):
            known.add(statement.target)
    return known


def is_aligned(pointer: Expr, known: set[Expr]) -> bool:
    """Whether it lies at a distance that the compiler can work out from an aligned place."""
    if pointer in known or (isinstance(pointer, Var) and pointer.name.startswith("&")):
        return True
    parts = pointer.operands if isinstance(pointer, Op) else ()
    pointers = [part for part in parts if part.type is Type.POINTER]
    return bool(pointers) and all(is_aligned(part, known) for part in pointers)


def _is_promise(statement: Statement) -> bool:
    failing = statement.then[0] if isinstance(statement, If) and statement.then else None
    return isinstance(failing, Assign) and failing.value == Failure.ALIGNMENT.expression(
        failing.position
    )


def _promised(promise: Statement) -> list[Expr]:
    return [part for part in walk.expressions(promise) if part.type is Type.POINTER][-1:]
