"""The C front end: source files to a `Program`."""
