"""Runs Fortran given as text, in simphi and as gfortran builds it."""

import shutil
import subprocess
import textwrap

import pytest

import simphi

needs_gfortran = pytest.mark.skipif(
    not shutil.which("gfortran"), reason="gfortran is the reference"
)


def source(text):
    """Statements become a main program. What precedes a line `---` stays outside it."""
    outside, _, inside = textwrap.dedent(text).strip("\n").rpartition("---\n")
    return f"{outside}{inside}\nend\n"


def run_fortran(folder, text, name="lab.f90", **settings):
    (folder / name).write_text(source(text))
    defaults = {"workload": str(folder / name), "machine": "knc-7120p", "threads": 4}
    return simphi.run(defaults | settings)


def marked_line(text):
    """The number of the line that ends in `! here`."""
    return next(k for k, line in enumerate(source(text).splitlines(), 1) if "! here" in line)


def gfortran_output(path, folder):
    options = ["-w", "-O0", "-fopenmp", "-std=legacy", "-ffp-contract=off"]
    subprocess.run(["gfortran", *options, path, "-o", "built"], cwd=folder, check=True)
    ran = subprocess.run(
        [folder / "built"],
        env={"OMP_NUM_THREADS": "4"},
        cwd=folder,
        capture_output=True,
        check=True,
    )
    return ran.stdout.decode()
