"""However a loop is written, it pays for its memory and its arithmetic, and for little else."""

import pytest

from seeds import seeds
from timing.rewritten_programs import timings

CYCLES_A_BLOCK = 200  # of a call or two, their tests, and a vector loop's entry
CYCLES_A_TASK = 1500  # to make it, and to hand it to another core


def most_bandwidth(timed):
    """Bytes a second, from the machine file: of the memory, if no cache can hold the data."""
    machine = timed.machine
    cores = min(timed.threads, machine.cores)
    fitting = [
        name
        for name, cache in machine.caches.items()
        if timed.data <= machine.miss_ramp.end * cache.size * cores
    ]
    if not fitting:
        memory = machine.memories[timed.memory]
        return memory.read_bandwidth + memory.write_bandwidth * memory.duplex
    return timed.roofs.bandwidths[fitting[0]]


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(24, 25, 29, 374760722, 194774604))
def test_no_form_beats_the_machine_and_each_costs_only_its_own_overhead(seed, tmp_path):
    timed = timings(seed, tmp_path)
    machine, plain = timed.machine, timed.seconds["plain"]
    floor = max(timed.data / most_bandwidth(timed), timed.flops / timed.roofs.flops["FMA"])
    for form, seconds in timed.seconds.items():
        cycles = CYCLES_A_TASK if form == "tasks" else CYCLES_A_BLOCK
        own = timed.blocks / timed.threads * cycles / machine.clock
        barrier = (form == "tasks") * min(plain / 2, 15e-6)  # at the end of `single`
        assert seconds >= floor, form
        assert 0.97 * plain <= seconds <= 1.03 * plain + own + barrier, form


@pytest.mark.parametrize("threads", [1, 68])
def test_a_call_in_each_iteration_that_is_never_made_costs_what_its_test_does(c, threads):
    def seconds(statement):
        program = f"""
        #define N 4000000
        double a[N], b[N], c[N]; int found;
        ---
        double start = omp_get_wtime();
        #pragma omp parallel for
        #pragma novector
        for (int i = 0; i < N; i++) {{ a[i] = b[i] + 3 * c[i]; if (a[i] < 0) {statement} }}
        printf("%g", omp_get_wtime() - start);
        """
        return float(c(program, machine="knl-7250", threads=threads, memory="ddr").stdout)

    assert seconds('printf("negative");') == pytest.approx(seconds("found = 1;"), rel=0.1)
