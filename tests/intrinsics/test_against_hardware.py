"""Each intrinsic that gcc and this computer have gives the bits that the real one gives.

One program calls a share of the table on seeded operands, and prints a digest for each call.
"""

import random
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

import simphi
from c_programs import needs_gcc
from seeds import seeds
from simphi.intrinsics import catalog
from simphi.intrinsics.families import CONSTANTS

SHARES, CASES, CALLS_A_FUNCTION = 4, 96, 30
ESTIMATES = re.compile(r"_(rcp|rsqrt|exp2a23)")
MACROS = {"sse": "SSE4_2", "avx": "AVX", "avx2": "AVX2", "fma": "FMA"}
MACROS |= {"avx512f": "AVX512F", "avx512cd": "AVX512CD"}

PRELUDE = r"""
#include <immintrin.h>
#include <stdio.h>
#include <string.h>
#define ALIGNED __attribute__((aligned(64)))
float float32[4096] ALIGNED;
double float64[4096] ALIGNED;
char bits[16384] ALIGNED, small[16384] ALIGNED, out[CALLS][CASES][256] ALIGNED;
int index32[4096] ALIGNED;
long long index64[4096] ALIGNED;
unsigned long long state = SEED;
unsigned draw(void) { return (state = state * 6364136223846793005ull + 1) >> 33; }
void fill(void) {
    unsigned long long nan = 0xFFF8000000000000ull, infinity = 0x7FF0000000000000ull;
    double limits[] = {0, 0, 0, 1, 0.5, 1.5, 2.5, 1e-40, 4e-320, 3.4e38, 1.7e308, 2147483648.0,
                       2147483647.0, 4294967296.0, 9223372036854775808.0, 1.1754943508222875e-38};
    unsigned words[] = {0, 1, -1, 0x80000000, 0x7FFFFFFF, 0x80008000, 0x7FFF7FFF, 0x80808080};
    memcpy(limits + 1, &nan, 8), memcpy(limits + 2, &infinity, 8);
    for (int k = 0; k < 4096; k++) {
        double x = draw() % 3 ? ((int)(draw() % 2000001) - 1000000) / 4099.0 : limits[draw() % 16];
        float32[k] = float64[k] = x == x && draw() % 2 ? -x : x;
        unsigned word = draw() % 3 ? draw() * 2654435761u : words[draw() % 8];
        memcpy(bits + 4 * k, &word, 4);
        word = k % 2 && draw() % 3 ? 0 : draw() % 70;
        memcpy(small + 4 * k, &word, 4);
        index64[k] = index32[k] = (int)(draw() % 16) - 4;
    }
}
/* Whether a NaN keeps its sign in a negated operand depends on how gcc chose its registers. */
void show(int first, int calls) {
    for (int k = 0; k < calls; k++) {
        unsigned long long digest = 0, *words = (unsigned long long *)out[k];
        for (int j = 0; j < CASES * 32 && negates[first + k]; j++) {
            if ((unsigned)words[j] == 0x7FC00000) words[j] |= 1ull << 31;
            if (words[j] >> 32 == 0x7FC00000 || words[j] == 0x7FF8ull << 48) words[j] |= 1ull << 63;
        }
        for (int j = 0; j < CASES * 32; j++)
            digest = (digest ^ digest >> 29) * 1099511628211ull + words[j];
        printf("%llx\n", digest);
    }
    memset(out, 0, sizeof out);
}
"""


@cache
def real_ones():
    """Those in gcc's headers whose instructions this computer has."""
    command = [
        "gcc",
        "-march=native",
        "-O1",
        "-E",
        "-dD",
        "-include",
        "immintrin.h",
        "-xc",
        "/dev/null",
    ]
    words = set(re.findall(r"\w+", subprocess.run(command, capture_output=True, text=True).stdout))
    command[command.index("-dD")] = "-dM"
    macros = subprocess.run(command, capture_output=True, text=True).stdout
    extensions = {name for name, macro in MACROS.items() if f"#define __{macro}__ 1" in macros}
    return [
        x
        for x in catalog().values()
        if x.name in words and x.extensions & extensions and not ESTIMATES.search(x.name)
        if "undefined" not in x.name and (x.access or x.result.kind != "void")
    ]


def argument(found, place, chance, slot):
    wanted, access = found.parameters[place], found.access
    at = f"(c + {chance.randrange(64)})"
    if wanted.kind == "constant":
        return str(constant(found.name, wanted, chance))
    if wanted.kind == "pointer":
        is_loose = access.shape(1).alignment == 1
        start = f"{slot} + 64" if access.kind == "store" else f"(char *)float32 + 64 * {at} + 64"
        return f"(void *)({start} + {4 * is_loose} * (c % 4))"
    pool = str(wanted.element) if wanted.element.is_float else "bits"
    if access and place == access.indices:
        pool = f"index{8 * wanted.element.size}"
    elif place == len(found.parameters) - 1 and re.search("_s(ll|rl|ra)[vi]?_", found.name):
        pool = "small"
    return f"*({wanted.spelling} *)((char *){pool} + 64 * {at})"


def constant(name, wanted, chance):
    """gcc refuses bits that the instruction would ignore."""
    if wanted.allowed in (CONSTANTS["nearest"], CONSTANTS["rounding"]):
        return chance.choice([x for x in (4, 8, 9, 10, 11) if x in wanted.allowed])
    element = re.search(r"_(p[sd]|epi\d+|si\d+)$", name)
    size = (
        {"ps": 4, "pd": 8}.get(element[1]) or int(re.sub(r"\D", "", element[1])) // 8
        if element
        else 0
    )
    lanes = size and int(re.match(r"_mm(\d*)", name)[1] or 128) // 8 // size
    limits = {
        r"(extract|insert)[fi](128|64x4)": 2,
        r"(extract|insert)[fi]32x4|getmant": min(4, len(wanted.allowed)),
        r"_(extract_|insert_epi)": lanes,
        r"blend_(p[sd]|epi32)|(shuffle|permute)_pd": 2**lanes,
        r"alignr|s[lr]li_si": 34,
    }
    limit = next((n for pattern, n in limits.items() if re.search(pattern, name)), None)
    return chance.choice(wanted.allowed[:limit])


def statement(found, number, chance):
    slot = f"out[{number % CALLS_A_FUNCTION}][c]"
    listed = ", ".join(argument(found, k, chance, slot) for k in range(len(found.parameters)))
    if found.result.kind == "void":
        return f"{found.name}({listed});"
    widened = re.search(r"cast[a-z]+(\d+)_[a-z]+(\d+)", found.name)  # its upper lanes are undefined
    rest = f"memset({slot} + {int(widened[1]) // 8}, 0, 64);" if widened else ""
    return f"*({found.result.spelling} *){slot} = {found.name}({listed}); {rest}"


def program(calls, seed):
    chance = random.Random(seed)
    lines = [statement(found, k, chance) for k, found in enumerate(calls)]
    groups = [lines[k : k + CALLS_A_FUNCTION] for k in range(0, len(lines), CALLS_A_FUNCTION)]
    functions = "".join(
        f"__attribute__((noinline)) void f{k}(void) {{ for (int c = 0; c < CASES; c++) {{\n"
        + "\n".join(group)
        + f"\n}} show({k * CALLS_A_FUNCTION}, {len(group)}); }}\n"
        for k, group in enumerate(groups)
    )
    sizes = f"#define SEED {seed}\n#define CASES {CASES}\n#define CALLS {CALLS_A_FUNCTION}\n"
    negates = (str(int(bool(re.search("_f(nm|msub|maddsub)", x.name)))) for x in calls)
    sizes += f"char negates[] = {{{', '.join(negates)}}};\n"
    main = "".join(f"f{k}(); " for k in range(len(groups)))
    return f"{sizes}{PRELUDE}{functions}int main(void) {{ fill(); {main}return 0; }}\n", lines


@needs_gcc
@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("share", range(SHARES))
def test_the_bits_are_those_of_the_real_instruction(tmp_path: Path, share, seed):
    calls = real_ones()[share::SHARES]
    text, lines = program(calls, seed)
    (path := tmp_path / "calls.c").write_text(text)
    options = ["-march=native", "-O1", "-ffp-contract=off", "-fno-strict-aliasing", "-w"]
    subprocess.run(["gcc", *options, path, "-o", tmp_path / "real"], check=True)
    real = subprocess.run([tmp_path / "real"], capture_output=True, text=True, check=True).stdout
    result = simphi.run({"workload": str(path), "machine": "knl-7250"})
    assert [d for d in result.diagnostics if d.severity == "error"] == []
    digests = zip(lines, real.split(), result.stdout.split(), strict=True)
    assert [line for line, theirs, ours in digests if theirs != ours] == []
    assert len(set(real.split())) > len(calls) * 0.8


@needs_gcc
def test_at_least_600_are_compared():
    """Every x86-64 computer of the last ten years has AVX2."""
    assert len(real_ones()) >= 600
