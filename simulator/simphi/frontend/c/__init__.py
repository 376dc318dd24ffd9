"""Translates C and C++, with Intel's and OpenMP's pragmas, to IR.

`program` is the way in. clang preprocesses each file (`preprocessor`), what it does not know is
respelt as plain calls (`markers`), and clang then parses and types the result (`parsing`). The
`linker` has each function of that `tree` translated, by the handlers that the other modules
register with `unit` for each kind of node.
"""
