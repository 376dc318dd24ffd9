"""Defines the points at which advice can change a workload, in its simulation only.

A run passes its source, its IR, its arguments and its offloads through an `Edit`. A changed run
therefore takes the ordinary path, and the user's files are never touched.
"""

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
    """The edit that changes nothing. A subclass overrides the stage that it changes."""

    def source(self, path: Path, text: str) -> str:
        """The text to compile in place of a C file's own."""
        return text

    def image(self, image: Image) -> Image:
        return image

    def kernel(self, kernel: Kernel) -> Kernel:
        """A Python kernel or a C function, just before it is vectorized."""
        return kernel

    def arguments(self, arguments: dict[str, Argument]) -> dict[str, Argument]:
        return arguments

    def requests(self, runtime: Runtime) -> Callable[[Request], Request]:
        """A function through which the offloads of one run pass, in their order."""
        return lambda request: request
