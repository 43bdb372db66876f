"""What the threads that run a kernel are given.

They share a *job record*, which has the addresses of all that the kernel reads and writes, and a
counter of the rows that have been claimed. Most of it is the same in each frame of an animation,
and is kept in a *plan*. A light frame takes only a tenth of a millisecond, so the Python between a
plan and its kernel is kept short.
"""

from __future__ import annotations

import ctypes
import math
import time
from array import array
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.vm import threads
from shaderlab.vm.batch import Batch, Words, pick
from shaderlab.vm.jit.llvm import metering
from shaderlab.vm.jit.llvm.addresses import address
from shaderlab.vm.jit.llvm.kernels import Kernel
from shaderlab.vm.jit.llvm.memory import FIRST_MEMORY
from shaderlab.vm.jit.llvm.metering import Worker
from shaderlab.vm.jit.ssa.symbolic import planes
from shaderlab.vm.job import Job

_NOT_WORTH_A_THREAD = 1 << 21  # lanes times ops, as is the next
_SOON_OVER = 1 << 32
_LANES_IN_A_CLAIM = 2048

_PATIENCE = 200_000
"""How often to look whether the other threads have finished: for about a tenth of a millisecond."""
_NAP = 50e-6

_BRIEF = 0.5
"""In nominal seconds: the most that the caller's own thread may be kept from seeing a Ctrl-C."""

_CACHE_LINE = 64
_WORKER_BYTES = ctypes.sizeof(Worker)
_LIMIT = Worker.limit.offset // 8

# The fields of a job record, as `kernel.ll` reads them. Then each memory has an address and a size.
_CLAIMED, _RESULTS, _PLANE_STRIDE, _STRIDE, _WIDTH, _HEIGHT, _SHARE, _BUSY, _HAS_STOPPED = range(9)


class LaunchPlan:
    """How to run a kernel on one batch, with any uniforms. `limit` is what a strip may spend."""

    def __init__(self, kernel: Kernel, job: Job, limit: int) -> None:
        batch = job.batch
        self.kernel, self.limit = kernel, limit
        # Cores have to take turns at the counter, so narrow strips are claimed several at a time.
        rows = kernel.group[1]
        share = rows * max(1, min(_LANES_IN_A_CLAIM // batch.width, batch.height // 64) // rows)
        self._memories = _memories(kernel, job)
        fields = [0] * FIRST_MEMORY + [0, batch.uniforms.size]
        fields[_WIDTH], fields[_HEIGHT], fields[_SHARE] = batch.width, batch.height, share
        for memory in self._memories:
            fields += address(memory), memory.size
        self.fields = array("q", fields)

        steps = batch.width * batch.height * len(job.program.instructions)
        self.is_brief = not kernel.has_loops and steps < _SOON_OVER
        """Whether it is likely to be over so soon that nobody need watch it."""
        self.may_be_brief = kernel.has_loops and not job.program.memories
        """What a kernel has written to a buffer cannot be taken back, so it gets no second try."""
        self.brief_limit = min(limit, int(_BRIEF / metering.SECONDS * rows / batch.height))
        is_alone = self.is_brief and steps < _NOT_WORTH_A_THREAD
        is_in_order = batch.workgroups and batch.workgroups.in_order
        self.cores = 1 if is_alone or is_in_order else threads.cores()

    def run_briefly(self, uniforms: Words, results: Words, first_row: int = 0) -> bool:
        """With a share of the work on this thread, which saves waking one and being woken.

        It gives up if a loop takes much longer than it has done, and then gives False.
        """
        record = Record(self, uniforms, results, first_row)
        threads.lend_hands(self.cores - 1, record.work)
        record.work_until_all_leave()
        if not record.fields[_HAS_STOPPED]:
            return True
        record.claim_no_more()  # Rows are left, and a thread that comes late must not take them.
        record.work_until_all_leave()
        self.is_brief = self.may_be_brief = False
        return False


class Record:
    """What all the threads share. It keeps alive the arrays that the kernel is told of."""

    __slots__ = ("_kept_alive", "_plan", "fields")

    def __init__(self, plan: LaunchPlan, uniforms: Words, results: Words, first_row: int) -> None:
        self._plan, self._kept_alive = plan, (uniforms, results)
        self.fields = fields = plan.fields[:]
        fields[_CLAIMED], fields[FIRST_MEMORY] = first_row, address(uniforms)
        fields[_RESULTS] = address(results)
        fields[_PLANE_STRIDE], fields[_STRIDE], _, _ = results.strides

    def work(self, worker: Worker | None = None, patience: int = 0) -> bool:
        """Run the kernel on this thread. Gives whether another may still be at work.

        The thread's own memory has room for a `Worker`, if it is given none, and the scratch.
        """
        kernel = self._plan.kernel
        own = array("q", (0,)) * ((_WORKER_BYTES + kernel.scratch_bytes + _CACHE_LINE) // 8 + 1)
        own[_LIMIT], start = self._plan.brief_limit, own.buffer_info()[0]
        scratch = (start + _WORKER_BYTES + _CACHE_LINE) & -_CACHE_LINE
        at = ctypes.addressof(worker) if worker else start
        return bool(kernel.code.call(self.fields.buffer_info()[0], at, scratch, patience))

    def work_until_all_leave(self) -> None:
        while self.work(None, _PATIENCE):
            time.sleep(_NAP)

    def claim_no_more(self) -> None:
        self.fields[_CLAIMED] = self.fields[_HEIGHT]


def _memories(kernel: Kernel, job: Job) -> list[NDArray[Any]]:
    """In the order that `GraphMemory` gives, but without the first, which is the uniforms."""
    batch, inputs = job.batch, planes(job.batch)
    if batch.width % kernel.group[0] or batch.height % kernel.group[1]:
        inputs = [_padded(plane, batch, kernel.group) for plane in inputs]
    memories = [kernel.immutables, *inputs]
    memories += [texels.words for texels in batch.textures]
    if job.program.memories:
        buffers = [buffer for buffer in batch.memories if buffer]
        extents = [extent for buffer in buffers for extent in buffer.extents]
        memories += [np.array([*extents, 0]), *(buffer.words for buffer in buffers)]
    return [np.ascontiguousarray(memory, np.uint32) for memory in memories]


def _padded(plane: NDArray[Any], batch: Batch, group: tuple[int, int]) -> NDArray[Any]:
    """A plane that has a word for every lane of every group, those past the batch's edge too."""
    if plane.size == 1:
        return plane
    rows, columns = _lanes(batch.height, group[1]), _lanes(batch.width, group[0])
    if 1 in plane.shape:
        return pick(plane, rows, columns)
    # To pick every word of a whole plane would take ten times as long as to copy them.
    height, width = plane.shape
    padded = np.empty((len(rows), len(columns)), plane.dtype)
    padded[:height, :width] = plane
    padded[:height, width:] = plane.take(columns[width:], 1, mode="clip")
    padded[height:] = padded[:height].take(rows[height:], 0, mode="clip")
    return padded


@lru_cache(maxsize=16)
def _lanes(length: int, group: int) -> NDArray[np.intp]:
    """Where each lane along a side reads. Those past the edge repeat the last quad.

    So they take no path that a real invocation does not, and need no mask.
    """
    places = np.arange(math.ceil(length / group) * group)
    last_quad = (length - 1) // 2 * 2
    return np.minimum(places, last_quad + places % 2)
