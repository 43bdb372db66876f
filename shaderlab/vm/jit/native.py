"""Has LLVM turn assembly into machine code for this processor. The only user of llvmlite."""

import ctypes
from functools import cache, lru_cache

import llvmlite.binding as llvm

_KERNEL = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)


@cache
def _target() -> tuple[llvm.Target, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target, llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def register_lanes() -> int:
    """How many floats the processor's widest vector registers hold."""
    features = _target()[2].split(",")
    return 16 if "+avx512f" in features else 8 if "+avx" in features else 4


class MachineCode:
    """Each has a context and an engine of its own, so all its memory goes when it does."""

    def __init__(self, assembly: str) -> None:
        target, cpu, features = _target()
        machine = target.create_target_machine(cpu=cpu, features=features, opt=1, jit=True)
        module = llvm.parse_assembly(assembly, llvm.create_context())
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        self.call = _KERNEL(self._engine.get_function_address("kernel"))


@lru_cache(maxsize=16)
def machine_code(assembly: str) -> MachineCode:
    """Cached, as running a cell again, or editing a comment, gives the same assembly."""
    return MachineCode(assembly)
