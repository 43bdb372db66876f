"""Runs a kernel on all the cores, while the calling thread watches the clock and the keyboard."""

from __future__ import annotations

import ctypes
import math
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait

import numpy as np

from shaderlab.ops.lanes import to_bits
from shaderlab.types import FLOAT
from shaderlab.vm import threads
from shaderlab.vm.frame import Words
from shaderlab.vm.jit.kernels import Kernel
from shaderlab.vm.job import Job
from shaderlab.vm.loops import STOP_NOW, alarm_level, endless_loop

_POLL_SECONDS = 0.025
_NOT_WORTH_A_THREAD = 1 << 22  # pixels times ops, as is the next
_SOON_OVER = 1 << 32
_CACHE_LINE = 64


class _Worker(ctypes.Structure):
    """What a thread and the watcher tell each other. `kernel.ll` finds the fields by position."""

    _fields_ = (
        ("alarm", ctypes.c_int64),  # loops of a lower depth than this stop
        ("y", ctypes.c_int64),  # of the strip in hand
        ("stopped_after", ctypes.c_int64),  # one past the branch of the loop that stopped
        ("x", ctypes.c_int64),  # of the group that was in it
        ("lanes", ctypes.c_uint64),  # that were in it
        ("padding", ctypes.c_char * _CACHE_LINE),
    )


def launch(kernel: Kernel, job: Job, first_row: int = 0) -> None:
    """Draw the picture from an even row on."""
    frame = job.frame
    memories = [frame.uniforms, kernel.immutables, *frame.inputs]
    memories = [np.ascontiguousarray(m) for m in (*memories, *(t.words for t in frame.textures))]
    record = _job_record(job, first_row, memories)
    scratch_bytes = 4 * kernel.scratch_rows * kernel.group[0] * kernel.group[1]

    def work(worker: _Worker, *_kept_alive: object) -> None:
        scratch = ctypes.create_string_buffer(scratch_bytes + _CACHE_LINE)
        aligned = -(-ctypes.addressof(scratch) // _CACHE_LINE) * _CACHE_LINE
        kernel.code.call(record, ctypes.byref(worker), aligned)

    # Waking a thread takes as long as a light frame. So where the work is sure to be over soon,
    # and nothing needs watching, this thread does a share of it, or all of it.
    ops = math.inf if kernel.has_loops else len(job.program.instructions)
    steps = frame.width * frame.height * ops
    joins_in = steps < _SOON_OVER
    helpers = 0 if steps < _NOT_WORTH_A_THREAD else threads.cores() - joins_in
    running: dict[Future[None], _Worker] = {}
    try:
        for worker in (_Worker() for _ in range(helpers)):
            running[threads.workers().submit(work, worker, job, memories)] = worker
        if joins_in:
            work(_Worker())
            running = {future: each for future, each in running.items() if not future.cancel()}
        _watch(kernel, job, running.copy())
    finally:
        # The threads write to memory that is ours only until we return.
        while not all(future.done() for future in running):
            record[0] = frame.height
            for worker in running.values():
                worker.alarm = STOP_NOW
            wait(running, _POLL_SECONDS)


def _job_record(job: Job, first_row: int, memories: list[Words]) -> ctypes.Array[ctypes.c_int64]:
    """What all the threads share. The first field is the next row that none has taken yet."""
    frame, picture = job.frame, job.picture
    fields = [first_row, picture.ctypes.data, picture.strides[0], frame.width, frame.height]
    fields.append(to_bits(FLOAT, frame.scale))
    for memory in memories:
        fields += memory.ctypes.data, memory.size
    return (ctypes.c_int64 * len(fields))(*fields)


def _watch(kernel: Kernel, job: Job, running: dict[Future[None], _Worker]) -> None:
    strips = dict.fromkeys(running, (-1, 0.0))
    while running:
        for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
            future.result()
            if (worker := running.pop(future)).stopped_after:
                row, column = divmod(worker.lanes.bit_length() - 1, kernel.group[0])
                pixel = job.frame.pixel(worker.x + column, worker.y + max(row, 0))
                raise endless_loop(job.program, worker.stopped_after - 1, pixel, job.timeout)
        now = time.monotonic()
        for future, worker in running.items():
            # A thread that is still queued behind another picture has not begun its strip.
            if strips[future][0] != worker.y or not future.running():
                strips[future] = worker.y, now
            worker.alarm = alarm_level(now - strips[future][1], job.timeout)
        if running:
            job.progress(min(1.0, min(worker.y for worker in running.values()) / job.frame.height))
