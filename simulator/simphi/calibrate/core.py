"""The microbenchmarks of a core, and the `core.operations` that follow from them.

One chain of dependent instructions gives an operation's latency, and many independent ones give its
cost. The clock is measured too, so that both come out in cycles.
"""

from typing import Any

import numpy as np

from simphi.calibrate.microbenchmarks import (
    MIXED,
    Microbenchmark,
    branching,
    chained,
    dividing,
    forwarding,
    gathering,
    independent,
    intrinsic,
    locking,
    mixed,
    moving,
    unrelated_chains,
    vector_of,
)
from simphi.calibrate.stopwatch import Trial, ones

_COUNT = 16  # operations in a pass, for each chain
_CHAINS = 12
_LONG_CHAIN = 32
_ARGUMENTS = 8192  # bytes of different ones, for a function whose branches depend on them
_BESIDE = 8  # additions for each division
_LIBRARY = {"exp": "exp", "log": "log", "trig": "sin", "pow": "pow", "special": "erf"}
_LOGIC = ["add i64 {x}, %a", "xor i64 {x}, %b"]
_OUTCOMES = 2**18  # of a branch, which are more than a predictor can learn
_ELEMENTS = {32: ("float", "float32"), 64: ("double", "float64")}


def _trial(probe: Microbenchmark, units: float, dtype: str = "float64", size: int = 64) -> Trial:
    return Trial(probe, [ones(size + 512, dtype)], size, units)


def cycle_trial() -> Trial:
    """A chain of integer operations, each of which takes one cycle."""
    return _trial(chained("i64", _LOGIC, 1, 4 * _COUNT), 8 * _COUNT, "int64")


class CoreTrials:
    """The trials of one core. Its figures can be read once `stopwatch.measure` has run them."""

    def __init__(self, vector_bits: int, fma: bool) -> None:
        self._bits = vector_bits
        wide, size = vector_of("double", vector_bits // 64), vector_bits // 8
        fused, fused_one = (
            intrinsic("fma", kind, "{x}", "%zero", "%b") if fma else f"fadd {kind} {{x}}, %zero"
            for kind in (wide, "double")
        )
        narrow = "fadd double {x}, %zero"
        self.trials = {
            "cycle": cycle_trial(),
            "scalar": _trial(chained("i64", _LOGIC, 8, _COUNT), 16 * _COUNT, "int64"),
            "issue": _trial(mixed(_COUNT), MIXED * _COUNT, "int64"),
            "integer_divide32": _trial(
                independent("i32", "sdiv i32 987654321, {x}", "i32", _COUNT), _COUNT, "int32"
            ),
            "vector": _trial(chained(wide, [fused], _CHAINS, _COUNT), _CHAINS * _COUNT),
            "float": _trial(chained("double", [fused_one], _CHAINS, _COUNT), _CHAINS * _COUNT),
            "latency": _trial(chained(wide, [fused], 1, _COUNT), _COUNT),
            "add": _trial(chained("double", [narrow], 1, _COUNT), _COUNT),
            "product": _trial(chained("double", ["fmul double {x}, %one"], 1, _COUNT), _COUNT),
            "multiply": _trial(
                chained("i64", ["mul i64 {x}, %a", _LOGIC[1]], 1, _COUNT), _COUNT, "int64"
            ),
            "integer_divide": _trial(
                independent("i64", "sdiv i64 9876543210123, {x}", "i64", _COUNT), _COUNT, "int64"
            ),
            "convert": _trial(
                independent(
                    wide,
                    f"fptrunc {wide} {{x}} to {wide.replace('double', 'float')}",
                    wide.replace("double", "float"),
                    _COUNT,
                ),
                _COUNT,
            ),
        }
        self.trials["overlapped"] = _trial(unrelated_chains(_LONG_CHAIN), 1)
        self.trials["beside"] = _trial(dividing(_COUNT, _BESIDE), _COUNT)
        self.trials["forwarding"] = _trial(forwarding(_COUNT), _COUNT)
        self.trials["locked"] = _trial(locking(_COUNT), _COUNT, "int64")
        tosses = np.random.default_rng(0).integers(0, 2, _OUTCOMES, np.int8)
        for name, outcomes in (("tossed", tosses), ("sorted", np.sort(tosses))):
            self.trials[name] = Trial(branching(), [outcomes], _OUTCOMES, _OUTCOMES)
        self.trials["gather"] = Trial(
            gathering(vector_bits // 64, _COUNT), [np.zeros(64)], 64, _COUNT
        )
        for name, kind, each in (("", wide, size), (" one", "double", 8)):
            self.trials[f"load{name}"] = _trial(
                moving(kind, each, True, False), 8192 / each, size=8192
            )
            self.trials[f"store{name}"] = _trial(
                moving(kind, each, False, True), 8192 / each, size=8192
            )
        for bits, (element, dtype) in _ELEMENTS.items():
            for form, kind in (
                ("scalar", element),
                ("vector", vector_of(element, vector_bits // bits)),
            ):
                self._add(f"divide {form}{bits}", kind, f"fdiv {kind} %b, {{x}}", dtype)
                self._add(f"sqrt {form}{bits}", kind, intrinsic("sqrt", kind, "{x}"), dtype)
            for name, function in _LIBRARY.items():
                operands = ", ".join([f"{element} {{x}}", *[f"{element} %b"] * (name == "pow")])
                call = f"call {element} @{function}{'f' * (bits == 32)}({operands})"
                self._add(f"{name} scalar{bits}", element, call, dtype)

    def _add(self, name: str, kind: str, step: str, dtype: str) -> None:
        """Adds the trials of an operation's cost and its latency.

        The chain brings its value back with two more operations, whose latency `_timed` takes off.
        """
        back = [f"fmul {kind} {{x}}, %zero", f"fadd {kind} {{x}}, %a"]
        values = np.random.default_rng(0).uniform(0.05, 2.5, _ARGUMENTS).astype(dtype)
        probe = independent(kind, step, kind, _COUNT)
        self.trials[name] = Trial(probe, [values], _ARGUMENTS, _ARGUMENTS / 8)
        self.trials[f"{name} chain"] = _trial(
            chained(kind, [step, *back], 1, _COUNT), _COUNT, dtype
        )

    @property
    def clock(self) -> float:
        """The frequency in Hz, given that each integer operation of a chain takes one cycle."""
        return 1 / self.trials["cycle"].seconds

    def cycles(self, name: str) -> float:
        """The cycles that one operation of the named trial took."""
        return round(self.trials[name].seconds * self.clock, 3)

    @property
    def window(self) -> int:
        """How many instructions the core can keep waiting.

        With a window of w, unrelated chains of n follow each other after n * n / w latencies.
        """
        return min(
            max(round(_LONG_CHAIN**2 * self.cycles("add") / self.cycles("overlapped")), 1), 1024
        )

    @property
    def divider_overlap(self) -> float:
        """How far divisions and the additions beside them run at the same time, from 0 to 1."""
        alone = self.cycles("divide scalar64"), _BESIDE * self.cycles("vector")
        return round(float(np.clip((sum(alone) - self.cycles("beside")) / min(alone), 0, 1)), 2)

    @property
    def branch_miss(self) -> float:
        """Half of the tossed branches are mispredicted, and none of the sorted."""
        return round(max(2 * (self.cycles("tossed") - self.cycles("sorted")), 0), 1)

    @property
    def forwarding(self) -> float:
        return round(max(self.cycles("forwarding") - self.cycles("add"), 0), 1)

    def _timed(self, name: str) -> dict[str, float]:
        latency = self.cycles(f"{name} chain") - self.cycles("product") - self.cycles("add")
        return {"cost": self.cycles(name), "latency": round(max(latency, self.cycles(name)), 1)}

    def operations(self) -> dict[str, Any]:
        """The `core.operations` section of the machine file."""
        lanes = {bits: self._bits // bits for bits in _ELEMENTS}
        lane_by_lane = ["assumed", "each lane takes a scalar instruction or call"]

        def in_lanes(cost: float, latency: float, bits: int) -> dict[str, Any]:
            own = round(cost * lanes[bits], 2)
            return {"cost": own, "latency": round(own + latency - cost, 2), "from": lane_by_lane}

        forms = [f"{form}{bits}" for form in ("scalar", "vector") for bits in lanes]
        divide, sqrt = ({f: self._timed(f"{n} {f}") for f in forms} for n in ("divide", "sqrt"))
        quotient, gather, store = map(self.cycles, ("integer_divide", "gather", "store one"))
        operations = {
            "arithmetic": {"cost": self.cycles("vector"), "latency": self.cycles("latency")},
            "simple": {"cost": self.cycles("scalar"), "latency": 1},
            "multiply": {
                "scalar": {
                    "cost": [1, "assumed", "usual"],
                    "latency": round(max(self.cycles("multiply") - 1, 1), 2),
                },
                "vector": {"cost": 2, "latency": 10, "from": ["assumed", "usual"]},
            },
            "convert": {"cost": self.cycles("convert"), "latency": [6, "assumed", "usual"]},
            "locked": dict.fromkeys(("cost", "latency"), self.cycles("locked")),
            "divide": divide,
            "sqrt": sqrt,
            "reciprocal_root": {
                f: {key: round(divide[f][key] + sqrt[f][key], 2) for key in divide[f]}
                for f in forms
            },
            "integer_divide": {
                "scalar32": dict.fromkeys(("cost", "latency"), self.cycles("integer_divide32")),
                "scalar64": {"cost": quotient, "latency": quotient},
                **{f"vector{bits}": in_lanes(quotient, quotient, bits) for bits in lanes},
            },
            "gather": {
                "scalar": {"cost": self.cycles("load one"), "latency": [4, "assumed", "usual"]},
                "vector": {"cost": gather, "latency": [round(gather + 15, 2), "assumed", "usual"]},
            },
            "scatter": {
                "scalar": {"cost": store, "latency": [1, "assumed", "usual"]},
                **{
                    f"vector{bits}": in_lanes(store + self.cycles("vector"), 8, bits)
                    for bits in lanes
                },
            },
        }
        for name in _LIBRARY:
            scalar = {bits: self._timed(f"{name} scalar{bits}") for bits in lanes}
            operations[name] = {f"scalar{bits}": own for bits, own in scalar.items()} | {
                f"vector{bits}": in_lanes(own["cost"], own["latency"], bits)
                for bits, own in scalar.items()
            }
        return operations
