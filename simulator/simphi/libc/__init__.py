"""The C library that simulated programs call. Some of it is Python, and some is C in `source/`."""

from simphi.libc import files, printing, scanning, system
from simphi.libc.catalog import FUNCTIONS, REFUSED, header, source_of

__all__ = ["FUNCTIONS", "REFUSED", "files", "header", "printing", "scanning", "source_of", "system"]
