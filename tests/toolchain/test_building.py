"""icc compiles, links and fails as a compiler does."""

import sys

import pytest

MAIN = '#include <stdio.h>\nint f(void);\nint main(void) { printf("%d", f()); return 0; }\n'
FILES = {"main.c": MAIN, "f.c": "int f(void) { return 7; }\n"}


def test_each_object_keeps_its_text_its_macros_and_its_options(sh):
    loop = """
        #include "size.h"
        void NAME(float *restrict a) { for (int i = 0; i < SIZE; i++) a[i] += STEP; }"""
    files = {
        "lib/loop.c": loop,
        "lib/same.c": loop,
        "lib/unused.c": "int main(void) { return missing(); }",
        "include/size.h": "#define SIZE 4096",
        "main.cc": """
            #include <iostream>
            extern "C" void fast(float *), slow(float *);
            float a[4096];
            int main() { fast(a), slow(a), std::cout << a[9]; }""",
    }
    script = """
        cd lib
        icc -c -I../include -DNAME=fast -D STEP=1 loop.c unused.c
        icc -c -I ../include -DNAME=slow -DSTEP=20 -no-vec same.c -o slow.o
        ar rcs libloops.a unused.o loop.o slow.o
        cd ..
        icpc main.cc -Llib -lloops -lm -o lab
        rm -r lib include main.cc; mkdir away; mv lab away; cd away
        echo 'raise SystemExit(9)' > json.py
        ./lab; simphi advise ./lab --report"""
    status, output, errors = sh(script, files)
    assert (status, errors, output[:2]) == (0, "", "21")
    fast, slow = output.split("Function ")[1:]
    assert "vector length 4" in fast and "not vectorized" in slow


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo 'int x = ;' > bad.c; icc -c bad.c -o made", "bad.c:1: error"),
        ("icc main.c -o made", "main.c:3: undefined reference to `f'"),
        ("icc f.c -o made", "undefined reference to `main'"),
        ("cp f.c g.c; icc main.c f.c g.c -o made", "multiple definition of `f'"),
        ("printf '\\177ELF' > f.o; icc main.c f.o -o made", "f.o: file format not recognized"),
        ("icc -c f.c; head -c 60 f.o > g.o; icc main.c g.o -o made", "truncated"),
        ("icc -mmic -c f.c; icc main.c f.o -o made", "f.o was compiled for a card"),
        ("icc main.c f.c -lnothing -o made", "cannot find -lnothing"),
        ("icc main.c f.c -o main.c", "would overwrite"),
        ("icc -c main.c f.c -o made", "only one source"),
        ("icc -c f.c -o no/made", "no/made: No such file"),
        ("icc none.c", "no such file: 'none.c'"),
        ("icc -c f.c -o", "needs an argument"),
        ("icc -S f.c", "no assembly"),
    ],
)
def test_a_failure(sh, tmp_path, script, words):
    status, _, errors = sh(script, FILES)
    assert status and words in errors and "Traceback" not in errors
    assert not (tmp_path / "made").exists() and (tmp_path / "main.c").read_text() == MAIN


def test_the_preprocessor_alone(sh):
    files = {
        "a.c": '#include "b.h"\n#if __MIC__\ncard N\n#elif __AVX__\nhost N\n#endif\n',
        "b.h": "",
    }
    _, output, _ = sh("icc -E -mmic -DN=2 a.c; icc \u2013E -xAVX -DN=3 a.c; icc -MM a.c", files)
    lines = [x for x in output.splitlines() if x.startswith(("card", "host", "a.o"))]
    assert lines == ["card 2", "host 3", "a.o: a.c b.h"]


def test_openmp_needs_its_option(sh):
    text = """
        int main(void) {
        #pragma omp parallel num_threads(3)
            putchar('x');
        #ifdef _OPENMP
            putchar('!');
        #endif
        }"""
    _, output, errors = sh("icc a.c -frob; ./a.out; icc -openmp a.c; ./a.out", {"a.c": text})
    assert output == "xxxx!"
    assert errors.count("a.c:2: warning: This OpenMP directive is ignored") == 1
    assert "unknown option '-frob'" in errors


def test_the_reports(sh, tmp_path):
    text = """
        extern float a[1000], b[1000];
        void g(int);
        void f(void) {
            for (int i = 1; i < 1000; i++) a[i] = a[i - 1] + 1;
            for (int i = 0; i < 1000; i++) g(i);
            #pragma offload target(mic) in(b) out(a)
            for (int i = 0; i < 1000; i++) a[i] = 2 * b[i];
        }"""
    script = """icc -c -vec-report2 -qopt-report=5 a.c
        icc -c -qopt-report-phase=offload -qopt-report-file=stdout a.c"""
    _, output, errors = sh(script, {"a.c": text})
    first, second, *rest = errors.splitlines()
    assert first.startswith("a.c(4): remark: loop was not vectorized") and "dependence" in first
    assert "a call of g" in second
    assert rest == [f"a.c(7): remark: {side}LOOP WAS VECTORIZED" for side in ("", "*MIC* ")]
    report = (tmp_path / "a.optrpt").read_text()
    assert "LOOP BEGIN at a.c(4)\n   remark #15344" in report and "vector length 16" in report
    assert "b: sent to the card" in output and "LOOP" not in output


def test_compiling_imports_neither_numpy_nor_llvm(sh):
    script = f"'{sys.executable}' -c 'import sys, simphi.toolchain.driver; print(*sys.modules)'"
    assert {"numpy", "llvmlite", "pydantic"}.isdisjoint(sh(script)[1].split())


def test_the_shell_shadows_no_real_tool_and_passes_its_status_on(sh, variables_of, command):
    own = variables_of("knc-7120p")["SIMPHI_SHELL"]
    tools = set(sh(f"ls '{own}'")[1].split())
    assert "icc" in tools and tools.isdisjoint(["cc", "gcc", "g++", "ld", "ar", "ssh", "scp"])
    assert command("shell", "-c", "exit 7")[0] == 7
    assert command("shell", "--set", "memry=ddr", "-c", "true")[0] == 2
