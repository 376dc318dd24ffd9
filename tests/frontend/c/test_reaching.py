"""What simphi lacks is refused by name, and only by a run that gets there."""

import pytest

from c_programs import faults_by_line, marked_line
from simphi import InputError

LACKING = {
    "MPI_Win_free": ("#include <mpi.h>\nMPI_Win unused;", "MPI_Win_free(0);"),
    "MPI_TAG_UB": ("#include <mpi.h>", "long key = MPI_TAG_UB;"),
    "__m64": ("#include <immintrin.h>\nstruct row { __m64 lanes; };", "__m64 v;"),
    "Assembly": ("", 'asm("inc %eax");'),
    "pthread_rwlock": ("#include <pthread.h>", "pthread_rwlock_rdlock(0);"),
    "uname": ("#include <sys/utsname.h>", "uname(0);"),
    "__int128": ("", "__int128 wide = 1;"),
    "helper": ("void helper(void);", "helper();"),
    "preallocated": (
        "int *p;",
        "\n#pragma offload_transfer target(mic) in(p : length(1) preallocated targetptr) // here\n",
    ),
}


@pytest.mark.parametrize("name", ["lab.c", "lab.cpp"])
@pytest.mark.parametrize("word", LACKING)
def test_only_when_it_is_reached(c, word, name):
    outside, statement = LACKING[word]
    statement += " // here" * ("// here" not in statement)
    text = f"{outside}\nint main(int argc, char **argv) {{\n"
    text += f'if (argc > 1) {{ {statement}\n}}\nputs("ran"); }}'
    assert c(text, name=name).stdout == "ran\n"
    with pytest.raises(InputError) as raised:
        c(text, name=name, argv=["reach it"])
    (found,) = raised.value.diagnostics
    assert word in found.message and found.id not in ("invalid-c", "syntax")
    assert found.position.line == marked_line(text)


@pytest.mark.parametrize(
    ("words", "outside", "inside"),
    [
        ("std::list", "#include <list>", "std::list<int> items;"),
        ("Virtual base", "struct A { int x; };\nstruct B : virtual A {};", "B b;"),
        ("simphi has no <termios.h>", "#include <termios.h>", "struct termios mode;"),
    ],
)
def test_in_a_function_that_is_not_called(c, words, outside, inside):
    text = f"{outside}\nvoid rare() {{ {inside} }}\n"
    text += "int main(int argc, char **) { if (argc > 1) rare(); }"
    assert c(text, name="lab.cpp").ok
    with pytest.raises(InputError, match=words):
        c(text, name="lab.cpp", argv=["reach it"])


@pytest.mark.parametrize(
    ("words", "statement"),
    [
        ("too small", 'throw std::runtime_error(std::string("too ") + "small");'),
        ("plain text", 'try { throw "plain text"; } catch (...) {}'),
        ("std::out_of_range", "std::vector<int>(2).at(2);"),
        ("std::invalid_argument", 'std::stoi("x");'),
    ],
)
def test_a_throw_ends_the_run_at_its_line(c, words, statement):
    headers = "#include <stdexcept>\n#include <string>\n#include <vector>\n---\n"
    result = c(text := f'{headers}puts("before");\n{statement} // here', name="lab.cpp")
    assert (
        faults_by_line(result) == [("exception", marked_line(text))] and result.stdout == "before\n"
    )
    assert words in result.diagnostics[0].message


def test_a_fault_in_a_template_of_the_library_is_at_the_users_line(c):
    text = "#include <vector>\n---\nstd::vector<int> v(4);\nv[4] = 1; // here"
    assert faults_by_line(c(text, name="lab.cpp")) == [("out-of-bounds", marked_line(text))]
