"""Simulated memory: allocations, views of them, and sets of their bytes."""
