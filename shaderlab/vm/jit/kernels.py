"""Compiles programs in the background, and keeps their code for as long as they live."""

from __future__ import annotations

import os
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from shaderlab.raster.program import Program
from shaderlab.source.working import compiling
from shaderlab.vm import threads
from shaderlab.vm.frame import Frame
from shaderlab.vm.jit.assembly import assembly
from shaderlab.vm.jit.graph import Graph, Kind
from shaderlab.vm.jit.recorder import record
from shaderlab.vm.jit.symbolic import Variant

if TYPE_CHECKING:
    from shaderlab.vm.jit.native import MachineCode

_GROUPS = {(8, 8): 1800, (8, 4): 4000}
"""Shapes, and the most vector instructions that each may lead to before we take a smaller one."""


@dataclass(frozen=True)
class Kernel:
    code: MachineCode
    group: tuple[int, int]
    scratch_rows: int
    has_loops: bool
    immutables: NDArray[np.uint32]


@dataclass(frozen=True)
class Compilation:
    kernel: Future[Kernel]
    python_done: threading.Event
    """Set when only LLVM's work is left, which does not hold up other Python threads."""


_compilations: WeakKeyDictionary[Program, dict[Variant, Compilation]] = WeakKeyDictionary()

if hasattr(os, "register_at_fork"):  # What the parent was still compiling would never arrive.
    os.register_at_fork(after_in_child=_compilations.clear)


def variant_for(frame: Frame, as_bytes: bool) -> Variant:
    layouts = tuple([texels.layout for texels in frame.textures])
    inputs = tuple([(plane.shape[0] > 1, plane.shape[1] > 1) for plane in frame.inputs])
    return Variant(as_bytes, layouts, inputs)


def request(program: Program, variant: Variant) -> Compilation:
    """The compilation of a program, which starts now unless it already has."""
    compilation = _compilations.get(program, {}).get(variant)
    if compilation is None:
        python_done = threading.Event()
        kernel = threads.compiler().submit(_compile, program, variant, python_done)
        compilation = Compilation(kernel, python_done)
        _compilations.setdefault(program, {})[variant] = compilation
    return compilation


def _compile(program: Program, variant: Variant, python_done: threading.Event) -> Kernel:
    try:
        with compiling(), np.errstate(all="ignore"):
            from shaderlab.vm.jit import native

            graph = record(program, variant)
            group = group_shape(graph, native.register_lanes())
            text = assembly(graph, *group)
    finally:
        python_done.set()
    has_loops = any(block.turn for block in graph.blocks)
    immutables = np.array(program.immutables, np.uint32)
    return Kernel(native.machine_code(text), group, graph.scratch_rows, has_loops, immutables)


def group_shape(graph: Graph, register_lanes: int) -> tuple[int, int]:
    """How many pixels to draw at once.

    A shader is mostly one long chain of steps that each wait for the last. With up to four
    registers for each value, the processor has other work meanwhile, but LLVM has more work too.
    """
    work = sum(
        node.varying or node.kind is Kind.STORE for block in graph.blocks for node in block.nodes
    )
    for (width, height), most in _GROUPS.items():
        registers = width * height // register_lanes
        if registers <= 4 and work * registers <= most:
            return width, height
    return 4, 4
