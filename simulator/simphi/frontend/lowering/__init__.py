"""Builds a program's IR from typed values, for any compiled language.

A front end walks its own syntax tree, and calls these modules to emit loads, stores, operators,
calls and functions. Every variable starts out in memory. Those that are only loaded and stored
become IR variables when their function is finished.
"""
