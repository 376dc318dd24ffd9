"""Compiles LLVM's text to machine code for this computer."""

import re
from functools import cache, lru_cache
from typing import Any

import llvmlite.binding as llvm

from simphi import effort

_KEPT_MODULES = 64
_ADDRESS = re.compile(r"i64 \d{10,}")  # whose digits differ in number from run to run


@cache
def _native_target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple())


class Jit:
    """Holds compiled modules, whose code lives only as long as it does.

    Setting one up takes as long as compiling a small function.
    """

    def __init__(self, optimizes: bool) -> None:
        self._optimizes = optimizes
        self._machine = _native_target().create_target_machine(
            cpu=llvm.get_host_cpu_name(),
            features=llvm.get_host_cpu_features().flatten(),
            opt=2 * optimizes,
            jit=True,
        )
        self._target = self._machine.triple, str(self._machine.target_data)
        self.engine: Any = None

    def add(self, text: str) -> None:
        """Compiles a module from its text. The names of its functions must be new."""
        module = llvm.parse_assembly(text)
        module.triple, module.data_layout = self._target
        module.verify()
        if self._optimizes:
            options = llvm.create_pipeline_tuning_options(speed_level=1)
            # The lanes are explicit in the code already.
            options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
            passes = llvm.create_pass_builder(self._machine, options)
            passes.getModulePassManager().run(module, passes)
        if self.engine:
            self.engine.add_module(module)
        else:
            self.engine = llvm.create_mcjit_compiler(module, self._machine)
        self.engine.finalize_object()


def spend_on_compiling(text: str, optimizes: bool) -> None:
    """Code that was kept costs the same, so that advice does not depend on earlier runs."""
    price = effort.OPTIMIZED_CHARACTER if optimizes else effort.DRAFT_CHARACTER
    effort.spend(price, len(_ADDRESS.sub("", text)))


@lru_cache(_KEPT_MODULES)
def machine_code(text: str) -> Any:
    """An engine that holds one optimized module. Runs share it, so it must have no variables."""
    jit = Jit(optimizes=True)
    jit.add(text)
    return jit.engine
