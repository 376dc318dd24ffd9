"""Reads a Fortran file into scopes and statements. Nothing here may import NumPy or LLVM.

`lines` joins the source's lines into statements, fparser parses each of them, and `structure` puts
them together. fparser is not given whole files, since directives and included files need their own
lines, and Intel's formats are not the standard's.
"""
