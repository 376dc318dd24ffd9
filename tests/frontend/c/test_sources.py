"""Files, macros and arguments, and what is refused before a run."""

import pytest

import simphi
from c_programs import marked_line
from simphi import InputError

OFFLOAD = "int n = 4, x[4], *p = x;\n#pragma offload %s // here\nn = *p;"
REFUSALS = [
    ("Expected ';'", "int x = 1 // here\nint y;"),
    ("'cuont' is not declared. Did you mean 'count'?", "int count;\ncuont = 1; // here"),
    ("Did you mean 'printf'?", 'prinft("x"); // here'),
    ("never closed", 'puts("x); // here'),
    ("pasted from a slide", "int x = 3 \u2013 1; // here"),
    ("Knights Corner", "#include <immintrin.h>\n---\n_mm_setzero_ps(); // here"),
    ("MPI", "#include <mpi.h>\n---\nMPI_Comm_group(MPI_COMM_WORLD, 0); // here"),
    ("cannot start processes", 'system("ls"); // here'),
    ("Assembly", 'asm("inc %eax"); // here'),
    ("outside the program's folder", '#include "../beside.h" // here\n---\n'),
    ("'inn' is no clause", OFFLOAD % "target(mic) inn(p : length(n))"),
    ("Did you mean 'length'?", OFFLOAD % "target(mic) in(p : lenght(n))"),
    ("which no clause lists", OFFLOAD % "target(mic)"),
    ("needs target(mic)", OFFLOAD % "in(p : length(n))"),
    ("Expected ')'", OFFLOAD % "target(mic) in(p : length(n)"),
    ("Did you mean 'parallel'?", "#pragma omp paralel // here\n;"),
    ("must have the form", "#pragma omp parallel for\nfor (int k = 1; k < 9; k *= 2); // here"),
    ("different lengths", "int x[4], y[5];\nx[:] = y[:]; // here"),
]


@pytest.mark.parametrize(("words", "text"), REFUSALS, ids=[words for words, _ in REFUSALS])
def test_a_refusal(c, words, text):
    with pytest.raises(InputError) as raised:
        c(text)
    (found,) = raised.value.diagnostics
    assert words in found.message and found.position.line == marked_line(text)


def test_a_header_that_includes_itself(c):
    with pytest.raises(InputError, match="Does a header include itself"):
        c('#include "lab.c"\n---')


def test_macros_that_grow_without_bound(c, monkeypatch):
    monkeypatch.setattr("simphi.frontend.c.preprocessor.MOST_TOKENS", 20_000)
    doubling = "".join(f"#define M{k + 1} M{k} + M{k}\n" for k in range(40))
    with pytest.raises(InputError, match="beyond the limit"):
        c(f"#define M0 1\n{doubling}---\nint x = M40;")


def test_all_errors_come_together_at_their_own_files(tmp_path):
    (tmp_path / "a.h").write_text("\nint broken = ;\n")
    (tmp_path / "a.c").write_text('#include "a.h"\nint main() {\n  int x = 1 1;\n  y = 2;\n}\n')
    with pytest.raises(InputError) as raised:
        simphi.run(tmp_path / "a.c")
    found = [(d.position.file[-3:], d.position.line) for d in raised.value.diagnostics]
    assert found == [("a.c", 3), ("a.c", 4), ("a.h", 2)]


def test_files_macros_arguments_and_the_environment(tmp_path):
    files = {
        "size.h": "#pragma once\n#define N 10\nextern int calls;\nint size(void);\n",
        "size.c": '#include "size.h"\nint calls;\nstatic int own = N;\n'
        "int size(void) { calls++; return own; }",
        "lab.c": '#include "size.h"\nstatic int own = 1;\nint main(int argc, char *argv[]) {\n'
        'own += size(); printf("%d %d %s %s", own, calls, argv[argc - 1], getenv("WHO")); }',
        "lab.yaml": "workload: [lab.c, size.c]\nparams: {N: 2e3}\nargv: [5, x]\nenv: {WHO: me}",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert simphi.run(tmp_path / "lab.yaml").stdout == "2001 1 x me"
    with pytest.raises(InputError, match=r"no macro 'n'\. Did you mean 'N'"):
        simphi.run(tmp_path / "lab.yaml", params={"n": 1})


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("cp1251", "\r\n"), ("utf-8", "\r")]
)
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    text = '// \u0442\u0435\u0441\u0442\n#define X \\\n 4\nint main() { printf("%d", X); }\n'
    (tmp_path / "a.c").write_text(text, encoding=encoding, newline=newline)
    assert simphi.run(tmp_path / "a.c").stdout == "4"


def test_templates_that_never_end(c):
    text = "template <int n> struct Up { enum { top = Up<n + 1>::top }; };\n---\nreturn Up<0>::top;"
    with pytest.raises(InputError, match="nested beyond the limit of 256"):
        c(text, name="lab.cpp")


def test_a_mistake_in_a_template_of_the_library_is_at_the_users_line(c):
    text = "#include <algorithm>\nstruct P {} row[2];\n---\nstd::sort(row, row + 2); // here"
    with pytest.raises(InputError) as raised:
        c(text, name="lab.cpp")
    assert [found.position.line for found in raised.value.diagnostics] == [marked_line(text)]


@pytest.mark.parametrize(
    "line",
    ['#include "../secret.h"', "#include <../secret.h>", '#include "link.h"', '#include "{}"',
     '#define FILE "../secret.h"\n#include FILE', '#include_next "{}"'],
)  # fmt: skip
def test_an_include_gets_no_further_than_the_programs_folders(tmp_path, line):
    (secret := tmp_path / "secret.h").write_text("#error classified\n")
    (folder := tmp_path / "lab").mkdir()
    (folder / "link.h").symlink_to(secret)
    (folder / "a.c").write_text(line.format(secret) + "\nint main() {}\n")
    with pytest.raises(InputError) as raised:
        simphi.run(folder / "a.c")
    assert [found.id for found in raised.value.diagnostics] == ["forbidden-file"]


def test_classes_and_templates_across_files(tmp_path):
    files = {
        "shape.h": "struct Shape { virtual int sides() const;\n"
        "static int made; Shape() { made++; } };\n"
        "template <class T> T &kept() { static T one; return one; }\n"
        'extern "C" int twice(int);\nShape *other();\n',
        "shape.cc": '#include "shape.h"\nint Shape::made;\nint Shape::sides() const { return 3; }\n'
        "namespace { struct Own : Shape { int sides() const { return 4; } }; }\n"
        "Shape *other() { kept<int>() += 5; return new Own; }",
        "plain.c": "int twice(int x) { return 2 * x; }",
        "lab.cpp": '#include "shape.h"\nnamespace { struct Own : Shape {}; }\nint main() {\n'
        "Shape *a = new Own, *b = other();\n"
        'printf("%d %d %d %d", a->sides(), b->sides(), Shape::made, twice(kept<int>())); }',
        "lab.yaml": "workload: [lab.cpp, shape.cc, plain.c]",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert simphi.run(tmp_path / "lab.yaml").stdout == "3 4 2 10"
