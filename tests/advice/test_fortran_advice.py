"""Advice on Fortran: its edits in both forms, and its words."""

from pathlib import Path
from unittest import mock

import pytest

import simphi
from fortran_programs import marked_line, run_fortran, source
from simphi.advice.fortran_edits import AlignedArrays, PaddedColumns
from simphi.advice.trials import Trials

FREE = """\
real :: a(100000), b(100000)
b = 0.5; s = 0
a = sin(b) + &  ! it goes on
  ! after a comment
  exp(b) * log(b)
do i = 1, size(a)
  x = sin(b(i)) * exp(b(i)); s = s + x * log(x)
end do
print *, a(9), s < 0
end
"""
FIXED = """\
      real a(100000), b(100000)
      b = 0.5; s = 0
      a = sin(b) +
c     it goes on after a comment
     &  exp(b) * log(b)
      do 10 i = 1, size(a)
        x = sin(b(i)) * exp(b(i))
   10 s = s + x * log(x)
      print *, a(9), s .lt. 0
      end
"""


def advice_on(path, is_tried):
    """Spares the time that other changes take to try."""

    def recommend(trials, fix, real=Trials.recommend):
        return real(trials, fix) if is_tried(fix) else None

    with mock.patch.object(Trials, "recommend", recommend):
        scenario = {"workload": str(path), "machine": "knl-7250", "threads": 8}
        return simphi.advise(scenario).recommendations


@pytest.mark.parametrize(("name", "text"), [("lab.f90", FREE), ("lab.f", FIXED)], ids=["f90", "f"])
def test_a_loop_and_an_array_statement_get_threads(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    found = advice_on(path, lambda fix: fix.id == "parallelize" and fix.position.line > 2)
    messages = {x.line: x.message for x in found}
    assert "`!$omp parallel workshare`" in messages[3]
    assert "`!$omp parallel do reduction(+:s) private(x)`" in messages[6]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lab.f90", "real, allocatable :: a(:, :), & ! first\n  b(:)\nend\n"),
        ("lab.f", "      real, allocatable :: a(:, :),\nc first\n     1  b(:)\n      end\n"),
    ],
    ids=["f90", "f"],
)
def test_all_names_of_a_continued_declaration_are_aligned(name, text):
    directives = "".join(f"!dir$ attributes align:64 :: {x}\f" for x in "ab")
    assert AlignedArrays().source(Path(name), text) == directives + text


def test_alignment_gains_in_a_program_without_a_heading(tmp_path):
    text = """
    real(8), allocatable :: a(:), b(:), c(:)
    allocate (a(1001), b(1001), c(1001))
    a = 0; b = 1; c = 2
    do k = 1, 500
      a = a + b * c
    end do
    print *, a(9)
    """
    (path := tmp_path / "lab.f90").write_text(source(text))
    (found,) = advice_on(path, lambda fix: fix.id == "align")
    assert "!dir$ attributes align:64" in found.message


def test_columns_are_padded():
    text = "real(8) :: a(n, 64), b(64, n)\nb(j, i) = a(i, j)\n"
    padded = PaddedColumns({"a": 8}).source(Path("lab.f90"), text)
    assert padded == text.replace("a(n,", "a(n+8,")


def test_remarks_name_columns_and_dummies(tmp_path):
    text = """
    subroutine first_row(a, b, n)
      !dir$ attributes noinline :: first_row
      real :: a(n, n), b(n)
      b = a(1, :) + 1 ! here
    end subroutine
    ---
    real :: a(64, 64), b(64)
    a = 1
    call first_row(a, b, 64)
    print *, b(2)
    """
    loops = run_fortran(tmp_path, text, machine="knl-7250").loops
    (reason,) = (x.reason for x in loops if x.line == marked_line(text))
    assert "the first subscript is contiguous" in reason and "do not alias" in reason
