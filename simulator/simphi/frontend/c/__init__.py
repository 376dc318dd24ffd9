"""Translates C, with Intel's and OpenMP's pragmas, to IR.

`program` is the way in. Each file goes through `preprocessor`, `tokens` and `pragma_parser`, and
the `linker` then has each function's syntax tree translated. Every variable starts out in memory;
those that are only loaded and stored become IR variables at the end of their function.
"""
