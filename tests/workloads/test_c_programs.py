"""Each bundled program in C or Fortran prints what it should, and shows what it is to teach."""

import re

import pytest

import simphi
from host_programs import faults
from simphi.scenario.workload_files import bundled_compiled_programs

PRINTED = {
    "c_alignment": "x = 4\n",
    "c_array_notation": "mean = 4.75, largest at even places = 8\n",  # of 0, 1, 8, 10
    "c_directives": "to[0] = 4\n",
    "c_double_buffering": "mean = 2.0000 after",  # the fixed point of sqrt(x + 2)
    "c_first_offload": "y[7] = 22 after",
    "c_host_and_card": "pi = 3.141593 after",
    "c_intrinsics": "0 elements differ\n",
    "c_mkl": "The solution is right\n",
    "c_outer_loop": "y[2] = 4, z[2] = 4\n",
    "c_persistent": "u = 21 after",
    "c_shared_memory": "sum = 40200, and the host now sees 400 first\n",
    "c_structures": "mean = 499.5\n",
    "c_threads": "x = ?, at",
    "fortran_arrays": "mean =  3.375, changed = 12500\n",  # as gfortran prints it
    "fortran_columns": "a =  7.0 after",
    "fortran_offload": "mean =  3.000\n",  # 10, 6, 4, 3
}


def milliseconds(result):
    return [float(time) for time in re.findall(r"([\d.]+) ms", result.stdout)]


@pytest.mark.parametrize("name", bundled_compiled_programs())
def test_its_output(name):
    result = simphi.run(name)
    assert PRINTED[name] in result.stdout and result.ok and faults(result) == []
    assert milliseconds(result) == sorted(milliseconds(result), reverse=True)  # the better is last


def test_overlap_saves_time():
    runs = (simphi.run("c_double_buffering", params={"OVERLAP": on}, check=False) for on in (0, 1))
    in_turn, overlapped = map(milliseconds, runs)
    assert overlapped < in_turn
