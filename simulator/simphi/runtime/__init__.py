"""Runs whole programs in simulated time, by joining an engine to the offloads and the timer."""
