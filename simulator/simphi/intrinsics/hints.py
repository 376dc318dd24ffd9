"""The intrinsics that change no value: fences, pauses, and hints for the caches."""

from functools import partial

from simphi.intrinsics.families import IntrinsicTable


def define(table: IntrinsicTable) -> None:
    add = partial(table.family, elements="ps", compute=None, widths=[128])
    for name in ("sfence", "lfence", "mfence", "pause"):
        add(f"{name}$", "void =")
    add("clflush$", "void = p")
    add("zeroupper$", "void =", widths=[256])
    add("zeroall$", "void =", widths=[256])
    add("clevict$", "void = p #", needs="knc")
    add("delay_32$", "void = unsigned", needs="knc")
    add("delay_64$", "void = ulong", needs="knc")
