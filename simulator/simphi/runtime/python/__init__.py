"""Python host programs: the `host` that `main` is given, on top of the runtime."""
