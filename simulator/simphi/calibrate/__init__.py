"""Measures the user's own computer with microbenchmarks, and writes it as a machine file."""
