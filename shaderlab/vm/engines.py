"""Draws a picture with one engine or the other. They give the same bits, so they can share one."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from numpy.typing import NDArray

from shaderlab.raster.program import Program
from shaderlab.source import RenderError
from shaderlab.vm import threads
from shaderlab.vm.frame import Frame
from shaderlab.vm.jit import kernels
from shaderlab.vm.jit.launch import launch
from shaderlab.vm.job import Job
from shaderlab.vm.loops import DEFAULT_TIMEOUT, likely_steps
from shaderlab.vm.tiles import Tiling

ENGINES = ("auto", "numpy", "jit")

_interpreted_seconds: WeakKeyDictionary[Program, float] = WeakKeyDictionary()


def draw(
    program: Program,
    frame: Frame,
    out: NDArray[Any],
    engine: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
    progress: Callable[[float], None] | None = None,
) -> None:
    """Fill a (height, width, 4) float32 or uint8 array, whose row 0 is y = 0."""
    assert out.shape == (frame.height, frame.width, 4) and out[0].flags.c_contiguous
    job = Job(program, frame, out, timeout, progress or (lambda fraction: None))
    if engine == "jit":
        if not has_jit():
            raise RenderError(
                'the JIT needs the package llvmlite; install it, or use engine="auto"'
            )
        _run_compiled(job)
    elif engine == "auto" and has_jit():
        _race(job)
    else:
        Tiling(job).interpret(timeout)


def has_jit() -> bool:
    try:
        import llvmlite  # noqa: F401 (Only its `binding` loads LLVM itself.)
    except ImportError:
        return False
    return True


def is_compiled(program: Program, frame: Frame, as_bytes: bool = True) -> bool:
    """Whether the JIT's code is ready. If not, it is being made from now on."""
    return has_jit() and _compilation(program, frame, as_bytes).kernel.done()


def _compilation(program: Program, frame: Frame, as_bytes: bool) -> kernels.Compilation:
    _interpreted_seconds[program] = float("inf")
    return kernels.request(program, kernels.variant_for(frame, as_bytes))


def _run_compiled(job: Job, first_row: int = 0) -> None:
    kernel = _compilation(job.program, job.frame, job.as_bytes).kernel
    while not kernel.done():  # On Windows, Ctrl-C cannot end a wait that has no time limit.
        with suppress(TimeoutError):
            kernel.exception(0.1)
    launch(kernel.result(), job, first_row)


def _race(job: Job) -> None:
    """Interpret for as long as that is cheaper than compiling would be, and while LLVM works.

    The interpreter is not timed out here, as what is slow for it may be quick once compiled.
    """
    tiling = None
    spent = _interpreted_seconds.get(job.program, 0.0)
    if (allowance := _allowance(job, spent)) > 0:
        began, tiling = time.monotonic(), Tiling(job)
        tiling.interpret(None, lambda: time.monotonic() > began + allowance)
        _interpreted_seconds[job.program] = spent + time.monotonic() - began
        if not tiling.tiles:
            return
    compilation = _compilation(job.program, job.frame, job.as_bytes)
    if not compilation.kernel.done() and threads.cores() > 1:
        compilation.python_done.wait()
        tiling = tiling or Tiling(job)
        tiling.interpret(None, compilation.kernel.done)
        if not tiling.tiles:
            return
    _run_compiled(job, tiling.next_row if tiling else 0)


def _allowance(job: Job, spent: float) -> float:
    """How long to try the interpreter alone: not at all, if the JIT is likely to be quicker.

    The figures are rough ones from the benchmark. Only speed depends on them.
    """
    compiling = 0.03 + len(job.program.instructions) * 80e-6 - spent
    if compiling <= 0:
        return 0.0
    each_step = 3e-6 + job.frame.width * job.frame.height * 0.2e-9
    return compiling if likely_steps(job.program) < compiling / each_step else 0.0
