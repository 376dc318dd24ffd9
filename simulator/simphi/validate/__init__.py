"""Predictions beside measurements: published ones, and ones made on this computer."""
