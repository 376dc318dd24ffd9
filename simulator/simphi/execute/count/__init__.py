"""Counts and address patterns of a loop nest that follow from its bounds, without running it."""
