"""What a program finds around it: the target's macros, its standard streams, and its timers."""

import numpy as np
import pytest

import simphi
from simphi import InputError

NAMES = (
    "__MIC__",
    "__AVX512F__",
    "__AVX2__",
    "__SSE2__",
    "__LP64__",
    "__INTEL_COMPILER",
    "__clang__",
)
SHOW = "".join(f'#ifdef {name}\nprintf("{name.strip("_")} ");\n#endif\n' for name in NAMES)
SAMPLES = """
    static float a[9000];
    for (int k = 0; k < 51; k++) {
        double start = omp_get_wtime();
        for (int i = 0; i < 9000; i++) a[i] += i;
        if (k) printf("%.17g ", omp_get_wtime() - start);
    }
"""


@pytest.mark.parametrize(
    ("settings", "defined"),
    [
        ({}, "MIC LP64 INTEL_COMPILER"),
        ({"machine": "knl-7250"}, "AVX512F AVX2 SSE2 LP64 INTEL_COMPILER"),
        ({"machine": "knl-7250", "compiler": "gcc -O2"}, "SSE2 LP64"),
        ({"machine": "knl-7250", "compiler": "gcc -O2 -march=knl"}, "AVX512F AVX2 SSE2 LP64"),
    ],
)
def test_the_macros_of_a_native_run(c, settings, defined):
    assert c(SHOW, **settings).stdout.split() == defined.split()


def test_an_offload_has_the_hosts_macros_and_the_cards(c):
    function = f'__attribute__((target(mic))) void show(void) {{\n{SHOW}puts(""); }}'
    host, card = c(
        f"{function}\n---\nshow();\n#pragma offload target(mic)\nshow();"
    ).stdout.splitlines()
    assert ("MIC" in host, "SSE2" in host, "MIC" in card, "SSE2" in card) == (
        False,
        True,
        True,
        False,
    )


def test_standard_input_and_error(tmp_path):
    files = {
        "lab.cpp": "#include <cstdio>\n#include <iostream>\nint main() { int a, b; "
        'scanf("%d", &a); '
        'std::cin >> b; std::cout << a * b; std::cerr << "one\\n"; fputs("two\\n", stderr); }',
        "numbers.txt": "6\r\n7\r\n",
        "lab.yaml": "workload: lab.cpp\nstdin: numbers.txt",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = simphi.run(tmp_path / "lab.yaml")
    assert (result.stdout, result.stderr) == ("42", "one\ntwo\n")
    for name in ("absent.txt", "../numbers.txt"):
        with pytest.raises(InputError, match=name):
            simphi.run(tmp_path / "lab.yaml", stdin=name)


@pytest.mark.parametrize(("key", "value"), [("stdin", "a.txt"), ("noise", 0.1)])
def test_a_kernel_has_no_use_for_a_programs_keys(key, value):
    with pytest.raises(InputError, match=key):
        simphi.run("triad", **{key: value})


def test_timers_vary_by_a_trifle_or_by_the_noise(c):
    quiet, again, noisy = c(SAMPLES), c(SAMPLES), c(SAMPLES, noise=0.05)
    a, b = (np.array(result.stdout.split(), float) for result in (quiet, noisy))
    assert quiet.stdout == again.stdout and 0 < a.std() / a.mean() < 0.002
    assert 0.03 < b.std() / b.mean() < 0.07 and b.mean() == pytest.approx(a.mean(), rel=0.03)
    assert noisy.time_s == pytest.approx(quiet.time_s, rel=0.01)


def test_the_time_stamp_counter_follows_the_clock(c):
    text = """
        #include <unistd.h>
        static unsigned long ticks(void) {
            unsigned low, high;
            __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
            return (unsigned long)high << 32 | low;
        }
        ---
        unsigned long start = ticks();
        sleep(5);
        printf("%g", (__rdtsc() - start) / 5.0);
    """
    assert float(c(text).stdout) == pytest.approx(1.238e9, rel=0.01)
