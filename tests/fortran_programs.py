"""Runs Fortran given as text, in simphi and as gfortran builds it."""

import shutil
import textwrap

import pytest

from compiled_programs import line_with, real_output, run_source

needs_gfortran = pytest.mark.skipif(
    not shutil.which("gfortran"), reason="gfortran is the reference"
)


def source(text):
    """Statements become a main program. What precedes a line `---` stays outside it."""
    outside, _, inside = textwrap.dedent(text).strip("\n").rpartition("---\n")
    return f"{outside}{inside}\nend\n"


def run_fortran(folder, text, name="lab.f90", **settings):
    return run_source(folder / name, source(text), **settings)


def marked_line(text):
    """The number of the line that ends in `! here`."""
    return line_with("! here", source(text))


def gfortran_output(path, folder):
    return real_output("gfortran", ["-std=legacy"], path, folder)
