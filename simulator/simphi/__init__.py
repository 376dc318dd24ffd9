"""A simulator of Xeon Phi offload and vectorization."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from simphi.api import advise, run, simulate, sweep
    from simphi.diagnostics import InputError
    from simphi.execute.memory.described_arrays import array
    from simphi.frontend.loop import loop
    from simphi.shown import Result

__all__ = ["InputError", "Result", "advise", "array", "loop", "run", "simulate", "sweep"]

# Each name is imported on first use, which keeps `import simphi` quick.
_HOMES = {
    "InputError": "simphi.diagnostics",
    "Result": "simphi.shown",
    "advise": "simphi.api",
    "array": "simphi.execute.memory.described_arrays",
    "loop": "simphi.frontend.loop",
    "run": "simphi.api",
    "simulate": "simphi.api",
    "sweep": "simphi.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simphi' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def load_ipython_extension(shell: Any) -> None:
    """Gives IPython the `%%simphi` cell. Importing simphi in a notebook does that too."""

    def run_cell(line: str, cell: str) -> Any:
        """Runs the cell as a C or C++ program: `%%simphi machine=knc-7120p threads=60`."""
        return import_module("simphi.cli.notebook").run_cell(line, cell)

    shell.register_magic_function(run_cell, "cell", "simphi")


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
