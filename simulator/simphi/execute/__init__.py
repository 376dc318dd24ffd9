"""What a kernel does: its values, and counts of its work."""
