"""Translates Fortran to the IR.

`parsing` makes scopes and statements of a file. `translation` is the way in for the rest, which
evaluates each expression to a scalar, or to an array whose elements are computed only inside the
loops of the statement that uses it.
"""
