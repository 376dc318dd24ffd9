"""A change to a workload that is tried in its simulation, and never in the user's files."""

from collections.abc import Callable
from pathlib import Path

from simphi.execute.memory.allocation import Argument
from simphi.ir.nodes import Kernel
from simphi.ir.program import Image
from simphi.offload.operation import Request
from simphi.offload.runtime import Runtime


class NotApplicable(Exception):
    """The code does not have the shape that an edit needs."""


class Edit:
    """It changes nothing. A subclass overrides the stage that it changes."""

    def source(self, path: Path, text: str) -> str:
        """Of a C file."""
        return text

    def image(self, image: Image) -> Image:
        return image

    def kernel(self, kernel: Kernel) -> Kernel:
        """A Python kernel or a C function, just before it is vectorized."""
        return kernel

    def arguments(self, arguments: dict[str, Argument]) -> dict[str, Argument]:
        return arguments

    def requests(self, runtime: Runtime) -> Callable[[Request], Request]:
        """For the offloads of one run, in their order."""
        return lambda request: request
