"""numba-style Python to IR."""
