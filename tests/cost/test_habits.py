"""What the modelled compiler does to a loop under its options, and what it cannot know."""

import pytest

from c_programs import gcc_output, needs_gcc

KNL = {"machine": "knl-7250", "threads": 1}
NATIVE = "icc -xMIC-AVX512"


def loop_in(result, function):
    return next(x for x in result.loops if x.function == function)


def called(body, call="f(a, b, 2000)", times=20):
    return f"""
        double a[4096] __attribute__((aligned(64))), b[4096] __attribute__((aligned(64)));
        __attribute__((noinline)) double f(double *restrict x, double *restrict y, int n) {{
            double s = 0;
            {body}
            return s;
        }}
        ---
        double s = 0;
        for (int i = 0; i < 4096; i++) a[i] = b[i] = 1 + i % 3;
        for (int turn = 0; turn < {times}; turn++) s += {call};
        printf("%g\\n", s);"""


SUM = called("for (int i = 0; i < n; i++) s += x[i] * y[i];")


@pytest.mark.parametrize(
    ("line", "lanes", "words"),
    [
        (NATIVE, 8, ""),
        ("icc", 2, ""),
        (f"{NATIVE} -no-vec", 1, "options"),
        (f"{NATIVE} -fp-model precise", 1, "-fp-model fast"),
        ("gcc -O3 -march=knl", 1, "-ffast-math"),
        ("gcc -Ofast -march=knl", 8, ""),
    ],
)
def test_the_lanes_of_a_sum(c, line, lanes, words):
    loop = loop_in(c(SUM, compiler=line, **KNL), "f")
    assert loop.vector_length == lanes and words in loop.reason


@pytest.mark.parametrize(("options", "lanes"), [("", 8), ("-fp-model precise", 1)])
def test_a_float_that_grows_by_steps_is_a_sum_too(c, options, lanes):
    stepped = called("for (int i = 0; i < n; i++) s += 0.1, x[i] += s * y[i];")
    loop = loop_in(c(stepped, compiler=f"{NATIVE} {options}", **KNL), "f")
    assert loop.vector_length == lanes and ("additions to 's'" in loop.reason) == bool(options)


def test_each_level_is_faster_and_simd_overrides_the_line(c):
    lines = ["gcc", "gcc -O2", "gcc -Ofast", "gcc -Ofast -march=knl"]
    times = [loop_in(c(SUM, compiler=line, **KNL), "f").time_s for line in lines]
    assert times == sorted(times, reverse=True) and times[0] > 8 * times[-1]
    assert loop_in(c(SUM, compiler="gcc -O2", simd=512, **KNL), "f").vector_length == 8
    assert not loop_in(c(SUM, compiler=NATIVE, simd="off", **KNL), "f").vectorized


def test_a_short_loop_of_unknown_length_pays_for_its_ends(c):
    def seconds(bound):
        text = called(f"for (int i = 0; i < {bound}; i++) x[i] += 2 * y[i];", "f(a, b, 8)", 1000)
        functions = c(text, compiler=NATIVE, **KNL).functions
        return next(x.time_s for x in functions if x.name == "f")

    assert seconds("n") > 1.5 * seconds("8")


def test_a_constant_crosses_a_file_only_with_ipo(c, tmp_path):
    (tmp_path / "other.c").write_text(
        "void add(double *x, double *y, int n) { for (int i = 0; i < n; i++) x[i] += y[i]; }"
    )
    text = """
        void add(double *, double *, int);
        double a[800], b[800];
        ---
        for (int k = 0; k < 100000; k++) add(a + k % 100 * 8, b + k % 100 * 8, 8);"""
    files = [str(tmp_path / name) for name in ("lab.c", "other.c")]
    apart, joined = (c(text, workload=files, compiler=NATIVE + x, **KNL) for x in ("", " -ipo"))
    assert apart.time_s > 2 * joined.time_s


def test_the_instructions_show_the_chain_that_bounds_a_loop(c):
    text = called("for (int i = 0; i < n; i++) s = s * 0.5 + x[i];")
    loop = loop_in(c(text, **KNL), "f")
    (link,) = [x for x in loop.instructions if x.on_chain]
    assert link.name.startswith("multiply-add") and link.latency == 6
    assert loop.time_s == pytest.approx(20 * 2000 * 6 / 1.4e9, rel=0.1)


def test_a_value_that_passes_through_memory_waits_for_forwarding(c):
    def cycles(body):
        text = called(f"for (int i = 1; i < n; i++) {body}")
        return loop_in(c(text, compiler="gcc -O2", **KNL), "f").time_s * 1.4e9 / (20 * 2000)

    in_memory, in_register = cycles("x[i] = x[i - 1] + y[i];"), cycles("x[i] = s += y[i];")
    assert in_memory - in_register == pytest.approx(9.4, rel=0.15)


def test_a_sum_that_lives_across_a_call_passes_through_memory(c):
    text = """
        __attribute__((noinline)) double twice(double x) { return x + x; }
        ---
        double s = 0;
        for (int i = 0; i < 100000; i++) s += twice(i);
        printf("%g", s);"""
    runs = (
        c(text, machine={"extends": "xeon-e5-2670", "core": {"forwarding": x}}) for x in (20, 30)
    )
    quick, slow = (loop_in(result, "main").time_s * 2.6e9 / 100000 for result in runs)
    assert slow - quick == pytest.approx(10, rel=0.02)


def test_a_choice_among_loaded_values_is_never_mispredicted(c):
    body = "for (int i = 0; i < n; i++) y[i] = x[i] < 1.5 ? 0 : x[i] > 2.5 ? 9 : {};"

    def growth(value):
        machines = ({"extends": "knl-7250", "core": {"branch_miss": x}} for x in (0, 100))
        runs = (c(called(body.format(value)), machine=x, simd="off") for x in machines)
        free, dear = (loop_in(result, "f").time_s for result in runs)
        return dear / free

    assert growth("x[i]") == 1 and growth("x[i + 9]") > 2


def test_an_atomic_update_of_a_variable_is_cheaper_than_a_critical_section(c):
    text = "long n;\n---\nfor (int i = 0; i < 9999; i++) {{\n#pragma omp {}\nn += i; }}"
    atomic, critical = (loop_in(c(text.format(x), **KNL), "main") for x in ("atomic", "critical"))
    assert 13 <= atomic.time_s * 1.4e9 / 9999 < critical.time_s * 1.4e9 / 9999 / 2


NESTS = {
    "product": """for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
                      for (int k = 0; k < n; k++) C[i][j] += A[i][k] * B[k][j];""",
    "product by a scalar": """for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
                      long s = 0; for (int k = 0; k < n; k++) s += A[i][k] * B[k][j];
                      C[i][j] = s; }""",
    "columns": "for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) C[i][j] = A[i][j] + j;",
    "down the columns": """for (int j = 0; j < n; j++) { C[0][j] = j;
                      for (int i = 1; i < n; i++) C[i][j] = C[i - 1][j] + A[i][j]; }""",
    "skewed": """for (int j = 1; j < n; j++) for (int i = 0; i < n - 1; i++)
                      C[i][j] = C[i + 1][j - 1] + A[i][j];""",
    "triangle": "for (int j = 0; j < n; j++) for (int i = j; i < n; i++) C[i][j] += A[i][j];",
    "no inner trips": """for (int j = 0; j < n; j++) { C[0][j] = 7;
                      for (int i = 0; i < n - 37; i++) C[i][j] = 1; }""",
    "indices live on": """int i = -1, j = -1;
                      for (j = 0; j < n; j++) for (i = 0; i < n; i++) C[i][j] = A[i][j];
                      C[0][0] = 100 * i + j;""",
    "last value": """long t = 0; for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)
                      if (A[i][j] > 5) t = C[i][j] = 40 * i + j;
                      C[0][0] = t;""",
    "in order": """long t = 0; for (int j = 0; j < n; j++) for (int i = 0; i < n; i++)
                      C[i][j] = t = (3 * t + A[i][j]) % 1001;""",
    "ends early": """for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) {
                      if (A[i][j] == 6) break;
                      C[i][j] = 1; }""",
}


def with_nest(nest):
    return f"""
        long a[40][40], b[40][40], c[41][40];
        __attribute__((noinline)) void f(int n, long (*C)[40], long (*A)[40], long (*B)[40]) {{
            {nest}
        }}
        ---
        unsigned long sum = 0;
        for (int i = 0; i < 1600; i++) a[i / 40][i % 40] = i % 7, b[i / 40][i % 40] = i % 5;
        f(37, c, a, b);
        f(5, (long (*)[40])&c[1][1], c, b);
        for (int i = 0; i < 1640; i++) sum = 31 * sum + c[i / 40][i % 40];
        printf("%lu\\n", sum);"""


@needs_gcc
@pytest.mark.parametrize("name", NESTS)
def test_a_reordered_nest_gives_gccs_values_even_where_its_arrays_overlap(c, tmp_path, name):
    text = with_nest(NESTS[name])
    results = [c(text, compiler=f"{NATIVE} {x}", check=False, **KNL) for x in ("-O2", "-O3")]
    (tmp_path / "offload.h").touch()
    (real := tmp_path / "real.c").write_text(
        (tmp_path / "lab.c").read_text().replace("<offload.h>", '"offload.h"')
    )
    assert [x.stdout for x in results] == [gcc_output(real, tmp_path)] * 2


def test_only_o3_interchanges_and_it_says_so(c):
    text = """
        double a[200][200], b[200][200], c[200][200];
        ---
        for (int i = 0; i < 200; i++)
            for (int j = 0; j < 200; j++)
                for (int k = 0; k < 200; k++) c[i][j] += a[i][k] * b[k][j];"""
    plain, swapped = (c(text, check=False, **KNL | x) for x in ({}, {"compiler": f"{NATIVE} -O3"}))
    assert ["interchanged" in " ".join(x.reason for x in r.loops) for r in (plain, swapped)] == [
        False,
        True,
    ]
    assert plain.time_s > 2 * swapped.time_s


def steps_of(c, body):
    loop = loop_in(c(called(body), compiler=f"{NATIVE} -no-vec", **KNL), "f")
    return [x.name.partition(",")[0] for x in loop.instructions]


def test_a_while_loop_loads_its_invariants_once(c):
    assert "load" not in steps_of(c, "while (s < 900) s += s < *x + *y ? 1 : *x + *y;")


def test_a_branch_uses_what_the_branch_around_it_loaded(c):
    body = "for (int i = 0; i < n; i++) if (i % 3) { s += x[i]; if (s > 9) y[i] = x[i] * s; }"
    assert steps_of(c, body).count("load") == 1


def test_one_division_gives_quotient_and_remainder(c):
    def cost(term):
        text = called(f"for (int i = 1; i < n; i++) s += {term};")
        return loop_in(c(text, compiler=f"{NATIVE} -no-vec", **KNL), "f").time_s

    assert cost("n / i + n % i") < 1.1 * cost("n / i") < 0.7 * cost("n / i + (n + 1) % i")
