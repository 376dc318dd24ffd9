"""The names of functions, types and headers that simphi knows of, but does not have."""

import re
from functools import cache

from simphi.libc.catalog import prototype
from simphi.libc.headers import header_files

_CPP_NAMES = (
    "list|forward_list|deque|unordered_(multi)?(map|set)|tuple|tie|bitset|valarray|regex|thread"
    "|mutex|atomic|future|optional|variant|any|string_view|condition_variable|locale|filesystem"
    "|make_tuple|hash|bind(1st|2nd)|mem_fn|(weak|auto)_ptr|lock_guard|async|this_thread|wstring"
    "|(file|string)buf|basic_[io]stream|char_traits|allocator_traits|aligned_storage|result_of"
    r"|\w+_(distribution|engine|sequence|copy)|seed_seq|ranlux\d+|knuth_b|search_n|find_end|put_time"
)
# Of BLAS and LAPACK: a precision, and then a kind of matrix with a task, or one of the other names.
_FORTRAN_NAMES = (
    "([sdcz](g[ebt]|s[ybpt]|h[ebp]|p[obpt]|t[rbp]|or|un)"
    "(mm|mv|r2?k|tr[fisd]|ev[drx]?|gv|sv[dx]?|sdd|qrf|qp3|[gm]qr|ls[dsy]?|con|rfs|equ)"
    "|[sdcz]la(n(ge|sy|he)|cpy|set|swp|mch|rnv|scl|srt)|[cz](axpb?y|scal|copy|swap|dot[cu]|ger[cu])"
    "|(sc|dz)(nrm2|asum)|i[cz]am(ax|in)|csscal|zdscal|ilaenv)_?"
)
# For each pattern of names, what they belong to.
_REASONS = {
    r"_MM_[GS]ET_\w+|_MM_(FLUSH|DENORMALS|ROUND(?!_MODE)|EXCEPT|MASK)_\w+": (
        "The floating-point control register is not supported"
    ),
    r"__mmask(32|64)": "It belongs to AVX-512BW, which no Xeon Phi has",
    r"_mm\d*_(?!malloc|free|prefetch)\w+|_m_\w+|.*intrin\.h": (
        "It is not among simphi's intrinsics, or cannot be used here"
    ),
    r"F32vec1|I[su]?(128vec1|64vec[14]|32vec[28]|16vec(4|16|32)|8vec(8|32|64))": (
        "It is not among simphi's SIMD classes"
    ),
    r"MPI(_.*)?": "simphi runs MPI with one rank, and does not have this part of it",
    r"pthread_(?!(\w+_)?t$).*|pthread_rwlock\w*_t|sem_(?!t$)\w+": (
        "Of POSIX threads, simphi has only mutexes, conditions, barriers, semaphores and keys"
    ),
    r"_Offload_(device_)?streams?_\w+": "Offload streams are not supported. Use signal and wait",
    r"tbb(/.*)?": "TBB is not supported. Use OpenMP",
    r"cilk/(reducer|holder).*|reducer(_op\w+)?": "Cilk's reducers are not supported. Use OpenMP",
    r"Dfti\w+|DFTI_\w+|fftw[fl]?_\w+|FFTW_\w+|(fftw/)?fftw3?(_mkl)?\.h": "FFTs are not supported",
    r"v[sdi]Rng\w+|vsl[A-Zds]\w+|V[SM]L\w+|vml[A-Z]\w+|(LAPACKE?|cblas|mkl|MKL)_[\w.]+"
    r"|vm?[sdcz](Add|Sub|Mul|Div|Abs|Exp|Ln|Sqrt|Pack|Unpack|Pow|Inv|Linear|Modf|Conj)\w*"
    r"|vm?[sdcz](CIS|Arg|Frac|Remainder|CopySign|NextAfter|Fdim|Logb|(Sin|Cos|Tan)(pi|d)|M..Mag)"
    rf"|{_FORTRAN_NAMES}|{_FORTRAN_NAMES.upper()}": (
        "This part of MKL is not supported. The manual's page on libraries lists what is"
    ),
    r"hbw_\w+|memkind_\w+|MEMKIND_\w+|hbw_allocator\.h": "This part of memkind is not supported",
    r"system|popen|v?fork|exec[lv]p?e?|kill|raise|socket|dlopen|syscall|ioctl|alarm|wait(pid)?"
    r"|sigaction|[gs]etrlimit|uname|mprotect|dup2?": (
        "A simulated program cannot start processes or call the operating system"
    ),
    r"rename|mkdir|rmdir|chdir|getcwd|opendir|DIR|dirent\.h": (
        "Files can only be read and written"
    ),
    r"_?(sig)?(setjmp|longjmp)": "setjmp is not supported",
    r"stdatomic\.h|threads\.h|__c11_atomic\w+": (
        "C11's atomics and threads are not supported. Use OpenMP"
    ),
    rf"std::({_CPP_NAMES})|<({_CPP_NAMES}|streambuf|cfenv|cwctype|typeindex|system_error)>": (
        "It is not in simphi's C++ library"
    ),
    r"<((linux|asm|bits|net|netinet|arpa|ext|tr1|parallel)/.*|(sys/(cdefs|epoll|ipc|msg|param|poll"
    r"|prctl|select|sem|shm|signal|socket|stat[v]?fs|sysctl|timex|uio|un|utsname|vfs|wait)|aio|byteswap|cpuid|dlfcn|endian"
    r"|err|error|fenv|fnmatch|glob|grp|langinfo|mcheck|netdb|numa|poll|pwd|regex|search"
    r"|spawn|syscall|sysexits|syslog|termios|uchar|ucontext|utime|values|wctype)\.h)>": (
        "It is not in simphi's library"
    ),
}
_PATTERNS = re.compile("|".join(f"(?P<g{k}>{pattern})" for k, pattern in enumerate(_REASONS)))


@cache
def _declared() -> set[str]:
    """The names in the headers of the libraries of which simphi has a part."""
    headers = ("mkl.h", "cblas.h", "mpi.h", "hbwmalloc.h", "memkind.h")
    return {x for h in headers for x in re.findall(r"\w+", header_files()[h].read_text("utf-8"))}


def why_refused(name: str) -> str | None:
    """A sentence, if the name is one of those. A system header's is in angle brackets."""
    if not (found := _PATTERNS.fullmatch(name)) or prototype(name) or name in _declared():
        return None
    return f"{name}: {list(_REASONS.values())[int(str(found.lastgroup)[1:])]}."
