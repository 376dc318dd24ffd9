"""Programs of every generation of Fortran, and seeded random ones, print what gfortran's do."""

from pathlib import Path

import pytest

import simphi
from fortran_programs import gfortran_output, needs_gfortran
from random_fortran import random_program
from seeds import seeds

PROGRAMS = sorted((Path(__file__).parent / "programs").iterdir())
pytestmark = needs_gfortran


def compare(path, folder):
    result = simphi.run(path, machine="knc-7120p", threads=4)
    assert result.stdout == gfortran_output(path, folder)
    found = {x.id for x in result.diagnostics if x.severity != "note"}
    assert result.ok and found <= {"false-sharing"}


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_a_program(path, tmp_path):
    compare(path, tmp_path)


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(12))
def test_random_loops_and_array_statements(seed, tmp_path):
    """Each program has some twenty of them."""
    (path := tmp_path / "random.f90").write_text(random_program(seed))
    compare(path, tmp_path)
