"""Whole programs in simulated time: what joins an engine to the offload runtime and the timer."""
