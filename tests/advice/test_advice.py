"""Each kind of advice against a twin, in which the fix is written out by hand."""

import ast
import textwrap
from unittest import mock

import pytest
import yaml

import simphi
from c_programs import source
from host_programs import source as program_source
from simphi.advice.trials import Trials

HEADER = "import numpy as np\nfrom numba import prange\nfrom simphi import array, loop\n"
NATIVE = {"machine": "knl-7250", "threads": 68, "check": False}
CARD = {"machine": "knc-7120p", "threads": None}


def kernel(inputs, body):
    """`inputs` are the keywords of the arguments, at a size `n`."""
    names = ", ".join(x.arg for x in ast.parse(f"dict({inputs})", mode="eval").body.keywords)
    return (
        f"{HEADER}def inputs(n=1000):\n    return dict({inputs})\ndef kernel({names}):\n"
        + textwrap.indent(textwrap.dedent(body), "    ")
    )


@pytest.fixture
def write(tmp_path):
    def write(text, **settings):
        suffix = "py" if "import numpy" in text else "c"
        path = tmp_path / f"lab{len(list(tmp_path.iterdir()))}.{suffix}"
        path.write_text(text)
        return NATIVE | {"workload": str(path)} | settings

    return write


def advice_on(id, scenario):
    """Spares the time that other kinds of change take to try."""

    def recommend(trials, fix, real=Trials.recommend):
        return real(trials, fix) if fix.id == id else None

    with mock.patch.object(Trials, "recommend", recommend):
        return simphi.advise(scenario)


def found(scenario, id):
    return next(iter(advice_on(id, scenario).recommendations), None)


def agree(id, faulty, twin, among_others=False):
    """`twin` may be a function of the advice's message."""
    advice = simphi.advise(faulty) if among_others else advice_on(id, faulty)
    promised = next(x for x in advice.recommendations if x.id == id)
    fixed = simphi.run(twin(promised.message) if callable(twin) else twin)
    assert advice.ok and fixed.ok
    assert promised.gain > 1.05
    assert promised.gain == pytest.approx(advice.warm_call_s / fixed.warm_call_s, rel=0.1)
    gains = [x.gain or 0 for x in advice.recommendations]
    assert gains == sorted(gains, reverse=True)
    return promised


SQUARES = "a=array((n, n), 'f8'), b=array((n, n), 'f8', fill=1)"
FLOATS = "a=array(n, 'f4'), b=array(n, 'f4', fill=1)"
ROWS = """
for i in prange(len(a)):
    for j in range(a.shape[1]):
        a[i, j] = b[i, j] + 1
"""
COLUMNS = ROWS.replace("i, j", "j, i")
TRANSPOSE = ROWS.replace("b[i, j]", "b[j, i]")
TILES = """
for ii in prange(len(a) // 16):
    for jj in range(len(a) // 16):
        for i in range(16 * ii, min(16 * ii + 16, len(a))):
            for j in range(16 * jj, min(16 * jj + 16, len(a))):
                a[i, j] = b[j, i] + 1
"""
POLYNOMIAL = "for i in prange(len(a)):\n    a[i] = (b[i] * {0}(0.3) + {0}(0.7)) * b[i] / {0}(1.1)"
ITERATED = """
for i in {}:
    x = b[i]
    for _ in range(50):
        x = x * x * 0.3 + 0.1
    a[i] = x
"""
SUMS = "for _ in range(200):\n    for i in range(len(a)):\n        a[i] = b[i] + c[i]"
NORMS = "for i in prange(len(a)):\n    a[i] = {}"
TRIANGLE = """
for i in loop(len(a), parallel=True{}):
    for j in range(i):
        a[i, j] = np.exp(b[i, j])
"""
CHUNKED = "for i in loop(len(a), parallel=True{}):\n    a[i] = np.exp(np.sin(b[i]))"
GATHER = "for i in loop(len(a), parallel=True{}):\n    a[i] = b[32 * i]"
VECTORS = "a=array(n, 'f8'), b=array(n, 'f8', fill=0.5)"
KERNELS = {
    "interchange": (2000, kernel(SQUARES, COLUMNS), kernel(SQUARES, ROWS)),
    "pad-rows": (
        1024,
        kernel(SQUARES, TRANSPOSE),
        kernel("a=np.zeros((n, n + 8))[:, :n], b=np.ones((n, n + 8))[:, :n]", TRANSPOSE),
    ),
    "float-literals": (
        10**6,
        kernel(FLOATS, POLYNOMIAL.format("")),
        kernel(FLOATS, POLYNOMIAL.format("np.float32")),
    ),
    "vectorize-outer": (
        10**5,
        kernel(VECTORS, ITERATED.format("prange(len(a))")),
        kernel(VECTORS, ITERATED.format("loop(len(a), parallel=True, simd=True)")),
    ),
    "parallelize": (
        10**6,
        kernel(VECTORS, NORMS.format("b[i] + 1").replace("prange", "range")),
        kernel(VECTORS, NORMS.format("b[i] + 1")),
    ),
    "align": (
        1000,
        kernel("a=array(n, 'f8'), b=array(n, 'f8', offset=8), c=array(n, 'f8', offset=24)", SUMS),
        kernel("a=array(n, 'f8'), b=array(n, 'f8'), c=array(n, 'f8')", SUMS),
    ),
    "structure-of-arrays": (
        10**6,
        kernel("a=array(n, 'f4'), p=array((n, 6), 'f4')", NORMS.format("p[i, 0] * p[i, 1]")),
        kernel("a=array(n, 'f4'), x=array(n, 'f4'), y=array(n, 'f4')", NORMS.format("x[i] * y[i]")),
    ),
    "prefetch": (
        10**6,
        kernel("a=array(n, 'f8'), b=array(32 * n, 'f8')", GATHER.format(", prefetch=False")),
        kernel("a=array(n, 'f8'), b=array(32 * n, 'f8')", GATHER.format(", prefetch=True")),
    ),
}


@pytest.mark.parametrize("id", KERNELS)
def test_a_change_to_a_kernel_gains_what_its_twin_does(write, id):
    n, faulty, twin = KERNELS[id]
    agree(id, write(faulty, params={"n": n}), write(twin, params={"n": n}), among_others=True)


def test_blocking_gains_what_the_advised_tiles_do(write):
    def scenario(body):
        return write(kernel(SQUARES, body), params={"n": 1920})

    agree(
        "blocking",
        scenario(TRANSPOSE),
        lambda text: scenario(TILES.replace("16", text.split()[-1][:-1])),
    )


def quoted(message):
    return message.split('schedule="')[1].split('"')[0]


@pytest.mark.parametrize(
    ("id", "inputs", "body", "n", "faulty"),
    [
        ("schedule", SQUARES, TRIANGLE, 2000, "static"),
        ("round-chunks", VECTORS, CHUNKED, 68 * 900, "static,9"),
    ],
)
def test_the_advised_schedule_gains_what_it_promises(write, id, inputs, body, n, faulty):
    def scenario(schedule):
        return write(kernel(inputs, body.format(f", schedule='{schedule}'")), params={"n": n})

    agree(id, scenario(faulty), lambda message: scenario(quoted(message)))


LOGISTIC = {"workload": "logistic", "params": {"n": 8_000_000, "steps": 60}, "machine": "knl-pcie"}
TRIAD = {"workload": "triad"}


@pytest.mark.parametrize(
    ("id", "faulty"),
    [
        ("threads", LOGISTIC | {"threads": 68}),
        ("affinity", TRIAD | {"threads": 68, "affinity": "compact"}),
        ("mcdram", TRIAD | {"memory": "ddr"}),
        ("streaming-stores", TRIAD | {"streaming_stores": "never"}),
        ("large-pages", TRIAD | CARD | {"offload": {"chunks": 1}, "page_size": "4 KiB"}),
        ("keep-resident", LOGISTIC | {"offload": {"chunks": 1}, "repeat": 10}),
        ("double-buffer", LOGISTIC | {"offload": {"chunks": 1}}),
        (
            "share-with-host",
            LOGISTIC | {"params": {"n": 10**6, "steps": 10**4}, "offload": {"chunks": 1}},
        ),
    ],
)
def test_the_advised_setting_gains_what_it_promises(id, faulty):
    def twin(message):
        written = yaml.safe_load(message.split("`")[1])
        if "offload" in written:
            return faulty | written
        ((key, value),) = written.items()
        outer, _, inner = key.partition(".")
        return faulty | {outer: faulty[outer] | {inner: value} if inner else value}

    faulty = {"machine": "knl-7250", "check": False} | faulty
    agree(id, faulty, twin)


def test_a_kernel_that_is_faster_on_the_host_is_not_to_be_offloaded():
    offloaded = TRIAD | CARD | {"offload": {"chunks": 1}, "check": False}
    agree("do-not-offload", offloaded, TRIAD | {"machine": "xeon-e5-2670", "check": False})


SHIFTED = """
__attribute__((noinline)) void add(float *a, float *b, int *at, int n) {{
{}
for (int i = 0; i < n; i++) a[at[i]] = sqrtf(a[i] + 1) / (1 + b[i]);
}}
float a[4096], b[4096]; int at[4096];
---
for (int i = 0; i < 4096; i++) at[i] = {}, b[i] = i;
for (int r = 0; r < 50; r++) add(a, b, at, 4096);
printf("%f", a[3]);
"""
CALLED = """
{} float f(float x) {{ return x * x * x + 2; }}
float a[4096];
---
for (int r = 0; r < 50; r++)
  for (int i = 0; i < 4096; i++) a[i] = f(a[i]) * 0.1f;
"""
SERIAL = """
double a[200000];
---
{}
for (int i = 0; i < 200000; i++) a[i] = exp(sin(i));
"""
WIDENED = """
float a[4096];
---
for (int r = 0; r < 50; r++)
  for (int i = 0; i < 4096; i++) a[i] = a[i] * 0.3{0} + 1.1{0};
"""
GRIDS = """
double a[512][512 + {0}], b[512][512 + {0}];
---
for (int r = 0; r < 4; r++)
  for (int i = 0; i < 512; i++)
    for (int j = 0; j < 512; j++) a[i][j] += b[j][i];
"""
STEPS = """
float a[1000000], b[1000000];
---
for (int r = 0; r < 6; r++) {{
#pragma offload target(mic) {}
#pragma omp parallel for
  for (int i = 0; i < 1000000; i++) a[i] = b[i] + r;
}}
printf("%f", a[5]);
"""
KEEP = "alloc_if(r == 0) free_if(0)"
POINTERS = STEPS.replace(
    "float a[1000000], b[1000000];\n---", "float *a = malloc(4e6), *b = calloc(4e6, 1);"
)
ALL = "length(1000000)"
PROGRAMS = {
    "unreal-dependence": (SHIFTED.format("", "i"), SHIFTED.format("#pragma ivdep", "i")),
    "inline": (CALLED.format("__attribute__((noinline))"), CALLED.format("static inline")),
    "parallelize": (SERIAL.format(""), SERIAL.format("#pragma omp parallel for")),
    "float-literals": (WIDENED.format(""), WIDENED.format("f")),
    "pad-rows": (GRIDS.format(0), GRIDS.format(8)),
    "narrow-inout": (STEPS.format("inout(a, b)"), STEPS.format("out(a) in(b)")),
    "hoist-allocation": (
        POINTERS.format(f"out(a : {ALL}) in(b : {ALL})"),
        POINTERS.format(f"out(a : {ALL} {KEEP}) in(b : {ALL} {KEEP})"),
    ),
}


@pytest.mark.parametrize("id", PROGRAMS)
def test_a_change_to_a_c_program_gains_what_its_twin_does(write, id):
    settings = CARD if "offload" in PROGRAMS[id][0] else {}
    agree(id, *(write(source(text), **settings) for text in PROGRAMS[id]))


def test_data_that_a_host_program_sends_again_are_to_stay(write):
    body = """
    x, y = np.ones(500_000), np.zeros(500_000)
    {}
    for _ in range(8):
        host.offload(double, y, x, {})
    """
    faulty = body.format("", "in_=x, out=y")
    twin = (
        body.format(
            "host.transfer(in_=x, nocopy=y, alloc_if=True, free_if=False)", "nocopy=[x, y], **KEPT"
        )
        + "host.transfer(out=y, **KEPT)"
    )
    agree("keep-resident", *(write(program_source(text), **CARD) for text in (faulty, twin)))


def test_a_dependence_that_is_real_is_not_advised_away(write):
    assert not found(write(source(SHIFTED.format("", "(i + 1) % 4096"))), "unreal-dependence")


@pytest.mark.parametrize(
    ("id", "body"),
    [
        (
            "parallelize",
            ROWS.replace("prange(", "range(1, ").replace("b[i, j]", "a[i - 1, j]"),
        ),
        (
            "interchange",
            COLUMNS.replace("prange(", "range(1, ").replace(
                "b[j, i]", "a[(j + 1) % len(a), i - 1]"
            ),
        ),
    ],
)
def test_a_change_that_alters_the_results_is_not_advised(write, id, body):
    advice = simphi.advise(write(kernel(SQUARES, body), params={"n": 40}))
    outer = min(loop.line for loop in advice.loops)
    assert (id, outer) not in {(x.id, x.line) for x in advice.recommendations}


def test_a_gain_that_cannot_be_simulated_is_null(write):
    text = """
    struct { float x, y, z, mass; } p[20000];
    ---
    for (int r = 0; r < 20; r++)
      for (int i = 0; i < 20000; i++) p[i].x = p[i].x * 0.5f + p[i].y;
    """
    assert found(write(source(text)), "structure-of-arrays").gain is None


@pytest.mark.parametrize("workload", ["triad", "black_scholes", "nbody"])
def test_a_tuned_kernel_draws_no_advice(workload):
    assert simphi.advise(workload, check=False).recommendations == ()
