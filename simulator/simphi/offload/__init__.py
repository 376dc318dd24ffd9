"""The offload runtime, which serves every host language: cards, their memory and the link.

The host and each card have separate memory, and bytes really move at their simulated time, so a
forgotten clause or wait gives the stale values that it would on hardware.
"""
