"""Runs a kernel on all the cores. Unless it is brief, the calling thread only watches.

That leaves it free for Ctrl-C and for progress. If a loop is stopped, it says which and where.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from shaderlab.raster.program import Program
from shaderlab.vm import threads
from shaderlab.vm.batch import BLOCK, Batch
from shaderlab.vm.budget import OutOfWorkError, stopped_loop
from shaderlab.vm.jit.llvm import metering
from shaderlab.vm.jit.llvm.kernels import Kernel
from shaderlab.vm.jit.llvm.metering import Worker
from shaderlab.vm.jit.llvm.plans import LaunchPlan, Record
from shaderlab.vm.job import Job, Packing
from shaderlab.vm.threads import Errand

_POLL_SECONDS = 0.01
_BRIEF_SECONDS = 0.003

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
    plan = LaunchPlan(kernel, job, _limit(kernel, job.timeout))
    if not (kernel.is_stand_in or kernel.is_huge):
        job.batch.notes[job.program, job.packing, job.timeout] = plan
    return _run(plan, job, first_row, give_way)


def plan_for(
    program: Program, batch: Batch, packing: Packing, timeout: float | None
) -> LaunchPlan | None:
    """There is one if the best code has done a job that differed at most in its uniforms."""
    return batch.notes.get((program, packing, timeout))


def launch_again(job: Job) -> bool:
    """Do a job at once, if there is a plan for it."""
    if plan := plan_for(job.program, job.batch, job.packing, job.timeout):
        _run(plan, job, 0, _never)
    return plan is not None


def _run(plan: LaunchPlan, job: Job, first_row: int, give_way: Callable[[float], bool]) -> int:
    uniforms = np.ascontiguousarray(job.batch.uniforms, np.uint32)
    if plan.is_brief and plan.run_briefly(uniforms, job.results, first_row):
        return job.batch.height
    began = time.monotonic()
    left = _watch(plan, Record(plan, uniforms, job.results, first_row), job, give_way)
    plan.is_brief = plan.may_be_brief and time.monotonic() < began + _BRIEF_SECONDS
    return left


def _limit(kernel: Kernel, timeout: float | None) -> int:
    """What a strip may spend."""
    if timeout is None:
        return _NO_LIMIT
    unit = metering.SECONDS * (_SLOWNESS_OF_THE_FIRST_TIER if kernel.is_huge else 1)
    share = _SHARE_FOR_A_STAND_IN if kernel.is_stand_in else 1
    return int(min(share * timeout / unit, _NO_LIMIT))


def _watch(plan: LaunchPlan, record: Record, job: Job, give_way: Callable[[float], bool]) -> int:
    """Leave the work to other threads. Of strips that stop, the first counts, not the quickest."""
    kernel, height = plan.kernel, job.batch.height
    workers = [Worker(limit=plan.limit) for _ in range(plan.cores)]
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
        record.claim_no_more()
        for errand in errands:
            errand.call_off()
        for errand in errands:  # They write to memory that is ours only until we return.
            errand.wait()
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
