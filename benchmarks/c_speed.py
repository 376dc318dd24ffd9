"""Scalar C loops against gcc -O2, starts against `import numba`, and the cost of a long source.

A loop's time is that of a long run less that of an empty one, so neither side's compiling counts.
A start is the whole command, for a program that returns at its first statement.
The best of several turns is taken. Exits with 1 if a ratio is above its target.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from commands import write_bytecode

import simphi

LOOP_TARGET, START_TARGET, CPP_START_TARGET, GROWTH_TARGET, FUNCTIONS_TARGET = 3, 1.5, 2.5, 10, 5
TURNS = 5

PROGRAM = """#include <stdio.h>
#include <stdlib.h>
static unsigned table[4096];
static double x[4096];
static unsigned mix(unsigned h, unsigned v) { return (h ^ v) * 16777619u; }
int main(int argc, char **argv) {
    long n = atol(argv[1]);
    unsigned h = 1;
    double s = 0.5;
    for (int i = 0; i < 4096; i++) table[i] = (i * 1103 + 7) %% 4096, x[i] = i;
    %s
    printf("%%u %%u %%g %%g\\n", h, table[9], s, x[9]);
}
"""
LOOPS = {
    "logistic map": "for (long i = 0; i < n; i++) s = 3.9 * s * (1 - s);",
    "hash by calls": "for (long i = 0; i < n; i++) h = mix(h, table[i & 4095]);",
    "pointer chase": "for (long i = 0; i < n; i++) h = table[h];",
    "histogram": "for (long i = 0; i < n; i++) table[(h = h * 69069 + 1) >> 20]++;",
    "prefix sums": "for (long r = 0; r < n / 4096; r++) "
    "for (int i = 1; i < 4096; i++) x[i] = 0.5 * (x[i] + x[i - 1]) + 1;",
    "Collatz": "for (long i = 1; i < n / 200; i++) "
    "for (long v = i; v != 1; h++) v = v % 2 ? 3 * v + 1 : v / 2;",
}
ITERATIONS = 300_000_000

STAGE = """__attribute__((target(mic))) double stage{k}(double x, int n) {{
    if (n % {k} == 0) {{
        x += n;
    }} else {{
        x *= 0.5;
    }}
    printf("stage {k}: %g\\n", x);
    return x;
}}
"""
MAIN = """int main(int argc, char **argv) {{
    if (argc > 1)
        return 0;
    float a[N], b[N];
    double x = 0;
    for (int i = 0; i < N; i++)
        a[i] = i;
#pragma offload target(mic) in(a) out(b)
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        b[i] = 2 * a[i];
{calls}
    printf("%g\\n", b[9]);
    return 0;
}}
"""
CPP = """#include <iostream>
#include <vector>
int main(int argc, char **argv) {
    if (argc > 1)
        return 0;
    std::vector<double> v(1000, 0.5);
    double sum = 0;
    for (double x : v)
        sum += x;
    std::cout << sum << std::endl;
}
"""
# No two in a row are alike.
SMALL = """void step{k}(double *x, double *y, int n) {{
    if (n < 0)
        printf("bad\\n");
    for (int i = 0; i < n; i++)
        x[i] = {value};
    y[0] = x[1];
}}
"""
VALUES = "y[i] * 0.5 + {k}", "x[i] + y[i] / {k}", "y[i] - i * {k}", "x[i] * y[i] - {k}"


def best(*actions, turns=TURNS):
    def seconds(action):
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return list(map(min, zip(*(map(seconds, actions) for _ in range(turns)), strict=True)))


def command(*words):
    return lambda: subprocess.run(words, check=True, capture_output=True, text=True).stdout


def loop_seconds(loop, folder):
    (source := folder / "loop.c").write_text(PROGRAM % loop)
    command("gcc", "-O2", source, "-o", folder / "loop")()
    sizes = (str(ITERATIONS), "0")
    native = [command(folder / "loop", n) for n in sizes]
    simulated = [lambda n=n: simphi.run(source, argv=[n], simd="off").stdout for n in sizes]
    assert native[0]() == simulated[0]()
    times = best(*native, *simulated)
    return times[0] - times[1], times[2] - times[3]


def simulation(source, *settings):
    options = (word for setting in settings for word in ("--set", setting))
    return command(sys.executable, "-m", "simphi", "run", source, *options)


def starts(folder):
    stages = range(1, 10)
    calls = "\n".join(f"    x = stage{k}(x, {k * k + k % 2});" for k in stages)
    text = "#include <stdio.h>\n#define N 1000\n" + "".join(STAGE.format(k=k) for k in stages)
    (c := folder / "start.c").write_text(text + MAIN.format(calls=calls))
    (cpp := folder / "start.cpp").write_text(CPP)
    assert c.read_text().count("\n") >= 100
    numba, in_c, in_cpp = best(
        command(sys.executable, "-c", "import numba"),
        *(simulation(source, "argv=[return]") for source in (c, cpp)),
        turns=3 * TURNS,
    )
    yield "100 lines start", START_TARGET, (numba, in_c)
    yield "C++ starts", CPP_START_TARGET, (numba, in_cpp)


def with_functions(count, folder):
    numbers = range(1, count + 1)
    functions = (SMALL.format(k=k, value=VALUES[k % 4].format(k=k)) for k in numbers)
    calls = "".join(f"    step{k}(a, b, 1000);\n" for k in numbers)
    (source := folder / f"{count}.c").write_text(
        f"#include <stdio.h>\ndouble a[1000], b[1000];\n{''.join(functions)}"
        f"int main(void) {{\n{calls}}}\n"
    )
    return simulation(source)


def lengths(folder):
    empty, some, hundred, many = best(*(with_functions(x, folder) for x in (0, 30, 100, 300)))
    yield "100 functions to none", FUNCTIONS_TARGET, (empty, hundred)
    yield "300 functions to 30", GROWTH_TARGET, (some, many)


def main():
    write_bytecode()
    with tempfile.TemporaryDirectory() as name:
        rows = [(x, LOOP_TARGET, loop_seconds(loop, Path(name))) for x, loop in LOOPS.items()]
        rows += [*starts(Path(name)), *lengths(Path(name))]
    print(f"{'':<21} {'reference s':>11} {'simphi s':>9} {'ratio':>6} {'target':>6}")
    missed = False
    for label, target, (reference, simulated) in rows:
        missed |= (ratio := simulated / reference) > target
        print(f"{label:<21} {reference:>11.3f} {simulated:>9.3f} {ratio:>6.2f} {target:>6}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
