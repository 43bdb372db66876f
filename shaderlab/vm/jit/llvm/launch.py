"""Runs a kernel on all the cores, while the calling thread stays free for Ctrl-C and progress.

The threads share a *job record*, which has the addresses of all that the kernel reads and writes,
and a counter of the rows that have been claimed. A light frame takes only a tenth of a millisecond,
so the Python on the way to it is kept short.
"""

from __future__ import annotations

import ctypes
import math
from array import array
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaderlab.vm import threads
from shaderlab.vm.batch import BLOCK, Batch, pick
from shaderlab.vm.budget import OutOfWorkError, stopped_loop
from shaderlab.vm.jit.llvm import metering
from shaderlab.vm.jit.llvm.addresses import address
from shaderlab.vm.jit.llvm.kernels import Kernel
from shaderlab.vm.jit.llvm.memory import FIRST_MEMORY
from shaderlab.vm.jit.llvm.metering import Worker
from shaderlab.vm.jit.ssa.symbolic import planes
from shaderlab.vm.job import Job
from shaderlab.vm.threads import Errand

_POLL_SECONDS = 0.01
_NOT_WORTH_A_THREAD = 1 << 21  # lanes times ops, as is the next
_SOON_OVER = 1 << 32
_LANES_IN_A_CLAIM = 2048
_PATIENCE = 200_000
"""How often to look whether the other threads have finished: for about a tenth of a millisecond."""

_CACHE_LINE = 64
_NO_LIMIT = 2**62
_SLOWNESS_OF_THE_FIRST_TIER = 2
_SHARE_FOR_A_STAND_IN = 1 / 8
"""Of the timeout. A strip that needs more is left to the code whose verdict counts."""


def _never(done: float) -> bool:
    return False


def launch(
    kernel: Kernel,
    job: Job,
    first_row: int = 0,
    give_way: Callable[[float], bool] = _never,
) -> int:
    """Do a job from a row on, and give the first row that is left. Both are at a block's edge.

    Rows are left only if they are too much for a stand-in, or if `give_way` says so, which is told
    now and then what fraction is done.
    """
    plan = _Plan(kernel, job)
    if not (kernel.is_stand_in or kernel.is_huge):
        job.batch.notes[job.program, job.packing] = plan
    return plan.run(job, first_row, give_way)


def launch_again(job: Job) -> bool:
    """Do a job at once, if the best code has done one that differed only in its uniforms."""
    plan: _Plan | None = job.batch.notes.get((job.program, job.packing))
    if plan:
        plan.run(job, 0, _never)
    return plan is not None


class _Plan:
    """All of a launch that stays the same from frame to frame."""

    def __init__(self, kernel: Kernel, job: Job) -> None:
        batch = job.batch
        self.kernel, self._memories = kernel, _memories(kernel, job)
        # Cores have to take turns at the counter, so narrow strips are claimed several at a time.
        rows = kernel.group[1]
        share = rows * max(1, min(_LANES_IN_A_CLAIM // batch.width, batch.height // 64) // rows)
        self.fields = [batch.width, batch.height, share, 0, 0, batch.uniforms.size]
        for memory in self._memories:
            self.fields += address(memory), memory.size
        steps = batch.width * batch.height * len(job.program.instructions)
        self._needs_watching = kernel.has_loops or steps >= _SOON_OVER
        is_shared = self._needs_watching or steps >= _NOT_WORTH_A_THREAD
        is_in_order = batch.workgroups and batch.workgroups.in_order
        self._cores = threads.cores() if is_shared and not is_in_order else 1

    def run(self, job: Job, first_row: int, give_way: Callable[[float], bool]) -> int:
        record = _Record(self, job, first_row)
        if self._needs_watching:
            return _watch(record, job, self._cores, give_way)
        # This is sure to be over soon, so this thread does a share of it.
        errands = [Errand(record.work) for _ in range(self._cores - 1)]
        are_busy = True
        try:
            are_busy = record.work(patience=_PATIENCE)
        finally:
            if are_busy:
                record.stop(errands)
        return job.batch.height


class _Record:
    """What all the threads share. It keeps alive the arrays that the kernel is told of."""

    def __init__(self, plan: _Plan, job: Job, first_row: int) -> None:
        results, uniforms = job.results, np.ascontiguousarray(job.batch.uniforms, np.uint32)
        self.kernel, self._height = plan.kernel, job.batch.height
        self._kept_alive = plan, results, uniforms
        self._fields = array("q", [first_row, address(results), *results.strides[:2], *plan.fields])
        self._fields[FIRST_MEMORY] = address(uniforms)

    def work(self, worker: Worker | None = None, patience: int = 0) -> bool:
        """Run the kernel on this thread. Gives whether another may still be at work."""
        scratch = array("B", [0]) * (self.kernel.scratch_bytes + _CACHE_LINE)
        aligned = (scratch.buffer_info()[0] + _CACHE_LINE) & -_CACHE_LINE
        record, worker = self._fields.buffer_info()[0], worker or Worker()
        return bool(self.kernel.code.call(record, ctypes.addressof(worker), aligned, patience))

    def stop(self, errands: list[Errand]) -> None:
        """Let the threads finish the rows that they have claimed, but claim no more."""
        self._fields[0] = self._height
        for errand in errands:
            errand.call_off()
        for errand in errands:  # They write to memory that is ours only until we return.
            errand.wait()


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


def _limit(kernel: Kernel, timeout: float | None) -> int:
    """What a strip may spend."""
    if timeout is None:
        return _NO_LIMIT
    unit = metering.SECONDS * (_SLOWNESS_OF_THE_FIRST_TIER if kernel.is_huge else 1)
    share = _SHARE_FOR_A_STAND_IN if kernel.is_stand_in else 1
    return int(min(share * timeout / unit, _NO_LIMIT))


def _watch(record: _Record, job: Job, cores: int, give_way: Callable[[float], bool]) -> int:
    """Leave the work to other threads. Of strips that stop, the first counts, not the quickest."""
    kernel, height = record.kernel, job.batch.height
    workers = [Worker(limit=_limit(kernel, job.timeout)) for _ in range(cores)]
    errands: list[Errand] = []
    try:
        errands += threads.side_by_side(partial(record.work, worker) for worker in workers)
        for worker, errand in zip(workers, errands, strict=True):
            while not errand.wait(_POLL_SECONDS):
                if any(other.stopped_after and other.y < worker.y for other in workers):
                    break
                row = min(height, *(each.y for each in workers))
                job.progress(row / height)
                if give_way(row / height):
                    return row // BLOCK * BLOCK
        stopped = [worker for worker in workers if worker.stopped_after]
    finally:
        for worker in workers:
            if not worker.stopped_after:
                worker.limit = -1
        record.stop(errands)
    if not stopped:
        return height
    first = min(stopped, key=lambda worker: worker.y)
    if kernel.is_stand_in:
        return int(first.y) // BLOCK * BLOCK
    raise _error(kernel, job, first)


def _error(kernel: Kernel, job: Job, worker: Worker) -> OutOfWorkError:
    row, column = divmod(worker.lane % math.prod(kernel.group), kernel.group[0])
    return stopped_loop(
        job.program,
        job.batch,
        worker.stopped_after - 1,
        worker.went_round_lately,
        job.batch.name(worker.x + column, worker.y + row),
        has_ended_before=worker.spent_before > worker.limit / 2,
    )
