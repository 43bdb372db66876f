"""The JIT: the engine that turns a raster program into native vector code.

The interpreter writes every result to memory and reads it back for the next op. Compiled code keeps
a small group of lanes in the processor's registers from the first op to the last, which is tens of
times quicker. Getting there takes two steps, each with its own folder:

- `ssa` runs the program once on symbolic lanes. That leaves a graph of primitives, with no slots or
  copies in it. It knows nothing of LLVM or of threads, so another target could print it too.
- `llvm` prints the graph as LLVM's assembly, has it compiled, and runs it on all the cores.
"""

from shaderlab.vm.jit.llvm.kernels import (
    Request,
    is_available,
    is_compiling,
    is_loaded,
    is_ready,
    is_requested,
    request,
)
from shaderlab.vm.jit.llvm.launch import launch, launch_again, plan_for
from shaderlab.vm.jit.llvm.plans import LaunchPlan

__all__ = [
    "LaunchPlan",
    "Request",
    "is_available",
    "is_compiling",
    "is_loaded",
    "is_ready",
    "is_requested",
    "launch",
    "launch_again",
    "plan_for",
    "request",
]
