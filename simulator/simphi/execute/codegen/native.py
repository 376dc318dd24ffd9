"""Compiles LLVM's text to machine code for this computer."""

from functools import cache
from typing import Any

import llvmlite.binding as llvm


@cache
def _native_target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple())


def machine_code(text: str, optimizes: bool = True) -> Any:
    """An engine that holds the compiled module. The code lives only as long as the engine."""
    machine = _native_target().create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=2 * optimizes,
        jit=True,
    )
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=1)
    # The lanes are explicit in the code already.
    options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
    if optimizes:
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine
