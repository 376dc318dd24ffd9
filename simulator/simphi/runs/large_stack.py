"""Runs a function with room for deep recursion, in the C front end and in the program itself."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Value = TypeVar("Value")

# Only the part that is used takes memory. A million calls need more than Windows allows.
STACK_BYTES = (255 if sys.platform == "win32" else 512) * 2**20
_PYTHON_FRAMES = 12_000


def with_large_stack(function: Callable[[threading.Event], Value]) -> Value:
    """`function` is given an event that Ctrl-C sets, and should then end."""
    interrupted, frames = threading.Event(), sys.getrecursionlimit()
    usual = threading.stack_size(STACK_BYTES)
    sys.setrecursionlimit(max(frames, _PYTHON_FRAMES))
    try:
        with ThreadPoolExecutor(1) as pool:
            try:
                return pool.submit(function, interrupted).result()
            finally:
                interrupted.set()
    finally:
        threading.stack_size(usual)
        sys.setrecursionlimit(frames)
