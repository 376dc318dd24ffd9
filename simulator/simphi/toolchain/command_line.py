"""Sorts the words of a call of icc: files, what to make of them, and the compiler's options."""

import re
from dataclasses import dataclass, field

from simphi.toolchain import CommandFailure
from simphi.toolchain.computer import Computer

_MACRO = re.compile(r"([A-Za-z_]\w*(?:\([\w, .]*\))?)(?:=(.*))?", re.DOTALL)
_DASH = re.compile(r"^[\u2010-\u2015\u2212]")  # as slides and word processors have it
_WITH_VALUE = re.compile(
    r"-(include|isystem|module|MF|MT|MQ|Xlinker|[DUIJLlo]|x(?= |c$|c\+\+$)) ?(.*)", re.DOTALL
)
_REPORT = re.compile(r"-q?(vec|opt|openmp)[-_]report.*")
_STAGES = ("-M", "-MM", "-E", "-S", "-fsyntax-only", "-c")  # the first that is given counts
_FOR_THE_DRIVER = re.compile(r"-M[DP]|-MMD|-shared|--version|-V|-v|-dumpversion|-P")
_FOR_THE_LINKER = re.compile(r"-Wl,.*|-static.*|-rdynamic|-q?mkl(=\w+)?|-pthreads?|-s|-g\w*")


@dataclass
class CompilerCall:
    name: str  # of the compiler
    files: list[str] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)  # of -o, -I, -l and their kin
    macros: list[tuple[str, str | None]] = field(default_factory=list)
    options: list[str] = field(default_factory=list)  # that an object keeps
    reports: list[str] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    unknown: list[str] = field(default_factory=list)

    def last(self, option: str) -> str | None:
        return self.values.get(option, [None])[-1]

    @property
    def stage(self) -> str | None:
        """The option at which it stops. None if it links."""
        return next((stage for stage in _STAGES if stage in self.flags), None)

    @property
    def is_cpp(self) -> bool:
        return self.name.endswith("icpc") or self.last("x") == "c++"

    def failure(self, message: str) -> CommandFailure:
        return CommandFailure(f"{self.name}: error: {message}")


def read_call(name: str, arguments: list[str], computer: Computer) -> CompilerCall:
    call, words = CompilerCall(name), iter(_DASH.sub("-", word) for word in arguments)
    for word in words:
        if re.fullmatch(computer.with_argument, word):
            if (value := next(words, None)) is None:
                raise call.failure(f"option '{word}' needs an argument")
            word = f"{word} {value}"
        _sort(call, word, computer)
    return call


def _sort(call: CompilerCall, word: str, computer: Computer) -> None:
    is_option = word.startswith(("-openmp", "-opt", "-offload", "-override"))  # and no -o
    if not word.startswith("-"):
        call.files.append(word)
    elif (found := _WITH_VALUE.fullmatch(word)) and not is_option:
        option, value = found.groups()
        if option not in ("D", "U"):
            call.values.setdefault("I" if option == "isystem" else option, []).append(value)
        elif macro := _MACRO.fullmatch(value):
            call.macros.append(
                (macro[1], None if option == "U" else "1" if macro[2] is None else macro[2])
            )
        else:
            raise call.failure(f"'{value}' is no macro's name, in {word}")
    elif _REPORT.fullmatch(word):
        call.reports.append(word)
    elif word in _STAGES or _FOR_THE_DRIVER.fullmatch(word):
        call.flags.add(word)
    elif not any(re.fullmatch(pattern, word) for pattern in computer.known_options):
        call.unknown.append(word)
    elif not _FOR_THE_LINKER.fullmatch(word):
        call.options += word.split(" ", 1)
