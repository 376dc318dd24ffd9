"""The caches: which lines a loop finds in them, and what the others cost."""
