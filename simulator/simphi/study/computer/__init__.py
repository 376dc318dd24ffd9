"""The user's own computer: its machine file, and real timings beside the predictions."""
