"""Each mistake that shows only in a run is an error at the line that is marked."""

import errno
import mmap

import pytest

import simphi
from c_programs import marked_line
from host_programs import faults

HEAP = "int n = 100, *p = calloc(n, sizeof *p);\n"
ASYNCHRONOUS = f"""{HEAP}#pragma offload target(mic:0) inout(p : length(n)) signal(p)
    p[3] = 1;
"""
WAIT = "\n#pragma offload_wait target(mic:0) wait(p)"
HEAVY = """float x[64] = {1};
    for (long k = 0; k < 1000000000000; k++) x[k % 64] += 1;
"""
MISTAKES = [
    ("out-of-bounds", HEAP + "for (int k = 0; k <= n; k++) p[k] = k; // here"),
    ("out-of-bounds", HEAP + 'printf("%d", p[-1]); // here'),
    ("out-of-bounds", HEAP + "memset(p, 0, 401); // here"),
    ("out-of-bounds", 'char s[4];\nstrcpy(s, "long"); // here'),
    ("out-of-bounds", HEAP + "for (long k = 0; k < 1e13; k++) p[k] = 1; // here"),
    ("out-of-bounds", HEAP + "#pragma offload target(mic) in(p : length(400)) // here\n{}"),
    ("out-of-bounds", HEAP + "#pragma offload target(mic) inout(p : length(5))\np[5]++; // here"),
    ("use-after-free", HEAP + "free(p);\np[0] = 1; // here"),
    ("use-after-free", "int *f(void) { int x[9]; return x; }\n---\nint *p = f();\n*p = 1; // here"),
    ("double-free", HEAP + "free(p);\nfree(p); // here"),
    ("bad-free", HEAP + "free(p + 1); // here"),
    ("bad-pointer", "int *p = NULL;\n*p = 1; // here"),
    ("bad-pointer", "*(long *)0x7ffc00000000 = 1; // here"),
    ("bad-pointer", 'printf("%s", (char *)42); // here'),
    ("bad-pointer", "void (*f)(void) = (void (*)(void))64;\nf(); // here"),
    ("read-only", 'char *s = "text";\ns[0] = 1; // here'),
    (
        "host-pointer",
        HEAP + "struct { int *p; } s = {p};\n#pragma offload target(mic)\ns.p[0] = 1; // here",
    ),
    ("misaligned", HEAP + "#pragma vector aligned\nfor (int k = 0; k < 64; k++) p[k] = k; // here"),
    ("misaligned", HEAP + "__assume_aligned(p, 64); // here"),
    ("false-promise", HEAP + "__assume(n % 16 == 0); // here"),
    ("assertion-failed", "#include <assert.h>\n---\nint n = 1;\nassert(n == 2); // here"),
    ("division-by-zero", 'int n = atoi("0");\nprintf("%d", 1 / n); // here'),
    (
        "data-race",
        HEAP
        + "int s = 0;\n#pragma omp parallel for\nfor (int k = 0; k < n; k++) s += p[k]; // here",
    ),
    (
        "data-race",
        HEAP + "#pragma omp parallel for\nfor (int k = 1; k < n; k++) p[k] = p[k - 1]; // here",
    ),
    (
        "data-race",
        HEAP + "int j;\n#pragma omp parallel for\nfor (int k = 0; k < 10; k++)\n"
        "for (j = 0; j < 10; j++) p[10 * k + j] = 1; // here",
    ),
    (
        "data-race",
        HEAP + "#pragma omp parallel\n{ int t = omp_get_thread_num();\np[t] = t; // here\n"
        "p[50 + t] = p[t + 1]; }",
    ),
    ("stack-overflow", "int f(int n) { return f(n + 1) + 1; } // here\n---\nf(0);"),
    ("stack-overflow", 'double big[2000000]; // here\nbig[atoi("1")] = 1;'),
    ("stack-overflow", 'int n = atoi("9000000");\nchar big[n]; // here\nbig[0] = 1;'),
    ("read-before-wait", ASYNCHRONOUS + 'printf("%d", p[3]); // here' + WAIT),
    ("overwritten-in-flight", ASYNCHRONOUS + "p[9] = 2; // here" + WAIT),
    (
        "stale-result",
        HEAP
        + '#pragma offload target(mic) in(p : length(n))\np[3] = 1;\nprintf("%d", p[3]); // here',
    ),
    ("undefined-read", HEAP + "#pragma offload target(mic) out(p : length(1)) // here\np[0]++;"),
    ("unknown-value", HEAVY + 'if (x[0] > 0) puts("yes"); // here'),
    ("forbidden-file", 'fopen("../beside.txt", "w"); // here'),
    ("forbidden-file", 'fopen("lab.c", "w"); // here'),
    ("bad-file", 'fprintf(fopen("absent/x.txt", "w"), "x"); // here'),
    ("too-much-output", 'for (;;) printf("%9999d", 1); // here'),
]


@pytest.mark.parametrize(("id", "text"), MISTAKES, ids=[id for id, _ in MISTAKES])
def test_a_mistake(c, id, text):
    result = c(text)
    errors = [(d.id, d.position.line) for d in result.diagnostics if d.severity == "error"]
    assert errors == [(id, marked_line(text))] and not result.ok


def test_an_endless_loop(c, monkeypatch):
    monkeypatch.setattr("simphi.execute.budget.RUN_OPERATIONS", 10**8)
    assert faults(c("unsigned x = 1; while (x) x |= 2;")) == [("endless-loop", "error")]


def test_output_before_a_fault_is_kept(c):
    assert c('puts("before"); int *p = 0; *p = 1;').stdout == "before\n"


def test_an_exit_status_is_a_fault(c):
    assert faults(c("exit(3);")) == [("exit-status", "error")]


def test_simd_over_a_real_dependence_gives_the_hardwares_numbers(c):
    result = c("""
        int x[33] = {0};
        #pragma simd
        for (int k = 1; k < 33; k++) x[k] = x[k - 1] + 1;
        printf("%d", x[32]);
    """)
    assert (result.stdout, result.check.status) == ("1", "mismatch")
    assert ("forced-dependence", "warning") in faults(result)


def test_a_heavy_loop_is_timed_and_its_results_are_unknown(c):
    text = """
        float x[240][256] __attribute__((aligned(64)));
        ---
        double begun = omp_get_wtime();
        #pragma omp parallel for
        for (int t = 0; t < 240; t++)
            for (int r = 0; r < REPEATS; r++)
                for (int k = 0; k < 256; k++) x[t][k] = 0.5f * x[t][k] + 1;
        printf("%g %f", x[0][0], omp_get_wtime() - begun);
    """
    light, heavy = (c(text, threads=240, params={"REPEATS": n}) for n in (10**4, 10**7))
    assert (light.stdout.split()[0], heavy.stdout.split()[0]) == ("2", "?")
    assert heavy.flops == pytest.approx(240 * 256 * 2e7) and heavy.ok
    assert heavy.warm_call_s == pytest.approx(1e3 * light.warm_call_s, rel=0.1)


def test_memory_that_this_computer_denies_is_refused(c, monkeypatch):
    def capped(file, size, real=mmap.mmap, **options):
        if size >= 4e9:
            raise OSError(errno.ENOMEM, "Cannot allocate memory")
        return real(file, size, **options)

    monkeypatch.setattr(mmap, "mmap", capped)
    with pytest.raises(simphi.InputError, match="too little memory"):
        c('char *p = malloc(4000000000L);\np[5] = 1;\nprintf("%d", p[5]);')
