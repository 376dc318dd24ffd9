"""Parses and translates OpenMP, offload and SIMD directives, for every compiled language.

Nothing here knows a syntax tree. `parser` turns a directive's words into a `Directive`, whose
expressions and statement the front end then replaces by nodes of its own. `constructs` is the way
in for translating one, and asks the front end about those nodes through `Language`.
"""
