"""Gets a program compiled, and keeps its code for as long as the program lives.

The graph is built on the thread that asks for it. That takes time in proportion to the program's
length, and Ctrl-C can end it. Only LLVM's share of the work is left to the `background`.

Good code is slow to make. Without its better register allocator, and for a small group of lanes,
LLVM takes a third of the time, and the code runs two fifths as fast. So where a picture is waiting,
we use *tiered compilation*: a quick first tier for now, and the best code only if the shader is
drawn again, or its first frame is a long one. A huge shader always has two tiers, because the
better allocator's time grows with the square of its length.
"""

from __future__ import annotations

import importlib.util
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from shaderlab.raster.program import Program
from shaderlab.source import RenderError
from shaderlab.source.working import compiling
from shaderlab.vm.batch import Batch, Words
from shaderlab.vm.jit.llvm import registers
from shaderlab.vm.jit.llvm.assembly import assembly, scratch_bytes
from shaderlab.vm.jit.llvm.groups import SMALLEST, group_shape, vector_nodes
from shaderlab.vm.jit.ssa.construction import construct
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.memos import memoise
from shaderlab.vm.jit.ssa.symbolic import Variant
from shaderlab.vm.jit.ssa.tables import tabulate
from shaderlab.vm.job import Packing

if TYPE_CHECKING:
    from shaderlab.vm.jit.llvm.background import OnThread, Order
    from shaderlab.vm.jit.llvm.long_compiles import InProcess
    from shaderlab.vm.jit.llvm.native import MachineCode

_QUICKNESS = 2
"""How many times sooner LLVM finishes the first tier, for a group of the same shape."""
_SECONDS_TO_COMPILE = 20e-6
"""For each vector instruction of the best code, roughly."""

_MOST_FOR_A_THREAD = 8_000
_MOST_FOR_ONE_TIER = 30_000
"""Both are in vector instructions."""

_WAIT_SECONDS = 0.05
"""On Windows, Ctrl-C cannot end a wait, so a long one is made of many short ones."""


@dataclass(frozen=True)
class Kernel:
    code: MachineCode
    group: tuple[int, int]
    scratch_bytes: int
    has_loops: bool
    is_huge: bool
    """It may be of the first tier, so its budget allows for slower code."""
    is_stand_in: bool
    """It counts its work otherwise than the best code does, so it may give no verdict on a loop."""
    immutables: Words


class _Tier:
    """One way to compile a graph. It has begun, and may have finished."""

    def __init__(self, order: Order, size: int, finish: Callable[[MachineCode], Kernel]) -> None:
        from shaderlab.vm.jit.llvm import background

        self.began = time.monotonic()
        self._order, self._finish = order, finish
        self._lock = threading.Lock()
        self._kernel: Kernel | None = None
        self._pending: OnThread | InProcess | None = None
        if code := _loaded.get(order):
            self._arrive(code)
        elif size > _MOST_FOR_A_THREAD * (1 if order.level else _QUICKNESS):
            from shaderlab.vm.jit.llvm import long_compiles

            self._pending = long_compiles.InProcess(order)
        else:
            self._pending = background.OnThread(order)

    def poll(self, seconds: float = 0.0) -> Kernel | None:
        """The code, if it is ready within this time."""
        if self._kernel is None:
            with self._lock:
                if self._pending and (code := self._pending.result(seconds)):
                    self._arrive(code)
        return self._kernel

    def wait(self) -> Kernel:
        while not (kernel := self.poll(_WAIT_SECONDS)):
            pass
        return kernel

    def _arrive(self, code: MachineCode) -> None:
        _loaded[self._order] = _keep_alive(code)
        self._kernel, self._pending = self._finish(code), None


class Request:
    """The compilation of one variant of a program, in one tier or in two."""

    @compiling()
    def __init__(self, program: Program, variant: Variant, is_urgent: bool) -> None:
        from shaderlab.vm.jit.llvm import native

        self._cpu = native.processor(most_vector_bits())
        with np.errstate(all="ignore"):
            graph = construct(program, variant)
        self._graph: Graph | None = graph
        self._work = vector_nodes(graph)
        self._dictated_group = variant.group
        self._is_huge = self._size(variant.group or SMALLEST) > _MOST_FOR_ONE_TIER
        self._immutables = np.array(program.immutables, np.uint32)
        self._lock = threading.Lock()
        self._has_been_used = False
        self._best: _Tier | None = None
        if self._is_huge:
            self._first = self._begin(self._group, level=0)
        elif is_urgent and not variant.group:
            self._first = self._begin(SMALLEST, level=0)
        else:
            self._first = self.improve()

    @cached_property
    def _group(self) -> tuple[int, int]:
        """That of the best code. A picture that waits for the first tier need not wait for this."""
        assert self._graph is not None
        return self._dictated_group or group_shape(self._graph, self._cpu.register_lanes)

    def improve(self) -> _Tier:
        """Begin on the best code, unless that has been done."""
        with self._lock:
            if self._best is None:
                if self._graph and not self._is_huge:
                    self._share_work(self._graph)
                self._best = self._begin(self._group, level=1)
                self._graph = None
            return self._best

    def _share_work(self, graph: Graph) -> None:
        """Among all the pixels, and among those of a cell. A workgroup's lanes have no cells."""
        with np.errstate(all="ignore"):
            tabulate(graph)
            if not self._dictated_group:
                memoise(graph)

    def poll(self, seconds: float = 0.0) -> bool:
        """Whether there is any code to run, or will be within this time."""
        return self.has_best() or self._first.poll(seconds) is not None

    def has_best(self) -> bool:
        return self._best is not None and self._best.poll() is not None

    @property
    def seconds_for_best(self) -> float:
        """Roughly how long the best code takes to compile."""
        return self._size(self._group) * _SECONDS_TO_COMPILE

    def wait_until_age(self, seconds: float) -> None:
        """Wait for some code, but only until this long after the compile began."""
        self.poll(max(0.0, self._first.began + seconds - time.monotonic()))

    def wait_for_any(self) -> Kernel:
        """The best code that there is so far, for one job. A second job begins the second tier."""
        if self._best and (kernel := self._best.poll()):
            return kernel
        kernel = self._first.wait()
        if self._has_been_used:
            self.improve()
        self._has_been_used = True
        return kernel

    def wait(self) -> Kernel:
        """Code whose verdict on a loop counts: the best, unless the shader is huge."""
        return self.wait_for_any() if self._is_huge else (self._best or self.improve()).wait()

    def _size(self, group: tuple[int, int]) -> int:
        """In vector instructions."""
        return self._work * math.prod(group) // self._cpu.register_lanes

    def _begin(self, group: tuple[int, int], level: int) -> _Tier:
        from shaderlab.vm.jit.llvm.background import Order

        graph = self._graph
        assert graph is not None
        lanes = self._cpu.register_lanes
        by_register = level > 0 and not self._is_huge and registers.pays(graph, group, lanes)
        text = assembly(graph, *group, wide_masks=lanes < 16, by_register=by_register)
        finish = partial(
            Kernel,
            group=group,
            scratch_bytes=scratch_bytes(graph, math.prod(group)),
            has_loops=graph.has_loops,
            is_huge=self._is_huge,
            is_stand_in=level == 0 and not self._is_huge,
            immutables=self._immutables,
        )
        return _Tier(Order(text, self._cpu, level), self._size(group), finish)


_requests: WeakKeyDictionary[Program, dict[Variant, Request]] = WeakKeyDictionary()

_loaded: WeakValueDictionary[Order, MachineCode] = WeakValueDictionary()
"""Running a cell again, or editing a comment, makes a new program but gives the same assembly."""


@lru_cache(maxsize=32)
def _keep_alive(code: MachineCode) -> MachineCode:
    return code


def is_available() -> bool:
    return sys.modules.get("llvmlite") is not None or bool(importlib.util.find_spec("llvmlite"))


def is_loaded() -> bool:
    """Whether LLVM is in memory. To load it takes as long as a few short compiles."""
    return "llvmlite.binding" in sys.modules


def request(program: Program, batch: Batch, packing: Packing, is_urgent: bool = False) -> Request:
    """The compilation for such a job, which starts now unless it already has.

    If it is urgent, it starts with the quick tier.
    """
    variant, known = Variant.of(batch, packing), _requests.setdefault(program, {})
    if (found := known.get(variant)) is None:
        found = known[variant] = Request(program, variant, is_urgent)
    return found


def is_requested(program: Program) -> bool:
    return program in _requests


def is_compiling(program: Program) -> bool:
    return not all(each.poll() for each in _requests.get(program, {}).values())


def is_ready(program: Program, batch: Batch, packing: Packing) -> bool:
    """Whether such a job could run at once. Asking does not start a compile."""
    found = _requests.get(program, {}).get(Variant.of(batch, packing))
    return found is not None and found.poll()


def most_vector_bits() -> int | None:
    setting = os.environ.get("SHADERLAB_VECTOR_BITS", "").strip()
    if setting not in ("", "128", "256", "512"):
        raise RenderError(f"SHADERLAB_VECTOR_BITS must be 128, 256 or 512, not {setting!r}")
    return int(setting) if setting else None
