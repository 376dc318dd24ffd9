"""Compares the outputs of a student's runs with the reference's, and words the differences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.course.exercise import Exercise
from simphi.course.observation import Observation


def differences(
    exercise: Exercise, found: Observation, expected: Observation, tolerance: float
) -> Iterator[str]:
    """A sentence for each output that is wrong, in the runs that `found` has made."""
    for key, right in expected.outputs.items():
        run, _, name = key.partition(" ")
        if int(run) not in found.findings.runs:
            continue
        params = [{}, *exercise.keys.trials][int(run)]
        where = ", ".join(f"{param} = {value}" for param, value in params.items())
        if problem := _difference(name, found.outputs.get(key), right, tolerance):
            yield f"With other data{f' and {where}' if where else ''}, {problem}."


def _difference(name: str, own: NDArray[Any] | None, right: NDArray[Any], tolerance: float) -> str:
    if own is None or own.dtype.kind not in "biuf":
        return f"there is no {name}: the code ends early, or does too much work to be run"
    if own.shape != right.shape:
        return f"{name} has the shape {own.shape}, not {right.shape}"
    if np.array_equal(own, right):
        return ""
    largest = np.abs(right[np.isfinite(right)]).max(initial=0) if right.dtype.kind == "f" else 0
    wrong = ~np.isclose(own, right, 0, tolerance * largest, equal_nan=True)
    if not wrong.any():
        return ""
    index = np.unravel_index(wrong.argmax(), wrong.shape)
    place = f"{name}[{', '.join(map(str, index))}]" if index else name
    among = f"; {wrong.sum():,} of its {wrong.size:,} values are wrong" if index else ""
    return f"{place} is {own[index]:.12g} and should be {right[index]:.12g}{among}"
