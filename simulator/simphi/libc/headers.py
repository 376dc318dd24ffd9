"""The library's headers. Those of C hold only types and macros, and bring in what glibc's do."""

import re
from functools import cache
from pathlib import Path

HEADER_FOLDER = Path(__file__).parent / "include"

# For each header, the others that are the same.
_ALSO = {
    "empty.h": (
        "string.h strings.h memory.h malloc.h ctype.h alloca.h mm_malloc.h libgen.h "
        "features.h sys/sysinfo.h sys/syscall.h sys/ioctl.h sys/file.h execinfo.h stdnoreturn.h"
    ),
    "stdint.h": "inttypes.h",
    "time.h": "sys/time.h sys/times.h sys/timeb.h",
    "cblas.h": "mkl_cblas.h lapacke.h mkl_lapacke.h",
    "mkl.h": (
        "mkl_blas.h mkl_lapack.h mkl_vsl.h mkl_vsl_types.h mkl_vml.h mkl_vml_functions.h "
        "mkl_service.h mkl_types.h mkl_dfti.h"
    ),
    "cilk.h": "cilk/cilk.h cilk/cilk_api.h",
    "math.h": "mathimf.h tgmath.h",
    "intrinsics.h": " ".join(
        f"{x}intrin.h"
        for x in (
            "imm",
            "xmm",
            "emm",
            "pmm",
            "tmm",
            "smm",
            "nmm",
            "zmm",
            "mm",
            "avx",
            "x86",
            "ia32",
        )
    ),
    "errno.h": "sys/errno.h",
    "fcntl.h": "sys/fcntl.h",
    "unistd.h": "sys/unistd.h",
    "c++/iostream": "istream ostream ios iosfwd",
    "c++/utility": "type_traits initializer_list new iterator typeinfo",
    "c++/stdexcept": "exception",
    "c++/chrono": "ratio",
    "c++/queue": "stack",
    "c++/map": "set",
}
_ALSO_IN_CPP = (
    "assert ctype errno float inttypes limits locale math setjmp signal stdarg stdbool stddef "
    "stdint stdio stdlib string time wchar"
)


@cache
def header_files() -> dict[str, Path]:
    """The library's headers, by the names under which a program includes them."""
    files = {
        x.relative_to(HEADER_FOLDER).as_posix(): x for x in HEADER_FOLDER.rglob("*") if x.is_file()
    }
    found = {name.removeprefix("c++/"): path for name, path in files.items()}
    found |= {other: files[name] for name, others in _ALSO.items() for other in others.split()}
    return found | {f"c{name}": found[f"{name}.h"] for name in _ALSO_IN_CPP.split()}


@cache
def cpp_header_of(name: str) -> str | None:
    """The header of C++ that declares a class, a typedef or a function template."""
    forms = rf"\b(class|struct) {name} [:{{]|typedef .* {name};|[\w>][ &*]+{name}\(.*\)( {{|$)"
    declares = re.compile(
        rf"^(?![ #/])(.*?({forms})|_[A-Z_]+\(([\w ]+, )?{name}[,)])", re.MULTILINE
    )
    paths = sorted(x for x in (HEADER_FOLDER / "c++").iterdir() if not x.suffix)
    return next((x.name for x in paths if declares.search(x.read_text("utf-8"))), None)
