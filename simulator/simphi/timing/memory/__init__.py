"""Main memory: its modes, and the NUMA nodes that serve each thread."""
