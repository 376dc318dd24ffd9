"""Scenarios, and the runs and sweeps made from them."""
