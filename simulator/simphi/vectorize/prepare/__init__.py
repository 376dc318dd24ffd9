"""Clean-ups that a compiler makes before it vectorizes. None of them changes a value."""
