"""The front end that docs/front-ends.md explains works, with CPython as its reference."""

import re
import runpy
import textwrap
from pathlib import Path

import pytest

import simphi

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "front-ends.md").read_text()
EXAMPLE = DOCS / "examples/tiny.py"
(SUM,) = re.findall(r"^```tiny\n(.*?)^```", PAGE, re.M | re.S)
NESTED = """
a = array(600)
scale = 0.25
for i in prange(20):
    for j in range(30 - i):
        a[30 * i + j] = scale * i - j
for i in range(599):
    a[i + 1] = a[i + 1] + a[i]
for i in range(0 - 1):
    print(i)
print(a[599])
print(a[31] * 3 - 1)
"""


@pytest.fixture
def run(tmp_path):
    def run(text, **settings):
        (path := tmp_path / "sum.tiny").write_text(text)
        return runpy.run_path(EXAMPLE)["run"](path, **settings)

    return run


def printed_by_cpython(text):
    printed = []
    exec(text, {"array": lambda n: [0.0] * n, "prange": range, "print": printed.append})
    return printed


@pytest.mark.parametrize("text", [SUM, NESTED], ids=["sum", "nested"])
def test_it_prints_what_cpython_does(run, text):
    result = run(text)
    assert result.ok and list(map(float, result.stdout.split())) == printed_by_cpython(text)


def test_its_loops_take_as_long_as_in_c(run, tmp_path):
    (twin := tmp_path / "twin.c").write_text("""#include <stdio.h>
        double a[100000];
        int main(void) {
            #pragma omp parallel for
            for (long i = 0; i < 100000; i++) a[i] = 0.5 * i;
            double total = 0;
            for (long i = 0; i < 100000; i++) total = total + a[i];
            printf("%.17g\\n", total);
        }""")
    own, in_c = run(SUM).loops, simphi.run(twin).loops
    assert [(x.line, x.parallel, x.vector_length) for x in own] == [(2, True, 8), (5, False, 8)]
    assert [x.time_s for x in own] == pytest.approx([x.time_s for x in in_c], rel=0.01)


@pytest.mark.parametrize(
    "old, new, id",
    [("in range", "in prange", "data-race"), ("+ a[i]", "+ a[i + 1]", "out-of-bounds")],
)
def test_the_faults_that_the_page_describes(run, old, new, id):
    errors = [x for x in run(SUM.replace(old, new)).diagnostics if x.severity == "error"]
    assert [(x.id, x.position.line) for x in errors] == [(id, 6)]


def test_all_mistakes_are_refused_together(run):
    with pytest.raises(simphi.InputError) as refused:
        run("x = y\nwhile 1: pass\nx = 1\nx[0] = 2\nfor i in range(2.5): x = 2\n")
    assert [x.position.line for x in refused.value.diagnostics] == [1, 2, 4, 5]


def test_the_page_quotes_the_example():
    quoted = re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S)
    assert quoted and all(textwrap.indent(x, "    ") in EXAMPLE.read_text() for x in quoted)
