"""Reads of what was never set, and signed overflow: warnings with lines, and no false ones."""

import pytest

from c_programs import faults_by_line, marked_line

UNSET = [
    'int x;\nprintf("%d", x); // here',
    'int x;\nif (rand() < 0) x = 1;\nprintf("%d", x); // here',
    'float sum;\nfor (int i = 0; i < 99; i++)\n sum += i; // here\nprintf("%g", sum);',
    'int a[8];\nfor (int i = 0; i < 7; i++) a[i] = i;\nprintf("%d", a[7]); // here',
    'struct { int a, b; } s;\ns.a = 1;\nprintf("%d", s.b); // here',
    "double *p = malloc(8000), s = 0;\nfor (int i = 1; i < 1000; i++) p[i] = i;\n"
    'for (int i = 0; i < 1000; i++)\n s += p[i]; // here\nprintf("%g", s);',
    "float *p = malloc(1 << 24);\n#pragma omp parallel for\nfor (int i = 0; i < 1 << 22; i++)\n"
    " p[i] += 1; // here",
    'int *p = calloc(2, 4);\np = realloc(p, 64);\nprintf("%d", p[1]);\nprintf("%d", p[9]); // here',
    'int x = 1;\n#pragma omp parallel private(x)\nprintf("%d", x); // here',
]
OVERFLOWS = [
    'int n = 50000 + rand() % 2;\nlong cells = n * n; // here\nprintf("%ld", cells);',
    'int s = 0;\nfor (int i = 0; i < 70000; i++)\n s += i; // here\nprintf("%d", s);',
    'long f = 1;\nfor (int i = 1; i < 30; i++)\n f *= i; // here\nprintf("%ld", f);',
    'int a[99];\nfor (int i = 0; i < 99; i++)\n a[i] = i * 30000000; // here\nprintf("%d", a[5]);',
]
CLEAN = [
    'int x, *p = &x;\n*p = 1;\nprintf("%d", x);',
    'int x;\nsscanf("4", "%d", &x);\nprintf("%d", x);',
    'struct { int a, b; } s, t;\ns.a = 1;\nt = s;\nprintf("%d", t.a);',
    'char a[64], b[64];\nstrcpy(a, "text");\nmemcpy(b, a, 64);\nprintf("%c", b[1]);',
    'int last;\nfor (int i = 0; i < 99; i++) { if (i) printf("%d", last); last = i; }',
    "int *p = malloc(400);\n#pragma offload target(mic) out(p : length(100))\n"
    'for (int i = 0; i < 100; i++) p[i] = i;\nprintf("%d", p[9]);',
    'unsigned h = 1;\nfor (int i = 0; i < 99; i++) h = h * 31 + i;\nprintf("%u", h);',
    "int a[640], s = 0;\nfor (int i = 0; i < 640; i++) a[i] = i % 2 ? -2000000000 : 2000000000;\n"
    'for (int i = 0; i < 640; i++) s += a[i];\nprintf("%d", s);',
    'int big = 2147483647 - rand() % 1, small = rand() < 0 ? big + 1 : 0;\nprintf("%d", small);',
]


@pytest.mark.parametrize("simd", ["auto", "off"])
@pytest.mark.parametrize(
    ("id", "text"),
    [*(("unset-read", x) for x in UNSET), *(("signed-overflow", x) for x in OVERFLOWS)],
)
def test_a_mistake_is_a_warning(c, id, text, simd):
    result = c(text, simd=simd)
    assert result.ok and faults_by_line(result) == [(id, marked_line(text))]


@pytest.mark.parametrize("text", CLEAN)
def test_sound_code_draws_none(c, text):
    assert faults_by_line(c(text)) == []


def test_wrapping_can_be_asked_for(c):
    result = c(OVERFLOWS[1], compiler="gcc -O3 -fwrapv")
    assert faults_by_line(result) == [] and result.stdout == str(sum(range(70000)) - 2**32)


def test_a_member_that_the_constructor_forgets(c):
    text = 'struct P { int x, y; P() : x(1) {} };\n---\nP *p = new P;\nprintf("%d", p->y); // here'
    assert faults_by_line(c(text, name="lab.cpp")) == [("unset-read", marked_line(text))]
