import os
import sys
from pathlib import Path

import numpy as np
import pytest

from simphi.diagnostics import InputError, Position
from simphi.scenario.workload import Workload
from simphi.scenario.workload_files import load_workload

HERE = Position("s.yaml", 3)
SCALE = """\
import numpy as np
def inputs(n=4, shift=0.5, wide=True):
    return {"s": np.float32(2), "a": np.full(n, shift), "k": 1}
def scale(a, s, k, offset=7):
    a[0] = s
"""


@pytest.fixture
def load(tmp_path):
    def load(source, spec="k.py"):
        (tmp_path / spec.partition(":")[0]).write_text(source)
        return load_workload(spec, HERE, tmp_path)

    return load


def refusal_of(action):
    with pytest.raises(InputError) as refused:
        action()
    found = refused.value.diagnostics[0]
    return f"{Path(found.position.file).name}:{found.position.line}: {found.message}"


def test_arguments_come_in_the_kernels_order_with_its_defaults(load):
    arguments = load(SCALE).arguments({"n": 3})
    assert list(arguments) == ["a", "s", "k", "offset"]
    assert arguments["a"].tolist() == [0.5, 0.5, 0.5]
    assert arguments["offset"] == 7


def test_params_take_the_types_of_their_defaults(load):
    typed = load(SCALE).typed_params({"n": 64e6, "shift": "2", "wide": "off"}, lambda _: HERE)
    assert repr(typed) == "{'n': 64000000, 'shift': 2.0, 'wide': False}"


def test_a_param_overrides_a_scalar_argument_in_its_type_and_keeps_a_fraction(load):
    arguments = load(SCALE).arguments({"s": 3, "k": 2.5, "offset": 1.0})
    assert repr(list(arguments.values())[1:]) == "[np.float32(3.0), 2.5, 1]"


def test_without_inputs_params_are_the_arguments(load):
    workload = load("def pi(n, x):\n    return n * x")
    assert repr(workload.arguments({"x": 3.0, "n": 5})) == "{'n': 5, 'x': 3.0}"
    assert "k.py:1: k.py:pi has no value for its argument 'x'" in refusal_of(
        lambda: workload.arguments({"n": 5})
    )


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"shfit": 1}, "s.yaml:3: k.py:scale has no parameter 'shfit'. Did you mean 'shift'?"),
        ({"n": "1,000"}, "s.yaml:3: 'n' must be a number"),
        ({"s": "1,5"}, "s.yaml:3: 's' must be a number"),
        ({"wide": "maybe"}, "s.yaml:3: 'wide' must be true or false"),
    ],
)
def test_bad_params_are_refused_where_they_were_written(load, params, expected):
    assert refusal_of(lambda: load(SCALE).typed_params(params, lambda _: HERE)).startswith(expected)


def test_a_param_cannot_replace_an_array(load):
    assert "'a', which is not a scalar" in refusal_of(lambda: load(SCALE).arguments({"a": 1}))


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("x = (\n", "k.py:1: '(' was never closed"),
        ("\nimport nothing_of_the_kind\n", "k.py:2: ModuleNotFoundError"),
        ("import sys\nsys.exit(3)\n", "k.py:2: The file ends the program with exit(3)"),
        ("import numpy\ndef inputs():\n    numpy.ones(-1)\n", "k.py:3: ValueError: negative"),
        ("def inputs():\n    return (1,)\n", "k.py:1: inputs() returned tuple"),
        ("def inputs(n):\n    return {'a': n}\n", "k.py:1: inputs() needs 'n'"),
        ("def inputs():\n    return {'a': 1, 'b': 2}\n", "k.py:1: inputs() returns 'b'"),
        ("def inputs():\n    return {}\n", "k.py:3: k.py:f has no value for its argument 'a'"),
    ],
)
def test_faults_of_the_file_are_refused_at_its_line(load, before, expected):
    source = before + "def f(a):\n    pass\n"
    assert refusal_of(lambda: load(source).arguments({})).startswith(expected)


def test_kernels_may_share_inputs(load):
    source = SCALE + "def clear(a):\n    a[0] = 0\n"
    assert list(load(source, "k.py:clear").arguments({})) == ["a"]
    assert "several kernels: scale, clear" in refusal_of(lambda: load(source))
    assert load(source, "clear.py").name == "clear.py:clear"
    assert "Did you mean 'clear'?" in refusal_of(lambda: load(source, "k.py:claer"))


def test_helpers_imports_and_scripts_are_not_kernels(load):
    workload = load(
        "from numba import njit\n"
        "from textwrap import dedent\n"
        "def make(n): return n\n"
        "def inputs(): return {'a': make(1)}\n"
        "@njit\n"
        "def square(x): return x * x\n"
        "@njit\n"
        "def kernel(a): return square(a)\n"
        "def demo(): kernel(1)\n"
        "if __name__ == '__main__': raise SystemExit\n"
    )
    assert (workload.name, workload.is_program) == ("k.py:kernel", False)


def test_main_with_a_host_is_a_program(load):
    workload = load("def f(a): pass\ndef main(host, n=4): pass\n")
    assert workload.is_program
    assert repr(workload.arguments({"n": 8.0})) == "{'n': 8}"


def test_a_file_and_its_neighbours_are_read_afresh_and_leave_nothing(load, tmp_path):
    source = "import sizes\ndef inputs():\n    import late\n    return {'a': sizes.N + late.N}\n"
    search_path = list(sys.path)
    for size in (1, 2):
        for name in ("sizes.py", "late.py"):
            (tmp_path / name).write_text(f"N = {size}")
            os.utime(tmp_path / name, (0, 0))
        assert load(source + "def f(a): pass").arguments({}) == {"a": 2 * size}
    assert sorted(os.listdir(tmp_path)) == ["k.py", "late.py", "sizes.py"]
    assert not {"k", "sizes", "late"} & set(sys.modules)
    assert sys.path == search_path


def test_a_file_may_have_the_name_of_a_standard_module(load):
    workload = load("import copy as c\nX = c.deepcopy(1)\ndef copy(a): pass", "copy.py")
    assert workload.name == "copy.py:copy"
    assert hasattr(sys.modules["copy"], "deepcopy")


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("traid", "Did you mean 'triad'?"),
        ("kernels:f", "Did you mean 'kernels.py:f'?"),
        ("kernel.py:f", "Did you mean 'kernels.py'?"),
    ],
)
def test_a_workload_that_is_not_there(tmp_path, spec, words):
    (tmp_path / "kernels.py").touch()
    assert words in refusal_of(lambda: load_workload(spec, HERE, tmp_path))


def test_given_arguments_are_named():
    def kernel(a, s=2.0):
        pass

    a = np.ones(3)
    arguments = Workload("kernel", kernel, given=(a,)).arguments({})
    assert arguments["a"] is a
    assert arguments["s"] == 2.0
    too_many = Workload("kernel", kernel, given=(a, 1, 2))
    assert "takes 2 arguments, not 3" in refusal_of(lambda: too_many.arguments({}))
