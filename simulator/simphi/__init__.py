"""A simulator of Xeon Phi offload and vectorization."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simphi.diagnostics import InputError
    from simphi.execute.arrays import array
    from simphi.frontend.loop import loop
    from simphi.study.api import advise, run, simulate, sweep
    from simphi.study.result import Result

__all__ = ["InputError", "Result", "advise", "array", "loop", "run", "simulate", "sweep"]

# Each name is imported on first use, which keeps `import simphi` quick.
_HOMES = {
    "InputError": "simphi.diagnostics",
    "Result": "simphi.study.result",
    "advise": "simphi.study.api",
    "array": "simphi.execute.arrays",
    "loop": "simphi.frontend.loop",
    "run": "simphi.study.api",
    "simulate": "simphi.study.api",
    "sweep": "simphi.study.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simphi' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
