"""The part of the C library that is written in Python. See `caller` for its view of a program."""
