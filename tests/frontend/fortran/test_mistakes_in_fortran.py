"""What is refused, what fails in a run, and valid programs that are easy to get wrong."""

import re
from pathlib import Path

import pytest

import simphi
from fortran_programs import marked_line, run_fortran

HAZARDS = sorted((Path(__file__).parent / "hazards").iterdir())


def complaints(result):
    return [x for x in result.diagnostics if x.severity != "note" and x.id != "few-threads"]


@pytest.mark.parametrize("path", HAZARDS, ids=lambda path: path.stem)
def test_a_hazard_prints_what_the_standard_says(path):
    """Lines that begin with `!>` have the output, since gfortran 12 gets several of them wrong."""
    result = simphi.run({"workload": str(path), "machine": "knc-7120p", "threads": 4})
    printed = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert printed == re.findall(r"(?m)^!> (.*)", path.read_text())
    assert not complaints(result)


DEFINED = """type t; integer k; end type
interface assignment(=)
elemental subroutine set(a, k); import; type(t), intent(out) :: a; intent(in) k; end
end interface
type(t) a(2)
"""
REFUSALS = [
    ("x = (1 + ! here", "syntax", "parentheses"),
    ("x = 1 000 ! here", "syntax", "1 000"),
    ("x = " + "f(1 + " * 25 + "*" + ")" * 25 + " ! here", "syntax", "not valid"),
    ("print *, 'a' 'b' ! here", "syntax", "Two strings"),
    ("do i = 1, 2 ! here", "syntax", "end do"),
    ("real :: a[*] ! here", "unsupported-fortran", "coarray"),
    ("class(*), pointer :: p ! here", "unsupported-fortran", "class(*)"),
    ("real(16) :: x ! here\nx = 1", "unsupported-fortran", "real(16)"),
    ("procedure(), pointer :: p ! here", "unsupported-fortran", "pointer to a procedure"),
    ("entry other ! here", "unsupported-fortran", "entry"),
    (DEFINED + "where (a%k > 0) a = 1 ! here", "unsupported-fortran", "defined assignment"),
    ("implicit none\nreal total\ntotl = 1 ! here", "invalid-fortran", "'total'"),
    ("real a(2), b(2, 2)\na = b ! here", "invalid-fortran", "rank 2"),
    ("real a(2), b(3)\na = b ! here", "invalid-fortran", "extent"),
    ("go to 7 ! here", "invalid-fortran", "label 7"),
    ("use grids ! here", "missing-module", "grids"),
    ("call solve(1) ! here", "undefined-function", "solve"),
    ("real a(10**9)\ndata (a(i), i = 1, 10**9) /1000000000*0/ ! here", "invalid-fortran", "trips"),
    ("character(10**9) :: s = 'a' ! here\nprint *, s", "source-limit", "characters"),
    ("x = " + "x + " * 5000 + "1 ! here", "source-limit", "operators"),
    ("logical a(3)\na = " + ".true. .and. (" * 25 + "a" + ")" * 25 + " ! here", "source-limit", ""),
]


@pytest.mark.parametrize(("text", "id", "words"), REFUSALS, ids=range(len(REFUSALS)))
def test_a_refusal_has_its_file_line_and_cause(text, id, words, tmp_path):
    with pytest.raises(simphi.InputError) as raised:
        run_fortran(tmp_path, text)
    first = raised.value.diagnostics[0]
    assert (first.id, first.position.line) == (id, marked_line(text))
    assert first.position.file == str(tmp_path / "lab.f90")
    assert words in first.message


FAILURES = [
    ("real a(-2:5)\nn = 6\na(n) = 1 ! here\nprint *, a(1)", "out-of-bounds", ["6", "5"]),
    (
        "real a(0:99, 3)\ndo i = 1, 100\na(i, 2) = i ! here\nend do\nprint *, a(1, 2)",
        "out-of-bounds",
        ["100", "99"],
    ),
    ("real a(11:20)\nn = 21\na(15:n) = 1 ! here\nprint *, a(15)", "out-of-bounds", ["21", "20"]),
    ("real, allocatable :: a(:)\na = 1 ! here", "not-allocated", []),
    ("real, allocatable :: a(:)\nallocate(a(1))\nallocate(a(2)) ! here", "already-allocated", []),
    ("real a(4), b(4)\nn = 3\nb = 1\na(:n) = b ! here", "bad-shape", []),
    (
        "subroutine s(t)\ncharacter*(*) t\nprint *, t(1:9) ! here\nend\n---\ncall s('ab')",
        "substring-overrun",
        [],
    ),
    ("subroutine s(x)\nprint *, x\nend\n---\ncall s(1) ! here", "argument-mismatch", []),
    ("real, allocatable :: a(:)\nallocate(a(4))\nprint *, a(2) + 1 ! here", "unset-read", []),
]


@pytest.mark.parametrize(("text", "id", "numbers"), FAILURES, ids=[x[1] for x in FAILURES])
def test_a_run_names_the_line_and_the_users_own_indices(text, id, numbers, tmp_path):
    first = complaints(run_fortran(tmp_path, text))[0]
    assert (first.id, first.position.line) == (id, marked_line(text))
    assert set(numbers) <= set(re.findall(r"-?\d+", first.message))


def test_only_real_overlap_takes_a_temporary_array(tmp_path):
    text = """
        module m
        real, target :: a(8), b(8)
        contains
        elemental real function twice(x)
        intent(in) x
        twice = 2 * x
        end function
        end module
        ---
        use m
        b = 1
        a = b
        a(2:) = a(:7)
        a(:7) = a(2:) + a(:7)
        a(1::2) = a(2::2)
        a = twice(a)
        where (a > 0) a = b(8:1:-1)
        forall (i = 1:8) a(i) = twice(b(9 - i))
        a = a(8:1:-1) ! here
        print *, sum(a)
    """
    notes = [x for x in run_fortran(tmp_path, text).diagnostics if x.id == "array-temporary"]
    assert [x.position.line for x in notes] == [marked_line(text)]


def test_a_program_sees_its_params_arguments_input_and_clocks(tmp_path):
    text = """
        integer, parameter :: n = 4
        character(8) word
        real r(n)
        integer(8) before, after, rate
        call system_clock(before, rate)
        call get_command_argument(2, word)
        read *, k
        call random_number(r)
        call system_clock(after)
        call cpu_time(seconds)
        print *, size(r), command_argument_count(), word, k
        print *, all(r >= 0 .and. r < 1), maxval(r) > minval(r), after >= before, seconds >= 0
    """
    (tmp_path / "input.txt").write_text("42\n")
    result = run_fortran(tmp_path, text, params={"n": 9}, argv=["a", "bc"], stdin="input.txt")
    assert result.stdout.split() == ["9", "2", "bc", "42", "T", "T", "T", "T"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_a_file_is_read_as_editors_save_it(encoding, tmp_path):
    text = "C café\r\n\tx = 1 +\r\n\t1 2\r\n\f\r\n      print *, x\r\n      end\x1a"
    (path := tmp_path / "lab.f").write_bytes(text.encode(encoding))
    assert float(simphi.run(path).stdout) == 3
