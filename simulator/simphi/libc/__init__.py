"""The C and C++ library of simulated programs: in Python, in C in `source/`, and in `include/`."""

from simphi.libc import (
    clocks,
    descriptors,
    files,
    fortran,
    memkind,
    mkl,
    printing,
    scanning,
    streams,
    system,
)
from simphi.libc.catalog import (
    FUNCTIONS,
    double_version,
    is_math,
    library_names,
    prototype,
    source_of,
)
from simphi.libc.headers import HEADER_FOLDER, cpp_header_of, header_files
from simphi.libc.refusals import why_refused
from simphi.libc.sources import LibrarySource, mkl_sources

__all__ = [
    "FUNCTIONS",
    "HEADER_FOLDER",
    "LibrarySource",
    "clocks",
    "cpp_header_of",
    "descriptors",
    "double_version",
    "files",
    "fortran",
    "header_files",
    "is_math",
    "library_names",
    "memkind",
    "mkl",
    "mkl_sources",
    "printing",
    "prototype",
    "scanning",
    "source_of",
    "streams",
    "system",
    "why_refused",
]
