"""NumPy's functions, written in the subset of Python that kernels use.

They are never run as Python. The front end inlines them as it does a user's helpers, and gives
their code to the line that calls them. Their arithmetic is in numba's order, so that the values
agree. A `raise` stands for the error that numba would give.
"""

from typing import Any, TypeAlias

Array: TypeAlias = Any
Number: TypeAlias = Any

# Those that numba shares among threads under parallel=True. In the others `prange` is `range`.
THREADED = frozenset({"arange", "linspace", "var", "std", "weighted_rows"})
