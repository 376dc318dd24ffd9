"""With this folder on PYTHONPATH, simphi sees the standard library as it is on Windows.

Only simphi's own imports are changed, in every process that it starts, since other libraries really
run on POSIX and need it. A text file that is opened without an encoding is an error, if
PYTHONWARNDEFAULTENCODING is set.
"""

import builtins
import mmap
import multiprocessing
import re
import subprocess
import threading
import warnings

_NO_MODULE = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "termios", "tty"}
_NO_NAME = {
    "os": r"fork.*|killpg|sysconf.*|confstr|pathconf|sched_.*|nice"
    r"|[gs]et(priority|pg.*|sid|e?[ug]id)"
    r"|wait(3|4|id)?|W(NOHANG|IF.*)|mkfifo|uname|getloadavg|f?statvfs|[fl]?chown|fchmod|lockf"
    r"|fdatasync|p(read|write)|posix_.*|register_at_fork|O_(NONBLOCK|CLOEXEC|NOFOLLOW|DIRECTORY)",
    "signal": r"SIG(?!(ABRT|FPE|ILL|INT|SEGV|TERM|_DFL|_IGN)$).*|alarm|pause|.etitimer|pthread_.*",
    "mmap": r"(MAP|MADV|PROT)_.*",
    "select": r"e?poll",
    "socket": r"AF_UNIX|SO_REUSEPORT",
    "time": r"clock_.*|CLOCK_.*|tzset",
}


class _Mapping(mmap.mmap):
    madvise = property()

    def __new__(cls, fileno, length, *, access=mmap.ACCESS_DEFAULT):
        return super().__new__(cls, fileno, length, access=access)


def _stack_size(size=0):
    if size >= 2**28:
        raise ValueError(f"size not valid: {size} bytes")
    return threading.stack_size(size)


def _get_context(method):
    if method != "spawn":
        raise ValueError(f"cannot find context for {method!r}")
    return multiprocessing.get_context(method)


def _without_posix_options(start):
    def started(*arguments, **options):
        if refused := options.keys() & {"preexec_fn", "pass_fds", "start_new_session", "user"}:
            raise ValueError(f"{refused} is not supported on Windows")
        return start(*arguments, **options)

    return started


class _Popen(subprocess.Popen):
    __init__ = _without_posix_options(subprocess.Popen.__init__)


_REPLACED = {
    "os": {"name": "nt"},
    "sys": {"platform": "win32"},
    "mmap": {"mmap": _Mapping},
    "threading": {"stack_size": _stack_size},
    "subprocess": {"Popen": _Popen, "run": _without_posix_options(subprocess.run)},
    "multiprocessing": {"get_context": _get_context, "get_all_start_methods": lambda: ["spawn"]},
}


def _as_on_windows(module):
    replaced, lacking = _REPLACED.get(module.__name__, {}), _NO_NAME.get(module.__name__, "")

    class View:
        def __getattribute__(self, name):
            if re.fullmatch(lacking, name):
                raise AttributeError(f"{module.__name__}.{name} is not on Windows")
            return replaced[name] if name in replaced else getattr(module, name)

        def __setattr__(self, name, value):
            setattr(module, name, value)

    return View()


def _import(name, globals=None, locals=None, fromlist=(), level=0, _usual=builtins.__import__):
    module = _usual(name, globals, locals, fromlist, level)
    if not ((globals or {}).get("__package__") or "").startswith("simphi"):
        return module
    if name in _NO_MODULE:
        raise ModuleNotFoundError(f"{name} is not on Windows")
    is_changed = module.__name__ in _NO_NAME or module.__name__ in _REPLACED
    return _as_on_windows(module) if is_changed else module


builtins.__import__ = _import
warnings.filterwarnings("error", category=EncodingWarning, module="simphi")
