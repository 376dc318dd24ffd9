"""Scores the ordinary programs with each source left out of the fit, and derives the ranges.

A source is a public repository. The errors of the programs make the range of each kind of code, and
each source's points are tried against ranges that were made without it. For a harder test, its
programs are also predicted with the figures that it set put back to what the manuals give.

With --write, the ranges go to scenarios/validation/ranges.yaml. Exits with 1 if an aim is missed.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np

from simphi.result.uncertainty import COMPILED, KINDS, RANGES_FILE, UNKNOWN_COMPILER, uncertainty
from simphi.scenario.scenario import Scenario
from simphi.validate.programs import ProgramValidation, predict, program_rows, validate_programs

AIMS = {"median": 0.20, "inside": 0.75, "width": 2}
FEWEST_SOURCES = 3  # whose errors may set a kind's range
WITHOUT_DATA = 0.5, 2.0
TAIL = 0.125  # on each side. A mix of kinds errs less than one kind does
POOLED = 20  # programs' worth of weight for all points together, since each kind has few


def priced(kind, forms, cost, latency):
    return {
        f"core.operations.{kind}.{form}.{key}": value
        for form in forms.split()
        for key, value in (("cost", cost), ("latency", latency))
    }


# For each source, the figures that it set, as they are without it.
WITHOUT = {
    "byjtew/nbody3D": {
        "compiler.tested_pointer_pairs": 10,  # gcc's documented limit
        "compiler.permutes_any_stride": True,
        "compiler.reciprocals": "invariant",
    },
    "intel-unesp-mcp/infieri-2017-advanced": {"compiler.tests_indexed": True},
    "kaityo256/lj_simd": {"compiler.masked_conflicts": True},
    "MooOfDoom/csc746hw4": {"core.versioning_cost": 4},
    "Inference-and-Optimization/Fundamentals-of-Parallelism-on-Intel-Architecture": {
        "core.calls_drain": False
    },
    "mkurnosov/course-parprog-2015": priced("integer_divide", "scalar32", 46, 46)
    | {"openmp.runtime_start": 0},
    "haibo031031/mic-meter": priced("exp", "vector32", 14, 45)
    | priced("exp2", "vector32", 14, 45)
    | priced("exp2", "vector64", 32, 100),
    "mathemage/xphi-lhcb": {"page_faults.large_pages": 0.54e-9},
    "machta/LIN": {"core.versioning_cost": 130},
    "flwende/simd_benchmarks": priced("sqrt", "scalar64 vector64", 24, 85)
    | priced("exp", "scalar64", 32, 100)
    | priced("log", "scalar64", 40, 120),
    "carlosrosales/mplabs": {"compiler.prefetched_streams": 1024},
    "safl/offload": {"offload.release": 0},
}


def source_of(text):
    return text.partition("@")[0]


def with_value(part, path, value):
    if not path:
        return value
    if isinstance(part, dict):
        return part | {path[0]: with_value(part[path[0]], path[1:], value)}
    return part.model_copy(update={path[0]: with_value(getattr(part, path[0]), path[1:], value)})


def predict_left_out(rows):
    figures = WITHOUT.get(source_of(rows[0]["source"]), {})

    def changed(machine, beginning=""):
        for key, value in figures.items():
            is_forbidden = key == "compiler.reciprocals" and machine.compiler.reciprocals == "never"
            if key.startswith(beginning) and not is_forbidden:
                machine = with_value(machine, key.split("."), value)
        return machine

    class LeftOut(Scenario):
        def built(self, machine, command=None):
            return changed(super().built(machine, command), "compiler.")

    return predict(rows, lambda x: LeftOut(**vars(x) | {"machine": changed(x.machine)}))


def range_of(points, kinds):
    """The factors of measured over predicted time that cut off each tail, on code of these kinds.

    A point weighs its share of such code, and a program 1.
    """
    each = Counter(x.program for x in points)
    shares = np.array([sum(x.uncertainty.kinds.get(kind, 0) for kind in kinds) for x in points])
    sources = {source_of(x.source) for x, share in zip(points, shares, strict=True) if share > 0.25}
    if len(sources) < FEWEST_SOURCES:
        return (*WITHOUT_DATA, 0)
    weights = (shares + POOLED / len(each)) / [each[x.program] for x in points]
    factors = [1 / x.ratio for x in points]
    ends = np.quantile(factors, [TAIL, 1 - TAIL], weights=weights, method="inverted_cdf")
    return *ends.round(2).tolist(), len(sources)


def ranges_of(known, unknown):
    ranges = {kind: range_of(known, [kind]) for kind in KINDS}
    return ranges | {UNKNOWN_COMPILER: range_of(unknown, COMPILED)}


def tried(points, known, unknown, knows_compiler):
    """The points, each with the range that the other sources give it."""
    for source in dict.fromkeys(source_of(x.source) for x in points):
        others = ([x for x in some if source_of(x.source) != source] for some in (known, unknown))
        ranges = {kind: own[:2] for kind, own in ranges_of(*others).items()}
        for x in (x for x in points if source_of(x.source) == source):
            yield replace(x, uncertainty=uncertainty(x.uncertainty.kinds, knows_compiler, ranges))


def write(ranges):
    lines = [
        "# The factors on a predicted time between which four of five measured times lie, by kind",
        "# of code. benchmarks/programs.py writes this from programs.csv. `sources` counts the",
        "# repositories with such code. With 0, too few have it, and a factor of two is assumed.",
        *(f"{k}: {{low: {a}, high: {b}, sources: {n}}}" for k, (a, b, n) in ranges.items()),
    ]
    RANGES_FILE.write_text("\n".join(lines) + "\n")


def show(title, points):
    found = ProgramValidation(list(points))
    print(
        f"{title:<22} median {found.median_error:.1%}, {len(found.far)} beyond a factor of 2; "
        f"{found.inside:.0%} inside ranges of median width {found.width:.2f}"
    )
    return found


def main():
    rows = program_rows()
    known = validate_programs(rows).points
    left_out = validate_programs(rows, predicting=predict_left_out).points
    bare = [row | {"compiler": ""} for row in rows]
    unknown = validate_programs(bare, predicting=predict_left_out).points
    if "--write" in sys.argv:
        write(ranges_of(known, unknown))
    found = show("As fitted:", tried(known, known, unknown, True))
    harder = show("Each source left out:", tried(left_out, known, unknown, True))
    show("And with no compiler:", tried(unknown, known, unknown, False))
    is_near = harder.median_error <= AIMS["median"]
    return int(not (is_near and found.inside >= AIMS["inside"] and found.width <= AIMS["width"]))


if __name__ == "__main__":
    sys.exit(main())
