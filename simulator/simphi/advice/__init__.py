"""Advice: changes that are tried in the simulator, each with its gain."""
