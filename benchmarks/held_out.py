"""The errors on measurements that the machine files were not fitted to.

First, of the runs in further.csv. Then Knights Landing's memory is fitted anew without each source
in turn, and scored on that source. Exits with 1 if a median is above the aim.
"""

import sys
from functools import partial

import numpy as np
from scipy.optimize import least_squares

from simphi.validate.published import Errors, published_rows, validate

AIM = 0.15
STEP = 0.1  # of a parameter's logarithm, for its derivative
ANCHOR = 0.05  # the weight of the present values, for what the other sources leave open
MEMORY_GROUPS = ("knl_triad", "knl_babelstream", "knl_plain_copy", "knl_read")
FITTED = [
    "core.lines_in_flight",
    "core.streaming_weight",
    "core.prefetch_depth core.hardware_prefetch_depth",
    "caches.L2.fill_cost",
    "miss_ramp.end",
    "memories.MCDRAM.read_bandwidth",
    "memories.MCDRAM.write_bandwidth",
    "memories.MCDRAM.queueing",
    "memories.MCDRAM.sharing_loss memories.DDR.sharing_loss",
    "memories.DDR.read_bandwidth memories.DDR.write_bandwidth",
]


def scaled(part, path, factor):
    if not path:
        return part * factor
    if isinstance(part, dict):
        return part | {path[0]: scaled(part[path[0]], path[1:], factor)}
    return part.model_copy(update={path[0]: scaled(getattr(part, path[0]), path[1:], factor)})


def adjusted(steps, machine):
    for keys, step in zip(FITTED, steps, strict=True):
        for key in keys.split():
            machine = scaled(machine, key.split("."), np.exp(step))
    return machine


def points(rows, steps):
    return validate(rows, adjusted=partial(adjusted, steps)).points


def show(name, some):
    errors = Errors.of(some)
    print(f"{name:<20}{errors.points:>5}{errors.median_error:>8.1%}{errors.percentile_90:>8.1%}")
    return errors.median_error


def each_source_left_out(rows):
    def logarithms(steps):
        return np.log1p([point.error for point in points(rows, steps)])

    none = np.zeros(len(FITTED))
    base = logarithms(none)
    slopes = np.array([logarithms(step) - base for step in STEP * np.eye(len(FITTED))]).T / STEP
    sources = np.array([row["id"].split("-")[0] for row in rows])
    for source in dict.fromkeys(sources):
        kept = sources != source

        def residuals(steps, kept=kept):
            return np.append(base[kept] + slopes[kept] @ steps, ANCHOR * steps)

        steps = least_squares(residuals, none, loss="soft_l1", f_scale=0.05).x
        own = points([row for row, keep in zip(rows, kept, strict=True) if not keep], steps)
        show(source, own)
        yield from own


def main():
    further = published_rows("further")
    validation = validate(further)
    for group in validation.groups:
        show(group, [point for point in validation.points if point.group == group])
    medians = [show("All further runs", validation.points)]
    rows = [row for row in published_rows() + further if row["group"].startswith(MEMORY_GROUPS)]
    medians.append(show("All, left out", list(each_source_left_out(rows))))
    return int(max(medians) > AIM)


if __name__ == "__main__":
    sys.exit(main())
