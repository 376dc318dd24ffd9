"""Counters and indices that wrap around, loops that compile to nothing, and loads in addresses."""

import operator
from itertools import product

import pytest

from c_programs import gcc_output, marked_line, needs_gcc, run_c, source

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": operator.ne,
}
BITS = {"char": 8, "short": 16, "int": 32, "long": 64}
# Hides a value from constant propagation.
OPAQUE = 'long zero(void) { return getenv("UNSET") != 0; }\n---\nlong z = zero();\n'


def converted(value, kind):
    span = 2 ** BITS[kind.split()[-1]]
    lowest = 0 if "unsigned" in kind else -span // 2
    return (value - lowest) % span + lowest


def is_short(counter, compared, start, relation, bound, step):
    """Whether C ends the loop within 40 iterations, with no overflow of a signed counter."""
    for _ in range(40):
        if not RELATIONS[relation](converted(start, compared), bound):
            return True
        if counter in ("int", "long") and converted(start + step, counter) != start + step:
            return False
        start = converted(start + step, counter)
    return False


def short_loops(counter, compared, relation):
    """(start, bound, step) around each place where the counter's bits wrap or change sign."""
    edges = 0, 2 ** (BITS[counter.split()[-1]] - 1)
    for edge, first, last, step in product(edges, (-9, 7), (-12, -1, 0, 11), (1, -1, 3, -3, 4)):
        start = converted(edge + first, counter)
        bound = converted(converted(edge + last, counter), compared)
        if is_short(counter, compared, start, relation, bound, step):
            yield start, bound, step


def agrees_with_gcc(folder, text):
    result = run_c(folder, text)
    assert [d.message for d in result.diagnostics if d.severity == "error"] == []
    (folder / "plain.c").write_text(source(text).replace("#include <offload.h>", ""))
    assert result.stdout.splitlines() == gcc_output(folder / "plain.c", folder).splitlines()
    return result


PAIRS = [
    ("unsigned int", "unsigned int"),
    ("unsigned long", "unsigned long"),
    ("unsigned int", "long"),
    ("unsigned int", "int"),
    ("int", "unsigned int"),
    ("int", "unsigned long"),
    ("unsigned char", "int"),
    ("signed short", "int"),
]


@needs_gcc
@pytest.mark.parametrize(("counter", "compared"), PAIRS)
def test_every_relation_and_step_counts_as_in_gcc(tmp_path, counter, compared):
    functions, calls = [], []
    for relation in RELATIONS:
        loops = list(short_loops(counter, compared, relation))
        for step in sorted({step for *_, step in loops}):
            name = f"f{len(functions)}"
            functions.append(
                f"__attribute__((noinline)) void {name}({counter} i, {compared} bound) {{"
                f" unsigned long sum = 0; for (; ({compared})i {relation} bound; i += {step})"
                ' sum += i ^ 5; printf("%lu %lu\\n", sum, (unsigned long)i); }'
            )
            calls += (f"{name}({a % 2**64}ul, {b % 2**64}ul);" for a, b, s in loops if s == step)
    assert len(calls) > 100
    agrees_with_gcc(tmp_path, "\n".join([*functions, "---", *calls]))


@needs_gcc
@pytest.mark.parametrize(("counter", "compared"), PAIRS[:6])
def test_a_step_that_only_the_run_knows_counts_as_in_gcc(tmp_path, counter, compared):
    functions, calls = [], []
    for k, relation in enumerate(RELATIONS):
        functions.append(
            f"__attribute__((noinline)) void f{k}({counter} i, {compared} bound, int step) {{"
            f" unsigned long sum = 0; for (; ({compared})i {relation} bound; i += step)"
            ' sum += i ^ 5; printf("%lu %lu\\n", sum, (unsigned long)i); }'
        )
        loops = short_loops(counter, compared, relation)
        calls += (f"f{k}({a % 2**64}ul, {b % 2**64}ul, {step});" for a, b, step in loops)
    agrees_with_gcc(tmp_path, "\n".join([*functions, "---", *calls]))


LOOPS = [
    "for (unsigned i = 0xFFFFFFF0u + z; i != 16; i++) a[i % 64] = 1;",
    "for (unsigned i = 0xFFFFFFF0u; i != 16; i++) a[i + 16] = i;",
    "for (unsigned i = 16; i != 0xFFFFFFF0u; i--) a[i + 16] += i;",
    "for (unsigned i = 63 + z; i < 64; i += -1) a[i] = i;",
    "for (unsigned i = 63 + z; i < 64; i += 0xFFFFFFFFu) a[i] = i;",
    "for (unsigned i = 63, step = z - 2; i < 64; i += step) a[i] = i;",
    "for (unsigned i = 0x10000004; i > 4; i += 0x30000000) a[i >> 26]++;",
    "for (unsigned i = 5; i < 0xF0000000u; i += 0x70000001) a[i >> 26]++;",
    "for (unsigned i = 1; i <= 0xFFFFFFFFu + z; i++) { if (a[i] == 150) break; a[0]++; }",
    "for (unsigned i = 1; i < 0xFFFFFFFFu + z; i += 3) { if (i > 50) break; a[i]++; }",
    "for (size_t i = z - 20; i < (size_t)-1; i++) a[i + 20] = 7;",
    "for (size_t i = 0; i < (size_t)-2 + z; i += 2) { if (a[i] > 90) break; a[i] = 7; }",
    "for (long i = 0xFFFFFFF0 + z; i != 16; i = (unsigned)(i + 1)) a[i % 64] = 1;",
    "for (long i = 0xFFFFFFF0 + z; (long)(int)i < 16; i++) a[i % 64] = 1;",
    "for (unsigned char i = 250; i != 30; i++) a[i % 64] += 2;",
    "unsigned char c = 250; for (int i = 0; i < 64; i++) a[i] = c++;",
    "unsigned u = z - 9; for (int i = 0; i < 64; i++) a[i] = u++ / 2;",
    "unsigned back = z - 1; for (unsigned i = 1; i < 64; i++) a[i] = a[i + back] + 1;",
    "unsigned j = 1; for (unsigned i = 0xFFFFFFF0u; i != 40; i++, j++) a[j] = a[i + 16] + 1;",
    "unsigned j = 1; for (unsigned i = z - 16; i != 40; i++, j++) a[j] = a[i + 16] + 1;",
    "unsigned k = z - 3; for (unsigned i = 3; i < 64; i++) { int *p = a + (i + k); a[i] = *p; }",
    "unsigned k = z - 1; for (unsigned i = 0; i < 63; i++) a[i - k] = a[i] + 1;",
    "unsigned k = z - 1; for (int i = 0; i < 64; i++) a[i] += a[k + 21];",
    "for (unsigned i = 0; i < 64; i++) a[(i << 31) << 1] += i;",
]


@needs_gcc
@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_that_wraps_around_leaves_what_gcc_does(tmp_path, loop):
    fill = "static int a[64]; for (int k = 0; k < 64; k++) a[k] = 3 * k;"
    show = 'for (int k = 0; k < 64; k++) printf("%d ", a[k]);'
    agrees_with_gcc(tmp_path, f"{OPAQUE}{fill}\n{loop}\n{show}")


def test_a_counter_that_steps_over_its_bound_and_wraps_is_refused(tmp_path):
    text = f"""{OPAQUE}unsigned n = z - 1, sum = 0;
for (unsigned i = n - 10; i < n; i += 3) sum += i; // here
printf("%u", sum);"""
    result = run_c(tmp_path, text)
    found = [(d.id, d.position.line) for d in result.diagnostics]
    assert found == [("counter-wraps", marked_line(text))]


@pytest.mark.parametrize("heading", ["size_t i = 0; i < n; i++", "unsigned i = 0; i <= n; i += 3"])
def test_unsigned_counters_still_run_in_lanes(tmp_path, heading):
    text = f"{OPAQUE}static float a[999]; size_t n = 900 + z;\nfor ({heading}) a[i] = sqrtf(a[i]);"
    assert [loop.vectorized for loop in run_c(tmp_path, text).loops] == [True]


@needs_gcc
@pytest.mark.parametrize(
    "loop",
    [
        "while (x) x = x - 1;",
        "while (x--);",
        "do x--; while (x);",
        "for (; x < 16; x++);",
        "for (int k = 0; k < 1; k++);",
        "for (int k = 0; k < 0; k++) x++;",
        "for (int k = 0; k < 8; k++) { double unused = k; }",
        "for (int k = 0; k < 4; k++) for (int j = 0; j < 4; j++);",
        "for (unsigned long k = 10; k != 0; k--) x = 3;",
        "#pragma omp parallel for\nfor (int k = 0; k < 8; k++) for (int j = 0; j < 4; j++);",
        "#pragma omp simd\nfor (int k = 0; k < 8; k++);",
    ],
)
def test_a_loop_that_compiles_to_nothing_runs(tmp_path, loop):
    agrees_with_gcc(tmp_path, f'int x = 10;\n{loop}\nprintf("%d", x);')


ROWS = """
__attribute__((noinline))
void rows(int *restrict u, int *restrict a, int *restrict at, int *restrict g) {{
    for (int r = 0; r < 4; r++)
{pragma}
        for (int c = 0; c < 100; c++) {{ int e = r * 100 + c; {body} }}
}}
---
static int u[400], a[400], at[400], g[400];
for (int k = 0; k < 400; k++) a[k] = k % 7, at[k] = (k + 1) % 4;
rows({arguments});
long sum = 0;
for (int k = 0; k < 400; k++) sum += k * (u[k] + 3 * g[k]);
printf("%ld", sum);
"""


@needs_gcc
@pytest.mark.parametrize("pragma", ["", "#pragma omp simd"])
@pytest.mark.parametrize(
    "body",
    [
        "u[e] = a[at[r] * 100 + c] - a[e]; g[e] = u[e] * u[e];",
        "g[e] = c; u[at[r] * 100 + c] = a[e];",
        "g[e] = c; u[e] = a[at[at[r]] * 100 + c];",
        "g[e] = c; if (c % 3) u[e] = a[at[r] * 100 + c];",
        "g[e] = a[at[r]]; u[e] = a[at[e]];",
    ],
)
def test_a_restricted_index_that_is_loaded_before_the_loop(tmp_path, pragma, body):
    agrees_with_gcc(tmp_path, ROWS.format(pragma=pragma, body=body, arguments="u, a, at, g"))


def test_a_store_to_such_an_index_breaks_the_promise(tmp_path):
    text = ROWS.format(
        pragma="", body="u[e] = a[at[r] * 100 + c]; g[e] = 0;", arguments="u, a, at, at"
    )
    assert "false-promise" in [d.id for d in run_c(tmp_path, text).diagnostics]
