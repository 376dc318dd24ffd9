"""numba-style Python to IR. Importing this package imports numba."""

from simphi.frontend.python.kernel import Lowered, lower

__all__ = ["Lowered", "lower"]
