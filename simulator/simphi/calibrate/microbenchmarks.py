"""Microbenchmarks, written as LLVM loops that do one thing each.

Every load and store is volatile, so that the optimizer drops none.
"""

import ctypes
import re
from collections.abc import Sequence

from simphi.execute.codegen.native import machine_code

_Run = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
CHASED = 32  # loads of each chain in a pass
MIXED = 8  # instructions in a round of the mixture
STRIDED = 32  # loads in a step
_SUFFIXES = {"double": "f64", "float": "f32"}


class Microbenchmark:
    """A compiled loop, called as `run(address, bytes, passes)`.

    A pass steps `%p` through the bytes, running the body. The body's values `%x0`, `%x1`, ... start
    as the first element, and `%y0`, ... are their next. `%a`, `%b`, `%zero` and `%one` are
    constants that the compiler does not know.
    """

    def __init__(self, kind: str, body: Sequence[str], chains: int = 0, step: int = 64) -> None:
        lines = "\n".join(body)
        phis = [f"%x{k} = phi {kind} [%a, %entry], [%y{k}, %latch]" for k in range(chains)]
        kept = [f"store volatile {kind} %y{k}, ptr %sink, align 1" for k in range(chains)]
        called = set(re.findall(r"call (.+?) (@[\w.]+)\((.*)\)", lines))
        declared = {
            f"declare {result} {name}({re.sub(' (%[a-z0-9_]+|1(?=,))', '', operands)})"
            for result, name, operands in called
        }
        text = "\n".join(
            [
                "define void @run(ptr %data, i64 %bytes, i64 %passes) {",
                "entry:",
                "%sink = alloca [64 x i8], align 64",
                f"%a = load volatile {kind}, ptr %data, align 1",
                f"%b = load volatile {kind}, ptr %data, align 1",
                f"%zero = {'fsub' if is_float(kind) else 'sub'} {kind} %a, %b",
                f"%one = {'fdiv' if is_float(kind) else 'sdiv'} {kind} %a, %b" * ("%one" in lines),
                "br label %loop",
                "loop:",
                "%at = phi i64 [0, %entry], [%next, %latch]",
                "%left = phi i64 [%passes, %entry], [%fewer, %latch]",
                *phis,
                "%p = getelementptr i8, ptr %data, i64 %at",
                lines,
                "br label %latch",
                "latch:",
                f"%on = add i64 %at, {step}",
                "%wraps = icmp uge i64 %on, %bytes",
                "%next = select i1 %wraps, i64 0, i64 %on",
                "%count = zext i1 %wraps to i64",
                "%fewer = sub i64 %left, %count",
                "%done = icmp eq i64 %fewer, 0",
                "br i1 %done, label %end, label %loop",
                "end:",
                *kept,
                "ret void",
                "}",
                *sorted(declared),
            ]
        )
        self._engine = machine_code(text)
        self.run = _Run(self._engine.get_function_address("run"))


def is_float(kind: str) -> bool:
    return "double" in kind or "float" in kind


def vector_of(element: str, lanes: int) -> str:
    return f"<{lanes} x {element}>" if lanes > 1 else element


def intrinsic(name: str, kind: str, *operands: str) -> str:
    """The text of a call of an LLVM intrinsic whose operands and result are all of `kind`."""
    lanes, _, element = kind.strip("<>").rpartition(" x ")
    suffix = f"v{lanes}" * bool(lanes) + _SUFFIXES[element]
    return f"call {kind} @llvm.{name}.{suffix}({', '.join(f'{kind} {x}' for x in operands)})"


def chained(kind: str, steps: Sequence[str], chains: int, rounds: int) -> Microbenchmark:
    """Independent chains of instructions, in each of which `{x}` is the result of the last."""
    names, body = [f"%x{k}" for k in range(chains)], []
    for number, step in enumerate(list(steps) * rounds, 1):
        for k in range(chains):
            target = f"%y{k}" if number == len(steps) * rounds else f"%t{number}_{k}"
            body.append(f"{target} = {step.format(x=names[k])}")
            names[k] = target
    return Microbenchmark(kind, body, chains)


def independent(kind: str, step: str, result: str, count: int) -> Microbenchmark:
    """Repeats an instruction `count` times, each on a loaded value and with its result stored."""
    body = []
    for k in range(count):
        body += [
            f"%q{k} = getelementptr i8, ptr %p, i64 {8 * k}",
            f"%v{k} = load volatile {kind}, ptr %q{k}, align 1",
            f"%r{k} = {step.format(x=f'%v{k}')}",
            f"store volatile {result} %r{k}, ptr %sink, align 1",
        ]
    return Microbenchmark(kind, body, step=8 * count)


def unrelated_chains(length: int) -> Microbenchmark:
    """Each pass has a chain of its own, which a core overlaps with others as far as it sees."""
    body = ["%t0 = load volatile double, ptr %data"]
    body += [f"%t{k + 1} = fadd double %t{k}, %zero" for k in range(length)]
    return Microbenchmark("double", [*body, f"store volatile double %t{length}, ptr %sink"])


def mixed(count: int) -> Microbenchmark:
    """Rounds of integer operations, loads and a store, which keep no one unit busy."""
    body, names = [], [f"%x{k}" for k in range(MIXED - 3)]
    for turn in range(count):
        for k, last in enumerate(names):
            names[k] = f"%y{k}" if turn == count - 1 else f"%t{turn}_{k}"
            body.append(f"{names[k]} = {'xor' if turn % 2 else 'add'} i64 {last}, %a")
        body += [f"%v{turn}_{k} = load volatile i64, ptr %data" for k in range(2)]
        body.append("store volatile i64 %b, ptr %sink")
    return Microbenchmark("i64", body, len(names))


def forwarding(count: int) -> Microbenchmark:
    """A chain of additions, each of which loads what the last one stored."""
    body = []
    for k in range(count):
        body += [
            f"%v{k} = load volatile double, ptr %data",
            f"%r{k} = fadd double %v{k}, %zero",
            f"store volatile double %r{k}, ptr %data",
        ]
    return Microbenchmark("double", body)


def locking(count: int) -> Microbenchmark:
    """Atomic additions to one word."""
    body = [f"%r{k} = atomicrmw volatile add ptr %data, i64 1 seq_cst" for k in range(count)]
    return Microbenchmark("i64", body)


def branching() -> Microbenchmark:
    """Branches on each byte."""
    body = [
        "%v = load volatile i8, ptr %p",
        "%is_set = icmp ne i8 %v, 0",
        "br i1 %is_set, label %taken, label %latch",
        "taken:",
        "store volatile i8 %v, ptr %sink",
    ]
    return Microbenchmark("i8", body, step=1)


def moving(
    kind: str, size: int, loads: bool, stores: bool, streams: int = 1, work: int = 0
) -> Microbenchmark:
    """Goes through equal parts of the data side by side, with `size` bytes an access.

    `work` is the additions for each 64 bytes. The data are `streams` times the probe's bytes.
    """
    body, step = [], 64 * (16 // streams)  # whole lines, so every access is aligned
    chains = 12 * bool(work)
    names = [f"%x{k}" for k in range(chains)]
    for stream in range(streams):
        body += [
            f"%o{stream} = mul i64 %bytes, {stream}",
            f"%s{stream} = getelementptr i8, ptr %p, i64 %o{stream}",
        ]
    for offset in range(0, step, size):
        for stream in range(streams):
            place = f"%q{stream}_{offset}"
            body.append(f"{place} = getelementptr i8, ptr %s{stream}, i64 {offset}")
            body += [f"%v{stream}_{offset} = load volatile {kind}, ptr {place}, align 1"] * loads
            body += [f"store volatile {kind} %a, ptr {place}, align 1"] * stores
            for _ in range(work * (offset % 64 == 0)):
                names.append(f"%w{len(body)}")
                body.append(f"{names[-1]} = fadd {kind} {names.pop(0)}, %zero")
    body += [f"%y{k} = fadd {kind} {name}, %zero" for k, name in enumerate(names)]
    return Microbenchmark(kind, body, chains, step)


def striding(stride: int) -> Microbenchmark:
    """Loads words that are `stride` bytes apart."""
    body = []
    for k in range(STRIDED):
        body += [
            f"%q{k} = getelementptr i8, ptr %p, i64 {k * stride}",
            f"%v{k} = load volatile i64, ptr %q{k}",
        ]
    return Microbenchmark("i64", body, step=STRIDED * stride)


def gathering(lanes: int, count: int) -> Microbenchmark:
    """Gathers, with the data as their own indices. LLVM loads lane by lane if that is quicker."""
    kind, places, mask = (vector_of(element, lanes) for element in ("double", "ptr", "i1"))
    body = [f"%all = icmp eq {vector_of('i64', lanes)} zeroinitializer, zeroinitializer"]
    for k in range(count):
        body += [
            f"%i{k} = load volatile {vector_of('i32', lanes)}, ptr %data, align 1",
            f"%q{k} = getelementptr i8, ptr %data, {vector_of('i32', lanes)} %i{k}",
            f"%v{k} = call {kind} @llvm.masked.gather.v{lanes}f64.v{lanes}p0"
            f"({places} %q{k}, i32 1, {mask} %all, {kind} %zero)",
            f"store volatile {kind} %v{k}, ptr %sink, align 1",
        ]
    return Microbenchmark(kind, body)


def dividing(count: int, additions: int) -> Microbenchmark:
    """Independent divisions, each with so many additions beside it."""
    body = []
    for k in range(count):
        body += [
            f"%v{k} = load volatile double, ptr %data",
            f"%r{k} = fdiv double %b, %v{k}",
            f"store volatile double %r{k}, ptr %sink",
        ]
        for n in range(additions):
            source, target = (
                f"%s{k - 1}_{n}" if k else f"%x{n}",
                f"%s{k}_{n}" if k < count - 1 else f"%y{n}",
            )
            body.append(f"{target} = fadd double {source}, %zero")
    return Microbenchmark("double", body, additions)


def chasing(chains: int) -> Microbenchmark:
    """Follows chains of words, each of which holds the offset of the next.

    Word k + 1 keeps the place that chain k has reached.
    """
    body = []
    for k in range(chains):
        body += [
            f"%c{k} = getelementptr i64, ptr %data, i64 {k + 1}",
            f"%h{k} = load volatile i64, ptr %c{k}",
        ]
    for turn in range(CHASED):
        for k in range(chains):
            last = f"%n{turn - 1}_{k}" if turn else f"%h{k}"
            body += [
                f"%g{turn}_{k} = getelementptr i8, ptr %data, i64 {last}",
                f"%n{turn}_{k} = load volatile i64, ptr %g{turn}_{k}",
            ]
    body += [f"store volatile i64 %n{CHASED - 1}_{k}, ptr %c{k}" for k in range(chains)]
    return Microbenchmark("i64", body)
