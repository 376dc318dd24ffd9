"""Fortran's input and output, as gfortran does them. `statements` has the entry points."""

from simphi.libc.fortran import statements

__all__ = ["statements"]
