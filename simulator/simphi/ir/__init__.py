"""The typed, immutable, structured form that every front end produces."""
