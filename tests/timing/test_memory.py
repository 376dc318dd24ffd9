"""Where data lie, how they are found, and what a run says of its assumptions."""

import pytest

import simphi
from simphi import array

N = 2**24
COPY = "for i in prange(n): a[i] = b[i]"
FAST = {"machine": "knl-7250", "check": False}


def ids(result):
    return [diagnostic.id for diagnostic in result.diagnostics]


def names(result):
    return [assumption.name for assumption in result.assumptions]


def test_each_array_can_choose_its_memory(kernel):
    def copy(target, source, mode):
        given = array(N, memory=target), array(N, memory=source), 0, N, 0
        return kernel(COPY, given, threads=68, memory=mode, streaming_stores="always", **FAST)

    split, slow = copy("mcdram", None, "ddr"), copy(None, None, "ddr")
    assert (split.traffic["MCDRAM"], split.traffic["DDR"]) == pytest.approx((8 * N, 8 * N), 0.001)
    assert split.bound == "DDR" and slow.warm_call_s / split.warm_call_s == pytest.approx(2, 0.1)
    assert copy(None, "ddr", "mcdram").warm_call_s == pytest.approx(split.warm_call_s)
    assert ids(copy("mcdram", None, "cache")) == ["no-mcdram"]


def test_arrays_that_ask_for_too_much_mcdram_are_refused(kernel):
    given = array(2**31, memory="mcdram"), array(2**31, memory="mcdram"), 0, 2**31, 0
    with pytest.raises(simphi.InputError, match="ask for mcdram"):
        kernel(COPY, given, memory="ddr", **FAST)


def test_hbw_malloc(c):
    text = """
        #include <hbwmalloc.h>
        ---
        double *a = hbw_malloc(8 << 20), *b = calloc(8, 1 << 20);
        for (int i = 0; i < 1 << 20; i++) a[i] = 2 * b[i];
        printf("%d", hbw_check_available()); hbw_free(a);
    """
    flat = c(text, memory="ddr", streaming_stores="always", **FAST)
    assert (flat.traffic["MCDRAM"], flat.traffic["DDR"]) == pytest.approx((2**23, 2**23), 0.01)
    cached = c(text, memory="cache", **FAST)
    assert (flat.stdout, cached.stdout, ids(cached)) == ("0", "19", ["no-mcdram"])


def test_in_snc4_one_thread_that_touches_all_leaves_a_quarter_of_the_bandwidth():
    settings = {"cluster_mode": "SNC4", "threads": 68, "sweep": {"first_touch": "parallel,serial"}}
    spread, serial = (p.result for p in simphi.run("triad", **settings, **FAST).points)
    assert serial.warm_call_s / spread.warm_call_s == pytest.approx(4, rel=0.15)
    assert "NUMA" in names(serial) and not names(spread)
    with pytest.raises(simphi.InputError, match="quadrant, all-to-all, snc-4"):
        simphi.run("triad", cluster_mode="snc-8")


def test_a_programs_first_touch_places_its_pages(c):
    text = """
        static double a[1 << 24];
        #pragma omp parallel for num_threads(FIRST)
        for (int i = 0; i < 1 << 24; i++) a[i] = 1;
        double start = omp_get_wtime();
        #pragma omp parallel for
        for (int i = 0; i < 1 << 24; i++) a[i] += 1;
        printf("%g", omp_get_wtime() - start);
    """
    settings = {"machine": "xeon-e5-2670", "threads": 16, "check": False, "loop_budget": 1000}
    alone, together = (float(c(text, params={"FIRST": n}, **settings).stdout) for n in (1, 16))
    assert alone / together == pytest.approx(2, rel=0.1)  # one socket's memory of two


@pytest.mark.parametrize(("pages", "cycles"), [(64, 0), (96, 29)])
def test_a_tlb_miss_costs_what_was_measured(kernel, pages, cycles):
    """One line in each page, all of them in L1."""
    body = "for _ in range(n):\n for i in range(len(a)): a[i, 0] += 1"
    settings = {"machine": "knc-7120p", "threads": 1, "check": False, "simd": "off"}
    given = array((pages, 520))[: pages - 2], 0, 0, 1000, 0
    small, large = kernel(body, given, sweep={"page_size": ["4k", "2 MiB"]}, **settings).points
    extra = (small.result.warm_call_s - large.result.warm_call_s) * 1.238e9 / (1000 * (pages - 2))
    assert extra == pytest.approx(cycles, abs=0.5)


def test_prefetching_hides_a_strided_walk(kernel):
    body = "for i in loop(n, prefetch={}): b[i] = a[i, 0]"
    settings = {"machine": "knc-7120p", "threads": 1, "check": False, "simd": "off"}
    given = array((10**6, 72)), array(10**6), 0, 10**6, 0
    waits, ahead = (kernel(body.format(asked), given, **settings) for asked in (False, True))
    assert waits.warm_call_s == pytest.approx(291e-9 * 10**6, rel=0.1)
    assert ahead.warm_call_s < waits.warm_call_s / 10


def test_false_sharing_costs_until_each_thread_has_its_own_line(kernel):
    body = "for t in prange(8):\n for i in range(n):\n  if b[i % 8] >= 0: a[t, 0] += b[i % 8]"
    settings = {"threads": 8, "simd": "off"} | FAST
    shared, padded = (
        kernel(body, (array((8, w)), array(8), 0, 10**5, 0), **settings) for w in (1, 8)
    )
    assert shared.warm_call_s > 5 * padded.warm_call_s
    assert (ids(shared), ids(padded)) == (["false-sharing"], []) and "false sharing" in names(
        shared
    )


def test_false_sharing_among_the_threads_of_a_region(c):
    text = """
        static int counts[4][WIDTH], keys[100000];
        #pragma omp parallel
        {
            int *own = counts[omp_get_thread_num()];
            for (int i = 0; i < 100000; i++) own[keys[i]]++;
        }
    """
    shared, padded = (c(text, params={"WIDTH": width}, simd="off", **FAST) for width in (4, 16))
    assert shared.warm_call_s > 3 * padded.warm_call_s
    assert set(ids(shared)) - set(ids(padded)) == {"false-sharing"}


def test_lines_that_other_cores_have_written_must_be_fetched_again(kernel):
    reads = "for i in prange(68):\n for j in range(n): b[i, 0] += a[j]\n"
    writes = "for i in prange(n): {}[i] = 1"
    given = array(8192), array((68, 8192)), array(8192), 8192, 0
    kept, fetched = (
        kernel(reads + writes.format(name), given, threads=68, repeat=2, **FAST)
        for name in ("index", "a")
    )
    ports = 1024 * 4.82 / 1.4e9  # each tile takes the 1024 lines in again
    assert fetched.loops[0].time_s == pytest.approx(2 * 6.1 * 0.64e-6 + ports, rel=0.03)
    assert kept.loops[0].time_s < fetched.loops[0].time_s - ports / 3
    assert not fetched.traffic["MCDRAM"]


def test_the_exact_model_times_a_programs_nests(c):
    text = """
        static double a[256][512];
        for (int j = 0; j < 512; j++) for (int i = 0; i < 256; i++) a[i][j] = 1;
    """
    exact = c(text, cache_model="exact", simd="off", **FAST)
    assert exact.traffic["L2"] == 2 * 64 * 256 * 512  # a column has one set, so every store misses
    assert "fast-caches" not in ids(exact)


def test_a_run_names_what_it_assumes():
    assert not simphi.run("triad", **FAST).assumptions
    assert "core.operations.log.vector64.cost" in names(simphi.run("black_scholes", **FAST))
    assert "link.bandwidth_to_card" in names(
        simphi.run("triad", offload={"chunks": 64}, check=False)
    )
