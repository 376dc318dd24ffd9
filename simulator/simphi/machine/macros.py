"""The macros by which a compiler tells a program what it is built for."""

from simphi.machine.schema import Machine

_SSE2 = ("__MMX__", "__SSE__", "__SSE2__", "__SSE_MATH__", "__SSE2_MATH__")
_AVX = ("__SSE3__", "__SSSE3__", "__SSE4_1__", "__SSE4_2__", "__POPCNT__", "__AVX__")
_AVX512 = {
    "knl": ("__AVX512F__", "__AVX512CD__", "__AVX512ER__", "__AVX512PF__"),
    "xeon": ("__AVX512F__", "__AVX512CD__", "__AVX512BW__", "__AVX512DQ__", "__AVX512VL__"),
}


EXTENSIONS = "__SIMPHI_EXTENSIONS__"  # the macro that lists those of the processor


def extensions(machine: Machine) -> list[str]:
    """The instruction sets whose intrinsics a machine can run, whatever the compiler builds for."""
    if machine.instruction_set == "knc":
        return ["knc"]
    bits = machine.vector_bits
    names = ["sse", *["avx"] * (bits >= 256), *["avx2", "fma"] * (bits >= 256 and machine.fma)]
    return names + [x.strip("_").lower() for x in _AVX512[machine.instruction_set] if bits == 512]


def target_macros(machine: Machine, profile: str) -> dict[str, str | None]:
    """`machine` has the compiler of that `profile`. None stands for a macro that is not defined."""
    names = ["__MIC__", "__TARGET_ARCH_MIC"] * bool(machine.link)
    if machine.instruction_set == "knc":
        names += ["__MIC__", "__KNC__"]
    else:
        bits, has_fma = machine.built_bits, machine.fma and machine.compiler.fma
        names += [
            *_SSE2,
            *_AVX * (bits >= 256),
            *("__AVX2__", "__FMA__") * (bits >= 256 and has_fma),
        ]
        names += _AVX512[machine.instruction_set] * (bits == 512)
    names += ["__OPTIMIZE__"] * machine.compiler.optimizes
    macros: dict[str, str | None] = dict.fromkeys(_SSE2) | dict.fromkeys(names, "1")
    macros[EXTENSIONS] = " ".join(extensions(machine))
    return macros | {"__INTEL_COMPILER": None if profile == "gcc" else "1600"}
