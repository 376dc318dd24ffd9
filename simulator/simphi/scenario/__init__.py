"""What the user asks for: a workload, a machine and settings, read and validated."""
