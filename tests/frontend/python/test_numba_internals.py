"""Names each private part of numba that simphi uses. `pyproject.toml` bounds numba's version."""

import importlib

import numba
import pytest
from numba.core.compiler import run_frontend


def double(x):
    return 2 * x


@pytest.mark.parametrize(
    "name",
    [
        "numba._helperlib:c_helpers",
        "numba.core.errors:UnsupportedBytecodeError",
        "numba.core.ir:Global",
        "numba.core.ir_utils:get_definition",
        "numba.core.ir_utils:guard",
        "numba.core.registry:cpu_target",
        "numba.core.rewrites:register_rewrite",
        "numba.np.ufunc.dufunc:DUFunc",
        "numba.np.ufunc.gufunc:GUFunc",
        "numba.stencils.stencil:StencilFunc",
    ],
)
def test_a_module_has_its_member(name):
    module, _, member = name.partition(":")
    assert hasattr(importlib.import_module(module), member)


def test_a_dispatcher_shows_its_options():
    free, fixed = (
        numba.njit(parallel=True, locals={"y": numba.int8})(double),
        numba.njit("f4(f4)")(double),
    )
    assert free.targetoptions["parallel"] and free.locals == {"y": numba.int8}
    assert (free._can_compile, fixed._can_compile) == (True, False)


def test_the_intermediate_form_has_its_definitions():
    assert "x" in run_frontend(double)._definitions


def test_ufuncs_and_stencils_show_their_functions():
    assert numba.vectorize(double).__wrapped__ is double
    general = numba.guvectorize("(n)->(n)")(copied := lambda x, y: None)
    assert (general.__wrapped__, general.gufunc_builder.signature) == (copied, "(n)->(n)")
    stencil = numba.stencil(cval=1.0)(shifted := lambda a: a[1])
    assert (stencil.kernel_ir.func_id.func, stencil.options) == (shifted, {"cval": 1.0})
