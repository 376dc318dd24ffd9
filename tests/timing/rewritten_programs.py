"""Random C programs that do one loop's work in many ways, and time each of them."""

import random
from typing import NamedTuple

import simphi
from simphi.diagnostics import Position
from simphi.machine.loading import load_machine

# Each is a statement that computes out[0] to out[N - 1]. LOOP(from, to) is the plain loop.
SERIAL = {
    "plain": "LOOP(0, N)",
    "helper": "part(0, N);",
    "blocks": "for (long k = 0; k < N; k += BLOCK) LOOP(k, k + BLOCK)",
    "blocks by a helper": "for (long k = 0; k < N; k += BLOCK) part(k, k + BLOCK);",
    "untaken call": "for (long k = 0; k < N; k += BLOCK) checked(k, k + BLOCK);",
    "pointer": "for (long k = 0; k < N; k += BLOCK) pointer(k, k + BLOCK);",
    "while": "{ long k = 0; while (k < N) { long end = k + BLOCK; if (end > N) end = N; "
    "LOOP(k, end) k = end; } }",
    "recursion": "halves(0, N / BLOCK);",
}
FOR_BLOCKS = "\n#pragma omp parallel for\nfor (long k = 0; k < N; k += BLOCK)"
SHARE = "long size = N / omp_get_num_threads(), first = size * omp_get_thread_num();"
PARALLEL = {
    "plain": "\n#pragma omp parallel for\nLOOP(0, N)",
    "blocks": f"{FOR_BLOCKS} LOOP(k, k + BLOCK)",
    "helper": f"{FOR_BLOCKS} part(k, k + BLOCK);",
    "untaken call": f"{FOR_BLOCKS} checked(k, k + BLOCK);",
    "pointer": f"{FOR_BLOCKS} pointer(k, k + BLOCK);",
    "shares by hand": f"\n#pragma omp parallel\n{{ {SHARE} LOOP(first, first + size) }}",
    "recursion": f"\n#pragma omp parallel\n{{ {SHARE}"
    "halves(first / BLOCK, (first + size) / BLOCK); }",
    "tasks": "\n#pragma omp parallel\n#pragma omp single\n"
    "for (long k = 0; k < N; k += BLOCK) {\n#pragma omp task\npart(k, k + BLOCK); }",
}
SOURCE = """\
#include <omp.h>
#include <stdio.h>
#define N {size}L
#define BLOCK {block}
#define LOOP(from, to) for (long i = from; i < to; i++) out[i] {operator} {value};
{arrays}
void part(long from, long to) {{ LOOP(from, to) }}
void checked(long from, long to) {{ if (from < 0) printf("bad\\n"); part(from, to); }}
void (*pointer)(long, long) = part;
void halves(long from, long to) {{
    if (to - from == 1) {{ LOOP(from * BLOCK, to * BLOCK) return; }}
    halves(from, (from + to) / 2);
    halves((from + to) / 2, to);
}}
int main(void) {{
    double start;
    #pragma omp parallel for
    for (long i = 0; i < N; i++) {names} = 1;
{forms}
}}
"""
TIMED = """\
    for (int round = 0; round < 2; round++) {{ start = omp_get_wtime(); {form} }}
    printf("%g\\n", omp_get_wtime() - start);
"""
MACHINES = [("knc-7120p", "gddr"), ("knl-7250", "ddr"), ("knl-7250", "mcdram")]


class Timings(NamedTuple):
    seconds: dict  # of each form's second round
    machine: object
    roofs: object  # of the cores in use
    memory: str
    threads: int
    blocks: int
    data: int  # bytes that the loop touches
    flops: int


def timings(seed, folder):
    pick = random.Random(seed)
    name, memory = pick.choice(MACHINES)
    threads = pick.choice([1, 1, 4, 16, 60, 120])
    element, size = pick.choice([("float", 4), ("double", 8)])
    inputs = [f"in{k}" for k in range(pick.randint(1, 3))]
    steps, operator = pick.choice([0, 1, 2, 8]), pick.choice(["=", "+="])
    value = " + ".join(inputs).replace(" +", "[i] +") + "[i]"
    for _ in range(steps):
        value = f"({value}) * in0[i] + 0.5f"
    block, arrays = pick.choice([512, 1024, 4096]), ["out", *inputs]
    most = 2**27 if threads > 1 else 2**24
    each = most * 2 ** -pick.choice([0, 0, 1, 3, 5, 7, 10]) / threads / len(arrays) / size
    blocks = threads * max(int(each / block), 1)
    forms = PARALLEL if threads > 1 else SERIAL
    source = SOURCE.format(
        size=blocks * block,
        block=block,
        operator=operator,
        value=value,
        arrays="\n".join(f"{element} {x}[N] __attribute__((aligned(64)));" for x in arrays),
        names=" = ".join(f"{x}[i]" for x in arrays),
        forms="".join(TIMED.format(form=form) for form in forms.values()),
    )
    (path := folder / "forms.c").write_text(source)
    settings = {"memory": memory, "threads": threads, "affinity": "scatter", "check": False}
    result = simphi.run(path, machine=name, **settings)
    assert result.ok, result.diagnostics
    return Timings(
        dict(zip(forms, map(float, result.stdout.split()), strict=True)),
        load_machine(name, Position(""), folder),
        result.roofs,
        memory.upper(),
        threads,
        blocks,
        blocks * block * len(arrays) * size,
        blocks * block * (len(inputs) - 1 + 2 * steps + (operator == "+=")),
    )
