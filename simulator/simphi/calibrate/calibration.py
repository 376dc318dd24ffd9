"""Measures this computer, and writes it down as a machine file.

Each figure is marked as told by the operating system, measured by a microbenchmark, or assumed.
Nothing here knows of the kernels that are validated, so they remain a fair test.
"""

import json
from collections.abc import Callable
from math import log2
from typing import Any

import llvmlite.binding as llvm
import yaml

from simphi.calibrate.core import CoreTrials, cycle_trial
from simphi.calibrate.hierarchy import QUEUEING, HierarchyTrials
from simphi.calibrate.microbenchmarks import locking
from simphi.calibrate.numba_runtime import RuntimeTrials
from simphi.calibrate.processes import TimingJob, timings
from simphi.calibrate.stopwatch import Trial, measure, ones, page_fault_seconds
from simphi.calibrate.system import System
from simphi.scenario.draft import VALIDATION_FOLDER

SECONDS = 45
_CLOCK_SECONDS = 1
_UPDATES = 16  # atomic ones, in a pass
_CORE_TO_CORE = 80e-9  # seconds; only its product with `handovers` is measured
_SOURCES = {
    "system": "the operating system",
    "probes": "the microbenchmarks of `simphi calibrate`",
    "numba": "what numba compiles for this processor",
    "usual": "usual for processors of this kind",
    "hidden": "the operating system does not tell; usual for processors of this kind",
}
_USUAL = ["assumed", "usual"]
_WRAPPING = 4  # a shift for the sign, a copy, a mask of the extent, and a sum


def calibrate(
    system: System, progress: Callable[[int, int], None], seconds: float = SECONDS
) -> str:
    """Runs the microbenchmarks for about `seconds`, and returns the machine file's text."""
    progress(0, int(seconds))
    threads = len(system.processors)
    job = TimingJob(str(VALIDATION_FOLDER / "fork_join.py"), {"n": threads}, 1, True)
    serial, shared = timings([job, job._replace(threads=threads)], system.processors, processes=2)
    bits = min(max(serial.vectors.bits, 128), 512)
    features = llvm.get_host_cpu_features()
    fma = bool(features.get("fma", "x86" not in llvm.get_process_triple()))
    core, hierarchy = CoreTrials(bits, fma), HierarchyTrials(system, bits)
    contended = Trial(locking(_UPDATES), [ones(512)] * min(len(system.cores), 2), 64, 2 * _UPDATES)
    trials = [*core.trials.values(), *hierarchy.trials.values(), contended]
    trials += (runtime := RuntimeTrials()).trials.values()
    measure(trials, system.processors[: len(system.cores)], seconds, progress)
    barrier = max(shared.least - serial.least, 0) / 2 / max(log2(threads), 1)
    machine = _machine(system, core, hierarchy.figures(core), barrier)
    if len(system.cores) > 1:
        machine["openmp"]["handovers"] = round(contended.seconds / _CORE_TO_CORE, 3)
    machine["page_faults"] = {"small_pages": f"{page_fault_seconds() * 1e9:.3f} ms/MB"}
    machine["library_calls"] = runtime.library_calls(core)
    widths = {
        "vector_bits": [bits, "measured", "numba"] if serial.vectors.bits else [bits, *_USUAL],
        "fma": [fma, "documented", "numba"],
    }
    unshared = json.loads(json.dumps(machine | widths))  # or YAML would write aliases
    body = yaml.safe_dump(unshared, sort_keys=False, default_flow_style=None, width=100)
    return f"# Written by `simphi calibrate`. docs/machines.md explains the keys.\n{body}"


def clock_now(system: System) -> float:
    """The clock in Hz, measured as `calibrate` does."""
    measure([trial := cycle_trial()], system.processors, _CLOCK_SECONDS, lambda done, count: None)
    return 1 / trial.seconds


def _machine(
    system: System, core: CoreTrials, found: dict[str, Any], barrier: float
) -> dict[str, Any]:
    def told(value: object, is_known: object = True) -> list[object]:
        return [value, "documented", "system"] if is_known else [value, "assumed", "hidden"]

    def usual(**values: object) -> dict[str, list[object]]:
        return {key: [value, *_USUAL] for key, value in values.items()}

    line, caches, inner = system.line_size or 64, {}, 1
    for name, facts in system.caches.items():
        own = found["caches"][name]
        sets = max(own.get("size", facts.size) // (facts.ways * line), 1)
        size = (
            f"{(sets | (name == 'L3')) * facts.ways * line} B"  # an odd number stands for hashing
        )
        inner = facts.shared_by if facts.shared_by % inner == 0 else inner
        caches[name] = own | {
            "size": size if "size" in own else told(size, facts.is_known),
            "ways": told(facts.ways, facts.is_known),
            "shared_by": told(inner, facts.is_known),
            **usual(fill_cost=0),
        }
    known = system.is_topology_known
    return {
        "description": system.model,
        "sources": _SOURCES,
        "from": ["measured", "probes"],
        "cores": told(len(system.cores), known),
        "threads_per_core": told(min(len(system.cores[0]), 8), known),
        "sockets": told(system.sockets, known),
        "cores_per_tile": caches["L2"]["shared_by"].copy(),
        "clock": f"{core.clock / 1e9:.3f} GHz",
        "vector_units": min(max(round(1 / core.cycles("vector")), 1), 8),
        **usual(narrowest_lane_bits=8),
        "core": {
            "issue_cost": min(
                core.cycles("scalar"), core.cycles("float") / 2, core.cycles("issue")
            ),
            "scalar_cost": core.cycles("scalar"),
            "vector_cost": core.cycles("vector"),
            "scalar_float_cost": core.cycles("float"),
            "load_cost": core.cycles("load"),
            "store_cost": core.cycles("store"),
            "add_latency": core.cycles("add"),
            "product_latency": core.cycles("product"),
            "wrap_instructions": [_WRAPPING, "documented", "numba"],
            "window": core.window,
            "branch_miss": core.branch_miss,
            "forwarding": core.forwarding,
            "divider_overlap": core.divider_overlap,
            **found["core"],
            **usual(moves_use_vector_unit=False, issue_gap=1),
            **usual(streaming_weight=1, prefetch_streams=32, prefetch_start=2),
            **usual(gather_line_cost=0, scatter_line_cost=0),
            "operations": core.operations(),
        },
        "line_size": told(f"{line} B", system.line_size),
        "caches": caches,
        "miss_ramp": usual(start=0.75, end=1.47),
        "tlb": found["tlb"] | usual(large_pages=1536),
        "memories": {
            "DDR": {"size": told(f"{system.memory // 2**20} MiB"), **found["memory"]}
            | usual(duplex=False, queueing=QUEUEING)
        },
        "openmp": {
            "barrier_per_doubling": f"{barrier * 1e6:.3f} us",
            **usual(barrier_base="0 us", barrier_smt=0, barrier_alone="0 us"),
            **usual(
                core_to_core=f"{_CORE_TO_CORE * 1e9:.0f} ns",
                thread_start="30 us",
                default_affinity="scatter",
            ),
        },
    }
