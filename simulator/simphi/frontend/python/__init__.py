"""Lowers a function in numba's subset of Python to IR. Importing this package imports numba.

`kernel` is the way in. The syntax tree is walked once (a loop's body until its types settle),
helpers are inlined, and each expression becomes one of the `values`. Every type is the one that
numba would give, so that the two compute the same numbers.
"""

from simphi.frontend.python.guesses import GUESSES
from simphi.frontend.python.kernel import Lowered, lower

__all__ = ["GUESSES", "Lowered", "lower"]
