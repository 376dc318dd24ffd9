"""The figures that lie under every machine, and what overriding them does."""

from pathlib import Path

import pytest
from pydantic import BaseModel

import simphi
from c_programs import run_c
from simphi import array
from simphi.diagnostics import InputError, Position
from simphi.documents import Document
from simphi.machine import schema
from simphi.machine.loading import load_machine

HERE = Position("scenario.yaml", 2)
RELEASED = Path(__file__).parent / "data" / "released"


def knl(**changes):
    return {"machine": {"extends": "knl-7250", **changes}, "check": False}


def names(result):
    return [assumption.name for assumption in result.assumptions]


def test_no_figure_has_its_default_in_the_schema():
    parts = (x for x in vars(schema).values() if isinstance(x, type) and issubclass(x, BaseModel))
    numeric = {
        f"{part.__name__}.{key}"
        for part in parts
        for key, field in part.model_fields.items()
        if isinstance(field.default, int | float) and part is not schema.ClusterMode
    }
    assert numeric == {"Machine.cards"}


def test_a_calibrated_file_of_the_first_release_gets_the_keys_that_it_lacks():
    host = load_machine("host.yaml", HERE, RELEASED)
    assert (host.core.window, host.provenance["core.window"].kind) == (109, "measured")
    assert (host.compiler.peel_from, host.memories["DDR"].most_dma) == (4, 0.9)
    assert host.provenance["core.out_of_step"].kind == "assumed"  # despite the file's `from`
    assert host.offload is None and list(host.memories) == ["DDR"]
    assert simphi.run("triad", machine=str(RELEASED / "host.yaml"), check=False).time_s > 0


def test_a_card_of_the_first_release_and_its_host_get_them_too():
    card = load_machine("card.yaml", HERE, RELEASED)
    assert (card.miss_ramp.start, card.miss_ramp.uneven_sets) == (0.8, 0.4)
    assert (card.host.clock, card.host.openmp.handovers) == (3e9, 2)
    assert card.provenance["host.openmp.handovers"].kind == "assumed"


def test_an_override_changes_one_machine_only():
    spec = {"extends": "knc-7120p", "compiler": {"call": [9, "measured", "a listing"]}, "tlb": None}
    card = load_machine(Document.of(spec, HERE), HERE, Path())
    assert (card.compiler.call, card.host.compiler.call, card.tlb) == (9, 6, None)
    assert card.provenance["compiler.call"] == ("measured", "a listing")
    assert load_machine("knc-7120p", HERE, Path()).compiler.call == 6


@pytest.mark.parametrize(
    "change",
    [
        {"memories": {"DDR": {"most_dma": 1}}},
        {"memory_cache": {"hybrid_share": 0}},
        {"compiler": {"unroll_copies": 0}},
        {"compiler": None},
        {"malloc_offset": 3},
    ],
)
def test_a_value_that_the_model_cannot_use_is_refused(change):
    with pytest.raises(InputError, match=r"scenario\.yaml:2"):
        load_machine(Document.of({"extends": "knl-7250", **change}, HERE), HERE, Path())


def test_each_dynamic_chunk_pays_the_handovers():
    two, four = (
        simphi.run("triad", schedule="dynamic,8", **knl(openmp={"handovers": n})) for n in (2, 4)
    )
    assert four.warm_call_s / two.warm_call_s == pytest.approx(2, 0.01)


def test_handovers_are_named_where_threads_take_turns(tmp_path):
    loop = "static double s[8];\n#pragma omp parallel for\nfor (int i = 0; i < {}; i++) {{\n{}\n}}"
    atomic = run_c(tmp_path, loop.format(9999, "#pragma omp atomic\ns[0] += i;"))
    barriers = run_c(tmp_path, loop.format(8, "s[i] = i;"))
    assert atomic.bound == barriers.bound == "overhead"
    assert "openmp.handovers" in names(atomic) and "openmp.handovers" not in names(barriers)


def test_mcdram_as_a_cache_misses_from_its_onset(kernel):
    def run(mode, **figures):
        n = 12 * 2**30 // 16  # three quarters of MCDRAM
        given = array(n), array(n), 0, n, 0
        copy = "for i in prange(n): a[i] = b[i]"
        return kernel(copy, given, threads=68, memory=mode, **knl(memory_cache=figures))

    usual, late = run("cache"), run("cache", miss_onset=0.8)
    assert usual.traffic["DDR"] > 0 == late.traffic.get("DDR", 0)
    assert usual.warm_call_s > late.warm_call_s
    assert "memory_cache.miss_onset" in names(usual)
    assert "memory_cache.miss_onset" not in names(late)
    assert run("hybrid", hybrid_share=0.75).warm_call_s > run("hybrid").warm_call_s


def test_each_entry_of_a_loop_pays_for_setting_it_up(kernel):
    def run(row, **figures):
        given = array(1000), array(2000), 0, 1000, row
        return kernel(
            "for i in range(n):\n    for j in range(k): b[j] += 1",
            given,
            simd=512,
            **knl(compiler=figures),
        )

    usual, dear = run(8), run(8, vector_entry=106)
    seconds = 1000 * 100 * 0.5 / 1.4e9
    assert dear.warm_call_s - usual.warm_call_s == pytest.approx(seconds, 0.05)
    assert "compiler.vector_entry" in names(usual)
    assert "compiler.vector_entry" not in names(run(2000))


def test_a_compiler_that_tests_no_pointers_leaves_the_loop_scalar(tmp_path):
    text = """
        __attribute__((noinline))
        void add(float *a, float *b, int n) { for (int i = 0; i < n; i++) a[i] += b[i]; }
        ---
        add(calloc(999, 4), calloc(999, 4), 999);
    """
    for pairs in (0, 1):
        result = run_c(tmp_path, text, **knl(compiler={"tested_pointer_pairs": pairs}))
        assert [loop.vectorized for loop in result.loops] == [bool(pairs)]


@pytest.mark.parametrize(("offset", "printed"), [(0, "0 0"), (16, "16 32"), (48, "48 0")])
def test_malloc_has_its_offset_and_an_asked_alignment_holds(tmp_path, offset, printed):
    text = 'printf("%lu %lu", (size_t)malloc(1e6) % 64, (size_t)_mm_malloc(1e6, 32) % 64);'
    assert run_c(tmp_path, text, **knl(malloc_offset=offset)).stdout == printed
