"""Runs a batch on one engine or the other. They give the same bits, so they can even share one.

The interpreter starts at once but is slow, and the JIT is quick but has to compile first. Which is
better depends on how much work there will be, and that is not known beforehand. So `auto` rents
before it buys: it interprets until that has cost as much as compiling would, then has LLVM compile
while the interpreter carries on, and gives the JIT the rows that are left. In the same way, the
JIT's quick first tier hands over to its best code.

Clocks decide only who does the work. Whether a loop is stopped is always the best code's verdict.
"""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from shaderlab.raster.program import Program, Slots
from shaderlab.source import RenderError
from shaderlab.vm import jit, threads
from shaderlab.vm.batch import Batch, Words
from shaderlab.vm.budget import DEFAULT_TIMEOUT
from shaderlab.vm.job import Engine, Job, Planes, ignore_progress
from shaderlab.vm.loops import likely_steps, loops
from shaderlab.vm.tiles import Tiling

_SHORT_WAIT = 0.25
_SHORT_JOB = 0.01
"""In seconds. The interpreter slows LLVM down, so a short compile is waited for, unless there is a
core to spare and the job is shorter still."""

_LEAST_DONE = 0.2
"""The first rows are a poor guide to the rest, so a forecast takes this much to be done."""

_interpreted_seconds: WeakKeyDictionary[Program, float] = WeakKeyDictionary()


class Results(NamedTuple):
    outputs: list[Words]
    """For each run of slots that was asked for, an array of shape (slots, height, width)."""
    survivors: NDArray[np.bool_]
    """The invocations that started and were not discarded. The others' outputs mean nothing."""


def run(
    program: Program,
    batch: Batch,
    outputs: Sequence[Slots],
    engine: str | Engine = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Callable[[float], None] = ignore_progress,
) -> Results:
    """Run a batch, and give what some slots hold at the end."""
    ends = [0, *itertools.accumulate(slots.size for slots in outputs)]
    results = np.empty((ends[-1] + 1, batch.height, batch.width, 1), np.uint32)
    find(engine)(Job(program, batch, Planes(tuple(outputs)), results, timeout, progress))
    planes = results[..., 0]
    return Results([planes[start:end] for start, end in itertools.pairwise(ends)], planes[-1] != 0)


def find(engine: str | Engine) -> Engine:
    return ENGINES[engine] if isinstance(engine, str) else engine


def _interpret(job: Job) -> None:
    Tiling(job).interpret(job.timeout)


def _compile_and_run(job: Job) -> None:
    if jit.launch_again(job):
        return
    if not jit.is_available():
        raise RenderError('the JIT needs the package llvmlite; install it, or use engine="auto"')
    jit.launch(jit.request(job.program, job.batch, job.packing).wait(), job)


def _auto(job: Job) -> None:
    if jit.launch_again(job):
        return
    if not jit.is_available():
        _interpret(job)
        return
    if job.batch.workgroups:
        _one_or_the_other(job)
        return
    tiling = None
    if not jit.is_requested(job.program) and (allowance := _allowance(job)) > 0:
        with _interpreting(job.program) as began:
            tiling = Tiling(job, is_one_off=True)
            tiling.interpret(None, lambda: time.monotonic() > began + allowance)
        if tiling.is_finished:
            return
    request = jit.request(job.program, job.batch, job.packing, is_urgent=True)
    if not request.poll() and (threads.cores() == 1 or _time_to_interpret(job) > _SHORT_JOB):
        request.wait_until_age(_SHORT_WAIT)
    if not request.poll():
        tiling = tiling or Tiling(job, is_one_off=True)
        tiling.interpret(None, request.poll)
        if tiling.is_finished:
            return
    _run_in_tiers(request, job, tiling.next_row if tiling else 0)


def compiled_in_tiers(job: Job) -> None:
    """An engine for a job that is known to be heavy, and that somebody is waiting for."""
    _run_in_tiers(jit.request(job.program, job.batch, job.packing, is_urgent=True), job, 0)


def _run_in_tiers(request: jit.Request, job: Job, row: int) -> None:
    """Run the code that there is. If that is only a stand-in, the best may take over from it."""
    kernel, began = request.wait_for_any(), time.monotonic()

    def is_outdone(done: float) -> bool:
        # The compile takes a core from the picture, so it pays only if plenty is left to draw.
        seconds_in_all = (time.monotonic() - began) / max(done, _LEAST_DONE)
        if seconds_in_all * (1 - done) > 2 * request.seconds_for_best:
            request.improve()
        return request.has_best()

    if kernel.is_stand_in:
        row = jit.launch(kernel, job, row, is_outdone)
        if row >= job.batch.height:
            return
        kernel = request.wait()
    jit.launch(kernel, job, row)


def _one_or_the_other(job: Job) -> None:
    """What a kernel has written cannot be taken back, so one engine has to do all of it."""
    if jit.is_requested(job.program) or loops(job.program) or _allowance(job) <= 0:
        _compile_and_run(job)
    else:
        with _interpreting(job.program):
            _interpret(job)


@contextmanager
def _interpreting(program: Program) -> Iterator[float]:
    """Adds the time that a block takes to the rent that has been paid. Gives the time now."""
    began = time.monotonic()
    yield began
    _interpreted_seconds[program] = _interpreted_seconds.get(program, 0) + time.monotonic() - began


def _allowance(job: Job) -> float:
    """How long to try the interpreter alone: not at all, if the JIT is likely to be quicker.

    The figures are rough ones from the benchmark. Only speed depends on them.
    """
    compiling = (0.01 if jit.is_loaded() else 0.05) + len(job.program.instructions) * 70e-6
    left = compiling - _interpreted_seconds.get(job.program, 0.0)
    return left if _time_to_interpret(job) < left else 0.0


def _time_to_interpret(job: Job) -> float:
    each_step = 3e-6 + job.batch.width * job.batch.height * 0.2e-9
    if job.batch.workgroups and job.batch.workgroups.in_order:
        each_step *= job.batch.height
    return likely_steps(job.program) * each_step


ENGINES: dict[str, Engine] = {"auto": _auto, "numpy": _interpret, "jit": _compile_and_run}
