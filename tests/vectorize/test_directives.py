"""Directives are believed. A false one gives wrong numbers, and a diagnostic that names it."""

import pytest

import simphi
from c_programs import marked_line
from written_kernels import FIRST_LINE

DATA = """
    float a[200], b[200], c[200], d[200], e[200];
    int at[200];
    ---
    for (int i = 0; i < 200; i++) a[i] = 1, b[i] = i, at[i] = i / 2;
"""


@pytest.fixture
def marked(c):
    """The result, and what it says of the marked line."""

    def run(inside, outside="", **settings):
        text = outside + DATA + inside
        result, line = c(text, machine="knl-7250", **settings), marked_line(text)
        said = [f"{d.id}: {d.message}" for d in result.diagnostics if d.position.line == line]
        return result, " ".join(said), next((x for x in result.loops if x.line == line), None)

    return run


@pytest.mark.parametrize("distance", [1, 2, 3, 4, 5])
def test_safelen_4_is_wrong_for_distances_1_to_3(kernel, distance):
    result = kernel(f"for i in loop(5, n, simd=True, safelen=4): a[i] = a[i - {distance}] + 100")
    assert result.check.status == ("mismatch" if distance < 4 else "match")
    assert ["safelen(4)" in d.message for d in result.diagnostics] == [True] * (distance < 4)


@pytest.mark.parametrize(("k", "is_false"), [(3, True), (8, False)])
def test_a_promise_about_what_only_the_run_knows(kernel, k, is_false):
    body = f"k = index[0] + {k}\nfor i in loop(k, n, ivdep=True): a[i] = a[i - k] + 100"
    result = kernel(body, simd=512)
    found = [(d.id, d.position.line, d.message.split()[0]) for d in result.diagnostics]
    assert found == [("false-promise", FIRST_LINE + 1, "ivdep")] * is_false
    assert result.ok != is_false


@pytest.mark.parametrize(
    ("pragma", "body", "named"),
    [
        ("ivdep", "a[at[i]] += 1;", "false-promise: ivdep"),
        ("omp simd", "a[at[i]] += 1;", "false-promise: simd"),
        ("simd", "a[i + 1] = a[i] + 1;", "forced-dependence: The simd directive"),
        ("omp simd private(x)", "a[i] = x; x = b[i];", "false-promise: private(x)"),
        ("omp simd linear(j:2)", "a[i] = b[j]; j++;", "false-promise: linear(j:2)"),
        ("omp simd reduction(+:x)", "x += b[i]; a[i] = x;", "false-promise: The reduction"),
        ("omp simd reduction(*:x)", "x += b[i];", "false-promise: The reduction"),
    ],
)
def test_a_false_promise_in_c(marked, pragma, body, named):
    result, said, _ = marked(f"""int j = 0; float x = 1;
    #pragma {pragma} // here
    for (int i = 0; i < 99; i++) {{ {body} }}
    printf("%g %g", x, a[40]);""", simd=512)  # fmt: skip
    assert named in said and result.check.status == "mismatch"


@pytest.mark.parametrize(("shift", "printed"), [(1, "2"), (50, "4")])
def test_a_false_restrict(marked, shift, printed):
    function = """
    void grow(float *restrict to, float *restrict from) {
        for (int i = 0; i < 150; i++) to[i] = from[i] + 1; // here
    }"""
    result, said, _ = marked(f'grow(a + {shift}, a); printf("%g", a[150]);', function)
    assert (result.stdout, said.startswith("false-promise: restrict")) == (printed, shift == 1)


@pytest.mark.parametrize(
    ("pointer", "pragma", "reason"),
    [
        ("*", "", "assumed dependence, among too many to test"),
        ("*restrict", "", "vectorized"),
        ("*", "#pragma ivdep", "vectorized"),
        ("*", "#pragma simd", "vectorized on its directive"),
    ],
)
def test_the_sum_of_five_arrays(marked, pointer, pragma, reason):
    function = f"""
    void sum(float {pointer} v, float *w, float *x, float *y, float *z, int n) {{
        {pragma}
        for (int i = 0; i < n; i++) v[i] = v[i] + w[i] + x[i] + y[i] + z[i]; // here
    }}"""
    result, said, loop = marked('sum(a, b, c, d, e, 200); printf("%g", a[7]);', function)
    assert (result.stdout, said, loop.reason.partition(":")[0]) == ("8", "", reason)


@pytest.mark.parametrize(("pragma", "lanes"), [("", 1), ("#pragma ivdep", 16)])
def test_an_element_that_may_have_an_alias_is_no_reduction_unasked(marked, pragma, lanes):
    function = f"""
    void total(float *y, float *x) {{
        {pragma}
        for (int i = 0; i < 200; i++) y[3] += x[i]; // here
    }}"""
    result, _, loop = marked('total(a, b); printf("%g", a[3]);', function)
    assert (result.stdout, loop.vector_length) == ("19901", lanes)
    assert loop.vectorized or loop.reason.startswith("assumed dependence")


def test_calls_are_serialized_unless_a_vector_variant_matches(marked):
    def call(clauses, index="i"):
        function = f"""{clauses}
        __attribute__((noinline)) float f(float *x, int k) {{ return x[k] * x[k] + 1; }}"""
        text = f"""#pragma omp simd
        for (int i = 0; i < 96; i++) a[i] = f(b, {index}); // here
        printf("%g", a[4]);"""
        result, said, loop = marked(text, function)
        assert result.ok and loop.vectorized
        return result.stdout, said, loop

    declared = "#pragma omp declare simd uniform(x) linear(k)"
    plain, bare, best = (call(x)[2] for x in ("", "#pragma omp declare simd", declared))
    assert "serialized" in plain.reason and "gather" in bare.reason and "gather" not in best.reason
    assert plain.time_s > bare.time_s > best.time_s
    output, said, loop = call(declared, "2 * i")
    assert output == "65" and "'k' is declared linear" in said and "serialized" in loop.reason


def test_a_serialized_call_keeps_its_state_in_order(marked):
    function = (
        "__attribute__((noinline)) int next(void) { static int n; return n = 2 * n % 97 + 1; }"
    )
    text = """#pragma omp simd
    for (int i = 0; i < 40; i++) at[i] = next(); // here
    printf("%d", at[5]);"""
    result, said, loop = marked(text, function)
    assert (result.stdout, said, loop.vectorized, result.ok) == ("63", "", True, True)


@pytest.mark.parametrize(
    "text",
    [
        "#pragma ivdep // here\nfor (int i = 1; i < 99; i++) a[i] += a[i - 1];",
        "#pragma vector always // here\nfor (int i = 1; i < 99; i++) a[i] += a[i - 1];",
        '#pragma omp simd // here\nfor (int i = 0; i < 2; i++) puts("");',
        "#pragma simd // here\nwhile (a[0] < 9) a[0] *= 2;",
    ],
)
def test_a_directive_that_cannot_apply_is_reported_at_its_line(marked, text):
    assert marked(text)[1].startswith("directive-ignored")


@pytest.mark.parametrize(
    "pragma",
    [
        "omp simd safelen(0)",
        "omp simd simdlen(8) safelen(4)",
        "omp simd reduction(/:n)",
        "simd vectorlength(3)",
        "simd vectorlengthfor(text)",
        "omp declare simd uniform(m)",
        "omp declare simd unifrom(n)",
    ],
)
def test_a_malformed_directive_is_refused_at_its_line(c, pragma):
    line, is_declaration = f"#pragma {pragma} // here", "declare" in pragma
    text = f"""{line * is_declaration}
    int f(int n) {{
        {line * (not is_declaration)}
        for (int i = 0; i < 9; i++) n += i;
        return n;
    }}
    ---"""
    with pytest.raises(simphi.InputError) as refusal:
        c(text)
    assert [d.position.line for d in refusal.value.diagnostics] == [marked_line(text)]
