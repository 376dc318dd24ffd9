"""Teaches numba `simphi.loop`.

Calls are rewritten before type inference: an `@overload` would be several times slower than
`range`, and would never become a `prange`.
"""

import functools
from typing import Any

import numba
from numba.core import ir
from numba.core.ir_utils import get_definition, guard
from numba.core.rewrites import Rewrite, register_rewrite

from simphi.frontend.loop import loop


@functools.cache
def register() -> None:
    """Makes `loop` usable under `@njit`. numba calls this through the package's entry point."""
    register_rewrite("before-inference")(_LoopToRange)


def _known_value(function: Any, variable: Any) -> object:
    """The constant, global or module attribute that a variable holds, if any."""
    definition = guard(get_definition, function, variable)
    if isinstance(definition, ir.Const | ir.Global | ir.FreeVar):
        return definition.value
    if isinstance(definition, ir.Expr) and definition.op == "getattr":
        return getattr(_known_value(function, definition.value), definition.attr, None)
    return None


class _LoopToRange(Rewrite):
    def match(self, func_ir: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        self.function, self.block = func_ir, block
        calls = block.find_exprs("call")
        self.calls = [call for call in calls if _known_value(func_ir, call.func) is loop]
        return bool(self.calls)

    def apply(self) -> Any:
        for call in self.calls:
            parallel = dict(call.kws).get("parallel")
            is_parallel = parallel is not None and _known_value(self.function, parallel)
            self._redefine(call.func, numba.prange if is_parallel else range)
            call.kws = ()
        return self.block

    def _redefine(self, variable: Any, value: type) -> None:
        """Replaces the load of `loop` itself, which numba could not type."""
        old = get_definition(self.function, variable)
        for block in self.function.blocks.values():
            for assignment in block.find_insts(ir.Assign):
                if assignment.value is old:
                    assignment.value = ir.Global(value.__name__, value, old.loc)
                    self.function._definitions[assignment.target.name] = [assignment.value]
